//! The counting sort that turns lists of terms into lists of documents. Both are numbers here.

/// A document's number has 16 bits.
pub const MAX_DOCS: usize = 1 << u16::BITS;

/// How many terms a slab has room for.
const SLAB_TERMS: usize = 512 << 10;

/// The terms of each document, end to end in slabs. One array would take twice its size whenever it
/// grew, and the allocator would not use the memory of many small ones again for the sort.
#[derive(Default)]
pub struct TermLists<T> {
    /// No document's terms are in two of them.
    slabs: Vec<Vec<T>>,
    lengths: Vec<u32>,
    total: usize,
}

impl<T: Copy + Into<u32>> TermLists<T> {
    /// Takes the next document.
    pub fn push(&mut self, terms: &[T]) {
        self.total += terms.len();
        self.lengths.push(terms.len() as u32);
        match self.slabs.last_mut() {
            Some(slab) if slab.len() + terms.len() <= SLAB_TERMS => slab.extend_from_slice(terms),
            _ => {
                let mut slab = Vec::with_capacity(SLAB_TERMS.max(terms.len()));
                slab.extend_from_slice(terms);
                self.slabs.push(slab);
            }
        }
    }

    /// How many terms each document has.
    pub fn lengths(&self) -> &[u32] {
        &self.lengths
    }

    pub fn bytes(&self) -> usize {
        self.total * size_of::<T>() + size_of_val(&*self.lengths)
    }

    /// No term's number may reach `term_count`.
    pub fn invert(self, term_count: usize) -> DocLists {
        let mut starts = vec![0; term_count + 1];
        for slab in &self.slabs {
            for &term in slab {
                starts[term.into() as usize + 1] += 1;
            }
        }
        for term in 0..term_count {
            starts[term + 1] += starts[term];
        }
        let mut next = starts.clone();
        let mut docs = vec![0; self.total];
        let mut lengths = self.lengths.into_iter().enumerate();
        for slab in self.slabs {
            let mut rest = slab.as_slice();
            while !rest.is_empty()
                && let Some((doc, length)) = lengths.next()
            {
                let terms;
                (terms, rest) = rest.split_at(length as usize);
                for &term in terms {
                    let position = &mut next[term.into() as usize];
                    docs[*position as usize] = doc as u16;
                    *position += 1;
                }
            }
        }
        DocLists { docs, starts }
    }
}

/// The documents of each term, end to end.
pub struct DocLists {
    docs: Vec<u16>,
    /// Where each term's begin, and then where the last one's end.
    starts: Vec<u32>,
}

impl DocLists {
    /// In order, and each as often as it has the term.
    pub fn of(&self, term: impl Into<u32>) -> &[u16] {
        let term = term.into() as usize;
        &self.docs[self.starts[term] as usize..self.starts[term + 1] as usize]
    }

    pub fn total(&self) -> usize {
        self.docs.len()
    }
}

#[cfg(test)]
mod tests {
    use super::{SLAB_TERMS, TermLists};

    #[test]
    fn documents_keep_their_numbers_across_slabs_and_empty_lists() {
        let lengths = [0, 3, SLAB_TERMS - 3, 0, 1, SLAB_TERMS + 1, 0, 0, 2, 0];
        let mut lists = TermLists::default();
        for (doc, length) in (0u16..).zip(lengths) {
            lists.push(&vec![doc; length]);
        }
        let docs = lists.invert(lengths.len());
        for (doc, length) in (0u16..).zip(lengths) {
            assert!(docs.of(doc) == vec![doc; length], "{doc}");
        }
    }
}
