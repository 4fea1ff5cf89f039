//! The answers for one type, from its table, the user's settings, or else a guess.

use std::collections::BTreeSet;

use super::guess::identifies_or_places;
use crate::conditional::{Condition, condition};
use crate::{Attribute, Basis, Kind, ProviderTables, Schema, Table, Transition, Verdict};

/// The default stands for a block without a type, such as a provider's.
#[derive(Clone, Copy, Default)]
pub struct TypeFacts<'a> {
    pub type_name: &'a str,
    /// The table that has the type.
    pub table: Option<&'a Table>,
    pub schema: Option<Schema<'a>>,
    /// The dotted paths of the setting `forces-replacement`.
    configured: Option<&'a BTreeSet<String>>,
    basis_of_table: Basis,
}

impl<'a> TypeFacts<'a> {
    pub fn new(
        tables: &'a ProviderTables,
        provider: &str,
        type_name: &'a str,
        schema_in: impl Fn(&'a Table) -> Option<Schema<'a>>,
        configured: Option<&'a BTreeSet<String>>,
    ) -> Self {
        let mut candidates = tables.of(provider);
        let (table, schema) = candidates.find_map(|it| Some((it, schema_in(it)?))).unzip();
        let basis_of_table = table.map_or(Basis::NotMeasured, |it| tables.basis(provider, it));
        Self { type_name, table, schema, configured, basis_of_table }
    }

    /// For a data source, the facts of the managed type of the same name.
    pub fn as_resource(self) -> Self {
        Self { schema: self.table.and_then(|table| table.resource(self.type_name)), ..self }
    }

    pub fn attribute(&self, path: &str) -> Option<Attribute<'a>> {
        self.schema?.attribute(path)
    }

    /// The attributes that some in-place update makes unknown.
    pub fn lost_in_updates(&self) -> impl Iterator<Item = (&'a str, Attribute<'a>)> + use<'a> {
        self.schema
            .into_iter()
            .flat_map(Schema::attributes)
            .filter(|(_, it)| it.unknown_after_update)
    }

    /// What a claim about the type as a whole rests on.
    pub fn basis(&self) -> Basis {
        self.basis_of_table
    }

    /// Whether a table or a setting says which arguments force replacement.
    pub fn is_measured(&self) -> bool {
        self.configured.is_some() || self.schema.is_some_and(Schema::is_measured)
    }

    /// Whether a change to the argument at a dotted path replaces the resource. Never a guess.
    pub fn forces_replacement(&self, argument: &str) -> bool {
        self.is_configured(argument) || self.entry(argument).is_some_and(|it| it.forces_replacement)
    }

    /// Some lists of objects may be written as blocks, and the tables do not look inside all of those.
    fn entry(&self, argument: &str) -> Option<Attribute<'a>> {
        self.attribute(argument).or_else(|| self.outer(argument).find(|it| it.kind != Kind::Block))
    }

    fn outer(&self, argument: &str) -> impl DoubleEndedIterator<Item = Attribute<'a>> {
        argument.match_indices('.').filter_map(|(end, _)| self.attribute(&argument[..end]))
    }

    /// Deep entries that force nothing are left out. Any other that is missing is of another version.
    fn is_left_out(&self, argument: &str) -> bool {
        let is_deep = argument.matches('.').count() >= 2;
        self.outer(argument).next_back().is_some_and(|it| is_deep && !it.is_opaque)
    }

    pub fn knows_values(&self) -> bool {
        self.schema.is_some_and(|it| it.knows_values)
    }

    /// What a plan does when the argument goes from one known value, or none, to another.
    pub fn verdict(&self, argument: &str, transition: Transition) -> Verdict {
        let entry = self.entry(argument);
        let measured = match entry.map(|it| it.verdict(transition, self.knows_values())) {
            _ if self.is_configured(argument) => return Verdict::Replace,
            None if self.is_left_out(argument) => Verdict::Update,
            None | Some(Verdict::NoAnswer) if self.configured.is_some() => Verdict::Update,
            verdict => verdict.unwrap_or(Verdict::NoAnswer),
        };
        let is_in_doubt = |condition| match (condition, transition) {
            (Condition::Surroundings, _) => true,
            (Condition::OwnValues, _) if entry.is_some_and(Attribute::has_condition) => false,
            (Condition::OwnValues, Transition::Change(_)) => true,
            (Condition::OwnValues, _) | (Condition::Dropping, Transition::Drop) => {
                measured != Verdict::Replace
            }
            (Condition::Dropping, _) => false,
        };
        match condition(self.type_name, argument).is_some_and(is_in_doubt) {
            true => Verdict::Depends,
            false => measured,
        }
    }

    /// Whether nothing says what an unknown value in the argument does, and its name suggests a
    /// replacement.
    pub fn is_guessed_to_replace(&self, argument: &str) -> bool {
        identifies_or_places(self.type_name, argument) && self.basis_of(argument).is_guess()
    }

    /// What the answer on replacement rests on, whether that is yes or no.
    pub fn basis_of(&self, argument: &str) -> Basis {
        if self.is_configured(argument) {
            return Basis::Measured;
        }
        let is_answered = match self.entry(argument) {
            Some(entry) => {
                entry.verdict(Transition::Change(None), self.knows_values()) != Verdict::NoAnswer
                    || !entry.is_unanswered
            }
            None => self.is_left_out(argument),
        };
        match is_answered {
            true => self.basis_of_table,
            false if self.configured.is_some() => Basis::Measured,
            false => Basis::NotMeasured,
        }
    }

    fn is_configured(&self, argument: &str) -> bool {
        self.configured.is_some_and(|paths| paths.iter().any(|path| covers(path, argument)))
    }
}

/// The first step of a dotted path.
pub fn top_level(argument: &str) -> &str {
    argument.split('.').next().unwrap_or(argument)
}

/// Whether the argument at the dotted path `outer` is `inner` or a block around it.
pub fn covers(outer: &str, inner: &str) -> bool {
    inner.strip_prefix(outer).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
}
