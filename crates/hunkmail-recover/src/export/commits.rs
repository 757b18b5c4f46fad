//! Writes the commits: for each, the branches that it touches, and what changes in their trees.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::io;

use hunkmail_parse::{Date, Person, Status};

use super::differences::{Cleared, Comparison, Difference};
use super::layout::root_of;
use super::messages;
use super::place::Place;
use super::refs::References;
use super::replayed::Replayed;
use super::request::ExportRequest;
use super::stream::{CommitHeader, Mark, Signature, Stream};
use crate::cause::commit_name;
use crate::paths::{MAX_PATH_BYTES, below, folder_of, is_within, joined};
use crate::standard::Standard;
use crate::timeline::{Commit, Step};
use crate::tree::{Node, Tree, VersionId};
use crate::trees::{Effect, Trees, source_of};

/// The branch of the files that `Layout::Branches` finds in no branch.
const ELSEWHERE: &str = "unbranched";

/// The author of the commits that no mail announces.
const EXPORTER: &str = "hunkmail";

/// What was written for a place.
#[derive(Default)]
struct Branch {
    /// The mailed ones.
    commits: Vec<Written>,
    /// Paths that were changed since its last commit, by commits that are not written to it.
    passed_over: BTreeSet<String>,
}

#[derive(Clone, Copy, PartialEq)]
struct Written {
    step: Step,
    mark: Mark,
}

/// The last commit of a reference.
pub struct Head {
    pub reference: String,
    pub step: Step,
    pub place: Place,
}

/// A branch while one mailed commit is added to it.
struct Growing<'p> {
    step: Step,
    place: &'p Place,
    last: Option<Mark>,
    files: Tree,
}

/// What a commit does to a path: `None` deletes it.
type Edit<'d> = (&'d str, Option<VersionId>);

pub struct CommitWriter<'a, 'w> {
    replayed: &'a Replayed<'a>,
    request: &'a ExportRequest<'a>,
    stream: Stream<'w>,
    branches: HashMap<Place, Branch>,
    /// The files of each commit that another may still build on, by git's paths.
    files: HashMap<Mark, Tree>,
    /// The commits from which a branch starts.
    forks: BTreeSet<Step>,
    /// The paths of written files that later mail refutes, by the commit from which it does.
    expiries: BTreeMap<Step, BTreeSet<String>>,
    names: References,
    /// The reference of each branch or tag, by its kind and name.
    references: BTreeMap<String, String>,
    /// Each commit that was written.
    written: Vec<Head>,
    /// The commits that others build on.
    parents: HashSet<Mark>,
}

impl<'a, 'w> CommitWriter<'a, 'w> {
    pub fn new(replayed: &'a Replayed, request: &'a ExportRequest, stream: Stream<'w>) -> Self {
        let timeline = replayed.timeline;
        let mut forks = BTreeSet::new();
        for line in &timeline.lines {
            forks.extend(timeline.commits[line.steps[0]].parent);
        }
        for (step, commit) in timeline.commits.iter().enumerate() {
            if request.layout.maps_folders(commit.system) {
                let copies = commit.files().filter(|file| file.old_path.is_some());
                forks.extend(copies.filter_map(|copy| source_of(timeline, step, copy)));
            }
        }
        CommitWriter {
            replayed,
            request,
            stream,
            branches: HashMap::new(),
            files: HashMap::new(),
            forks,
            expiries: BTreeMap::new(),
            names: References::default(),
            references: BTreeMap::new(),
            written: Vec::new(),
            parents: HashSet::new(),
        }
    }

    /// Ends the stream, and gives the references that it sets, by name.
    pub fn write_all(mut self) -> io::Result<Vec<Head>> {
        let timeline = self.replayed.timeline;
        let mut trees = Trees::new(timeline);
        for (step, commit) in timeline.commits[..=self.replayed.last_picked()]
            .iter()
            .enumerate()
        {
            let cleared = Cleared::by(commit, trees.of_line(commit.line));
            let effects = trees.advance(step);
            let tree = trees.of_line(commit.line);
            self.note_removed_branches(commit, &effects);
            for (place, paths) in self.touched_places(commit, &effects, tree) {
                if self.replayed.picked.contains(&step) {
                    self.write(step, &place, paths, tree, &cleared)?;
                } else {
                    self.branches
                        .entry(place)
                        .or_default()
                        .passed_over
                        .extend(paths);
                }
            }
        }
        let heads = self.keep_loose_ends()?;
        self.stream.end()?;
        Ok(heads)
    }

    fn maps_folders(&self, commit: &Commit) -> bool {
        self.request.layout.maps_folders(commit.system)
    }

    fn place_of(&self, commit: &Commit, folder: &str) -> Place {
        Place::of(folder, commit, self.request.layout)
    }

    /// A branch that is deleted keeps its last commit. If it comes back, its old files are stale.
    fn note_removed_branches(&mut self, commit: &Commit, effects: &[Effect]) {
        if !self.maps_folders(commit) {
            return;
        }
        for (file, effect) in commit.files().zip(effects) {
            let root = root_of(&file.path).map(|root| root.path);
            let is_deleted = file.status == Status::Deleted && root == Some(&file.path);
            if is_deleted || (root.is_none() && matches!(effect, Effect::OnFolder)) {
                for (place, branch) in &mut self.branches {
                    if is_within(&place.root, &file.path) {
                        branch.passed_over.insert(place.root.clone());
                    }
                }
            }
        }
    }

    /// The places that get a commit, each with the paths to write again.
    fn touched_places(
        &self,
        commit: &Commit,
        effects: &[Effect],
        tree: &Tree,
    ) -> BTreeMap<Place, BTreeSet<String>> {
        let mut places: BTreeMap<Place, BTreeSet<String>> = BTreeMap::new();
        if !self.maps_folders(commit) {
            places.entry(self.place_of(commit, "")).or_default();
        }
        for (file, effect) in commit.files().zip(effects) {
            let path = file.path.as_str();
            let is_folder = file.directory || matches!(tree.get(path), Some(Node::Folder(_)));
            let is_folder = is_folder || matches!(effect, Effect::OnFolder);
            let place = self.place_of(commit, if is_folder { path } else { folder_of(path) });
            // The history of a deleted branch stays as it was.
            if file.status == Status::Deleted && place.root == path {
                continue;
            }
            if is_folder && place.root.is_empty() && self.maps_folders(commit) {
                if matches!(effect, Effect::OnFolder) {
                    self.add_places_below(commit, path, tree.get(path), &mut places);
                }
                // A folder such as `branches` is nothing to git.
                if !self.branches.contains_key(&place) && !places.contains_key(&place) {
                    continue;
                }
            }
            let paths = places.entry(place).or_default();
            if !matches!(effect, Effect::Nothing) {
                paths.insert(path.into());
                paths.extend(
                    file.old_path
                        .clone()
                        .filter(|_| file.status == Status::Renamed),
                );
            }
        }
        places
    }

    /// A copy of a whole project makes all its branches and tags at once.
    fn add_places_below(
        &self,
        commit: &Commit,
        path: &str,
        node: Option<&Node>,
        places: &mut BTreeMap<Place, BTreeSet<String>>,
    ) {
        if path.len() >= MAX_PATH_BYTES {
            return;
        }
        match node {
            Some(Node::Folder(folder)) if root_of(path).is_none() => {
                for (name, node) in folder.entries() {
                    self.add_places_below(commit, &format!("{path}/{name}"), Some(node), places);
                }
            }
            Some(Node::Folder(_)) => {
                places
                    .entry(self.place_of(commit, path))
                    .or_default()
                    .insert(path.into());
            }
            Some(Node::File(_)) => {
                places
                    .entry(self.place_of(commit, ""))
                    .or_default()
                    .insert(path.into());
            }
            None => {}
        }
    }

    /// Writes the mailed commit, and before it those that settle what it did not change.
    fn write(
        &mut self,
        step: Step,
        place: &Place,
        mut paths: BTreeSet<String>,
        tree: &Tree,
        cleared: &Cleared,
    ) -> io::Result<()> {
        let parent = self.first_parent(step, place);
        let branch = self.branches.entry(place.clone()).or_default();
        let is_fork = parent.is_none() || parent != branch.commits.last().copied();
        let mut passed_over = std::mem::take(&mut branch.passed_over);
        if is_fork {
            passed_over.clear();
        }
        // The parent may lack the changes of commits that were not picked.
        if is_fork && !self.request.filter.is_empty() {
            passed_over.insert(place.root.clone());
        }
        let mut branch = Growing {
            step,
            place,
            last: parent.map(|parent| parent.mark),
            files: Tree::default(),
        };
        if let Some(parent) = parent {
            branch.files = self.files_of(parent, step, is_fork);
            self.add_doubted_paths(&branch, parent.step, &mut paths);
        }
        paths.extend(passed_over.iter().cloned());

        let comparison = Comparison {
            replayed: self.replayed,
            standard: self.request.standard,
            layout: self.request.layout,
            step,
            place,
            tree,
            cleared,
            parents_files: &branch.files,
            is_copy_of_parent: self.origin_of_copy(step, place).is_some(),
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
        let commits = &mut self.branches.entry(place.clone()).or_default().commits;
        commits.push(Written { step, mark });
        Ok(())
    }

    /// They are taken rather than shared where they can be, so that a change copies no folder.
    fn files_of(&mut self, parent: Written, step: Step, is_fork: bool) -> Tree {
        let files = if is_fork || self.forks.range(parent.step..step).next().is_some() {
            self.files.get(&parent.mark).cloned()
        } else {
            self.files.remove(&parent.mark)
        };
        files.unwrap_or_default()
    }

    /// The paths whose files may have become unknown since the parent, without a mailed change.
    fn add_doubted_paths(&self, branch: &Growing, parent: Step, paths: &mut BTreeSet<String>) {
        let timeline = self.replayed.timeline;
        let commit = &timeline.commits[branch.step];
        if self.request.standard == Standard::Strict
            && timeline.gap_between(parent, branch.step).is_some()
        {
            add_files(&branch.files, &branch.place.root, paths);
        }
        for (_, expired) in self.expiries.range(parent..=branch.step) {
            for path in expired {
                if self.place_of(commit, folder_of(path)) == *branch.place {
                    paths.insert(path.clone());
                }
            }
        }
    }

    fn write_adjustments(&mut self, branch: &mut Growing, files: &[Difference]) -> io::Result<()> {
        let next = &self.replayed.timeline.commits[branch.step];
        let adjusted = files.iter().filter(|file| file.had != file.start);
        let (dropped, behind): (Vec<_>, Vec<_>) =
            adjusted.partition(|file| file.dropped_for.is_some());
        if !dropped.is_empty() {
            self.write_adjustment(branch, &messages::of_dropping(next, &dropped), &dropped)?;
        }
        if !behind.is_empty() {
            let starts = behind.iter().filter_map(|file| file.start);
            let early = starts.filter(|id| self.replayed.versions[*id].step == branch.step);
            let message = messages::of_catching_up(next, behind.len(), early.count());
            self.write_adjustment(branch, &message, &behind)?;
        }
        Ok(())
    }

    fn write_adjustment(
        &mut self,
        branch: &mut Growing,
        message: &str,
        files: &[&Difference],
    ) -> io::Result<()> {
        let record = self.replayed.timeline.commits[branch.step].record();
        let exporter = Signature {
            name: EXPORTER.into(),
            address: String::new(),
            date: record.committed.or(record.date).or(record.sent),
        };
        self.begin_commit(branch, [&exporter, &exporter], message, &[])?;
        let edits: Vec<Edit> = files
            .iter()
            .map(|file| (file.path.as_str(), file.start))
            .collect();
        self.edit(branch, &edits)
    }

    fn write_mailed(&mut self, branch: &mut Growing, files: &[Difference]) -> io::Result<Mark> {
        let commit = &self.replayed.timeline.commits[branch.step];
        let merged = commit
            .merged
            .iter()
            .filter_map(|&other| self.latest_on_line(other));
        let merged: Vec<Mark> = merged.map(|parent| parent.mark).collect();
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
        let edits: Vec<Edit> = own.map(|file| (file.path.as_str(), file.wanted)).collect();
        self.edit(branch, &edits)?;
        Ok(mark)
    }

    fn begin_commit(
        &mut self,
        branch: &mut Growing,
        [author, committer]: [&Signature; 2],
        message: &str,
        merged: &[Mark],
    ) -> io::Result<Mark> {
        let mark = Mark::Commit(self.written.len());
        let reference = self.reference_of(branch.place);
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
        self.written.push(Head {
            reference,
            step: branch.step,
            place: branch.place.clone(),
        });
        branch.last = Some(mark);
        Ok(mark)
    }

    /// Deletions come first, since a folder may take the place of a file.
    fn edit(&mut self, branch: &mut Growing, edits: &[Edit]) -> io::Result<()> {
        for (path, _) in edits.iter().filter(|(_, version)| version.is_none()) {
            let path = branch.place.inner(path);
            self.stream.delete(path)?;
            branch.files.prune(path);
        }
        for &(path, version) in edits {
            if let Some(version) = version {
                let path = branch.place.inner(path);
                self.stream
                    .put(path, self.replayed.mode(version), Mark::Blob(version))?;
                branch.files.put(path, Node::File(version));
            }
        }
        Ok(())
    }

    /// A folder that equals its original shares its memory, so that many tags cost little.
    fn share_copies(&self, branch: &mut Growing) {
        for file in self.replayed.timeline.commits[branch.step].files() {
            let path = branch.place.inner(&file.path);
            if let Some(old_path) = &file.old_path
                && let Some(original) = branch.files.get(branch.place.inner(old_path))
                && branch.files.get(path) == Some(original)
            {
                branch.files.put(path, original.clone());
            }
        }
    }

    /// The commit that a branch was copied from, or else the one before on its place or line.
    fn first_parent(&self, step: Step, place: &Place) -> Option<Written> {
        let commit = &self.replayed.timeline.commits[step];
        if !self.maps_folders(commit) {
            return self.latest_on_line(commit.parent?);
        }
        self.origin_of_copy(step, place)
            .or_else(|| self.latest(place, step))
    }

    /// If the commit makes the place as a copy of a branch, that branch's commit.
    fn origin_of_copy(&self, step: Step, place: &Place) -> Option<Written> {
        let timeline = self.replayed.timeline;
        let commit = &timeline.commits[step];
        let copies = commit.files().filter(|file| file.old_path.is_some());
        let copy = copies
            .filter(|file| is_within(&place.root, &file.path))
            .last()?;
        let original = format!(
            "{}{}",
            copy.old_path.as_ref()?,
            below(&place.root, &copy.path)?
        );
        self.latest(
            &self.place_of(commit, &original),
            source_of(timeline, step, copy)?,
        )
    }

    /// The last commit up to the step on its line, or else on one that the line comes from.
    fn latest_on_line(&self, mut step: Step) -> Option<Written> {
        let timeline = self.replayed.timeline;
        loop {
            let commit = &timeline.commits[step];
            if let Some(written) = self.latest(&self.place_of(commit, ""), step) {
                return Some(written);
            }
            step = timeline.commits[timeline.lines[commit.line].steps[0]].parent?;
        }
    }

    /// The place's last commit up to the step.
    fn latest(&self, place: &Place, step: Step) -> Option<Written> {
        let commits = &self.branches.get(place)?.commits;
        commits[..commits.partition_point(|commit| commit.step <= step)]
            .last()
            .copied()
    }

    fn reference_of(&mut self, place: &Place) -> String {
        let timeline = self.replayed.timeline;
        let line = &timeline.lines[place.line];
        let (kind, mut name) = match root_of(&place.root) {
            Some(root) => (root.kind, root.name),
            None if self.maps_folders(&timeline.commits[line.steps[0]]) => {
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
        let key = format!("{name}\n{}", place.root);
        let claimed = self
            .references
            .entry(key)
            .or_insert_with(|| self.names.claim(kind, &name));
        claimed.clone()
    }

    /// A branch that was replaced, or a head that was never merged, gets a reference of its own.
    fn keep_loose_ends(&mut self) -> io::Result<Vec<Head>> {
        let mut heads = BTreeMap::new();
        for (number, mut head) in self.written.drain(..).enumerate().rev() {
            let mark = Mark::Commit(number);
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

    fn signature(&self, person: &Person, date: Option<Date>) -> Signature {
        let mailmap = self.request.mailmap;
        Signature {
            name: mailmap.name(person).unwrap_or("(unknown)").into(),
            address: mailmap.address(person).unwrap_or_default().into(),
            date,
        }
    }
}

fn add_files(tree: &Tree, folder: &str, paths: &mut BTreeSet<String>) {
    for (name, node) in tree.entries() {
        let path = joined(folder, name);
        if let Node::Folder(below) = node {
            add_files(below, &path, paths);
        } else {
            paths.insert(path);
        }
    }
}
