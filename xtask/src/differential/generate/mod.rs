//! Makes a valid multi-module configuration from a seed.
//!
//! The outline says what each module declares, in an order. Bodies refer to earlier declarations,
//! and in some configurations now and then to later ones, which may or may not close a cycle.

mod blocks;
mod dice;
mod outline;
mod providers;
mod references;
mod resources;

use super::document::{Block, Configuration};
pub use dice::Dice;
use outline::{Declaration, Module, Outline, Shape};

pub fn configuration(seed: u64) -> Configuration {
    let dice = Dice::new(seed);
    let outline = Outline::new(&dice);
    let mut configuration = Configuration::default();
    for module in &outline.modules {
        write_module(&mut configuration, &dice, &outline, module);
    }
    configuration
}

/// Writes the block of one declaration.
#[derive(Clone, Copy)]
struct Writer<'a> {
    dice: &'a Dice,
    outline: &'a Outline,
    module: &'a Module,
    /// The declaration's place in its module.
    at: usize,
    file: &'static str,
}

impl<'a> Writer<'a> {
    fn own(&self) -> &'a Declaration {
        &self.module.declarations[self.at]
    }
}

fn write_module(into: &mut Configuration, dice: &Dice, outline: &Outline, module: &Module) {
    let directory = &module.directory;
    into.file(directory, "main.tf").blocks.extend(providers::requirements(outline, module));
    // OpenTofu reads the second file of a pair instead of the first.
    let apart: &[&str] = match dice.below(10) {
        0 | 1 => &["part.tf", "part.tofu"],
        2 => &["part.tf.json", "part.tofu.json"],
        3 | 4 => &["part.tf.json"],
        _ => &["main.tf"],
    };
    let overrides = dice.pick(&["override.tf", "a_override.tf.json", "override.tofu"]);
    let overrides = dice.chance(25).then_some(overrides);
    for (at, declaration) in module.declarations.iter().enumerate() {
        let writer = |file| Writer { dice, outline, module, at, file };
        for &file in if declaration.is_apart { apart } else { &["main.tf"] } {
            into.file(directory, file).blocks.extend(writer(file).blocks());
        }
        if let Some(file) = overrides.filter(|_| dice.chance(40)) {
            into.file(directory, file).blocks.extend(writer(file).overriding());
        }
    }
}

impl Writer<'_> {
    /// Overrides a random part of the declaration's block, as far as the engines allow.
    fn overriding(&self) -> Option<Block> {
        let mut block = self.blocks().into_iter().next()?;
        let names_it = |name: &str| name == "alias" || self.own().shape == Shape::Local;
        let kept = |name: &str| name != "depends_on" && (names_it(name) || self.dice.chance(60));
        block.body.attributes.retain(|attribute| kept(&attribute.name));
        let is_check = |kind| matches!(kind, "precondition" | "postcondition" | "validation");
        block.body.blocks.retain(|nested| !is_check(nested.kind) && self.dice.chance(70));
        for nested in &mut block.body.blocks {
            nested.body.blocks.retain(|inner| !is_check(inner.kind));
        }
        (!matches!(block.kind, "check" | "import")).then_some(block)
    }
}

#[cfg(test)]
mod tests {
    use super::configuration;

    #[test]
    fn a_seed_always_gives_the_same_configuration() {
        assert_eq!(configuration(7).to_string(), configuration(7).to_string());
        assert_ne!(configuration(7).to_string(), configuration(8).to_string());
    }

    #[test]
    fn the_language_is_covered() {
        let all: String = (0..300).map(|seed| configuration(seed).to_string()).collect();
        let forms = "ephemeral check import moved dynamic provisioner connection validation \
            precondition postcondition replace_triggered_by create_before_destroy enabled \
            providers configuration_aliases tls.each[ [*] .*. <<EOT %{ .tofu .tf.json override";
        let missing: Vec<_> = forms.split(' ').filter(|form| !all.contains(form)).collect();
        assert!(missing.is_empty(), "{missing:?}");
    }
}
