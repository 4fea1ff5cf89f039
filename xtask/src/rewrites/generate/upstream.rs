//! What the `depends_on` waits for: the creators, an unrelated sibling, and perhaps a barrier.

use super::creators::{self, Creators};
use super::draft::Draft;
use super::hcl::{Block, Module};
use super::names::{Keys, Repeat, repetition, switch};
use super::shape::{Change, Passing, Secret, Wait};

/// Stands for the instance key in the expressions of [`Upstream`].
pub const KEY: &str = "KEY";
pub const CALL: &str = "module.network";

/// The upstream side as the main module sees it. Each expression is for one instance.
#[derive(Default)]
pub struct Upstream {
    /// The entries of the `depends_on`.
    pub targets: Vec<String>,
    pub name: Option<String>,
    pub path: Option<String>,
    /// The module as an object, with an output `name`.
    pub instance: Option<String>,
    /// All the names, handed on by an output.
    pub names: Option<String>,
    pub is_module: bool,
    /// Whether the call has a `count`, which makes it a tuple.
    pub is_counted: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum SiblingPlace {
    WithCreators,
    OwnModule,
    Main,
    Nowhere,
}

pub fn add(draft: &mut Draft) -> Upstream {
    let (dice, shape) = (draft.dice, draft.shape);
    let repeat = shape.upstream_keys.map(|keys| shape.names.repeat(keys));
    let place = dice.weighted(&[
        (65, SiblingPlace::WithCreators),
        (20, SiblingPlace::OwnModule),
        (15, SiblingPlace::Main),
        (if shape.change == Change::OneMoreName { 100 } else { 0 }, SiblingPlace::Nowhere),
    ]);
    let is_module = dice.chance(if shape.wait == Wait::OnData { 40 } else { 78 });
    let mut upstream = match is_module {
        true => in_module(draft, repeat.as_ref(), place == SiblingPlace::WithCreators),
        false => in_main(draft, repeat.as_ref()),
    };

    if place == SiblingPlace::OwnModule {
        let mut module = draft.module("settings", 8);
        module.add(sibling(draft, &module, "\"all\""));
        upstream.targets.push(draft.main.add(draft.main.call("settings", &module, [])));
        draft.children.push(module);
    } else if place == SiblingPlace::Main || (place == SiblingPlace::WithCreators && !is_module) {
        upstream.targets.push(draft.main.add(sibling(draft, &draft.main, "\"all\"")));
    }
    dice.shuffle(&mut upstream.targets);

    if shape.has_barrier {
        // A data block would not notice a change behind the barrier.
        let barrier = Block::resource("terraform_data", "barrier")
            .set_if(shape.wait == Wait::OnData, "input", "var.revision")
            .set("depends_on", format!("[{}]", upstream.targets.join(", ")));
        upstream.targets = vec![draft.main.add(barrier)];
    }
    upstream
}

fn in_main(draft: &mut Draft, repeat: Option<&Repeat>) -> Upstream {
    let name = repeat.map_or(draft.shape.first_name(), |repeat| repeat.name.clone());
    let mut main = draft.main.clone();
    let creators = creators::add(draft, &mut main, repeat, &name);
    draft.main = main;
    let index = if repeat.is_some() { format!("[{KEY}]") } else { String::new() };
    let has_path = creators.is_file && !creators.is_switched;
    let path = has_path.then(|| format!("{}{index}.filename", creators.main));
    Upstream { targets: creators.addresses, path, ..Upstream::default() }
}

fn in_module(draft: &mut Draft, repeat: Option<&Repeat>, has_sibling: bool) -> Upstream {
    let (dice, shape) = (draft.dice, draft.shape);
    let (on_call, inside) = if dice.chance(70) { (repeat, None) } else { (None, repeat) };
    let name = match inside {
        Some(repeat) => repeat.name.clone(),
        None if shape.passing == Passing::Literal => shape.first_name(),
        None => "var.name".to_owned(),
    };
    let mut module = draft.module("network", 8);
    let creators = creators::add(draft, &mut module, inside, &name);
    if has_sibling {
        module.add(sibling(draft, &module, if inside.is_some() { "\"all\"" } else { &name }));
    }

    let is_switched = on_call.is_none() && dice.chance(8);
    let instance = match on_call {
        Some(_) => format!("{CALL}[{KEY}]"),
        None => format!("{CALL}{}", if is_switched { "[0]" } else { "" }),
    };
    let mut upstream = match inside {
        Some(_) => outputs_for_all(draft, &mut module, &creators, &instance),
        None => outputs_for_one(draft, &mut module, &creators, &instance, &name),
    };

    let mut arguments = Vec::from_iter(repetition(on_call).or(switch(is_switched)));
    upstream.is_counted = arguments.iter().any(|(name, _)| *name == "count");
    arguments.extend(on_call.map(|repeat| ("name", repeat.name.clone())));
    if on_call.is_some() && shape.upstream_keys == Some(Keys::Secrets) {
        arguments.push(("secret", "each.value".to_owned()));
    }
    upstream.targets = vec![draft.main.add(draft.main.call("network", &module, arguments))];
    draft.children.push(module);
    Upstream { is_module: true, ..upstream }
}

fn outputs_for_one(
    draft: &Draft,
    module: &mut Module,
    creators: &Creators,
    instance: &str,
    name: &str,
) -> Upstream {
    let (dice, shape) = (draft.dice, draft.shape);
    let attribute = |attribute| match creators.is_switched {
        true => format!("one({}[*].{attribute})", creators.main),
        false => format!("{}.{attribute}", creators.main),
    };
    let mut upstream = Upstream::default();
    if matches!(shape.passing, Passing::NameByOutput | Passing::WholeModule) || dice.chance(30) {
        module.add(Block::output("name", name));
        upstream.name = Some(format!("{instance}.name"));
        upstream.instance = Some(instance.to_owned());
    }
    if shape.passing == Passing::PathByOutput || dice.chance(15) {
        let path = match creators.is_file && !creators.is_switched {
            true => attribute("filename"),
            false => draft.path(shape.upstream_spelling, module, name, "txt"),
        };
        module.add(Block::output("path", path));
        upstream.path = Some(format!("{instance}.path"));
    }
    if dice.chance(55) || shape.secret == Secret::UpstreamOutputs {
        module.add(output(draft, "id", attribute("id")));
    }
    if creators.is_file && dice.chance(15) {
        module.add(output(draft, "content", attribute("content")));
    }
    upstream
}

fn outputs_for_all(
    draft: &Draft,
    module: &mut Module,
    creators: &Creators,
    call: &str,
) -> Upstream {
    let (dice, shape) = (draft.dice, draft.shape);
    let all = |attribute| match shape.upstream_keys {
        Some(Keys::Count) => format!("{}[*].{attribute}", creators.main),
        _ => format!("{{ for key, one in {} : key => one.{attribute} }}", creators.main),
    };
    let mut upstream = Upstream::default();
    if shape.passing == Passing::NameByOutput {
        module.add(Block::output("names", "var.names"));
        upstream.names = Some(format!("{call}.names"));
    }
    if creators.is_file && (shape.passing == Passing::PathByOutput || dice.chance(15)) {
        module.add(Block::output("paths", all("filename")));
        upstream.path = Some(format!("{call}.paths[{KEY}]"));
    }
    if dice.chance(55) || shape.secret == Secret::UpstreamOutputs {
        module.add(output(draft, "ids", all("id")));
    }
    upstream
}

fn output(draft: &Draft, name: &str, value: String) -> Block {
    let is_sensitive = draft.shape.secret == Secret::UpstreamOutputs;
    Block::output(name, value).set_if(is_sensitive, "sensitive", "true")
}

/// A resource that changes with `var.revision`, and that no lookup has any use for.
fn sibling(draft: &Draft, module: &Module, name: &str) -> Block {
    let path = draft.path(draft.shape.upstream_spelling, module, name, "settings");
    let settings = |type_name| Block::resource(type_name, "settings");
    draft.dice.weighted(&[
        (50, settings("terraform_data").set("input", "var.revision")),
        (20, settings("terraform_data").set("triggers_replace", "var.revision")),
        (30, settings("local_file").set("filename", path).set("content", "var.revision")),
    ])
}
