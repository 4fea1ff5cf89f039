//! SARIF 2.1.0, for code scanning.

use std::io;
use std::path::Path;

use hcl_deps_config::Severity;
use serde_json::{Value, json};

use super::output::{Output, replace};
use super::paths::{Location, Range};
use super::shared::Shared;

/// GitHub refuses a run with more as a whole.
const MOST_RESULTS: usize = 25_000;

const SCHEMA: &str =
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";

pub(super) struct Rule<'a> {
    pub id: &'a str,
    pub summary: &'a str,
    /// Markdown.
    pub help: &'a str,
}

pub(super) struct Alert {
    /// An index into the rules.
    pub rule: usize,
    pub severity: Severity,
    pub lines: Vec<String>,
    pub location: Location,
    pub related: Vec<(Location, String)>,
    /// What tells this alert from the others when lines move.
    pub fingerprint: String,
}

pub(super) fn write(
    out: &mut Output,
    rules: &[Rule],
    alerts: impl Iterator<Item = Alert>,
    shared: &Shared,
) -> io::Result<()> {
    let (mut alerts, mut notices) = (Vec::from_iter(alerts), Vec::new());
    if alerts.len() > MOST_RESULTS {
        let text = format!(
            "GitHub takes {MOST_RESULTS} results, so the mildest {} are left out",
            alerts.len() - MOST_RESULTS
        );
        shared.warn(&text);
        notices.push(json!({"level": "warning", "message": message(&text)}));
        alerts.sort_by_key(|it| std::cmp::Reverse(it.severity));
        alerts.truncate(MOST_RESULTS);
    }
    let driver = json!({
        "name": super::NAME,
        "version": env!("CARGO_PKG_VERSION"),
        "rules": rules.iter().map(rule).collect::<Value>(),
    });
    let mut run = json!({"tool": {"driver": driver}, "columnKind": "unicodeCodePoints"});
    run["results"] = alerts.iter().map(|alert| result(rules, alert)).collect();
    if !notices.is_empty() {
        run["invocations"] =
            json!([{"executionSuccessful": true, "toolExecutionNotifications": notices}]);
    }
    out.json(&json!({"$schema": SCHEMA, "version": "2.1.0", "runs": [run]}))
}

fn rule(rule: &Rule) -> Value {
    json!({
        "id": rule.id,
        "shortDescription": {"text": rule.summary},
        "fullDescription": {"text": rule.summary},
        "help": {"text": rule.help, "markdown": rule.help},
    })
}

fn result(rules: &[Rule], alert: &Alert) -> Value {
    let level = match alert.severity {
        Severity::Error => "error",
        Severity::Warning => "warning",
        Severity::Info | Severity::Hint => "note",
    };
    let related = alert.related.iter().enumerate().map(|(index, (location, text))| {
        json!({"id": index + 1, "physicalLocation": place(location), "message": message(text)})
    });
    json!({
        "ruleId": rules[alert.rule].id,
        "ruleIndex": alert.rule,
        "level": level,
        "message": message(&alert.lines.join("\n")),
        "locations": [{"physicalLocation": place(&alert.location)}],
        "relatedLocations": related.collect::<Value>(),
        "partialFingerprints": {"block/v1": alert.fingerprint},
    })
}

/// In a message, `[text](target)` would be a link.
fn message(text: &str) -> Value {
    json!({"text": text.replace("](", "\\](")})
}

fn place(location: &Location) -> Value {
    let Range { start, end } = location.range;
    json!({
        "artifactLocation": {"uri": uri(&location.file)},
        "region": {"startLine": start.line, "startColumn": start.column, "endLine": end.line, "endColumn": end.column},
    })
}

fn uri(file: &str) -> String {
    let is_absolute = Path::new(file).is_absolute();
    let is_plain =
        |c: char| c.is_ascii_alphanumeric() || "/-._~".contains(c) || (is_absolute && c == ':');
    let encode = |c: char| c.to_string().bytes().map(|byte| format!("%{byte:02X}")).collect();
    let path = replace(file, |c| !is_plain(c), encode);
    if path.starts_with("//") {
        // A Windows share, whose server is the host of the URI.
        format!("file:{path}")
    } else if is_absolute {
        format!("file:///{}", path.trim_start_matches('/'))
    } else {
        path.into_owned()
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_server_of_a_share_is_the_host() {
        assert_eq!(super::uri("//files/my repo/main.tf"), "file://files/my%20repo/main.tf");
    }
}
