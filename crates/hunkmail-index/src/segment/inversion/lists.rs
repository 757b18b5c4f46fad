//! The counting sort that turns lists of terms into lists of documents. Both are numbers here.

/// A document's number has 16 bits.
pub const MAX_DOCS: usize = 1 << u16::BITS;

/// The terms of each document. One array for all would take twice its size whenever it grew.
#[derive(Default)]
pub struct TermLists<T> {
    lists: Vec<Box<[T]>>,
    total: usize,
}

impl<T: Copy + Into<u32>> TermLists<T> {
    /// Takes the next document.
    pub fn push(&mut self, terms: &[T]) {
        self.total += terms.len();
        self.lists.push(terms.into());
    }

    pub fn lengths(&self) -> impl Iterator<Item = usize> {
        self.lists.iter().map(|list| list.len())
    }

    pub fn bytes(&self) -> usize {
        self.total * size_of::<T>() + size_of_val(&*self.lists)
    }

    /// No term's number may reach `term_count`.
    pub fn invert(self, term_count: usize) -> DocLists {
        let mut starts = vec![0; term_count + 1];
        for list in &self.lists {
            for &term in list {
                starts[term.into() as usize + 1] += 1;
            }
        }
        for term in 0..term_count {
            starts[term + 1] += starts[term];
        }
        let mut next = starts.clone();
        let mut docs = vec![0; self.total];
        for (doc, list) in self.lists.into_iter().enumerate() {
            for term in list {
                let position = &mut next[term.into() as usize];
                docs[*position as usize] = doc as u16;
                *position += 1;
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
