//! The allocator, and how long it keeps memory that was freed.

use mimalloc::MiMalloc;
use mimalloc::sys::mi_option_purge_delay;

#[global_allocator]
static ALLOCATOR: MiMalloc = MiMalloc;

/// A write that has read this much will merge segments beside building them.
const LONG_WRITE_BYTES: u64 = 256 << 20;

/// mimalloc keeps freed memory for a second, and a write frees much. After 10 ms its peak is a fifth
/// lower. At once it is two fifths lower, for 7% more time, which only a long write is worth.
pub fn note_bytes_read(bytes: u64) {
    let milliseconds = if bytes < LONG_WRITE_BYTES { 10 } else { 0 };
    mimalloc::option_set(mi_option_purge_delay, milliseconds);
}
