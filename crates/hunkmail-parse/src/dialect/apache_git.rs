//! Apache's git-wip-us mailer: the message, links, a block of fields, the diffstat, the diff.

use super::common;
use crate::mail::Envelope;
use crate::text::{self, Line};
use crate::{Record, Revision, Warning};

pub fn read(envelope: &Envelope, lines: &[Line]) -> Option<Vec<Record>> {
    let subject = envelope.subject();
    let (project, title) = subject
        .untagged()
        .split_once("git commit:")
        .filter(|_| !subject.is_reply)?;
    let is_links =
        |pair: &[Line]| pair[0].starts_with("Project: http") && pair[1].starts_with("Commit: http");
    let mut record = match lines.windows(2).position(is_links) {
        Some(at)
            if !lines[..at]
                .iter()
                .all(|line| line.is_blank() || line.starts_with('>'))
                || at < 3 =>
        {
            read_commit(&lines[..at], &lines[at..])?
        }
        _ => read_continuation(title.trim(), lines)?,
    };
    record.project = Some(project.trim().into()).filter(|project: &String| !project.is_empty());
    record.push_position = common::push_position(envelope.subject.as_deref());
    Some(vec![record])
}

fn read_commit(mut message: &[Line], rest: &[Line]) -> Option<Record> {
    let (links, rest) = text::paragraph(rest);
    let (header, rest) = text::paragraph(rest);
    let mut record = common::commit(Some(Revision::hash(text::field(header, "Commit")?)?));
    common::read_people(&mut record, header);
    // The first mail of a push opens with the branches that moved.
    if message
        .first()
        .is_some_and(|line| line.starts_with("Repository:") || line.starts_with("Updated "))
    {
        message = text::paragraph(message).1;
    }
    record.message = text::prose(message);
    record.url = common::web_address(text::field(links, "Commit"));
    common::read_stat_and_diff(&mut record, rest);
    Some(record)
}

/// A large diff goes on in further mails, which name the commit only in each file's link.
fn read_continuation(title: &str, lines: &[Line]) -> Option<Record> {
    let hash = lines[0]
        .after("http")?
        .split_once("/blob/")?
        .1
        .split('/')
        .next()?;
    let mut record = common::commit(Some(Revision::hash(hash)?));
    record.message = title.into();
    common::read_stat_and_diff(&mut record, lines);
    record.warn(Warning::Truncated);
    Some(record)
}
