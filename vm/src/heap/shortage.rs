//! Rations the full collections that the limit of memory forces.
//!
//! Fuel cannot pay for those, since when they come depends on the collector, and fuel must not. Allocation pays: a
//! collection is worth its time if scripts go on to allocate a good share of the limit. While they cannot, memory really
//! is short, and after a few tries an allocation faults without another.

/// A shortage is over once scripts have allocated the limit divided by this.
const SHARE: u64 = 32;
/// The collections that a shortage may have before its first fault.
const TRIES: u32 = 4;

/// A time of little headway against the limit. None outlasts a step, or another request of the host.
#[derive(Default)]
pub(super) struct Shortage {
    /// The bytes that will ever have been allocated when it is over.
    ends_at: u64,
    collections_left: u32,
    faults: u32,
}

impl Shortage {
    /// Whether an allocation that has found no room may collect, given the bytes that have ever been allocated.
    pub fn allows_collection(&mut self, allocated: u64, limit: usize) -> bool {
        if allocated >= self.ends_at {
            *self = Self { ends_at: allocated + 1 + limit as u64 / SHARE, collections_left: TRIES, faults: 0 };
        }
        self.collections_left.checked_sub(1).map(|left| self.collections_left = left).is_some()
    }

    /// The call that a fault ends may have been what filled the heap, so that is worth another try, but ever less often.
    pub fn count_fault(&mut self) {
        self.faults = self.faults.saturating_add(1);
        self.collections_left += u32::from(self.faults.is_power_of_two());
    }

    #[inline]
    pub fn end(&mut self) {
        self.ends_at = 0;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const LIMIT: usize = 32 << 20;

    #[test]
    fn thousands_of_faults_take_a_few_collections() {
        let mut shortage = Shortage::default();
        let mut fail = || (shortage.allows_collection(LIMIT as u64, LIMIT), shortage.count_fault()).0;
        assert_eq!((0..4000).filter(|_| fail()).count(), 16);
    }

    #[test]
    fn collections_that_find_little_run_out_until_a_fault_has_ended_a_call() {
        let mut shortage = Shortage::default();
        assert_eq!((0..100).filter(|round| shortage.allows_collection(round << 10, LIMIT)).count(), 4);
        shortage.count_fault();
        assert!(shortage.allows_collection(100 << 10, LIMIT));
    }

    #[test]
    fn collections_that_find_a_hundredth_of_the_limit_never_run_out() {
        let mut shortage = Shortage::default();
        assert!((0..100).all(|round| shortage.allows_collection(round * LIMIT as u64 / 100, LIMIT)));
    }
}
