//! One part of a mail as the plain lines that its sender wrote: without UTF-16, CRLF, HTML, soft
//! line breaks, colour codes and PGP's armour.

use std::borrow::Cow;

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};
use mailparse::ParsedContentType;
use memchr::memmem;

use super::decode::transfer::{self, SoftSpace};
use super::decode::uuencode::{self, EncodedFile};
use super::decode::{colour, pgp};
use super::html::HtmlPage;
use crate::charset;
use crate::record::Warning;
use crate::text::{self, DecodedText};

/// How much of an attachment is searched for a NUL byte.
const SNIFFED_BYTES: usize = 8192;
/// UTF-16 without a byte-order mark is known by this many ASCII characters at its start.
const SNIFFED_UTF_16_UNITS: usize = 16;
const HTML_TYPES: [&str; 3] = ["text/html", "text/xhtml", "application/xhtml+xml"];

/// One decoded leaf of the MIME tree, or one file of an attached archive.
pub struct MailPart<'a> {
    pub bytes: Cow<'a, [u8]>,
    charset: Option<&'static Encoding>,
    pub role: PartRole,
    /// What was repaired.
    pub warning: Option<Warning>,
}

/// What a part's headers say that it is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum PartRole {
    Inline,
    Attachment,
    /// `message/rfc822`
    Mail,
}

impl<'a> MailPart<'a> {
    /// `None` if the bytes are no text.
    pub fn new(
        bytes: Cow<'a, [u8]>,
        content_type: &ParsedContentType,
        role: PartRole,
    ) -> Option<MailPart<'a>> {
        let mut part = MailPart {
            bytes,
            charset: charset::of_label(&content_type.charset),
            role,
            warning: None,
        };
        part.make_ascii_compatible();
        // Patches often come as `application/octet-stream`, so the content decides.
        if !claims_to_be_text(&content_type.mimetype) && part.is_binary() {
            return None;
        }
        part.undo_layout(content_type);
        // A mail's text may still be encoded, and is cleaned when that mail is read.
        if role == PartRole::Mail {
            return Some(part);
        }
        if let Some(unsigned) = pgp::without_armour(&part.bytes) {
            part.bytes = unsigned.into();
        }
        if let Some(plain) = colour::without_codes(&part.bytes) {
            part.bytes = plain.into();
            part.warning = Some(Warning::ColourCodes);
        }
        Some(part)
    }

    /// For text that needs no decoding.
    pub fn plain(text: &'a str) -> MailPart<'a> {
        MailPart {
            bytes: text.as_bytes().into(),
            charset: None,
            role: PartRole::Inline,
            warning: None,
        }
    }

    pub fn text(&self) -> DecodedText<'_> {
        DecodedText::new(&self.bytes, self.charset)
    }

    /// A mail's own are found when that mail is read. Below a CVS hook's mark for a new file,
    /// they are that file's text.
    pub fn uuencoded_files(&self, at_mask: Option<&str>) -> Vec<EncodedFile> {
        let mut files = uuencode::files(&self.bytes, at_mask);
        if let Some(first) = files.first() {
            let above = &self.bytes[..first.place.start];
            if self.role == PartRole::Mail || memmem::find(above, b"\n--- NEW FILE").is_some() {
                files.clear();
            }
        }
        files
    }

    pub fn into_owned(self) -> MailPart<'static> {
        MailPart {
            bytes: self.bytes.into_owned().into(),
            ..self
        }
    }

    /// A file's own byte-order mark says more than the label that a mailer gave it.
    fn make_ascii_compatible(&mut self) {
        let encoding = match Encoding::for_bom(&self.bytes) {
            Some((encoding, length)) if encoding == UTF_8 => {
                self.bytes.to_mut().drain(..length);
                return;
            }
            Some((encoding, _)) => Some(encoding),
            None => unmarked_utf_16(&self.bytes).or(self.charset),
        };
        if let Some(encoding) = encoding
            && !encoding.is_ascii_compatible()
        {
            self.bytes = charset::to_utf_8(&self.bytes, encoding).into();
            self.charset = None;
        }
    }

    fn is_binary(&self) -> bool {
        self.bytes[..self.bytes.len().min(SNIFFED_BYTES)].contains(&0)
    }

    fn undo_layout(&mut self, content_type: &ParsedContentType) {
        if let Cow::Owned(unix) = text::unix_lines(&self.bytes) {
            self.bytes = unix.into();
        }
        if is_html(&content_type.mimetype) {
            let page = HtmlPage::parse(&charset::decode(&self.bytes, self.charset));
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

pub fn is_html(media_type: &str) -> bool {
    HTML_TYPES.contains(&media_type)
}

fn unmarked_utf_16(bytes: &[u8]) -> Option<&'static Encoding> {
    let is_text = |byte: u8| byte.is_ascii_graphic() || byte.is_ascii_whitespace();
    let (units, _) = bytes.as_chunks::<2>();
    let units = units.get(..SNIFFED_UTF_16_UNITS)?;
    if units.iter().all(|&[low, high]| high == 0 && is_text(low)) {
        Some(UTF_16LE)
    } else if units.iter().all(|&[high, low]| high == 0 && is_text(low)) {
        Some(UTF_16BE)
    } else {
        None
    }
}

/// A multipart whose boundary is missing is a leaf, and old mailers write `Content-Type: text`.
fn claims_to_be_text(media_type: &str) -> bool {
    media_type.starts_with("text/")
        || media_type.starts_with("multipart/")
        || !media_type.contains('/')
}

fn has_parameter(content_type: &ParsedContentType, name: &str, value: &str) -> bool {
    let given = content_type.params.get(name);
    given.is_some_and(|given| given.eq_ignore_ascii_case(value))
}

#[cfg(test)]
mod tests {
    use super::{MailPart, PartRole};

    #[test]
    fn unicode_is_known_by_its_bytes_whatever_the_label() {
        let text = "diff --git a/t b/t\r\n+fyrtårn\r\n";
        let marked = format!("\u{feff}{text}");
        let mut spellings = vec![marked.clone().into_bytes()];
        for text in [text, &marked] {
            spellings.push(text.encode_utf16().flat_map(u16::to_le_bytes).collect());
            spellings.push(text.encode_utf16().flat_map(u16::to_be_bytes).collect());
        }
        for label in [
            "application/octet-stream",
            "text/plain; charset=latin1",
            "text/plain; charset=utf-16",
        ] {
            for bytes in &spellings {
                let content_type = mailparse::parse_content_type(label);
                let part =
                    MailPart::new(bytes.into(), &content_type, PartRole::Attachment).unwrap();
                assert_eq!(part.bytes, text.replace('\r', "").as_bytes(), "{label}");
            }
        }
    }
}
