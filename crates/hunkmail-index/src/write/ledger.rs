//! The ledger while it is written: each file's or inbox's number, path and state.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use hunkmail_platform::StoredPath;
use rustc_hash::FxHashMap;

use crate::disk::table::{TableWriter, Tables};
use crate::error::Result;
use crate::stored::entry::InputNumber;
use crate::stored::ledger::LedgerEntry;
use crate::stored::tables::{INPUT_PATHS, INPUT_STATES};

pub struct Ledger {
    paths: TableWriter<StoredPath>,
    pub states: TableWriter<LedgerEntry>,
    /// By stored path: the inputs that were added, and after [`Ledger::load`] all that are not gone.
    pub numbers: FxHashMap<OsString, InputNumber>,
    /// Those of them that have copies to sweep.
    pub to_sweep: Vec<InputNumber>,
}

impl Ledger {
    pub fn new(tables: &Tables) -> Ledger {
        Ledger {
            paths: TableWriter::new(tables, INPUT_PATHS),
            states: TableWriter::new(tables, INPUT_STATES),
            numbers: FxHashMap::default(),
            to_sweep: Vec::new(),
        }
    }

    /// It takes time in step with the ledger, so the delivery of one new mail does without it.
    pub fn load(&mut self) -> Result<()> {
        for number in 0..self.states.len() {
            let state = self.states.get(number)?;
            if state.sweep_from.is_some() {
                self.to_sweep.push(number);
            }
            if !state.is_gone {
                let StoredPath(path) = self.paths.get(number)?;
                self.numbers.insert(path.into(), number);
            }
        }
        Ok(())
    }

    pub fn number_of(&self, path: &Path) -> Option<InputNumber> {
        self.numbers.get(path.as_os_str()).copied()
    }

    pub fn add(&mut self, path: &Path, state: LedgerEntry) -> Result<InputNumber> {
        self.paths.push(StoredPath(path.into()))?;
        let number = self.states.push(state)?;
        self.numbers.insert(path.into(), number);
        Ok(number)
    }

    /// Marks the input as gone, and returns what it was.
    pub fn remove(&mut self, number: InputNumber) -> Result<LedgerEntry> {
        self.numbers.remove(self.paths.get(number)?.0.as_os_str());
        let gone = LedgerEntry {
            is_gone: true,
            ..LedgerEntry::default()
        };
        Ok(std::mem::replace(self.states.get_mut(number)?, gone))
    }

    pub fn path(&mut self, number: InputNumber) -> Result<PathBuf> {
        Ok(self.paths.get(number)?.0.clone())
    }

    pub fn is_changed(&self) -> bool {
        self.states.changed_cells() > 0
    }

    pub fn save(&mut self, tables: &mut Tables) -> Result<()> {
        self.paths.save(tables)?;
        self.states.save(tables)
    }
}
