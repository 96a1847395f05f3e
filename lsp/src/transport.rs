//! Reads and writes the protocol's frames.
//!
//! The transport of `tower-lsp-server` takes a frame that it cannot decode for the end of the input. This one answers
//! it with an error and goes on. It also needs no runtime: one thread reads, and another runs the handlers' futures.

use std::cell::RefCell;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::task::Poll;

use futures::channel::mpsc;
use futures::future::{self, FutureExt};
use futures::stream::{FuturesUnordered, StreamExt};
use futures::{SinkExt, poll, select};
use serde_json::Value;
use tower_lsp_server::LspService;
use tower_lsp_server::jsonrpc::{Error, Id, Request, Response};
use tower_service::Service;

use crate::handlers::Handlers;

/// How the client left.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    /// After `shutdown`, as the protocol asks.
    Orderly,
    /// Without `shutdown`.
    Abrupt,
}

enum Incoming {
    Request(Request),
    Response(Response),
}

/// Serves one client, until it says `exit` or closes `input`.
pub fn serve(input: impl Read + Send + 'static, output: impl Write) -> io::Result<Ending> {
    let (sender, mut frames) = mpsc::unbounded();
    std::thread::Builder::new().name("input".into()).spawn(move || {
        let mut input = BufReader::new(input);
        while let Ok(Some(frame)) = read_frame(&mut input)
            && sender.unbounded_send(frame).is_ok()
        {}
    })?;
    let (mut service, socket) = LspService::new(Handlers::new);
    let (outgoing, mut replies) = socket.split();
    let output = RefCell::new(output);
    let send = |message: serde_json::Result<String>| {
        let (message, mut output) = (message?, output.borrow_mut());
        output.write_all(format!("Content-Length: {}\r\n\r\n{message}", message.len()).as_bytes())?;
        output.flush()
    };
    let answer =
        |response: Option<Response>| response.map_or(Ok(()), |response| send(serde_json::to_string(&response)));

    futures::executor::block_on(async {
        let (mut outgoing, mut waiting, mut ending) = (outgoing.fuse(), FuturesUnordered::new(), Ending::Abrupt);
        let mut is_open = true;
        while is_open || !waiting.is_empty() {
            let frame = select! {
                response = waiting.select_next_some() => {
                    answer(response)?;
                    continue;
                }
                request = outgoing.select_next_some() => {
                    send(serde_json::to_string(&request))?;
                    continue;
                }
                frame = frames.next() => frame,
            };
            match frame.filter(|_| is_open).map(|frame: Vec<u8>| decode(&frame)) {
                None => is_open = false,
                Some(Err(refusal)) => answer(Some(*refusal))?,
                Some(Ok(Incoming::Response(response))) => drop(replies.send(response).await),
                Some(Ok(Incoming::Request(request))) if request.method() == "exit" => is_open = false,
                Some(Ok(Incoming::Request(request))) => {
                    let is_shutdown = request.method() == "shutdown";
                    if future::poll_fn(|context| service.poll_ready(context)).await.is_err() {
                        break;
                    }
                    // The first poll queues the message for the worker, so it cannot wait for its turn in the set.
                    let mut call = service.call(request).map(Result::unwrap_or_default);
                    match poll!(&mut call) {
                        Poll::Pending => waiting.push(call),
                        Poll::Ready(response) => {
                            if is_shutdown && response.as_ref().is_some_and(Response::is_ok) {
                                ending = Ending::Orderly;
                            }
                            answer(response)?;
                        }
                    }
                }
            }
        }
        Ok(ending)
    })
}

/// The body of the next frame. Headers that give no length are skipped, and so is whatever stands in front of one.
fn read_frame(input: &mut impl BufRead) -> io::Result<Option<Vec<u8>>> {
    let mut length = None;
    loop {
        let mut line = Vec::new();
        if input.read_until(b'\n', &mut line)? == 0 {
            return Ok(None);
        }
        let line = String::from_utf8_lossy(&line).to_ascii_lowercase();
        if let Some((_, number)) = line.rsplit_once("content-length:") {
            length = number.trim().parse::<u64>().ok();
        } else if let Some(length) = length.filter(|_| line.trim().is_empty()) {
            let mut body = Vec::new();
            input.take(length).read_to_end(&mut body)?;
            return Ok(Some(body));
        }
    }
}

fn decode(frame: &[u8]) -> Result<Incoming, Box<Response>> {
    let Ok(mut message) = serde_json::from_slice::<Value>(frame) else {
        return Err(Response::from_error(Id::Null, Error::parse_error()).into());
    };
    let id = message.get("id").and_then(|id| serde_json::from_value(id.clone()).ok()).unwrap_or(Id::Null);
    let is_response =
        message.get("method").is_none() && ["result", "error"].iter().any(|key| message.get(key).is_some());
    // Clients differ in how they write that these have no parameters.
    if matches!(message["method"].as_str(), Some("shutdown" | "exit")) {
        message.as_object_mut().map(|fields| fields.remove("params"));
    }
    let decoded = match is_response {
        true => serde_json::from_value(message).map(Incoming::Response),
        false => serde_json::from_value(message).map(Incoming::Request),
    };
    decoded.map_err(|_| Response::from_error(id, Error::invalid_request()).into())
}
