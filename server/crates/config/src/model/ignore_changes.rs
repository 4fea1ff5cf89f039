//! Reads the entries of `ignore_changes`.

use hcl_deps_knowledge::covers;
use hcl_deps_syntax::{ExprKind, Name, StepKind};

use super::{Expr, Item};

/// `tags["Name"]` or `disk[0].size`. No steps stand for all arguments.
#[derive(Default)]
pub struct IgnoredPath {
    pub steps: Vec<Name>,
    pub ends_in_brackets: bool,
}

impl Item {
    pub fn ignored_paths(&self) -> Vec<IgnoredPath> {
        match self.lifecycle("ignore_changes").map(|ignored| &ignored.value.kind) {
            Some(ExprKind::Tuple(entries)) => entries.iter().filter_map(path_of).collect(),
            Some(_) => vec![IgnoredPath::default()],
            None => Vec::new(),
        }
    }

    /// Whether some part of the argument at a dotted path may keep an older value than is written.
    pub fn ignores_changes_to(&self, argument: &str) -> bool {
        self.ignored_paths().iter().any(|path| {
            let entry = IgnoredPath::dotted(&path.steps);
            entry.is_empty() || covers(&entry, argument) || covers(argument, &entry)
        })
    }
}

impl IgnoredPath {
    /// Without the indexes.
    pub fn dotted(steps: &[Name]) -> String {
        let names = steps.iter().filter(|step| step.parse::<usize>().is_err());
        Vec::from_iter(names.map(Name::as_str)).join(".")
    }
}

/// Older code and JSON quote an entry.
fn path_of(entry: &Expr) -> Option<IgnoredPath> {
    match &entry.kind {
        ExprKind::Text(all) if all == "*" => Some(IgnoredPath::default()),
        ExprKind::Text(text) => {
            let parsed = hcl_deps_syntax::parse_expression(entry.at.file, text, 0)?.anchored();
            parsed.as_text().is_none().then(|| path_of(&parsed))?
        }
        ExprKind::Traversal(root, steps) => {
            let ends_in_brackets = steps.last().is_some_and(|step| step.key().is_some());
            let steps = steps.iter().map(|step| match &step.kind {
                StepKind::Attribute(name) => Some(name.clone()),
                StepKind::Index(key) => hcl_deps_eval::constant(key).shape.text(),
                _ => None,
            });
            let steps = std::iter::once(Some(root.clone())).chain(steps).collect::<Option<_>>()?;
            Some(IgnoredPath { steps, ends_in_brackets })
        }
        _ => None,
    }
}
