//! One change as it was mailed: what it lacks, what it proves, and what it makes of a file.

use std::rc::Rc;

use hunkmail_facts::MIN_HASH_DIGITS;
use hunkmail_parse::{File, Record, Revision, Warning};

use crate::cause::{Cause, Flaw};
use crate::content::binary;
use crate::content::text::{Origin, Piece, Text};
use crate::system::System;
use crate::tree::VersionId;

pub const REGULAR: u32 = 0o100644;
pub const SYMLINK: u32 = 0o120000;
pub const SUBMODULE: u32 = 0o160000;

const SHA1_DIGITS: usize = 40;

/// A property's new value is within so many lines of its name.
const PROPERTY_LINES: usize = 6;

const DAMAGE: &[Warning] = &[
    Warning::StrayDiffLines,
    Warning::BadEncoding,
    Warning::ColourCodes,
    Warning::CutPage,
    Warning::SecondChange,
];

/// A version while later ones are still to be made from it.
#[derive(Clone)]
pub struct Content {
    pub text: Rc<Text>,
    /// Why the text is not whole.
    pub lack: Option<Cause>,
    pub doubt: Option<Doubt>,
    /// Why its lines have other ends than any mail shows.
    pub lost_line_ends: Option<Cause>,
    /// The lines that no mail has shown yet were there before the file's first mail.
    pub hides_older_lines: bool,
}

/// Why the older lines of a text may be wrong.
#[derive(Clone)]
pub struct Doubt {
    pub cause: Cause,
    /// What this version or a later one shows is beyond the doubt.
    pub since: Origin,
}

impl Content {
    pub fn known(text: Text) -> Content {
        Content {
            text: Rc::new(text),
            lack: None,
            doubt: None,
            lost_line_ends: None,
            hides_older_lines: false,
        }
    }

    /// The same with a doubt of all that was seen before the version `since`.
    pub fn doubted(mut self, cause: Cause, since: VersionId) -> Content {
        let earlier = self.doubt.take().map(|doubt| doubt.cause);
        self.doubt = Some(Doubt {
            cause: earlier.unwrap_or(cause),
            since: since as Origin,
        });
        self.hides_older_lines = false;
        self
    }

    /// What hunks that fit have made of it. In time they may show every line that was unknown or
    /// in doubt.
    pub fn patched_to(mut self, text: Text) -> Content {
        self.lack.take_if(|_| text.is_whole());
        self.doubt.take_if(|doubt| text.is_seen_since(doubt.since));
        self.text = Rc::new(text);
        self
    }
}

/// One change, with its hunks.
#[derive(Clone, Copy)]
pub struct Mailed<'a> {
    pub id: VersionId,
    pub record: &'a Record,
    pub file: &'a File,
    /// The least context that its mailer gives.
    pub context: usize,
    /// Lines must keep their origins even where that takes a comparison.
    pub blames: bool,
}

impl Mailed<'_> {
    pub fn cause(&self, flaw: Flaw) -> Cause {
        Cause::new(flaw, self.record)
    }

    pub fn unknown(&self, flaw: Flaw) -> Content {
        Content {
            text: Rc::new(Text::unseen()),
            lack: Some(self.cause(flaw)),
            doubt: None,
            lost_line_ends: None,
            hides_older_lines: false,
        }
    }

    /// Why the mail does not have the whole change.
    pub fn lack(&self) -> Option<Flaw> {
        if self.file.binary && self.file.binary_patch.is_none() {
            Some(Flaw::Binary)
        } else if self.file.incomplete {
            Some(Flaw::DiffIncomplete)
        } else if self.file.combined || self.record.warnings.contains(&Warning::SharedDiff) {
            Some(Flaw::DiffShared)
        } else {
            None
        }
    }

    /// Whether some line of the mail, in whichever file, is not as it was sent.
    pub fn may_be_damaged(&self) -> bool {
        let warnings = &self.record.warnings;
        !self.file.hunks.is_empty() && DAMAGE.iter().any(|warning| warnings.contains(warning))
    }

    /// A Subversion link is flagged too, so that no patch takes its `link TARGET` for content.
    pub fn is_reconstructed(&self) -> bool {
        let is_repaired = self.record.warnings.contains(&Warning::DamagedHunk);
        let is_intact_link =
            self.file.new_mode == Some(SYMLINK) && self.file.added <= 1 && !is_repaired;
        self.file.reconstructed && !is_intact_link
    }

    /// Subversion's mailers show a copy or a replacement as if it were new: `@@ -0,0 +1,232 @@`.
    /// But without context, that is also how lines are added at the top.
    pub fn shows_file_as_new(&self) -> bool {
        let [hunk] = &self.file.hunks[..] else {
            return false;
        };
        let may_add_at_top = self.context == 0 && System::of(self.record) == System::Git;
        hunk.old_start == 0 && hunk.old_lines == 0 && !may_add_at_top
    }

    /// Whether it is a CVS hook's new file at the end of an archived mail, where nothing tells its
    /// last empty lines from the archive's.
    pub fn may_lack_last_lines(&self) -> bool {
        let mut shown = self
            .record
            .files
            .iter()
            .filter(|file| !file.hunks.is_empty());
        System::of(self.record) == System::Cvs
            && self.file.at_mask.is_some()
            && shown
                .next_back()
                .is_some_and(|last| std::ptr::eq(last, self.file))
    }

    /// The value that the change gives Subversion's `svn:eol-style`, which decides the stored line ends.
    pub fn eol_style(&self) -> Option<&str> {
        let (_, below) = self
            .file
            .properties
            .as_deref()?
            .split_once("svn:eol-style")?;
        for line in below.lines().take(PROPERTY_LINES) {
            if let Some(value) = line.trim().strip_prefix(['+', '='])
                && matches!(value.trim(), "native" | "LF" | "CRLF" | "CR")
            {
                return Some(value.trim());
            }
        }
        None
    }

    /// The new content's id, unless the repository hashes with SHA-256.
    pub fn blob_id(&self) -> Option<&str> {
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

pub fn changed_binary(start: Content, patch: &str, mailed: &Mailed) -> Content {
    let old = start.text.is_whole().then_some(start.text.bytes.as_slice());
    let Some(bytes) = binary::apply(patch, old) else {
        return match start.lack {
            Some(_) => start,
            None => mailed.unknown(Flaw::Reconstructed),
        };
    };
    let text = Text::of_bytes(bytes, mailed.id as Origin);
    if patch.starts_with("literal") {
        return Content::known(text);
    }
    Content {
        text: Rc::new(text),
        ..start
    }
}

/// Subversion stores a link as the text `link TARGET`, without a line end.
pub fn link_target(text: &Text) -> Option<Text> {
    let target = text.bytes.strip_prefix(b"link ")?;
    let [Piece::Line(line)] = text.pieces[..] else {
        return None;
    };
    if target.ends_with(b"\n") {
        return None;
    }
    let mut link = Text {
        end_seen: text.end_seen,
        ..Text::default()
    };
    link.push_line(target, line);
    Some(link)
}
