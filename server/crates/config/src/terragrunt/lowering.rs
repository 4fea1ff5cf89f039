//! The items that stand for one unit's Terragrunt files, and the values that they have before any
//! state is read. A local is lowered when first needed, since a path may depend on any other.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use hcl_deps_eval::{Evaluator, Names, Value};
use hcl_deps_syntax::{Anchor, ExprKind, Name, StepKind};
use rustc_hash::FxHashMap;

use super::Tree;
use crate::model::{Attribute, Block, Body, Expr, Item, Key, Kind, Step, split_target};
use crate::project::{Dependency, SourceFile, joined};

/// Of locals that are worked out for each other's sake.
const MAX_DEPTH: usize = 64;

pub(super) struct Lowering<'t> {
    pub tree: &'t mut dyn Tree,
    pub unit: PathBuf,
    /// The folders that a stack would generate, each with its template; the innermost last.
    pub mounts: Vec<(PathBuf, PathBuf)>,
    pub files: Vec<File>,
    pub dependencies: Vec<Dependency>,
    pub faults: Vec<(Anchor, String)>,
    /// The variables and data sources.
    pub items: Vec<Item>,
    locals: Vec<Local>,
    by_name: FxHashMap<Name, usize>,
    /// Without and with the fallbacks of the environment.
    values: FxHashMap<(usize, bool), Value>,
    depth: usize,
    /// Around the expression that is being lowered.
    pub guard: Guard,
}

pub(super) type FileIndex = usize;

pub(super) struct File {
    pub source: Arc<SourceFile>,
    /// Where Terragrunt would read it, which for a stack's template is not where it is kept.
    pub home: PathBuf,
    /// What the names of its locals start with, such as `root.hcl:`.
    pub prefix: String,
    /// The file that includes it, or else itself. Most functions count from the home of that.
    pub head: FileIndex,
    pub includes: Vec<Include>,
    /// It has an include whose file we cannot tell.
    pub lacks_include: bool,
    /// A reference to what `values` stands for.
    pub values: Option<Expr>,
}

#[derive(Clone)]
pub(super) struct Include {
    pub label: Name,
    pub file: FileIndex,
    pub strategy: Name,
}

impl File {
    /// A place of its own for a thing that is written nowhere. It is shown as the top of the file.
    pub fn top(&self, number: usize) -> Anchor {
        Anchor::of_problem(self.source.id, usize::MAX / 2 + number)
    }
}

/// What becomes of a function's failure.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Guard {
    #[default]
    None,
    MayBeSkipped,
    Caught,
}

struct Local {
    name: Name,
    /// Also the anchor of each reference to it that no file has.
    at: Anchor,
    value: Expr,
    /// The file that it is written in, until it is lowered.
    unlowered_in: Option<FileIndex>,
}

/// `root.first.second`, which a module resolves by its anchor.
pub(super) fn traversal(at: Anchor, root: &str, names: &[&str]) -> Expr {
    let step = |&name: &&str| Step { end: at, kind: StepKind::Attribute(name.into()) };
    Expr { at, kind: ExprKind::Traversal(root.into(), names.iter().map(step).collect()) }
}

pub(super) fn object(at: Anchor, fields: impl IntoIterator<Item = (Name, Expr)>) -> Expr {
    let items = fields.into_iter().map(|(name, value)| (Expr::text(at, name), value));
    Expr { at, kind: ExprKind::Object(items.collect()) }
}

pub(super) fn item(key: Key, at: Anchor, attributes: Vec<(&str, Expr)>) -> Item {
    let attribute = |(name, value): (&str, Expr)| Attribute { name: name.into(), at, value };
    let body =
        Body { attributes: attributes.into_iter().map(attribute).collect(), ..Body::default() };
    let (kind, labels) = Default::default();
    Item::new(key, Block { kind, labels, at, header: at, braces: at, body, damaged: false })
}

impl<'t> Lowering<'t> {
    pub fn new(tree: &'t mut dyn Tree, unit: &Path) -> Self {
        let (mounts, files, dependencies, faults, items, locals, by_name, values) =
            Default::default();
        let unit = unit.to_owned();
        Self {
            tree,
            unit,
            mounts,
            files,
            dependencies,
            faults,
            items,
            locals,
            by_name,
            values,
            depth: 0,
            guard: Guard::None,
        }
    }

    /// Of two with one name the first counts. Gives a reference to it.
    pub fn define(
        &mut self,
        name: &str,
        at: Anchor,
        value: Expr,
        unlowered_in: Option<FileIndex>,
    ) -> Expr {
        self.reference(name).unwrap_or_else(|| {
            self.by_name.insert(name.into(), self.locals.len());
            self.locals.push(Local { name: name.into(), at, value, unlowered_in });
            traversal(at, "local", &[name])
        })
    }

    pub fn reference(&self, name: &str) -> Option<Expr> {
        Some(traversal(self.locals[*self.by_name.get(name)?].at, "local", &[name]))
    }

    fn lowered(&mut self, index: usize) -> Expr {
        if let Some(file) = self.locals[index].unlowered_in.take() {
            // A local that needs its own value meets this.
            let unknown = Expr::call(self.locals[index].at, "unknown", Vec::new());
            let written = std::mem::replace(&mut self.locals[index].value, unknown);
            self.locals[index].value = self.lower(file, &written);
        }
        self.locals[index].value.clone()
    }

    /// For a lowered expression, as in a run whose environment sets nothing.
    pub fn value(&mut self, expr: &Expr) -> Value {
        Evaluator::new(Early { lowering: self, takes_fallbacks: true }).evaluate(expr).settled()
    }

    /// The same, whatever the environment sets.
    pub fn sure_value(&mut self, expr: &Expr) -> Value {
        Evaluator::new(Early { lowering: self, takes_fallbacks: false }).evaluate(expr).settled()
    }

    pub fn text(&mut self, expr: &Expr) -> Option<Name> {
        self.value(expr).shape.text()
    }

    /// Where the file is that Terragrunt would find at a path.
    pub fn on_disk(&self, base: &Path, path: &str) -> PathBuf {
        let path = joined(base, Path::new(path));
        let mut mounts = self.mounts.iter().rev();
        let in_template =
            mounts.find_map(|(folder, it)| Some(joined(it, path.strip_prefix(folder).ok()?)));
        in_template.unwrap_or(path)
    }

    pub fn finish(&mut self) -> Vec<Arc<Item>> {
        let mut all = Vec::new();
        while all.len() < self.locals.len() {
            let value = self.lowered(all.len());
            let Local { name, at, .. } = &self.locals[all.len()];
            all.push(item(Key::named(Kind::Local, name.clone()), *at, vec![(name, value)]));
        }
        all.into_iter().chain(self.items.drain(..)).map(Arc::new).collect()
    }
}

struct Early<'l, 't> {
    lowering: &'l mut Lowering<'t>,
    takes_fallbacks: bool,
}

impl Early<'_, '_> {
    fn local(&mut self, name: &str) -> Option<Value> {
        let (lowering, takes_fallbacks) = (&mut *self.lowering, self.takes_fallbacks);
        let key = (*lowering.by_name.get(name)?, takes_fallbacks);
        if !lowering.values.contains_key(&key) && lowering.depth < MAX_DEPTH {
            lowering.values.insert(key, Value::free());
            lowering.depth += 1;
            let expr = lowering.lowered(key.0);
            let value =
                Evaluator::new(Early { lowering, takes_fallbacks }).evaluate(&expr).settled();
            lowering.depth -= 1;
            lowering.values.insert(key, value);
        }
        lowering.values.get(&key).cloned()
    }
}

impl Names for Early<'_, '_> {
    fn resolve<'e>(&mut self, traversal: &'e Expr) -> Option<(Value, &'e [Step])> {
        let ExprKind::Traversal(root, steps) = &traversal.kind else { return None };
        let (key, rest) = split_target(root, steps)?;
        let value = match key.kind {
            Kind::Local => self.local(&key.name)?,
            Kind::Variable if self.takes_fallbacks => {
                let variable = self.lowering.items.iter().find(|it| it.key == key)?;
                hcl_deps_eval::constant(variable.body().value("default")?)
            }
            _ => return None,
        };
        Some((value, rest))
    }

    fn file(&mut self, path: &str) -> Option<Arc<str>> {
        let path = self.lowering.on_disk(&self.lowering.unit, path);
        self.lowering.tree.text(&path)
    }
}
