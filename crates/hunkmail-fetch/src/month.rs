//! Calendar months, by which archives are cut.

use std::fmt;
use std::ops::RangeInclusive;
use std::str::FromStr;

use chrono::{Datelike, Days, Months, NaiveDate, NaiveTime, Utc};
use serde::{Deserialize, Serialize};

/// The month after the last of these still has a year of four digits.
const YEARS: RangeInclusive<i32> = 1970..=9998;
/// Mail that is held for moderation, or has a wrong clock, joins its file this much out of time.
const LEEWAY: Days = Days::new(7);

/// A month, written `2024-06`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Month(NaiveDate);

impl Month {
    pub(crate) fn new(year: i32, month: u32) -> Option<Month> {
        if !YEARS.contains(&year) {
            return None;
        }
        NaiveDate::from_ymd_opt(year, month, 1).map(Month)
    }

    pub(crate) fn of(day: NaiveDate) -> Option<Month> {
        Month::new(day.year(), day.month())
    }

    pub(crate) fn first_day(self) -> NaiveDate {
        self.0
    }

    pub(crate) fn next(self) -> Month {
        Month(self.0 + Months::new(1))
    }

    /// This month and each later one, up to the present.
    pub(crate) fn until_now(self) -> impl Iterator<Item = Month> {
        let today = Utc::now().date_naive();
        std::iter::successors(Some(self), |month| Some(month.next()))
            .take_while(move |month| month.0 <= today)
    }
}

/// The months of one file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct MonthRange {
    pub first: Month,
    pub last: Month,
}

impl MonthRange {
    /// Whether it takes no more mail at that time, in seconds since 1970.
    pub fn is_over_at(self, time: i64) -> bool {
        let closing_day = self.last.next().first_day() + LEEWAY;
        time > closing_day.and_time(NaiveTime::MIN).and_utc().timestamp()
    }

    /// Whether a mail of that day may well be in it.
    pub fn fits(self, day: NaiveDate) -> bool {
        (self.first.first_day() - LEEWAY..self.last.next().first_day() + LEEWAY).contains(&day)
    }
}

impl From<Month> for MonthRange {
    fn from(month: Month) -> MonthRange {
        MonthRange {
            first: month,
            last: month,
        }
    }
}

impl FromStr for Month {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Month, Self::Err> {
        // chrono reads only whole dates, so a month or a year is completed to its first day.
        for completion in ["", "-01", "-01-01"] {
            if let Ok(day) = format!("{text}{completion}").parse()
                && let Some(month) = Month::of(day)
            {
                return Ok(month);
            }
        }
        Err("write a year or a month, such as 2021 or 2021-03")
    }
}

impl TryFrom<String> for Month {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Month, Self::Error> {
        text.parse()
    }
}

impl From<Month> for String {
    fn from(month: Month) -> String {
        month.to_string()
    }
}

impl fmt::Display for Month {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.format("%Y-%m").fmt(f)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_year_a_month_or_a_day_names_a_month() {
        for (text, expected) in [
            ("2021", Some("2021-01")),
            ("2021-03", Some("2021-03")),
            ("2021-3", Some("2021-03")),
            ("2021-03-31", Some("2021-03")),
            ("1970", Some("1970-01")),
            ("1969-12", None),
            ("9999", None),
            ("2021-13", None),
            ("2021-02-30", None),
            ("March", None),
            ("", None),
        ] {
            let month = text.parse::<Month>().ok().map(String::from);
            assert_eq!(month.as_deref(), expected, "{text}");
        }
    }

    #[test]
    fn january_follows_december() {
        let december = Month::new(2021, 12).unwrap();
        assert_eq!(december.next().to_string(), "2022-01");
    }
}
