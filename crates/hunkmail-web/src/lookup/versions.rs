//! The thread that an address names, and the versions of its series that it asks for.

use hunkmail_answers::thread::NamedThread;
use hunkmail_commits::resolve_in_thread;
use hunkmail_parse::PatchOutcome;
use hunkmail_review::{Compared, Patch, Series, VersionName, VersionRange};
use hunkmail_sources::SeriesBase;

use crate::failure::Failure;
use crate::request::SiteRequest;
use crate::scheduling::timed_archive::TimedArchive;

pub fn thread(request: &SiteRequest) -> Result<NamedThread, Failure> {
    let record = resolve_in_thread(request.records, request.reference)?;
    Ok(NamedThread::around(request.records, record)?)
}

/// The version that a parameter names.
pub fn name(request: &SiteRequest, parameter: &str) -> Result<Option<VersionName>, Failure> {
    let Some(value) = request.parameters.get(parameter) else {
        return Ok(None);
    };
    match value.parse() {
        Ok(name) => Ok(Some(name)),
        Err(_) => Err(Failure::bad_value(
            parameter,
            value,
            "a version such as 2 or 2.1",
        )),
    }
}

pub fn shown(request: &SiteRequest, series: &Series) -> Result<usize, Failure> {
    Ok(series.to_show(name(request, "version")?)?)
}

pub fn compared(request: &SiteRequest, series: &Series) -> Result<Compared, Failure> {
    let (old, new) = (name(request, "old")?, name(request, "new")?);
    Ok(series.to_compare(VersionRange { old, new })?)
}

/// The commit that a version applies to. It fails only if `archive` has no more time, since the
/// patches are of use without it.
pub fn base(
    archive: &TimedArchive,
    series: &Series,
    version: usize,
) -> Result<Option<SeriesBase>, Failure> {
    match archive.in_time(archive.folder.base_of(series, version)) {
        Err(Failure::TimedOut) => Err(Failure::TimedOut),
        base => Ok(base.ok().flatten()),
    }
}

/// A version's patches for `git am`, with their reviews' trailers, or why they give nothing.
pub fn mailbox(patches: &[Patch], mut base_line: &str) -> Result<Vec<u8>, String> {
    let mut mailbox = Vec::new();
    for patch in patches {
        match patch.reviewed.to_patch_among(patches.len()) {
            PatchOutcome::Patch(bytes) => {
                mailbox.extend(bytes);
                mailbox.extend(std::mem::take(&mut base_line).as_bytes());
            }
            PatchOutcome::Skipped(_) => {}
            PatchOutcome::Refused(reason) => {
                let number = patch.number;
                return Err(format!("part {number} gives no patch: {reason}"));
            }
        }
    }
    Ok(mailbox)
}
