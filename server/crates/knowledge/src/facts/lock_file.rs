//! The versions in `.terraform.lock.hcl`.

pub struct LockedProvider<'a> {
    /// The last part of its source.
    pub name: &'a str,
    pub version: &'a str,
    /// That of the version, counted from 1.
    pub line: usize,
}

/// The engines write the file, always in one layout.
pub fn locked_providers(text: &str) -> Vec<LockedProvider<'_>> {
    let (mut name, mut found) = ("", Vec::new());
    for (line, text) in (1..).zip(text.lines()) {
        let quoted = text.split('"').nth(1).unwrap_or("");
        match text.split_whitespace().next() {
            Some("provider") => name = quoted.rsplit('/').next().unwrap_or(quoted),
            Some("version") => found.push(LockedProvider { name, version: quoted, line }),
            _ => {}
        }
    }
    found
}
