//! What to tell the user if they choose one of the actions built last.
//!
//! Editors also resolve actions to preview them, and Helix runs the command that was listed rather
//! than the resolved one, so the words cannot be shown at once or travel in the command.

use std::collections::VecDeque;
use std::sync::{Mutex, PoisonError};

use tower_lsp::lsp_types::MessageType;

use super::code_action_data::CodeActionData;

pub struct Report {
    pub kind: MessageType,
    pub text: String,
    /// As much of it as the editor has room for.
    pub shown: String,
}

#[derive(Default)]
pub struct Reports(Mutex<VecDeque<(CodeActionData, Option<Report>)>>);

impl Reports {
    const KEPT: usize = 64;

    pub fn note(&self, data: CodeActionData, report: Option<Report>) {
        let mut reports = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        reports.push_front((data, report));
        reports.truncate(Self::KEPT);
    }

    /// What to show. The whole report goes to the log.
    pub fn about(&self, data: &CodeActionData) -> Option<(MessageType, String)> {
        let reports = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let report = reports.iter().find(|(noted, _)| noted == data)?.1.as_ref()?;
        tracing::info!("{}", report.text);
        Some((report.kind, report.shown.clone()))
    }
}
