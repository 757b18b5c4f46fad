//! Works out which archive an address leads to, and which files make it up.
//!
//! A user pastes any page of a list, so one page may lead to another before the archive is reached.
//! Each archiver has a file here, which knows its addresses and its pages.

mod hyperkitty;
mod mailman;
mod pipermail;
mod ponymail;
mod public_inbox;

use url::Url;

use self::hyperkitty::HyperKittyList;
use self::pipermail::PipermailIndex;
use self::ponymail::PonyMailList;
use crate::address;
use crate::error::{Error, Result};
use crate::folder::state::MirrorState;
use crate::listing::{Listing, MailFile, file_name};
use crate::month::Month;
use crate::net::page::{WebPage, is_markup};
use crate::net::{HttpClient, PageExtent};
use crate::redacted::Redacted;

/// How many pages may lead from one to the next before the archive is reached.
const MAX_PAGES: usize = 3;

/// An archive, or the part of one that was asked for.
pub struct WebArchive {
    /// The one address that all of its pages lead to.
    pub url: Url,
    archiver: Archiver,
}

enum Archiver {
    File,
    HyperKitty(HyperKittyList),
    Pipermail(PipermailIndex),
    PonyMail(PonyMailList),
    Inbox,
    InboxSearch,
}

/// What an address turns out to be.
enum Destination {
    WebArchive(WebArchive),
    /// A page of the archive that has this address.
    Next(Url),
}

impl WebArchive {
    /// The archive that the mirror's address leads to.
    pub fn find(client: &HttpClient, mirror: &MirrorState) -> Result<WebArchive> {
        let given = address::parse(&mirror.url)?;
        // A URL that is known to be one file needs no request to find that out.
        if file_name(&given).is_some_and(|name| mirror.files.contains_key(name)) {
            let (url, archiver) = (given, Archiver::File);
            return Ok(WebArchive { url, archiver });
        }
        let mut url = given.clone();
        for _ in 0..MAX_PAGES {
            match look_at(client, &url)? {
                Destination::WebArchive(site) => return Ok(site),
                Destination::Next(next) => url = next,
            }
        }
        Err(Error::NoArchive(Redacted::from(&given)))
    }

    /// What there is to fetch for this mirror.
    pub fn listing(&self, client: &HttpClient, mirror: &MirrorState) -> Result<Listing> {
        let files = match &self.archiver {
            Archiver::File => vec![self.as_file(mirror)?],
            Archiver::HyperKitty(list) => list.files(),
            Archiver::Pipermail(index) => index.files(client, mirror)?,
            Archiver::PonyMail(list) => list.files(client)?,
            Archiver::InboxSearch => vec![public_inbox::search_file(&self.url, mirror.since)],
            Archiver::Inbox => return public_inbox::listing(client, &self.url, mirror),
        };
        Ok(Listing::Files(oldest_first(files, mirror.since)))
    }

    /// Whether nothing but the URL itself suggests that there is mail.
    pub fn is_one_file(&self) -> bool {
        matches!(self.archiver, Archiver::File | Archiver::InboxSearch)
    }

    /// Whether its mail may link attachments, which are then in a folder beside its URL.
    pub fn keeps_attachments(&self) -> bool {
        match self.archiver {
            Archiver::Pipermail(_) => true,
            Archiver::File => pipermail::is_period_file(&self.url),
            _ => false,
        }
    }

    /// The list's address, if its mail does not tell it.
    pub fn list_address(&self) -> Option<String> {
        match &self.archiver {
            Archiver::HyperKitty(list) => Some(list.address()),
            _ => None,
        }
    }

    /// A faulty answer in place of a list's page must not turn its mirror into that of one file.
    fn as_file(&self, mirror: &MirrorState) -> Result<MailFile> {
        let file = MailFile::direct(&self.url);
        if mirror.files.keys().any(|name| *name != file.name) {
            return Err(Error::NoArchive(Redacted::from(&self.url)));
        }
        Ok(file)
    }
}

fn found(url: &Url, archiver: Archiver) -> Destination {
    let url = url.clone();
    Destination::WebArchive(WebArchive { url, archiver })
}

fn look_at(client: &HttpClient, url: &Url) -> Result<Destination> {
    // Pony Mail's page is built by a script, so only its URL tells what it is.
    if let Some(list) = PonyMailList::at(url) {
        return Ok(found(&list.page(), Archiver::PonyMail(list)));
    }
    if let Some(next) = hyperkitty::list_above(url).or_else(|| public_inbox::thread_export(url)) {
        return Ok(Destination::Next(next));
    }
    if let Some(search) = public_inbox::search_at(client, url)? {
        return Ok(found(&search, Archiver::InboxSearch));
    }

    let page = client.page(url, PageExtent::WholeIfMarkup)?;
    if !is_markup(&page.bytes) {
        return Ok(found(url, Archiver::File));
    }
    look_into(client, &page)
}

fn look_into(client: &HttpClient, page: &WebPage) -> Result<Destination> {
    let links = page.links();
    // This comes first, since the mail on its pages may link anything.
    if let Some(inbox) = public_inbox::named_by(&page.url, &links) {
        return Ok(match public_inbox::thread_below(&inbox, &page.url) {
            Some(export) => Destination::Next(export),
            None => found(&public_inbox::whole(inbox, &page.url)?, Archiver::Inbox),
        });
    }
    if let Some(list) = HyperKittyList::linked_by(&links) {
        return Ok(found(&list.url.clone(), Archiver::HyperKitty(list)));
    }
    if let Some(index) = PipermailIndex::of(&page.url, &links) {
        return Ok(found(&page.url, Archiver::Pipermail(index)));
    }

    if let Some(next) = public_inbox::inbox_of_feed(&page.url) {
        return Ok(Destination::Next(next));
    }
    if let Some(next) = mailman::archive_of(page)?.or_else(|| pipermail::index_above(&page.url)) {
        return Ok(Destination::Next(next));
    }
    if let Some(next) = ponymail::list_of_thread(client, &page.url)? {
        return Ok(Destination::Next(next));
    }
    match public_inbox::with_manifest(client, &page.url)? {
        Some(inbox) => Ok(found(
            &public_inbox::whole(inbox, &page.url)?,
            Archiver::Inbox,
        )),
        None => Err(Error::NoArchive(Redacted::from(&page.url))),
    }
}

/// Each file once, unless it is known to end before `since`.
fn oldest_first(mut files: Vec<MailFile>, since: Option<Month>) -> Vec<MailFile> {
    if let Some(since) = since {
        files.retain(|file| file.period.is_none_or(|period| period.last >= since));
    }
    files.sort_by_cached_key(|file| (file.period, file.name.clone()));
    files.dedup_by(|a, b| a.name == b.name);
    files
}
