//! Pony Mail: `list.html?dev@example.org` is a list's page, `api/stats.lua` tells its first month,
//! and `api/mbox.lua` exports a month.

use serde::Deserialize;
use url::Url;

use crate::error::{Error, Result};
use crate::event::Report;
use crate::http::{Client, Extent};
use crate::item::Volume;
use crate::month::Month;

/// One list on a Pony Mail site.
pub struct List<'a> {
    page: &'a Url,
    name: &'a str,
    domain: &'a str,
}

/// The answer of `api/stats.lua`.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Stats {
    first_year: i32,
    first_month: Option<u32>,
    last_year: Option<i32>,
    last_month: Option<u32>,
}

impl Stats {
    fn first(&self) -> Option<Month> {
        Month::new(self.first_year, self.first_month.unwrap_or(1))
    }

    fn last(&self) -> Option<Month> {
        Month::new(self.last_year?, self.last_month.unwrap_or(12))
    }
}

impl<'a> List<'a> {
    /// The list whose page this is.
    pub fn at(page: &'a Url) -> Option<List<'a>> {
        if !page.path().ends_with("/list.html") && !page.path().ends_with("/list") {
            return None;
        }
        // After a colon, a month and a search may follow: `dev@example.org:2024-6:lamp`.
        let address = page.query()?.split(':').next()?;
        let (name, domain) = address.split_once('@').or(address.split_once("%40"))?;
        Some(List { page, name, domain })
    }

    pub fn volumes(&self, client: &Client, report: &mut Report) -> Result<Vec<Volume>> {
        let List { name, domain, .. } = self;
        let stats_url = self.api(&format!("stats.lua?list={name}&domain={domain}&quick=true"))?;
        let answer = client.page(&stats_url, Extent::Whole, report)?;
        let Ok(stats) = serde_json::from_slice::<Stats>(&answer.bytes) else {
            return Err(Error::no_archive(&answer.url));
        };
        let Some(first) = stats.first() else {
            return Err(Error::no_archive(&answer.url));
        };

        let mut volumes = Vec::new();
        for month in first.until_now() {
            if stats.last().is_some_and(|last| month > last) {
                break;
            }
            // The first Pony Mail links to this form; its successor, Foal, takes it too.
            let url = self.api(&format!("mbox.lua?list={name}@{domain}&date={month}"))?;
            volumes.push(Volume::monthly(month, "mbox", url));
        }
        Ok(volumes)
    }

    fn api(&self, request: &str) -> Result<Url> {
        let url = self.page.join(&format!("api/{request}"));
        url.map_err(|error| Error::bad_url(self.page.as_str(), error))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_address_of_a_page_names_its_list() {
        for (page, expected) in [
            ("list.html?dev@example.org", Some("dev at example.org")),
            ("list?dev%40example.org", Some("dev at example.org")),
            ("list?dev@example.org:2024-6:a", Some("dev at example.org")),
            ("list.html?dev", None),
            ("list.html", None),
            ("thread?dev@example.org", None),
        ] {
            let url = format!("https://example.org/{page}").parse().unwrap();
            let list = List::at(&url).map(|list| format!("{} at {}", list.name, list.domain));
            assert_eq!(list.as_deref(), expected, "{page}");
        }
    }
}
