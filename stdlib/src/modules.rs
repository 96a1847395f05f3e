//! The library's Gambol source, which the compiler takes as input.

/// Pairs the path of each module with the text of its file under `gam/`.
macro_rules! modules {
    ($($package:ident . $name:ident),* $(,)?) => {
        &[$((
            concat!(stringify!($package), ".", stringify!($name)),
            include_str!(concat!("../gam/", stringify!($package), "/", stringify!($name), ".gam")),
        )),*]
    };
}

/// The path and source of every library module, in the order of the library reference.
///
/// The public names of the `core` modules are in scope everywhere; a `std` module has to be imported.
pub const MODULES: &[(&str, &str)] = modules![
    core.basics,
    core.numbers,
    core.vectors,
    core.quat,
    core.text,
    core.range,
    core.list,
    core.sort,
    core.map,
    core.set,
    core.random,
    core.time,
    core.task,
    core.entity,
    std.collections,
    std.ease,
    std.json,
    std.noise,
];
