//! Declares new variables and outputs, under free names and where a reader would look for them.

use std::sync::Arc;

use hcl_deps_config::Engine;
use hcl_deps_config::model::{Item, Key, Kind};
use hcl_deps_config::project::{Project, SourceFile};
use hcl_deps_semantics::evidence::types;
use hcl_deps_semantics::graph::{Graph, NodeId};
use hcl_deps_syntax::{Format, escaped};

use crate::Draft;
use crate::edit::{layout, links_to};

/// Block names that say nothing about the thing.
const BLAND: &[&str] =
    &["current", "default", "example", "existing", "main", "self", "selected", "this"];

/// A variable or output to declare.
#[derive(Clone)]
pub(super) struct Declaration {
    pub key: Key,
    /// Declarations in one module with the same purpose are one.
    pub purpose: String,
    pub attributes: Vec<(&'static str, String)>,
    /// It is the input for order: one for all the calls in a module, and last in each.
    pub is_order: bool,
}

impl Declaration {
    pub fn new(kind: Kind, name: &str, purpose: &str, description: &str) -> Self {
        let attributes = vec![("description", format!("\"{}\"", escaped(description)))];
        Self {
            key: Key::named(kind, name),
            purpose: purpose.to_owned(),
            attributes,
            is_order: false,
        }
    }

    pub fn with(mut self, name: &'static str, value: impl Into<String>) -> Self {
        self.attributes.push((name, value.into()));
        self
    }

    /// Whether an earlier rewrite has declared this, as its description shows.
    pub fn is_declared_by(&self, item: &Item) -> bool {
        let description = item.body().value("description").and_then(|text| text.as_text());
        item.key.kind == self.key.kind
            && description
                .is_some_and(|text| format!("\"{}\"", escaped(text)) == self.attributes[0].1)
    }
}

#[derive(Default)]
pub(super) struct Declarations {
    /// The directory, the purpose and the name that was given.
    made: Vec<(Arc<std::path::Path>, String, Key)>,
}

impl Declarations {
    /// Declares it in the module of `user`, the block that it serves, and returns its name.
    pub fn declare(&mut self, draft: &mut Draft, user: &Item, declaration: &Declaration) -> String {
        let (name, is_new) =
            self.reserve(draft.project, user, &declaration.key, &declaration.purpose);
        if is_new {
            let kind = declaration.key.kind;
            let head = format!("{} \"{name}\"", kind.as_str());
            place(
                draft,
                user,
                kind,
                &layout::braced(&head, &layout::assignments(&declaration.attributes)),
            );
        }
        name
    }

    /// Lets an existing declaration serve a purpose.
    pub fn adopt(&mut self, project: &Project, existing: &Item, purpose: &str) {
        let directory = project.directory_of(existing.at().file).path.clone();
        self.made.push((directory, purpose.to_owned(), existing.key.clone()));
    }

    /// A name like `wanted` that is free wherever the user's file is seen, and whether it is new.
    pub fn reserve(
        &mut self,
        project: &Project,
        user: &Item,
        wanted: &Key,
        purpose: &str,
    ) -> (String, bool) {
        let file = project.file(user.at().file);
        let directory = &project.directory_of(file.id).path;
        let ours = || {
            self.made.iter().filter(|(path, _, key)| path == directory && key.kind == wanted.kind)
        };
        if let Some((.., key)) = ours().find(|(_, known, _)| known == purpose) {
            return (key.name.to_string(), false);
        }
        let modules: Vec<_> = links_to(project, file)
            .flat_map(|link| {
                [Engine::Terraform, Engine::Tofu]
                    .map(|engine| project.directory_of(link.id).module(engine))
            })
            .collect();
        let is_free = |key: &Key| {
            !ours().any(|(.., taken)| taken == key)
                && modules.iter().all(|module| module.find(key).is_none())
        };
        let name = |attempt: usize| match attempt {
            0 => wanted.name.to_string(),
            1 if wanted.kind == Kind::Variable => format!("upstream_{}", wanted.name),
            _ => format!("{}_{}", wanted.name, attempt.max(2)),
        };
        let key =
            (0..).map(|attempt| Key { name: name(attempt).into(), ..wanted.clone() }).find(is_free);
        let key = key.unwrap_or_else(|| wanted.clone());
        self.made.push((directory.clone(), purpose.to_owned(), key.clone()));
        (key.name.to_string(), true)
    }
}

/// A file that several directories link to keeps its declarations, since each of them needs those.
fn place(draft: &mut Draft, user: &Item, kind: Kind, block: &str) {
    let project = draft.project;
    let own = project.file(user.at().file);
    let is_shared =
        |file: &SourceFile| links_to(project, file).nth(1).is_some() || file.path != file.real_path;
    let siblings = &project.directory_of(own.id).files;
    let is_hidden = |file: &SourceFile| {
        siblings.iter().any(|o| o.id != file.id && o.path.file_stem() == file.path.file_stem())
    };
    let usable = || {
        let plain = siblings
            .iter()
            .filter(|file| file.kind.format == Format::Native && !file.kind.overrides);
        plain.filter(|file| {
            !is_shared(own)
                && !is_shared(file)
                && !is_hidden(file)
                && (own.kind.tofu_only || !file.kind.tofu_only)
        })
    };
    let last_of_kind = |file: &'_ SourceFile| {
        Some(file.facts.blocks.iter().rfind(|each| each.kind == kind.as_str())?.at)
    };
    let usual = format!("{}s", kind.as_str());
    if let Some(file) =
        usable().find(|file| file.path.file_stem().is_some_and(|stem| *stem == *usual))
    {
        return draft.append_block(file.id, block);
    }
    match std::iter::once(own).chain(usable()).find_map(|file| last_of_kind(file)) {
        Some(last) => draft.add_block_after(last, block),
        None if kind == Kind::Output => draft.append_block(own.id, block),
        None => {
            let first = own.facts.blocks.iter().find(|each| each.kind != "terraform");
            draft.add_block_before(first.map_or(project.span(user.block.at), |one| one.at), block);
        }
    }
}

/// `vpc` for `aws_vpc.this`, `private_subnet` for `aws_subnet.private`, `key` for `local_file.key`,
/// and a call's own name.
pub(super) fn subject(graph: &Graph, block: NodeId) -> String {
    let Key { type_name, name, .. } = &graph.item(block).key;
    let (name, noun) = (name.replace('-', "_"), types::noun(type_name));
    let is_plain = types::uses_files(type_name) || matches!(noun, "" | "data" | "resource");
    match BLAND.contains(&name.as_str()) {
        true if !noun.is_empty() => noun.to_owned(),
        _ if is_plain || name.contains(noun.trim_end_matches('s')) => name,
        _ => format!("{name}_{noun}"),
    }
}

/// `subnet_ids` for the ids of several subnets, and `bucket` rather than `bucket_bucket`.
pub(super) fn value_name(subject: &str, attribute: &str, several: bool) -> String {
    let name = if attribute.split('_').next() == Some(subject) {
        attribute.to_owned()
    } else {
        format!("{subject}_{attribute}")
    };
    if several && !name.ends_with('s') { name + "s" } else { name }
}
