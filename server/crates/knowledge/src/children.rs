//! The objects that an API deletes along with their parent.

use std::sync::LazyLock;

use crate::records::records;
use crate::type_names::fits;

#[derive(Debug, PartialEq)]
pub struct Parentage {
    pub parent: &'static str,
    /// The parent's argument that gives it its name.
    pub name: &'static str,
    child: &'static str,
    /// The child's argument that holds the name.
    pub argument: &'static str,
}

static ALL: LazyLock<Vec<Parentage>> = LazyLock::new(|| {
    let by_parent = records!("children", |record| {
        let [parent, name] = record.head[..] else { return None };
        let children = record.body.iter().map(|it| it.split_once('.'));
        children
            .map(|it| it.map(|(child, argument)| Parentage { parent, name, child, argument }))
            .collect::<Option<Vec<_>>>()
    });
    by_parent.into_iter().flatten().collect()
});

impl Parentage {
    pub fn of_child(type_name: &str) -> impl Iterator<Item = &'static Self> {
        ALL.iter().filter(move |it| it.has_child(type_name))
    }

    pub fn of_parent(type_name: &str) -> impl Iterator<Item = &'static Self> {
        ALL.iter().filter(move |it| it.parent == type_name)
    }

    pub fn has_child(&self, type_name: &str) -> bool {
        fits(self.child, type_name) && type_name != self.parent
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::table::tests::resource;

    #[test]
    fn every_row_agrees_with_the_providers_tables() {
        let children =
            ALL.iter().filter(|it| !it.child.ends_with('*')).map(|it| (it.child, it.argument));
        let mut all = Vec::from_iter(ALL.iter().map(|it| (it.parent, it.name)).chain(children));
        assert!(all.len() > 100);
        all.retain(|(type_name, name)| {
            resource(type_name).and_then(|it| it.attribute(name)).is_none()
        });
        assert_eq!(all, []);
    }
}
