//! Format 1's pack: for each record a header, its head as it is, and its body compressed.

use std::fs::File as DiskFile;
use std::path::{Path, PathBuf};

use hunkmail_engine::Detail;
use hunkmail_engine::stored::packing::unpack;
use hunkmail_engine::stored::values::{StoredDate, StoredHunk, StoredPerson, StoredSeries};
use hunkmail_parse::{File, Id, Kind, Record, Revision, Source, Status, Warning};
use hunkmail_platform::FileExt;
use hunkmail_platform::StoredPath;
use serde::Deserialize;
use xxhash_rust::xxh3::xxh3_64;

use crate::error::{AtPath, Result, damaged};

pub struct Format1Pack {
    file: DiskFile,
    path: PathBuf,
}

/// Six numbers: the lengths of the head, the stored body and the unpacked body, then the checksums
/// of the head, the body and the five numbers before.
type RecordHeader = [[u8; 4]; 6];

impl Format1Pack {
    pub fn open(generation: &Path) -> Result<Format1Pack> {
        let path = generation.join("records");
        let file = DiskFile::open(&path).in_index(&path)?;
        Ok(Format1Pack { file, path })
    }

    pub fn length(&self) -> Result<u64> {
        Ok(self.file.metadata().at(&self.path)?.len())
    }

    fn header(&self, offset: u64) -> Result<[u32; 6]> {
        let mut header = RecordHeader::default();
        let read = self.file.read_exact_at(header.as_flattened_mut(), offset);
        read.in_index(&self.path)?;
        self.verify(header[..5].as_flattened(), u32::from_le_bytes(header[5]))?;
        Ok(header.map(u32::from_le_bytes))
    }

    /// The offset of the record after this one.
    pub fn end_of(&self, offset: u64) -> Result<u64> {
        let [head_bytes, body_bytes, ..] = self.header(offset)?.map(u64::from);
        Ok(offset + size_of::<RecordHeader>() as u64 + head_bytes + body_bytes)
    }

    pub fn read(&self, offset: u64, detail: Detail) -> Result<Record> {
        let [head_bytes, body_bytes, _, head_sum, body_sum, _] = self.header(offset)?;
        let head_offset = offset + size_of::<RecordHeader>() as u64;
        let head = self.part(head_offset, head_bytes, head_sum)?;
        let head: Format1Head = postcard::from_bytes(&head).map_err(damaged)?;
        let mut record = head.restore();
        if detail == Detail::Whole {
            let packed = self.part(head_offset + u64::from(head_bytes), body_bytes, body_sum)?;
            let mut plain = Vec::new();
            unpack(&packed, &mut plain)?;
            let body: Format1Body = postcard::from_bytes(&plain).map_err(damaged)?;
            body.restore(&mut record);
        }
        Ok(record)
    }

    fn part(&self, offset: u64, length: u32, checksum: u32) -> Result<Vec<u8>> {
        let mut bytes = vec![0; length as usize];
        let read = self.file.read_exact_at(&mut bytes, offset);
        read.in_index(&self.path)?;
        self.verify(&bytes, checksum)?;
        Ok(bytes)
    }

    fn verify(&self, bytes: &[u8], checksum: u32) -> Result<()> {
        if xxh3_64(bytes) as u32 != checksum {
            let path = self.path.display();
            return Err(damaged(format!("{path}: a checksum does not match")));
        }
        Ok(())
    }
}

/// The fields that begin with `_` were written empty, since the body has them.
#[derive(Deserialize)]
struct Format1Head<'a> {
    id: u64,
    kind: Kind,
    dialect: String,
    subject: Option<String>,
    title: Option<String>,
    _message: &'a str,
    _notes: &'a str,
    author: StoredPerson<'a>,
    committer: StoredPerson<'a>,
    sender: StoredPerson<'a>,
    date: Option<StoredDate>,
    committed: Option<StoredDate>,
    sent: Option<StoredDate>,
    revision: Option<Revision>,
    svn_revision: Option<u64>,
    parents: Vec<String>,
    push_position: Option<u32>,
    series: Option<StoredSeries>,
    project: Option<String>,
    list: Option<String>,
    url: Option<String>,
    message_id: Option<String>,
    in_reply_to: Option<String>,
    _references: Vec<&'a str>,
    _to: &'a str,
    _cc: &'a str,
    files: Vec<Format1FileHead<'a>>,
    warnings: Vec<Warning>,
    sources: Vec<StoredSource>,
}

impl Format1Head<'_> {
    fn restore(self) -> Record {
        let mut record = Record::default();
        record.id = Id(self.id);
        record.kind = self.kind;
        record.dialect = self.dialect;
        record.subject = self.subject;
        record.title = self.title;
        record.author = self.author.restore();
        record.committer = self.committer.restore();
        record.sender = self.sender.restore();
        record.date = self.date.and_then(StoredDate::restore);
        record.committed = self.committed.and_then(StoredDate::restore);
        record.sent = self.sent.and_then(StoredDate::restore);
        record.revision = self.revision;
        record.svn_revision = self.svn_revision;
        record.parents = self.parents;
        record.push_position = self.push_position;
        record.series = self.series.map(StoredSeries::restore);
        record.project = self.project;
        record.list = self.list;
        record.url = self.url;
        record.message_id = self.message_id;
        record.in_reply_to = self.in_reply_to;
        record.files = self
            .files
            .into_iter()
            .map(Format1FileHead::restore)
            .collect();
        record.warnings = self.warnings;
        record.sources = self
            .sources
            .into_iter()
            .map(StoredSource::restore)
            .collect();
        record
    }
}

#[derive(Deserialize)]
struct Format1FileHead<'a> {
    path: String,
    old_path: Option<String>,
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
    old_blob: Option<String>,
    new_blob: Option<String>,
    similarity: Option<u8>,
    _binary_patch: Option<&'a str>,
    _properties: Option<&'a str>,
    _hunks: Vec<StoredHunk<'a>>,
}

impl Format1FileHead<'_> {
    fn restore(self) -> File {
        let mut file = File::default();
        file.path = self.path;
        file.old_path = self.old_path;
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
        file.old_blob = self.old_blob;
        file.new_blob = self.new_blob;
        file.similarity = self.similarity;
        file
    }
}

#[derive(Deserialize)]
struct StoredSource {
    web_page: bool,
    path: StoredPath,
    member: Option<String>,
    offset: u64,
    list: Option<String>,
}

impl StoredSource {
    fn restore(self) -> Source {
        let mut source = Source::default();
        source.web_page = self.web_page;
        source.path = self.path.0;
        source.member = self.member;
        source.offset = self.offset;
        source.list = self.list;
        source
    }
}

#[derive(Deserialize)]
struct Format1Body<'a> {
    message: String,
    notes: String,
    to: String,
    cc: String,
    references: Vec<String>,
    #[serde(borrow)]
    files: Vec<Format1FileBody<'a>>,
}

#[derive(Deserialize)]
struct Format1FileBody<'a> {
    #[serde(borrow)]
    hunks: Vec<StoredHunk<'a>>,
    binary_patch: Option<String>,
    properties: Option<String>,
}

impl Format1Body<'_> {
    fn restore(self, record: &mut Record) {
        record.message = self.message;
        record.notes = self.notes;
        record.to = self.to;
        record.cc = self.cc;
        record.references = self.references;
        for (file, body) in record.files.iter_mut().zip(self.files) {
            file.hunks = body.hunks.into_iter().map(StoredHunk::restore).collect();
            file.binary_patch = body.binary_patch;
            file.properties = body.properties;
        }
    }
}
