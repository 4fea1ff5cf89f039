//! Joins the chains that begin alike, so that each step is told once.
//!
//! ```text
//! main.tf:3   the default of var.cidr changes
//! main.tf:7   aws_vpc.main will be replaced
//! main.tf:12  ├─ aws_subnet.a will be replaced
//! main.tf:20  │  aws_instance.app will be replaced
//! main.tf:16  └─ aws_subnet.b will be replaced
//! ```
//!
//! A row follows from the one above it. Only a fork indents, so a long cascade stays narrow.

use hcl_deps_config::model::Kind;
use hcl_deps_impact::forecast::Stage;
use rustc_hash::FxHashMap;

pub(super) struct Step<'a> {
    pub stage: &'a Stage,
    /// The indexes of the chains that end here.
    pub ends: Vec<usize>,
    pub indent: Indent,
    /// How many steps just before this one are left out.
    pub skipped: usize,
}

#[derive(Clone, Default)]
pub(super) struct Indent {
    /// For each fork above, whether it has further branches after this one.
    forks: Vec<bool>,
    pub starts_branch: bool,
}

#[derive(Default)]
struct Node<'a> {
    stage: Option<&'a Stage>,
    ends: Vec<usize>,
    children: Vec<usize>,
}

/// Branches keep the order of the chains.
pub(super) fn steps<'a>(chains: impl Iterator<Item = &'a [Stage]>) -> Vec<Step<'a>> {
    let (mut nodes, mut child_of) = (vec![Node::default()], FxHashMap::default());
    for (index, chain) in chains.enumerate() {
        let mut parent = 0;
        for stage in chain {
            parent = *child_of.entry((parent, &stage.at, &stage.address)).or_insert_with(|| {
                let child = nodes.len();
                nodes[parent].children.push(child);
                nodes.push(Node { stage: Some(stage), ..Node::default() });
                child
            });
        }
        nodes[parent].ends.push(index);
    }

    let (mut steps, mut pending) = (Vec::new(), vec![(0, Indent::default())]);
    while let Some((index, indent)) = pending.pop() {
        let Node { stage, ends, children } = std::mem::take(&mut nodes[index]);
        let starts_branch = children.len() > 1;
        for (from_last, &child) in children.iter().rev().enumerate() {
            let fork = starts_branch.then_some(from_last > 0);
            let forks = indent.forks.iter().copied().chain(fork).collect();
            pending.push((child, Indent { forks, starts_branch }));
        }
        steps.extend(stage.map(|stage| Step { stage, ends, indent, skipped: 0 }));
    }
    steps
}

/// Without the steps that tell a reader little.
pub(super) fn abridged(mut steps: Vec<Step>) -> Vec<Step> {
    // `name is edited` adds nothing to `a will be replaced, because name changes` on the same line.
    let repeats_edit = matches!(&steps[..], [edit, next, ..] if edit.ends.is_empty()
        && !next.indent.starts_branch
        && (&edit.stage.at, &edit.stage.address) == (&next.stage.at, &next.stage.address));
    let mut kept: Vec<Step> = Vec::new();
    let mut values = 0;
    for mut step in steps.drain(usize::from(repeats_edit)..) {
        // Of three or more values that hand the change on in a row, the last is enough.
        let is_passed = !kept.is_empty() && !step.indent.starts_branch && step.is_value();
        values = if is_passed { values + 1 } else { 0 };
        if values >= 3 {
            kept.truncate(kept.len() - if values == 3 { 2 } else { 1 });
            step.skipped = values - 1;
        }
        kept.push(step);
    }
    kept
}

impl Step<'_> {
    fn is_value(&self) -> bool {
        let kind = self.stage.address.block().map(|it| it.kind);
        self.ends.is_empty() && matches!(kind, Some(Kind::Local | Kind::Variable | Kind::Output))
    }
}

impl Indent {
    pub fn depth(&self) -> usize {
        self.forks.len()
    }

    /// For a further row of the same branch.
    pub fn continued(&self) -> Self {
        Self { starts_branch: false, ..self.clone() }
    }

    pub fn guides(&self) -> String {
        let guide = |(level, &goes_on): (usize, &bool)| match (
            self.starts_branch && level + 1 == self.depth(),
            goes_on,
        ) {
            (true, true) => "├─ ",
            (true, false) => "└─ ",
            (false, true) => "│  ",
            (false, false) => "   ",
        };
        self.forks.iter().enumerate().map(guide).collect()
    }
}
