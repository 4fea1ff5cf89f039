//! The expressions that make a value wait without changing it. A *gate* is a value that is unknown
//! until something upstream exists: whatever is wrapped with it is unknown for just as long.

use hcl_deps_syntax::Anchor;

use super::Rewrite;
use super::declare::Declaration;
use super::export::Spelled;
use crate::model::Attribute;

const WRAPPER_COMMENT: &str =
    "The same value, but unknown until the key is known: the read waits only for that.";

/// An attribute whose value stays unknown until each of `gates` is known.
pub(super) struct GatedAttribute {
    pub attribute: Anchor,
    pub value: Anchor,
    pub gates: Vec<String>,
}

/// The value of one upstream resource, and the variable that would bring it to the lookup.
pub(super) struct Feed {
    pub spelled: Spelled,
    pub variable: Declaration,
}

impl Feed {
    /// The expression that reads the value from the variable or local `name`.
    pub fn read_from(&self, name: &str, may_be_null: bool) -> String {
        let Spelled { indexes, is_sure, .. } = &self.spelled;
        match indexes.is_empty() || (*is_sure && !may_be_null) {
            true => format!("{name}{indexes}"),
            false => format!("try({name}{indexes}, null)"),
        }
    }

    pub fn type_name(&self) -> Option<&str> {
        self.variable
            .attributes
            .iter()
            .find(|(name, _)| *name == "type")
            .map(|(_, kind)| kind.as_str())
    }
}

impl Rewrite<'_> {
    pub(super) fn add_hold(&mut self, attribute: &Attribute, gates: Vec<String>) {
        let known = self.holds.iter().position(|hold| hold.attribute == attribute.at);
        let at = known.unwrap_or_else(|| {
            self.holds.push(GatedAttribute {
                attribute: attribute.at,
                value: attribute.value.at,
                gates: Vec::new(),
            });
            self.holds.len() - 1
        });
        for gate in gates {
            if !self.holds[at].gates.contains(&gate) {
                self.holds[at].gates.push(gate);
            }
        }
    }

    pub(super) fn write_holds(&mut self) {
        for GatedAttribute { attribute, value, gates } in std::mem::take(&mut self.holds) {
            let gate = if let [only] = &gates[..] {
                only.clone()
            } else {
                format!("[{}]", gates.join(", "))
            };
            self.draft.add_comment(attribute, WRAPPER_COMMENT);
            self.draft.surround(value, &format!("values({{ (jsonencode({gate})) = "), " })[0]");
        }
        let Some(width) = self.locals.iter().map(|(name, _)| name.chars().count()).max() else {
            return;
        };
        let lines: String = self
            .locals
            .iter()
            .map(|(name, value)| format!("  {name:width$} = {value}\n"))
            .collect();
        let comment = "Through a local, only an unknown value defers a read; a direct reference does on any change.";
        let wait_source = self.site.graph().item(self.site.wait_source);
        self.draft.add_block_before(
            wait_source.block.at,
            &format!("locals {{\n  # {comment}\n{lines}}}"),
        );
    }
}

/// Nothing can be put after a heredoc, which must end its line.
pub(super) fn can_wrap(value: &str) -> bool {
    !value.starts_with("<<")
}

/// `value`, evaluated only after each of `others`.
pub(super) fn following(value: &str, others: &[String]) -> String {
    if others.is_empty() {
        value.to_owned()
    } else {
        format!("[{value}, {}][0]", others.join(", "))
    }
}
