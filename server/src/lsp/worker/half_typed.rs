//! Tells a text that is on its way to something from one that is finished.
//!
//! ```hcl
//! depends_on = [module.v] # on its way to module.vpc
//! ```
//!
//! An unsaved text with a fault that its last good version does not have is *held back*. The analysis
//! goes on seeing that version, so every feature keeps its result. Saving the text makes it count.

use std::ops::Range;
use std::path::Path;

use hcl_deps_config::model::{FileKind, Item, Key, Kind, Module, Reference, dotted_names};
use hcl_deps_config::project::{Directory, Project, SourceFile, local_source};
use hcl_deps_syntax::{Anchor, Format, ProblemKind};

pub struct Fault {
    pub at: Range<usize>,
    pub message: String,
}

/// The project with some texts that are not yet in it. They may mend each other's faults.
pub struct Typed<'a> {
    pub project: &'a Project,
    pub files: Vec<&'a SourceFile>,
}

/// For any kind of file.
pub fn syntax_fault(old: &SourceFile, new: &SourceFile) -> Option<Fault> {
    let problem = new.problems.first().filter(|it| it.kind == ProblemKind::Syntax)?;
    // The parser's messages quote the text, which in a variable file may be a secret.
    let message =
        if new.kind == FileKind::TERRAGRUNT { "invalid syntax" } else { &problem.message };
    old.problems.is_empty().then(|| Fault { at: problem.span.range(), message: message.to_owned() })
}

impl<'a> Typed<'a> {
    pub fn fault_of(&self, new: &SourceFile) -> Option<Fault> {
        let Some(old) = self.project.file_at(&new.path) else { return self.fault_of_new_file(new) };
        if !new.problems.is_empty() || !old.problems.is_empty() {
            return syntax_fault(old, new);
        }
        let directory = self.project.directory_of(old.id);
        let module = Some(directory.own_module()).filter(|it| it.is_whole())?;
        let (olds, news) = (&old.lowered.items, &new.lowered.items);
        let same = olds.iter().zip(news).take_while(|(a, b)| a == b).count();
        let (olds, news) = (&olds[same..], &news[same..]);
        let same = olds.iter().rev().zip(news.iter().rev()).take_while(|(a, b)| a == b).count();
        let (olds, news) = (&olds[..olds.len() - same], &news[..news.len() - same]);

        let of_item = |item: &Item| {
            let earlier = olds.iter().find(|it| it.key == item.key);
            let known = earlier.map(|it| {
                Self { project: self.project, files: Vec::new() }.faults(directory, old, it)
            });
            let is_new = |it: &(Anchor, String)| known.iter().flatten().all(|old| old.1 != it.1);
            self.faults(directory, new, item).into_iter().find(is_new)
        };
        if let Some((at, message)) = news.iter().find_map(|it| of_item(it)) {
            return Some(Fault { at: new.span(at).range(), message });
        }
        let mut gone = olds.iter().filter(|it| self.find(directory, &it.key).is_none());
        let used = gone.find(|it| {
            self.items(module, directory)
                .any(|user| user.references.iter().any(|own| own.target == it.key))
        })?;
        let at = new.text.floor_char_boundary(old.span(used.header()).start as usize);
        Some(Fault { at: at..at, message: format!("{} is still in use", used.key) })
    }

    /// An editor keeps the tab of a file that was renamed, which then has the blocks a second time.
    fn fault_of_new_file(&self, new: &SourceFile) -> Option<Fault> {
        let directory = self.project.directory(new.path.parent()?)?;
        let repeated = new.lowered.items.iter().find(|it| self.is_repeated(directory, new, it))?;
        Some(Fault {
            at: new.span(repeated.header()).range(),
            message: format!("{} is declared twice", repeated.key),
        })
    }

    fn typed_in(&self, directory: &Directory) -> impl Iterator<Item = &'a SourceFile> {
        self.files.iter().copied().filter(move |it| it.path.parent() == Some(&directory.path))
    }

    fn items(&self, module: &'a Module, directory: &Directory) -> impl Iterator<Item = &'a Item> {
        let kept = module.items.iter().filter(|it| !self.is_replaced(it));
        self.typed_in(directory).flat_map(|it| &it.lowered.items).chain(kept).map(|it| &**it)
    }

    fn is_replaced(&self, item: &Item) -> bool {
        let own = self.project.file(item.at().file);
        self.files.iter().any(|it| it.real_path.as_os_str() == own.real_path.as_os_str())
    }

    fn find(&self, directory: &'a Directory, key: &Key) -> Option<&'a Item> {
        let mut typed = self.typed_in(directory).flat_map(|it| &it.lowered.items).map(|it| &**it);
        directory
            .own_module()
            .get(key)
            .filter(|it| !self.is_replaced(it))
            .or_else(|| typed.find(|it| it.key == *key))
    }

    fn is_repeated(&self, directory: &'a Directory, file: &SourceFile, item: &Item) -> bool {
        // A `.tofu` file may have the blocks of its twin.
        let is_twin = |it: &SourceFile| {
            it.kind.tofu_only != file.kind.tofu_only
                && it.path.file_prefix() == file.path.file_prefix()
        };
        let counts = |it: &SourceFile| !it.kind.overrides && !is_twin(it);
        let kept = directory
            .files
            .iter()
            .map(|it| &**it)
            .filter(|it| self.files.iter().all(|new| new.path != it.path));
        let all = kept
            .chain(self.typed_in(directory))
            .filter(|it| counts(it))
            .flat_map(|it| &it.lowered.items);
        counts(file)
            && !item.key.kind.shares_its_address()
            && all.filter(|it| it.key == item.key).count() > 1
    }

    fn faults(
        &self,
        directory: &'a Directory,
        file: &SourceFile,
        item: &Item,
    ) -> Vec<(Anchor, String)> {
        if self.has_wrong_entry(directory, item) {
            return Vec::new();
        }
        let is_undeclared = |it: &&Reference| {
            let lacks_output = |call: &Item| {
                let output = it.attribute.clone().map(|name| Key::named(Kind::Output, name));
                self.callee(directory, call)
                    .zip(output)
                    .is_some_and(|(module, it)| self.find(module, &it).is_none())
            };
            it.target.kind != Kind::Provider
                && self.find(directory, &it.target).is_none_or(lacks_output)
        };
        let undeclared = item.references.iter().filter(is_undeclared);
        let mut faults = Vec::from_iter(
            undeclared.map(|it| (it.at, format!("{} is not declared", it.target_with_output()))),
        );
        let mut add = |fault: &str| faults.push((item.header(), format!("{} {fault}", item.key)));
        if item.has_unfinished_reference {
            add("holds an unfinished name");
        }
        if self.is_repeated(directory, file, item) {
            add("is declared twice");
        }
        if item.key.kind == Kind::Call && !file.kind.overrides && !self.has_module(directory, item)
        {
            add("calls no module");
        } else if let Some(module) = self.callee(directory, item).filter(|_| !file.kind.overrides) {
            let set = item.body().attributes.iter().filter(|it| !item.is_meta(&it.name));
            let unknown = set.filter(|it| {
                self.find(module, &Key::named(Kind::Variable, it.name.clone())).is_none()
            });
            unknown.for_each(|it| add(&format!("has no input {}", it.name)));
            let required =
                self.items(module.own_module(), module).filter(|it| it.is_required_variable());
            required
                .filter(|it| item.meta(&it.key.name).is_none())
                .for_each(|it| add(&format!("needs {}", it.key.name)));
        }
        faults
    }

    /// No further key could make a name of it, so `undeclared-depends-on` says so at once.
    fn has_wrong_entry(&self, directory: &'a Directory, item: &Item) -> bool {
        let is_declared = |at: Anchor| {
            item.entries().any(|it| it.at == at && self.find(directory, &it.target).is_some())
        };
        let entries = item.depends_on().into_iter().flat_map(|it| it.value.elements());
        entries.filter(|it| !is_declared(it.at)).filter_map(dotted_names).any(|written| {
            !self
                .items(directory.own_module(), directory)
                .any(|it| it.key.to_string().starts_with(&written))
        })
    }

    fn callee(&self, directory: &Directory, call: &Item) -> Option<&'a Directory> {
        self.project
            .called_by(&directory.path, call)
            .filter(|it| it.has_module() && it.own_module().is_whole())
    }

    /// On the way to `"./app"` or `"../../app"`, a module calls nothing, itself or its caller.
    fn has_module(&self, directory: &Directory, call: &Item) -> bool {
        let Some(source) = call.source() else { return call.meta("source").is_some() };
        let Some(folder) = local_source(&directory.path, source) else {
            return source.contains(':')
                || source.split('/').filter(|it| !it.is_empty()).count() > 2;
        };
        match self.project.directory(&folder) {
            Some(called) => {
                called.has_module()
                    && self.project.within_reach(called).iter().all(|it| it.path != directory.path)
            }
            None => holds_configuration(&folder),
        }
    }
}

fn holds_configuration(folder: &Path) -> bool {
    let mut entries = folder.read_dir().into_iter().flatten().flatten();
    entries.any(|it| FileKind::of(&it.path()).is_some_and(|it| it.format != Format::Terragrunt))
}
