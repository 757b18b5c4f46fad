//! The difference between two versions of a series, as JSON. Its fields are a contract.

use hunkmail_review::range_diff::{DifferenceHunk, Fate, Numbered, Pair};
use serde::Serialize;

/// Two versions, patch by patch.
#[derive(Serialize)]
pub struct RangeDiffJson<'a> {
    old_version: u32,
    new_version: u32,
    patches: Vec<PairJson<'a>>,
}

#[derive(Serialize)]
struct PairJson<'a> {
    status: &'static str,
    old: Option<NumberedJson<'a>>,
    new: Option<NumberedJson<'a>>,
    hunks: Vec<DifferenceJson<'a>>,
}

#[derive(Serialize)]
struct NumberedJson<'a> {
    number: usize,
    id: String,
    title: Option<&'a str>,
    message_id: Option<&'a str>,
}

#[derive(Serialize)]
struct DifferenceJson<'a> {
    heading: &'a str,
    lines: Vec<String>,
}

impl<'a> RangeDiffJson<'a> {
    /// `pairs` compare the old version with the new one.
    pub fn new(old_version: u32, new_version: u32, pairs: &'a [Pair]) -> Self {
        RangeDiffJson {
            old_version,
            new_version,
            patches: pairs.iter().map(pair_json).collect(),
        }
    }
}

fn pair_json<'a>(pair: &'a Pair) -> PairJson<'a> {
    PairJson {
        status: match pair.fate() {
            Fate::Unchanged => "unchanged",
            Fate::Changed => "changed",
            Fate::Dropped => "dropped",
            Fate::Added => "added",
        },
        old: pair.old.map(patch_json),
        new: pair.new.map(patch_json),
        hunks: pair.hunks.iter().map(hunk_json).collect(),
    }
}

fn patch_json(patch: Numbered<'_>) -> NumberedJson<'_> {
    NumberedJson {
        number: patch.number,
        id: patch.record.id.to_string(),
        title: patch.record.title.as_deref(),
        message_id: patch.record.message_id.as_deref(),
    }
}

fn hunk_json(hunk: &DifferenceHunk) -> DifferenceJson<'_> {
    let lines = hunk.lines.iter();
    DifferenceJson {
        heading: &hunk.heading,
        lines: lines
            .map(|line| format!("{}{}", line.marker, line.text))
            .collect(),
    }
}
