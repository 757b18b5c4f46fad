//! Dates in queries: calendar periods and relative dates, all in UTC.

use std::ops::RangeInclusive;

use chrono::{DateTime, Days, Months, NaiveDate, NaiveDateTime, NaiveTime, Utc};

/// Seconds since 1970, both ends included.
pub type Period = RangeInclusive<i64>;

/// `A`, `A..B`, `A..` or `..B`.
pub fn range(text: &str, now: DateTime<Utc>) -> Option<Period> {
    let Some((from, to)) = text.split_once("..") else {
        return period(text, now);
    };
    let start = if from.is_empty() {
        i64::MIN
    } else {
        *period(from, now)?.start()
    };
    let end = if to.is_empty() {
        i64::MAX
    } else {
        *period(to, now)?.end()
    };
    Some(start..=end)
}

/// A year, a month, a day or a moment.
pub fn period(text: &str, now: DateTime<Utc>) -> Option<Period> {
    let text = text.trim();
    if text
        .bytes()
        .all(|b| b.is_ascii_digit() || b"-/.".contains(&b))
    {
        return calendar_period(text);
    }
    let Some(date) = hunkmail_parse::Date::parse(text) else {
        return relative(text, now);
    };
    Some(date.timestamp()..=date.timestamp() + if date.has_time() { 0 } else { 24 * 3600 - 1 })
}

/// The year comes first: 01/02/2024 could be either of two days.
fn calendar_period(text: &str) -> Option<Period> {
    if let Ok(moment) = NaiveDateTime::parse_from_str(text, "%Y%m%d%H%M%S")
        && text.len() == 14
    {
        return Some(moment.and_utc().timestamp()..=moment.and_utc().timestamp());
    }
    let parts: Vec<_> = match text.len() == 8 && text.bytes().all(|b| b.is_ascii_digit()) {
        true => vec![&text[..4], &text[4..6], &text[6..]],
        false => text.split(['-', '/', '.']).collect(),
    };
    let numbers = parts
        .iter()
        .map(|part| part.parse().ok())
        .collect::<Option<Vec<u32>>>()
        .filter(|_| parts[0].len() == 4)?;
    let first = NaiveDate::from_ymd_opt(
        numbers[0] as i32,
        *numbers.get(1).unwrap_or(&1),
        *numbers.get(2).unwrap_or(&1),
    )?;
    let next = match numbers.len() {
        1 => first.checked_add_months(Months::new(12)),
        2 => first.checked_add_months(Months::new(1)),
        3 => first.checked_add_days(Days::new(1)),
        _ => None,
    }?;
    Some(midnight(first)..=midnight(next) - 1)
}

/// `2.weeks.ago` and `yesterday` are whole days; `3.hours.ago` is a moment.
fn relative(text: &str, now: DateTime<Utc>) -> Option<Period> {
    let words = text.to_lowercase().replace(['.', '_'], " ");
    // Larger numbers overflow in interim, and reach no date that mail has.
    if words.len() > 40
        || !words.is_ascii()
        || words
            .split(|c: char| !c.is_ascii_digit())
            .any(|digits| digits.len() > 4)
    {
        return None;
    }
    let moment = interim::parse_date_string(&words, now, interim::Dialect::Uk)
        .ok()
        .filter(|_| !words.contains('/'))?;
    let is_moment = ["hour", "minute", "second", "now"]
        .iter()
        .any(|unit| words.contains(unit));
    let day = midnight(moment.date_naive());
    Some(if is_moment {
        moment.timestamp()..=moment.timestamp()
    } else {
        day..=day + 24 * 3600 - 1
    })
}

fn midnight(date: NaiveDate) -> i64 {
    date.and_time(NaiveTime::MIN).and_utc().timestamp()
}

/// The period in the form that `--explain` shows.
pub fn describe(period: &Period) -> String {
    let moment = |seconds| {
        DateTime::from_timestamp(seconds, 0)
            .map(|moment| moment.format("%Y-%m-%dT%H:%M:%SZ").to_string())
            .unwrap_or_default()
    };
    format!("{}..{}", moment(*period.start()), moment(*period.end()))
}

#[cfg(test)]
mod tests {
    #[test]
    fn periods_are_inclusive_and_ambiguous_dates_are_refused() {
        let now = "2024-06-17T12:30:00Z".parse().unwrap();
        let read = |text| super::range(text, now).map(|period| super::describe(&period));
        for (text, want) in [
            ("2024-02", "2024-02-01T00:00:00Z..2024-02-29T23:59:59Z"),
            (
                "2021..20220305",
                "2021-01-01T00:00:00Z..2022-03-05T23:59:59Z",
            ),
            ("2.weeks.ago..", "2024-06-03T00:00:00Z.."),
            ("..3.hours.ago", "..2024-06-17T09:30:00Z"),
            ("yesterday", "2024-06-16T00:00:00Z..2024-06-16T23:59:59Z"),
            ("last.week..", "2024-06-10T00:00:00Z.."),
        ] {
            assert_eq!(read(text).as_deref(), Some(want), "{text}");
        }
        for text in [
            "01/02/2024",
            "2024-13",
            "21",
            "soon",
            "99999999999.years.ago",
        ] {
            assert_eq!(read(text), None, "{text}");
        }
    }
}
