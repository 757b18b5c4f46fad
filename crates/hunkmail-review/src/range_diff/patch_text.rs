//! A patch as the text that `git range-diff` compares. A rebase alone does not change it.
//!
//! ```text
//!  ## Metadata ##
//! Author: Ada Lind <ada@example.org>
//!
//!  ## Commit message ##
//!     lamp: turn more slowly
//!
//!  ## src/lamp.c ##
//! @@ src/lamp.c: void turn(void)
//! -period = 8;
//! +period = 12;
//! ```

use hunkmail_parse::{File, Record, Status};
use xxhash_rust::xxh3::xxh3_64;

pub(super) struct PatchText {
    pub lines: Vec<String>,
    /// One for each line.
    pub hashes: Vec<u64>,
}

impl PatchText {
    pub fn of(patch: &Record) -> PatchText {
        let mut lines = vec![
            " ## Metadata ##".into(),
            format!("Author: {}", patch.author),
            String::new(),
            " ## Commit message ##".into(),
        ];
        for line in patch.message.lines() {
            lines.push(format!("    {line}").trim_end().into());
        }
        for file in &patch.files {
            lines.push(String::new());
            push_file(&mut lines, file);
        }
        let hashes: Vec<u64> = lines.iter().map(|line| xxh3_64(line.as_bytes())).collect();
        PatchText { lines, hashes }
    }
}

fn push_file(lines: &mut Vec<String>, file: &File) {
    let path = &file.path;
    let mut name = match (file.status, &file.old_path) {
        (Status::Added, _) => format!("{path} (new)"),
        (Status::Deleted, _) => format!("{path} (deleted)"),
        (_, Some(old_path)) => format!("{old_path} => {path}"),
        _ => path.clone(),
    };
    if let (Some(old), Some(new)) = (file.old_mode, file.new_mode)
        && old != new
    {
        name += &format!(" (mode change {old:06o} => {new:06o})");
    }
    lines.push(format!(" ## {name} ##"));
    if file.binary {
        // The line must change when the content does.
        let content = file.binary_patch.as_ref().or(file.new_blob.as_ref());
        let digest = xxh3_64(content.map_or(&[], String::as_bytes));
        lines.push(format!(" Binary content {digest:016x}"));
    }
    for hunk in &file.hunks {
        lines.push(match hunk.heading.as_str() {
            "" => "@@".into(),
            heading => format!("@@ {path}: {heading}"),
        });
        lines.extend(hunk.text.split_terminator('\n').map(String::from));
    }
    if file.incomplete {
        lines.push(" (the mail does not have the whole diff)".into());
    }
}
