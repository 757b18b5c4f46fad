//! Files in git's diff format, whichever tool first described them.

use std::io::Write;

use crate::{File, Status};

const REGULAR: u32 = 0o100644;

/// git tracks neither directories nor Subversion's properties.
pub fn matters_to_git(file: &File) -> bool {
    let changes = file.status != Status::Modified
        || file.binary
        || !file.hunks.is_empty()
        || file.old_mode != file.new_mode;
    changes && !file.directory
}

pub fn write_file(out: &mut Vec<u8>, file: &File) {
    // svnlook shows a copy as a whole new file, not as a change to its origin.
    if file.status == Status::Copied && file.hunks.first().is_some_and(|hunk| hunk.old_start == 0) {
        return write_file(
            out,
            &File {
                status: Status::Added,
                old_path: None,
                similarity: None,
                ..file.clone()
            },
        );
    }
    write_header(out, file, true);
    if let Some(payload) = &file.binary_patch {
        let _ = write!(out, "GIT binary patch\n{payload}");
    }
    for hunk in &file.hunks {
        let _ = writeln!(
            out,
            "{}",
            format!("{} {}", hunk.range(), hunk.heading).trim_end()
        );
        out.extend(hunk.original.as_deref().unwrap_or(hunk.text.as_bytes()));
    }
}

/// Everything above the first hunk. Writing to a `Vec` cannot fail.
pub fn write_header(out: &mut Vec<u8>, file: &File, with_blobs: bool) {
    let old_path = file.old_path.as_deref().unwrap_or(&file.path);
    let (old, new) = (quote("a/", old_path), quote("b/", &file.path));
    let _ = writeln!(out, "diff --git {old} {new}");
    let _ = match (file.status, file.old_mode, file.new_mode) {
        (Status::Added, _, mode) => writeln!(out, "new file mode {:06o}", mode.unwrap_or(REGULAR)),
        (Status::Deleted, mode, _) => {
            writeln!(out, "deleted file mode {:06o}", mode.unwrap_or(REGULAR))
        }
        (_, Some(old), Some(new)) if old != new => {
            writeln!(out, "old mode {old:06o}\nnew mode {new:06o}")
        }
        _ => Ok(()),
    };
    if let Some(percent) = file.similarity {
        let _ = writeln!(
            out,
            "{}similarity index {percent}%",
            if file.old_path.is_some() { "" } else { "dis" }
        );
    }
    if file.old_path.is_some() {
        let verb = if file.status == Status::Renamed {
            "rename"
        } else {
            "copy"
        };
        let _ = writeln!(
            out,
            "{verb} from {}\n{verb} to {}",
            quote("", old_path),
            quote("", &file.path)
        );
    }
    if let (true, Some(old), Some(new)) = (with_blobs, &file.old_blob, &file.new_blob) {
        let mode = file
            .new_mode
            .filter(|_| file.old_mode == file.new_mode)
            .map(|mode| format!(" {mode:06o}"));
        let _ = writeln!(out, "index {old}..{new}{}", mode.unwrap_or_default());
    }
    if !file.hunks.is_empty() {
        let side = |name: String, absent| match file.status == absent {
            true => "/dev/null".into(),
            false if name.contains(' ') => name + "\t",
            false => name,
        };
        let _ = writeln!(
            out,
            "--- {}\n+++ {}",
            side(old, Status::Added),
            side(new, Status::Deleted)
        );
    }
}

/// git's C-style quoting.
fn quote(prefix: &str, path: &str) -> String {
    let is_plain = |byte: u8| (b' '..=b'~').contains(&byte) && byte != b'"' && byte != b'\\';
    if path.bytes().all(is_plain) {
        return [prefix, path].concat();
    }
    let escape = |byte: u8| match byte {
        b'"' | b'\\' | b'\t' | b'\n' | b'\r' => byte.escape_ascii().to_string(),
        _ if is_plain(byte) => char::from(byte).to_string(),
        _ => format!("\\{byte:03o}"),
    };
    format!(
        "\"{prefix}{}\"",
        path.bytes().map(escape).collect::<String>()
    )
}
