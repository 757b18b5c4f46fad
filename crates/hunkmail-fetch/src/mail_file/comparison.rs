//! Which of our mails a download lacks, and whether it has any that we lack.
//!
//! Bytes settle most of it. But HyperKitty draws new MIME boundaries for each export, and any
//! archiver may change its headers, so mails whose bytes differ are compared by their records.

use std::collections::{HashMap, HashSet, VecDeque};
use std::ops::ControlFlow;
use std::path::Path;

use hunkmail_parse::{Source, parse_mail_at};
use hunkmail_sources::{Cause, RawMail, Sink, read_file};

use crate::error::{Error, Result};

/// A download is cut at its end, so only the last unmatched mails of a file may be cut.
const MAX_CUT_MAILS: usize = 16;

/// Stands for a mail's bytes, or for what they say.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct MailHash(pub u64);

/// One of our mails, which may be only the start of one in the download.
struct CutMail {
    length: usize,
    bytes: MailHash,
    meaning: MailHash,
}

impl CutMail {
    fn begins(&self, mail: &RawMail) -> bool {
        let is_whole = mail.bytes.ends_with(b"\n\n") || mail.bytes.ends_with(b"\n\r\n");
        let start = mail.bytes.trim_ascii().get(..self.length);
        is_whole && start.is_some_and(|start| MailHash::from(blake3::hash(start)) == self.bytes)
    }
}

pub struct MailComparison {
    /// By their bytes: our mails that the download lacks.
    pub lacking: HashSet<MailHash>,
    pub has_new_mail: bool,
    pub shares_mail: bool,
}

impl MailComparison {
    pub fn of_equals() -> MailComparison {
        MailComparison {
            lacking: HashSet::new(),
            has_new_mail: false,
            shares_mail: true,
        }
    }

    pub fn of(download: &Path, ours: &Path) -> Result<MailComparison> {
        let mut theirs = HashSet::new();
        for_each_mail(download, |mail| {
            theirs.insert(MailHash::of_bytes(mail));
        })?;

        let mut new = theirs.clone();
        let mut unmatched: HashMap<MailHash, Vec<MailHash>> = HashMap::new();
        let mut cut_mails = VecDeque::new();
        for_each_mail(ours, |mail| {
            let digest = MailHash::of_bytes(mail);
            new.remove(&digest);
            if !theirs.contains(&digest) {
                let meaning = MailHash::of_meaning(mail);
                unmatched.entry(meaning).or_default().push(digest);
                cut_mails.truncate(MAX_CUT_MAILS - 1);
                cut_mails.push_front(CutMail {
                    length: mail.bytes.trim_ascii().len(),
                    bytes: digest,
                    meaning,
                });
            }
        })?;

        let mut matched = HashSet::new();
        if !unmatched.is_empty() && !new.is_empty() {
            for_each_mail(download, |mail| {
                let digest = MailHash::of_bytes(mail);
                if !new.contains(&digest) {
                    return;
                }
                let meaning = MailHash::of_meaning(mail);
                if unmatched.contains_key(&meaning) {
                    matched.insert(meaning);
                    new.remove(&digest);
                } else if let Some(cut) = cut_mails.iter().find(|cut| cut.begins(mail)) {
                    matched.insert(cut.meaning);
                }
            })?;
        }
        unmatched.retain(|meaning, _| !matched.contains(meaning));
        Ok(MailComparison {
            lacking: unmatched.into_values().flatten().collect(),
            has_new_mail: !new.is_empty(),
            shares_mail: new.len() < theirs.len() || !matched.is_empty(),
        })
    }

    pub fn lacks(&self, mail: &RawMail) -> bool {
        self.lacking.contains(&MailHash::of_bytes(mail))
    }
}

impl MailHash {
    fn of_bytes(mail: &RawMail) -> MailHash {
        MailHash::from(blake3::hash(mail.bytes.trim_ascii()))
    }

    /// An id alone would not do: it leaves out a patch's context, where a copy may be cut.
    fn of_meaning(mail: &RawMail) -> MailHash {
        let records = match parse_mail_at(&mail.bytes, &Source::default()) {
            Ok(records) if !records.is_empty() => records,
            _ => return MailHash::of_bytes(mail),
        };
        let mut hasher = blake3::Hasher::new();
        for record in &records {
            hasher.update(record.id.to_string().as_bytes());
            hasher.update(record.message.trim().as_bytes());
            hasher.update(record.notes.trim().as_bytes());
            for hunk in record.files.iter().flat_map(|file| &file.hunks) {
                hasher.update(hunk.text.as_bytes());
            }
        }
        MailHash::from(hasher.finalize())
    }

    fn from(hash: blake3::Hash) -> MailHash {
        let start = std::array::from_fn(|index| hash.as_bytes()[index]);
        MailHash(u64::from_le_bytes(start))
    }
}

pub fn for_each_mail(path: &Path, mut each: impl FnMut(&RawMail)) -> Result<()> {
    read_what_is_left(path, &mut |mail| {
        if let Ok(mail) = mail
            && !mail.bytes.trim_ascii().is_empty()
        {
            each(&mail);
        }
        ControlFlow::Continue(())
    })
}

/// Damage is no error, since a download is what mends it.
pub fn read_what_is_left(path: &Path, sink: &mut Sink) -> Result<()> {
    match read_file(path, 0, sink).map_err(|error| error.cause) {
        Err(Cause::Io(cause)) if cause.raw_os_error().is_some() => Err(Error::at(path)(cause)),
        _ => Ok(()),
    }
}
