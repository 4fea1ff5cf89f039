//! Which arguments of a type that is not measured probably force replacement: those that say what
//! the object is called, or where it lives.
//!
//! ```hcl
//! resource "acme_cluster_node" "a" {
//!   region     = data.acme_account.a.region # places it
//!   cluster_id = data.acme_cluster.a.id     # its type names the cluster, which so contains it
//!   image_id   = data.acme_image.a.id       # neither
//! }
//! ```

use crate::lists;

/// `argument` is a dotted path.
pub(super) fn identifies_or_places(type_name: &str, argument: &str) -> bool {
    let thing = ["_id", "_name"].iter().find_map(|ending| argument.strip_suffix(ending));
    let is_in_type_name = |thing: &str| type_name.contains(&format!("_{thing}_"));
    lists::NAMES_AND_PLACES.contains(&argument)
        || thing.is_some_and(|thing| lists::CONTAINERS.contains(&thing) || is_in_type_name(thing))
}

#[cfg(test)]
mod tests {
    use crate::{Table, versions};

    use super::identifies_or_places;

    #[test]
    fn nine_guesses_in_ten_are_right_for_the_types_that_are_measured() {
        let mut answers = Vec::new();
        for table in versions().filter_map(|(provider, _)| Table::embedded(provider)) {
            for (type_name, schema) in table.resources() {
                let nested = schema.attributes_in("metadata");
                let nested = nested.map(|(name, entry)| (format!("metadata.{name}"), entry));
                let entries = schema.attributes().map(|(name, entry)| (name.to_owned(), entry));
                // One piece of code handles the region of all aws types, so it is not 1,500 answers.
                let is_asked = |path: &str| (table.provider(), path) != ("aws", "region");
                let guessed = entries.chain(nested).filter(|(path, entry)| {
                    entry.configurable
                        && !entry.is_unanswered
                        && is_asked(path)
                        && identifies_or_places(type_name, path)
                });
                answers.extend(guessed.map(|(_, entry)| entry.forces_replacement));
            }
        }
        let right = answers.iter().filter(|&&forces| forces).count();
        println!("{right} of {} guesses are right", answers.len());
        assert!(answers.len() > 5000 && right * 10 >= answers.len() * 9);
    }
}
