//! Finds the few commits that one path's history is made of, however large the repository is.
//!
//! Which paths to ask for shows only as the path is followed back, so searching and following take
//! turns.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::fmt::Write;

use hunkmail_parse::{File, Id, Kind, Status};
use hunkmail_query::{Query, quote};

use super::commits::{CommitSearch, SharedHead};
use crate::error::{Error, Result};
use crate::paths::{TRUNK_DEPTH, is_within, prefixes, touched_paths, trimmed, without_trunk};
use crate::timeline::commits::Timeline;
use crate::timeline::follow::follow;

/// After this many renames, it is quicker to load all renames than to find them one by one.
const ROUNDS_BEFORE_ALL_MOVES: usize = 3;
/// The start of a long path is enough to find it.
const LONGEST_TERM: usize = 120;
/// One query has alternatives up to this size.
const QUERY_BYTES: usize = 4000;
/// Each has a few terms, and a query may have 256.
const ALTERNATIVES_IN_QUERY: usize = 48;

/// The records that were found so far, and what was searched for.
#[derive(Clone)]
pub struct PathSearch<'a> {
    pub commits: CommitSearch<'a>,
    kind: Kind,
    heads: Vec<SharedHead>,
    ids: HashSet<Id>,
    searched_names: HashSet<String>,
    searched_folders: HashSet<String>,
}

impl<'a> PathSearch<'a> {
    /// Begins with the records that may have the path, or one that ends in it.
    pub fn new(commits: CommitSearch<'a>, kind: Kind, path: &str) -> Result<PathSearch<'a>> {
        let mut search = PathSearch {
            commits,
            kind,
            heads: Vec::new(),
            ids: HashSet::new(),
            searched_names: HashSet::new(),
            searched_folders: HashSet::new(),
        };
        search.search_names([path])?;
        search.commits.join_lists_to_repositories(&search.heads);
        Ok(search)
    }

    /// The same with only one repository's records, now and later.
    pub fn within(&self, repository: &str) -> PathSearch<'a> {
        let mut narrower = self.clone();
        narrower.commits = self.commits.within(repository);
        narrower.heads.retain(|head| narrower.commits.allows(head));
        narrower
    }

    fn add(&mut self, head: SharedHead) {
        if self.ids.insert(head.id) {
            self.heads.push(head);
        }
    }

    fn with_file(&self, is_wanted: impl Fn(&File) -> bool) -> Vec<SharedHead> {
        let has_file = |head: &&SharedHead| head.files.iter().any(&is_wanted);
        self.heads.iter().filter(has_file).cloned().collect()
    }

    /// The path itself if a record has it or a folder's copy made it, or else the one path that ends
    /// in it. Either is without `trunk`.
    pub fn full_name(&mut self, path: &str) -> Result<String> {
        let wanted = without_trunk(path);
        if !self.touching(&wanted).is_empty() {
            return Ok(wanted);
        }
        let ending = format!("/{}", trimmed(path));
        let mut longer = BTreeSet::new();
        let files = self.heads.iter().flat_map(|head| &head.files);
        for touched in files.flat_map(touched_paths) {
            let name = without_trunk(touched);
            // `trunk/a.c` is not the end of `branches/fog/a.c`.
            if name.ends_with(&ending) || touched.ends_with(&ending) {
                longer.insert(name);
            }
        }
        if longer.is_empty() || !self.copies_that_made(trimmed(path))?.is_empty() {
            return Ok(wanted);
        }
        if longer.len() > 1 {
            return Err(Error::AmbiguousPath(path.into(), Vec::from_iter(longer)));
        }
        Ok(longer.pop_first().unwrap_or(wanted))
    }

    /// The records that touch the file or folder, with or without `trunk`, newest first.
    pub fn touching(&self, name: &str) -> Vec<SharedHead> {
        let is_named = |own: &str| is_within(own, name) || is_within(&without_trunk(own), name);
        self.with_file(|file| touched_paths(file).any(is_named))
    }

    /// As `touching`. Failing those, a copy of a folder above the path may have made it.
    pub fn touching_or_copying(&mut self, path: &str, name: &str) -> Result<Vec<SharedHead>> {
        let touching = self.touching(name);
        if touching.is_empty() {
            return self.copies_that_made(path);
        }
        Ok(touching)
    }

    /// The records that add a folder above the path, which may be a copy that names no origin.
    pub fn adding_folder_above(&mut self, path: &str) -> Result<Vec<SharedHead>> {
        self.search_folders([path])?;
        Ok(self.with_file(|file| {
            file.status == Status::Added
                && (is_within(path, &file.path) || is_within(path, &without_trunk(&file.path)))
        }))
    }

    /// The copies of a folder above the path, in those repositories whose original had the file.
    fn copies_that_made(&mut self, path: &str) -> Result<Vec<SharedHead>> {
        self.search_folders([path])?;
        let in_trunk = format!("trunk/{path}");
        let copies = self.with_file(|file| {
            file.old_path.is_some()
                && (is_within(path, &file.path) || is_within(&in_trunk, &file.path))
        });
        let mut by_repository: BTreeMap<String, Vec<SharedHead>> = BTreeMap::new();
        for copy in copies {
            let repository = self.commits.name_of(&copy);
            by_repository.entry(repository).or_default().push(copy);
        }
        let mut makers = Vec::new();
        for (repository, copies) in by_repository {
            let timeline = self.within(&repository).timeline_of(path, true)?;
            if !follow(&timeline, path, true).commits.is_empty() {
                makers.extend(copies);
            }
        }
        Ok(makers)
    }

    /// Searches until the timeline has all commits of the path's history.
    pub fn timeline_of(mut self, path: &str, crosses_moves: bool) -> Result<Timeline> {
        let (mut round, mut known) = (0, 0);
        loop {
            // A number may have been given out again, to a commit that touches other paths.
            for position in known..self.heads.len() {
                for head in self.commits.with_same_number(&self.heads[position])? {
                    if head.kind == self.kind {
                        self.add(head.into());
                    }
                }
            }
            known = self.heads.len();
            let timeline = Timeline::new(self.heads.clone());
            if !crosses_moves {
                return Ok(timeline);
            }
            let paths = follow(&timeline, path, crosses_moves).paths;
            self.search_names(paths.iter().map(String::as_str))?;
            self.search_folders(paths.iter().map(String::as_str))?;
            if self.heads.len() == known {
                return Ok(timeline);
            }
            round += 1;
            if round == ROUNDS_BEFORE_ALL_MOVES {
                self.search("", vec!["status:renamed OR status:copied".into()])?;
            }
        }
    }

    fn search_names<'p>(&mut self, paths: impl IntoIterator<Item = &'p str>) -> Result<()> {
        let mut alternatives = Vec::new();
        for name in paths.into_iter().map(without_trunk) {
            if self.searched_names.insert(name.clone()) {
                // `trunk` may stand between any two of the first parts, so each is asked for alone.
                let parts = name
                    .splitn(TRUNK_DEPTH + 1, '/')
                    .filter(|part| !part.is_empty());
                let terms: Vec<_> = parts.map(path_term).collect();
                alternatives.extend((!terms.is_empty()).then(|| terms.join(" ")));
            }
        }
        self.search("", alternatives)
    }

    /// Subversion copies and deletes a folder without naming the files in it:
    ///
    /// ```text
    /// Copied: trunk/lens (from rev 41, trunk/glass)
    /// ```
    fn search_folders<'p>(&mut self, paths: impl IntoIterator<Item = &'p str>) -> Result<()> {
        if self.kind != Kind::Commit {
            return Ok(());
        }
        let mut alternatives = Vec::new();
        for path in paths {
            let in_trunk = format!("trunk/{path}");
            for folder in prefixes(path).chain(prefixes(&in_trunk)) {
                if folder != path && self.searched_folders.insert(folder.into()) {
                    alternatives.push(exact_path_term(folder));
                }
            }
        }
        self.search("(dialect:subversion OR dialect:bazaar)", alternatives)
    }

    fn search(&mut self, condition: &str, alternatives: Vec<String>) -> Result<()> {
        let kind = self.kind.name();
        for any in in_few_queries(alternatives) {
            let query = Query::parse(&format!("kind:{kind} {condition} {any}"))?;
            for head in self.commits.heads(&query)? {
                self.add(head);
            }
        }
        Ok(())
    }
}

/// Joins the alternatives with `OR`, into as few groups as stay within a query's size.
pub fn in_few_queries(alternatives: Vec<String>) -> Vec<String> {
    let mut groups: Vec<String> = Vec::new();
    for (position, alternative) in alternatives.iter().enumerate() {
        let is_full = position % ALTERNATIVES_IN_QUERY == 0;
        match groups.last_mut() {
            Some(group) if !is_full && group.len() < QUERY_BYTES => {
                *group += &format!(" OR ({alternative})");
            }
            _ => groups.push(format!("({alternative})")),
        }
    }
    groups.iter().map(|group| format!("({group})")).collect()
}

/// A term that every path with this text meets.
pub fn path_term(text: &str) -> String {
    format!(
        "path:{}",
        quote(&text[..text.floor_char_boundary(LONGEST_TERM)])
    )
}

fn exact_path_term(path: &str) -> String {
    let start = &path[..path.floor_char_boundary(LONGEST_TERM)];
    let mut regex = String::new();
    for character in start.chars() {
        if character.is_ascii_alphanumeric() {
            regex.push(character);
        } else {
            let _ = write!(regex, "\\x{{{:x}}}", u32::from(character));
        }
    }
    let end = if start == path { "$" } else { "" };
    format!("path:/(?-i)^{regex}{end}/")
}
