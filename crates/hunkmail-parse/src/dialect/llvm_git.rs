//! LLVM's git mailer: `Author:`, `Date:`, `New Revision:`, `LOG:`, the paths, a rule of `#`, the diff.

use super::common;
use crate::diff::{self, Style};
use crate::mail::Envelope;
use crate::text::{self, Line};
use crate::{File, Record, Revision, Status};

pub fn read(envelope: &Envelope, lines: &[Line]) -> Option<Vec<Record>> {
    let start = super::subversion::header_start(envelope, lines)?;
    let (header, rest) = text::paragraph(&lines[start..]);
    let revision = text::field(header, "New Revision")
        .filter(|hash| hash.len() >= 40)
        .and_then(Revision::hash)?;
    let mut record = common::commit(Some(revision));
    common::read_people(&mut record, header);
    let writer = envelope.writer();
    record.author.email = record
        .author
        .email
        .take()
        .or(writer.email.filter(|_| writer.name == record.author.name));
    record.project = envelope.subject().project(envelope.list.as_deref());

    let (links, rest) = text::split_before(rest, |line| line.value("LOG").is_some());
    record.url = common::web_address(text::field(links, "URL"));
    let is_end = |at: &usize| {
        rest[*at].is_rule('#', 60)
            && rest[..*at]
                .iter()
                .rev()
                .take_while(|line| !line.is_rule('#', 60))
                .any(|line| line.trim_end() == "Removed:")
    };
    let (text, changes) = rest.split_at((0..rest.len()).find(is_end).unwrap_or(rest.len()));
    let (log, paths) = text.split_at(
        text.iter()
            .rposition(|line| line.trim_end() == "Added:")
            .unwrap_or(text.len()),
    );
    let first_line = log.first().and_then(|line| line.value("LOG"));
    record.message = text::join(
        first_line
            .into_iter()
            .chain(text::skip(log, 1).iter().map(|line| line.text)),
    );

    let diff = diff::parse(changes, Style::Plain);
    let mut listed = listed_files(paths);
    // The list shows a rename as one file added and one removed.
    let origins: std::collections::HashSet<_> = diff
        .files
        .iter()
        .filter_map(|file| file.old_path.as_ref())
        .collect();
    listed.retain(|file| !origins.contains(&file.path));
    diff.into_record(&mut record, listed);
    Some(vec![record])
}

fn listed_files(lines: &[Line]) -> Vec<File> {
    let mut status = Status::Modified;
    let mut files = Vec::new();
    for line in lines.iter().filter(|line| !line.is_blank()) {
        match line.trim_end() {
            "Added:" => status = Status::Added,
            "Modified:" => status = Status::Modified,
            "Removed:" => status = Status::Deleted,
            path if path.starts_with(' ') => files.push(File::listed(path.trim(), status)),
            _ => break,
        }
    }
    files
}
