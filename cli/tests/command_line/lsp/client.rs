//! A client that drives `gambol lsp` over its standard input and output.

use std::io::{BufRead, BufReader, Read, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use serde_json::{Value, json};

/// Only a server that has hung takes this long.
const PATIENCE: Duration = Duration::from_secs(60);

pub struct Client {
    pub server: Child,
    incoming: Receiver<Value>,
    /// What has come, and has not been asked for.
    unread: Vec<Value>,
    last_id: i64,
}

/// The URI of `path`, with more escaped than has to be, as some editors do.
pub fn uri(path: &Path) -> String {
    let path = path.to_str().unwrap().replace('\\', "/");
    let escape = |byte: u8| match byte {
        b'/' | b'.' | b'-' | b'_' | b'0'..=b'9' | b'a'..=b'z' | b'A'..=b'Z' => char::from(byte).to_string(),
        _ => format!("%{byte:02X}"),
    };
    format!("file:///{}", path.trim_start_matches('/').bytes().map(escape).collect::<String>())
}

pub fn at(uri: &str, line: usize, character: usize) -> Value {
    json!({ "textDocument": { "uri": uri }, "position": { "line": line, "character": character } })
}

pub fn range(line: usize, start: usize, end: usize) -> Value {
    json!({ "start": { "line": line, "character": start }, "end": { "line": line, "character": end } })
}

impl Client {
    /// Starts a server, with `folder` as the editor's workspace if there is one.
    pub fn start(command: &mut Command, folder: Option<&Path>) -> Self {
        let mut server = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let (mut output, (sender, incoming)) = (BufReader::new(server.stdout.take().unwrap()), mpsc::channel());
        std::thread::spawn(move || {
            let mut header = String::new();
            while output.read_line(&mut header).unwrap() > 0 {
                let length: usize = std::mem::take(&mut header)["Content-Length:".len()..].trim().parse().unwrap();
                let mut frame = vec![0; "\r\n".len() + length];
                output.read_exact(&mut frame).unwrap();
                let _ = sender.send(serde_json::from_slice(&frame).unwrap());
            }
        });
        let mut client = Self { server, incoming, unread: Vec::new(), last_id: 0 };
        client.ask("initialize", json!({ "rootUri": folder.map(uri), "capabilities": {} }));
        client.notify("initialized", json!({}));
        client
    }

    pub fn send_frame(&mut self, body: &[u8]) {
        let frame = [format!("Content-Length: {}\r\n\r\n", body.len()).as_bytes(), body].concat();
        self.server.stdin.as_mut().unwrap().write_all(&frame).unwrap();
    }

    pub fn notify(&mut self, method: &str, params: Value) {
        self.send_frame(json!({ "jsonrpc": "2.0", "method": method, "params": params }).to_string().as_bytes());
    }

    /// Sends a request, and gives its id.
    pub fn request(&mut self, method: &str, params: Value) -> i64 {
        self.last_id += 1;
        let message = json!({ "jsonrpc": "2.0", "id": self.last_id, "method": method, "params": params });
        self.send_frame(message.to_string().as_bytes());
        self.last_id
    }

    /// The first message that passes `test`.
    #[track_caller]
    pub fn receive(&mut self, test: impl Fn(&Value) -> bool) -> Value {
        loop {
            if let Some(index) = self.unread.iter().position(&test) {
                return self.unread.remove(index);
            }
            match self.incoming.recv_timeout(PATIENCE) {
                Ok(message) => self.unread.push(message),
                Err(error) => panic!("{error}, after {:#?}", self.unread),
            }
        }
    }

    /// The result of a request, or else its error.
    pub fn ask(&mut self, method: &str, params: Value) -> Value {
        let id = self.request(method, params);
        let mut response = self.receive(|message| message["id"] == id);
        let outcome = if response.get("error").is_some() { "error" } else { "result" };
        response[outcome].take()
    }

    pub fn open(&mut self, uri: &str, text: &str) {
        let document = json!({ "uri": uri, "languageId": "gambol", "version": 0, "text": text });
        self.notify("textDocument/didOpen", json!({ "textDocument": document }));
    }

    pub fn change(&mut self, uri: &str, version: usize, range: Value, text: &str) {
        let (document, change) = (json!({ "uri": uri, "version": version }), json!({ "range": range, "text": text }));
        self.notify("textDocument/didChange", json!({ "textDocument": document, "contentChanges": [change] }));
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        // The end of its input stops a server that is still running.
        let _ = self.server.wait();
    }
}
