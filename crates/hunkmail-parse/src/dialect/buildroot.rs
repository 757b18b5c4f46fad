//! Buildroot's and BusyBox's hook: two links above a patch that is mailed in its committer's name.

use super::common;
use crate::mail::Envelope;
use crate::text::{self, Line};
use crate::{Person, Record, Revision};

pub fn read(envelope: &Envelope, lines: &[Line]) -> Option<Vec<Record>> {
    let url = lines[0].value("commit")?;
    let (site, hash) = url.split_once("/commit/?id=")?;
    let mut record = common::commit(Some(Revision::hash(hash)?));
    record.url = common::web_address(Some(url));
    record.project = site.rsplit('/').next().map(String::from);
    record.committer = envelope.writer();
    (record.date, record.committed) = (envelope.sent(), envelope.sent());
    common::read_message_and_diff(&mut record, text::paragraph(lines).1);
    // The mail has no author field. By the project's rules the author signs off first.
    let first_signer = record
        .message
        .lines()
        .find_map(|line| line.strip_prefix("Signed-off-by:"))
        .map(Person::parse);
    record.author = first_signer.unwrap_or_else(|| envelope.writer());
    record.message = format!("{}\n\n{}", envelope.subject().untagged(), record.message)
        .trim_end()
        .into();
    Some(vec![record])
}
