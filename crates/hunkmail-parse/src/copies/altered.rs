//! The one rule for which text of a record an archive may have changed. Patches, recovered files
//! and exports all ask here, and give such text only as a guess.
//!
//! | Archive | What it does to a mail's text |
//! |---|---|
//! | pipermail | [Masks](crate::field::mask) `@`, and writes all in the list's charset, with `?` for what that lacks |
//! | HyperKitty | Masks `@`, and writes all in UTF-8 |
//! | Any | Writes U+FFFD for bytes that it cannot decode |

use std::borrow::Cow;

use memchr::memmem;

use super::likely::{likely_addresses, likely_at_signs};
use crate::field::mask::{self, HYPERKITTY, masked_addresses, masked_at_signs, restore_at_signs};
use crate::record::{File, Hunk, Record, Status, Warning};

const REPLACEMENT: &str = "\u{fffd}";

impl File {
    /// Whether an archive may have changed this line of the file's hunks. The line comes as it was
    /// mailed, with its marker.
    pub fn may_be_altered(&self, line: &[u8]) -> bool {
        match (line.first(), &self.at_mask) {
            // `\ No newline at end of file` is diff's own.
            (Some(b'\\'), _) => false,
            (_, Some(mask)) => may_differ(line, mask),
            // A change may well remove a U+FFFD that the file really has.
            (Some(b'-'), None) => false,
            (_, None) => has_replacement(line),
        }
    }

    /// Whether an archive may have changed the path, as in `icon at 2x.png`, or that of the origin.
    pub fn path_may_be_altered(&self) -> bool {
        self.paths().any(|path| match &self.at_mask {
            Some(mask) => may_differ(path.as_bytes(), mask),
            None => path.contains(REPLACEMENT),
        })
    }

    fn paths(&self) -> impl Iterator<Item = &String> {
        self.old_path.iter().chain([&self.path])
    }

    /// The first line of the hunks that an archive may have changed.
    pub(crate) fn first_altered_line(&self) -> Option<Cow<'_, str>> {
        // Without a mask, one look at a whole hunk spares one at each line.
        let is_suspect =
            |hunk: &&Hunk| self.at_mask.is_some() || has_replacement(hunk.mailed_bytes());
        let mut lines = self.hunks.iter().filter(is_suspect).flat_map(mailed_lines);
        let altered = lines.find(|line| self.may_be_altered(line))?;
        Some(String::from_utf8_lossy(altered))
    }
}

impl Record {
    /// What the archive that this copy of the mail is from writes for `@`, such as ` at `.
    pub fn mask(&self) -> Option<&str> {
        // A record that an earlier release stored says it only in its files.
        let mut in_files = self.files.iter().filter_map(|file| file.at_mask.as_deref());
        self.at_mask.as_deref().or_else(|| in_files.next())
    }

    /// The first line of the author's name and the message with a sign of an archive's work.
    ///
    /// Prose is full of "at" and `?`, so here only a masked address and a damaged word count.
    pub fn first_altered_prose(&self) -> Option<&str> {
        let mask = self.mask()?;
        let mut lines = self
            .author
            .name
            .iter()
            .map(String::as_str)
            .chain(self.message.lines());
        lines.find(|line| {
            masked_addresses(line, mask).next().is_some()
                || line.contains(REPLACEMENT)
                || (mask != HYPERKITTY && line.split(' ').any(has_lost_letter))
        })
    }

    /// The message with `@` in what most likely were addresses. It can be wrong.
    pub fn guessed_message(&self) -> String {
        match self.mask() {
            Some(mask) => {
                restore_at_signs(&self.message, mask, likely_addresses(&self.message, mask))
            }
            None => self.message.clone(),
        }
    }

    /// The record with `@` wherever the mask most likely stands for one.
    pub(crate) fn with_likely_at_signs(&self) -> Record {
        let mut record = self.clone();
        let Some(mask) = self.mask() else {
            return record;
        };
        record.message = self.guessed_message();
        for file in &mut record.files {
            if file.at_mask.is_some() {
                for hunk in &mut file.hunks {
                    hunk.original = Some(likely_bytes(hunk, mask));
                }
            }
        }
        record
    }
}

fn mailed_lines(hunk: &Hunk) -> impl Iterator<Item = &[u8]> {
    hunk.mailed_bytes().split_inclusive(|byte| *byte == b'\n')
}

fn has_replacement(text: &[u8]) -> bool {
    !text.is_ascii() && memmem::find(text, REPLACEMENT.as_bytes()).is_some()
}

fn may_differ(text: &[u8], mask: &str) -> bool {
    let Ok(text) = str::from_utf8(text) else {
        return true;
    };
    !text.is_ascii() || (mask != HYPERKITTY && text.contains('?')) || has_mask(text, mask)
}

fn has_mask(text: &str, mask: &str) -> bool {
    masked_at_signs(text, mask).next().is_some()
}

/// `J?rg`, but not `why?` or `https://example.org/?id=1`.
fn has_lost_letter(word: &str) -> bool {
    let mut after_marks = word.split('?').skip(1);
    !word.contains(['/', '=']) && after_marks.any(|rest| rest.starts_with(char::is_alphabetic))
}

fn likely_bytes(hunk: &Hunk, mask: &str) -> Vec<u8> {
    let mut bytes = Vec::new();
    for line in mailed_lines(hunk) {
        match str::from_utf8(line) {
            Ok(line) => {
                bytes.extend(restore_at_signs(line, mask, likely_at_signs(line, mask)).bytes())
            }
            Err(_) => bytes.extend(line),
        }
    }
    bytes
}

/// Notes in a record that is fresh from its dialect what the archive may have done to it.
pub fn flag(record: &mut Record, archive_mask: Option<&str>) {
    // A mail may quote or forward pipermail's text.
    let mask_in_prose = archive_mask.unwrap_or(" at ");
    if let Cow::Owned(restored) = mask::restore_addresses(&record.message, mask_in_prose) {
        record.message = restored;
    }
    let Some(mask) = archive_mask else {
        return;
    };
    record.at_mask = Some(mask.into());

    let mut is_masked = false;
    let last_shown = record.files.iter().rposition(|file| !file.hunks.is_empty());
    for (position, file) in record.files.iter_mut().enumerate() {
        let may_hold_mask = may_hold(file, mask);
        is_masked |= may_hold_mask;
        // A CVS hook shows a new file as it is, so its last empty lines run into the archive's.
        let ends_mail =
            record.dialect == "cvs" && file.status == Status::Added && Some(position) == last_shown;
        file.at_mask = Some(mask.into());
        let may_be_altered = may_hold_mask
            || ends_mail
            || file.path_may_be_altered()
            || file.first_altered_line().is_some();
        if !may_be_altered {
            file.at_mask = None;
        }
    }
    if is_masked {
        record.warn(Warning::MaskedAt);
    }
}

/// For files that came from an attachment. pipermail masks a mail's text, and so its message stays
/// in doubt, but it keeps the attachments as they were sent.
pub fn trust_files(record: &mut Record) {
    record
        .warnings
        .retain(|warning| *warning != Warning::MaskedAt);
    for file in &mut record.files {
        file.at_mask = None;
    }
}

fn may_hold(file: &File, mask: &str) -> bool {
    file.hunks
        .iter()
        .flat_map(|hunk| hunk.text.lines().chain([hunk.heading.as_str()]))
        .filter(|line| !line.starts_with('\\'))
        .any(|text| has_mask(text, mask))
}

#[cfg(test)]
mod tests {
    use crate::parse_mail;
    use crate::record::{Record, Warning};

    #[test]
    fn only_a_masked_mail_with_the_mask_in_its_diff_is_flagged() {
        for (sender, line, want) in [
            ("ada at example.org (Ada)", "+uart at 1000", Some(" at ")),
            ("ada op example.org (Ada)", "+ op Override", Some(" op ")),
            ("ada op example.org (Ada)", "+uart at 1000", None),
            ("ada@example.org (Ada)", "+uart at 1000", None),
            (
                "ada at example.org (Ada)",
                "+a\n\\ No newline at end of file",
                None,
            ),
        ] {
            let mail = format!(
                "From: {sender}\nSubject: a\n\nb at c\n--- a/a\n+++ b/a\n@@ -0,0 +1 @@\n{line}\n"
            );
            let record = parse_mail(mail.as_bytes()).unwrap().remove(0);
            assert_eq!(record.files[0].hunks[0].text, format!("{line}\n"));
            assert_eq!(record.files[0].at_mask.as_deref(), want, "{line}");
            assert_eq!(record.warnings.contains(&Warning::MaskedAt), want.is_some());
        }
    }

    #[test]
    fn a_question_mark_flags_its_file_without_a_warning() {
        let mail =
            "From: ada at example.org\nSubject: a\n\n--- a/a\n+++ b/a\n@@ -0,0 +1 @@\n+t?rn\n";
        let record = parse_mail(mail.as_bytes()).unwrap().remove(0);
        assert_eq!(record.files[0].at_mask.as_deref(), Some(" at "));
        assert_eq!(record.warnings, []);
    }

    #[test]
    fn a_saved_page_is_flagged_as_its_mail_is() {
        const DATE: &str = "Mon Jun  3 09:00:00 CEST 2024";
        const DIFF: &str = "--- a/a\n+++ b/a\n@@ -0,0 +1 @@\n+uart at 1000\n";
        let copied = format!("Add the port\nAda Lind ada at example.org\n{DATE}\n\n{DIFF}");
        let html = format!(
            "<HTML><BODY><H1>Add the port</H1><B>Ada Lind</B> \
             <A HREF=\"mailto:lamp%40example.org\">ada at example.org\n</A><I>{DATE}</I>\
             <!--beginarticle--><PRE>{DIFF}</PRE><!--endarticle--></BODY></HTML>"
        );
        for page in [copied, html] {
            let record = parse_mail(page.as_bytes()).unwrap().remove(0);
            assert_eq!(record.files[0].at_mask.as_deref(), Some(" at "), "{page}");
        }
    }

    const PIPERMAIL: &str = "From: ada at example.org (Ada)\n";
    const UNMASKED_PIPERMAIL: &str = "From: ada@example.org (Ada)\n";
    const MAILED: &str = "From: Ada <ada@example.org>\nTo: lamp@example.org\n";
    const HYPERKITTY: &str = "From: Ada <ada@example.org>\nTo: lamp@example.org\n\
        Content-Type: multipart/mixed; boundary=\"===============1234567890123456789==\"\n";

    fn patch(headers: &str, message: &str, path: &str, line: &str) -> Record {
        let sides = match &line[..1] {
            "+" => "-1 +1,2",
            "-" => "-1,2 +1",
            _ => "-1,2 +1,2",
        };
        let mut body = format!(
            "{message}\n---\n--- a/{path}\t\n+++ b/{path}\t\n@@ {sides} @@\n top\n{line}\n"
        );
        if headers.contains("boundary") {
            let rule = "--===============1234567890123456789==";
            body = format!("{rule}\nContent-Type: text/plain\n\n{body}\n{rule}--\n");
        }
        let date = "Date: Mon, 3 Jun 2024 09:00:00 +0200";
        let mail = format!("{headers}{date}\nSubject: [PATCH] Turn\n\n{body}");
        parse_mail(mail.as_bytes()).unwrap().remove(0)
    }

    #[test]
    fn a_line_that_an_archive_may_have_changed_is_only_a_guess() {
        let through_a_list = format!("List-Id: <lamp.example.org>\n{HYPERKITTY}");
        for (headers, line, is_altered) in [
            (PIPERMAIL, "+turn(a)-1 (at last)", false),
            (PIPERMAIL, "+uart at 1000", true),
            (PIPERMAIL, "-uart at 1000", true),
            (PIPERMAIL, "+t?rn", true),
            (PIPERMAIL, "+tårn", true),
            (UNMASKED_PIPERMAIL, "+uart@1000 at last", false),
            (UNMASKED_PIPERMAIL, "+t?rn", true),
            ("From: ada  example.org (Ada)\n", "+uart  1000", true),
            (HYPERKITTY, "+uart at 1000 ? f(a) : 0", false),
            (HYPERKITTY, "+len(a)-1", true),
            (HYPERKITTY, "+tårn", true),
            (&through_a_list, "+len(a)-1", false),
            (MAILED, "+uart at 1000, len(a)-1, tårn?", false),
            (MAILED, "+t\u{fffd}rn", true),
            (MAILED, "-t\u{fffd}rn", false),
        ] {
            let record = patch(headers, "Why?", "lamp.c", line);
            assert_eq!(record.to_patch().is_err(), is_altered, "{headers}{line}");
            assert!(record.to_guessed_patch().is_ok(), "{headers}{line}");
        }
    }

    #[test]
    fn a_path_or_a_message_may_be_changed_too() {
        for (message, path, is_altered) in [
            (
                "Look at lamp.c. Why? See https://example.org/?id",
                "lamp.c",
                false,
            ),
            ("Acked-by: Bo <bo at example.org>", "lamp.c", false),
            ("Tell bo at example.org of it.", "lamp.c", true),
            ("Acked-by: J?rg <jorg at example.org>", "lamp.c", true),
            ("", "icon at 2x.svg", true),
        ] {
            let record = patch(PIPERMAIL, message, path, "+turn");
            assert_eq!(record.to_patch().is_err(), is_altered, "{message}{path}");
        }
    }

    #[test]
    fn a_guess_restores_addresses_and_leaves_the_word() {
        let message = "Tell bo at example.org at once, or stop at lamp.ko.";
        let record = patch(
            PIPERMAIL,
            message,
            "a",
            "+ at Mail(bo at example.org) at once",
        );
        let guess = String::from_utf8(record.to_guessed_patch().unwrap()).unwrap();
        assert!(
            guess.contains("\nTell bo@example.org at once, or stop at lamp.ko.\n"),
            "{guess}"
        );
        assert!(
            guess.contains("\n+@Mail(bo@example.org) at once\n"),
            "{guess}"
        );
    }
}
