//! Finds the first place where two versions of the text behind a value differ.

pub(super) use hcl_deps_config::model::arguments::{Written, all_of, argument};
use hcl_deps_syntax::{Anchor, Expr, ExprKind, Name};

/// The first of `new` that `old` lacks, or else `Err` if `old` has more. `Ok(None)` if they agree.
pub(super) fn first_edited<'a, 'w>(
    old: &[Written],
    new: &'w [Written<'a>],
) -> Result<Option<(&'w Written<'a>, Anchor)>, ()> {
    // Most text on the way to an edit is untouched, and need not be printed.
    if old.iter().map(|it| (&it.path, it.value)).eq(new.iter().map(|it| (&it.path, it.value))) {
        return Ok(None);
    }
    let spelled = |one: &Written| (one.path.clone(), one.value.to_string());
    let mut unmatched = Vec::from_iter(old.iter().map(|one| (spelled(one), one.value)));
    let mut is_kept = |one: &&Written| {
        let own = spelled(one);
        unmatched.iter().position(|other| other.0 == own).map(|at| unmatched.remove(at)).is_some()
    };
    let edited = Vec::from_iter(new.iter().filter(|one| !is_kept(one)));
    let Some(&first) = edited.first() else {
        return if unmatched.is_empty() { Ok(None) } else { Err(()) };
    };
    let before = unmatched.iter().find(|((path, _), _)| *path == first.path);
    let inner =
        before.map(|(_, old)| edited_part(old, first.value)).filter(|&at| at != first.value.at);
    Ok(Some((first, inner.unwrap_or(first.at))))
}

/// The innermost element or field of `new` that holds its first difference from `old`.
pub(super) fn edited_part<At: Copy>(old: &Expr<At>, new: &Expr<At>) -> At {
    let differs = |a: &Expr<At>, b: &Expr<At>| a.to_string() != b.to_string();
    let in_list = |olds: &[Expr<At>], news: &[Expr<At>]| {
        let at =
            (0..news.len()).find(|&at| olds.get(at).is_none_or(|old| differs(old, &news[at])))?;
        Some(if olds.len() == news.len() { edited_part(&olds[at], &news[at]) } else { news[at].at })
    };
    let inner = match (&old.kind, &new.kind) {
        (ExprKind::Tuple(olds), ExprKind::Tuple(news)) => in_list(olds, news),
        (ExprKind::Call(old), ExprKind::Call(new)) if old.name == new.name => {
            in_list(&old.arguments, &new.arguments)
        }
        (ExprKind::Object(olds), ExprKind::Object(news)) => {
            let olds: rustc_hash::FxHashMap<String, _> =
                olds.iter().map(|(key, value)| (key.to_string(), value)).collect();
            news.iter().find_map(|(key, value)| match olds.get(&key.to_string()) {
                Some(old) => differs(old, value).then(|| edited_part(old, value)),
                None => Some(key.at),
            })
        }
        _ => None,
    };
    inner.unwrap_or(new.at)
}

/// The part of an object that `path` leads to, as far as it is written out.
pub(super) fn narrowed<'a, At>(mut expr: &'a Expr<At>, mut path: &[Name]) -> &'a Expr<At> {
    while let (ExprKind::Object(items), [step, rest @ ..]) = (&expr.kind, path)
        && let Some((_, field)) = items.iter().rfind(|(key, _)| key.as_text() == Some(step))
    {
        (expr, path) = (field, rest);
    }
    expr
}
