//! Ids that records once had.
//!
//! An id hashes what the parser saw, so reading a mail better can change it. Each such change is
//! a line `OLD NEW` in a file under `data/`, where it outlives every index.

use std::collections::HashMap;
use std::fmt::Write;
use std::path::{Path, PathBuf};

use hunkmail_engine::Alias;
use hunkmail_parse::Id;
use rustc_hash::FxHashSet;

use super::text_file;
use crate::disk::files;
use crate::error::{AtPath, Result};

pub const ALIASES_FILE: &str = "id-aliases.txt";
const HEADING: &str =
    "# Ids that hunkmail gave out earlier, each with the id that took its place.\n";

#[derive(Clone)]
pub struct Aliases {
    path: PathBuf,
}

impl Aliases {
    pub fn in_folder(data: &Path) -> Aliases {
        Aliases {
            path: data.join(ALIASES_FILE),
        }
    }

    /// The ids that took the places of these, then those that took theirs, and so on.
    pub fn successors(&self, ids: &[Id]) -> Result<Vec<Id>> {
        let mut replacements: HashMap<Id, Vec<Id>> = HashMap::new();
        for alias in self.all()? {
            replacements.entry(alias.old).or_default().push(alias.new);
        }
        let mut found = ids.to_vec();
        let mut followed = 0;
        while let Some(id) = found.get(followed) {
            found.extend(replacements.remove(id).unwrap_or_default());
            followed += 1;
        }
        Ok(found.split_off(ids.len()))
    }

    pub fn all(&self) -> Result<Vec<Alias>> {
        text_file::read_lines(&self.path, "two ids", parse_line)
    }

    /// Keeps these too, durably. Only the archive's writer may call it.
    pub fn add(&self, aliases: &[Alias]) -> Result<()> {
        if aliases.is_empty() {
            return Ok(());
        }
        let mut text = files::text_of(&self.path).at(&self.path)?;
        let mut known: FxHashSet<_> = self.all()?.into_iter().collect();
        if text.is_empty() {
            text.push_str(HEADING);
        } else if !text.ends_with('\n') {
            text.push('\n');
        }
        for alias in aliases {
            if known.insert(*alias) {
                let _ = writeln!(text, "{} {}", alias.old, alias.new);
            }
        }
        text_file::write(&self.path, &text)
    }
}

fn parse_line(line: &str) -> Option<Alias> {
    let (old, new) = line.split_once(char::is_whitespace)?;
    Some(Alias {
        old: old.parse().ok()?,
        new: new.trim().parse().ok()?,
    })
}

#[cfg(test)]
mod tests {
    use super::{ALIASES_FILE, Alias, Aliases, Id};

    #[test]
    fn chains_and_circles_are_followed_in_a_file_saved_on_windows() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join(ALIASES_FILE);
        std::fs::write(&path, "\u{feff}# ids\r\n\r\n0A\t0b\r\n0c 0a").unwrap();
        let aliases = Aliases::in_folder(folder.path());
        let (old, new) = (Id(11), Id(12));
        aliases.add(&[Alias { old, new }; 2]).unwrap();
        assert_eq!(aliases.successors(&[Id(10)]).unwrap(), [11, 12, 10].map(Id));
        assert_eq!(aliases.successors(&[Id(13)]).unwrap(), []);

        std::fs::write(&path, "0a 0b\n0c\n").unwrap();
        let error = aliases.successors(&[Id(10)]).unwrap_err().to_string();
        assert!(error.ends_with("line 2 is not two ids"), "{error}");
    }
}
