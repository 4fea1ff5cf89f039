//! Reads what an engine logs while it builds a plan graph.

use hcl_deps_config::Engine;

use super::verdict::{Addresses, Verdict};

const WAITS: [&str; 2] =
    ["attachDataDependenciesTransformer: ", "attachResourceDependsOnTransformer: "];
const ANCESTORS: &str = "AttachDependenciesTransformer: ";
const CREATE_FIRST: &str = "ForcedCBDTransformer: ";

/// The log lines that `verdict` reads, without their time and level, and all errors.
/// Of a real plan, only the building of its plan graph counts.
pub fn essential(lines: impl Iterator<Item = String>) -> String {
    let (mut kept, mut in_error, mut is_built) = (String::new(), false, false);
    for line in lines {
        is_built |= line.ends_with("Starting graph walk: walkPlan");
        if is_built {
            continue;
        } else if line.contains("Building and walking plan graph") {
            kept.clear();
        }
        let logged = line.split_once("Z [").and_then(|(_, rest)| rest.split_once("] "));
        in_error = logged.is_none() && (in_error || line.starts_with("Error: "));
        let is_read = |text: &&str| {
            WAITS.iter().chain(&[ANCESTORS, CREATE_FIRST]).any(|prefix| text.starts_with(prefix))
        };
        if let Some(text) = logged.map(|(_, text)| text).filter(is_read) {
            kept.extend([text, "\n"]);
        } else if in_error {
            kept.extend([&line, "\n"]);
        }
    }
    kept
}

/// The engine's answer, or its error where that is not a cycle.
///
/// A data source with a condition waits for all its ancestors. The engine decides that only when
/// it plans the read, so the caller says which data sources have one.
pub fn verdict(trace: &str, engine: Engine, has_condition: &Addresses) -> Result<Verdict, String> {
    let mut verdict = Verdict { cycles: cycles(trace), ..Verdict::default() };
    if let Some(error) = trace.find("Error: ").filter(|_| verdict.cycles.is_empty()) {
        return Err(trace[error..].trim().to_owned());
    }
    for line in trace.lines() {
        if let Some(rest) = WAITS.iter().find_map(|prefix| line.strip_prefix(prefix)) {
            verdict.waits.extend(dependencies(rest).filter(|(node, _)| mode(node) == "data"));
        } else if let Some(rest) = line.strip_prefix(ANCESTORS) {
            verdict.ancestors.extend(dependencies(rest).filter(|(node, _)| mode(node) != "other"));
        } else if let Some(rest) = line.strip_prefix(CREATE_FIRST) {
            let flag = create_first(rest).filter(|(node, _)| mode(node) == "managed");
            verdict.create_first.extend(flag);
        }
    }
    for (data, awaited) in &mut verdict.waits {
        if has_condition.contains(data) {
            *awaited = verdict.ancestors.get(data).cloned().unwrap_or_default();
        }
        // Only OpenTofu records a change for an ephemeral resource.
        awaited.retain(|node| match mode(node) {
            "ephemeral" => engine == Engine::Tofu,
            mode => mode == "managed",
        });
    }
    Ok(verdict)
}

/// The members of each cycle that an error names.
fn cycles(errors: &str) -> Vec<Addresses> {
    let lists = errors.lines().filter_map(|line| Some(line.split_once("Cycle: ")?.1));
    let is_node = |name: &String| name.contains('.');
    lists.map(|list| list.split(", ").map(address).filter(is_node).collect()).collect()
}

/// From `X depends on [A B]`.
fn dependencies(text: &str) -> Option<(String, Addresses)> {
    let (node, list) = text.split_once(" depends on [")?;
    Some((address(node), list.trim_end_matches(']').split_whitespace().map(address).collect()))
}

fn create_first(text: &str) -> Option<(String, &'static str)> {
    let origin = match text {
        _ if text.starts_with("forcing create_before_destroy") => "inherited",
        _ if text.ends_with("already has create_before_destroy set") => "declared",
        _ => return None,
    };
    Some((address(text.split('"').nth(1)?), origin))
}

/// A node's name without its role, such as `(expand)`.
fn address(node: &str) -> String {
    node.split(' ').next().unwrap_or(node).to_owned()
}

fn mode(mut address: &str) -> &'static str {
    while let Some((_, inner)) = address.strip_prefix("module.").and_then(|r| r.split_once('.')) {
        address = inner;
    }
    match address.split('.').next() {
        Some("data") => "data",
        Some("ephemeral") => "ephemeral",
        Some("output" | "action") => "other",
        _ => "managed",
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn logged(lines: &[&str]) -> String {
        essential(lines.iter().map(|line| match line.contains("Transformer") {
            true => format!("2026-01-01T00:00:00.000Z [TRACE] {line}"),
            false => (*line).to_owned(),
        }))
    }

    #[test]
    fn a_condition_widens_the_wait_set_to_the_managed_ancestors() {
        let trace = logged(&[
            "AttachDependenciesTransformer: module.m.data.t.d (expand) depends on [data.t.e t.a t.b]",
            "attachDataDependenciesTransformer: module.m.data.t.d depends on [data.t.e t.b]",
        ]);
        let waits = |has_condition| {
            let verdict = verdict(&trace, Engine::Terraform, &has_condition).unwrap();
            Vec::from_iter(verdict.waits["module.m.data.t.d"].clone())
        };
        assert_eq!(waits(Addresses::new()), ["t.b"]);
        assert_eq!(waits(["module.m.data.t.d".to_owned()].into()), ["t.a", "t.b"]);
    }

    #[test]
    fn a_cycle_is_an_answer_and_any_other_error_is_not() {
        let answer = |error| verdict(&logged(&[error]), Engine::Tofu, &Addresses::new());
        let cycles = answer("Error: Cycle: local.a (expand), t.b").unwrap().cycles;
        assert_eq!(cycles, [["local.a", "t.b"].map(String::from).into()]);
        assert_eq!(answer("Error: Invalid block").unwrap_err(), "Error: Invalid block");
    }
}
