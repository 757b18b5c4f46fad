//! Whether the archive's mail reaches a commit's time. A repository is often decades older than the
//! copy of its list, and "no patch" must then not be taken for "never posted".

use std::ops::RangeInclusive;

use hunkmail_engine::{Detail, Records, Search};
use hunkmail_parse::{Kind, Record};
use hunkmail_query::{Key, Measure, Node, Query, Term};

use crate::error::Result;

/// `None` for a commit that was made while patches were sent, and for any other record.
pub fn outside_the_mail(records: &Records, commit: &Record) -> Result<Option<String>> {
    let (Kind::Commit, Some(written)) = (commit.kind, commit.date) else {
        return Ok(None);
    };
    let committed = commit.committed.unwrap_or(written);
    let has_earlier = has_patch_sent(records, i64::MIN..=committed.timestamp())?;
    let has_later = has_patch_sent(records, written.timestamp()..=i64::MAX)?;
    let cause = match (has_earlier, has_later) {
        (true, true) => return Ok(None),
        (false, true) => "it is older than the archive's first patch",
        (true, false) => "it is newer than the archive's last patch",
        (false, false) => "the archive has no patches",
    };
    Ok(Some(format!(
        "{} may have had a review that is not here: {cause}",
        commit.id
    )))
}

fn has_patch_sent(records: &Records, period: RangeInclusive<i64>) -> Result<bool> {
    let is_patch = Query::from(Term::Key(Key::Kind, Kind::Patch.name().into()));
    let is_in_period = Query::from(Term::Range(Measure::Sent, period));
    let query = Query::from(Node::And(vec![is_patch.root, is_in_period.root]));
    let first = records.collect(&Search {
        limit: Some(1),
        detail: Detail::Head,
        ..Search::all(&query)
    })?;
    Ok(!first.is_empty())
}
