//! Shows how far a long task has come.

use tokio::sync::watch;
use tower_lsp::Client;
use tower_lsp::lsp_types::notification::Progress;
use tower_lsp::lsp_types::request::WorkDoneProgressCreate;
use tower_lsp::lsp_types::*;

/// Reports each percentage that it sees, and ends when their sender is dropped.
pub async fn show(client: Client, token: &str, title: &str, mut percentage: watch::Receiver<u32>) {
    let token = ProgressToken::String(token.into());
    let creation = WorkDoneProgressCreateParams { token: token.clone() };
    if client.send_request::<WorkDoneProgressCreate>(creation).await.is_err() {
        return;
    }
    let send = |step| {
        let value = ProgressParamsValue::WorkDone(step);
        client.send_notification::<Progress>(ProgressParams { token: token.clone(), value })
    };
    let begin =
        WorkDoneProgressBegin { title: title.into(), percentage: Some(0), ..Default::default() };
    send(WorkDoneProgress::Begin(begin)).await;
    while percentage.changed().await.is_ok() {
        let percentage = Some(*percentage.borrow_and_update());
        let report = WorkDoneProgressReport { percentage, ..Default::default() };
        send(WorkDoneProgress::Report(report)).await;
    }
    send(WorkDoneProgress::End(WorkDoneProgressEnd::default())).await;
}

/// Only ever forwards, although files are read in parallel and calls add more of them.
pub fn advance(percentage: &watch::Sender<u32>, done: usize, total: usize) {
    const STEP: u32 = 5;
    let reached = (done * 100 / total.max(1)).min(100) as u32 / STEP * STEP;
    percentage.send_if_modified(|shown| std::mem::replace(shown, reached.max(*shown)) < reached);
}
