//! BitKeeper's changesets, as `mailcset.sh` sent them to the kernel's bk-commits lists.
//!
//! ```text
//! ChangeSet 1.42, 2024/06/03 09:00:00+02:00, ada@example.org
//!
//!         Turn more slowly
//!
//!  src/lamp.c |    2 +-
//!  1 files changed, 1 insertion(+), 1 deletion(-)
//!
//! diff -Nru a/src/lamp.c b/src/lamp.c
//! ```
//!
//! A merge renumbers changesets, so `1.42` is no revision. It goes to the notes.

use super::common::{body, fields};
use crate::budget::Budget;
use crate::diff::path;
use crate::field::date::Date;
use crate::field::person::Person;
use crate::mail::envelope::Envelope;
use crate::record::Record;
use crate::text::{self, TextLine};

const INDENT: &str = "\t";

pub fn read(envelope: &Envelope, lines: &[TextLine], budget: &Budget) -> Option<Vec<Record>> {
    let (number, rest) = lines[0].after("ChangeSet ")?.split_once(", ")?;
    let (date, user) = rest.split_once(", ")?;
    if !path::is_cvs_revision(number) || envelope.subject().is_reply {
        return None;
    }
    let mut record = fields::commit(None);
    record.date = Some(Date::parse(date)?);
    record.committed = record.date;
    record.author = Person::parse(user);
    if let Some(repository) = &envelope.repository {
        record.project = Some(fields::last_component(repository).into());
    }
    record.add_note(&format!("ChangeSet {number}"));

    // Maintainers' own scripts leave the indent out.
    let below = text::skip_blank(&lines[1..]);
    if below.first().is_some_and(|line| line.starts_with(INDENT)) {
        let (message, changes) =
            text::split_before(below, |line| !line.is_blank() && !line.starts_with(INDENT));
        record.message = text::unindent(message, INDENT);
        body::read_stat_and_diff(&mut record, changes, budget);
    } else {
        body::read_message_and_diff(&mut record, below, budget);
    }
    record.kind = fields::kind_of_pasted_commit(envelope, &record.message);
    Some(vec![record])
}
