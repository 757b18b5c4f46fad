//! Pony Mail, and its successor Foal: `list.html?dev@example.org` is a list's page, `api/stats.lua`
//! tells its months, and `api/mbox.lua` exports one.

use std::collections::BTreeMap;

use serde::Deserialize;
use url::Url;

use crate::error::{Error, Result};
use crate::listing::{Endpoint, MailFile};
use crate::month::Month;
use crate::net::page::{folder_above, join, segments};
use crate::net::{HttpClient, PageExtent};
use crate::redacted::{Redacted, public_query};

/// Foal dates a list without mail to the start of Unix time, in the server's zone.
const NO_YEAR: i32 = 1970;

/// One list on a Pony Mail site.
pub struct PonyMailList {
    page: Url,
    name: String,
    domain: String,
}

/// How many mails each month has, by names such as `2024-06`.
type MailsByMonth = BTreeMap<String, u64>;

/// The answer of `api/stats.lua`.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct StatsAnswer {
    first_year: i32,
    first_month: Option<u32>,
    last_year: Option<i32>,
    last_month: Option<u32>,
    #[serde(rename = "active_months")]
    counts_of_foal: Option<MailsByMonth>,
    #[serde(rename = "monthly_emails")]
    counts: Option<MailsByMonth>,
}

/// The answer of `api/email.lua`.
#[derive(Deserialize)]
struct EmailAnswer {
    /// `<dev.example.org>`
    list_raw: String,
}

impl StatsAnswer {
    /// For a release that counts no months.
    fn span(&self) -> Vec<Month> {
        let first = Month::new(self.first_year, self.first_month.unwrap_or(1));
        let last = Month::new(self.last_year.unwrap_or(0), self.last_month.unwrap_or(12));
        let Some(first) = first else {
            return Vec::new();
        };
        if self.last_year.is_some_and(|year| year <= NO_YEAR) {
            return Vec::new();
        }
        let is_in_span = |month: &Month| last.is_none_or(|last| *month <= last);
        first.until_now().take_while(is_in_span).collect()
    }
}

impl PonyMailList {
    /// The list whose page this is.
    pub fn at(page: &Url) -> Option<PonyMailList> {
        if !page.path().ends_with("/list.html") && !page.path().ends_with("/list") {
            return None;
        }
        // After a colon, a month and a search may follow: `dev@example.org:2024-6:lamp`.
        let query = page.query()?.replace("%40", "@").replace("%3A", ":");
        let (name, domain) = query.split(':').next()?.split_once('@')?;
        Some(PonyMailList {
            page: page.clone(),
            name: name.into(),
            domain: domain.into(),
        })
    }

    /// Without a month or a search.
    pub fn page(&self) -> Url {
        let mut page = self.page.clone();
        page.set_query(Some(&format!("{}@{}", self.name, self.domain)));
        page
    }

    pub fn files(&self, client: &HttpClient) -> Result<Vec<MailFile>> {
        let PonyMailList { name, domain, .. } = self;
        let stats_url = self.api(&format!("stats.lua?list={name}&domain={domain}&quick=true"))?;
        let answer = client.page(&stats_url, PageExtent::Whole)?;
        let Ok(stats) = serde_json::from_slice::<StatsAnswer>(&answer.bytes) else {
            return Err(Error::NoArchive(Redacted::from(&answer.url)));
        };

        let mut files = Vec::new();
        if let Some(counts) = stats.counts_of_foal.as_ref().or(stats.counts.as_ref()) {
            for (month, mails) in counts {
                if let (Ok(month), 1..) = (month.parse(), mails) {
                    let mut file = self.export(month, &stats)?;
                    file.announced = Some(*mails);
                    files.push(file);
                }
            }
        } else {
            for month in stats.span() {
                files.push(self.export(month, &stats)?);
            }
        }
        if files.is_empty() {
            let all_lists = self.page.join(".").map(String::from).unwrap_or_default();
            let list = public_query(&self.page());
            let cause = format!("the site has no public list {list}; see {all_lists}");
            return Err(Error::bad_url(self.page.as_str(), cause));
        }
        Ok(files)
    }

    fn export(&self, month: Month, stats: &StatsAnswer) -> Result<MailFile> {
        let mut request = format!("mbox.lua?list={}@{}&date={month}", self.name, self.domain);
        if stats.counts_of_foal.is_some() {
            // Foal's `date` leaves out a month's first and last second. `d` does not, and it counts
            // if there is an `e`.
            request += &format!("&d={month}&e={month}");
        }
        let url = self.api(&request)?;
        Ok(MailFile::monthly(month, "mbox", url, Endpoint::Export))
    }

    fn api(&self, request: &str) -> Result<Url> {
        join(&self.page, &format!("api/{request}"))
    }
}

/// The list's page, for `thread/ID` or `thread.html/ID`.
pub fn list_of_thread(client: &HttpClient, page: &Url) -> Result<Option<Url>> {
    let segments = segments(page);
    let [ref above @ .., "thread" | "thread.html", id] = segments[..] else {
        return Ok(None);
    };
    let site = folder_above(page, above.len());
    let Ok(question) = site.join(&format!("api/email.lua?id={id}")) else {
        return Ok(None);
    };
    let Some(answer) = client.page_if_there(&question, PageExtent::Whole)? else {
        return Ok(None);
    };
    let Ok(email) = serde_json::from_slice::<EmailAnswer>(&answer.bytes) else {
        return Ok(None);
    };
    let address = email
        .list_raw
        .trim_matches(['<', '>'])
        .replacen('.', "@", 1);
    Ok(site.join(&format!("list.html?{address}")).ok())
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
            let list =
                PonyMailList::at(&url).map(|list| format!("{} at {}", list.name, list.domain));
            assert_eq!(list.as_deref(), expected, "{page}");
        }
    }
}
