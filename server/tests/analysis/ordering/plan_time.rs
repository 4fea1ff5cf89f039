//! A manifest that asks the cluster during the plan.

use hcl_deps_config::Code;

use super::{analyse, reported};

#[test]
fn a_manifest_needs_its_kind_and_its_cluster_at_plan() {
    let chart = |name: &str| format!("resource helm_release h {{ chart = \"{name}\" }}");
    let manifest = |version: &str, rest: &str| {
        format!(
            "resource kubernetes_manifest m {{ manifest = {{ apiVersion = \"{version}\" }}; {rest} }}"
        )
    };
    let definition = "resource kubernetes_manifest d { manifest = { kind = \"CustomResourceDefinition\"; spec = { group = \"a.example\" } } }";
    let cluster =
        "resource aws_eks_cluster c {}\nprovider kubernetes { host = aws_eks_cluster.c.endpoint }";
    let in_yaml = "resource kubernetes_manifest m { manifest = yamldecode(\"apiVersion: karpenter.sh/v1\\nkind: A\"); depends_on = [helm_release.h] }";
    let after = "depends_on = [helm_release.h]";
    for (upstream, manifest, expected) in [
        (chart("cert-manager"), manifest("cert-manager.io/v1", after), "warning"),
        (chart("karpenter"), in_yaml.to_owned(), "warning"),
        (chart("prometheus"), manifest("monitoring.coreos.com/v1", after), "info"),
        (chart("ingress"), manifest("networking.k8s.io/v1", after), ""),
        (chart("apps"), manifest("apps/v1", after), ""),
        (definition.to_owned(), manifest("a.example/v1", ""), "warning"),
        (definition.to_owned(), manifest("b.example/v1", ""), ""),
        (cluster.to_owned(), manifest("v1", ""), "warning"),
    ] {
        let found =
            reported(&analyse(&format!("{upstream}\n{manifest}")), Code::IneffectiveDependsOn);
        assert_eq!(found.replace(" kubernetes_manifest.m", ""), expected, "{manifest}");
    }
}
