//! Rice coding of ascending numbers, which is close to the smallest form for random gaps.
//!
//! Each gap is its high bits in unary (so many zeros, then a one), then its low bits as they are.

use std::ops::Range;

/// How many low bits suit `count` numbers that are spread over the range.
fn low_bits(count: usize, range: &Range<u32>) -> u32 {
    (range.len() / count.max(1) * 2 / 3).max(1).ilog2()
}

pub fn encode(numbers: &[u32], range: &Range<u32>, out: &mut Vec<u8>) {
    let low = low_bits(numbers.len(), range);
    let mut pending = 0u64;
    let mut pending_bits = 0;
    let mut next = range.start;
    for number in numbers {
        let gap = number - next;
        next = number + 1;
        pending_bits += gap >> low;
        while pending_bits >= u32::BITS {
            out.extend_from_slice(&(pending as u32).to_le_bytes());
            pending >>= u32::BITS;
            pending_bits -= u32::BITS;
        }
        let one_and_low_bits = u64::from(gap & ((1 << low) - 1)) << 1 | 1;
        pending |= one_and_low_bits << pending_bits;
        pending_bits += 1 + low;
    }
    out.extend_from_slice(&pending.to_le_bytes()[..pending_bits.div_ceil(8) as usize]);
}

/// Calls `each` with the numbers in order.
#[inline]
pub fn decode(bytes: &[u8], count: usize, range: &Range<u32>, mut each: impl FnMut(u32)) {
    // With this few zeros before it, a gap's one and its low bits are all within one read.
    const MAX_ZEROS: u32 = 24;
    let low = low_bits(count, range);
    let mut position = 0;
    let mut next = range.start;
    for _ in 0..count {
        let mut high = 0;
        let mut bits = bits_at(bytes, position);
        while bits.trailing_zeros() >= MAX_ZEROS {
            if position / 8 >= bytes.len() {
                return;
            }
            high += MAX_ZEROS;
            position += MAX_ZEROS as usize;
            bits = bits_at(bytes, position);
        }
        let zeros = bits.trailing_zeros();
        position += (zeros + 1 + low) as usize;
        let low_part = (bits >> (zeros + 1)) as u32 & ((1 << low) - 1);
        let number = next + ((high + zeros) << low | low_part);
        next = number + 1;
        each(number);
    }
}

/// At least 57 bits from this position on, with zeros past the end.
#[inline]
fn bits_at(bytes: &[u8], position: usize) -> u64 {
    let rest = bytes.get(position / 8..).unwrap_or_default();
    let word = match rest.first_chunk() {
        Some(word) => *word,
        None => {
            let mut padded = [0; 8];
            padded[..rest.len()].copy_from_slice(rest);
            padded
        }
    };
    u64::from_le_bytes(word) >> (position % 8)
}

#[cfg(test)]
mod tests {
    #[test]
    fn lists_of_any_density_and_clustering_come_back() {
        let mut random = fastrand::Rng::with_seed(7);
        for _ in 0..500 {
            let end = 1 << random.u32(1..31);
            let cluster = random.u32(..end)..end;
            let range = random.u32(..=cluster.start)..end;
            let count = random.usize(1..300);
            let mut numbers: Vec<_> = (0..count).map(|_| random.u32(cluster.clone())).collect();
            numbers.sort_unstable();
            numbers.dedup();
            let mut bytes = Vec::new();
            super::encode(&numbers, &range, &mut bytes);
            let mut decoded = Vec::new();
            super::decode(&bytes, numbers.len(), &range, |number| decoded.push(number));
            assert_eq!(decoded, numbers);
        }
    }
}
