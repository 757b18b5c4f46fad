//! The hits that a named search has shown, so that its next run shows only the others.
//!
//! They are kept by id, under `data/`. A row's number would not outlive the index, and a date
//! would hide an old mail that arrives late.

use std::fmt::Write;
use std::path::{Path, PathBuf};

use hunkmail_index::text_file;
use hunkmail_parse::Id;
use hunkmail_platform::can_name_file;
use rustc_hash::FxHashSet;
use xxhash_rust::xxh3::xxh3_64;

use crate::error::Result;
use crate::index::Index;

const HEADING: &str = "# The ids that `search --unseen` has shown under this name.\n";
const MAX_NAME_BYTES: usize = 100;

/// The name of a search, which is safe as a file's name.
#[derive(Clone, Debug)]
pub struct SearchName(String);

impl std::str::FromStr for SearchName {
    type Err = String;

    fn from_str(name: &str) -> Result<SearchName, String> {
        let is_plain = |letter: char| letter.is_alphanumeric() || "-_.".contains(letter);
        if !name.starts_with(char::is_alphanumeric) || !name.chars().all(is_plain) {
            return Err("use letters and digits, with - _ or . after the first".into());
        }
        if name.len() > MAX_NAME_BYTES {
            return Err(format!("it is longer than {MAX_NAME_BYTES} bytes"));
        }
        Ok(SearchName(name.into()))
    }
}

impl SearchName {
    /// macOS and Windows take `Daily` and `daily` for one file, and one search would then hide the
    /// other's hits. So a hash goes before any name that a file system may not keep as it is.
    fn file_in(&self, folder: &Path) -> PathBuf {
        let name = &self.0;
        let is_kept = name.is_ascii() && *name == name.to_lowercase() && can_name_file(name);
        // An earlier release wrote no hash. Only a listing tells that name from one in other case.
        let mut entries = folder.read_dir().into_iter().flatten().flatten();
        if is_kept || entries.any(|entry| entry.file_name() == name.as_str()) {
            return folder.join(name);
        }
        folder.join(format!("{:016x}+{name}", xxh3_64(name.as_bytes())))
    }
}

/// What one named search has shown.
pub struct Seen {
    path: PathBuf,
    ids: FxHashSet<Id>,
}

impl Seen {
    /// What the search has shown from this index's archive.
    pub fn load(index: &Index, name: &SearchName) -> Result<Seen> {
        let path = name.file_in(&index.archive().seen_folder());
        let parse = |line: &str| line.parse::<Id>().ok();
        let mut ids = text_file::read_lines(&path, "an id", parse)?;
        ids.extend(index.engine().successors(&ids)?);
        let ids = FxHashSet::from_iter(ids);
        Ok(Seen { path, ids })
    }

    /// With the ids that those records have now.
    pub fn ids(&self) -> &FxHashSet<Id> {
        &self.ids
    }

    /// Saves in one step. If two runs do so at once, some hits are shown again, and none is lost.
    pub fn save_with(self, shown: &[Id]) -> Result<()> {
        if shown.is_empty() {
            return Ok(());
        }
        let mut ids = Vec::from_iter(self.ids);
        ids.extend(shown);
        ids.sort_unstable();
        let mut text = String::from(HEADING);
        for id in ids {
            let _ = writeln!(text, "{id}");
        }
        Ok(text_file::write(&self.path, &text)?)
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::SearchName;

    #[test]
    fn names_that_differ_in_case_get_files_that_differ_in_more() {
        let folder = tempfile::tempdir().unwrap();
        let file_of = |name: &str| SearchName(name.into()).file_in(folder.path());
        let names = ["daily", "Daily", "DAILY", "tårn", "tÅrn"];
        let folded = names.map(|name| file_of(name).to_string_lossy().to_lowercase());
        assert_eq!(HashSet::from(folded).len(), names.len());
        assert_eq!(file_of("daily"), folder.path().join("daily"));

        let earlier = folder.path().join("Weekly");
        std::fs::write(&earlier, "").unwrap();
        assert_eq!(file_of("Weekly"), earlier);
        assert_ne!(file_of("WEEKLY"), folder.path().join("WEEKLY"));
    }
}
