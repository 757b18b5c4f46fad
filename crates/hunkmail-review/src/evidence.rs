//! The records that show what has become of a patch.

use hunkmail_engine::{Detail, Records};
use hunkmail_parse::Record;
use hunkmail_query::State;

use crate::findings::{Findings, Ground};
use crate::related::neighbourhood::Neighbourhood;
use hunkmail_commits::error::Result;

/// Why a patch is superseded, or why it is applied.
pub struct Evidence {
    /// What the two records have in common.
    pub ground: Ground,
    /// The head of the later mail, or of the commit.
    pub record: Record,
}

impl Ground {
    /// The state that it proves.
    pub fn state(self) -> State {
        match self {
            Ground::LaterVersion | Ground::SentAgain => State::Superseded,
            Ground::PatchId | Ground::Link | Ground::Review | Ground::TitleAndAuthor => {
                State::Applied
            }
        }
    }

    /// The name in JSON.
    pub fn name(self) -> &'static str {
        match self {
            Ground::LaterVersion => "later-version",
            Ground::SentAgain => "sent-again",
            Ground::PatchId => "patch-id",
            Ground::Link => "link",
            Ground::Review => "review",
            Ground::TitleAndAuthor => "title-and-author",
        }
    }
}

/// One piece for each of the two states that the record is in.
pub fn evidence(archive: &Records, record: &Record) -> Result<Vec<Evidence>> {
    let standing = record.standing.unwrap_or_default();
    if !standing.is_superseded && !standing.is_applied {
        return Ok(Vec::new());
    }
    let findings = Findings::new(Neighbourhood::around(archive, record.id)?);
    match findings.position_of(record.id) {
        Some(position) => evidence_at(archive, &findings, position),
        None => Ok(Vec::new()),
    }
}

pub(crate) fn evidence_at(
    archive: &Records,
    findings: &Findings,
    position: usize,
) -> Result<Vec<Evidence>> {
    let mut evidence = Vec::new();
    for proof in findings
        .successor(position)
        .into_iter()
        .chain(findings.commit(position))
    {
        for record in archive.load(&[proof.handle], Detail::Head)? {
            let ground = proof.ground;
            evidence.push(Evidence { ground, record });
        }
    }
    Ok(evidence)
}
