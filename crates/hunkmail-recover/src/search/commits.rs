//! Which of an archive's repositories a commit belongs to, and the search within one of them.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ops::ControlFlow;
use std::sync::Arc;

use hunkmail_commits::keys::subversion_key;
use hunkmail_commits::{CommitsByHash, repository};
use hunkmail_engine::{Detail, Records, Search};
use hunkmail_parse::Record;
use hunkmail_query::{Key, Query, Term, quote};

use crate::error::{Error, Result};

const NAMELESS: &str = "dialect:subversion NOT list:/./ NOT project:/./";
const NAMED: &str = "dialect:subversion (list:/./ OR project:/./)";
/// So many revisions beside a folder's nameless ones are asked whose they are.
const NEIGHBOURS: usize = 8;

/// A record without its text. It is shared since it is large, and is sorted and regrouped often.
pub type SharedHead = Arc<Record>;

/// The name by which a request picks the commit's repository.
pub fn repository_of(archive: &Records, commit: &Record) -> Result<String> {
    Ok(CommitSearch::new(archive, None)?.name_of(commit))
}

/// Searches an archive, or one of its repositories.
#[derive(Clone)]
pub struct CommitSearch<'a> {
    pub archive: &'a Records,
    repository: Option<String>,
    /// For each name that has turned out to be another repository's, the name of that one.
    aliases: HashMap<String, String>,
}

impl<'a> CommitSearch<'a> {
    pub fn new(archive: &'a Records, repository: Option<&str>) -> Result<CommitSearch<'a>> {
        let mut search = CommitSearch {
            archive,
            repository: None,
            aliases: HashMap::new(),
        };
        search.name_the_nameless()?;
        search.repository = repository.map(String::from);
        Ok(search)
    }

    /// The same for one repository.
    pub fn within(&self, repository: &str) -> CommitSearch<'a> {
        CommitSearch {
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
    fn name_the_nameless(&mut self) -> Result<()> {
        let nameless = Query::parse(NAMELESS)?;
        if !self.has_hit(&nameless)? || !self.has_hit(&Query::parse(NAMED)?)? {
            return Ok(());
        }
        let mut by_folder: HashMap<String, BTreeSet<u64>> = HashMap::new();
        self.each_hit(&nameless, |head| {
            let numbers = by_folder.entry(repository(&head)).or_default();
            numbers.extend(head.svn_revision);
        })?;
        for (folder, numbers) in by_folder {
            let beside = numbers
                .iter()
                .flat_map(|number| [number.saturating_sub(1), number.saturating_add(1)])
                .filter(|number| !numbers.contains(number));
            let mut names = BTreeSet::new();
            for number in beside.take(NEIGHBOURS) {
                let revision = Term::Key(Key::Revision, format!("r{number}"));
                for head in self.archive.find(revision, Detail::Head)? {
                    if lies_in(&head, &folder) {
                        names.insert(repository(&head));
                    }
                }
            }
            if let (Some(name), None) = (names.pop_first(), names.pop_first()) {
                self.aliases.insert(folder, name);
            }
        }
        Ok(())
    }

    /// A list that announces a commit of an indexed repository is that repository's, whatever it is
    /// called.
    pub fn join_lists_to_repositories(&mut self, heads: &[SharedHead]) {
        let by_hash = CommitsByHash::new(heads);
        for notice in heads.iter().filter(|head| !head.is_from_repository()) {
            let mut same = by_hash.same_as(notice).map(|position| &heads[position]);
            if let Some(commit) = same.find(|head| head.is_from_repository())
                && repository(commit) != repository(notice)
            {
                self.aliases.insert(repository(notice), repository(commit));
            }
        }
    }

    /// The name of the record's repository.
    pub fn name_of(&self, record: &Record) -> String {
        let own = repository(record);
        self.aliases.get(&own).cloned().unwrap_or(own)
    }

    pub fn allows(&self, record: &Record) -> bool {
        self.repository.is_none() || self.allows_name(&self.name_of(record))
    }

    pub fn allows_name(&self, name: &str) -> bool {
        let wanted = self.repository.as_ref();
        wanted.is_none_or(|wanted| name.eq_ignore_ascii_case(wanted))
    }

    /// How many of the commits each repository has.
    pub fn count_by_repository(&self, heads: &[SharedHead]) -> RepositoryCounts {
        let mut counts = RepositoryCounts::default();
        for head in heads {
            counts.add(self.name_of(head));
        }
        counts
    }

    /// The mails with the record's Subversion number, if it is not the only one.
    pub fn with_same_number(&self, record: &Record) -> Result<Vec<Record>> {
        if let Some(number) = record.svn_revision {
            let key = subversion_key(&repository(record), number);
            if self.archive.count_related(key)? > 1 {
                return Ok(self.archive.related(key, Detail::Head)?);
            }
        }
        Ok(Vec::new())
    }

    /// All commits of the record's repository.
    pub fn all_commits(&self, record: &Record) -> Result<Vec<SharedHead>> {
        let mut query = String::from("kind:commit");
        if self.aliases.is_empty() && (record.project.is_some() || record.list.is_some()) {
            let name = quote(&repository(record));
            query += &format!(" (project:{name} OR list:{name})");
        }
        let own = self.within(&self.name_of(record));
        own.heads(&Query::parse(&query)?)
    }

    /// Hands the hits to `each`, newest first.
    pub fn each_hit(&self, query: &Query, mut each: impl FnMut(SharedHead)) -> Result<()> {
        let search = Search {
            detail: Detail::Head,
            ..Search::all(query)
        };
        let if_allowed = |head: Record| self.allows(&head).then(|| Arc::new(head));
        self.archive.search(&search, if_allowed, |head| {
            if let Some(head) = head {
                each(head);
            }
            ControlFlow::Continue(())
        })?;
        Ok(())
    }

    pub fn heads(&self, query: &Query) -> Result<Vec<SharedHead>> {
        let mut heads = Vec::new();
        self.each_hit(query, |head| heads.push(head))?;
        Ok(heads)
    }

    fn has_hit(&self, query: &Query) -> Result<bool> {
        let search = Search {
            detail: Detail::Head,
            limit: Some(1),
            ..Search::all(query)
        };
        Ok(!self.archive.collect(&search)?.is_empty())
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
pub struct RepositoryCounts {
    commits: BTreeMap<String, usize>,
}

impl RepositoryCounts {
    pub fn add(&mut self, repository: String) {
        *self.commits.entry(repository).or_default() += 1;
    }

    /// Makes sure that the repository is among them, even without a commit.
    pub fn include(&mut self, repository: &str) {
        self.commits.entry(repository.into()).or_default();
    }

    pub fn retain(&mut self, is_kept: impl Fn(&String) -> bool) {
        self.commits.retain(|name, _| is_kept(name));
    }

    pub fn has_several(&self) -> bool {
        self.commits.len() > 1
    }

    /// The only one, if any. Fails if there are several, so that the user can say which is meant.
    pub fn expect_one(self) -> Result<Option<String>> {
        if !self.has_several() {
            return Ok(self.commits.into_keys().next());
        }
        let mut repositories = Vec::from_iter(self.commits);
        repositories.sort_by_key(|(_, commits)| Reverse(*commits));
        Err(Error::SeveralRepositories(repositories))
    }
}
