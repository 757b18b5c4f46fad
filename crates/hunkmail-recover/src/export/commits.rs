//! Writes the commits: for each, the branches that it touches, and what changes in their trees.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::io;

use hunkmail_parse::{Date, Person, Status};

use super::branches::{BranchRoot, ReferenceNames, customary_root};
use super::differences::{FileDifference, ReplacedEntries, TreeComparison};
use super::messages;
use super::replayed::Replayed;
use super::stream::{CommitHeader, FastImport, GitSignature, ObjectMark};
use crate::paths::{MAX_PATH_BYTES, below, folder_of, is_within, joined, touched_paths};
use crate::replay::assessment::Strictness;
use crate::timeline::cause::commit_name;
use crate::timeline::commits::{TimelineCommit, TimelineStep};
use crate::versions::tree::{FileTree, TreeEntry, VersionId};
use crate::versions::trees::{TreeEffect, TreeWalk};

/// The branch of the files that `--branches` finds in no branch.
const ELSEWHERE: &str = "unbranched";

/// The author of the commits that no mail announces.
const EXPORTER: &str = "hunkmail";

/// What was written for a branch.
#[derive(Default)]
struct WrittenBranch {
    /// The mailed ones.
    commits: Vec<WrittenCommit>,
    /// Paths that were changed since its last commit, by commits that are not written to it.
    passed_over: BTreeSet<String>,
}

#[derive(Clone, Copy, PartialEq)]
struct WrittenCommit {
    step: TimelineStep,
    mark: ObjectMark,
}

/// The last commit of a reference.
pub struct BranchHead {
    pub reference: String,
    pub step: TimelineStep,
    pub root: BranchRoot,
}

/// A branch while one mailed commit is added to it.
struct GrowingBranch<'p> {
    step: TimelineStep,
    root: &'p BranchRoot,
    last: Option<ObjectMark>,
    files: FileTree,
}

/// What a commit does to a path: `None` deletes it.
type PathEdit<'d> = (&'d str, Option<VersionId>);

pub struct CommitWriter<'a, 'w> {
    replayed: &'a Replayed<'a>,
    stream: FastImport<'w>,
    branches: HashMap<BranchRoot, WrittenBranch>,
    /// The files of each commit that another may still build on, by git's paths.
    files: HashMap<ObjectMark, FileTree>,
    /// The commits from which a branch starts.
    forks: BTreeSet<TimelineStep>,
    /// The paths of written files that later mail refutes, by the commit from which it does.
    expiries: BTreeMap<TimelineStep, BTreeSet<String>>,
    names: ReferenceNames,
    /// The reference of each branch or tag, by its kind and name.
    references: BTreeMap<String, String>,
    /// Each commit that was written.
    written: Vec<BranchHead>,
    /// The commits that others build on.
    parents: HashSet<ObjectMark>,
}

impl<'a, 'w> CommitWriter<'a, 'w> {
    pub fn new(replayed: &'a Replayed<'a>, stream: FastImport<'w>) -> Self {
        let timeline = replayed.timeline;
        let mut forks = BTreeSet::new();
        for line in 0..timeline.lines.len() {
            forks.extend(timeline.fork_of(line));
        }
        for (step, commit) in timeline.commits.iter().enumerate() {
            if replayed.maps_folders(commit) {
                let copies = commit.copies();
                forks.extend(copies.filter_map(|copy| timeline.origin_of(copy, step)));
            }
        }
        CommitWriter {
            replayed,
            stream,
            branches: HashMap::new(),
            files: HashMap::new(),
            forks,
            expiries: BTreeMap::new(),
            names: ReferenceNames::default(),
            references: BTreeMap::new(),
            written: Vec::new(),
            parents: HashSet::new(),
        }
    }

    /// Ends the stream, and gives the references that it sets, by name.
    pub fn write_all(mut self) -> io::Result<Vec<BranchHead>> {
        let timeline = self.replayed.timeline;
        let mut trees = TreeWalk::new(timeline);
        for (step, commit) in timeline.commits[..=self.replayed.last_picked]
            .iter()
            .enumerate()
        {
            let replaced = ReplacedEntries::by(commit, trees.of_line(commit.line));
            let effects = trees.advance(step);
            let tree = trees.of_line(commit.line);
            self.note_removed_branches(commit, &effects);
            for (root, paths) in self.touched_branches(commit, &effects, tree) {
                if self.replayed.picked.contains(&step) {
                    self.write(step, &root, paths, tree, &replaced)?;
                } else {
                    let branch = self.branches.entry(root).or_default();
                    branch.passed_over.extend(paths);
                }
            }
        }
        let heads = self.keep_loose_ends()?;
        self.stream.end()?;
        Ok(heads)
    }

    /// A branch that is deleted keeps its last commit. If it comes back, its old files are stale.
    fn note_removed_branches(&mut self, commit: &TimelineCommit, effects: &[TreeEffect]) {
        if !self.replayed.maps_folders(commit) {
            return;
        }
        for (file, effect) in commit.files().zip(effects) {
            let top = customary_root(&file.path).map(|own| own.path);
            let is_deleted = file.status == Status::Deleted && top == Some(&file.path);
            if is_deleted || (top.is_none() && matches!(effect, TreeEffect::OnFolder)) {
                for (root, branch) in &mut self.branches {
                    if is_within(&root.folder, &file.path) {
                        branch.passed_over.insert(root.folder.clone());
                    }
                }
            }
        }
    }

    /// The branches that get a commit, each with the paths to write again.
    fn touched_branches(
        &self,
        commit: &TimelineCommit,
        effects: &[TreeEffect],
        tree: &FileTree,
    ) -> BTreeMap<BranchRoot, BTreeSet<String>> {
        let mut roots: BTreeMap<BranchRoot, BTreeSet<String>> = BTreeMap::new();
        if !self.replayed.maps_folders(commit) {
            roots.entry(self.replayed.root_of(commit, "")).or_default();
        }
        for (file, effect) in commit.files().zip(effects) {
            let path = file.path.as_str();
            let is_folder = file.directory || matches!(tree.get(path), Some(TreeEntry::Folder(_)));
            let is_folder = is_folder || matches!(effect, TreeEffect::OnFolder);
            let root = self
                .replayed
                .root_of(commit, if is_folder { path } else { folder_of(path) });
            // The history of a deleted branch stays as it was.
            if file.status == Status::Deleted && root.folder == path {
                continue;
            }
            if is_folder && root.folder.is_empty() && self.replayed.maps_folders(commit) {
                if matches!(effect, TreeEffect::OnFolder) {
                    self.add_branches_below(commit, path, tree.get(path), &mut roots);
                }
                // A folder such as `branches` is nothing to git.
                if !self.branches.contains_key(&root) && !roots.contains_key(&root) {
                    continue;
                }
            }
            let paths = roots.entry(root).or_default();
            if !matches!(effect, TreeEffect::Nothing) {
                paths.extend(touched_paths(file).map(String::from));
            }
        }
        roots
    }

    /// A copy of a whole project makes all its branches and tags at once.
    fn add_branches_below(
        &self,
        commit: &TimelineCommit,
        path: &str,
        entry: Option<&TreeEntry>,
        roots: &mut BTreeMap<BranchRoot, BTreeSet<String>>,
    ) {
        if path.len() >= MAX_PATH_BYTES {
            return;
        }
        let folder = match entry {
            Some(TreeEntry::Folder(folder)) if customary_root(path).is_none() => {
                for (name, entry) in folder.entries() {
                    self.add_branches_below(commit, &joined(path, name), Some(entry), roots);
                }
                return;
            }
            Some(TreeEntry::Folder(_)) => path,
            Some(TreeEntry::File(_)) => "",
            None => return,
        };
        let root = self.replayed.root_of(commit, folder);
        roots.entry(root).or_default().insert(path.into());
    }

    /// Writes the mailed commit, and before it those that settle what it did not change.
    fn write(
        &mut self,
        step: TimelineStep,
        root: &BranchRoot,
        mut paths: BTreeSet<String>,
        tree: &FileTree,
        replaced: &ReplacedEntries,
    ) -> io::Result<()> {
        let parent = self.first_parent(step, root);
        let branch = self.branches.entry(root.clone()).or_default();
        let is_fork = parent.is_none() || parent != branch.commits.last().copied();
        let mut passed_over = std::mem::take(&mut branch.passed_over);
        if is_fork {
            passed_over.clear();
        }
        // The parent may lack the changes of commits that were not picked.
        if is_fork && !self.replayed.request.filter.is_empty() {
            passed_over.insert(root.folder.clone());
        }
        let mut branch = GrowingBranch {
            step,
            root,
            last: parent.map(|parent| parent.mark),
            files: FileTree::default(),
        };
        if let Some(parent) = parent {
            branch.files = self.files_of(parent, step, is_fork);
            self.add_doubted_paths(&branch, parent.step, &mut paths);
        }
        paths.extend(passed_over.iter().cloned());

        let comparison = TreeComparison {
            replayed: self.replayed,
            step,
            root,
            tree,
            replaced,
            parents_files: &branch.files,
            is_copy_of_parent: self.origin_of_copy(step, root).is_some(),
            passed_over: &passed_over,
        };
        let differences = comparison.run(&paths);
        for expiry in differences.expiries {
            self.expiries
                .entry(expiry.since)
                .or_default()
                .insert(expiry.path);
        }
        self.write_adjustments(&mut branch, &differences.files)?;
        let mark = self.write_mailed(&mut branch, &differences.files)?;

        self.share_copies(&mut branch);
        self.files.insert(mark, branch.files);
        let commits = &mut self.branches.entry(root.clone()).or_default().commits;
        commits.push(WrittenCommit { step, mark });
        Ok(())
    }

    /// They are taken rather than shared where they can be, so that a change copies no folder.
    fn files_of(&mut self, parent: WrittenCommit, step: TimelineStep, is_fork: bool) -> FileTree {
        let files = if is_fork || self.forks.range(parent.step..step).next().is_some() {
            self.files.get(&parent.mark).cloned()
        } else {
            self.files.remove(&parent.mark)
        };
        files.unwrap_or_default()
    }

    /// The paths whose files may have become unknown since the parent, without a mailed change.
    fn add_doubted_paths(
        &self,
        branch: &GrowingBranch,
        parent: TimelineStep,
        paths: &mut BTreeSet<String>,
    ) {
        let timeline = self.replayed.timeline;
        let commit = &timeline.commits[branch.step];
        if self.replayed.request.strictness == Strictness::Strict
            && timeline.gap_between(parent, branch.step).is_some()
        {
            add_files(&branch.files, &branch.root.folder, paths);
        }
        for (_, expired) in self.expiries.range(parent..=branch.step) {
            for path in expired {
                if self.replayed.root_of(commit, folder_of(path)) == *branch.root {
                    paths.insert(path.clone());
                }
            }
        }
    }

    fn write_adjustments(
        &mut self,
        branch: &mut GrowingBranch,
        files: &[FileDifference],
    ) -> io::Result<()> {
        let next = &self.replayed.timeline.commits[branch.step];
        let adjusted = files.iter().filter(|file| file.had != file.start);
        let (dropped, behind): (Vec<_>, Vec<_>) =
            adjusted.partition(|file| file.dropped_for.is_some());
        if !dropped.is_empty() {
            self.write_adjustment(branch, &messages::of_dropping(next, &dropped), &dropped)?;
        }
        if !behind.is_empty() {
            let starts = behind.iter().filter_map(|file| file.start);
            let early = starts.filter(|id| self.replayed.history[*id].step == branch.step);
            let message = messages::of_catching_up(next, behind.len(), early.count());
            self.write_adjustment(branch, &message, &behind)?;
        }
        Ok(())
    }

    fn write_adjustment(
        &mut self,
        branch: &mut GrowingBranch,
        message: &str,
        files: &[&FileDifference],
    ) -> io::Result<()> {
        let record = self.replayed.timeline.commits[branch.step].record();
        let exporter = GitSignature {
            name: EXPORTER.into(),
            address: String::new(),
            date: record.committed.or(record.date).or(record.sent),
        };
        self.begin_commit(branch, [&exporter, &exporter], message, &[])?;
        let edits: Vec<PathEdit> = files
            .iter()
            .map(|file| (file.path.as_str(), file.start))
            .collect();
        self.edit(branch, &edits)
    }

    fn write_mailed(
        &mut self,
        branch: &mut GrowingBranch,
        files: &[FileDifference],
    ) -> io::Result<ObjectMark> {
        let commit = &self.replayed.timeline.commits[branch.step];
        let merged = commit
            .merged
            .iter()
            .filter_map(|&other| self.latest_on_line(other));
        let merged: Vec<ObjectMark> = merged.map(|parent| parent.mark).collect();
        let record = commit.record();
        let author_date = record.date.or(record.committed).or(record.sent);
        let author = self.signature(&record.author, author_date);
        let committer = match record.committer.label() {
            Some(_) => &record.committer,
            None => &record.author,
        };
        let committer = self.signature(committer, record.committed.or(author_date));
        let message = messages::of_mailed(commit, &self.replayed.logs[branch.step]);
        let mark = self.begin_commit(branch, [&author, &committer], &message, &merged)?;

        let own = files.iter().filter(|file| file.start != file.wanted);
        let edits: Vec<PathEdit> = own.map(|file| (file.path.as_str(), file.wanted)).collect();
        self.edit(branch, &edits)?;
        Ok(mark)
    }

    fn begin_commit(
        &mut self,
        branch: &mut GrowingBranch,
        [author, committer]: [&GitSignature; 2],
        message: &str,
        merged: &[ObjectMark],
    ) -> io::Result<ObjectMark> {
        let mark = ObjectMark::Commit(self.written.len());
        let reference = self.reference_of(branch.root);
        self.stream.commit(&CommitHeader {
            reference: &reference,
            mark,
            author,
            committer,
            message,
            parent: branch.last,
            merged,
        })?;
        self.parents.extend(branch.last.iter().chain(merged));
        self.written.push(BranchHead {
            reference,
            step: branch.step,
            root: branch.root.clone(),
        });
        branch.last = Some(mark);
        Ok(mark)
    }

    /// Deletions come first, since a folder may take the place of a file.
    fn edit(&mut self, branch: &mut GrowingBranch, edits: &[PathEdit]) -> io::Result<()> {
        for (path, _) in edits.iter().filter(|(_, version)| version.is_none()) {
            let path = branch.root.inner(path);
            self.stream.delete(path)?;
            branch.files.prune(path);
        }
        for &(path, version) in edits {
            if let Some(version) = version {
                let path = branch.root.inner(path);
                self.stream
                    .put(path, self.replayed.mode(version), ObjectMark::Blob(version))?;
                branch.files.put(path, TreeEntry::File(version));
            }
        }
        Ok(())
    }

    /// A folder that equals its original shares its memory, so that many tags cost little.
    fn share_copies(&self, branch: &mut GrowingBranch) {
        for file in self.replayed.timeline.commits[branch.step].files() {
            let path = branch.root.inner(&file.path);
            if let Some(old_path) = &file.old_path
                && let Some(original) = branch.files.get(branch.root.inner(old_path))
                && branch.files.get(path) == Some(original)
            {
                branch.files.put(path, original.clone());
            }
        }
    }

    /// The commit that a branch was copied from, or else the one before on its branch or line.
    fn first_parent(&self, step: TimelineStep, root: &BranchRoot) -> Option<WrittenCommit> {
        let commit = &self.replayed.timeline.commits[step];
        if !self.replayed.maps_folders(commit) {
            return self.latest_on_line(commit.parent?);
        }
        self.origin_of_copy(step, root)
            .or_else(|| self.latest(root, step))
    }

    /// If the commit makes the branch as a copy of another, that one's commit.
    fn origin_of_copy(&self, step: TimelineStep, root: &BranchRoot) -> Option<WrittenCommit> {
        let timeline = self.replayed.timeline;
        let commit = &timeline.commits[step];
        let copy = commit
            .copies()
            .filter(|file| is_within(&root.folder, &file.path))
            .last()?;
        let original = format!(
            "{}{}",
            copy.old_path.as_ref()?,
            below(&root.folder, &copy.path)?
        );
        self.latest(
            &self.replayed.root_of(commit, &original),
            timeline.origin_of(copy, step)?,
        )
    }

    /// The last commit up to the step on its line, or else on one that the line comes from.
    fn latest_on_line(&self, mut step: TimelineStep) -> Option<WrittenCommit> {
        let timeline = self.replayed.timeline;
        loop {
            let commit = &timeline.commits[step];
            if let Some(written) = self.latest(&self.replayed.root_of(commit, ""), step) {
                return Some(written);
            }
            step = timeline.fork_of(commit.line)?;
        }
    }

    /// The branch's last commit up to the step.
    fn latest(&self, root: &BranchRoot, step: TimelineStep) -> Option<WrittenCommit> {
        let commits = &self.branches.get(root)?.commits;
        commits[..commits.partition_point(|commit| commit.step <= step)]
            .last()
            .copied()
    }

    fn reference_of(&mut self, root: &BranchRoot) -> String {
        let timeline = self.replayed.timeline;
        let line = &timeline.lines[root.line];
        let (kind, mut name) = match customary_root(&root.folder) {
            Some(own) => (own.kind, own.name),
            None if self.replayed.maps_folders(&timeline.commits[line.steps[0]]) => {
                ("heads", ELSEWHERE.into())
            }
            None => ("heads", line.branch.clone()),
        };
        if timeline
            .commits
            .last()
            .is_some_and(|last| last.system != line.system)
        {
            name = format!("{}/{name}", line.system.name());
        }
        // `trunk` and `branches/main` are two branches.
        let key = format!("{name}\n{}", root.folder);
        let claimed = self
            .references
            .entry(key)
            .or_insert_with(|| self.names.claim(kind, &name));
        claimed.clone()
    }

    /// A branch that was replaced, or a head that was never merged, gets a reference of its own.
    fn keep_loose_ends(&mut self) -> io::Result<Vec<BranchHead>> {
        let mut heads = BTreeMap::new();
        for (number, mut head) in self.written.drain(..).enumerate().rev() {
            let mark = ObjectMark::Commit(number);
            if heads.contains_key(&head.reference) {
                if self.parents.contains(&mark) {
                    continue;
                }
                let commit = commit_name(self.replayed.timeline.commits[head.step].record());
                let name = head.reference.splitn(3, '/').last().unwrap_or_default();
                head.reference = self.names.claim("heads", &format!("{name}-at-{commit}"));
                self.stream.set_reference(&head.reference, mark)?;
            }
            heads.insert(head.reference.clone(), head);
        }
        Ok(heads.into_values().collect())
    }

    fn signature(&self, person: &Person, date: Option<Date>) -> GitSignature {
        let mailmap = self.replayed.request.mailmap;
        GitSignature {
            name: mailmap.name(person).unwrap_or("(unknown)").into(),
            address: mailmap.address(person).unwrap_or_default().into(),
            date,
        }
    }
}

fn add_files(tree: &FileTree, folder: &str, paths: &mut BTreeSet<String>) {
    for (name, entry) in tree.entries() {
        let path = joined(folder, name);
        if let TreeEntry::Folder(below) = entry {
            add_files(below, &path, paths);
        } else {
            paths.insert(path);
        }
    }
}
