//! Which of an archive's repositories a question is about, and the search for its commits.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::convert::identity;
use std::ops::ControlFlow;
use std::time::Instant;

use hunkmail_engine::{Detail, Records, Search};
use hunkmail_parse::{Kind, Record};
use hunkmail_query::{Key, Query, Term, quote};

use hunkmail_commits::error::{Error, Result};
use hunkmail_commits::keys::{repository, subversion_key};
use hunkmail_review::{Relationship, links};

const NAMELESS: &str = "dialect:subversion NOT list:/./ NOT project:/./";
const NAMED: &str = "dialect:subversion (list:/./ OR project:/./)";
/// So many revisions beside a folder's nameless ones are asked whose they are.
const NEIGHBOURS: usize = 8;
/// So many of a list's latest applied patches are asked where they went.
const APPLIED_SAMPLE: usize = 5;

/// What narrows a question to one repository.
#[derive(Clone, Copy, Default)]
pub struct Choice<'a> {
    /// Its name, as [`Error::SeveralRepositories`] lists it.
    pub repository: Option<&'a str>,
    /// As in a [`Search`].
    pub deadline: Option<Instant>,
}

/// The name by which a [`Choice`] picks the commit's repository.
pub fn repository_of(archive: &Records, commit: &Record) -> Result<String> {
    Ok(Finder::new(archive, Choice::default())?.name_of(commit))
}

/// The name of the repository that a patch is meant for, if the archive tells: the one that took
/// it or other patches of its list, or else the one that goes by the name of that list.
pub fn target_of(archive: &Records, patch: &Record) -> Result<Option<String>> {
    let finder = Finder::new(archive, Choice::default())?;
    let mut patches = vec![patch.clone()];
    if let Some(list) = &patch.list {
        let applied = Query::parse(&format!("is:applied list:{}", quote(list)))?;
        finder.search_up_to(&applied, Some(APPLIED_SAMPLE), |head| {
            if head.lists().contains(&list.as_str()) {
                patches.push(head);
            }
            ControlFlow::Continue(())
        })?;
    }
    for patch in &patches {
        let Some(whole) = archive.with_id(patch.id, Detail::Whole)? else {
            continue;
        };
        for link in links(archive, &whole)? {
            if link.relationship == Relationship::SameChange && link.record.kind == Kind::Commit {
                return Ok(Some(finder.name_of(&link.record)));
            }
        }
    }
    let is_named = patch.project.is_some() || patch.list.is_some();
    Ok(is_named.then(|| repository(patch)))
}

/// Searches an archive, or one of its repositories.
#[derive(Clone)]
pub struct Finder<'a> {
    pub archive: &'a Records,
    repository: Option<String>,
    deadline: Option<Instant>,
    /// For a folder of mail whose nameless commits belong to a named repository, that name.
    adoptions: HashMap<String, String>,
}

impl<'a> Finder<'a> {
    pub fn new(archive: &'a Records, choice: Choice) -> Result<Finder<'a>> {
        let mut finder = Finder {
            archive,
            repository: None,
            deadline: choice.deadline,
            adoptions: HashMap::new(),
        };
        finder.adoptions = finder.find_adoptions()?;
        finder.repository = choice.repository.map(String::from);
        Ok(finder)
    }

    /// The same for one repository.
    pub fn within(&self, repository: &str) -> Finder<'a> {
        Finder {
            repository: Some(repository.into()),
            ..self.clone()
        }
    }

    /// pipermail keeps no list header, so a list that drops its subject tag loses its name:
    ///
    /// ```text
    /// Subject: [Lamp-commits] r55 - trunk
    /// Subject: r56 - trunk
    /// ```
    ///
    /// The numbers show that it is still the same repository.
    fn find_adoptions(&self) -> Result<HashMap<String, String>> {
        let nameless = Query::parse(NAMELESS)?;
        let mut adoptions = HashMap::new();
        if !self.has_hit(&nameless)? || !self.has_hit(&Query::parse(NAMED)?)? {
            return Ok(adoptions);
        }
        let mut by_folder: HashMap<String, BTreeSet<u64>> = HashMap::new();
        self.search(&nameless, |head| {
            by_folder
                .entry(repository(&head))
                .or_default()
                .extend(head.svn_revision);
            ControlFlow::Continue(())
        })?;
        for (folder, numbers) in by_folder {
            let beside = numbers
                .iter()
                .flat_map(|number| [number.saturating_sub(1), number.saturating_add(1)]);
            let mut names = BTreeSet::new();
            for number in beside
                .filter(|number| !numbers.contains(number))
                .take(NEIGHBOURS)
            {
                let query = Query::from(Term::Key(Key::Revision, format!("r{number}")));
                let heads = self.heads(&query)?;
                names.extend(
                    heads
                        .iter()
                        .filter(|head| lies_in(head, &folder))
                        .map(repository),
                );
            }
            if let (Some(name), None) = (names.pop_first(), names.pop_first()) {
                adoptions.insert(folder, name);
            }
        }
        Ok(adoptions)
    }

    /// The name of the record's repository.
    pub fn name_of(&self, record: &Record) -> String {
        let own = repository(record);
        self.adoptions.get(&own).cloned().unwrap_or(own)
    }

    pub fn allows(&self, record: &Record) -> bool {
        let wanted = self.repository.as_ref();
        wanted.is_none_or(|name| self.name_of(record).eq_ignore_ascii_case(name))
    }

    /// The heads of the other mails with the record's Subversion number.
    pub fn namesakes(&self, record: &Record) -> Result<Vec<Record>> {
        let mut heads = Vec::new();
        if let Some(number) = record.svn_revision {
            let key = subversion_key(&repository(record), number);
            if self.archive.count_related(key)? > 1 {
                heads = self.archive.related(key, Detail::Head)?;
            }
        }
        heads.retain(|head| head.id != record.id);
        Ok(heads)
    }

    /// The heads of all commits of the record's repository.
    pub fn all_commits(&self, record: &Record) -> Result<Vec<Record>> {
        let own = self.within(&self.name_of(record));
        own.heads(&self.commits_beside(record)?)
    }

    /// A query that all commits of the record's repository meet, and few others.
    fn commits_beside(&self, record: &Record) -> Result<Query> {
        if !self.adoptions.is_empty() || (record.project.is_none() && record.list.is_none()) {
            return Ok(Query::parse("kind:commit")?);
        }
        let name = quote(&repository(record));
        Ok(Query::parse(&format!(
            "kind:commit (project:{name} OR list:{name})"
        ))?)
    }

    pub fn check_deadline(&self) -> Result<()> {
        match self.deadline {
            Some(deadline) if Instant::now() > deadline => {
                Err(hunkmail_engine::Error::TimedOut.into())
            }
            _ => Ok(()),
        }
    }

    /// Hands the heads of the hits to `each`, newest first.
    pub fn search(&self, query: &Query, each: impl FnMut(Record) -> ControlFlow<()>) -> Result<()> {
        self.search_up_to(query, None, each)
    }

    fn search_up_to(
        &self,
        query: &Query,
        limit: Option<usize>,
        mut each: impl FnMut(Record) -> ControlFlow<()>,
    ) -> Result<()> {
        let search = Search {
            detail: Detail::Head,
            deadline: self.deadline,
            limit,
            ..Search::all(query)
        };
        self.archive.search(&search, identity, |record| {
            if self.allows(&record) {
                each(record)
            } else {
                ControlFlow::Continue(())
            }
        })?;
        Ok(())
    }

    pub fn heads(&self, query: &Query) -> Result<Vec<Record>> {
        let mut heads = Vec::new();
        self.search(query, |record| {
            heads.push(record);
            ControlFlow::Continue(())
        })?;
        Ok(heads)
    }

    fn has_hit(&self, query: &Query) -> Result<bool> {
        let mut has_hit = false;
        self.search_up_to(query, Some(1), |_| {
            has_hit = true;
            ControlFlow::Break(())
        })?;
        Ok(has_hit)
    }
}

fn lies_in(record: &Record, folder: &str) -> bool {
    let mut folders = record
        .sources
        .iter()
        .filter_map(|source| source.path.parent());
    folders.any(|own| own.to_string_lossy() == folder)
}

/// How many commits each repository has among some records.
#[derive(Default)]
pub struct Census {
    commits: BTreeMap<String, usize>,
}

impl Census {
    pub fn add(&mut self, repository: String) {
        *self.commits.entry(repository).or_default() += 1;
    }

    pub fn has_several(&self) -> bool {
        self.commits.len() > 1
    }

    /// Fails if there are several, so that the user can say which is meant.
    pub fn expect_one(self) -> Result<()> {
        if !self.has_several() {
            return Ok(());
        }
        let mut repositories = Vec::from_iter(self.commits);
        repositories.sort_by_key(|(_, commits)| Reverse(*commits));
        Err(Error::SeveralRepositories(repositories))
    }
}
