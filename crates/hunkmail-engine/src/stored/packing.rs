//! zstd, with one context for each thread. Making a context costs more than packing a small block.

use std::cell::RefCell;

use zstd::bulk::{Compressor, Decompressor};
use zstd::zstd_safe::get_frame_content_size;

use crate::stored::{Result, damaged};

const LEVEL: i32 = 3;

thread_local! {
    static COMPRESSOR: RefCell<Compressor<'static>> = RefCell::default();
    static DECOMPRESSOR: RefCell<Decompressor<'static>> = RefCell::default();
}

/// One frame, which says its size.
pub fn pack(plain: &[u8]) -> Result<Vec<u8>> {
    let packed = COMPRESSOR.with_borrow_mut(|compressor| {
        compressor.set_compression_level(LEVEL)?;
        compressor.compress(plain)
    });
    packed.map_err(damaged)
}

/// Replaces the content of `plain`. `packed` must have passed its checksum.
pub fn unpack(packed: &[u8], plain: &mut Vec<u8>) -> Result<()> {
    let Ok(Some(size)) = get_frame_content_size(packed) else {
        return Err(damaged("a packed block does not say its size"));
    };
    plain.clear();
    plain.reserve(size as usize);
    DECOMPRESSOR
        .with_borrow_mut(|decompressor| decompressor.decompress_to_buffer(packed, plain))
        .map_err(damaged)?;
    Ok(())
}
