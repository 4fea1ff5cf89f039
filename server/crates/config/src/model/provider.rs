//! How a module names providers: in `provider`, `providers` and `required_providers`.

use hcl_deps_syntax::{ExprKind, Name};

use super::{Attribute, Block, Expr, Item, Key, Kind, dotted_names};

/// A provider configuration by a module's own name for it, such as `aws.west`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ProviderName {
    pub name: Name,
    /// Empty for the default configuration.
    pub alias: Name,
}

impl ProviderName {
    fn written(expr: &Expr) -> Option<Self> {
        let text = dotted_names(expr)?;
        let (name, alias) = text.split_once('.').unwrap_or((&text, ""));
        Some(Self { name: name.into(), alias: alias.into() })
    }

    pub fn key(&self) -> Key {
        Key { kind: Kind::Provider, type_name: self.name.clone(), name: self.alias.clone() }
    }
}

impl Item {
    /// The provider of a resource: the one that it names, else the first word of its type.
    pub fn provider(&self) -> ProviderName {
        let written = self.head.picks_provider.then(|| self.body().value("provider")).flatten();
        written.and_then(ProviderName::written).unwrap_or_else(|| {
            let name = self.key.type_name.split('_').next().unwrap_or("");
            ProviderName { name: name.into(), alias: Name::default() }
        })
    }

    /// A call's `providers` map: the name inside and the name outside.
    pub fn passed_providers(&self) -> impl Iterator<Item = (ProviderName, ProviderName)> {
        object_items(self.body().value("providers")).iter().filter_map(|(inner, outer)| {
            Some((ProviderName::written(inner)?, ProviderName::written(outer)?))
        })
    }
}

/// The local names that a `terraform` block declares, with `namespace/type` in lower case.
pub(super) fn provider_sources(terraform: &Block) -> impl Iterator<Item = (Name, Name)> {
    requirements(terraform).filter_map(|entry| Some((entry.name.clone(), written_source(entry)?)))
}

/// The version constraints of a `terraform` block, each after its provider's source or implied type.
pub(super) fn provider_constraints(terraform: &Block) -> impl Iterator<Item = (Name, Name)> {
    requirements(terraform).filter_map(|entry| {
        // Older code has the constraint alone: `aws = "~> 5.0"`.
        let constraint = entry.value.as_text().or_else(|| field(entry, "version"))?;
        Some((written_source(entry).unwrap_or_else(|| entry.name.clone()), constraint.clone()))
    })
}

fn requirements(terraform: &Block) -> impl Iterator<Item = &Attribute> {
    terraform.body.blocks_of("required_providers").flat_map(|block| &block.body.attributes)
}

fn written_source(requirement: &Attribute) -> Option<Name> {
    let source = field(requirement, "source")?.to_lowercase();
    let mut parts = source.rsplit('/');
    let (type_name, namespace) = (parts.next()?, parts.next().unwrap_or("hashicorp"));
    Some(format!("{namespace}/{type_name}").into())
}

fn field<'a>(requirement: &'a Attribute, name: &str) -> Option<&'a Name> {
    let mut fields = object_items(Some(&requirement.value)).iter();
    fields.find(|(key, _)| key.as_text().is_some_and(|key| key == name))?.1.as_text()
}

fn object_items(expr: Option<&Expr>) -> &[(Expr, Expr)] {
    match expr.map(|expr| &expr.kind) {
        Some(ExprKind::Object(items)) => items,
        _ => &[],
    }
}
