//! Guesses the files that a `local-exec` provisioner writes, from the words of its command.

use hcl_deps_config::model::{Block, Expr};
use hcl_deps_knowledge::lists;

use crate::evidence::{Term, Terms};
use crate::graph::NodeId;

pub(super) fn local_scripts<'a>(
    terms: &Terms<'a>,
    node: NodeId,
) -> impl Iterator<Item = &'a Block> {
    terms.note(node);
    let is_local = |block: &&Block| block.labels.first().is_some_and(|kind| kind == "local-exec");
    terms.graph.item(node).creation_provisioners().filter(is_local)
}

pub(super) fn is_package(path: &str) -> bool {
    lists::PACKAGES.iter().any(|ending| path.ends_with(ending))
}

/// As symbolic names, from the root.
pub(super) fn outputs(terms: &Terms, node: NodeId) -> Vec<String> {
    let spelled = |term: &Term| terms.symbolic(term);
    let of_script = |script: &Block| {
        let value = |name| script.body.value(name);
        let folder = value("working_dir").map_or(".".into(), |it| spelled(&terms.of(node, it)));
        let instances = |it: &Expr| terms.of_each_instance(node, it, terms.of(node, it));
        let commands = value("command").into_iter().flat_map(instances);
        Vec::from_iter(commands.flat_map(|command| outputs_of(&spelled(&command), folder.clone())))
    };
    local_scripts(terms, node).flat_map(of_script).collect()
}

fn outputs_of(command: &str, mut folder: String) -> Vec<String> {
    let spaced = command.replace(">>", ">").replace('>', " > ");
    let words = spaced.split(|c: char| c.is_whitespace() || "\"';()".contains(c));
    let (mut words, mut found) = (words.filter(|word| !word.is_empty()), Vec::new());
    while let Some(word) = words.next() {
        let path = match word {
            "zip" => words.find(|next| !next.starts_with('-')),
            _ if word == "cd" || lists::BEFORE_OUTPUT.contains(&word) => words.next(),
            _ => None,
        };
        let Some(path) = path else { continue };
        let path = if path.starts_with('/') { path.to_owned() } else { format!("{folder}/{path}") };
        match word {
            "cd" => folder = path,
            _ => found.push(path),
        }
    }
    found
}
