//! Which engine and version a root is analysed for.

use hcl_deps::workspace::{Settings, Workspace};
use hcl_deps_check::Analysis;
use hcl_deps_knowledge::Version;
use hcl_deps_semantics::ordering::Releases;

use crate::harness::Sandbox;

const TOFU_LOCK: &str =
    "#- env/app/.terraform.lock.hcl\nprovider \"registry.opentofu.org/hashicorp/null\" {}";
const TERRAFORM_LOCK: &str =
    "#- env/app/.terraform.lock.hcl\nprovider \"registry.terraform.io/hashicorp/null\" {}";

fn chosen(files: &[&str], flags: &str) -> String {
    let sandbox = Sandbox::new(&format!("#- env/app/main.tf\n{}", files.join("\n")));
    let json = sandbox.run(&format!("graph env/app --format json {flags}")).json();
    format!(
        "{} {}",
        json["engine"].as_str().unwrap(),
        json["engine_version"].as_str().unwrap_or("?")
    )
}

#[test]
fn each_kind_of_file_names_the_engine() {
    assert_eq!(chosen(&[], ""), "terraform ?");
    assert_eq!(chosen(&[TOFU_LOCK], ""), "tofu ?");
    assert_eq!(chosen(&["#- env/app/more.tofu"], ""), "tofu ?");
    assert_eq!(chosen(&["#- .opentofu-version\n1.8.2"], ""), "tofu 1.8.2");
    assert_eq!(chosen(&["#- .opentofu-version\nlatest:^1.8"], ""), "tofu ?");
    assert_eq!(chosen(&["#- .terraform-version\n# pinned\nv1.5.7\r"], ""), "terraform 1.5.7");
    assert_eq!(
        chosen(&["#- .tool-versions\nnodejs 20.1.0\nopentofu 1.9.0 1.8.0 # both"], ""),
        "tofu 1.9.0"
    );
    assert_eq!(chosen(&["#- .tool-versions\nterraform-docs 0.19.0"], ""), "terraform ?");
}

#[test]
fn a_called_module_of_tofu_files_alone_needs_opentofu() {
    let call = "#- env/app/call.tf\nmodule \"m\" {\n  source = \"../m\"\n}";
    assert_eq!(chosen(&[call, "#- env/m/main.tofu"], ""), "tofu ?");
    assert_eq!(chosen(&[call, "#- env/m/main.tofu", "#- env/m/main.tf"], ""), "terraform ?");
}

#[test]
fn stronger_and_nearer_evidence_wins() {
    let (terraform, tofu) = ("#- .terraform-version\n1.5.7", "#- env/.opentofu-version\n1.8.2");
    assert_eq!(chosen(&[terraform, tofu], ""), "tofu 1.8.2");
    assert_eq!(chosen(&[terraform, "#- .opentofu-version\n1.8.2"], ""), "terraform 1.5.7");
    assert_eq!(
        chosen(&[terraform, tofu, TERRAFORM_LOCK, "#- env/app/more.tofu"], ""),
        "terraform 1.5.7"
    );
    assert_eq!(chosen(&[terraform, TOFU_LOCK], ""), "tofu ?");

    let settings = "#- .hcl-deps.toml\nengine = \"terraform\"\nengine-version = \"1.9\"";
    assert_eq!(chosen(&[settings, terraform, TOFU_LOCK], ""), "terraform 1.9.0");
    assert_eq!(chosen(&[settings], "--engine-version 1.2.3"), "terraform 1.2.3");
    assert_eq!(chosen(&[settings], "--engine tofu"), "tofu ?");
}

#[test]
fn only_a_whole_version_names_a_release() {
    let open = [
        "1",
        "1.9",
        "v1.9",
        "prefix:1.9",
        "latest",
        "latest:1.9",
        "system",
        "ref:v1.9.0",
        "~> 1.9",
    ];
    for version in open {
        for file in [
            format!("#- .tool-versions\nopentofu {version}"),
            format!("#- .opentofu-version\n{version}"),
            format!("#- mise.toml\ntools.opentofu = \"{version}\""),
        ] {
            assert_eq!(chosen(&[&file], ""), "tofu ?", "{file}");
        }
    }
    let (outer, inner) = ("#- .terraform-version\n1.5.7", "#- env/.tool-versions\nterraform 1");
    assert_eq!(chosen(&[outer, inner], ""), "terraform ?");
}

#[test]
fn a_partial_version_stands_for_its_whole_series() {
    let releases = |version: &str, required: &str| {
        let sandbox = Sandbox::new(&format!(
            "#- .tool-versions\nterraform {version}\n\
             #- main.tf\nterraform {{ required_version = \"{required}\" }}"
        ));
        let analysis = Analysis::new(loaded(&sandbox, "").project().clone());
        Releases::of(&analysis.roots[0].graph).to_string()
    };
    assert_eq!(releases("1", ">= 1.5"), "Terraform from 1.5.0 to before 2.0.0");
    assert_eq!(releases("1.9", ">= 1.5"), "Terraform 1.9");
    assert_eq!(releases("latest", ">= 1.5"), "Terraform 1.5.0 and later");
}

fn loaded(sandbox: &Sandbox, folder: &str) -> Workspace {
    let mut workspace = Workspace::new(vec![sandbox.path(folder)], Settings::default());
    workspace.load(&|_, _| {});
    workspace
}

#[test]
fn the_files_of_mise_are_read_and_followed() {
    for name in [
        "mise.toml",
        ".mise.toml",
        "mise.local.toml",
        ".mise.local.toml",
        "mise/config.toml",
        ".mise/config.toml",
        ".config/mise.toml",
        ".config/mise/config.toml",
    ] {
        for folder in ["", "app"] {
            let sandbox = Sandbox::new(&format!(
                "#- app/main.tf\n#- .tool-versions\nterraform 1.2.3\n#- {name}\n[tools]\nterraform = \"1.5.7\""
            ));
            let mut workspace = loaded(&sandbox, folder);
            let version = |workspace: &Workspace| {
                workspace.project().directory(&sandbox.path("app")).unwrap().setup.engine_version
            };
            assert_eq!(version(&workspace), Some(Version(1, 5, 7)), "{name}");
            assert!(workspace.watched_directories().contains(sandbox.path(name).parent().unwrap()));
            sandbox.edit(name, "1.5.7", "1.9.8");
            workspace.changed_on_disk(&[sandbox.path(name)]);
            assert_eq!(version(&workspace), Some(Version(1, 9, 8)), "{name}");
        }
    }
}

#[test]
fn mise_has_several_ways_to_name_a_tool_and_its_version() {
    let of = |tools: &str| chosen(&[&format!("#- env/app/mise.toml\n[tools]\n{tools}")], "");
    assert_eq!(of("opentofu = [\"1.9.0\", \"1.8.0\"]"), "tofu 1.9.0");
    assert_eq!(of("opentofu = { version = \"1.9.0\", os = [\"linux\"] }"), "tofu 1.9.0");
    assert_eq!(of("\"aqua:hashicorp/terraform\" = \"1.5.7\""), "terraform 1.5.7");
    assert_eq!(of("terraform-docs = \"0.19.0\"\n[env]\ntofu = \"1.9.0\""), "terraform ?");
    assert_eq!(of("opentofu = "), "terraform ?");
}
