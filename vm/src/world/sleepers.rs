//! Waking the tasks that are due in a frame.
//!
//! There may be very many, and nearly all are of one kind: a task without branches that soon pauses again. That case has
//! a short path here. Any other is the [task runner](super::task_runner)'s.

use super::Index;
use super::calling::Activity;
use super::schedule::Ticket;
use super::task_runner::Joiners;
use crate::fault::Outcome;
use crate::heap::{Ref, prefetch};
use crate::link::Dispatch;
use crate::machine::Machine;

/// Tasks lie all over memory, so a frame is fetched this many turns ahead, and the record that leads to it twice as many.
const AHEAD: usize = 4;

impl Machine {
    /// Only for a step itself, in which no script is running and no fault is unwinding.
    #[inline(never)]
    pub(super) fn wake_sleepers(&mut self, sleepers: &[Ticket]) {
        let program = self.program;
        let Some(resume) = program.unit().tasks.map(|protocol| program.dispatch(protocol.resume)) else { return };
        for (position, &ticket) in sleepers.iter().enumerate() {
            if let Some([next, .., last]) = sleepers.get(position + AHEAD..=position + 2 * AHEAD) {
                let record: *const _ = &self.world.tasks[last.task];
                prefetch(record);
                prefetch(record.wrapping_add(1));
                prefetch(
                    self.world.tasks[next.task].frame.map_or(std::ptr::null(), |frame| frame.words().cast_const()),
                );
            }
            let is_current = ticket.is_current(&self.world.tasks);
            let record = self.task_mut(ticket.task);
            match record.frame {
                Some(frame) if is_current && record.root.is_none() && record.has_begun => {
                    (record.frame, record.promised_messages) = (None, 0);
                    (record.is_waiting, record.is_running) = (false, true);
                    // SAFETY: a record that has begun holds a frame.
                    unsafe { self.resume_root(ticket.task, resume, frame) }
                }
                _ => self.wake(ticket, None),
            }
        }
    }

    /// # Safety
    /// `frame` is a frame, and `resume` the table of that method.
    #[inline(always)]
    unsafe fn resume_root(&mut self, root: Index, resume: &Dispatch, frame: Ref) {
        let joiners = self.as_world(
            #[inline(always)]
            |machine| {
                let mut given = [0];
                machine.world.activity = Activity { task: Some(root), consumed: false };
                // SAFETY: the verifier has checked that the method takes nothing else, and gives a nullable frame.
                let given = unsafe {
                    let outcome = machine.call(resume.function(frame.class()), &[frame.to_word()], &mut given);
                    outcome.map(|()| Ref::from_word(given[0]))
                };
                machine.world.activity = Activity::default();
                let record = machine.task_mut(root);
                match given {
                    Ok(Some(frame)) if record.simply_waits() => {
                        (record.frame, record.is_running) = (Some(frame), false);
                        None
                    }
                    _ => Some(machine.hand_to_runner(root, given)),
                }
            },
        );
        if let Some(joiners) = joiners {
            self.wake_joiners(joiners);
        }
    }

    #[inline(never)]
    fn hand_to_runner(&mut self, root: Index, given: Outcome<Option<Ref>>) -> Joiners {
        let (paused, mut joiners) = (self.as_world(|machine| machine.end_turn(root, given)), Joiners::new());
        self.drive_on(root, root, paused, &mut joiners);
        joiners
    }
}
