//! The commit that a mailed series applies to.
//!
//! Few series name their base, and hardly any applies at the tip a month later. But each diff names
//! the blobs that it was made from, and its author's tree was seldom far from the branch of that
//! day. Every candidate is tried with `git apply`, so that an answer holds for `git am` too.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::{fs, io};

use super::repository::GitRepository;
use super::runner::{BorrowedObjects, output};
use crate::error::Error;

/// A base is looked for this long before and after the day of the series.
const SEARCHED_SECONDS: i64 = 3 * 365 * 24 * 3600;
/// So many commits that change the series' files are compared with it, the nearest in time.
const MOST_COMPARED: usize = 200;
/// So many of those are tried.
const MOST_TRIED: usize = 30;

/// What a series tells of its base.
#[derive(Default)]
pub struct BaseClues {
    /// The hash of its `base-commit:` line.
    pub stated: Option<String>,
    /// When it was sent, in seconds since 1970.
    pub sent: i64,
    /// Each path that it touches, as that was before the series.
    pub files: Vec<FileBefore>,
    /// Each patch's diff, in order.
    pub diffs: Vec<Vec<u8>>,
}

/// A path that a series touches.
pub struct FileBefore {
    /// From the top of the repository.
    pub path: String,
    /// The series adds the file.
    pub is_new: bool,
    /// The start of its blob id, if the diff has one.
    pub blob: Option<String>,
}

/// The commit that a series is to be applied to.
#[derive(Debug)]
pub struct SeriesBase {
    /// The hash.
    pub commit: String,
    /// Why it is this one.
    pub source: BaseSource,
    /// `None` if no repository has the commit.
    pub applies: Option<bool>,
}

/// How a base was found.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BaseSource {
    /// The series names it.
    Stated,
    /// It has every blob that the series was made from.
    Blobs,
    /// It was on the branch when the series was sent, or as near to that time as can be.
    Date,
}

/// A commit, and how its files compare with those that the series was made from.
struct BaseCandidate<'a> {
    repository: &'a GitRepository,
    commit: String,
    /// Those that are as the series expects them.
    fitting_files: usize,
    /// Those that the series changes, in whatever state.
    present_files: usize,
}

impl BaseClues {
    /// The first of these at which the series applies: its stated base, a commit with its blobs, a
    /// commit near its date. Failing that, its stated base or the branch as of its date.
    pub fn find_base(&self, repositories: &[GitRepository]) -> Result<Option<SeriesBase>, Error> {
        // git is asked about paths line by line, and refuses those outside the tree.
        let is_in_tree = |file: &FileBefore| {
            let mut names = file.path.split('/');
            !file.path.contains(['\n', '\0']) && !names.any(|name| matches!(name, "" | "." | ".."))
        };
        let can_apply = !self.files.is_empty() && self.files.iter().all(is_in_tree);
        let repositories = if can_apply { repositories } else { &[] };

        let mut stated = None;
        if let Some(hash) = &self.stated {
            let base = self.try_stated(hash, repositories)?;
            if base.applies == Some(true) {
                return Ok(Some(base));
            }
            stated = Some(base);
        }

        // Walking the history of the files is slow, and most series fit the branch of their day.
        let of_the_day = self.candidates(repositories, BaseClues::on_its_day)?;
        let is_exact = |candidate: &&BaseCandidate| candidate.fitting_files == self.files.len();
        if let Some(base) = self.first_that_applies(of_the_day.iter().filter(is_exact))? {
            return Ok(Some(base));
        }
        let around = self.candidates(repositories, BaseClues::around_its_day)?;
        if let Some(base) = self.first_that_applies(around.iter().take(MOST_TRIED))? {
            return Ok(Some(base));
        }

        let nearest = of_the_day.iter().find(|found| found.present_files > 0);
        Ok(stated.or(nearest.map(|candidate| SeriesBase {
            commit: candidate.commit.clone(),
            source: BaseSource::Date,
            applies: Some(false),
        })))
    }

    fn try_stated(&self, hash: &str, repositories: &[GitRepository]) -> Result<SeriesBase, Error> {
        let mut base = SeriesBase {
            commit: hash.into(),
            source: BaseSource::Stated,
            applies: None,
        };
        for repository in repositories {
            repository.with_objects(|objects| {
                if let Ok(Some(commit)) = objects.commit_of(&[hash]) {
                    base.applies = Some(self.applies_at(objects, &commit)?);
                    base.commit = commit;
                }
                Ok(())
            })?;
        }
        Ok(base)
    }

    /// The commits that `list` gives for each branch, the best fit first.
    fn candidates<'a>(
        &self,
        repositories: &'a [GitRepository],
        list: fn(&BaseClues, &BorrowedObjects, &str) -> io::Result<Vec<String>>,
    ) -> Result<Vec<BaseCandidate<'a>>, Error> {
        let mut candidates = Vec::new();
        for repository in repositories {
            for tip in repository.tips()? {
                candidates.extend(repository.with_objects(|objects| {
                    self.compare(repository, objects, &list(self, objects, &tip.commit)?)
                })?);
            }
        }
        candidates.sort_by_key(|candidate| Reverse(candidate.fitting_files));
        Ok(candidates)
    }

    fn on_its_day(&self, objects: &BorrowedObjects, tip: &str) -> io::Result<Vec<String>> {
        let until = format!("--min-age={}", self.sent);
        let commit = objects.run(&["rev-list", "--first-parent", "-1", &until, tip])?;
        Ok(commit.lines().map(String::from).collect())
    }

    /// The commits before and after each change of the series' files, the nearest in time first.
    fn around_its_day(&self, objects: &BorrowedObjects, tip: &str) -> io::Result<Vec<String>> {
        let since = format!("--max-age={}", (self.sent.max(0) - SEARCHED_SECONDS).max(0));
        let until = format!("--min-age={}", self.sent.saturating_add(SEARCHED_SECONDS));
        let mut request = format!("{tip}\n--\n");
        for file in &self.files {
            request += &format!("{}\n", file.path);
        }
        let git = objects.command(&["log", "--format=%ct %H %P", &since, &until, "--stdin"]);
        let log = output(git, request.as_bytes())?;
        let log = String::from_utf8_lossy(&log);
        let mut changes: Vec<_> = log.lines().flat_map(|line| line.split_once(' ')).collect();
        changes.sort_by_key(|(seconds, _)| self.sent.abs_diff(seconds.parse().unwrap_or(0)));

        let mut commits = self.on_its_day(objects, tip)?;
        for (_, commit_and_parents) in changes.into_iter().take(MOST_COMPARED) {
            commits.extend(commit_and_parents.split_whitespace().map(String::from));
        }
        Ok(commits)
    }

    /// Of commits in which the series' files are the same, only the first is a candidate.
    fn compare<'a>(
        &self,
        repository: &'a GitRepository,
        objects: &BorrowedObjects,
        commits: &[String],
    ) -> io::Result<Vec<BaseCandidate<'a>>> {
        let mut candidates = Vec::new();
        let mut seen = HashSet::new();
        let mut request = String::new();
        for commit in commits {
            for file in &self.files {
                let (top_folder, _) = file.path.split_once('/').unwrap_or_default();
                request += &format!("{commit}:{}\n", file.path);
                request += &format!("{commit}:{top_folder}\n");
            }
        }
        let git = objects.command(&["cat-file", "--batch-check=%(objectname)"]);
        let answers = output(git, request.as_bytes())?;
        let answers = String::from_utf8_lossy(&answers);
        let mut ids = answers
            .lines()
            .map(|id| (!id.ends_with(" missing")).then_some(id));
        for commit in commits {
            let mut candidate = BaseCandidate {
                repository,
                commit: commit.clone(),
                fitting_files: 0,
                present_files: 0,
            };
            let mut blobs = Vec::new();
            for file in &self.files {
                let (blob, top_folder) = (ids.next().flatten(), ids.next().flatten());
                let fits = match (blob, &file.blob) {
                    // Without its folder, a new file would fit every project.
                    (None, _) => file.is_new && top_folder.is_some(),
                    (Some(blob), Some(start)) => !file.is_new && blob.starts_with(start),
                    (Some(_), None) => !file.is_new,
                };
                candidate.fitting_files += usize::from(fits);
                candidate.present_files += usize::from(blob.is_some());
                blobs.push(blob);
            }
            if seen.insert(blobs) {
                candidates.push(candidate);
            }
        }
        Ok(candidates)
    }

    fn first_that_applies<'c, 'a: 'c>(
        &self,
        candidates: impl Iterator<Item = &'c BaseCandidate<'a>>,
    ) -> Result<Option<SeriesBase>, Error> {
        let names_blobs = self.files.iter().any(|file| file.blob.is_some());
        for candidate in candidates {
            let BaseCandidate {
                repository, commit, ..
            } = candidate;
            if repository.with_objects(|objects| self.applies_at(objects, commit))? {
                let has_blobs = names_blobs && candidate.fitting_files == self.files.len();
                return Ok(Some(SeriesBase {
                    commit: commit.clone(),
                    source: if has_blobs {
                        BaseSource::Blobs
                    } else {
                        BaseSource::Date
                    },
                    applies: Some(true),
                }));
            }
        }
        Ok(None)
    }

    /// Applies the series to a temporary checkout of its files. In git's index alone it would write
    /// blobs, and for each that the source already has, git would touch the source's pack.
    fn applies_at(&self, objects: &BorrowedObjects, commit: &str) -> io::Result<bool> {
        let work_tree = objects.path().join("work");
        fs::create_dir(&work_tree)?;
        let in_work_tree = |arguments: &[&str]| {
            let mut git = objects.command(&[&["--work-tree=."], arguments].concat());
            git.current_dir(&work_tree);
            git
        };
        // On Windows, `read-tree` would refuse the whole tree for one name such as `aux.c`.
        let tree = objects.run(&["ls-tree", "-rz", commit]).unwrap_or_default();
        let paths: HashSet<&str> = self.files.iter().map(|file| &*file.path).collect();
        let mut entries = String::new();
        for entry in tree.split_terminator('\0') {
            if let Some((_mode_and_blob, path)) = entry.split_once('\t')
                && paths.contains(path)
            {
                entries += &format!("{entry}\0");
            }
        }
        // These fail for a file that the clone lacks, and `apply` then says if it matters.
        let add = in_work_tree(&["update-index", "-z", "--index-info"]);
        let _ = output(add, entries.as_bytes());
        let _ = output(in_work_tree(&["checkout-index", "--all"]), b"");

        let mut apply = in_work_tree(&["apply", "--whitespace=nowarn"]);
        for (number, diff) in self.diffs.iter().enumerate() {
            let file = objects.path().join(format!("{number}.diff"));
            fs::write(&file, diff)?;
            apply.arg(file);
        }
        Ok(output(apply, b"").is_ok())
    }
}
