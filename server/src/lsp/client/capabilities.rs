//! What the client can do, and what the server offers it.

use tower_lsp::lsp_types::*;

use super::encoding::Encoding;
use super::names::{COMMANDS, FIX_ALL};

#[derive(Clone, Copy, Debug, Default)]
pub struct Abilities {
    pub encoding: Encoding,
    pub markdown: bool,
    pub progress: bool,
    pub configuration: bool,
    pub watches_files: bool,
    pub refreshes_hints: bool,
    /// It shows hints, and cannot be told to ask for them again.
    pub keeps_stale_hints: bool,
    pub refreshes_lenses: bool,
    pub resolves_edits: bool,
    pub disabled_actions: bool,
    pub versioned_edits: bool,
    pub annotated_edits: bool,
    pub shows_documents: bool,
    /// It has more for messages than the one status line of Helix.
    pub shows_long_messages: bool,
    pub status: bool,
    pub graph_view: bool,
}

impl Abilities {
    /// Only our extension has the graph, and VS Code folds a message to one line.
    pub fn folds_messages(self) -> bool {
        self.graph_view
    }

    pub fn new(client: &ClientCapabilities) -> Self {
        let all = serde_json::to_value(client).unwrap_or_default();
        let has = |path: &str| all.pointer(path).is_some_and(|value| value == true);
        let lists = |path: &str, item: &str| {
            Some(all.pointer(path)?.as_array()?.iter().any(|value| value == item))
        };
        let describes = |path: &str| all.pointer(path).is_some_and(|value| value.is_object());
        let encodings = client.general.as_ref().and_then(|g| g.position_encodings.as_deref());
        let creates_files =
            lists("/workspace/workspaceEdit/resourceOperations", "create").unwrap_or(false);
        let refreshes_hints = has("/workspace/inlayHint/refreshSupport");
        Self {
            encoding: Encoding::negotiate(encodings.unwrap_or_default()),
            markdown: lists("/textDocument/hover/contentFormat", "markdown").unwrap_or(true),
            progress: has("/window/workDoneProgress"),
            configuration: has("/workspace/configuration"),
            watches_files: has("/workspace/didChangeWatchedFiles/dynamicRegistration"),
            refreshes_hints,
            keeps_stale_hints: describes("/textDocument/inlayHint") && !refreshes_hints,
            refreshes_lenses: has("/workspace/codeLens/refreshSupport"),
            resolves_edits: lists("/textDocument/codeAction/resolveSupport/properties", "edit")
                .unwrap_or(false),
            disabled_actions: has("/textDocument/codeAction/disabledSupport"),
            // Neovim announces only the file operations, which travel in `documentChanges`.
            versioned_edits: has("/workspace/workspaceEdit/documentChanges") || creates_files,
            annotated_edits: describes("/workspace/workspaceEdit/changeAnnotationSupport"),
            shows_documents: has("/window/showDocument/support"),
            shows_long_messages: describes("/window/showMessage"),
            status: has("/experimental/hclDepsStatus"),
            graph_view: has("/experimental/hclDepsGraph"),
        }
    }
}

pub fn offered(encoding: Encoding) -> ServerCapabilities {
    let sync = TextDocumentSyncOptions {
        open_close: Some(true),
        change: Some(TextDocumentSyncKind::INCREMENTAL),
        save: Some(TextDocumentSyncSaveOptions::Supported(true)),
        ..Default::default()
    };
    let actions = CodeActionOptions {
        code_action_kinds: Some(vec![
            CodeActionKind::QUICKFIX,
            CodeActionKind::REFACTOR_REWRITE,
            FIX_ALL,
        ]),
        resolve_provider: Some(true),
        ..Default::default()
    };
    let folders = WorkspaceFoldersServerCapabilities {
        supported: Some(true),
        change_notifications: Some(OneOf::Left(true)),
    };
    ServerCapabilities {
        position_encoding: Some(encoding.kind()),
        text_document_sync: Some(sync.into()),
        hover_provider: Some(true.into()),
        definition_provider: Some(OneOf::Left(true)),
        inlay_hint_provider: Some(OneOf::Left(true)),
        code_lens_provider: Some(CodeLensOptions { resolve_provider: Some(false) }),
        code_action_provider: Some(actions.into()),
        rename_provider: Some(OneOf::Right(RenameOptions {
            prepare_provider: Some(true),
            work_done_progress_options: Default::default(),
        })),
        call_hierarchy_provider: Some(true.into()),
        execute_command_provider: Some(ExecuteCommandOptions {
            commands: COMMANDS.map(String::from).into(),
            ..Default::default()
        }),
        workspace: Some(WorkspaceServerCapabilities {
            workspace_folders: Some(folders),
            file_operations: None,
        }),
        ..Default::default()
    }
}
