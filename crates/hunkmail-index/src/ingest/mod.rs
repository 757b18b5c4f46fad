//! Reading what has changed in the sources.
//!
//! `run` asks the ledger what of each input needs reading. `pipeline` parses that mail on all cores,
//! `intake` stores the results in order, and `sweep` drops the copies that were not found again.

mod intake;
mod pipeline;
pub mod run;
mod sweep;
