//! Links: from a hash to the rows, or the dictionary numbers, that were stored under it.
//!
//! As tantivy terms these would be a third of all terms, and each look-up would scan a block.
//! The file is the links in order, then where each bucket of them begins, then their number.
//! Hashes are spread evenly, so their first bits pick a bucket that one read covers.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::io::{self, Write};
use std::path::Path;
use std::sync::Arc;

use hunkmail_engine::RelationKey;
use hunkmail_parse::Id;
use tantivy::HasLen;

use crate::disk::checked::{CheckedFile, CheckedWriter};

pub const EXTENSION: &str = "links";
const LINK_BYTES: usize = size_of::<u64>() + size_of::<u32>();
const NUMBER_BYTES: usize = size_of::<u32>();
const LINKS_A_BUCKET: usize = 32;
/// How many links a merge reads of each file at a time.
const MERGED_AT_ONCE: usize = 4096;
/// Reading so many links in order takes as long as one look-up.
const LINKS_A_LOOKUP: usize = 512;

/// 62 bits of a hash, and two that say what it is a hash of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct LinkKey(u64);

enum Space {
    Id,
    Relation,
    Person,
    Path,
}

impl LinkKey {
    fn new(space: Space, hash: u64) -> LinkKey {
        LinkKey(hash & !0b11 | space as u64)
    }

    /// Leads to rows.
    pub fn id(id: Id) -> LinkKey {
        LinkKey::new(Space::Id, id.0)
    }

    /// Leads to rows.
    pub fn relation(key: RelationKey) -> LinkKey {
        let kind = u64::from(key.kind).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        LinkKey::new(Space::Relation, key.hash ^ kind)
    }

    /// Leads to numbers in the dictionary of people.
    pub fn person(hash: u64) -> LinkKey {
        LinkKey::new(Space::Person, hash)
    }

    /// Leads to numbers in the dictionary of paths.
    pub fn path(hash: u64) -> LinkKey {
        LinkKey::new(Space::Path, hash)
    }

    /// Which of so many equal ranges of keys it lies in.
    pub fn bucket(self, buckets: usize) -> usize {
        ((u128::from(self.0) * buckets as u128) >> u64::BITS) as usize
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct HashLink {
    pub key: LinkKey,
    pub target: u32,
}

fn bucket_count(links: usize) -> usize {
    links / LINKS_A_BUCKET + 1
}

struct LinkWriter {
    out: CheckedWriter,
    buckets: usize,
    bucket_starts: Vec<u32>,
    written: u32,
}

impl LinkWriter {
    fn create(path: &Path, links: usize) -> io::Result<LinkWriter> {
        Ok(LinkWriter {
            out: CheckedWriter::create(path)?,
            buckets: bucket_count(links),
            bucket_starts: Vec::new(),
            written: 0,
        })
    }

    /// Links must come in order.
    fn push(&mut self, link: HashLink) -> io::Result<()> {
        let bucket = link.key.bucket(self.buckets);
        self.bucket_starts.resize(bucket + 1, self.written);
        self.written += 1;
        self.out.write_all(&link.key.0.to_le_bytes())?;
        self.out.write_all(&link.target.to_le_bytes())
    }

    /// The start of the bucket past the last is the number of links.
    fn finish(mut self) -> io::Result<()> {
        self.bucket_starts.resize(self.buckets + 1, self.written);
        for start in self.bucket_starts {
            self.out.write_all(&start.to_le_bytes())?;
        }
        self.out.finish()
    }
}

pub fn write(path: &Path, mut links: Vec<HashLink>) -> io::Result<()> {
    links.sort_unstable();
    links.dedup();
    let mut writer = LinkWriter::create(path, links.len())?;
    for link in links {
        writer.push(link)?;
    }
    writer.finish()
}

pub fn merge(path: &Path, files: &[&LinkFile]) -> io::Result<()> {
    let mut writer = LinkWriter::create(path, files.iter().map(|file| file.count).sum())?;
    let mut readers: Vec<_> = files.iter().map(|file| InOrder::new(file)).collect();
    let mut fronts = BinaryHeap::new();
    for (source, reader) in readers.iter_mut().enumerate() {
        if let Some(link) = reader.next()? {
            fronts.push(Reverse((link, source)));
        }
    }
    while let Some(Reverse((link, source))) = fronts.pop() {
        writer.push(link)?;
        if let Some(next) = readers[source].next()? {
            fronts.push(Reverse((next, source)));
        }
    }
    writer.finish()
}

pub struct LinkFile {
    file: Arc<CheckedFile>,
    count: usize,
}

impl LinkFile {
    pub fn open(file: Arc<CheckedFile>) -> io::Result<LinkFile> {
        let count = read_number(&file, file.len().saturating_sub(NUMBER_BYTES))?;
        Ok(LinkFile { file, count })
    }

    /// Appends what is stored under the key.
    pub fn targets(&self, key: LinkKey, targets: &mut Vec<u32>) -> io::Result<()> {
        let bucket = key.bucket(bucket_count(self.count));
        let at = self.count * LINK_BYTES + bucket * NUMBER_BYTES;
        let start = read_number(&self.file, at)?;
        let end = read_number(&self.file, at + NUMBER_BYTES)?;
        let bytes = self.file.read(start * LINK_BYTES..end * LINK_BYTES)?;
        for link in decode(&bytes) {
            if link.key == key {
                targets.push(link.target);
            }
        }
        Ok(())
    }

    /// Appends the links under any of the keys, which must be in order.
    pub fn links_under(&self, keys: &[LinkKey], links: &mut Vec<HashLink>) -> io::Result<()> {
        if keys.len() * LINKS_A_LOOKUP > self.count {
            return self.scan_for(keys, links);
        }
        let mut targets = Vec::new();
        for &key in keys {
            self.targets(key, &mut targets)?;
            links.extend(targets.drain(..).map(|target| HashLink { key, target }));
        }
        Ok(())
    }

    fn scan_for(&self, mut keys: &[LinkKey], links: &mut Vec<HashLink>) -> io::Result<()> {
        for start in (0..self.count).step_by(MERGED_AT_ONCE) {
            let end = self.count.min(start + MERGED_AT_ONCE);
            for link in decode(&self.file.read(start * LINK_BYTES..end * LINK_BYTES)?) {
                while let [first, rest @ ..] = keys
                    && *first < link.key
                {
                    keys = rest;
                }
                if keys.first() == Some(&link.key) {
                    links.push(link);
                }
            }
        }
        Ok(())
    }
}

fn read_number(file: &CheckedFile, at: usize) -> io::Result<usize> {
    Ok(file.read(at..at + NUMBER_BYTES)?.read_u32() as usize)
}

fn decode(bytes: &[u8]) -> impl DoubleEndedIterator<Item = HashLink> {
    let links = bytes.as_chunks::<LINK_BYTES>().0.iter();
    links.map(|&[key @ .., a, b, c, d]| HashLink {
        key: LinkKey(u64::from_le_bytes(key)),
        target: u32::from_le_bytes([a, b, c, d]),
    })
}

/// Reads a file's links from the first to the last.
struct InOrder<'a> {
    file: &'a LinkFile,
    read: usize,
    /// The next link is the last.
    waiting: Vec<HashLink>,
}

impl<'a> InOrder<'a> {
    fn new(file: &'a LinkFile) -> InOrder<'a> {
        InOrder {
            file,
            read: 0,
            waiting: Vec::new(),
        }
    }

    fn next(&mut self) -> io::Result<Option<HashLink>> {
        if self.waiting.is_empty() {
            let end = self.file.count.min(self.read + MERGED_AT_ONCE);
            let bytes = self
                .file
                .file
                .read(self.read * LINK_BYTES..end * LINK_BYTES)?;
            self.waiting.extend(decode(&bytes).rev());
            self.read = end;
        }
        Ok(self.waiting.pop())
    }
}

#[cfg(test)]
mod tests {
    use super::{CheckedFile, HashLink, LinkFile, LinkKey, merge, write};

    #[test]
    fn a_merged_file_has_the_targets_of_all_its_parts() {
        let folder = tempfile::tempdir().unwrap();
        let path = |name: &str| folder.path().join(name);
        let open = |name| LinkFile::open(CheckedFile::open(&path(name)).unwrap().into()).unwrap();
        let mut random = fastrand::Rng::with_seed(3);
        let mut keys: Vec<_> = (0..300).map(|_| LinkKey(random.u64(..))).collect();
        keys.extend([LinkKey(0), LinkKey(u64::MAX)]);
        let mut links = Vec::new();
        for target in 0..9000 {
            let key = *random.choice(&keys[1..]).unwrap();
            links.push(HashLink { key, target });
        }
        write(&path("none"), Vec::new()).unwrap();
        write(&path("few"), links[..3].into()).unwrap();
        write(&path("many"), links[3..].into()).unwrap();
        merge(&path("all"), &[&open("none"), &open("few"), &open("many")]).unwrap();
        keys.sort_unstable();
        links.sort_unstable();
        for wanted in [&keys[5..7], &keys[..200]] {
            let mut found = Vec::new();
            open("all").links_under(wanted, &mut found).unwrap();
            let stored = links.iter().filter(|link| wanted.contains(&link.key));
            assert_eq!(found, Vec::from_iter(stored.copied()));
        }
        for key in keys {
            let mut found = Vec::new();
            open("all").targets(key, &mut found).unwrap();
            let stored = links.iter().filter(|link| link.key == key);
            assert_eq!(found, Vec::from_iter(stored.map(|link| link.target)));
        }
    }
}
