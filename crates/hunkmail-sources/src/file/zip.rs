//! The files of a zip archive. Its table of contents is at its end, so unlike the other containers
//! it cannot be read from a stream.

use std::io::{self, BufReader, Read};
use std::ops::ControlFlow;

use bzip2::bufread::BzDecoder;
use flate2::bufread::DeflateDecoder;
use rawzip::{
    CompressionMethod, RECOMMENDED_BUFFER_SIZE, ReaderAt, ZipFileHeaderRecord, ZipLocator,
};

/// Receives a file's name with its content, or with the reason why it cannot be read.
pub type FileSink<'a> = dyn FnMut(&str, io::Result<&mut dyn Read>) -> ControlFlow<()> + 'a;

/// Hands each file of an archive of `length` bytes to `sink`, which bounds what it reads.
pub fn read(zip: impl ReaderAt, length: u64, sink: &mut FileSink) -> io::Result<ControlFlow<()>> {
    let mut buffer = vec![0; RECOMMENDED_BUFFER_SIZE];
    let archive = match ZipLocator::new().locate_in_reader(zip, &mut buffer, length) {
        Ok(archive) => archive,
        Err((_, error)) => return Err(damaged(error)),
    };
    let mut packed_bytes: u64 = 0;
    let mut entries = archive.entries(&mut buffer);
    while let Some(listed) = entries.next_entry().map_err(damaged)? {
        if listed.is_dir() {
            continue;
        }
        // Files that share their bytes would have them unpacked over and over.
        packed_bytes = packed_bytes.saturating_add(listed.compressed_size_hint());
        if packed_bytes > length {
            return Err(io::Error::other("the files of a zip archive overlap"));
        }
        let entry = archive.get_entry(listed.wayfinder()).map_err(damaged)?;
        let name = String::from_utf8_lossy(listed.file_path().as_bytes());
        let flow = match decoder(&listed, entry.reader()) {
            Ok(decoder) => sink(&name, Ok(&mut entry.verifying_reader(decoder))),
            Err(error) => sink(&name, Err(error)),
        };
        if flow.is_break() {
            return Ok(flow);
        }
    }
    Ok(ControlFlow::Continue(()))
}

fn damaged(error: rawzip::Error) -> io::Error {
    io::Error::other(format!("the zip archive is cut short or damaged: {error}"))
}

fn decoder<'a>(
    listed: &ZipFileHeaderRecord,
    packed: impl Read + 'a,
) -> io::Result<Box<dyn Read + 'a>> {
    if listed.flags().is_encrypted() {
        return Err(io::Error::other("it is encrypted; unzip it first"));
    }
    let packed = BufReader::new(packed);
    match listed.compression_method() {
        CompressionMethod::STORE => Ok(Box::new(packed)),
        CompressionMethod::DEFLATE => Ok(Box::new(DeflateDecoder::new(packed))),
        CompressionMethod::BZIP2 => Ok(Box::new(BzDecoder::new(packed))),
        method => Err(io::Error::other(format!(
            "zip's compression method {method} is not supported; unzip it first"
        ))),
    }
}
