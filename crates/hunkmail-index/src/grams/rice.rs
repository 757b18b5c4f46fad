//! Rice coding of ascending document numbers, which is close to the smallest form for random gaps.

use tantivy::DocId;

/// The number of low bits of each gap that are stored as they are; the rest is unary.
fn low_bits(count: usize, max_doc: DocId) -> u32 {
    (max_doc as usize / count.max(1) * 2 / 3).max(1).ilog2()
}

pub fn encode(docs: &[DocId], max_doc: DocId, out: &mut Vec<u8>) {
    let low = low_bits(docs.len(), max_doc);
    let (mut pending, mut length, mut next) = (0u64, 0, 0);
    for doc in docs {
        let gap = doc - std::mem::replace(&mut next, doc + 1);
        length += gap >> low;
        while length >= 32 {
            out.extend_from_slice(&(pending as u32).to_le_bytes());
            (pending, length) = (pending >> 32, length - 32);
        }
        pending |= (u64::from(gap & ((1 << low) - 1)) << 1 | 1) << length;
        length += low + 1;
    }
    out.extend_from_slice(&pending.to_le_bytes()[..length.div_ceil(8) as usize]);
}

pub fn decode(bytes: &[u8], count: usize, max_doc: DocId) -> impl Iterator<Item = DocId> {
    let low = low_bits(count, max_doc);
    // At least 57 bits from this bit on, with zeros past the end.
    let bits_at = move |bit: usize| {
        let rest = bytes.get(bit / 8..).filter(|rest| !rest.is_empty())?;
        let padded = || std::array::from_fn(|at| rest.get(at).copied().unwrap_or(0));
        Some(u64::from_le_bytes(rest.first_chunk().copied().unwrap_or_else(padded)) >> (bit % 8))
    };
    let (mut bit, mut next) = (0, 0u32);
    (0..count).map_while(move |_| {
        let (mut high, mut bits) = (0, bits_at(bit)?);
        while bits.trailing_zeros() >= 24 {
            (high, bit) = (high + 24, bit + 24);
            bits = bits_at(bit)?;
        }
        let zeros = bits.trailing_zeros();
        bit += (zeros + 1 + low) as usize;
        let doc = next + ((high + zeros) << low | (bits >> (zeros + 1)) as u32 & ((1 << low) - 1));
        next = doc + 1;
        Some(doc)
    })
}

#[cfg(test)]
mod tests {
    #[test]
    fn lists_of_any_density_and_clustering_come_back() {
        let mut random = fastrand::Rng::with_seed(7);
        for _ in 0..500 {
            let max_doc = 1 << random.u32(1..31);
            let start = random.u32(..max_doc);
            let mut docs: Vec<_> = (0..random.usize(1..300))
                .map(|_| random.u32(start..max_doc))
                .collect();
            docs.sort_unstable();
            docs.dedup();
            let mut bytes = Vec::new();
            super::encode(&docs, max_doc, &mut bytes);
            assert_eq!(
                super::decode(&bytes, docs.len(), max_doc).collect::<Vec<_>>(),
                docs
            );
        }
    }
}
