//! The graph for Graphviz and Mermaid, with a box around each module call.

use std::collections::BTreeSet;
use std::io::{self, Write};

use hcl_deps_config::model::Kind;
use hcl_deps_semantics::graph::{Edge, NodeId, ScopeId, Via};
use rustc_hash::FxHashMap;

use super::view::View;
use crate::cli::output::{Output, clean};
use crate::cli::shared::Format;

const STRESS: &str = "#d9730d";
const DOT_HEAD: &str = "digraph {\n  rankdir=RL\n  node [fontname=\"sans-serif\"]";

enum Part {
    Open(NodeId),
    Node(NodeId),
    Close,
}

/// The shown nodes, with each call's start, contents and end between `Open` and `Close`.
fn outline(view: &View, scope: ScopeId) -> Vec<Part> {
    let (graph, mut parts) = (view.graph, Vec::new());
    for node in graph.members(scope) {
        let Some(callee) = graph.callee(node) else {
            parts.extend(view.shows(node).then_some(Part::Node(node)));
            continue;
        };
        if view.shows(node) || graph.below(node).any(|inner| view.shows(inner)) {
            let unseen =
                graph.below(node).take(1).filter(|&first| graph.kind(first) == Kind::Unseen);
            let own = std::iter::once(node).chain(unseen).chain(graph.end(callee));
            parts.push(Part::Open(node));
            parts.extend(own.filter(|&node| view.shows(node)).map(Part::Node));
            parts.extend(outline(view, callee));
            parts.push(Part::Close);
        }
    }
    parts
}

fn waits(view: &View, node: NodeId) -> bool {
    view.is_always_deferred(node) || view.waits_for(node).is_some_and(|awaited| !awaited.is_empty())
}

fn is_tie(edge: Edge) -> bool {
    matches!(edge.via, Via::Enclosing | Via::Member)
}

pub(super) fn dot(out: &mut Output, view: &View) -> io::Result<()> {
    let label = |node| dot_label(&view.label(node));
    writeln!(out, "{DOT_HEAD}")?;
    for part in outline(view, ScopeId::ROOT) {
        match part {
            Part::Open(call) => {
                writeln!(out, "  subgraph cluster_{} {{\n  label={}", call.0, label(call))?
            }
            Part::Close => writeln!(out, "  }}")?,
            Part::Node(node) => {
                let shape = match view.graph.kind(node) {
                    Kind::Resource => "box",
                    Kind::Data | Kind::Ephemeral => "ellipse",
                    _ => "plaintext",
                };
                write!(out, "  {} [label={}, shape={shape}", quoted(view.id(node)), label(node))?;
                if waits(view, node) {
                    write!(out, ", color=\"{STRESS}\", penwidth=2")?;
                }
                if view.focus == Some(node) {
                    write!(out, ", style=filled")?;
                }
                writeln!(out, "]")?;
            }
        }
    }
    for (from, edge) in view.drawn_edges() {
        write!(out, "  {} -> {}", quoted(view.id(from)), quoted(view.id(edge.node)))?;
        if view.is_depends_on(from, edge) {
            write!(out, " [label=depends_on, color=\"{STRESS}\", penwidth=2]")?;
        } else if is_tie(edge) {
            write!(out, " [style=dotted]")?;
        }
        writeln!(out)?;
    }
    writeln!(out, "}}")
}

pub(super) fn mermaid(out: &mut Output, view: &View) -> io::Result<()> {
    let label = |node| mermaid_text(&view.label(node));
    writeln!(out, "flowchart RL\n  classDef waits stroke:{STRESS},stroke-width:3px")?;
    writeln!(out, "  classDef focus font-weight:bold")?;
    for part in outline(view, ScopeId::ROOT) {
        match part {
            Part::Open(call) => writeln!(out, "  subgraph m{}[\"{}\"]", call.0, label(call))?,
            Part::Close => writeln!(out, "  end")?,
            Part::Node(node) => {
                let (open, close) = match view.graph.kind(node) {
                    Kind::Resource => ("[", "]"),
                    Kind::Data | Kind::Ephemeral => ("([", "])"),
                    _ => ("(", ")"),
                };
                let class = if waits(view, node) { ":::waits" } else { "" };
                writeln!(out, "  n{}{open}\"{}\"{close}{class}", node.0, label(node))?;
            }
        }
    }
    for (from, edge) in view.drawn_edges() {
        let arrow = match view.is_depends_on(from, edge) {
            true => "==>|depends_on|",
            false if is_tie(edge) => "-.->",
            false => "-->",
        };
        writeln!(out, "  n{} {arrow} n{}", from.0, edge.node.0)?;
    }
    view.focus.iter().try_for_each(|focus| writeln!(out, "  class n{} focus", focus.0))
}

pub struct DrawnRoot<'a> {
    pub name: &'a str,
    pub label: String,
    pub reads: BTreeSet<&'a str>,
}

pub fn draw_roots(out: &mut Output, format: Format, roots: &[DrawnRoot]) -> io::Result<()> {
    let is_dot = format == Format::Dot;
    let index_of = FxHashMap::from_iter(roots.iter().map(|it| it.name).zip(0..));
    writeln!(out, "{}", if is_dot { DOT_HEAD } else { "flowchart RL" })?;
    for (from, DrawnRoot { label, reads, .. }) in roots.iter().enumerate() {
        match is_dot {
            true => writeln!(out, "  n{from} [label={}, shape=box]", dot_label(label))?,
            false => writeln!(out, "  n{from}[\"{}\"]", mermaid_text(label))?,
        }
        for to in reads.iter().filter_map(|it| index_of.get(it)) {
            writeln!(out, "  n{from} {} n{to}", if is_dot { "->" } else { "-->" })?;
        }
    }
    write!(out, "{}", if is_dot { "}\n" } else { "" })
}

fn quoted(text: &str) -> String {
    format!("\"{}\"", clean(text).replace('\\', "\\\\").replace('"', "\\\""))
}

/// Graphviz reads entities in every label.
fn dot_label(text: &str) -> String {
    quoted(&text.replace('&', "&amp;"))
}

/// Labels are read as HTML and as Markdown, and only an entity is safe from both.
fn mermaid_text(text: &str) -> String {
    let chars: Vec<char> = clean(text).chars().collect();
    let is_word = |at: usize| chars.get(at).is_some_and(|c| c.is_alphanumeric());
    let written = |(at, &c): (usize, &char)| {
        let joins_words = c == '_' && is_word(at.wrapping_sub(1)) && is_word(at + 1);
        match is_word(at) || joins_words || " .-()".contains(c) {
            true => c.to_string(),
            false => format!("#{};", c as u32),
        }
    };
    chars.iter().enumerate().map(written).collect()
}
