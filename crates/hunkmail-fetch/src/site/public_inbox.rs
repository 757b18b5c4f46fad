//! public-inbox: `manifest.js.gz` names its git repositories, `MESSAGE-ID/t.mbox.gz` exports a
//! thread, and a POST to a search exports the hits.

use std::collections::{BTreeMap, BTreeSet};
use std::io::Read;

use flate2::read::GzDecoder;
use serde::Deserialize;
use url::Url;

use crate::error::{Error, Result};
use crate::folder::state::MirrorState;
use crate::listing::{Endpoint, Listing, MailFile, RemoteInbox, RemoteRepository};
use crate::month::Month;
use crate::net::page::{folder_above, join, segments};
use crate::net::{HttpClient, PageExtent};

const MAX_MANIFEST_BYTES: u64 = 16 << 20;
/// Every page of an inbox links this, below the inbox's own address.
const HELP_PAGE: &str = "_/text/help";
const THREAD_EXPORT: &str = "t.mbox.gz";
/// The index of all a site's lists.
const ALL_LISTS: &str = "all";

/// By each repository's path on the server: `/lamp/git/0.git`, or `/lamp` if there are no epochs.
type InboxManifest = BTreeMap<String, ManifestEntry>;

#[derive(Deserialize)]
struct ManifestEntry {
    fingerprint: Option<String>,
}

/// The inbox that a page is of, to judge by its links.
pub fn named_by(page: &Url, links: &[Url]) -> Option<Url> {
    for link in links {
        if let Some(inbox) = link.path().trim_end_matches('/').strip_suffix(HELP_PAGE)
            && page.path().starts_with(inbox)
        {
            return page.join(inbox).ok();
        }
    }
    None
}

/// The page as an inbox's address, if there is a manifest below it.
pub fn with_manifest(client: &HttpClient, page: &Url) -> Result<Option<Url>> {
    let parts = segments(page)
        .iter()
        .filter(|part| !part.is_empty())
        .count();
    let inbox = folder_above(page, parts);
    let Some(manifest) = manifest(client, &inbox)? else {
        return Ok(None);
    };
    // A site's front page has a manifest too, of the inboxes below it.
    if let Some(listed) = manifest.keys().next().map(|path| inbox_of(path))
        && !inbox.path().trim_end_matches('/').ends_with(listed)
    {
        let list = join(&inbox, &format!(".{listed}/"))?;
        let cause = format!("this is a site's front page; give one of its lists, such as {list}");
        return Err(Error::bad_url(page.as_str(), cause));
    }
    Ok(Some(inbox))
}

/// The export of the thread, for `MESSAGE-ID/T/` and the like. The page itself may be huge.
pub fn thread_export(url: &Url) -> Option<Url> {
    let (above, id) = match &segments(url)[..] {
        [above @ .., id, "T" | "t", ""] | [above @ .., id, "T" | "t" | "t.atom" | "raw"] => {
            (above.len(), *id)
        }
        _ => return None,
    };
    if !id.contains('@') && !id.contains("%40") {
        return None;
    }
    folder_above(url, above + 1).join(THREAD_EXPORT).ok()
}

/// The export of the thread, if the page is that of a mail in this inbox.
pub fn thread_below(inbox: &Url, page: &Url) -> Option<Url> {
    let (id, _) = page.path().strip_prefix(inbox.path())?.split_once('/')?;
    if id == "_" {
        return None;
    }
    inbox.join(&format!("./{id}/{THREAD_EXPORT}")).ok()
}

/// The inbox's address, unless the user asked for less than all of it.
pub fn whole(inbox: Url, page: &Url) -> Result<Url> {
    if parameter(page, "q").is_some() {
        return Err(no_search(page, &inbox));
    }
    Ok(inbox)
}

fn no_search(url: &Url, inbox: &Url) -> Error {
    let mut cause = format!("a search is {inbox}?q=WORDS");
    if !is_all_lists(inbox) {
        cause += &format!(", and the whole list is {inbox}");
    }
    Error::bad_url(url.as_str(), cause)
}

fn is_all_lists(inbox: &Url) -> bool {
    segments(inbox).ends_with(&[ALL_LISTS, ""])
}

/// The inbox, for the address of its feed.
pub fn inbox_of_feed(url: &Url) -> Option<Url> {
    let segments = segments(url);
    let above = segments.strip_suffix(&["new.atom"])?;
    Some(folder_above(url, above.len()))
}

/// The plain address of the search, if this is one in an inbox.
pub fn search_at(client: &HttpClient, url: &Url) -> Result<Option<Url>> {
    let Some(query) = parameter(url, "q") else {
        return Ok(None);
    };
    // The page of the hits would cost the server a search, and is "not found" without any.
    let mut front = url.clone();
    front.set_query(None);
    let Some(page) = client.page_if_there(&front, PageExtent::WholeIfMarkup)? else {
        return Ok(None);
    };
    let inbox = match named_by(&page.url, &page.links()) {
        Some(inbox) => Some(inbox),
        None => with_manifest(client, &page.url)?,
    };
    let Some(mut search) = inbox else {
        return Ok(None);
    };
    if thread_below(&search, &page.url).is_some() {
        return Ok(None);
    }
    // The server would export everything.
    if query.trim().is_empty() {
        return Err(no_search(url, &search));
    }
    search.query_pairs_mut().append_pair("q", &query);
    // The threads of the hits, whole.
    if parameter(url, "t").is_some_and(|value| value != "0") {
        search.query_pairs_mut().append_pair("t", "1");
    }
    Ok(Some(search))
}

pub fn search_file(search: &Url, since: Option<Month>) -> MailFile {
    let mut url = search.clone();
    url.set_query(Some("x=m"));
    for (name, mut value) in search.query_pairs() {
        if let (Some(since), "q") = (since, &*name) {
            value = format!("({value}) AND dt:{}..", start_of(since)).into();
        }
        url.query_pairs_mut().append_pair(&name, &value);
    }
    MailFile::new("search.mbox.gz", url, Endpoint::Search)
}

pub fn listing(client: &HttpClient, inbox: &Url, mirror: &MirrorState) -> Result<Listing> {
    if is_all_lists(inbox) && mirror.files.is_empty() {
        return Err(not_one_list(inbox));
    }
    let Some(manifest) = manifest(client, inbox)? else {
        return Err(Error::NoArchive(inbox.into()));
    };
    // An index of several inboxes has an empty manifest.
    let inboxes: BTreeSet<_> = manifest.keys().map(|path| inbox_of(path)).collect();
    if inboxes.len() != 1 {
        return Err(not_one_list(inbox));
    }
    // A repository holds years of mail, so only a search can begin at a month.
    match mirror.since {
        Some(since) => monthly_searches(inbox, since),
        None => remote(inbox, &manifest),
    }
}

fn not_one_list(url: &Url) -> Error {
    let site = url.join("..").map(String::from).unwrap_or_default();
    let cause = format!(
        "this is many lists, not one; give a list such as {site}NAME/, \
         a thread such as {url}MESSAGE-ID/T/ or a search such as {url}?q=WORDS"
    );
    Error::bad_url(url.as_str(), cause)
}

fn manifest(client: &HttpClient, inbox: &Url) -> Result<Option<InboxManifest>> {
    let url = join(inbox, "manifest.js.gz")?;
    let Some(packed) = client.page_if_there(&url, PageExtent::Whole)? else {
        return Ok(None);
    };
    let json = GzDecoder::new(packed.bytes.as_slice()).take(MAX_MANIFEST_BYTES);
    Ok(serde_json::from_reader(json).ok())
}

fn monthly_searches(inbox: &Url, since: Month) -> Result<Listing> {
    let mut files = Vec::new();
    for month in since.until_now() {
        let (start, end) = (start_of(month), start_of(month.next()));
        let url = join(inbox, &format!("?x=m&q=dt:{start}..{end}"))?;
        files.push(MailFile::monthly(
            month,
            "mbox.gz",
            url,
            Endpoint::MonthSearch,
        ));
    }
    Ok(Listing::Files(files))
}

fn remote(inbox: &Url, manifest: &InboxManifest) -> Result<Listing> {
    let mut remote = RemoteInbox {
        url: inbox.clone(),
        name: "inbox",
        repositories: Vec::new(),
    };
    let latest_epoch = manifest.keys().filter_map(|path| epoch_of(path)).max();
    for (path, entry) in manifest {
        // A site with an index of all its lists writes the manifest from that, which may lag.
        let takes_new_mail = epoch_of(path) == latest_epoch;
        let fingerprint = entry.fingerprint.clone().filter(|_| !takes_new_mail);
        // Only the epoch's number is taken from the server.
        let repository = if let Some(epoch) = epoch_of(path) {
            RemoteRepository {
                name: format!("{}/git/{epoch}.git", remote.name),
                url: join(inbox, &format!("git/{epoch}.git"))?,
                fingerprint,
            }
        } else {
            remote.name = "inbox.git";
            RemoteRepository {
                name: remote.name.into(),
                url: inbox.clone(),
                fingerprint,
            }
        };
        remote.repositories.push(repository);
    }
    Ok(Listing::Inbox(remote))
}

/// As `dt:` wants it.
fn start_of(month: Month) -> String {
    month.first_day().format("%Y%m%d000000").to_string()
}

fn parameter(url: &Url, wanted: &str) -> Option<String> {
    let (_, value) = url.query_pairs().find(|(name, _)| name == wanted)?;
    Some(value.into())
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_pages_of_a_mail_lead_to_the_export_of_its_thread() {
        let inbox: Url = "https://example.org/lamp/".parse().unwrap();
        for (page, by_address, by_page) in [
            ("1@a/T/", Some("1@a"), Some("1@a")),
            ("1%40a/t", Some("1%40a"), Some("1%40a")),
            ("a:1%2F@a/t.atom", Some("a:1%2F@a"), Some("a:1%2F@a")),
            ("1@a/raw", Some("1@a"), Some("1@a")),
            ("1@a/", None, Some("1@a")),
            ("1.a/T/", None, Some("1.a")),
            ("_/text/mirror/", None, None),
            ("new.html", None, None),
        ] {
            let url = format!("{inbox}{page}").parse().unwrap();
            let export = |id: Option<&str>| Some(format!("{inbox}{}/t.mbox.gz", id?));
            assert_eq!(thread_export(&url).map(String::from), export(by_address));
            assert_eq!(
                thread_below(&inbox, &url).map(String::from),
                export(by_page)
            );
        }
    }
}
