//! The thread that owns the session. It takes messages first, and looks for errors in the gaps between them.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::{Duration, Instant};

use tower_lsp_server::Client;

use crate::session::Session;

/// How long an edit waits for the request that usually follows it, before the search for errors starts.
const GRACE: Duration = Duration::from_millis(2);

/// How often an idle worker looks at the disk and at checks of whole programs.
const TICK: Duration = Duration::from_millis(500);

/// The disk is looked at for one part in this many of the time at most, however large a package is.
const IDLE_SHARE: u32 = 100;

const STACK_BYTES: usize = 16 << 20;

pub type Job = Box<dyn FnOnce(&mut Session) + Send>;

/// Starts the worker, which ends when its queue is dropped.
pub fn start(client: Client) -> Sender<Job> {
    let (queue, jobs) = mpsc::channel();
    let thread = std::thread::Builder::new().name("analysis".into()).stack_size(STACK_BYTES);
    if let Err(error) = thread.spawn(move || work(&mut Session::new(client), &jobs)) {
        eprintln!("cannot start the analysis: {error}");
    }
    queue
}

fn work(session: &mut Session, jobs: &Receiver<Job>) {
    let mut rest = TICK;
    loop {
        let job: Job = match jobs.recv_timeout(if session.has_work() { GRACE } else { rest }) {
            Ok(job) => job,
            Err(RecvTimeoutError::Disconnected) => return,
            Err(RecvTimeoutError::Timeout) if session.has_work() => Box::new(Session::look_for_errors),
            Err(RecvTimeoutError::Timeout) => {
                let start = Instant::now();
                survive(session, Box::new(|session| session.follow_disk(&[])));
                // A look that found a change also read the program again, which says nothing about the next.
                if !session.has_work() {
                    rest = (start.elapsed() * IDLE_SHARE).clamp(TICK, TICK * 20);
                }
                Box::new(Session::check_whole_programs)
            }
        };
        survive(session, job);
    }
}

/// A panic costs the answer to one request, and the analysis, which is made again from the buffers.
fn survive(session: &mut Session, job: Job) {
    if catch_unwind(AssertUnwindSafe(|| job(session))).is_err() {
        session.recover();
    }
}

#[cfg(test)]
mod tests {
    use futures::StreamExt;
    use tower_lsp_server::LspService;
    use tower_lsp_server::ls_types::{TextDocumentItem, WorkspaceSymbolParams, WorkspaceSymbolResponse};

    use super::*;
    use crate::handlers::Handlers;
    use crate::project::WholeCheck;

    /// What `ask` gives after `jobs`, in a session that has one buffer with `text`.
    fn after<T: Send + 'static>(text: &str, jobs: Vec<Job>, ask: fn(&mut Session) -> T) -> T {
        let mut queue = None;
        let (_service, socket) = LspService::new(|client| {
            queue = Some(start(client.clone()));
            Handlers::new(client)
        });
        std::thread::spawn(|| futures::executor::block_on(socket.count()));
        let (queue, (sender, answer)) = (queue.unwrap(), mpsc::channel());
        let buffer = TextDocumentItem::new("untitled:one".parse().unwrap(), "gambol".into(), 1, text.into());
        let open: Job = Box::new(|session| session.open(buffer));
        let reply: Job = Box::new(move |session| sender.send(ask(session)).unwrap());
        [open].into_iter().chain(jobs).chain([reply]).for_each(|job| queue.send(job).unwrap());
        answer.recv().unwrap()
    }

    #[test]
    fn a_panic_costs_one_job_and_no_buffer() {
        let symbols = after("fn kept() { }", vec![Box::new(|_| panic!("on purpose"))], |session| {
            crate::answers::symbol(session, WorkspaceSymbolParams::default())
        });
        let Some(WorkspaceSymbolResponse::Flat(symbols)) = symbols else { panic!("no symbols") };
        assert_eq!(symbols[0].name, "kept");
    }

    #[test]
    fn a_program_that_was_just_read_again_is_not_checked_whole() {
        let has_started = after("fn f() { oops }", Vec::new(), |session| {
            session.recover();
            session.wake();
            session.check_whole_programs();
            session.projects.values().map(|it| !matches!(it.whole_check, WholeCheck::Due)).collect::<Vec<_>>()
        });
        assert_eq!(has_started, [false]);
    }
}
