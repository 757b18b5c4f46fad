//! Pony Mail: `list.html?dev@example.org` is a list's page, `api/stats.lua` tells its first month,
//! and `api/mbox.lua` exports a month.

use serde::Deserialize;
use url::Url;

use super::Volume;
use crate::{Client, Error, Month, Report, Result};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Stats {
    first_year: i32,
    first_month: Option<u32>,
    last_year: Option<i32>,
    last_month: Option<u32>,
}

/// The list's name and domain. After a colon, the page's address may go on with a month and a search.
pub fn list_of(url: &Url) -> Option<(&str, &str)> {
    let address = url
        .query()
        .filter(|_| url.path().ends_with("/list.html") || url.path().ends_with("/list"))?
        .split(':')
        .next()?;
    address.split_once('@').or(address.split_once("%40"))
}

pub fn volumes(
    client: &Client,
    page: &Url,
    (list, domain): (&str, &str),
    report: &mut Report,
) -> Result<Vec<Volume>> {
    let api = |request: String| {
        page.join(&format!("api/{request}"))
            .map_err(|error| Error::BadUrl(page.to_string(), error.to_string()))
    };
    let (url, answer) = client.page(
        &api(format!("stats.lua?list={list}&domain={domain}&quick=true"))?,
        |_| true,
        report,
    )?;
    let stats: Stats =
        serde_json::from_slice(&answer).map_err(|_| Error::NoArchive(url.clone().into()))?;
    let first = Month::new(stats.first_year, stats.first_month.unwrap_or(1))
        .ok_or(Error::NoArchive(url.into()))?;
    let last = stats
        .last_year
        .and_then(|year| Month::new(year, stats.last_month.unwrap_or(12)));
    // This is the form that the first Pony Mail links to; its successor, Foal, takes it too.
    let volume = |month| {
        Ok(Volume::monthly(
            month,
            "mbox",
            api(format!("mbox.lua?list={list}@{domain}&date={month}"))?,
        ))
    };
    first
        .until_now()
        .take_while(|month| last.is_none_or(|last| *month <= last))
        .map(volume)
        .collect()
}
