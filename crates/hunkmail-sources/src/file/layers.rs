//! Takes the layers off a file one by one, each as its first bytes tell.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::ops::ControlFlow;
use std::path::Path;

use encoding_rs::Encoding;
use encoding_rs_io::DecodeReaderBytes;
use rawzip::FileReader;

use super::bundle::Bundle;
use super::compression::Compression;
use super::{mixed, tar, zip};
use crate::buffer::read_bounded;
use crate::error::{Cause, Error};
use crate::limits::{MAX_ARCHIVE_DEPTH, MAX_MAIL_BYTES};
use crate::mailbox::{emlx, mbox, split};
use crate::place::Place;
use crate::raw_mail::{RawMail, Sink};
use crate::{mirror, sniff};

const SNIFFED_BYTES: usize = 4096;

/// How a file holds its mail.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layout {
    /// An uncompressed mbox that was read to its end. Reading can begin at any of its mails.
    Mbox,
    /// Anything else.
    Other,
}

/// Hands every mail in the file to `sink`.
///
/// An uncompressed mbox is entered at `start`, where a mail must begin. Any other file is read
/// from the top.
pub fn read_file(path: &Path, start: u64, sink: &mut Sink) -> Result<Layout, Error> {
    let list = mirror::list_beside(path);
    let read = read_from(path, start, &mut |mut mail| {
        if let Ok(mail) = &mut mail {
            mail.list.clone_from(&list);
        }
        sink(mail)
    });
    read.map_err(|cause| Error::in_file(path, cause))
}

fn read_from(path: &Path, start: u64, sink: &mut Sink) -> Result<Layout, Cause> {
    let mut file = File::open(path)?;
    let mut place = Place {
        path: path.into(),
        ..Place::default()
    };
    // A pipe cannot seek, and is always read from the top.
    if start > 0 {
        if StreamKind::of(&read_head(&mut file)?) == StreamKind::Mailbox {
            place.offset = start;
        }
        file.seek(SeekFrom::Start(place.offset))?;
    }
    let head = read_head(&mut file)?;
    let content = StreamKind::of(&head);
    // A zip archive on disk need not fit in memory.
    if content == StreamKind::Zip
        && let metadata = file.metadata()?
        && metadata.is_file()
    {
        let mut members = member_reader(&place, 0, sink);
        let _ = zip::read(FileReader::from(file), metadata.len(), &mut members)?;
        return Ok(Layout::Other);
    }
    let mut input = head.as_slice().chain(file);
    let flow = read_content(content, &mut input, place, 0, sink)?;
    if content == StreamKind::Mailbox && flow.is_continue() {
        Ok(Layout::Mbox)
    } else {
        Ok(Layout::Other)
    }
}

/// What a stream holds, to judge by its first bytes.
#[derive(Clone, Copy, PartialEq, Eq)]
enum StreamKind {
    Nothing,
    Compressed(Compression),
    Tar,
    Zip,
    Mailbox,
    /// As `>` saves a command's output in PowerShell.
    Utf16Mailbox,
    BinaryData,
    /// One mail, a saved page or any other text. The parser tells these apart.
    Text,
}

impl StreamKind {
    fn of(head: &[u8]) -> StreamKind {
        if head.is_empty() {
            StreamKind::Nothing
        } else if let Some(compression) = Compression::of(head) {
            StreamKind::Compressed(compression)
        } else if Bundle::of(head) == Some(Bundle::Tar) {
            StreamKind::Tar
        } else if Bundle::of(head) == Some(Bundle::Zip) {
            StreamKind::Zip
        } else if let Some((encoding, _)) = Encoding::for_bom(head)
            && !encoding.is_ascii_compatible()
        {
            if mbox::is_mailbox(encoding.decode(head).0.as_bytes()) {
                StreamKind::Utf16Mailbox
            } else {
                StreamKind::Text
            }
        } else if mbox::is_mailbox(head) {
            StreamKind::Mailbox
        } else if sniff::is_binary(head) {
            StreamKind::BinaryData
        } else {
            StreamKind::Text
        }
    }
}

fn read_head(input: &mut dyn Read) -> io::Result<Vec<u8>> {
    let mut head = Vec::with_capacity(SNIFFED_BYTES);
    input.take(SNIFFED_BYTES as u64).read_to_end(&mut head)?;
    Ok(head)
}

/// `depth` counts the archives around the input.
fn read_content(
    content: StreamKind,
    input: &mut dyn Read,
    place: Place,
    depth: usize,
    sink: &mut Sink,
) -> Result<ControlFlow<()>, Cause> {
    match content {
        StreamKind::Nothing => Ok(ControlFlow::Continue(())),
        StreamKind::Compressed(compression) => {
            read_nested(&mut compression.decoder(input)?, place, depth + 1, sink)
        }
        StreamKind::Tar => Ok(tar::read(
            input,
            u64::MAX,
            &mut member_reader(&place, depth, sink),
        )?),
        StreamKind::Zip => {
            let bytes = read_bounded(input, MAX_MAIL_BYTES).map_err(|cause| match cause {
                Cause::Limit { .. } => Cause::STREAMED_ZIP_TOO_LARGE,
                other => other,
            })?;
            let mut members = member_reader(&place, depth, sink);
            Ok(zip::read(&bytes, bytes.len() as u64, &mut members)?)
        }
        StreamKind::Mailbox => read_mailbox(input, place, mixed::change_in_raw, sink),
        StreamKind::Utf16Mailbox => {
            let mut decoded = DecodeReaderBytes::new(input);
            read_mailbox(&mut decoded, place, mixed::change_in_decoded, sink)
        }
        StreamKind::BinaryData => Err(Cause::BinaryData),
        StreamKind::Text => Ok(read_text(read_bounded(input, MAX_MAIL_BYTES)?, place, sink)),
    }
}

fn read_mailbox(
    input: &mut dyn Read,
    place: Place,
    change_of_encoding: fn(&[u8]) -> Option<usize>,
    sink: &mut Sink,
) -> Result<ControlFlow<()>, Cause> {
    let flow = split(input, place, &mut |mail| match mail {
        Ok(mail) => {
            let change = change_of_encoding(&mail.bytes);
            mixed::hand_over(mail, change, sink)
        }
        Err(error) => sink(Err(error)),
    })?;
    Ok(flow)
}

/// The text is one mail, unless it is several `.emlx` files that were joined.
fn read_text(mut bytes: Vec<u8>, mut place: Place, sink: &mut Sink) -> ControlFlow<()> {
    let mut start = 0;
    while let Some(length) = emlx::length_of_first(&bytes[start..]) {
        let file = bytes[start..start + length].to_vec();
        sink(Ok(RawMail::new(file, place.clone())))?;
        start += length;
        place.offset += length as u64;
    }
    bytes.drain(..start);
    let bytes = emlx::with_attachments(&place.path, &bytes).unwrap_or(bytes);
    let change = mixed::change_in_raw(&bytes);
    mixed::hand_over(RawMail::new(bytes, place), change, sink)
}

/// Reads what a compressed stream or a member holds.
fn read_nested(
    input: &mut dyn Read,
    place: Place,
    depth: usize,
    sink: &mut Sink,
) -> Result<ControlFlow<()>, Cause> {
    if depth > MAX_ARCHIVE_DEPTH {
        return Err(Cause::NESTED_TOO_DEEP);
    }
    let head = read_head(input)?;
    let mut input = head.as_slice().chain(input);
    read_content(StreamKind::of(&head), &mut input, place, depth, sink)
}

/// Takes the files of a tar or zip archive. One that cannot be read is reported, and does not end it.
fn member_reader(
    outer: &Place,
    depth: usize,
    sink: &mut Sink,
) -> impl FnMut(&str, io::Result<&mut dyn Read>) -> ControlFlow<()> {
    move |name, content| {
        if is_hidden(name) {
            return ControlFlow::Continue(());
        }
        let place = member_of(outer, name);
        let read = match content {
            Ok(content) => read_nested(content, place.clone(), depth + 1, sink),
            Err(error) => Err(error.into()),
        };
        read.unwrap_or_else(|cause| sink(Err(Error::at(place, cause))))
    }
}

/// Member names are only labels: nothing is unpacked to disk.
fn member_of(outer: &Place, name: &str) -> Place {
    let member = match &outer.member {
        Some(outer_name) => format!("{outer_name}/{name}"),
        None => name.into(),
    };
    Place {
        member: Some(member),
        ..outer.clone()
    }
}

fn is_hidden(member: &str) -> bool {
    let file_name = member.rsplit('/').next().unwrap_or(member);
    file_name.starts_with('.')
}
