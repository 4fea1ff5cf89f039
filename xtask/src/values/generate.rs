//! Makes one expression from a seed, out of the forms in `forms.txt` and `leaves.txt`.

use std::sync::LazyLock;

use super::Case;
use crate::differential::Dice;

const MAX_DEPTH: u32 = 4;
const OPERANDS_PER_MISFIT: usize = 400;
const PRIMITIVES: &[&str] = &["text", "text", "text", "number", "bool"];

static FORMS: LazyLock<Vec<Form>> = LazyLock::new(|| forms(include_str!("forms.txt")));
static LEAVES: LazyLock<Vec<Form>> = LazyLock::new(|| forms(include_str!("leaves.txt")));

struct Form {
    weight: usize,
    gives: &'static str,
    text: &'static str,
}

fn forms(table: &'static str) -> Vec<Form> {
    let form = |line: &'static str| {
        let (weight, rest) = line.split_once(' ')?;
        let (gives, text) = rest.split_once(": ")?;
        Some(Form { weight: weight.parse().ok()?, gives, text })
    };
    super::rows(table).map(|line| form(line).expect("a weight, a type and a text")).collect()
}

impl Form {
    /// What `E` stands for, if the form can give this type.
    fn element<'a>(&self, wanted: &'a str) -> Option<&'a str> {
        match self.gives.strip_suffix('E') {
            Some(outer) => wanted.strip_prefix(outer),
            None => (self.gives == wanted).then_some(""),
        }
    }
}

struct Generator {
    dice: Dice,
    /// The loop variables in sight, with their types.
    variables: Vec<(String, String)>,
    /// Every expression so far that can stand alone.
    parts: Vec<String>,
}

/// The case, and the smaller ones within it.
pub fn case(seed: u64) -> (Case, Vec<Case>) {
    let mut generator = Generator { dice: Dice::new(seed), variables: vec![], parts: vec![] };
    let wanted = generator.any_type(2);
    let constraint = generator.dice.chance(12).then(|| generator.constraint(&wanted));
    let depth = generator.dice.within(1..=if constraint.is_some() { 2 } else { MAX_DEPTH });
    let expression = generator.expression(&wanted, depth);
    let parts = generator.parts.into_iter().map(|expression| Case { expression, constraint: None });
    (Case { expression, constraint }, parts.collect())
}

impl Generator {
    fn any_type(&self, depth: u32) -> String {
        match self.dice.below(20) {
            0 => "record".to_owned(),
            1..=8 if depth > 0 => {
                let outer = self.dice.pick(&["list", "list", "list", "map", "map", "set"]);
                format!("{outer} {}", self.any_type(depth - 1))
            }
            _ => self.dice.pick(PRIMITIVES).to_owned(),
        }
    }

    /// A variable's type that most values of `given` convert to.
    fn constraint(&self, given: &str) -> String {
        let choose = |choices: &[&str]| self.dice.pick(choices).to_owned();
        match given.split_once(' ') {
            _ if self.dice.chance(10) => "any".to_owned(),
            Some(("map", element)) if self.dice.chance(50) => {
                let (a, b) = (self.constraint(element), self.constraint(element));
                let extra = choose(&["optional(number, 7)", "optional(set(string), [2, 1])"]);
                format!("object({{ a = optional({a}), b = optional({b}), c2 = {extra} }})")
            }
            Some(("map", element)) => format!("map({})", self.constraint(element)),
            Some(("list", element)) if self.dice.chance(10) => {
                format!("tuple([{}, {}])", self.constraint(element), self.constraint(element))
            }
            Some((_, element)) => {
                format!("{}({})", choose(&["list", "set"]), self.constraint(element))
            }
            None if given == "record" => format!(
                "object({{ name = {}, size = {}, zones = {}, more = {} }})",
                choose(&["string", "optional(string, \"none\")"]),
                self.constraint("number"),
                self.constraint("list text"),
                choose(&[
                    "optional(bool)",
                    "optional(map(string), { a = 1 })",
                    "optional(object({ port = optional(number, 80) }), {})",
                    "optional(list(object({ on = optional(string, true) })), [{}, { on = null }])",
                ]),
            ),
            None if given == "text" => "string".to_owned(),
            None => choose(&[given, "string"]),
        }
    }

    fn expression(&mut self, wanted: &str, depth: u32) -> String {
        let is_leaf = depth == 0;
        if self.dice.chance(if is_leaf { 70 } else { 25 })
            && let Some(variable) = self.variable(wanted)
        {
            return variable;
        }
        let table = if is_leaf { &LEAVES } else { &FORMS };
        let fitting = table.iter().filter_map(|form| Some((form, form.element(wanted)?)));
        let weighted = fitting.flat_map(|fit| std::iter::repeat_n(fit, fit.0.weight));
        let (form, element) = self.dice.one_of(weighted).expect("every type has a form");
        let text = self.filled(form, element, depth);
        if self.variables.is_empty() {
            self.parts.push(text.clone());
        }
        text
    }

    /// Now and then null or of another type, which is mostly an error.
    fn operand(&mut self, wanted: &str, depth: u32) -> String {
        match self.dice.below(OPERANDS_PER_MISFIT) {
            0 if self.dice.chance(40) => "null".to_owned(),
            0 => self.expression(&self.any_type(1), 0),
            _ => self.expression(wanted, depth),
        }
    }

    fn variable(&self, wanted: &str) -> Option<String> {
        let attributes = [("text", "name"), ("number", "size"), ("bool", "on")];
        let attribute = attributes.iter().find(|(type_of, _)| *type_of == wanted);
        self.dice.one_of(self.variables.iter().filter_map(|(name, type_of)| match attribute {
            Some((_, attribute)) if type_of == "record" => Some(format!("{name}.{attribute}")),
            _ => (type_of == wanted).then(|| name.clone()),
        }))
    }

    fn filled(&mut self, form: &Form, element: &str, depth: u32) -> String {
        let (x, p, q) = (self.any_type(1), self.dice.pick(PRIMITIVES), self.dice.pick(PRIMITIVES));
        let resolved = |hole: &str| {
            hole.replace('E', element).replace('X', &x).replace('P', p).replace('Q', q)
        };
        let (mut text, mut declared, outer) = (String::new(), Vec::new(), self.variables.len());
        for (index, piece) in form.text.split('`').enumerate() {
            if index % 2 == 0 {
                text += piece;
            } else if piece.contains('|') {
                text += self.dice.pick(&Vec::from_iter(piece.split('|')));
            } else if let Some(type_of) = piece.strip_prefix('+') {
                let name = format!("v{}", outer + declared.len());
                text += &name;
                declared.push((name, resolved(type_of)));
            } else {
                self.variables.extend(declared.iter().filter(|_| piece.starts_with('!')).cloned());
                // Most operands are small, as in real code.
                let below = if self.dice.chance(55) { depth.saturating_sub(1) } else { 0 };
                let inner = self.operand(&resolved(piece.trim_start_matches('!')), below);
                let is_followed = form.text.split('`').nth(index + 1).unwrap_or_default();
                // A step after a splat would apply to each element, and `1.a` does not parse.
                let needs_brackets = is_followed.starts_with(['.', '['])
                    && (inner.contains('*') || !inner.ends_with([')', ']', '}']));
                text += &if needs_brackets { format!("({inner})") } else { inner };
                self.variables.truncate(outer);
            }
        }
        text
    }
}
