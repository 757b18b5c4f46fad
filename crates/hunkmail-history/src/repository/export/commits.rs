//! Writes the commits: for each, the branches that it touches, and what changes in their trees.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::io;

use hunkmail_parse::{Date, Person, Revision, Status};

use super::layout::{Layout, root_of};
use super::refs::References;
use super::replayed::Replayed;
use super::request::ExportRequest;
use super::stream::{CommitHeader, Mark, Signature, Stream};
use crate::error::{Error, Result};
use crate::repository::cause::{Flaw, commit_name};
use crate::repository::mailed::{REGULAR, SYMLINK};
use crate::repository::paths::{MAX_PATH_BYTES, below, is_safe, is_within, prefixes};
use crate::repository::standard::Standard;
use crate::repository::system::System;
use crate::repository::timeline::{Commit, LineNumber, Link, Step};
use crate::repository::tree::{Node, Tree, VersionId};
use crate::repository::trees::{Effect, Trees, source_of};
use crate::repository::verdict::{Verdict, View};

const EXECUTABLE: u32 = 0o100755;

/// A few copies of a folder into itself give more paths than any disk holds.
const MAX_PATHS_IN_COMMIT: usize = 5_000_000;

/// The branch of the files that `Layout::Branches` finds in no branch.
const ELSEWHERE: &str = "unbranched";

/// A part of a line's tree that is one tree in git.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Place {
    line: LineNumber,
    /// Empty for the whole tree, or for all of it that is in no branch.
    root: String,
}

/// What was written for a place.
#[derive(Default)]
struct Branch {
    commits: Vec<Written>,
    /// Paths whose files were refuted since its last commit, or changed by commits not picked.
    pending: Vec<String>,
}

#[derive(Clone, Copy, PartialEq)]
struct Written {
    step: Step,
    mark: Mark,
}

pub struct CommitWriter<'a, 'w> {
    replayed: &'a Replayed<'a>,
    request: &'a ExportRequest<'a>,
    stream: Stream<'w>,
    branches: HashMap<Place, Branch>,
    names: References,
    /// The reference of each branch or tag, by its kind and name.
    references: BTreeMap<String, String>,
    /// For each commit that was written, its reference and its step.
    written: Vec<(String, Step)>,
    /// The commits that others build on.
    parents: HashSet<Mark>,
    /// The versions that later hunks fit across a gap, in order, if the standard tolerates that.
    bridged: Vec<&'a Verdict>,
    paths_left: usize,
}

impl<'a, 'w> CommitWriter<'a, 'w> {
    pub fn new(replayed: &'a Replayed, request: &'a ExportRequest, stream: Stream<'w>) -> Self {
        let mut bridged = Vec::new();
        if replayed.timeline.tolerates_gaps && request.standard == Standard::Usual {
            let verdicts = replayed.verdicts.iter().flatten();
            bridged.extend(verdicts.filter(|verdict| !verdict.fits.is_empty()));
        }
        CommitWriter {
            replayed,
            request,
            stream,
            branches: HashMap::new(),
            names: References::default(),
            references: BTreeMap::new(),
            written: Vec::new(),
            parents: HashSet::new(),
            bridged,
            paths_left: 0,
        }
    }

    /// Ends the stream, and gives the references that it sets.
    pub fn write_all(mut self) -> Result<Vec<String>> {
        let timeline = self.replayed.timeline;
        let mut refuted = self.refuted_paths();
        let mut trees = Trees::new(timeline);
        for (step, commit) in timeline.commits.iter().enumerate() {
            let effects = trees.advance(step);
            let tree = trees.of_line(commit.line);
            for path in refuted.remove(&step).unwrap_or_default() {
                let place = self.place_of(commit, folder_of(path));
                self.branches
                    .entry(place)
                    .or_default()
                    .pending
                    .push(path.into());
            }
            self.paths_left = MAX_PATHS_IN_COMMIT;
            for (place, paths) in self.touched_places(commit, &effects, tree) {
                if self.replayed.picked.contains(&step) {
                    self.write(step, place, paths, tree).map_err(Error::Write)?;
                } else {
                    self.branches
                        .entry(place)
                        .or_default()
                        .pending
                        .extend(paths);
                }
            }
            if self.paths_left == 0 {
                return Err(Error::TooManyPaths(
                    commit_name(commit.record()),
                    MAX_PATHS_IN_COMMIT,
                ));
            }
        }
        let references = self.keep_loose_ends().map_err(Error::Write)?;
        self.stream.end().map_err(Error::Write)?;
        Ok(references)
    }

    /// The paths at which a file is no longer to be trusted, by the commit from which that holds.
    fn refuted_paths(&self) -> HashMap<Step, Vec<&'a str>> {
        let Replayed {
            timeline,
            versions,
            verdicts,
            ..
        } = *self.replayed;
        let mut paths: HashMap<Step, Vec<&str>> = HashMap::new();
        for (version, verdict) in versions.iter().zip(verdicts) {
            if let Some(refutation) = verdict
                .as_ref()
                .and_then(|verdict| verdict.refutation.as_ref())
            {
                let later = versions[refutation.by].file(timeline);
                let later_path = later.old_path.as_ref().unwrap_or(&later.path);
                let both = [version.file(timeline).path.as_str(), later_path];
                paths.entry(refutation.since).or_default().extend(both);
            }
        }
        paths
    }

    fn maps_folders(&self, commit: &Commit) -> bool {
        self.request.layout == Layout::Branches && commit.system == System::Subversion
    }

    fn place_of(&self, commit: &Commit, folder: &str) -> Place {
        let root = root_of(folder).filter(|_| self.maps_folders(commit));
        Place {
            line: commit.line,
            root: root.map(|root| root.path.into()).unwrap_or_default(),
        }
    }

    /// The places that get a commit, each with the paths to write again.
    fn touched_places(
        &mut self,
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
        &mut self,
        commit: &Commit,
        path: &str,
        node: Option<&Node>,
        places: &mut BTreeMap<Place, BTreeSet<String>>,
    ) {
        if self.paths_left == 0 || path.len() >= MAX_PATH_BYTES {
            return;
        }
        self.paths_left -= 1;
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

    fn write(
        &mut self,
        step: Step,
        place: Place,
        mut paths: BTreeSet<String>,
        tree: &Tree,
    ) -> io::Result<()> {
        let timeline = self.replayed.timeline;
        let commit = &timeline.commits[step];
        let first_parent = self.first_parent(step, &place);
        let merged = commit
            .merged
            .iter()
            .filter_map(|&other| self.latest_on_line(other));
        let parents: Vec<Mark> = first_parent
            .into_iter()
            .chain(merged)
            .map(|parent| parent.mark)
            .collect();
        let mark = Mark::Commit(self.written.len());
        let reference = self.reference_of(&place);

        let record = commit.record();
        let author_date = record.date.or(record.committed).or(record.sent);
        let committer = match record.committer.label() {
            Some(_) => &record.committer,
            None => &record.author,
        };
        self.stream.commit(&CommitHeader {
            reference: &reference,
            mark,
            author: &self.signature(&record.author, author_date),
            committer: &self.signature(committer, record.committed.or(author_date)),
            message: &message(commit, &self.replayed.messages[step]),
            parents: &parents,
        })?;
        self.parents.extend(parents);
        self.written.push((reference, step));

        let branch = self.branches.entry(place.clone()).or_default();
        let is_fork = first_parent.is_none() || first_parent != branch.commits.last().copied();
        branch.commits.push(Written { step, mark });
        paths.extend(branch.pending.drain(..));
        // The parent may lack the changes of commits that were not picked.
        if is_fork && !self.request.filter.is_empty() {
            self.stream.delete("")?;
            match place.root.as_str() {
                "" => paths.extend(tree.entries().map(|(name, _)| name.into())),
                root => paths.extend([root.into()]),
            }
        }
        // After a gap, only what the commit itself gives is known, and what later hunks fit is tolerated.
        let follows_gap =
            first_parent.is_some_and(|parent| timeline.gap_between(parent.step, step).is_some());
        if follows_gap && self.request.standard < Standard::AsMailed {
            self.stream.delete("")?;
            paths.extend(self.bridged_paths(step, &place));
        }
        self.write_paths(step, &place, &paths, tree)
    }

    /// The place's paths at which a later change fits a version from before the step.
    fn bridged_paths(&self, step: Step, place: &Place) -> Vec<String> {
        let commit = &self.replayed.timeline.commits[step];
        let mut paths = Vec::new();
        for verdict in self
            .bridged
            .iter()
            .take_while(|verdict| verdict.made < step)
        {
            for fit in &verdict.fits {
                if fit.step > step && self.place_of(commit, folder_of(&fit.path)) == *place {
                    paths.push(fit.path.clone());
                }
            }
        }
        paths
    }

    /// Deletes what git has at the paths, and puts there what the tree has.
    fn write_paths(
        &mut self,
        step: Step,
        place: &Place,
        paths: &BTreeSet<String>,
        tree: &Tree,
    ) -> io::Result<()> {
        for path in paths {
            let inner = inner_path(place, path);
            if (is_safe(inner) || *path == place.root) && !path.is_empty() {
                self.stream.delete(inner)?;
            }
        }
        let files = self.replayed.timeline.commits[step].files();
        let copies = files.filter(|file| file.old_path.is_some());
        let copies: HashSet<&str> = copies.map(|file| file.path.as_str()).collect();
        for path in paths {
            if let Some(node) = tree.get(path) {
                let is_copied = prefixes(path).any(|prefix| copies.contains(prefix));
                let copied = is_copied.then_some(step);
                self.write_node(View { step, path, copied }, place, node)?;
            }
        }
        Ok(())
    }

    fn write_node(&mut self, view: View, place: &Place, node: &Node) -> io::Result<()> {
        let View { step, path, .. } = view;
        if self.paths_left == 0 || path.len() >= MAX_PATH_BYTES {
            return Ok(());
        }
        self.paths_left -= 1;
        let commit = &self.replayed.timeline.commits[step];
        match node {
            Node::Folder(_) if self.place_of(commit, path) != *place => {}
            Node::Folder(folder) => {
                for (name, node) in folder.entries() {
                    let path = &format!("{path}/{name}");
                    self.write_node(View { path, ..view }, place, node)?;
                }
            }
            Node::File(version) => {
                let inner = inner_path(place, path);
                if let Some(mode) = self.mode_if_written(*version, view)
                    && is_safe(inner)
                {
                    self.stream.put(inner, mode, Mark::Blob(*version))?;
                }
            }
        }
        Ok(())
    }

    fn mode_if_written(&self, version: VersionId, view: View) -> Option<u32> {
        let verdict = self.replayed.verdicts[version].as_ref()?;
        let certainty = verdict.at(self.replayed.timeline, view);
        if certainty.shortfall(self.request.standard).is_some() {
            return None;
        }
        Some(match verdict.mode {
            SYMLINK => SYMLINK,
            mode if mode & 0o100 != 0 => EXECUTABLE,
            _ => REGULAR,
        })
    }

    /// The commit that a branch was copied from, or else the one before on its place or line.
    fn first_parent(&self, step: Step, place: &Place) -> Option<Written> {
        let timeline = self.replayed.timeline;
        let commit = &timeline.commits[step];
        if !self.maps_folders(commit) {
            return self.latest_on_line(commit.parent?);
        }
        let copies = commit
            .files()
            .filter(|file| is_within(&place.root, &file.path));
        if let Some(copy) = copies.filter(|file| file.old_path.is_some()).last()
            && let Some(old_path) = &copy.old_path
            && let Some(rest) = below(&place.root, &copy.path)
            && let Some(source) = source_of(timeline, step, copy)
            && let Some(origin) =
                self.latest(&self.place_of(commit, &format!("{old_path}{rest}")), source)
        {
            return Some(origin);
        }
        self.latest(place, step)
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
    fn keep_loose_ends(&mut self) -> io::Result<Vec<String>> {
        let mut references = BTreeSet::new();
        for (number, (reference, step)) in self.written.iter().enumerate().rev() {
            let mark = Mark::Commit(number);
            if references.insert(reference.clone()) || self.parents.contains(&mark) {
                continue;
            }
            let commit = commit_name(self.replayed.timeline.commits[*step].record());
            let name = reference.splitn(3, '/').last().unwrap_or_default();
            let own = self.names.claim("heads", &format!("{name}-at-{commit}"));
            self.stream.set_reference(&own, mark)?;
            references.insert(own);
        }
        Ok(Vec::from_iter(references))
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

fn folder_of(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

fn inner_path<'p>(place: &Place, path: &'p str) -> &'p str {
    match below(path, &place.root) {
        Some(rest) if !place.root.is_empty() => rest.strip_prefix('/').unwrap_or(rest),
        _ => path,
    }
}

/// The log, and trailers that lead back to the old repository.
fn message(commit: &Commit, log: &str) -> String {
    let mut trailers = String::new();
    if let Link::Gap(flaw @ (Flaw::RevisionsMissing { .. } | Flaw::ParentMissing(_))) = &commit.link
    {
        trailers += &format!("Mail-Gap: {}\n", commit.cause(flaw.clone()));
    }
    match (commit.system, &commit.record().revision) {
        (System::Subversion, Some(number)) => trailers += &format!("Svn-Revision: {number}\n"),
        (_, Some(Revision::Hash(hash))) => trailers += &format!("Original-Commit: {hash}\n"),
        _ => {}
    }
    // git finds no trailers in a message's first paragraph.
    let log = if log.is_empty() {
        "(no log message)"
    } else {
        log
    };
    if trailers.is_empty() {
        return format!("{log}\n");
    }
    format!("{log}\n\n{trailers}")
}
