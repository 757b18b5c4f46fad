//! Patches, mail and files, in the bytes that they have.

use axum::http::header::{CONTENT_DISPOSITION, CONTENT_TYPE};
use axum::response::{IntoResponse, Response};
use hunkmail_commits::resolve;
use hunkmail_parse::{Source, charset_of, charset_of_mail};
use hunkmail_review::base_commit_line;
use hunkmail_view::{blame, label};

use super::public_mail;
use crate::failure::Failure;
use crate::lookup::{files, versions};
use crate::request::{HandlerResult, SiteRequest};

const COMPRESSED: [&str; 8] = ["bz2", "gz", "tbz2", "tgz", "txz", "xz", "zip", "zst"];
/// So much is unpacked in about a tenth of a second.
const MAX_QUICK_OFFSET: u64 = 4 << 20;

pub fn patch(request: &SiteRequest) -> HandlerResult {
    let record = resolve(request.records, request.reference)?;
    let patch = (request.archive.folder)
        .with_binary_content(&record)
        .to_patch()
        .map_err(|reason| {
            Failure::Refused(format!("this gives no patch that applies: {reason}"))
        })?;
    let disposition = format!("attachment; filename=\"{}.patch\"", record.id);
    Ok(plain_text(&disposition, charset_of(&patch), patch))
}

pub fn patches(request: &SiteRequest) -> HandlerResult {
    let discussion = versions::thread(request)?;
    let series = discussion.series()?;
    let is_partial_allowed = request.parameters.flag("partial")?;
    let chosen = series.to_export(versions::name(request, "version")?, is_partial_allowed)?;
    let posting = &series.versions()[chosen];
    if !posting.can_be_exported(is_partial_allowed) {
        let posting = label::posting(posting);
        let message = format!("{posting}; partial=1 gives the patches that there are");
        return Err(Failure::Refused(message));
    }
    let patches = series.patches(request.records, chosen)?;
    let base = match versions::base(&request.archive.sparing(), &series, chosen) {
        Err(_) if request.archive.is_longest() => None,
        base => base?,
    };
    let bytes = versions::mailbox(&patches, &base_commit_line(base))
        .map_err(|reason| Failure::Refused(format!("this version cannot be applied: {reason}")))?;
    let id = series.thread.records[posting.opening()].id;
    let disposition = format!("attachment; filename=\"{}-{id}.mbox\"", posting.name());
    Ok(plain_text(&disposition, charset_of(&bytes), bytes))
}

pub fn mail(request: &SiteRequest) -> HandlerResult {
    let record = resolve(request.records, request.reference)?;
    if record.sources.first().is_some_and(is_slow_to_reach) {
        request.archive.require_longest()?;
    }
    let disposition = format!("inline; filename=\"{}.eml\"", record.id);
    let mail = request.cached.index.raw_mails(&[record]).remove(0)?;
    let mail = public_mail::without_private_headers(&mail);
    Ok(plain_text(&disposition, charset_of_mail(&mail), mail))
}

/// A compressed source has to be unpacked up to the mail.
fn is_slow_to_reach(source: &Source) -> bool {
    let extension = source.path.extension().unwrap_or_default();
    let is_compressed = COMPRESSED.iter().any(|own| extension == *own);
    is_compressed && (source.offset > MAX_QUICK_OFFSET || source.member.is_some())
}

pub fn file(request: &SiteRequest) -> HandlerResult {
    let bytes = blame::with_gaps_marked(&files::content_for_program(request, false)?);
    Ok(plain_text("inline", charset_of(&bytes), bytes))
}

/// As plain text, no markup in a mail can act in the browser.
fn plain_text(disposition: &str, charset: &str, bytes: Vec<u8>) -> Response {
    let content_type = format!("text/plain; charset={}", charset.to_lowercase());
    let headers = [
        (CONTENT_TYPE, content_type.as_str()),
        (CONTENT_DISPOSITION, disposition),
    ];
    (headers, bytes).into_response()
}
