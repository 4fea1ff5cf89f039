//! The fixes for a block that names an object or a file by value: a reference where one fits, and
//! otherwise a `depends_on`.

use std::collections::BTreeMap;

use hcl_deps_check::{Awaited, Root};
use hcl_deps_config::Code;
use hcl_deps_config::model::{Expr, Item, Key, Kind};
use hcl_deps_semantics::evidence::{Likeness, Term, Terms, Unifier, follows, path_from};
use hcl_deps_semantics::graph::{NodeId, ScopeId};
use hcl_deps_semantics::sources::definition;
use hcl_deps_semantics::wording::listed;
use hcl_deps_syntax::{ExprKind, escaped};

use super::{Draft, Proposal, Refusal, Safety, Subject, refuse};

pub fn add_order<'a>(subject: Subject<'a>, awaited: &Awaited) -> Vec<Proposal<'a>> {
    let Subject { root, graph, block, .. } = subject;
    let by_reference = by_reference(subject, awaited)
        .filter(|_| awaited.others.is_empty() && !awaited.argument.is_empty());
    let is_fallback = by_reference.is_some();
    let by_entry = Proposal { is_fallback, ..by_entry(subject, awaited) };
    let qualified = |mut proposal: Proposal<'a>| {
        let (user, creator) = (graph.address(block), graph.address(awaited.block));
        proposal.fix.effects.push(format!("{user} waits for {creator}."));
        // A resource that is named directly makes an entry for it redundant, and a download shows its new one.
        proposal.tolerates = vec![Code::RedundantDependsOn, Code::ModuleNotAnalysed];
        proposal.fix.assumes = awaited.assumes.clone();
        if graph.kind(block) == Kind::Data {
            check_deferral(&mut proposal, root, block);
        }
        proposal
    };
    by_reference.into_iter().chain([by_entry]).map(qualified).collect()
}

/// A read that waits is deferred by later changes too, so the fix is proven only if that harms nothing.
fn check_deferral<'a>(proposal: &mut Proposal<'a>, root: &'a Root, read: NodeId) {
    proposal.fix.safety = Safety::Unsafe;
    proposal.tolerates.extend([Code::DeferredRead, Code::LookupOfManagedResource]);
    proposal.fix.effects.push("It is read during apply whenever that has changes.".to_owned());
    let key = root.graph.key(read);
    proposal.finish = Some(Box::new(move |after, fix| {
        let harm = after.root(root.path()).and_then(|new| {
            let deferrals = new.deferrals_of(new.graph.node_with(key)?);
            let worst = deferrals.flat_map(|it| it.effects.harmful()).next()?;
            Some(new.graph.address(worst.node))
        });
        if let Some(victim) = harm {
            let left =
                format!("A deferred read can then harm {victim}, which deferred-read reports.");
            fix.leaves = Some(left);
            fix.assumes.get_or_insert("You will mend the deferred read next.".to_owned());
        }
        Ok(())
    }));
}

/// Each entry goes in the innermost module that holds both blocks.
fn by_entry<'a>(subject: Subject<'a>, awaited: &Awaited) -> Proposal<'a> {
    let Subject { project, graph, block, .. } = subject;
    let mut entries = BTreeMap::<NodeId, Vec<String>>::new();
    for &creator in [awaited.block].iter().chain(&awaited.others) {
        let mut pairs = graph
            .with_calls(block)
            .filter_map(|own| Some((own, path_from(graph, graph.scope_of(own), creator)?[0])));
        let (own, target) = pairs.next().expect("the root module holds both");
        let (known, entry) = (entries.entry(own).or_default(), graph.item(target).key.to_string());
        known.extend((!known.contains(&entry)).then_some(entry));
    }
    let calls = Vec::from_iter(entries.keys().copied().filter(|&own| own != block));
    let draft = || {
        let has_providers = |&&call: &&NodeId| {
            graph.callee(call).is_some_and(|it| graph.scope(it).module.has_provider_blocks())
        };
        if let Some(&call) = calls.iter().find(has_providers) {
            let call = graph.address(call);
            refuse!("{call} has a provider block, so its call cannot have depends_on");
        }
        let mut draft = Draft::new(project);
        entries.iter().for_each(|(&own, entries)| draft.add_depends_on(graph.item(own), entries));
        Ok::<_, Refusal>(draft)
    };
    let title = format!("Add {} to depends_on", listed(entries.values().flatten().cloned(), "and"));
    let mut proposal = Proposal::new(title, Safety::Safe, draft());
    if let Some(&call) = calls.first() {
        let call = &graph.item(call).key;
        proposal.fix.safety = Safety::Unsafe;
        proposal.fix.title += &format!(" of {call}");
        let effect = format!("Every data source in {call}, also a later one, waits too.");
        proposal.fix.effects.push(effect);
    }
    proposal
}

fn by_reference<'a>(subject: Subject<'a>, awaited: &Awaited) -> Option<Proposal<'a>> {
    let Subject { project, graph, block, .. } = subject;
    let (mut node, mut expr) = (block, graph.item(block).expression_at(awaited.at)?);
    // An input is mended where it is given. That delays no read, since the plan knows the name.
    while path_from(graph, graph.scope_of(node), awaited.block).is_none() {
        let (variable, _) =
            graph.named(graph.scope_of(node), expr).filter(|(_, rest)| rest.is_empty())?;
        (graph.kind(variable) == Kind::Variable && graph.kind(block) != Kind::Data).then_some(())?;
        let (call, passed) = definition(graph, variable).filter(|it| it.0 != variable)?;
        (node, expr) = (call, &passed.value);
    }
    let referrer = Referrer { terms: Terms::new(graph, graph.scope_of(node)), node, awaited };
    let (part, reference, text) = referrer.replacement(expr)?;
    let mut draft = Draft::new(project);
    draft.replace(part.at, &text);
    Some(Proposal::new(format!("Use {reference}"), Safety::Safe, Ok(draft)))
}

/// The block in which a reference is to be written. Its terms hold for every caller of its module.
pub(super) struct Referrer<'a> {
    pub terms: Terms<'a>,
    pub node: NodeId,
    pub awaited: &'a Awaited,
}

impl Referrer<'_> {
    /// The part of an expression that has the name, the reference, and the text for that part.
    fn replacement<'e>(&self, expr: &'e Expr) -> Option<(&'e Expr, String, String)> {
        if let Some(reference) = self.reference_for(&self.terms.of(self.node, expr)) {
            return Some((expr, reference.clone(), reference));
        }
        match &expr.kind {
            ExprKind::Text(text) => {
                let Term::Text(name) = self.name() else { return None };
                let reference = self.reference_for(&Term::text(&name))?;
                let is_apart = |side: Option<char>| side.is_none_or(|c| "/:@".contains(c));
                let mut places = text
                    .match_indices(&name)
                    .map(|(at, _)| (&text[..at], &text[at + name.len()..]));
                let (before, after) = places
                    .find(|(a, b)| is_apart(a.chars().last()) && is_apart(b.chars().next()))?;
                let text = format!("\"{}${{{reference}}}{}\"", escaped(before), escaped(after));
                Some((expr, reference, text))
            }
            ExprKind::Tuple(elements) => elements.iter().find_map(|one| self.replacement(one)),
            ExprKind::Template(parts) => {
                let mut values = parts.iter().filter(|part| part.as_text().is_none());
                values.find_map(|part| self.replacement(part))
            }
            _ => None,
        }
    }

    fn name(&self) -> Term {
        let names = self.terms.written(self.awaited.block, &self.awaited.argument);
        names.first().map_or(Term::Null, |name| self.terms.of(self.awaited.block, name))
    }

    /// An expression that refers to the creator and always equals `value`.
    fn reference_for(&self, value: &Term) -> Option<String> {
        let (graph, Awaited { block: creator, argument, .. }) = (self.terms.graph, self.awaited);
        if graph.item(*creator).ignores_changes_to(argument) {
            return None;
        }
        let instance = self.instance(|unifier| unifier.compare(value, &self.name()))?;
        let attribute = match path_from(graph, self.terms.base, *creator)?[..] {
            [_] => argument.replace('.', "[0]."),
            [call, _] => self.output_with_name(graph.callee(call)?)?.name.to_string(),
            _ => return None,
        };
        Some(format!("{instance}.{attribute}"))
    }

    /// The instance of the creator, or of the call above it, for which `compare` finds a value to be
    /// the same. It is sure to exist.
    pub fn instance(&self, compare: impl Fn(&mut Unifier) -> Likeness) -> Option<String> {
        let (terms, graph) = (&self.terms, self.terms.graph);
        let path = path_from(graph, terms.base, self.awaited.block)?;
        let is_plain = |&block: &NodeId| graph.item(block).switch().is_none();
        let (top, open) = (path[0], terms.repeated_blocks(self.awaited.block));
        let mut unifier = Unifier::new(&open);
        (compare(&mut unifier) == Likeness::Same && path[1..].iter().all(is_plain)).then_some(())?;
        let counts = |block| graph.item(block).meta("count").is_some();
        let key = match &unifier.keys[..] {
            [] if is_plain(&top) => String::new(),
            [(_, Term::Key(own))] if *own == self.node && follows(terms, self.node, top) => {
                if counts(top) { "[count.index]" } else { "[each.key]" }.to_owned()
            }
            [(_, key @ Term::Text(text))] if terms.written_keys(top)?.contains(key) => {
                match counts(top) {
                    true => format!("[{text}]"),
                    false => format!("[\"{}\"]", escaped(text)),
                }
            }
            _ => return None,
        };
        Some(format!("{}{key}", graph.item(top).key))
    }

    fn output_with_name(&self, module: ScopeId) -> Option<&Key> {
        let (graph, Awaited { block: creator, argument, .. }) = (self.terms.graph, self.awaited);
        let wanted = format!("{}.{}", graph.item(*creator).key, argument.replace('.', "[0]."));
        let items = graph.members(module).map(|node| graph.item(node));
        let mut outputs =
            items.filter(|it| it.key.kind == Kind::Output && it.meta("sensitive").is_none());
        let gives_name =
            |item: &&Item| item.body().value("value").is_some_and(|it| it.to_string() == wanted);
        Some(&outputs.find(gives_name)?.key)
    }
}
