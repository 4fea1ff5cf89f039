//! The arguments of a block that may name a managed object.

use std::cell::OnceCell;
use std::collections::BTreeSet;

use hcl_deps_config::model::{Expr, Kind, arguments};
use hcl_deps_eval::NodeKey;
use hcl_deps_knowledge::Preparation;
use hcl_deps_syntax::{Anchor, ExprKind, Name};

use super::kinds::{Naming, Types, own_name, plain_type};
use super::preparations::objects_in;
use crate::evidence::{Lookup, SymbolicName, SymbolicNames, Term, Terms};
use crate::graph::NodeId;

/// By this a lookup of a VPC, a subnet or an instance commonly finds it.
pub(super) const NAME_TAG: &str = "tags.Name";

#[derive(Clone, Debug, PartialEq, Hash)]
pub struct Mention {
    pub subject: Subject,
    /// A dotted path, or the name of a function.
    pub argument: Name,
    /// The expression.
    pub at: Anchor,
    /// The names or paths, over all instances and elements.
    pub names: SymbolicNames,
    /// The resources and data sources whose attributes went into those.
    pub through: Vec<NodeKey>,
}

#[derive(Clone, Debug, PartialEq, Hash)]
pub enum Subject {
    /// An object that the block needs.
    Object(Naming),
    /// What a data source searches for, by its own name or by its `Name` tag.
    Sought(Naming),
    /// An object that the block refers to, and that another resource must prepare first.
    Prepared(&'static Preparation),
    /// A file that the block's provider reads, or a folder of them.
    File { is_folder: bool },
    /// A file that a function reads.
    FunctionInput {
        is_folder: bool,
        is_guarded: bool,
        is_in_provisioner: bool,
        /// `validate`, with which every plan starts, knows the path and so calls the function.
        is_constant: bool,
    },
}

impl Mention {
    /// `names` picks the names from one value.
    pub(super) fn new(
        terms: &Terms,
        (node, expr): (NodeId, &Expr),
        (subject, argument): (Subject, &str),
        names: impl Fn(&Term) -> Vec<SymbolicName>,
    ) -> Self {
        let through = OnceCell::new();
        let names = terms.both_ways(|| {
            let general = terms.of(node, expr);
            through.get_or_init(|| {
                terms.take_visits().iter().map(|it| terms.graph.key(it.block)).collect()
            });
            let values = terms.of_each_instance(node, expr, general).into_iter();
            let elements = values.flat_map(|value| match value {
                Term::List(elements) => elements,
                Term::Null => Vec::new(),
                one => vec![one],
            });
            elements.flat_map(|one| names(&one)).collect()
        });
        let through = through.into_inner().unwrap_or_default();
        Self { subject, argument: argument.into(), at: expr.at, names, through }
    }
}

pub(super) fn of_objects(terms: &Terms, types: &Types, node: NodeId) -> Vec<Mention> {
    let (graph, item) = (terms.graph, terms.graph.item(node));
    let (user, is_data) = (plain_type(&item.key.type_name), item.key.kind == Kind::Data);
    let mut found = Vec::new();
    let mut add = |expr, argument: &str, subject: fn(Naming) -> Subject, naming: Naming| {
        let names = |value: &Term| naming.names_in(&terms.symbolic(value));
        let mention = Mention::new(terms, (node, expr), (subject(naming.clone()), argument), names);
        // A resource that takes the name from such an object follows it. A read may not.
        let is_of_type = |&key: &NodeKey| {
            let block = graph.node_with(key).map(|block| &graph.item(block).key);
            block.is_some_and(|it| {
                it.kind == Kind::Resource && plain_type(&it.type_name) == naming.type_name
            })
        };
        if mention.names.all().next().is_some()
            && (is_data || !mention.through.iter().any(is_of_type))
        {
            found.push(mention);
        }
    };
    for (path, value) in arguments::argument(item, "").into_iter().flat_map(with_map_entries) {
        for naming in types.named_by(&user, &path) {
            add(value, &path, Subject::Object, naming);
        }
    }
    if is_data && types.has(&user) {
        let naming = Naming { type_name: user, pattern: "NAME", is_known: true };
        let named = own_name(terms, node)
            .and_then(|name| Some((*terms.written(node, &name).first()?, name)));
        match named {
            Some((expr, name)) => add(expr, &name, Subject::Sought, naming),
            None => found.extend(by_name_tag(terms, node, naming)),
        }
    }
    found
}

/// An argument by its path and then, if it is a map that is written out, each entry as `path[key]`.
fn with_map_entries(written: arguments::Written<'_>) -> impl Iterator<Item = (String, &Expr)> {
    let items: &[_] = if let ExprKind::Object(items) = &written.value.kind { items } else { &[] };
    let entries = items.iter().filter_map(|(key, value)| Some((key.as_text()?, value)));
    let entries = Vec::from_iter(entries.map(|(key, it)| (format!("{}[{key}]", written.path), it)));
    std::iter::once((written.path, written.value)).chain(entries)
}

pub(super) fn of_prepared_objects(terms: &Terms, resource: NodeId) -> Vec<Mention> {
    let mut found = Vec::new();
    for preparation in Preparation::needed_by(terms.graph.type_name(resource)) {
        let argument = preparation.user.1;
        let mut add = |at, names: Vec<SymbolicName>| {
            let (subject, names) = (Subject::Prepared(preparation), names.into());
            found.push(Mention {
                subject,
                argument: argument.into(),
                at,
                names,
                through: Vec::new(),
            });
        };
        let objects = |node, expr| objects_in(preparation.object, terms, node, expr);
        if argument != "provider" {
            terms
                .written(resource, argument)
                .into_iter()
                .for_each(|it| add(it.at, objects(resource, it)));
        } else if let Some(provider) = terms.graph.provider_block(resource) {
            terms.note_whole(provider);
            let all = arguments::argument(terms.graph.item(provider), "").into_iter();
            let names = BTreeSet::from_iter(all.flat_map(|it| objects(provider, it.value)));
            add(terms.graph.item(resource).header(), names.into_iter().collect());
        }
    }
    found
}

fn by_name_tag(terms: &Terms, lookup: NodeId, naming: Naming) -> Option<Mention> {
    let conditions = Lookup::new(terms, lookup);
    let mut tags = conditions.conditions().filter(|(name, _)| *name == "tags");
    let name = tags.find_map(|(_, tags)| tags.name_tag())?;
    let at = terms.graph.item(lookup).header();
    let (argument, names) = (NAME_TAG.into(), vec![terms.symbolic(name)].into());
    Some(Mention { subject: Subject::Sought(naming), argument, at, names, through: Vec::new() })
}
