//! The difference between two versions of a series, as JSON. Its fields are a contract.

use hunkmail_review::range_diff::{DifferenceHunk, Numbered, Pair};
use hunkmail_review::{Posting, VersionComments};
use serde::Serialize;

use super::comments::{CommentJson, followed_json};

/// Two versions, patch by patch.
#[derive(Serialize)]
pub struct RangeDiffJson<'a> {
    old_version: u32,
    new_version: u32,
    old_name: String,
    new_name: String,
    patches: Vec<PairJson<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    cover_letter_comments: Option<Vec<CommentJson<'a>>>,
}

#[derive(Serialize)]
struct PairJson<'a> {
    status: &'static str,
    old: Option<NumberedJson<'a>>,
    new: Option<NumberedJson<'a>>,
    hunks: Vec<DifferenceJson<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    comments: Option<Vec<CommentJson<'a>>>,
}

#[derive(Serialize)]
struct NumberedJson<'a> {
    number: u32,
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
    pub fn new(old: &Posting, new: &Posting, pairs: &'a [Pair]) -> Self {
        RangeDiffJson {
            old_version: old.version,
            new_version: new.version,
            old_name: old.name().to_string(),
            new_name: new.name().to_string(),
            patches: pairs.iter().map(pair_json).collect(),
            cover_letter_comments: None,
        }
    }

    /// With the comments on the old version.
    pub fn with_comments(mut self, comments: &'a VersionComments<'a>) -> Self {
        self.cover_letter_comments = Some(followed_json(&comments.on_cover_letter));
        for (pair, followed) in self.patches.iter_mut().zip(&comments.on_pairs) {
            pair.comments = Some(followed_json(followed));
        }
        self
    }
}

fn pair_json<'a>(pair: &'a Pair) -> PairJson<'a> {
    PairJson {
        status: pair.status.name(),
        old: pair.old.map(patch_json),
        new: pair.new.map(patch_json),
        hunks: pair.hunks.iter().map(hunk_json).collect(),
        comments: None,
    }
}

fn patch_json(patch: Numbered<'_>) -> NumberedJson<'_> {
    NumberedJson {
        number: patch.number,
        id: patch.record.id.to_string(),
        title: patch.title,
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
