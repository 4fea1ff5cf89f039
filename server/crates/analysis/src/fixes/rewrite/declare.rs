//! Declares new variables and outputs, under free names and where a reader would look for them.

use std::sync::Arc;

use hcl_deps_syntax::Format;

use crate::evidence::types;
use crate::fixes::Draft;
use crate::fixes::edit::links_to;
use crate::graph::{Graph, NodeId};
use crate::model::{Item, Key, Kind};
use crate::{Engine, Project, SourceFile};

/// Block names that say nothing about the thing.
const BLAND: &[&str] =
    &["current", "default", "example", "existing", "main", "self", "selected", "this"];

/// A variable or output to declare.
pub(super) struct Declaration {
    pub key: Key,
    /// Declarations in one module with the same purpose are one.
    pub purpose: String,
    pub attributes: Vec<(&'static str, String)>,
}

impl Declaration {
    pub fn new(kind: Kind, name: &str, purpose: &str, description: &str) -> Self {
        let attributes = vec![("description", format!("\"{description}\""))];
        Self { key: Key::named(kind, name), purpose: purpose.to_owned(), attributes }
    }

    pub fn with(mut self, name: &'static str, value: impl Into<String>) -> Self {
        self.attributes.push((name, value.into()));
        self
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
            let width =
                declaration.attributes.iter().map(|(name, _)| name.len()).max().unwrap_or(0);
            let lines = declaration
                .attributes
                .iter()
                .map(|(name, value)| format!("  {name:width$} = {value}\n"));
            place(
                draft,
                user,
                kind,
                &format!("{} \"{name}\" {{\n{}}}", kind.as_str(), lines.collect::<String>()),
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
        let key = (0..).map(|attempt| Key::named(wanted.kind, name(attempt))).find(is_free);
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

/// `vpc` for `aws_vpc.this`, `private_subnet` for `aws_subnet.private`, `key` for `local_file.key`.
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
    let name = if attribute.starts_with(subject) {
        attribute.to_owned()
    } else {
        format!("{subject}_{attribute}")
    };
    if several && !name.ends_with('s') { name + "s" } else { name }
}
