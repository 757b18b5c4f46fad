//! Walks a timeline, and keeps each line's tree: which version of a file stands at which path.

use std::collections::HashMap;

use hunkmail_parse::{File, Status};

use crate::system::System;
use crate::timeline::{Commit, LineNumber, Step, Timeline};
use crate::tree::{Node, Tree, VersionId};

pub struct Trees<'t> {
    timeline: &'t Timeline,
    of_lines: Vec<Tree>,
    next_version: VersionId,
    /// What later commits will take from the tree after a step. Only that is kept.
    orders: HashMap<Step, Vec<Order<'t>>>,
    /// What was kept for a copy, by the copy's version.
    origins: HashMap<VersionId, Node>,
}

enum Order<'t> {
    Copy { version: VersionId, path: &'t str },
    Fork(LineNumber),
}

/// What one change did to the tree.
#[derive(Clone, Copy)]
pub enum Effect {
    /// It made or deleted a file, starting from this version if the tree had one.
    OnFile(Option<VersionId>),
    /// It made, copied or deleted a folder.
    OnFolder,
    /// It changed only properties.
    Nothing,
}

impl<'t> Trees<'t> {
    pub fn new(timeline: &'t Timeline) -> Trees<'t> {
        let mut orders: HashMap<Step, Vec<Order>> = HashMap::new();
        for (number, line) in timeline.lines.iter().enumerate() {
            if let Some(parent) = timeline.commits[line.steps[0]].parent {
                orders.entry(parent).or_default().push(Order::Fork(number));
            }
        }
        let mut version = 0;
        for (step, commit) in timeline.commits.iter().enumerate() {
            for file in commit.files() {
                if let Some(path) = &file.old_path
                    && let Some(source) = source_of(timeline, step, file)
                {
                    let order = Order::Copy { version, path };
                    orders.entry(source).or_default().push(order);
                }
                version += 1;
            }
        }
        Trees {
            timeline,
            of_lines: vec![Tree::default(); timeline.lines.len()],
            next_version: 0,
            orders,
            origins: HashMap::new(),
        }
    }

    /// The line's tree after its latest commit so far.
    pub fn of_line(&self, line: LineNumber) -> &Tree {
        &self.of_lines[line]
    }

    /// Carries out the commit, and says what each of its changes did. Steps must come in order.
    pub fn advance(&mut self, step: Step) -> Vec<Effect> {
        let commit = &self.timeline.commits[step];
        let tree = &mut self.of_lines[commit.line];
        // git renames all files at once, so another may take the old name.
        for file in commit.files() {
            if let (Status::Renamed, Some(old_path)) = (file.status, &file.old_path) {
                tree.remove(old_path);
            }
        }
        let mut effects = Vec::with_capacity(commit.changes.len());
        for file in commit.files() {
            let version = self.next_version;
            self.next_version += 1;
            if is_on_other_branch(commit, file) {
                effects.push(Effect::OnFile(None));
            } else if commit.system == System::Cvs && file.directory {
                // CVS announces a folder whenever someone adds it, even if it is there.
                effects.push(Effect::Nothing);
            } else {
                let origin = match self.origins.remove(&version) {
                    Some(Node::Folder(folder)) => Some(Node::Folder(folder.copied_at(step))),
                    other => other,
                };
                effects.push(change(tree, file, version, origin));
            }
        }

        for order in self.orders.remove(&step).unwrap_or_default() {
            let tree = &self.of_lines[commit.line];
            match order {
                Order::Fork(line) => self.of_lines[line] = tree.clone(),
                Order::Copy { version, path } => {
                    if let Some(node) = tree.get(path) {
                        self.origins.insert(version, node.clone());
                    }
                }
            }
        }
        effects
    }
}

/// The commit from whose tree a file or folder is copied.
pub fn source_of(timeline: &Timeline, step: Step, file: &File) -> Option<Step> {
    match file.from_revision {
        Some(number) => timeline.at_revision(number, step),
        None => timeline.commits[step].parent,
    }
}

/// A CVS commit on several branches names none, but only the trunk's revisions are like `1.7`.
pub fn is_on_other_branch(commit: &Commit, file: &File) -> bool {
    let is_branch_revision = |revision: &String| revision.matches('.').count() > 1;
    commit.system == System::Cvs
        && commit.record().branch.is_none()
        && file.new_revision.as_ref().is_some_and(is_branch_revision)
}

/// Whether the mail says that the content stayed as it was.
pub fn keeps_content(file: &File) -> bool {
    file.added + file.removed == 0 && !file.incomplete && !file.binary
}

fn change(tree: &mut Tree, file: &File, version: VersionId, origin: Option<Node>) -> Effect {
    let path = &file.path;
    let start = match file.status {
        Status::Copied | Status::Renamed => origin,
        Status::Added => None,
        _ => tree.get(path).cloned(),
    };
    let is_folder = match start {
        Some(Node::Folder(_)) => file.added == 0,
        Some(Node::File(_)) => false,
        None => file.directory,
    };
    let before = match start {
        Some(Node::File(before)) => Some(before),
        _ => None,
    };
    let keeps_mode = file.new_mode.is_none() || before.is_none();
    if file.status == Status::Modified && (is_folder || (keeps_content(file) && keeps_mode)) {
        return Effect::Nothing;
    }

    match start {
        _ if file.status == Status::Deleted => tree.remove(path),
        _ if !is_folder => tree.put(path, Node::File(version)),
        Some(folder) => tree.put(path, folder),
        // A new folder is empty, even where it replaces another.
        None => tree.remove(path),
    }
    if is_folder {
        Effect::OnFolder
    } else {
        Effect::OnFile(before)
    }
}
