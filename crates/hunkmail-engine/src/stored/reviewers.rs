//! Gathers each change's reviewers from its own message and from the replies to it.

use std::hash::Hash;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::{Conclusion, Handle, ReviewRole};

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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_patch_has_its_own_reviewers_and_those_of_its_cover_letter() {
        let cover_letter = Some(Handle(0));
        let mails = [
            (ReviewRole::Bystander, ""),
            (ReviewRole::Change { cover_letter }, ""),
            (ReviewRole::Change { cover_letter }, ""),
            (ReviewRole::ReplyTo(Handle(0)), "bo"),
            (ReviewRole::ReplyTo(Handle(1)), "ada"),
            (ReviewRole::ReplyTo(Handle(1)), "bo"),
        ];
        let mut conclusions = Vec::new();
        for (number, (review, _)) in (0..).zip(mails) {
            let (handle, standing) = (Handle(number), Default::default());
            conclusions.push(Conclusion {
                handle,
                standing,
                review,
            });
        }
        let given_by = |reply: Handle| Ok::<_, ()>(vec![mails[reply.0 as usize].1]);
        let replies = Replies::gather(&conclusions, given_by).unwrap();
        assert!(replies.reviewers(&conclusions[0], &["cy"]).is_empty());
        assert_eq!(replies.reviewers(&conclusions[1], &[]), ["ada", "bo"]);
        assert_eq!(replies.reviewers(&conclusions[2], &["cy"]), ["bo", "cy"]);
    }
}
