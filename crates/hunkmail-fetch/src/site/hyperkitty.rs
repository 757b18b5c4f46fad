//! HyperKitty: a list's pages link its months as `list/NAME/2024/6/`, and
//! `list/NAME/export/ANY.mbox.gz?start=DAY&end=DAY` exports the mail from `start` to before `end`.

use url::Url;

use super::Volume;
use crate::Month;

pub fn volumes(links: &[Url]) -> Option<Vec<Volume>> {
    let months: Vec<_> = links.iter().filter_map(month_of).collect();
    let (list, name, _) = months.first()?;
    // The page of all lists is not one list's archive.
    let is_one_list = months.iter().all(|(other, ..)| other == list);
    let volume = |(_, _, month): &(Url, &str, Month)| {
        let export = format!(
            "export/{name}-{month}.mbox.gz?start={}&end={}",
            month.first_day(),
            month.next().first_day()
        );
        Some(Volume::monthly(*month, "mbox.gz", list.join(&export).ok()?))
    };
    is_one_list.then(|| months.iter().filter_map(volume).collect())
}

fn month_of(link: &Url) -> Option<(Url, &str, Month)> {
    let segments: Vec<_> = link.path_segments()?.collect();
    let [.., "list", name, year, month, ""] = segments[..] else {
        return None;
    };
    Some((
        link.join("../..").ok()?,
        name,
        Month::new(year.parse().ok()?, month.parse().ok()?)?,
    ))
}
