//! How many lines two changes have in common, in any order.

use std::cmp::Ordering;

/// Both lists of hashes are sorted. One that occurs twice in each counts twice.
pub fn common_count(a: &[u64], b: &[u64]) -> usize {
    let (mut in_a, mut in_b, mut common) = (0, 0, 0);
    while in_a < a.len() && in_b < b.len() {
        match a[in_a].cmp(&b[in_b]) {
            Ordering::Less => in_a += 1,
            Ordering::Greater => in_b += 1,
            Ordering::Equal => (in_a, in_b, common) = (in_a + 1, in_b + 1, common + 1),
        }
    }
    common
}
