//! The files of a tar archive, read as a stream.

use std::cell::Cell;
use std::io::{self, Read};
use std::ops::ControlFlow;

use super::zip::FileSink;
use crate::limits::MAX_SKIPPED_BYTES;

const HEADER_BYTES: u64 = 1 << 20;

/// Hands each regular file to `sink`, which bounds what it reads. The archive has at most `length` bytes.
pub fn read(input: &mut dyn Read, length: u64, sink: &mut FileSink) -> io::Result<ControlFlow<()>> {
    let limit = Cell::new(HEADER_BYTES);
    let mut archive = tar::Archive::new(LimitedReader {
        input,
        limit: &limit,
    });
    for entry in archive.entries()? {
        let mut entry = entry?;
        limit.set(entry.size().saturating_add(HEADER_BYTES));
        if !entry.header().entry_type().is_file() {
            continue;
        }
        // The tar crate would hand over the start of a cut file as if it were all of it.
        if entry.raw_file_position().saturating_add(entry.size()) > length {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
        let name = String::from_utf8_lossy(&entry.path_bytes()).into_owned();
        if sink(&name, Ok(&mut entry)).is_break() {
            return Ok(ControlFlow::Break(()));
        }
        limit.set(limit.get().min(MAX_SKIPPED_BYTES));
    }
    Ok(ControlFlow::Continue(()))
}

/// Bounds what the tar crate may take between two files. It reads a long name into memory,
/// whatever size the name claims.
struct LimitedReader<'a> {
    input: &'a mut dyn Read,
    limit: &'a Cell<u64>,
}

impl Read for LimitedReader<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.input.read(buffer)?;
        let Some(left) = self.limit.get().checked_sub(count as u64) else {
            return Err(io::Error::other(
                "a tar header or a refused member is too large to read past",
            ));
        };
        self.limit.set(left);
        Ok(count)
    }
}
