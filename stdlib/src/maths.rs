//! Transcendental functions. They come from `libm`, because those of the platform differ in their last bits.

use gambol_vm::native::Natives;

pub(crate) fn register(natives: &mut Natives) {
    natives
        .add_plain("pow", libm::pow)
        .add_plain("exp", libm::exp)
        .add_plain("log", libm::log)
        .add_plain("log2", libm::log2)
        .add_plain("log10", libm::log10)
        .add_plain("sin", libm::sin)
        .add_plain("cos", libm::cos)
        .add_plain("tan", libm::tan)
        .add_plain("asin", libm::asin)
        .add_plain("acos", libm::acos)
        .add_plain("atan", libm::atan)
        .add_plain("atan2", libm::atan2);
}
