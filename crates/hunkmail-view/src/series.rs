//! What is shown of a series, and its JSON.

use hunkmail_facts::people::Identity;
use hunkmail_facts::trailers::{Trailer, Verdict};
use hunkmail_parse::Record;
use hunkmail_review::{Patch, Posting, Series};
use serde::Serialize;

use crate::json::RecordJson;
use crate::label;

/// The verdicts on a patch: those in its message, and those that replies gave.
pub fn reviews(patch: &Patch) -> Vec<&str> {
    let lines = patch.reviewed.message.lines();
    lines.filter(|line| verdict_in(line).is_some()).collect()
}

/// All the trailers that an export adds to a patch's message, such as a reply's `Fixes:`.
pub fn added_trailers<'a>(series: &Series, patch: &'a Patch) -> Vec<&'a str> {
    let as_sent = &series.thread.records[patch.position].message;
    let added = patch.reviewed.message[as_sent.len()..].lines();
    added.filter(|line| !line.is_empty()).collect()
}

/// The [`reviews`], and then the other [`added_trailers`].
pub fn shown_trailers<'a>(series: &Series, patch: &'a Patch) -> Vec<&'a str> {
    let mut trailers = reviews(patch);
    let added = added_trailers(series, patch).into_iter();
    trailers.extend(added.filter(|line| verdict_in(line).is_none()));
    trailers
}

/// `Against` while anyone's last word is a nack, whatever the others say.
pub fn overall_verdict(patch: &Patch) -> Option<Verdict> {
    let mut overall = None;
    let mut objectors: Vec<Identity> = Vec::new();
    for trailer in reviews(patch).into_iter().filter_map(Trailer::parse) {
        let reviewer = trailer
            .person
            .as_ref()
            .map(Identity::of)
            .unwrap_or_default();
        objectors.retain(|objector| !objector.is(&reviewer));
        if trailer.verdict() == Some(Verdict::Against) {
            objectors.push(reviewer);
        }
        overall = Some(Verdict::For);
    }
    if objectors.is_empty() {
        overall
    } else {
        Some(Verdict::Against)
    }
}

fn verdict_in(line: &str) -> Option<Verdict> {
    Trailer::parse(line)?.verdict()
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
    added_trailers: Vec<&'a str>,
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
            added_trailers: added_trailers(series, patch),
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
