//! Notices that the client is gone: it sent `exit`, closed our input, or its process died.

use std::io;
use std::pin::Pin;
use std::process::ExitCode;
use std::sync::Arc;
use std::task::{Context, Poll, ready};

use tokio::io::{AsyncRead, ReadBuf};
use tokio::sync::watch;

#[derive(Clone, Copy, Debug, Default)]
struct State {
    shut_down: bool,
    ended: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Lifetime(Arc<watch::Sender<State>>);

impl Lifetime {
    pub fn shut_down(&self) {
        self.0.send_modify(|state| state.shut_down = true);
    }

    pub fn end(&self) {
        self.0.send_modify(|state| state.ended = true);
    }

    pub async fn ended(&self) {
        // This fails only without a sender, and `self` is one.
        let _ = self.0.subscribe().wait_for(|state| state.ended).await;
    }

    /// The protocol asks for failure unless `shutdown` came first.
    pub fn exit_code(&self) -> ExitCode {
        if self.0.borrow().shut_down { ExitCode::SUCCESS } else { ExitCode::FAILURE }
    }

    /// Ends with the process `id`, whose children may keep our input open after it has died.
    #[cfg(unix)]
    pub fn follow_process(&self, id: u32) {
        use rustix::io::Errno;
        use rustix::process::{Pid, test_kill_process};

        const INTERVAL: std::time::Duration = std::time::Duration::from_secs(3);
        let is_alive = |pid| test_kill_process(pid) != Err(Errno::SRCH);
        // A client outside our container has an id that means nothing here.
        let pid = i32::try_from(id).ok().and_then(Pid::from_raw).filter(|&pid| is_alive(pid));
        let (Some(pid), lifetime) = (pid, self.clone()) else { return };
        tokio::spawn(async move {
            while is_alive(pid) {
                tokio::time::sleep(INTERVAL).await;
            }
            tracing::info!("the editor's process is gone");
            lifetime.end();
        });
    }

    /// Elsewhere the end of our input is the only sign.
    #[cfg(not(unix))]
    pub fn follow_process(&self, _id: u32) {}
}

/// Input that ends with the lifetime, and ends it. tower-lsp stops only at the end of its input.
pub struct Input<R> {
    pub reader: R,
    pub lifetime: Lifetime,
}

impl<R: AsyncRead + Unpin> AsyncRead for Input<R> {
    fn poll_read(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        if self.lifetime.0.borrow().ended {
            return Poll::Ready(Ok(()));
        }
        let filled = buffer.filled().len();
        let result = ready!(Pin::new(&mut self.reader).poll_read(context, buffer));
        if buffer.filled().len() == filled {
            self.lifetime.end();
        }
        Poll::Ready(result)
    }
}
