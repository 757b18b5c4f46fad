//! A record's states as one byte, the same in every engine.

use hunkmail_parse::{Id, Standing};

const SUPERSEDED: u8 = 1;
const APPLIED: u8 = 2;
const UNANSWERED: u8 = 4;
const WITHDRAWN: u8 = 16;
const OPEN: u8 = 32;

/// A bit for each state that is stored.
pub fn state_bits(standing: Standing) -> u8 {
    let bit = |holds: bool, bit: u8| if holds { bit } else { 0 };
    bit(standing.is_superseded, SUPERSEDED)
        | bit(standing.is_applied, APPLIED)
        | bit(standing.is_unanswered, UNANSWERED)
        | bit(standing.is_withdrawn, WITHDRAWN)
        | bit(standing.is_open, OPEN)
}

/// Undoes [`state_bits`].
#[inline]
pub fn standing_of(thread: Id, bits: u8) -> Standing {
    let mut standing = Standing::default();
    standing.thread = thread;
    standing.is_superseded = bits & SUPERSEDED != 0;
    standing.is_applied = bits & APPLIED != 0;
    standing.is_unanswered = bits & UNANSWERED != 0;
    standing.is_withdrawn = bits & WITHDRAWN != 0;
    standing.is_open = bits & OPEN != 0;
    standing
}
