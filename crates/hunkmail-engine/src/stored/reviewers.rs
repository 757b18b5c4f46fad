//! Gathers each change's reviewers from its own message and from the replies to it.

use std::hash::Hash;

use crate::{Conclusion, Handle, ReviewRole};
use rustc_hash::{FxHashMap, FxHashSet};

/// The people who replied to each patch or cover letter with a verdict. `P` is however an engine
/// names a person.
pub struct Replies<P> {
    given_to: FxHashMap<Handle, FxHashSet<P>>,
}

impl<P: Clone + Ord + Hash> Replies<P> {
    /// `given_by` tells whose verdicts a reply carries.
    pub fn gather<E>(
        conclusions: &[Conclusion],
        mut given_by: impl FnMut(Handle) -> Result<Vec<P>, E>,
    ) -> Result<Replies<P>, E> {
        let mut given_to: FxHashMap<Handle, FxHashSet<P>> = FxHashMap::default();
        for reply in conclusions {
            if let ReviewRole::ReplyTo(part) = reply.review {
                for person in given_by(reply.handle)? {
                    given_to.entry(part).or_default().insert(person);
                }
            }
        }
        Ok(Replies { given_to })
    }

    /// A record's reviewers, in order. `received` are those that its own message names.
    pub fn reviewers(&self, conclusion: &Conclusion, received: &[P]) -> Vec<P> {
        let ReviewRole::Change { cover_letter } = conclusion.review else {
            return Vec::new();
        };
        let mut people = received.to_vec();
        for part in [Some(conclusion.handle), cover_letter].iter().flatten() {
            people.extend(self.given_to.get(part).into_iter().flatten().cloned());
        }
        people.sort_unstable();
        people.dedup();
        people
    }
}
