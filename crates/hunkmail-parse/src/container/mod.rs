//! Containers: from files, folders and repositories to the bytes of single mails.
//!
//! Everything is recognised by content, read as a stream, and never written to.

pub mod inbox;
mod mbox;
pub mod walk;

use std::fs;
use std::io::{self, BufReader, Cursor, Read, Seek, SeekFrom};
use std::ops::ControlFlow;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;

use crate::limits::{MAX_ARCHIVE_DEPTH, MAX_MAIL_BYTES};
use crate::{Error, Record, Source, mail};
use walk::Unit;

/// Receives each mail, or the reason why one was refused.
pub type Sink<'a> = dyn FnMut(Result<RawMail, Error>) -> ControlFlow<()> + 'a;

/// One mail, byte for byte as its container holds it.
#[derive(Debug)]
pub struct RawMail {
    /// With the `From ` line, if it has one.
    pub bytes: Vec<u8>,
    /// Where it was found.
    pub source: Source,
}

impl RawMail {
    /// The mail's records, each with its source.
    pub fn records(&self) -> Result<Vec<Record>, Error> {
        let parse = || mail::records(&mbox::unescape(&self.bytes));
        // A last defence: a library's panic on one mail must not stop a whole archive.
        let parsed = catch_unwind(AssertUnwindSafe(parse))
            .unwrap_or_else(|_| Err(Error::Malformed("it crashed the parser".into())));
        let (mut records, web_page) = parsed.map_err(|error| error.at(&self.source))?;
        for record in &mut records {
            record.sources = vec![Source {
                web_page,
                list: record.list.clone(),
                ..self.source.clone()
            }];
        }
        Ok(records)
    }
}

/// How a file holds its mail.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layout {
    /// An uncompressed mbox, where reading can begin at any mail.
    Mbox,
    /// Anything else.
    Other,
}

/// Hands every mail in the file to `sink`. A [`Layout::Mbox`] is entered at `start`, where a mail must begin.
pub fn read_file(path: &Path, start: u64, sink: &mut Sink) -> Result<Layout, Error> {
    let mut read = || {
        let mut file = fs::File::open(path)?;
        let mut head = Vec::new();
        if start > 0 {
            file.by_ref().take(SNIFFED_BYTES).read_to_end(&mut head)?;
        }
        let start = if Compression::of(&head).is_none() && !is_tar(&head) && mbox::begins(&head) {
            start
        } else {
            0
        };
        if !head.is_empty() {
            file.seek(SeekFrom::Start(start))?;
        }
        let source = Source {
            path: path.into(),
            offset: start,
            ..Source::default()
        };
        read_stream(&mut file, source, 0, sink)
    };
    match read() {
        Ok(flow) => Ok(flow.continue_value().unwrap_or(Layout::Other)),
        Err(error) => Err(Error::in_file(error, path)),
    }
}

/// Hands every record of the unit to `each`.
pub fn read_records(
    unit: &Unit,
    each: &mut dyn FnMut(Result<Record, Error>) -> ControlFlow<()>,
) -> ControlFlow<()> {
    let mut flow = ControlFlow::Continue(());
    let mut sink = |mail: Result<RawMail, Error>| {
        flow = match mail.and_then(|mail| mail.records()) {
            Ok(records) => records.into_iter().try_for_each(|record| each(Ok(record))),
            Err(error) => each(Err(error)),
        };
        flow
    };
    let result = match unit {
        Unit::File(path) => read_file(path, 0, &mut sink).map(drop),
        Unit::Inbox(inbox) => inbox
            .changes(&[])
            .and_then(|changes| inbox.read(&changes.added, &mut sink)),
    };
    result.map_or_else(|error| each(Err(error)), |()| flow)
}

const SNIFFED_BYTES: u64 = 4096;

fn read_stream(
    input: &mut dyn Read,
    source: Source,
    depth: usize,
    sink: &mut Sink,
) -> Result<ControlFlow<(), Layout>, Error> {
    if depth > MAX_ARCHIVE_DEPTH {
        return Err(Error::Limit {
            limit: MAX_ARCHIVE_DEPTH,
            what: "archives inside each other",
        });
    }
    let mut head = Vec::with_capacity(SNIFFED_BYTES as usize);
    input.take(SNIFFED_BYTES).read_to_end(&mut head)?;
    let mut input = Cursor::new(&head).chain(input);
    let other = |flow: ControlFlow<()>| flow.map_continue(|()| Layout::Other);
    if let Some(compression) = Compression::of(&head) {
        let flow = read_stream(&mut compression.decoder(input)?, source, depth + 1, sink)?;
        return Ok(flow.map_continue(|_| Layout::Other));
    }
    if is_tar(&head) {
        return read_tar(&mut input, &source, depth, sink).map(other);
    }
    if head.is_empty() {
        return Ok(ControlFlow::Continue(Layout::Other));
    }
    if mbox::begins(&head) {
        return Ok(mbox::split(&mut input, &source, sink)?.map_continue(|()| Layout::Mbox));
    }
    if mail::is_binary(&head) {
        return Err(Error::NotMail("binary data"));
    }
    let bytes = read_bounded(input, MAX_MAIL_BYTES)?;
    Ok(other(sink(Ok(RawMail { bytes, source }))))
}

fn is_tar(head: &[u8]) -> bool {
    head.get(257..262) == Some(b"ustar") && head.contains(&0)
}

/// Member names are only labels: nothing is unpacked to disk.
fn read_tar(
    input: &mut dyn Read,
    source: &Source,
    depth: usize,
    sink: &mut Sink,
) -> Result<ControlFlow<()>, Error> {
    // The tar crate reads a long name into memory whatever size it claims, so bound what it may take between members.
    let allowance = std::cell::Cell::new(TAR_HEADER_BYTES);
    for entry in tar::Archive::new(Rationed {
        input,
        allowance: &allowance,
    })
    .entries()?
    {
        let mut entry = entry?;
        allowance.set(entry.size().saturating_add(TAR_HEADER_BYTES));
        let name = String::from_utf8_lossy(&entry.path_bytes()).into_owned();
        if !entry.header().entry_type().is_file()
            || name
                .rsplit('/')
                .next()
                .is_some_and(|file| file.starts_with('.'))
        {
            continue;
        }
        let member = source
            .member
            .as_ref()
            .map_or(name.clone(), |outer| format!("{outer}/{name}"));
        let source = Source {
            member: Some(member),
            ..source.clone()
        };
        let flow = match read_stream(&mut entry, source.clone(), depth + 1, sink) {
            Ok(flow) => flow.map_continue(drop),
            Err(error) => sink(Err(error.at(&source))),
        };
        if flow.is_break() {
            return Ok(flow);
        }
        allowance.set(allowance.get().min(MAX_MAIL_BYTES as u64 * 4));
    }
    Ok(ControlFlow::Continue(()))
}

const TAR_HEADER_BYTES: u64 = 1 << 20;

struct Rationed<'a> {
    input: &'a mut dyn Read,
    allowance: &'a std::cell::Cell<u64>,
}

impl Read for Rationed<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.input.read(buffer)?;
        let left = self.allowance.get().checked_sub(count as u64);
        self.allowance.set(left.ok_or_else(|| {
            io::Error::other("a tar header or a refused member is too large to read past")
        })?);
        Ok(count)
    }
}

const LARGE_BYTES: usize = 16 << 20;

/// Gives a large buffer all the room that it may need. Doubling would take four times that in address space.
fn make_room(buffer: &mut Vec<u8>, most: usize) -> io::Result<()> {
    let more = if buffer.len() < LARGE_BYTES {
        0
    } else {
        most.saturating_sub(buffer.len())
    };
    Ok(buffer.try_reserve_exact(more)?)
}

pub(crate) fn read_bounded(input: impl Read, limit: usize) -> Result<Vec<u8>, Error> {
    let (mut input, mut bytes) = (input.take(limit as u64 + 1), Vec::new());
    input
        .by_ref()
        .take(LARGE_BYTES as u64)
        .read_to_end(&mut bytes)?;
    make_room(&mut bytes, limit + 2)?;
    input.read_to_end(&mut bytes)?;
    if bytes.len() > limit {
        Err(Error::too_large())
    } else {
        Ok(bytes)
    }
}

#[derive(Clone, Copy)]
pub(crate) enum Compression {
    Gzip,
    Xz,
    Zstd,
    Bzip2,
}

impl Compression {
    pub fn of(head: &[u8]) -> Option<Self> {
        match head {
            [0x1f, 0x8b, ..] => Some(Self::Gzip),
            [0xfd, b'7', b'z', b'X', b'Z', 0, ..] => Some(Self::Xz),
            [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..] => Some(Self::Zstd),
            [b'B', b'Z', b'h', b'1'..=b'9', ..] => Some(Self::Bzip2),
            _ => None,
        }
    }

    /// Every decoder reads on past the first stream, since archives grow by concatenation.
    pub fn decoder<'a>(self, input: impl Read + 'a) -> io::Result<Box<dyn Read + 'a>> {
        let input = BufReader::new(input);
        Ok(match self {
            Self::Gzip => Box::new(flate2::bufread::MultiGzDecoder::new(input)),
            Self::Xz => {
                let stream = liblzma::stream::Stream::new_stream_decoder(
                    MAX_MAIL_BYTES as u64,
                    liblzma::stream::CONCATENATED,
                )?;
                Box::new(liblzma::bufread::XzDecoder::new_stream(input, stream))
            }
            Self::Zstd => Box::new(zstd::Decoder::with_buffer(input)?),
            Self::Bzip2 => Box::new(bzip2::bufread::MultiBzDecoder::new(input)),
        })
    }
}
