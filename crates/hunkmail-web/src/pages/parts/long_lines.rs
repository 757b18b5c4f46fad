//! A long line is shown whole, since any part of it may be what matters. Only a page with megabytes
//! of such lines cuts the later ones.

const LONG_FROM_BYTES: usize = 4000;
const PAGE_BYTES: usize = 2 << 20;

/// The long lines that a page has so far.
#[derive(Default)]
pub struct LongLines {
    bytes: usize,
}

impl LongLines {
    /// Whether the page has room for all of this line, which then takes that room.
    pub fn admit(&mut self, line: &str) -> bool {
        if line.len() < LONG_FROM_BYTES {
            return true;
        }
        let fits = self.bytes + line.len() <= PAGE_BYTES;
        if fits {
            self.bytes += line.len();
        }
        fits
    }
}
