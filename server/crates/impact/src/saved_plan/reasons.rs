//! The immediate reasons for each change of a plan. A reason may name other changes, which have
//! reasons of their own.

use hcl_deps_config::model::arguments::{Written, argument};
use hcl_deps_config::model::{Kind, Role};
use hcl_deps_knowledge::{covers, lists, top_level};
use hcl_deps_semantics::graph::{Hop, NodeId};
use hcl_deps_semantics::sources::{Part, Source, Trace};
use hcl_deps_semantics::waits::{Wait, wait_sources_of};
use hcl_deps_semantics::wording::listed_up_to;
use hcl_deps_syntax::Anchor;
use rustc_hash::{FxHashMap, FxHashSet};

use super::file::{Forcing, ResourceChange};
use super::planned::{ChangeId, Changes, Home, Planned};
use super::removals::{renames, why_destroyed};
use super::triggers::Fired;
use crate::forecast::{Action, Remedy};

/// How many other changes one sentence names.
const NAMED: usize = 8;

#[derive(Default)]
pub(super) struct Explanation {
    /// What follows `because`.
    pub text: String,
    pub argument: Option<String>,
    /// `None` for the block as a whole.
    pub at: Option<Anchor>,
    /// The changes that it follows from.
    pub upstream: Vec<ChangeId>,
    /// From the block to the first of those.
    pub way: Vec<Hop>,
    /// It is a wait that defers a read.
    pub wait: Option<Wait>,
    /// The configuration or the command line says so in as many words.
    pub is_asked_for: bool,
    /// The configuration does not show it.
    pub is_unexplained: bool,
    pub remedy: Option<Remedy>,
}

impl Explanation {
    fn plain(text: &str) -> Self {
        Self { text: text.to_owned(), ..Self::default() }
    }

    fn asked_for(text: &str) -> Self {
        Self { is_asked_for: true, ..Self::plain(text) }
    }

    fn unexplained(text: &str) -> Self {
        Self { is_unexplained: true, ..Self::plain(text) }
    }

    fn advising(self, advice: &str) -> Self {
        Self { remedy: Some(Remedy::Advice(advice.to_owned())), ..self }
    }
}

/// For each change at least one. The first is the one to tell in full.
pub(super) fn of_all(changes: &Changes) -> Vec<Vec<Explanation>> {
    let mut finder = Finder { changes, fired: FxHashMap::default(), renames: renames(changes) };
    changes.all.iter().enumerate().map(|(id, planned)| finder.reasons(id, planned)).collect()
}

struct Finder<'a> {
    changes: &'a Changes<'a>,
    /// By wait source.
    fired: FxHashMap<NodeId, Option<Fired>>,
    renames: FxHashMap<ChangeId, Remedy>,
}

impl<'a> Finder<'a> {
    fn reasons(&mut self, id: ChangeId, planned: &'a Planned) -> Vec<Explanation> {
        let changes = self.changes;
        let mut reasons = match planned.action {
            Action::Defer => return self.of_read(id, planned),
            Action::Replace => self.of_replacement(id, planned),
            Action::Update => self.of_arguments(id, planned, ResourceChange::differs, false),
            Action::Destroy => {
                let (text, at) = why_destroyed(changes, planned);
                vec![Explanation {
                    at,
                    remedy: self.renames.get(&id).cloned(),
                    ..Explanation::asked_for(text)
                }]
            }
            Action::Create if changes.drift(planned).next().is_some() => {
                vec![Explanation::plain("the object was deleted outside this configuration")]
            }
            Action::Create => {
                let reason = Explanation::asked_for("it is not in the state yet");
                vec![Explanation { remedy: self.renames.get(&id).cloned(), ..reason }]
            }
            Action::Forget => {
                vec![Explanation::asked_for("the configuration says to leave the object")]
            }
            _ => vec![Explanation::asked_for("an import block names it")],
        };
        if reasons.is_empty() {
            reasons.push(Explanation::unexplained(
                "of something that the configuration does not show",
            ));
        }
        // What would happen anyway comes before what a remedy for a deferred read can prevent.
        let is_read = |&id: &ChangeId| changes.is_read(id);
        reasons.sort_by_key(|reason| (!reason.is_asked_for, reason.upstream.iter().any(is_read)));
        reasons
    }

    fn of_replacement(&self, id: ChangeId, planned: &'a Planned) -> Vec<Explanation> {
        let mut reasons = match planned.reason() {
            "replace_because_tainted" => vec![Explanation::plain("it is tainted").advising(
                "a failed apply or a person has marked it; if the object is sound, untaint it",
            )],
            "replace_by_request" => vec![Explanation::asked_for("the plan was made with -replace")],
            "replace_by_triggers" => vec![self.of_replace_triggers(planned)],
            _ => Vec::new(),
        };
        for forcing in planned.instances[0].forcing_arguments() {
            let reason = self.of_argument(id, planned, &forcing);
            match reasons.iter_mut().find(|known| known.argument == reason.argument) {
                Some(known) if known.upstream.is_empty() && !reason.upstream.is_empty() => {
                    *known = reason;
                }
                Some(_) => {}
                None => reasons.push(reason),
            }
        }
        reasons
    }

    fn of_replace_triggers(&self, planned: &Planned) -> Explanation {
        let (changes, graph) = (self.changes, &self.changes.root.graph);
        let argument = Some("replace_triggered_by".to_owned());
        let mut reason =
            Explanation { argument, ..Explanation::plain("of its replace_triggered_by") };
        let Home::Block(node) = planned.home else { return reason };
        reason.at =
            graph.item(node).lifecycle("replace_triggered_by").map(|attribute| attribute.at);
        let entries =
            graph.references(node).filter(|(entry, _)| entry.role == Role::ReplaceTrigger);
        let named = entries.filter_map(|(entry, target)| Some((entry, target?)));
        let changed = Vec::from_iter(named.flat_map(|(entry, target)| {
            changes.at(target).map(|id| (id, entry.attribute.as_deref()))
        }));
        let fires = |&&(id, attribute): &&(ChangeId, Option<&str>)| {
            let Planned { action, instances, .. } = &changes.all[id];
            matches!(action, Action::Update | Action::Replace)
                && (attribute.is_none() || instances.iter().any(|one| one.differs(attribute)))
        };
        // The plan has the last word: if no entry fires by our rule, one that changes must have.
        let any_fires = changed.iter().any(|entry| fires(&entry));
        let triggers = changed.iter().filter(|entry| !any_fires || fires(entry));
        reason.upstream = triggers.map(|&(id, _)| id).collect();
        if !reason.upstream.is_empty() {
            reason.text = format!("{} (replace_triggered_by)", self.statements(&reason.upstream));
        }
        reason
    }

    /// One for each argument of the block for which `concerns` holds in some instance.
    fn of_arguments(
        &self,
        id: ChangeId,
        planned: &'a Planned,
        concerns: fn(&ResourceChange, Option<&str>) -> bool,
        is_read: bool,
    ) -> Vec<Explanation> {
        let Home::Block(node) = planned.home else { return Vec::new() };
        let any = |test: fn(&ResourceChange, Option<&str>) -> bool, name| {
            planned.instances.iter().any(|instance| test(instance, Some(name)))
        };
        let written = argument(self.changes.root.graph.item(node), "");
        let mut seen = FxHashSet::default();
        let names = written.iter().map(|it| top_level(&it.path)).filter(|&name| seen.insert(name));
        let reasons = names.filter(|&name| any(concerns, name)).map(|name| {
            let is_unknown = any(ResourceChange::is_unknown, name);
            self.of_argument(id, planned, &Forcing { names: vec![name], is_unknown })
        });
        // A nested block may be unknown merely in the parts that the provider computes.
        let mut reasons = Vec::from_iter(reasons);
        if is_read || reasons.iter().any(|reason| !reason.is_unexplained) {
            reasons.retain(|reason| !reason.is_unexplained);
        }
        reasons
    }

    fn of_argument(&self, id: ChangeId, planned: &'a Planned, forcing: &Forcing) -> Explanation {
        let (changes, graph) = (self.changes, &self.changes.root.graph);
        let item = planned.home.declared().filter(|&it| planned.home == Home::Block(it));
        let written =
            item.map(|it| argument(graph.item(it), &forcing.names.join("."))).unwrap_or_default();
        // It stops at the attribute, since the keys in a value are data.
        let mut paths = (1..=forcing.names.len()).rev().map(|end| forcing.names[..end].join("."));
        let name = paths.find(|path| written.iter().any(|it| covers(path, &it.path)));
        let name = name.unwrap_or_else(|| forcing.names[0].to_owned());
        let at = written.iter().find(|it| covers(&name, &it.path)).map(|it| it.at);
        let (mut reason, function) = match planned.home {
            Home::Block(node) => self.fed_by(id, node, &name, forcing.is_unknown),
            Home::Unseen(node) if forcing.is_unknown => (self.within_unseen(id, node), None),
            _ => (Explanation::default(), None),
        };
        let sources = reason.upstream.iter().map(|&id| changes.all[id].address.to_string());
        let sources = listed_up_to(NAMED, sources, "and");
        let has_drifted = changes.drift(planned).any(|drift| drift.differs(Some(forcing.names[0])));
        let is_set = at.is_some() || !matches!(planned.home, Home::Block(_));
        let predicate = match (forcing.is_unknown, sources.is_empty(), function) {
            (true, false, _) if matches!(planned.home, Home::Unseen(_)) => format!(
                "becomes unknown, most likely through {sources} (its module is not on disk)"
            ),
            (true, false, _) => format!("takes an unknown value from {sources}"),
            (false, false, _) => format!("takes a new value from {sources}"),
            (true, true, Some(function)) => {
                reason = reason.advising("use a value that is known during the plan");
                format!("uses {function}(), which no plan knows")
            }
            _ if has_drifted => "was changed outside this configuration".to_owned(),
            (true, true, None) if is_set => {
                reason.is_unexplained = true;
                "becomes unknown, for a cause that the configuration does not show".to_owned()
            }
            _ if !is_set => {
                reason.is_asked_for = true;
                "changes, as the block does not set it".to_owned()
            }
            _ => match self.lookup_behind(planned, &written) {
                Some(lookup) => format!("changes to what {lookup} has found"),
                None => {
                    reason.is_asked_for = true;
                    "changes".to_owned()
                }
            },
        };
        Explanation { text: format!("{name} {predicate}"), argument: Some(name), at, ..reason }
    }

    /// The changes that reach an argument, and any function that makes it unknown.
    fn fed_by(
        &self,
        id: ChangeId,
        node: NodeId,
        path: &str,
        is_unknown: bool,
    ) -> (Explanation, Option<&'a str>) {
        let graph = &self.changes.root.graph;
        let mut trace = Trace::new(graph, [(node, Part::Argument(path.to_owned()))]);
        let mut reason = Explanation::default();
        while let Some(index) = trace.advance() {
            let Source { node, part, attribute, reader, .. } = &trace.sources[index];
            let (node, attribute) = (*node, attribute.clone());
            match part {
                // The plan knows every key, and has its own word on each resource.
                Part::Instances => continue,
                Part::Argument(_) if reader.is_some() => {}
                _ if graph.kind(node) == Kind::Unseen => trace.follow(index),
                _ => {
                    trace.follow(index);
                    continue;
                }
            }
            let gives = |&other: &ChangeId| {
                let Planned { action, instances, .. } = &self.changes.all[other];
                let any = |test: fn(&ResourceChange, Option<&str>) -> bool| {
                    instances.iter().any(|instance| test(instance, attribute.as_deref()))
                };
                match (action, is_unknown) {
                    (Action::Defer, true) => any(ResourceChange::may_be_unknown),
                    (Action::Defer | Action::Import, _) => false,
                    (_, true) => any(ResourceChange::is_unknown),
                    (_, false) => any(ResourceChange::has_new_value),
                }
            };
            for other in self.changes.at(node).filter(|&other| other != id).filter(gives) {
                if reason.upstream.is_empty() {
                    reason.way = trace.hops(index);
                }
                if !reason.upstream.contains(&other) {
                    reason.upstream.push(other);
                }
            }
        }
        let mut functions = trace.functions.into_iter().map(|name| name.as_str());
        (reason, functions.find(|name| lists::UNKNOWN_FUNCTIONS.contains(name)))
    }

    /// The data source whose result is the whole of an argument, as with the newest image of a kind.
    /// The plan does not list what it has read, so a new result shows nowhere else.
    fn lookup_behind(&self, planned: &Planned, written: &[Written]) -> Option<String> {
        let (graph, [only]) = (&self.changes.root.graph, written) else { return None };
        let (node, _) = graph.named(graph.scope_of(planned.home.declared()?), only.value)?;
        (graph.kind(node) == Kind::Data).then(|| graph.address(node))
    }

    /// The likely sources of an unknown value in a module that we cannot read.
    fn within_unseen(&self, id: ChangeId, unseen: NodeId) -> Explanation {
        let (changes, graph) = (self.changes, &self.changes.root.graph);
        let others = |is_wanted: &dyn Fn(&Planned) -> bool| {
            changes
                .at(unseen)
                .filter(|&other| other != id && is_wanted(&changes.all[other]))
                .collect::<Vec<_>>()
        };
        let call = graph.declared(unseen);
        let (mut reason, _) = self.fed_by(id, call, "", true);
        if changes.all[id].action != Action::Defer {
            reason.upstream.extend(others(&|other| other.action == Action::Defer));
        }
        if reason.upstream.is_empty() {
            reason.upstream = others(&|other| {
                let mut forcing = other.instances[0].forcing_arguments();
                matches!(other.action, Action::Replace | Action::Create)
                    && !forcing.any(|argument| argument.is_unknown)
            });
        }
        reason
    }

    fn of_read(&mut self, id: ChangeId, planned: &'a Planned) -> Vec<Explanation> {
        let graph = &self.changes.root.graph;
        let mut by_argument = self.of_arguments(id, planned, ResourceChange::is_unknown, true);
        let has_unknown_argument = planned.reason() == "read_because_config_unknown";
        if let (Home::Unseen(node), true) = (planned.home, has_unknown_argument) {
            let reason = self.within_unseen(id, node);
            let text = format!(
                "an argument is unknown, most likely as {}",
                self.statements(&reason.upstream)
            );
            by_argument
                .extend((!reason.upstream.is_empty()).then_some(Explanation { text, ..reason }));
        }
        let node = planned.home.declared();
        let wait_sources = node.into_iter().flat_map(|node| wait_sources_of(graph, node));
        let by_wait = Vec::from_iter(wait_sources.filter_map(|source| self.of_wait(source)));
        // A reference to a new resource is a wait too, but the unknown value is what cannot be helped.
        let is_told = |wait: &Explanation| {
            let is_source = |id| by_argument.iter().any(|reason| reason.upstream.contains(id));
            !wait.upstream.is_empty() && wait.upstream.iter().all(is_source)
        };
        let by_wait = by_wait.into_iter().map(|wait| match is_told(&wait) {
            true => Explanation { text: String::new(), ..wait },
            false => wait,
        });
        let by_wait = Vec::from_iter(by_wait);
        by_argument.extend(by_wait);
        if by_argument.is_empty() {
            by_argument.push(Explanation::unexplained(match planned.reason() {
                "read_because_config_unknown" => "an argument is unknown, says the plan",
                "read_because_dependency_pending" => "it waits for a change, says the plan",
                _ => "of something that the configuration does not show",
            }));
        }
        by_argument
    }

    fn of_wait(&mut self, wait_source: NodeId) -> Option<Explanation> {
        let (changes, root) = (self.changes, self.changes.root);
        let fired =
            self.fired.entry(wait_source).or_insert_with(|| Fired::of(changes, wait_source));
        let Fired { wait, way, triggers } = fired.clone()?;
        let text = match triggers.is_empty() {
            true => format!(
                "{} is opened again on every plan",
                root.graph.address(way.last()?.edge.node)
            ),
            false => self.statements(&triggers),
        };
        let remedy = root.deferral(wait_source).map(|it| Remedy::of_deferral(&root.graph, it));
        Some(Explanation {
            text,
            upstream: triggers,
            way,
            wait: Some(wait),
            remedy,
            ..Explanation::default()
        })
    }

    fn statements(&self, ids: &[ChangeId]) -> String {
        listed_up_to(NAMED, ids.iter().map(|&id| self.changes.all[id].statement()), "and")
    }
}
