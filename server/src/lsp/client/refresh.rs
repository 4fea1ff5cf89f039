//! Tells the client to ask again for hints and lenses that have become stale.

use std::sync::Arc;
use std::time::Duration;

use futures::future::OptionFuture;
use tokio::sync::Notify;
use tokio::time::timeout;
use tower_lsp::Client;

use super::capabilities::Abilities;

/// Long enough for the client to have its answers to the first refresh.
const REPEAT_AFTER: Duration = Duration::from_millis(250);

/// One refresh is under way at a time; the changes made meanwhile share the next.
pub async fn refresh_views(client: Client, abilities: Abilities, stale: Arc<Notify>) {
    let hints =
        || OptionFuture::from(abilities.refreshes_hints.then(|| client.inlay_hint_refresh()));
    let lenses =
        || OptionFuture::from(abilities.refreshes_lenses.then(|| client.code_lens_refresh()));
    loop {
        stale.notified().await;
        loop {
            let _refusals_are_harmless = tokio::join!(hints(), lenses());
            if timeout(REPEAT_AFTER, stale.notified()).await.is_err() {
                break;
            }
        }
        // Neovim draws a line's hints once after each refresh. If a new diagnostic makes it draw
        // before our answer is there, it keeps the old hints on screen until it is told again.
        let _refusal_is_harmless = hints().await;
    }
}
