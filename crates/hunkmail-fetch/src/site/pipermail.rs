//! pipermail's index page, or any other page that links its volumes as files.

use std::collections::HashSet;

use chrono::{Days, NaiveDate};
use ureq::http::Method;
use url::Url;

use crate::item::{Volume, is_safe_name};
use crate::month::Month;

const PACKED_ENDINGS: [&str; 4] = [".gz", ".xz", ".bz2", ".zst"];
const DECEMBER: u32 = 12;
const MONTHS_IN_QUARTER: u32 = 3;
const MONDAY_TO_SUNDAY: Days = Days::new(6);

/// `None` if the page links no file of mail in its own folder.
pub fn volumes(page_url: &Url, links: &[Url]) -> Option<Vec<Volume>> {
    let folder = page_url.join(".").ok()?;
    let mut volumes: Vec<_> = links
        .iter()
        .filter_map(|link| volume_in(&folder, link))
        .collect();
    // Of `2024-June.txt` and `2024-June.txt.gz`, the smaller will do.
    let also_packed: HashSet<_> = volumes
        .iter()
        .filter_map(|volume| volume.name.strip_suffix(".gz"))
        .map(String::from)
        .collect();
    volumes.retain(|volume| !also_packed.contains(&volume.name));
    if volumes.is_empty() {
        return None;
    }
    Some(volumes)
}

fn volume_in(folder: &Url, link: &Url) -> Option<Volume> {
    let name = link.path().strip_prefix(folder.path())?;
    if !is_safe_name(name) {
        return None;
    }
    let (stem, ending) = unpacked_name(name).rsplit_once('.')?;
    let last_month = last_month(stem);
    // A text file is mail only if it is named after a period, unlike `robots.txt`.
    let is_mail = ending == "mbox" || (ending == "txt" && last_month.is_some());
    if !is_mail {
        return None;
    }
    Some(Volume {
        name: name.into(),
        url: link.clone(),
        method: Method::GET,
        last_month,
    })
}

fn unpacked_name(name: &str) -> &str {
    for ending in PACKED_ENDINGS {
        if let Some(unpacked) = name.strip_suffix(ending) {
            return unpacked;
        }
    }
    name
}

/// Mailman cuts by year, quarter, month, week or day, and always names the month in English.
fn last_month(stem: &str) -> Option<Month> {
    if let Some(monday) = stem.strip_prefix("Week-of-Mon-") {
        return Month::of(read_day(monday)? + MONDAY_TO_SUNDAY);
    }
    if let Some(day) = read_day(stem) {
        return Month::of(day);
    }
    let (year, rest) = stem.split_at_checked("YYYY".len())?;
    let period = rest.trim_start_matches('-');
    let month = if period.is_empty() {
        DECEMBER
    } else if let Some(quarter) = period.strip_prefix('q') {
        MONTHS_IN_QUARTER.checked_mul(quarter.parse().ok()?)?
    } else if let Ok(number) = period.parse() {
        number
    } else {
        period.parse::<chrono::Month>().ok()?.number_from_month()
    };
    Month::new(year.parse().ok()?, month)
}

fn read_day(text: &str) -> Option<NaiveDate> {
    // chrono would also take `202412` for the second of January.
    if text.len() != "YYYYMMDD".len() {
        return None;
    }
    NaiveDate::parse_from_str(text, "%Y%m%d").ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_kind_of_volume_ends_in_its_last_month() {
        for (stem, expected) in [
            ("2024", Some("2024-12")),
            ("2024q2", Some("2024-06")),
            ("2024-June", Some("2024-06")),
            ("2024-06", Some("2024-06")),
            ("202412", Some("2024-12")),
            ("Week-of-Mon-20240527", Some("2024-06")),
            ("20240603", Some("2024-06")),
            ("2024q5", None),
            ("2024-Juni", None),
            ("robots", None),
        ] {
            let month = last_month(stem).map(String::from);
            assert_eq!(month.as_deref(), expected, "{stem}");
        }
    }

    #[test]
    fn a_volume_is_a_file_of_mail_beside_the_page() {
        let page: Url = "https://example.org/lamp/index.html".parse().unwrap();
        let links = [
            "2024-May.txt",
            "2024-May.txt.gz",
            "2024-June.txt",
            "all.mbox.xz",
            "robots.txt",
            "2024-June/thread.html",
            "../other/2024-June.txt",
        ];
        let links = links.map(|link| page.join(link).unwrap());
        let volumes = volumes(&page, &links).unwrap();
        let names: Vec<_> = volumes.iter().map(|volume| &volume.name).collect();
        assert_eq!(names, ["2024-May.txt.gz", "2024-June.txt", "all.mbox.xz"]);
    }
}
