//! git's patch id, which a patch shares with the commit that it became.

use std::sync::LazyLock;

use data_encoding::HEXLOWER;
use memchr::memmem::Finder;
use sha1::{Digest, Sha1};

use crate::export::diff::{self, BlobIds};
use crate::record::{File, Hunk, Record};

static ABOVE_REMARK: LazyLock<Finder> = LazyLock::new(|| Finder::new("\n\\"));

impl Record {
    /// What `git patch-id --stable` prints for the change.
    ///
    /// `None` without files, and where a file's diff is incomplete or a merge's combined diff.
    pub fn patch_id(&self) -> Option<String> {
        let (last, earlier) = self.files.split_last()?;
        if self
            .files
            .iter()
            .any(|file| file.incomplete || file.combined)
        {
            return None;
        }
        let mut sum = Sum::new();
        for file in earlier {
            sum.write_file(file);
            // git closes a file's hash only after a hunk or a binary marker.
            if file.binary || !file.hunks.is_empty() {
                sum.close_hash();
            }
        }
        sum.write_file(last);
        if last.binary {
            sum.close_hash();
        }
        // At the end of its input git closes one more hash, even an empty one.
        sum.close_hash();
        Some(HEXLOWER.encode(&sum.total))
    }
}

/// The sum of the files' hashes, without white space, line numbers and the blob ids of text files.
struct Sum {
    /// A number with its lowest byte first.
    total: [u8; 20],
    /// What goes into the hash that is still open.
    text: Vec<u8>,
    follows_binary: bool,
}

impl Sum {
    fn new() -> Sum {
        Sum {
            total: [0; 20],
            text: Vec::with_capacity(8 << 10),
            follows_binary: false,
        }
    }

    fn write_file(&mut self, file: &File) {
        diff::write_header(&mut self.text, file, BlobIds::Omit);
        // git takes the `diff --git` line for the end of the binary content, and does not hash it.
        if self.follows_binary
            && let Some(end) = memchr::memchr(b'\n', &self.text)
        {
            self.text.drain(..end);
        }
        self.follows_binary = file.binary;
        if file.binary {
            for blob in file.old_blob.iter().chain(&file.new_blob) {
                self.text.extend(blob.as_bytes());
            }
        }
        for hunk in &file.hunks {
            self.write_hunk(hunk);
        }
    }

    fn write_hunk(&mut self, hunk: &Hunk) {
        let mut rest = hunk.mailed_bytes();
        while let Some(first) = rest.first() {
            let is_no_newline_remark = *first == b'\\';
            let end = match is_no_newline_remark {
                true => memchr::memchr(b'\n', rest),
                false => ABOVE_REMARK.find(rest),
            };
            let lines;
            (lines, rest) = rest.split_at(end.map_or(rest.len(), |end| end + 1));
            if !is_no_newline_remark {
                self.text.extend_from_slice(lines);
            }
        }
    }

    fn close_hash(&mut self) {
        let hash = Sha1::digest(squeeze_out_white_space(&mut self.text));
        self.text.clear();
        let mut carry = 0;
        for (total, byte) in self.total.iter_mut().zip(hash) {
            let sum = u16::from(*total) + u16::from(byte) + u16::from(carry);
            [*total, carry] = sum.to_le_bytes();
        }
    }
}

/// Unlike `retain`, this has no branch, which the spaces in source code would keep mispredicting.
fn squeeze_out_white_space(bytes: &mut [u8]) -> &[u8] {
    /// For each byte, how far it moves the end of the kept ones.
    const STEPS: [u8; 256] = {
        let mut steps = [1; 256];
        steps[b' ' as usize] = 0;
        steps[b'\t' as usize] = 0;
        steps[b'\n' as usize] = 0;
        steps[b'\r' as usize] = 0;
        steps
    };
    let mut kept = 0;
    for at in 0..bytes.len() {
        let byte = bytes[at];
        bytes[kept] = byte;
        kept += usize::from(STEPS[usize::from(byte)]);
    }
    &bytes[..kept]
}
