//! Function values that scripts hand to the engine.

use std::mem::MaybeUninit;

use gambol::DynamicCallback;

use crate::foreign::place;
use crate::registry::Registry;
use crate::status::{GambolStatus, guard};
use crate::value::{GambolValue, GambolValues};
use crate::world::GambolWorld;

pub(crate) static FUNCTIONS: Registry<DynamicCallback> = Registry::new("the function");

/// A closure of a script. It lasts as long as the value that it came in, unless it is kept. An `id` of zero is null.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct GambolFunction {
    pub id: u64,
}

/// Gives a handle that keeps a function alive until it is freed. That survives a reload, and is stale after a load.
#[unsafe(no_mangle)]
pub extern "C" fn gambol_function_keep(
    function: GambolFunction,
    kept: Option<&mut MaybeUninit<GambolFunction>>,
) -> GambolStatus {
    guard(|| {
        let (function, kept) = (FUNCTIONS.get(function.id)?, place(kept, "`kept`")?);
        kept.write(GambolFunction { id: FUNCTIONS.add((*function).clone()) });
        Ok(())
    })
}

/// Frees a handle that `gambol_function_keep` gave.
#[unsafe(no_mangle)]
pub extern "C" fn gambol_function_free(function: GambolFunction) -> GambolStatus {
    guard(|| FUNCTIONS.remove(function.id).map(drop))
}

/// Does what `gambol_call` does, with a function that came from this world.
#[unsafe(no_mangle)]
pub extern "C" fn gambol_call_function(
    world: GambolWorld,
    function: GambolFunction,
    arguments: GambolValues,
    result: Option<&mut MaybeUninit<GambolValue>>,
) -> GambolStatus {
    world.giving(|world| Ok((result, FUNCTIONS.get(function.id)?.call(world, &arguments.list()?)?)))
}
