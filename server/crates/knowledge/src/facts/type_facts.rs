//! The answers for one type, from its table, the user's settings, or else a guess.

use std::collections::BTreeSet;

use super::guess::identifies_or_places;
use crate::{Attribute, Basis, Kind, ProviderTables, Schema, Table};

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
        // Some lists of objects may be written as blocks, and the tables do not look inside those.
        let mut outer =
            argument.match_indices('.').filter_map(|(end, _)| self.attribute(&argument[..end]));
        let entry = self.attribute(argument).or_else(|| outer.find(|it| it.kind != Kind::Block));
        self.is_configured(argument) || entry.is_some_and(|it| it.forces_replacement)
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
        let is_answered = match self.attribute(argument) {
            Some(entry) => !entry.is_unanswered,
            // Deep entries that force nothing are left out, but another version has other arguments.
            None => self.attribute(top_level(argument)).is_some(),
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
