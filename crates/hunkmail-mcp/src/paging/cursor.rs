//! Where an answer goes on. The server keeps nothing between calls, so the cursor says it all.

use std::fmt;

use xxhash_rust::xxh3::xxh3_64_with_seed;

/// `20.9f3a1c2b` for the results from the 21st on, and `0/files/3/hunks/8.51d0c7aa` for the hunks of a file in
/// the first result, from the ninth on.
pub struct Cursor {
    /// The last is a position in a list, or a byte of a string as JSON spells it. The others lead there.
    pub steps: Vec<String>,
    /// Of the steps, and of all results up to that place. If new mail has moved them, it no longer fits.
    check: u32,
}

/// A hash of the results that a call has come past.
#[derive(Clone, Copy, Default)]
pub struct ResultsHash(u64);

impl ResultsHash {
    pub fn and(self, text: &str) -> ResultsHash {
        ResultsHash(xxh3_64_with_seed(text.as_bytes(), self.0))
    }
}

impl Cursor {
    pub fn new(steps: Vec<String>, results: ResultsHash) -> Cursor {
        let check = check_of(&steps, results);
        Cursor { steps, check }
    }

    pub fn parse(text: &str) -> Option<Cursor> {
        let (steps, check) = text.rsplit_once('.')?;
        Some(Cursor {
            steps: steps.split('/').map(String::from).collect(),
            check: u32::from_str_radix(check, 16).ok()?,
        })
    }

    /// Whether it was made after just these results.
    pub fn follows(&self, results: ResultsHash) -> bool {
        self.check == check_of(&self.steps, results)
    }
}

fn check_of(steps: &[String], results: ResultsHash) -> u32 {
    results.and(&steps.join("/")).0 as u32
}

impl fmt::Display for Cursor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{:08x}", self.steps.join("/"), self.check)
    }
}
