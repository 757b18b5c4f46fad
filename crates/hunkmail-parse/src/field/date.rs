//! Dates as mailers write them, kept as precise as they were given and no more.

use std::fmt;

use chrono::{DateTime, FixedOffset, Month, NaiveDate, NaiveDateTime, NaiveTime};
use serde::{Deserialize, Serialize};

/// A date that may lack its zone, or its time of day. It displays as ISO 8601.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Date {
    /// What the clock showed, as seconds since 1970.
    clock: i64,
    offset: Option<i32>,
    has_time: bool,
}

const QUARTER_HOUR: i64 = 15 * 60;
const LARGEST_OFFSET: i64 = 14 * 3600;
/// How long a hook may take to send its mail before the implied zone is in doubt.
const MAILING_DELAY: i64 = 5 * 60;

impl Date {
    /// The date with this [`timestamp`](Date::timestamp), [`offset`](Date::offset) and
    /// [`has_time`](Date::has_time).
    ///
    /// `None` if the offset is a day or more, or the date lies outside the calendar.
    pub fn new(timestamp: i64, offset: Option<i32>, has_time: bool) -> Option<Date> {
        let zone = FixedOffset::east_opt(offset.unwrap_or(0))?;
        let clock = timestamp.checked_add(zone.local_minus_utc().into())?;
        DateTime::from_timestamp(clock, 0)?;
        Some(Date {
            clock,
            offset,
            has_time,
        })
    }

    /// Reads RFC 2822, ISO 8601, ctime, git, Subversion and CVS dates, in any letter case.
    ///
    /// A wrong weekday is ignored. Forms such as `01/02/2024` are ambiguous and give `None`.
    pub fn parse(text: &str) -> Option<Date> {
        // A comment follows the date: `2024-06-03 09:00:00 +0200 (Mon, 03 Jun 2024)`.
        let text = text.split('(').next()?.to_ascii_uppercase();
        let mut parts = DateParts::default();
        for word in text.split([' ', '\t', ',']) {
            if !word.is_empty() {
                parts.take(word);
            }
        }
        parts.finish()
    }

    /// Seconds since 1970. A date without a zone counts as UTC.
    pub fn timestamp(self) -> i64 {
        self.clock - i64::from(self.offset.unwrap_or(0))
    }

    /// Seconds east of UTC, where known.
    pub fn offset(self) -> Option<i32> {
        self.offset
    }

    /// False where the mail gives only a day.
    pub fn has_time(self) -> bool {
        self.has_time
    }

    /// The date for a mail header. `-0000` is RFC 2822's way to say that the zone is unknown.
    pub(crate) fn rfc2822(self) -> String {
        let zone = match self.zone() {
            Some(zone) => zone.to_string().replace(':', ""),
            None => "-0000".into(),
        };
        format!("{} {zone}", self.naive().format("%a, %-d %b %Y %H:%M:%S"))
    }

    pub(crate) fn from_timestamp(timestamp: i64, offset: i32) -> Option<Date> {
        Date::new(timestamp, Some(offset), true)
    }

    /// For a mailer that writes UTC without saying so.
    pub(crate) fn or_utc(self) -> Date {
        Date {
            offset: self.offset.or(Some(0)),
            ..self
        }
    }

    /// A hook mails within moments, so the mail's date reveals the server's zone.
    pub(crate) fn with_zone_implied_by(self, sent: Option<Date>) -> Date {
        let Some(sent) = sent else {
            return self;
        };
        if self.offset.is_some() || !self.has_time || sent.offset.is_none() {
            return self;
        }
        let gap = self.clock - sent.timestamp();
        // Every zone is a whole number of quarter hours from UTC.
        let offset = (gap + QUARTER_HOUR / 2).div_euclid(QUARTER_HOUR) * QUARTER_HOUR;
        let delay = (gap - offset).abs();
        if offset.abs() > LARGEST_OFFSET || delay > MAILING_DELAY {
            return self;
        }
        Date {
            offset: Some(offset as i32),
            ..self
        }
    }

    fn naive(self) -> NaiveDateTime {
        DateTime::from_timestamp(self.clock, 0)
            .unwrap_or_default()
            .naive_utc()
    }

    fn zone(self) -> Option<FixedOffset> {
        self.offset.and_then(FixedOffset::east_opt)
    }
}

impl fmt::Display for Date {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let naive = self.naive();
        write!(f, "{}", naive.date())?;
        if self.has_time {
            write!(f, "T{}", naive.time())?;
        }
        if let Some(zone) = self.zone() {
            write!(f, "{zone}")?;
        }
        Ok(())
    }
}

/// The pieces of a date, which mailers put in any order.
#[derive(Default)]
struct DateParts {
    /// A date in one word, such as `2024-06-03`. It wins over the three fields below.
    date: Option<NaiveDate>,
    month: Option<Month>,
    day: Option<u32>,
    year: Option<i32>,
    time: Time,
    offset: Option<i32>,
}

#[derive(Clone, Copy, Default)]
enum Time {
    #[default]
    Absent,
    Unreadable,
    Known(NaiveTime),
}

impl DateParts {
    /// Takes one word, in upper case.
    fn take(&mut self, word: &str) {
        if !word.starts_with(|c: char| c.is_ascii_digit()) {
            self.take_name(word);
        } else if let Some((date, time)) = word.split_once('T')
            && date.len() == "2024-06-03".len()
        {
            self.take_number(date);
            self.take_time(time);
        } else if word.contains(':') {
            self.take_time(word);
        } else if self.has_day() && matches!(self.time, Time::Absent) && is_dotted_time(word) {
            self.take_time(&word.replacen('.', ":", 2));
        } else {
            self.take_number(word);
        }
    }

    fn has_day(&self) -> bool {
        self.date.is_some() || (self.month.is_some() && self.day.is_some())
    }

    /// A month, `AM`, `PM` or a zone. Anything else, such as a weekday, is ignored.
    fn take_name(&mut self, word: &str) {
        if let Ok(month) = word.parse() {
            self.month = Some(month);
        } else if let ("AM" | "PM", Time::Known(time)) = (word, self.time) {
            // `13:00 PM` does not parse, and stays as it is.
            if let Ok(time) = NaiveTime::parse_from_str(&format!("{time} {word}"), "%I:%M:%S %p") {
                self.time = Time::Known(time);
            }
        } else {
            self.take_zone(word);
        }
    }

    /// `09:05`, `09:05:07` or `09:05:07.25-08:00`.
    fn take_time(&mut self, word: &str) {
        let zone_start = word.find(['+', '-', 'Z']).unwrap_or(word.len());
        let (time, zone) = word.split_at(zone_start);
        let whole_seconds = time.split('.').next().unwrap_or(time);
        let parsed = NaiveTime::parse_from_str(whole_seconds, "%H:%M:%S")
            .or_else(|_| NaiveTime::parse_from_str(whole_seconds, "%H:%M"));
        self.time = parsed.map_or(Time::Unreadable, Time::Known);
        self.take_zone(zone);
    }

    fn take_zone(&mut self, word: &str) {
        if self.offset.is_none() {
            self.offset = zone_offset(word);
        }
    }

    /// A day, a year, or a whole date.
    fn take_number(&mut self, word: &str) {
        let Ok(number) = word.parse::<u16>() else {
            self.date = self.date.or(date_in_one_word(word));
            return;
        };
        if word.len() <= 2 && self.day.is_none() {
            self.day = Some(number.into());
        } else if self.year.is_none() {
            self.year = Some(full_year(number.into()));
        }
    }

    fn finish(self) -> Option<Date> {
        let date = match self.date {
            Some(date) => date,
            None => self.spelled_date()?,
        };
        match self.time {
            Time::Unreadable => None,
            Time::Absent => Some(Date {
                clock: date.and_time(NaiveTime::MIN).and_utc().timestamp(),
                offset: None,
                has_time: false,
            }),
            Time::Known(time) => Some(Date {
                clock: date.and_time(time).and_utc().timestamp(),
                offset: self.offset,
                has_time: true,
            }),
        }
    }

    fn spelled_date(&self) -> Option<NaiveDate> {
        let year = self.year?;
        if year > 9999 {
            return None;
        }
        NaiveDate::from_ymd_opt(year, self.month?.number_from_month(), self.day?)
    }
}

/// `09.05` or `09.05.07`, as some locales write the time. Only the day before it tells it from a date.
fn is_dotted_time(word: &str) -> bool {
    word.split_once('.')
        .is_some_and(|(hours, _)| hours.len() <= 2)
}

/// Short years follow RFC 2822, section 4.3.
fn full_year(year: i32) -> i32 {
    match year {
        0..50 => 2000 + year,
        50..1000 => 1900 + year,
        _ => year,
    }
}

/// `2024-06-03`, CVS's `2024/06/03`, or `03-JUN-2024`.
fn date_in_one_word(word: &str) -> Option<NaiveDate> {
    let starts_with_year = word.bytes().take(4).all(|byte| byte.is_ascii_digit());
    let formats = if starts_with_year {
        ["%Y-%m-%d", "%Y/%m/%d"]
    } else {
        ["%d-%b-%y", "%d-%b-%Y"]
    };
    formats
        .iter()
        .find_map(|format| NaiveDate::parse_from_str(word, format).ok())
}

/// Abbreviations that name several zones, such as IST and BST, stay unknown.
fn zone_offset(word: &str) -> Option<i32> {
    let hours = match word {
        "Z" | "UT" | "UTC" | "GMT" | "WET" => 0,
        "CET" | "MET" | "MEZ" | "WEST" => 1,
        "CEST" | "MEST" | "MESZ" | "EET" => 2,
        "EEST" => 3,
        "JST" | "KST" => 9,
        "EDT" => -4,
        "EST" | "CDT" => -5,
        "CST" | "MDT" => -6,
        "MST" | "PDT" => -7,
        "PST" => -8,
        _ => return numeric_offset(word),
    };
    Some(hours * 3600)
}

/// `-0800`, `-08:00`, `-08` or `GMT-0800`.
fn numeric_offset(word: &str) -> Option<i32> {
    let digits = word.trim_start_matches("GMT").trim_start_matches("UTC");
    let zone = if digits.len() == "-08".len() {
        format!("{digits}00").parse::<FixedOffset>()
    } else {
        digits.parse()
    };
    Some(zone.ok()?.local_minus_utc())
}

#[cfg(test)]
mod tests {
    use super::Date;

    fn iso(text: &str) -> Option<String> {
        Date::parse(text).map(|date| date.to_string())
    }

    #[test]
    fn every_spelling_of_one_moment_reads_alike() {
        for text in [
            "Mon, 3 Jun 2024 09:05:07 -0800",
            "Fri, 03 JUN 2024 09:05:07 -08:00",
            "3 June 24 09:05:07 PST",
            "Mon Jun  3 09:05:07 2024 -0800",
            "Mon Jun 3 09:05:07 AM PST 2024",
            "2024-06-03T09:05:07.25-08:00",
            "2024-06-03 09:05:07 -0800 (Mon, 03 Jun 2024)",
            "2024/06/03 09:05:07 GMT-0800",
            "03-Jun-2024 09:05:07 -08",
            "Mon, 3 Jun 2024 9.05.07 -0800",
            "Mon Jun 3 09.05.07 2024 -0800",
            "2024-06-03 09.05.07-0800",
        ] {
            assert_eq!(
                iso(text).as_deref(),
                Some("2024-06-03T09:05:07-08:00"),
                "{text}"
            );
        }
    }

    #[test]
    fn a_date_is_as_precise_as_its_text() {
        for (text, expected) in [
            ("Mon Jun 3 09:05:07 2024", "2024-06-03T09:05:07"),
            ("3 Jun 2024 09:05:07 IST", "2024-06-03T09:05:07"),
            ("2024-06-03 (Mon, 03 Jun 2024)", "2024-06-03"),
            ("3 Jun 2024 +0200", "2024-06-03"),
            ("2024-06-03T09:05:07Z", "2024-06-03T09:05:07+00:00"),
            ("3 Jun 2024 09:05 +0545", "2024-06-03T09:05:00+05:45"),
            ("3 Jun 2024 09:05 +0200 EST", "2024-06-03T09:05:00+02:00"),
            ("Jun 3, 2024 9:05 pm", "2024-06-03T21:05:00"),
            ("Jun 3, 2024 12:05 AM", "2024-06-03T00:05:00"),
            ("Jun 3, 2024 13:05 PM", "2024-06-03T13:05:00"),
            ("3 Jun 49", "2049-06-03"),
            ("3 Jun 50", "1950-06-03"),
            ("3 Jun 104", "2004-06-03"),
        ] {
            assert_eq!(iso(text).as_deref(), Some(expected), "{text}");
        }
    }

    #[test]
    fn an_ambiguous_or_impossible_date_is_none() {
        for text in [
            "",
            "soon",
            "Jun 2024",
            "01/02/2024 10:00",
            "30 Feb 2024 10:00",
            "3 Jun 2024 25:61",
            "3 Jun 10000",
            "03.06.24 10:00",
            "3 Jun 2024 25.61",
        ] {
            assert_eq!(iso(text), None, "{text}");
        }
    }

    #[test]
    fn a_zone_is_implied_only_by_a_prompt_mail() {
        let commit = Date::parse("Mon Jun 3 09:05:07 2024").unwrap();
        for (sent, expected) in [
            ("3 Jun 2024 14:05:40 +0000", Some(-5 * 3600)),
            ("3 Jun 2024 03:21:00 +0000", Some(5 * 3600 + 45 * 60)),
            ("3 Jun 2024 14:12:00 +0000", None),
            ("5 Jun 2024 09:05:07 +0000", None),
            ("3 Jun 2024 14:05:40", None),
        ] {
            let implied = commit.with_zone_implied_by(Date::parse(sent));
            assert_eq!(implied.offset(), expected, "{sent}");
        }
    }

    #[test]
    fn new_is_the_inverse_of_the_getters() {
        for text in ["3 Jun 2024 09:05 -0800", "3 Jun 1960 09:05", "3 Jun 2024"] {
            let parsed = Date::parse(text).unwrap();
            for date in [parsed, parsed.or_utc()] {
                let rebuilt = Date::new(date.timestamp(), date.offset(), date.has_time());
                assert_eq!(rebuilt, Some(date), "{text}");
            }
        }
        assert_eq!(Date::new(0, Some(24 * 3600), true), None);
        assert_eq!(Date::new(i64::MAX, None, true), None);
    }
}
