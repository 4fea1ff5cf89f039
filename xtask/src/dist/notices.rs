//! The licences of the crates that a binary is built from.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::PathBuf;

use serde::Deserialize;

use super::{cargo, output_of};

#[derive(Deserialize)]
struct Metadata {
    packages: Vec<Package>,
}

#[derive(Deserialize)]
struct Package {
    name: String,
    version: String,
    license: Option<String>,
    /// `None` for the workspace's own.
    source: Option<String>,
    manifest_path: PathBuf,
}

/// Each licence text appears once, under all the crates that carry it.
pub fn of_crates(package: &str, target: &str) -> anyhow::Result<String> {
    let tree =
        ["tree", "--locked", "--edges=normal", "--prefix=none", "-p", package, "--target", target];
    let tree = output_of(&mut cargo(&tree))?;
    let used: BTreeSet<Vec<&str>> =
        tree.lines().map(|line| line.split(' ').take(2).collect()).collect();
    let metadata = ["metadata", "--locked", "--format-version=1", "--filter-platform", target];
    let Metadata { packages } = serde_json::from_str(&output_of(&mut cargo(&metadata))?)?;

    let mut carriers: BTreeMap<String, Vec<String>> = BTreeMap::new();
    for package in packages.iter().filter(|package| package.source.is_some()) {
        let Package { name, version, license, .. } = package;
        if used.contains(&vec![name.as_str(), &format!("v{version}")]) {
            let title = format!("{name} {version} ({})", license.as_deref().unwrap_or("see below"));
            for text in licence_texts(package)? {
                carriers.entry(text).or_default().push(title.clone());
            }
        }
    }
    let section = |(text, titles): (String, Vec<String>)| {
        format!("\n{}\n{}\n\n{text}\n", "=".repeat(80), titles.join("\n"))
    };
    let sections: String = carriers.into_iter().map(section).collect();
    Ok(format!("{package} is built from these crates, under these licences.\n{sections}"))
}

fn licence_texts(package: &Package) -> anyhow::Result<Vec<String>> {
    let mut texts = Vec::new();
    // A C library that a crate builds has its licence in its own folder.
    let top = package.manifest_path.with_file_name("");
    let inner = fs::read_dir(&top)?.flatten().filter_map(|it| fs::read_dir(it.path()).ok());
    for entry in fs::read_dir(&top)?.chain(inner.flatten()) {
        let entry = entry?;
        let name = entry.file_name().to_string_lossy().to_uppercase();
        let is_licence = ["LICEN", "COPYING", "NOTICE"].iter().any(|start| name.starts_with(start));
        if is_licence && entry.path().is_file() {
            texts.push(String::from_utf8_lossy(&fs::read(entry.path())?).trim().to_owned());
        }
    }
    if texts.is_empty() {
        texts.push("These crates name their licence, but ship no text of it.".to_owned());
    }
    Ok(texts)
}
