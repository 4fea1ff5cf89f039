//! Deletes a lookup, and gives its users the same values from the resource that it found.

use hcl_deps_providers::Kind as Type;
use hcl_deps_syntax::Span;

use super::declare::{Declaration, subject, value_name};
use super::site::is_open;
use super::{Rewrite, Site};
use crate::evidence::{Substitution, Use, types};
use crate::fixes::{Draft, Refusal, refuse};
use crate::flow::Harm;
use crate::graph::{Graph, NodeId};
use crate::model::Kind;
use crate::wording::listed;
use crate::{Analysis, Project};

/// A module loses its lookup only if nothing else calls it, since any other caller needs that.
pub(super) fn check_deletable(site: Site, substitution: &Substitution) -> Result<(), Refusal> {
    let (graph, lookup) = (site.graph(), substitution.lookup);
    let calls = site.calls_to(lookup);
    if !calls.is_empty() && graph.item(lookup).depends_on().is_some() {
        refuse!("{} has a depends_on of its own", graph.address(lookup));
    }
    for call in calls {
        let (module, own) = (graph.address(call), graph.item(call).at());
        let directory =
            graph.callee(call).and_then(|scope| graph.scope(scope).directory.as_ref().ok());
        let Some(directory) = directory.filter(|_| is_open(graph, call)) else {
            refuse!("the source of {module} may not be edited");
        };
        let project = &site.analysis.project;
        if project.file(own.file).path.starts_with(&directory.path) {
            refuse!(
                "{module} is called from its own examples or tests, so it has callers elsewhere"
            );
        }
        for root in site.analysis.roots.iter() {
            let mut same = root
                .graph
                .scopes()
                .filter(|(_, s)| s.directory.as_ref().is_ok_and(|d| d.path == directory.path));
            if same
                .any(|(_, scope)| scope.call.is_none_or(|other| root.graph.item(other).at() != own))
            {
                refuse!("the source of {module} has other callers, which need the lookup");
            }
        }
        if project.files().any(|file| !file.facts.problems.is_empty()) {
            refuse!("a file with syntax errors may hide other callers of {module}");
        }
    }
    Ok(())
}

/// A configured value is known at once, so a lookup that takes it would no longer wait.
pub(super) fn check_defers_no_other(
    site: Site,
    substitution: &Substitution,
    has_own_plan: impl Fn(NodeId) -> bool,
) -> Result<(), Refusal> {
    let graph = site.graph();
    let impact = site.root.flow.impact(graph, [substitution.lookup]);
    let relies = |&read: &NodeId| {
        !has_own_plan(read) && !types::finds_nothing(&graph.item(read).key.type_name)
    };
    match impact.of(Harm::ReadDeferred).map(|effect| effect.node).find(relies) {
        Some(later) if substitution.has_configured_value(graph) => {
            refuse!(
                "{} may rely on being read after {}",
                graph.address(later),
                graph.address(substitution.lookup)
            )
        }
        _ => Ok(()),
    }
}

impl Rewrite<'_> {
    pub(super) fn substitute(&mut self, substitution: &Substitution) -> Result<(), Refusal> {
        let (graph, lookup) = (self.site.graph(), substitution.lookup);
        let (item, resource) = (graph.item(lookup), substitution.source.found.resource);
        let schema = hcl_deps_providers::resource(&item.key.type_name);
        for attribute in substitution.attributes() {
            let known = schema.and_then(|schema| schema.attribute(attribute));
            let sensitive = known.is_some_and(|known| known.sensitive);
            let value = self.export(&substitution.source, attribute, sensitive)?;
            let uses = substitution.uses.iter().filter(|each| each.attribute == *attribute);
            if item.repeats() {
                for each in uses {
                    let (block, member) = spans_of(self.draft.project, each);
                    self.draft.replace(block, &graph.item(value.top.0).key.to_string());
                    self.draft.replace(member, &value.member);
                }
                continue;
            }
            let spelled = value.spell(graph, false)?;
            let mut text = spelled.expression;
            if lookup != self.site.wait_source {
                let kind = known.filter(|_| spelled.indexes.is_empty()).map(|known| known.kind);
                let name =
                    value_name(&subject(graph, lookup), attribute, !spelled.indexes.is_empty());
                let description = format!("The {attribute} of the {} to use.", item.key.type_name);
                let mut variable = Declaration::new(
                    Kind::Variable,
                    &name,
                    &format!("{text} itself"),
                    &description,
                )
                .with("type", type_name(kind));
                if sensitive {
                    variable = variable.with("sensitive", "true");
                }
                text = format!("var.{}", self.supply(lookup, &variable, &text)?);
            }
            for each in uses {
                let (block, member) = spans_of(self.draft.project, each);
                self.draft.replace(
                    Span { end: member.end, ..block },
                    &format!("{text}{}", spelled.indexes),
                );
            }
        }
        self.draft.remove_block(&item.block);
        let attributes =
            listed(substitution.attributes().iter().map(|name| name.to_string()), "and");
        self.effects.push(format!(
            "{} is deleted, and its users take {attributes} from {}: they follow that resource's planned value, not what a read returns.",
            graph.address(lookup),
            graph.address(resource)
        ));
        if let Some(call) =
            graph.enclosing_calls(lookup).next().filter(|_| lookup != self.site.wait_source)
        {
            self.effects.push(format!(
                "The inputs of {} change, which breaks any caller outside this workspace.",
                graph.address(call)
            ));
        }
        Ok(())
    }
}

/// In `data.aws_vpc.main[each.key].id`, the spans of `data.aws_vpc.main` and of `.id`.
fn spans_of(project: &Project, used: &Use) -> (Span, Span) {
    let (whole, end) = (project.span(used.reference), |at| project.span(at).end);
    // The span of a reference includes any parentheses around it.
    let start = whole.start + project.text(whole).find("data").unwrap_or(0) as u32;
    let block = Span { start, end: end(used.block_end), ..whole };
    (block, Span { start: end(used.member[0]), end: end(used.member[1]), ..whole })
}

/// The tables do not give the type of a collection's elements.
fn type_name(kind: Option<Type>) -> &'static str {
    match kind {
        Some(Type::String) => "string",
        Some(Type::Number) => "number",
        Some(Type::Bool) => "bool",
        _ => "any",
    }
}

/// Removes the variables below the wait source that only a deleted lookup used, with their inputs.
pub(super) fn without_orphans<'a>(site: Site, after: &'a Analysis) -> Result<Draft<'a>, Refusal> {
    let mut draft = Draft::new(&after.project);
    let old = site.graph();
    let Some(new) = after.root(site.root.path()).map(|root| &root.graph) else { return Ok(draft) };
    let variables = old
        .below(site.wait_source)
        .filter(|&node| old.kind(node) == Kind::Variable && is_used(old, node));
    for variable in variables.filter_map(|variable| new.at_address(&old.address(variable))) {
        let Some(call) = new.enclosing_calls(variable).next().filter(|_| !is_used(new, variable))
        else {
            continue;
        };
        let item = new.item(variable);
        // A validation still guards the caller's value.
        if item.body().blocks.is_empty() {
            draft.remove_block(&item.block);
            new.item(call)
                .meta(&item.key.name)
                .into_iter()
                .for_each(|input| draft.remove_attribute(input.at));
        }
    }
    Ok(draft)
}

fn is_used(graph: &Graph, variable: NodeId) -> bool {
    graph.dependents(variable).iter().any(|edge| graph.reference(edge.node, edge.via).is_some())
}
