//! What a file says, as owned data that outlives its syntax tree.

use std::ops::Range;
use std::sync::Arc;

pub type Name = smol_str::SmolStr;

/// Chosen by the caller, and stamped on every span so that a span alone is a location.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct FileId(pub u32);

/// Byte offsets into a file's text, which has no byte order mark.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Span {
    pub file: FileId,
    pub start: u32,
    pub end: u32,
}

impl Span {
    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    /// Includes the end, where a cursor rests after a word.
    pub fn touches(self, offset: u32) -> bool {
        (self.start..=self.end).contains(&offset)
    }

    pub fn contains(self, other: Span) -> bool {
        self.file == other.file && self.start <= other.start && other.end <= self.end
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct FileFacts {
    /// Top-level blocks, in source order.
    pub blocks: Vec<Arc<Block>>,
    /// In source order.
    pub comments: Vec<Span>,
    pub problems: Vec<Problem>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Problem {
    pub kind: ProblemKind,
    pub span: Span,
    /// Names the cause and says what was left out. Holds no line numbers.
    pub message: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ProblemKind {
    Syntax,
    /// The file is past a stated limit on size, nesting or parse time.
    Limit,
    /// The file could not be read as UTF-8 text.
    Unreadable,
}

/// `At` is how the tree tells where its parts are: by [`Span`] as parsed, and by
/// [`Anchor`](crate::Anchor) for the analysis.
#[derive(Clone, Debug, PartialEq)]
pub struct Block<At = Span> {
    pub kind: Name,
    pub labels: Box<[Name]>,
    /// From the keyword to the closing brace.
    pub at: At,
    /// From the keyword to the last label.
    pub header: At,
    /// From the opening brace to the closing one, both included.
    pub braces: At,
    pub body: Body<At>,
    /// The block holds a syntax error, so its body may lack parts.
    pub damaged: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Body<At = Span> {
    pub attributes: Box<[Attribute<At>]>,
    pub blocks: Box<[Block<At>]>,
}

impl<At> Default for Body<At> {
    fn default() -> Self {
        Self { attributes: Box::default(), blocks: Box::default() }
    }
}

impl<At> Body<At> {
    pub fn attribute(&self, name: &str) -> Option<&Attribute<At>> {
        self.attributes.iter().find(|attribute| attribute.name == name)
    }

    pub fn value(&self, name: &str) -> Option<&Expr<At>> {
        self.attribute(name).map(|attribute| &attribute.value)
    }

    /// Whether the value of an attribute passes `test`, here or in a nested block.
    pub fn any_value(&self, test: &impl Fn(&Expr<At>) -> bool) -> bool {
        self.attributes.iter().any(|attribute| test(&attribute.value))
            || self.blocks.iter().any(|block| block.body.any_value(test))
    }

    pub fn blocks_of<'a>(&'a self, kind: &'a str) -> impl Iterator<Item = &'a Block<At>> {
        self.blocks.iter().filter(move |block| block.kind == kind)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Attribute<At = Span> {
    pub name: Name,
    /// From the name to the end of the value.
    pub at: At,
    pub value: Expr<At>,
}

/// Parentheses leave no node: they only widen the span of what they enclose.
#[derive(Clone, Debug, PartialEq)]
pub struct Expr<At = Span> {
    pub at: At,
    pub kind: ExprKind<At>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum ExprKind<At = Span> {
    Null,
    Bool(bool),
    Number(f64),
    /// A string or heredoc without interpolation, unescaped; also a bare object key.
    Text(Name),
    /// Literal parts and interpolations. One part alone is `"${x}"`, which keeps the type of `x`.
    /// `%{if}` becomes a conditional and `%{for}` a `for` expression, each followed by a text part.
    Template(Box<[Expr<At>]>),
    /// A bare name and the steps after it, such as `aws_vpc.main[0].id`.
    Traversal(Name, Box<[Step<At>]>),
    /// Steps after anything but a bare name, such as `values(x)[0]`.
    Access(Box<Expr<At>>, Box<[Step<At>]>),
    Call(Box<Call<At>>),
    Tuple(Box<[Expr<At>]>),
    /// Keys and values.
    Object(Box<[(Expr<At>, Expr<At>)]>),
    For(Box<For<At>>),
    /// The condition, then both arms.
    Conditional(Box<[Expr<At>; 3]>),
    Unary(UnaryOperator, Box<Expr<At>>),
    Binary(BinaryOperator, Box<[Expr<At>; 2]>),
    /// Text that did not parse, with the expressions that could be saved from it.
    /// Also a chain of operators past `limits::OPERATOR_DEPTH`, with all its operands.
    Invalid(Box<[Expr<At>]>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Step<At = Span> {
    /// The empty place at which this step ends.
    pub end: At,
    pub kind: StepKind<At>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum StepKind<At = Span> {
    Attribute(Name),
    /// `[key]`, or the legacy `.0`.
    Index(Box<Expr<At>>),
    /// `[*]`: every later step applies to each element.
    Splat,
    /// `.*`: only the attribute steps that follow at once apply to each element.
    AttributeSplat,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Call<At = Span> {
    /// Without spaces, such as `provider::aws::arn_parse`.
    pub name: Name,
    pub arguments: Box<[Expr<At>]>,
    /// The last argument is followed by `...`.
    pub expands_last: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct For<At = Span> {
    pub key_name: Option<Name>,
    pub value_name: Name,
    pub collection: Expr<At>,
    /// Present when the result is an object.
    pub key: Option<Expr<At>>,
    pub value: Expr<At>,
    pub condition: Option<Expr<At>>,
    /// The value is followed by `...`.
    pub groups: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum UnaryOperator {
    Not,
    Negate,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BinaryOperator {
    Or,
    And,
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    Add,
    Subtract,
    Multiply,
    Divide,
    Modulo,
}

impl BinaryOperator {
    /// In the order of the variants.
    const SIGNS: [(&str, Self); 13] = [
        ("||", Self::Or),
        ("&&", Self::And),
        ("==", Self::Equal),
        ("!=", Self::NotEqual),
        ("<", Self::Less),
        ("<=", Self::LessOrEqual),
        (">", Self::Greater),
        (">=", Self::GreaterOrEqual),
        ("+", Self::Add),
        ("-", Self::Subtract),
        ("*", Self::Multiply),
        ("/", Self::Divide),
        ("%", Self::Modulo),
    ];

    pub(crate) fn written_as(sign: &str) -> Option<Self> {
        Self::SIGNS.iter().find(|(own, _)| *own == sign).map(|&(_, operator)| operator)
    }

    pub(crate) fn sign(self) -> &'static str {
        Self::SIGNS[self as usize].0
    }
}

impl<At> Expr<At> {
    pub fn as_text(&self) -> Option<&Name> {
        match &self.kind {
            ExprKind::Text(text) => Some(text),
            _ => None,
        }
    }

    /// The elements of a tuple; none for any other expression.
    pub fn elements(&self) -> &[Expr<At>] {
        match &self.kind {
            ExprKind::Tuple(elements) => elements,
            _ => &[],
        }
    }

    /// Whether it or any expression within it passes `test`.
    pub fn any(&self, test: &impl Fn(&Self) -> bool) -> bool {
        test(self) || self.any_child(|child| child.any(test))
    }

    pub fn any_child(&self, test: impl Fn(&Self) -> bool) -> bool {
        let mut found = false;
        self.for_each_child(&mut |child| found = found || test(child));
        found
    }

    /// Visits the direct subexpressions in source order.
    pub fn for_each_child<'a>(&'a self, visit: &mut impl FnMut(&'a Expr<At>)) {
        let keys = |steps: &'a [Step<At>]| steps.iter().filter_map(Step::key);
        match &self.kind {
            ExprKind::Null | ExprKind::Bool(_) | ExprKind::Number(_) | ExprKind::Text(_) => {}
            ExprKind::Template(parts) | ExprKind::Tuple(parts) | ExprKind::Invalid(parts) => {
                parts.iter().for_each(visit);
            }
            ExprKind::Traversal(_, steps) => keys(steps).for_each(visit),
            ExprKind::Access(base, steps) => {
                visit(base);
                keys(steps).for_each(visit);
            }
            ExprKind::Call(call) => call.arguments.iter().for_each(visit),
            ExprKind::Object(items) => items.iter().flat_map(|(k, v)| [k, v]).for_each(visit),
            ExprKind::For(each) => {
                visit(&each.collection);
                each.key.iter().chain([&each.value]).chain(&each.condition).for_each(visit);
            }
            ExprKind::Conditional(parts) => parts.iter().for_each(visit),
            ExprKind::Unary(_, operand) => visit(operand),
            ExprKind::Binary(_, operands) => operands.iter().for_each(visit),
        }
    }
}

impl<At: Copy> Expr<At> {
    /// A copy with each direct subexpression replaced.
    pub fn map_children(&self, change: &mut impl FnMut(&Self) -> Self) -> Self {
        let kind = match &self.kind {
            ExprKind::Null | ExprKind::Bool(_) | ExprKind::Number(_) | ExprKind::Text(_) => {
                self.kind.clone()
            }
            ExprKind::Template(parts) => ExprKind::Template(parts.iter().map(change).collect()),
            ExprKind::Tuple(parts) => ExprKind::Tuple(parts.iter().map(change).collect()),
            ExprKind::Invalid(parts) => ExprKind::Invalid(parts.iter().map(change).collect()),
            ExprKind::Traversal(root, steps) => ExprKind::Traversal(
                root.clone(),
                steps.iter().map(|it| it.map_key(change)).collect(),
            ),
            ExprKind::Access(base, steps) => ExprKind::Access(
                change(base).into(),
                steps.iter().map(|it| it.map_key(change)).collect(),
            ),
            ExprKind::Call(call) => {
                let (name, arguments) =
                    (call.name.clone(), call.arguments.iter().map(change).collect());
                ExprKind::Call(Call { name, arguments, expands_last: call.expands_last }.into())
            }
            ExprKind::Object(items) => {
                ExprKind::Object(items.iter().map(|(key, it)| (change(key), change(it))).collect())
            }
            ExprKind::For(each) => ExprKind::For(Box::new(For {
                key_name: each.key_name.clone(),
                value_name: each.value_name.clone(),
                collection: change(&each.collection),
                key: each.key.as_ref().map(&mut *change),
                value: change(&each.value),
                condition: each.condition.as_ref().map(change),
                groups: each.groups,
            })),
            ExprKind::Conditional(parts) => {
                ExprKind::Conditional(parts.each_ref().map(change).into())
            }
            ExprKind::Unary(operator, one) => ExprKind::Unary(*operator, change(one).into()),
            ExprKind::Binary(operator, both) => {
                ExprKind::Binary(*operator, both.each_ref().map(change).into())
            }
        };
        Self { at: self.at, kind }
    }

    pub fn text(at: At, text: impl Into<Name>) -> Self {
        Self { at, kind: ExprKind::Text(text.into()) }
    }

    pub fn call(at: At, name: &str, arguments: Vec<Self>) -> Self {
        let call = Call { name: name.into(), arguments: arguments.into(), expands_last: false };
        Self { at, kind: ExprKind::Call(call.into()) }
    }
}

impl<At: Copy> Step<At> {
    fn map_key(&self, change: &mut impl FnMut(&Expr<At>) -> Expr<At>) -> Self {
        let index = self.key().map(|key| StepKind::Index(change(key).into()));
        Self { end: self.end, kind: index.unwrap_or_else(|| self.kind.clone()) }
    }
}

impl<At> Step<At> {
    pub fn attribute(&self) -> Option<&Name> {
        match &self.kind {
            StepKind::Attribute(name) => Some(name),
            _ => None,
        }
    }

    /// Of `.name` or `["name"]`.
    pub fn name(&self) -> Option<&Name> {
        self.attribute().or_else(|| self.key()?.as_text())
    }

    pub fn is_splat(&self) -> bool {
        matches!(self.kind, StepKind::Splat | StepKind::AttributeSplat)
    }

    pub fn key(&self) -> Option<&Expr<At>> {
        match &self.kind {
            StepKind::Index(key) => Some(key),
            _ => None,
        }
    }
}
