//! Timing, memory and the files under test.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use wait4::Wait4;

pub struct Source {
    pub path: PathBuf,
    pub text: String,
}

/// The `.tf` files below a folder, sorted by path.
pub fn sources(dir: &Path) -> Vec<Source> {
    let entries =
        ignore::WalkBuilder::new(dir).require_git(false).sort_by_file_path(Path::cmp).build();
    let paths = entries.flatten().map(ignore::DirEntry::into_path);
    paths
        .filter(|path| path.extension().is_some_and(|extension| extension == "tf"))
        .filter_map(|path| Some(Source { text: std::fs::read_to_string(&path).ok()?, path }))
        .collect()
}

#[derive(Clone, Copy)]
pub struct Cost {
    pub time: Duration,
    /// Of the process and all its children.
    pub cpu: Duration,
    pub megabytes: f64,
    pub status: Option<i32>,
}

pub fn cost_of(command: &mut Command) -> std::io::Result<Cost> {
    let started = Instant::now();
    let usage = command
        .stdin(Stdio::null())
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()?
        .wait4()?;
    let megabytes = usage.rusage.maxrss as f64 / 1e6;
    Ok(Cost {
        time: started.elapsed(),
        cpu: usage.rusage.utime + usage.rusage.stime,
        megabytes,
        status: usage.status.code(),
    })
}

pub fn percentile(times: &mut [Duration], percent: usize) -> Duration {
    times.sort();
    times[(times.len() - 1) * percent / 100]
}

pub fn row(name: &str, figure: impl std::fmt::Display) {
    println!("{name:<30} {figure}");
}

pub fn milliseconds(time: Duration) -> String {
    format!("{:.1} ms", time.as_secs_f64() * 1e3)
}
