//! Fetches mails back from their sources, byte for byte.

use std::collections::{BTreeMap, HashMap};
use std::ops::ControlFlow;

use hunkmail_parse::{Record, Source};
use hunkmail_sources::{Inbox, RawMail, read_file};

use crate::Index;
use crate::error::{Error, Result};

impl Index {
    /// The mail of each record, from the first of its sources that still has it.
    /// Records of one file are fetched in one pass, since a compressed file cannot be entered midway.
    pub fn raw_mails(&self, records: &[Record]) -> Vec<Result<Vec<u8>>> {
        let mut mails: Vec<Result<Vec<u8>>> = records
            .iter()
            .map(|record| Err(Error::SourceUnavailable(format!("of {}", record.id))))
            .collect();
        for choice in 0..records
            .iter()
            .map(|record| record.sources.len())
            .max()
            .unwrap_or(0)
        {
            let mut by_file: BTreeMap<_, Vec<_>> = BTreeMap::new();
            for (at, record) in records
                .iter()
                .enumerate()
                .filter(|(at, _)| mails[*at].is_err())
            {
                record
                    .sources
                    .get(choice)
                    .into_iter()
                    .for_each(|source| by_file.entry(&source.path).or_default().push((at, source)));
            }
            for (path, wanted) in by_file {
                let path = self.archive.root().join(path);
                let found = read_mails(
                    &path,
                    &wanted.iter().map(|(_, source)| *source).collect::<Vec<_>>(),
                );
                for (at, source) in wanted {
                    let is_same = |mail: &&RawMail| {
                        crate::problem::records_of(mail).is_ok_and(|parsed| {
                            parsed.iter().any(|record| {
                                record.id == records[at].id
                                    || (source.web_page && record.sent.is_some())
                            })
                        })
                    };
                    mails[at] = match &found {
                        Ok(found) => found
                            .get(&(source.member.clone(), source.offset))
                            .filter(is_same)
                            .map(|mail| mail.bytes.clone())
                            .ok_or(Error::SourceChanged(path.clone())),
                        Err(error) => Err(Error::SourceUnavailable(error.to_string())),
                    };
                }
            }
        }
        mails
    }
}

type Found = HashMap<(Option<String>, u64), RawMail>;

fn read_mails(
    path: &std::path::Path,
    sources: &[&Source],
) -> Result<Found, hunkmail_sources::Error> {
    let wanted: std::collections::HashSet<_> = sources
        .iter()
        .map(|source| (source.member.clone(), source.offset))
        .collect();
    let mut found = Found::new();
    let mut keep = |mail: Result<RawMail, _>| {
        let placed = mail
            .ok()
            .map(|mail| ((mail.place.member.clone(), mail.place.offset), mail));
        found.extend(placed.filter(|(place, _)| wanted.contains(place)));
        if found.len() == wanted.len() {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    };
    if let Some(inbox) = Inbox::open(path) {
        inbox.read(
            &sources
                .iter()
                .filter_map(|source| source.member.clone())
                .collect::<Vec<_>>(),
            &mut keep,
        )?;
    } else {
        read_file(
            path,
            sources
                .iter()
                .map(|source| source.offset)
                .min()
                .unwrap_or(0),
            &mut keep,
        )?;
    }
    Ok(found)
}
