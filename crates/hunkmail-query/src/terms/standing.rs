//! The terms that ask what an archive has concluded about a record from its other records.

use std::sync::OnceLock;

use hunkmail_parse::{Id, Standing};

/// What has become of a patch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "each is a field of Standing")]
pub enum State {
    Open,
    Superseded,
    Applied,
    Unanswered,
    Withdrawn,
    Rejected,
    Deferred,
}

impl State {
    /// Every state, in the order of the help.
    pub const ALL: [State; 7] = [
        State::Open,
        State::Superseded,
        State::Applied,
        State::Unanswered,
        State::Withdrawn,
        State::Rejected,
        State::Deferred,
    ];

    /// What follows `is:`.
    pub fn name(self) -> &'static str {
        match self {
            State::Open => "open",
            State::Superseded => "superseded",
            State::Applied => "applied",
            State::Unanswered => "unanswered",
            State::Withdrawn => "withdrawn",
            State::Rejected => "rejected",
            State::Deferred => "deferred",
        }
    }

    /// The state with this name, in any letter case.
    pub fn named(name: &str) -> Option<State> {
        let is_named = |state: &State| state.name().eq_ignore_ascii_case(name);
        State::ALL.into_iter().find(is_named)
    }

    /// The states that a record of this standing is in.
    pub fn all_of(standing: Standing) -> impl Iterator<Item = State> {
        let all = State::ALL.into_iter();
        all.filter(move |state| state.holds(standing))
    }

    /// Whether a record of this standing is in the state.
    pub fn holds(self, standing: Standing) -> bool {
        match self {
            State::Open => standing.is_open,
            State::Superseded => standing.is_superseded,
            State::Applied => standing.is_applied,
            State::Unanswered => standing.is_unanswered,
            State::Withdrawn => standing.is_withdrawn,
            State::Rejected => standing.is_rejected,
            State::Deferred => standing.is_deferred,
        }
    }
}

/// A test of a record's standing.
#[derive(Debug)]
pub enum StandingTest {
    /// `is:applied` and its like.
    State(State),
    /// `thread:REF`.
    Thread {
        /// Any name of any record in the thread.
        reference: String,
        /// The thread's id. Only an archive knows it, so it is set after the query is read.
        id: OnceLock<Id>,
    },
}

impl StandingTest {
    /// Whether a record of this standing passes.
    pub fn passes(&self, standing: Standing) -> bool {
        match self {
            StandingTest::State(state) => state.holds(standing),
            StandingTest::Thread { id, .. } => id.get() == Some(&standing.thread),
        }
    }
}
