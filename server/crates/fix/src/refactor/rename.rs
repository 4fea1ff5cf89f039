//! Gives a resource, data source, call, local, variable or output another name.

use std::path::Path;
use std::sync::Arc;

use hcl_deps_check::Analysis;
use hcl_deps_config::model::{Key, Kind};
use hcl_deps_config::project::{Directory, Project, SourceFile};
use hcl_deps_config::{Address, InstanceKey};
use hcl_deps_impact::forecast::Action;
use hcl_deps_syntax::Span;
use rustc_hash::FxHashSet;

use super::Use;
use super::edits::Edits;
use super::moves::{self, Move};
use super::occurrences::{Occurrence, Symbol, occurrences};
use super::origins::callee;
use super::{ReadText, Refactoring, ensure_harmless, is_identifier, is_in_name};
use crate::edit::{check_writable, file_name};
use crate::interfaces::check_names;
use crate::{Refusal, refuse};

const KINDS: [Kind; 7] = [
    Kind::Resource,
    Kind::Data,
    Kind::Ephemeral,
    Kind::Call,
    Kind::Local,
    Kind::Variable,
    Kind::Output,
];
/// A call could not set a variable of such a name.
const RESERVED: [&str; 8] =
    ["count", "depends_on", "for_each", "lifecycle", "locals", "providers", "source", "version"];

/// The name that a rename at an offset would change, in the file that is kept at `path`.
pub fn name_at(
    analysis: &Analysis,
    read: ReadText,
    (path, offset): (&Path, usize),
) -> Result<(Arc<SourceFile>, Span), Refusal> {
    let all = users(analysis, read, path, offset)?;
    let own = all.iter().filter(|it| *it.file.real_path == *path && offset <= it.span.end as usize);
    let own = own.min_by_key(|it| it.span.start).expect("the search has started there");
    Ok((own.file.clone(), own.span))
}

pub fn rename(
    analysis: &Analysis,
    read: ReadText,
    (path, offset): (&Path, usize),
    name: &str,
) -> Result<Refactoring, Refusal> {
    let (project, all) = (&analysis.project, users(analysis, read, path, offset)?);
    let (old, symbols) =
        (&all[0].symbol.key, FxHashSet::from_iter(all.iter().map(|it| &it.symbol)));
    let new = Key { name: name.into(), ..old.clone() };
    let directories =
        Vec::from_iter(symbols.iter().filter_map(|it| project.directory(&it.directory)));
    if !is_identifier(name) {
        refuse!("a name starts with a letter or _, and holds only letters, digits, _ and -");
    } else if old.kind == Kind::Variable && RESERVED.contains(&name) {
        refuse!("no variable may be called {name}");
    } else if new == *old {
        refuse!("that is its name already");
    } else if directories.iter().flat_map(|it| it.items()).any(|it| it.key == new) {
        refuse!("{new} is declared already");
    }

    let mut edits = Edits::new(project);
    all.iter().for_each(|it| edits.replace(&it.file, it.span, name));
    for directory in &directories {
        let plain = directory.files.iter().filter(|it| !it.kind.overrides);
        let declared = plain.flat_map(|it| &it.lowered.items).filter(|it| it.key == *old);
        for item in declared.filter(|it| has_objects(project, it, 0)) {
            let [from, to] = [old, &new].map(|it| Address::default().child(it, InstanceKey::None));
            moves::write(&mut edits.draft, directory, &Move { from, to, after: item.at() })?;
        }
    }
    let (refactoring, after) = edits.finish()?;
    check_names(project, &after)?;
    let is_of_root = directories.iter().any(|it| analysis.root(&it.path).is_some());
    // A variable that nothing sets has a value of its own in each version, which proves no change.
    let is_free = is_of_root && old.kind == Kind::Variable;
    ensure_harmless(project, &after, |it| {
        is_free && !it.is_certain && it.action != Action::Reject
    })?;
    let note = match old.kind {
        _ if is_free => Some(format!(
            "Wherever -var, TF_VAR_{} or a remote workspace sets it, use the new name too.",
            old.name
        )),
        Kind::Output if is_of_root => {
            Some("Apply its root before those that read the output.".into())
        }
        _ => None,
    };
    Ok(Refactoring { notes: Vec::from_iter(note), ..refactoring })
}

/// Whether the state may hold something under its address.
fn has_objects(project: &Project, item: &hcl_deps_config::model::Item, depth: usize) -> bool {
    const DEEPEST: usize = 8;
    let holds_some = |module: &Directory| {
        module.own_module().other_blocks().any(|it| it.kind == "removed")
            || module.items().any(|it| has_objects(project, it, depth + 1))
    };
    match item.key.kind {
        Kind::Call => depth > DEEPEST || callee(project, item).is_none_or(holds_some),
        kind => kind == Kind::Resource,
    }
}

/// All that must get the new name. Never empty.
fn users(
    analysis: &Analysis,
    read: ReadText,
    path: &Path,
    offset: usize,
) -> Result<Vec<Occurrence>, Refusal> {
    let own = analysis.project.files_kept_at(path).next().map(|it| it.text.clone());
    let text = own.or_else(|| read(path)).unwrap_or_default();
    for (start, word) in words_from(&text, offset) {
        let mut all = occurrences(analysis, word, read);
        all.retain(|it| KINDS.contains(&it.symbol.key.kind));
        let symbols = bound_together(&all, (path, start as u32));
        all.retain(|it| symbols.contains(&it.symbol));
        if !all.is_empty() {
            all.sort_by(|a, b| a.place().cmp(&b.place()));
            ensure_all_known(&analysis.project, &all)?;
            return Ok(all);
        }
    }
    refuse!("here is no name of a resource, data source, module call, local, variable or output")
}

/// The word at an offset. Then the next ones of its header or address, for a cursor on a keyword or type.
fn words_from(text: &str, offset: usize) -> impl Iterator<Item = (usize, &str)> {
    let word = move |start: usize| {
        let word = text[start..].split(|c| !is_in_name(c)).next();
        Some((start, word.filter(|it| !it.is_empty())?))
    };
    let next =
        move |end: usize| word(text.len() - text[end..].trim_start_matches(['.', '"', ' ']).len());
    let start = text[..text.floor_char_boundary(offset)].trim_end_matches(is_in_name).len();
    std::iter::successors(next(start), move |(start, word)| next(start + word.len())).take(3)
}

/// The symbols that are written at a place. One text may serve several, such as a line in a variable
/// file of two roots, and they can then only be renamed together.
fn bound_together(all: &[Occurrence], start: (&Path, u32)) -> FxHashSet<Symbol> {
    let (mut places, mut symbols) = (FxHashSet::from_iter([start]), FxHashSet::default());
    loop {
        let count = symbols.len();
        symbols.extend(all.iter().filter(|it| places.contains(&it.place())).map(|it| &it.symbol));
        if symbols.len() == count {
            return symbols.into_iter().cloned().collect();
        }
        let own = all.iter().filter(|it| it.role != Use::Doubtful && symbols.contains(&it.symbol));
        places.extend(own.map(Occurrence::place));
    }
}

fn ensure_all_known(project: &Project, all: &[Occurrence]) -> Result<(), Refusal> {
    let declarations = all.iter().filter(|it| it.role == Use::Declaration);
    let declared = FxHashSet::from_iter(declarations.map(|it| &it.symbol));
    for Occurrence { symbol, file, span, role } in all {
        let Symbol { directory, key } = symbol;
        let place = || format!("{}:{}", file_name(&file.path), file.line_of(span.start) + 1);
        let directory = project.directory(directory).expect("it was searched");
        let sources = directory.setup.environments.iter().flat_map(|it| &it.sources);
        if *role == Use::Doubtful {
            refuse!("we cannot tell whether {} at {} is {key}", key.name, place());
        } else if !declared.contains(symbol) {
            refuse!("{key} at {} is not declared in any file that we have", place());
        } else if !directory.files.iter().all(|it| it.problems.is_empty()) {
            refuse!("a file in {} has syntax errors", file_name(&directory.path));
        } else if key.kind == Kind::Variable
            && (sources.filter(|it| it.path.is_none()).any(|it| it.given(&key.name).is_some())
                || directory
                    .setup
                    .unit
                    .as_ref()
                    .is_some_and(|it| it.set_by_pipelines.contains(&key.name)))
        {
            refuse!("a setting or a pipeline gives {key} its value by that name");
        }
        project
            .files_kept_at(&file.real_path)
            .take(1)
            .try_for_each(|it| check_writable(project, it))?;
    }
    Ok(())
}
