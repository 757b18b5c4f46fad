//! An archive in a temporary folder.

use std::fs;
use std::ops::Range;
use std::path::PathBuf;

use hunkmail_archive::{Archive, ArchiveWriter, Index, IndexSummary};
use hunkmail_engine::Search;
use hunkmail_parse::Record;
use hunkmail_query::Query;

use crate::test_cluster::TestCluster;

pub struct Scratch {
    pub archive: Archive,
    _folder: tempfile::TempDir,
}

/// One seed, or as many as `HUNKMAIL_TEST_SEEDS` says.
pub fn seeds() -> Range<u64> {
    match std::env::var("HUNKMAIL_TEST_SEEDS") {
        Ok(count) => 0..count.parse().unwrap(),
        Err(_) => 0..1,
    }
}

impl Scratch {
    pub fn new() -> Scratch {
        let folder = tempfile::tempdir().unwrap();
        let archive = Archive::at(folder.path());
        archive.create().unwrap();
        Scratch {
            archive,
            _folder: folder,
        }
    }

    /// A writer or a reader of the cluster.
    pub fn in_cluster(cluster: &TestCluster) -> Scratch {
        let scratch = Scratch::new();
        let setting = format!("cluster = {:?}", cluster.address());
        scratch.write("data/hunkmail.toml", &setting);
        scratch
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.archive.root().join(name)
    }

    pub fn write(&self, name: &str, text: &str) {
        fs::write(self.path(name), text).unwrap();
    }

    pub fn writer(&self) -> ArchiveWriter {
        ArchiveWriter::lock(&self.archive, |_| false).unwrap()
    }

    /// Runs `index`, with these new sources.
    pub fn index(&self, names: &[&str]) -> IndexSummary {
        let paths: Vec<_> = names.iter().map(|name| self.path(name)).collect();
        self.writer().index(&paths, &mut |_| {}).unwrap()
    }

    pub fn open(&self) -> Index {
        Index::open(&self.archive, &mut |_| {}).unwrap()
    }

    /// The hits, whole and newest first.
    pub fn search(&self, query: &str) -> Vec<Record> {
        let query = Query::parse(query).unwrap();
        let search = Search {
            with_reviewers: true,
            ..Search::all(&query)
        };
        self.open().collect(&search).unwrap()
    }
}
