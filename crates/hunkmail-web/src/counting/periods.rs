//! Turns the months that have hits into the bars of a chart: months or years, without gaps.

use std::collections::BTreeMap;
use std::fmt;
use std::ops::RangeInclusive;

const MONTHS_IN_YEAR: i32 = 12;
/// Past this many months, a bar stands for a year.
const MAX_MONTHS: i32 = 36;
/// Past this many years, the empty ones get no room.
const MAX_YEARS: i32 = 72;
/// The years that `date:` can name.
const YEARS: RangeInclusive<i32> = 0..=9999;

/// The records of one period, author, path or list.
pub struct NamedCount {
    pub name: String,
    pub records: u64,
}

/// Months since January of the year 0, so that the next month is one more.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Month(i32);

impl Month {
    /// Reads `2024-06`.
    fn read(name: &str) -> Option<Month> {
        let (year, month) = name.split_once('-')?;
        let month: i32 = month.parse().ok()?;
        let year = year.parse().ok().filter(|year| YEARS.contains(year))?;
        Some(Month(Month::january(year).0 + month - 1))
    }

    fn january(year: i32) -> Month {
        Month(year * MONTHS_IN_YEAR)
    }

    fn year(self) -> i32 {
        self.0 / MONTHS_IN_YEAR
    }
}

impl fmt::Display for Month {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:04}-{:02}", self.year(), self.0 % MONTHS_IN_YEAR + 1)
    }
}

/// Every month or year from the first hit to the last, the empty ones too.
pub fn periods(by_month: &[NamedCount]) -> Vec<NamedCount> {
    let mut records_in = BTreeMap::new();
    for count in by_month {
        if let Some(month) = Month::read(&count.name) {
            records_in.insert(month, count.records);
        }
    }
    let (Some(&first), Some(&last)) = (records_in.keys().min(), records_in.keys().max()) else {
        return Vec::new();
    };
    let months_apart = last.0 - first.0;

    let mut periods = Vec::new();
    if months_apart < MAX_MONTHS {
        for month in (first.0..=last.0).map(Month) {
            periods.push(NamedCount {
                name: month.to_string(),
                records: records_in.get(&month).copied().unwrap_or(0),
            });
        }
        return periods;
    }

    for year in first.year()..=last.year() {
        let months = records_in.range(Month::january(year)..Month::january(year + 1));
        periods.push(NamedCount {
            name: format!("{year:04}"),
            records: months.map(|(_, records)| records).sum(),
        });
    }
    // One mail from a wrong clock must not squeeze the chart with empty centuries.
    if months_apart >= MAX_YEARS * MONTHS_IN_YEAR {
        periods.retain(|year| year.records > 0);
    }
    periods
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_longer_span_gets_coarser_bars() {
        for (months, expected) in [
            ("", ""),
            ("2024-06", "2024-06=1"),
            ("2024-01 2023-11", "2023-11=1 2023-12=0 2024-01=1"),
            (
                "2018-01 2018-12 2024-01",
                "2018=2 2019=0 2020=0 2021=0 2022=0 2023=0 2024=1",
            ),
            ("1901-12 2024-06", "1901=1 2024=1"),
        ] {
            let one_record = |name: &str| NamedCount {
                name: name.into(),
                records: 1,
            };
            let counts: Vec<_> = months.split_whitespace().map(one_record).collect();
            let bars: Vec<_> = periods(&counts)
                .iter()
                .map(|bar| format!("{}={}", bar.name, bar.records))
                .collect();
            assert_eq!(bars.join(" "), expected);
        }
    }
}
