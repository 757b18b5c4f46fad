//! public-inbox: `manifest.js.gz` names its git repositories, and a POST to a search exports the hits.

use std::collections::BTreeMap;
use std::io::Read;

use serde::Deserialize;
use ureq::http::Method;
use url::Url;

use super::{Item, Volume};
use crate::{Client, Error, Month, Report, Result};

const MAX_MANIFEST_BYTES: u64 = 16 << 20;

#[derive(Deserialize)]
struct Entry {
    fingerprint: Option<String>,
}

/// `None` if the page is not one public-inbox.
pub fn items(
    client: &Client,
    page: &Url,
    since: Option<Month>,
    report: &mut Report,
) -> Result<Option<Vec<Item>>> {
    let base = format!(
        "{}/",
        page[..url::Position::AfterPath].trim_end_matches('/')
    );
    let below = |path: &str| {
        Url::parse(&format!("{base}{path}"))
            .map_err(|error| Error::BadUrl(base.clone(), error.to_string()))
    };
    let packed = match client.page(&below("manifest.js.gz")?, |_| true, report) {
        Err(error) if !error.is_passing() => return Ok(None),
        answer => answer?.1,
    };
    let manifest =
        serde_json::from_reader(flate2::read::GzDecoder::new(&packed[..]).take(MAX_MANIFEST_BYTES));
    let manifest: BTreeMap<String, Entry> = manifest.unwrap_or_default();
    let mut inboxes: Vec<_> = manifest
        .keys()
        .map(|key| {
            key.rsplit_once("/git/")
                .map_or(key.as_str(), |(inbox, _)| inbox)
        })
        .collect();
    inboxes.dedup();
    if inboxes.len() != 1 {
        return Ok(None);
    }
    // A repository holds years of mail, so only a search can begin at a month.
    let search = |month: Month| {
        let (start, end) = (
            month.first_day().format("%Y%m%d"),
            month.next().first_day().format("%Y%m%d"),
        );
        let url = below(&format!("?x=m&q=dt:{start}000000..{end}000000"))?;
        Ok(Item::Volume(Volume {
            method: Method::POST,
            ..Volume::monthly(month, "mbox.gz", url)
        }))
    };
    // Only the epoch's number is taken from the server.
    let repository = |(key, entry): (String, Entry)| {
        let epoch = key
            .rsplit_once("/git/")
            .and_then(|(_, name)| name.strip_suffix(".git")?.parse::<u32>().ok());
        let (name, path) = epoch.map_or(("inbox.git".into(), String::new()), |epoch| {
            (format!("inbox/git/{epoch}.git"), format!("git/{epoch}.git"))
        });
        Ok(Item::Repository {
            name,
            url: below(&path)?,
            fingerprint: entry.fingerprint,
        })
    };
    match since {
        Some(since) => since
            .until_now()
            .map(search)
            .collect::<Result<_>>()
            .map(Some),
        None => manifest
            .into_iter()
            .map(repository)
            .collect::<Result<_>>()
            .map(Some),
    }
}
