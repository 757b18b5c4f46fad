//! Walks a MIME tree and collects, in order, the parts that can hold text, a diff or a mail.

use std::borrow::Cow;

use encoding_rs::Encoding;
use hunkmail_sources::{Cause, Compression, read_bounded};
use mailparse::{DispositionType, MailHeader, ParsedContentType, ParsedMail};
use memchr::memmem;

use crate::allowance;
use crate::error::Error;
use crate::limits::{MAX_HEADER_BYTES, MAX_ITEMS};
use crate::mail::budget::Budget;
use crate::mail::envelope::Envelope;
use crate::mail::headers;
use crate::mail::html::Page;
use crate::mail::transfer::{self, SoftSpace};
use crate::text::{self, Text};

/// How much of an attachment is searched for a NUL byte.
const SNIFFED_BYTES: usize = 8192;
/// What a part takes in mailparse's tree and in the list of parts, without its headers.
const BYTES_PER_PART: usize = 400;

/// A mail with its encodings undone.
pub struct Mail<'a> {
    pub envelope: Envelope,
    pub parts: Vec<Part<'a>>,
    /// Some part could not be decoded in full.
    pub is_damaged: bool,
}

/// One decoded leaf of the tree.
pub struct Part<'a> {
    pub bytes: Cow<'a, [u8]>,
    charset: Option<&'static Encoding>,
    pub role: Role,
}

/// What a part's headers say that it is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Inline,
    Attachment,
    /// `message/rfc822`
    Mail,
}

pub fn open<'a>(bytes: &'a [u8], budget: &Budget) -> Result<Mail<'a>, Error> {
    let (preamble, bytes) = bytes.split_at(headers::preamble_length(bytes));
    check_size(bytes)?;
    let tree = mailparse::parse_mail(headers::past_trace(bytes))
        .map_err(|error| Error::Malformed(error.to_string()))?;
    let mut mail = Mail {
        envelope: Envelope::new(&tree.headers),
        parts: Vec::new(),
        is_damaged: false,
    };
    mail.envelope.commit = headers::commit_in(preamble);
    mail.collect(&tree, budget)?;
    Ok(mail)
}

/// mailparse builds the whole tree at once, at far more bytes per header and part than they take
/// in the mail.
fn check_size(bytes: &[u8]) -> Result<(), Error> {
    if bytes.len() <= MAX_HEADER_BYTES {
        return Ok(());
    }
    let header_end = memmem::find(bytes, b"\n\n").unwrap_or(bytes.len());
    if header_end > MAX_HEADER_BYTES {
        return Err(Error::Limit {
            limit: MAX_HEADER_BYTES >> 20,
            what: "MiB of headers",
        });
    }
    let headers = bytes[..header_end].to_ascii_lowercase();
    if memmem::find(&headers, b"multipart/").is_none() {
        return Ok(());
    }
    let boundaries = memmem::find_iter(bytes, b"\n--").count();
    if boundaries > MAX_ITEMS {
        return Err(Error::Limit {
            limit: MAX_ITEMS,
            what: "MIME parts",
        });
    }
    // Any line may be a header of a part.
    let lines = text::check_line_count(bytes)?;
    allowance::charge(boundaries * BYTES_PER_PART + lines * size_of::<MailHeader>());
    allowance::check()
}

impl<'a> Mail<'a> {
    fn collect(&mut self, node: &ParsedMail<'a>, budget: &Budget) -> Result<(), Error> {
        let Some(first) = node.subparts.first() else {
            return self.collect_leaf(node, budget);
        };
        let budget = budget.descend()?;
        if node.ctype.mimetype == "multipart/alternative" {
            let plain = node.subparts.iter().find(|inner| !holds_html(inner));
            return self.collect(plain.unwrap_or(first), &budget);
        }
        for inner in &node.subparts {
            self.collect(inner, &budget)?;
        }
        Ok(())
    }

    fn collect_leaf(&mut self, leaf: &ParsedMail<'a>, budget: &Budget) -> Result<(), Error> {
        let media_type = leaf.ctype.mimetype.as_str();
        if is_never_text(media_type) {
            return Ok(());
        }
        let decoded = transfer::decode(leaf);
        self.is_damaged |= decoded.is_damaged;
        let Some(bytes) = unpack(decoded.bytes, budget)? else {
            self.is_damaged = true;
            return Ok(());
        };
        let mut part = Part {
            bytes,
            charset: charset(&leaf.ctype),
            role: role(leaf),
        };
        part.make_ascii_compatible();
        // Patches often come as `application/octet-stream`, so the content decides.
        if !claims_to_be_text(media_type) && part.is_binary() {
            return Ok(());
        }
        part.undo_layout(&leaf.ctype);
        self.parts.push(part);
        Ok(())
    }
}

impl Part<'_> {
    pub fn text(&self) -> Text<'_> {
        Text::new(&self.bytes, self.charset)
    }

    fn make_ascii_compatible(&mut self) {
        if let Some(encoding) = self.charset
            && !encoding.is_ascii_compatible()
        {
            self.bytes = text::to_utf_8(&self.bytes, encoding).into();
            self.charset = None;
        }
    }

    fn is_binary(&self) -> bool {
        self.bytes[..self.bytes.len().min(SNIFFED_BYTES)].contains(&0)
    }

    /// Leaves the plain lines that the sender wrote: without CRLF, HTML and soft line breaks.
    fn undo_layout(&mut self, content_type: &ParsedContentType) {
        if let Cow::Owned(unix) = text::unix_lines(&self.bytes) {
            self.bytes = unix.into();
        }
        if content_type.mimetype == "text/html" {
            let page = Page::parse(&text::decode(&self.bytes, self.charset));
            self.bytes = page.text.into_bytes().into();
            self.charset = None;
        } else if has_parameter(content_type, "format", "flowed") {
            let soft_space = if has_parameter(content_type, "delsp", "yes") {
                SoftSpace::Delete
            } else {
                SoftSpace::Keep
            };
            self.bytes = transfer::unflow(&self.bytes, soft_space).into();
        }
    }
}

/// The content of an attachment such as `lamp.patch.gz`, or `None` if it is corrupt.
/// Bytes that are not compressed are their own content.
fn unpack<'a>(bytes: Cow<'a, [u8]>, budget: &Budget) -> Result<Option<Cow<'a, [u8]>>, Error> {
    let Some(compression) = Compression::of(&bytes) else {
        return Ok(Some(bytes));
    };
    match read_bounded(compression.decoder(&*bytes)?, budget.bytes_left()) {
        Ok(unpacked) => {
            budget.spend(unpacked.len())?;
            allowance::grant_for(unpacked.len());
            Ok(Some(unpacked.into()))
        }
        Err(Cause::Io(_)) => Ok(None),
        Err(cause) => Err(Error::from_cause(cause)),
    }
}

fn holds_html(node: &ParsedMail) -> bool {
    node.parts().any(|part| part.ctype.mimetype == "text/html")
}

fn is_never_text(media_type: &str) -> bool {
    text::starts_with_any(media_type, &["image/", "audio/", "video/"])
        || media_type.ends_with("-signature")
}

/// A multipart whose boundary is missing is a leaf, and old mailers write `Content-Type: text`.
fn claims_to_be_text(media_type: &str) -> bool {
    media_type.starts_with("text/")
        || media_type.starts_with("multipart/")
        || !media_type.contains('/')
}

fn charset(content_type: &ParsedContentType) -> Option<&'static Encoding> {
    // mailparse reports us-ascii where there is no label, and that says nothing about 8-bit bytes.
    if content_type.charset.eq_ignore_ascii_case("us-ascii") {
        return None;
    }
    Encoding::for_label_no_replacement(content_type.charset.as_bytes())
}

fn role(leaf: &ParsedMail) -> Role {
    if leaf.ctype.mimetype == "message/rfc822" {
        Role::Mail
    } else if leaf.get_content_disposition().disposition == DispositionType::Attachment {
        Role::Attachment
    } else {
        Role::Inline
    }
}

fn has_parameter(content_type: &ParsedContentType, name: &str, value: &str) -> bool {
    let given = content_type.params.get(name);
    given.is_some_and(|given| given.eq_ignore_ascii_case(value))
}
