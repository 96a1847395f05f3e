//! Shares the functions of a large program among a few threads.

use std::num::NonZero;
use std::sync::{Mutex, PoisonError};
use std::thread;

/// A thread is not worth starting for fewer functions, so a small program starts none.
const FUNCTIONS_FOR_A_THREAD: usize = 200;
/// A game may be running beside the compiler, and more would gain little, since the stages before this have one.
const MOST_THREADS: usize = 4;
/// A function mostly calls those just before it, so a thread takes this many in a row.
const BATCH: usize = 64;

/// How many threads to use for this many functions, the caller's included.
pub fn count_for(functions: usize) -> usize {
    match functions / FUNCTIONS_FOR_A_THREAD {
        0 | 1 => 1,
        wanted => thread::available_parallelism().map_or(1, NonZero::get).min(wanted).min(MOST_THREADS),
    }
}

/// Does `work` on each item, roughly in order. The caller's thread takes part, and does it all where no other can be
/// started.
pub fn for_each<T: Sync>(threads: usize, items: &[T], work: impl Fn(&T) + Sync) {
    // Even an empty scope leaves a handle on the thread, which a leak checker shows to a host that is not in Rust.
    if threads == 1 {
        return items.iter().for_each(work);
    }
    let batches = Mutex::new(items.chunks(BATCH));
    let next_batch = || batches.lock().unwrap_or_else(PoisonError::into_inner).next();
    let worker = || std::iter::from_fn(next_batch).flatten().for_each(&work);
    thread::scope(|scope| {
        (1..threads).for_each(|_| _ = thread::Builder::new().spawn_scoped(scope, worker));
        worker();
    });
}
