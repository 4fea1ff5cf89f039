//! Puts a unit together from its file and those that it includes.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use hcl_deps_eval::Shape;
use hcl_deps_syntax::{Anchor, ExprKind, Name};

use super::files::{as_value, name_of};
use super::lowering::{FileIndex, Lowering, object};
use super::stack::Placement;
use super::{Tree, UNIT_FILE, is_remote};
use crate::model::{Expr, FileKind, LoweredFile, UnitInputs};
use crate::project::{Source, SourceFile, StateAddress, UNWEIGHED, Unit};

const VALUES_FILE: &str = "terragrunt.values.hcl";
/// What is at the top of a file, and either becomes part of the module or changes no plan.
const WEIGHED: [&str; 11] = [
    "catalog",
    "dependencies",
    "dependency",
    "errors",
    "feature",
    "generate",
    "include",
    "inputs",
    "locals",
    "prevent_destroy",
    "terraform",
];

#[derive(Debug)]
pub struct Read {
    pub unit: Arc<Unit>,
    /// Its Terragrunt files, and the generated ones.
    pub files: Vec<Arc<SourceFile>>,
    /// The files that it includes, which are no units even if they are named like one.
    pub includes: Vec<Arc<Path>>,
    /// It reads `values` that nothing gives it, as the template of some stack does.
    pub is_template: bool,
}

pub(super) fn read(tree: &mut dyn Tree, placement: &Placement) -> Option<Read> {
    let mut lowering = Lowering::new(tree, &placement.folder);
    let (values, last) = (lowering.enter(&placement.steps), placement.steps.last());
    let values = values.or_else(|| lowering.values_beside());
    let is_at_hand = last.is_none_or(|it| it.template.is_some() && it.block.kind == "unit");
    let head = is_at_hand
        .then(|| lowering.open(&placement.folder.join(UNIT_FILE), None, values.clone()))
        .flatten();

    let (mut unit, mut inputs, mut stand_ins) =
        (Unit::default(), UnitInputs::default(), Vec::new());
    unit.copies.extend(last.and_then(|it| it.template.as_deref()).map(Arc::from));
    match head {
        Some(head) => stand_ins = lowering.fill(head, &mut unit, &mut inputs),
        None => {
            let (block, file) = (&last?.block, lowering.files.len().checked_sub(1)?);
            let lacking = is_at_hand.then(|| format!("its source has no {UNIT_FILE}"));
            lowering
                .faults
                .extend(placement.fault.clone().or(lacking).map(|it| (block.header, it)));
            lowering.define(
                &format!("{UNWEIGHED}source"),
                block.header,
                as_value(block),
                Some(file),
            );
            (unit.at, unit.source.is_missing, inputs.is_partial) = (block.header, true, true);
            unit.source.remote = last?.remote.clone();
        }
    }
    let mut own = Some((lowering.finish(), inputs));
    for file in &lowering.files {
        let (SourceFile { id, path, lowered, .. }, (items, inputs)) =
            (&*file.source, own.take().unzip());
        let (kind, problems) = (FileKind::TERRAGRUNT, lowered.problems.clone());
        let (path, items) = (path.clone(), items.unwrap_or_default());
        unit.configuration.push(
            LoweredFile {
                id: *id,
                path,
                kind,
                items,
                other_blocks: Vec::new(),
                problems,
                unit: inputs,
            }
            .into(),
        );
    }
    let first = placement.steps.first().map(|it| it.stack.clone());
    unit.declared_in = first.unwrap_or_else(|| placement.folder.join(UNIT_FILE));
    let Lowering { files, dependencies, mut faults, .. } = lowering;
    faults.sort();
    faults.dedup();
    let reads_values = |expr: &Expr| {
        expr.any(&|it| matches!(&it.kind, ExprKind::Traversal(root, _) if root == "values"))
    };
    let own = head.map(|it| &files[it]);
    Some(Read {
        unit: Unit { dependencies, faults, ..unit }.into(),
        includes: own
            .iter()
            .flat_map(|it| &it.includes)
            .filter(|it| Some(it.file) != head)
            .map(|it| files[it.file].source.path.clone())
            .collect(),
        is_template: values.is_none()
            && own.is_some_and(|it| {
                it.source.lowered.other_blocks.iter().any(|it| it.body.any_value(&reads_values))
            }),
        files: files.iter().map(|it| it.source.clone()).chain(stand_ins).collect(),
    })
}

impl Lowering<'_> {
    fn values_beside(&mut self) -> Option<Expr> {
        let file = self.open(&self.unit.join(VALUES_FILE), None, None)?;
        let (source, at) = (self.files[file].source.clone(), self.files[file].top(4));
        let fields =
            source.lowered.other_blocks.iter().map(|it| (name_of(it).clone(), as_value(it)));
        Some(self.define("values.all", at, object(at, fields), Some(file)))
    }

    /// Gives the stand-ins of the generated files.
    fn fill(
        &mut self,
        head: FileIndex,
        unit: &mut Unit,
        inputs: &mut UnitInputs,
    ) -> Vec<Arc<SourceFile>> {
        let written = self.source(head);
        unit.at = written.as_ref().map_or(self.files[head].top(5), |it| it.0);
        let (source, folder) = written.as_ref().map(|it| self.locate(&it.1)).unwrap_or_default();
        let working_copy = folder.clone().unwrap_or_else(|| self.unit.as_path().into());
        unit.copies.splice(..0, folder.filter(|it| **it != *self.unit));
        unit.source = source;

        self.declare_dependencies(head);
        let (generated, (variables, passed)) =
            (self.generated(head), self.extra_arguments(head, &working_copy));
        inputs.layers = self.input_layers(head).into_iter().chain([variables]).collect();
        if let Some(repository) = self.tree.repository(&self.unit) {
            unit.set_by_pipelines = self.tree.pipeline_variables(&repository);
            inputs.set_by_pipelines = unit.set_by_pipelines.clone();
        }
        inputs.is_partial =
            unit.source.is_missing || generated.is_partial || self.files[head].lacks_include;
        unit.variable_files = generated.variable_files.into_iter().chain(passed).collect();
        unit.generated = generated.configuration;
        unit.state = self.state(head);

        let mut unweighed = self.other_settings(head);
        unweighed.extend(
            generated
                .unweighed
                .into_iter()
                .map(|(label, it)| (format!("generate.{label}"), (it.at, it))),
        );
        unweighed.extend(
            written
                .filter(|_| unit.source.is_missing || unit.source.is_guess)
                .map(|it| ("source".to_owned(), it)),
        );
        if inputs.is_partial {
            let at = self.written(head, "inputs").last().map_or(unit.at, |it| it.1.header);
            unweighed.insert("inputs".to_owned(), (at, self.all_inputs(head)));
        }
        for (name, (at, value)) in unweighed {
            self.define(&format!("{UNWEIGHED}{name}"), at, value, None);
        }
        generated.stand_ins
    }

    fn source(&mut self, head: FileIndex) -> Option<(Anchor, Expr)> {
        let blocks = self.written(head, "terraform");
        let (file, written) = blocks
            .iter()
            .rev()
            .find_map(|(file, it)| Some((*file, it.body.attribute("source")?)))?;
        Some((written.at, self.lower(file, &written.value)))
    }

    fn locate(&mut self, source: &Expr) -> (Source, Option<Arc<Path>>) {
        let (value, is_sure) = (self.value(source), self.sure_value(source).shape.text().is_some());
        let texts = Vec::from_iter(value.shape.alternatives().iter().filter_map(Shape::text));
        let folder = match (
            value.shape.text(),
            &Vec::from_iter(texts.iter().filter(|it| !is_remote(it)))[..],
        ) {
            (_, [local]) => {
                let path = self.on_disk(&self.unit, local);
                self.tree.folder(&path)
            }
            (Some(remote), _) => self.tree.download(&remote),
            _ => None,
        };
        let remote = value.shape.text().filter(|it| is_remote(it));
        (
            Source {
                remote,
                is_missing: folder.is_none(),
                is_guess: !is_sure && value.shape.text().is_none(),
            },
            folder,
        )
    }

    fn state(&mut self, head: FileIndex) -> Option<StateAddress> {
        let (file, block) = self.written(head, "remote_state").pop()?;
        let settings = self.held(file, &block);
        let settings = self.value(&settings);
        Some(StateAddress::new(
            &self.unit,
            &settings.attribute("backend").shape.text()?,
            &settings.attribute("config"),
        ))
    }

    /// Such as `remote_state`, hooks and `iam_role`, by names that do not depend on the file.
    fn other_settings(&mut self, head: FileIndex) -> BTreeMap<String, (Anchor, Expr)> {
        let mut all = BTreeMap::new();
        for (file, _) in self.family(head) {
            let source = self.files[file].source.clone();
            for block in &source.lowered.other_blocks {
                if block.kind == "terraform" {
                    let ExprKind::Object(items) = as_value(block).kind else { continue };
                    for (key, value) in
                        items.iter().filter(|it| it.0.as_text().is_some_and(|it| it != "source"))
                    {
                        let name = key.as_text().map(Name::to_string).unwrap_or_default();
                        all.insert(name, (value.at, self.lower(file, value)));
                    }
                } else if !WEIGHED.contains(&name_of(block).as_str()) {
                    all.insert(name_of(block).to_string(), (block.header, self.held(file, block)));
                }
            }
        }
        all
    }
}
