//! Resolves the spots of a forecast, which may lie in either version.

use std::borrow::Cow;
use std::path::Path;

use hcl_deps_config::project::Project;
use hcl_deps_impact::forecast::Spot;
use hcl_deps_syntax::Anchor;
use similar::{DiffTag, TextDiff};

use crate::cli::paths::{Location, Paths, Range};

pub struct Places<'a> {
    pub now: &'a Project,
    pub before: &'a Project,
    pub paths: &'a Paths,
}

impl<'a> Places<'a> {
    pub fn location(&self, spot: &Spot) -> Location {
        match spot {
            Spot::Now(at) => self.paths.location(self.now, *at),
            Spot::Before(at) => self.paths.location(self.before, *at),
            Spot::Line(path, line) => {
                Location { file: self.paths.show(path), range: Range::start_of_line(*line) }
            }
        }
    }

    pub fn path<'s>(&'s self, spot: &'s Spot) -> &'s Path {
        match spot {
            Spot::Now(at) => &self.now.file(at.file).path,
            Spot::Before(at) => &self.before.file(at.file).path,
            Spot::Line(path, _) => path,
        }
    }

    /// `main.tf:21`, or `main.tf:21 (old)` for a line of the earlier version.
    pub fn line(&self, spot: &Spot) -> String {
        let Location { file, range } = self.location(spot);
        let version = if matches!(spot, Spot::Before(_)) { " (old)" } else { "" };
        format!("{file}:{}{version}", range.start.line)
    }

    /// `in live/prod`, unless the place alone tells which root is meant.
    pub fn root_unless_plain(&self, root: &Path, spot: &Spot) -> Option<String> {
        let is_plain = root == self.paths.current() || self.path(spot).starts_with(root);
        (!is_plain).then(|| format!("in {}", self.paths.show(root)))
    }

    /// Where a code host can show it. What was deleted is shown at the gap that it left.
    pub fn in_work_tree(&self, spot: &Spot) -> Location {
        match spot {
            Spot::Now(at) => self.paths.stored_location(self.now, *at),
            Spot::Before(at) => self.gap_left_by(*at),
            Spot::Line(..) => self.location(spot),
        }
    }

    fn gap_left_by(&self, at: Anchor) -> Location {
        let (old, stored) =
            (self.before.file(at.file), self.paths.stored_location(self.before, at));
        let Some(new) = self.now.file_at(&old.path) else { return stored };
        let old_index = stored.range.start.line - 1;
        let diff = TextDiff::from_lines(&old.text, &new.text);
        let hunk = diff.ops().iter().find(|hunk| hunk.old_range().contains(&old_index));
        let new_index = hunk.map_or(0, |hunk| match hunk.as_tag_tuple() {
            (DiffTag::Equal, old, new) => new.start + old_index - old.start,
            (_, _, new) => new.start,
        });
        let line = (new_index + 1).min(diff.new_slices().len().max(1));
        Location { range: Range::start_of_line(line), ..stored }
    }

    /// What is the same for all copies of a place. It is compared, and never shown.
    pub fn wording(&self, spot: &Spot) -> Cow<'a, str> {
        let first_line = |text: &'a str| text.lines().next().unwrap_or("").into();
        match spot {
            Spot::Now(at) => first_line(self.now.text(*at)),
            Spot::Before(at) => first_line(self.before.text(*at)),
            Spot::Line(path, _) => {
                path.file_name().unwrap_or_default().display().to_string().into()
            }
        }
    }
}
