//! A tree of paths whose folders are shared between its copies, so that a tag costs nothing.

use std::collections::BTreeMap;
use std::rc::Rc;

/// Deeper paths are left out, which keeps every walk of a tree within the stack.
const MAX_DEPTH: usize = 256;

/// One change of one path, numbered through the whole timeline.
pub type VersionId = usize;

#[derive(Clone, PartialEq)]
pub enum TreeEntry {
    File(VersionId),
    Folder(FileTree),
}

#[derive(Clone, Default)]
pub struct FileTree {
    entries: Rc<BTreeMap<Rc<str>, TreeEntry>>,
    /// No path in it has more parts.
    height: usize,
    /// How many files and folders are in it, at any depth.
    paths: usize,
    /// The position in the timeline of the commit that made it as a copy.
    copied: Option<usize>,
}

impl TreeEntry {
    pub fn file(&self) -> Option<VersionId> {
        match self {
            TreeEntry::File(version) => Some(*version),
            TreeEntry::Folder(_) => None,
        }
    }

    pub fn folder(&self) -> Option<&FileTree> {
        match self {
            TreeEntry::File(_) => None,
            TreeEntry::Folder(folder) => Some(folder),
        }
    }

    /// The number of paths that it makes, with its own.
    pub fn paths(&self) -> usize {
        self.folder()
            .map_or(0, |folder| folder.paths)
            .saturating_add(1)
    }
}

impl PartialEq for FileTree {
    fn eq(&self, other: &FileTree) -> bool {
        Rc::ptr_eq(&self.entries, &other.entries) || self.entries == other.entries
    }
}

impl FileTree {
    /// As `get`, but the empty path is the tree itself.
    pub fn at(&self, path: &str) -> Option<TreeEntry> {
        match path {
            "" => Some(TreeEntry::Folder(self.clone())),
            _ => self.get(path).cloned(),
        }
    }

    pub fn get(&self, path: &str) -> Option<&TreeEntry> {
        let mut tree = self;
        let mut rest = path;
        while let Some((name, below)) = rest.split_once('/') {
            let TreeEntry::Folder(folder) = tree.entries.get(name)? else {
                return None;
            };
            (tree, rest) = (folder, below);
        }
        tree.entries.get(rest)
    }

    /// The same as the copy that the commit at this position makes.
    pub fn copied_at(self, step: usize) -> FileTree {
        FileTree {
            copied: Some(step),
            ..self
        }
    }

    /// The latest commit that made this folder as a copy.
    pub fn copied(&self) -> Option<usize> {
        self.copied
    }

    /// The latest commit that made one of the folders above the path as a copy.
    pub fn copied_above(&self, path: &str) -> Option<usize> {
        let mut tree = self;
        let mut copied = None;
        for name in path.split('/') {
            copied = copied.max(tree.copied);
            let Some(TreeEntry::Folder(folder)) = tree.entries.get(name) else {
                break;
            };
            tree = folder;
        }
        copied
    }

    pub fn entries(&self) -> impl Iterator<Item = (&str, &TreeEntry)> {
        self.entries.iter().map(|(name, entry)| (&**name, entry))
    }

    /// Replaces what is at the path, and any file that stands in the place of a folder above it.
    pub fn put(&mut self, path: &str, entry: TreeEntry) {
        let mut height = path.split('/').count();
        if let TreeEntry::Folder(folder) = &entry {
            height += folder.height;
        }
        if height > MAX_DEPTH {
            self.remove(path);
        } else {
            self.put_within(path, entry, height);
        }
    }

    fn put_within(&mut self, path: &str, entry: TreeEntry, height: usize) {
        self.height = self.height.max(height);
        let (name, below) = path.split_once('/').unzip();
        let name = name.unwrap_or(path);
        let entries = Rc::make_mut(&mut self.entries);
        let old = entries.get_mut(name);
        self.paths = self
            .paths
            .saturating_sub(old.as_deref().map_or(0, TreeEntry::paths));
        let slot = match old {
            Some(old) => old,
            None => entries.entry(name.into()).or_insert(TreeEntry::File(0)),
        };
        match (below, &mut *slot) {
            (None, _) => *slot = entry,
            (Some(below), TreeEntry::Folder(folder)) => folder.put_within(below, entry, height - 1),
            (Some(below), TreeEntry::File(_)) => {
                let mut folder = FileTree::default();
                folder.put_within(below, entry, height - 1);
                *slot = TreeEntry::Folder(folder);
            }
        }
        self.paths = self.paths.saturating_add(slot.paths());
    }

    pub fn remove(&mut self, path: &str) {
        if self.get(path).is_none() {
            return;
        }
        let (name, below) = path.split_once('/').unzip();
        let name = name.unwrap_or(path);
        let entries = Rc::make_mut(&mut self.entries);
        self.paths = self.paths.saturating_sub(entries[name].paths());
        if let (Some(TreeEntry::Folder(folder)), Some(below)) = (entries.get_mut(name), below) {
            folder.remove(below);
            self.paths = self.paths.saturating_add(entries[name].paths());
        } else {
            entries.remove(name);
        }
    }

    /// Removes the file, and as in git the folders that this leaves empty.
    pub fn prune(&mut self, mut path: &str) {
        self.remove(path);
        while let Some((folder, _)) = path.rsplit_once('/')
            && self
                .get(folder)
                .and_then(TreeEntry::folder)
                .is_some_and(|own| own.entries.is_empty())
        {
            self.remove(folder);
            path = folder;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    impl FileTree {
        fn file(&self, path: &str) -> Option<VersionId> {
            self.get(path)?.file()
        }
    }

    #[test]
    fn a_copy_and_its_origin_change_apart() {
        let mut tree = FileTree::default();
        tree.put("trunk/src/a.c", TreeEntry::File(1));
        tree.put("tags/1", tree.get("trunk").unwrap().clone());
        tree.put("trunk/src/a.c", TreeEntry::File(2));
        tree.remove("trunk/src/a.c/below");
        assert_eq!(tree.file("trunk/src/a.c"), Some(2));
        tree.remove("trunk/src");
        assert_eq!(tree.file("trunk/src/a.c"), None);
        assert_eq!(tree.file("tags/1/src/a.c"), Some(1));
        assert_eq!(tree.paths, 5);
    }

    #[test]
    fn a_folder_that_is_copied_into_itself_stops_growing() {
        let mut tree = FileTree::default();
        tree.put("a/f", TreeEntry::File(1));
        for _ in 0..100_000 {
            tree.put("a/a", tree.get("a").unwrap().clone());
        }
        assert!(tree.height <= MAX_DEPTH);
        assert_eq!(tree.file("a/f"), Some(1));
    }
}
