//! An archive's records at one moment, in whichever engine its settings name.

use std::ops::Deref;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::SystemTime;

use hunkmail_cluster::{Address, Client, ClusterEngine, ClusterMismatch, WriterState};
use hunkmail_engine::{Deadline, Engine, Records};
use hunkmail_index::{
    EmbeddedIndex, Error as IndexError, IndexEvent, Mismatch, SourceFile, latest_commit, migration,
};
use hunkmail_parse::Record;

use crate::archive::Archive;
use crate::error::Result;
use crate::identity::writer_name;
use crate::marks;
use crate::sender::cluster_writer;
use crate::writer::migrate_in_cluster;

/// What a user is told while [`Index::is_unfinished`] holds.
pub const UNFINISHED: &str = "some mail is not indexed yet: `hunkmail index` is running, or was stopped and needs to run again";

/// Later writes do not change what it finds. Searches go through the [`Records`] that it
/// dereferences to.
#[derive(Clone)]
pub struct Index {
    archive: Archive,
    engine: Arc<dyn Engine>,
    records: Records,
    /// When each `.mailmap` and the marks had last been edited.
    edit_times: [Option<SystemTime>; 3],
    /// The engine again, if it is the archive's own index.
    own: Option<Arc<EmbeddedIndex>>,
    cluster: Option<ClusterStatus>,
}

/// The cluster that an index is in.
#[derive(Clone)]
pub struct ClusterStatus {
    /// Its nodes, with the archive's name.
    pub address: String,
    /// The archives that write to it.
    pub writers: Vec<WriterState>,
    /// The archive's own index has changes that the cluster has not acknowledged.
    has_unsent: bool,
}

/// Where the archive's own index differs from its sources, and from its cluster.
#[derive(Debug)]
pub struct CheckReport {
    /// One for each file that differs or cannot be read.
    pub sources: Vec<Mismatch>,
    /// All zero without a cluster.
    pub cluster: ClusterMismatch,
}

impl CheckReport {
    /// Whether all agrees.
    pub fn is_empty(&self) -> bool {
        self.sources.is_empty() && self.cluster == ClusterMismatch::default()
    }
}

impl Deref for Index {
    type Target = Records;

    fn deref(&self) -> &Records {
        &self.records
    }
}

impl Index {
    /// The archive's records as they are now. An index of an earlier release is migrated first, and
    /// only then does `listener` hear anything.
    pub fn open(archive: &Archive, listener: &mut dyn FnMut(IndexEvent)) -> Result<Index> {
        let Some(address) = archive.cluster()? else {
            let own = migration::open(archive, archive.derivation, listener)?;
            return Index::embedded(archive, own);
        };
        migrate_in_cluster(archive, listener)?;
        Index::in_cluster(archive, address)
    }

    /// The same archive's records as they are now. It never writes, nor waits for a writer.
    pub fn reopen(&self) -> Result<Index> {
        let archive = &self.archive;
        let Some(address) = archive.cluster()? else {
            let own = EmbeddedIndex::open(archive, archive.derivation.version)?;
            return Index::embedded(archive, own);
        };
        Index::in_cluster(archive, address)
    }

    fn embedded(archive: &Archive, own: EmbeddedIndex) -> Result<Index> {
        let own = Arc::new(own);
        Ok(Index {
            own: Some(own.clone()),
            ..Index::on(archive, own)?
        })
    }

    fn in_cluster(archive: &Archive, address: Address) -> Result<Index> {
        let client = Client::for_reading(address)?;
        let engine = ClusterEngine::open(&client, archive.derivation.version)?;
        let writers = engine.writers().to_vec();
        let mut has_unsent = false;
        if let Some(commit) = latest_commit(archive)? {
            let name = writer_name(archive)?;
            let has_sent = |writer: &WriterState| writer.name == name && writer.commit == commit;
            has_unsent = !writers.iter().any(has_sent);
        }
        Ok(Index {
            cluster: Some(ClusterStatus {
                address: client.address().to_string(),
                writers,
                has_unsent,
            }),
            ..Index::on(archive, Arc::new(engine))?
        })
    }

    fn on(archive: &Archive, engine: Arc<dyn Engine>) -> Result<Index> {
        let edit_times = edit_times(archive);
        let marks = marks::read(archive, &*engine)?;
        Ok(Index {
            archive: archive.clone(),
            records: Records::corrected(engine.clone(), &archive.mailmap_files(), marks),
            engine,
            edit_times,
            own: None,
            cluster: None,
        })
    }

    /// The same index, whose searches fail and whose git is stopped once the deadline has passed.
    pub fn until(&self, deadline: Deadline) -> Index {
        let mut index = self.clone();
        index.records = self.records.until(deadline.clone());
        index.archive.deadline = deadline;
        index
    }

    /// The archive that this is the index of.
    pub fn archive(&self) -> &Archive {
        &self.archive
    }

    /// What holds the records, for its figures.
    pub fn engine(&self) -> &dyn Engine {
        &*self.engine
    }

    /// `None` for an index on the archive's own disk.
    pub fn cluster_status(&self) -> Option<&ClusterStatus> {
        self.cluster.as_ref()
    }

    /// Whether nothing has been written since it was opened.
    pub fn is_current(&self) -> bool {
        self.edit_times == edit_times(&self.archive) && self.engine.is_current()
    }

    /// Whether an `index` is still running or was interrupted, so that some mail is missing.
    pub fn is_unfinished(&self) -> bool {
        let has_unsent = self.cluster.as_ref().is_some_and(|it| it.has_unsent);
        has_unsent || self.engine.is_unfinished()
    }

    /// Only the archive's own index knows its sources. A mere reader of a cluster has none.
    fn own_index(&self) -> Result<Arc<EmbeddedIndex>, IndexError> {
        match &self.own {
            Some(own) => Ok(own.clone()),
            None => {
                EmbeddedIndex::open(&self.archive, self.archive.derivation.version).map(Arc::new)
            }
        }
    }

    /// The files and git folders that this archive has read, in the order of their paths.
    pub fn source_files(&self) -> Result<Vec<SourceFile>> {
        match self.own_index() {
            Err(IndexError::NoIndex(_)) => Ok(Vec::new()),
            own => Ok(own?.source_files()?),
        }
    }

    /// The mail of each record, from the first of this archive's sources that still has it. A path
    /// that another writer names means nothing on this machine.
    pub fn raw_mails(&self, records: &[Record]) -> Vec<Result<Vec<u8>, IndexError>> {
        let error = match self.own_index() {
            Ok(own) => return own.raw_mails(records),
            Err(error) => error,
        };
        let mut failures = Vec::new();
        for Record { id, .. } in records {
            failures.push(Err(match error {
                IndexError::NoIndex(_) => IndexError::Elsewhere(*id),
                _ => IndexError::SourceUnavailable(format!("of {id}: {error}")),
            }));
        }
        failures
    }

    /// Fails if the archive's own index is damaged.
    pub fn check(&self) -> Result<CheckReport> {
        let own = self.own_index()?;
        Ok(CheckReport {
            sources: own.check()?,
            cluster: match cluster_writer(&self.archive, false)? {
                Some(writer) => writer.compare(&*own)?,
                None => ClusterMismatch::default(),
            },
        })
    }
}

fn edit_times(archive: &Archive) -> [Option<SystemTime>; 3] {
    let modified = |path: PathBuf| path.metadata().ok()?.modified().ok();
    let [first, second] = archive.mailmap_files();
    [first, second, archive.marks_file()].map(modified)
}
