//! Picks the folders and files that are worth offering as filters.
//!
//! A folder that has a large part of the changes narrows little, so what it holds is offered in its
//! place. Choosing a folder therefore leads to its contents.

use std::cmp::Reverse;
use std::collections::HashMap;

use super::periods::NamedCount;

/// A folder is opened if it has more than one in so many of the changes.
const OPENED_FROM_ONE_IN: u64 = 4;

/// The busiest first, a folder with its final slash. None lies in another.
pub fn busiest(by_path: &[NamedCount], most: usize) -> Vec<&str> {
    let mut changes_in: HashMap<&str, u64> = HashMap::new();
    let mut all_changes = 0;
    for count in by_path {
        all_changes += count.records;
        for folder in folders_above(&count.name) {
            *changes_in.entry(folder).or_default() += count.records;
        }
    }
    let is_closed = |folder: &&str| changes_in[folder] * OPENED_FROM_ONE_IN <= all_changes;
    let mut offered: HashMap<&str, u64> = HashMap::new();
    for count in by_path {
        let name = folders_above(&count.name).find(is_closed);
        *offered.entry(name.unwrap_or(&count.name)).or_default() += count.records;
    }
    let mut names: Vec<&str> = offered.keys().copied().collect();
    names.retain(|name| !name.trim_matches('/').is_empty());
    names.sort_by_cached_key(|name| (Reverse(offered[name]), *name));
    names.truncate(most);
    names
}

/// From the root down.
fn folders_above(path: &str) -> impl Iterator<Item = &str> {
    path.match_indices('/').map(|(at, _)| &path[..=at])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_folder_with_most_of_the_changes_is_opened() {
        let count = |(name, records): (&str, u64)| NamedCount {
            name: name.into(),
            records,
        };
        let by_path = [
            ("src/lamp.c", 9),
            ("src/horn/a.c", 2),
            ("src/horn/b.c", 2),
            ("docs/a", 1),
            ("docs/b", 1),
            ("README", 1),
        ]
        .map(count);
        assert_eq!(busiest(&by_path, 3), ["src/lamp.c", "src/horn/", "docs/"]);
    }
}
