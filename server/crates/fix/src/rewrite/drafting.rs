//! The edits of one rewrite as they are drafted, and the locals that they need.

use hcl_deps_config::model::{Key, Kind, Role};
use hcl_deps_semantics::graph::NodeId;
use hcl_deps_syntax::{Anchor, Span};

use super::Site;
use super::declare::{Declarations, subject};
use crate::edit::layout;
use crate::{Draft, Refusal};

const LOCAL_COMMENT: &str =
    "Through a local, only an unknown value defers a read; a direct reference does on any change.";

pub(super) struct Rewrite<'a> {
    pub site: Site<'a>,
    pub draft: Draft<'a>,
    pub declarations: Declarations,
    /// The inputs added so far: the call, the name and the value.
    pub inputs: Vec<(Anchor, String, String)>,
    /// The blocks and attributes that have been rewritten, each with a text that tells how. A module
    /// that is called twice brings them up twice.
    pub rewritten: Vec<(Anchor, String)>,
    /// The plain locals to add: the block that they serve, the name and the value.
    locals: Vec<(Anchor, String, String)>,
    pub effects: Vec<String>,
}

impl<'a> Rewrite<'a> {
    pub fn new(site: Site<'a>) -> Self {
        let (declarations, inputs, rewritten, locals, effects) = Default::default();
        let draft = Draft::new(&site.analysis.project);
        Self { site, draft, declarations, inputs, rewritten, locals, effects }
    }

    /// Whether a place is rewritten for the first time. It can only be rewritten in one way.
    pub fn is_first(&mut self, place: Anchor, how: &str) -> Result<bool, Refusal> {
        match self.rewritten.iter().find(|(known, _)| *known == place) {
            Some((_, known)) if known == how => Ok(false),
            Some(_) => Err(Refusal("two of its lookups need different edits in one place".into())),
            None => {
                self.rewritten.push((place, how.to_owned()));
                Ok(true)
            }
        }
    }

    /// A new local for the use of a block, as a reference to it.
    pub fn local(&mut self, user: NodeId, wanted: &str, value: &str) -> String {
        let (item, wanted) = (self.site.graph().item(user), Key::named(Kind::Local, wanted));
        let (name, is_new) = self.declarations.reserve(self.draft.project, item, &wanted, value);
        self.locals.extend(is_new.then(|| (item.block.at, name.clone(), value.to_owned())));
        format!("local.{name}")
    }

    pub fn write_locals(&mut self) {
        let all = std::mem::take(&mut self.locals);
        for of_block in all.chunk_by(|a, b| a.0 == b.0) {
            let user = self.draft.span(of_block[0].0);
            // A later edit may have replaced the only use.
            let is_used = |name: &str| self.draft.mentions(user.file, &format!("local.{name}"));
            let used = of_block.iter().filter(|(_, name, _)| is_used(name));
            let pairs = Vec::from_iter(used.map(|(_, name, value)| (name, value.clone())));
            if !pairs.is_empty() {
                let body = layout::comment(LOCAL_COMMENT) + &layout::assignments(&pairs);
                self.draft.add_block_before(user, &layout::braced("locals", &body));
            }
        }
    }

    /// A data source that refers to a resource waits for it as with `depends_on`. So its references
    /// to resources go through locals.
    pub fn detach_references(&mut self, lookup: NodeId) {
        let graph = self.site.graph();
        for (reference, named) in
            graph.references(lookup).filter(|(r, _)| r.role != Role::DependsOn)
        {
            let Some(resource) = named.filter(|&node| graph.kind(node) == Kind::Resource) else {
                continue;
            };
            let (address, text) =
                (reference.target.to_string(), self.draft.project.text(reference.at));
            if let Some(at) = text.find(&address).filter(|&at| !text[..at].ends_with('.')) {
                let span = self.draft.span(reference.at);
                let start = span.start + at as u32;
                let mut others = graph.references(lookup).filter_map(|(_, named)| named);
                let is_namesake =
                    |other| other != resource && subject(graph, other) == subject(graph, resource);
                // `linux_virtual_machine` and `windows_virtual_machine`, where both are called `vm`.
                let name = match reference.target.type_name.split_once('_') {
                    Some((_, kind)) if others.any(is_namesake) => kind.to_owned(),
                    _ => subject(graph, resource),
                };
                let local = self.local(lookup, &name, &address);
                self.draft
                    .replace(Span { start, end: start + address.len() as u32, ..span }, &local);
            }
        }
    }
}
