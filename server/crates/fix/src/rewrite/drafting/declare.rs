//! Declares new variables and outputs, under free names and where a reader would look for them.

use hcl_deps_config::Engine;
use hcl_deps_config::model::{Item, Key, Kind};
use hcl_deps_config::project::SourceFile;
use hcl_deps_knowledge::type_names;
use hcl_deps_semantics::graph::{Graph, NodeId};
use hcl_deps_syntax::{Format, escaped};

use super::Rewrite;
use crate::Draft;
use crate::edit::layout;

/// Block names that say nothing about the thing.
const GENERIC_NAMES: &[&str] =
    &["current", "default", "example", "existing", "main", "self", "selected", "this"];

/// A variable or output to declare.
#[derive(Clone)]
pub struct Declaration {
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
        let (key, purpose) = (Key::named(kind, name), purpose.to_owned());
        Self { key, purpose, attributes, is_order: false }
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

impl Rewrite<'_> {
    /// Declares it in the module of `user`, the block that it serves, and returns its name.
    pub fn declare(&mut self, user: &Item, declaration: &Declaration) -> String {
        let Declaration { key, purpose, attributes, .. } = declaration;
        let (name, is_new) = self.reserve(user, key, purpose);
        if is_new {
            let head = format!("{} \"{name}\"", key.kind.as_str());
            let block = layout::braced(&head, &layout::assignments(attributes));
            place(&mut self.draft, user, key.kind, &block);
        }
        name
    }

    /// Lets an existing declaration serve a purpose.
    pub fn adopt(&mut self, existing: &Item, purpose: &str) {
        let directory = self.draft.project.directory_of(existing.at().file).path.clone();
        self.names.push((directory, purpose.to_owned(), existing.key.clone()));
    }

    /// A name like `wanted` that is free wherever the user's file is seen, and whether it is new.
    pub fn reserve(&mut self, user: &Item, wanted: &Key, purpose: &str) -> (String, bool) {
        let project = self.draft.project;
        let file = project.file(user.at().file);
        let directory = &project.directory_of(file.id).path;
        let ours = || {
            self.names.iter().filter(|(path, _, key)| path == directory && key.kind == wanted.kind)
        };
        if let Some((.., key)) = ours().find(|(_, known, _)| known == purpose) {
            return (key.name.to_string(), false);
        }
        let seeing = project.files_kept_at(&file.real_path).map(|it| project.directory_of(it.id));
        let modules = seeing.flat_map(|it| [it.module(Engine::Terraform), it.module(Engine::Tofu)]);
        let modules = Vec::from_iter(modules);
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
        self.names.push((directory.clone(), purpose.to_owned(), key.clone()));
        (key.name.to_string(), true)
    }
}

/// A file that several directories link to keeps its declarations, since each of them needs those.
fn place(draft: &mut Draft, user: &Item, kind: Kind, block: &str) {
    let project = draft.project;
    let own = project.file(user.at().file);
    let is_shared = |file: &SourceFile| {
        project.files_kept_at(&file.real_path).nth(1).is_some() || file.path != file.real_path
    };
    let siblings = &project.directory_of(own.id).files;
    let is_hidden = |file: &SourceFile| {
        siblings.iter().any(|o| o.id != file.id && o.path.file_stem() == file.path.file_stem())
    };
    let usable = || {
        siblings.iter().filter(|file| {
            file.kind.format == Format::Native
                && !file.kind.overrides
                && !is_shared(own)
                && !is_shared(file)
                && !is_hidden(file)
                && (own.kind.tofu_only || !file.kind.tofu_only)
        })
    };
    let last_of_kind = |file: &'_ SourceFile| {
        Some(file.blocks.iter().rfind(|each| each.kind == kind.as_str())?.at)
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
            let first = own.blocks.iter().find(|each| each.kind != "terraform");
            draft.add_block_before(first.map_or(project.span(user.block.at), |one| one.at), block);
        }
    }
}

/// `vpc` for `aws_vpc.this`, `private_subnet` for `aws_subnet.private`, `key` for `local_file.key`,
/// and a call's own name.
pub fn subject(graph: &Graph, block: NodeId) -> String {
    let Key { type_name, name, .. } = &graph.item(block).key;
    let (name, noun) = (name.replace('-', "_"), type_names::noun(type_name));
    let is_plain = type_names::uses_files(type_name) || matches!(noun, "" | "data" | "resource");
    match GENERIC_NAMES.contains(&name.as_str()) {
        true if !noun.is_empty() => noun.to_owned(),
        _ if is_plain || name.contains(noun.trim_end_matches('s')) => name,
        _ => format!("{name}_{noun}"),
    }
}

/// `subnet_ids` for the ids of several subnets, and `bucket` rather than `bucket_bucket`.
pub fn value_name(subject: &str, attribute: &str, several: bool) -> String {
    let name = if attribute.split('_').next() == Some(subject) {
        attribute.to_owned()
    } else {
        format!("{subject}_{attribute}")
    };
    if several && !name.ends_with('s') { name + "s" } else { name }
}
