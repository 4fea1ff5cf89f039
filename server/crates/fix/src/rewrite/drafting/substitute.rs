//! Deletes a lookup, and gives its users the same values from the resource that it found.

use hcl_deps_config::model::Kind;
use hcl_deps_config::project::Project;
use hcl_deps_knowledge::Kind as Type;
use hcl_deps_semantics::evidence::{Substitution, Use};
use hcl_deps_semantics::wording::{counted, listed};
use hcl_deps_syntax::{Anchor, Span};

use super::Rewrite;
use super::declare::{Declaration, subject, value_name};
use crate::rewrite::Site;
use crate::{Refusal, refuse};

impl<'a> Rewrite<'a> {
    /// Each caller passes its own values. Uses in the `deleted` blocks need none.
    pub fn substitute(
        &mut self,
        supplies: &[(Site<'a>, Substitution)],
        deleted: &[Anchor],
    ) -> Result<(), Refusal> {
        let (own, substitution) = (self.site, &supplies[0].1);
        let supplied = supplies.iter().try_for_each(|(site, each)| {
            self.site = *site;
            self.supply_values(each, deleted)
        });
        self.site = own;
        supplied?;

        let (graph, lookup) = (own.graph(), substitution.lookup);
        self.draft.remove_block(&graph.item(lookup).block);
        let attributes =
            listed(substitution.attributes().iter().map(|name| name.to_string()), "and");
        self.effects.push(format!(
            "{} is deleted, and its users take {attributes} from {} itself.",
            own.name(lookup),
            graph.address(substitution.source.found.resource)
        ));
        if let Some(call) = graph.enclosing_calls(lookup).next().filter(|_| own.is_call()) {
            let effect = format!(
                "The inputs of {} change, for {} in this repository; any outside it must follow.",
                graph.address(call),
                counted(supplies.len(), "caller"),
            );
            self.effects.retain(|known| *known != effect);
            self.effects.push(effect);
        }
        Ok(())
    }

    fn supply_values(
        &mut self,
        substitution: &Substitution,
        deleted: &[Anchor],
    ) -> Result<(), Refusal> {
        let (graph, lookup) = (self.site.graph(), substitution.lookup);
        let item = graph.item(lookup);
        let schema = graph.type_facts(substitution.source.found.resource).schema;
        let is_list = substitution.source.is_whole_block();
        for attribute in substitution.attributes() {
            let stays = |each: &&Use| !deleted.contains(&graph.item(each.user).at());
            let uses = substitution.uses.iter().filter(|each| each.attribute == *attribute);
            let uses = Vec::from_iter(uses.filter(stays));
            if uses.is_empty() {
                continue;
            }
            let known = schema.and_then(|schema| schema.attribute(attribute));
            let sensitive = known.is_some_and(|known| known.sensitive);
            let value = self.export(&substitution.source, attribute, sensitive)?;
            if item.repeats() {
                for each in uses {
                    let (block, member) = spans_of(self.draft.project, each);
                    self.draft.replace(block, &graph.item(value.steps[0].0).key.to_string());
                    self.draft.replace(member, &value.member);
                }
                continue;
            }
            let spelled = value.spell(graph, false)?;
            if !spelled.indexes.is_empty() {
                refuse!("only {} knows which instance it finds", graph.address(lookup));
            }
            let mut text = spelled.expression;
            if self.site.is_call() {
                let name = value_name(&subject(graph, lookup), attribute, is_list);
                let description = format!("The {attribute} of the {} to use.", item.key.type_name);
                let purpose = format!("{}.{attribute}", item.key);
                let kind =
                    if is_list { "list(string)" } else { type_name(known.map(|it| it.kind)) };
                let mut variable = Declaration::new(Kind::Variable, &name, &purpose, &description)
                    .with("type", kind);
                if sensitive {
                    variable = variable.with("sensitive", "true");
                }
                text = format!("var.{}", self.supply(lookup, &variable, &text)?);
            }
            for each in uses {
                let (block, member) = spans_of(self.draft.project, each);
                self.draft.replace(Span { end: member.end, ..block }, &text);
            }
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
