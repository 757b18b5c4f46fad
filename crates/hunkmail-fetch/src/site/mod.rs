//! Works out what kind of archive a URL is, and which files make it up.

mod hyperkitty;
mod pipermail;
mod ponymail;
mod public_inbox;

use html5gum::{Token, Tokenizer};
use ureq::http::Method;
use url::Url;

use crate::{Client, Error, Month, Report, Result};

/// Something to keep up to date.
pub enum Item {
    Volume(Volume),
    Repository {
        name: String,
        url: Url,
        fingerprint: Option<String>,
    },
}

/// One file of mail.
pub struct Volume {
    /// Made here, or checked here; safe as a file name.
    pub name: String,
    pub url: Url,
    pub method: Method,
    /// The last month that it covers, where that is known.
    pub last_month: Option<Month>,
}

impl Volume {
    fn monthly(month: Month, ending: &str, url: Url) -> Volume {
        Volume {
            name: format!("{month}.{ending}"),
            url,
            method: Method::GET,
            last_month: Some(month),
        }
    }
}

pub fn is_markup(bytes: &[u8]) -> bool {
    bytes
        .strip_prefix(b"\xef\xbb\xbf")
        .unwrap_or(bytes)
        .trim_ascii_start()
        .starts_with(b"<")
}

/// The URL taken as a link to one file of mail.
pub fn direct_volume(url: &Url) -> Volume {
    let name = url
        .path()
        .rsplit('/')
        .next()
        .filter(|name| is_safe_name(name))
        .unwrap_or("mail.mbox");
    Volume {
        name: name.into(),
        url: url.clone(),
        method: Method::GET,
        last_month: None,
    }
}

fn is_safe_name(name: &str) -> bool {
    name.len() <= 120
        && name.starts_with(|c: char| c.is_ascii_alphanumeric())
        && !name.ends_with(".part")
        && name
            .bytes()
            .all(|byte| byte.is_ascii_alphanumeric() || b"-_.@".contains(&byte))
}

/// Oldest first.
pub fn items(
    client: &Client,
    url: &Url,
    since: Option<Month>,
    report: &mut Report,
) -> Result<Vec<Item>> {
    let mut volumes = match ponymail::list_of(url) {
        Some(list) => ponymail::volumes(client, url, list, report)?,
        None => {
            let (page_url, page) = client.page(url, is_markup, report)?;
            if !is_markup(&page) {
                return Ok(vec![Item::Volume(direct_volume(url))]);
            }
            let links = links(&page_url, &page);
            let listed =
                hyperkitty::volumes(&links).or_else(|| pipermail::volumes(&page_url, &links));
            match listed {
                Some(volumes) => volumes,
                None => {
                    return public_inbox::items(client, &page_url, since, report)?
                        .ok_or(Error::NoArchive(page_url.into()));
                }
            }
        }
    };
    volumes.retain(|volume| volume.last_month.is_none() || volume.last_month >= since);
    volumes.sort_by(|a, b| (a.last_month, &a.name).cmp(&(b.last_month, &b.name)));
    volumes.dedup_by(|a, b| a.name == b.name);
    Ok(volumes.into_iter().map(Item::Volume).collect())
}

/// The page's links to its own site.
fn links(page_url: &Url, page: &[u8]) -> Vec<Url> {
    let targets = Tokenizer::new(page)
        .flatten()
        .filter_map(|token| match token {
            Token::StartTag(tag) => page_url
                .join(&String::from_utf8_lossy(
                    tag.attributes.get(b"href".as_slice())?,
                ))
                .ok(),
            _ => None,
        });
    targets
        .filter(|target| target.origin() == page_url.origin() && target.username().is_empty())
        .collect()
}
