//! What one mail may cost, so that a small mail cannot ask for all memory or stack.
//!
//! A few bytes of mail can ask for far more. An empty line takes 32 bytes, a listed file some 400
//! and a copy of its folder's name, and each commit of a push a copy of the headers. So one
//! [`Budget`] is made for each mail and passed down, and is charged where input grows:
//!
//! | What grows | Where it is charged |
//! |---|---|
//! | Parts, inner mails and unpacked files | `mail/mime.rs`, `mail/unpack.rs` |
//! | Lines | `DecodedText::lines` |
//! | The files and hunks of a diff | `diff/splitter.rs`, `diff/flattened.rs` |
//! | The files that a notice lists | [`Budget::files`], [`Budget::list`] |
//! | Text that is said once, and kept many times | [`Budget::copy`], `Envelope::adopt` |
//!
//! Dialects and diff readers cannot fail, so once the memory is spent they only stop early. It
//! stays spent, and the reader refuses the mail: a reading that was cut short is never returned.

use std::cell::Cell;
use std::rc::Rc;

use hunkmail_sources::MAX_MAIL_BYTES;

use crate::error::Error;
use crate::record::File;

/// Lines in one part of a mail. Each costs memory even when it is empty.
pub const MAX_LINES: usize = 8_000_000;
/// Changed files, or MIME parts, in one mail.
pub const MAX_ITEMS: usize = 200_000;
/// The header block of one mail or part.
pub const MAX_HEADER_BYTES: usize = 1 << 20;
/// Commits in one mail.
pub const MAX_COMMITS: usize = 10_000;
/// Multiparts and mails inside each other.
const MAX_MIME_DEPTH: usize = 32;

/// The bytes that the attachments of any mail may unpack to. A real disk image in a bug report of
/// 240 KB unpacks to hundreds of megabytes.
const BASE_UNPACKED_BYTES: usize = 16 << 20;
/// What each byte of the mail adds to that. Source code packs to about a tenth at best.
const UNPACKED_PER_BYTE: usize = 16;
/// What an unpacked file counts as at least, so that there are about [`MAX_ITEMS`] at most.
const LEAST_FILE_BYTES: usize = MAX_MAIL_BYTES / MAX_ITEMS;

/// The bytes that any mail may take for its lines, files, parts and commits.
const BASE_MEMORY: usize = 64 << 20;
/// What each byte of the mail adds to that.
const MEMORY_PER_BYTE: usize = 8;

/// One mail's budget, as seen from one depth of its parts.
pub struct Budget {
    depth: usize,
    left: Rc<Account>,
}

/// What all parts of a mail share.
struct Account {
    /// `None` once more was charged than there was.
    memory: Cell<Option<usize>>,
    /// Of the size that a mail may have with everything in it unpacked.
    size: Cell<usize>,
    /// Unpacking takes time even if what it gives is thrown away.
    bytes_to_unpack: Cell<usize>,
    /// How many there have been.
    parts: Cell<usize>,
}

impl Budget {
    pub fn new(mail_bytes: usize) -> Result<Budget, Error> {
        let left = Rc::new(Account {
            memory: Cell::new(Some(BASE_MEMORY)),
            size: Cell::new(MAX_MAIL_BYTES),
            bytes_to_unpack: Cell::new(BASE_UNPACKED_BYTES),
            parts: Cell::new(0),
        });
        let budget = Budget { depth: 0, left };
        budget.add_input(mail_bytes)?;
        Ok(budget)
    }

    /// Takes in bytes from disk: the mail, or an attachment that its archive keeps apart.
    pub fn add_input(&self, bytes: usize) -> Result<(), Error> {
        self.add_unpacked(bytes)?;
        let left = &self.left.bytes_to_unpack;
        left.update(|left| left.saturating_add(bytes.saturating_mul(UNPACKED_PER_BYTE)));
        Ok(())
    }

    /// Takes in an unpacked file. It earns memory for its lines, but no further unpacking.
    pub fn add_unpacked(&self, bytes: usize) -> Result<(), Error> {
        self.add_to_size(bytes)?;
        let earned = bytes.saturating_mul(MEMORY_PER_BYTE);
        self.left
            .memory
            .update(|left| Some(left?.saturating_add(earned)));
        Ok(())
    }

    /// Counts bytes toward the mail's size, such as an inner mail that is held a second time.
    pub fn add_to_size(&self, bytes: usize) -> Result<(), Error> {
        let left = self.left.size.get().checked_sub(bytes);
        self.left.size.set(left.ok_or_else(Error::too_large)?);
        Ok(())
    }

    /// The budget for a part or mail inside this one.
    pub fn descend(&self) -> Result<Budget, Error> {
        Error::if_over(
            self.depth + 1,
            MAX_MIME_DEPTH,
            "MIME parts inside each other",
        )?;
        Ok(Budget {
            depth: self.depth + 1,
            left: Rc::clone(&self.left),
        })
    }

    pub fn count_parts(&self, parts: usize) -> Result<(), Error> {
        self.left.parts.update(|counted| counted + parts);
        Error::if_over(self.left.parts.get(), MAX_ITEMS, "MIME parts")
    }

    pub fn bytes_left_to_unpack(&self) -> usize {
        self.left.bytes_to_unpack.get().min(self.left.size.get())
    }

    /// Accounts for one file, whether or not it could be unpacked to its end.
    pub fn spend_on_unpacking(&self, bytes: usize) {
        let left = &self.left.bytes_to_unpack;
        left.update(|left| left.saturating_sub(bytes.max(LEAST_FILE_BYTES)));
    }

    /// Takes so many bytes of memory, and says whether they were there.
    pub fn charge(&self, bytes: usize) -> bool {
        self.left.memory.update(|left| left?.checked_sub(bytes));
        !self.is_spent()
    }

    pub fn is_spent(&self) -> bool {
        self.left.memory.get().is_none()
    }

    pub fn check(&self) -> Result<(), Error> {
        if self.is_spent() {
            return Err(Error::Limit {
                limit: BASE_MEMORY >> 20,
                what: "MiB, and 8 times the mail's size, for its lines, files, parts and commits",
            });
        }
        Ok(())
    }

    pub fn charge_file(&self, file: &File) -> bool {
        let texts = [&file.old_path, &file.old_revision, &file.new_revision];
        let text_bytes: usize = texts.into_iter().flatten().map(String::len).sum();
        // Lists of files grow by doubling, and are copied when they are merged.
        self.charge(2 * (size_of::<File>() + file.path.len()) + text_bytes)
    }

    /// Collects a list of files, as far as there is memory for it.
    pub fn files(&self, files: impl IntoIterator<Item = File>) -> Vec<File> {
        let files = files.into_iter();
        files.take_while(|file| self.charge_file(file)).collect()
    }

    /// Adds one file to a list, if there is memory for it.
    pub fn list(&self, files: &mut Vec<File>, file: File) {
        if self.charge_file(&file) {
            files.push(file);
        }
    }

    /// One of the many copies of a text that the mail has only once.
    pub fn copy(&self, text: &str) -> String {
        if self.charge(text.len()) {
            text.into()
        } else {
            String::new()
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn memory_that_a_part_has_spent_stays_spent_for_the_whole_mail() {
        let budget = Budget::new(1).unwrap();
        assert!(budget.charge(BASE_MEMORY + MEMORY_PER_BYTE));
        assert!(!budget.descend().unwrap().charge(1));

        budget.add_unpacked(1000).unwrap();
        let refusal = budget.check().unwrap_err().to_string();
        assert!(refusal.contains(&format!("64 MiB, and {MEMORY_PER_BYTE} times")));
        assert_eq!(budget.files(std::iter::repeat(File::default())), []);
    }
}
