//! Every fix of a generated configuration parses, converges and ignores the kind of line end.

use hcl_deps_config::project::Access;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};

use super::*;

const REPETITIONS: &[(&str, &str)] = &[
    ("", "\"main\""),
    ("count = var.cells", "\"cell-${count.index}\""),
    ("count = var.cells > 0 ? 1 : 0", "\"main\""),
    ("for_each = var.names", "each.key"),
];

const ENTRIES: &[&str] = &[
    "depends_on = [module.network]",
    "depends_on = [terraform_data.other, module.network] # both",
    "\n  # Why.\n  depends_on = [\n    module.network, /* first */\n    terraform_data.other,\n  ]",
];

const ADDITIONS: &[&str] = &[
    "",
    "resource \"terraform_data\" \"bare\" {}",
    "data \"aws_region\" \"current\" {}",
    "data \"local_file\" \"next\" { filename = data.local_file.network.content }",
    "module \"remote\" {\n  source = \"acme/agent/aws\"\n}",
    "variable \"after\" {\n  default = \"tâken\"\n}\n\nvariable \"network_id\" {\n  default = 1\n}",
    "output \"fixed\" {\n  value = <<-EOT\n    text\n  EOT\n}",
];

fn configuration() -> impl Strategy<Value = String> {
    let parts = (
        select(REPETITIONS),
        select(REPETITIONS),
        select(ENTRIES),
        select(ADDITIONS),
        select(ADDITIONS),
    );
    (parts, any::<bool>(), 1..3_usize).prop_map(|((up, down, entries, first, second), deletable, callers)| {
        let caller = |index| {
            format!("module \"service{index}\" {{\n  source = \"./service\"\n  {}\n  network = {}\n  {entries}\n}}\n", down.0, down.1)
        };
        let service = SERVICE.replace("content_base64", if deletable { "content" } else { "content_base64" });
        format!(
            "variable \"cells\" {{}}\nvariable \"names\" {{}}\nresource \"terraform_data\" \"other\" {{}}\n\
             module \"network\" {{\n  source = \"./network\"\n  {}\n  name = {}\n}}\n{}{NETWORK}{service}\n{first}\n{}",
            up.0,
            up.1,
            (0..callers).map(caller).collect::<String>(),
            if first == second { "" } else { second },
        )
    })
}

proptest! {
    #![proptest_config(Config { cases: 64, rng_seed: RngSeed::Fixed(3), failure_persistence: None, ..Config::default() })]

    #[test]
    fn fixes_parse_and_converge(fixture in configuration(), access in select(&[Access::Editable, Access::Editable, Access::ReadOnly][..])) {
        let analysis = analyse_closed(&fixture, "service", access);
        let outcome = fix_all(&analysis);
        let places = findings(&outcome.analysis, Code::DeferredRead).into_iter().map(|each| each.at);
        let left = std::collections::HashSet::<_>::from_iter(places).len();
        let open = outcome.refused.iter().map(|each| &each.finding).chain(outcome.undecided.iter().map(|each| &each.0));
        prop_assert_eq!(left, open.filter(|finding| finding.code == Code::DeferredRead).count());
        for fix in outcome.undecided.iter().flat_map(|(_, choices)| &choices.fixes) {
            prop_assert!(fix.assumes.is_some() && fix.title.len() <= 90, "{}", fix.title);
            prop_assert!(findings(&applied(&outcome.analysis, fix), Code::SyntaxError).is_empty());
        }
        if access != Access::Editable {
            prop_assert_eq!(text(&outcome.analysis, "service/main.tf"), text(&analysis, "service/main.tf"));
        }

        let replayed = outcome.applied.iter().fold(analysis.clone(), |now, each| applied(&now, &each.fix));
        let mut windows = analysis.project.clone();
        for file in analysis.project.files() {
            windows.set_text(&file.path, file.text.replace('\n', "\r\n"));
        }
        let windows = fix_all(&Analysis::new(windows)).analysis;
        for file in outcome.analysis.project.files() {
            prop_assert_eq!(&replayed.project.file(file.id).text, &file.text);
            prop_assert_eq!(&windows.project.file(file.id).text, &file.text.replace('\n', "\r\n"));
            prop_assert_eq!(file.text.matches("# both").count(), analysis.project.file(file.id).text.matches("# both").count());
        }
    }
}
