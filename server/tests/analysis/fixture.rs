//! Projects written inline: a line `#- app/main.tf` starts a file.

use std::path::Path;
use std::sync::Arc;

use hcl_deps_check::{Analysis, Finding};
use hcl_deps_config::Code;
use hcl_deps_config::project::{Directory, Project, Setup};
use hcl_deps_syntax::FileId;

const BASE: &str = "/project";

/// Text before the first marker is `main.tf`.
pub fn project(fixture: &str) -> Project {
    let mut project = Project::default();
    let fixture = fixture.trim_start();
    let opening = if fixture.starts_with("#- ") { "" } else { "#- main.tf\n" };
    let fixture = format!("\n{opening}{fixture}");
    for file in fixture.split("\n#- ").skip(1) {
        let (name, text) = file.split_once('\n').unwrap_or((file, ""));
        project.set_text(&path(name), format!("{text}\n"));
    }
    project
}

pub fn analyse(fixture: &str) -> Analysis {
    Analysis::new(project(fixture))
}

/// `adjust` gets each directory's relative path, which is empty for the top one.
pub fn analyse_with(fixture: &str, adjust: impl Fn(&str, &mut Setup)) -> Analysis {
    Analysis::new(project_with(fixture, adjust))
}

pub fn project_with(fixture: &str, adjust: impl Fn(&str, &mut Setup)) -> Project {
    let mut project = project(fixture);
    for directory in project.directories().cloned().collect::<Vec<_>>() {
        let mut setup = Setup::default();
        adjust(directory.path.strip_prefix(BASE).unwrap().to_str().unwrap(), &mut setup);
        let files = directory.files.clone();
        project.set_directory(Directory::new(directory.path.clone(), files, Arc::new(setup)));
    }
    project
}

pub fn path(relative: &str) -> std::path::PathBuf {
    Path::new(BASE).join(relative)
}

pub fn file(analysis: &Analysis, relative: &str) -> FileId {
    analysis.project.file_at(&path(relative)).unwrap().id
}

pub fn findings(analysis: &Analysis, code: Code) -> Vec<Finding> {
    analysis.findings().into_iter().filter(|finding| finding.code == code).collect()
}

/// `warning module.app` for each finding of a rule.
pub fn summary(analysis: &Analysis, code: Code) -> Vec<String> {
    let line = |finding: &Finding| format!("{} {}", finding.severity.as_str(), finding.address);
    findings(analysis, code).iter().map(line).collect()
}
