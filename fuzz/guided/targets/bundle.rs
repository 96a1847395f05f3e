//! The `bundles` property, on what libFuzzer makes of some bundles.

#![no_main]

libfuzzer_sys::fuzz_target!(|bundle: &[u8]| gambol_fuzz::guided::bundle(bundle));
