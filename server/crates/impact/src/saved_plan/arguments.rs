//! Finds an argument that a plan names in the block that sets it.

use hcl_deps_config::model::{Block, Body, Expr, Item, block_type};
use hcl_deps_syntax::Anchor;

pub(super) struct Argument<'a> {
    /// A dotted path. It stops at the attribute, since the keys in a value are data.
    pub name: String,
    /// `None` if the block does not set it.
    pub at: Option<Anchor>,
    /// All that its value is made of.
    pub expressions: Vec<&'a Expr>,
}

impl<'a> Argument<'a> {
    /// `names` is not empty. Blocks that repeat count together, as the plan's indexes are not theirs.
    pub fn at_path(item: &'a Item, names: &[&str]) -> Self {
        let mut found = Self { name: names[0].to_owned(), at: None, expressions: Vec::new() };
        let mut bodies = vec![item.body()];
        for (depth, &name) in names.iter().enumerate() {
            let attributes = Vec::from_iter(bodies.iter().filter_map(|body| body.attribute(name)));
            let nested = bodies.iter().flat_map(|body| &body.blocks);
            let blocks = Vec::from_iter(nested.filter(|block| block_type(block) == name));
            let first = attributes.first().map(|attribute| attribute.at);
            let Some(at) = first.or(blocks.first().map(|block| block.header)) else { break };
            (found.name, found.at) = (names[..=depth].join("."), Some(at));
            found.expressions.extend(attributes.iter().map(|attribute| &attribute.value));
            found.expressions.extend(blocks.iter().filter_map(|block| repetition(block)));
            bodies = blocks.into_iter().flat_map(contents).collect();
            if depth + 1 == names.len() {
                found.add_all_of(std::mem::take(&mut bodies));
            }
        }
        found
    }

    fn add_all_of(&mut self, mut bodies: Vec<&'a Body>) {
        while let Some(body) = bodies.pop() {
            self.expressions.extend(body.attributes.iter().map(|attribute| &attribute.value));
            bodies.extend(body.blocks.iter().map(|block| &block.body));
        }
    }
}

/// The top-level attributes and nested blocks that go to the provider, each once.
pub(super) fn names_set_in(item: &Item) -> Vec<&str> {
    let Body { attributes, blocks } = item.body();
    let all = attributes.iter().map(|one| &one.name).chain(blocks.iter().map(block_type));
    let mut names = Vec::new();
    for name in all.map(|name| name.as_str()).filter(|name| !item.is_meta(name)) {
        if !names.contains(&name) {
            names.push(name);
        }
    }
    names
}

fn repetition(block: &Block) -> Option<&Expr> {
    block.body.value("for_each").filter(|_| block.kind == "dynamic")
}

fn contents(block: &Block) -> Vec<&Body> {
    match block.kind == "dynamic" {
        true => block.body.blocks_of("content").map(|content| &content.body).collect(),
        false => vec![&block.body],
    }
}
