//! One update of one mirror: what its steps share, and when they give up on a server.

use std::path::Path;

use crate::error::{Error, Result};
use crate::event::{FetchEvent, FetchSummary};
use crate::folder::state::MirrorState;
use crate::net::HttpClient;
use crate::options::Removals;

/// After this many failures in a row, the server seems to be down. Each was tried four times.
const FAILURES_IN_A_ROW: usize = 3;
/// After this many, it seems to refuse all. Each was tried once.
const REFUSALS_IN_A_ROW: usize = 8;

pub struct MirrorUpdate<'a> {
    pub client: &'a HttpClient<'a>,
    pub folder: &'a Path,
    pub state: &'a mut MirrorState,
    pub removals: Removals,
    pub summary: FetchSummary,
}

impl MirrorUpdate<'_> {
    /// For one file, after which the others are still fetched.
    pub fn report_failure(&mut self, error: &Error) {
        self.client.report(FetchEvent::Failed(error));
        self.summary.failed += 1;
    }

    pub fn save_state(&self) -> Result<()> {
        self.state.save(self.folder)
    }
}

/// The downloads that have failed since the last one that did not.
#[derive(Default)]
pub struct FailureStreak {
    failures: usize,
    refusals: usize,
}

impl FailureStreak {
    pub fn add(&mut self, error: &Error) {
        if error.is_absence() {
            self.refusals += 1;
        } else {
            self.failures += 1;
        }
        // The server has asked to be left alone.
        if error.asked_wait().is_some() {
            self.failures = FAILURES_IN_A_ROW;
        }
    }

    /// Whether the rest is better left to a later run.
    pub fn is_too_long(&self) -> bool {
        self.failures >= FAILURES_IN_A_ROW || self.refusals >= REFUSALS_IN_A_ROW
    }
}
