//! A generation's segments while it is written: the finished ones, the one being filled, and a
//! merge that runs meanwhile.

use std::ops::Range;
use std::panic;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::thread::{self, JoinHandle};

use crate::error::{AtPath, Result};
use crate::segment::builder::SegmentBuilder;
use crate::segment::links::LinkKey;
use crate::segment::merge::{SegmentSize, Stage, first_to_merge, merge};
use crate::segment::reader::Segment;
use crate::stored::rows::RowNumber;

/// The size of the filter of this write's own links: 4 MiB.
const FILTER_BITS: usize = 1 << 25;

pub struct OpenSegments {
    generation: PathBuf,
    pub finished: Vec<Arc<Segment>>,
    /// Started at the first row, so that a run with nothing to do costs nothing.
    builder: Option<SegmentBuilder>,
    merge: Option<RunningMerge>,
    /// The rows from here on come from this write.
    first_own_row: RowNumber,
    /// A bit for each findable link of those rows. Most mail is new, and this spares it a look
    /// into each segment that the write has made.
    own_links: Vec<u8>,
}

struct RunningMerge {
    /// The positions of the finished segments that it is to replace.
    parts: Range<usize>,
    thread: JoinHandle<Result<Segment>>,
}

impl OpenSegments {
    pub fn new(generation: &Path, finished: Vec<Arc<Segment>>) -> OpenSegments {
        OpenSegments {
            generation: generation.into(),
            first_own_row: end_of(&finished),
            finished,
            builder: None,
            merge: None,
            own_links: vec![0; FILTER_BITS / 8],
        }
    }

    pub fn builder(&mut self) -> Result<&mut SegmentBuilder> {
        let builder = match &mut self.builder {
            Some(builder) => builder,
            empty => empty.insert(SegmentBuilder::new(
                &self.generation,
                end_of(&self.finished),
            )?),
        };
        Ok(builder)
    }

    pub fn link_findably(&mut self, key: LinkKey, target: u32) -> Result<()> {
        let bit = key.bucket(FILTER_BITS);
        self.own_links[bit / 8] |= 1 << (bit % 8);
        self.builder()?.link_findably(key, target);
        Ok(())
    }

    /// What earlier writes stored under the key, and what this one linked findably.
    pub fn linked(&self, key: LinkKey) -> Result<Vec<u32>> {
        let bit = key.bucket(FILTER_BITS);
        let may_be_own = self.own_links[bit / 8] & 1 << (bit % 8) != 0;
        let mut targets = Vec::new();
        for segment in &self.finished {
            if may_be_own || segment.rows().start < self.first_own_row {
                segment.linked(key, &mut targets)?;
            }
        }
        if may_be_own && let Some(builder) = &self.builder {
            targets.extend(builder.linked(key));
        }
        Ok(targets)
    }

    pub fn finish_if_full(&mut self) -> Result<()> {
        let Some(builder) = self.builder.take_if(|builder| builder.is_full()) else {
            return Ok(());
        };
        self.finished.push(Arc::new(builder.write()?));
        if self
            .merge
            .as_ref()
            .is_none_or(|merge| merge.thread.is_finished())
        {
            self.start_merge(Stage::Midway)?;
        }
        Ok(())
    }

    /// Writes the segment that is being filled, and waits for the merge. A commit needs both, since
    /// it removes every file that is not of a finished segment.
    pub fn finish(&mut self) -> Result<()> {
        if let Some(builder) = self.builder.take() {
            self.finished.push(Arc::new(builder.write()?));
        }
        self.wait_for_merge()
    }

    /// Starts the next merge on a thread of its own, if one is due.
    pub fn start_merge(&mut self, stage: Stage) -> Result<()> {
        self.wait_for_merge()?;
        let sizes: Vec<_> = self
            .finished
            .iter()
            .map(|part| SegmentSize::of(part))
            .collect();
        let Some(first) = first_to_merge(&sizes, stage) else {
            return Ok(());
        };
        let (generation, parts) = (self.generation.clone(), self.finished[first..].to_vec());
        let thread = thread::Builder::new().spawn(move || merge(&generation, &parts));
        self.merge = Some(RunningMerge {
            parts: first..self.finished.len(),
            thread: thread.at(&self.generation)?,
        });
        Ok(())
    }

    fn wait_for_merge(&mut self) -> Result<()> {
        if let Some(RunningMerge { parts, thread }) = self.merge.take() {
            let merged = thread
                .join()
                .unwrap_or_else(|cause| panic::resume_unwind(cause))?;
            self.finished.splice(parts, [Arc::new(merged)]);
        }
        Ok(())
    }
}

/// After a failed write, the merge must not add files to a folder that is being cleared.
impl Drop for OpenSegments {
    fn drop(&mut self) {
        if let Some(merge) = self.merge.take() {
            let _ = merge.thread.join();
        }
    }
}

fn end_of(segments: &[Arc<Segment>]) -> RowNumber {
    segments.last().map_or(0, |segment| segment.rows().end)
}
