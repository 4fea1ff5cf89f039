//! Moves the comments of a removed `depends_on` to the line that has taken over its job.

use hcl_deps_check::Analysis;
use hcl_deps_config::model::{Attribute, Reference, Role};

use crate::Draft;
use crate::rewrite::Site;

/// That is the input for the order, else the first new or changed argument, else one that refers to
/// an entry. Where there is none, the comments go with the line that they explained.
pub fn carry_over<'a>(site: Site, after: &'a Analysis) -> Draft<'a> {
    let (mut draft, was) = (Draft::new(&after.project), site.item());
    let now = site.in_analysis(after).map(Site::item);
    let Some((removed, item)) =
        was.depends_on().zip(now.filter(|item| item.depends_on().is_none()))
    else {
        return draft;
    };
    let is_changed = |each: &&Attribute| {
        was.meta(&each.name).is_none_or(|old| old.value.to_string() != each.value.to_string())
    };
    let names_entry = |each: &&Attribute| {
        let is_in_it = |it: &&Reference| it.member == each.name && it.role != Role::DependsOn;
        let mut used = item.references.iter().filter(is_in_it);
        used.any(|reference| was.entries().any(|entry| entry.target == reference.target))
    };
    let all = || item.body().attributes.iter();
    let heir = (all().filter(is_changed).rfind(names_entry))
        .or_else(|| all().find(is_changed))
        .or_else(|| all().find(names_entry));
    let comments = Draft::new(&site.analysis.project).comments_of(removed.at);
    // A lookup that is left as it was still needs what they tell of upstream.
    let place = heir.map(|heir| heir.at).or((!site.is_call()).then_some(item.block.at));
    if let Some(place) = place.filter(|_| !comments.is_empty()) {
        draft.add_comments(place, &comments);
    }
    draft
}
