//! Walks a MIME tree and collects, in order, the parts that can hold text, a diff or a mail.

use encoding_rs::{Encoding, ISO_2022_JP, UTF_8};
use hunkmail_sources::sniff::{is_mail, starts_with_header, trim_start};
use mailparse::DispositionType;
use memchr::memmem;

use super::decode::unpack::{Unpacked, unpack};
use super::decode::{smime, transfer};
use super::entity::Entity;
use super::envelope::Envelope;
use super::headers;
use super::part::{self, MailPart, PartRole};
use crate::budget::Budget;
use crate::error::Error;
use crate::record::Warning;
use crate::{charset, text};

/// What a part takes in the list of parts and while it is cut out.
const BYTES_PER_PART: usize = 400;
const MAIL_TYPES: [&str; 3] = ["message/rfc822", "message/global", "message/news"];
/// A file of an attached archive is read only if it has one of these.
const DIFF_MARKS: [&str; 3] = ["\n@@ -", "diff --git ", "\n***************\n"];

/// A mail with its encodings undone.
#[derive(Default)]
pub struct DecodedMail<'a> {
    pub envelope: Envelope,
    pub parts: Vec<MailPart<'a>>,
    /// What was repaired in the parts, or left out of them.
    pub warnings: Vec<Warning>,
}

pub fn open<'a>(bytes: &'a [u8], budget: &Budget) -> Result<DecodedMail<'a>, Error> {
    let (preamble, bytes) = bytes.split_at(headers::preamble_length(bytes));
    let root = Entity::parse(headers::past_trace(bytes))?;
    let mut mail = DecodedMail {
        envelope: Envelope::new(&root.headers),
        ..DecodedMail::default()
    };
    mail.envelope.commit = headers::commit_in(preamble);
    mail.collect(&root, WantedParts::All, budget)?;
    Ok(mail)
}

/// The name of the charset in which to show a whole mail as it was sent, with its parts undecoded.
pub fn charset_of_mail(mail: &[u8]) -> &'static str {
    let label = match Budget::new(mail.len()) {
        Ok(budget) => first_label(&mail[headers::preamble_length(mail)..], &budget),
        Err(_) => None,
    };
    // ISO-2022-JP passes for UTF-8, since it has only ASCII's bytes.
    if label == Some(ISO_2022_JP) && mail.is_ascii() {
        return ISO_2022_JP.name();
    }
    charset::encoding_of(mail, label).name()
}

/// The first label that can explain bytes that are not UTF-8. As the headers are ASCII, UTF-16
/// cannot be meant for the whole mail.
fn first_label(bytes: &[u8], budget: &Budget) -> Option<&'static Encoding> {
    let entity = Entity::parse(bytes).ok()?;
    if let Some(label) = charset::of_label(&entity.content_type.charset)
        && label.output_encoding() != UTF_8
    {
        return Some(label);
    }
    let budget = budget.descend().ok()?;
    entity
        .parts()
        .into_iter()
        .find_map(|part| first_label(part, &budget))
}

/// Which leaves of a tree are collected.
#[derive(Clone, Copy, PartialEq, Eq)]
enum WantedParts {
    All,
    /// Apple Mail puts attachments inside the HTML alternative, whose text is a copy.
    Files,
}

/// How well one form of a `multipart/alternative` keeps what its writer typed, the best first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Plainness {
    PlainText,
    Unknown,
    Html,
    Empty,
}

impl<'a> DecodedMail<'a> {
    /// A mail of which an archive's page shows the text.
    pub fn of_text(envelope: Envelope, text: &'a str, budget: &Budget) -> Result<Self, Error> {
        let mut mail = DecodedMail {
            envelope,
            ..DecodedMail::default()
        };
        mail.collect_text(MailPart::plain(text), budget)?;
        Ok(mail)
    }

    fn collect(
        &mut self,
        node: &Entity<'a>,
        wanted: WantedParts,
        budget: &Budget,
    ) -> Result<(), Error> {
        let parts = node.parts();
        if parts.is_empty() {
            if let Some(name) = node.file_name() {
                self.envelope.add_attachment(name);
            }
            if wanted == WantedParts::Files && !is_file(node) {
                return Ok(());
            }
            return self.collect_leaf(node, budget);
        }
        let budget = budget.descend()?;
        budget.count_parts(parts.len())?;
        budget.charge(parts.len() * BYTES_PER_PART);
        budget.check()?;
        if node.media_type() == "multipart/alternative" && wanted == WantedParts::All {
            return self.collect_alternatives(parts, &budget);
        }
        for bytes in parts {
            let mut inner = Entity::parse(bytes)?;
            if node.media_type() == "multipart/digest" && is_mail(trim_start(inner.body)) {
                inner.content_type.mimetype = MAIL_TYPES[0].into();
            }
            self.collect(&inner, wanted, &budget)?;
        }
        Ok(())
    }

    fn collect_alternatives(
        &mut self,
        mut forms: Vec<&'a [u8]>,
        budget: &Budget,
    ) -> Result<(), Error> {
        forms.sort_by_cached_key(|form| fidelity(form));
        let mut wanted = WantedParts::All;
        for form in forms {
            self.collect(&Entity::parse(form)?, wanted, budget)?;
            wanted = WantedParts::Files;
        }
        Ok(())
    }

    fn collect_leaf(&mut self, leaf: &Entity<'a>, budget: &Budget) -> Result<(), Error> {
        if is_never_text(leaf.media_type()) {
            return Ok(());
        }
        if leaf.is_kept_apart() {
            self.warn(Warning::MissingPart);
            return Ok(());
        }
        let decoded = transfer::decode(leaf);
        if decoded.is_damaged {
            self.warn(Warning::BadEncoding);
        }
        if let Some(content) = smime::signed_content(&decoded.bytes) {
            return self.collect_signed(&content, budget);
        }
        if leaf.media_type().ends_with("pkcs7-mime") {
            self.warn(Warning::BadEncoding);
        } else if let Some(unpacked) = unpack(&decoded.bytes, budget) {
            self.collect_unpacked(unpacked, leaf, budget)?;
        } else {
            let role = role(leaf, &decoded.bytes);
            if let Some(part) = MailPart::new(decoded.bytes, &leaf.content_type, role) {
                self.collect_text(part, budget)?;
            }
        }
        Ok(())
    }

    /// A patch that is uuencoded in the text becomes an attachment. Any other file stays in it.
    fn collect_text(&mut self, mut part: MailPart<'a>, budget: &Budget) -> Result<(), Error> {
        let position = self.parts.len();
        let mut rest = Vec::new();
        let mut end_of_patch = 0;
        for file in part.uuencoded_files(self.envelope.at_mask) {
            let parts_before = self.parts.len();
            match unpack(&file.bytes, budget) {
                Some(unpacked) => self.collect_changes(unpacked, budget)?,
                None => self.collect_change(file.bytes, budget)?,
            }
            if file.is_damaged {
                self.warn(Warning::BadEncoding);
            }
            if self.parts.len() > parts_before {
                rest.extend(&part.bytes[end_of_patch..file.place.start]);
                end_of_patch = file.place.end;
            }
            self.envelope.add_attachment(file.name);
        }
        if end_of_patch > 0 {
            rest.extend(&part.bytes[end_of_patch..]);
            part.bytes = rest.into();
        }
        self.push(part);
        self.parts[position..].rotate_right(1);
        Ok(())
    }

    fn collect_signed(&mut self, content: &[u8], budget: &Budget) -> Result<(), Error> {
        budget.add_to_size(content.len())?;
        let content = text::unix_lines(content);
        let mut signed = DecodedMail::default();
        signed.collect(
            &Entity::parse(&content)?,
            WantedParts::All,
            &budget.descend()?,
        )?;
        for warning in signed.warnings {
            self.warn(warning);
        }
        for name in signed.envelope.attachments {
            self.envelope.add_attachment(name);
        }
        for part in signed.parts {
            self.parts.push(part.into_owned());
        }
        Ok(())
    }

    fn collect_unpacked(
        &mut self,
        unpacked: Unpacked,
        leaf: &Entity,
        budget: &Budget,
    ) -> Result<(), Error> {
        if unpacked.is_bundle {
            return self.collect_changes(unpacked, budget);
        }
        if let Some(warning) = unpacked.warning {
            self.warn(warning);
        }
        for file in unpacked.files {
            let role = role(leaf, &file);
            if let Some(part) = MailPart::new(file.into(), &leaf.content_type, role) {
                self.push_unpacked(part, budget)?;
            }
        }
        Ok(())
    }

    /// The other files are a source tree or an office document, and not what the mail says.
    fn collect_changes(&mut self, unpacked: Unpacked, budget: &Budget) -> Result<(), Error> {
        if let Some(warning) = unpacked.warning {
            self.warn(warning);
        }
        for file in unpacked.files {
            self.collect_change(file, budget)?;
        }
        Ok(())
    }

    fn collect_change(&mut self, file: Vec<u8>, budget: &Budget) -> Result<(), Error> {
        let unlabelled = mailparse::parse_content_type("application/octet-stream");
        match MailPart::new(file.into(), &unlabelled, PartRole::Attachment) {
            Some(part) if may_hold_change(&part) => self.push_unpacked(part, budget),
            _ => Ok(()),
        }
    }

    fn push_unpacked(&mut self, part: MailPart<'a>, budget: &Budget) -> Result<(), Error> {
        budget.add_unpacked(part.bytes.len())?;
        budget.charge(BYTES_PER_PART);
        self.push(part);
        Ok(())
    }

    fn push(&mut self, part: MailPart<'a>) {
        if let Some(warning) = part.warning {
            self.warn(warning);
        }
        self.parts.push(part);
    }

    fn warn(&mut self, warning: Warning) {
        if !self.warnings.contains(&warning) {
            self.warnings.push(warning);
        }
    }
}

fn fidelity(form: &[u8]) -> Plainness {
    let Ok(form) = Entity::parse(form) else {
        return Plainness::Empty;
    };
    let media_type = form.media_type();
    if form.body.trim_ascii().is_empty() {
        Plainness::Empty
    } else if media_type == "text/plain" {
        Plainness::PlainText
    } else if part::is_html(media_type) || media_type == "multipart/related" {
        Plainness::Html
    } else {
        Plainness::Unknown
    }
}

fn is_file(leaf: &Entity) -> bool {
    let is_attached = leaf.disposition().disposition == DispositionType::Attachment;
    (is_attached || leaf.file_name().is_some()) && !part::is_html(leaf.media_type())
}

fn may_hold_change(part: &MailPart) -> bool {
    DIFF_MARKS
        .iter()
        .any(|mark| memmem::find(&part.bytes, mark.as_bytes()).is_some())
}

fn is_never_text(media_type: &str) -> bool {
    text::starts_with_any(media_type, &["image/", "audio/", "video/"])
        || media_type.ends_with("-signature")
}

fn role(leaf: &Entity, content: &[u8]) -> PartRole {
    let content = trim_start(content);
    let has_headers = starts_with_header(content)
        || content.starts_with(b"From ")
        || content.starts_with(b">From ");
    if MAIL_TYPES.contains(&leaf.media_type()) && has_headers {
        PartRole::Mail
    } else if leaf.disposition().disposition == DispositionType::Attachment {
        PartRole::Attachment
    } else {
        PartRole::Inline
    }
}

#[cfg(test)]
mod tests {
    use super::charset_of_mail;

    #[test]
    fn the_bytes_decide_the_charset_of_a_mail_and_then_its_labels() {
        for (label, body, expected) in [
            ("koi8-r", &b"\xcd\xc1\xd1\xcb"[..], "KOI8-R"),
            ("koi8-r", "fyrtårn".as_bytes(), "UTF-8"),
            ("iso-2022-jp", b"\x1b$BEtBf\x1b(B", "ISO-2022-JP"),
            ("us-ascii", b"\x1b[1m", "UTF-8"),
            ("utf-8", b"et fyrt\xe5rn p\xe5 \xf8ya", "windows-1252"),
            ("utf-16", b"et fyrt\xe5rn p\xe5 \xf8ya", "windows-1252"),
        ] {
            for above in ["", "Content-Type: multipart/mixed; boundary=b\n\n--b\n"] {
                let header = format!("{above}Content-Type: text/plain; charset={label}\n\n");
                let mail = [header.as_bytes(), body].concat();
                assert_eq!(charset_of_mail(&mail), expected, "{header}");
            }
        }
    }
}
