//! What an archive holds, as `status` reports it. The names of the fields are those of its JSON.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::Result;
use hunkmail_index::{Archive, DERIVATION_VERSION, Index, SourceFile};
use serde::Serialize;

/// How many records there are under each name.
pub type Counts = BTreeMap<String, u64>;

#[derive(Default, Serialize)]
pub struct Inventory {
    pub archive: String,
    pub records: u64,
    pub index_bytes: u64,
    pub unfinished: bool,
    pub format: u32,
    /// Records that an earlier release read.
    pub stale: u64,
    pub sources: Vec<Source>,
    pub kinds: Counts,
    pub dialects: Counts,
    pub warnings: Counts,
    /// By path, why a file gave no records, or not all.
    pub problems: BTreeMap<String, String>,
}

#[derive(Serialize)]
pub struct Source {
    pub path: String,
    pub files: usize,
    pub missing: bool,
}

impl Inventory {
    pub fn of(index: &Index) -> Result<Inventory> {
        let archive = index.archive();
        let census = index.census()?;
        let mut inventory = Inventory {
            archive: archive.root().display().to_string(),
            records: census.records,
            index_bytes: index.bytes_on_disk(),
            unfinished: index.is_unfinished(),
            format: index.format(),
            stale: census.stale(DERIVATION_VERSION),
            kinds: census.kinds,
            dialects: census.dialects,
            warnings: census.warnings,
            ..Inventory::default()
        };
        let files = index.source_files()?;
        for path in archive.sources()? {
            inventory.sources.push(Source::at(&path, archive, &files));
        }
        for file in &files {
            if let Some(problem) = file.problem() {
                let path = file.path.display().to_string();
                inventory.problems.insert(path, problem.into());
            }
        }
        Ok(inventory)
    }
}

impl Source {
    fn at(path: &Path, archive: &Archive, all_files: &[SourceFile]) -> Source {
        let own_files = all_files
            .iter()
            .filter(|file| archive.root().join(&file.path).starts_with(path));
        Source {
            path: path.display().to_string(),
            files: own_files.count(),
            missing: !path.exists(),
        }
    }
}
