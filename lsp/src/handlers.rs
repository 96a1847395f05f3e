//! The methods of the protocol. Each only hands its message to the worker.

use std::sync::mpsc::Sender;

use futures::channel::oneshot;
use tower_lsp_server::jsonrpc::{Error, Result};
use tower_lsp_server::ls_types::request::{
    GotoImplementationParams, GotoImplementationResponse, GotoTypeDefinitionParams, GotoTypeDefinitionResponse,
};
use tower_lsp_server::ls_types::*;
use tower_lsp_server::{Client, LanguageServer};

use crate::answers;
use crate::session::Session;
use crate::worker::{self, Job};

pub struct Handlers {
    queue: Sender<Job>,
}

impl Handlers {
    pub fn new(client: Client) -> Self {
        Self { queue: worker::start(client) }
    }

    fn tell(&self, change: impl FnOnce(&mut Session) + Send + 'static) {
        // Without a worker every request fails, which tells the client more than a lost notification could.
        let _ = self.queue.send(Box::new(change));
    }

    /// Cancelling a request drops this future, and the worker then skips the work.
    async fn ask<T: Send + 'static>(&self, question: impl FnOnce(&mut Session) -> T + Send + 'static) -> Result<T> {
        let (sender, answer) = oneshot::channel();
        self.tell(move |session| {
            if !sender.is_canceled() {
                let _ = sender.send(question(session));
            }
        });
        let message = "the language server failed on this request, which is a bug in Gambol".into();
        answer.await.map_err(|_| Error { message, ..Error::internal_error() })
    }
}

/// Declares requests that the function of the same name in [`answers`] answers, if it can.
macro_rules! requests {
    ($($name:ident($parameters:ty) -> $answer:ty;)*) => {$(
        async fn $name(&self, parameters: $parameters) -> Result<Option<$answer>> {
            self.ask(move |session| answers::$name(session, parameters)).await
        }
    )*};
}

impl LanguageServer for Handlers {
    async fn initialize(&self, parameters: InitializeParams) -> Result<InitializeResult> {
        self.tell(move |session| session.introduce(parameters));
        let server_info = ServerInfo { name: "gambol".into(), version: Some(env!("CARGO_PKG_VERSION").into()) };
        Ok(InitializeResult { capabilities: capabilities(), server_info: Some(server_info), ..Default::default() })
    }

    async fn initialized(&self, _: InitializedParams) {
        self.tell(Session::start);
    }

    async fn shutdown(&self) -> Result<()> {
        Ok(())
    }

    async fn did_open(&self, parameters: DidOpenTextDocumentParams) {
        self.tell(move |session| session.open(parameters.text_document));
    }

    async fn did_change(&self, parameters: DidChangeTextDocumentParams) {
        self.tell(move |session| session.change(&parameters.text_document, parameters.content_changes));
    }

    async fn did_close(&self, parameters: DidCloseTextDocumentParams) {
        self.tell(move |session| session.close(&parameters.text_document.uri));
    }

    async fn did_save(&self, _: DidSaveTextDocumentParams) {
        self.tell(|session| session.follow_disk(&[]));
    }

    async fn did_change_watched_files(&self, parameters: DidChangeWatchedFilesParams) {
        let changed: Vec<_> = parameters.changes.into_iter().map(|change| change.uri).collect();
        self.tell(move |session| session.follow_disk(&changed));
    }

    async fn did_change_workspace_folders(&self, parameters: DidChangeWorkspaceFoldersParams) {
        self.tell(move |session| session.change_folders(parameters.event));
    }

    async fn prepare_rename(&self, place: TextDocumentPositionParams) -> Result<Option<PrepareRenameResponse>> {
        self.ask(move |session| answers::prepare_rename(session, place)).await?
    }

    async fn rename(&self, parameters: RenameParams) -> Result<Option<WorkspaceEdit>> {
        self.ask(move |session| answers::rename(session, parameters)).await?
    }

    requests! {
        completion(CompletionParams) -> CompletionResponse;
        signature_help(SignatureHelpParams) -> SignatureHelp;
        hover(HoverParams) -> Hover;
        goto_definition(GotoDefinitionParams) -> GotoDefinitionResponse;
        goto_type_definition(GotoTypeDefinitionParams) -> GotoTypeDefinitionResponse;
        goto_implementation(GotoImplementationParams) -> GotoImplementationResponse;
        references(ReferenceParams) -> Vec<Location>;
        document_highlight(DocumentHighlightParams) -> Vec<DocumentHighlight>;
        document_symbol(DocumentSymbolParams) -> DocumentSymbolResponse;
        symbol(WorkspaceSymbolParams) -> WorkspaceSymbolResponse;
        folding_range(FoldingRangeParams) -> Vec<FoldingRange>;
        semantic_tokens_full(SemanticTokensParams) -> SemanticTokensResult;
        semantic_tokens_range(SemanticTokensRangeParams) -> SemanticTokensRangeResult;
        inlay_hint(InlayHintParams) -> Vec<InlayHint>;
        code_action(CodeActionParams) -> CodeActionResponse;
        formatting(DocumentFormattingParams) -> Vec<TextEdit>;
    }
}

fn capabilities() -> ServerCapabilities {
    let triggers = |characters: &str| Some(characters.chars().map(String::from).collect());
    let sync = TextDocumentSyncOptions {
        open_close: Some(true),
        change: Some(TextDocumentSyncKind::INCREMENTAL),
        save: Some(true.into()),
        ..Default::default()
    };
    let tokens = SemanticTokensOptions {
        legend: answers::legend(),
        range: Some(true),
        full: Some(SemanticTokensFullOptions::Bool(true)),
        ..Default::default()
    };
    let folders =
        WorkspaceFoldersServerCapabilities { supported: Some(true), change_notifications: Some(OneOf::Left(true)) };
    let actions = CodeActionOptions { code_action_kinds: Some(vec![CodeActionKind::QUICKFIX]), ..Default::default() };
    ServerCapabilities {
        position_encoding: Some(PositionEncodingKind::UTF16),
        text_document_sync: Some(sync.into()),
        completion_provider: Some(CompletionOptions { trigger_characters: triggers(".<@$"), ..Default::default() }),
        signature_help_provider: Some(SignatureHelpOptions {
            trigger_characters: triggers("(,"),
            ..Default::default()
        }),
        hover_provider: Some(true.into()),
        definition_provider: Some(OneOf::Left(true)),
        type_definition_provider: Some(true.into()),
        implementation_provider: Some(true.into()),
        references_provider: Some(OneOf::Left(true)),
        document_highlight_provider: Some(OneOf::Left(true)),
        rename_provider: Some(OneOf::Right(RenameOptions {
            prepare_provider: Some(true),
            work_done_progress_options: Default::default(),
        })),
        document_symbol_provider: Some(OneOf::Left(true)),
        workspace_symbol_provider: Some(OneOf::Left(true)),
        folding_range_provider: Some(true.into()),
        semantic_tokens_provider: Some(tokens.into()),
        inlay_hint_provider: Some(OneOf::Left(true)),
        code_action_provider: Some(actions.into()),
        document_formatting_provider: Some(OneOf::Left(true)),
        workspace: Some(WorkspaceServerCapabilities { workspace_folders: Some(folders), ..Default::default() }),
        ..Default::default()
    }
}
