//! The random number generator: xoshiro256**, by Blackman and Vigna, seeded through SplitMix64.
//!
//! Replays and saves depend on every bit, so it must never change. `gam/core/random.gam` turns the bits into numbers.

use gambol_vm::native::{Call, Natives, Outcome};

type State = [u64; 4];

/// A state as an `Rng` keeps it in its field.
type Words = (i64, i64, i64, i64);

pub(crate) fn register(natives: &mut Natives) {
    natives.add("random_bits", world_bits).add_plain("random_seed", seed_words).add_plain("random_advance", advance);
}

fn world_bits(call: &mut Call<'_>) -> Outcome<i64> {
    Ok(next(call.random_state(start)).cast_signed())
}

fn seed_words(seed: i64) -> Words {
    start(seed.cast_unsigned()).map(u64::cast_signed).into()
}

fn advance(words: Words) -> (i64, Words) {
    let mut state = <[i64; 4]>::from(words).map(i64::cast_unsigned);
    let bits = next(&mut state);
    (bits.cast_signed(), state.map(u64::cast_signed).into())
}

/// Four outputs of SplitMix64. They differ from each other, so the state is never all zeros, where it would stay.
fn start(mut seed: u64) -> State {
    std::array::from_fn(|_| {
        seed = seed.wrapping_add(0x9E37_79B9_7F4A_7C15);
        let bits = (seed ^ (seed >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        let bits = (bits ^ (bits >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
        bits ^ (bits >> 31)
    })
}

fn next(state: &mut State) -> u64 {
    let [a, b, c, d] = *state;
    *state = [a ^ b ^ d, a ^ b ^ c, a ^ c ^ (b << 17), (b ^ d).rotate_left(45)];
    b.wrapping_mul(5).rotate_left(7).wrapping_mul(9)
}
