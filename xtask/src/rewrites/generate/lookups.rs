//! The data blocks, and the resources that use what they find.

use super::draft::{Draft, script};
use super::hcl::{Block, Module, interpolated};
use super::names::{Repeat, repetition};
use super::shape::{Reading, Secret};
use crate::rewrites::case::Protected;

/// What to look up, in the terms of the module that holds the lookups.
pub struct Search<'a> {
    /// For every data block and every user of one.
    pub repeat: Option<&'a Repeat>,
    pub path: String,
    pub companion_path: String,
    /// An expression that differs between instances of the module, for naming files.
    pub label: &'a str,
    /// The data blocks' own `depends_on`, if they have one.
    pub targets: &'a [String],
}

pub struct Found {
    pub protected: Vec<Protected>,
    /// What was read, for an output.
    pub value: String,
    pub is_sensitive: bool,
    /// Whether it gives some resource its `count` or `for_each`.
    pub feeds_instances: bool,
}

struct Lookups<'a> {
    draft: &'a Draft<'a>,
    module: &'a mut Module,
    search: &'a Search<'a>,
    /// The data blocks that have a `depends_on`.
    waiting: Vec<String>,
}

pub fn add(draft: &Draft, module: &mut Module, search: &Search) -> Found {
    let dice = draft.dice;
    // A block has only one `count` or `for_each`.
    let reading = match draft.shape.reading {
        Reading::FeedsInstances | Reading::CreateOrReuse if search.repeat.is_some() => Reading::One,
        reading => reading,
    };
    let is_sensitive = matches!(reading, Reading::One | Reading::Two) && dice.chance(10);
    let type_name = if is_sensitive { "local_sensitive_file" } else { "local_file" };
    let attributes = [(55, "content"), (20, "id"), (13, "content_md5"), (12, "content_base64")];
    let attribute = dice.weighted(&attributes);

    let mut lookups = Lookups { draft, module, search, waiting: Vec::new() };
    let first = match reading {
        Reading::ThroughNull => {
            let inputs = format!("{{ path = {} }}", search.path);
            let wait = lookups.data("null_data_source", "wait", ("inputs", inputs), true);
            let path = format!("{wait}.outputs[\"path\"]");
            lookups.data(type_name, "record", ("filename", path), false)
        }
        _ => lookups.data(type_name, "record", ("filename", search.path.clone()), true),
    };
    let pointer = format!("trimspace({first}.content)");
    let value = match reading {
        Reading::Chained => {
            let second = lookups.data(type_name, "details", ("filename", pointer), dice.chance(50));
            format!("{second}.{attribute}")
        }
        Reading::ChainedToFunction => format!("file({pointer})"),
        Reading::FeedsInstances => format!("split(\",\", {pointer})"),
        Reading::CreateOrReuse => {
            let own = Block::resource("local_file", "own").set("count", "var.create ? 1 : 0");
            lookups.module.add(own.set("filename", &search.path).set("content", "\"new\""));
            format!("var.create ? local_file.own[0].{attribute} : {first}[0].{attribute}")
        }
        _ => format!("{first}.{attribute}"),
    };

    let feeds_instances = reading == Reading::FeedsInstances;
    let mut users = vec![match feeds_instances {
        true => lookups.user_per_element(&value),
        false => lookups.user("firewall", &value),
    }];
    if reading == Reading::Two {
        let path = ("filename", search.companion_path.clone());
        let second = lookups.data("local_file", "details", path, true);
        users.push(lookups.user("route", &format!("{second}.{}", dice.weighted(&attributes))));
    }
    // A deferred read still knows its own arguments, so this user needs only the order.
    if reading != Reading::CreateOrReuse && dice.chance(10) {
        lookups.user("watcher", &format!("{first}.filename"));
    }
    let (has_action, is_tested) = (dice.chance(10), dice.chance(50));
    if has_action
        && draft.has_actions
        && search.repeat.is_none()
        && reading == Reading::One
        && !is_sensitive
    {
        lookups.action(&first, is_tested);
    }
    if dice.chance(35) {
        lookups.follower();
    }

    let value = match search.repeat {
        Some(_) => format!("[for one in {} : one.{attribute}]", without_index(&first)),
        None => value,
    };
    let behind = lookups.waiting;
    let protected =
        users.into_iter().map(|resource| Protected { resource, behind: behind.clone() });
    Found { protected: protected.collect(), value, is_sensitive, feeds_instances }
}

impl Lookups<'_> {
    /// Adds a data block, and gives a reference to the instance that its users want.
    fn data(&mut self, type_name: &str, name: &str, by: (&str, String), waits: bool) -> String {
        let Search { repeat, targets, .. } = *self.search;
        let is_optional = self.draft.shape.reading == Reading::CreateOrReuse;
        let switch = is_optional.then(|| ("count", "var.create ? 0 : 1".to_owned()));
        let mut block = Block::new("data", &[type_name, name]);
        block = block
            .set_all(repetition(repeat).or(switch))
            .set(by.0, if by.0 == "filename" { self.in_loop(&by.1) } else { by.1 });
        if waits && !targets.is_empty() {
            self.waiting.push(block.address());
            block = self.draft.depends_on(block, targets);
        }
        if self.draft.dice.chance(4) {
            let condition = Block::new("postcondition", &[]).set("condition", "self.id != \"\"");
            let condition = condition.set("error_message", "\"Nothing was found.\"");
            block = block.nest(Block::new("lifecycle", &[]).nest(condition));
        }
        let index = repeat.map(|repeat| format!("[{}]", repeat.key()));
        self.module.add(block) + &index.unwrap_or_default()
    }

    /// A resource that is replaced or updated when `value` is unknown.
    fn user(&mut self, name: &str, value: &str) -> String {
        let Search { repeat, label, .. } = *self.search;
        let key = repeat.map(|repeat| format!("-${{{}}}", repeat.key())).unwrap_or_default();
        let label = format!("\"{}{key}\"", interpolated(label));
        let path = self.draft.path(self.draft.shape.downstream_spelling, self.module, &label, name);
        let value = &self.in_loop(value);
        let value = match repeat.is_none() && self.draft.dice.chance(15) {
            true => {
                self.module.add(Block::new("locals", &[]).set(name, value));
                format!("local.{name}")
            }
            false => value.to_owned(),
        };
        let user = |type_name| Block::resource(type_name, name).set_all(repetition(repeat));
        self.module.add(self.draft.dice.weighted(&[
            (55, user("terraform_data").set("triggers_replace", &value)),
            (12, user("terraform_data").set("triggers_replace", format!("{{ found = {value} }}"))),
            (15, user("terraform_data").set("input", &value)),
            (18, user("local_file").set("filename", path).set("content", &value)),
        ]))
    }

    /// Now and then the same value, from a loop whose variable would capture a new reference.
    fn in_loop(&self, value: &str) -> String {
        let name = self.draft.dice.pick(&["var", "local", "module", "local_file"]);
        let is_named =
            |text: &str| text.replace("data.local_file", "").contains(&format!("{name}."));
        match self.draft.dice.chance(6) && !is_named(value) {
            true => format!("one([for {name} in [1] : {value}])"),
            false => value.to_owned(),
        }
    }

    /// An action that reads the lookup, and a trigger whose condition may too.
    fn action(&mut self, lookup: &str, is_tested: bool) {
        let config = Block::new("config", &[]).set("command", "\"true\"");
        let config = config.set("arguments", format!("[{lookup}.content_md5]"));
        let action =
            self.module.add(Block::new("action", &["local_command", "announce"]).nest(config));
        let trigger = Block::new("action_trigger", &[]).set("events", "[after_create]");
        let trigger = trigger.set("actions", format!("[{action}]"));
        let is_tested = is_tested && self.draft.shape.secret == Secret::Nothing;
        let trigger = trigger.set_if(is_tested, "condition", format!("{lookup}.filename != \"\""));
        let lifecycle = Block::new("lifecycle", &[]).nest(trigger);
        self.module.add(Block::resource("terraform_data", "announcer").nest(lifecycle));
    }

    fn user_per_element(&mut self, list: &str) -> String {
        let rule = || Block::resource("terraform_data", "rule");
        self.module.add(self.draft.dice.weighted(&[
            (60, rule().set("for_each", format!("toset({list})")).set("input", "each.key")),
            (40, rule().set("count", format!("length({list})")).set("input", "count.index")),
        ]))
    }

    /// A resource that refers to nothing, so that only a call's `depends_on` gives it its place.
    fn follower(&mut self) {
        let audit = Block::resource("terraform_data", "audit");
        self.module.add(self.draft.dice.weighted(&[
            (70, audit.clone().set("input", "\"on\"")),
            (30, audit.nest(script("echo audited"))),
        ]));
    }
}

fn without_index(reference: &str) -> &str {
    reference.split('[').next().unwrap_or(reference)
}
