use hcl_deps_config::Engine;
use hcl_deps_knowledge::Version;
use hcl_deps_semantics::ordering::Releases;

use super::{analyse, analyse_set_up};

#[test]
fn constraints_follow_terraforms_rules() {
    let cases = [
        ("1.5.7", " 1.5.7"),
        ("= v1.5", " 1.5.0"),
        ("~> 1.5.0", " 1.5"),
        ("~>1.5.3", " from 1.5.3 to before 1.6.0"),
        ("~> 1.5", " from 1.5.0 to before 2.0.0"),
        ("~> 1", " 1.0.0 and later"),
        ("> 1.5", " 1.5.1 and later"),
        ("< 1.6", " before 1.6.0"),
        ("<= 1.6", " before 1.6.1"),
        ("<= 1.6.0, != 1.6.0", " before 1.6.0"),
        (">= 1.5.0, != 1.5.0, != 1.7.0", " 1.5.1 and later"),
        (">= 1.6.0-beta1", " 1.6.0 and later"),
        (">= 1.7, < 1.6", ""),
        ("latest", ""),
        ("=> 1.5", ""),
        ("", ""),
    ];
    for (constraint, range) in cases {
        let releases = Releases::allowed_by(Engine::Terraform, [constraint].into_iter());
        assert_eq!(releases.to_string(), format!("Terraform{range}"), "{constraint}");
    }
}

const TWO_MODULES: &str = r#"
    terraform { required_version = ">= 1.5.0" }
    module m { source = "./m" }
    #- m/main.tf
    terraform { required_version = "< 1.6.0" }"#;

#[test]
fn every_module_narrows_the_range_and_an_override_replaces_its_own() {
    let range = |terse: &str| Releases::of(&analyse(terse).roots[0].graph).to_string();
    assert_eq!(range(TWO_MODULES), "Terraform 1.5");
    let overridden = "#- m/override.tf\nterraform { required_version = \">= 1.9\" }";
    assert_eq!(range(&format!("{TWO_MODULES}\n{overridden}")), "Terraform 1.9.0 and later");
}

#[test]
fn a_known_version_comes_first() {
    let analysis =
        analyse_set_up(TWO_MODULES, |setup| setup.engine_version = Some(Version(1, 9, 8)));
    assert_eq!(Releases::of(&analysis.roots[0].graph).to_string(), "Terraform 1.9.8");
}
