//! The small text files under `data/`, which a user may edit and a kill must not tear.

use std::fs;
use std::io::Write;
use std::path::Path;

use crate::disk::files;
use crate::error::{AtPath, Error, Result};

/// What `parse` makes of each line that is neither blank nor a `#` comment. A missing file has
/// none. `expected` says what a line should be, for the error.
pub fn read_lines<T>(
    path: &Path,
    expected: &'static str,
    parse: impl Fn(&str) -> Option<T>,
) -> Result<Vec<T>> {
    let text = files::text_of(path).at(path)?;
    let mut parsed = Vec::new();
    for (number, line) in (1..).zip(text.trim_start_matches('\u{feff}').lines()) {
        let line = line.trim();
        if line.is_empty() || line.starts_with('#') {
            continue;
        }
        parsed.push(parse(line).ok_or_else(|| Error::BadLine {
            path: path.into(),
            number,
            expected,
        })?);
    }
    Ok(parsed)
}

/// Replaces the file in one step that survives a power cut. It needs no lock.
pub fn write(path: &Path, text: &str) -> Result<()> {
    if let Some(folder) = path.parent() {
        fs::create_dir_all(folder).at(folder)?;
        files::remove_abandoned(folder);
    }
    files::replace(path, text.as_bytes()).at(path)
}

/// Adds lines to the file. Several commands may do so at once: they take turns.
pub fn append(path: &Path, lines: &str) -> Result<()> {
    let folder = path.parent().unwrap_or(path);
    fs::create_dir_all(folder).at(folder)?;
    let mut file = fs::File::options()
        .create(true)
        .append(true)
        .open(path)
        .at(path)?;
    hunkmail_platform::hold(&file).at(path)?;
    let text = files::text_of(path).at(path)?;
    // An editor may have saved it without a last line break.
    let gap = if text.is_empty() || text.ends_with('\n') {
        ""
    } else {
        "\n"
    };
    file.write_all(format!("{gap}{lines}").as_bytes())
        .at(path)?;
    file.sync_all().at(path)?;
    files::sync_folder(folder).at(folder)
}
