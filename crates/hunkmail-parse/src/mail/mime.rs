//! Walks a MIME tree and collects, in order, the parts that can hold text, a diff or a mail.

use std::borrow::Cow;
use std::cell::Cell;
use std::rc::Rc;

use encoding_rs::Encoding;
use hunkmail_sources::{Cause, Compression, MAX_MAIL_BYTES, read_bounded, sniff};
use mailparse::{DispositionType, ParsedMail};

use super::{Envelope, headers, html, transfer};
use crate::limits::{MAX_HEADER_BYTES, MAX_ITEMS, MAX_MIME_DEPTH};
use crate::text::Text;
use crate::{Error, Revision};

/// What one mail may still spend on nesting and unpacking.
pub struct Budget {
    depth: usize,
    bytes_left: Rc<Cell<usize>>,
}

impl Budget {
    pub fn new(mail_bytes: usize) -> Budget {
        Budget {
            depth: 0,
            bytes_left: Rc::new(Cell::new(MAX_MAIL_BYTES.saturating_sub(mail_bytes))),
        }
    }

    /// The budget for something nested, of which `copied` bytes are held a second time.
    pub fn descend(&self, copied: usize) -> Result<Budget, Error> {
        if self.depth >= MAX_MIME_DEPTH {
            return Err(Error::Limit {
                limit: MAX_MIME_DEPTH,
                what: "MIME parts inside each other",
            });
        }
        self.spend(copied)?;
        Ok(Budget {
            depth: self.depth + 1,
            bytes_left: self.bytes_left.clone(),
        })
    }

    fn spend(&self, bytes: usize) -> Result<(), Error> {
        self.bytes_left.set(
            self.bytes_left
                .get()
                .checked_sub(bytes)
                .ok_or_else(Error::too_large)?,
        );
        Ok(())
    }
}

/// One decoded leaf of the tree.
pub struct Part<'a> {
    pub bytes: Cow<'a, [u8]>,
    charset: Option<&'static Encoding>,
    pub is_attachment: bool,
    pub is_mail: bool,
}

impl Part<'_> {
    pub fn text(&self) -> Text<'_> {
        Text::new(&self.bytes, self.charset)
    }
}

#[derive(Default)]
pub struct Content<'a> {
    pub parts: Vec<Part<'a>>,
    /// Some part could not be decoded in full.
    pub damaged: bool,
}

pub fn open<'a>(bytes: &'a [u8], budget: &Budget) -> Result<(Envelope, Content<'a>), Error> {
    let mut commit = None;
    let mut bytes = bytes;
    while !sniff::starts_with_header(bytes) && !bytes.is_empty() && !bytes.starts_with(b"\n") {
        let (line, rest) =
            bytes.split_at(memchr::memchr(b'\n', bytes).map_or(bytes.len(), |end| end + 1));
        let hash = str::from_utf8(line)
            .ok()
            .filter(|line| line.contains(" Mon Sep 17 00:00:00 2001"));
        commit = commit.or_else(|| Revision::hash(hash?.split(' ').nth(1)?));
        bytes = rest;
    }
    check_size(bytes)?;
    let mail = mailparse::parse_mail(headers::past_trace(bytes))
        .map_err(|error| Error::Malformed(error.to_string()))?;
    let mut content = Content::default();
    content.collect(&mail, budget)?;
    Ok((
        Envelope {
            commit,
            ..Envelope::new(&mail.headers)
        },
        content,
    ))
}

/// mailparse builds the whole tree at once, at far more bytes per header and part than they take in the mail.
fn check_size(bytes: &[u8]) -> Result<(), Error> {
    let header_end = memchr::memmem::find(bytes, b"\n\n").unwrap_or(bytes.len());
    if header_end > MAX_HEADER_BYTES {
        return Err(Error::Limit {
            limit: MAX_HEADER_BYTES >> 20,
            what: "MiB of headers",
        });
    }
    let is_multipart = || {
        bytes[..header_end]
            .windows(10)
            .any(|word| word.eq_ignore_ascii_case(b"multipart/"))
    };
    if bytes.len() > MAX_HEADER_BYTES && is_multipart() {
        if memchr::memmem::find_iter(bytes, b"\n--").count() > MAX_ITEMS {
            return Err(Error::Limit {
                limit: MAX_ITEMS,
                what: "MIME parts",
            });
        }
        crate::text::check_line_count(bytes)?;
    }
    Ok(())
}

impl<'a> Content<'a> {
    fn collect(&mut self, part: &ParsedMail<'a>, budget: &Budget) -> Result<(), Error> {
        let is_html = |part: &&ParsedMail| {
            part.parts()
                .any(|inner| inner.ctype.mimetype == "text/html")
        };
        match part
            .subparts
            .iter()
            .find(|inner| !is_html(inner))
            .or(part.subparts.first())
        {
            Some(plainest) if part.ctype.mimetype == "multipart/alternative" => {
                self.collect(plainest, &budget.descend(0)?)
            }
            Some(_) => part
                .subparts
                .iter()
                .try_for_each(|inner| self.collect(inner, &budget.descend(0)?)),
            None => self.collect_leaf(part, budget),
        }
    }

    fn collect_leaf(&mut self, part: &ParsedMail<'a>, budget: &Budget) -> Result<(), Error> {
        let media_type = part.ctype.mimetype.as_str();
        if ["image/", "audio/", "video/"]
            .iter()
            .any(|kind| media_type.starts_with(kind))
            || media_type.ends_with("-signature")
        {
            return Ok(());
        }
        let mut bytes = transfer::decode(part, &mut self.damaged);
        if let Some(compression) = Compression::of(&bytes) {
            let unpacked = read_bounded(compression.decoder(&*bytes)?, budget.bytes_left.get());
            if let Err(Cause::Io(_)) = unpacked {
                self.damaged = true;
                return Ok(());
            }
            bytes = unpacked.map_err(Error::from_cause)?.into();
            budget.spend(bytes.len())?;
        }
        // mailparse reports us-ascii where there is no label, and that label says nothing about 8-bit bytes.
        let label = Some(part.ctype.charset.as_str())
            .filter(|label| !label.eq_ignore_ascii_case("us-ascii"));
        let mut charset =
            label.and_then(|label| Encoding::for_label_no_replacement(label.as_bytes()));
        if let Some(encoding) = charset.take_if(|encoding| !encoding.is_ascii_compatible()) {
            bytes = encoding.decode(&bytes).0.into_owned().into_bytes().into();
        }
        let is_text = media_type.starts_with("text/")
            || media_type.starts_with("multipart/")
            || !media_type.contains('/');
        if !is_text && bytes.iter().take(8192).any(|b| *b == 0) {
            return Ok(());
        }
        if let Cow::Owned(unix) = crate::text::unix_lines(&bytes) {
            bytes = unix.into();
        }
        let is_on = |name, value: &str| {
            part.ctype
                .params
                .get(name)
                .is_some_and(|given| given.eq_ignore_ascii_case(value))
        };
        if media_type == "text/html" {
            (bytes, charset) = (
                html::Page::parse(&crate::text::decode(&bytes, charset))
                    .text
                    .into_bytes()
                    .into(),
                None,
            );
        } else if is_on("format", "flowed") {
            bytes = transfer::unflow(&bytes, is_on("delsp", "yes")).into();
        }
        let is_attachment =
            part.get_content_disposition().disposition == DispositionType::Attachment;
        self.parts.push(Part {
            bytes,
            charset,
            is_attachment,
            is_mail: media_type == "message/rfc822",
        });
        Ok(())
    }
}
