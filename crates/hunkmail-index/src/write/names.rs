//! Gives each person, path and set of lists its number in a dictionary.
//!
//! A delivery of one mail must not load the dictionaries of a million, so people and paths are
//! found through links. Lists, projects and branches are few, and are loaded.

use std::collections::HashMap;

use hunkmail_engine::stored::values::StoredPerson;
use hunkmail_parse::Person;
use rustc_hash::FxHashMap;
use serde::Serialize;
use xxhash_rust::xxh3::xxh3_128;

use super::segments::OpenSegments;
use crate::disk::table::{TableCell, TableWriter, Tables};
use crate::error::{Result, damaged};
use crate::segment::links::LinkKey;
use crate::stored::tables::{LABELS, NameNumber, PATHS, PEOPLE, PersonName};

pub struct NameTables {
    people: DictionaryWriter<PersonName>,
    paths: DictionaryWriter<String>,
    labels: TableWriter<Vec<String>>,
    /// Filled at the first use.
    label_numbers: HashMap<Vec<String>, NameNumber>,
}

impl NameTables {
    pub fn new(tables: &Tables) -> NameTables {
        NameTables {
            people: DictionaryWriter::new(TableWriter::new(tables, PEOPLE), LinkKey::person),
            paths: DictionaryWriter::new(TableWriter::new(tables, PATHS), LinkKey::path),
            labels: TableWriter::new(tables, LABELS),
            label_numbers: HashMap::new(),
        }
    }

    pub fn person(&mut self, person: &Person, segments: &mut OpenSegments) -> Result<NameNumber> {
        let owned = || PersonName::of(person.clone());
        self.people
            .number(&StoredPerson::of(person), owned, segments)
    }

    pub fn path(&mut self, path: &str, segments: &mut OpenSegments) -> Result<NameNumber> {
        self.paths.number(&path, || path.into(), segments)
    }

    pub fn label(&mut self, names: Vec<String>) -> Result<NameNumber> {
        for number in self.label_numbers.len() as NameNumber..self.labels.len() {
            let stored = self.labels.get(number)?.clone();
            self.label_numbers.insert(stored, number);
        }
        match self.label_numbers.get(&names) {
            Some(number) => Ok(*number),
            None => self.labels.push(names),
        }
    }

    pub fn save(&mut self, tables: &mut Tables) -> Result<()> {
        self.people.names.save(tables)?;
        self.paths.names.save(tables)?;
        self.labels.save(tables)
    }
}

struct DictionaryWriter<T> {
    names: TableWriter<T>,
    link_key: fn(u64) -> LinkKey,
    /// The names that this write has met, by their hashes.
    met: FxHashMap<[u8; 16], NameNumber>,
    encoded: Vec<u8>,
}

impl<T: TableCell + PartialEq> DictionaryWriter<T> {
    fn new(names: TableWriter<T>, link_key: fn(u64) -> LinkKey) -> DictionaryWriter<T> {
        DictionaryWriter {
            names,
            link_key,
            met: FxHashMap::default(),
            encoded: Vec::new(),
        }
    }

    /// `borrowed` and `owned` are the same name. Most names are known, and are not copied.
    fn number(
        &mut self,
        borrowed: &impl Serialize,
        owned: impl FnOnce() -> T,
        segments: &mut OpenSegments,
    ) -> Result<NameNumber> {
        self.encoded.clear();
        postcard::to_io(borrowed, &mut self.encoded).map_err(damaged)?;
        let hash = xxh3_128(&self.encoded);
        if let Some(number) = self.met.get(&hash.to_le_bytes()) {
            return Ok(*number);
        }
        let number = self.find_or_add(owned(), (self.link_key)(hash as u64), segments)?;
        self.met.insert(hash.to_le_bytes(), number);
        Ok(number)
    }

    fn find_or_add(&mut self, name: T, key: LinkKey, segments: &mut OpenSegments) -> Result<u32> {
        for number in segments.linked(key)? {
            if *self.names.get(number)? == name {
                return Ok(number);
            }
        }
        let number = self.names.push(name)?;
        segments.builder()?.link(key, number);
        Ok(number)
    }
}
