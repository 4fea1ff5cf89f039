//! Function calls, and the few functions that need more than the values of their arguments.

use std::sync::Arc;

use hcl_deps_syntax::{Anchor, Call, FileId, parse_expression, parse_template};

use super::{Evaluator, Names, constant};
use crate::{Expr, Primitive, Shape, Type, Value, functions};

impl<N: Names> Evaluator<N> {
    pub(super) fn call(&mut self, call: &Call<Anchor>) -> Value {
        let name = call.name.strip_prefix("core::").unwrap_or(&call.name);
        match (name, &*call.arguments) {
            ("try", attempts) if !call.expands_last => return self.first_success(attempts),
            ("can", [attempt]) if !call.expands_last => return self.can(attempt),
            _ => {}
        }
        let Some(mut arguments) = self.all(&call.arguments) else { return Value::error() };
        if let ("element" | "lookup", [_, key, ..]) = (name, &*call.arguments) {
            self.note_pick(&arguments[0], key);
        }
        let Some(list) = call.expands_last.then(|| arguments.pop()).flatten() else {
            return self.apply(name, &arguments);
        };
        self.spend(list.shape.breadth() / 8);
        let result = match list.entries() {
            _ if list.is_null() == Some(true) => Value::error(),
            Some(entries) => {
                arguments.extend(entries.map(|(_, element)| element));
                self.apply(name, &arguments)
            }
            None => functions::call_with_any_number(name, arguments, list.element()),
        };
        result.unknown_for(&list.cause).following(list.followed())
    }

    fn apply(&mut self, name: &str, arguments: &[Value]) -> Value {
        let result = match (name, arguments) {
            ("file", [path]) => self.read(path, |_, text| Value::text(&*text)),
            ("fileexists", [path]) => {
                let exists = self.read(path, |_, _| Value::bool(true));
                exists.mapped(|shape| match shape {
                    Shape::Bool(_) => shape.clone().into(),
                    _ => Shape::AnyOf(Primitive::Bool).into(),
                })
            }
            (
                "filebase64sha256" | "filebase64sha512" | "filemd5" | "filesha1" | "filesha256"
                | "filesha512",
                [path],
            ) => {
                let text = self.read(path, |_, text| Value::text(&*text));
                functions::call(&name["file".len()..], &[text])
            }
            ("fileset", [folder, pattern]) if let Some(all) = self.listed(folder, pattern) => all,
            ("read_tfvars_file", [path]) => self.read(path, |_, text| tfvars_as_json(text)),
            ("templatefile", [path, variables]) => self.template_file(path, variables),
            _ => functions::call(name, arguments),
        };
        self.spend(functions::cost(name, arguments, &result));
        result
    }

    /// A file that is missing may be one that a script or the apply writes, so nothing follows.
    fn read(&mut self, path: &Value, with: impl FnOnce(&mut Self, Arc<str>) -> Value) -> Value {
        let path = path.converted(&Type::TEXT);
        let some_text = Value::from(Shape::AnyOf(Primitive::Text)).failing_if(true);
        let result = match &path.shape {
            Shape::Error | Shape::Null => Value::error(),
            Shape::Text(path) => match self.names.file(path) {
                Some(text) if self.spend(text.len() as u32 / 64) => with(self, text),
                _ => some_text.without_claim(),
            },
            _ => some_text,
        };
        result.unknown_for(&path.cause)
    }

    fn listed(&mut self, folder: &Value, pattern: &Value) -> Option<Value> {
        (folder.is_literal() && pattern.is_literal()).then_some(())?;
        let paths = self.names.files(&folder.shape.text()?, &pattern.shape.text()?)?;
        let paths = paths.into_iter().map(Value::text).collect();
        Some(functions::call("toset", &[Value::tuple(paths)]))
    }

    fn template_file(&mut self, path: &Value, variables: &Value) -> Value {
        let mut is_rendered = false;
        let result = self.read(path, |this, text| {
            let entries = variables.entries().filter(|_| !this.is_in_template);
            let Some((entries, template)) = entries.zip(this.parsed(text)) else {
                return Value::not_known_to_us().failing_if(true);
            };
            let names = entries.filter_map(|(key, value)| Some((key.shape.text()?, value)));
            let outer = std::mem::replace(&mut this.bound, names.collect());
            let loops = std::mem::take(&mut this.loops);
            this.is_in_template = true;
            let rendered = this.evaluate(&template);
            (this.bound, this.loops, this.is_in_template) = (outer, loops, false);
            is_rendered = true;
            rendered.unknown_for(&variables.cause)
        });
        // A template that we cannot read is taken to use what it is given.
        match is_rendered || result.is_error() {
            true => result,
            false => (result.unknown_for(&variables.cause_within()))
                .computed_from(std::slice::from_ref(variables)),
        }
    }

    fn parsed(&mut self, text: Arc<str>) -> Option<Arc<Expr>> {
        if let Some((_, known)) = self.templates.iter().find(|(known, _)| *known == text) {
            return known.clone();
        }
        let affordable = self.spend(text.len() as u32).then(|| parse_template(&text));
        let template = affordable.flatten().map(|template| Arc::new(template.anchored()));
        self.templates.push((text, template.clone()));
        template
    }
}

/// Terragrunt's function. The lines of a variable file are those of an object.
fn tfvars_as_json(text: Arc<str>) -> Value {
    if text.trim_start().starts_with('{') {
        return Value::text(&*text);
    }
    let object = parse_expression(FileId::default(), &format!("{{\n{text}\n}}"), 0);
    let value = object.map_or_else(Value::not_known_to_us, |it| constant(&it.anchored()));
    functions::call("jsonencode", &[value])
}
