//! Gathers each change's reviewers from its own message and from the replies to it.

use hunkmail_query::engine::{Conclusion, Handle, ReviewRole};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::disk::table::{Draft, Tables};
use crate::error::Result;
use crate::stored::rows::Row;
use crate::stored::tables::{NameNumber, REVIEWERS, VERDICTS, VerdictCell};

pub struct Reviewers {
    verdicts: Draft<VerdictCell>,
    reviewers: Draft<Vec<NameNumber>>,
}

impl Reviewers {
    pub fn new(saved: &Tables) -> Reviewers {
        Reviewers {
            verdicts: Draft::new(saved, VERDICTS),
            reviewers: Draft::new(saved, REVIEWERS),
        }
    }

    /// Takes the next row.
    pub fn push(&mut self, verdicts: VerdictCell) -> Result<()> {
        self.verdicts.push(verdicts)?;
        self.reviewers.push(Vec::new())?;
        Ok(())
    }

    pub fn save(&mut self, saved: &mut Tables) -> Result<()> {
        self.verdicts.save(saved)?;
        self.reviewers.save(saved)
    }

    pub fn update(&mut self, conclusions: &[Conclusion]) -> Result<()> {
        let mut given_to: FxHashMap<Handle, FxHashSet<NameNumber>> = FxHashMap::default();
        for reply in conclusions {
            if let ReviewRole::ReplyTo(part) = reply.review {
                for &person in &self.verdicts.get(reply.handle.0 as Row)?.given {
                    given_to.entry(part).or_default().insert(person);
                }
            }
        }
        for &Conclusion { handle, review, .. } in conclusions {
            let row = handle.0 as Row;
            let mut people = Vec::new();
            if let ReviewRole::Change { cover_letter } = review {
                people.extend(&self.verdicts.get(row)?.received);
                for part in [Some(handle), cover_letter].iter().flatten() {
                    people.extend(given_to.get(part).into_iter().flatten());
                }
            }
            people.sort_unstable();
            people.dedup();
            if *self.reviewers.get(row)? != people {
                *self.reviewers.get_mut(row)? = people;
            }
        }
        Ok(())
    }
}
