//! How a command ended. Scripts rely on the exit status, which follows grep's.

use std::process::ExitCode;

/// From best to worst, so `max` keeps the worse of two.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Outcome {
    Success = 0,
    NoMatch = 1,
    /// The cause has been reported.
    Failure = 2,
}

impl From<Outcome> for ExitCode {
    fn from(outcome: Outcome) -> ExitCode {
        ExitCode::from(outcome as u8)
    }
}
