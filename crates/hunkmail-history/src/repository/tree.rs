//! A tree of paths whose folders are shared between its copies, so that a tag costs nothing.

use std::collections::BTreeMap;
use std::rc::Rc;

/// Deeper paths are left out, which keeps every walk of a tree within the stack.
const MAX_DEPTH: usize = 256;

/// One change of one path, numbered through the whole timeline.
pub type VersionId = usize;

#[derive(Clone)]
pub enum Node {
    File(VersionId),
    Folder(Tree),
}

#[derive(Clone, Default)]
pub struct Tree {
    entries: Rc<BTreeMap<Rc<str>, Node>>,
    /// No path in it has more parts.
    height: usize,
}

impl Tree {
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
        let entries = Rc::make_mut(&mut self.entries);
        let Some((name, below)) = path.split_once('/') else {
            entries.insert(path.into(), node);
            return;
        };
        if let Some(Node::Folder(folder)) = entries.get_mut(name) {
            folder.put_within(below, node, height - 1);
        } else {
            let mut folder = Tree::default();
            folder.put_within(below, node, height - 1);
            entries.insert(name.into(), Node::Folder(folder));
        }
    }

    pub fn remove(&mut self, path: &str) {
        if self.get(path).is_none() {
            return;
        }
        let entries = Rc::make_mut(&mut self.entries);
        let Some((name, below)) = path.split_once('/') else {
            entries.remove(path);
            return;
        };
        if let Some(Node::Folder(folder)) = entries.get_mut(name) {
            folder.remove(below);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    impl Tree {
        fn file(&self, path: &str) -> Option<VersionId> {
            match self.get(path)? {
                Node::File(version) => Some(*version),
                Node::Folder(_) => None,
            }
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
