//! Turns the months that have hits into the bars of a chart: months or years, without gaps.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use chrono::{Datelike, Months, NaiveDate};

/// Past this many years, a bar stands for a year.
const MAX_YEARS_BY_MONTH: u32 = 3;
/// Past this many, the empty ones get no room.
const MAX_YEARS: u32 = 72;
/// The years that `date:` can name.
const YEARS: RangeInclusive<i32> = 0..=9999;

/// The records of one period, author, path or list.
pub struct NamedCount {
    pub name: String,
    pub records: u64,
}

/// Every month or year from the first hit to the last, the empty ones too.
pub fn periods(by_month: &[NamedCount]) -> Vec<NamedCount> {
    let mut records_in = BTreeMap::new();
    for count in by_month {
        if let Ok(month) = format!("{}-01", count.name).parse::<NaiveDate>()
            && YEARS.contains(&month.year())
        {
            records_in.insert(month, count.records);
        }
    }
    let (Some(&first), Some(&last)) = (records_in.keys().min(), records_in.keys().max()) else {
        return Vec::new();
    };
    let years_apart = last.years_since(first).unwrap_or(0);
    let (mut start, length, format) = if years_apart < MAX_YEARS_BY_MONTH {
        (first, Months::new(1), "%Y-%m")
    } else {
        (first - Months::new(first.month0()), Months::new(12), "%Y")
    };

    let mut periods = Vec::new();
    while start <= last {
        let months = records_in.range(start..start + length);
        periods.push(NamedCount {
            name: start.format(format).to_string(),
            records: months.map(|(_, records)| records).sum(),
        });
        start = start + length;
    }
    // One mail from a wrong clock must not squeeze the chart with empty centuries.
    if years_apart >= MAX_YEARS {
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
            ("2021-02 2024-02", "2021=1 2022=0 2023=0 2024=1"),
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
