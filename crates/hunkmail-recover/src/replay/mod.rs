//! Applies the changes in order, and assesses how certain each result is.
//!
//! `run` loads the hunks and drives the rest. `change` makes one version from its base, and
//! `assessment` keeps what is known of each, which a later change may take back. For a guess,
//! `first_pass` replays everything once before, to find `corrections`.

pub mod assessment;
pub mod change;
pub mod corrections;
pub mod first_pass;
pub mod run;
