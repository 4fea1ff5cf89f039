//! Finds what is known of a node's type, through the provider that serves it.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use hcl_deps_config::model::{DEPENDENCY, Kind};
use hcl_deps_config::project::Setup;
use hcl_deps_knowledge::{OwnTables, ProviderTables, Table, TypeFacts};
use hcl_deps_syntax::Name;

use super::{Graph, NodeId, Scope};

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct TypeInUse {
    pub is_data: bool,
    pub name: Name,
    /// A table has it, and for a resource a table or a setting says what replaces it.
    pub is_known: bool,
}

impl Graph {
    pub fn tables(&self) -> &ProviderTables {
        &self.tables
    }

    /// In place of those of its root's setup.
    pub fn use_own_tables(&mut self, own: Arc<OwnTables>) {
        Arc::make_mut(&mut self.tables).own = own;
    }

    /// The types of all resources and data sources, by the last part of their provider's source.
    /// The built-in provider is left out, being part of the engine.
    pub fn types_in_use(&self) -> BTreeMap<Name, BTreeSet<TypeInUse>> {
        let mut types = BTreeMap::<_, BTreeSet<_>>::new();
        for node in self.nodes().filter(|&it| matches!(self.kind(it), Kind::Resource | Kind::Data))
        {
            let (facts, is_data) = (self.type_facts(node), self.kind(node) == Kind::Data);
            let is_known = if is_data { facts.schema.is_some() } else { facts.is_measured() };
            let used = TypeInUse { is_data, name: facts.type_name.into(), is_known };
            types.entry(self.provider_of(node)).or_default().insert(used);
        }
        types.retain(|provider, _| provider != "terraform" && provider != DEPENDENCY);
        types
    }

    /// The last part of the source of a block's provider, such as `google-beta`.
    pub fn provider_of(&self, node: NodeId) -> Name {
        let module = &self.scope(self.scope_of(node)).module;
        last_part(&module.provider_source(&self.item(node).provider().name)).into()
    }

    /// Empty for a block that has no type.
    pub fn type_facts(&self, node: NodeId) -> TypeFacts<'_> {
        if !self.kind(node).has_type() {
            return TypeFacts::default();
        }
        let key = &self.item(node).key;
        let configured = self.root.setup.rules.forces_replacement.get(key.type_name.as_str());
        let name = key.type_name.as_str();
        let schema_in = |table| match key.kind {
            Kind::Resource => Table::resource(table, name),
            Kind::Data => table.data_source(name),
            // An ephemeral resource has no section, but is much like the other types of its name.
            _ => table.resource(name).or_else(|| table.data_source(name)),
        };
        TypeFacts::new(&self.tables, &self.provider_of(node), name, schema_in, configured)
    }
}

pub(super) fn tables_of(setup: &Setup, scopes: &[Scope]) -> Arc<ProviderTables> {
    let constraints = scopes.iter().flat_map(|scope| scope.module.provider_constraints());
    let constraints = constraints.map(|(source, text)| (last_part(source), text.as_str()));
    Arc::new(ProviderTables::new(setup.own_tables.clone(), &setup.locked_versions, constraints))
}

fn last_part(source: &str) -> &str {
    source.rsplit('/').next().unwrap_or(source)
}
