//! Evaluates expressions.

mod attempts;
mod calls;
mod conditional;
mod constraint;
mod held;
mod loops;
mod naming;
mod template;

use std::sync::Arc;

use hcl_deps_syntax::{Anchor, ExprKind, Name, StepKind};

use crate::{Expr, Form, Listed, NodeKey, Shape, Step, Type, UnknownCause, Value, operators};
use attempts::Risks;
pub use held::held_value;

/// The work that one evaluator may do, in about one unit for each expression or element. What lies
/// beyond is not known to us.
const MAX_WORK: u32 = 2_000_000;

/// What the names in an expression stand for.
pub trait Names {
    /// The value of the block that a traversal starts with, and the steps that remain.
    fn resolve<'e>(&mut self, traversal: &'e Expr) -> Option<(Value, &'e [Step])>;

    /// The text of a file, by a path as `file()` takes it.
    fn file(&mut self, path: &str) -> Option<Arc<str>>;

    /// What `fileset` gives, where that is known.
    fn files(&mut self, _folder: &str, _pattern: &str) -> Option<Vec<String>> {
        None
    }

    /// A function reads a file whose path we do not know.
    fn note_unknown_file(&mut self) {}

    /// Whether files that give no text are not those of the applied version.
    fn has_other_files(&self) -> bool {
        false
    }
}

/// No names and no files.
impl Names for () {
    fn resolve<'e>(&mut self, _: &'e Expr) -> Option<(Value, &'e [Step])> {
        None
    }

    fn file(&mut self, _: &str) -> Option<Arc<str>> {
        None
    }
}

/// Whether it reads what its first argument names.
pub fn is_file_function(name: &str) -> bool {
    name.starts_with("file") || matches!(name, "templatefile" | "read_tfvars_file")
}

/// The value of an expression that refers to nothing, such as a default.
pub fn constant(expr: &Expr) -> Value {
    Evaluator::new(()).evaluate(expr).settled()
}

pub struct Evaluator<N> {
    pub names: N,
    /// `each`, `count`, and the variables of enclosing loops, innermost last.
    bound: Vec<(Name, Value)>,
    loops: Vec<Loop>,
    risks: Risks,
    /// Within `try` or `can`. Elsewhere an error ends the plan, so it is not worth looking for.
    catches_errors: bool,
    /// How many times the enclosing loops evaluate the current expression.
    repeats: usize,
    work: u32,
    /// The template files that were parsed, by their text.
    templates: Vec<(Arc<str>, Option<Arc<Expr>>)>,
    /// Within a template file, only its variables are in sight.
    is_in_template: bool,
    /// If results get symbols: the values of the parts of the expressions under way.
    operands: Option<Vec<(Anchor, Value)>>,
}

/// A `for` expression or a `dynamic` block.
struct Loop {
    /// Where its names start in `bound`.
    first_name: usize,
    /// The repeated blocks that it goes through, or picks from by its own variables.
    follows: Vec<NodeKey>,
}

impl<N: Names> Evaluator<N> {
    pub fn new(names: N) -> Self {
        let (bound, loops, risks, catches_errors, templates, is_in_template) = Default::default();
        Self {
            names,
            bound,
            loops,
            risks,
            catches_errors,
            repeats: 1,
            work: 0,
            templates,
            is_in_template,
            operands: None,
        }
    }

    /// One that names whatever it cannot spell out, so that `Value::identity` can be trusted.
    pub fn with_symbols(names: N) -> Self {
        Self { operands: Some(Vec::new()), ..Self::new(names) }
    }

    /// Puts the `each` or `count` of an instance in sight, in place of any earlier one.
    pub fn bind(&mut self, binding: Option<(Name, Value)>) {
        self.bound.clear();
        self.bound.extend(binding);
        // A comparison has many more instances, so each brings some allowance of its own.
        if let Some(operands) = &mut self.operands {
            operands.clear();
            self.work = self.work.saturating_sub(MAX_WORK / 64);
        }
    }

    /// Runs `work` with one more name in sight.
    pub fn with<T>(&mut self, name: Name, value: Value, work: impl FnOnce(&mut Self) -> T) -> T {
        self.bound.push((name, value));
        let result = work(self);
        self.bound.pop();
        result
    }

    /// The resources of which a value that was just evaluated holds every instance.
    pub fn listed_by(&self, value: &Value) -> Vec<Listed> {
        value.listed(&Vec::from_iter(self.loops.iter().flat_map(|open| &open.follows).copied()))
    }

    /// False once the work is used up.
    fn spend(&mut self, work: u32) -> bool {
        self.work = self.work.saturating_add(work);
        self.work <= MAX_WORK
    }

    fn absorb(&mut self, mut value: Value) -> Value {
        if std::mem::take(&mut value.may_fail) {
            self.risks.add(&value);
        }
        value
    }

    pub fn evaluate(&mut self, expr: &Expr) -> Value {
        match self.operands.as_ref().map(Vec::len) {
            Some(first_operand) => {
                let value = self.computed(expr);
                self.named(expr, value, first_operand)
            }
            None => self.computed(expr),
        }
    }

    fn computed(&mut self, expr: &Expr) -> Value {
        let value = match &expr.kind {
            _ if !self.spend(1) => Value::not_known_to_us().failing_if(true),
            ExprKind::Null => Value::null(),
            ExprKind::Bool(truth) => Value::bool(*truth),
            ExprKind::Number(number) => Value::number(*number),
            ExprKind::Text(text) => Value::text(text.clone()),
            ExprKind::Template(parts) => self.template(parts),
            ExprKind::Traversal(root, steps) => self.traversal(expr, root, steps),
            ExprKind::Access(base, steps) => self.behind_known_gate(expr).unwrap_or_else(|| {
                let base = self.evaluate(base);
                self.steps(base, steps)
            }),
            ExprKind::Call(call) => self.call(call),
            ExprKind::Tuple(parts) => self.all(parts).map_or_else(Value::error, Value::tuple),
            ExprKind::Object(items) => self.object(items),
            ExprKind::For(each) => self.for_expression(each),
            ExprKind::Conditional(parts) => self.conditional(parts),
            ExprKind::Unary(operator, one) => operators::unary(*operator, &self.evaluate(one)),
            ExprKind::Binary(operator, both) => {
                let (left, right) = (self.evaluate(&both[0]), self.evaluate(&both[1]));
                self.spend(operators::cost(&left, &right) / 8);
                operators::binary(*operator, &left, &right)
            }
            // While a line is being typed, its references keep the warnings that they had.
            ExprKind::Invalid(parts) => {
                let cause = parts.iter().map(|part| self.evaluate(part).cause_within()).collect();
                Value::free().unknown_for(&cause).failing_if(true)
            }
        };
        self.absorb(value)
    }

    /// `None` if one is an error.
    fn all(&mut self, exprs: &[Expr]) -> Option<Vec<Value>> {
        exprs.iter().map(|expr| Some(self.evaluate(expr)).filter(|one| !one.is_error())).collect()
    }

    fn traversal(&mut self, expr: &Expr, root: &Name, steps: &[Step]) -> Value {
        let bound = self.bound.iter().rfind(|(name, _)| name == root);
        let found = match bound {
            Some((_, value)) => Some((value.clone(), steps)),
            None if self.is_in_template => None,
            None => self.names.resolve(expr),
        };
        match found {
            Some((value, rest)) => {
                let value = self.absorb(value);
                self.steps(value, rest)
            }
            None if self.is_in_template => Value::error(),
            None if self.operands.is_some() => {
                Value::free().failing_if(true).with_symbol(expr.to_string())
            }
            None => Value::free().failing_if(true),
        }
    }

    fn steps(&mut self, mut value: Value, mut steps: &[Step]) -> Value {
        while let ([step, rest @ ..], false) = (steps, value.is_error()) {
            steps = rest;
            let next = match &step.kind {
                _ if !self.spend(1) => return Value::not_known_to_us().failing_if(true),
                StepKind::Attribute(name) if self.operands.is_some() => value.named_attribute(name),
                StepKind::Attribute(name) => value.attribute(name),
                StepKind::Index(key) => {
                    self.note_pick(&value, key);
                    let key = self.evaluate(key);
                    self.spend(if key.is_literal() { 0 } else { value.shape.breadth() / 8 });
                    match self.operands {
                        Some(_) => naming::picked(&value, &key, |one| one.index(&key)),
                        None => value.index(&key),
                    }
                }
                StepKind::Splat => self.splat(&value, std::mem::take(&mut steps)),
                StepKind::AttributeSplat => {
                    let count = steps.iter().take_while(|step| step.attribute().is_some()).count();
                    let (each, later) = steps.split_at(count);
                    steps = later;
                    self.splat(&value, each)
                }
            };
            value = self.absorb(next);
        }
        value
    }

    /// A splat treats what is no list as a list of one, and null as an empty one.
    fn splat(&mut self, source: &Value, each: &[Step]) -> Value {
        // Each splat is a level of recursion, and a traversal may be of any length.
        const MAX_SPLATS: usize = 16;
        let mut splats = each.iter().filter(|step| step.kind == StepKind::Splat);
        if splats.nth(MAX_SPLATS).is_some() || !self.spend(source.shape.breadth() / 4) {
            return Value::not_known_to_us().failing_if(true);
        }
        let lists = source.shape.alternatives().iter().map(|shape| {
            let mut step = |part: &Value| self.steps(source.owning(part.clone()), each);
            match shape {
                // A null list is an error, and any other null gives no elements.
                Shape::Null => Value::tuple(Vec::new()).failing_if(source.type_is_unsure),
                Shape::Collection(all) if !all.form.has_keys() => {
                    all.rebuilt(if all.form == Form::Tuple { all.form } else { Form::List }, step)
                }
                // Text has no attributes or elements, so only a null gets past a further step.
                Shape::AnyOf(_) if each.first().is_some_and(|next| !next.is_splat()) => {
                    Value::tuple(Vec::new()).failing_if(true)
                }
                Shape::Any | Shape::AnyOf(_) => Value::many(Form::Tuple, step(&Value::free())),
                single => match step(&single.clone().into()) {
                    only if only.is_error() => only,
                    only => Value::tuple(vec![only]),
                },
            }
        });
        let mut list = Value::either(lists).unknown_for(&source.cause);
        let may_be_list = |shape: &Shape| match shape {
            Shape::Collection(all) => !all.form.has_keys(),
            shape => matches!(shape, Shape::Any | Shape::Null),
        };
        // A plan may know that an unknown text or object is not null, and so is a list of one.
        if source.cause.is_unknown() && !source.shape.alternatives().iter().any(may_be_list) {
            list = list.with_unknown_elements();
        }
        list.type_is_unsure |= source.type_is_unsure;
        if list.shape.collection().is_none_or(|all| all.len().is_none()) || source.has_events() {
            list.symbol.inherit(&source.symbol);
        }
        // `free[*].a` and `free[*].b` differ, though nothing in their shapes does.
        if source.symbol.is_named() && !matches!(source.shape, Shape::Collection(_)) {
            list.symbol.mix(Vec::from_iter(each.iter().map(Step::attribute)));
        }
        list.following(source.followed())
    }

    fn object(&mut self, items: &[(Expr, Expr)]) -> Value {
        const MAX_FREE_KEYS: usize = 8;
        let (mut fields, mut further) =
            (Vec::<(Name, Value)>::with_capacity(items.len()), Vec::new());
        let mut cause = UnknownCause::default();
        for (key, value) in items {
            let key = self.evaluate(key).converted(&Type::TEXT);
            let (key, value) = (self.absorb(key), self.evaluate(value));
            if key.is_error() || key.is_null() == Some(true) || value.is_error() {
                return Value::error();
            }
            cause.add(&key.cause);
            match key.shape {
                Shape::Text(name) => fields.push((name, value)),
                _ => {
                    // A later key that we cannot tell may replace an earlier one.
                    for (_, earlier) in fields.iter_mut().filter(|_| further.len() < MAX_FREE_KEYS)
                    {
                        let both = [std::mem::take(earlier), value.clone()];
                        *earlier = Value::chosen(both, &key.cause);
                    }
                    cause.is_beyond_us |= further.len() >= MAX_FREE_KEYS;
                    further.push(value);
                }
            }
        }
        let rest = (!further.is_empty()).then(|| Value::either(further));
        Value::keyed(Form::Object, fields, rest).untyped_for(&cause)
    }
}
