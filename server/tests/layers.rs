//! No module may depend on a sibling that depends on it, directly or through others.
//!
//! A folder depends on whatever its files do. A parent and its children may use each other, and
//! unit tests may use anything.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use proc_macro2::{TokenStream, TokenTree};

/// From the crate's root, such as `["lsp", "index", "Index"]`.
type ItemPath = Vec<String>;

#[derive(Default)]
struct Sources {
    modules: BTreeSet<ItemPath>,
    /// Each path that is written, after the module in which it stands.
    mentions: Vec<(ItemPath, ItemPath)>,
    /// What a name that a module imports stands for.
    imports: BTreeMap<ItemPath, ItemPath>,
}

impl Sources {
    fn read(&mut self, path: &Path, module: &[String]) {
        self.modules.insert(module.to_vec());
        if path.is_file() {
            return self.scan(fs::read_to_string(path).unwrap().parse().unwrap(), module);
        }
        let entries = fs::read_dir(path).unwrap().map(|entry| entry.unwrap().path());
        for entry in entries.filter(|e| e.is_dir() || e.extension().is_some_and(|e| e == "rs")) {
            match entry.file_stem().unwrap().to_str().unwrap() {
                "tests" => {}
                "mod" | "lib" => self.read(&entry, module),
                name => self.read(&entry, &[module, &[name.to_owned()]].concat()),
            }
        }
    }

    fn scan(&mut self, code: TokenStream, module: &[String]) {
        let tokens = Vec::from_iter(code);
        let mut rest = tokens.as_slice();
        while let [first, later @ ..] = rest {
            rest = match first {
                TokenTree::Ident(word) if word == "mod" && is(&later[0], "tests") => &later[2..],
                TokenTree::Ident(word) if word == "use" => self.path(later, module, module, true),
                TokenTree::Ident(word) if word == "crate" || word == "super" => {
                    self.path(rest, module, module, false)
                }
                TokenTree::Group(group) => {
                    self.scan(group.stream(), module);
                    later
                }
                _ => later,
            };
        }
    }

    /// Notes the path or the tree of paths that continues `prefix`, and returns what follows it.
    fn path<'a>(
        &mut self,
        tokens: &'a [TokenTree],
        prefix: &[String],
        module: &[String],
        is_import: bool,
    ) -> &'a [TokenTree] {
        let [first, rest @ ..] = tokens else { return tokens };
        if let TokenTree::Group(group) = first {
            for branch in Vec::from_iter(group.stream()).split(|token| is(token, ",")) {
                self.path(branch, prefix, module, is_import);
            }
            return rest;
        }
        let path = match first.to_string().as_str() {
            "crate" => Vec::new(),
            "super" => prefix[..prefix.len() - 1].to_vec(),
            "self" => prefix.to_vec(),
            name => [prefix, &[name.to_owned()]].concat(),
        };
        let name = match rest {
            [a, b, rest @ ..] if is(a, ":") && is(b, ":") => {
                return self.path(rest, &path, module, is_import);
            }
            [word, alias, ..] if is(word, "as") => alias.to_string(),
            _ => path.last().cloned().unwrap_or_default(),
        };
        if is_import {
            self.imports.insert([module, &[name]].concat(), path.clone());
        }
        self.mentions.push((module.to_vec(), path));
        rest
    }

    /// The two siblings that a mention joins, found below the last module that both paths share.
    fn edge(&self, module: &[String], path: &[String]) -> Option<(String, String)> {
        if let Some((last, source)) = path.split_last() {
            let hides_names = last == "*" && self.modules.contains(source);
            assert!(!hides_names, "{} must name what it takes from {source:?}", module.join("::"));
        }
        let shared = module.iter().zip(path).take_while(|(a, b)| a == b).count();
        let (from, to) = (module.get(..=shared)?, path.get(..=shared)?);
        match self.modules.contains(to) {
            true => Some((from.join("::"), to.join("::"))),
            false => self.edge(module, self.imports.get(to).filter(|source| *source != path)?),
        }
    }
}

fn is(token: &TokenTree, text: &str) -> bool {
    !matches!(token, TokenTree::Group(_)) && token.to_string() == text
}

/// The dependencies on or between circles in a crate's `src`.
fn circles(src: &Path) -> Vec<String> {
    let mut sources = Sources::default();
    sources.read(src, &[]);
    let edges = sources.mentions.iter().filter_map(|(module, path)| sources.edge(module, path));
    let mut edges = BTreeSet::from_iter(edges);
    loop {
        let (users, used): (BTreeSet<_>, BTreeSet<_>) = edges.iter().cloned().unzip();
        let before = edges.len();
        edges.retain(|(from, to)| used.contains(from) && users.contains(to));
        if edges.len() == before {
            return edges.iter().map(|(from, to)| format!("{from} -> {to}")).collect();
        }
    }
}

#[test]
fn sibling_modules_form_no_circle() {
    let server = Path::new(env!("CARGO_MANIFEST_DIR"));
    let crates = fs::read_dir(server.join("crates")).unwrap().map(|entry| entry.unwrap().path());
    let crates = crates.filter(|path| path.is_dir()).chain([server.to_owned()]);
    let found = crates.map(|path| (circles(&path.join("src")), path));
    let found = Vec::from_iter(found.filter(|(circles, _)| !circles.is_empty()));
    assert!(found.is_empty(), "{found:#?}");
}

#[test]
fn a_circle_is_found_through_groups_folders_and_reexports() {
    let folder = tempfile::tempdir().unwrap();
    let root = folder.path().join("src");
    fs::create_dir_all(root.join("b")).unwrap();
    let files = [
        ("lib.rs", "pub use a::{First as Renamed, Other};"),
        ("a.rs", "use crate::{b::{self, B}, c};"),
        ("b/mod.rs", "use y::Y;"),
        ("b/x.rs", "use super::Y; fn f() { println!(\"{}\", super::super::Renamed::new()) }"),
        ("b/y.rs", "pub(crate) fn g() { crate::b::x::f() }"),
        ("c.rs", "// crate::a\nconst A: &str = \"crate::a\"; mod tests { use crate::a; }"),
    ];
    files.iter().for_each(|(name, code)| fs::write(root.join(name), code).unwrap());
    assert_eq!(circles(&root), ["a -> b", "b -> a", "b::x -> b::y", "b::y -> b::x"]);
}
