//! How each kind of fact in a provider's table is used, by `check` and by `impact`.

mod choice;
mod flags;
mod guesses;

use std::sync::Arc;

use hcl_deps_check::{Analysis, Finding};
use hcl_deps_config::Code;
use hcl_deps_knowledge::{OwnTables, Table};

use crate::fixture::findings;
use crate::forecast::version;

/// `local.x` is unknown whenever `terraform_data.up` has changes, as it has in the second version.
const DEFERRED: &str = r#"
resource "terraform_data" "up" { input = «1¦2» }
data "local_file" "x" {
  filename   = "x.txt"
  depends_on = [terraform_data.up]
}
locals { x = data.local_file.x.content }
"#;

/// The files of a fixture that are called `tables/NAME.txt`.
pub fn tables_in(fixture: &str) -> Arc<OwnTables> {
    let files = fixture.split("\n#- ").filter_map(|file| file.split_once('\n'));
    let tables = files.filter_map(|(name, text)| {
        Some(Table::parse(name.strip_prefix("tables/")?.strip_suffix(".txt")?, text).unwrap())
    });
    Arc::new(OwnTables { tables: tables.collect(), ..OwnTables::default() })
}

fn analyse(fixture: &str) -> Analysis {
    Analysis::new(version(fixture, 0))
}

/// The finding of the lookup in `DEFERRED`.
fn cause(rest: &str) -> Finding {
    let mut all = findings(&analyse(&format!("{DEFERRED}{rest}")), Code::DeferredRead).into_iter();
    all.find(|finding| finding.address == "data.local_file.x").unwrap()
}

/// Such as `acme_server.a (from documentation)`.
fn replaced(rest: &str) -> Vec<String> {
    cause(rest).replaces.iter().map(|one| one.address.clone() + &one.basis.caveat()).collect()
}

/// What `impact` says of the edit in `DEFERRED`, apart from updates and the read itself.
fn harm_of_edit(rest: &str) -> Vec<String> {
    let forecast = crate::forecast::forecast(&format!("{DEFERRED}{rest}"));
    let mut lines = crate::forecast::lines(&forecast.predictions);
    lines.retain(|line| !line.contains(" update ") && !line.contains(" defer "));
    lines
}

const NOTHING: [&str; 0] = [];
