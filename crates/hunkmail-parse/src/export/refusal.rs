//! Decides whether a record can become a patch, and what an export of several records does with one
//! that cannot.
//!
//! [`Record::defects`] says whether the text can be trusted. This adds what only a patch needs: all
//! of the change, in a form that `git am` can apply.

use crate::diff::path;
use crate::error::Refusal;
use crate::export::defect::{Defect, Harm};
use crate::record::{File, Kind, Record, Status};

/// What an export makes of one of its records.
#[derive(Debug)]
pub enum PatchOutcome {
    /// The mail for `git am`.
    Patch(Vec<u8>),
    /// The record changes nothing that git tracks, so the others apply without it.
    Skipped(Refusal),
    /// The export would lack a change. [`Record::to_guessed_patch`] may still give it.
    Refused(Refusal),
}

impl Record {
    /// The record's part in an export of `count` records. One that was asked for alone is never
    /// skipped.
    pub fn to_patch_among(&self, count: usize) -> PatchOutcome {
        match self.to_patch() {
            Ok(patch) => PatchOutcome::Patch(patch),
            Err(reason) if count > 1 && !self.has_change_for_git() => PatchOutcome::Skipped(reason),
            Err(reason) => PatchOutcome::Refused(reason),
        }
    }

    /// Whether there is a change that git would track, even one that [`Record::to_patch`] refuses.
    ///
    /// False for a plain mail, and for a commit that touches only directories and properties.
    pub fn has_change_for_git(&self) -> bool {
        if self.kind == Kind::Mail {
            return false;
        }
        let is_or_hides_change = |file| {
            let is_lost = |defect: &Defect| !defect.is_guessable();
            matters_to_git(file)
                || obstacle(file).is_some()
                || self.defects(file).iter().any(is_lost)
        };
        self.files.iter().any(is_or_hides_change) || self.may_lack_files()
    }
}

/// The files that a patch must show, unless not even a guess could give them all.
pub fn exportable_files(record: &Record) -> Result<Vec<&File>, Refusal> {
    if record.kind == Kind::Mail {
        return Err(Refusal::new("it is a mail with no change of its own"));
    }
    if let Some(warning) = record.warning_of(Harm::LacksFiles) {
        return Err(Refusal::new(format!("incomplete: {warning}")));
    }
    if let Some(warning) = record.warning_of(Harm::Shared) {
        return Err(Refusal::new(warning.to_string()));
    }
    let mut files = Vec::new();
    for file in &record.files {
        let path = &file.path;
        if is_deleted_file_by_file(file, &record.files) {
            continue;
        }
        if let Some(defect) = record.defects(file).first()
            && !defect.is_guessable()
        {
            return Err(Refusal::new(format!("{path}: {defect}")));
        }
        if let Some(reason) = obstacle(file) {
            return Err(Refusal::new(format!("{path}: {reason}")));
        }
        if matters_to_git(file) {
            files.push(file);
        }
    }
    if files.is_empty() {
        return Err(Refusal::new("the mail shows no change to any file"));
    }
    Ok(files)
}

/// Refuses what would be a guess, and quotes the first such place.
pub fn require_authors_text(record: &Record, files: &[&File]) -> Result<(), Refusal> {
    if let Some(warning) = record
        .warnings
        .iter()
        .find(|own| own.harm() != Harm::Contained)
    {
        return Err(Refusal::new(format!("it may be incomplete: {warning}")));
    }
    for file in files {
        let Some(&defect) = record.defects(file).first() else {
            continue;
        };
        let mut reason = format!("{}: {defect}", file.path);
        if let (Defect::AlteredLine, Some(line)) = (defect, file.first_altered_line()) {
            reason += &format!(" \"{}\"", excerpt(&line));
        }
        return Err(Refusal::new(reason));
    }
    if let Some(line) = record.first_altered_prose() {
        let line = excerpt(line);
        return Err(Refusal::new(format!(
            "an archive may have changed \"{line}\""
        )));
    }
    Ok(())
}

fn excerpt(line: &str) -> &str {
    const MOST_BYTES: usize = 200;
    line[..line.floor_char_boundary(MOST_BYTES)].trim_end()
}

/// git tracks neither directories nor Subversion's properties.
fn matters_to_git(file: &File) -> bool {
    let changes = file.status != Status::Modified
        || file.binary
        || !file.hunks.is_empty()
        || file.old_mode != file.new_mode;
    changes && !file.directory
}

/// Why git could not apply the change, however whole it is.
fn obstacle(file: &File) -> Option<&'static str> {
    if file.directory && matches!(file.status, Status::Copied | Status::Deleted) {
        Some("the mail does not list the directory's files")
    } else if lacks_context(file) {
        Some("the diff has no lines of context, so git am would not find their place")
    } else {
        None
    }
}

/// git takes a hunk without context, as `diff -U0` writes it, for the end of the file. That is
/// right only if the hunk is the whole file.
fn lacks_context(file: &File) -> bool {
    file.hunks.iter().any(|hunk| {
        let starts_at_top = hunk.old_start <= hunk.old_lines.min(1);
        let may_be_whole_file = starts_at_top && file.hunks.len() == 1;
        !may_be_whole_file && !hunk.lines().any(|line| line.marker == ' ')
    })
}

/// Whether `entry` is a deleted directory, and the mail goes on to show the files in it.
fn is_deleted_file_by_file(entry: &File, files: &[File]) -> bool {
    let lies_inside = |file: &File| path::lies_in(&file.path, &entry.path);
    entry.directory && entry.status == Status::Deleted && files.iter().any(lies_inside)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::parse_mail;
    use crate::record::Warning;

    #[test]
    fn only_what_changes_nothing_for_git_is_skipped_and_only_among_others() {
        let folder = File::listed("lens/", Status::Added);
        let copy = File::listed("fog/", Status::Copied).with_old_path("lens");
        let unshown = File::listed("lens.c", Status::Modified);
        for (kind, files, warning, is_skipped) in [
            (Kind::Mail, vec![], None, true),
            (Kind::Commit, vec![folder.clone()], None, true),
            (
                Kind::Commit,
                vec![folder.clone()],
                Some(Warning::BadDate),
                true,
            ),
            (
                Kind::Commit,
                vec![folder],
                Some(Warning::MissingPart),
                false,
            ),
            (Kind::Commit, vec![copy], None, false),
            (Kind::Commit, vec![unshown], None, false),
        ] {
            let record = Record {
                kind,
                files,
                warnings: Vec::from_iter(warning),
                ..Record::default()
            };
            let skips = |count| matches!(record.to_patch_among(count), PatchOutcome::Skipped(_));
            assert_eq!((skips(1), skips(2)), (false, is_skipped), "{record:?}");
        }
    }

    #[test]
    fn a_hunk_without_context_must_be_the_whole_file() {
        for (hunks, is_refused) in [
            ("@@ -0,0 +1 @@\n+new\n", false),
            ("@@ -1 +1 @@\n-old\n+new\n", false),
            ("@@ -2 +2,2 @@\n last\n+new\n", false),
            ("@@ -1,0 +2 @@\n+new\n", true),
            ("@@ -2,0 +3 @@\n+new\n", true),
            ("@@ -2 +2 @@\n-old\n+new\n", true),
            (
                "@@ -1 +1 @@\n-old\n+new\n@@ -5 +5,2 @@\n last\n+new\n",
                true,
            ),
        ] {
            let headers = "From: Ada <ada@example.org>\nDate: 3 Jun 2024 09:00 +0200\nSubject: a";
            let mail = format!("{headers}\n\n--- a/a\n+++ b/a\n{hunks}");
            let record = parse_mail(mail.as_bytes()).unwrap().remove(0);
            assert_eq!(record.to_patch().is_err(), is_refused, "{hunks}");
            assert_eq!(record.to_guessed_patch().is_err(), is_refused, "{hunks}");
        }
    }
}
