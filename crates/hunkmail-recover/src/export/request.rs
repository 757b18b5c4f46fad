//! The options of an export.

use super::layout::Layout;
use crate::choice::Choice;
use crate::standard::Standard;
use hunkmail_facts::people::Mailmap;

/// What to export, and how.
pub struct ExportRequest<'a> {
    /// Query arguments that pick the commits to write. Their trees have the changes of all.
    pub filter: &'a [String],
    /// Which repository is meant, if the archive has several.
    pub choice: Choice<'a>,
    /// What becomes of Subversion's folders.
    pub layout: Layout,
    /// Which files are written.
    pub standard: Standard,
    /// The authors' proper names and addresses.
    pub mailmap: &'a Mailmap,
}
