//! The allocator, and how long it keeps memory that was freed.

use mimalloc::MiMalloc;
use mimalloc::sys::mi_option_purge_delay;

#[global_allocator]
static ALLOCATOR: MiMalloc = MiMalloc;

/// A write that has read this much will merge segments beside building them.
const LONG_WRITE_BYTES: u64 = 256 << 20;

/// mimalloc keeps freed memory for a second. Giving it back at once lowers the peak by a third, and
/// takes 3% more time, which only a long write is worth.
pub fn note_bytes_read(bytes: u64) {
    if bytes >= LONG_WRITE_BYTES {
        mimalloc::option_set(mi_option_purge_delay, 0);
    }
}
