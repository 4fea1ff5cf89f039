//! `module-not-analysed`: a call whose module was left out, and the limits on expansion.

use hcl_deps_config::{Code, Severity};
use hcl_deps_semantics::Semantics;
use hcl_deps_semantics::graph::{MAX_CALL_DEPTH, MAX_NODES, NodeId, NotAnalysed};
use hcl_deps_semantics::waits::wait_sources_of;

use crate::Finding;

pub(super) fn check(semantics: &Semantics) -> Vec<Finding> {
    let scopes = semantics.graph.scopes();
    let left_out = scopes.filter_map(|(_, it)| Some((it.call?, *it.directory.as_ref().err()?)));
    let mut findings = Vec::new();
    for (call, reason) in left_out {
        findings.push(finding(semantics, call, reason));
        if reason == NotAnalysed::TooLarge {
            break;
        }
    }
    findings
}

fn finding(semantics: &Semantics, call: NodeId, reason: NotAnalysed) -> Finding {
    let graph = &semantics.graph;
    let (address, item) = (graph.address(call), graph.item(call));
    let init = &*format!("run `hcl-deps get` or `{} get`", graph.engine.command());
    let limit = |message| Finding::new(graph, call, Code::LimitExceeded, Severity::Error, message);
    let (why, help) = match reason {
        NotAnalysed::NotDownloaded => ("its source is not on disk", init),
        NotAnalysed::OtherSource => ("its download is of another source", init),
        NotAnalysed::OtherVersion => ("its download is of another version", init),
        NotAnalysed::MissingDirectory => {
            ("its directory is missing or holds no configuration", "check the path")
        }
        NotAnalysed::NoConstantSource => ("its source is not a constant string", init),
        NotAnalysed::CallsItself => {
            let message =
                format!("{address} calls a module that it is already inside, so it never ends");
            return Finding::new(graph, call, Code::DependencyCycle, Severity::Error, message)
                .with_help("point source at another directory");
        }
        NotAnalysed::TooDeep => {
            return limit(format!(
                "{} was left out: calls nest more than {MAX_CALL_DEPTH} deep",
                item.key
            ));
        }
        NotAnalysed::TooLarge => {
            return limit(format!(
                "every module of this root was left out: together they expand to more than {MAX_NODES} blocks"
            ));
        }
    };
    let message = format!("{address} was not analysed, because {why}");
    let finding =
        Finding::new(graph, call, Code::ModuleNotAnalysed, Severity::Hint, message).with_help(help);
    let waiting = wait_sources_of(graph, call)
        .find_map(|wait_source| graph.item(wait_source).depends_on().map(|a| (wait_source, a.at)));
    let Some((wait_source, depends_on)) = waiting.filter(|_| semantics.flow.is_live(call)) else {
        return finding
            .pointing_at(item.meta("source").map_or(item.header(), |source| source.at), "");
    };
    let message =
        format!("{}; any data source inside would be deferred by depends_on", finding.message);
    let finding = Finding { severity: Severity::Info, message, ..finding };
    let label = "would defer every data read inside";
    if wait_source == call {
        finding.pointing_at(depends_on, label)
    } else {
        finding.with_note(depends_on, format!("{} {label}", graph.address(wait_source)))
    }
}
