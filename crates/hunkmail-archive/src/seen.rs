//! The hits that a named search has shown, so that its next run shows only the others.
//!
//! They are kept by id, under `data/`. A row's number would not outlive the index, and a date
//! would hide an old mail that arrives late.

use std::fmt::Write;
use std::path::PathBuf;

use hunkmail_index::text_file;
use hunkmail_parse::Id;
use rustc_hash::FxHashSet;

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

/// What one named search has shown.
pub struct Seen {
    path: PathBuf,
    ids: FxHashSet<Id>,
}

impl Seen {
    /// What the search has shown from this index's archive.
    pub fn load(index: &Index, name: &SearchName) -> Result<Seen> {
        let path = index.archive().seen_folder().join(&name.0);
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
