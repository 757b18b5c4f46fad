//! The formats that hold several files, read from memory as a mail's attachment is.

use std::io::{self, Read};
use std::ops::ControlFlow;

use bzip2::bufread::BzDecoder;
use flate2::bufread::DeflateDecoder;
use rawzip::{CompressionMethod, ZipArchive};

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
        match self {
            Bundle::Tar => read_tar(bytes, sink),
            Bundle::Zip => read_zip(bytes, sink),
        }
    }
}

fn read_tar(bytes: &[u8], sink: &mut MemberSink) -> io::Result<()> {
    for entry in tar::Archive::new(bytes).entries()? {
        let mut entry = entry?;
        if !entry.header().entry_type().is_file() {
            continue;
        }
        // The tar crate would hand over the start of a cut file as if it were all of it.
        if entry.raw_file_position().saturating_add(entry.size()) > bytes.len() as u64 {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
        if sink(Ok(&mut entry)).is_break() {
            break;
        }
    }
    Ok(())
}

fn read_zip(bytes: &[u8], sink: &mut MemberSink) -> io::Result<()> {
    let archive = ZipArchive::from_slice(bytes).map_err(io::Error::other)?;
    let mut packed_bytes = 0;
    for listed in archive.entries() {
        let listed = listed.map_err(io::Error::other)?;
        if listed.is_dir() {
            continue;
        }
        let entry = archive
            .get_entry(listed.wayfinder())
            .map_err(io::Error::other)?;
        // Files that share their bytes would have them unpacked over and over.
        packed_bytes += entry.data().len();
        if packed_bytes > bytes.len() {
            return Err(io::Error::other("the files of a zip archive overlap"));
        }
        let flow = match zip_decoder(listed.compression_method(), entry.data()) {
            Some(decoder) => sink(Ok(&mut entry.verifying_reader(decoder))),
            None => sink(Err(io::ErrorKind::Unsupported.into())),
        };
        if flow.is_break() {
            break;
        }
    }
    Ok(())
}

fn zip_decoder(method: CompressionMethod, packed: &[u8]) -> Option<Box<dyn Read + '_>> {
    match method {
        CompressionMethod::STORE => Some(Box::new(packed)),
        CompressionMethod::DEFLATE => Some(Box::new(DeflateDecoder::new(packed))),
        CompressionMethod::BZIP2 => Some(Box::new(BzDecoder::new(packed))),
        _ => None,
    }
}
