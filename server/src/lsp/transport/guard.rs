//! Wraps tower-lsp's service, which hangs on `exit` while its input is open, rejects `shutdown`
//! with `params: null`, leaves an unknown `$/` request unanswered, and dies on a handler's panic.

use std::panic::AssertUnwindSafe;
use std::task::{Context, Poll};

use futures::FutureExt;
use futures::future::{self, BoxFuture};
use tower_lsp::jsonrpc::{Error, Request, Response};
use tower_service::Service;

use super::lifetime::Lifetime;

pub struct Guard<S> {
    pub service: S,
    pub lifetime: Lifetime,
}

impl<S> Service<Request> for Guard<S>
where
    S: Service<Request, Response = Option<Response>>,
    S::Error: Send + 'static,
    S::Future: Send + 'static,
{
    type Response = S::Response;
    type Error = S::Error;
    type Future = BoxFuture<'static, Result<S::Response, S::Error>>;

    fn poll_ready(&mut self, context: &mut Context<'_>) -> Poll<Result<(), S::Error>> {
        self.service.poll_ready(context)
    }

    fn call(&mut self, request: Request) -> Self::Future {
        let id = request.id().cloned();
        let request = match (request.method(), &id) {
            ("exit", _) => {
                self.lifetime.end();
                return future::ok(None).boxed();
            }
            ("shutdown", Some(id)) => Request::build("shutdown").id(id.clone()).finish(),
            (method, Some(id)) if method.starts_with("$/") => {
                let refusal = Response::from_error(id.clone(), Error::method_not_found());
                return future::ok(Some(refusal)).boxed();
            }
            _ => request,
        };
        let failure = || Ok(id.map(|id| Response::from_error(id, Error::internal_error())));
        let handled = AssertUnwindSafe(self.service.call(request)).catch_unwind();
        let mut response = handled.map(|result| result.unwrap_or_else(|_| failure())).boxed();

        // Each handler runs to its first `.await` before the next message is read, so edits apply
        // in order however many requests are waiting.
        match (&mut response).now_or_never() {
            Some(response) => future::ready(response).boxed(),
            None => response,
        }
    }
}

#[cfg(test)]
mod tests {
    use tower_lsp::jsonrpc::Result;
    use tower_lsp::lsp_types::{InitializeParams, InitializeResult};
    use tower_lsp::{LanguageServer, LspService};

    use super::*;

    struct Faulty;

    #[tower_lsp::async_trait]
    impl LanguageServer for Faulty {
        async fn initialize(&self, params: InitializeParams) -> Result<InitializeResult> {
            assert!(params.process_id.is_some(), "a fault in a handler");
            Ok(InitializeResult::default())
        }

        async fn shutdown(&self) -> Result<()> {
            Ok(())
        }
    }

    #[tokio::test]
    async fn a_panic_fails_one_request_only() {
        let (service, _socket) = LspService::new(|_| Faulty);
        let mut guard = Guard { service, lifetime: Lifetime::default() };
        let mut initialize = async |id: i64, process: Option<u32>| {
            let params = serde_json::json!({"capabilities": {}, "processId": process});
            let request = Request::build("initialize").id(id).params(params).finish();
            guard.call(request).await.unwrap().unwrap()
        };
        assert_eq!(initialize(1, None).await.error(), Some(&Error::internal_error()));
        assert!(initialize(2, Some(7)).await.is_ok());
    }
}
