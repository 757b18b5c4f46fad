//! What an archive holds, as `status` reports it. The names of the fields are those of its JSON.

use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::path::Path;

use anyhow::Result;
use hunkmail_index::{Archive, Detail, Index, Search, SourceFile};
use hunkmail_parse::Record;
use hunkmail_query::Query;
use serde::Serialize;

/// How many records there are under each name.
pub type Counts = BTreeMap<String, u64>;

#[derive(Default, Serialize)]
pub struct Inventory {
    pub archive: String,
    pub records: u64,
    pub index_bytes: u64,
    pub unfinished: bool,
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
        let mut inventory = Inventory {
            archive: archive.root().display().to_string(),
            records: index.record_count(),
            index_bytes: index.bytes_on_disk(),
            unfinished: index.is_unfinished(),
            ..Inventory::default()
        };

        let files = index.source_files()?;
        let mut source_paths = vec![archive.data()];
        source_paths.extend(archive.sources()?);
        for path in &source_paths {
            inventory.sources.push(Source::at(path, archive, &files));
        }
        for file in files {
            if let Some(problem) = file.problem {
                let path = file.path.display().to_string();
                inventory.problems.insert(path, problem);
            }
        }

        let everything = Query::parse("")?;
        let search = Search {
            detail: Detail::Head,
            ..Search::all(&everything)
        };
        index.search(&search, Counted::of, |counted| {
            inventory.add(counted);
            ControlFlow::Continue(())
        })?;
        Ok(inventory)
    }

    fn add(&mut self, counted: Counted) {
        *self.kinds.entry(counted.kind).or_default() += 1;
        *self.dialects.entry(counted.dialect).or_default() += 1;
        for warning in counted.warnings {
            *self.warnings.entry(warning).or_default() += 1;
        }
    }
}

/// The names that one record is counted under. The rest of it is freed on the thread that read it.
struct Counted {
    kind: String,
    dialect: String,
    warnings: Vec<String>,
}

impl Counted {
    fn of(record: Record) -> Counted {
        Counted {
            kind: record.kind.name().into(),
            dialect: record.dialect,
            warnings: record.warnings.iter().map(ToString::to_string).collect(),
        }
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
