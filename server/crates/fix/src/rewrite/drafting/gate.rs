//! The general remedy, which needs no knowledge of upstream. It takes two steps, since a gate that is
//! created in the plan that starts to use it would defer the read once more.
//!
//! The first step only declares the gates; see `semantics::waits::gates`. The second finds them
//! again by their text, and makes the lookups wait for them in one of three ways:
//!
//! ```hcl
//! depends_on = [terraform_data.zone_ready]          # a single lookup names its gate
//! name       = local.zone_ready[each.key].output    # a repeated one, or a call, takes its output
//! name       = local.zone_name[each.key]            # a wrapper, as an output drops sensitivity
//! ```

use hcl_deps_config::model::{Key, Kind, is_at_most_one};
use hcl_deps_semantics::graph::{Graph, NodeId};
use hcl_deps_semantics::waits::gates::{GATE_TYPE, GATE_WORD};
use hcl_deps_semantics::wording::listed;

use super::Rewrite;
use super::arguments::argument_to_hold;
use super::declare::subject;
use super::wrapper::own_index;
use crate::edit::layout;
use crate::rewrite::Site;
use crate::rewrite::recipe::{Gate, Recipe, Treatment};
use crate::rewrite::upstream::Target;
use crate::{Form, Refusal, refuse};

fn gates<'p, 'a>(recipe: &'p Recipe<'a>) -> impl Iterator<Item = &'p Gate<'a>> {
    recipe.steps.iter().filter_map(|step| match &step.treatment {
        Treatment::Gate(gate) => Some(gate),
        _ => None,
    })
}

pub fn is_single(graph: &Graph, block: NodeId) -> bool {
    graph.item(block).repetition().is_none_or(|each| is_at_most_one(&each.value, &|_| false))
}

/// Whether the first step has been taken.
pub fn are_declared(recipe: &Recipe) -> bool {
    gates(recipe).all(|gate| gate.declared.is_some())
}

/// A state that holds the resources beside a gate, but not the gate, is from before the first step.
pub fn check_applied(site: Site, recipe: &Recipe) -> Result<(), Refusal> {
    let graph = site.graph();
    let Some((input, Ok(state))) = graph.root.setup.state.as_ref().map(|it| (it, it.state.get()))
    else {
        return Ok(());
    };
    let is_applied = |node| !state.instances(&graph.address(node)).is_empty();
    // A gate with `count` or `for_each` may rightly have no instance.
    for gate in gates(recipe).filter_map(|gate| gate.declared).filter(|&it| !graph.head(it).repeats)
    {
        let mut siblings =
            graph.members(graph.scope_of(gate)).filter(|&n| graph.kind(n) == Kind::Resource);
        if !is_applied(gate) && siblings.any(is_applied) {
            refuse!(
                "{} does not hold {} yet, so apply step 1 first",
                input.name,
                graph.address(gate)
            );
        }
    }
    Ok(())
}

impl<'a> Rewrite<'a> {
    pub fn add_gates(&mut self, recipe: &Recipe) -> Result<(), Refusal> {
        let (graph, mut added) = (self.site.graph(), Vec::new());
        for gate in gates(recipe).filter(|gate| gate.declared.is_none()) {
            let host = graph.item(gate.host);
            let owner = subject(graph, gate.host);
            let name = format!("{owner}_{GATE_WORD}").into();
            let wanted = Key { kind: Kind::Resource, type_name: GATE_TYPE.into(), name };
            let purpose = format!("{:?}", gate.attributes);
            let (name, is_new) = self.reserve(host, &wanted, &purpose);
            if !is_new {
                continue;
            }
            let (instances, values) = gate.attributes.split_at(usize::from(host.repeats()));
            let mut parts = vec![layout::assignments(instances), layout::assignments(values)];
            // Further down, the gate follows upstream through the call until the second step.
            if gate.host == self.site.wait_source && self.site.has_depends_on() {
                let entries = Vec::from_iter(Target::entries(self.site).iter().map(Target::text));
                parts.push(layout::assignment("depends_on", &format!("[{}]", entries.join(", "))));
            }
            parts.retain(|part| !part.is_empty());
            let comment =
                format!("Waits in place of {}, and changes only with what is looked up.", host.key);
            let head = format!("resource \"{GATE_TYPE}\" \"{name}\"");
            let block = layout::braced(&head, &parts.join("\n\n"));
            self.draft.add_block_before(host.block.at, &(layout::comment(&comment) + &block));
            added.push(format!("{GATE_TYPE}.{name}"));
        }
        self.effects.push(format!(
            "This is step 1 of 2, and mends nothing yet. Apply it in every deployment of this code: that only creates {}. Then take step 2, the form {}.",
            listed(added, "and"),
            Form::UseGate,
        ));
        Ok(())
    }

    /// True if the `depends_on` of the wait source now names the gate.
    pub fn use_gate(&mut self, gate: &Gate<'a>) -> Result<bool, Refusal> {
        let graph = self.site.graph();
        let Some(declared) = gate.declared else { refuse!("the gate has not been added") };
        let (host, address) = (graph.item(gate.host), graph.item(declared).key.to_string());
        let is_lookup = host.key.kind == Kind::Data;
        if gate.is_in_use {
            return Ok(false);
        }
        if is_lookup && is_single(graph, gate.host) {
            let replaced = host.depends_on().filter(|_| gate.host == self.site.wait_source);
            match replaced {
                Some(entries) => self.draft.replace_value(entries, &format!("[{address}]")),
                None => self.draft.add_depends_on(host, &[address]),
            }
            return Ok(replaced.is_some());
        }
        let index = own_index(host);
        if gate.is_secret {
            let carrier =
                if is_lookup { argument_to_hold(self.site, gate.host)? } else { gate.carried[0].1 };
            return self.wrap(gate.host, carrier, &format!("{address}{index}.id")).map(|()| false);
        }
        // A lookup that named the gate would wait for all of its instances.
        let gates = if is_lookup {
            self.local(gate.host, &graph.item(declared).key.name, &address)
        } else {
            address
        };
        for (name, attribute) in &gate.carried {
            let member = if gate.carried.len() > 1 { format!(".{name}") } else { String::new() };
            let value = format!("{gates}{index}.output{member}");
            if self.is_first(attribute.at, &value)? {
                self.draft.replace_value(attribute, &value);
            }
        }
        Ok(false)
    }
}
