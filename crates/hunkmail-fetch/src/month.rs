//! Calendar months, by which archives are cut.

use std::fmt;
use std::str::FromStr;

use chrono::{Datelike, Months, NaiveDate, Utc};
use serde::{Deserialize, Serialize};

/// A month, written `2024-06`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Month(NaiveDate);

impl Month {
    pub(crate) fn new(year: i32, month: u32) -> Option<Month> {
        NaiveDate::from_ymd_opt(year, month, 1)
            .filter(|_| (1970..=9998).contains(&year))
            .map(Month)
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

impl FromStr for Month {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Month, Self::Err> {
        let day = ["", "-01", "-01-01"]
            .iter()
            .find_map(|rest| format!("{text}{rest}").parse::<NaiveDate>().ok());
        day.and_then(Month::of)
            .ok_or("write a year or a month, such as 2021 or 2021-03")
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
