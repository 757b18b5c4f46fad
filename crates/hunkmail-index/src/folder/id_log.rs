//! The id log: which mail each id was given to, kept under `data/` so that it outlives the index.
//!
//! Each derivation version has a file. That of the program's own version only grows. The notes in
//! the others wait until their mail is read again, and then become aliases. A note holds nothing
//! but hashes. It has a fixed size and its own checksum, so damage costs only the notes that it hits.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, BufReader, ErrorKind, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use hunkmail_parse::{Id, Record};
use hunkmail_platform::FileExt;
use xxhash_rust::xxh3::xxh3_64;

use crate::disk::files;
use crate::error::{AtPath, Result};
use crate::stored::entry::MailDigest;

/// It is there unless a release that kept no log may have given out ids that the log lacks.
const COMPLETE_FILE: &str = "complete";
const NOTE_BYTES: usize = 44;
const CHECKED_BYTES: usize = 40;

/// What is known of an id's record without the parser that made it. What is unknown is zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct IdNote {
    pub id: Id,
    /// Of the raw mail.
    pub digest: u64,
    /// Of the Message-ID and the date together, since different mails can share a Message-ID.
    pub headers: u64,
    // These tell the records of one mail apart.
    revision: u32,
    title: u32,
    first_path: u32,
    position: u32,
}

/// Zero stays free for what is unknown.
fn hash(bytes: impl AsRef<[u8]>) -> u64 {
    xxh3_64(bytes.as_ref()) | 1
}

impl IdNote {
    /// `head` is `None` for a record that damage has made unreadable.
    pub fn new(id: Id, digest: Option<MailDigest>, head: Option<&Record>) -> IdNote {
        let mut note = IdNote {
            id,
            digest: digest.map_or(0, |digest| u64::from_le_bytes(digest.0)),
            headers: 0,
            revision: 0,
            title: 0,
            first_path: 0,
            position: 0,
        };
        let Some(head) = head else { return note };
        if let Some(message_id) = &head.message_id {
            let seconds = head.sent.map_or(0, |sent| sent.timestamp());
            note.headers = hash([message_id.as_bytes(), &seconds.to_le_bytes()].concat());
        }
        if let Some(revision) = &head.revision {
            note.revision = hash(revision.to_string()) as u32;
        }
        if let Some(file) = head.files.first() {
            note.first_path = hash(&file.path) as u32;
        }
        note.title = hash(head.title.as_deref().unwrap_or_default()) as u32;
        note.position = head.push_position.map_or(0, |place| place.wrapping_add(1));
        note
    }

    /// Whether the note can tell its record from the others of its mail.
    pub fn knows_its_record(&self) -> bool {
        self.title != 0
    }

    /// Whether nothing in the notes tells the two records apart.
    pub fn is_alike(&self, new: &IdNote) -> bool {
        (self.revision, self.title, self.first_path) == (new.revision, new.title, new.first_path)
    }

    /// How well one of a mail's records answers to this old one. The greater, the better.
    pub fn closeness(&self, new: &IdNote) -> [bool; 4] {
        [
            self.revision != 0 && self.revision == new.revision,
            self.title == new.title,
            self.first_path != 0 && self.first_path == new.first_path,
            self.position == new.position,
        ]
    }

    fn write(&self, bytes: &mut Vec<u8>) {
        let start = bytes.len();
        for long in [self.id.0, self.digest, self.headers] {
            bytes.extend(long.to_le_bytes());
        }
        for short in [self.revision, self.title, self.first_path, self.position] {
            bytes.extend(short.to_le_bytes());
        }
        let checksum = hash(&bytes[start..]) as u32;
        bytes.extend(checksum.to_le_bytes());
    }

    /// `None` if it is damaged.
    fn read(bytes: &[u8; NOTE_BYTES]) -> Option<IdNote> {
        let long = |place: usize| u64::from_le_bytes(bytes.as_chunks().0[place]);
        let short = |place: usize| u32::from_le_bytes(bytes.as_chunks().0[place]);
        if short(10) != hash(&bytes[..CHECKED_BYTES]) as u32 {
            return None;
        }
        Some(IdNote {
            id: Id(long(0)),
            digest: long(1),
            headers: long(2),
            revision: short(6),
            title: short(7),
            first_path: short(8),
            position: short(9),
        })
    }
}

/// Only the archive's writer may change it.
pub struct IdLog {
    folder: PathBuf,
    /// By derivation version.
    unsaved: BTreeMap<u32, Vec<IdNote>>,
}

impl IdLog {
    pub fn in_folder(folder: &Path) -> IdLog {
        IdLog {
            folder: folder.into(),
            unsaved: BTreeMap::new(),
        }
    }

    /// Whether it has every id that the archive has given out.
    pub fn is_complete(&self) -> bool {
        self.folder.join(COMPLETE_FILE).exists()
    }

    pub fn mark_complete(&self) -> Result<()> {
        if !self.is_complete() {
            fs::create_dir_all(&self.folder).at(&self.folder)?;
            File::create(self.folder.join(COMPLETE_FILE)).at(&self.folder)?;
        }
        Ok(())
    }

    fn path(&self, version: u32) -> PathBuf {
        self.folder.join(version.to_string())
    }

    /// The derivation versions that have a file.
    pub fn versions(&self) -> Vec<u32> {
        let mut versions = Vec::new();
        for path in files::entries(&self.folder, "") {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            versions.extend(name.parse::<u32>());
        }
        versions
    }

    /// How many notes the version's file has, the damaged ones too.
    pub fn count(&self, version: u32) -> u64 {
        let bytes = self.path(version).metadata().map_or(0, |file| file.len());
        bytes / NOTE_BYTES as u64
    }

    pub fn add(&mut self, version: u32, note: IdNote) {
        self.unsaved.entry(version).or_default().push(note);
    }

    /// Appends what was added, durably.
    pub fn save(&mut self) -> Result<()> {
        for (version, notes) in std::mem::take(&mut self.unsaved) {
            fs::create_dir_all(&self.folder).at(&self.folder)?;
            let path = self.path(version);
            // This overwrites the half of a note that a failed write may have left.
            let end = self.count(version) * NOTE_BYTES as u64;
            append(&path, end, &encode(&notes)).at(&path)?;
            if end == 0 {
                files::sync_folder(&self.folder).at(&self.folder)?;
            }
        }
        Ok(())
    }

    /// The version's saved notes that are whole, without the first so many.
    pub fn read(&self, version: u32, skipped: u64) -> Result<Vec<IdNote>> {
        let path = self.path(version);
        match read_notes(&path, skipped) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(Vec::new()),
            notes => notes.at(&path),
        }
    }

    /// Drops the version's notes that are damaged or there twice.
    pub fn tidy(&self, version: u32) -> Result<()> {
        self.replace(version, self.read(version, 0)?)
    }

    /// Leaves only these notes in the version's file, each once.
    pub fn replace(&self, version: u32, mut notes: Vec<IdNote>) -> Result<()> {
        notes.sort_unstable();
        notes.dedup();
        let path = self.path(version);
        if notes.len() as u64 == self.count(version) {
            Ok(())
        } else if notes.is_empty() {
            fs::remove_file(&path).at(&path)
        } else {
            files::replace(&path, &encode(&notes)).at(&path)
        }
    }
}

fn encode(notes: &[IdNote]) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(notes.len() * NOTE_BYTES);
    for note in notes {
        note.write(&mut bytes);
    }
    bytes
}

fn append(path: &Path, end: u64, bytes: &[u8]) -> io::Result<()> {
    let mut options = File::options();
    let file = options
        .write(true)
        .create(true)
        .truncate(false)
        .open(path)?;
    file.write_all_at(bytes, end)?;
    file.sync_data()
}

fn read_notes(path: &Path, skipped: u64) -> io::Result<Vec<IdNote>> {
    let mut file = BufReader::new(File::open(path)?);
    file.seek(SeekFrom::Start(skipped * NOTE_BYTES as u64))?;
    let mut notes = Vec::new();
    let mut bytes = [0; NOTE_BYTES];
    loop {
        match file.read_exact(&mut bytes) {
            Ok(()) => notes.extend(IdNote::read(&bytes)),
            Err(error) if error.kind() == ErrorKind::UnexpectedEof => return Ok(notes),
            Err(error) => return Err(error),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::{Id, IdLog, IdNote, NOTE_BYTES, Record};

    #[test]
    fn a_flipped_bit_and_a_torn_end_cost_only_their_own_notes() {
        let folder = tempfile::tempdir().unwrap();
        let mut log = IdLog::in_folder(folder.path());
        let notes = [0, 1, 2, 3].map(|id| IdNote::new(Id(id), None, Some(&Record::default())));
        for note in &notes[..3] {
            log.add(7, *note);
        }
        log.save().unwrap();

        let path = folder.path().join("7");
        let mut bytes = std::fs::read(&path).unwrap();
        bytes[5] ^= 1;
        std::fs::write(&path, &bytes[..3 * NOTE_BYTES - 1]).unwrap();
        log.add(7, notes[3]);
        log.save().unwrap();
        assert_eq!(log.read(7, 0).unwrap(), [notes[1], notes[3]]);
        assert_eq!(log.read(7, 2).unwrap(), [notes[3]]);
    }
}
