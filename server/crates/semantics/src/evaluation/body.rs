//! Evaluates the body of a block to an object, with a list for each type of nested block.

use hcl_deps_config::model::{Block, Body, block_type, iterator_name};
use hcl_deps_eval::{Evaluator, Form, Instance, Value};
use hcl_deps_syntax::{Anchor, Name};

use super::scope::ModuleInstance;

pub type Eval<'a> = Evaluator<ModuleInstance<'a>>;

/// Sees each value on the way. A path leads through nested blocks, with dots.
pub trait Observer {
    /// Gives what the object is to hold. `value` may be an error.
    fn argument(&mut self, eval: &Eval, path: &str, value: Value, at: Anchor) -> Value;

    fn dynamic_block(&mut self, path: &str, collection: &Value, at: Anchor);
}

pub fn evaluate_body(
    eval: &mut Eval,
    body: &Body,
    is_wanted: &dyn Fn(&Name) -> bool,
    observer: &mut impl Observer,
) -> Vec<(Name, Value)> {
    BodyEvaluation { observer, path: Vec::new() }.body(eval, body, is_wanted)
}

struct BodyEvaluation<'b, O> {
    observer: &'b mut O,
    /// The nested blocks that lead to the current argument.
    path: Vec<&'b str>,
}

impl<'b, O: Observer> BodyEvaluation<'b, O> {
    fn body(
        &mut self,
        eval: &mut Eval,
        body: &'b Body,
        is_wanted: &dyn Fn(&Name) -> bool,
    ) -> Vec<(Name, Value)> {
        let mut fields = Vec::new();
        for attribute in body.attributes.iter().filter(|one| is_wanted(&one.name)) {
            let value = eval.evaluate(&attribute.value);
            let path = self.path.iter().flat_map(|block| [block, "."]);
            let path: String = path.chain([attribute.name.as_str()]).collect();
            let value = self.observer.argument(eval, &path, value, attribute.at);
            fields.push((attribute.name.clone(), value));
        }
        let mut lists: Vec<(Name, Vec<Value>)> = Vec::new();
        for block in body.blocks.iter().filter(|one| is_wanted(block_type(one))) {
            let name = block_type(block);
            self.path.push(name);
            let list = match block.kind.as_str() {
                "dynamic" => self.dynamic_block(eval, block).unwrap_or_default(),
                _ => Value::sequence(Form::List, vec![self.nested(eval, block)], None),
            };
            self.path.pop();
            match lists.iter_mut().find(|(other, _)| other == name) {
                Some((_, same)) => same.push(list),
                None => lists.push((name.clone(), vec![list])),
            }
        }
        let joined = |(name, all): (Name, Vec<_>)| (name, eval.joined_blocks(&all).settled());
        fields.extend(lists.into_iter().map(joined));
        fields
    }

    fn nested(&mut self, eval: &mut Eval, block: &'b Block) -> Value {
        Instance::nested(Value::object(self.body(eval, &block.body, &|_| true)))
    }

    fn dynamic_block(&mut self, eval: &mut Eval, block: &'b Block) -> Option<Value> {
        let for_each = block.body.attribute("for_each")?;
        let collection = eval.evaluate(&for_each.value).settled();
        self.observer.dynamic_block(&self.path.join("."), &collection, for_each.at);
        let (iterator, content) =
            iterator_name(block).zip(block.body.blocks_of("content").next())?;
        Some(eval.dynamic_block(iterator, &collection, |eval| self.nested(eval, content)))
    }
}
