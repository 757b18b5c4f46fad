//! A tree of paths whose folders are shared between its copies, so that a tag costs nothing.

use std::collections::BTreeMap;
use std::rc::Rc;

/// Deeper paths are left out, which keeps every walk of a tree within the stack.
const MAX_DEPTH: usize = 256;

/// One change of one path, numbered through the whole timeline.
pub type VersionId = usize;

#[derive(Clone, PartialEq)]
pub enum Node {
    File(VersionId),
    Folder(Tree),
}

#[derive(Clone, Default)]
pub struct Tree {
    entries: Rc<BTreeMap<Rc<str>, Node>>,
    /// No path in it has more parts.
    height: usize,
    /// How many files and folders are in it, at any depth.
    paths: usize,
    /// The position in the timeline of the commit that made it as a copy.
    copied: Option<usize>,
}

impl Node {
    pub fn file(&self) -> Option<VersionId> {
        match self {
            Node::File(version) => Some(*version),
            Node::Folder(_) => None,
        }
    }

    pub fn folder(&self) -> Option<&Tree> {
        match self {
            Node::File(_) => None,
            Node::Folder(folder) => Some(folder),
        }
    }

    /// The number of paths that it makes, with its own.
    pub fn paths(&self) -> usize {
        self.folder()
            .map_or(0, |folder| folder.paths)
            .saturating_add(1)
    }
}

impl PartialEq for Tree {
    fn eq(&self, other: &Tree) -> bool {
        Rc::ptr_eq(&self.entries, &other.entries) || self.entries == other.entries
    }
}

impl Tree {
    /// As `get`, but the empty path is the tree itself.
    pub fn at(&self, path: &str) -> Option<Node> {
        match path {
            "" => Some(Node::Folder(self.clone())),
            _ => self.get(path).cloned(),
        }
    }

    pub fn get(&self, path: &str) -> Option<&Node> {
        let mut tree = self;
        let mut rest = path;
        while let Some((name, below)) = rest.split_once('/') {
            let Node::Folder(folder) = tree.entries.get(name)? else {
                return None;
            };
            (tree, rest) = (folder, below);
        }
        tree.entries.get(rest)
    }

    /// The same as the copy that the commit at this position makes.
    pub fn copied_at(self, step: usize) -> Tree {
        Tree {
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
            let Some(Node::Folder(folder)) = tree.entries.get(name) else {
                break;
            };
            tree = folder;
        }
        copied
    }

    pub fn entries(&self) -> impl Iterator<Item = (&str, &Node)> {
        self.entries.iter().map(|(name, node)| (&**name, node))
    }

    /// Replaces what is at the path, and any file that stands in the place of a folder above it.
    pub fn put(&mut self, path: &str, node: Node) {
        let mut height = path.split('/').count();
        if let Node::Folder(folder) = &node {
            height += folder.height;
        }
        if height > MAX_DEPTH {
            self.remove(path);
        } else {
            self.put_within(path, node, height);
        }
    }

    fn put_within(&mut self, path: &str, node: Node, height: usize) {
        self.height = self.height.max(height);
        let Some((name, below)) = path.split_once('/') else {
            self.take_entry(path);
            return self.add_entry(path, node);
        };
        let mut folder = match self.take_entry(name) {
            Some(Node::Folder(folder)) => folder,
            _ => Tree::default(),
        };
        folder.put_within(below, node, height - 1);
        self.add_entry(name, Node::Folder(folder));
    }

    pub fn remove(&mut self, path: &str) {
        if self.get(path).is_none() {
            return;
        }
        let (name, below) = path.split_once('/').unzip();
        let name = name.unwrap_or(path);
        if let (Some(Node::Folder(mut folder)), Some(below)) = (self.take_entry(name), below) {
            folder.remove(below);
            self.add_entry(name, Node::Folder(folder));
        }
    }

    /// Removes the file, and as in git the folders that this leaves empty.
    pub fn prune(&mut self, mut path: &str) {
        self.remove(path);
        while let Some((folder, _)) = path.rsplit_once('/')
            && self
                .get(folder)
                .and_then(Node::folder)
                .is_some_and(|own| own.entries.is_empty())
        {
            self.remove(folder);
            path = folder;
        }
    }

    fn take_entry(&mut self, name: &str) -> Option<Node> {
        let node = Rc::make_mut(&mut self.entries).remove(name)?;
        self.paths = self.paths.saturating_sub(node.paths());
        Some(node)
    }

    fn add_entry(&mut self, name: &str, node: Node) {
        self.paths = self.paths.saturating_add(node.paths());
        Rc::make_mut(&mut self.entries).insert(name.into(), node);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    impl Tree {
        fn file(&self, path: &str) -> Option<VersionId> {
            self.get(path)?.file()
        }
    }

    #[test]
    fn a_copy_and_its_origin_change_apart() {
        let mut tree = Tree::default();
        tree.put("trunk/src/a.c", Node::File(1));
        tree.put("tags/1", tree.get("trunk").unwrap().clone());
        tree.put("trunk/src/a.c", Node::File(2));
        tree.remove("trunk/src/a.c/below");
        assert_eq!(tree.file("trunk/src/a.c"), Some(2));
        tree.remove("trunk/src");
        assert_eq!(tree.file("trunk/src/a.c"), None);
        assert_eq!(tree.file("tags/1/src/a.c"), Some(1));
        assert_eq!(tree.paths, 5);
    }

    #[test]
    fn a_folder_that_is_copied_into_itself_stops_growing() {
        let mut tree = Tree::default();
        tree.put("a/f", Node::File(1));
        for _ in 0..100_000 {
            tree.put("a/a", tree.get("a").unwrap().clone());
        }
        assert!(tree.height <= MAX_DEPTH);
        assert_eq!(tree.file("a/f"), Some(1));
    }
}
