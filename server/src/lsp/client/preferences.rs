//! The editor's settings.

use serde::Deserialize;
use serde_json::{Map, Value, json};

use crate::workspace::Settings;

pub const SECTION: &str = "hcl-deps";
/// Counts only among the initialization options, since a workspace can write the other settings.
pub const TRUSTED: &str = "trusted";
/// What editor extensions keep in the same section for themselves.
const CLIENT_KEYS: [&str; 3] = ["server", "trace", TRUSTED];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Features {
    pub inlay_hints: bool,
    pub code_lens: bool,
    pub impact: bool,
}

impl Default for Features {
    fn default() -> Self {
        Self { inlay_hints: true, code_lens: true, impact: true }
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Preferences {
    pub features: Features,
    /// The git revision that edits are compared with, if another than `HEAD`.
    pub impact_since: Option<String>,
    pub workspace: Settings,
    /// One for each setting that was left out.
    pub complaints: Vec<String>,
}

impl Preferences {
    /// A bad setting costs only itself, and an empty one leaves the choice to `.hcl-deps.toml`.
    pub fn read(section: &Map<String, Value>) -> Self {
        let (mut read, mut accepted) = (Self::default(), Map::new());
        let is_ours = |key: &str| !CLIENT_KEYS.contains(&key);
        for (key, value) in section.iter().filter(|(key, value)| is_ours(key) && !is_empty(value)) {
            let outcome = match key.as_str() {
                "inlayHints" => bool::deserialize(value).map(|on| read.features.inlay_hints = on),
                "codeLens" => bool::deserialize(value).map(|on| read.features.code_lens = on),
                "impact" => bool::deserialize(value).map(|on| read.features.impact = on),
                "impactSince" => Option::deserialize(value).map(|since| read.impact_since = since),
                "rules" if value.is_object() => {
                    accepted.insert(key.clone(), read.sound_levels(value).into());
                    Ok(())
                }
                _ => Settings::deserialize(json!({ key: value }))
                    .map(|_| drop(accepted.insert(key.clone(), value.clone()))),
            };
            if let Err(error) = outcome {
                read.complaints.push(format!("the setting `{key}` is ignored: {error}"));
            }
        }
        match Settings::deserialize(Value::Object(accepted)) {
            Ok(settings) => read.workspace = settings,
            Err(error) => read.complaints.push(format!("the settings are ignored: {error}")),
        }
        read
    }

    /// Each entry of `rules` counts as a setting of its own.
    fn sound_levels(&mut self, levels: &Value) -> Map<String, Value> {
        let mut levels = levels.as_object().cloned().unwrap_or_default();
        levels.retain(|rule, level| {
            let error = Settings::deserialize(json!({"rules": { rule: level }})).err();
            let complaint = |error| format!("the setting `rules.{rule}` is ignored: {error}");
            self.complaints.extend(error.as_ref().filter(|_| !is_empty(level)).map(complaint));
            error.is_none()
        });
        levels
    }
}

/// Clients send either our section or all their settings, among which ours may be missing.
pub fn section_of(settings: &Value) -> Option<&Map<String, Value>> {
    let is_foreign = |(key, value): (&String, &Value)| {
        value.is_object() && Settings::deserialize(json!({ key: {} })).is_err()
    };
    match settings.get(SECTION) {
        Some(section) => section.as_object().filter(|section| !section.is_empty()),
        None => settings.as_object().filter(|all| !all.iter().all(is_foreign)),
    }
}

fn is_empty(value: &Value) -> bool {
    [json!(null), json!(""), json!([]), json!({})].contains(value)
}
