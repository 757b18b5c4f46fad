//! The one rule for whether a change's text may be given out as its author's.
//!
//! A patch that applies but has a wrong line, or a file that lacks one, would be a silent wrong
//! answer. So `--format patch`, `cat`, `blame` and `export` all ask [`Record::defects`]. They differ
//! only in what else they know: a recovered file may be proven by a blob id or by other mail, and a
//! patch stands alone.

use std::fmt;

use crate::record::{File, Hunk, Record, Warning};

/// diff gives this much context, and would have paired a longer run of equal lines.
const USUAL_CONTEXT: usize = 3;

/// A reason not to trust what a mail shows of one file's change.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Defect {
    /// The mail leaves out the binary content.
    Binary,
    /// The diff is cut short or left out.
    Incomplete,
    /// The diff is a merge's, or holds more than one commit.
    Shared,
    /// Line breaks or white space were inferred.
    Reconstructed,
    /// Some line of the mail, in whichever file, may not be as it was sent.
    Damaged(Warning),
    /// An archive may have changed the path.
    AlteredPath,
    /// An archive may have changed a line. [`File::may_be_altered`] tells which.
    AlteredLine,
    /// A CVS hook shows a new file as it is, so its last empty lines run into the archive's.
    UnsureEnd,
    /// The diff replaces lines with the very same, so they differed in what the mail has lost.
    LostLineEnds,
}

/// What a warning means for the text of the record's change.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Harm {
    /// None, or only to files that are flagged themselves.
    Contained,
    /// The files that are shown are whole, but there may have been more.
    MayLackFiles,
    /// The same, and the mail is known to have lost part of its diff.
    LacksFiles,
    /// Any line may be wrong, and any file may be missing.
    AnyLine,
    /// Nothing tells which lines are this change's.
    Shared,
}

impl Warning {
    /// There is no catch-all row, so that a new warning cannot be forgotten.
    pub(super) fn harm(self) -> Harm {
        match self {
            Warning::BadDate
            | Warning::UnreadNotice
            | Warning::UndeclaredEncoding
            | Warning::CutHunk
            | Warning::DamagedHunk
            | Warning::Flattened
            | Warning::WebWhitespace
            | Warning::HiddenAddress
            | Warning::MaskedAt => Harm::Contained,
            // The attachment may have been the rest of this change.
            Warning::ScrubbedPatch | Warning::MissingPart | Warning::PartPastLimit => {
                Harm::MayLackFiles
            }
            Warning::Truncated | Warning::AmbiguousSplit | Warning::MissingObjects => {
                Harm::LacksFiles
            }
            // Colour codes that were a file's own went with the terminal's.
            Warning::StrayDiffLines
            | Warning::BadEncoding
            | Warning::ColourCodes
            | Warning::CutPage => Harm::AnyLine,
            Warning::SharedDiff | Warning::SecondChange => Harm::Shared,
        }
    }
}

impl Record {
    /// All that is wrong with the change to one of the record's files, the gravest first.
    pub fn defects(&self, file: &File) -> Vec<Defect> {
        let mut defects = Vec::new();
        if file.binary && file.binary_patch.is_none() {
            defects.push(Defect::Binary);
        }
        if file.incomplete {
            defects.push(Defect::Incomplete);
        }
        if file.combined || self.warning_of(Harm::Shared).is_some() {
            defects.push(Defect::Shared);
        }
        if file.reconstructed {
            defects.push(Defect::Reconstructed);
        }
        if !file.hunks.is_empty() {
            defects.extend(self.warning_of(Harm::AnyLine).map(Defect::Damaged));
        }
        // The rest are signs of what mail goes through.
        if self.is_from_repository() {
            return defects;
        }
        if file.path_may_be_altered() {
            defects.push(Defect::AlteredPath);
        }
        if file.first_altered_line().is_some() {
            defects.push(Defect::AlteredLine);
        }
        if self.ends_with_new_cvs_file(file) {
            defects.push(Defect::UnsureEnd);
        }
        if has_lost_line_ends(file) {
            defects.push(Defect::LostLineEnds);
        }
        defects
    }

    /// Whether the change may touch files that the mail does not show. The record's head tells.
    pub fn may_lack_files(&self) -> bool {
        let mut harms = self.warnings.iter().map(|warning| warning.harm());
        harms.any(|harm| harm != Harm::Contained)
    }

    pub(super) fn warning_of(&self, harm: Harm) -> Option<Warning> {
        let mut warnings = self.warnings.iter().copied();
        warnings.find(|warning| warning.harm() == harm)
    }

    fn ends_with_new_cvs_file(&self, file: &File) -> bool {
        if self.dialect != "cvs" || file.at_mask.is_none() {
            return false;
        }
        let is_new =
            matches!(&file.hunks[..], [hunk] if (hunk.old_start, hunk.old_lines) == (0, 0));
        let last_shown = self.files.iter().rfind(|file| !file.hunks.is_empty());
        is_new && last_shown.is_some_and(|last| last.path == file.path)
    }
}

impl Defect {
    /// Whether every line is there and may well be right, so that a guess can give it.
    pub fn is_guessable(self) -> bool {
        !matches!(
            self,
            Defect::Binary | Defect::Incomplete | Defect::Shared | Defect::Reconstructed
        )
    }
}

impl fmt::Display for Defect {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Defect::Binary => "the mail leaves out the binary content",
            Defect::Incomplete => "the diff is incomplete",
            Defect::Shared => "the diff is a merge's, or that of several commits",
            Defect::Reconstructed => "the diff was reconstructed",
            Defect::Damaged(warning) => return warning.fmt(f),
            Defect::AlteredPath => "an archive may have changed this path",
            Defect::AlteredLine => "an archive may have changed the line",
            Defect::UnsureEnd => "an archive may have changed the empty lines at its end",
            Defect::LostLineEnds => "the mail has lost the ends of its lines",
        })
    }
}

/// Most mail servers take carriage returns away, which only a change of line ends gives away:
///
/// ```text
/// -int lamp;
/// +int lamp;
/// ```
fn has_lost_line_ends(file: &File) -> bool {
    // In a large change git may fail to pair whole blocks, so there only an idle diff tells.
    if file.new_blob.is_some() && !file.removed_lines().eq(file.added_lines()) {
        return false;
    }
    let has_returns = || file.hunks.iter().any(|hunk| hunk.text.contains('\r'));
    let is_idle = |hunk| replaces_lines_with_themselves(hunk, file);
    file.hunks.iter().any(is_idle) && !has_returns()
}

fn replaces_lines_with_themselves(hunk: &Hunk, file: &File) -> bool {
    let lines: Vec<&[u8]> = hunk
        .mailed_bytes()
        .split_inclusive(|byte| *byte == b'\n')
        .collect();
    let runs: Vec<&[&[u8]]> = lines.chunk_by(|a, b| a[0] == b[0]).collect();
    for (position, [old, new]) in runs.array_windows().enumerate() {
        if (old[0][0], new[0][0]) != (b'-', b'+') {
            continue;
        }
        // Below `\ No newline at end of file`, the last line differs in that.
        let is_open = runs.get(position + 2).is_some_and(|run| run[0][0] == b'\\');
        let mut same = 0;
        for (old, new) in old.iter().zip(&new[..new.len() - usize::from(is_open)]) {
            if old[1..] != new[1..] || file.may_be_altered(old) {
                break;
            }
            same += 1;
        }
        // To save time, diff may fail to pair a blank line or a brace.
        if same == old.len().max(new.len()) || same >= USUAL_CONTEXT {
            return true;
        }
    }
    false
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::parse_mail;

    fn patch(hunks: &str) -> Record {
        let headers = "From: Ada <ada@example.org>\nDate: 3 Jun 2024 09:00 +0200\nSubject: a";
        let mail = format!("{headers}\n\n--- a/a\n+++ b/a\n{hunks}");
        parse_mail(mail.as_bytes()).unwrap().remove(0)
    }

    #[derive(Debug, PartialEq)]
    enum Given {
        Always,
        AsGuess,
        Never,
    }

    /// The columns: the patch, a file that is not flagged itself, and whether files may be missing.
    #[test]
    fn each_warning_decides_what_is_given() {
        use Given::{Always, AsGuess, Never};
        for (warning, as_patch, as_file, may_lack_files) in [
            (Warning::BadDate, Always, Always, false),
            (Warning::UnreadNotice, Always, Always, false),
            (Warning::UndeclaredEncoding, Always, Always, false),
            (Warning::CutHunk, Always, Always, false),
            (Warning::DamagedHunk, Always, Always, false),
            (Warning::Flattened, Always, Always, false),
            (Warning::WebWhitespace, Always, Always, false),
            (Warning::HiddenAddress, Always, Always, false),
            (Warning::MaskedAt, Always, Always, false),
            (Warning::ScrubbedPatch, AsGuess, Always, true),
            (Warning::MissingPart, AsGuess, Always, true),
            (Warning::PartPastLimit, AsGuess, Always, true),
            (Warning::Truncated, Never, Always, true),
            (Warning::AmbiguousSplit, Never, Always, true),
            (Warning::MissingObjects, Never, Always, true),
            (Warning::StrayDiffLines, AsGuess, AsGuess, true),
            (Warning::BadEncoding, AsGuess, AsGuess, true),
            (Warning::ColourCodes, AsGuess, AsGuess, true),
            (Warning::CutPage, AsGuess, AsGuess, true),
            (Warning::SharedDiff, Never, Never, true),
            (Warning::SecondChange, Never, Never, true),
        ] {
            let mut record = patch("@@ -1 +1 @@\n-old\n+new\n");
            record.warn(warning);
            let patch = match (record.to_patch(), record.to_guessed_patch()) {
                (Ok(_), _) => Always,
                (_, Ok(_)) => AsGuess,
                _ => Never,
            };
            let file = match record.defects(&record.files[0]).first() {
                None => Always,
                Some(defect) if defect.is_guessable() => AsGuess,
                Some(_) => Never,
            };
            let got = (patch, file, record.may_lack_files());
            assert_eq!(got, (as_patch, as_file, may_lack_files), "{warning:?}");
        }
    }

    #[test]
    fn lines_that_replace_themselves_have_lost_their_ends() {
        for (hunks, is_lost) in [
            ("@@ -1,2 +1,2 @@\n-a\n-b\n+a\n+b\n", true),
            ("@@ -1,4 +1,4 @@\n-a\n-b\n-c\n-d\n+a\n+b\n+c\n+e\n", true),
            ("@@ -1,2 +1,2 @@\n-}\n-b\n+}\n+c\n", false),
            ("@@ -1 +1 @@\n-a\n\\ No newline at end of file\n+a\n", false),
            ("@@ -1 +1 @@\n-a\n+a\n\\ No newline at end of file\n", false),
            ("@@ -1,3 +1,3 @@\n-a\n+a\n b\n-c\r\n+c\n", false),
        ] {
            let record = patch(hunks);
            let defects = record.defects(&record.files[0]);
            assert_eq!(defects == [Defect::LostLineEnds], is_lost, "{hunks}");
            assert_eq!(record.to_patch().is_err(), is_lost, "{hunks}");
        }
        for (last_line, is_lost) in [("d", true), ("e", false)] {
            let hunk = "@@ -1,4 +1,4 @@\n-a\n-b\n-c\n-d\n+a\n+b\n+c\n+";
            let mut from_git = patch(&format!("{hunk}{last_line}\n"));
            from_git.files[0].new_blob = Some("1f3a5c7".into());
            assert_eq!(from_git.to_patch().is_err(), is_lost, "{last_line}");
        }
    }
}
