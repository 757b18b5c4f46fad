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
        let text = text.split('(').next()?.to_ascii_uppercase();
        let mut parts = Parts::default();
        for word in text.split([' ', '\t', ',']).filter(|word| !word.is_empty()) {
            parts.take(word);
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
        let zone = self
            .zone()
            .map_or("-0000".into(), |zone| zone.to_string().replace(':', ""));
        format!("{} {zone}", self.naive().format("%a, %-d %b %Y %H:%M:%S"))
    }

    pub(crate) fn from_timestamp(timestamp: i64, offset: i32) -> Option<Date> {
        Date::new(timestamp, Some(offset), true)
    }

    pub(crate) fn or_utc(self) -> Date {
        Date {
            offset: self.offset.or(Some(0)),
            ..self
        }
    }

    /// A hook mails within moments, so the mail's date reveals the server's zone.
    pub(crate) fn with_zone_implied_by(self, sent: Option<Date>) -> Date {
        let Some(sent) =
            sent.filter(|sent| sent.offset.is_some() && self.offset.is_none() && self.has_time)
        else {
            return self;
        };
        let gap = self.clock - sent.timestamp();
        let offset = (gap + QUARTER_HOUR / 2).div_euclid(QUARTER_HOUR) * QUARTER_HOUR;
        let plausible = offset.abs() <= LARGEST_OFFSET && (gap - offset).abs() <= MAILING_DELAY;
        Date {
            offset: plausible.then_some(offset as i32),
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
        self.zone().map_or(Ok(()), |zone| write!(f, "{zone}"))
    }
}

/// The pieces of a date, which mailers put in any order.
#[derive(Default)]
struct Parts {
    date: Option<NaiveDate>,
    month: Option<Month>,
    day: Option<u32>,
    year: Option<i32>,
    time: Option<NaiveTime>,
    offset: Option<i32>,
    bad_time: bool,
}

impl Parts {
    fn take(&mut self, word: &str) {
        if !word.starts_with(|c: char| c.is_ascii_digit()) {
            return self.take_name(word);
        }
        if let Some((date, time)) = word.split_once('T').filter(|(date, _)| date.len() == 10) {
            self.take_number(date);
            self.take_time(time);
        } else if word.contains(':') {
            self.take_time(word);
        } else {
            self.take_number(word);
        }
    }

    fn take_name(&mut self, word: &str) {
        if let Ok(month) = word.parse() {
            self.month = Some(month);
        } else if let ("AM" | "PM", Some(time)) = (word, self.time) {
            self.time = NaiveTime::parse_from_str(&format!("{time} {word}"), "%I:%M:%S %p")
                .ok()
                .or(self.time);
        } else {
            self.offset = self.offset.or_else(|| zone_offset(word));
        }
    }

    fn take_time(&mut self, word: &str) {
        let (time, zone) = word.split_at(word.find(['+', '-', 'Z']).unwrap_or(word.len()));
        let time = time.split('.').next().unwrap_or(time);
        self.time = ["%H:%M:%S", "%H:%M"]
            .iter()
            .find_map(|format| NaiveTime::parse_from_str(time, format).ok());
        self.bad_time = self.time.is_none();
        self.offset = self.offset.or_else(|| zone_offset(zone));
    }

    fn take_number(&mut self, word: &str) {
        match word.parse::<u16>() {
            Ok(day) if word.len() <= 2 && self.day.is_none() => self.day = Some(day.into()),
            // Short years follow RFC 2822, section 4.3.
            Ok(year @ 0..50) => self.year = self.year.or(Some(2000 + i32::from(year))),
            Ok(year @ 50..1000) => self.year = self.year.or(Some(1900 + i32::from(year))),
            Ok(year) => self.year = self.year.or(Some(year.into())),
            Err(_) => {
                let year_first = word.bytes().take(4).all(|b| b.is_ascii_digit());
                let formats: &[_] = if year_first {
                    &["%Y-%m-%d", "%Y/%m/%d"]
                } else {
                    &["%d-%b-%y", "%d-%b-%Y"]
                };
                self.date = self.date.or(formats
                    .iter()
                    .find_map(|format| NaiveDate::parse_from_str(word, format).ok()));
            }
        }
    }

    fn finish(self) -> Option<Date> {
        let spelled = || {
            NaiveDate::from_ymd_opt(
                self.year.filter(|year| *year <= 9999)?,
                self.month?.number_from_month(),
                self.day?,
            )
        };
        let date = self.date.or_else(spelled).filter(|_| !self.bad_time)?;
        Some(Date {
            clock: date
                .and_time(self.time.unwrap_or_default())
                .and_utc()
                .timestamp(),
            offset: self.time.and(self.offset),
            has_time: self.time.is_some(),
        })
    }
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
        _ => {
            let digits = word.trim_start_matches("GMT").trim_start_matches("UTC");
            let padded = if digits.len() == 3 {
                format!("{digits}00")
            } else {
                digits.into()
            };
            return padded
                .parse::<FixedOffset>()
                .ok()
                .map(|zone| zone.local_minus_utc());
        }
    };
    Some(hours * 3600)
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
        ] {
            assert_eq!(
                iso(text).as_deref(),
                Some("2024-06-03T09:05:07-08:00"),
                "{text}"
            );
        }
    }

    #[test]
    fn what_is_missing_stays_missing() {
        assert_eq!(
            iso("Mon Jun 3 09:05:07 2024").as_deref(),
            Some("2024-06-03T09:05:07")
        );
        assert_eq!(
            iso("2024-06-03 (Mon, 03 Jun 2024)").as_deref(),
            Some("2024-06-03")
        );
        for text in [
            "",
            "soon",
            "01/02/2024 10:00",
            "30 Feb 2024 10:00",
            "3 Jun 2024 25:61",
        ] {
            assert_eq!(iso(text), None, "{text}");
        }
    }

    #[test]
    fn a_zone_is_implied_only_by_a_prompt_mail() {
        let commit = Date::parse("Mon Jun 3 09:05:07 2024").unwrap();
        let implied = |sent| commit.with_zone_implied_by(Date::parse(sent)).offset();
        assert_eq!(implied("3 Jun 2024 14:05:40 +0000"), Some(-5 * 3600));
        assert_eq!(
            implied("3 Jun 2024 03:21:00 +0000"),
            Some(5 * 3600 + 45 * 60)
        );
        assert_eq!(implied("3 Jun 2024 14:12:00 +0000"), None);
        assert_eq!(implied("5 Jun 2024 09:05:07 +0000"), None);
    }
}
