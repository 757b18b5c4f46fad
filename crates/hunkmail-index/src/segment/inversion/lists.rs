//! The counting sort that turns lists of terms into lists of documents. Both are numbers here.

/// A document's number has 16 bits.
pub const MAX_DOCS: usize = 1 << u16::BITS;

/// Lists that lie end to end in one array.
pub struct Lists<T> {
    items: Vec<T>,
    /// Where each list begins, and then where the last one ends.
    starts: Vec<u32>,
}

impl<T: Copy> Lists<T> {
    pub fn new() -> Lists<T> {
        Lists {
            items: Vec::new(),
            starts: vec![0],
        }
    }

    /// Appends to the list that is being filled.
    #[inline]
    pub fn push(&mut self, item: T) {
        self.items.push(item);
    }

    pub fn push_list(&mut self, items: &[T]) {
        self.items.extend_from_slice(items);
        self.end_list();
    }

    pub fn end_list(&mut self) {
        self.starts.push(self.items.len() as u32);
    }

    pub fn get(&self, number: usize) -> &[T] {
        &self.items[self.starts[number] as usize..self.starts[number + 1] as usize]
    }

    pub fn iter(&self) -> impl Iterator<Item = &[T]> {
        (0..self.starts.len() - 1).map(|number| self.get(number))
    }

    pub fn item_count(&self) -> usize {
        self.items.len()
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&*self.items)
    }
}

impl<T: Copy + Into<u32>> Lists<T> {
    /// For each of so many terms, the lists that have it, in order and once for each time.
    pub fn invert(&self, terms: usize) -> Lists<u16> {
        let mut starts = vec![0; terms + 1];
        for &term in &self.items {
            starts[term.into() as usize + 1] += 1;
        }
        for term in 0..terms {
            starts[term + 1] += starts[term];
        }
        let mut next = starts.clone();
        let mut items = vec![0; self.items.len()];
        for (doc, list) in self.iter().enumerate() {
            for &term in list {
                let position = &mut next[term.into() as usize];
                items[*position as usize] = doc as u16;
                *position += 1;
            }
        }
        Lists { items, starts }
    }
}
