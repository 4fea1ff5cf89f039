//! SARIF 2.1.0, for code scanning.

use std::io;
use std::path::Path;

use hcl_deps_analysis::{Code, Severity};
use hcl_deps_syntax::Anchor;
use serde_json::{Value, json};

use super::groups::Group;
use crate::cli::output::{Output, replace};
use crate::cli::paths::{Location, Range};
use crate::cli::shared::Analysed;
use crate::workspace::Fingerprint;

const SCHEMA: &str =
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";

pub(super) fn write<'a>(
    out: &mut Output,
    loaded: &Analysed,
    groups: impl Iterator<Item = Group<'a>>,
) -> io::Result<()> {
    let driver = json!({
        "name": crate::cli::NAME,
        "version": env!("CARGO_PKG_VERSION"),
        "rules": Code::ALL.iter().map(|&code| rule(code)).collect::<Value>(),
    });
    let results: Value = groups.map(|group| result(loaded, &group)).collect();
    let run =
        json!({"tool": {"driver": driver}, "columnKind": "unicodeCodePoints", "results": results});
    out.json(&json!({"$schema": SCHEMA, "version": "2.1.0", "runs": [run]}))
}

fn rule(code: Code) -> Value {
    json!({
        "id": code,
        "shortDescription": {"text": code.summary()},
        "fullDescription": {"text": code.summary()},
        "help": {"text": code.page(), "markdown": code.page()},
    })
}

fn result(loaded: &Analysed, group: &Group) -> Value {
    let (project, finding) = (&loaded.analysis.project, group.first());
    let level = match finding.severity {
        Severity::Error => "error",
        Severity::Warning => "warning",
        Severity::Info | Severity::Hint => "note",
    };
    let text: Vec<String> = std::iter::once(finding.message.clone())
        .chain(group.reach(project, &loaded.paths).map(|reach| format!("note: {reach}")))
        .chain(finding.help.iter().map(|help| format!("help: {help}")))
        .collect();
    let related = finding.related.iter().enumerate().map(|(index, note)| {
        json!({"id": index + 1, "physicalLocation": place(loaded, note.at), "message": message(&note.message)})
    });
    let Fingerprint { module, block, hash, .. } =
        Fingerprint::of(project, finding, loaded.paths.current());
    json!({
        "ruleId": finding.code,
        "ruleIndex": finding.code as usize,
        "level": level,
        "message": message(&text.join("\n")),
        "locations": [{"physicalLocation": place(loaded, finding.at)}],
        "relatedLocations": related.collect::<Value>(),
        "partialFingerprints": {"block/v1": format!("{module}:{block}:{hash}")},
    })
}

/// In a message, `[text](target)` would be a link.
fn message(text: &str) -> Value {
    json!({"text": text.replace("](", "\\](")})
}

fn place(loaded: &Analysed, at: Anchor) -> Value {
    let Location { file, range: Range { start, end } } =
        loaded.paths.stored_location(&loaded.analysis.project, at);
    json!({
        "artifactLocation": {"uri": uri(&file)},
        "region": {"startLine": start.line, "startColumn": start.column, "endLine": end.line, "endColumn": end.column},
    })
}

fn uri(file: &str) -> String {
    let is_absolute = Path::new(file).is_absolute();
    let is_plain =
        |c: char| c.is_ascii_alphanumeric() || "/-._~".contains(c) || (is_absolute && c == ':');
    let encode = |c: char| c.to_string().bytes().map(|byte| format!("%{byte:02X}")).collect();
    let path = replace(file, |c| !is_plain(c), encode);
    if is_absolute {
        format!("file:///{}", path.trim_start_matches('/'))
    } else {
        path.into_owned()
    }
}
