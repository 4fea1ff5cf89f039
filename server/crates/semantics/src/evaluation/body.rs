//! Evaluates the body of a block to an object, with a list for each type of nested block.

use hcl_deps_config::model::{Attribute, Block, Body, block_type, iterator_name};
use hcl_deps_eval::{Evaluator, Form, Instance, Value};
use hcl_deps_syntax::{Anchor, Name};

use super::scope::ModuleInstance;

pub type Eval<'a> = Evaluator<ModuleInstance<'a>>;

/// The nested blocks that lead to an argument, each with its index among those of its type. All that
/// a `dynamic` block makes count as one.
pub type Nesting<'a> = [(&'a str, usize)];

/// Sees each value on the way.
pub trait Observer {
    /// Gives what the object is to hold. `value` may be an error.
    fn argument(
        &mut self,
        eval: &Eval,
        nesting: &Nesting,
        written: &Attribute,
        value: Value,
    ) -> Value;

    fn dynamic_block(&mut self, _: &Nesting, _collection: &Value, _: Anchor) {}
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
    path: Vec<(&'b str, usize)>,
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
            let value = self.observer.argument(eval, &self.path, attribute, value);
            fields.push((attribute.name.clone(), value));
        }
        let mut lists: Vec<(Name, Vec<Value>)> = Vec::new();
        for block in body.blocks.iter().filter(|one| is_wanted(block_type(one))) {
            let name = block_type(block);
            let same = lists.iter().position(|(other, _)| other == name);
            self.path.push((name, same.map_or(0, |at| lists[at].1.len())));
            let list = match block.kind.as_str() {
                "dynamic" => self.dynamic_block(eval, block).unwrap_or_default(),
                _ => Value::sequence(Form::List, vec![self.nested(eval, block)], None),
            };
            self.path.pop();
            match same {
                Some(at) => lists[at].1.push(list),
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
        self.observer.dynamic_block(&self.path, &collection, for_each.at);
        let (iterator, content) =
            iterator_name(block).zip(block.body.blocks_of("content").next())?;
        Some(eval.dynamic_block(iterator, &collection, |eval| self.nested(eval, content)))
    }
}
