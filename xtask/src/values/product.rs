//! What hcl-deps says of each case.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use hcl_deps_analysis::Engine;
use hcl_deps_eval::{
    Evaluator, Expr, Form, Instance, Names, NodeKey, Origin, Step, Type, UnknownCause, Value,
};
use hcl_deps_syntax::{ExprKind, FileId, parse_expression};

use super::Case;

struct Inputs<'a>(&'a Path, HashMap<&'static str, Value>);

impl Names for &Inputs<'_> {
    fn resolve<'e>(&mut self, traversal: &'e Expr) -> Option<(Value, &'e [Step])> {
        let ExprKind::Traversal(root, steps) = &traversal.kind else { return None };
        Some((self.1.get(root.as_str())?.clone(), steps))
    }

    fn file(&mut self, path: &str) -> Option<Arc<str>> {
        std::fs::read_to_string(self.0.join(path)).ok().map(Into::into)
    }
}

pub fn values(directory: &Path, _: Engine, cases: &[Case]) -> anyhow::Result<Vec<Value>> {
    let parsed = |text: &str| parse_expression(FileId::default(), text, 0).expect(text).anchored();
    let cause = UnknownCause::new(None, Some(Origin::Creation(NodeKey::default())));
    let instance = |name: &str, is_data, key: &str, text: &str| {
        let arguments = Value::keyed(Form::Object, vec![(key.into(), Value::text(text))], None);
        Instance::value((name.into(), is_data, "".into()), arguments, cause.clone(), cause.clone())
    };
    let mut inputs = Inputs(directory, HashMap::new());
    for name in ["a", "n0", "n1", "a-one", "b-two"].into_iter().zip(["r", "n0", "n1", "ka", "kb"]) {
        inputs.1.insert(name.1, instance("terraform_data", false, "input", name.0));
    }
    inputs.1.insert("f", instance("local_file", true, "filename", "files/note.txt"));
    for (name, text) in [
        ("data", "{ local_file = { x = f } }"),
        (
            "terraform_data",
            "{ text = r, number = r, flag = r, names = r, tags = r, counted = [n0, n1], keyed = { a = ka, b = kb } }",
        ),
        (
            "module",
            r#"{ counted = [for n in [0, 1] : { name = "item-${n}", id = r.id }], keyed = { for n in ["a", "b"] : n => { name = "item-${n}", id = r.id } } }"#,
        ),
        (
            "local",
            r#"{ x = f.content, text = tostring(r.output), number = tonumber(r.output), flag = tobool(r.output), name = "web-app", zones = tolist(["b", "a", "c"]), tags = tomap({ a = "one", env = "prod" }), partly = { a = "one", b = r.id }, service = { name = "api", size = 2, on = true, zones = ["a", f.content] } }"#,
        ),
    ] {
        let value = Evaluator::new(&inputs).evaluate(&parsed(text));
        inputs.1.insert(name, value);
    }
    let value = |case: &Case| {
        let value = Evaluator::new(&inputs).evaluate(&parsed(&case.expression)).settled();
        let constraint = case.constraint.as_ref().map(|text| Type::written(&parsed(text)));
        value.converted(&constraint.unwrap_or_default()).settled()
    };
    Ok(cases.iter().map(value).collect())
}
