//! A buffer with a limit, for output that is small as a rule but can be far larger than its
//! record: each matching line repeats its file's path.

use std::io::{self, Write};

/// Collects bytes, and fails with [`io::ErrorKind::FileTooLarge`] when they pass its limit.
pub struct CappedBuffer {
    bytes: Vec<u8>,
    limit: usize,
}

impl CappedBuffer {
    /// An empty buffer for at most `limit` bytes.
    pub fn new(limit: usize) -> CappedBuffer {
        CappedBuffer {
            bytes: Vec::with_capacity(2048),
            limit,
        }
    }

    /// What was written.
    pub fn into_bytes(self) -> Vec<u8> {
        self.bytes
    }
}

impl Write for CappedBuffer {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.bytes.len() + bytes.len() > self.limit {
            return Err(io::ErrorKind::FileTooLarge.into());
        }
        self.bytes.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
