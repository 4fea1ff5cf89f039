//! Rewrites the names in a Terragrunt expression to those of the items that stand for them.

use hcl_deps_syntax::{Anchor, ExprKind, Name, StepKind};

use super::files::name_of;
use super::lowering::{FileIndex, Guard, Lowering, item, object, traversal};
use crate::model::{Expr, Key, Kind, Step};

/// `base` and then `steps`, in the place of the expression at `at`.
pub(super) fn followed(base: Expr, steps: &[Step], at: Anchor) -> Expr {
    let kind = match base.kind {
        ExprKind::Traversal(root, own) => ExprKind::Traversal(root, [&own, steps].concat().into()),
        _ if steps.is_empty() => return base,
        _ => ExprKind::Access(base.into(), steps.into()),
    };
    Expr { at, kind }
}

pub(super) fn field(base: Expr, name: &str) -> Expr {
    let at = base.at;
    followed(base, &[Step { end: at, kind: StepKind::Attribute(name.into()) }], at)
}

fn split_name(steps: &[Step]) -> Option<(&Name, &[Step])> {
    let (first, rest) = steps.split_first()?;
    Some((first.name()?, rest))
}

impl Lowering<'_> {
    pub fn lower(&mut self, file: FileIndex, expr: &Expr) -> Expr {
        let outer = std::mem::take(&mut self.guard);
        let lowered = self.lower_within(file, expr, &[]);
        self.guard = outer;
        lowered
    }

    /// `bound` are the names of the loops around it.
    fn lower_within(&mut self, file: FileIndex, expr: &Expr, bound: &[&Name]) -> Expr {
        if let ExprKind::For(each) = &expr.kind {
            let inner = Vec::from_iter(
                bound.iter().copied().chain(&each.key_name).chain([&each.value_name]),
            );
            let mut lower = |it: &Expr| {
                self.lower_within(
                    file,
                    it,
                    if it.at == each.collection.at { bound } else { &inner },
                )
            };
            return expr.map_children(&mut lower);
        }
        let outer = self.guard;
        self.guard = outer.max(match &expr.kind {
            ExprKind::Call(call) if matches!(&*call.name, "try" | "can") => Guard::Caught,
            ExprKind::Conditional(_) => Guard::MayBeSkipped,
            _ => Guard::None,
        });
        let own = expr.map_children(&mut |it| self.lower_within(file, it, bound));
        self.guard = outer;
        match own.kind {
            ExprKind::Traversal(root, steps) if !bound.contains(&&root) => {
                let unknown =
                    || Expr::call(expr.at, "unknown", vec![Expr::text(expr.at, expr.to_string())]);
                self.named(file, &root, &steps, expr.at)
                    .map_or_else(unknown, |(it, rest)| followed(it, rest, expr.at))
            }
            ExprKind::Call(ref call) => {
                match self.function(file, &call.name, &call.arguments, expr.at) {
                    Some(it) => followed(it, &[], expr.at),
                    None => own,
                }
            }
            ExprKind::Access(base, steps) if matches!(base.kind, ExprKind::Traversal(..)) => {
                followed(*base, &steps, expr.at)
            }
            _ => own,
        }
    }

    fn named<'s>(
        &mut self,
        file: FileIndex,
        root: &str,
        steps: &'s [Step],
        at: Anchor,
    ) -> Option<(Expr, &'s [Step])> {
        let head = self.files[file].head;
        match (root, split_name(steps)) {
            ("local", Some((name, rest))) => Some((
                traversal(at, "local", &[&format!("{}local.{name}", self.files[file].prefix)]),
                rest,
            )),
            ("local", None) => Some((self.member(file, "locals")?, steps)),
            ("values", _) => Some((self.files[head].values.clone()?, steps)),
            ("dependency", Some((label, rest))) => {
                Some((self.dependency(head, label, true)?, rest))
            }
            ("dependency", None) => Some((self.member(head, "dependency")?, steps)),
            ("feature", Some((name, rest))) => {
                let (owner, block) = self
                    .written(head, "feature")
                    .into_iter()
                    .rfind(|it| it.1.labels.first() == Some(name))?;
                let default = self.lower(owner, block.body.value("default")?);
                Some((
                    self.variable(&format!("feature.{name}"), block.header, default)?,
                    split_name(rest)?.1,
                ))
            }
            ("include", label) => {
                let includes = &self.files[head].includes;
                let labelled = label.and_then(|(name, rest)| {
                    Some((includes.iter().find(|it| it.label == *name)?, rest))
                });
                let (include, rest) = labelled
                    .or_else(|| Some((includes.iter().find(|it| it.label.is_empty())?, steps)))?;
                let file = include.file;
                // A part alone keeps the rest of the file from seeming to be needed.
                let part = split_name(rest)
                    .and_then(|(name, rest)| Some((self.member(file, name)?, rest)));
                Some(part.unwrap_or_else(|| (self.whole(file), rest)))
            }
            _ => None,
        }
    }

    /// For what the environment or a flag may set. `None` unless the default is a constant, and the
    /// same wherever it is written.
    pub fn variable(&mut self, name: &str, at: Anchor, default: Expr) -> Option<Expr> {
        let key = Key::named(Kind::Variable, name);
        hcl_deps_eval::constant(&default).is_literal().then_some(())?;
        match self.items.iter().find(|it| it.key == key) {
            Some(known) => {
                (known.body().value("default")?.to_string() == default.to_string()).then_some(())?
            }
            None => self.items.push(item(key, at, vec![("default", default)])),
        }
        Some(traversal(at, "var", &[name]))
    }

    /// A reference to a file as `read_terragrunt_config` gives it.
    pub fn whole(&mut self, file: FileIndex) -> Expr {
        let (name, at) =
            (format!("{}all.settings", self.files[file].prefix), self.files[file].top(0));
        self.reference(&name).unwrap_or_else(|| {
            let of_file = |(it, _): (FileIndex, bool)| {
                self.files[it].source.lowered.other_blocks.iter().map(name_of).cloned()
            };
            let mut names = Vec::from_iter(
                self.family(file)
                    .into_iter()
                    .flat_map(of_file)
                    .chain(["locals".into(), "inputs".into()]),
            );
            names.sort();
            names.dedup();
            let members = Vec::from_iter(
                names.into_iter().filter_map(|it| Some((it.clone(), self.member(file, &it)?))),
            );
            self.define(&name, at, object(at, members), None)
        })
    }

    fn member(&mut self, file: FileIndex, name: &str) -> Option<Expr> {
        let (written, at) = (self.written(file, name), self.files[file].top(1));
        let prefix = self.files[file].prefix.clone();
        Some(match name {
            "include" => return None,
            "locals" => {
                let own =
                    written.iter().filter(|it| it.0 == file).flat_map(|it| &it.1.body.attributes);
                let own = own.filter_map(|it| {
                    Some((it.name.clone(), self.reference(&format!("{prefix}local.{}", it.name))?))
                });
                let all = object(at, Vec::from_iter(own));
                self.define(&format!("{prefix}all.locals"), at, all, None)
            }
            "inputs" => self.all_inputs(file),
            _ if written.last()?.1.kind.is_empty() || written.last()?.1.labels.is_empty() => {
                self.held(written.last()?.0, &written.last()?.1)
            }
            _ => {
                let labelled = written.iter().filter_map(|(owner, block)| {
                    let (label, head) = (block.labels.first()?, self.files[file].head);
                    let value = if name == "dependency" {
                        self.dependency(head, label, false)?
                    } else {
                        self.held(*owner, block)
                    };
                    Some((label.clone(), value))
                });
                object(at, Vec::from_iter(labelled))
            }
        })
    }
}
