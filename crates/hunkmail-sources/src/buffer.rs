//! Reads into memory without taking much more of it than a limit allows.

use std::io::{self, Read};

use crate::error::Cause;

const LARGE_BYTES: usize = 16 << 20;

/// Gives a large buffer all the room that it may need.
/// Growing by doubling would take four times that in address space.
pub fn make_room(buffer: &mut Vec<u8>, most: usize) -> io::Result<()> {
    if buffer.len() >= LARGE_BYTES {
        buffer.try_reserve_exact(most.saturating_sub(buffer.len()))?;
    }
    Ok(())
}

/// The whole input, or [`Cause::MAIL_TOO_LARGE`] if it has more than `limit` bytes.
pub fn read_bounded(input: impl Read, limit: usize) -> Result<Vec<u8>, Cause> {
    let mut input = input.take(limit as u64 + 1);
    let mut bytes = Vec::new();
    (&mut input)
        .take(LARGE_BYTES as u64)
        .read_to_end(&mut bytes)?;
    // One byte shows that the limit is passed. With a second, `read_to_end` never finds the
    // buffer full, which would make it grow.
    make_room(&mut bytes, limit + 2)?;
    input.read_to_end(&mut bytes)?;
    if bytes.len() > limit {
        return Err(Cause::MAIL_TOO_LARGE);
    }
    Ok(bytes)
}
