//! One segment, open for reading.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use tantivy::SegmentReader;
use tantivy::columnar::Column;
use tantivy::index::SegmentId;

use super::links::{self, LinkFile, LinkKey};
use super::schema::{self, FastField};
use crate::disk::folder::CheckedFolder;
use crate::error::{AtPath, Result, damaged};
use crate::stored::manifest::SegmentInfo;
use crate::stored::rows::RowNumber;

const DICTIONARY_EXTENSION: &str = "term";
const OTHER_TANTIVY_EXTENSIONS: [&str; 5] = ["idx", "pos", "fieldnorm", "fast", "store"];

/// It holds its files open. tantivy reads its own only when one of its fields is asked for.
pub struct Segment {
    pub info: SegmentInfo,
    pub links: LinkFile,
    pub folder: CheckedFolder,
    /// What an error names: the path of its files, without an extension.
    pub path: PathBuf,
    pub dictionary_bytes: usize,
    reader: OnceLock<SegmentReader>,
    columns: [OnceLock<Column<i64>>; FastField::ALL.len()],
}

impl Segment {
    pub fn open(generation: &Path, info: &SegmentInfo) -> Result<Segment> {
        let folder = CheckedFolder::new(generation);
        let path = generation.join(&info.name);
        let hold = |extension| folder.hold(&Path::new(&info.name).with_extension(extension));
        for extension in OTHER_TANTIVY_EXTENSIONS {
            hold(extension)?;
        }
        Ok(Segment {
            info: info.clone(),
            links: LinkFile::open(hold(links::EXTENSION)?).in_index(&path)?,
            dictionary_bytes: hold(DICTIONARY_EXTENSION)?.stored_bytes() as usize,
            folder,
            path,
            reader: OnceLock::new(),
            columns: Default::default(),
        })
    }

    pub fn rows(&self) -> &Range<RowNumber> {
        &self.info.rows
    }

    /// Its documents are its rows, counted from its first.
    pub fn reader(&self) -> Result<&SegmentReader> {
        if let Some(reader) = self.reader.get() {
            return Ok(reader);
        }
        let reader = SegmentReader::open(&self.for_tantivy()?).in_index(&self.path)?;
        Ok(self.reader.get_or_init(|| reader))
    }

    /// tantivy reads all of a column at once, so it is kept.
    pub fn column(&self, field: FastField) -> Result<&Column<i64>> {
        let kept = &self.columns[field as usize];
        if let Some(column) = kept.get() {
            return Ok(column);
        }
        let column = self.reader()?.fast_fields().i64(field.name());
        let column = column.in_index(&self.path)?;
        Ok(kept.get_or_init(|| column))
    }

    pub fn for_tantivy(&self) -> Result<tantivy::Segment> {
        let index = schema::index_in(self.folder.clone()).in_index(&self.path)?;
        let id = SegmentId::from_uuid_string(&self.info.name).map_err(damaged)?;
        Ok(index.segment(index.new_segment_meta(id, self.rows().len() as u32)))
    }

    /// Appends what is stored under the key.
    pub fn linked(&self, key: LinkKey, targets: &mut Vec<u32>) -> Result<()> {
        let mut links = Vec::new();
        self.links
            .links_under(&[key], &mut links)
            .in_index(&self.path)?;
        targets.extend(links.iter().map(|link| link.target));
        Ok(())
    }
}
