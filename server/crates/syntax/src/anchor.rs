//! Positions that an edit elsewhere does not move.
//!
//! A [`Span`] counts bytes, so one typed comment changes every span below it. An [`Anchor`] names
//! the same place by the route to it, such as "the second element of `depends_on` in
//! `module "app"`". Two versions of a block that differ only in comments and layout are therefore
//! equal, and so is every result that was computed from them. Only output needs bytes, and gets
//! them from the file's [`SourceMap`].

use rustc_hash::FxHashMap;

use crate::{
    Attribute, Block, Body, Call, Expr, ExprKind, FileFacts, FileId, For, Span, Step, StepKind,
};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Anchor {
    pub file: FileId,
    route: Route,
}

impl Anchor {
    /// The place of a file's problem, by its index.
    pub fn of_problem(file: FileId, index: usize) -> Self {
        Self { file, route: Route::PROBLEMS.child(index) }
    }

    /// For the anchor of an attribute, the place of its name alone.
    pub fn name(self) -> Self {
        Self { route: self.route.child(Route::NAME), ..self }
    }
}

/// A hash of the names and indexes that lead from the top of a file to one place.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
struct Route(u64);

impl Route {
    const TOP: Self = Self(1);
    const PROBLEMS: Self = Self(2);
    /// Indexes that no real child has.
    const NAME: usize = usize::MAX;
    const BRACES: usize = usize::MAX - 1;
    const VALUE: usize = usize::MAX - 2;

    /// The mixing step of SplitMix64, so that routes do not collide by their regularity.
    fn child(self, index: usize) -> Self {
        let mut bits = (self.0 ^ index as u64).wrapping_add(0x9e37_79b9_7f4a_7c15);
        bits = (bits ^ (bits >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        bits = (bits ^ (bits >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        Self(bits ^ (bits >> 31))
    }

    fn named(self, name: &str) -> Self {
        use std::hash::BuildHasher;
        self.child(rustc_hash::FxBuildHasher.hash_one(name) as usize)
    }
}

/// Where each anchor of one version of a file is. Sorted by route.
#[derive(Debug)]
pub struct SourceMap(Box<[(Route, [u32; 2])]>);

impl SourceMap {
    /// `None` for an anchor from a version of the file that says something else.
    pub fn span(&self, anchor: Anchor) -> Option<Span> {
        let [start, end] = self.0[self.0.binary_search_by_key(&anchor.route, |it| it.0).ok()?].1;
        Some(Span { file: anchor.file, start, end })
    }
}

/// The blocks of a text with anchors into `file` in place of spans, and the way back.
pub fn anchored(file: FileId, facts: &FileFacts) -> (Vec<Block<Anchor>>, SourceMap) {
    let mut copier = Copier { file, ..Copier::default() };
    let blocks = facts.blocks.iter().map(|block| copier.block(block, Route::TOP)).collect();
    for (index, problem) in facts.problems.iter().enumerate() {
        copier.place(problem.span, Route::PROBLEMS.child(index));
    }
    copier.spans.sort_unstable_by_key(|it| it.0);
    (blocks, SourceMap(copier.spans.as_slice().into()))
}

impl Expr {
    /// For an expression that stands alone, such as the value of a variable in a `.tfvars` file.
    pub fn anchored(&self) -> Expr<Anchor> {
        Copier { file: self.at.file, ..Copier::default() }.expr(self, Route::TOP)
    }
}

/// Copies a tree, and notes the span that each anchor in the copy stands for.
#[derive(Default)]
struct Copier {
    file: FileId,
    spans: Vec<(Route, [u32; 2])>,
    /// How often each name has been met, since blocks such as `locals` repeat.
    repeats: FxHashMap<Route, usize>,
}

impl Copier {
    fn place(&mut self, span: Span, route: Route) -> Anchor {
        self.spans.push((route, [span.start, span.end]));
        Anchor { file: self.file, route }
    }

    fn distinct(&mut self, route: Route) -> Route {
        let repeats = self.repeats.entry(route).or_default();
        *repeats += 1;
        route.child(*repeats)
    }

    fn block(&mut self, block: &Block, outer: Route) -> Block<Anchor> {
        let named = block.labels.iter().fold(outer.named(&block.kind), |r, label| r.named(label));
        let route = self.distinct(named);
        let attributes = block.body.attributes.iter().map(|a| self.attribute(a, route)).collect();
        let blocks = block.body.blocks.iter().map(|nested| self.block(nested, route)).collect();
        Block {
            kind: block.kind.clone(),
            labels: block.labels.clone(),
            at: self.place(block.at, route),
            header: self.place(block.header, route.child(Route::NAME)),
            braces: self.place(block.braces, route.child(Route::BRACES)),
            body: Body { attributes, blocks },
            damaged: block.damaged,
        }
    }

    fn attribute(&mut self, attribute: &Attribute, outer: Route) -> Attribute<Anchor> {
        let route = self.distinct(outer.named(&attribute.name));
        let end = (attribute.at.start + attribute.name.len() as u32).min(attribute.at.end);
        self.place(Span { end, ..attribute.at }, route.child(Route::NAME));
        Attribute {
            name: attribute.name.clone(),
            at: self.place(attribute.at, route),
            value: self.expr(&attribute.value, route.child(Route::VALUE)),
        }
    }

    fn expr(&mut self, expr: &Expr, route: Route) -> Expr<Anchor> {
        let at = self.place(expr.at, route);
        // Literals are counted apart, so that typing one before a reference does not move that.
        let mut counts = [0, 1];
        let mut child = |child: &Expr| {
            use ExprKind::{Bool, Null, Number, Text};
            let count = &mut counts
                [usize::from(matches!(child.kind, Null | Bool(_) | Number(_) | Text(_)))];
            *count += 2;
            self.expr(child, route.child(*count))
        };
        let kind = match &expr.kind {
            ExprKind::Null => ExprKind::Null,
            ExprKind::Bool(truth) => ExprKind::Bool(*truth),
            ExprKind::Number(number) => ExprKind::Number(*number),
            ExprKind::Text(text) => ExprKind::Text(text.clone()),
            ExprKind::Template(parts) => ExprKind::Template(parts.iter().map(child).collect()),
            ExprKind::Tuple(parts) => ExprKind::Tuple(parts.iter().map(child).collect()),
            ExprKind::Invalid(parts) => ExprKind::Invalid(parts.iter().map(child).collect()),
            ExprKind::Traversal(root, steps) => {
                ExprKind::Traversal(root.clone(), self.steps(steps, route))
            }
            ExprKind::Access(base, steps) => {
                ExprKind::Access(Box::new(child(base)), self.steps(steps, route))
            }
            ExprKind::Call(call) => ExprKind::Call(Box::new(Call {
                name: call.name.clone(),
                arguments: call.arguments.iter().map(child).collect(),
                expands_last: call.expands_last,
            })),
            ExprKind::Object(items) => {
                ExprKind::Object(items.iter().map(|(k, v)| (child(k), child(v))).collect())
            }
            ExprKind::For(each) => ExprKind::For(Box::new(For {
                key_name: each.key_name.clone(),
                value_name: each.value_name.clone(),
                collection: child(&each.collection),
                key: each.key.as_ref().map(&mut child),
                value: child(&each.value),
                condition: each.condition.as_ref().map(child),
                groups: each.groups,
            })),
            ExprKind::Conditional(parts) => {
                ExprKind::Conditional(Box::new(parts.each_ref().map(child)))
            }
            ExprKind::Unary(operator, operand) => {
                ExprKind::Unary(*operator, Box::new(child(operand)))
            }
            ExprKind::Binary(operator, operands) => {
                ExprKind::Binary(*operator, Box::new(operands.each_ref().map(child)))
            }
        };
        Expr { at, kind }
    }

    fn steps(&mut self, steps: &[Step], outer: Route) -> Box<[Step<Anchor>]> {
        let outer = outer.child(Route::BRACES);
        let step = |(index, step): (usize, &Step)| {
            let route = outer.child(index);
            let kind = match &step.kind {
                StepKind::Attribute(name) => StepKind::Attribute(name.clone()),
                StepKind::Index(key) => {
                    StepKind::Index(Box::new(self.expr(key, route.child(Route::VALUE))))
                }
                StepKind::Splat => StepKind::Splat,
                StepKind::AttributeSplat => StepKind::AttributeSplat,
            };
            Step { end: self.place(step.end, route), kind }
        };
        steps.iter().enumerate().map(step).collect()
    }
}
