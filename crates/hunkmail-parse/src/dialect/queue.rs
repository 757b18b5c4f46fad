//! The kernel's patch queues: notes that a patch was added to a stable tree or to -mm.

use super::{git_log, patch};
use crate::mail::Envelope;
use crate::text::{self, Line};
use crate::{Kind, Record};

pub fn read_stable(envelope: &Envelope, lines: &[Line]) -> Option<Vec<Record>> {
    lines[0].after("This is a note to let you know that")?;
    let start = (0..lines.len())
        .find(|at| git_log::opens_commit(&lines[*at..]) || lines[*at].starts_with("From: "))?;
    let (queued, _) = text::split_before(&lines[start..], |line| {
        line.starts_with("Patches currently in ")
    });
    let mut record = if git_log::opens_commit(queued) {
        git_log::read_commit(queued)
    } else {
        read_queued(envelope, queued)
    };
    record.project = Some("stable".into());
    Some(vec![record])
}

pub fn read_mm(envelope: &Envelope, lines: &[Line]) -> Option<Vec<Record>> {
    lines[0]
        .after("The patch titled")
        .or(lines[0].after("The quilt patch titled"))?;
    let (note, rest) = text::split_before(lines, |line| line.is_rule('-', 40));
    let (queued, _) = text::split_before(rest.get(1..)?, |line| {
        line.starts_with("Patches currently in ")
    });
    let mut record = read_queued(envelope, queued);
    // A patch that was dropped is only a proposal again, unless it left because it was merged.
    let says = |phrase| note.iter().any(|line| line.contains(phrase));
    if says("has been removed from") && !says("because it was merged") {
        record.kind = Kind::Patch;
    }
    record.project = Some("mm".into());
    Some(vec![record])
}

fn read_queued(envelope: &Envelope, lines: &[Line]) -> Record {
    let mut record = patch::read_as(Kind::Commit, envelope, lines);
    record.committer = envelope.writer();
    record.committed = envelope.sent();
    record
}
