//! What one mail may spend on nesting and unpacking, so that a small mail cannot ask for all
//! memory or stack.

use std::cell::Cell;
use std::rc::Rc;

use hunkmail_sources::MAX_MAIL_BYTES;

use crate::error::Error;
use crate::limits::{BASE_UNPACKED_BYTES, MAX_ITEMS, MAX_MIME_DEPTH, UNPACKED_PER_BYTE};

/// What an unpacked file counts as at least, so that there are about [`MAX_ITEMS`] at most.
const LEAST_FILE_BYTES: usize = MAX_MAIL_BYTES / MAX_ITEMS;

/// The budget of one part.
pub struct Budget {
    depth: usize,
    left: Rc<Left>,
}

/// What all parts of a mail share.
struct Left {
    bytes: Cell<usize>,
    /// Unpacking takes time even if what it gives is thrown away.
    bytes_to_unpack: Cell<usize>,
    parts: Cell<usize>,
}

impl Budget {
    pub fn new(mail_bytes: usize) -> Budget {
        let bytes = MAX_MAIL_BYTES.saturating_sub(mail_bytes);
        let bytes_to_unpack = mail_bytes
            .saturating_mul(UNPACKED_PER_BYTE)
            .saturating_add(BASE_UNPACKED_BYTES);
        Budget {
            depth: 0,
            left: Rc::new(Left {
                bytes: Cell::new(bytes),
                bytes_to_unpack: Cell::new(bytes_to_unpack.min(bytes)),
                parts: Cell::new(MAX_ITEMS),
            }),
        }
    }

    /// The budget for a part or mail inside this one.
    pub fn descend(&self) -> Result<Budget, Error> {
        if self.depth >= MAX_MIME_DEPTH {
            return Err(Error::Limit {
                limit: MAX_MIME_DEPTH,
                what: "MIME parts inside each other",
            });
        }
        Ok(Budget {
            depth: self.depth + 1,
            left: Rc::clone(&self.left),
        })
    }

    pub fn bytes_left_to_unpack(&self) -> usize {
        self.left.bytes_to_unpack.get().min(self.left.bytes.get())
    }

    /// Accounts for one file, whether or not it could be unpacked to its end.
    pub fn spend_on_unpacking(&self, bytes: usize) {
        let left = &self.left.bytes_to_unpack;
        left.set(left.get().saturating_sub(bytes.max(LEAST_FILE_BYTES)));
    }

    pub fn count_parts(&self, parts: usize) -> Result<(), Error> {
        let Some(left) = self.left.parts.get().checked_sub(parts) else {
            return Err(Error::Limit {
                limit: MAX_ITEMS,
                what: "MIME parts",
            });
        };
        self.left.parts.set(left);
        Ok(())
    }

    /// Accounts for bytes that are kept after unpacking, or are held a second time.
    pub fn spend(&self, bytes: usize) -> Result<(), Error> {
        let Some(left) = self.left.bytes.get().checked_sub(bytes) else {
            return Err(Error::too_large());
        };
        self.left.bytes.set(left);
        Ok(())
    }
}
