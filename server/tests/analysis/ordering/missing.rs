//! `missing-dependency`, and its fixes.

use hcl_deps_config::Code;
use hcl_deps_config::project::Access;
use hcl_deps_fix::Selection;

use super::{analyse, fixed, hcl, main_text, reported};
use crate::fixture::{analyse_with, file, findings};

const CODE: Code = Code::MissingDependency;
const REPO: &str = r#"resource github_repository r { name = "docs" }"#;
const BUCKET: &str = r#"resource aws_s3_bucket b { bucket = "logs" }"#;

#[track_caller]
fn found(terse: &str) -> String {
    reported(&analyse(terse), CODE)
}

/// The one fix must leave this text in `main.tf`.
#[track_caller]
fn assert_fix(terse: &str, written: &str) {
    let (fixes, after) = fixed(&analyse(terse), CODE);
    let text = Vec::from_iter(main_text(&after).split_whitespace().map(str::to_owned)).join(" ");
    assert!(fixes.len() == 1 && text.contains(written), "{text}");
}

#[test]
fn equal_values_match_however_they_are_written() {
    for (made, named, reference) in [
        (r#""docs""#, r#""docs""#, "repository = github_repository.r.name"),
        ("var.on", "var.on", "repository = github_repository.r.name"),
        (r#""${var.on}-a""#, r#"format("%s-a", var.on)"#, "repository = github_repository.r.name"),
        ("lower(var.on)", "local.n", "repository = github_repository.r.name"),
        (r#"each.key; for_each = toset(["a", "b"])"#, r#""b""#, r#"github_repository.r["b"].name"#),
        (
            "each.key; for_each = var.keys",
            "each.key; for_each = var.keys",
            "github_repository.r[each.key].name",
        ),
        ("var.other; count = var.on ? 1 : 0", "var.other", "depends_on = [github_repository.r]"),
        (
            r#""a"; lifecycle { ignore_changes = [name] }"#,
            r#""a""#,
            "depends_on = [github_repository.r]",
        ),
    ] {
        let shape = format!(
            "locals {{ n = lower(var.on) }}
            resource github_repository r {{ name = {made} }}
            resource github_branch u {{ repository = {named} }}"
        );
        assert_eq!(found(&shape), "warning github_branch.u", "{shape}");
        assert_fix(&shape, reference);
    }
}

#[test]
fn a_name_within_a_longer_value() {
    for (shape, reference) in [
        (
            "resource vault_mount m { path = \"kv/team\" }\nresource vault_generic_secret s { path = \"kv/team/db\" }",
            r#""${vault_mount.m.path}/db""#,
        ),
        (
            "resource vault_mount m { path = var.on }\nresource vault_generic_secret s { path = \"${var.on}/db\" }",
            r#""${vault_mount.m.path}/db""#,
        ),
        (
            "resource aws_iam_role r { name = \"run\" }\nresource aws_lambda_function f { role = \"arn:aws:iam::1:role/run\" }",
            r#""arn:aws:iam::1:role/${aws_iam_role.r.name}""#,
        ),
        (
            "resource aws_iam_user u { name = \"b\" }\nresource aws_iam_group_membership m { users = [\"a\", \"b\"] }",
            r#"["a", aws_iam_user.u.name]"#,
        ),
        (
            "resource kubernetes_namespace_v1 n { metadata { name = \"a\" } }\nresource helm_release h { namespace = \"a\" }",
            "kubernetes_namespace_v1.n.metadata[0].name",
        ),
    ] {
        assert_fix(shape, reference);
    }
}

#[test]
fn a_name_under_one_key_of_a_map() {
    let shape = |key: &str, namespace: &str| {
        format!(
            "resource kubernetes_service_account_v1 a {{ metadata {{ name = \"ci\"; namespace = \"x\" }} }}
            resource kubernetes_secret_v1 s {{ metadata {{ namespace = \"{namespace}\"; annotations = {{ \"{key}\" = \"ci\" }} }} }}"
        )
    };
    const KEY: &str = "kubernetes.io/service-account.name";
    assert_eq!(found(&shape(KEY, "x")), "warning kubernetes_secret_v1.s");
    assert_fix(&shape(KEY, "x"), "= kubernetes_service_account_v1.a.metadata[0].name");
    assert_eq!(found(&shape("owner", "x")), "");
    assert_eq!(found(&shape(KEY, "y")), "");
}

#[test]
fn a_disk_is_named_within_its_zone() {
    let shape = |zone: &str| {
        format!(
            "resource google_compute_disk d {{ count = 2; name = \"d${{count.index}}\"; zone = \"a\" }}
            resource google_compute_instance i {{ count = 2; zone = \"{zone}\"; boot_disk {{ source = \"d${{count.index}}\" }} }}"
        )
    };
    assert_eq!(found(&shape("a")), "warning google_compute_instance.i");
    assert_fix(&shape("a"), "source = google_compute_disk.d[count.index].name");
    assert_eq!(found(&shape("b")), "");
}

#[test]
fn namesakes_and_ordered_blocks_are_silent() {
    let user = |body: &str| format!("{REPO}\nresource github_branch u {{ {body} }}");
    for shape in [
        user(r#"repository = "other""#),
        user(r#"branch = "docs""#),
        user("repository = github_repository.r.name"),
        user(r#"repository = "docs"; depends_on = [github_repository.r]"#),
        user(r#"repository = "docs"; count = 0"#),
        user(r#"repository = "docs"; provider = github.other"#),
        user(r#"repository = "docs""#) + "\nimport { to = github_repository.r; id = \"docs\" }",
        "resource aws_ecs_cluster c { name = \"main\" }\nresource aws_eks_addon a { cluster_name = \"main\" }".into(),
        "resource aws_iam_role r { name = \"main\" }\nresource aws_iam_policy p { name = \"main\" }".into(),
        format!("{BUCKET}\nresource aws_s3_object o {{ bucket = \"logs\"; region = \"eu-west-1\" }}"),
        "resource vault_mount m { path = \"kv\" }\nresource vault_generic_secret s { path = \"kv2/db\" }".into(),
        "resource aws_iam_policy p { name = \"ReadOnlyAccess\" }
        resource aws_iam_role_policy_attachment a { policy_arn = \"arn:aws:iam::aws:policy/ReadOnlyAccess\" }".into(),
        "resource azurerm_virtual_network n { name = \"a\"; resource_group_name = \"x\" }
        resource azurerm_subnet s { virtual_network_name = \"a\"; resource_group_name = \"y\" }".into(),
        "resource github_repository r { name = each.key; for_each = var.keys }
        resource github_branch u { repository = each.key; for_each = var.other }".into(),
        "resource github_repository r { name = \"a\"; depends_on = [github_branch.u] }
        resource github_branch u { repository = \"a\" }".into(),
    ] {
        assert_eq!(found(&shape), "", "{shape}");
    }
}

#[test]
fn a_block_behind_another_that_needs_the_object_is_not_told_again() {
    let shape = format!(
        "{REPO}\nresource github_branch a {{ repository = \"docs\" }}
        resource github_branch b {{ repository = \"docs\"; source_branch = github_branch.a.branch }}"
    );
    assert_eq!(found(&shape), "warning github_branch.a");
}

#[test]
fn each_of_several_names_needs_its_own_maker() {
    let shape = "resource aws_iam_user a { name = \"a\" }\nresource aws_iam_user b { name = \"b\" }
        resource aws_iam_access_key k { for_each = toset([\"a\", \"b\"]); user = each.key; REST }";
    assert_fix(&shape.replace("; REST", ""), "depends_on = [aws_iam_user.a, aws_iam_user.b]");
    assert_fix(&shape.replace("REST", "depends_on = [aws_iam_user.a]"), "aws_iam_user.b");
}

#[test]
fn a_service_needs_a_listener_on_its_own_target_group() {
    let shape = |listened: &str, rest: &str| {
        format!(
            "resource aws_lb_target_group a {{}}\nresource aws_lb_target_group b {{}}
            resource aws_alb_listener l {{ default_action {{ target_group_arn = aws_lb_target_group.{listened}.arn }} }}
            resource aws_ecs_service s {{ load_balancer {{ target_group_arn = aws_lb_target_group.a.arn }}; {rest} }}"
        )
    };
    assert_eq!(found(&shape("a", "")), "warning aws_ecs_service.s");
    assert_fix(&shape("a", ""), "depends_on = [aws_alb_listener.l]");
    assert_eq!(found(&shape("b", "")), "");
}

#[test]
fn a_provider_that_connects_to_a_managed_resource() {
    let shape =
        "resource aws_db_instance d {}\nprovider postgresql { host = aws_db_instance.d.address }";
    let code = Code::ProviderConfigDeferred;
    assert_eq!(reported(&analyse(shape), code), "");
    let with_user = format!("{shape}\nresource postgresql_role r {{}}");
    assert_eq!(reported(&analyse(&with_user), code), "info provider.postgresql");
}

#[test]
fn a_name_that_is_the_same_by_a_default_is_an_info() {
    for made in ["name = var.n", "name = each.key; for_each = toset([var.n])"] {
        let shape = format!(
            "variable n {{ default = \"a\" }}\nresource github_repository r {{ {made} }}
            resource github_branch u {{ repository = \"a\" }}"
        );
        assert_eq!(found(&shape), "info github_branch.u");
        assert_fix(&shape, "depends_on = [github_repository.r]");
    }
}

#[test]
fn a_provider_that_connects_by_a_deferred_lookup() {
    let shape = "resource aws_eks_cluster c {}\ndata aws_eks_cluster c { depends_on = [aws_eks_cluster.c] }
        provider kubernetes { host = data.aws_eks_cluster.c.endpoint }\ndata kubernetes_service s {}";
    assert_eq!(found(shape), "warning data.kubernetes_service.s");
}

#[test]
fn a_kind_that_only_words_suggest_is_an_info_and_its_fix_a_choice() {
    let maker = r#"resource acme_widget w { name = "a" }"#;
    assert_eq!(
        found(&format!("{maker}\nresource acme_widget_tag t {{ widget = \"a\" }}")),
        "warning acme_widget_tag.t"
    );
    let before = analyse(&format!("{maker}\nresource acme_shelf s {{ widget_name = \"a\" }}"));
    assert_eq!(reported(&before, CODE), "info acme_shelf.s");
    let in_bulk = Selection { unsafe_fixes: true, ..Selection::default() };
    assert!(hcl_deps_fix::fix_all(&before, &in_bulk).applied.is_empty());
    assert!(!fixed(&before, CODE).0[0].is_proven());
}

#[test]
fn across_modules_the_fix_is_at_the_call() {
    let user = "#- u/main.tf\nvariable name {}\nresource github_branch u { repository = var.name }";
    let call = "module u { source = \"./u\"; name = \"docs\" }";
    assert_fix(&format!("{REPO}\n{call}\n{user}"), "name = github_repository.r.name");
    let maker = format!("{call}\nmodule r {{ source = \"./r\" }}\n{user}\n#- r/main.tf\n{REPO}");
    assert_fix(&maker, "depends_on = [module.r]");
    assert_fix(
        &format!("{maker}\noutput repo {{ value = github_repository.r.name }}"),
        "name = module.r.repo",
    );
}

#[test]
fn a_lookup_is_too_early_unless_it_is_deferred_and_follows_its_object() {
    for (body, expected) in [
        (r#"bucket = "logs""#, "warning data.aws_s3_bucket.d"),
        ("bucket = local.name", "warning data.aws_s3_bucket.d"),
        (r#"bucket = "logs"; depends_on = [@other]"#, "warning data.aws_s3_bucket.d"),
        ("bucket = local.id", ""),
        ("bucket = aws_s3_bucket.b.bucket", ""),
        (r#"bucket = "logs"; depends_on = [aws_s3_bucket.b]"#, ""),
    ] {
        let shape = format!(
            "{BUCKET}\nres other {{}}\nlocals {{ name = aws_s3_bucket.b.bucket; id = aws_s3_bucket.b.id }}
            data aws_s3_bucket d {{ {body} }}"
        );
        assert_eq!(found(&shape), expected, "{body}");
    }
    let by_tag = "resource aws_vpc v { tags = { Name = \"a\" } }
        data aws_vpc d { filter { name = \"tag:Name\"; values = [\"a\"] } }";
    assert_eq!(found(by_tag), "warning data.aws_vpc.d");
}

#[test]
fn switches_decide_whether_both_exist() {
    for (made, sought, expected) in [
        ("var.on ? 1 : 0", "var.on ? 0 : 1", ""),
        ("var.on ? 1 : 0", "!var.on ? 1 : 0", ""),
        ("var.on ? 1 : 0", "var.on ? 1 : 0", "warning data.aws_s3_bucket.d"),
        ("var.on ? 1 : 0", "var.on && var.other ? 1 : 0", "warning data.aws_s3_bucket.d"),
        ("var.on ? 1 : 0", "var.other ? 1 : 0", "info data.aws_s3_bucket.d"),
    ] {
        let shape = format!(
            "resource aws_s3_bucket b {{ bucket = \"a\"; count = {made} }}\ndata aws_s3_bucket d {{ bucket = \"a\"; count = {sought} }}"
        );
        assert_eq!(found(&shape), expected, "{sought}");
    }
}

#[test]
fn a_lookup_in_a_closed_module_is_told_at_the_call() {
    let shape = format!(
        "{BUCKET}\nmodule m {{ source = \"./m\"; name = aws_s3_bucket.b.bucket }}
        #- m/main.tf\nvariable name {{}}\ndata aws_s3_bucket d {{ bucket = var.name }}"
    );
    for access in [Access::ReadOnly, Access::Downloaded] {
        let close = |path: &str, setup: &mut hcl_deps_config::project::Setup| {
            setup.access = if path == "m" { access } else { Access::Editable };
        };
        let before = analyse_with(&hcl(&shape), close);
        assert_eq!(reported(&before, CODE), "warning module.m.data.aws_s3_bucket.d");
        assert_eq!(findings(&before, CODE)[0].at.file, file(&before, "main.tf"));
        assert!(main_text(&fixed(&before, CODE).1).contains("depends_on = [aws_s3_bucket.b]"));
    }
}

#[test]
fn making_a_read_wait_is_a_choice_if_its_deferral_can_replace() {
    for (argument, is_proven) in [("input", true), ("triggers_replace", false)] {
        let before = analyse(&format!(
            "{BUCKET}\ndata aws_s3_bucket d {{ bucket = \"logs\" }}\nres u {{ {argument} = data.aws_s3_bucket.d.arn }}"
        ));
        let remedies = hcl_deps_fix::remedies(&before, &findings(&before, CODE)[0]);
        assert_eq!(remedies.fixes[0].is_proven(), is_proven);
    }
}

#[test]
fn a_read_through_a_provider_that_cannot_connect_yet() {
    for (setting, read, expected) in [
        ("host = aws_eks_cluster.c.endpoint", "", "warning data.kubernetes_service.s"),
        ("host = aws_eks_cluster.c.endpoint", "depends_on = [aws_eks_cluster.c]", ""),
        ("host = aws_eks_cluster.c.name", "", ""),
        ("host = acme_cluster.c.url", "", "info data.kubernetes_service.s"),
        ("ignore_labels = [aws_eks_cluster.c.id]", "", ""),
    ] {
        let shape = format!(
            "resource acme_cluster c {{}}\nresource aws_eks_cluster c {{ name = \"c\" }}\nprovider kubernetes {{ {setting} }}\ndata kubernetes_service s {{ {read} }}"
        );
        assert_eq!(found(&shape), expected, "{shape}");
    }
}
