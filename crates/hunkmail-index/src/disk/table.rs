//! Tables: numbered cells on disk that can be read in parts, and changed without being rewritten.
//!
//! Cells are stored in chunks, each a blob. Pages list the chunks, and a table's root, which the
//! manifest holds, lists its pages. A write appends the chunks and pages that changed, so older
//! roots stay whole for their readers.

use std::collections::BTreeMap;
use std::marker::PhantomData;
use std::sync::Arc;

use hunkmail_engine::stored::packing::{pack, unpack};
use rustc_hash::FxHashMap;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::blobs::BlobFile;
use crate::error::{Error, Result, damaged};

const CHUNKS_A_PAGE: usize = 256;

pub trait TableCell: Clone + Serialize + DeserializeOwned {}
impl<T: Clone + Serialize + DeserializeOwned> TableCell for T {}

/// Which table, and how its cells are stored.
pub struct TableId<T> {
    number: usize,
    cells_a_chunk: usize,
    is_packed: bool,
    cell: PhantomData<fn() -> T>,
}

impl<T> TableId<T> {
    pub const fn plain(number: usize, cells_a_chunk: usize) -> TableId<T> {
        TableId {
            number,
            cells_a_chunk,
            is_packed: false,
            cell: PhantomData,
        }
    }

    pub const fn packed(number: usize, cells_a_chunk: usize) -> TableId<T> {
        TableId {
            is_packed: true,
            ..TableId::plain(number, cells_a_chunk)
        }
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct TableRoot {
    cells: u32,
    pages: Vec<u64>,
}

/// All tables at one moment.
#[derive(Clone)]
pub struct Tables {
    pub file: Arc<BlobFile>,
    /// By the tables' numbers. A table past the end is empty.
    pub roots: Vec<TableRoot>,
}

impl Tables {
    /// A reader for cells that are asked for roughly in order. It keeps one chunk.
    pub fn cursor<T: TableCell>(&self, table: TableId<T>) -> TableCursor<T> {
        TableCursor {
            root: self.roots.get(table.number).cloned().unwrap_or_default(),
            file: self.file.clone(),
            table,
            pages: FxHashMap::default(),
            current: None,
            cells: Vec::new(),
            earlier: None,
            buffer: Vec::new(),
        }
    }

    /// A reader for cells in any order. It keeps every chunk that it has read.
    pub fn lookup<T: TableCell>(&self, table: TableId<T>) -> TableCursor<T> {
        TableCursor {
            earlier: Some(FxHashMap::default()),
            ..self.cursor(table)
        }
    }

    /// The same tables in another file, without the chunks that writes have replaced.
    pub fn copy_to(&self, file: BlobFile) -> Result<Tables> {
        let mut roots = self.roots.clone();
        let mut bytes = Vec::new();
        for page in roots.iter_mut().flat_map(|root| &mut root.pages) {
            let mut chunks = read_page(&self.file, *page)?;
            for chunk in &mut chunks {
                self.file.read(*chunk, &mut bytes)?;
                *chunk = file.append(&bytes)?;
            }
            *page = file.append(&encode(&chunks)?)?;
        }
        Ok(Tables {
            file: Arc::new(file),
            roots,
        })
    }
}

fn encode<T: Serialize>(cells: &[T]) -> Result<Vec<u8>> {
    postcard::to_stdvec(cells).map_err(damaged)
}

fn read_page(file: &BlobFile, offset: u64) -> Result<Vec<u64>> {
    let mut bytes = Vec::new();
    file.read(offset, &mut bytes)?;
    postcard::from_bytes(&bytes).map_err(damaged)
}

fn past_the_end() -> Error {
    damaged("a number points past the end of its table")
}

/// Reads one table.
pub struct TableCursor<T> {
    table: TableId<T>,
    file: Arc<BlobFile>,
    root: TableRoot,
    pages: FxHashMap<usize, Vec<u64>>,
    /// The number of the chunk in `cells`.
    current: Option<usize>,
    cells: Vec<T>,
    earlier: Option<FxHashMap<usize, Vec<T>>>,
    buffer: Vec<u8>,
}

impl<T: TableCell> TableCursor<T> {
    pub fn len(&self) -> u32 {
        self.root.cells
    }

    #[inline]
    pub fn get(&mut self, number: u32) -> Result<&T> {
        // Chunk sizes are powers of two, and a shift is much faster than a division.
        let shift = self.table.cells_a_chunk.trailing_zeros();
        let position = number as usize & (self.table.cells_a_chunk - 1);
        let cells = self.chunk(number as usize >> shift)?;
        cells.get(position).ok_or_else(past_the_end)
    }

    #[inline]
    pub fn chunk(&mut self, chunk: usize) -> Result<&[T]> {
        if self.current != Some(chunk) {
            self.move_to(chunk)?;
        }
        Ok(&self.cells)
    }

    pub fn all(&mut self) -> Result<Vec<T>> {
        let mut cells = Vec::with_capacity(self.len() as usize);
        for chunk in 0..self.chunk_count() {
            self.read_chunk(chunk, &mut cells)?;
        }
        Ok(cells)
    }

    fn chunk_count(&self) -> usize {
        (self.len() as usize).div_ceil(self.table.cells_a_chunk)
    }

    fn move_to(&mut self, chunk: usize) -> Result<()> {
        let mut cells = std::mem::take(&mut self.cells);
        let left = self.current.take();
        if let Some(earlier) = &mut self.earlier {
            if let Some(left) = left {
                earlier.insert(left, cells);
            }
            cells = earlier.remove(&chunk).unwrap_or_default();
        } else {
            cells.clear();
        }
        if cells.is_empty() {
            self.read_chunk(chunk, &mut cells)?;
        }
        self.cells = cells;
        self.current = Some(chunk);
        Ok(())
    }

    /// Appends the chunk's cells.
    fn read_chunk(&mut self, chunk: usize, cells: &mut Vec<T>) -> Result<()> {
        let page = self.page(chunk / CHUNKS_A_PAGE)?;
        let offset = *page.get(chunk % CHUNKS_A_PAGE).ok_or_else(past_the_end)?;
        self.file.read(offset, &mut self.buffer)?;
        if self.table.is_packed {
            let packed = std::mem::take(&mut self.buffer);
            unpack(&packed, &mut self.buffer)?;
        }
        // Cell by cell, so that the vector's room is used again.
        let mut input = postcard::Deserializer::from_bytes(&self.buffer);
        let count = usize::deserialize(&mut input).map_err(damaged)?;
        cells.reserve(count.min(self.table.cells_a_chunk));
        for _ in 0..count {
            cells.push(T::deserialize(&mut input).map_err(damaged)?);
        }
        Ok(())
    }

    fn page(&mut self, number: usize) -> Result<&mut Vec<u64>> {
        if !self.pages.contains_key(&number)
            && let Some(offset) = self.root.pages.get(number)
        {
            self.pages.insert(number, read_page(&self.file, *offset)?);
        }
        Ok(self.pages.entry(number).or_default())
    }
}

/// A table with changes that are not on disk yet.
pub struct TableWriter<T> {
    saved: TableCursor<T>,
    changed: BTreeMap<usize, Vec<T>>,
    cells: u32,
}

impl<T: TableCell> TableWriter<T> {
    pub fn new(tables: &Tables, table: TableId<T>) -> TableWriter<T> {
        let saved = tables.cursor(table);
        TableWriter {
            cells: saved.len(),
            saved,
            changed: BTreeMap::new(),
        }
    }

    pub fn len(&self) -> u32 {
        self.cells
    }

    /// About how many cells are held in memory.
    pub fn changed_cells(&self) -> usize {
        self.changed.len() * self.saved.table.cells_a_chunk
    }

    pub fn get(&mut self, number: u32) -> Result<&T> {
        let size = self.saved.table.cells_a_chunk;
        match self.changed.get(&(number as usize / size)) {
            Some(cells) => cells.get(number as usize % size).ok_or_else(past_the_end),
            None => self.saved.get(number),
        }
    }

    pub fn get_mut(&mut self, number: u32) -> Result<&mut T> {
        let position = number as usize % self.saved.table.cells_a_chunk;
        let cells = self.chunk_to_change(number)?;
        cells.get_mut(position).ok_or_else(past_the_end)
    }

    /// A cell that stays as it was costs no writing of its chunk.
    pub fn set(&mut self, number: u32, cell: T) -> Result<()>
    where
        T: PartialEq,
    {
        if *self.get(number)? != cell {
            *self.get_mut(number)? = cell;
        }
        Ok(())
    }

    /// Returns the new cell's number.
    pub fn push(&mut self, cell: T) -> Result<u32> {
        let number = self.cells;
        self.cells = number.checked_add(1).ok_or(Error::Full)?;
        self.chunk_to_change(number)?.push(cell);
        Ok(number)
    }

    fn chunk_to_change(&mut self, number: u32) -> Result<&mut Vec<T>> {
        let chunk = number as usize / self.saved.table.cells_a_chunk;
        if !self.changed.contains_key(&chunk) && chunk < self.saved.chunk_count() {
            self.changed
                .insert(chunk, self.saved.chunk(chunk)?.to_vec());
        }
        Ok(self.changed.entry(chunk).or_default())
    }

    /// Appends what changed to the tables' file, and gives them this table's new root.
    pub fn save(&mut self, tables: &mut Tables) -> Result<()> {
        let saved = &mut self.saved;
        let mut changed_pages = Vec::new();
        for (chunk, cells) in std::mem::take(&mut self.changed) {
            let mut bytes = encode(&cells)?;
            if saved.table.is_packed {
                bytes = pack(&bytes)?;
            }
            let offset = tables.file.append(&bytes)?;
            set_or_push(
                saved.page(chunk / CHUNKS_A_PAGE)?,
                chunk % CHUNKS_A_PAGE,
                offset,
            );
            changed_pages.push(chunk / CHUNKS_A_PAGE);
        }
        changed_pages.dedup();
        for page in changed_pages {
            let offset = tables.file.append(&encode(saved.page(page)?)?)?;
            set_or_push(&mut saved.root.pages, page, offset);
        }
        saved.root.cells = self.cells;
        saved.current = None;
        if tables.roots.len() <= saved.table.number {
            tables
                .roots
                .resize(saved.table.number + 1, TableRoot::default());
        }
        tables.roots[saved.table.number] = saved.root.clone();
        Ok(())
    }
}

fn set_or_push(offsets: &mut Vec<u64>, position: usize, offset: u64) {
    match offsets.get_mut(position) {
        Some(old) => *old = offset,
        None => offsets.push(offset),
    }
}

#[cfg(test)]
mod tests {
    use super::{BlobFile, TableId, TableWriter, Tables};

    const NUMBERS: TableId<u32> = TableId::packed(1, 2);

    #[test]
    fn every_saved_state_keeps_reading_as_the_vector_did() {
        let folder = tempfile::tempdir().unwrap();
        let create = |name| BlobFile::open_to_append(&folder.path().join(name), 0).unwrap();
        let mut tables = Tables {
            file: create("first").into(),
            roots: Vec::new(),
        };
        let mut random = fastrand::Rng::with_seed(1);
        let mut draft = TableWriter::new(&tables, NUMBERS);
        let mut vector = Vec::new();
        let mut states = Vec::new();
        for _ in 0..20 {
            for _ in 0..random.usize(1..200) {
                vector.push(random.u32(..));
                draft.push(vector[vector.len() - 1]).unwrap();
            }
            for value in 0..10 {
                let number = random.u32(..draft.len());
                assert_eq!(*draft.get(number).unwrap(), vector[number as usize]);
                vector[number as usize] = value;
                *draft.get_mut(number).unwrap() = value;
            }
            draft.save(&mut tables).unwrap();
            states.push((tables.clone(), vector.clone()));
        }
        let copy = tables.copy_to(create("second")).unwrap();
        assert!(copy.file.length() < tables.file.length());
        states.push((copy, vector));
        for (tables, vector) in states {
            assert_eq!(tables.cursor(NUMBERS).all().unwrap(), vector);
            let mut lookup = tables.lookup(NUMBERS);
            for _ in 0..100 {
                let number = random.u32(..lookup.len());
                assert_eq!(*lookup.get(number).unwrap(), vector[number as usize]);
            }
            assert!(lookup.get(lookup.len()).is_err());
        }
    }
}
