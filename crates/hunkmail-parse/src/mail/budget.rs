//! What one mail may spend on nesting and unpacking, so that a small mail cannot ask for all
//! memory or stack.

use std::cell::Cell;
use std::rc::Rc;

use hunkmail_sources::MAX_MAIL_BYTES;

use crate::error::Error;
use crate::limits::MAX_MIME_DEPTH;

/// The budget of one part. All parts of a mail share the bytes.
pub struct Budget {
    depth: usize,
    bytes_left: Rc<Cell<usize>>,
}

impl Budget {
    pub fn new(mail_bytes: usize) -> Budget {
        Budget {
            depth: 0,
            bytes_left: Rc::new(Cell::new(MAX_MAIL_BYTES.saturating_sub(mail_bytes))),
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
            bytes_left: Rc::clone(&self.bytes_left),
        })
    }

    pub fn bytes_left(&self) -> usize {
        self.bytes_left.get()
    }

    /// Accounts for bytes that were unpacked, or are held a second time.
    pub fn spend(&self, bytes: usize) -> Result<(), Error> {
        let Some(left) = self.bytes_left().checked_sub(bytes) else {
            return Err(Error::too_large());
        };
        self.bytes_left.set(left);
        Ok(())
    }
}
