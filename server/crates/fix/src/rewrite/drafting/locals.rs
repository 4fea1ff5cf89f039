//! A data source that refers to a resource waits for it as with `depends_on`. So a rewrite gives it the
//! same values in another way: what the resource was itself given, or a local.
//!
//! ```hcl
//! filename = var.path       # was local_file.copy.source, which is var.path
//! vpc_id   = local.vpc_id   # was aws_vpc.main.id, which the local now holds
//! name     = local.lab_name # was azurerm_resource_group.lab.name, and is basename() of its id
//! ```

use hcl_deps_config::model::{Attribute, Key, Kind, Reference, Role};
use hcl_deps_knowledge::Kind as Type;
use hcl_deps_knowledge::lookups::{self, Handle};
use hcl_deps_semantics::graph::{Graph, NodeId};
use hcl_deps_syntax::{ExprKind, Span};

use super::Rewrite;
use super::declare::{subject, value_name};
use super::wrapper::following;
use crate::Refusal;
use crate::edit::layout;
use crate::rewrite::proof::is_assigned;
use crate::rewrite::recipe::Need;
use crate::rewrite::upstream::Target;

const COMMENT: &str = "Through a local, a read waits only while the value is unknown.";

/// The start of a reference to a resource: as far as its attribute if it has one instance, and else its
/// address.
struct Head {
    span: Span,
    text: String,
    attribute: Option<String>,
}

impl<'a> Rewrite<'a> {
    /// A local for the use of a block, as a reference to it. One that has the value already is taken.
    pub fn local(&mut self, user: NodeId, wanted: &str, value: &str) -> String {
        let graph = self.site.graph();
        let mut locals = graph.scope(graph.scope_of(user)).module.items_of(Kind::Local);
        let has_value = |local: &Attribute| self.draft.project.text(local.value.at) == value;
        if let Some(known) = locals.find(|it| it.definition().is_some_and(has_value)) {
            return known.key.to_string();
        }
        let (item, wanted) = (graph.item(user), Key::named(Kind::Local, wanted));
        let (name, is_new) = self.reserve(item, &wanted, value);
        self.locals.extend(is_new.then(|| (item.block.at, name.clone(), value.to_owned())));
        format!("local.{name}")
    }

    pub(super) fn write_locals(&mut self) {
        let all = std::mem::take(&mut self.locals);
        for of_block in all.chunk_by(|a, b| a.0 == b.0) {
            let user = self.draft.span(of_block[0].0);
            // A later edit may have replaced the only use.
            let is_used = |name: &str| self.draft.mentions(user.file, &format!("local.{name}"));
            let used = of_block.iter().filter(|(_, name, _)| is_used(name));
            let pairs = Vec::from_iter(used.map(|(_, name, value)| (name, value.clone())));
            if !pairs.is_empty() {
                let body = layout::comment(COMMENT) + &layout::assignments(&pairs);
                self.draft.add_block_before(user, &layout::braced("locals", &body));
            }
        }
    }

    /// A read that stays in the apply must also stay behind the resources, and so gets only locals.
    pub(super) fn detach_references(&mut self, lookup: NodeId, is_read_at_plan: bool) {
        for (reference, resource) in self.resource_references(lookup) {
            let Some(head) = self.head(reference, resource) else { continue };
            let given = head.attribute.as_ref().filter(|_| is_read_at_plan);
            let text = match given.and_then(|name| self.given_value(lookup, resource, name)) {
                Some(given) => given,
                None => self.local(lookup, &self.name_for(lookup, resource, &head), &head.text),
            };
            self.draft.replace_reference(head.span, &text);
        }
    }

    /// Holds a lookup by a value that it takes from its source already: one that creation assigns, or
    /// the name, where the id has that too. False if it takes none.
    pub(super) fn hold_by_reference(
        &mut self,
        lookup: NodeId,
        need: &Need,
    ) -> Result<bool, Refusal> {
        let graph = self.site.graph();
        let ([source], false) = (&need.sources[..], self.site.is_call()) else { return Ok(false) };
        let (resource, references) = (source.found.resource, self.resource_references(lookup));
        let item = graph.item(resource);
        let own =
            references.into_iter().filter(|it| it.1 == resource && it.0.role == Role::Argument);
        let carriers = own.filter_map(|(reference, _)| {
            let head = self.head(reference, resource)?;
            let name = head.attribute.as_deref()?;
            let value = match lookups::handle(&item.key.type_name) {
                _ if is_assigned(graph, resource, name) && item.meta(name).is_none() => {
                    head.text.clone()
                }
                Some(Handle::Name(own)) if own == name => format!("{}.id", item.key),
                Some(Handle::Tail(own)) if own == name => format!("basename({}.id)", item.key),
                _ => return None,
            };
            Some((head, value))
        });
        let carrier = carriers.min_by_key(|(head, value)| head.text != *value);
        let Some((head, value)) = carrier.filter(|_| !self.site.returns_a_secret(lookup)) else {
            return Ok(false);
        };
        let order = Vec::from_iter(need.order.iter().filter(|it| it.key != item.key).cloned());
        let value = following(&value, &Target::values(graph, self.site.scope(), &order)?);
        // The local that has just been given the plain value gives up its name, unless it is used again.
        let detached = self.draft.cut(head.span);
        if !self.draft.mentions(head.span.file, &detached) {
            self.locals.retain(|(_, _, known)| *known != head.text);
            self.names.retain(|(_, purpose, _)| *purpose != head.text);
        }
        let local = self.local(lookup, &self.name_for(lookup, resource, &head), &value);
        self.draft.replace(head.span, &local);
        Ok(true)
    }

    fn resource_references(&self, lookup: NodeId) -> Vec<(&'a Reference, NodeId)> {
        let graph = self.site.graph();
        let all = graph.references(lookup).filter_map(|(it, named)| Some((it, named?)));
        all.filter(|(it, named)| it.role != Role::DependsOn && graph.kind(*named) == Kind::Resource)
            .collect()
    }

    fn head(&self, reference: &Reference, resource: NodeId) -> Option<Head> {
        let (written, span) =
            (self.draft.project.text(reference.at), self.draft.span(reference.at));
        let is_single = self.site.graph().item(resource).switch().is_none();
        let attribute = reference.attribute.as_ref().filter(|_| is_single);
        let find = |text: String, attribute: Option<String>| {
            let at = written.find(&text).filter(|&at| !written[..at].ends_with('.'))?;
            let start = span.start + at as u32;
            Some(Head {
                span: Span { start, end: start + text.len() as u32, ..span },
                text,
                attribute,
            })
        };
        attribute
            .and_then(|name| find(format!("{}.{name}", reference.target), Some(name.to_string())))
            .or_else(|| find(reference.target.to_string(), None))
    }

    fn name_for(&self, lookup: NodeId, resource: NodeId, head: &Head) -> String {
        let graph = self.site.graph();
        let mut others = graph.references(lookup).filter_map(|(_, named)| named);
        let has_same_name =
            |other| other != resource && subject(graph, other) == subject(graph, resource);
        // `linux_virtual_machine` and `windows_virtual_machine`, where both are called `vm`.
        let owner = match graph.type_name(resource).split_once('_') {
            Some((_, kind)) if others.any(has_same_name) => kind.to_owned(),
            _ => subject(graph, resource),
        };
        head.attribute.as_ref().map_or(owner.clone(), |name| value_name(&owner, name, false))
    }

    /// What a resource has for an argument, if that is a mere name or text, which its provider leaves
    /// as it is. All that uses the lookup must follow the resource without it.
    fn given_value(&self, lookup: NodeId, resource: NodeId, argument: &str) -> Option<String> {
        let (graph, item) = (self.site.graph(), self.site.graph().item(resource));
        let value = &item.meta(argument)?.value;
        let is_simple = match &value.kind {
            ExprKind::Traversal(root, _) => root == "var" || root == "local",
            kind => matches!(kind, ExprKind::Text(_)),
        };
        let known = graph.type_facts(resource).attribute(argument)?;
        let text = self.draft.project.text(value.at);
        let is_same = !known.computed && !known.sensitive && !item.ignores_changes_to(argument);
        (is_simple && is_same && known.kind == Type::String && !text.contains('\n'))
            .then_some(())?;
        let followers = graph.reach([resource], Graph::dependents, |_, edge| edge.node != lookup);
        let users = graph.with_descendants([lookup]);
        let mut users = NodeId::all_in(&users).filter(|&it| graph.kind(it) == Kind::Resource);
        users.all(|user| followers.contains(user.index())).then(|| text.to_owned())
    }
}
