//! A record in JSON, with as much of it as the command asks for.

use std::borrow::Cow;
use std::path::Path;

use hunkmail_parse::{File, Hunk, Id, Person, Record, Source};
use hunkmail_query::State;
use hunkmail_query::{MatchedLine, Query};
use hunkmail_review::{Comments, Evidence, Link};
use serde::{Serialize, Serializer};

use super::comments::{CommentJson, comments_json};

/// What has happened to a patch. Several may hold.
const HISTORY_STATES: [State; 3] = [State::Superseded, State::Applied, State::Unanswered];
/// Whether it still waits, or why not. At most one holds.
const QUEUE_STATES: [State; 4] = [
    State::Open,
    State::Withdrawn,
    State::Rejected,
    State::Deferred,
];

/// A record in JSON.
#[derive(Serialize)]
pub struct RecordJson<'a> {
    id: String,
    kind: &'static str,
    dialect: &'a str,
    subject: Option<&'a str>,
    title: Option<&'a str>,
    author_name: Option<&'a str>,
    author_email: Option<&'a str>,
    author_login: Option<&'a str>,
    date: Option<String>,
    committer: Option<String>,
    committed: Option<String>,
    sent: Option<String>,
    revision: Option<String>,
    svn_revision: Option<String>,
    project: Option<&'a str>,
    branch: Option<&'a str>,
    list: Option<&'a str>,
    lists: Vec<&'a str>,
    sender: Option<String>,
    message_id: Option<&'a str>,
    in_reply_to: Option<&'a str>,
    series: Option<hunkmail_parse::Series>,
    thread: Option<String>,
    states: Option<Vec<&'static str>>,
    queue_state: Option<&'static str>,
    url: Option<&'a str>,
    #[serde(flatten)]
    text: Option<TextJson<'a>>,
    files: FilesJson<'a>,
    warnings: Vec<String>,
    source: Option<SourceJson<'a>>,
    sources: Vec<SourceJson<'a>>,
    #[serde(flatten)]
    hit: Option<HitJson<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    links: Option<Vec<LinkJson<'a>>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    evidence: Option<Vec<EvidenceJson<'a>>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    comments: Option<Vec<CommentJson<'a>>>,
}

/// A mail in its thread.
#[derive(Serialize)]
pub struct EntryJson<'a> {
    /// 0 for a root.
    pub depth: usize,
    /// Its fields stand beside the depth.
    #[serde(flatten)]
    pub record: RecordJson<'a>,
}

/// A thread that has hits, by its first record.
#[derive(Serialize)]
pub struct ThreadHitsJson<'a> {
    hits: usize,
    #[serde(flatten)]
    first: RecordJson<'a>,
}

impl ThreadHitsJson<'_> {
    /// `hits` of the thread's records match.
    pub fn new(first: &Record, hits: usize) -> ThreadHitsJson<'_> {
        let first = RecordJson::head(first);
        ThreadHitsJson { hits, first }
    }
}

#[derive(Serialize)]
struct TextJson<'a> {
    message: &'a str,
    notes: &'a str,
    trailers: Vec<&'a str>,
    to: &'a str,
    cc: &'a str,
    references: &'a [String],
    #[serde(skip_serializing_if = "<[String]>::is_empty")]
    attachments: &'a [String],
}

/// Files, hunks, lines and matches are converted as they are written. A list of them all would
/// take many times the size of the record.
struct FilesJson<'a> {
    files: &'a [File],
    has_hunks: bool,
}

impl Serialize for FilesJson<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.files.iter().map(|file| FileJson {
            hunks: self.has_hunks.then_some(HunksJson(&file.hunks)),
            ..file_json(file)
        }))
    }
}

struct HunksJson<'a>(&'a [Hunk]);

impl Serialize for HunksJson<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0.iter().map(hunk_json))
    }
}

struct LinesJson<'a>(&'a str);

impl Serialize for LinesJson<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0.split_terminator('\n'))
    }
}

struct MatchesJson<'a> {
    query: &'a Query,
    record: &'a Record,
}

impl Serialize for MatchesJson<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.query.places(self.record).map(match_json))
    }
}

#[derive(Serialize)]
struct FileJson<'a> {
    path: &'a str,
    old_path: Option<&'a str>,
    status: &'static str,
    binary: bool,
    directory: bool,
    added: u64,
    removed: u64,
    incomplete: bool,
    reconstructed: bool,
    old_mode: Option<String>,
    new_mode: Option<String>,
    old_revision: Option<&'a str>,
    new_revision: Option<&'a str>,
    from_revision: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    hunks: Option<HunksJson<'a>>,
}

#[derive(Serialize)]
struct HunkJson<'a> {
    old_start: u32,
    old_lines: u32,
    new_start: u32,
    new_lines: u32,
    heading: &'a str,
    lines: LinesJson<'a>,
}

#[derive(Serialize)]
struct SourceJson<'a> {
    path: Cow<'a, str>,
    member: Option<&'a str>,
    offset: u64,
}

#[derive(Serialize)]
struct HitJson<'a> {
    repeat_of: Option<String>,
    matches: MatchesJson<'a>,
}

#[derive(Serialize)]
struct MatchJson<'a> {
    path: Option<&'a str>,
    line: u32,
    text: &'a str,
    side: &'static str,
}

#[derive(Serialize)]
pub(crate) struct LinkJson<'a> {
    relation: &'static str,
    id: String,
    revision: Option<String>,
    title: Option<&'a str>,
}

#[derive(Serialize)]
struct EvidenceJson<'a> {
    state: &'static str,
    ground: &'static str,
    id: String,
    revision: Option<String>,
    title: Option<&'a str>,
}

impl<'a> RecordJson<'a> {
    /// Without the message and the hunks.
    pub fn head(record: &'a Record) -> Self {
        RecordJson {
            id: record.id.to_string(),
            kind: record.kind.name(),
            dialect: &record.dialect,
            subject: record.subject.as_deref(),
            title: record.title.as_deref(),
            author_name: record.author.name.as_deref(),
            author_email: record.author.email.as_deref(),
            author_login: record.author.login.as_deref(),
            date: record.date.map(|date| date.to_string()),
            committer: person_json(&record.committer),
            committed: record.committed.map(|date| date.to_string()),
            sent: record.sent.map(|date| date.to_string()),
            revision: record.revision.as_ref().map(ToString::to_string),
            svn_revision: record.svn_revision.map(|number| number.to_string()),
            project: record.project.as_deref(),
            branch: record.branch.as_deref(),
            list: record.list.as_deref(),
            lists: record.lists(),
            sender: person_json(&record.sender),
            message_id: record.message_id.as_deref(),
            in_reply_to: record.in_reply_to.as_deref(),
            series: record.series,
            thread: record.standing.map(|standing| standing.thread.to_string()),
            states: record
                .standing
                .map(|_| states_among(record, &HISTORY_STATES)),
            queue_state: states_among(record, &QUEUE_STATES).pop(),
            url: record.url.as_deref(),
            text: None,
            files: FilesJson {
                files: &record.files,
                has_hunks: false,
            },
            warnings: record.warnings.iter().map(ToString::to_string).collect(),
            source: record.sources.first().map(source_json),
            sources: record.sources.iter().map(source_json).collect(),
            hit: None,
            links: None,
            evidence: None,
            comments: None,
        }
    }

    /// For a visitor of the site. A source outside the archive's folder has an empty path, since
    /// even a file's name may tell whose mailbox it is.
    pub fn without_local_paths(mut self) -> Self {
        for source in self.source.iter_mut().chain(&mut self.sources) {
            if !Path::new(source.path.as_ref()).starts_with("data") {
                source.path = "".into();
                source.member = None;
            }
        }
        self
    }

    /// With the comments on the record.
    pub fn with_comments(mut self, record: &'a Record, comments: &'a Comments<'a>) -> Self {
        self.comments = Some(comments_json(record, &comments.conversations));
        self
    }

    /// With the message and the hunks.
    pub fn whole(record: &'a Record) -> Self {
        let mut json = RecordJson::head(record);
        json.text = Some(TextJson {
            message: &record.message,
            notes: &record.notes,
            trailers: record.trailers().collect(),
            to: &record.to,
            cc: &record.cc,
            references: &record.references,
            attachments: &record.attachments,
        });
        json.files.has_hunks = true;
        json
    }

    /// A search result: the head, and the lines that match.
    pub fn hit(record: &'a Record, query: &'a Query, repeat_of: Option<Id>) -> Self {
        let hit = HitJson {
            repeat_of: repeat_of.map(|id| id.to_string()),
            matches: MatchesJson { query, record },
        };
        RecordJson {
            hit: Some(hit),
            ..RecordJson::head(record)
        }
    }

    /// The same with the message and the hunks.
    pub fn whole_hit(record: &'a Record, query: &'a Query, repeat_of: Option<Id>) -> Self {
        RecordJson {
            hit: RecordJson::hit(record, query, repeat_of).hit,
            ..RecordJson::whole(record)
        }
    }

    /// The whole record with its links.
    pub fn linked(record: &'a Record, links: &'a [Link]) -> Self {
        RecordJson {
            links: Some(links.iter().map(link_json).collect()),
            ..RecordJson::whole(record)
        }
    }

    /// The same, with the reasons for the record's states.
    pub fn with_evidence(self, evidence: &'a [Evidence]) -> Self {
        RecordJson {
            evidence: Some(evidence.iter().map(evidence_json).collect()),
            ..self
        }
    }
}

/// `None` for a person of whom nothing is known.
fn person_json(person: &Person) -> Option<String> {
    person.label()?;
    Some(person.to_string())
}

fn match_json(place: MatchedLine<'_>) -> MatchJson<'_> {
    MatchJson {
        path: place.file.map(|file| file.path.as_str()),
        line: place.number,
        text: place.text,
        side: place.side.name(),
    }
}

pub(crate) fn link_json(link: &Link) -> LinkJson<'_> {
    LinkJson {
        relation: link.relationship.name(),
        id: link.record.id.to_string(),
        revision: link.record.revision.as_ref().map(ToString::to_string),
        title: link.record.title.as_deref(),
    }
}

fn states_among(record: &Record, states: &[State]) -> Vec<&'static str> {
    let standing = record.standing.unwrap_or_default();
    let held = State::all_of(standing).filter(|state| states.contains(state));
    held.map(State::name).collect()
}

fn evidence_json(evidence: &Evidence) -> EvidenceJson<'_> {
    EvidenceJson {
        state: evidence.ground.state().name(),
        ground: evidence.ground.name(),
        id: evidence.record.id.to_string(),
        revision: evidence.record.revision.as_ref().map(ToString::to_string),
        title: evidence.record.title.as_deref(),
    }
}

fn file_json(file: &File) -> FileJson<'_> {
    FileJson {
        path: &file.path,
        old_path: file.old_path.as_deref(),
        status: file.status.name(),
        binary: file.binary,
        directory: file.directory,
        added: file.added,
        removed: file.removed,
        incomplete: file.incomplete,
        reconstructed: file.reconstructed,
        old_mode: file.old_mode.map(|mode| format!("{mode:06o}")),
        new_mode: file.new_mode.map(|mode| format!("{mode:06o}")),
        old_revision: file.old_revision.as_deref(),
        new_revision: file.new_revision.as_deref(),
        from_revision: file.from_revision.map(|number| number.to_string()),
        hunks: None,
    }
}

fn hunk_json(hunk: &Hunk) -> HunkJson<'_> {
    HunkJson {
        old_start: hunk.old_start,
        old_lines: hunk.old_lines,
        new_start: hunk.new_start,
        new_lines: hunk.new_lines,
        heading: &hunk.heading,
        lines: LinesJson(&hunk.text),
    }
}

fn source_json(source: &Source) -> SourceJson<'_> {
    SourceJson {
        path: source.path.to_string_lossy(),
        member: source.member.as_deref(),
        offset: source.offset,
    }
}
