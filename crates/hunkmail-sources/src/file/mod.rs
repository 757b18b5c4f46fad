//! One file, through any layers of compression, tar and zip, down to its mails.
//!
//! Each layer is known by its first bytes and read as a stream, so a file of any size and name can be
//! a source. The parser and `fetch` unpack attachments and downloads with the same formats.

mod bundle;
mod compression;
mod layers;
mod mixed;
mod tar;
mod zip;

pub use bundle::{Bundle, MemberSink};
pub use compression::Compression;
pub use layers::{Layout, read_file};
