//! How the world calls a hook or a handler: as a plain call, or as a new task if it may wait.

use smallvec::SmallVec;

use super::task_runner::Start;
use super::{Index, Part};
use crate::heap::{Ref, copy_words};
use crate::link::Entry;
use crate::machine::Machine;

/// Where a hook, handler or `bg` is written. A task ends with its owner.
#[derive(Clone, Copy)]
pub(crate) enum Owner {
    World,
    Component(Part),
    /// One entry into a state, with its record.
    State(Part, Ref),
}

impl Owner {
    /// What its hooks and handlers take first.
    #[inline(always)]
    pub(super) fn receiver(self) -> Option<Ref> {
        match self {
            Self::World => None,
            Self::Component(component) => Some(component.object()),
            Self::State(_, record) => Some(record),
        }
    }
}

/// What the innermost call from the world is doing. To machine code it is a word, and the default is zero.
#[derive(Clone, Copy, Default)]
#[repr(C, align(8))]
pub(crate) struct Activity {
    /// The task or branch that is running, unless this call cannot wait.
    pub(super) task: Option<Index>,
    /// Whether it has called `consume`. Only the sender of a message ever asks.
    pub consumed: bool,
}

const _: () = assert!(size_of::<Activity>() == size_of::<u64>());

impl Machine {
    /// Runs a hook that takes only its owner, if there is such a hook.
    ///
    /// # Safety
    /// The hook is one of the owner's own.
    #[inline(always)]
    pub(super) unsafe fn run_hook(&mut self, hook: Option<Entry>, owner: Owner) {
        if let Some(hook) = hook {
            // SAFETY: as the caller says.
            unsafe { self.run_entry(hook, owner, &[]) };
        }
    }

    /// Runs a hook or handler to its end or its first wait, and tells whether it called `consume` by then. A fault in
    /// it is reported here, unless it ends its callers too.
    ///
    /// # Safety
    /// The entry takes the owner's component or record, if it has one, and then `rest`.
    #[inline(always)]
    pub(super) unsafe fn run_entry(&mut self, entry: Entry, owner: Owner, rest: &[u64]) -> bool {
        let mut arguments = [0; 4];
        let Some(receiver) = owner.receiver().filter(|_| !entry.waits && rest.len() < arguments.len()) else {
            // SAFETY: as the caller says.
            return unsafe { self.run_any_entry(entry, owner, rest) };
        };
        arguments[0] = receiver.to_word();
        // SAFETY: `rest` fits after the receiver. The caller vouches for the arguments, and an entry that does not wait
        // gives nothing.
        unsafe {
            copy_words(rest, arguments.as_mut_ptr().add(1));
            self.with_activity(
                None,
                #[inline(always)]
                |machine| machine.call(entry.function, &arguments, &mut []),
            )
            .1
        }
    }

    /// # Safety
    /// As for [`Self::run_entry`].
    #[inline(never)]
    unsafe fn run_any_entry(&mut self, entry: Entry, owner: Owner, rest: &[u64]) -> bool {
        let mut arguments = SmallVec::<[u64; 16]>::new();
        owner.receiver().into_iter().for_each(|receiver| arguments.push(receiver.to_word()));
        arguments.extend_from_slice(rest);
        if entry.waits {
            let task = self.create_task(owner, None);
            // SAFETY: the caller vouches for the arguments, and an entry that waits gives a frame.
            return self.run_task(task, Some(unsafe { Start::new(entry.function, &arguments) }));
        }
        // SAFETY: the caller vouches for the arguments, and an entry that does not wait gives nothing.
        self.with_activity(None, |machine| unsafe { machine.call(entry.function, &arguments, &mut []) }).1
    }

    /// Runs `work` as a call from the world on behalf of `task`, and also tells whether it called `consume`.
    #[inline(always)]
    pub(super) fn with_activity<R>(&mut self, task: Option<Index>, work: impl FnOnce(&mut Self) -> R) -> (R, bool) {
        let outer = std::mem::replace(&mut self.world.activity, Activity { task, consumed: false });
        let result = self.as_world(work);
        (result, std::mem::replace(&mut self.world.activity, outer).consumed)
    }
}
