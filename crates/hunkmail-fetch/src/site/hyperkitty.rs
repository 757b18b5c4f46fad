//! HyperKitty: a list's pages link its months as `list/NAME/2024/6/`, and
//! `list/NAME/export/ANY.mbox.gz?start=DAY&end=DAY` exports the mail from `start` to before `end`.

use percent_encoding::percent_decode_str;
use url::Url;

use crate::listing::{Endpoint, MailFile};
use crate::month::Month;
use crate::net::page::{folder_above, segments};

/// One list on a HyperKitty site.
pub struct HyperKittyList {
    pub url: Url,
    /// As in the URL.
    name: String,
    months: Vec<Month>,
}

impl HyperKittyList {
    /// `None` unless the links lead to the months of exactly one list.
    pub fn linked_by(links: &[Url]) -> Option<HyperKittyList> {
        let mut lists = links.iter().filter_map(HyperKittyList::of_month_link);
        let mut list = lists.next()?;
        for other in lists {
            // The page of all lists is not one list's archive.
            if other.url != list.url {
                return None;
            }
            list.months.extend(other.months);
        }
        Some(list)
    }

    fn of_month_link(link: &Url) -> Option<HyperKittyList> {
        let [.., "list", name, year, month, ""] = segments(link)[..] else {
            return None;
        };
        Some(HyperKittyList {
            url: link.join("../..").ok()?,
            name: name.into(),
            months: vec![Month::new(year.parse().ok()?, month.parse().ok()?)?],
        })
    }

    pub fn address(&self) -> String {
        percent_decode_str(&self.name).decode_utf8_lossy().into()
    }

    pub fn files(&self) -> Vec<MailFile> {
        let months = self.months.iter();
        months.filter_map(|month| self.export(*month)).collect()
    }

    fn export(&self, month: Month) -> Option<MailFile> {
        let name = &self.name;
        let start = month.first_day();
        let end = month.next().first_day();
        let export = format!("export/{name}-{month}.mbox.gz?start={start}&end={end}");
        let url = self.url.join(&export).ok()?;
        Some(MailFile::monthly(month, "mbox.gz", url, Endpoint::Export))
    }
}

/// The list's own page, for that of one of its threads or mails.
pub fn list_above(url: &Url) -> Option<Url> {
    let segments = segments(url);
    let is_below_list = |three: &[&str]| matches!(three, ["list", _, "thread" | "message"]);
    let position = segments.windows(3).position(is_below_list)?;
    // That is a link to one file.
    if segments.contains(&"attachment") {
        return None;
    }
    Some(folder_above(url, position + 2))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_thread_or_a_mail_leads_to_its_list() {
        let list: Url = "https://example.org/a/list/dev@b.org/".parse().unwrap();
        for (page, expected) in [
            ("thread/4XYZ/?sort=date", Some(&list)),
            ("message/4XYZ", Some(&list)),
            ("message/4XYZ/attachment/2/a.patch", None),
            ("export/dev.mbox.gz?thread=4XYZ", None),
            ("", None),
        ] {
            let found = list_above(&list.join(page).unwrap());
            assert_eq!(found.as_ref(), expected, "{page}");
        }
    }
}
