//! The small parts of a record as they lie on disk, the same in every format so far.
//!
//! They mirror the public types, so that those can gain fields while archives stay readable.

use hunkmail_parse::{Date, Hunk, Person, Series};
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
pub struct StoredPerson<'a> {
    name: Option<&'a str>,
    email: Option<&'a str>,
    login: Option<&'a str>,
}

impl<'a> StoredPerson<'a> {
    pub fn of(person: &'a Person) -> StoredPerson<'a> {
        StoredPerson {
            name: person.name.as_deref(),
            email: person.email.as_deref(),
            login: person.login.as_deref(),
        }
    }

    pub fn restore(self) -> Person {
        let mut person = Person::default();
        person.name = owned(self.name);
        person.email = owned(self.email);
        person.login = owned(self.login);
        person
    }
}

#[derive(Serialize, Deserialize)]
pub struct StoredDate {
    /// What the clock showed, as seconds since 1970.
    clock: i64,
    offset: Option<i32>,
    has_time: bool,
}

impl StoredDate {
    pub fn of(date: Date) -> StoredDate {
        StoredDate {
            clock: date.timestamp() + i64::from(date.offset().unwrap_or(0)),
            offset: date.offset(),
            has_time: date.has_time(),
        }
    }

    pub fn restore(self) -> Option<Date> {
        let timestamp = self.clock - i64::from(self.offset.unwrap_or(0));
        Date::new(timestamp, self.offset, self.has_time)
    }
}

#[derive(Serialize, Deserialize)]
pub struct StoredSeries {
    version: u32,
    number: u32,
    total: u32,
}

impl StoredSeries {
    pub fn of(series: Series) -> StoredSeries {
        StoredSeries {
            version: series.version,
            number: series.number,
            total: series.total,
        }
    }

    pub fn restore(self) -> Series {
        Series::new(self.version, self.number, self.total)
    }
}

#[derive(Serialize, Deserialize)]
pub struct StoredHunk<'a> {
    old_start: u32,
    old_lines: u32,
    new_start: u32,
    new_lines: u32,
    heading: &'a str,
    text: &'a str,
    original: Option<&'a [u8]>,
}

impl<'a> StoredHunk<'a> {
    pub fn of(hunk: &'a Hunk) -> StoredHunk<'a> {
        StoredHunk {
            old_start: hunk.old_start,
            old_lines: hunk.old_lines,
            new_start: hunk.new_start,
            new_lines: hunk.new_lines,
            heading: &hunk.heading,
            text: &hunk.text,
            original: hunk.original.as_deref(),
        }
    }

    pub fn restore(self) -> Hunk {
        let mut hunk = Hunk::default();
        hunk.old_start = self.old_start;
        hunk.old_lines = self.old_lines;
        hunk.new_start = self.new_start;
        hunk.new_lines = self.new_lines;
        hunk.heading = self.heading.into();
        hunk.text = self.text.into();
        hunk.original = self.original.map(Vec::from);
        hunk
    }
}

pub fn owned(text: Option<&str>) -> Option<String> {
    text.map(String::from)
}

pub fn all_owned(texts: Vec<&str>) -> Vec<String> {
    texts.into_iter().map(String::from).collect()
}

pub fn all_borrowed(texts: &[String]) -> Vec<&str> {
    texts.iter().map(String::as_str).collect()
}
