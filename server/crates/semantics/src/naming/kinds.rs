//! Which arguments take the name of which type of object.
//!
//! `named_by.txt` lists those that are known to need the object. For the rest, the words of an
//! argument suggest a type: `repository` that of `github_repository`.

use hcl_deps_knowledge::lists;
use hcl_deps_knowledge::named_by::{self, Row};
use hcl_deps_knowledge::type_names::{fits, is_part_of, provider, words};
use hcl_deps_syntax::Name;
use rustc_hash::FxHashMap;

use crate::evidence::{SymbolicName, Terms};
use crate::graph::NodeId;

/// Where the name of a Kubernetes object is written.
const METADATA_NAME: &str = "metadata.name";

/// One way for an argument to name an object.
#[derive(Clone, Debug, PartialEq, Hash)]
pub struct Naming {
    /// The object's type, as `plain_type` gives it.
    pub type_name: Name,
    /// The value, with `NAME` for the name and `*` for any text.
    pub pattern: &'static str,
    /// It is known that the object must exist. Otherwise only the argument's name suggests so.
    pub is_known: bool,
}

/// The same for all variants of a type, such as `aws_lb` for `aws_alb`.
pub(super) fn plain_type(type_name: &str) -> Name {
    // `aws_default_vpc` and its like adopt an object that exists already.
    match type_name.contains("_default") {
        true => type_name.into(),
        false => Vec::from_iter(words(type_name)).join("_").into(),
    }
}

/// The resource types of a root, by each noun that they end in.
#[derive(Debug, Default, PartialEq)]
pub(super) struct Types(FxHashMap<Name, Vec<Name>>);

impl Types {
    pub fn new(mut plain_types: Vec<Name>) -> Self {
        plain_types.sort_unstable();
        let mut by_noun = FxHashMap::<Name, Vec<Name>>::default();
        for type_name in plain_types {
            let nouns = type_name.match_indices('_').map(|(at, _)| &type_name[at + 1..]);
            for noun in nouns.chain([type_name.as_str()]) {
                by_noun.entry(noun.into()).or_default().push(type_name.clone());
            }
        }
        Self(by_noun)
    }

    pub fn has(&self, plain_type: &str) -> bool {
        self.0.get(plain_type).is_some_and(|all| all.iter().any(|one| one == plain_type))
    }

    /// How the argument at a dotted path, in a block of the plain type `user`, may name one of these.
    pub fn named_by(&self, user: &str, argument: &str) -> Vec<Naming> {
        // The `bucket` of an `aws_s3_bucket` is its own name.
        let fits = |row: &&Row| user == row.user || (fits(row.user, user) && user != row.type_name);
        let mut rows = named_by::rows_of(argument).iter().filter(fits).peekable();
        if rows.peek().is_none() {
            return self.suggested_by(user, argument);
        }
        let naming = |row: &Row| Naming {
            type_name: row.type_name.into(),
            pattern: row.pattern,
            is_known: true,
        };
        rows.filter(|row| self.has(row.type_name)).map(naming).collect()
    }

    /// `cluster_name` may mean an EKS or an ECS cluster, so the type must be spelled out in full or
    /// be of the same service.
    fn suggested_by(&self, user: &str, argument: &str) -> Vec<Naming> {
        let noun = lists::NAME_ENDINGS.iter().find_map(|end| argument.strip_suffix(end));
        let noun = noun.unwrap_or(argument);
        let is_meant = |type_name: &&Name| {
            let service = &type_name[..type_name.len() - noun.len()];
            !service.is_empty() && user.starts_with(service) && user != *type_name
        };
        let naming = |type_name: &Name| Naming {
            type_name: type_name.clone(),
            pattern: "NAME",
            // A part cannot be made before its whole, as a bucket's policy shows.
            is_known: is_part_of(user, type_name) && provider(user) != "random",
        };
        self.0.get(noun).into_iter().flatten().filter(is_meant).map(naming).collect()
    }
}

impl Naming {
    /// The names that a value may hold.
    pub(crate) fn names_in(&self, value: &str) -> Vec<SymbolicName> {
        let (before, after) = self.pattern.split_once("NAME").unwrap_or_default();
        let rest = match before.strip_prefix('*') {
            // Such a policy belongs to AWS, whatever the account's own are called.
            _ if value.contains(":aws:policy/") => None,
            Some(end) => value.rsplit_once(end).map(|(_, rest)| rest),
            None => value.strip_prefix(before),
        };
        let names: Vec<&str> = match (rest, after.strip_suffix('*')) {
            (Some(rest), Some(start)) => {
                rest.match_indices(start).map(|(at, _)| &rest[..at]).collect()
            }
            (rest, _) => rest.into_iter().collect(),
        };
        names.into_iter().filter(|name| !name.is_empty()).map(str::to_owned).collect()
    }
}

/// The argument by which a resource names its object, or by which a data source searches for one.
pub(super) fn own_name(terms: &Terms, block: NodeId) -> Option<Name> {
    let type_name = plain_type(terms.graph.type_name(block));
    let noun = type_name.rsplit('_').next()?;
    let listed = named_by::own_names(&type_name).iter().copied();
    let likely = ["name", METADATA_NAME].map(Name::from).into_iter();
    let by_noun = ["_name", "_identifier"].into_iter().map(|end| [noun, end].concat().into());
    let others = ["identifier", "display_name"].map(Name::from);
    let mut all = listed.map(Name::from).chain(likely).chain(by_noun).chain(others);
    all.find(|name| !terms.written(block, name).is_empty())
}
