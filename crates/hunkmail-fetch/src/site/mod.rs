//! Works out what kind of archive a URL is, and which files make it up. Each kind has a file here.

mod hyperkitty;
mod pipermail;
mod ponymail;
mod public_inbox;

use url::Url;

use crate::error::{Error, Result};
use crate::event::Report;
use crate::http::{Client, Extent};
use crate::item::{Item, Volume};
use crate::month::Month;
use crate::page::is_markup;

/// What there is to fetch at `url`, without the months before `since`.
pub fn items(
    client: &Client,
    url: &Url,
    since: Option<Month>,
    report: &mut Report,
) -> Result<Vec<Item>> {
    // Pony Mail's page is built by a script, so only its URL tells what it is.
    if let Some(list) = ponymail::List::at(url) {
        return Ok(oldest_first(list.volumes(client, report)?, since));
    }

    let page = client.page(url, Extent::WholeIfMarkup, report)?;
    if !is_markup(&page.bytes) {
        return Ok(vec![Item::Volume(Volume::direct(url))]);
    }
    let links = page.links();
    if let Some(volumes) = hyperkitty::volumes(&links) {
        return Ok(oldest_first(volumes, since));
    }
    if let Some(volumes) = pipermail::volumes(&page.url, &links) {
        return Ok(oldest_first(volumes, since));
    }

    let Some(inbox) = public_inbox::Inbox::at(client, &page.url, report)? else {
        return Err(Error::no_archive(&page.url));
    };
    // A repository holds years of mail, so only a search can begin at a month.
    match since {
        Some(since) => inbox.monthly_searches(since),
        None => inbox.repositories(),
    }
}

/// Each volume once, unless it is known to end before `since`.
fn oldest_first(mut volumes: Vec<Volume>, since: Option<Month>) -> Vec<Item> {
    if let Some(since) = since {
        volumes.retain(|volume| volume.last_month.is_none_or(|month| month >= since));
    }
    volumes.sort_by_cached_key(|volume| (volume.last_month, volume.name.clone()));
    volumes.dedup_by(|a, b| a.name == b.name);
    volumes.into_iter().map(Item::Volume).collect()
}
