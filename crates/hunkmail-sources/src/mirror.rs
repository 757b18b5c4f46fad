//! The hidden files that `fetch` leaves beside the mail that it downloads.

use std::fs;
use std::path::Path;

/// The state of a mirror. A folder that has this file is one.
pub const STATE_FILE: &str = ".mirror.json";
/// The address of the list that all mail in the folder came through.
pub const LIST_FILE: &str = ".list";

/// Whether `fetch` fills this folder.
pub fn is_mirror(folder: &Path) -> bool {
    folder.join(STATE_FILE).exists()
}

/// The list that the mirror of this file names.
pub(crate) fn list_beside(file: &Path) -> Option<String> {
    let address = fs::read_to_string(file.with_file_name(LIST_FILE)).ok()?;
    is_mirror(file.parent()?).then(|| address.trim().into())
}
