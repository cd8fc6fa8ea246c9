//! The work budget of one call. The core has no clock, so it counts work instead of time.
//!
//! The validator cannot be interrupted, but everything it reads passes through this crate. Once the budget is
//! exhausted it receives empty values, so it returns immediately, and its result is discarded.

use std::cell::Cell;

/// One unit is about ten nanoseconds.
const UNITS_PER_CALL: usize = 40_000_000;

thread_local! {
    static REMAINING_UNITS: Cell<usize> = const { Cell::new(UNITS_PER_CALL) };
}

/// Restores the full budget for a new call.
#[inline]
pub fn reset() {
    REMAINING_UNITS.set(UNITS_PER_CALL);
}

/// Grants a quarter of the budget after it is exhausted, to explain why the call was rejected.
pub fn extend() {
    REMAINING_UNITS.set(UNITS_PER_CALL / 4);
}

/// Subtracts `units` from the budget. Returns false if that exhausts it.
#[inline]
pub fn try_consume(units: usize) -> bool {
    // `LocalKey::set` is not inlined.
    REMAINING_UNITS.with(|remaining| {
        remaining.set(remaining.get().saturating_sub(units));
        remaining.get() > 0
    })
}

#[inline]
pub fn is_exhausted() -> bool {
    REMAINING_UNITS.get() == 0
}
