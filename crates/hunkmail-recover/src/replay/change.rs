//! Makes one version of a file from its base and one change.
//!
//! What is wrong with the change itself is for [`Record::defects`] to say, as for a patch. This adds
//! what only a replay can know: whether the hunks fit, and whether the result has its blob id.

use std::rc::Rc;

use hunkmail_facts::MIN_HASH_DIGITS;
use hunkmail_parse::{Defect, File, Record, Revision, Warning};

use super::assessment::Assessments;
use crate::content::hunks::{self, HunkSettings, Misfit, Observation};
use crate::content::text::{Added, FileText, LineVersion};
use crate::content::{binary, blob_id, origins};
use crate::timeline::cause::{Flaw, FlawInCommit};
use crate::timeline::system::System;
use crate::versions::tree::VersionId;

pub const REGULAR: u32 = 0o100644;
pub const SYMLINK: u32 = 0o120000;
pub const SUBMODULE: u32 = 0o160000;

const SHA1_DIGITS: usize = 40;

/// A property's new value is within so many lines of its name.
const PROPERTY_LINES: usize = 6;

/// A version while later ones are still to be made from it.
#[derive(Clone, Default)]
pub struct FileState {
    pub text: Rc<FileText>,
    /// Why the text is not whole.
    pub lack: Option<FlawInCommit>,
    pub doubt: Option<Doubt>,
    /// Why its lines have other ends than any mail shows.
    pub lost_line_ends: Option<FlawInCommit>,
    /// The lines that no mail has shown yet were there before the file's first mail.
    pub hides_older_lines: bool,
}

/// Why the older lines of a text may be wrong.
#[derive(Clone)]
pub struct Doubt {
    pub cause: FlawInCommit,
    /// What this version or a later one shows is beyond the doubt.
    pub since: LineVersion,
}

impl FileState {
    pub fn known(text: FileText) -> FileState {
        FileState {
            text: Rc::new(text),
            ..FileState::default()
        }
    }

    /// The same with a doubt of all that was seen before the version `since`.
    pub fn doubted(mut self, cause: FlawInCommit, since: VersionId) -> FileState {
        let earlier = self.doubt.take().map(|doubt| doubt.cause);
        self.doubt = Some(Doubt {
            cause: earlier.unwrap_or(cause),
            since: since as LineVersion,
        });
        self.hides_older_lines = false;
        self
    }

    /// What hunks that fit have made of it. In time they may show every line that was unknown or
    /// in doubt.
    fn patched_to(mut self, text: FileText) -> FileState {
        self.lack.take_if(|_| text.is_whole());
        self.doubt.take_if(|doubt| text.is_seen_since(doubt.since));
        self.text = Rc::new(text);
        self
    }
}

/// One change, with its hunks.
pub struct ReplayedChange<'a> {
    pub id: VersionId,
    pub record: &'a Record,
    pub file: &'a File,
    pub defects: Vec<Defect>,
    /// The least context that its mailer gives.
    pub context: usize,
    /// What an archive wrote for `@` in any of the repository's mail.
    pub masks: &'a [String],
    /// Lines must keep their origins even where that takes a comparison.
    pub blames: bool,
}

impl ReplayedChange<'_> {
    pub fn cause(&self, flaw: Flaw) -> FlawInCommit {
        FlawInCommit::new(flaw, self.record)
    }

    pub fn unknown(&self, flaw: Flaw) -> FileState {
        FileState {
            lack: Some(self.cause(flaw)),
            ..FileState::known(FileText::unseen())
        }
    }

    /// The file after the change. What that shows of earlier versions goes to `earlier`.
    pub fn apply(
        &self,
        start: FileState,
        earlier: &mut Assessments,
        observations: &mut Vec<Observation>,
    ) -> FileState {
        let lost_line_ends = self.lost_line_ends(&start, earlier);
        let mut state = match (self.defects.first(), &self.file.binary_patch) {
            (Some(Defect::Binary), _) => self.unknown(Flaw::Binary),
            (Some(Defect::Incomplete), _) => self.unknown(Flaw::DiffIncomplete),
            (Some(Defect::Shared), _) => self.unknown(Flaw::DiffShared),
            (_, Some(patch)) => self.apply_binary(start, patch),
            _ if self.file.hunks.is_empty() => start,
            _ => self.apply_hunks(start, earlier, observations),
        };
        state.lost_line_ends = lost_line_ends;

        if let Some(id) = self.blob_id()
            && state.text.is_whole()
        {
            return match blob_id::proven(Rc::unwrap_or_clone(state.text), id, self.masks) {
                Some(text) => FileState::known(text),
                None => self.unknown(Flaw::WrongBlob),
            };
        }
        if self.defects.contains(&Defect::Reconstructed) && !self.is_intact_link() {
            return self.unknown(Flaw::Reconstructed);
        }
        let mut defects = self.defects.iter();
        if defects.any(|defect| matches!(defect, Defect::Damaged(_))) {
            return state.doubted(self.cause(Flaw::Reconstructed), self.id + 1);
        }
        state
    }

    fn apply_binary(&self, start: FileState, patch: &str) -> FileState {
        let old = start.text.is_whole().then_some(start.text.bytes.as_slice());
        let Some(bytes) = binary::apply(patch, old) else {
            return match start.lack {
                Some(_) => start,
                None => self.unknown(Flaw::Reconstructed),
            };
        };
        let text = FileText::of_bytes(bytes, self.id as LineVersion);
        if patch.starts_with("literal") {
            return FileState::known(text);
        }
        FileState {
            text: Rc::new(text),
            ..start
        }
    }

    fn apply_hunks(
        &self,
        start: FileState,
        earlier: &mut Assessments,
        observations: &mut Vec<Observation>,
    ) -> FileState {
        let file = self.file;
        let mut settings = HunkSettings {
            origin: self.id as LineVersion,
            context: self.context,
            known_masks: self.masks,
            is_cvs: System::of(self.record) == System::Cvs,
            revealed: match start.hides_older_lines {
                true => Added::BeforeMail,
                false => Added::Untraced,
            },
        };
        if self.shows_file_as_new() {
            let Ok(mut text) = hunks::apply(&FileText::default(), file, &settings, &mut Vec::new())
            else {
                return self.unknown(Flaw::DiffIncomplete);
            };
            if self.blames && file.old_path.is_some() {
                origins::inherit(&mut text, &start.text);
            }
            if self.defects.contains(&Defect::UnsureEnd) {
                text.end_seen = None;
                return FileState::known(text).doubted(self.cause(Flaw::Masked), self.id);
            }
            return FileState::known(text);
        }

        let seen = match hunks::apply(&start.text, file, &settings, observations) {
            Ok(text) => return start.patched_to(text),
            Err(Misfit { seen }) => seen as VersionId,
        };
        // The base was wrong, so only what the hunks themselves show is left.
        settings.revealed = Added::Untraced;
        let Ok(alone) = hunks::apply(&FileText::unseen(), file, &settings, &mut Vec::new()) else {
            return self.unknown(Flaw::DiffIncomplete);
        };
        let cause = earlier.explain_misfit(self.id, seen);
        FileState {
            lack: (!alone.is_whole()).then_some(cause),
            ..FileState::known(alone)
        }
    }

    /// Why the result has other line ends than the mail shows.
    fn lost_line_ends(&self, start: &FileState, earlier: &mut Assessments) -> Option<FlawInCommit> {
        let mut hunks = self.file.hunks.iter();
        if hunks.any(|hunk| hunk.text.contains('\r')) || self.blob_id().is_some() {
            return None;
        }
        let cause = || self.cause(Flaw::LineEndsLost);
        let is_converted = self.defects.contains(&Defect::LostLineEnds);
        if is_converted {
            earlier.dispute_since(self.id, 0, &cause());
        }
        match eol_style(self.file) {
            Some("native" | "LF") => None,
            Some(_) if !self.file.hunks.is_empty() => Some(cause()),
            // Nothing tells which side had the carriage returns.
            _ if is_converted => Some(cause()),
            _ => start.lost_line_ends.clone(),
        }
    }

    /// A Subversion link is flagged as reconstructed only so that no patch takes its `link TARGET`
    /// for content.
    fn is_intact_link(&self) -> bool {
        let is_repaired = self.record.warnings.contains(&Warning::DamagedHunk);
        self.file.new_mode == Some(SYMLINK) && self.file.added <= 1 && !is_repaired
    }

    /// Subversion's mailers show a copy or a replacement as if it were new: `@@ -0,0 +1,232 @@`.
    /// But without context, that is also how lines are added at the top.
    fn shows_file_as_new(&self) -> bool {
        let [hunk] = &self.file.hunks[..] else {
            return false;
        };
        let may_add_at_top = self.context == 0 && System::of(self.record) == System::Git;
        hunk.old_start == 0 && hunk.old_lines == 0 && !may_add_at_top
    }

    /// The new content's id, unless the repository hashes with SHA-256.
    fn blob_id(&self) -> Option<&str> {
        let id = self.file.new_blob.as_deref()?;
        let commit_digits = match &self.record.revision {
            Some(Revision::Hash(hash)) => hash.len(),
            _ => 0,
        };
        let is_sha1 = commit_digits.max(id.len()) <= SHA1_DIGITS;
        let is_id = id.len() >= MIN_HASH_DIGITS && id.bytes().any(|digit| digit != b'0');
        (is_sha1 && is_id).then_some(id)
    }
}

/// The value that the change gives Subversion's `svn:eol-style`, which decides the stored line ends.
fn eol_style(file: &File) -> Option<&str> {
    let (_, below) = file.properties.as_deref()?.split_once("svn:eol-style")?;
    for line in below.lines().take(PROPERTY_LINES) {
        if let Some(value) = line.trim().strip_prefix(['+', '='])
            && matches!(value.trim(), "native" | "LF" | "CRLF" | "CR")
        {
            return Some(value.trim());
        }
    }
    None
}
