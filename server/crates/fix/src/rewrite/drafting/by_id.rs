//! The ways in which a lookup can really use the id of what it finds, as a person would write them.
//!
//! ```hcl
//! data "aws_vpc" "home" { id = var.vpc_id }                         # in place of the old filter
//! data "aws_s3_bucket" "logs" { bucket = var.logs_bucket_id }       # the id is the name
//! data "azurerm_subnet" "app" { name = basename(var.app_subnet_id) } # the id ends with the name
//! ```
//!
//! If the module has other callers, the old conditions stay for those that leave the input null.

use hcl_deps_config::model::{Attribute, Kind};
use hcl_deps_knowledge::lookups::{self, Handle};
use hcl_deps_semantics::evidence::{Lookup, Term, Terms};
use hcl_deps_semantics::graph::NodeId;

use super::Rewrite;
use super::declare::{Declaration, subject, value_name};
use super::wrapper::can_move;
use crate::Refusal;
use crate::edit::layout;
use crate::rewrite::proof::callers;
use crate::rewrite::recipe::Need;

impl<'a> Rewrite<'a> {
    /// `None` if the lookup has no such way, and otherwise whether it drops its other conditions.
    pub fn hold_by_id(&mut self, lookup: NodeId, need: &Need) -> Result<Option<bool>, Refusal> {
        let (graph, project) = (self.site.graph(), self.draft.project);
        let item = graph.item(lookup);
        let ([source], Some(handle)) = (&need.sources[..], lookups::handle(&item.key.type_name))
        else {
            return Ok(None);
        };
        if !source.is_sure()
            || graph.item(source.found.resource).key.type_name != item.key.type_name
            || !self.can_export(source, "id")
            || self.site.returns_a_secret(lookup)
        {
            return Ok(None);
        }
        let (Handle::Id(argument) | Handle::Name(argument) | Handle::Tail(argument)) = handle;
        let (takes_id, written) = (matches!(handle, Handle::Id(_)), item.meta(argument));
        let is_per_lookup = source.steps.iter().any(|(_, pick)| pick.is_in_lookup());
        let name_of = |id: &str| match handle {
            Handle::Tail(_) => format!("basename({id})"),
            _ => id.to_owned(),
        };
        if let Some(input) =
            self.naming_input(lookup, argument).filter(|_| !takes_id && !is_per_lookup)
        {
            let value = self.export(source, "id", false)?;
            let id = self.ordered(&value, &need.order, false)?.expression;
            if self.is_first(input.at, &id)? {
                self.draft.replace_value(input, &name_of(&id));
            }
            return Ok(Some(false));
        }
        if self.site.closed_call(lookup).is_some() {
            return Ok(None);
        }

        let is_shared = self.site.is_call() && !callers::is_only_caller(self.site, lookup);
        let name = value_name(&subject(graph, lookup), "id", is_per_lookup);
        let description = match (is_shared, is_per_lookup) {
            (true, true) => return Ok(None),
            (true, _) => format!("The id of what {} finds, or null to search for it.", item.key),
            (_, true) => format!("The id of what each instance of {} finds.", item.key),
            _ => format!("The id of what {} finds.", item.key),
        };
        let mut variable = Declaration::new(Kind::Variable, &name, &description, &description)
            .with("type", if is_per_lookup { "any" } else { "string" });
        if is_shared {
            variable = variable.with("default", "null");
        }
        let is_known = self.site.is_call() && self.known_variable(lookup, &variable).is_some();
        let can_edit = written.is_some() != takes_id
            && item.body().blocks_of("dynamic").next().is_none()
            && can_move(project.text(item.at()));
        if !is_known && !can_edit {
            return Ok(None);
        }
        let value = self.export(source, "id", false)?;
        let spelled = self.ordered(&value, &need.order, !self.site.is_call())?;
        let id = match self.site.is_call() {
            true if self.reuse(lookup, &variable, &spelled.expression)? => {
                return Ok(Some(takes_id));
            }
            true => format!("var.{}", self.supply(lookup, &variable, &spelled.expression)?),
            false => {
                let name = value_name(&subject(graph, lookup), "id", !spelled.indexes.is_empty());
                self.local(lookup, &name, &spelled.expression)
            }
        } + &spelled.indexes;
        if self.is_first(item.at(), &description)? {
            match written {
                None => self.search_by_id(lookup, argument, &id, is_shared),
                Some(name) if is_shared => self.unless_given(name, &id, &name_of(&id)),
                Some(name) => self.draft.replace_value(name, &name_of(&id)),
            }
        }
        Ok(Some(takes_id))
    }

    /// The input of the rewritten call that is the lookup's name, if the id can take its place there.
    fn naming_input(&self, lookup: NodeId, argument: &str) -> Option<&'a Attribute> {
        let (graph, call) = (self.site.graph(), self.site.wait_source);
        let conditions = Lookup::new(&Terms::new(graph, graph.callee(call)?), lookup);
        let (_, &Term::Input(variable)) =
            conditions.conditions().find(|(name, _)| *name == argument)?
        else {
            return None;
        };
        // A resource that takes the name too would be replaced with what is looked up.
        let is_free =
            self.users(variable).ok()?.is_empty() || self.site.closed_call(lookup).is_some();
        graph.item(call).meta(&graph.item(variable).key.name).filter(|_| is_free)
    }

    /// Gives a lookup the id, in place of every condition that can change while the id stays.
    fn search_by_id(&mut self, lookup: NodeId, argument: &str, id: &str, is_shared: bool) {
        let graph = self.site.graph();
        let item = graph.item(lookup);
        let of_type = graph.type_facts(lookup).as_resource();
        let is_changeable = |each: &&Attribute| {
            !item.is_meta(&each.name) && !of_type.forces_replacement(&each.name)
        };
        let mut changeable = item.body().attributes.iter().filter(is_changeable);
        let assignment = format!("{argument} = {id}");
        match changeable.next().filter(|_| !is_shared) {
            Some(first) => self.draft.replace_lines(first.at, &assignment),
            None => self.draft.add_argument(item, &assignment),
        }
        for attribute in
            item.body().attributes.iter().filter(is_changeable).skip(usize::from(!is_shared))
        {
            match is_shared {
                true => self.unless_given(attribute, id, "null"),
                false => self.draft.remove_with_comments(attribute.at),
            }
        }
        for filter in item.body().blocks_of("filter") {
            if !is_shared {
                self.draft.remove_block(filter);
                continue;
            }
            let content = format!("content {}", self.draft.cut(filter.braces));
            let body = format!("for_each = {id} == null ? [1] : []\n\n{content}");
            self.draft.replace_lines(filter.at, &layout::braced("dynamic \"filter\"", &body));
        }
    }

    fn unless_given(&mut self, attribute: &Attribute, id: &str, otherwise: &str) {
        let mut value = self.draft.cut(attribute.value.at);
        if matches!(attribute.value.kind, hcl_deps_syntax::ExprKind::Conditional(_)) {
            value = format!("({value})");
        }
        self.draft.replace_value(attribute, &format!("{id} == null ? {value} : {otherwise}"));
    }
}
