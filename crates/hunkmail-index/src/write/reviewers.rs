//! The columns of verdicts and reviewers while they are written.

use hunkmail_engine::Conclusion;
use hunkmail_engine::stored::reviewers::Replies;

use crate::disk::table::{TableWriter, Tables};
use crate::error::Result;
use crate::stored::rows::RowNumber;
use crate::stored::tables::{NameNumber, REVIEWERS, VERDICTS, VerdictCell};

pub struct Reviewers {
    verdicts: TableWriter<VerdictCell>,
    reviewers: TableWriter<Vec<NameNumber>>,
}

impl Reviewers {
    pub fn new(saved: &Tables) -> Reviewers {
        Reviewers {
            verdicts: TableWriter::new(saved, VERDICTS),
            reviewers: TableWriter::new(saved, REVIEWERS),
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
        let replies = Replies::gather(conclusions, |reply| -> Result<_> {
            Ok(self.verdicts.get(reply.0 as RowNumber)?.given.clone())
        })?;
        for conclusion in conclusions {
            let row = conclusion.handle.0 as RowNumber;
            let people = replies.reviewers(conclusion, &self.verdicts.get(row)?.received);
            if *self.reviewers.get(row)? != people {
                *self.reviewers.get_mut(row)? = people;
            }
        }
        Ok(())
    }
}
