//! The address of a module that has to be downloaded.
//!
//! The engines record a download under a longer spelling than people write:
//!
//! ```text
//! written   git@example.com:org/app.git//vpc?ref=app/v1&depth=1
//! recorded  git::ssh://git@example.com/org/app.git//vpc?depth=1&ref=app%2Fv1
//! ```
//!
//! Both give the same `ModuleSource`.

use std::path::{Path, PathBuf};

use percent_encoding::percent_decode_str;

use super::joined;

/// One engine may read what the other has downloaded, so both stand for "the default registry".
const DEFAULT_REGISTRIES: [&str; 2] = ["registry.terraform.io", "registry.opentofu.org"];

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct ModuleSource {
    /// How it is fetched, as in `git::`. Empty where the URL's scheme decides.
    method: String,
    package: String,
    subdirectory: PathBuf,
    /// Decoded and sorted.
    query: Vec<(String, String)>,
}

impl ModuleSource {
    pub fn new(source: &str) -> Self {
        let is_method = |word: &str| word.chars().all(|c| c.is_ascii_alphanumeric());
        let (forced, rest) =
            source.split_once("::").filter(|(word, _)| is_method(word)).unwrap_or(("", source));
        let (address, query) = rest.split_once('?').unwrap_or((rest, ""));
        let after_scheme = address.find("://").map_or(0, |at| at + "://".len());
        let end = address[after_scheme..].find("//").map_or(address.len(), |at| after_scheme + at);
        let (package, subdirectory) = address.split_at(end);

        let (method, package, outer) = match after_scheme {
            0 => expand_shorthand(package),
            _ => ("", package.to_owned(), ""),
        };
        let mut query = Vec::from_iter(form_urlencoded::parse(query.as_bytes()).into_owned());
        query.sort();
        Self {
            method: if forced.is_empty() { method } else { forced }.to_owned(),
            package: percent_decode_str(&package).decode_utf8_lossy().into_owned(),
            subdirectory: joined(Path::new(outer), Path::new(subdirectory.trim_start_matches('/'))),
            query,
        }
    }
}

/// The method, the package and a folder in it.
fn expand_shorthand(package: &str) -> (&'static str, String, &str) {
    if let Some((host, path)) = package.strip_prefix("git@").and_then(|rest| rest.split_once(':')) {
        return ("git", format!("ssh://git@{host}/{}", path.trim_start_matches('/')), "");
    }
    if Path::new(package).is_absolute() {
        return ("", format!("file://{}", package.replace('\\', "/")), "");
    }
    let (host, path) = package.split_once('/').unwrap_or((package, ""));
    match host {
        "github.com" | "bitbucket.org" => {
            // What follows the repository's name is a folder in it.
            let end = path.match_indices('/').nth(1).map_or(path.len(), |(at, _)| at);
            let repository = path[..end].strip_suffix(".git").unwrap_or(&path[..end]);
            ("git", format!("https://{host}/{repository}.git"), path[end..].trim_start_matches('/'))
        }
        "www.googleapis.com" => ("gcs", format!("https://{package}"), ""),
        _ if host.ends_with(".amazonaws.com") => ("s3", s3_url(host, path), ""),
        _ => ("", registry_address(host, path).unwrap_or_else(|| package.to_owned()), ""),
    }
}

/// A bucket that is named in the host moves to the path.
fn s3_url(host: &str, path: &str) -> String {
    match host.split_once('.').filter(|_| host.matches('.').count() > 2) {
        Some((bucket, region)) => format!("https://{region}/{bucket}/{path}"),
        None => format!("https://{host}/{path}"),
    }
}

/// `None` unless it starts with a registry's host.
fn registry_address(host: &str, path: &str) -> Option<String> {
    (path.split('/').count() == 3).then(|| {
        let host = host.to_lowercase();
        match host.strip_suffix(":443").unwrap_or(&host) {
            host if DEFAULT_REGISTRIES.contains(&host) => path.to_owned(),
            host => format!("{host}/{path}"),
        }
    })
}
