//! Finds the calls of the functions that read from disk.

use hcl_deps_eval::is_file_function;
use hcl_deps_syntax::ExprKind;

use super::{Body, Call, Expr};

pub struct FileCall<'a> {
    pub expr: &'a Expr,
    pub call: &'a Call,
    /// It asks whether the file exists, or is within a `try`, a `can` or a conditional that does.
    pub is_guarded: bool,
    /// It is in a `provisioner` or `connection` block, which a plan does not evaluate.
    pub is_in_provisioner: bool,
}

pub fn file_function_calls(body: &Body) -> Vec<FileCall<'_>> {
    let mut found = Vec::new();
    in_body(body, false, &mut found);
    found
}

pub fn reads_files(expr: &Expr) -> bool {
    expr.any(&|it| matches!(&it.kind, ExprKind::Call(call) if is_file_function(&call.name)))
}

fn in_body<'a>(body: &'a Body, is_in_provisioner: bool, found: &mut Vec<FileCall<'a>>) {
    for attribute in &body.attributes {
        in_expression(&attribute.value, false, is_in_provisioner, found);
    }
    for block in &body.blocks {
        let provisions = matches!(block.kind.as_str(), "provisioner" | "connection");
        in_body(&block.body, is_in_provisioner || provisions, found);
    }
}

fn in_expression<'a>(
    expr: &'a Expr,
    mut is_guarded: bool,
    is_in_provisioner: bool,
    found: &mut Vec<FileCall<'a>>,
) {
    if let ExprKind::Call(call) = &expr.kind {
        is_guarded |= matches!(call.name.as_str(), "try" | "can" | "fileexists");
        if is_file_function(&call.name) {
            found.push(FileCall { expr, call, is_guarded, is_in_provisioner });
        }
    }
    let earlier = found.len();
    expr.for_each_child(&mut |child| {
        // The condition is the first child, so what was found by now guards the arms.
        let follows_test = matches!(expr.kind, ExprKind::Conditional(_))
            && found.get(earlier).is_some_and(|first| first.call.name == "fileexists");
        in_expression(child, is_guarded || follows_test, is_in_provisioner, found);
    });
}
