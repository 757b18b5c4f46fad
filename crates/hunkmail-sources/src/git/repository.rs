//! A project's git repository: which commits it has, what changed since an earlier reading, and
//! the files at a commit.

use std::collections::HashSet;
use std::io;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use hunkmail_deadline::Deadline;

use super::blame::{self, LineOrigin};
use super::branches::{self, BranchTip};
use super::changes::GitChanges;
use super::commits::{self, RawCommit};
use super::runner::{Blob, BorrowedObjects, GitDir};
use crate::error::{Cause, Error};
use crate::raw_mail::Sink;

/// A bare repository or a `.git` folder. Commits are named by their hashes.
#[derive(Clone, Debug)]
pub struct GitRepository {
    path: PathBuf,
    git: GitDir,
    /// Which of its commits are read.
    pub selection: CommitSelection,
}

/// Which commits of a repository are read. By default, all of its main branch.
#[derive(Clone, Debug, Default)]
pub struct CommitSelection {
    /// Names or globs. A commit belongs to the first branch that has it.
    pub branches: Vec<String>,
    /// The earliest commit date, in seconds since 1970.
    pub since: Option<i64>,
}

impl GitRepository {
    /// The repository at this path, if there is one. It may as well be a public-inbox.
    pub fn open(path: &Path) -> Option<GitRepository> {
        Some(GitRepository {
            path: path.into(),
            git: GitDir::open_linked(path)?,
            selection: CommitSelection::default(),
        })
    }

    /// From this moment on, git is killed and its answers mean nothing. The caller must look at
    /// the deadline afterwards, and throw a late answer away.
    pub fn give_up_at(&mut self, deadline: &Deadline) {
        self.git.deadline = deadline.clone();
    }

    /// The path that was opened.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The project of its commits.
    pub fn name(&self) -> String {
        GitRepository::name_at(&self.path)
    }

    /// The `lamp` of `lamp/.git` and of `lamp.git`.
    pub fn name_at(path: &Path) -> String {
        let path = std::path::absolute(path).unwrap_or(path.into());
        let folder = path.iter().rfind(|name| *name != ".git");
        let name = folder.unwrap_or_default().to_string_lossy();
        name.strip_suffix(".git").unwrap_or(&name).into()
    }

    /// The selected branches, in order. A repository without commits has none.
    pub fn tips(&self) -> Result<Vec<BranchTip>, Error> {
        let tips = match &self.selection.branches[..] {
            [] => branches::main(&self.git).map(Vec::from_iter),
            names => branches::named(&self.git, names),
        };
        tips.map_err(|cause| Error::in_file(&self.path, cause))
    }

    /// The commit that a hash, tag or branch names, if a selected branch has it. The name may come
    /// from a visitor, who must see no other branch.
    pub fn resolve(&self, name: &str) -> Result<Option<String>, Error> {
        let tips = self.tips()?;
        if let Some(tip) = tips.iter().find(|tip| tip.name == name) {
            return Ok(Some(tip.commit.clone()));
        }
        // git's own syntax can search messages, and read reference logs.
        if name.contains([':', '@', '{']) || name.starts_with(['-', '^']) {
            return Ok(None);
        }
        let peeled = format!("{name}^{{commit}}");
        let Ok(commit) = self.git.run(&["rev-parse", "--verify", "--quiet", &peeled]) else {
            return Ok(None);
        };
        let commit = commit.trim_end();
        self.with_objects(|objects| {
            let mut tips = tips.iter();
            let is_selected = tips.any(|tip| objects.is_ancestor(commit, &tip.commit));
            Ok(is_selected.then(|| commit.into()))
        })
    }

    /// The commits that came and went since `known`, the `state` of an earlier call.
    pub fn changes(&self, known: &[String]) -> Result<GitChanges, Error> {
        let tips = self.tips()?;
        let mut changes = GitChanges::default();
        let conditions = self.conditions();
        let conditions = conditions.map_err(|cause| Error::in_file(&self.path, cause))?;
        changes.state.push(conditions);
        for tip in tips {
            changes
                .state
                .push(RawCommit::member(&tip.name, &tip.commit));
        }
        if changes.state == known {
            return Ok(changes);
        }
        self.with_objects(|objects| {
            if !self.compare(objects, known, &mut changes)? {
                changes.from_scratch = true;
                changes.added = self.members(objects, &changes.state[1..], None)?;
            }
            Ok(changes)
        })
    }

    /// All besides the branches that decides what is read: the first date, and how much a shallow or
    /// partial clone has fetched.
    fn conditions(&self) -> io::Result<String> {
        let shallow = self.git.shallow_commits()?;
        let mut conditions = format!("since {:?}\n{shallow}", self.selection.since);
        if self.git.is_partial() {
            conditions += &self.git.run(&["count-objects", "--verbose"])?;
        }
        Ok(conditions)
    }

    /// Finds the changes without listing all of history, if the first branch has only grown.
    fn compare(
        &self,
        objects: &BorrowedObjects,
        known: &[String],
        changes: &mut GitChanges,
    ) -> io::Result<bool> {
        let first = |state| RawCommit::named(<[String]>::get(state, 1)?);
        let (Some(old), Some(new)) = (first(known), first(&changes.state)) else {
            return Ok(false);
        };
        if known[0] != changes.state[0]
            || old.branch != new.branch
            || !objects.is_ancestor(old.hash, new.hash)
        {
            return Ok(false);
        }
        // git may have pruned what another branch had before a rebase.
        let Ok(before) = self.members(objects, &known[1..], Some(old.hash)) else {
            return Ok(false);
        };
        changes.added = self.members(objects, &changes.state[1..], Some(old.hash))?;
        let mut before: HashSet<String> = before.into_iter().collect();
        changes.added.retain(|member| !before.remove(member));
        changes.removed = before.into_iter().collect();
        Ok(true)
    }

    /// The commits up to the tips, less those up to `beyond`. The newest come first, since git
    /// stores old files as changes to newer ones, and reads them faster in that order.
    fn members(
        &self,
        objects: &BorrowedObjects,
        tips: &[String],
        beyond: Option<&str>,
    ) -> io::Result<Vec<String>> {
        let mut listed = Vec::from_iter(beyond);
        let mut members = Vec::new();
        for tip in tips.iter().filter_map(|tip| RawCommit::named(tip)) {
            // With `--since`, git would stop at the first commit whose clock was wrong.
            let range = ["rev-list", "--timestamp", tip.hash, "--not"];
            for line in objects.run(&[&range, &listed[..]].concat())?.lines() {
                let (seconds, hash) = line.split_once(' ').unwrap_or_default();
                if Some(seconds.parse().unwrap_or(i64::MAX)) >= self.selection.since {
                    members.push(RawCommit::member(tip.branch.unwrap_or_default(), hash));
                }
            }
            listed.push(tip.hash);
        }
        Ok(members)
    }

    /// Hands these commits to `sink`.
    pub fn read(&self, members: &[String], sink: &mut Sink) -> Result<(), Error> {
        self.with_objects(|objects| commits::read(objects, &self.path, members, sink))
    }

    /// A commit as `read` gives it, and with the content of its binary files.
    pub fn read_with_binary_content(&self, hash: &str) -> Result<Vec<u8>, Error> {
        self.with_objects(|objects| commits::with_binary_content(objects, hash))
    }

    /// Every file at the commit.
    pub fn paths(&self, commit: &str) -> Result<Vec<String>, Error> {
        self.with_objects(|objects| {
            let paths = objects.run(&["ls-tree", "-rz", "--name-only", "--", commit])?;
            Ok(paths.split_terminator('\0').map(String::from).collect())
        })
    }

    /// The content of a file at the commit. `None` if there is no file at this path.
    pub fn file(&self, commit: &str, path: &str) -> Result<Option<Vec<u8>>, Error> {
        let blob = self.with_objects(|objects| {
            let entry = objects.run(&["ls-tree", "-z", "--", commit, path])?;
            let (fields, name) = entry.split_once('\t').unwrap_or_default();
            let mut found = None;
            if let [_mode, "blob", id] = fields.split(' ').collect::<Vec<_>>()[..]
                && name.strip_suffix('\0') == Some(path)
            {
                let _ = objects.read_blobs(&[id], |_, blob| {
                    found = Some(blob);
                    ControlFlow::Continue(())
                })?;
            }
            Ok(found)
        })?;
        let cause = match blob {
            None => return Ok(None),
            Some(Blob::Content(bytes)) => return Ok(Some(bytes)),
            Some(Blob::TooLarge) => Cause::MAIL_TOO_LARGE,
            Some(Blob::Missing) => io::Error::other(format!("the clone lacks {path}")).into(),
        };
        Err(Error::in_file(&self.path, cause))
    }

    /// Where each line of the file comes from, as `git blame` tells.
    pub fn blame(&self, commit: &str, path: &str) -> Result<Vec<LineOrigin>, Error> {
        self.with_objects(|objects| blame::at_commit(objects, commit, path))
    }

    pub(super) fn with_objects<T>(
        &self,
        work: impl FnOnce(&BorrowedObjects) -> io::Result<T>,
    ) -> Result<T, Error> {
        let done = BorrowedObjects::of(&self.git).and_then(|objects| work(&objects));
        done.map_err(|cause| Error::in_file(&self.path, cause))
    }
}
