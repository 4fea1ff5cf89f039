//! A function that reads a file which another block writes. No dependency delays a function:
//!
//! ```hcl
//! source_code_hash = filebase64sha256("app.zip") # called during the plan
//! depends_on       = [data.archive_file.app]     # which writes app.zip during apply
//! ```

use hcl_deps_config::model::Kind;
use hcl_deps_config::{Code, Severity};
use hcl_deps_semantics::evidence::Terms;
use hcl_deps_semantics::naming::{Maker, Named, Subject, has_unknown_part, is_read_at_plan};
use hcl_deps_semantics::unit::Unit;

use crate::{Awaited, Finding};

pub(in crate::rules) fn check(unit: &Unit, terms: &Terms, named: &[Named]) -> Vec<Finding> {
    named.iter().filter_map(|named| judge(unit, terms, named)).collect()
}

fn judge(unit: &Unit, terms: &Terms, Named { user, mention, makers }: &Named) -> Option<Finding> {
    let graph = &unit.graph;
    let Subject::FunctionInput { is_guarded, is_in_provisioner, is_constant, .. } = mention.subject
    else {
        return None;
    };
    // An archive that is read at plan is there in time for all but validation.
    let is_early = |maker: &Maker| {
        graph.kind(maker.node) == Kind::Data && is_read_at_plan(unit, terms, maker.node)
    };
    let is_in_time = |maker: &&Maker| {
        !is_constant && maker.is_followed && (is_in_provisioner || is_early(maker))
    };
    let maker = makers.iter().find(|maker| !is_in_time(maker))?;
    let path = graph.item(*user).expression_at(mention.at)?;
    if has_unknown_part(unit, terms, *user, path) {
        return None;
    }
    let (function, writer) = (&mention.argument, graph.address(maker.node));
    let is_script = maker.argument.is_empty();
    let writes = if is_script { "seems to write" } else { "writes" };
    let before_writing = if is_script { "runs, which seems to write" } else { "writes" };
    let is = if is_early(maker) && !is_constant { "can be" } else { "is" };
    let outcome = match is_guarded {
        true => "so the first apply sees another result than its plan, and fails",
        false => "so the plan fails without the file, and has its old content otherwise",
    };
    let message = format!(
        "{function}() in {} {is} called before {writer} {before_writing} that path, {outcome}",
        graph.address(*user)
    );
    let is_sure = maker.is_sure || (is_script && maker.is_followed);
    let severity = if is_sure && !is_guarded { Severity::Warning } else { Severity::Info };
    let help = match is_script {
        true => format!("read the file with a local_file data source that waits for {writer}"),
        false => format!("take the content or the hash from an attribute of {writer}"),
    };
    let finding = Finding::new(graph, *user, Code::IneffectiveDependsOn, severity, message);
    let finding = Finding {
        awaited: Some(Awaited::new(maker.node, mention.at, maker.argument.clone())),
        ..finding
    };
    Some(
        finding
            .pointing_at(mention.at, "no dependency delays a function")
            .with_note(graph.item(maker.node).header(), format!("{writer} {writes} the file"))
            .with_help(help),
    )
}
