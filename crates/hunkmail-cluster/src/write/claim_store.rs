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

#[cfg(test)]
mod tests {
    use super::*;

    struct InMemory {
        claim: NameClaim,
        is_earlier_holder: bool,
    }

    impl ClaimStore for InMemory {
        fn claim(&self) -> NameClaim {
            self.claim
        }

        fn renew(&mut self) -> Result<NameClaim> {
            self.claim = self.claim.next();
            Ok(self.claim)
        }

        fn is_earlier_holder(&self) -> bool {
            self.is_earlier_holder
        }
    }

    #[test]
    fn a_name_is_its_last_writers_or_else_that_of_the_archive_that_had_it_before_claims() {
        let claim = NameClaim::fresh().next();
        for (in_cluster, is_earlier_holder, has_right) in [
            (Some(claim), false, true),
            (Some(claim.next()), true, false),
            (None, true, true),
            (None, false, false),
        ] {
            let own = InMemory {
                claim,
                is_earlier_holder,
            };
            let state = WriterState {
                claim: in_cluster,
                ..WriterState::default()
            };
            assert_eq!(check_right(&own, Some(&state)).is_ok(), has_right);
            assert!(check_right(&own, None).is_ok());
        }
    }
}
