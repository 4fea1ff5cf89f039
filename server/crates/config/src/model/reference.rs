//! Collects the references of an item, each with the part of the block that holds it.

use hcl_deps_syntax::{Anchor, ExprKind, Name, StepKind, parse_expression};

use super::key::INPUT;
use super::key::KeyHash;
use super::{Attribute, Block, Body, Expr, Key, Kind, Step};

#[derive(Clone, Debug, PartialEq)]
pub struct Reference {
    pub target: Key,
    /// The whole traversal, or the whole of a quoted `depends_on` entry.
    pub at: Anchor,
    pub role: Role,
    /// The top-level attribute or block that holds it.
    pub member: Name,
    /// The instance key that follows the target.
    pub index: Index,
    /// The attribute or output that follows the target and its key.
    pub attribute: Option<Name>,
    pub(super) target_hash: KeyHash,
    pub(super) link: Link,
}

impl Reference {
    /// The target, with the output that follows a call, as in `module.net.region`.
    pub fn target_with_output(&self) -> String {
        match self.attribute.as_ref().filter(|_| self.target.kind == Kind::Call) {
            Some(output) => format!("{}.{output}", self.target),
            None => self.target.to_string(),
        }
    }
}

/// The little that connecting a graph needs to know of a reference.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Link {
    pub role: Role,
    pub names_provider: bool,
    /// For an argument of a call, the variable that receives it.
    pub input: Option<KeyHash>,
    /// For `module.a.out` and `module.a["key"].out`, that output.
    pub output: Option<KeyHash>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// An argument, a call's input, or the value of a local or output.
    Argument,
    /// `count`, `for_each` or `enabled`.
    Instances,
    DependsOn,
    /// A precondition, postcondition, validation, assertion or `prevent_destroy`.
    Condition,
    Provisioner,
    ReplaceTrigger,
    /// The key that picks an instance of an OpenTofu provider, or of what an `import` adopts.
    ProviderKey,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Index {
    None,
    Literal,
    Computed,
    Splat,
}

impl Role {
    /// The role of a top-level attribute or block; `None` where it holds no references, or several
    /// roles as `lifecycle` does.
    pub(super) fn of_member(kind: Kind, name: &str) -> Option<Self> {
        let repeats = kind.has_type() || kind == Kind::Call;
        match (kind, name) {
            (Kind::Local, _) => Some(Self::Argument),
            (Kind::Variable, "validation") | (Kind::Check, "assert") => Some(Self::Condition),
            (Kind::Variable, INPUT) => Some(Self::Argument),
            (Kind::Variable | Kind::Check, _) => None,
            (Kind::ActionTrigger, "condition") => Some(Self::Condition),
            (Kind::ActionTrigger, "events") | (Kind::Action, "provider") => None,
            (Kind::Output, "precondition") => Some(Self::Condition),
            (Kind::Call, "source" | "version") | (Kind::Provider, "alias" | "version") => None,
            (Kind::Import, "provider") | (Kind::Output, "type") => None,
            (Kind::Call, "providers") | (Kind::Import, "to") => Some(Self::ProviderKey),
            (Kind::Resource, "provisioner" | "connection") => Some(Self::Provisioner),
            (_, "provider") if kind.has_type() => Some(Self::ProviderKey),
            (_, "lifecycle") if repeats => None,
            (_, "depends_on") => Some(Self::DependsOn),
            (_, "count" | "for_each") => Some(Self::Instances),
            _ => Some(Self::Argument),
        }
    }
}

/// The item that a traversal names, and the steps that remain after it.
pub fn split_target<'a>(root: &Name, steps: &'a [Step]) -> Option<(Key, &'a [Step])> {
    let name = |at: usize| steps.get(at)?.attribute().cloned();
    let typed = |kind| Some((Key { kind, type_name: name(0)?, name: name(1)? }, &steps[2..]));
    let named = |kind| Some((Key::named(kind, name(0)?), &steps[1..]));
    match root.as_str() {
        "var" => named(Kind::Variable),
        "local" => named(Kind::Local),
        "module" => named(Kind::Call),
        "data" => typed(Kind::Data),
        "ephemeral" => typed(Kind::Ephemeral),
        "action" => typed(Kind::Action),
        "resource" => typed(Kind::Resource),
        "each" | "count" | "self" | "path" | "terraform" | "tofu" => None,
        _ => Some((Key::new(Kind::Resource, root.clone(), name(0)?), &steps[1..])),
    }
}

/// The type of a nested block, which a `dynamic` block gives as its label.
pub fn block_type(block: &Block) -> &Name {
    block.labels.first().filter(|_| block.kind == "dynamic").unwrap_or(&block.kind)
}

/// The name by which the content of a `dynamic` block reads the current element.
pub fn iterator_name(dynamic: &Block) -> Option<&Name> {
    match dynamic.body.value("iterator").map(|iterator| &iterator.kind) {
        Some(ExprKind::Traversal(name, _) | ExprKind::Text(name)) => Some(name),
        _ => dynamic.labels.first(),
    }
}

/// Whether it is `terraform.workspace`, or OpenTofu's name for that.
pub fn is_workspace(expr: &Expr) -> bool {
    matches!(&expr.kind, ExprKind::Traversal(root, steps) if names_workspace(root, steps))
}

fn names_workspace(root: &str, steps: &[Step]) -> bool {
    let ("terraform" | "tofu", [step]) = (root, steps) else { return false };
    step.attribute().is_some_and(|it| it == "workspace")
}

/// With whether one of them is unfinished, and whether the workspace is read.
pub(super) fn references_of(kind: Kind, body: &Body) -> (Box<[Reference]>, bool, bool) {
    let (found, has_unfinished, reads_workspace, bound, member) = Default::default();
    let mut collector = Collector {
        kind,
        found,
        has_unfinished,
        reads_workspace,
        bound,
        role: Role::Argument,
        member,
    };
    collector.top_level(body);
    (collector.found.into(), collector.has_unfinished, collector.reads_workspace)
}

struct Collector<'a> {
    kind: Kind,
    found: Vec<Reference>,
    has_unfinished: bool,
    reads_workspace: bool,
    /// Names of enclosing `for` expressions and `dynamic` blocks, which hide resource types.
    bound: Vec<&'a Name>,
    role: Role,
    member: Name,
}

impl<'a> Collector<'a> {
    fn top_level(&mut self, body: &'a Body) {
        let kind = self.kind;
        for attribute in &body.attributes {
            if let Some(role) = Role::of_member(kind, &attribute.name) {
                self.attribute(role, attribute);
            }
        }
        for block in &body.blocks {
            self.member = block_type(block).clone();
            if let Some(role) = Role::of_member(kind, &block.kind) {
                self.role = role;
                self.block(block);
            } else if block.kind == "lifecycle" {
                self.lifecycle(&block.body);
            }
        }
    }

    fn lifecycle(&mut self, body: &'a Body) {
        self.role = Role::Condition;
        // A trigger is an item of its own.
        let conditions = body.blocks.iter().filter(|block| block.kind != "action_trigger");
        conditions.for_each(|condition| self.block(condition));
        for attribute in &body.attributes {
            match attribute.name.as_str() {
                "replace_triggered_by" => self.attribute(Role::ReplaceTrigger, attribute),
                "enabled" => self.attribute(Role::Instances, attribute),
                "prevent_destroy" => self.attribute(Role::Condition, attribute),
                _ => {}
            }
        }
    }

    fn attribute(&mut self, role: Role, attribute: &'a Attribute) {
        (self.role, self.member) = (role, attribute.name.clone());
        match role {
            Role::DependsOn => self.entries(&attribute.value),
            Role::ProviderKey => self.provider_keys(&attribute.value),
            _ => self.expression(&attribute.value),
        }
    }

    fn entries(&mut self, list: &Expr) {
        list.for_each_child(&mut |entry| {
            let unquoted = entry
                .as_text()
                .and_then(|text| Some(parse_expression(entry.at.file, text, 0)?.anchored()));
            if let ExprKind::Traversal(root, steps) = &unquoted.as_ref().unwrap_or(entry).kind {
                self.traversal(root, steps, entry.at);
            }
        });
    }

    /// `aws.west` or an import's target is only named, so just an index in it can refer to anything.
    fn provider_keys(&mut self, expr: &'a Expr) {
        expr.for_each_child(&mut |child| match expr.kind {
            ExprKind::Traversal(..) | ExprKind::Access(..) => self.expression(child),
            _ => self.provider_keys(child),
        });
    }

    fn block(&mut self, block: &'a Block) {
        let outer = self.bound.len();
        let dynamic = block.kind == "dynamic";
        if dynamic {
            block.body.value("for_each").into_iter().for_each(|each| self.expression(each));
            self.bound.extend(iterator_name(block));
        }
        for attribute in &block.body.attributes {
            if !dynamic || attribute.name == "labels" {
                self.expression(&attribute.value);
            }
        }
        block.body.blocks.iter().for_each(|nested| self.block(nested));
        self.bound.truncate(outer);
    }

    fn expression(&mut self, expr: &'a Expr) {
        if let ExprKind::For(each) = &expr.kind {
            self.expression(&each.collection);
            let outer = self.bound.len();
            self.bound.extend(each.key_name.iter().chain([&each.value_name]));
            let parts = each.key.iter().chain([&each.value]).chain(&each.condition);
            parts.for_each(|part| self.expression(part));
            self.bound.truncate(outer);
            return;
        }
        if let ExprKind::Traversal(root, steps) = &expr.kind
            && !self.bound.contains(&root)
        {
            self.traversal(root, steps, expr.at);
        }
        if let ExprKind::Call(call) = &expr.kind {
            self.function(&call.name, expr.at);
        }
        expr.for_each_child(&mut |child| self.expression(child));
    }

    /// `provider::aws::f`, or with an alias `provider::aws::west::f`, refers to that provider.
    fn function(&mut self, name: &str, at: Anchor) {
        let provider = name.strip_prefix("provider::").and_then(|rest| rest.rsplit_once("::"));
        let Some((provider, _)) = provider else { return };
        let (name, alias) = provider.split_once("::").unwrap_or((provider, ""));
        self.add(Key::new(Kind::Provider, name, alias), at, Index::None, None);
    }

    fn traversal(&mut self, root: &Name, steps: &[Step], at: Anchor) {
        let Some((target, rest)) = split_target(root, steps) else {
            // A provisioner has keywords that look the same, as in `when = destroy`.
            let is_value = matches!(self.role, Role::Argument | Role::Instances | Role::DependsOn);
            self.reads_workspace |= names_workspace(root, steps);
            self.has_unfinished |= is_value && (steps.is_empty() || root == "data");
            return;
        };
        let index = match rest.first().map(|step| &step.kind) {
            None | Some(StepKind::Attribute(_)) => Index::None,
            Some(StepKind::Splat | StepKind::AttributeSplat) => Index::Splat,
            Some(StepKind::Index(key)) => match key.kind {
                ExprKind::Text(_) | ExprKind::Number(_) | ExprKind::Bool(_) => Index::Literal,
                _ => Index::Computed,
            },
        };
        let attribute = rest.get(usize::from(index != Index::None)).and_then(Step::attribute);
        self.add(target, at, index, attribute.cloned());
    }

    fn add(&mut self, target: Key, at: Anchor, index: Index, attribute: Option<Name>) {
        let (role, member) = (self.role, self.member.clone());
        let hash = |kind, name: &Name| KeyHash::of(Key::named(kind, name.clone()));
        let is_input = self.kind == Kind::Call && role == Role::Argument;
        let is_output = target.kind == Kind::Call && matches!(index, Index::None | Index::Literal);
        let link = Link {
            role,
            names_provider: target.kind == Kind::Provider,
            input: is_input.then(|| hash(Kind::Variable, &member)),
            output: attribute.as_ref().filter(|_| is_output).map(|name| hash(Kind::Output, name)),
        };
        let target_hash = KeyHash::of(&target);
        self.found.push(Reference {
            target,
            at,
            role,
            member,
            index,
            attribute,
            target_hash,
            link,
        });
    }
}
