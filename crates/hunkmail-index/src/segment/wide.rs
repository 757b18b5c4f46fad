//! Reads sixteen bytes in one step.

/// The first sixteen bytes as a little-endian number. Zeros stand in for those that are missing.
#[inline]
pub fn first_u128(bytes: &[u8]) -> u128 {
    u128::from_le_bytes(match bytes.first_chunk() {
        Some(first) => *first,
        None => std::array::from_fn(|at| bytes.get(at).copied().unwrap_or(0)),
    })
}
