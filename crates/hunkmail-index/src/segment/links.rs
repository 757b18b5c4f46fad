//! Links: from a hash to the rows, or the dictionary numbers, that were stored under it.
//!
//! These are no terms of tantivy, since a look-up there decodes a block of some 400 terms, and one
//! thread or series takes hundreds of look-ups. Hashes are spread evenly, so here their first bits
//! pick a bucket that one read covers, and those bits need not be stored.
//!
//! The file is the links in order, then where each bucket of them begins, then their number, and
//! last how many bits a target has.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};
use std::io::{self, Write};
use std::ops::Range;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use hunkmail_engine::RelationKey;
use hunkmail_parse::Id;
use tantivy::HasLen;
use tantivy::directory::OwnedBytes;

use super::wide::first_u128;
use crate::disk::checked::{CheckedFile, CheckedWriter};

pub const EXTENSION: &str = "links";
const NUMBER_BYTES: usize = size_of::<u32>();
/// At least, and at most twice as many.
const LINKS_A_BUCKET: usize = 64;
/// How many buckets a merge reads at a time, and so does a look-up of many keys.
const BUCKETS_AT_ONCE: usize = 64;
/// The starts of so many buckets are read together, and kept. That halves the reads of a look-up.
const STARTS_AT_ONCE: usize = 1024;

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

    /// Leads to rows. The kind changes only the last bits, so that one read finds both the mail with a
    /// Message-ID and those that refer to it.
    pub fn relation(key: RelationKey) -> LinkKey {
        LinkKey::new(Space::Relation, key.hash ^ u64::from(key.kind) << 2)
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

/// How the links of one file are packed. Each is the last bits of its key, and then its target.
#[derive(Clone, Copy)]
struct LinkLayout {
    count: usize,
    target_bits: u32,
    bucket_bits: u32,
}

impl LinkLayout {
    fn new(count: usize, target_bits: u32) -> LinkLayout {
        LinkLayout {
            count,
            target_bits,
            bucket_bits: (count / LINKS_A_BUCKET).max(1).ilog2(),
        }
    }

    fn buckets(self) -> usize {
        1 << self.bucket_bits
    }

    fn link_bytes(self) -> usize {
        (u64::BITS - self.bucket_bits + self.target_bits).div_ceil(8) as usize
    }

    fn write(self, link: HashLink, out: &mut impl Write) -> io::Result<()> {
        let bits = u128::from(link.key.0) << self.target_bits | u128::from(link.target);
        out.write_all(&bits.to_le_bytes()[..self.link_bytes()])
    }

    /// The first of the links.
    #[inline]
    fn read(self, bucket: usize, links: &[u8]) -> HashLink {
        let bits = first_u128(links) & ((1 << (8 * self.link_bytes())) - 1);
        let first_bits = (bucket as u128) << (u64::BITS - self.bucket_bits);
        HashLink {
            key: LinkKey((first_bits | bits >> self.target_bits) as u64),
            target: (bits & ((1 << self.target_bits) - 1)) as u32,
        }
    }
}

struct LinkWriter {
    out: CheckedWriter,
    layout: LinkLayout,
    bucket_starts: Vec<u32>,
    written: u32,
}

impl LinkWriter {
    fn create(path: &Path, layout: LinkLayout) -> io::Result<LinkWriter> {
        Ok(LinkWriter {
            out: CheckedWriter::create(path)?,
            layout,
            bucket_starts: Vec::new(),
            written: 0,
        })
    }

    /// Links must come in order.
    fn push(&mut self, link: HashLink) -> io::Result<()> {
        let bucket = link.key.bucket(self.layout.buckets());
        self.bucket_starts.resize(bucket + 1, self.written);
        self.written += 1;
        self.layout.write(link, &mut self.out)
    }

    /// The start of the bucket past the last is the number of links.
    fn finish(mut self) -> io::Result<()> {
        let mut numbers = self.bucket_starts;
        numbers.resize(self.layout.buckets() + 1, self.written);
        numbers.push(self.layout.target_bits);
        for number in numbers {
            self.out.write_all(&number.to_le_bytes())?;
        }
        self.out.finish()
    }
}

pub fn write(path: &Path, mut links: Vec<HashLink>) -> io::Result<()> {
    links.sort_unstable();
    links.dedup();
    let greatest = links.iter().map(|link| link.target).max().unwrap_or(0);
    let layout = LinkLayout::new(links.len(), u32::BITS - greatest.leading_zeros());
    let mut writer = LinkWriter::create(path, layout)?;
    for link in links {
        writer.push(link)?;
    }
    writer.finish()
}

pub fn merge(path: &Path, files: &[&LinkFile]) -> io::Result<()> {
    let count = files.iter().map(|file| file.layout.count).sum();
    let target_bits = files.iter().map(|file| file.layout.target_bits).max();
    let mut writer = LinkWriter::create(path, LinkLayout::new(count, target_bits.unwrap_or(0)))?;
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
    layout: LinkLayout,
    kept_starts: Vec<OnceLock<OwnedBytes>>,
}

impl LinkFile {
    pub fn open(file: Arc<CheckedFile>) -> io::Result<LinkFile> {
        let at = file.len().saturating_sub(2 * NUMBER_BYTES);
        let mut footer = file.read(at..at + 2 * NUMBER_BYTES)?;
        let layout = LinkLayout::new(footer.read_u32() as usize, footer.read_u32());
        let kept_starts = vec![OnceLock::new(); layout.buckets() / STARTS_AT_ONCE + 1];
        Ok(LinkFile {
            file,
            layout,
            kept_starts,
        })
    }

    /// Appends the links under any of the keys, which must be in order.
    pub fn links_under(&self, mut keys: &[LinkKey], links: &mut Vec<HashLink>) -> io::Result<()> {
        let bucket_count = self.layout.buckets();
        let is_scan = keys.len() * 8 > bucket_count;
        while let Some(first) = keys.first() {
            let at_once = if is_scan { BUCKETS_AT_ONCE } else { 1 };
            let read = self.read_buckets(first.bucket(bucket_count), at_once)?;
            while let Some(key) = keys.first()
                && let bucket = key.bucket(bucket_count)
                && read.buckets.contains(&bucket)
            {
                let in_bucket = |key: &&LinkKey| key.bucket(bucket_count) == bucket;
                let own;
                (own, keys) = keys.split_at(keys.iter().take_while(in_bucket).count());
                read.links_under(bucket, own, links);
            }
        }
        Ok(())
    }

    fn read_buckets(&self, first: usize, most: usize) -> io::Result<ReadBuckets> {
        let layout = self.layout;
        let buckets = first..layout.buckets().min(first + most);
        let mut starts = Vec::with_capacity(buckets.len() + 1);
        for bucket in buckets.start..=buckets.end {
            starts.push(self.start_of(bucket)?);
        }
        Ok(ReadBuckets {
            layout,
            bytes: self.file.read(starts[0]..starts[buckets.len()])?,
            buckets,
            starts,
        })
    }

    /// Where the bucket begins in the file. It may be the one past the last.
    fn start_of(&self, bucket: usize) -> io::Result<usize> {
        let layout = self.layout;
        let (kept, position) = (
            &self.kept_starts[bucket / STARTS_AT_ONCE],
            bucket % STARTS_AT_ONCE,
        );
        let numbers = match kept.get() {
            Some(numbers) => numbers,
            None => {
                let at = layout.count * layout.link_bytes() + (bucket - position) * NUMBER_BYTES;
                let end = self.file.len().min(at + STARTS_AT_ONCE * NUMBER_BYTES);
                let numbers = self.file.read(at..end)?;
                kept.get_or_init(|| numbers)
            }
        };
        let number = u32::from_le_bytes(numbers.as_chunks().0[position]);
        Ok(number as usize * layout.link_bytes())
    }
}

/// Neighbouring buckets of a file, in memory.
struct ReadBuckets {
    layout: LinkLayout,
    buckets: Range<usize>,
    /// Where each begins in the file, and then where the last ends.
    starts: Vec<usize>,
    bytes: OwnedBytes,
}

impl ReadBuckets {
    fn links_in(&self, bucket: usize) -> impl Iterator<Item = HashLink> {
        let position = bucket - self.buckets.start;
        let offsets = self.starts[position]..self.starts[position + 1];
        let offsets = offsets.step_by(self.layout.link_bytes());
        offsets.map(move |at| self.layout.read(bucket, &self.bytes[at - self.starts[0]..]))
    }

    /// The keys are those of this bucket, in order.
    fn links_under(&self, bucket: usize, mut keys: &[LinkKey], links: &mut Vec<HashLink>) {
        for link in self.links_in(bucket) {
            while let [key, rest @ ..] = keys
                && *key < link.key
            {
                keys = rest;
            }
            match keys.first() {
                Some(key) if *key == link.key => links.push(link),
                Some(_) => {}
                None => break,
            }
        }
    }
}

/// Reads a file's links from the first to the last.
struct InOrder<'a> {
    file: &'a LinkFile,
    next_bucket: usize,
    waiting: VecDeque<HashLink>,
}

impl<'a> InOrder<'a> {
    fn new(file: &'a LinkFile) -> InOrder<'a> {
        InOrder {
            file,
            next_bucket: 0,
            waiting: VecDeque::new(),
        }
    }

    fn next(&mut self) -> io::Result<Option<HashLink>> {
        let layout = self.file.layout;
        while self.waiting.is_empty() && self.next_bucket < layout.buckets() {
            let read = self.file.read_buckets(self.next_bucket, BUCKETS_AT_ONCE)?;
            for bucket in read.buckets.clone() {
                self.waiting.extend(read.links_in(bucket));
            }
            self.next_bucket = read.buckets.end;
        }
        Ok(self.waiting.pop_front())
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
        for target in (0..9000).chain([u32::MAX]) {
            let key = *random.choice(&keys[1..]).unwrap();
            links.push(HashLink { key, target });
        }
        write(&path("none"), Vec::new()).unwrap();
        write(&path("few"), links[..3].into()).unwrap();
        write(&path("many"), links[3..].into()).unwrap();
        merge(&path("all"), &[&open("none"), &open("few"), &open("many")]).unwrap();
        keys.sort_unstable();
        links.sort_unstable();
        for wanted in keys.chunks(1).chain([&keys[5..7], &keys[..200]]) {
            let mut found = Vec::new();
            open("all").links_under(wanted, &mut found).unwrap();
            let stored = links.iter().filter(|link| wanted.contains(&link.key));
            assert_eq!(found, Vec::from_iter(stored.copied()));
        }
    }
}
