//! The one finding type that feeds every editor and output format.

use std::path::Path;
use std::sync::Arc;

use hcl_deps_config::{Code, Severity};
use hcl_deps_knowledge::Basis;
use hcl_deps_semantics::explanation::Note;
use hcl_deps_semantics::graph::{Graph, NodeId};
use hcl_deps_syntax::{Anchor, FileId, Name};
use serde::Serialize;

/// Its texts are plain, may quote the user's names, and hold no line numbers.
#[derive(Clone, Debug, PartialEq)]
pub struct Finding {
    pub code: Code,
    pub severity: Severity,
    pub root: Arc<Path>,
    pub address: String,
    /// The node at `address` in the root's graph; `None` for a finding about a file.
    pub node: Option<NodeId>,
    pub at: Anchor,
    /// One line that says when it happens and what follows.
    pub message: String,
    /// A few words to show at `at`; may be empty.
    pub label: String,
    pub related: Vec<Note>,
    /// What to do.
    pub help: Option<String>,
    /// Worst first.
    pub replaces: Arc<[Replacement]>,
    /// The blocks that a deferred read may replace, or leave without instances or a provider.
    pub victims: Arc<[Victim]>,
    /// The `deferred-read` at the same place tells this too, so people need not see both.
    pub retold: bool,
    /// The block that this one needs and does not get in time, for the fix.
    pub awaited: Option<Awaited>,
    pub mending: Option<Box<Mending>>,
}

/// An edit that is so plain that the rule itself knows it.
#[derive(Clone, Debug, PartialEq)]
pub enum Mending {
    /// A slip in a name within the text at `at`.
    Respell { at: Anchor, written: Name, meant: Name },
    /// Keeps the mocks that the finding points at from an apply.
    LimitMocks,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Awaited {
    pub block: NodeId,
    /// The expression that names its object or file, in the finding's block.
    pub at: Anchor,
    /// Its own argument that has that name; empty if it has none.
    pub argument: Name,
    /// Further blocks that the expression names, in other elements or instances.
    pub others: Vec<NodeId>,
    /// What must hold for waiting to be the cure, as a sentence, if that is not known.
    pub assumes: Option<String>,
}

impl Awaited {
    pub(crate) fn new(block: NodeId, at: Anchor, argument: Name) -> Self {
        Self { block, at, argument, others: Vec::new(), assumes: None }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Replacement {
    pub address: String,
    pub argument: String,
    /// The plan fails instead of replacing it.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub prevent_destroy: bool,
    /// What it rests on that the argument forces replacement.
    #[serde(skip_serializing_if = "Basis::is_measured")]
    pub basis: Basis,
}

/// A harmed block, named in a way that does not depend on the root or on further callers.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Victim {
    pub at: Anchor,
    /// A file of the innermost module that holds both the victim and the cause, at any depth.
    pub seen_from: FileId,
    /// Its address from that module.
    pub address: String,
}

impl Victim {
    pub(crate) fn new(graph: &Graph, node: NodeId, cause: NodeId) -> Self {
        let shares_module = |&block: &NodeId| {
            let call = graph.scope(graph.scope_of(block)).call;
            call.is_none_or(|call| graph.is_below(node, call))
        };
        let beside = graph.with_calls(cause).find(shares_module).unwrap_or(cause);
        Self {
            at: graph.item(node).header(),
            seen_from: graph.item(beside).header().file,
            address: graph.address_in(graph.scope_of(beside), node),
        }
    }
}

impl Finding {
    /// A finding about a node, at its header until `pointing_at` moves it.
    pub(crate) fn new(
        graph: &Graph,
        node: NodeId,
        code: Code,
        severity: Severity,
        message: String,
    ) -> Self {
        let at = graph.item(node).header();
        Self {
            address: graph.address(node),
            node: Some(node),
            ..Self::in_file(graph.root.path.clone(), at, code, severity, message)
        }
    }

    pub(crate) fn in_file(
        root: Arc<Path>,
        at: Anchor,
        code: Code,
        severity: Severity,
        message: String,
    ) -> Self {
        let (address, node, label, related, help, replaces, victims, retold, awaited) =
            Default::default();
        Self {
            code,
            severity,
            root,
            address,
            node,
            at,
            message,
            label,
            related,
            help,
            replaces,
            victims,
            retold,
            awaited,
            mending: None,
        }
    }

    pub(crate) fn pointing_at(self, at: Anchor, label: impl Into<String>) -> Self {
        Self { at, label: label.into(), ..self }
    }

    pub(crate) fn mended_by(self, mending: Option<Mending>) -> Self {
        Self { mending: mending.map(Box::new), ..self }
    }

    pub(crate) fn with_note(mut self, at: Anchor, message: impl Into<String>) -> Self {
        self.related.push(Note { at, message: message.into() });
        self
    }

    pub(crate) fn with_notes(mut self, notes: impl IntoIterator<Item = Note>) -> Self {
        self.related.extend(notes);
        self
    }

    pub(crate) fn awaiting(self, awaited: Awaited) -> Self {
        Self { awaited: Some(awaited), ..self }
    }

    pub(crate) fn with_help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }
}
