//! What git says has changed, as a forecast needs it.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use hcl_deps_config::model::FileKind;
use hcl_deps_impact::forecast::{ChangedFile, Changes};
use hcl_deps_semantics::wording::counted;

use super::earlier::Gaps;
use super::git::WholeCheckout;
use crate::workspace::discovery::pipelines;
use crate::workspace::inputs::data_files::DataFileCache;
use crate::workspace::vfs::unsaved::Unsaved;
use crate::workspace::{PassedOver, Problem, Workspace};

impl Workspace {
    /// Before `load`. Has it read what a sparse checkout leaves out, as far as git holds that.
    pub fn include_left_out(&mut self) -> Option<Problem> {
        let whole = WholeCheckout::around(self.paths.first()?)?;
        let unfetched =
            Vec::from_iter(whole.unfetched.iter().filter(|it| FileKind::of(it).is_some()));
        let problem = unfetched.first().map(|first| {
            let count = counted(unfetched.len(), "configuration file");
            let message = format!(
                "this sparse clone has not fetched {count}, such as this one, \
                 so a root there that the change reaches is not listed"
            );
            Problem::warning(first, message)
        });
        self.unsaved = Arc::new(Unsaved::default().laid_over(Arc::new(whole)));
        self.data_files = Arc::new(DataFileCache::new(self.unsaved.clone()));
        problem
    }

    pub fn changes(&self, gaps: &Gaps) -> Changes {
        let file = |(path, is_opaque): (PathBuf, bool)| ChangedFile {
            is_configuration: self.is_configuration(&path),
            variables: pipelines::changed_variables([&**gaps, &*self.unsaved], &path),
            path,
            is_opaque,
        };
        let (files, gaps) = (gaps.changed_files().into_iter().map(file).collect(), gaps.clone());
        Changes::new(files, move |folder| gaps.withholds(folder))
    }

    /// Whether a file says what is deployed, lies in a folder that was asked about, and is not
    /// left out by the settings.
    fn is_configuration(&self, path: &Path) -> bool {
        let folder = path.parent().unwrap_or(path);
        let is_include = (self.survey.passed_over.terragrunt_units > 0
            || !self.unit_inputs.is_empty())
            && path.extension().is_some_and(|it| it == "hcl")
            && path.file_name().is_some_and(|it| {
                !it.as_encoded_bytes().starts_with(b".") && !it.to_string_lossy().contains("test.")
            });
        let nearest = folder.ancestors().find_map(|at| self.survey.folders.get(at));
        (FileKind::of(path).is_some() || PassedOver::of_file(path).is_some() || is_include)
            && nearest.is_some_and(|it| {
                let config = &it.context.config;
                it.walked
                    && !config.excludes(path, false)
                    && config.lists_root(folder) != Some(false)
            })
    }
}
