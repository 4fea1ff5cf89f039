//! The files that `generate` writes into the working copy.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use hcl_deps_eval::Value;
use hcl_deps_syntax::{Anchor, ExprKind, Name};

use super::lowering::{FileIndex, Lowering};
use super::references::field;
use crate::model::{Block, Expr, FileKind, LoweredFile};
use crate::project::tfvars_names::is_automatic;
use crate::project::{SourceFile, UnitVariables, VariableSource};

/// A line that starts with one of these declares something that another block can refer to.
const DECLARATIONS: [&str; 6] = ["data", "locals", "module", "output", "resource", "variable"];

#[derive(Default)]
pub(super) struct Generated {
    /// Each with whether it overwrites a file of its name.
    pub configuration: Vec<(Arc<LoweredFile>, bool)>,
    pub stand_ins: Vec<Arc<SourceFile>>,
    pub variable_files: Vec<UnitVariables>,
    /// References to the settings of the files whose effect is not all in the above, by label.
    pub unweighed: Vec<(Name, Expr)>,
    /// Some of their blocks are missing from the above.
    pub is_partial: bool,
}

/// A text with a call of an unknown function for each part that we do not know.
#[derive(Default)]
struct Rendering {
    text: String,
    lacks_declarations: bool,
}

impl Lowering<'_> {
    pub fn generated(&mut self, head: FileIndex) -> Generated {
        let (mut by_label, mut all) =
            (BTreeMap::<Name, (FileIndex, Block, Expr)>::new(), Generated::default());
        for (file, block) in self.written(head, "generate") {
            let settings = self.held(file, &block);
            if !block.kind.is_empty() {
                by_label.insert(
                    block.labels.first().cloned().unwrap_or_default(),
                    (file, block, settings),
                );
                continue;
            }
            let value = self.value(&settings);
            all.is_partial |= value.entries().is_none();
            for (label, _) in value.fields() {
                by_label
                    .insert(label.clone(), (file, block.clone(), field(settings.clone(), &label)));
            }
        }
        for (label, (file, block, settings)) in by_label {
            // What is written is that of a run whose environment sets nothing.
            let (value, sure) = (self.value(&settings), self.sure_value(&settings));
            let is_disabled =
                |all: &Value| all.field("disable").map_or(Some(false), |it| it.truth());
            let is_sure =
                is_disabled(&sure).is_some() && sure.attribute("path").shape.text().is_some();
            if is_disabled(&value) == Some(true) {
                all.unweighed.extend((!is_sure).then_some((label, settings)));
                continue;
            }
            let contents = block.body.value("contents").map(|it| self.lower(file, it));
            let contents = contents.unwrap_or_else(|| field(settings.clone(), "contents"));
            if !self.write(file, block.header, &value, &contents, &mut all) || !is_sure {
                all.unweighed.push((label, settings));
            }
        }
        all
    }

    /// Whether the file is now in the module just as Terragrunt would write it.
    fn write(
        &mut self,
        file: FileIndex,
        at: Anchor,
        settings: &Value,
        contents: &Expr,
        all: &mut Generated,
    ) -> bool {
        let Some(name) = settings.attribute("path").shape.text() else {
            all.is_partial = true;
            return false;
        };
        let (path, mut rendering) = (self.unit.join(&*name), Rendering::default());
        let is_exact = self.sure_value(contents).shape.text().is_some();
        self.render(contents, &mut rendering);
        if Path::new(&name).file_name() != Some(name.as_str().as_ref()) {
            return false;
        }
        if is_automatic(&path) {
            let source = VariableSource::file(&*name, &rendering.text)
                .unwrap_or_else(|_| VariableSource::unreadable(&*name));
            all.variable_files.push(UnitVariables::Given(source.into()));
            return is_exact;
        }
        let Some(kind) = FileKind::of(&path) else { return false };
        let Some(id) = self.tree.id_for(&self.unit.join(".generated").join(&*name)) else {
            return false;
        };
        let lowered = self.tree.project().generated(id, &rendering.text).or_else(|| {
            let facts = self.tree.parse(kind.format, &rendering.text);
            facts
                .problems
                .is_empty()
                .then(|| LoweredFile::new(id, path.into(), kind, &facts).0.into())
        });
        all.is_partial |= rendering.lacks_declarations || lowered.is_none();
        let Some(lowered) = lowered else { return false };
        let overwrites = settings.attribute("if_exists").shape.text().is_none_or(|it| it != "skip");
        all.configuration.push((lowered.clone(), overwrites));
        all.stand_ins.push(self.files[file].source.generating(at, &rendering.text, lowered).into());
        is_exact
    }

    fn render(&mut self, expr: &Expr, so_far: &mut Rendering) {
        let has_line = |test: &dyn Fn(&str) -> bool| {
            expr.any(&|it| {
                it.as_text().is_some_and(|text| text.contains('\n') && text.lines().any(test))
            })
        };
        match (self.text(expr), &expr.kind) {
            (Some(text), _) => so_far.text += &text,
            (None, ExprKind::Template(parts)) => {
                parts.iter().for_each(|it| self.render(it, so_far))
            }
            // Whole lines that may or may not be written are mostly further providers.
            (None, ExprKind::Conditional(_) | ExprKind::For(_)) if has_line(&|_| true) => {
                so_far.lacks_declarations |= has_line(&|it| {
                    it.split_whitespace().next().is_some_and(|word| DECLARATIONS.contains(&word))
                });
            }
            _ => {
                let line = so_far.text.rsplit('\n').next().unwrap_or_default();
                let is_quoted = line.matches('"').count() % 2 == 1;
                so_far.text += if is_quoted { "${unknown()}" } else { "unknown()" };
            }
        }
    }
}
