//! A generation's segments while it is written: the finished ones, and the one being filled.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::error::Result;
use crate::segment::builder::SegmentBuilder;
use crate::segment::links::LinkKey;
use crate::segment::merge::{Stage, first_to_merge, merge};
use crate::segment::reader::Segment;
use crate::stored::rows::RowNumber;

/// The size of the filter of this write's own links: 4 MiB.
const FILTER_BITS: usize = 1 << 25;

pub struct OpenSegments {
    generation: PathBuf,
    pub finished: Vec<Arc<Segment>>,
    /// Started at the first row, so that a run with nothing to do costs nothing.
    builder: Option<SegmentBuilder>,
    /// The rows from here on come from this write.
    first_own_row: RowNumber,
    /// A bit for each findable link of those rows. Most mail is new, and this spares it a look
    /// into each segment that the write has made.
    own_links: Vec<u8>,
}

impl OpenSegments {
    pub fn new(generation: &Path, finished: Vec<Arc<Segment>>) -> OpenSegments {
        OpenSegments {
            generation: generation.into(),
            first_own_row: end_of(&finished),
            finished,
            builder: None,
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
        if self.builder.as_ref().is_some_and(SegmentBuilder::is_full) {
            self.finish(Stage::Midway)?;
        }
        Ok(())
    }

    /// Writes the segment that is being filled, and merges where that is due.
    pub fn finish(&mut self, stage: Stage) -> Result<()> {
        if let Some(builder) = self.builder.take() {
            self.finished.push(Arc::new(builder.write()?));
        }
        let sizes: Vec<_> = self.finished.iter().map(|part| part.rows().len()).collect();
        if let Some(first) = first_to_merge(&sizes, stage) {
            let parts: Vec<_> = self.finished[first..].iter().map(Arc::as_ref).collect();
            let merged = merge(&self.generation, &parts)?;
            self.finished.truncate(first);
            self.finished.push(Arc::new(merged));
        }
        Ok(())
    }
}

fn end_of(segments: &[Arc<Segment>]) -> RowNumber {
    segments.last().map_or(0, |segment| segment.rows().end)
}
