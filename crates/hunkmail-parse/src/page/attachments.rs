//! The attachments that a page links to below a mail, and does not show:
//!
//! ```text
//! Attachments:                                Attachment: lamp.patch
//! lamp.patch (text/x-patch — 1.2 KB)          Description: Text Data
//! ```
//!
//! The left is HyperKitty's, and the right is MHonArc's.

use super::article::Article;
use super::{bounds, menu};
use crate::mail::scrubbed::{self, ScrubbedContent};
use crate::text;

/// Moves the names from the end of the text to the envelope.
pub fn take(article: &mut Article) {
    let mut found = Vec::new();
    let mut rest = &article.body[..];
    let mut own_lines = rest.len();
    let end_of_hunks = bounds::below_last_hunk(rest);
    while let [above @ .., last] = rest
        && above.len() >= end_of_hunks
    {
        let entry = menu::item(last.text);
        if let Some(name) = entry.strip_prefix("Attachment: ") {
            found.push([name, ""]);
            own_lines = above.len();
        } else if let Some(link) = hyperkitty_link(entry) {
            found.push(link);
            own_lines = above.len();
        } else if entry == "Attachments:" && !found.is_empty() {
            own_lines = above.len();
        } else if !entry.is_empty() && !entry.starts_with("Description: ") {
            break;
        }
        rest = above;
    }
    if found.is_empty() {
        return;
    }
    for name_and_type in found.iter().rev() {
        article.lacks_attached_patch |= scrubbed::content(name_and_type) == ScrubbedContent::Patch;
        article.envelope.add_attachment(name_and_type[0].into());
    }
    let own_lines = text::without_trailing_empty(&article.body[..own_lines]).len();
    article.body.truncate(own_lines);
}

/// The name and the media type.
fn hyperkitty_link(entry: &str) -> Option<[&str; 2]> {
    let (name, facts) = entry.strip_suffix(')')?.rsplit_once(" (")?;
    let (media_type, _size) = facts.split_once(" — ")?;
    media_type
        .contains('/')
        .then_some([name.trim(), media_type])
}
