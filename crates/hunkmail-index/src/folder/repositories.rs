//! The git repositories among the sources, and which of their commits the user chose to read.
//!
//! The source list names each one that was found, also inside a listed folder. So a command that
//! needs a repository's files finds it without a walk over the sources.
//!
//! ```toml
//! [repositories."/home/ada/src/lamp/.git"]
//! branches = ["main", "stable/*"]
//! since = "2024-06-01"
//! ```

use std::fmt;
use std::str::FromStr;

use chrono::{NaiveDate, NaiveTime};
use hunkmail_sources::CommitSelection;
use serde::{Deserialize, Serialize};

/// What the source list keeps for one repository.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct RepositorySettings {
    /// Without any, the main branch is read.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub branches: Vec<String>,
    /// Without it, all of history is read.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub since: Option<FirstDay>,
}

impl RepositorySettings {
    /// Takes over what `newer` says, and keeps the rest.
    pub(crate) fn update(&mut self, newer: &RepositorySettings) {
        if !newer.branches.is_empty() {
            self.branches.clone_from(&newer.branches);
        }
        self.since = newer.since.or(self.since);
    }

    pub(crate) fn selection(&self) -> CommitSelection {
        let day = self.since.and_then(|FirstDay(day)| day);
        CommitSelection {
            branches: self.branches.clone(),
            since: day.map(|day| day.and_time(NaiveTime::MIN).and_utc().timestamp()),
        }
    }
}

/// The day, in UTC, of the earliest commits to read. It is `None` for `all`.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
#[serde(try_from = "String", into = "String")]
pub struct FirstDay(Option<NaiveDate>);

impl FromStr for FirstDay {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<FirstDay, Self::Err> {
        if text == "all" {
            return Ok(FirstDay(None));
        }
        let has_whole_year = text.split('-').next().is_some_and(|year| year.len() == 4);
        for rest in ["", "-01", "-01-01"] {
            if has_whole_year && let Ok(day) = format!("{text}{rest}").parse() {
                return Ok(FirstDay(Some(day)));
            }
        }
        Err("expected a year, month or day such as 2024, 2024-06 or 2024-06-03, or `all`")
    }
}

impl TryFrom<String> for FirstDay {
    type Error = &'static str;

    fn try_from(text: String) -> Result<FirstDay, Self::Error> {
        text.parse()
    }
}

impl From<FirstDay> for String {
    fn from(day: FirstDay) -> String {
        day.to_string()
    }
}

impl fmt::Display for FirstDay {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            Some(day) => day.fmt(f),
            None => f.write_str("all"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::FirstDay;

    #[test]
    fn a_year_or_month_means_its_first_day() {
        for (text, expected) in [
            ("2024", Some("2024-01-01")),
            ("2024-06", Some("2024-06-01")),
            ("2024-06-03", Some("2024-06-03")),
            ("all", Some("all")),
            ("24", None),
            ("2024-13", None),
            ("yesterday", None),
        ] {
            let day = text.parse::<FirstDay>().ok().map(String::from);
            assert_eq!(day.as_deref(), expected, "{text}");
        }
    }
}
