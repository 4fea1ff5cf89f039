//! Finds each place at which a name is written, and says which declaration it stands for there.

use std::path::Path;
use std::sync::Arc;

use hcl_deps_check::Analysis;
use hcl_deps_config::model::{
    Block, DEPENDENCY, Expr, Key, Kind, LoweredFile, Step, as_path, split_target,
};
use hcl_deps_config::project::{Directory, SourceFile};
use hcl_deps_syntax::{Anchor, ExprKind, Name, Span};

use super::origins::{Frame, Origins, callee};
use super::{ReadText, Use, is_in_name};
use crate::scoping::{Binding, each_expression};

/// A declaration. A file that several modules share has one for each of them.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Symbol {
    pub directory: Arc<Path>,
    pub key: Key,
}

pub(super) struct Occurrence {
    pub symbol: Symbol,
    pub file: Arc<SourceFile>,
    /// Of the name alone.
    pub span: Span,
    pub role: Use,
}

impl Occurrence {
    pub fn place(&self) -> (&Path, u32) {
        (&self.file.real_path, self.span.start)
    }
}

pub(super) struct Search<'a> {
    pub analysis: &'a Analysis,
    pub name: &'a str,
    pub origins: Origins<'a>,
    pub found: Vec<Occurrence>,
}

/// In all modules, Terragrunt files, variable files and tests. `moved` blocks are left out: they tell
/// of the past, and the engines follow them on to a new name.
pub(super) fn occurrences(analysis: &Analysis, name: &str, read: ReadText) -> Vec<Occurrence> {
    let origins = Origins::new(analysis, name);
    let mut search = Search { analysis, name, origins, found: Vec::new() };
    for directory in analysis.project.directories() {
        search.in_directory(directory);
    }
    search.in_side_files(read);
    search.found
}

impl<'a> Search<'a> {
    /// Notes the last mention of the name within a span.
    pub fn note(
        &mut self,
        (directory, key): (&Directory, Key),
        file: &Arc<SourceFile>,
        within: Span,
        role: Use,
    ) {
        if let Some(span) =
            mentions(file, within, self.name).last().filter(|_| key.name == self.name)
        {
            let symbol = Symbol { directory: directory.path.clone(), key };
            self.found.push(Occurrence { symbol, file: file.clone(), span, role });
        }
    }

    pub fn named(&self, kind: Kind) -> Key {
        Key::named(kind, self.name)
    }

    fn note_at(&mut self, symbol: (&Directory, Key), at: Anchor, role: Use) {
        let file = self.analysis.project.file(at.file);
        if file.written_at.is_none() {
            return self.note(symbol, file, file.span(at), role);
        }
        // All places in a generated file stand for the whole of its text.
        for span in mentions(file, file.span(at), &symbol.1.to_string()) {
            self.note(symbol.clone(), file, span, role);
        }
    }

    fn in_directory(&mut self, directory: &'a Arc<Directory>) {
        let files = directory.files.iter().chain(&directory.unit_files.copied);
        let files = files.filter(|it| it.text.contains(self.name)).map(|it| &it.lowered);
        let unit = directory.setup.unit.iter();
        let of_unit =
            unit.flat_map(|it| it.generated.iter().map(|it| &it.0).chain(&it.configuration));
        for file in Vec::from_iter(files.chain(of_unit)) {
            self.in_file(directory, file);
        }
        let name = self.name;
        for file in directory.unit_files.own.iter().filter(|it| it.text.contains(name)) {
            file.lowered.other_blocks.iter().for_each(|it| self.in_terragrunt(directory, file, it));
        }
    }

    fn in_file(&mut self, directory: &'a Arc<Directory>, file: &'a LoweredFile) {
        for item in &file.items {
            if item.key.name == self.name && !item.key.is_of_terragrunt() {
                self.note_at((directory, item.key.clone()), item.header(), Use::Declaration);
            }
            let input = item.meta(self.name).filter(|_| !item.is_meta(self.name));
            if let Some((input, called)) = input.zip(callee(&self.analysis.project, item)) {
                self.note_at((called, self.named(Kind::Variable)), input.at.name(), Use::Plain);
            }
            // Older code quotes these.
            let name = self.name;
            for entry in item.entries().filter(|it| it.target.name == name) {
                let file = self.analysis.project.file(entry.at.file);
                let address = mentions(file, file.span(entry.at), &entry.target.to_string()).next();
                if let Some(span) = address {
                    self.note((directory, entry.target.clone()), file, span, Use::Plain);
                }
            }
            if let Some(defaults) = item.body().value("defaults").filter(|_| item.reads_state()) {
                self.in_stand_ins(directory, &item.key, defaults);
            }
            self.in_block(directory, &item.block);
        }
        file.other_blocks
            .iter()
            .filter(|it| it.kind != "moved")
            .for_each(|it| self.in_block(directory, it));
    }

    fn in_block(&mut self, directory: &'a Arc<Directory>, block: &'a Block) {
        let address = match block.kind.as_str() {
            "import" => block.body.value("to"),
            "removed" => block.body.value("from"),
            _ => None,
        };
        let file = self.analysis.project.file(block.at.file);
        each_expression(&block.body, &mut Vec::new(), &mut |expr, bound| match address
            .filter(|it| it.at == expr.at)
        {
            Some(address) => self.in_address(directory, file, address),
            None => self.in_expression(directory, block, bound, expr),
        });
    }

    fn in_expression(
        &mut self,
        directory: &'a Arc<Directory>,
        block: &'a Block,
        bound: &[Binding<'a>],
        expr: &'a Expr,
    ) {
        let frame = Frame { directory, block, bound };
        let steps = match &expr.kind {
            ExprKind::Traversal(root, steps) => {
                let target = split_target(root, steps).filter(|_| frame.binding(root).is_none());
                if let Some((key, rest)) = &target
                    && key.name == self.name
                {
                    let last = &steps[steps.len() - rest.len() - 1];
                    self.note_step((directory, key.clone()), last, Use::Plain);
                }
                target.map_or(&**steps, |it| it.1)
            }
            ExprKind::Access(_, steps) => steps,
            ExprKind::Call(call) if call.name == "lookup" => {
                if let [all, key, ..] = &*call.arguments
                    && key.as_text().is_some_and(|it| it == self.name)
                {
                    for (module, role) in self.origins.of_field(frame, all) {
                        self.note_at((module, self.named(Kind::Output)), key.at, role);
                    }
                }
                return;
            }
            _ => return,
        };
        let name = self.name;
        for step in steps.iter().filter(|it| it.name().is_some_and(|it| it == name)) {
            for (module, role) in self.origins.of_step(frame, expr, step) {
                self.note_step((module, self.named(Kind::Output)), step, role);
            }
        }
    }

    fn note_step(&mut self, symbol: (&Directory, Key), step: &Step, role: Use) {
        let file = self.analysis.project.file(step.end.file);
        match file.written_at {
            Some(_) => self.note_at(symbol, step.end, role),
            None => self.note(symbol, file, span_of(file, step), role),
        }
    }

    /// Such as `module.a["x"].aws_vpc.main`, of which each part lies in the module before it.
    pub fn in_address(&mut self, directory: &'a Directory, file: &Arc<SourceFile>, address: &Expr) {
        let Some((root, steps)) = as_path(address) else { return };
        let steps = Vec::from_iter(steps.iter().filter(|it| it.attribute().is_some()).cloned());
        let (mut directory, mut root, mut steps) = (directory, Name::from(root), &steps[..]);
        while let Some((key, rest)) = split_target(&root, steps) {
            let span = span_of(file, &steps[steps.len() - rest.len() - 1]);
            self.note((directory, key.clone()), file, span, Use::Address);
            let call = directory.own_module().get(&key);
            let called = call.and_then(|it| callee(&self.analysis.project, it));
            let Some((called, (next, rest))) = called.zip(rest.split_first()) else { return };
            (directory, root, steps) = (called, next.name().cloned().unwrap_or_default(), rest);
        }
    }

    fn in_terragrunt(&mut self, unit: &'a Directory, file: &Arc<SourceFile>, block: &Block) {
        let (module, variable) = (unit.own_module(), self.named(Kind::Variable));
        let inputs = block.body.value("inputs").filter(|_| block.kind.is_empty());
        if module.find(&variable).is_some() || module.is_partial() {
            for key in inputs.into_iter().flat_map(|it| keys_named(it, self.name)) {
                self.note((unit, variable.clone()), file, file.span(key), Use::Plain);
            }
        }
        if let (DEPENDENCY, [label]) = (block.kind.as_str(), &*block.labels)
            && let Some(mocks) = block.body.value("mock_outputs")
        {
            let reader =
                Key { kind: Kind::Data, type_name: DEPENDENCY.into(), name: label.clone() };
            self.in_stand_ins(unit, &reader, mocks);
        }
    }

    /// The defaults or the mocks for the outputs of another root.
    fn in_stand_ins(&mut self, directory: &Directory, reader: &Key, values: &Expr) {
        for key in keys_named(values, self.name) {
            for producer in self.origins.producers(directory, reader) {
                self.note_at((producer, self.named(Kind::Output)), key, Use::Plain);
            }
        }
    }
}

/// What holds the name of a step.
pub(super) fn span_of(file: &SourceFile, step: &Step) -> Span {
    let (end, length) = (file.span(step.end), step.attribute().map_or(0, |it| it.len() as u32));
    let start = file.text.floor_char_boundary(end.start.saturating_sub(length) as usize) as u32;
    step.key().map_or(Span { start, ..end }, |key| file.span(key.at))
}

/// In an object, or in those that it is merged or chosen from.
pub(super) fn keys_named(values: &Expr, name: &str) -> Vec<Anchor> {
    let parts = match &values.kind {
        ExprKind::Object(items) => {
            let own = items.iter().filter(|it| it.0.as_text().is_some_and(|it| it == name));
            return own.map(|it| it.0.at).collect();
        }
        ExprKind::Call(call) if call.name == "merge" => &*call.arguments,
        ExprKind::Conditional(parts) => &parts[1..],
        _ => &[],
    };
    parts.iter().flat_map(|it| keys_named(it, name)).collect()
}

/// Where `words` stand on their own.
fn mentions(file: &SourceFile, within: Span, words: &str) -> std::vec::IntoIter<Span> {
    let text = file.slice(within);
    let is_whole = |&at: &usize| {
        !text[..at].ends_with(is_in_name) && !text[at + words.len()..].starts_with(is_in_name)
    };
    let starts = text.match_indices(words).map(|it| it.0).filter(is_whole);
    let span = |start| Span { start, end: start + words.len() as u32, ..within };
    Vec::from_iter(starts.map(|at| span(within.start + at as u32))).into_iter()
}
