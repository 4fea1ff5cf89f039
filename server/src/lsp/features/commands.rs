//! The commands that the server runs. Only the one that downloads modules writes anything.

use std::sync::Arc;

use hcl_deps_config::Code;
use hcl_deps_semantics::explanation::Section;
use serde::de::DeserializeOwned;
use serde_json::Value;
use tower_lsp::jsonrpc::{Error, Result};
use tower_lsp::lsp_types::*;

use super::{downloads, requests};
use crate::lsp::client::{messages, names};
use crate::lsp::convert::markdown::Passage;
use crate::lsp::convert::to_proto;
use crate::lsp::session::Session;
use crate::lsp::state::snapshot::Snapshot;

pub async fn execute(session: &Arc<Session>, params: ExecuteCommandParams) -> Result<()> {
    let message = match params.command.as_str() {
        names::EXPLAIN_RULE => {
            let (code,) = arguments(params.arguments)?;
            tokio::spawn(explain_rule(session.clone(), code));
            None
        }
        names::GET_MODULES => return downloads::start(session),
        names::SHOW_EXPLANATION => {
            let (uri, position) = arguments(params.arguments)?;
            let text = session.read(move |snapshot| explanation(snapshot, &uri, position)).await?;
            text.map(|text| (MessageType::INFO, text))
        }
        names::REPORT_ACTION => {
            let (data,) = arguments(params.arguments)?;
            session.reports.about(&data)
        }
        names::SHOW_REASON => {
            let (text,) = arguments(params.arguments)?;
            Some((MessageType::INFO, text))
        }
        other => return Err(Error::invalid_params(format!("`{other}` is not a command"))),
    };
    if let Some((kind, text)) = message {
        messages::show(&session.client, session.abilities, kind, text).await;
    }
    Ok(())
}

fn arguments<T: DeserializeOwned>(values: Vec<Value>) -> Result<T> {
    serde_json::from_value(values.into()).map_err(|error| Error::invalid_params(error.to_string()))
}

fn explanation(snapshot: &Snapshot, uri: &Url, position: Position) -> Option<String> {
    let lenses = requests::lenses_in(snapshot, uri).into_iter();
    let on_line = lenses.filter(|l| to_proto::range(snapshot, l.at).start.line == position.line);
    let sections = on_line.map(|lens| Section { title: lens.title, steps: lens.targets });
    sections.map(|section| Passage::of(snapshot, &section).plain()).reduce(|a, b| a + "\n" + &b)
}

/// Opens the rule's page where the client can, and else gives its summary.
async fn explain_rule(session: Arc<Session>, code: Code) {
    let page = session.abilities.shows_documents.then(|| session.rule_pages.write(code));
    if let Some(uri) = page.and_then(|path| Url::from_file_path(path.ok()?).ok()) {
        let params =
            ShowDocumentParams { uri, external: None, take_focus: Some(true), selection: None };
        if session.client.show_document(params).await == Ok(true) {
            return;
        }
    }
    let summary = format!("{code}: {} `hcl-deps rule {code}` says more.", code.summary());
    messages::show(&session.client, session.abilities, MessageType::INFO, summary).await;
}
