//! A page that ends before its foot. Its last line may be half a number or half a path, and no
//! counts show that the text of a new CVS file is short.

use crate::record::{Record, Warning};

/// Takes the last line off the text, unless it is the only one or holds a whole flattened diff.
pub fn take_last_line(text: &mut String) -> String {
    let Some(start) = text.trim_end().rfind('\n') else {
        return String::new();
    };
    if is_flat_diff(&text[start..]) || text[start..].starts_with("\n@@ -") {
        return String::new();
    }
    text.split_off(start + 1).trim_end().into()
}

pub fn is_flat_diff(line: &str) -> bool {
    line.contains(" @@ -") || line.contains(" index ")
}

pub fn flag(record: &mut Record, last_line: &str) {
    record.warn(Warning::CutPage);
    record.add_note(last_line);
    // The cut is in the last file that has lines, or before those of a later one.
    let last_shown = record.files.iter().rposition(|file| !file.hunks.is_empty());
    for file in &mut record.files[last_shown.unwrap_or(0)..] {
        file.incomplete |= !file.directory;
    }
}
