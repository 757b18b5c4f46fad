//! Joins the last segments into one, when there are enough of them to be worth it.

use std::path::Path;
use std::sync::Arc;

use tantivy::indexer::merge_filtered_segments;

use super::reader::Segment;
use super::{links, schema};
use crate::disk::folder::CheckedFolder;
use crate::error::{AtPath, Result, damaged};
use crate::stored::manifest::SegmentInfo;

/// A merge holds some bytes for each row, and a search reads a fast field of a segment whole.
const MAX_MERGED_ROWS: usize = 512 << 10;
/// tantivy reads the dictionaries of all parts into memory. Those of mail full of base 64 are huge.
const MAX_DICTIONARY_BYTES: usize = 32 << 20;

/// Below this, a segment is cheap to rewrite.
const FEW_ROWS: usize = 4096;

/// When a write comes to its end, or has more to add.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stage {
    Midway,
    End,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct SegmentSize {
    rows: usize,
    dictionary_bytes: usize,
}

impl SegmentSize {
    pub fn of(segment: &Segment) -> SegmentSize {
        SegmentSize {
            rows: segment.rows().len(),
            dictionary_bytes: segment.dictionary_bytes,
        }
    }

    fn plus(self, other: SegmentSize) -> SegmentSize {
        SegmentSize {
            rows: self.rows + other.rows,
            dictionary_bytes: self.dictionary_bytes + other.dictionary_bytes,
        }
    }

    /// Whether one merge could take so many segments of this size.
    fn fits(self, times: usize) -> bool {
        self.rows * times <= MAX_MERGED_ROWS
            && self.dictionary_bytes * times <= MAX_DICTIONARY_BYTES
    }
}

/// The first of the segments that should become one.
///
/// A segment is merged once those after it are some times its size. Each row is then rewritten
/// only a few times, however small the writes are. Midway that factor is large, since more is
/// about to come, unless the limit would then keep the segment from ever being merged.
pub fn first_to_merge(sizes: &[SegmentSize], stage: Stage) -> Option<usize> {
    let mut first = None;
    let mut after = SegmentSize::default();
    for (position, &size) in sizes.iter().enumerate().rev() {
        if !size.plus(after).fits(1) {
            break;
        }
        let factor = match stage {
            Stage::Midway if size.fits(16) => 12,
            Stage::Midway => 2,
            Stage::End if size.rows < FEW_ROWS => 1,
            Stage::End => 3,
        };
        let has_company = position + 2 < sizes.len();
        if has_company && after.rows >= factor * size.rows {
            first = Some(position);
        }
        after = after.plus(size);
    }
    first
}

pub fn merge(generation: &Path, parts: &[Arc<Segment>]) -> Result<Segment> {
    let (Some(first), Some(last)) = (parts.first(), parts.last()) else {
        return Err(damaged("there are no segments to merge"));
    };
    let info = SegmentInfo {
        name: merge_fields(generation, parts)?,
        rows: first.rows().start..last.rows().end,
    };
    let path = generation.join(&info.name);
    let link_files: Vec<_> = parts.iter().map(|part| &part.links).collect();
    links::merge(&path.with_extension(links::EXTENSION), &link_files).in_index(generation)?;
    Segment::open(generation, &info)
}

/// Returns the new segment's name. tantivy stacks the documents in the order given.
fn merge_fields(generation: &Path, parts: &[Arc<Segment>]) -> Result<String> {
    let mut segments = Vec::new();
    for part in parts {
        segments.push(part.for_tantivy()?);
    }
    let keep_all = vec![None; segments.len()];
    let folder = CheckedFolder::new(generation);
    let merged = merge_filtered_segments(&segments, schema::settings(), keep_all, folder)
        .in_index(generation)?;
    match merged.searchable_segment_ids().in_index(generation)?[..] {
        [id] => Ok(id.uuid_string()),
        _ => Err(damaged("a merge did not give one segment")),
    }
}

#[cfg(test)]
mod tests {
    use super::{SegmentSize, Stage, first_to_merge};

    #[derive(Debug)]
    struct Written {
        most_segments: usize,
        segments_left: usize,
        rewritten_rows: usize,
    }

    /// Writes so many segments of a size.
    fn write(count: usize, size: SegmentSize, stage: Stage) -> Written {
        let mut sizes = Vec::new();
        let (mut most, mut rewritten) = (0, 0);
        for _ in 0..count {
            sizes.push(size);
            if let Some(first) = first_to_merge(&sizes, stage) {
                let merged = sizes.drain(first..).reduce(SegmentSize::plus).unwrap();
                assert!(merged.fits(1), "{merged:?}");
                sizes.push(merged);
                rewritten += merged.rows;
            }
            most = sizes.len().max(most);
        }
        Written {
            most_segments: most,
            segments_left: sizes.len(),
            rewritten_rows: rewritten,
        }
    }

    #[test]
    fn single_mails_leave_few_segments_and_are_rewritten_few_times() {
        const MAILS: usize = 100_000;
        let size = SegmentSize {
            rows: 1,
            dictionary_bytes: 50,
        };
        let written = write(MAILS, size, Stage::End);
        assert!(written.most_segments <= 24, "{written:?}");
        assert!(written.rewritten_rows < 16 * MAILS, "{written:?}");
    }

    #[test]
    fn one_long_write_leaves_segments_near_a_limit() {
        for (dictionary_bytes, most, left) in [(100_000, 50, 40), (5_000_000, 340, 340)] {
            let rows = 10_000;
            let size = SegmentSize {
                rows,
                dictionary_bytes,
            };
            let written = write(1000, size, Stage::Midway);
            assert!(written.most_segments <= most, "{written:?}");
            assert!(written.segments_left <= left, "{written:?}");
        }
    }
}
