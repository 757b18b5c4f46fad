//! Finds the few commits that one path's history is made of, however large the repository is.
//!
//! Which paths to ask for shows only as the trail goes back, so searching and following take turns.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::fmt::Write;

use hunkmail_parse::{Id, Kind, Record, Status};
use hunkmail_query::{Query, quote};

use crate::choice::Finder;
use crate::paths::{TRUNK_DEPTH, bridged, is_within, prefixes, trimmed};
use crate::timeline::Timeline;
use crate::trail::{touched_paths, trail};
use hunkmail_commits::error::{Error, Result};

/// After this many renames, it is quicker to load all renames than to find them one by one.
const ROUNDS_BEFORE_ALL_MOVES: usize = 3;
/// The start of a long path is enough to find it.
const LONGEST_TERM: usize = 120;
/// One query has alternatives up to this size.
const QUERY_BYTES: usize = 4000;
/// Each has a few terms, and a query may have 256.
const ALTERNATIVES_IN_QUERY: usize = 48;

pub struct Gatherer<'a> {
    finder: Finder<'a>,
    kind: Kind,
    heads: Vec<Record>,
    ids: HashSet<Id>,
    searched_names: HashSet<String>,
    searched_folders: HashSet<String>,
    /// So many of the heads were asked for other mails with their number.
    numbered: usize,
}

impl<'a> Gatherer<'a> {
    pub fn new(finder: Finder<'a>, kind: Kind) -> Gatherer<'a> {
        Gatherer {
            finder,
            kind,
            heads: Vec::new(),
            ids: HashSet::new(),
            searched_names: HashSet::new(),
            searched_folders: HashSet::new(),
            numbered: 0,
        }
    }

    /// The same with only one repository's records, now and later.
    pub fn within(&self, repository: &str) -> Gatherer<'a> {
        let finder = self.finder.within(repository);
        let mut narrower = Gatherer::new(finder.clone(), self.kind);
        narrower.searched_names = self.searched_names.clone();
        narrower.searched_folders = self.searched_folders.clone();
        for head in self.heads.iter().filter(|head| finder.allows(head)) {
            narrower.add(head.clone());
        }
        narrower
    }

    fn add(&mut self, head: Record) {
        if self.ids.insert(head.id) {
            self.heads.push(head);
        }
    }

    /// The bridged path if a record has it or a folder's copy made it, or else the one path that
    /// ends in it.
    pub fn full_name(&mut self, path: &str) -> Result<String> {
        let wanted = bridged(path);
        self.search_names([path])?;
        let ending = format!("/{}", trimmed(path));
        let mut longer = BTreeSet::new();
        for touched in self
            .heads
            .iter()
            .flat_map(|head| &head.files)
            .flat_map(touched_paths)
        {
            let name = bridged(touched);
            if is_within(&name, &wanted) || is_within(touched, &wanted) {
                return Ok(wanted);
            }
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

    /// The records that touch the bridged name. Failing those, a copy of a folder above it may have
    /// made it.
    pub fn touching(&mut self, path: &str, name: &str) -> Result<Vec<Record>> {
        let touches = |head: &&Record| {
            let mut paths = head.files.iter().flat_map(touched_paths);
            paths.any(|own| is_within(&bridged(own), name) || is_within(own, name))
        };
        let touching: Vec<Record> = self.heads.iter().filter(touches).cloned().collect();
        if touching.is_empty() {
            return self.copies_that_made(path);
        }
        Ok(touching)
    }

    /// The records that add a folder above the path, which may be a copy that names no origin.
    /// Call it after `touching`.
    pub fn adding_folder_above(&self, path: &str) -> Vec<&Record> {
        let adds = |head: &&Record| {
            let mut added = head
                .files
                .iter()
                .filter(|file| file.status == Status::Added);
            added.any(|file| is_within(path, &file.path) || is_within(path, &bridged(&file.path)))
        };
        self.heads.iter().filter(adds).collect()
    }

    /// The copies of a folder above the path, in those repositories whose original had the file.
    fn copies_that_made(&mut self, path: &str) -> Result<Vec<Record>> {
        self.search_folders([path])?;
        let in_trunk = format!("trunk/{path}");
        let mut by_repository: BTreeMap<String, Vec<Record>> = BTreeMap::new();
        for head in &self.heads {
            let mut copies = head.files.iter().filter(|file| file.old_path.is_some());
            if copies.any(|file| is_within(path, &file.path) || is_within(&in_trunk, &file.path)) {
                let repository = self.finder.name_of(head);
                by_repository
                    .entry(repository)
                    .or_default()
                    .push(head.clone());
            }
        }
        let mut makers = Vec::new();
        for (repository, copies) in by_repository {
            let timeline = self.within(&repository).timeline_of(path, true)?;
            if !trail(&timeline, path, true).stops.is_empty() {
                makers.extend(copies);
            }
        }
        Ok(makers)
    }

    /// Searches until the timeline has all commits of the path's trail.
    pub fn timeline_of(mut self, path: &str, follows: bool) -> Result<Timeline> {
        let mut round = 0;
        loop {
            self.finder.check_deadline()?;
            self.add_namesakes()?;
            let timeline = Timeline::new(self.heads.clone());
            if !follows {
                return Ok(timeline);
            }
            let paths = trail(&timeline, path, follows).paths;
            let count = self.heads.len();
            self.search_names(paths.iter().map(String::as_str))?;
            self.search_folders(paths.iter().map(String::as_str))?;
            if self.heads.len() == count {
                return Ok(timeline);
            }
            round += 1;
            if round == ROUNDS_BEFORE_ALL_MOVES {
                self.search("", vec!["status:renamed OR status:copied".into()])?;
            }
        }
    }

    /// A number may have been given out again, to a commit that touches other paths.
    fn add_namesakes(&mut self) -> Result<()> {
        for position in self.numbered..self.heads.len() {
            for head in self.finder.namesakes(&self.heads[position])? {
                if head.kind == self.kind {
                    self.add(head);
                }
            }
        }
        self.numbered = self.heads.len();
        Ok(())
    }

    fn search_names<'p>(&mut self, paths: impl IntoIterator<Item = &'p str>) -> Result<()> {
        let mut alternatives = Vec::new();
        for name in paths.into_iter().map(bridged) {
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
            for head in self.finder.heads(&query)? {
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
