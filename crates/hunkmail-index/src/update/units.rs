//! The ledger while it is written: each file's or inbox's number, path and state.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;

use crate::disk::table::{Draft, Tables};
use crate::error::Result;
use crate::stored::entry::UnitNumber;
use crate::stored::ledger::UnitState;
use crate::stored::tables::{UNIT_PATHS, UNIT_STATES};

pub struct Units {
    paths: Draft<OsString>,
    pub states: Draft<UnitState>,
    /// By stored path: the units that were added, and after [`Units::load`] all that are not gone.
    pub numbers: FxHashMap<OsString, UnitNumber>,
    /// Those of them that have sightings in doubt.
    pub doubted: Vec<UnitNumber>,
}

impl Units {
    pub fn new(tables: &Tables) -> Units {
        Units {
            paths: Draft::new(tables, UNIT_PATHS),
            states: Draft::new(tables, UNIT_STATES),
            numbers: FxHashMap::default(),
            doubted: Vec::new(),
        }
    }

    /// It takes time in step with the ledger, so the delivery of one new mail does without it.
    pub fn load(&mut self) -> Result<()> {
        for number in 0..self.states.len() {
            let state = self.states.get(number)?;
            if state.doubted_from.is_some() {
                self.doubted.push(number);
            }
            if !state.is_gone {
                self.numbers.insert(self.paths.get(number)?.clone(), number);
            }
        }
        Ok(())
    }

    pub fn number_of(&self, path: &Path) -> Option<UnitNumber> {
        self.numbers.get(path.as_os_str()).copied()
    }

    pub fn add(&mut self, path: &Path, state: UnitState) -> Result<UnitNumber> {
        self.paths.push(path.into())?;
        let number = self.states.push(state)?;
        self.numbers.insert(path.into(), number);
        Ok(number)
    }

    /// Marks the unit as gone, and returns what it was.
    pub fn remove(&mut self, number: UnitNumber) -> Result<UnitState> {
        self.numbers.remove(self.paths.get(number)?);
        let gone = UnitState {
            is_gone: true,
            ..UnitState::default()
        };
        Ok(std::mem::replace(self.states.get_mut(number)?, gone))
    }

    pub fn path(&mut self, number: UnitNumber) -> Result<PathBuf> {
        Ok(self.paths.get(number)?.into())
    }

    pub fn is_changed(&self) -> bool {
        self.states.changed_cells() > 0
    }

    pub fn save(&mut self, tables: &mut Tables) -> Result<()> {
        self.paths.save(tables)?;
        self.states.save(tables)
    }
}
