//! Decides whether a record can become a patch. One that applies but leaves out part of the
//! change would be a silent wrong answer, so any doubt is a refusal.

use crate::error::Refusal;
use crate::record::{File, Kind, Record, Status, Warning};

impl Record {
    /// Whether there is a change that git would track, even one that [`Record::to_patch`] refuses.
    ///
    /// False for a plain mail, and for a commit that touches only directories and properties.
    pub fn has_change_for_git(&self) -> bool {
        if self.kind == Kind::Mail {
            return false;
        }
        let is_or_hides_change = |file| matters_to_git(file) || obstacle(file).is_some();
        self.files.iter().any(is_or_hides_change) || !self.warnings.is_empty()
    }
}

/// The files that a patch must show.
pub fn exportable_files(record: &Record) -> Result<Vec<&File>, Refusal> {
    if record.kind == Kind::Mail {
        return Err(Refusal::new("it is a mail with no change of its own"));
    }
    for warning in &record.warnings {
        if let Warning::SharedDiff | Warning::Truncated | Warning::StrayDiffLines = warning {
            return Err(Refusal::new(format!("incomplete: {warning}")));
        }
    }
    let mut files = Vec::new();
    for file in &record.files {
        if let Some(reason) = obstacle(file)
            && !is_deleted_file_by_file(file, &record.files)
        {
            return Err(Refusal::new(format!("{}: {reason}", file.path)));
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

/// git tracks neither directories nor Subversion's properties.
fn matters_to_git(file: &File) -> bool {
    let changes = file.status != Status::Modified
        || file.binary
        || !file.hunks.is_empty()
        || file.old_mode != file.new_mode;
    changes && !file.directory
}

fn obstacle(file: &File) -> Option<&'static str> {
    if file.reconstructed {
        Some("the diff was reconstructed")
    } else if file.incomplete {
        Some("the diff is incomplete")
    } else if file.combined {
        Some("a merge's combined diff does not apply")
    } else if file.binary && file.binary_patch.is_none() {
        Some("the mail leaves out the binary content")
    } else if file.directory && matches!(file.status, Status::Copied | Status::Deleted) {
        Some("the mail does not list the directory's files")
    } else {
        None
    }
}

/// Whether `entry` is a deleted directory, and the mail goes on to show the files in it.
fn is_deleted_file_by_file(entry: &File, files: &[File]) -> bool {
    let lies_inside = |file: &File| match file.path.strip_prefix(&entry.path) {
        Some(rest) => rest.starts_with('/'),
        None => false,
    };
    entry.directory && entry.status == Status::Deleted && files.iter().any(lies_inside)
}
