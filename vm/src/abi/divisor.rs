//! Division by a constant without dividing, which takes a fraction of the time on most processors.

/// A divisor of at least 2, as a multiplier and a shift (the method of Granlund and Montgomery).
#[derive(Clone, Copy)]
pub struct Reciprocal {
    /// A number of 64 bits with the highest one set, so as a signed one it is that less 2 to the 64th.
    pub multiplier: i64,
    /// How far the high half of the product is shifted.
    pub shift: u32,
}

impl Reciprocal {
    /// That of `divisor`.
    pub fn of(divisor: i64) -> Self {
        let shift = (divisor - 1).ilog2();
        Self { multiplier: ((1u128 << (64 + shift)) / divisor as u128 + 1) as i64, shift }
    }

    /// The quotient, rounded toward zero.
    #[inline(always)]
    pub fn divide(self, dividend: i64) -> i64 {
        let high = ((i128::from(self.multiplier) * i128::from(dividend)) >> 64) as i64;
        high.wrapping_add(dividend).wrapping_shr(self.shift).wrapping_sub(dividend >> 63)
    }
}

/// `dividend`, moved so that dropping the low bits in `mask` rounds it toward zero.
#[inline(always)]
pub(crate) fn biased(dividend: i64, mask: i64) -> i64 {
    dividend.wrapping_add(dividend >> 63 & mask)
}
