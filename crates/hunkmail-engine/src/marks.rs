//! The states that a user has set by hand, which outrank what the mail and the commits say.
//!
//! No engine stores them. They are laid over each record as it is loaded and over each plan before
//! it runs. So a mark needs no write to the index, outlives `reindex`, and is its user's alone in a
//! shared cluster.

use hunkmail_parse::{Id, Record};
use hunkmail_query::plan::Condition;
use hunkmail_query::{StandingTest, State};
use rustc_hash::FxHashMap;

/// The marked patches, each with one of [`Marks::STATES`].
#[derive(Default)]
pub struct Marks(pub FxHashMap<Id, State>);

impl Marks {
    /// The states that can be set by hand.
    pub const STATES: [State; 4] = [
        State::Applied,
        State::Rejected,
        State::Deferred,
        State::Open,
    ];

    pub(crate) fn apply_to(&self, record: &mut Record) {
        let (Some(&mark), Some(standing)) = (self.0.get(&record.id), &mut record.standing) else {
            return;
        };
        for (state, flag) in [
            (State::Open, &mut standing.is_open),
            (State::Applied, &mut standing.is_applied),
            (State::Unanswered, &mut standing.is_unanswered),
            (State::Withdrawn, &mut standing.is_withdrawn),
            (State::Rejected, &mut standing.is_rejected),
            (State::Deferred, &mut standing.is_deferred),
        ] {
            *flag = decides(mark, state).unwrap_or(*flag);
        }
    }

    /// Makes each test of a state in the condition follow the marks.
    pub(crate) fn correct(&self, condition: &mut Condition) {
        match condition {
            Condition::And(parts) | Condition::Or(parts) => {
                for part in parts {
                    self.correct(part);
                }
            }
            Condition::Not(inner) => self.correct(inner),
            &mut Condition::Standing(test @ &StandingTest::State(state)) if !self.0.is_empty() => {
                let unless_marked = Condition::And(vec![
                    Condition::Standing(test),
                    Condition::Not(Box::new(self.ids_where(state, false))),
                ]);
                *condition = Condition::Or(vec![self.ids_where(state, true), unless_marked]);
            }
            _ => {}
        }
    }

    fn ids_where<'q>(&self, state: State, holds: bool) -> Condition<'q> {
        let mut ids = Vec::new();
        for (&id, &mark) in &self.0 {
            if decides(mark, state) == Some(holds) {
                ids.push(id);
            }
        }
        Condition::Ids(ids)
    }
}

/// Whether a patch with this mark is in the state. `None` where that stays a matter of the mail.
fn decides(mark: State, state: State) -> Option<bool> {
    match state {
        State::Superseded => None,
        State::Unanswered if mark != State::Applied => None,
        _ => Some(state == mark),
    }
}
