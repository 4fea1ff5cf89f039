//! A value in a form that no longer depends on the variables and locals that it passed through.

use hcl_deps_syntax::{Anchor, Name};

use crate::graph::{NodeId, ScopeId};

const MAX_COMPARED_FIELDS: usize = 100;

#[derive(Clone, Debug, PartialEq)]
pub enum Term {
    Null,
    /// A string, number or bool.
    Text(String),
    /// The parts of a template, of which no two neighbours are texts.
    Join(Vec<Term>),
    /// The `each.key` or `count.index` of a block.
    Key(NodeId),
    /// A variable of the module in which evaluation stops.
    Input(NodeId),
    /// An attribute that the configuration does not set, with the keys of the instance.
    Attribute(NodeId, Name, Vec<Term>),
    /// What `merge` adds from an object that is not written out has an empty name.
    Object(Vec<(String, Term)>),
    List(Vec<Term>),
    /// A function, or `[]` for an element.
    Apply(Name, Vec<Term>),
    /// In this collection, the key of the element that has, at this path, this value.
    KeyWhere(Box<(Term, Vec<String>, Term)>),
    /// An expression that is not followed, with the keys of the instance that evaluates it.
    Opaque(ScopeId, Anchor, Vec<Term>),
}

/// From worst to best, so that the likeness of a whole is the least of its parts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Likeness {
    Differs,
    Unknown,
    Same,
}

impl Term {
    pub fn text(text: impl ToString) -> Self {
        Self::Text(text.to_string())
    }

    pub(crate) fn join(parts: impl IntoIterator<Item = Self>) -> Self {
        let mut joined: Vec<Self> = Vec::new();
        for part in parts.into_iter().flat_map(Self::into_parts) {
            match (joined.last_mut(), part) {
                (_, Self::Text(text)) if text.is_empty() => {}
                (Some(Self::Text(last)), Self::Text(text)) => last.push_str(&text),
                (_, part) => joined.push(part),
            }
        }
        match joined.len() {
            0 => Self::text(""),
            1 => joined.remove(0),
            _ => Self::Join(joined),
        }
    }

    pub(crate) fn into_parts(self) -> Vec<Self> {
        match self {
            Self::Join(parts) => parts,
            other => vec![other],
        }
    }

    /// The element or attribute at each of `steps` in turn.
    pub fn select(self, steps: &[Self]) -> Self {
        steps.iter().fold(self, |whole, step| {
            let known = match (&whole, step) {
                (Self::Object(items), Self::Text(name)) => entry(items, name),
                (Self::List(items), Self::Text(at)) => {
                    at.parse().ok().and_then(|at: usize| items.get(at))
                }
                _ => None,
            };
            known.cloned().unwrap_or_else(|| Self::Apply("[]".into(), vec![whole, step.clone()]))
        })
    }

    /// Visits itself and every term in it.
    pub(crate) fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Self)) {
        visit(self);
        match self {
            Self::Object(items) => items.iter().for_each(|(_, item)| item.walk(visit)),
            _ => self.operands().iter().for_each(|operand| operand.walk(visit)),
        }
    }

    /// Whether it, or a term in it, passes a test.
    pub fn any(&self, test: impl Fn(&Self) -> bool) -> bool {
        let mut found = false;
        self.walk(&mut |part| found = found || test(part));
        found
    }

    /// The `Name` of a map of tags.
    pub(crate) fn name_tag(&self) -> Option<&Self> {
        let Self::Object(tags) = self else { return None };
        tags.iter().rfind(|(tag, _)| tag == "Name").map(|(_, name)| name)
    }

    fn operands(&self) -> &[Self] {
        match self {
            Self::Join(all) | Self::List(all) | Self::Apply(_, all) => all,
            Self::Attribute(.., keys) | Self::Opaque(.., keys) => keys,
            _ => &[],
        }
    }

    fn has_head_of(&self, other: &Self) -> bool {
        let same = match (self, other) {
            (Self::Join(_), Self::Join(_)) | (Self::List(_), Self::List(_)) => true,
            (Self::Apply(a, _), Self::Apply(b, _)) => a == b,
            (Self::Attribute(a, x, _), Self::Attribute(b, y, _)) => (a, x) == (b, y),
            (Self::Opaque(a, x, _), Self::Opaque(b, y, _)) => (a, x) == (b, y),
            _ => self == other,
        };
        same && self.operands().len() == other.operands().len()
    }
}

/// Nothing where a later part that is not written out may hold the name too.
fn entry<'a>(items: &'a [(String, Term)], name: &str) -> Option<&'a Term> {
    let (key, value) = items.iter().rfind(|(key, _)| key == name || key.is_empty())?;
    (!key.is_empty()).then_some(value)
}

/// Compares what a lookup asks for with what a resource has, and learns which instance has it.
pub struct Unifier<'a> {
    /// The blocks whose keys are still to be found.
    pub open: &'a [NodeId],
    pub keys: Vec<(NodeId, Term)>,
    /// No other keys give the same value, as they may for `lower(each.key)`.
    pub(crate) has_unique_keys: bool,
}

impl<'a> Unifier<'a> {
    pub fn new(open: &'a [NodeId]) -> Self {
        Self { open, keys: Vec::new(), has_unique_keys: true }
    }

    pub fn compare(&mut self, sought: &Term, made: &Term) -> Likeness {
        match (sought, made) {
            (_, Term::Key(block)) if self.open.contains(block) => self.bind(*block, sought),
            (Term::Text(_) | Term::Join(_), Term::Text(_) | Term::Join(_)) => {
                self.texts(sought, made)
            }
            // No filter has so many conditions, and comparing them costs their square.
            (Term::Object(wanted), Term::Object(_)) if wanted.len() > MAX_COMPARED_FIELDS => {
                if sought == made {
                    Likeness::Same
                } else {
                    Likeness::Unknown
                }
            }
            (Term::Object(wanted), Term::Object(has)) => {
                let each = wanted.iter().map(|(name, value)| {
                    entry(has, name).map_or(Likeness::Unknown, |other| self.compare(value, other))
                });
                each.min().unwrap_or(Likeness::Same)
            }
            _ => self.values(sought, made),
        }
    }

    /// An instance that takes a value from its element, as in `each.value.name`, is found by that.
    fn values(&mut self, sought: &Term, made: &Term) -> Likeness {
        let likeness = self.operands(sought, made);
        let (mut path, mut part) = (Vec::new(), made);
        while let (Likeness::Unknown, Term::Apply(function, operands)) = (likeness, part) {
            match (function.as_str(), &operands[..]) {
                ("[]", [whole, Term::Text(name)]) => {
                    path.insert(0, name.clone());
                    part = whole;
                }
                ("[]", [whole, Term::Key(block)]) if self.open.contains(block) => {
                    let search = Box::new((whole.clone(), path, sought.clone()));
                    return self.bind(*block, &Term::KeyWhere(search));
                }
                _ => break,
            }
        }
        likeness
    }

    fn bind(&mut self, block: NodeId, key: &Term) -> Likeness {
        match self.keys.iter().find(|(bound, _)| *bound == block) {
            Some((_, known)) if known != key => return Likeness::Unknown,
            Some(_) => {}
            None => self.keys.push((block, key.clone())),
        }
        Likeness::Same
    }

    /// Different operands may still give the same value.
    fn operands(&mut self, sought: &Term, made: &Term) -> Likeness {
        let bound = self.keys.len();
        let mut pairs = sought.operands().iter().zip(made.operands());
        if sought.has_head_of(made) && pairs.all(|(a, b)| self.compare(a, b) == Likeness::Same) {
            let loses_key = matches!(made, Term::Apply(..) | Term::Opaque(..));
            self.has_unique_keys &= !loses_key || self.keys.len() == bound;
            return Likeness::Same;
        }
        self.keys.truncate(bound);
        Likeness::Unknown
    }

    fn texts(&mut self, sought: &Term, made: &Term) -> Likeness {
        let (mut a, mut b) = (sought.clone().into_parts(), made.clone().into_parts());
        let is_pattern =
            |part: &Term| matches!(part, Term::Text(text) if text.contains(['*', '?']));
        if a.iter().any(is_pattern) {
            return Likeness::Unknown;
        }
        if let (Term::Text(a), Term::Text(b)) = (sought, made) {
            // A DNS name may have a final dot, and many names ignore case.
            let is_alike = a.trim_end_matches('.').eq_ignore_ascii_case(b.trim_end_matches('.'));
            return match (a == b, is_alike) {
                (true, _) => Likeness::Same,
                (_, true) => Likeness::Unknown,
                _ => Likeness::Differs,
            };
        }
        let starts = strip_shared(a.first_mut(), b.first_mut(), false);
        if let Some(likeness) = starts.or_else(|| strip_shared(a.last_mut(), b.last_mut(), true)) {
            return likeness;
        }
        match (Term::join(a), Term::join(b)) {
            (a, b @ Term::Key(_)) => self.compare(&a, &b),
            (a, b) => self.values(&a, &b),
        }
    }
}

/// Removes the text that two parts start or end with. An answer if they disagree there.
fn strip_shared(a: Option<&mut Term>, b: Option<&mut Term>, at_end: bool) -> Option<Likeness> {
    let (Term::Text(a), Term::Text(b)) = (a?, b?) else { return None };
    let (short, long) = if a.len() <= b.len() { (a, b) } else { (b, a) };
    let rest = if at_end { long.strip_suffix(&**short) } else { long.strip_prefix(&**short) };
    let Some(rest) = rest else {
        let loose = |text: &str| text.trim_end_matches('.').to_lowercase();
        let (long, short) = (loose(long), loose(short));
        let overlap = |a: &str, b: &str| if at_end { a.ends_with(b) } else { a.starts_with(b) };
        let is_alike = overlap(&long, &short) || overlap(&short, &long);
        return Some(if is_alike { Likeness::Unknown } else { Likeness::Differs });
    };
    (*long, *short) = (rest.to_owned(), String::new());
    None
}
