//! Shows a message so that the editor does not cut it off.

use tower_lsp::Client;
use tower_lsp::lsp_types::{MessageActionItem, MessageType};

use super::capabilities::Abilities;

/// The columns of a small terminal's status line.
const STATUS_LINE: usize = 80;
/// What VS Code shows of a notification that it has not unfolded.
const TOAST_LINE: usize = 50;
const MORE: &str = " More in the log.";

/// `text` if it fits in a status line. Otherwise the first of its `summaries` that does, which
/// then points to the log.
pub fn in_one_line(text: &str, summaries: &[String]) -> String {
    let shorter = summaries.iter().map(|summary| format!("{summary}{MORE}"));
    let mut versions = std::iter::once(text.to_owned()).chain(shorter);
    versions.find(|line| line.chars().count() <= STATUS_LINE).unwrap_or_else(|| text.to_owned())
}

/// A message quotes the user's files, and VS Code makes a link of `[text](command:...)` in it.
pub fn without_links(text: &str) -> String {
    text.replace("](", "] (")
}

pub async fn show(client: &Client, abilities: Abilities, kind: MessageType, text: String) {
    let text = without_links(&text);
    if !abilities.folds_messages() || text.chars().count() <= TOAST_LINE {
        return client.show_message(kind, text).await;
    }
    // VS Code unfolds a notification that has a button. The answer may never come.
    let button = MessageActionItem { title: "OK".to_owned(), properties: Default::default() };
    let client = client.clone();
    tokio::spawn(async move { client.show_message_request(kind, text, Some(vec![button])).await });
}
