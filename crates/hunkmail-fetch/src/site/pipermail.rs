//! pipermail's index page, or any other page that links its volumes as files.

use chrono::{Days, NaiveDate};
use ureq::http::Method;
use url::Url;

use super::{Volume, is_safe_name};
use crate::Month;

pub fn volumes(page_url: &Url, links: &[Url]) -> Option<Vec<Volume>> {
    let folder = page_url.join(".").ok()?;
    let volume = |link: &Url| {
        let name = link
            .path()
            .strip_prefix(folder.path())
            .filter(|name| is_safe_name(name))?;
        let unpacked = [".gz", ".xz", ".bz2", ".zst"]
            .iter()
            .find_map(|ending| name.strip_suffix(ending))
            .unwrap_or(name);
        let last_month = match unpacked.rsplit_once('.')? {
            (stem, "txt") => Some(last_month(stem)?),
            (stem, "mbox") => last_month(stem),
            _ => return None,
        };
        Some(Volume {
            name: name.into(),
            url: link.clone(),
            method: Method::GET,
            last_month,
        })
    };
    let mut volumes: Vec<_> = links.iter().filter_map(volume).collect();
    let packed: Vec<_> = volumes
        .iter()
        .filter_map(|volume| volume.name.strip_suffix(".gz").map(String::from))
        .collect();
    volumes.retain(|volume| !packed.contains(&volume.name));
    Some(volumes).filter(|volumes| !volumes.is_empty())
}

/// Mailman cuts by year, quarter, month, week or day, and always names the month in English.
fn last_month(stem: &str) -> Option<Month> {
    let day = |text: &str| {
        NaiveDate::parse_from_str(text, "%Y%m%d")
            .ok()
            .filter(|_| text.len() == 8)
    };
    if let Some(monday) = stem.strip_prefix("Week-of-Mon-") {
        return Month::of(day(monday)? + Days::new(6));
    }
    let (year, rest) = stem.split_at_checked(4)?;
    let month = match rest.trim_start_matches('-') {
        "" => 12,
        quarter if quarter.starts_with('q') => 3 * u32::from(quarter[1..].parse::<u8>().ok()?),
        _ if day(stem).is_some() => return Month::of(day(stem)?),
        month => month.parse().ok().or(month
            .parse::<chrono::Month>()
            .ok()
            .map(|month| month.number_from_month()))?,
    };
    Month::new(year.parse().ok()?, month)
}

#[cfg(test)]
mod tests {
    #[test]
    fn every_kind_of_volume_ends_in_its_last_month() {
        let volumes = [
            "2024-June",
            "2024q2",
            "Week-of-Mon-20240527",
            "20240603",
            "202406",
            "2024-06",
        ];
        assert_eq!(volumes.map(super::last_month), ["2024-06".parse().ok(); 6]);
        assert_eq!(super::last_month("2024"), "2024-12".parse().ok());
        assert_eq!(super::last_month("robots"), None);
    }
}
