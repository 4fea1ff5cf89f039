//! The protocol's handlers. Notifications do their work without awaiting anything.

use std::sync::{Arc, OnceLock};

use ropey::Rope;
use serde::Deserialize;
use serde_json::Value;
use tower_lsp::jsonrpc::{Error, Result};
use tower_lsp::lsp_types::*;
use tower_lsp::{Client, LanguageServer};

use super::client::preferences::{SECTION, section_of};
use super::client::{capabilities, from_proto};
use super::features::{actions, commands, graph_view, hierarchy, rename, requests};
use super::session::{Session, internal};
use super::state::documents::Document;
use super::transport::lifetime::Lifetime;
use super::worker::inbox::Change;

pub struct Server {
    client: Client,
    lifetime: Lifetime,
    session: OnceLock<Arc<Session>>,
}

#[derive(Deserialize)]
pub struct RuleParams {
    code: String,
}

impl Server {
    pub fn new(client: Client, lifetime: Lifetime) -> Self {
        Self { client, lifetime, session: OnceLock::new() }
    }

    fn session(&self) -> &Arc<Session> {
        self.session.get().expect("tower-lsp holds back all messages until `initialize`")
    }

    pub async fn graph(&self, query: graph_view::Query) -> Result<Option<graph_view::View>> {
        self.session().await_forecast().await;
        self.session().read(move |snapshot| graph_view::view(snapshot, &query)).await
    }

    pub async fn rule(&self, params: RuleParams) -> Result<&'static str> {
        let code = params.code.parse::<hcl_deps_config::Code>();
        code.map(|code| code.page()).map_err(|error| Error::invalid_params(error.to_string()))
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.session.get().into_iter().for_each(|session| session.rule_pages.remove());
    }
}

#[tower_lsp::async_trait]
impl LanguageServer for Server {
    async fn initialize(&self, params: InitializeParams) -> Result<InitializeResult> {
        params.process_id.into_iter().for_each(|id| self.lifetime.follow_process(id));
        let session = Session::start(self.client.clone(), params).map_err(internal)?;
        let session = self.session.get_or_init(|| Arc::new(session));
        let version = Some(env!("CARGO_PKG_VERSION").into());
        Ok(InitializeResult {
            capabilities: capabilities::offered(session.abilities.encoding),
            server_info: Some(ServerInfo { name: "hcl-deps".into(), version }),
        })
    }

    async fn initialized(&self, _: InitializedParams) {
        let session = self.session();
        // The first change starts the index.
        session.configure(&Value::Null);
        if session.abilities.configuration {
            session.ask_for_settings();
        }
        if session.abilities.watches_files {
            session.ask_for_file_events();
        }
    }

    async fn shutdown(&self) -> Result<()> {
        self.lifetime.shut_down();
        Ok(())
    }

    async fn did_open(&self, params: DidOpenTextDocumentParams) {
        let (session, TextDocumentItem { uri, version, text, .. }) =
            (self.session(), params.text_document);
        let Some(path) = from_proto::path(&uri) else { return };
        session.documents.open(
            path.clone(),
            Document { uri, version, is_edited: false, text: Rope::from(text) },
        );
        session.tell(Change::Document(path));
    }

    async fn did_change(&self, params: DidChangeTextDocumentParams) {
        let (session, document) = (self.session(), params.text_document);
        let Some(path) = from_proto::path(&document.uri) else { return };
        let encoding = session.abilities.encoding;
        session.documents.edit(&path, document.version, &params.content_changes, encoding);
        session.tell(Change::Document(path));
    }

    async fn did_close(&self, params: DidCloseTextDocumentParams) {
        let Some(path) = from_proto::path(&params.text_document.uri) else { return };
        self.session().documents.close(&path);
        self.session().tell(Change::Document(path));
    }

    async fn did_save(&self, params: DidSaveTextDocumentParams) {
        self.session().changed_on_disk(Vec::from_iter(from_proto::path(&params.text_document.uri)));
    }

    async fn did_change_watched_files(&self, params: DidChangeWatchedFilesParams) {
        let paths = params.changes.iter().filter_map(|change| from_proto::path(&change.uri));
        self.session().changed_on_disk(paths.collect());
    }

    async fn did_change_workspace_folders(&self, params: DidChangeWorkspaceFoldersParams) {
        let WorkspaceFoldersChangeEvent { added, removed } = params.event;
        let (added, removed) = (from_proto::folders(&added), from_proto::folders(&removed));
        self.session().tell(Change::Folders { added, removed });
    }

    async fn did_change_configuration(&self, params: DidChangeConfigurationParams) {
        let (session, settings) = (self.session(), params.settings);
        let is_given = settings.get(SECTION).is_some() || section_of(&settings).is_some();
        if is_given {
            session.configure(&settings);
        } else if session.abilities.configuration {
            session.ask_for_settings();
        }
    }

    async fn inlay_hint(&self, params: InlayHintParams) -> Result<Option<Vec<InlayHint>>> {
        if self.session().abilities.keeps_stale_hints {
            self.session().await_forecast().await;
        }
        self.session().read(move |snapshot| Some(requests::inlay_hints(snapshot, &params))).await
    }

    async fn hover(&self, params: HoverParams) -> Result<Option<Hover>> {
        let at = params.text_document_position_params;
        self.session().read(move |snapshot| requests::hover(snapshot, &at)).await
    }

    async fn goto_definition(
        &self,
        params: GotoDefinitionParams,
    ) -> Result<Option<GotoDefinitionResponse>> {
        let at = params.text_document_position_params;
        self.session()
            .read(move |snapshot| Some(requests::definitions(snapshot, &at)?.into()))
            .await
    }

    async fn code_lens(&self, params: CodeLensParams) -> Result<Option<Vec<CodeLens>>> {
        let uri = params.text_document.uri;
        self.session().read(move |snapshot| Some(requests::code_lenses(snapshot, &uri))).await
    }

    async fn prepare_call_hierarchy(
        &self,
        params: CallHierarchyPrepareParams,
    ) -> Result<Option<Vec<CallHierarchyItem>>> {
        let at = params.text_document_position_params;
        self.session().read(move |snapshot| Some(vec![hierarchy::prepare(snapshot, &at)?])).await
    }

    async fn outgoing_calls(
        &self,
        params: CallHierarchyOutgoingCallsParams,
    ) -> Result<Option<Vec<CallHierarchyOutgoingCall>>> {
        self.session().read(move |snapshot| hierarchy::dependencies(snapshot, &params.item)).await
    }

    async fn incoming_calls(
        &self,
        params: CallHierarchyIncomingCallsParams,
    ) -> Result<Option<Vec<CallHierarchyIncomingCall>>> {
        self.session().read(move |snapshot| hierarchy::dependents(snapshot, &params.item)).await
    }

    async fn code_action(&self, params: CodeActionParams) -> Result<Option<CodeActionResponse>> {
        let list = move |session: &_, snapshot: &_| Some(actions::list(session, snapshot, &params));
        self.session().read_for_fixes(list).await
    }

    async fn code_action_resolve(&self, action: CodeAction) -> Result<CodeAction> {
        let resolve = move |session: &_, snapshot: &_| actions::resolve(session, snapshot, action);
        self.session().read_for_fixes(resolve).await?
    }

    async fn prepare_rename(
        &self,
        at: TextDocumentPositionParams,
    ) -> Result<Option<PrepareRenameResponse>> {
        let prepare = move |session: &_, snapshot: &_| rename::prepare(session, snapshot, &at);
        Ok(Some(PrepareRenameResponse::Range(self.session().read_for_fixes(prepare).await??)))
    }

    async fn rename(&self, params: RenameParams) -> Result<Option<WorkspaceEdit>> {
        rename::rename(self.session(), params).await.map(Some)
    }

    async fn execute_command(&self, params: ExecuteCommandParams) -> Result<Option<Value>> {
        commands::execute(self.session(), params).await.map(|()| None)
    }
}
