//! How a module names providers: in `provider`, `providers` and `required_providers`.

use hcl_deps_syntax::{ExprKind, Name};

use super::{Block, Expr, Item, Key, Kind, dotted_names};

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
    pub(crate) fn passed_providers(&self) -> impl Iterator<Item = (ProviderName, ProviderName)> {
        object_items(self.body().value("providers")).iter().filter_map(|(inner, outer)| {
            Some((ProviderName::written(inner)?, ProviderName::written(outer)?))
        })
    }
}

/// The local names that a `terraform` block declares, with `namespace/type` in lower case.
pub(super) fn provider_sources(terraform: &Block) -> impl Iterator<Item = (Name, Name)> {
    let required = terraform.body.blocks_of("required_providers");
    required.flat_map(|block| &block.body.attributes).filter_map(|attribute| {
        let (_, source) = object_items(Some(&attribute.value))
            .iter()
            .find(|(key, _)| key.as_text().is_some_and(|key| key == "source"))?;
        let source = source.as_text()?.to_lowercase();
        let mut parts = source.rsplit('/');
        let (type_name, namespace) = (parts.next()?, parts.next().unwrap_or("hashicorp"));
        Some((attribute.name.clone(), format!("{namespace}/{type_name}").into()))
    })
}

fn object_items(expr: Option<&Expr>) -> &[(Expr, Expr)] {
    match expr.map(|expr| &expr.kind) {
        Some(ExprKind::Object(items)) => items,
        _ => &[],
    }
}
