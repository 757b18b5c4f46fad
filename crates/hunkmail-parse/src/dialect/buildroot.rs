//! Buildroot's and BusyBox's hook: two links above a patch that is mailed in its committer's name.
//!
//! ```text
//! Subject: [git commit] Turn more slowly
//!
//! commit: https://example.org/lamp/commit/?id=1f3a5c7e9b2d4f6a8c0e1f3a5c7e9b2d4f6a8c0e
//! branch: https://example.org/lamp/commit/?id=refs/heads/main
//!
//! Signed-off-by: Ada Lind <ada@example.org>
//! ---
//! diff --git a/src/lamp.c b/src/lamp.c
//! ```

use super::common::{body, fields};
use crate::budget::Budget;
use crate::field::person::Person;
use crate::mail::envelope::Envelope;
use crate::record::{Record, Revision};
use crate::text::{self, TextLine};

pub fn read(envelope: &Envelope, lines: &[TextLine], budget: &Budget) -> Option<Vec<Record>> {
    let url = lines[0].value("commit")?;
    let (site, hash) = url.split_once("/commit/?id=")?;
    let mut record = fields::commit(Some(Revision::hash(hash)?));
    record.url = fields::web_address(url);
    record.project = Some(fields::last_component(site).into());
    record.committer = envelope.writer();
    record.date = envelope.sent();
    record.committed = envelope.sent();

    let (links, rest) = text::paragraph(lines);
    if let Some((_, name)) = text::field(links, "branch").and_then(|url| url.split_once("?id=")) {
        record.branch = fields::branch(name);
    }
    body::read_message_and_diff(&mut record, rest, budget);
    // The mail has no author field. By the project's rules the author signs off first.
    record.author = match first_signer(&record.message) {
        Some(signer) => Person::parse(signer),
        None => envelope.writer(),
    };
    let title = envelope.subject().untagged();
    record.message = format!("{title}\n\n{}", record.message).trim_end().into();
    Some(vec![record])
}

fn first_signer(message: &str) -> Option<&str> {
    message
        .lines()
        .find_map(|line| line.strip_prefix("Signed-off-by:"))
}
