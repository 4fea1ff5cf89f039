//! An edit in a small root that is alone, against the same edit beside many other roots.

use std::fs;
use std::path::Path;

use anyhow::Context;

use crate::client::Client;
use crate::edit::{Edit, Kind};
use crate::generate::{self, Shape};
use crate::measure::{self, Source, milliseconds, percentile, row};
use crate::typing::{self, Typist};

pub fn run(other_lines: usize, count: usize) -> anyhow::Result<()> {
    anyhow::ensure!(count > 0, "--isolation needs at least one edit");
    let folder = tempfile::TempDir::with_prefix("hcl-deps-")?;
    let [alone, crowded] = ["alone", "crowded"].map(|name| folder.path().join(name));
    write_other_roots(&crowded, other_lines)?;
    let (mut alone, mut crowded) = (Workspace::start(&alone)?, Workspace::start(&crowded)?);

    for kind in [Kind::Comment, Kind::Graph] {
        let edit = |source| Edit::of(kind, source).context("the small root has a resource");
        let edits = [edit(&alone.small_root)?, edit(&crowded.small_root)?];
        let mut runs = [
            (Typist::open(&mut alone.client, &edits[0])?, Vec::new()),
            (Typist::open(&mut crowded.client, &edits[1])?, Vec::new()),
        ];
        // They take turns, so that a busy spell slows both alike.
        for _ in 0..count.div_ceil(2) {
            runs.iter_mut().for_each(|(typist, times)| times.extend(typist.type_and_remove()));
        }
        let medians = runs.map(|(_, mut times)| percentile(&mut times, 50));
        let ratio = medians[1].div_duration_f64(medians[0]);
        let [alone, crowded] = medians.map(milliseconds);
        row(kind.name(), format!("median {alone} alone, {crowded} beside them: {ratio:.1} times"));
    }
    Ok(())
}

struct Workspace {
    client: Client,
    small_root: Source,
}

impl Workspace {
    fn start(dir: &Path) -> anyhow::Result<Self> {
        fs::create_dir_all(dir.join("small"))?;
        let dir = dir.canonicalize()?;
        let small_root = Source { path: dir.join("small/main.tf"), text: generate::unit("small") };
        fs::write(&small_root.path, &small_root.text)?;
        let mut client = typing::start_server(&dir)?;
        client.settle();
        Ok(Self { client, small_root })
    }
}

fn write_other_roots(dir: &Path, lines: usize) -> anyhow::Result<()> {
    let write = |roots| -> anyhow::Result<usize> {
        let sources = measure::sources(&generate::write(Shape::Roots, roots, dir)?);
        Ok(sources.iter().map(|source| source.text.lines().count()).sum())
    };
    let shared = write(0)?;
    let roots = lines.div_ceil(write(1)? - shared).max(1);
    row("other roots", format!("{roots}, with {} lines", write(roots)?));
    Ok(())
}
