//! Writes files in git's diff format, whichever tool first described them.

use std::fmt::Arguments;
use std::io::Write;

use crate::record::{File, Record, Status};

const REGULAR_FILE: u32 = 0o100644;

/// Whether a header has its `index` line.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum BlobIds {
    Write,
    Omit,
}

impl Record {
    /// The changed files as one diff in git's format. Unlike [`Record::to_patch`], it refuses nothing.
    pub fn to_diff(&self) -> Vec<u8> {
        let mut diff = Vec::new();
        for file in &self.files {
            write_file(&mut diff, file);
        }
        diff
    }
}

pub fn write_file(out: &mut Vec<u8>, file: &File) {
    // svnlook shows a copy as a whole new file, `@@ -0,0 +1,9 @@`, not as a change to its origin.
    let starts_empty = file.hunks.first().is_some_and(|hunk| hunk.old_start == 0);
    if file.status == Status::Copied && starts_empty {
        let added = File {
            status: Status::Added,
            old_path: None,
            similarity: None,
            ..file.clone()
        };
        write_header(out, &added, BlobIds::Write);
    } else {
        write_header(out, file, BlobIds::Write);
    }
    if let Some(payload) = &file.binary_patch {
        out.extend(b"GIT binary patch\n");
        out.extend(payload.as_bytes());
    }
    for hunk in &file.hunks {
        let opening = format!("{} {}", hunk.range(), hunk.heading);
        write_line(out, format_args!("{}", opening.trim_end()));
        out.extend(hunk.mailed_bytes());
    }
}

/// Everything above the first hunk.
pub fn write_header(out: &mut Vec<u8>, file: &File, blob_ids: BlobIds) {
    let old_name = quote("a/", file.old_path.as_deref().unwrap_or(&file.path));
    let new_name = quote("b/", &file.path);
    write_line(out, format_args!("diff --git {old_name} {new_name}"));
    write_modes(out, file);
    write_origin(out, file);
    if blob_ids == BlobIds::Write {
        write_blob_ids(out, file);
    }
    if file.hunks.is_empty() {
        return;
    }
    match file.status {
        Status::Added => write_side(out, "---", "/dev/null"),
        _ => write_side(out, "---", &old_name),
    }
    match file.status {
        Status::Deleted => write_side(out, "+++", "/dev/null"),
        _ => write_side(out, "+++", &new_name),
    }
}

fn write_modes(out: &mut Vec<u8>, file: &File) {
    if file.status == Status::Added {
        let mode = file.new_mode.unwrap_or(REGULAR_FILE);
        write_line(out, format_args!("new file mode {mode:06o}"));
    } else if file.status == Status::Deleted {
        let mode = file.old_mode.unwrap_or(REGULAR_FILE);
        write_line(out, format_args!("deleted file mode {mode:06o}"));
    } else if let (Some(old), Some(new)) = (file.old_mode, file.new_mode)
        && old != new
    {
        write_line(out, format_args!("old mode {old:06o}"));
        write_line(out, format_args!("new mode {new:06o}"));
    }
}

/// Where a renamed or copied file came from, or how much of a rewritten one changed.
fn write_origin(out: &mut Vec<u8>, file: &File) {
    let Some(old_path) = &file.old_path else {
        if let Some(percent) = file.similarity {
            write_line(out, format_args!("dissimilarity index {percent}%"));
        }
        return;
    };
    if let Some(percent) = file.similarity {
        write_line(out, format_args!("similarity index {percent}%"));
    }
    let verb = match file.status {
        Status::Renamed => "rename",
        _ => "copy",
    };
    write_line(out, format_args!("{verb} from {}", quote("", old_path)));
    write_line(out, format_args!("{verb} to {}", quote("", &file.path)));
}

fn write_blob_ids(out: &mut Vec<u8>, file: &File) {
    let (Some(old), Some(new)) = (&file.old_blob, &file.new_blob) else {
        return;
    };
    match file.new_mode {
        Some(mode) if file.old_mode == Some(mode) => {
            write_line(out, format_args!("index {old}..{new} {mode:06o}"));
        }
        _ => write_line(out, format_args!("index {old}..{new}")),
    }
}

/// git ends a name that has a space with a tab, so that `patch` can tell where it stops.
fn write_side(out: &mut Vec<u8>, marker: &str, name: &str) {
    let end = if name.contains(' ') { "\t" } else { "" };
    write_line(out, format_args!("{marker} {name}{end}"));
}

fn write_line(out: &mut Vec<u8>, line: Arguments) {
    // Writing to a `Vec` cannot fail.
    let _ = writeln!(out, "{line}");
}

/// git's C-style quoting.
fn quote(prefix: &str, path: &str) -> String {
    if path.bytes().all(is_plain) {
        return [prefix, path].concat();
    }
    let escaped: String = path.bytes().map(escape).collect();
    format!("\"{prefix}{escaped}\"")
}

fn is_plain(byte: u8) -> bool {
    matches!(byte, b' '..=b'~') && byte != b'"' && byte != b'\\'
}

fn escape(byte: u8) -> String {
    match byte {
        b'"' | b'\\' | b'\t' | b'\n' | b'\r' => byte.escape_ascii().to_string(),
        _ if is_plain(byte) => char::from(byte).to_string(),
        _ => format!("\\{byte:03o}"),
    }
}
