//! Joins the last segments into one, when there are enough of them to be worth it.

use std::path::Path;
use std::sync::Arc;

use tantivy::indexer::merge_filtered_segments;

use super::reader::Segment;
use super::{links, schema};
use crate::disk::folder::CheckedFolder;
use crate::error::{AtPath, Result, damaged};
use crate::stored::manifest::SegmentInfo;

/// tantivy reads the dictionaries of all parts into memory, some 100 bytes for each row.
const MAX_MERGED_ROWS: usize = 512 << 10;

/// Below this, a segment is cheap to rewrite.
const FEW_ROWS: usize = 4096;

/// When a write comes to its end, or has more to add.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stage {
    Midway,
    End,
}

/// The first of the segments that should become one.
///
/// A segment is merged once those after it are some times its size. Each row is then rewritten
/// only a few times, however small the writes are. Midway that factor is large, since more is
/// about to come, unless the limit would then keep the segment from ever being merged.
pub fn first_to_merge(sizes: &[usize], stage: Stage) -> Option<usize> {
    let mut first = None;
    let mut rows_after = 0;
    for (position, &size) in sizes.iter().enumerate().rev() {
        if size + rows_after > MAX_MERGED_ROWS {
            break;
        }
        let factor = match stage {
            Stage::Midway if size < MAX_MERGED_ROWS / 16 => 12,
            Stage::Midway => 2,
            Stage::End if size < FEW_ROWS => 1,
            Stage::End => 3,
        };
        let has_company = position + 2 < sizes.len();
        if has_company && rows_after >= factor * size {
            first = Some(position);
        }
        rows_after += size;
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
    use super::{MAX_MERGED_ROWS, Stage, first_to_merge};

    #[test]
    fn single_mails_leave_few_segments_and_are_rewritten_few_times() {
        const MAILS: usize = 100_000;
        let mut sizes = Vec::new();
        let mut rewritten = 0;
        for _ in 0..MAILS {
            sizes.push(1);
            if let Some(first) = first_to_merge(&sizes, Stage::End) {
                let rows = sizes.drain(first..).sum();
                sizes.push(rows);
                rewritten += rows;
            }
            assert!(sizes.len() <= 24, "{sizes:?}");
        }
        assert!(rewritten < 16 * MAILS, "{rewritten}");
    }

    #[test]
    fn one_long_write_leaves_segments_near_the_limit() {
        let mut sizes = Vec::new();
        for size in [10_000; 1000] {
            sizes.push(size);
            if let Some(first) = first_to_merge(&sizes, Stage::Midway) {
                let rows = sizes.drain(first..).sum();
                assert!(rows <= MAX_MERGED_ROWS);
                sizes.push(rows);
            }
        }
        assert!(sizes.len() <= 40, "{sizes:?}");
    }
}
