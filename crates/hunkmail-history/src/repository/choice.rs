//! Which of an archive's repositories a question is about, and the search for its commits.

use std::collections::BTreeMap;
use std::convert::identity;
use std::ops::ControlFlow;
use std::time::Instant;

use hunkmail_parse::Record;
use hunkmail_query::engine::{Detail, Records, Search};
use hunkmail_query::{Query, quote};

use crate::error::{Error, Result};
use crate::keys::repository;

/// What narrows a question to one repository.
#[derive(Clone, Copy, Default)]
pub struct Choice<'a> {
    /// Its name, as [`Error::SeveralRepositories`] lists it.
    pub repository: Option<&'a str>,
    /// As in a [`Search`].
    pub deadline: Option<Instant>,
}

impl Choice<'_> {
    pub(super) fn allows(&self, record: &Record) -> bool {
        self.repository
            .is_none_or(|name| repository(record).eq_ignore_ascii_case(name))
    }

    pub(super) fn check_deadline(&self) -> Result<()> {
        match self.deadline {
            Some(deadline) if Instant::now() > deadline => {
                Err(hunkmail_query::engine::Error::TimedOut.into())
            }
            _ => Ok(()),
        }
    }

    /// Hands the heads of the chosen hits to `each`, newest first.
    pub(super) fn search(
        &self,
        archive: &Records,
        query: &Query,
        mut each: impl FnMut(Record) -> ControlFlow<()>,
    ) -> Result<()> {
        let search = Search {
            detail: Detail::Head,
            deadline: self.deadline,
            ..Search::all(query)
        };
        archive.search(&search, identity, |record| {
            if self.allows(&record) {
                each(record)
            } else {
                ControlFlow::Continue(())
            }
        })?;
        Ok(())
    }

    pub(super) fn heads(&self, archive: &Records, query: &Query) -> Result<Vec<Record>> {
        let mut heads = Vec::new();
        self.search(archive, query, |record| {
            heads.push(record);
            ControlFlow::Continue(())
        })?;
        Ok(heads)
    }
}

/// A query that all commits of the record's repository meet, and few others.
pub fn commits_beside(record: &Record) -> Result<Query> {
    if record.project.is_none() && record.list.is_none() {
        return Ok(Query::parse("kind:commit")?);
    }
    let name = quote(&repository(record));
    Ok(Query::parse(&format!(
        "kind:commit (project:{name} OR list:{name})"
    ))?)
}

/// How many commits each repository has among some records.
#[derive(Default)]
pub struct Census {
    commits: BTreeMap<String, usize>,
}

impl Census {
    pub fn add(&mut self, record: &Record) {
        *self.commits.entry(repository(record)).or_default() += 1;
    }

    pub fn has_several(&self) -> bool {
        self.commits.len() > 1
    }

    /// Fails if there are several, so that the user can say which is meant.
    pub fn expect_one(self) -> Result<()> {
        if !self.has_several() {
            return Ok(());
        }
        let mut repositories: Vec<_> = self.commits.into_iter().collect();
        repositories.sort_by_key(|(_, commits)| std::cmp::Reverse(*commits));
        Err(Error::SeveralRepositories(repositories))
    }
}
