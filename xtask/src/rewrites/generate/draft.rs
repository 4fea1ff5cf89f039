//! A case while it is being put together, and the pieces that all its parts use.

use super::hcl::{Block, Module, interpolated};
use super::shape::{Shape, Spelling};
use crate::differential::Dice;
use crate::rewrites::case::Protected;

pub struct Draft<'a> {
    pub dice: &'a Dice,
    pub shape: &'a Shape,
    pub data_folder: String,
    /// The module in which both sides meet: the root, or the one module that the root calls.
    pub main: Module,
    pub children: Vec<Module>,
    /// With addresses as `main` sees them.
    pub protected: Vec<Protected>,
    /// Whether some lookup reads the files of [`OLD_NAME`].
    pub reads_old_files: bool,
    pub has_actions: bool,
}

/// The name of something that always exists already.
pub const OLD_NAME: &str = "legacy";
/// The folder of the modules that may not be edited.
pub const VENDOR: &str = "vendor";

impl Draft<'_> {
    /// An empty module, which is read-only so many times in a hundred.
    pub fn module(&self, name: &str, read_only_percent: u32) -> Module {
        let parent = if self.dice.chance(read_only_percent) { VENDOR } else { "modules" };
        Module::new(format!("{parent}/{name}"))
    }

    /// The path of a file in the data folder, as `module` would write it. `name` is an expression.
    pub fn path(&self, spelling: Spelling, module: &Module, name: &str, ending: &str) -> String {
        let (folder, file) = (&self.data_folder, format!("{}.{ending}", interpolated(name)));
        match spelling {
            Spelling::FromRoot => format!("\"${{path.root}}/{folder}/{file}\""),
            Spelling::FromModule => {
                format!("\"${{path.module}}/{}{folder}/{file}\"", module.way_to_root())
            }
            Spelling::Relative => format!("\"{folder}/{file}\""),
            Spelling::Dotted => format!("\"./{folder}/{file}\""),
            Spelling::DoubleSlash => format!("\"{folder}//{file}\""),
            Spelling::Formatted => {
                format!("format(\"%s/{folder}/%s.{ending}\", path.root, {name})")
            }
        }
    }

    /// Adds a `depends_on`, in one of the layouts that people use.
    pub fn depends_on(&self, block: Block, targets: &[String]) -> Block {
        let block = if self.dice.chance(50) { block.text("") } else { block };
        let block =
            if self.dice.chance(12) { block.text("# This must come first.") } else { block };
        let list = |comment: &str| {
            let rows: Vec<String> = targets.iter().map(|target| format!("  {target},")).collect();
            format!("[\n{comment}{}\n]", rows.join("\n"))
        };
        let inline = format!("[{}]", targets.join(", "));
        let commented = format!("{inline} # keep the order");
        let layouts = [(70, inline), (7, commented), (18, list("")), (5, list("  # Slow.\n"))];
        block.set("depends_on", self.dice.weighted(&layouts))
    }
}

pub fn script(command: &str) -> Block {
    Block::new("provisioner", &["local-exec"]).set("command", format!("\"{command}\""))
}

/// The same resources, as the caller of their module sees them.
pub fn through_call(call: &str, protected: &[Protected]) -> Vec<Protected> {
    let outer = |address: &String| format!("{call}.{address}");
    let seen = |one: &Protected| Protected {
        resource: outer(&one.resource),
        behind: one.behind.iter().map(outer).collect(),
    };
    protected.iter().map(seen).collect()
}
