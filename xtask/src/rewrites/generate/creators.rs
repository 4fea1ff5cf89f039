//! The resources that make the looked-up files.

use super::draft::{Draft, script};
use super::hcl::{Block, Module, interpolated};
use super::names::{Keys, Repeat, repetition, switch};
use super::shape::{Creator, Secret};

pub struct Creators {
    /// What must be waited for.
    pub addresses: Vec<String>,
    /// The resource that stands for the main file.
    pub main: String,
    /// Whether that resource has a `filename`, and not only an `id`.
    pub is_file: bool,
    /// Whether it has a `count` of 0 or 1.
    pub is_switched: bool,
}

/// Adds the creators for the expression `name` to `module`, each with `repeat`.
pub fn add(draft: &Draft, module: &mut Module, repeat: Option<&Repeat>, name: &str) -> Creators {
    let shape = draft.shape;
    // A block has only one `count` or `for_each`.
    let creator = match shape.creator {
        Creator::SwitchedResource | Creator::ResourceOrScript if repeat.is_some() => {
            Creator::Resource
        }
        creator => creator,
    };
    let has_template = shape.secret == Secret::Template && creator == Creator::Resource;
    if has_template {
        module.add(Block::new("locals", &[]).set("template", "\"$${sensitive(text)}\""));
    }
    let path = |ending| draft.path(shape.upstream_spelling, module, name, ending);
    let state = match (shape.upstream_keys, repeat) {
        (Some(Keys::Secrets), Some(_)) => "${each.value}",
        (Some(Keys::Secrets), None) => "${var.secret}",
        _ if shape.secret == Secret::Content => "${var.secret}",
        _ => "ready",
    };
    let content = format!("\"{},{state}\"", interpolated(name));
    let content = match has_template {
        true => format!("templatestring(local.template, {{ text = {content} }})"),
        false => content,
    };
    let files = match (shape.has_companion(), shape.is_chained()) {
        (false, _) => vec![("record", path("txt"), content)],
        (true, is_chained) => {
            let first = if is_chained { path("meta") } else { content.clone() };
            vec![("record", path("txt"), first), ("details", path("meta"), content)]
        }
    };

    let mut blocks = Vec::new();
    for (label, path, content) in files {
        let file = |type_name, count| {
            let block = Block::resource(type_name, label).set_all(count);
            block.set("filename", &path).set("content", &content)
        };
        let writer = |count| {
            let (content, path) = (interpolated(&content), interpolated(&path));
            let command = format!("mkdir -p {} && echo {content} > {path}", draft.data_folder);
            let block = Block::resource("terraform_data", label).set_all(count);
            block.set("triggers_replace", name).nest(script(&command))
        };
        let either = |arms: &str| Some(("count", format!("var.inline ? {arms}")));
        match creator {
            Creator::Resource => blocks.push(file("local_file", repetition(repeat))),
            Creator::SensitiveResource => {
                blocks.push(file("local_sensitive_file", repetition(repeat)))
            }
            Creator::SwitchedResource => blocks.push(file("local_file", switch(true))),
            Creator::Script => blocks.push(writer(repetition(repeat))),
            Creator::ResourceOrScript => {
                blocks.extend([file("local_file", either("1 : 0")), writer(either("0 : 1"))]);
            }
            Creator::Nobody => {}
        }
    }
    if creator == Creator::Nobody {
        blocks.push(bystander(draft, module, repeat, name));
    }
    let addresses: Vec<String> = blocks.into_iter().map(|block| module.add(block)).collect();
    Creators {
        main: addresses[0].clone(),
        addresses,
        is_file: !matches!(creator, Creator::Script | Creator::Nobody),
        is_switched: matches!(creator, Creator::SwitchedResource | Creator::ResourceOrScript),
    }
}

/// What the upstream side does for each name when the file exists already.
fn bystander(draft: &Draft, module: &Module, repeat: Option<&Repeat>, name: &str) -> Block {
    let grant = |type_name| Block::resource(type_name, "grant").set_all(repetition(repeat));
    let path = draft.path(draft.shape.upstream_spelling, module, name, "grant");
    draft.dice.weighted(&[
        (45, grant("terraform_data").set("input", name)),
        (35, grant("local_file").set("filename", path).set("content", "\"granted\"")),
        (20, grant("terraform_data").set("input", name).nest(script("echo granted"))),
    ])
}
