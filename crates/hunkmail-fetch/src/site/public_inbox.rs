//! public-inbox: `manifest.js.gz` names its git repositories, and a POST to a search exports the
//! hits.

use std::collections::{BTreeMap, BTreeSet};
use std::io::Read;

use flate2::read::GzDecoder;
use serde::Deserialize;
use ureq::http::Method;
use url::{Position, Url};

use crate::error::{Error, Result};
use crate::event::Report;
use crate::http::{Client, Extent};
use crate::item::{Item, Repository, Volume};
use crate::month::Month;

const MAX_MANIFEST_BYTES: u64 = 16 << 20;

/// One list on a public-inbox site.
pub struct Inbox {
    /// The inbox's URL, with a final slash.
    base: String,
    manifest: Manifest,
}

/// By each repository's path on the server: `/lamp/git/0.git`, or `/lamp` if there are no epochs.
type Manifest = BTreeMap<String, ManifestEntry>;

#[derive(Deserialize)]
struct ManifestEntry {
    fingerprint: Option<String>,
}

impl Inbox {
    /// `None` if the page is not that of one inbox.
    pub fn at(client: &Client, page: &Url, report: &mut Report) -> Result<Option<Inbox>> {
        let base = format!("{}/", page[..Position::AfterPath].trim_end_matches('/'));
        let manifest_url = below(&base, "manifest.js.gz")?;
        let packed = match client.page(&manifest_url, Extent::Whole, report) {
            Ok(answer) => answer.bytes,
            Err(error) if error.is_passing() => return Err(error),
            Err(_) => return Ok(None),
        };
        let json = GzDecoder::new(packed.as_slice()).take(MAX_MANIFEST_BYTES);
        let Ok(manifest) = serde_json::from_reader::<_, Manifest>(json) else {
            return Ok(None);
        };
        // A site's front page has a manifest too, of all its inboxes.
        let inboxes: BTreeSet<_> = manifest.keys().map(|path| inbox_of(path)).collect();
        if inboxes.len() != 1 {
            return Ok(None);
        }
        Ok(Some(Inbox { base, manifest }))
    }

    pub fn monthly_searches(&self, since: Month) -> Result<Vec<Item>> {
        let mut items = Vec::new();
        for month in since.until_now() {
            let start = month.first_day().format("%Y%m%d000000");
            let end = month.next().first_day().format("%Y%m%d000000");
            let url = below(&self.base, &format!("?x=m&q=dt:{start}..{end}"))?;
            items.push(Item::Volume(Volume {
                method: Method::POST,
                ..Volume::monthly(month, "mbox.gz", url)
            }));
        }
        Ok(items)
    }

    pub fn repositories(&self) -> Result<Vec<Item>> {
        let mut items = Vec::new();
        for (path, entry) in &self.manifest {
            let fingerprint = entry.fingerprint.clone();
            // Only the epoch's number is taken from the server.
            let repository = match epoch_of(path) {
                Some(epoch) => Repository {
                    name: format!("inbox/git/{epoch}.git"),
                    url: below(&self.base, &format!("git/{epoch}.git"))?,
                    fingerprint,
                },
                None => Repository {
                    name: "inbox.git".into(),
                    url: below(&self.base, "")?,
                    fingerprint,
                },
            };
            items.push(Item::Repository(repository));
        }
        Ok(items)
    }
}

fn below(base: &str, path: &str) -> Result<Url> {
    Url::parse(&format!("{base}{path}")).map_err(|error| Error::bad_url(base, error))
}

fn inbox_of(repository_path: &str) -> &str {
    match repository_path.rsplit_once("/git/") {
        Some((inbox, _)) => inbox,
        None => repository_path,
    }
}

fn epoch_of(repository_path: &str) -> Option<u32> {
    let (_, name) = repository_path.rsplit_once("/git/")?;
    name.strip_suffix(".git")?.parse().ok()
}
