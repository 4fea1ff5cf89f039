//! The edit that adds an ignore comment.

use hcl_deps_check::{Finding, ignore_comment};
use hcl_deps_config::Code;
use hcl_deps_config::project::{Access, Project, SourceFile};
use hcl_deps_fix::{FileEdit, TextEdit};
use hcl_deps_syntax::Format;

/// `None` where no comment can go, or where the user should not hide the finding.
pub fn edit(project: &Project, finding: &Finding) -> Option<FileEdit> {
    let file = project.file(finding.at.file);
    let access = project.directory_of(file.id).setup.access;
    if file.kind.format == Format::Json
        || matches!(access, Access::ReadOnly | Access::Downloaded)
        || matches!(finding.code, Code::SyntaxError | Code::UnreadableInput)
        || file.text.is_empty()
    {
        return None;
    }
    let line = file.line_of(anchor(file, file.span(finding.at).start));
    let (start, code) = (file.line_starts()[line] as usize, file.line(line));
    let indentation = &code[..code.len() - code.trim_start().len()];
    let line_end = if file.text.contains("\r\n") { "\r\n" } else { "\n" };
    let text = format!("{indentation}{}{line_end}", ignore_comment(finding.code));
    let edits = vec![TextEdit { range: start..start, text }];
    Some(FileEdit { path: file.real_path.clone(), edits })
}

/// The place above whose line the comment goes: the finding itself, or else its attribute or block
/// if a heredoc or block comment could swallow the new line.
fn anchor(file: &SourceFile, offset: u32) -> u32 {
    let Some(block) = file.block_at(offset) else {
        return offset;
    };
    let start = block.attribute_at(offset).unwrap_or(block.at).start;
    let before = &file.text[start as usize..offset as usize];
    if before.contains("<<") || before.contains("/*") { start } else { offset }
}
