//! A function that reads a file which another block writes. No dependency delays a function:
//!
//! ```hcl
//! source_code_hash = filebase64sha256("app.zip") # called during the plan
//! depends_on       = [data.archive_file.app]     # which writes app.zip during apply
//! ```

use hcl_deps_config::model::Kind;
use hcl_deps_config::{Code, Severity};
use hcl_deps_semantics::Semantics;
use hcl_deps_semantics::evidence::Terms;
use hcl_deps_semantics::naming::{Creator, Named, Subject, has_unknown_part, is_read_at_plan};

use crate::{Awaited, Finding};

pub(in crate::rules) fn check(
    semantics: &Semantics,
    terms: &Terms,
    named: &[Named],
) -> Vec<Finding> {
    named.iter().filter_map(|named| judge(semantics, terms, named)).collect()
}

fn judge(semantics: &Semantics, terms: &Terms, named: &Named) -> Option<Finding> {
    let (graph, Named { user, mention, creators }) = (&semantics.graph, named);
    let Subject::FunctionInput { is_guarded, is_in_provisioner, is_constant, .. } = mention.subject
    else {
        return None;
    };
    // An archive that is read at plan is there in time for all but validation.
    let is_early = |creator: &Creator| {
        graph.kind(creator.node) == Kind::Data && is_read_at_plan(semantics, terms, creator.node)
    };
    let is_in_time = |creator: &&Creator| {
        !is_constant && creator.is_followed && (is_in_provisioner || is_early(creator))
    };
    let creator = creators.iter().find(|creator| !is_in_time(creator))?;
    let path = graph.item(*user).expression_at(mention.at)?;
    if has_unknown_part(semantics, terms, *user, path) {
        return None;
    }
    let (function, writer) = (&mention.argument, graph.address(creator.node));
    let is_script = creator.argument.is_empty();
    let writes = if is_script { "seems to write" } else { "writes" };
    let before_writing = if is_script { "runs, which seems to write" } else { "writes" };
    let is = if is_early(creator) && !is_constant { "can be" } else { "is" };
    let outcome = match is_guarded {
        true => "so the first apply sees another result than its plan, and fails",
        false => "so the plan fails without the file, and has its old content otherwise",
    };
    let message = format!(
        "{function}() in {} {is} called before {writer} {before_writing} that path, {outcome}",
        graph.address(*user)
    );
    let is_sure = creator.is_sure || (is_script && creator.is_followed);
    let severity = if is_sure && !is_guarded { Severity::Warning } else { Severity::Info };
    let help = match is_script {
        true => format!("read the file with a local_file data source that waits for {writer}"),
        false => format!("take the content or the hash from an attribute of {writer}"),
    };
    let finding = Finding::new(graph, *user, Code::IneffectiveDependsOn, severity, message)
        .awaiting(Awaited::new(creator.node, mention.at, creator.argument.clone()))
        .pointing_at(mention.at, "no dependency delays a function")
        .with_note(graph.item(creator.node).header(), format!("{writer} {writes} the file"));
    Some(finding.with_help(help))
}
