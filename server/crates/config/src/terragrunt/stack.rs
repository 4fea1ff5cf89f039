//! Where a stack would generate its units, which are seldom on disk.

use std::path::{Path, PathBuf};

use hcl_deps_syntax::{Anchor, Name};

use super::lowering::{FileIndex, Lowering, object};
use super::{STACK_FILE, Tree, is_remote};
use crate::model::{Block, Expr};
use crate::project::joined;

const GENERATED: &str = ".terragrunt-stack";
/// Of one stack file on disk, with the stacks within it.
const MAX_UNITS: usize = 10_000;

/// The folder of one unit, and the way to it through stacks.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Placement {
    pub folder: PathBuf,
    pub(super) steps: Vec<Step>,
    /// Why the last step leads nowhere.
    pub(super) fault: Option<String>,
}

/// A `unit` or `stack` block.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Step {
    /// Where Terragrunt would read its file.
    pub stack: PathBuf,
    pub block: Block,
    pub folder: PathBuf,
    /// `None` for a source that is not on disk.
    pub template: Option<PathBuf>,
    /// The source, if it has to be downloaded.
    pub remote: Option<Name>,
}

impl Placement {
    /// For a unit that is on disk.
    pub fn at(folder: &Path) -> Self {
        Self { folder: folder.to_owned(), ..Self::default() }
    }

    /// The folders that are copied on the way, which are no units or stacks themselves.
    pub fn templates(&self) -> impl Iterator<Item = &Path> {
        self.steps.iter().filter_map(|it| it.template.as_deref())
    }
}

/// Those of the stack file in a folder. A stack that cannot be read counts as one unit.
pub fn placements(tree: &mut dyn Tree, folder: &Path) -> Vec<Placement> {
    let (mut pending, mut found) = (vec![Placement::at(folder)], Vec::new());
    while let Some(stack) = pending.pop().filter(|_| found.len() + pending.len() < MAX_UNITS) {
        let (mut lowering, path) =
            (Lowering::new(tree, &stack.folder), stack.folder.join(STACK_FILE));
        let values = lowering.enter(&stack.steps);
        let Some(file) = lowering.open(&path, None, values) else {
            found.push(Placement {
                fault: Some(format!("its source has no {STACK_FILE}")),
                ..stack
            });
            continue;
        };
        for (_, block) in [lowering.written(file, "unit"), lowering.written(file, "stack")].concat()
        {
            let is_stack = block.kind == "stack";
            let step = lowering.step(file, &path, block);
            let is_around = |it: &Path| it == folder || stack.templates().any(|outer| outer == it);
            let is_circle = is_stack && step.template.as_deref().is_some_and(is_around);
            let goes_on = is_stack && step.template.is_some() && !is_circle;
            let placement = Placement {
                folder: step.folder.clone(),
                steps: [
                    &stack.steps[..],
                    &[Step { template: step.template.clone().filter(|_| !is_circle), ..step }],
                ]
                .concat(),
                fault: is_circle.then(|| "this stack contains itself".to_owned()),
            };
            if goes_on { pending.push(placement) } else { found.push(placement) }
        }
    }
    found
}

impl Lowering<'_> {
    fn step(&mut self, file: FileIndex, stack: &Path, block: Block) -> Step {
        let [source, path, is_beside] =
            ["source", "path", "no_dot_terragrunt_stack"].map(|it| self.setting(file, &block, it));
        let home = self.folder(file).to_owned();
        let base = if is_beside.is_some_and(|it| it == "true") {
            home.clone()
        } else {
            home.join(GENERATED)
        };
        let path = path.or_else(|| block.labels.first().cloned()).unwrap_or_default();
        let kept_in = self.files[file].source.path.parent().map(Path::to_owned);
        let candidates = source.iter().flat_map(|source| {
            [Some(home.clone()), kept_in.clone()]
                .into_iter()
                .flatten()
                .map(|it| self.on_disk(&it, source))
        });
        let template = Vec::from_iter(candidates).into_iter().find_map(|it| self.tree.folder(&it));
        let remote = source.filter(|it| is_remote(it));
        let template = template.or_else(|| self.tree.download(remote.as_ref()?));
        Step {
            remote,
            stack: stack.to_owned(),
            block,
            folder: joined(&base, Path::new(&path)),
            template: template.map(|it| it.to_path_buf()),
        }
    }

    /// Reads the stacks on the way, and gives a reference to the values of the last step.
    pub fn enter(&mut self, steps: &[Step]) -> Option<Expr> {
        let mut values = None;
        for Step { stack, block, folder, template, .. } in steps {
            let file = self.open(stack, None, values)?;
            let name = format!(
                "{}{}.values",
                self.files[file].prefix,
                block.labels.first().map_or("", Name::as_str)
            );
            let written: Option<(Anchor, Expr)> =
                block.body.attribute("values").map(|it| (it.at, it.value.clone()));
            let (at, written) = written.unwrap_or_else(|| (block.braces, object(block.braces, [])));
            values = Some(self.define(&name, at, written, Some(file)));
            self.mounts.extend(template.clone().map(|it| (folder.clone(), it)));
        }
        values
    }
}
