//! What the other records of an archive say about one: its links, and the evidence for its states.
//!
//! Both need the record's neighbourhood, as its thread does. That of a prolific author's patch has
//! thousands of records, so it is gathered once, and only if it is needed.

use std::cell::OnceCell;

use hunkmail_commits::error::Result;
use hunkmail_engine::Records;
use hunkmail_facts::Role;
use hunkmail_parse::{Kind, Record};

use crate::dig::commit::commits_among;
use crate::evidence::{Evidence, evidence_at};
use crate::findings::Findings;
use crate::links::{Link, links};
use crate::related::neighbourhood::Neighbourhood;
use crate::thread::Thread;

/// One record in its archive.
pub struct Surroundings<'a> {
    archive: &'a Records,
    record: &'a Record,
    thread: Option<&'a Thread>,
    findings: OnceCell<Findings>,
}

impl<'a> Surroundings<'a> {
    /// The record must be whole. If the thread around it is at hand, its neighbourhood is used.
    pub fn of(archive: &'a Records, record: &'a Record, thread: Option<&'a Thread>) -> Self {
        Surroundings {
            archive,
            record,
            thread,
            findings: OnceCell::new(),
        }
    }

    /// Its fixes, reverts, copies and versions, in both directions.
    pub fn links(&self) -> Result<Vec<Link>> {
        let findings = match Role::of(self.record) {
            Role::Mail | Role::Commit => None,
            _ => Some(self.findings()?),
        };
        links(self.archive, self.record, findings)
    }

    /// For a patch, what superseded it and each commit that it became. For a commit, the patches that
    /// landed as it.
    pub fn evidence(&self) -> Result<Vec<Evidence>> {
        let standing = self.record.standing.unwrap_or_default();
        if self.record.kind != Kind::Commit && !standing.is_superseded && !standing.is_applied {
            return Ok(Vec::new());
        }
        let findings = self.findings()?;
        let position = findings.position_of(self.record.id);
        let mut evidence = evidence_at(self.archive, findings, position.as_slice())?;
        Ok(evidence.pop().unwrap_or_default())
    }

    /// For a mail, what [`crate::commits_of_mail`] gives.
    pub fn commits(&self) -> Result<Vec<Record>> {
        commits_among(self.archive, self.findings()?, self.record)
    }

    fn findings(&self) -> Result<&Findings> {
        if let Some(findings) = self.thread.map(Thread::findings).or(self.findings.get()) {
            return Ok(findings);
        }
        let neighbourhood = Neighbourhood::around(self.archive, self.record.id)?;
        Ok(self.findings.get_or_init(|| Findings::new(neighbourhood)))
    }
}
