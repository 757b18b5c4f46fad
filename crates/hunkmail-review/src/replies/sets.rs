//! Positions that are joined into sets, pair by pair.

pub(crate) struct Sets {
    /// Each position points to a lower one of its set, or to itself.
    lower: Vec<usize>,
}

impl Sets {
    /// Each position begins in a set of its own.
    pub fn new(count: usize) -> Sets {
        Sets {
            lower: (0..count).collect(),
        }
    }

    /// Says whether they were apart until now.
    pub fn join(&mut self, a: usize, b: usize) -> bool {
        let (a, b) = (self.lowest(a), self.lowest(b));
        self.lower[a.max(b)] = a.min(b);
        a != b
    }

    /// The lowest position in this one's set.
    pub fn lowest(&mut self, mut position: usize) -> usize {
        while self.lower[position] != position {
            // Each walk halves the way for the next.
            self.lower[position] = self.lower[self.lower[position]];
            position = self.lower[position];
        }
        position
    }
}
