//! A record's content as it lies on disk: a head and a body, which are read apart.
//!
//! The head is all that a list of hits shows. The content says nothing of where the mail was found
//! or which list it came through, so that copies can share it.

use hunkmail_parse::{File, Id, Kind, Record, Revision, Status, Warning};
use serde::{Deserialize, Serialize};

use super::values::{
    StoredDate, StoredHunk, StoredPerson, StoredSeries, all_borrowed, all_owned, owned,
};
use crate::stored::{Result, damaged};

/// A head and a body, encoded.
#[derive(PartialEq, Eq)]
pub struct StoredContent {
    /// What a list of hits shows.
    pub head: Vec<u8>,
    /// The rest.
    pub body: Vec<u8>,
}

impl StoredContent {
    /// The record must be whole.
    pub fn of(record: &Record) -> Result<StoredContent> {
        let mut head = encode(&EncodedHead::of(record))?;
        // Most mail has no mask, so it is simply what follows the other fields.
        head.extend(record.at_mask.as_deref().unwrap_or_default().bytes());
        Ok(StoredContent {
            head,
            body: encode(&EncodedBody::of(record))?,
        })
    }

    /// The size of both parts.
    pub fn bytes(&self) -> usize {
        self.head.len() + self.body.len()
    }
}

/// Measuring first spares a huge record the doubling of a growing vector.
fn encode(value: &impl Serialize) -> Result<Vec<u8>> {
    let size = postcard::experimental::serialized_size(value).map_err(damaged)?;
    postcard::to_extend(value, Vec::with_capacity(size)).map_err(damaged)
}

/// The record without its body, its list and its sources.
pub fn restore_head(head: &[u8]) -> Result<Record> {
    let (head, mask) = postcard::take_from_bytes::<EncodedHead>(head).map_err(damaged)?;
    let mut record = head.restore();
    if !mask.is_empty() {
        record.at_mask = Some(str::from_utf8(mask).map_err(damaged)?.into());
    }
    Ok(record)
}

/// Completes a record that has only its head.
pub fn restore_body(body: &[u8], record: &mut Record) -> Result<()> {
    let body: EncodedBody = postcard::from_bytes(body).map_err(damaged)?;
    body.restore(record);
    Ok(())
}

#[derive(Serialize, Deserialize)]
struct EncodedHead<'a> {
    id: [u8; 8],
    kind: Kind,
    dialect: &'a str,
    subject: Option<&'a str>,
    title: Option<&'a str>,
    author: StoredPerson<'a>,
    committer: StoredPerson<'a>,
    sender: StoredPerson<'a>,
    date: Option<StoredDate>,
    committed: Option<StoredDate>,
    sent: Option<StoredDate>,
    revision: Option<Revision>,
    svn_revision: Option<u64>,
    parents: Vec<&'a str>,
    push_position: Option<u32>,
    series: Option<StoredSeries>,
    project: Option<&'a str>,
    branch: Option<&'a str>,
    url: Option<&'a str>,
    message_id: Option<&'a str>,
    in_reply_to: Option<&'a str>,
    files: Vec<FileHead<'a>>,
    warnings: Vec<Warning>,
}

impl<'a> EncodedHead<'a> {
    fn of(record: &'a Record) -> EncodedHead<'a> {
        EncodedHead {
            id: record.id.0.to_le_bytes(),
            kind: record.kind,
            dialect: &record.dialect,
            subject: record.subject.as_deref(),
            title: record.title.as_deref(),
            author: StoredPerson::of(&record.author),
            committer: StoredPerson::of(&record.committer),
            sender: StoredPerson::of(&record.sender),
            date: record.date.map(StoredDate::of),
            committed: record.committed.map(StoredDate::of),
            sent: record.sent.map(StoredDate::of),
            revision: record.revision.clone(),
            svn_revision: record.svn_revision,
            parents: all_borrowed(&record.parents),
            push_position: record.push_position,
            series: record.series.map(StoredSeries::of),
            project: record.project.as_deref(),
            branch: record.branch.as_deref(),
            url: record.url.as_deref(),
            message_id: record.message_id.as_deref(),
            in_reply_to: record.in_reply_to.as_deref(),
            files: record.files.iter().map(FileHead::of).collect(),
            warnings: record.warnings.clone(),
        }
    }

    fn restore(self) -> Record {
        let mut record = Record::default();
        record.id = Id(u64::from_le_bytes(self.id));
        record.kind = self.kind;
        record.dialect = self.dialect.into();
        record.subject = owned(self.subject);
        record.title = owned(self.title);
        record.author = self.author.restore();
        record.committer = self.committer.restore();
        record.sender = self.sender.restore();
        record.date = self.date.and_then(StoredDate::restore);
        record.committed = self.committed.and_then(StoredDate::restore);
        record.sent = self.sent.and_then(StoredDate::restore);
        record.revision = self.revision;
        record.svn_revision = self.svn_revision;
        record.parents = all_owned(self.parents);
        record.push_position = self.push_position;
        record.series = self.series.map(StoredSeries::restore);
        record.project = owned(self.project);
        record.branch = owned(self.branch);
        record.url = owned(self.url);
        record.message_id = owned(self.message_id);
        record.in_reply_to = owned(self.in_reply_to);
        record.files = self.files.into_iter().map(FileHead::restore).collect();
        record.warnings = self.warnings;
        record
    }
}

#[derive(Serialize, Deserialize)]
struct FileHead<'a> {
    path: &'a str,
    old_path: Option<&'a str>,
    status: Status,
    binary: bool,
    directory: bool,
    added: u64,
    removed: u64,
    incomplete: bool,
    reconstructed: bool,
    combined: bool,
    old_mode: Option<u32>,
    new_mode: Option<u32>,
    old_blob: Option<&'a str>,
    new_blob: Option<&'a str>,
    similarity: Option<u8>,
    old_revision: Option<&'a str>,
    new_revision: Option<&'a str>,
    from_revision: Option<u64>,
    at_mask: Option<&'a str>,
}

impl<'a> FileHead<'a> {
    fn of(file: &'a File) -> FileHead<'a> {
        FileHead {
            path: &file.path,
            old_path: file.old_path.as_deref(),
            status: file.status,
            binary: file.binary,
            directory: file.directory,
            added: file.added,
            removed: file.removed,
            incomplete: file.incomplete,
            reconstructed: file.reconstructed,
            combined: file.combined,
            old_mode: file.old_mode,
            new_mode: file.new_mode,
            old_blob: file.old_blob.as_deref(),
            new_blob: file.new_blob.as_deref(),
            similarity: file.similarity,
            old_revision: file.old_revision.as_deref(),
            new_revision: file.new_revision.as_deref(),
            from_revision: file.from_revision,
            at_mask: file.at_mask.as_deref(),
        }
    }

    fn restore(self) -> File {
        let mut file = File::default();
        file.path = self.path.into();
        file.old_path = owned(self.old_path);
        file.status = self.status;
        file.binary = self.binary;
        file.directory = self.directory;
        file.added = self.added;
        file.removed = self.removed;
        file.incomplete = self.incomplete;
        file.reconstructed = self.reconstructed;
        file.combined = self.combined;
        file.old_mode = self.old_mode;
        file.new_mode = self.new_mode;
        file.old_blob = owned(self.old_blob);
        file.new_blob = owned(self.new_blob);
        file.similarity = self.similarity;
        file.old_revision = owned(self.old_revision);
        file.new_revision = owned(self.new_revision);
        file.from_revision = self.from_revision;
        file.at_mask = owned(self.at_mask);
        file
    }
}

#[derive(Serialize, Deserialize)]
struct EncodedBody<'a> {
    message: &'a str,
    notes: &'a str,
    to: &'a str,
    cc: &'a str,
    references: Vec<&'a str>,
    files: Vec<FileBody<'a>>,
    attachments: Vec<&'a str>,
}

#[derive(Serialize, Deserialize)]
struct FileBody<'a> {
    hunks: Vec<StoredHunk<'a>>,
    binary_patch: Option<&'a str>,
    properties: Option<&'a str>,
}

impl<'a> EncodedBody<'a> {
    fn of(record: &'a Record) -> EncodedBody<'a> {
        let mut files = Vec::with_capacity(record.files.len());
        for file in &record.files {
            files.push(FileBody {
                hunks: file.hunks.iter().map(StoredHunk::of).collect(),
                binary_patch: file.binary_patch.as_deref(),
                properties: file.properties.as_deref(),
            });
        }
        EncodedBody {
            message: &record.message,
            notes: &record.notes,
            to: &record.to,
            cc: &record.cc,
            references: all_borrowed(&record.references),
            files,
            attachments: all_borrowed(&record.attachments),
        }
    }

    fn restore(self, record: &mut Record) {
        record.message = self.message.into();
        record.notes = self.notes.into();
        record.to = self.to.into();
        record.cc = self.cc.into();
        record.references = all_owned(self.references);
        record.attachments = all_owned(self.attachments);
        for (file, body) in record.files.iter_mut().zip(self.files) {
            file.hunks = body.hunks.into_iter().map(StoredHunk::restore).collect();
            file.binary_patch = owned(body.binary_patch);
            file.properties = owned(body.properties);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const MAIL: &str = "From: Ada Lind <ada at example.org>\nTo: bo@example.org\n\
        Date: Mon, 3 Jun 2024 09:00:00 +0200\nSubject: [PATCH v2 1/3] lamp: turn\n\
        Message-ID: <2@example.org>\nReferences: <1@example.org>\n\nSlowly.\n---\nUntested.\n\n\
        diff --git a/a.c b/b.c\nsimilarity index 90%\nrename from a.c\nrename to b.c\n\
        index 0123abc..4567def 100644\n--- a/a.c\n+++ b/b.c\n@@ -1 +1 @@ turn()\n-a\n+b\n";

    fn sample() -> Record {
        let mut record = hunkmail_parse::parse_mail(MAIL.as_bytes())
            .unwrap()
            .remove(0);
        record.sources.clear();
        record.at_mask = Some(" at ".into());
        record
    }

    #[test]
    fn a_head_lacks_only_what_the_body_restores() {
        let content = StoredContent::of(&sample()).unwrap();
        let mut record = restore_head(&content.head).unwrap();
        assert_eq!((&*record.message, record.files[0].hunks.len()), ("", 0));
        assert_eq!(record.line_counts(), (1, 1));
        restore_body(&content.body, &mut record).unwrap();
        assert_eq!(format!("{record:#?}"), format!("{:#?}", sample()));
    }

    #[test]
    fn cut_content_is_an_error() {
        let StoredContent { head, body } = StoredContent::of(&sample()).unwrap();
        assert!(restore_head(&head[..head.len() / 2]).is_err());
        assert!(restore_body(&body[..body.len() - 1], &mut sample()).is_err());
    }
}
