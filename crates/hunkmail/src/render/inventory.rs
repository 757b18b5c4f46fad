//! What an archive holds, as `status` reports it. The names of the fields are those of its JSON.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use anyhow::Result;
use chrono::DateTime;
use hunkmail_archive::{ClusterStatus, DERIVATION_VERSION, FORMAT, Index, Notices, SourceFile};
use serde::Serialize;

pub const SET_ASIDE: &str = "a damaged index, kept since it may have records that no source in \
    reach has; `hunkmail index` reads a source when it is back, and then this folder can be deleted";

/// How many records there are under each name.
pub type RecordsByName = BTreeMap<String, u64>;

#[derive(Default, Serialize)]
pub struct Inventory {
    pub archive: String,
    pub records: u64,
    pub index_bytes: u64,
    pub unfinished: bool,
    pub format: u32,
    /// Records that an earlier release read.
    pub stale: u64,
    pub sources: Vec<SourceFigures>,
    pub kinds: RecordsByName,
    pub dialects: RecordsByName,
    pub warnings: RecordsByName,
    /// By path, why a file gave no records, or not all.
    pub problems: BTreeMap<String, String>,
    pub cluster: Option<ClusterFigures>,
}

#[derive(Serialize)]
pub struct ClusterFigures {
    pub address: String,
    pub writers: Vec<WriterFigures>,
}

/// An archive that writes to the cluster.
#[derive(Serialize)]
pub struct WriterFigures {
    pub name: String,
    /// It is sending records, or was stopped while it did.
    pub unfinished: bool,
    /// Its records that the cluster would not take.
    pub refused: u64,
}

#[derive(Serialize)]
pub struct SourceFigures {
    pub path: String,
    pub files: usize,
    pub missing: bool,
    /// `None` if an earlier release read any of it.
    pub notices: Option<NoticeFigures>,
    pub repository: Option<ChosenCommits>,
}

/// Which commits of a git repository are read.
#[derive(Serialize)]
pub struct ChosenCommits {
    /// As the user named them. Empty for the main branch.
    pub branches: Vec<String>,
    /// The first day.
    pub since: Option<String>,
}

#[derive(Serialize)]
pub struct NoticeFigures {
    pub total: u64,
    pub unread: Shortfall,
    pub lossy: Shortfall,
}

/// The notices that were not understood in one way.
#[derive(Serialize)]
pub struct Shortfall {
    pub count: u64,
    /// From 0 to 1, and `None` for a source without notices.
    pub share: Option<f64>,
    /// Lists those of all sources.
    pub query: &'static str,
}

impl Inventory {
    pub fn of(index: &Index) -> Result<Inventory> {
        let archive = index.archive();
        let census = index.engine().record_counts()?;
        let mut inventory = Inventory {
            archive: archive.root().display().to_string(),
            records: census.records,
            index_bytes: index.engine().stored_bytes()?,
            cluster: index.cluster_status().map(ClusterFigures::of),
            unfinished: index.is_unfinished(),
            format: FORMAT,
            stale: census.stale(DERIVATION_VERSION),
            kinds: census.kinds,
            dialects: census.dialects,
            warnings: census.warnings,
            ..Inventory::default()
        };
        let files = index.source_files()?;
        // A mere reader of a cluster has no folder of its own.
        if archive.exists() || inventory.cluster.is_none() {
            inventory.sources = SourceFigures::all(archive.root(), &archive.sources()?, &files);
        }
        for repository in archive.repositories()? {
            let path = repository.path().display().to_string();
            if let Some(source) = inventory
                .sources
                .iter_mut()
                .find(|source| source.path == path)
            {
                let since = repository
                    .selection
                    .since
                    .and_then(DateTime::from_timestamp_secs);
                source.repository = Some(ChosenCommits {
                    branches: repository.selection.branches,
                    since: since.map(|since| since.date_naive().to_string()),
                });
            }
        }
        for file in &files {
            if let Some(problem) = file.problem() {
                let path = file.path.display().to_string();
                inventory.problems.insert(path, problem.into());
            }
        }
        for folder in archive.set_aside() {
            let path = folder.display().to_string();
            inventory.problems.insert(path, SET_ASIDE.into());
        }
        Ok(inventory)
    }
}

impl ClusterFigures {
    fn of(status: &ClusterStatus) -> ClusterFigures {
        let address = status.address.clone();
        let mut writers = Vec::new();
        for state in &status.writers {
            writers.push(WriterFigures {
                name: state.name.clone(),
                unfinished: state.is_running,
                refused: state.refused,
            });
        }
        ClusterFigures { address, writers }
    }
}

impl SourceFigures {
    /// A file counts for every source that it lies under, since sources may overlap.
    fn all(root: &Path, paths: &[PathBuf], files: &[SourceFile]) -> Vec<SourceFigures> {
        let mut files_under: HashMap<PathBuf, Vec<&SourceFile>> = HashMap::new();
        for path in paths {
            files_under.insert(path.clone(), Vec::new());
        }
        for file in files {
            for above in root.join(&file.path).ancestors() {
                if let Some(own) = files_under.get_mut(above) {
                    own.push(file);
                }
            }
        }
        let mut sources = Vec::new();
        for path in paths {
            let own = &files_under[path];
            sources.push(SourceFigures {
                path: path.display().to_string(),
                files: own.len(),
                missing: !path.exists(),
                notices: NoticeFigures::of(own),
                repository: None,
            });
        }
        sources
    }
}

impl NoticeFigures {
    fn of(files: &[&SourceFile]) -> Option<NoticeFigures> {
        let mut notices = Notices::default();
        for file in files {
            notices.include(file.notices()?);
        }
        let total = notices.total();
        Some(NoticeFigures {
            total,
            unread: Shortfall::new(notices.unread, total, "is:unread"),
            lossy: Shortfall::new(notices.lossy, total, "kind:commit is:lossy"),
        })
    }
}

impl Shortfall {
    fn new(count: u64, total: u64, query: &'static str) -> Shortfall {
        Shortfall {
            count,
            share: (total > 0).then(|| count as f64 / total as f64),
            query,
        }
    }
}
