//! An item is one thing that a module declares and that the graph orders.

use hcl_deps_syntax::{Anchor, ExprKind, Name};

use super::file_functions::reads_files;
use super::key::{DEPENDENCY, KeyHash};
use super::key::{INPUT, KEEPS_DEFAULT};
use super::reference::{Reference, Role, block_type, references_of, split_target};
use super::{Attribute, Block, Body, Expr, Key, Kind, Step};

#[derive(Debug, PartialEq)]
pub struct Item {
    pub key: Key,
    /// For a local, its `locals` block with no other attribute.
    pub block: Block,
    /// A data source within a `check` block.
    pub is_in_check: bool,
    /// It calls a function such as `file` or `templatefile`.
    pub reads_files: bool,
    pub reads_workspace: bool,
    /// An argument holds a name that stops short of anything, such as `var` or `data.aws_v`.
    pub has_unfinished_reference: bool,
    /// The places of the meta-arguments that every rule asks for.
    repetition: Option<usize>,
    depends_on: Option<usize>,
    source: Option<usize>,
    pub references: Box<[Reference]>,
    pub(super) head: Head,
}

/// The little that building a graph needs to know of an item.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Head {
    pub kind: Kind,
    pub key: KeyHash,
    /// It has `count` or `for_each`.
    pub repeats: bool,
    /// It has `provider` or `providers`.
    pub picks_provider: bool,
    /// Equal for resources of a module that use the same provider.
    pub provider: Option<KeyHash>,
    pub has_depends_on: bool,
    pub has_lifecycle: bool,
}

impl Item {
    pub(crate) fn new(key: Key, block: Block) -> Self {
        let (references, has_unfinished_reference, reads_workspace) =
            references_of(key.kind, &block.body);
        let place = |names: &[&str]| {
            let attributes = if key.kind == Kind::Local { &[] } else { &*block.body.attributes };
            attributes.iter().position(|attribute| names.contains(&attribute.name.as_str()))
        };
        let (repetition, depends_on) = (place(&["count", "for_each"]), place(&["depends_on"]));
        let source = place(&["source"]).filter(|_| key.kind == Kind::Call);
        let head = Head {
            kind: key.kind,
            key: KeyHash::of(&key),
            repeats: repetition.is_some(),
            picks_provider: place(&["provider", "providers"]).is_some(),
            provider: None,
            has_depends_on: depends_on.is_some(),
            has_lifecycle: block.body.blocks_of("lifecycle").next().is_some(),
        };
        let mut item = Self {
            key,
            reads_files: block.body.any_value(&reads_files),
            reads_workspace,
            has_unfinished_reference,
            block,
            is_in_check: false,
            repetition,
            depends_on,
            source,
            references,
            head,
        };
        item.head.provider = head.kind.has_type().then(|| KeyHash::of(item.provider()));
        item
    }

    pub fn body(&self) -> &Body {
        &self.block.body
    }

    /// The attribute that defines a local.
    pub fn definition(&self) -> Option<&Attribute> {
        self.body().attributes.first().filter(|_| self.key.kind == Kind::Local)
    }

    /// The whole block, or a local's attribute.
    pub fn at(&self) -> Anchor {
        self.definition().map_or(self.block.at, |attribute| attribute.at)
    }

    /// The block's keyword and labels, or a local's name.
    pub fn header(&self) -> Anchor {
        let written = self.definition().filter(|_| !self.key.is_of_terragrunt());
        written.map_or(self.block.header, |attribute| attribute.at.name())
    }

    /// A meta-argument such as `count`, which a local of that name is not.
    pub fn meta(&self, name: &str) -> Option<&Attribute> {
        self.body().attribute(name).filter(|_| self.key.kind != Kind::Local)
    }

    /// Whether the two differ at most in the values of arguments, and in no reference there. Such an
    /// edit changes no edge, and reaches a rule only through the evaluation.
    pub(super) fn has_outline_of(&self, other: &Self) -> bool {
        fn outline(item: &Item) -> (Vec<&Attribute>, Vec<&Block>, Vec<[bool; 2]>) {
            let is_value = |name: &str| match item.key.kind {
                Kind::Variable => name != "validation",
                _ => !item.is_meta(name),
            };
            let Body { attributes, blocks } = item.body();
            let may_switch = matches!(item.key.kind, Kind::Local | Kind::Call | Kind::Variable);
            let as_switch = |given: &Attribute| {
                [false, true].map(|answer| is_at_most_one(&given.value, &|_| answer))
            };
            (
                attributes.iter().filter(|one| !is_value(&one.name)).collect(),
                blocks.iter().filter(|one| !is_value(block_type(one))).collect(),
                attributes.iter().filter(|_| may_switch).map(as_switch).collect(),
            )
        }
        let frame = |item: &Self| (item.at(), item.block.damaged, item.is_in_check);
        (&self.key, frame(self), &self.references, outline(self))
            == (&other.key, frame(other), &other.references, outline(other))
    }

    /// The expression that has an anchor.
    pub fn expression_at(&self, at: Anchor) -> Option<&Expr> {
        let (mut bodies, mut exprs) = (vec![self.body()], Vec::new());
        while let Some(body) = bodies.pop() {
            bodies.extend(body.blocks.iter().map(|block| &block.body));
            exprs.extend(body.attributes.iter().map(|attribute| &attribute.value));
        }
        std::iter::from_fn(|| {
            exprs.pop().inspect(|expr: &&Expr| expr.for_each_child(&mut |one| exprs.push(one)))
        })
        .find(|expr| expr.at == at)
    }

    pub fn depends_on(&self) -> Option<&Attribute> {
        self.depends_on.map(|index| &self.body().attributes[index])
    }

    /// The references in `depends_on`.
    pub fn entries(&self) -> impl Iterator<Item = &Reference> {
        self.references.iter().filter(|reference| reference.role == Role::DependsOn)
    }

    /// The `count` or `for_each` of a resource or call.
    pub fn repetition(&self) -> Option<&Attribute> {
        self.repetition.map(|index| &self.body().attributes[index])
    }

    /// The argument that decides whether a block has instances.
    pub fn switch(&self) -> Option<&Attribute> {
        self.repetition().or_else(|| self.lifecycle("enabled"))
    }

    pub fn repeats(&self) -> bool {
        self.repetition.is_some()
    }

    /// An attribute of the `lifecycle` block.
    pub fn lifecycle(&self, name: &str) -> Option<&Attribute> {
        self.head.has_lifecycle.then_some(())?;
        self.body().blocks_of("lifecycle").find_map(|block| block.body.attribute(name))
    }

    /// For a data source that reads the outputs of another root, the attributes that hold them.
    pub fn output_attributes(&self) -> &'static [&'static str] {
        match (self.key.kind, self.key.type_name.as_str()) {
            (Kind::Data, "terraform_remote_state" | DEPENDENCY) => &["outputs"],
            (Kind::Data, "tfe_outputs") => &["values", "nonsensitive_values"],
            _ => &[],
        }
    }

    pub fn reads_state(&self) -> bool {
        !self.output_attributes().is_empty()
    }

    /// For a variable of a Terragrunt unit's module, what `inputs` gives it.
    pub fn input(&self) -> Option<&Attribute> {
        (self.key.kind == Kind::Variable).then(|| self.meta(INPUT))?
    }

    /// For a variable that its unit leaves alone.
    pub fn keeps_default(&self) -> bool {
        self.body().attribute(KEEPS_DEFAULT).is_some()
    }

    pub fn is_required_variable(&self) -> bool {
        self.key.kind == Kind::Variable && self.meta("default").is_none() && self.input().is_none()
    }

    pub fn prevents_destroy(&self) -> bool {
        self.lifecycle("prevent_destroy")
            .is_some_and(|flag| flag.value.kind == ExprKind::Bool(true))
    }

    /// It has `lifecycle { destroy = false }`.
    pub fn outlives_its_instance(&self) -> bool {
        self.lifecycle("destroy").is_some_and(|flag| flag.value.kind == ExprKind::Bool(false))
    }

    /// The first precondition or postcondition.
    pub fn condition(&self) -> Option<&Block> {
        let mut nested = self.body().blocks_of("lifecycle").flat_map(|block| &block.body.blocks);
        nested.find(|block| matches!(&*block.kind, "precondition" | "postcondition"))
    }

    /// The provisioners that run when the resource is created.
    pub fn creation_provisioners(&self) -> impl Iterator<Item = &Block> {
        let when = |block: &Block| block.body.value("when").and_then(dotted_names);
        self.body()
            .blocks_of("provisioner")
            .filter(move |it| when(it).is_none_or(|when| when != "destroy"))
    }

    /// A call's source, if it is written as a constant.
    pub fn source(&self) -> Option<&Name> {
        self.body().attributes[self.source?].value.as_text()
    }

    /// Whether a top-level attribute or block is the engine's own, not an argument.
    pub fn is_meta(&self, name: &str) -> bool {
        Role::of_member(self.key.kind, name) != Some(Role::Argument)
    }
}

/// Gives the block back if it declares no item.
pub(super) fn items_of(mut block: Block) -> Result<Vec<Item>, Box<Block>> {
    if block.kind == "locals" {
        let attributes = std::mem::take(&mut block.body).attributes;
        let local = |attribute: Attribute| {
            let key = Key::named(Kind::Local, attribute.name.clone());
            let body = Body { attributes: [attribute].into(), ..Body::default() };
            Item::new(key, Block { body, ..block.clone() })
        };
        return Ok(attributes.into_iter().map(local).collect());
    }
    let Some(key) = key_of(&block) else { return Err(block.into()) };
    let scoped = block.body.blocks_of("data").filter(|_| key.kind == Kind::Check);
    let scoped = scoped.filter_map(|data| Some(Item::new(key_of(data)?, data.clone())));
    let mut items = Vec::from_iter(scoped.map(|data| Item { is_in_check: true, ..data }));
    let lifecycles = block.body.blocks_of("lifecycle");
    let triggers = lifecycles.flat_map(|lifecycle| lifecycle.body.blocks_of("action_trigger"));
    let trigger =
        |it: &Block| Item::new(Key::named(Kind::ActionTrigger, key.to_string()), it.clone());
    items.extend(triggers.map(trigger));
    items.push(Item::new(key, block));
    Ok(items)
}

fn key_of(block: &Block) -> Option<Key> {
    let typed =
        |kind, type_name: &Name, name: &Name| Key::new(kind, type_name.clone(), name.clone());
    Some(match (&*block.kind, &*block.labels) {
        ("resource", [type_name, name]) => typed(Kind::Resource, type_name, name),
        ("data", [type_name, name]) => typed(Kind::Data, type_name, name),
        ("ephemeral", [type_name, name]) => typed(Kind::Ephemeral, type_name, name),
        ("action", [type_name, name]) => typed(Kind::Action, type_name, name),
        ("module", [name]) => Key::named(Kind::Call, name.clone()),
        ("variable", [name]) => Key::named(Kind::Variable, name.clone()),
        ("output", [name]) => Key::named(Kind::Output, name.clone()),
        ("check", [name]) => Key::named(Kind::Check, name.clone()),
        ("provider", [name]) => {
            let alias = block.body.value("alias").and_then(Expr::as_text);
            typed(Kind::Provider, name, alias.unwrap_or(&Name::default()))
        }
        ("import", []) => Key::named(Kind::Import, dotted_names(block.body.value("to")?)?),
        _ => return None,
    })
}

/// A traversal without its indexes, such as `module.a.aws_vpc.main`. Older code quotes it.
pub fn dotted_names(expr: &Expr) -> Option<String> {
    let Some((root, steps)) = as_path(expr) else { return expr.as_text().map(Name::to_string) };
    let names = steps.iter().filter_map(Step::attribute).map(Name::as_str);
    Some(Vec::from_iter([root].into_iter().chain(names)).join("."))
}

/// For an expression that names and is not evaluated, where `null` is the provider of that name.
pub fn as_path(expr: &Expr) -> Option<(&str, &[Step])> {
    match &expr.kind {
        ExprKind::Traversal(root, steps) => Some((root, steps)),
        ExprKind::Null => Some(("null", &[])),
        ExprKind::Access(base, steps) if base.kind == ExprKind::Null => Some(("null", steps)),
        _ => None,
    }
}

/// Whether a `count` or `for_each` is written as a switch, such as `var.on ? 1 : 0`. A collection
/// that merely has one element today is none. `is_switch` answers for a local or a variable.
pub fn is_at_most_one(instances: &Expr, is_switch: &dyn Fn(&Key) -> bool) -> bool {
    fn has_one_key_at_most(arm: &Expr) -> bool {
        match &arm.kind {
            ExprKind::Tuple(elements) => elements.len() <= 1,
            ExprKind::Object(items) => items.len() <= 1,
            ExprKind::Call(call) if call.name == "toset" => {
                call.arguments.iter().all(has_one_key_at_most)
            }
            _ => false,
        }
    }
    let is_one = |part: &Expr| is_at_most_one(part, is_switch);
    match &instances.kind {
        ExprKind::Number(count) => *count <= 1.0,
        ExprKind::Conditional(parts) => {
            parts[1..].iter().all(|arm| has_one_key_at_most(arm) || is_one(arm))
        }
        ExprKind::Template(parts) => parts.iter().all(is_one),
        ExprKind::Call(call) if call.name == "toset" => call.arguments.iter().all(is_one),
        ExprKind::Traversal(name, steps) => split_target(name, steps).is_some_and(|(key, rest)| {
            matches!(key.kind, Kind::Local | Kind::Variable) && rest.is_empty() && is_switch(&key)
        }),
        _ => false,
    }
}
