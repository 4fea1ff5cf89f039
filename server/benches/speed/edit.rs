//! What is typed, and where.

use hcl_deps_syntax::{FileId, Format};

use crate::measure::Source;

#[derive(Clone, Copy)]
pub enum Kind {
    Graph,
    Argument,
    Comment,
    String,
}

impl Kind {
    pub const ALL: [Self; 4] = [Self::Graph, Self::Argument, Self::Comment, Self::String];

    pub fn name(self) -> &'static str {
        match self {
            Self::Graph => "edit of the graph",
            Self::Argument => "a new argument",
            Self::Comment => "edit of a comment",
            Self::String => "edit of a string",
        }
    }
}

/// Text that is typed at an offset and then removed again.
pub struct Edit<'a> {
    pub source: &'a Source,
    pub offset: usize,
    pub text: String,
}

impl<'a> Edit<'a> {
    /// At the file's first resource, so that every later offset moves. `None` where the file has
    /// no such place.
    pub fn of(kind: Kind, source: &'a Source) -> Option<Self> {
        let facts = hcl_deps_syntax::parse(FileId(0), Format::Native, &source.text);
        let resource = facts.blocks.iter().find(|block| block.kind == "resource")?;
        let (offset, text) = match kind {
            Kind::Graph => {
                let after = format!("depends_on = [{}]", resource.labels.join("."));
                let read = format!("data \"terraform_remote_state\" \"typed\" {{ {after} }}\n");
                (resource.at.start, read)
            }
            Kind::Argument => {
                // A block on one line may hold only one argument.
                let first_line_end = source.text[resource.braces.range()].find('\n')?;
                (resource.braces.start + first_line_end as u32 + 1, "  typed = 1\n".into())
            }
            Kind::Comment => (resource.at.start, "# typed\n".into()),
            Kind::String => {
                let mut values = resource.body.attributes.iter().map(|attribute| &attribute.value);
                let string = values.find(|value| {
                    value.as_text().is_some() && source.text[value.at.range()].starts_with('"')
                })?;
                (string.at.start + 1, "x".into())
            }
        };
        Some(Self { source, offset: offset as usize, text })
    }
}
