//! Finds the attributes that make up an argument, through nested and `dynamic` blocks.

use hcl_deps_syntax::{Anchor, Name};

use super::{Attribute, Block, Body, Expr, Item, block_type};

/// An attribute, with the nested blocks that lead to it.
pub struct Written<'a> {
    pub path: String,
    pub at: Anchor,
    pub value: &'a Expr,
}

impl<'a> From<&'a Attribute> for Written<'a> {
    fn from(attribute: &'a Attribute) -> Self {
        Self { path: attribute.name.to_string(), at: attribute.at, value: &attribute.value }
    }
}

/// The attributes that make up the argument at a dotted path, with the `for_each` of each dynamic
/// block on the way. The empty path stands for all arguments.
pub fn argument<'a>(item: &'a Item, path: &str) -> Vec<Written<'a>> {
    let steps = Vec::from_iter(path.split('.').filter(|step| !step.is_empty()));
    let mut found = Vec::new();
    collect(item.body(), "", &steps, &|name| !item.is_meta(name), &mut found);
    found
}

/// Every attribute of a block that is no item.
pub fn all_of(block: &Block) -> Vec<Written<'_>> {
    let mut found = Vec::new();
    collect(&block.body, "", &[], &|_| true, &mut found);
    found
}

fn collect<'a>(
    body: &'a Body,
    prefix: &str,
    steps: &[&str],
    is_wanted: &dyn Fn(&str) -> bool,
    found: &mut Vec<Written<'a>>,
) {
    let leads_on = |name: &Name| is_wanted(name) && steps.first().is_none_or(|step| name == step);
    for attribute in body.attributes.iter().filter(|one| leads_on(&one.name)) {
        let path = format!("{prefix}{}", attribute.name);
        found.push(Written { path, at: attribute.at, value: &attribute.value });
    }
    for block in body.blocks.iter().filter(|block| leads_on(block_type(block))) {
        let (prefix, rest) = (format!("{prefix}{}.", block_type(block)), steps.get(1..));
        let mut bodies = vec![&block.body];
        if block.kind == "dynamic" {
            collect(&block.body, &prefix, &["for_each"], &|_| true, found);
            bodies = block.body.blocks_of("content").map(|content| &content.body).collect();
        }
        for body in bodies {
            collect(body, &prefix, rest.unwrap_or(&[]), &|_| true, found);
        }
    }
}
