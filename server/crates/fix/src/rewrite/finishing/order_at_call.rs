//! Keeps order at the call alone, for a module that cannot take an `after` input.

use hcl_deps_config::model::{Attribute, Kind, Module, Role, dotted_names};
use hcl_deps_syntax::{ExprKind, Span};

use crate::comparison::LostOrder;
use crate::edit::layout;
use crate::rewrite::Site;
use crate::rewrite::drafting::wrapper::{can_move, following};
use crate::rewrite::site::variable_of;
use crate::{Draft, Refusal, refuse};

const COMMENT: &str = "Keeps the order that depends_on gave, without deferring data reads.";

/// Makes an attribute wait for `values` without changing it.
pub fn follow(draft: &mut Draft, attribute: &Attribute, values: &[String]) {
    // An earlier rewrite's list takes the further values.
    if let ExprKind::Access(list, _) = &attribute.value.kind
        && list.elements().len() > 1
        && draft.project.text(attribute.value.at).ends_with("][0]")
    {
        return draft.add_entries(list, values);
    }
    draft.add_comments(attribute.at, &format!("# {COMMENT}"));
    let value = draft.cut(attribute.value.at);
    draft.replace_value(attribute, &following(&value, values));
}

pub fn restore<'a>(
    site: Site<'a>,
    values: &[String],
    lost: &LostOrder,
    effects: &mut Vec<String>,
) -> Result<Draft<'a>, Refusal> {
    let (graph, wait_source) = (site.graph(), site.wait_source);
    if let Some(unseen) = graph.below(wait_source).find(|&node| graph.kind(node) == Kind::Unseen) {
        refuse!(
            "{} is not on disk, and any lookup in it would stop waiting",
            graph.address(unseen)
        );
    }
    let mut draft = Draft::new(&site.analysis.project);
    let item = graph.item(wait_source);
    let reaches_all = |input: &&Attribute| {
        let variable = variable_of(graph, wait_source, &input.name);
        can_move(draft.project.text(input.value.at))
            && lost.later.is_subset(&graph.with_descendants(variable))
    };
    match item.repetition().or_else(|| item.body().attributes.iter().find(reaches_all)) {
        Some(attribute) => follow(&mut draft, attribute, values),
        None => {
            add_count(site, &mut draft, values)?;
            let address = graph.address(wait_source);
            effects.push(format!(
                "{address} becomes {address}[0]; a moved block carries its state over."
            ));
        }
    }
    Ok(draft)
}

/// Everything in a module follows its `count`, so a single call gets a count of one.
fn add_count<'a>(site: Site<'a>, draft: &mut Draft, values: &[String]) -> Result<(), Refusal> {
    let (item, module) = (site.item(), &site.graph().scope(site.scope()).module);
    let call = item.key.to_string();
    let scopes = site.instances().flat_map(|each| {
        let graph = each.graph();
        graph.with_calls(each.wait_source).map(|node| graph.scope(graph.scope_of(node)))
    });
    let imports = |module: &'a Module| module.items_of(Kind::Import).map(|it| &it.block);
    for block in scopes.flat_map(|it| it.module.other_blocks().chain(imports(&it.module))) {
        let addresses = ["to", "from"].into_iter().filter_map(|name| block.body.value(name));
        let names_call = |address: String| format!("{address}.").contains(&format!("{call}."));
        if addresses.filter_map(dotted_names).any(names_call) {
            refuse!(
                "{call} needs a count to keep its order, but its `{}` block names it",
                block.kind
            );
        }
    }
    if item.lifecycle("enabled").is_some() {
        refuse!("{call} needs a count to keep its order, but has enabled");
    }
    for reference in
        module.items.iter().flat_map(|user| &user.references).filter(|each| each.target == item.key)
    {
        let text = draft.project.text(reference.at);
        match (reference.role, text.find(&call)) {
            (Role::DependsOn, _) if reference.attribute.is_none() => {}
            (Role::DependsOn, _) | (_, None) => {
                refuse!("{call} needs a count to keep its order, which {text} would not survive")
            }
            (_, Some(at)) => {
                let span = draft.span(reference.at);
                let end = span.start + (at + call.len()) as u32;
                draft.replace(Span { start: end, end, ..span }, "[0]");
            }
        }
    }
    let source = item.meta("version").or(item.meta("source")).map(|attribute| attribute.at);
    let count = layout::assignment("count", &following("1", values));
    draft.add_after(&item.block, source, &format!("# {COMMENT}\n{count}"));
    draft.add_block_after(item.block.at, &layout::moved(&call, &format!("{call}[0]")));
    Ok(())
}
