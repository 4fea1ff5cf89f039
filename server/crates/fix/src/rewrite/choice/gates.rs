//! Decides where a lookup's gate stands and what it holds, and finds it again once it is declared.

use hcl_deps_config::model::{Attribute, Expr, Kind};
use hcl_deps_knowledge::Version;
use hcl_deps_semantics::evidence::may_be_sensitive;
use hcl_deps_semantics::graph::{Graph, NodeId};
use hcl_deps_semantics::ordering::{Releases, outward};
use hcl_deps_semantics::waits::Wait;
use hcl_deps_semantics::waits::gates::is_gate;
use hcl_deps_syntax::{ExprKind, FileId, parse_expression};

use crate::edit::layout;
use crate::rewrite::Site;
use crate::rewrite::drafting::Rewrite;
use crate::rewrite::drafting::arguments::{argument_to_hold, arguments};
use crate::rewrite::drafting::gate::is_single;
use crate::rewrite::drafting::wrapper::can_move;
use crate::rewrite::proof::callers::MAX_CALLERS;
use crate::rewrite::proof::timing;
use crate::rewrite::recipe::Gate;
use crate::rewrite::site::{instances_of, variable_of};
use crate::{Refusal, refuse};

/// The release that brought `terraform_data`.
const FIRST_RELEASE: Version = Version(1, 4, 0);

#[derive(Clone, Copy, PartialEq)]
pub enum Place {
    /// Beside the lookup, or beside the outermost call that may not be edited.
    Nearest,
    /// Beside the rewritten call, where nothing that waits for its module sees a new resource.
    AtCall,
}

pub fn design<'a>(site: Site<'a>, lookup: NodeId, place: Place) -> Result<Gate<'a>, Refusal> {
    let (graph, rewrite) = (site.graph(), Rewrite::new(site));
    timing::check_may_wait(site, lookup)?;
    let passes = |node| matches!(graph.kind(node), Kind::Local | Kind::Variable);
    let mut nearby = outward(graph, [lookup], Graph::dependencies, passes);
    if let Some(gate) = nearby.find(|&n| is_gate(graph, n) && graph.is_below(n, site.wait_source)) {
        let (carried, is_secret, attributes) = Default::default();
        let (host, declared) = (lookup, Some(gate));
        return Ok(Gate { host, carried, is_secret, attributes, declared, is_in_use: true });
    }
    if Releases::of(graph).all_before(FIRST_RELEASE) {
        refuse!("a gate needs Terraform {FIRST_RELEASE}");
    }
    let call =
        if place == Place::AtCall { Some(site.wait_source) } else { site.closed_call(lookup) };
    let (host, searched, triggers, is_secret) = match call {
        Some(call) => {
            let (best, others) = rewrite.inputs_to_gate(call, lookup)?;
            let is_secret = variable_of(graph, call, &best.name).is_none_or(|it| {
                site.counterparts(it)
                    .any(|(other, same)| may_be_sensitive(other.graph(), same, None))
            });
            (call, vec![best], others, is_secret)
        }
        None => {
            // The gate is there for every caller of the module.
            let mut all = instances_of(site.analysis, graph.item(lookup)).take(MAX_CALLERS);
            if all.any(|(root, same)| !timing::unknown_instances(root, same).is_empty()) {
                let read = graph.address(lookup);
                refuse!("another caller needs {read} at plan, for a count or for_each");
            }
            let (searched, is_secret) = searched_by(site, lookup)?;
            (lookup, searched, Vec::new(), is_secret)
        }
    };
    let named = |all: &[&'a Attribute]| {
        let name = |(index, each): (usize, &&'a Attribute)| {
            let earlier = all[..index].iter().filter(|other| other.name == each.name).count();
            let suffix = if earlier == 0 { String::new() } else { format!("_{}", earlier + 1) };
            (format!("{}{suffix}", each.name), *each)
        };
        Vec::from_iter(all.iter().enumerate().map(name))
    };
    let value = |all: &[&'a Attribute]| match all {
        [] => None,
        [only] => Some(rewrite.draft.copy(only.value.at)),
        _ => {
            let items =
                named(all).into_iter().map(|(name, it)| (name, rewrite.draft.copy(it.value.at)));
            Some(layout::braced("", &layout::assignments(&Vec::from_iter(items))))
        }
    };
    let repetition = graph.item(host).repetition().map(|each| {
        (if each.name == "count" { "count" } else { "for_each" }, rewrite.draft.copy(each.value.at))
    });
    let (input, triggers) = match is_secret {
        true => (None, value(&[searched.clone(), triggers].concat())),
        false => (value(&searched), value(&triggers)),
    };
    let held = [("input", input), ("triggers_replace", triggers)].into_iter();
    let held = held.filter_map(|(name, value)| Some((name, value?)));
    let attributes = Vec::from_iter(repetition.into_iter().chain(held));
    if graph.item(host).lifecycle("enabled").is_some()
        || attributes.iter().any(|(_, it)| !can_move(it))
    {
        refuse!("a gate cannot repeat the switch or the heredoc of {}", graph.address(host));
    }
    let mut beside = graph.members(graph.scope_of(host));
    let declared = beside.find(|&it| is_gate(graph, it) && has_text(graph, it, &attributes));
    if let Some(read) = read_behind_module(site, host).filter(|_| declared.is_none()) {
        refuse!(
            "creating the gate would defer {}, so mend the wait of that one first",
            graph.address(read)
        );
    }
    Ok(Gate { host, carried: named(&searched), is_secret, attributes, declared, is_in_use: false })
}

/// A read that waits for all of the module of `host`, and so for a new gate there, with some effect.
fn read_behind_module(site: Site, host: NodeId) -> Option<NodeId> {
    let graph = site.graph();
    let later = graph.with_descendants([graph.end(graph.scope_of(host))?]);
    let waits_for_it =
        |(wait, _): &(Wait, NodeId)| wait.transitive && later.contains(wait.edge.node.index());
    let deferrals = NodeId::all_in(&later).filter_map(|node| site.root.deferral(node));
    deferrals
        .filter(|it| it.waits.iter().any(waits_for_it))
        .find_map(|it| Some(it.effects.all.first()?.read))
}

/// The arguments that can change without an edit, or else the one that best names what is sought.
fn searched_by<'a>(site: Site<'a>, lookup: NodeId) -> Result<(Vec<&'a Attribute>, bool), Refusal> {
    let varies = |expr: &Expr| matches!(&expr.kind, ExprKind::Traversal(root, _) if root != "path");
    let graph = site.graph();
    let item = graph.item(lookup);
    let varying = arguments(item).into_iter().map(|(_, it)| it).filter(|it| it.value.any(&varies));
    let mut searched = Vec::from_iter(varying);
    if searched.is_empty() {
        match argument_to_hold(site, lookup) {
            Ok(best) => searched.push(best),
            Err(refusal) if !is_single(graph, lookup) => return Err(refusal),
            Err(_) => {}
        }
    }
    let members =
        item.references.iter().filter(|it| !item.is_meta(&it.member)).map(|it| it.member.as_str());
    let mut members = members.chain(searched.iter().map(|each| each.name.as_str()));
    let is_secret = members.any(|member| {
        let mut all = instances_of(site.analysis, item).enumerate();
        all.any(|(index, (root, it))| {
            index == MAX_CALLERS || may_be_sensitive(&root.graph, it, Some(member))
        })
    });
    Ok((searched, is_secret))
}

fn has_text(graph: &Graph, gate: NodeId, attributes: &[(&str, String)]) -> bool {
    let written =
        graph.item(gate).body().attributes.iter().filter(|each| each.name != "depends_on");
    let is_wanted = |each: &Attribute| {
        let text = attributes.iter().find(|(name, _)| each.name == *name);
        let wanted = text.and_then(|(_, text)| parse_expression(FileId::default(), text, 0));
        wanted.is_some_and(|wanted| wanted.to_string() == each.value.to_string())
    };
    written.clone().count() == attributes.len() && written.clone().all(is_wanted)
}
