//! The formats that hold several files, read from memory as a mail's attachment is.

use std::io::{self, Read};
use std::ops::ControlFlow;

use super::{tar, zip};

/// A format that holds several files.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bundle {
    /// `.tar`
    Tar,
    /// `.zip`
    Zip,
}

/// Receives the content of one file, or the reason why it cannot be read.
pub type MemberSink<'a> = dyn FnMut(io::Result<&mut dyn Read>) -> ControlFlow<()> + 'a;

impl Bundle {
    /// The format of data that starts with `head`.
    pub fn of(head: &[u8]) -> Option<Bundle> {
        if head.get(257..262) == Some(b"ustar") && head.contains(&0) {
            Some(Bundle::Tar)
        } else if head.starts_with(b"PK\x03\x04") {
            Some(Bundle::Zip)
        } else {
            None
        }
    }

    /// Hands each regular file to `sink`, in the order of the bundle. The sink bounds what it reads.
    pub fn read(self, bytes: &[u8], sink: &mut MemberSink) -> io::Result<()> {
        let length = bytes.len() as u64;
        let files: &mut zip::FileSink = &mut |_name, content| sink(content);
        match self {
            Bundle::Tar => tar::read(&mut &*bytes, length, files).map(drop),
            Bundle::Zip => zip::read(bytes, length, files).map(drop),
        }
    }
}
