//! Twins: copies of one mail whose ids differ, because an archive changed one of them.
//!
//! An archive masks `@`, loses letters outside ASCII and takes attachments out, and its page may
//! lack the Message-ID. So twins are compared by the words that outlast all that.

use crate::field::mask::lasting_words;
use crate::mail::{footer, scrubbed};
use crate::record::{File, Kind, Record};
use crate::subject::Subject;
use crate::text::TextLine;

const QUARTER_HOUR: i64 = 15 * 60;
/// Never part of UTF-8.
const END_OF_FIELD: u8 = 0xff;

impl Record {
    /// A hash that every archive's copy of this record has, and that few other records do.
    pub fn twin_key(&self) -> Option<u64> {
        // A page shows the time in the server's zone, which it names only loosely.
        let sent = self.sent?.timestamp().rem_euclid(QUARTER_HOUR);
        let mut bytes = sent.to_be_bytes().to_vec();
        bytes.extend(self.sender.email.as_deref()?.to_ascii_lowercase().bytes());
        bytes.push(END_OF_FIELD);
        if self.kind == Kind::Commit {
            // One mail may announce many commits, and a hook gives many mails one subject.
            let revision = self.revision.as_ref().map(ToString::to_string);
            bytes.extend(revision.unwrap_or_default().bytes());
            bytes.extend(letters(self.title.as_deref().unwrap_or_default()));
            for file in &self.files {
                bytes.push(END_OF_FIELD);
                bytes.extend(letters(&file.path));
            }
        } else {
            // An attached patch has a title of its own, which goes with the attachment.
            let subject = self.subject.as_ref().or(self.title.as_ref());
            let subject = Subject::parse(subject.map_or("", String::as_str));
            bytes.extend(letters(subject.untagged()));
        }
        Some(u64::from_be_bytes(
            *blake3::hash(&bytes).as_bytes().first_chunk()?,
        ))
    }

    /// Whether this record is what an archive made of the other, given the same
    /// [`twin_key`](Record::twin_key). It then says nothing that the other does not.
    pub fn is_archived_copy_of(&self, other: &Record) -> bool {
        let is_same_mail = match (&self.message_id, &other.message_id) {
            (Some(own), Some(others)) => own == others,
            _ => self.sent == other.sent,
        };
        if !is_same_mail {
            return false;
        }
        if self.files.iter().any(|file| !file.hunks.is_empty()) {
            return changed_letters(self).eq(changed_letters(other));
        }
        let mut others = lasting_words(&other.message).chain(lasting_words(&other.notes));
        let lines: Vec<TextLine> = footer::without_footer(&self.message)
            .lines()
            .map(TextLine::new)
            .collect();
        let mut own = scrubbed::above_notes(&lines)
            .iter()
            .flat_map(|line| lasting_words(line));
        own.all(|word| others.any(|found| found == word))
    }

    /// The same for a record from a web page, whose text a browser may have changed further.
    pub fn is_page_of(&self, other: &Record) -> bool {
        if let (Some(own), Some(others)) = (&self.message_id, &other.message_id)
            && own != others
        {
            return false;
        }
        let title = |record: &Record| -> Vec<u8> {
            letters(record.title.as_deref().unwrap_or_default()).collect()
        };
        let has_same_outline = title(self) == title(other)
            && self.revision == other.revision
            && self
                .files
                .iter()
                .map(outline)
                .eq(other.files.iter().map(outline));
        has_same_outline || self.is_archived_copy_of(other)
    }
}

/// Without the breaks between words, where a server may have folded a line.
fn letters(text: &str) -> impl Iterator<Item = u8> {
    lasting_words(text).flat_map(str::bytes)
}

fn outline(file: &File) -> (Vec<u8>, u64, u64) {
    (letters(&file.path).collect(), file.added, file.removed)
}

fn changed_letters(record: &Record) -> impl Iterator<Item = u8> {
    record.files.iter().flat_map(|file| {
        let added = file.added_lines().flat_map(letters);
        let removed = file.removed_lines().flat_map(letters);
        letters(&file.path)
            .chain(added)
            .chain([END_OF_FIELD])
            .chain(removed)
    })
}

#[cfg(test)]
mod tests {
    use crate::{Record, parse_mail};

    const DIFF: &str = "---\n--- a/a\n+++ b/a\n@@ -1 +1,2 @@\n top\n";
    const SCRUBBED: &str = "-------------- next part --------------\n\
        A non-text attachment was scrubbed...\nName: turn.patch\nType: text/x-patch\n";

    fn mail(from: &str, body: &str) -> Record {
        let headers = "Date: Mon, 3 Jun 2024 09:00:00 +0200\nMessage-ID: <1@example.org>";
        let mail = format!("From: {from}\n{headers}\nSubject: [lamp] Turn\n\n{body}\n");
        parse_mail(mail.as_bytes()).unwrap().remove(0)
    }

    #[test]
    fn an_archived_copy_has_no_word_of_its_own() {
        let clean_patch = format!("See it.\n{DIFF}+Jörg at uart@1000");
        for (clean, archived, want) in [
            (
                "Tell jörg@example.org",
                "Tell j?rg at example.org".into(),
                true,
            ),
            (
                "Tell bo@example.org",
                "Tell cy at example.org".into(),
                false,
            ),
            (
                &clean_patch,
                format!("See it.\n{DIFF}+J?rg at uart at 1000"),
                true,
            ),
            (
                &clean_patch,
                format!("See it.\n{DIFF}+J?rg at uart at 2000"),
                false,
            ),
            (&clean_patch, format!("See it.\n{SCRUBBED}"), true),
            (&clean_patch, format!("Drop it.\n{SCRUBBED}"), false),
        ] {
            let clean = mail("Ada <ada@example.org>", clean);
            let copy = mail("ada at example.org (Ada)", &archived);
            assert_eq!(copy.twin_key().unwrap(), clean.twin_key().unwrap());
            assert_eq!(copy.is_archived_copy_of(&clean), want, "{archived}");
        }
    }
}
