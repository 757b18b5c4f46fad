//! pipermail's index page, or any other page that links files of mail beside it.

use std::collections::HashSet;

use chrono::{DateTime, Days, NaiveDate, Utc};
use hunkmail_sources::sniff;
use url::Url;

use crate::error::Result;
use crate::folder::state::MirrorState;
use crate::listing::{Endpoint, MailFile, file_name, is_safe_name};
use crate::month::{Month, MonthRange};
use crate::net::page::{folder_above, segments};
use crate::net::{HttpClient, PageExtent};

const PACKED_ENDINGS: [&str; 4] = [".gz", ".xz", ".bz2", ".zst"];
const MONTHS_IN_QUARTER: u32 = 3;
const MONDAY_TO_SUNDAY: Days = Days::new(6);
/// pipermail files a mail by its date, which may be 15 days off. Asking about a file costs little.
const WATCHED_FILES: usize = 2;
/// For this long, a raw mbox that is no longer served is expected back.
const RAW_MBOX_GRACE_SECONDS: i64 = 3 * 24 * 60 * 60;

/// What the page links.
pub struct PipermailIndex {
    /// Oldest first.
    files: Vec<MailFile>,
    /// All mail as the list received it. The monthly files lack attachments, and mask each `@`.
    raw_mbox: Option<MailFile>,
}

impl PipermailIndex {
    /// `None` if the page links no file of mail in its own folder, and no raw mbox.
    pub fn of(page_url: &Url, links: &[Url]) -> Option<PipermailIndex> {
        let folder = page_url.join(".").ok()?;
        let mut files: Vec<_> = links
            .iter()
            .filter_map(|link| file_in(&folder, link))
            .collect();
        // Of `2024-June.txt` and `2024-June.txt.gz`, the smaller will do.
        let also_packed: HashSet<_> = files
            .iter()
            .filter_map(|file| file.name.strip_suffix(".gz"))
            .map(String::from)
            .collect();
        files.retain(|file| !also_packed.contains(&file.name));
        files.sort_by_cached_key(|file| (file.period, file.name.clone()));
        files.dedup_by(|a, b| a.name == b.name);

        let raw_mbox = links.iter().find_map(|link| raw_mbox_beside(&folder, link));
        if files.is_empty() && raw_mbox.is_none() {
            return None;
        }
        Some(PipermailIndex { files, raw_mbox })
    }

    /// A mirror keeps to the raw mbox or to the months, since they have the same mail.
    pub fn files(&self, client: &HttpClient, mirror: &MirrorState) -> Result<Vec<MailFile>> {
        if let Some(raw) = &self.raw_mbox {
            let known = mirror.files.get(&raw.name);
            let is_choice = known.is_some() || (mirror.files.is_empty() && mirror.since.is_none());
            let is_expected = known.is_some_and(|known| {
                let unseen = Utc::now().timestamp().saturating_sub(known.checked);
                !mirror.failed.contains_key(&raw.name) || unseen < RAW_MBOX_GRACE_SECONDS
            });
            if is_choice && (is_expected || self.files.is_empty() || is_served(client, &raw.url)?) {
                return Ok(vec![raw.clone()]);
            }
        }

        let mut files = self.files.clone();
        if let Some(month) = self.last_month_of_raw_mbox(mirror) {
            files.retain(|file| file.period.is_none_or(|period| period.last >= month));
        }
        mark_those_that_change(&mut files, mirror);
        Ok(files)
    }

    /// For a site that has ceased to link or serve the raw mbox.
    fn last_month_of_raw_mbox(&self, mirror: &MirrorState) -> Option<Month> {
        let folder = self.files.first()?.url.join(".").ok()?;
        let raw = mirror.files.get(&raw_mbox_name(&folder)?)?;
        let checked = Month::of(DateTime::from_timestamp(raw.checked, 0)?.date_naive())?;
        // The mbox may have been stale for long, and a mail may be dated in the future.
        Some(raw.last_month?.min(checked))
    }
}

/// A job packs `2024-June.txt` each night, and from then on the page links only the packed file.
/// So that is stale while its month runs, and for ever if the job stops.
fn mark_those_that_change(files: &mut [MailFile], mirror: &MirrorState) {
    let now = Utc::now().timestamp();
    let mut is_latest_packed = true;
    let mut later_files = 0;
    for file in files.iter_mut().rev() {
        let Some(period) = file.period else {
            continue;
        };
        let is_running = !period.is_over_at(now);
        file.is_watched = later_files < WATCHED_FILES;
        later_files += 1;
        if file.name.ends_with(".txt.gz") {
            let has_text = mirror.files.contains_key(&file.other_name());
            file.prefers_unpacked = is_running || is_latest_packed || has_text;
            is_latest_packed &= is_running;
        }
    }
}

/// Many sites link the raw mbox, and forbid or have deleted it.
fn is_served(client: &HttpClient, url: &Url) -> Result<bool> {
    let Some(start) = client.page_if_there(url, PageExtent::WholeIfMarkup)? else {
        return Ok(false);
    };
    let fits = start.length.is_none_or(|all| all <= client.limits.bytes);
    Ok(fits && sniff::is_mail(sniff::trim_start(&start.bytes)))
}

/// `lamp.mbox` for `pipermail/lamp/`.
fn raw_mbox_name(folder: &Url) -> Option<String> {
    match segments(folder)[..] {
        [.., list, ""] => Some(format!("{list}.mbox")),
        _ => None,
    }
}

/// From `pipermail/lamp/`, the link is `../lamp.mbox/lamp.mbox`.
fn raw_mbox_beside(folder: &Url, link: &Url) -> Option<MailFile> {
    let name = file_name(link).filter(|name| name.ends_with(".mbox"))?;
    if *link != folder.join(&format!("../{name}/{name}")).ok()? {
        return None;
    }
    Some(MailFile::new(name, link.clone(), Endpoint::File))
}

/// The index page, for `2024-June/thread.html`, for `2024-June/000123.html` and the like.
pub fn index_above(page: &Url) -> Option<Url> {
    let segments = segments(page);
    let mut last_two = segments.iter().enumerate().rev().take(2);
    let (position, _) = last_two.find(|(_, segment)| period_of(segment).is_some())?;
    Some(folder_above(page, position))
}

/// Whether the URL is that of a file such as `2024-June.txt.gz`.
pub fn is_period_file(url: &Url) -> bool {
    let folder = url.join(".");
    folder.is_ok_and(|folder| file_in(&folder, url).is_some_and(|file| file.period.is_some()))
}

fn file_in(folder: &Url, link: &Url) -> Option<MailFile> {
    let name = link.path().strip_prefix(folder.path())?;
    if !is_safe_name(name) {
        return None;
    }
    let (stem, ending) = unpacked_name(name).rsplit_once('.')?;
    let period = period_of(stem);
    // A text file is mail only if it is named after a period, unlike `robots.txt`.
    let is_mail = ending == "mbox" || (ending == "txt" && period.is_some());
    if !is_mail {
        return None;
    }
    Some(MailFile {
        period,
        ..MailFile::new(name, link.clone(), Endpoint::File)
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
fn period_of(stem: &str) -> Option<MonthRange> {
    if let Some(monday) = stem.strip_prefix("Week-of-Mon-") {
        let monday = read_day(monday)?;
        return Some(MonthRange {
            first: Month::of(monday)?,
            last: Month::of(monday + MONDAY_TO_SUNDAY)?,
        });
    }
    if let Some(day) = read_day(stem) {
        return Month::of(day).map(MonthRange::from);
    }
    let (year, rest) = stem.split_at_checked("YYYY".len())?;
    let part = rest.trim_start_matches('-');
    let months = if part.is_empty() {
        1..=12
    } else if let Some(quarter) = part.strip_prefix('q') {
        let last = MONTHS_IN_QUARTER.checked_mul(quarter.parse().ok()?)?;
        last.checked_sub(MONTHS_IN_QUARTER)? + 1..=last
    } else if let Ok(number) = part.parse() {
        number..=number
    } else {
        let number = part.parse::<chrono::Month>().ok()?.number_from_month();
        number..=number
    };
    let year = year.parse().ok()?;
    Some(MonthRange {
        first: Month::new(year, *months.start())?,
        last: Month::new(year, *months.end())?,
    })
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
    fn every_kind_of_period_has_its_months() {
        for (stem, expected) in [
            ("2024", Some("2024-01 2024-12")),
            ("2024q2", Some("2024-04 2024-06")),
            ("2024-June", Some("2024-06 2024-06")),
            ("2024-06", Some("2024-06 2024-06")),
            ("202412", Some("2024-12 2024-12")),
            ("Week-of-Mon-20240527", Some("2024-05 2024-06")),
            ("20240603", Some("2024-06 2024-06")),
            ("2024q0", None),
            ("2024q5", None),
            ("2024-Juni", None),
            ("robots", None),
        ] {
            let months = period_of(stem).map(|all| format!("{} {}", all.first, all.last));
            assert_eq!(months.as_deref(), expected, "{stem}");
        }
    }

    #[test]
    fn only_files_of_mail_beside_the_page_count() {
        let page: Url = "https://example.org/lamp/index.html".parse().unwrap();
        let links = [
            "2024-May.txt",
            "2024-May.txt.gz",
            "2024-June.txt",
            "all.mbox.xz",
            "robots.txt",
            "2024-June/thread.html",
            "../other/2024-June.txt",
            "../lamp.mbox/lamp.mbox",
        ];
        let links = links.map(|link| page.join(link).unwrap());
        let PipermailIndex { files, raw_mbox } = PipermailIndex::of(&page, &links).unwrap();
        let names: Vec<_> = files.iter().map(|file| &file.name).collect();
        assert_eq!(names, ["all.mbox.xz", "2024-May.txt.gz", "2024-June.txt"]);
        assert_eq!(raw_mbox.unwrap().name, "lamp.mbox");
    }

    #[test]
    fn a_page_of_a_month_leads_to_the_index() {
        let index: Url = "https://example.org/pipermail/lamp/".parse().unwrap();
        for (page, expected) in [
            ("2024-June/thread.html", Some(&index)),
            ("2024q2/000123.html?a", Some(&index)),
            ("Week-of-Mon-20240527/", Some(&index)),
            ("2024", Some(&index)),
            ("2024/a/b.html", None),
            ("", None),
        ] {
            let found = index_above(&index.join(page).unwrap());
            assert_eq!(found.as_ref(), expected, "{page}");
        }
    }
}
