//! The thread that an address names, and the versions of its series that it asks for.

use hunkmail_commits::resolve_in_thread;
use hunkmail_parse::Record;
use hunkmail_review::{Patch, Posting, Series, Thread};
use hunkmail_view::label;

use crate::failure::Failure;
use crate::request::SiteRequest;

pub struct NamedThread {
    /// The record that was named.
    pub record: Record,
    pub thread: Thread,
}

/// Indexes among the versions.
pub struct Compared {
    pub old: usize,
    pub new: usize,
}

impl NamedThread {
    pub fn find(request: &SiteRequest) -> Result<NamedThread, Failure> {
        let record = resolve_in_thread(request.records, request.reference)?;
        let thread = Thread::around(request.records, &record)?;
        Ok(NamedThread { record, thread })
    }

    pub fn series(&self, _request: &SiteRequest) -> Result<Series<'_>, Failure> {
        Series::of(&self.thread).ok_or_else(|| {
            let record = label::reference(&self.record);
            Failure::NotFound(format!("{record} is no patch and answers none"))
        })
    }
}

/// The index of the version that `version` names, or else of the record's own.
pub fn shown(request: &SiteRequest, series: &Series) -> Result<usize, Failure> {
    match request.parameters.number("version")? {
        Some(number) => last_with(number, series.versions()),
        None => Ok(series.asked),
    }
}

/// Unless `new` and `old` say otherwise, the record's own version and the one before it.
pub fn compared(request: &SiteRequest, series: &Series) -> Result<Compared, Failure> {
    let versions = series.versions();
    if versions.len() < 2 {
        return Err(Failure::NotFound("the series has only one version".into()));
    }
    let new = match request.parameters.number("new")? {
        Some(number) => last_with(number, versions)?,
        None => series.asked.max(1),
    };
    let old = match request.parameters.number("old")? {
        Some(number) if number == versions[new].version as usize => {
            last_with(number, &versions[..new]).ok()
        }
        Some(number) => Some(last_with(number, versions)?),
        None => new.checked_sub(1),
    };
    match old {
        Some(old) => Ok(Compared { old, new }),
        None => Err(Failure::NotFound(format!(
            "there is no earlier posting to compare v{} with",
            versions[new].version
        ))),
    }
}

/// A version that was sent again keeps its number.
fn last_with(number: usize, versions: &[Posting]) -> Result<usize, Failure> {
    let has_number = |posting: &Posting| posting.version as usize == number;
    let position = versions.iter().rposition(has_number);
    position.ok_or_else(|| Failure::NotFound(format!("the series has no v{number}")))
}

/// A whole version for `git am`, with its reviews' trailers, or why there is none.
pub fn mailbox(posting: &Posting, patches: &[Patch]) -> Result<Vec<u8>, String> {
    if !posting.is_complete() {
        return Err(format!("it is not complete ({})", label::posting(posting)));
    }
    let mut mailbox = Vec::new();
    for patch in patches {
        match patch.reviewed.to_patch() {
            Ok(bytes) => mailbox.extend(bytes),
            // The other patches apply without it.
            Err(_) if patches.len() > 1 && !patch.reviewed.has_change_for_git() => {}
            Err(reason) => {
                let number = patch.number;
                return Err(format!("part {number} gives no patch: {reason}"));
            }
        }
    }
    Ok(mailbox)
}
