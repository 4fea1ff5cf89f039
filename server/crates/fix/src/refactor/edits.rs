//! The edits of a refactoring, which unlike those of a fix also reach variable files and tests.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use hcl_deps_config::project::{Project, SourceFile};
use hcl_deps_syntax::Span;

use super::Refactoring;
use crate::edit::{check_writable, file_name, line_edits, replaced};
use crate::{Draft, Refusal, changed_files, refuse};

type Replacements = Vec<(Span, String)>;

pub(super) struct Edits<'a> {
    pub draft: Draft<'a>,
    beside: BTreeMap<Arc<Path>, (Arc<SourceFile>, Replacements)>,
}

impl<'a> Edits<'a> {
    pub fn new(project: &'a Project) -> Self {
        Self { draft: Draft::new(project), beside: BTreeMap::new() }
    }

    pub fn replace(&mut self, file: &Arc<SourceFile>, span: Span, text: &str) {
        match self.draft.project.files_kept_at(&file.real_path).next() {
            Some(own) => self.draft.replace(Span { file: own.id, ..span }, text),
            None => {
                let entry = self.beside.entry(file.real_path.clone());
                entry.or_insert_with(|| (file.clone(), Vec::new())).1.push((span, text.to_owned()));
            }
        }
    }

    /// With the project as it is afterwards.
    pub fn finish(self) -> Result<(Refactoring, Project), Refusal> {
        let before = self.draft.project;
        self.draft.files().try_for_each(|file| check_writable(before, file))?;
        let mut after = self.draft.apply()?;
        let edited = changed_files(before, &after);
        let mut all = Vec::from_iter(
            edited.map(|(old, new)| (line_edits(old, &new.text), before.file(old.id).clone())),
        );
        for (file, edits) in self.beside.into_values() {
            if let Some(obstacle) = file.storage.obstacle() {
                refuse!("{} {obstacle}", file_name(&file.path));
            }
            let text = replaced(&file, &edits)?;
            after.set_variable_file(&file.real_path, &text);
            all.push((line_edits(&file, &text), file));
        }
        let (files, sources) = all.into_iter().unzip();
        Ok((Refactoring { files, sources, notes: Vec::new() }, after))
    }
}
