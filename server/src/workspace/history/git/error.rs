//! Why a revision cannot be read, and what the user can do about it.

use std::path::PathBuf;

const DEEPEN: &str =
    "run `git fetch --unshallow`, or in GitHub Actions give actions/checkout `fetch-depth: 0`";

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum RevisionError {
    #[error(
        "{} is not in a git work tree, so there is no earlier version to compare with; \
         run `git init` there and commit the version that is applied",
        .0.display()
    )]
    OutsideGit(PathBuf),
    #[error(
        "the git repository around {} belongs to another user; if you trust it, run \
         `git config --global --add safe.directory` with the repository's path",
        .0.display()
    )]
    OtherOwner(PathBuf),
    #[error(
        "the current branch in {} has no commit yet; commit the version that is applied",
        .0.display()
    )]
    NoCommit(PathBuf),
    #[error(
        "there is no commit `{revision}` in {}; check its spelling, or fetch it with `git fetch`",
        repository.display()
    )]
    Unknown { revision: String, repository: PathBuf },
    #[error("there is no commit `{revision}`; did you mean the remote branch `{remote}`?")]
    OnlyRemote { revision: String, remote: String },
    #[error("more than one object has an id that starts with `{0}`; give more of the id")]
    Ambiguous(String),
    #[error(
        "`{0}` is a range, but the other side is always the work tree; \
         name one commit, or write `BRANCH...` for the commit where your work left BRANCH"
    )]
    Range(String),
    #[error("this shallow clone has no commit `{0}`; check its spelling, or {DEEPEN}")]
    Shallow(String),
    #[error("this shallow clone does not reach back to the merge base `{0}`; {DEEPEN}")]
    ShallowMergeBase(String),
    #[error("the two sides of `{0}` share no history; name the commit that is applied")]
    Unrelated(String),
    #[error(
        "git has not downloaded {} as of {commit}, as happens in a partial clone; run \
         `git diff {commit}` once to fetch what differs, or clone without `--filter`",
        path.display()
    )]
    MissingObject { path: PathBuf, commit: String },
    #[error(
        "the git repository around {} cannot be read: {message}; see whether `git status` works there",
        path.display()
    )]
    Unreadable { path: PathBuf, message: String },
}
