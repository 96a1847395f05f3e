//! All that the server knows: the client, its buffers, and the programs that those belong to.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use gambol_compiler::editor::{View, Workspace};
use gambol_compiler::source::{FileId, Span};
use serde_json::json;
use tower_lsp_server::Client;
use tower_lsp_server::ls_types::*;

use crate::document::Document;
use crate::library;
use crate::places::{self, Places, path_of};
use crate::project::{Project, Root};

pub struct Session {
    pub client: Client,
    pub abilities: TextDocumentClientCapabilities,
    /// The open buffers by path.
    pub documents: BTreeMap<String, Document>,
    pub projects: BTreeMap<Root, Project>,
    /// The diagnostics that the client has, by path.
    pub published: BTreeMap<String, Vec<Diagnostic>>,
    /// The buffers that have changed since their diagnostics were published.
    pub unanswered: BTreeSet<String>,
    /// Whether a program has been closed since then.
    pub has_leftovers: bool,
    folders: Vec<PathBuf>,
    can_watch: bool,
    /// Whether the last piece of work panicked. Then nothing is tried again until the client says something new.
    is_stunned: bool,
}

/// A file of a program, ready for questions.
pub struct Subject<'a> {
    pub view: View<'a>,
    pub places: Places<'a>,
    pub file: FileId,
}

impl Session {
    pub fn new(client: Client) -> Self {
        let (abilities, documents, projects, published, unanswered, folders) = Default::default();
        let (has_leftovers, can_watch, is_stunned) = Default::default();
        Self {
            client,
            abilities,
            documents,
            projects,
            published,
            unanswered,
            has_leftovers,
            folders,
            can_watch,
            is_stunned,
        }
    }

    pub fn introduce(&mut self, client: InitializeParams) {
        #[expect(deprecated, reason = "clients without workspace folders still send it")]
        let uris = client
            .workspace_folders
            .map_or(Vec::from_iter(client.root_uri), |all| all.into_iter().map(|it| it.uri).collect());
        self.folders = uris.iter().map(|uri| path_of(uri).into()).collect();
        let watching = client.capabilities.workspace.and_then(|workspace| workspace.did_change_watched_files);
        self.can_watch = watching.and_then(|watching| watching.dynamic_registration) == Some(true);
        self.abilities = client.capabilities.text_document.unwrap_or_default();
    }

    pub fn start(&mut self) {
        if self.can_watch {
            let options = json!({ "watchers": [{ "globPattern": "**/*.gam" }, { "globPattern": "**/*.cues" }, { "globPattern": "**/gambol.toml" }] });
            let method = "workspace/didChangeWatchedFiles".to_owned();
            let watch = Registration { id: method.clone(), method, register_options: Some(options) };
            // Nothing depends on the answer, since the disk is looked at anyway, so the worker does not wait for it.
            let client = self.client.clone();
            std::thread::spawn(move || futures::executor::block_on(client.register_capability(vec![watch])));
        }
        self.arrange();
    }

    pub fn change_folders(&mut self, change: WorkspaceFoldersChangeEvent) {
        self.folders.retain(|folder| change.removed.iter().all(|gone| *folder != Path::new(&path_of(&gone.uri))));
        self.folders.extend(change.added.iter().map(|new| path_of(&new.uri).into()));
        self.arrange();
    }

    pub fn open(&mut self, TextDocumentItem { uri, version, text, .. }: TextDocumentItem) {
        let path = path_of(&uri);
        let root = self.root_of(&path);
        if self.projects.get_mut(&root).is_some_and(|project| !project.has_file(&path)) {
            self.projects.remove(&root);
        }
        self.documents.insert(path.clone(), Document { uri, version, text, root });
        self.note_change(path);
        self.arrange();
    }

    pub fn change(&mut self, name: &VersionedTextDocumentIdentifier, changes: Vec<TextDocumentContentChangeEvent>) {
        let path = path_of(&name.uri);
        let Some(document) = self.documents.get_mut(&path) else { return };
        changes.into_iter().for_each(|change| document.apply(change));
        document.version = name.version;
        self.note_change(path);
    }

    pub fn close(&mut self, uri: &Uri) {
        let path = path_of(uri);
        let Some(document) = self.documents.remove(&path) else { return };
        if !library::is_source_path(&path) && std::fs::read(&path).ok() != Some(document.text.into_bytes()) {
            self.projects.retain(|_, project| !project.has_file(&path));
        }
        self.has_leftovers = true;
        self.arrange();
    }

    /// Reads again each program whose files have changed on disk. The client may name some that have, which catches
    /// a change that left a file's size and time as they were.
    pub fn follow_disk(&mut self, changed: &[Uri]) {
        if self.is_stunned && changed.is_empty() {
            return;
        }
        let changed: Vec<_> = changed.iter().map(path_of).filter(|path| !self.documents.contains_key(path)).collect();
        self.projects.retain(|root, project| {
            let is_named = changed.iter().any(|path| matches!(root, Root::Lone(_)) || project.has_file(path));
            !is_named && !project.has_changed_on_disk(root, &self.documents)
        });
        self.arrange();
    }

    /// Drops what a panic may have left half changed.
    pub fn recover(&mut self) {
        self.projects.clear();
        self.is_stunned = true;
    }

    pub fn has_work(&self) -> bool {
        !self.is_stunned && (self.has_leftovers || self.projects.values().any(|project| project.is_stale))
    }

    /// The program of the file at `uri`, with the buffers and the file's path.
    pub fn workspace(&mut self, uri: &Uri) -> Option<(&mut Workspace, &BTreeMap<String, Document>, String)> {
        self.wake();
        let path = path_of(uri);
        let root = self.documents.get(&path).map(|document| document.root.clone()).or_else(|| self.holder_of(&path))?;
        Some((&mut self.projects.get_mut(&root)?.workspace, &self.documents, path))
    }

    pub fn subject(&mut self, uri: &Uri) -> Option<Subject<'_>> {
        let (workspace, documents, path) = self.workspace(uri)?;
        let view = workspace.view();
        Some(Subject { view, places: Places { sources: view.sources(), documents }, file: view.file(&path)? })
    }

    /// A subject, and the empty span at a position in it.
    pub fn cursor(&mut self, place: &TextDocumentPositionParams) -> Option<(Subject<'_>, Span)> {
        let subject = self.subject(&place.text_document.uri)?;
        let offset = places::offset(&subject.places.sources[subject.file], place.position);
        let cursor = Span { file: subject.file, start: offset, end: offset };
        Some((subject, cursor))
    }

    /// Opens the program that the file at `path` has when it is open, until the programs are next arranged.
    pub fn open_project_of(&mut self, path: &str) {
        let root = self.root_of(path);
        self.open_projects(&BTreeSet::from([root]));
    }

    /// Opens the programs again after a panic.
    pub fn wake(&mut self) {
        if self.is_stunned {
            self.arrange();
        }
    }

    fn note_change(&mut self, path: String) {
        self.projects.values_mut().for_each(|project| project.set_text(&path, &self.documents[&path]));
        self.unanswered.insert(path);
        self.wake();
    }

    /// Gives each buffer its program, opens the programs that are needed, and closes the rest.
    fn arrange(&mut self) {
        self.is_stunned = false;
        let mut needed: BTreeSet<_> =
            self.folders.iter().filter_map(|folder| Root::around(folder, &self.folders)).collect();
        let mut others = Vec::new();
        for (path, document) in &mut self.documents {
            match Path::new(path).parent().and_then(|folder| Root::around(folder, &self.folders)) {
                Some(root) => {
                    needed.insert(root.clone());
                    document.root = root;
                }
                None => others.push(path.clone()),
            }
        }
        self.open_projects(&needed);
        for path in others {
            let root = self.root_of(&path);
            needed.insert(root.clone());
            self.documents.entry(path).and_modify(|document| document.root = root);
        }
        self.open_projects(&needed);
        self.has_leftovers |= self.projects.extract_if(.., |root, _| !needed.contains(root)).count() > 0;
    }

    fn open_projects(&mut self, roots: &BTreeSet<Root>) {
        for root in roots {
            self.projects.entry(root.clone()).or_insert_with(|| Project::open(root, &self.documents));
        }
    }

    /// A file of the library, or of a host's folder outside its package, is seen from a program that has it.
    fn root_of(&mut self, path: &str) -> Root {
        let own = Path::new(path).parent().and_then(|folder| Root::around(folder, &self.folders));
        let is_library = library::is_source_path(path);
        let holder = || self.holder_of(path).filter(|root| is_library || matches!(root, Root::Package(_)));
        own.or_else(holder).unwrap_or_else(|| Root::Lone(path.into()))
    }

    fn holder_of(&mut self, path: &str) -> Option<Root> {
        self.projects.iter_mut().find_map(|(root, project)| project.has_file(path).then(|| root.clone()))
    }
}
