//! What to tell the user if they choose one of the actions built last.
//!
//! Editors also resolve actions to preview them, and Helix runs the command that was listed rather
//! than the resolved one, so the words cannot be shown at once or travel in the command.

use std::collections::VecDeque;
use std::sync::{Mutex, PoisonError};

use tower_lsp::lsp_types::MessageType;

use super::code_action_data::CodeActionData;

pub type Report = (MessageType, String);

#[derive(Default)]
pub struct Reports(Mutex<VecDeque<(CodeActionData, Option<Report>)>>);

impl Reports {
    const KEPT: usize = 64;

    pub fn note(&self, data: CodeActionData, report: Option<Report>) {
        let mut reports = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        reports.push_front((data, report));
        reports.truncate(Self::KEPT);
    }

    pub fn about(&self, data: &CodeActionData) -> Option<Report> {
        let reports = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        reports.iter().find(|(noted, _)| noted == data)?.1.clone()
    }
}
