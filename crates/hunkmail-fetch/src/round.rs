//! One round over a mirror's volumes: asks for each in its turn, notes the result, and decides which
//! failures end the round.

use std::path::Path;

use chrono::Utc;

use crate::error::{Error, Result};
use crate::event::{Event, Report, Step, Summary};
use crate::item::Volume;
use crate::net::Client;
use crate::options::Removals;
use crate::schedule::{Allowance, Need, Turn};
use crate::state::State;
use crate::volume::{Change, Update, Updated};

/// After this many failures in a row, the server seems to be down.
const MAX_FAILURES_IN_A_ROW: usize = 3;

pub struct Round<'a> {
    client: &'a Client,
    folder: &'a Path,
    state: &'a mut State,
    removals: Removals,
    summary: Summary,
    failures_in_a_row: usize,
}

impl<'a> Round<'a> {
    pub fn new(
        client: &'a Client,
        folder: &'a Path,
        state: &'a mut State,
        removals: Removals,
    ) -> Round<'a> {
        Round {
            client,
            folder,
            state,
            removals,
            summary: Summary::default(),
            failures_in_a_row: 0,
        }
    }

    pub fn run(mut self, volumes: &[Volume], report: &mut Report) -> Result<Summary> {
        let mut queue: Vec<_> = volumes.iter().collect();
        queue.sort_by_cached_key(|volume| self.turn_of(volume));
        let mut allowance = Allowance::default();
        for (number, volume) in (1..).zip(queue) {
            let need = self.turn_of(volume).need;
            if !allowance.covers(need) {
                self.summary.unchanged += 1;
                continue;
            }
            let update = Update {
                client: self.client,
                folder: self.folder,
                state: self.state,
                removals: self.removals,
                step: Step {
                    number,
                    total: volumes.len(),
                },
            };
            let updated = update.run(volume, report);
            allowance.spend(need, !updated.as_ref().is_ok_and(Updated::is_progress));
            match updated {
                Ok(updated) => self.note_success(volume, updated, report)?,
                Err(error) => self.note_failure(volume, error, report)?,
            }
        }
        Ok(self.summary)
    }

    fn turn_of(&self, volume: &Volume) -> Turn {
        let known = self.state.known(volume, self.folder);
        Turn {
            need: Need::of(volume, known, self.removals, Utc::now().timestamp()),
            last_failure: self.state.failed.get(&volume.name).copied(),
            last_check: known.map(|known| known.checked),
        }
    }

    fn note_success(
        &mut self,
        volume: &Volume,
        updated: Updated,
        report: &mut Report,
    ) -> Result<()> {
        match (updated.loss, updated.change) {
            (Some(loss), _) if !loss.is_known => {
                report(Event::Failed(&loss.error));
                self.summary.failed += 1;
            }
            (loss, change) => {
                if let Some(loss) = loss {
                    report(Event::StillLacking(&loss.error));
                }
                match change {
                    Change::Downloaded => self.summary.downloaded += 1,
                    Change::Unchanged => self.summary.unchanged += 1,
                }
            }
        }
        self.failures_in_a_row = 0;
        self.state.failed.remove(&volume.name);
        self.state.files.remove(&volume.name);
        self.state.files.remove(&volume.twin_name());
        self.state.files.insert(updated.name, updated.fetched);
        self.state.save(self.folder)
    }

    /// Returns the error itself if it would fail every other volume too.
    fn note_failure(&mut self, volume: &Volume, error: Error, report: &mut Report) -> Result<()> {
        if let Error::Io { .. } | Error::Certificate { .. } = error {
            return Err(error);
        }
        let now = Utc::now().timestamp();
        self.state.failed.insert(volume.name.clone(), now);
        self.state.save(self.folder)?;
        if !error.is_absence() {
            self.failures_in_a_row += 1;
        }
        if error.asked_wait().is_some() || self.failures_in_a_row >= MAX_FAILURES_IN_A_ROW {
            return Err(error);
        }
        report(Event::Failed(&error));
        self.summary.failed += 1;
        Ok(())
    }
}
