//! What is shown of a series, and its JSON.

use hunkmail_facts::trailers::Trailer;
use hunkmail_parse::Record;
use hunkmail_review::{Patch, Posting, Series};
use serde::Serialize;

use crate::json::RecordJson;
use crate::label;

/// The verdicts on a patch: those in its message, and those that replies gave.
pub fn reviews(patch: &Patch) -> Vec<&str> {
    let is_verdict =
        |line: &&str| Trailer::parse(line).is_some_and(|found| found.verdict().is_some());
    patch.reviewed.message.lines().filter(is_verdict).collect()
}

/// The cover letter, or else the first patch that the archive has.
pub fn first_part<'a>(series: &Series<'a>, posting: &Posting) -> &'a Record {
    let first = posting.parts.values().next().copied();
    &series.thread.records[first.unwrap_or(posting.opening())]
}

/// What a version goes by: the title of its first part.
pub fn title<'a>(series: &Series<'a>, posting: &Posting) -> &'a str {
    let first = first_part(series, posting);
    first.bare_title().unwrap_or(label::title(first))
}

/// A series with the patches of one version.
#[derive(Serialize)]
pub struct SeriesJson<'a> {
    title: Option<&'a str>,
    version: u32,
    versions: Vec<VersionJson<'a>>,
    patches: Vec<PatchJson<'a>>,
}

#[derive(Serialize)]
struct VersionJson<'a> {
    version: u32,
    name: String,
    id: String,
    message_id: Option<&'a str>,
    title: Option<&'a str>,
    author_name: Option<&'a str>,
    author_email: Option<&'a str>,
    sent: Option<String>,
    total: u32,
    complete: bool,
    missing: Vec<u32>,
    resent: &'a [u32],
    cover: Option<String>,
    patches: Vec<String>,
    asked: bool,
    shown: bool,
}

#[derive(Serialize)]
struct PatchJson<'a> {
    number: u32,
    #[serde(flatten)]
    record: RecordJson<'a>,
    reviews: Vec<&'a str>,
}

impl<'a> SeriesJson<'a> {
    /// `patches` are those of the version whose index is `shown`.
    pub fn new(series: &Series<'a>, shown: usize, patches: &'a [Patch]) -> SeriesJson<'a> {
        let records = &series.thread.records;
        let id_at = |position: usize| records[position].id.to_string();
        let mut versions = Vec::new();
        for (index, posting) in series.versions().iter().enumerate() {
            let opening = &records[posting.opening()];
            versions.push(VersionJson {
                version: posting.version,
                name: posting.name().to_string(),
                id: opening.id.to_string(),
                message_id: opening.message_id.as_deref(),
                title: first_part(series, posting).bare_title(),
                author_name: opening.author.name.as_deref(),
                author_email: opening.author.email.as_deref(),
                sent: opening.sent.map(|date| date.to_string()),
                total: posting.total,
                complete: posting.is_complete(),
                missing: posting.missing(),
                resent: &posting.resent,
                cover: posting.cover_letter().map(id_at),
                patches: posting.patches().map(id_at).collect(),
                asked: index == series.asked,
                shown: index == shown,
            });
        }
        let patch_json = |patch: &'a Patch| PatchJson {
            number: patch.number,
            record: RecordJson::head(&records[patch.position]).with_evidence(&patch.evidence),
            reviews: reviews(patch),
        };
        SeriesJson {
            title: versions[shown].title,
            version: versions[shown].version,
            versions,
            patches: patches.iter().map(patch_json).collect(),
        }
    }

    /// As [`RecordJson::without_local_paths`].
    pub fn without_local_paths(mut self) -> Self {
        for mut patch in std::mem::take(&mut self.patches) {
            patch.record = patch.record.without_local_paths();
            self.patches.push(patch);
        }
        self
    }
}
