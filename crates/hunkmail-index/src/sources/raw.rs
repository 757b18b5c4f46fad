//! Fetches mails back from their sources, byte for byte.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use hunkmail_parse::{Id, Record, Source, parse_mail_at};
use hunkmail_sources::{Error as SourceError, GitInput, Place, RawMail, read_file};

use super::survey::not_readable_again;
use crate::derivation::DERIVATION_VERSION;
use crate::embedded::EmbeddedIndex;
use crate::error::{Error, Result};
use crate::old::same_mail::may_be_same_mail;
use crate::stored::entry::MailDigest;

struct LocatedCopy {
    source: Source,
    digest: Option<MailDigest>,
    derivation: u32,
}

/// One record's copy in one file.
struct WantedCopy<'a> {
    /// The record's position in the request.
    position: usize,
    copy: &'a LocatedCopy,
    place: Place,
}

impl EmbeddedIndex {
    /// The mail of each record, from the first of its sources that still has it. Records of one
    /// file are fetched in one pass, since a compressed file cannot be entered midway.
    pub fn raw_mails(&self, records: &[Record]) -> Vec<Result<Vec<u8>>> {
        let mut mails = Vec::new();
        let mut copies = Vec::new();
        for record in records {
            match self.copies_of(record.id) {
                Ok(own) => {
                    mails.push(Err(Error::SourceUnavailable(format!("of {}", record.id))));
                    copies.push(own);
                }
                Err(error) => {
                    mails.push(Err(error));
                    copies.push(Vec::new());
                }
            }
        }
        for choice in 0..copies.iter().map(Vec::len).max().unwrap_or(0) {
            let mut by_file: BTreeMap<PathBuf, Vec<WantedCopy>> = BTreeMap::new();
            for (position, own) in copies.iter().enumerate() {
                if let (Err(_), Some(copy)) = (&mails[position], own.get(choice)) {
                    let wanted = self.wanted(position, copy);
                    let path = wanted.place.path.clone();
                    by_file.entry(path).or_default().push(wanted);
                }
            }
            for (path, wanted) in by_file {
                fetch(&path, &wanted, records, &mut mails);
            }
        }
        mails
    }

    /// The primary copy and those that say the same come first, then the order of their sources.
    fn copies_of(&self, id: Id) -> Result<Vec<LocatedCopy>> {
        let row = self.row_of(id)?.ok_or(Error::Elsewhere(id))?;
        let mut loader = self.snapshot.loader();
        let entry = loader.entry(row)?.clone();
        let primary = entry.primary_copy().map(|copy| copy.content);
        let mut ranked = Vec::new();
        for copy in &entry.copies {
            let located = LocatedCopy {
                source: loader.source(copy)?,
                digest: copy.digest,
                derivation: copy.derivation,
            };
            ranked.push((Some(copy.content) != primary, located));
        }
        ranked.sort_by_cached_key(|(differs, copy)| (*differs, copy.source.clone()));
        Ok(ranked.into_iter().map(|(_, copy)| copy).collect())
    }

    fn wanted<'a>(&self, position: usize, copy: &'a LocatedCopy) -> WantedCopy<'a> {
        let place = Place {
            path: self.archive.root().join(&copy.source.path),
            member: copy.source.member.clone(),
            offset: copy.source.offset,
        };
        WantedCopy {
            position,
            copy,
            place,
        }
    }
}

fn fetch(path: &Path, wanted: &[WantedCopy], records: &[Record], mails: &mut [Result<Vec<u8>>]) {
    let mut found = HashMap::new();
    let read = read_mails(path, wanted, &mut found);
    for one in wanted {
        mails[one.position] = match (found.get(&one.place), &read) {
            (Some(bytes), _) if is_mail_of(bytes, one.copy, &records[one.position]) => {
                Ok(bytes.clone())
            }
            (None, Err(error)) => Err(Error::SourceUnavailable(error.to_string())),
            _ => Err(Error::SourceChanged(path.into())),
        };
    }
}

fn read_mails(
    path: &Path,
    wanted: &[WantedCopy],
    found: &mut HashMap<Place, Vec<u8>>,
) -> Result<(), SourceError> {
    if let Some(error) = not_readable_again(path) {
        return Err(error);
    }
    let places: HashSet<_> = wanted.iter().map(|one| &one.place).collect();
    let mut keep = |mail: Result<RawMail, SourceError>| {
        if let Ok(mail) = mail
            && places.contains(&mail.place)
        {
            found.insert(mail.place, mail.bytes);
        }
        if found.len() == places.len() {
            return ControlFlow::Break(());
        }
        ControlFlow::Continue(())
    };
    let Some(inbox) = GitInput::open(path)? else {
        let first = places.iter().map(|place| place.offset).min();
        return read_file(path, first.unwrap_or(0), &mut keep).map(drop);
    };
    let blobs: Vec<_> = wanted
        .iter()
        .flat_map(|one| one.place.member.clone())
        .collect();
    let missing = inbox.read(&blobs, &mut keep)?;
    SourceError::missing_blobs(path, &missing).map_or(Ok(()), Err)
}

/// Whether the bytes at the copy's place are still the record's mail.
fn is_mail_of(bytes: &[u8], copy: &LocatedCopy, record: &Record) -> bool {
    if copy.digest == Some(MailDigest::of(bytes)) {
        return true;
    }
    // A mail client may have added a header. An earlier parser may have given another id, and then
    // only the headers tell. The first mail of a file cannot have been shifted.
    let Ok(parsed) = parse_mail_at(bytes, &copy.source) else {
        return false;
    };
    let is_stale = copy.digest.is_none() || copy.derivation < DERIVATION_VERSION;
    let is_first = copy.source.offset == 0;
    parsed.iter().any(|now| {
        now.id == record.id
            || (copy.source.web_page && now.sent.is_some())
            || (is_stale && may_be_same_mail(record, now, is_first))
    })
}
