//! The note that pipermail leaves where it took a part out of a mail.
//!
//! ```text
//! -------------- next part --------------
//! A non-text attachment was scrubbed...
//! Name: 0001-lamp-turn-more-slowly.patch
//! Type: text/x-patch
//! Size: 612 bytes
//! Desc: not available
//! URL: <https://example.org/pipermail/lamp-dev/attachments/20240603/5c1e07aa/attachment.bin>
//! ```
//!
//! Mailman writes it in the list's language, so it is known by its shape: a sentence that trails
//! off, a few fields, and last a link into `attachments/`. The note of a text has only a name, that
//! of a mail has its sender, subject and date, and that of an HTML part has only the link.

use std::ops::Range;

use hunkmail_sources::pipermail::attachment_links;

use crate::record::{Kind, Record};
use crate::subject::Subject;
use crate::text::{self, TextLine};

const MOST_FIELDS: usize = 6;
/// Early releases of Mailman 2.1 kept nothing of a multipart inside another.
const SKIPPED_MULTIPART: &str = "Skipped content of type multipart/mixed";
const PATCH_WORDS: &[&str] = &[
    "patch", "patches", "diff", "diffs", "dif", "udiff", "debdiff", "dpatch", "mbox",
];
/// What the media type or the name of a signature, a web page, a card or a picture ends in.
const NEVER_PATCH_ENDINGS: &[&str] = &[
    "-signature",
    "-keys",
    "html",
    "vcard",
    ".asc",
    ".sig",
    ".p7s",
    ".htm",
    ".vcf",
    ".gif",
    ".jpg",
    ".png",
    "pdf",
];

/// A part that is no longer in the mail.
#[derive(Debug, PartialEq, Eq)]
pub struct ScrubbedPart<'a> {
    /// Where the archive keeps it: `attachments/DAY/HASH/NAME`.
    pub link: &'a str,
    pub content: ScrubbedContent,
    /// The size of the file, if the note gives it.
    pub bytes: Option<u64>,
    /// It is a whole mail, and no file.
    pub is_mail: bool,
    /// The lines of the note.
    pub lines: Range<usize>,
}

/// What a note says of its part.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ScrubbedContent {
    Patch,
    /// Such as `lamp.txt` or `fixes.tar.gz`.
    Unknown,
    NoPatch,
}

/// Whether the record's mail has lost a patch. If one is due, any part of unknown content is it.
pub fn lacks_patch(record: &Record, lines: &[TextLine]) -> bool {
    let parts = parts(lines);
    if parts
        .iter()
        .any(|part| part.content == ScrubbedContent::Patch)
    {
        return true;
    }
    let lacks_unknown_part = parts
        .iter()
        .any(|part| part.content == ScrubbedContent::Unknown)
        || lines.iter().any(|line| line.starts_with(SKIPPED_MULTIPART));
    lacks_unknown_part && is_patch_due(record, lines)
}

/// Whether the mail announces a change, and shows none.
fn is_patch_due(record: &Record, lines: &[TextLine]) -> bool {
    if record.files.iter().any(|file| !file.hunks.is_empty()) {
        return false;
    }
    if record.kind == Kind::Commit {
        return record.files.iter().all(|file| file.incomplete);
    }
    let subject = record.subject.as_deref().unwrap_or_default();
    // pipermail takes the `Re:` off, so a reply is also known by its quotation.
    let is_reply = record.has_reply_subject() || lines.iter().any(|line| line.starts_with("> "));
    let is_cover_letter = record.series.is_some_and(|series| series.number == 0);
    let is_announced = record.series.is_some() || has_patch_word(&subject.to_ascii_lowercase());
    is_announced && !is_reply && !is_cover_letter
}

/// The parts of this mail that may be patches. A note in the midst of its text was pasted from
/// another mail.
pub fn own_parts<'a>(lines: &[TextLine<'a>]) -> Vec<ScrubbedPart<'a>> {
    let mut parts = parts(lines);
    parts.retain(|part| {
        let above = lines[..part.lines.start].last();
        part.content != ScrubbedContent::NoPatch && above.is_none_or(is_separator)
    });
    parts
}

/// The lines above all that pipermail says of the parts that it took out.
pub fn above_notes<'l, 'a>(lines: &'l [TextLine<'a>]) -> &'l [TextLine<'a>] {
    let first_note = parts(lines)
        .first()
        .map_or(lines.len(), |part| part.lines.start);
    text::split_before(&lines[..first_note], |line| {
        is_separator(line) && line.starts_with("-------------- ")
    })
    .0
}

/// `-------------- next part --------------`, in the list's language.
fn is_separator(line: &TextLine) -> bool {
    const MARK: &str = "--------------";
    line.starts_with(MARK) && line.trim_end().ends_with(MARK)
}

/// The parts that the lines have a note of, in order.
fn parts<'a>(lines: &[TextLine<'a>]) -> Vec<ScrubbedPart<'a>> {
    let mut parts = Vec::new();
    for (at, line) in lines.iter().enumerate() {
        if opens_note(line) {
            parts.extend(read_note(lines, at));
        }
    }
    parts
}

/// A note that is quoted, or is a line of a diff, is about some other mail.
fn opens_note(line: &str) -> bool {
    let sentence = line.trim_end();
    let trails_off =
        sentence.ends_with("...") || sentence.ends_with('…') || sentence.ends_with("&hellip;");
    trails_off && sentence.starts_with(char::is_alphabetic)
}

fn read_note<'a>(lines: &[TextLine<'a>], start: usize) -> Option<ScrubbedPart<'a>> {
    let mut values = Vec::new();
    for (at, line) in (start + 1..).zip(text::first(&lines[start + 1..], MOST_FIELDS)) {
        // The subject of an embedded mail may be folded.
        if !values.is_empty() && line.starts_with([' ', '\t']) {
            continue;
        }
        let (label, value) = line.text.split_once([':', '：'])?;
        if !label.starts_with(char::is_alphabetic) {
            return None;
        }
        if let Some(link) = attachment_links(value.as_bytes()).next() {
            return Some(ScrubbedPart {
                link,
                content: content(&values),
                bytes: size(&values),
                is_mail: subject_of_mail(&values).is_some(),
                lines: start..at + 1,
            });
        }
        values.push(value.trim());
    }
    None
}

fn subject_of_mail<'a>(values: &[&'a str]) -> Option<&'a str> {
    match *values {
        [_sender, subject, _date, size] if size.parse::<u64>().is_ok() => Some(subject),
        _ => None,
    }
}

/// `612 bytes`, after the name and the type.
fn size(values: &[&str]) -> Option<u64> {
    let (number, _unit) = values.get(2)?.split_once(' ')?;
    number
        .parse()
        .ok()
        .filter(|_| subject_of_mail(values).is_none())
}

/// Takes the values above the link, such as a name and a media type.
pub fn content(values: &[&str]) -> ScrubbedContent {
    if let Some(subject) = subject_of_mail(values) {
        let subject = Subject::parse(subject);
        if subject.is_patch() && !subject.is_reply {
            return ScrubbedContent::Patch;
        }
        return ScrubbedContent::Unknown;
    }
    let (name, media_type) = match *values {
        [] => return ScrubbedContent::NoPatch,
        [name] => (name, ""),
        [name, media_type, ..] => (name, media_type),
    };
    let name = name.to_ascii_lowercase();
    let media_type = media_type.to_ascii_lowercase();
    if text::starts_with_any(&media_type, &["image/", "audio/", "video/"])
        || is_never_patch(&media_type)
        || is_never_patch(&name)
    {
        ScrubbedContent::NoPatch
    } else if has_patch_word(&name) || has_patch_word(&media_type) {
        ScrubbedContent::Patch
    } else {
        ScrubbedContent::Unknown
    }
}

fn is_never_patch(label: &str) -> bool {
    NEVER_PATCH_ENDINGS
        .iter()
        .any(|ending| label.ends_with(ending))
}

/// `lamp.diff.gz`, `patch-lamp` or `text/x-patch`, but not `dispatch.c`.
fn has_patch_word(label: &str) -> bool {
    label
        .split(|c: char| !c.is_ascii_alphabetic())
        .any(|word| PATCH_WORDS.contains(&word))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::record::Warning;

    const URL: &str = "https://example.org/pipermail/lamp/attachments/20240603/5c1e07aa/a.bin";

    fn file(name: &str, media_type: &str) -> String {
        format!(
            "A non-text attachment was scrubbed...\nName: {name}\nType: {media_type}\n\
             Size: 612 bytes\nDesc: not available\nUrl : {URL} "
        )
    }

    fn mail(subject: &str) -> String {
        format!(
            "An embedded message was scrubbed...\nFrom: Ada\nSubject: {subject}\n\
             Date: Mon, 3 Jun 2024 09:00:00 +0200\nSize: 612\nURL: <{URL}>"
        )
    }

    #[test]
    fn a_note_tells_a_patch_from_other_parts() {
        let german = format!(
            "Ein Anhang wurde abgetrennt...\nDateiname   : lampe.diff\nDateityp    : text/plain\n\
             Dateigröße  : 612 bytes\nBeschreibung: keine\nURL         : <{URL}>"
        );
        let text = |name| format!("A text was scrubbed...\nName: {name}\nURL: <{URL}>");
        for (note, content) in [
            (
                file("not available", "text/x-patch"),
                ScrubbedContent::Patch,
            ),
            (
                file("Lamp.DIFF.gz", "application/gzip"),
                ScrubbedContent::Patch,
            ),
            (text("patch-lamp"), ScrubbedContent::Patch),
            (mail("[PATCH] lamp:\n\tturn"), ScrubbedContent::Patch),
            (german, ScrubbedContent::Patch),
            (text("dispatch.c"), ScrubbedContent::Unknown),
            (mail("Re: [PATCH] lamp: turn"), ScrubbedContent::Unknown),
            (
                file("none", "application/pgp-signature"),
                ScrubbedContent::NoPatch,
            ),
            (text("lamp.patch.asc"), ScrubbedContent::NoPatch),
            (file("diff", "image/png"), ScrubbedContent::NoPatch),
            (
                format!("Scrubbed...\nURL: <{URL}>"),
                ScrubbedContent::NoPatch,
            ),
        ] {
            let lines: Vec<TextLine> = note.lines().map(TextLine::new).collect();
            let [part] = &parts(&lines)[..] else {
                panic!("{note}");
            };
            assert!(URL.ends_with(part.link), "{note}");
            assert_eq!((part.content, part.lines.end), (content, lines.len()));
            assert_eq!(part.bytes, note.contains("612 bytes").then_some(612));
        }
    }

    #[test]
    fn a_part_of_unknown_content_counts_only_where_a_patch_is_due() {
        let unknown = file("lamp.tar.gz", "application/gzip");
        let patch = file("lamp.patch", "text/plain");
        let signature = file("signature.asc", "application/pgp-signature");
        let diff = "--- a/a\n+++ b/a\n@@ -1 +1 @@\n-a\n+b";
        let notice = "Author: ada\nNew Revision: 42\n\nModified:\n   lamp.c\nLog:\nTurn";
        for (subject, text, note, is_flagged) in [
            ("[PATCH] Turn", "Attached.", unknown.as_str(), true),
            ("Patch for the lamp", "Attached.", &unknown, true),
            ("[PATCH] Turn", "Attached.", SKIPPED_MULTIPART, true),
            ("r42 - trunk", notice, &unknown, true),
            ("Re: The lamp", "Try this.", &patch, true),
            ("[PATCH] Turn", diff, &unknown, false),
            ("[PATCH] Turn", "> Attached.", &unknown, false),
            ("[PATCH 0/2] Turn", "Figures.", &unknown, false),
            ("[PATCH] Turn", "Signed.", &signature, false),
            ("The lamp", "The log.", &unknown, false),
        ] {
            let mail = format!(
                "From: ada@example.org\nSubject: {subject}\n\n{text}\n\
                 -------------- next part --------------\n{note}\n"
            );
            let records = crate::parse_mail(mail.as_bytes()).unwrap();
            let warnings = &records[0].warnings;
            assert_eq!(warnings == &[Warning::ScrubbedPatch], is_flagged, "{mail}");
        }
    }

    #[test]
    fn a_note_that_is_quoted_or_in_a_diff_is_none() {
        for prefix in ["> ", "+", "-", " "] {
            let note = file("lamp.patch", "text/x-patch").replace('\n', &format!("\n{prefix}"));
            let note = format!("Look...\n{prefix}{note}");
            let lines: Vec<TextLine> = note.lines().map(TextLine::new).collect();
            assert_eq!(parts(&lines), [], "{note}");
        }
    }
}
