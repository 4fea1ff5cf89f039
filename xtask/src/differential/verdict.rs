//! What one side says about a root, and how two such answers differ.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

const SHOWN_DIFFERENCES: usize = 8;
const SHOWN_ADDRESSES: usize = 6;

pub type Addresses = BTreeSet<String>;

#[derive(Debug, Default)]
pub struct Verdict {
    /// For every data source.
    pub waits: BTreeMap<String, Addresses>,
    /// For every managed, data and ephemeral resource, all such that it depends on.
    pub ancestors: BTreeMap<String, Addresses>,
    /// `declared` or `inherited`, where `create_before_destroy` is in effect.
    pub create_first: BTreeMap<String, &'static str>,
    /// The members of each strongly connected component.
    pub cycles: Vec<Addresses>,
}

pub enum Judgement {
    /// The engine's answer, and where ours differs from it.
    Compared(Verdict, Vec<Difference>),
    /// The engine gave this error and no answer.
    Rejected(String),
}

pub struct Difference {
    subject: &'static str,
    detail: String,
}

impl Judgement {
    pub fn of(theirs: Verdict, ours: &Verdict) -> Self {
        let mut differences = Vec::from_iter(in_cycles(&theirs.cycles, &ours.cycles));
        // Nothing can be planned with a cycle, so the rest means nothing then.
        if theirs.cycles.is_empty() && ours.cycles.is_empty() {
            differences.extend(in_sets("wait set", &theirs.waits, &ours.waits));
            differences.extend(in_sets("ancestors", &theirs.ancestors, &ours.ancestors));
            differences.extend(in_flags(&theirs, ours));
        }
        Self::Compared(theirs, differences)
    }

    pub fn is_agreement(&self) -> bool {
        matches!(self, Self::Compared(_, differences) if differences.is_empty())
    }

    /// Whether shrinking has kept the fault that `original` shows first.
    pub fn fails_like(&self, original: &Self) -> bool {
        self.fault().is_some() && self.fault() == original.fault()
    }

    fn fault(&self) -> Option<&str> {
        match self {
            Self::Compared(_, differences) => Some(differences.first()?.subject),
            Self::Rejected(error) => error.lines().next(),
        }
    }
}

impl fmt::Display for Judgement {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Rejected(error) => write!(f, "rejected: {error}"),
            Self::Compared(verdict, _) if self.is_agreement() => {
                write!(f, "agree on {} data sources", verdict.waits.len())
            }
            Self::Compared(_, differences) => {
                write!(f, "{} differences", differences.len())?;
                let mut shown = differences.iter().take(SHOWN_DIFFERENCES);
                shown.try_for_each(|one| write!(f, "\n  {}: {}", one.subject, one.detail))
            }
        }
    }
}

/// The cycles must pair up. Their members may differ, as the engines split some nodes.
fn in_cycles(theirs: &[Addresses], ours: &[Addresses]) -> Option<Difference> {
    let meets = |cycle: &Addresses, others: &[Addresses]| {
        others.iter().any(|other| !cycle.is_disjoint(other))
    };
    let same = theirs.len() == ours.len()
        && theirs.iter().all(|cycle| meets(cycle, ours))
        && ours.iter().all(|cycle| meets(cycle, theirs));
    let detail = format!("the engine has {theirs:?}, hcl-deps reports {ours:?}");
    (!same).then_some(Difference { subject: "cycles", detail })
}

fn in_sets<'a>(
    subject: &'static str,
    theirs: &'a BTreeMap<String, Addresses>,
    ours: &'a BTreeMap<String, Addresses>,
) -> impl Iterator<Item = Difference> {
    differing(theirs, ours).map(move |(node, theirs, ours)| {
        let detail = match (theirs, ours) {
            (Some(theirs), Some(ours)) => {
                let (lacked, added) = (beyond(theirs, ours), beyond(ours, theirs));
                format!("for {node}, hcl-deps lacks [{lacked}] and adds [{added}]")
            }
            (Some(_), None) => format!("only the engine knows {node}"),
            (None, _) => format!("only hcl-deps knows {node}"),
        };
        Difference { subject, detail }
    })
}

fn in_flags<'a>(theirs: &'a Verdict, ours: &'a Verdict) -> impl Iterator<Item = Difference> {
    differing(&theirs.create_first, &ours.create_first).map(|(node, theirs, ours)| {
        let [theirs, ours] = [theirs, ours].map(|origin| origin.unwrap_or(&"off"));
        let detail = format!("for {node}, the engine has {theirs} and hcl-deps {ours}");
        Difference { subject: "create_before_destroy", detail }
    })
}

fn differing<'a, T: PartialEq>(
    theirs: &'a BTreeMap<String, T>,
    ours: &'a BTreeMap<String, T>,
) -> impl Iterator<Item = (&'a String, Option<&'a T>, Option<&'a T>)> {
    let nodes: BTreeSet<_> = theirs.keys().chain(ours.keys()).collect();
    let both = nodes.into_iter().map(|node| (node, theirs.get(node), ours.get(node)));
    both.filter(|(_, theirs, ours)| theirs != ours)
}

fn beyond(these: &Addresses, those: &Addresses) -> String {
    let mut extra: Vec<&str> = these.difference(those).map(String::as_str).collect();
    if extra.len() > SHOWN_ADDRESSES {
        extra.splice(SHOWN_ADDRESSES.., ["..."]);
    }
    extra.join(" ")
}
