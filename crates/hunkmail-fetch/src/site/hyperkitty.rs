//! HyperKitty: a list's pages link its months as `list/NAME/2024/6/`, and
//! `list/NAME/export/ANY.mbox.gz?start=DAY&end=DAY` exports the mail from `start` to before `end`.

use url::Url;

use crate::item::Volume;
use crate::month::Month;

/// A link to the page of one month.
struct MonthLink<'a> {
    list_url: Url,
    list_name: &'a str,
    month: Month,
}

/// `None` unless the links lead to the months of exactly one list.
pub fn volumes(links: &[Url]) -> Option<Vec<Volume>> {
    let months: Vec<_> = links.iter().filter_map(MonthLink::read).collect();
    let first = months.first()?;
    // The page of all lists is not one list's archive.
    if months.iter().any(|link| link.list_url != first.list_url) {
        return None;
    }
    Some(months.iter().filter_map(MonthLink::export).collect())
}

impl<'a> MonthLink<'a> {
    fn read(link: &'a Url) -> Option<MonthLink<'a>> {
        let segments: Vec<_> = link.path_segments()?.collect();
        let [.., "list", list_name, year, month, ""] = segments[..] else {
            return None;
        };
        Some(MonthLink {
            list_url: link.join("../..").ok()?,
            list_name,
            month: Month::new(year.parse().ok()?, month.parse().ok()?)?,
        })
    }

    fn export(&self) -> Option<Volume> {
        let name = self.list_name;
        let month = self.month;
        let start = month.first_day();
        let end = month.next().first_day();
        let export = format!("export/{name}-{month}.mbox.gz?start={start}&end={end}");
        let url = self.list_url.join(&export).ok()?;
        Some(Volume::monthly(month, "mbox.gz", url))
    }
}
