//! The `text` property, on what libFuzzer makes of some scripts.

#![no_main]

libfuzzer_sys::fuzz_target!(|source: &[u8]| gambol_fuzz::guided::source(source));
