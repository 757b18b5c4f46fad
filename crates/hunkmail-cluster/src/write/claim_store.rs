//! An archive's right to its name among the writers.

use crate::error::{Error, Result};
use crate::stored::claim::NameClaim;
use crate::stored::meta::WriterState;

/// Where an archive keeps its claim. Its own failures are [`Error::Local`].
pub trait ClaimStore {
    /// The latest that it has made.
    fn claim(&self) -> NameClaim;

    /// Makes the next one, and stores it for good.
    fn renew(&mut self) -> Result<NameClaim>;

    /// Whether it had its name under a release that made no claims.
    fn is_earlier_holder(&self) -> bool;
}

/// Fails if the state under the claimant's name is another archive's.
pub fn check_right(claims: &dyn ClaimStore, state: Option<&WriterState>) -> Result<()> {
    let Some(state) = state else {
        return Ok(());
    };
    let has_right = match state.claim {
        Some(in_cluster) => claims.claim().follows(in_cluster),
        None => claims.is_earlier_holder(),
    };
    if !has_right {
        return Err(Error::NameTaken(state.name.clone()));
    }
    Ok(())
}
