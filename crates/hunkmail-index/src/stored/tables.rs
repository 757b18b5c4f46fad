//! Every table of a generation, and its cells.
//!
//! A table has what changes after its row was written, or what a search must read only in part.
//! The other columns are fast fields of the segments. A new table takes a number that no format has
//! used. In an archive that lacks it, it reads as empty.

use std::ops::{Range, RangeInclusive};

use hunkmail_engine::StoredSketch;
use hunkmail_engine::stored::order::OrderKey;
use hunkmail_engine::stored::states::{standing_of, state_bits};
use hunkmail_parse::{Id, Person, Standing};
use hunkmail_platform::StoredPath;
use hunkmail_query::Measure;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::entry::RowEntry;
use super::ledger::LedgerEntry;
use super::rows::{ROWS_A_CHUNK, RowBits};
use crate::disk::table::TableId;

/// A name's number in its dictionary.
pub type NameNumber = u32;

// One cell for each row. A hit is loaded through its entry; the rest are the columns.
pub const ENTRIES: TableId<RowEntry> = TableId::packed(0, 32);
pub const ORDER: TableId<OrderKey> = TableId::plain(1, ROWS_A_CHUNK);
/// Which cells of [`FILES`] are the row's.
pub const FILE_RANGE: TableId<FileRange> = TableId::plain(6, ROWS_A_CHUNK);
pub const LISTS: TableId<NameNumber> = TableId::plain(10, ROWS_A_CHUNK);
/// A removed row keeps its sketch, which tells whose standing it may have changed.
pub const SKETCHES: TableId<SketchCell> = TableId::packed(24, 32);
pub const STANDINGS: TableId<StandingCell> = TableId::plain(25, 256);
pub const VERDICTS: TableId<VerdictCell> = TableId::plain(26, 256);
/// A derived fact, gathered from the verdicts. Each cell is in order.
pub const REVIEWERS: TableId<Vec<NameNumber>> = TableId::plain(27, 256);

// One cell for each chunk of rows.
pub const LIVE: TableId<RowBits> = TableId::packed(12, 256);
pub const SPANS: TableId<TimeSpans> = TableId::plain(13, 256);
/// The derived fact `is_repeated`.
pub const REPEATED: TableId<RowBits> = TableId::packed(14, 16);

// One cell for each changed file of each row.
pub const FILES: TableId<FileCell> = TableId::plain(15, 1024);

// One cell for each block of the pack: its offset.
pub const BLOCK_OFFSETS: TableId<u64> = TableId::plain(28, 256);

// The dictionaries.
pub const PEOPLE: TableId<PersonName> = TableId::plain(16, 64);
pub const PATHS: TableId<String> = TableId::plain(17, 64);
/// The lists of a record, its project or its branch: none, one or several names.
pub const LABELS: TableId<Vec<String>> = TableId::plain(18, 64);

// The ledger: one cell for each file or inbox.
pub const INPUT_PATHS: TableId<StoredPath> = TableId::packed(19, 32);
pub const INPUT_STATES: TableId<LedgerEntry> = TableId::packed(29, 32);

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct LineCounts {
    pub added: u64,
    pub removed: u64,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct FileRange {
    pub first: u32,
    pub count: u32,
}

impl FileRange {
    pub fn numbers(self) -> Range<u32> {
        self.first..self.first + self.count
    }
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct FileCell {
    pub path: NameNumber,
    pub old_path: Option<NameNumber>,
    pub lines: LineCounts,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SketchCell {
    #[serde(with = "postcard::fixint::le")]
    pub id: u64,
    #[serde(serialize_with = "write_at_once", deserialize_with = "read_at_once")]
    pub bytes: Vec<u8>,
}

/// serde would take a vector of bytes for a sequence, and go through it byte by byte.
fn write_at_once<S: Serializer>(bytes: &[u8], output: S) -> Result<S::Ok, S::Error> {
    output.serialize_bytes(bytes)
}

fn read_at_once<'de, D: Deserializer<'de>>(input: D) -> Result<Vec<u8>, D::Error> {
    Ok(<&[u8]>::deserialize(input)?.to_vec())
}

impl SketchCell {
    pub fn restore(&self) -> StoredSketch {
        StoredSketch {
            id: Id(self.id),
            bytes: self.bytes.clone(),
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct StandingCell {
    #[serde(with = "postcard::fixint::le")]
    thread: u64,
    /// A bit for each state.
    states: u8,
}

impl StandingCell {
    pub fn of(standing: Standing) -> StandingCell {
        StandingCell {
            thread: standing.thread.0,
            states: state_bits(standing),
        }
    }

    #[inline]
    pub fn restore(self) -> Standing {
        standing_of(Id(self.thread), self.states)
    }
}

/// The people of a record's `Verdicts`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct VerdictCell {
    pub received: Vec<NameNumber>,
    pub given: Vec<NameNumber>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct PersonName {
    name: Option<String>,
    email: Option<String>,
    login: Option<String>,
}

impl PersonName {
    pub fn of(person: Person) -> PersonName {
        PersonName {
            name: person.name,
            email: person.email,
            login: person.login,
        }
    }

    pub fn into_person(self) -> Person {
        let mut person = Person::default();
        person.name = self.name;
        person.email = self.email;
        person.login = self.login;
        person
    }
}

/// The times that a chunk's rows cover. Mail mostly arrives in order, so a search for the newest
/// hits, or for a period, can leave most chunks unread.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct TimeSpans {
    pub order: TimeSpan,
    pub date: TimeSpan,
    pub sent: TimeSpan,
}

impl TimeSpans {
    /// `None` if no span is kept for the measure.
    pub fn of(&self, measure: Measure) -> Option<TimeSpan> {
        match measure {
            Measure::Date => Some(self.date),
            Measure::Sent => Some(self.sent),
            Measure::Committed | Measure::Lines | Measure::Files => None,
        }
    }
}

/// The least and the greatest value. Without any value, `least` is the greater.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct TimeSpan {
    #[serde(with = "postcard::fixint::le")]
    pub least: i64,
    #[serde(with = "postcard::fixint::le")]
    pub greatest: i64,
}

impl Default for TimeSpan {
    fn default() -> TimeSpan {
        TimeSpan {
            least: i64::MAX,
            greatest: i64::MIN,
        }
    }
}

impl TimeSpan {
    pub fn include(&mut self, value: Option<i64>) {
        if let Some(value) = value {
            self.least = self.least.min(value);
            self.greatest = self.greatest.max(value);
        }
    }

    pub fn meets(&self, range: &RangeInclusive<i64>) -> bool {
        self.least <= *range.end() && *range.start() <= self.greatest
    }
}
