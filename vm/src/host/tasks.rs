//! A script's call of an `extern task`: handing it to the host, and taking its result.

use crate::fault::Outcome;
use crate::heap::{self, Str};
use crate::link::LinkedImport;
use crate::machine::Machine;
use crate::native::Call;
use crate::native::generic::Cells;

/// # Safety
/// As for any [`NativeCode`](crate::link::NativeCode), of an import that was linked as a task of the host.
pub(super) unsafe extern "C" fn start_task(
    machine: *mut Machine,
    import: *const LinkedImport,
    arguments: *const u64,
    results: *mut u64,
) -> bool {
    // SAFETY: the back end passes its machine and this import, with the words of the import's types. The import gives a
    // `bool`, and the function itself nothing.
    unsafe {
        let Some((id, function)) = &(*import).host else { return true };
        let start = |machine: &mut Machine, pending| function.call(machine, arguments, results, pending);
        (*machine).wait_for_host(*id, start).map(|must_pause| results.write(must_pause.into())).is_err()
    }
}

/// The primitive that gives what the host ended a task with: a boxed result, or the text of its failure.
pub(crate) fn host_result<'a>(call: &mut Call<'a>) -> Outcome<Cells<'a, 0>> {
    let wanted = call.import.variables[0];
    match call.machine.take_inbox()? {
        // SAFETY: the shape says that it is a string.
        Some(why) if why.shape() == heap::Shape::Text => Err(call.fault(unsafe { Str::new(why) }.as_str())),
        // SAFETY: the box holds a value of this type, and the collector does not run before that is copied.
        Some(boxed) if wanted.ty == Some(boxed.ty()) => unsafe {
            Ok(Cells(std::slice::from_raw_parts(boxed.words().add(1), wanted.words)))
        },
        _ if wanted.words == 0 => Ok(Cells(&[])),
        _ => Err(call.fault("the host has given this task no result")),
    }
}
