//! The record: one commit, one patch, or one mail without a change.

use std::fmt;
use std::num::ParseIntError;
use std::path::PathBuf;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::field::date::Date;
use crate::field::person::Person;
use crate::field::trailers::is_trailer;

pub(crate) const REPOSITORY_DIALECT: &str = "repository";

/// One commit, one patch, or one mail without a change.
///
/// The serde form is for storage by hunkmail itself; it is not the command line's JSON.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Record {
    /// Derived from the content, so copies of one mail share it.
    pub id: Id,
    /// Whether the change was committed, is proposed, or is absent.
    pub kind: Kind,
    /// The reader that understood the mail.
    pub dialect: String,
    /// The mail's subject.
    pub subject: Option<String>,
    /// The change's own first line.
    pub title: Option<String>,
    /// The log message with its first line, or a plain mail's text.
    pub message: String,
    /// Text that is neither log message nor diff, such as remarks below `---`.
    pub notes: String,
    /// Who wrote the change; never the bot or list that sent it.
    pub author: Person,
    /// Who committed it.
    pub committer: Person,
    /// The mail's `From`.
    pub sender: Person,
    /// The author's date.
    pub date: Option<Date>,
    /// The commit's date.
    pub committed: Option<Date>,
    /// The mail's date.
    pub sent: Option<Date>,
    /// The commit's name in its repository.
    pub revision: Option<Revision>,
    /// The Subversion number, of the commit itself or from its `git-svn-id`.
    pub svn_revision: Option<u64>,
    /// Parent commits, possibly abbreviated.
    pub parents: Vec<String>,
    /// The place among the commits of one push or mail, oldest first, from 1.
    pub push_position: Option<u32>,
    /// The place in a patch series.
    pub series: Option<Series>,
    /// The repository or module.
    pub project: Option<String>,
    /// The mailing list, in lower case.
    pub list: Option<String>,
    /// The web page of the commit, or of the review.
    pub url: Option<String>,
    /// Without angle brackets.
    pub message_id: Option<String>,
    /// Without angle brackets.
    pub in_reply_to: Option<String>,
    /// The mail's ancestors, oldest first.
    pub references: Vec<String>,
    /// The `To` header.
    pub to: String,
    /// The `Cc` header.
    pub cc: String,
    /// The changed files, in the mail's order.
    pub files: Vec<File>,
    /// What was repaired or is missing.
    pub warnings: Vec<Warning>,
    /// Where the mail was found. Empty for [`parse_mail`](crate::parse_mail).
    pub sources: Vec<Source>,
    /// The branch that the notice names, without `refs/heads/`.
    pub branch: Option<String>,
    /// The file names that the mail's parts have; the first 100.
    #[serde(default)]
    pub attachments: Vec<String>,
    /// What the archive that this copy is from writes for `@`. See [`Record::mask`].
    #[serde(default)]
    pub at_mask: Option<String>,
    /// What the other records of an archive say about this one. The parser leaves it `None`.
    #[serde(skip)]
    pub standing: Option<Standing>,
    /// Who reviewed the change, in its message or in replies. Only an archive fills it, on request.
    #[serde(skip)]
    pub reviewers: Vec<Person>,
}

impl Record {
    /// The message's `Key: value` lines, such as `Reviewed-by`.
    pub fn trailers(&self) -> impl Iterator<Item = &str> {
        let mut lines = self.message.lines();
        // A change's first line is its title, even one such as `x-ray: focus`.
        if self.kind != Kind::Mail {
            lines.next();
        }
        lines.filter(|line| is_trailer(line))
    }

    /// Every list that the mail was seen on, sorted.
    pub fn lists(&self) -> Vec<&str> {
        let seen = self
            .sources
            .iter()
            .filter_map(|source| source.list.as_deref());
        let mut lists: Vec<_> = seen.chain(self.list.as_deref()).collect();
        lists.sort_unstable();
        lists.dedup();
        lists
    }

    /// Whether a review tool wrote the mail. [`Record::url`] is then the review's page.
    pub fn is_from_review_tool(&self) -> bool {
        matches!(&*self.dialect, "pull-request" | "phabricator" | "gerrit")
    }

    /// Whether it is a commit that was read from a git repository, and not from mail or a saved log.
    pub fn is_from_repository(&self) -> bool {
        self.dialect == REPOSITORY_DIALECT
    }

    /// Lines added and lines removed, over all files.
    pub fn line_counts(&self) -> (u64, u64) {
        let added = self.files.iter().map(|file| file.added).sum();
        let removed = self.files.iter().map(|file| file.removed).sum();
        (added, removed)
    }

    pub(crate) fn warn(&mut self, warning: Warning) {
        if !self.warnings.contains(&warning) {
            self.warnings.push(warning);
        }
    }

    pub(crate) fn add_note(&mut self, note: &str) {
        if !note.is_empty() && !self.notes.is_empty() {
            self.notes.push_str("\n\n");
        }
        self.notes.push_str(note);
    }
}

/// A record's name: 64 bits of a hash of its content, shown as 16 hexadecimal digits.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize,
)]
pub struct Id(pub u64);

impl fmt::Display for Id {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:016x}", self.0)
    }
}

impl FromStr for Id {
    type Err = ParseIntError;

    fn from_str(digits: &str) -> Result<Id, ParseIntError> {
        u64::from_str_radix(digits, 16).map(Id)
    }
}

/// What a record is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Kind {
    /// A change that was committed.
    Commit,
    /// A change that is proposed.
    Patch,
    /// A mail with no change of its own.
    #[default]
    Mail,
}

impl Kind {
    /// `commit`, `patch` or `mail`.
    pub fn name(self) -> &'static str {
        match self {
            Kind::Commit => "commit",
            Kind::Patch => "patch",
            Kind::Mail => "mail",
        }
    }
}

/// A commit's name in its repository.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Revision {
    /// A git or Mercurial hash in lower case, as long as the mail gives it.
    Hash(String),
    /// A Subversion or Bazaar number, which means something only within its repository.
    Number(u64),
}

impl Revision {
    /// A hash of 7 to 64 digits. All zeros is how git's hooks say that there is no commit.
    pub(crate) fn hash(text: &str) -> Option<Revision> {
        let is_hash = (7..=64).contains(&text.len()) && text.bytes().all(|b| b.is_ascii_hexdigit());
        if !is_hash || text.bytes().all(|digit| digit == b'0') {
            return None;
        }
        Some(Revision::Hash(text.to_ascii_lowercase()))
    }
}

impl fmt::Display for Revision {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Revision::Hash(hash) => f.write_str(hash),
            Revision::Number(number) => write!(f, "{number}"),
        }
    }
}

/// What `[PATCH v2 3/7]` says.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Series {
    /// 1 where none is given.
    pub version: u32,
    /// 0 for the cover letter, 1 for a lone patch.
    pub number: u32,
    /// 1 for a lone patch.
    pub total: u32,
}

impl Series {
    /// Patch `number` of `total`, in the given version of the series.
    pub fn new(version: u32, number: u32, total: u32) -> Series {
        Series {
            version,
            number,
            total,
        }
    }
}

/// A record's place among the other records of an archive.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Standing {
    /// The id of its thread's first record.
    pub thread: Id,
    /// It is a patch, and a later version was sent.
    pub is_superseded: bool,
    /// It is a patch, and a commit was made of it.
    pub is_applied: bool,
    /// It is a patch, and nobody else replied to it or to its cover letter.
    pub is_unanswered: bool,
    /// No other record has its commit's name or looks like it, so none need be compared with it.
    pub is_announced_once: bool,
    /// It is a patch that its author has taken back.
    pub is_withdrawn: bool,
    /// It is a patch that still waits for a decision.
    pub is_open: bool,
    /// It is a patch that the archive's user has marked as rejected.
    pub is_rejected: bool,
    /// It is a patch that the archive's user has marked as deferred.
    pub is_deferred: bool,
}

/// What happened to a file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Status {
    /// It is new.
    Added,
    /// Its content, mode or properties changed.
    #[default]
    Modified,
    /// It is gone.
    Deleted,
    /// It moved from [`File::old_path`].
    Renamed,
    /// It began as a copy of [`File::old_path`].
    Copied,
}

impl Status {
    /// The letter of `git log --name-status`, which many mailers use as well.
    pub(crate) fn of_letter(letter: &str) -> Option<Status> {
        match letter {
            "A" => Some(Status::Added),
            "C" => Some(Status::Copied),
            "D" => Some(Status::Deleted),
            "M" | "T" => Some(Status::Modified),
            "R" => Some(Status::Renamed),
            _ => None,
        }
    }

    /// The name in lower case.
    pub fn name(self) -> &'static str {
        match self {
            Status::Added => "added",
            Status::Modified => "modified",
            Status::Deleted => "deleted",
            Status::Renamed => "renamed",
            Status::Copied => "copied",
        }
    }
}

/// One changed file.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct File {
    /// Without `a/` or `b/`. For a deleted file, the path that it had.
    pub path: String,
    /// The origin of a rename or copy.
    pub old_path: Option<String>,
    /// What happened to it.
    pub status: Status,
    /// The content is not text.
    pub binary: bool,
    /// The path is a Subversion or CVS directory.
    pub directory: bool,
    /// Lines added by the hunks that are present.
    pub added: u64,
    /// Lines removed by the hunks that are present.
    pub removed: u64,
    /// The diff is cut short or left out.
    pub incomplete: bool,
    /// Line breaks or white space were inferred.
    pub reconstructed: bool,
    /// The hunks are a merge's combined diff, reduced to the first parent.
    pub combined: bool,
    /// The git mode before the change, such as `0o100644`.
    pub old_mode: Option<u32>,
    /// The git mode after it.
    pub new_mode: Option<u32>,
    /// The blob id before the change, possibly abbreviated.
    pub old_blob: Option<String>,
    /// The blob id after it.
    pub new_blob: Option<String>,
    /// git's `similarity index` or `dissimilarity index`, in percent.
    pub similarity: Option<u8>,
    /// The lines below `GIT binary patch`.
    pub binary_patch: Option<String>,
    /// Subversion's property changes, as mailed.
    pub properties: Option<String>,
    /// The changed regions.
    pub hunks: Vec<Hunk>,
    /// The file's CVS revision before the change, such as `1.41`.
    pub old_revision: Option<String>,
    /// Its CVS revision after the change.
    pub new_revision: Option<String>,
    /// The Subversion revision of [`File::old_path`] that was copied.
    pub from_revision: Option<u64>,
    /// What an archive writes for `@`, such as ` at `, if it may have changed the path or the
    /// hunks: see [`File::may_be_altered`] and [`masked_at_signs`](crate::masked_at_signs).
    pub at_mask: Option<String>,
    /// It is one half of a replacement, which only the notice's list shows. Ids do not count it.
    #[serde(skip)]
    pub(crate) is_listed_half: bool,
}

impl File {
    /// The added lines, without marker or line end.
    pub fn added_lines(&self) -> impl Iterator<Item = &str> {
        self.lines_marked('+')
    }

    /// The removed lines, without marker or line end.
    pub fn removed_lines(&self) -> impl Iterator<Item = &str> {
        self.lines_marked('-')
    }

    fn lines_marked(&self, marker: char) -> impl Iterator<Item = &str> {
        self.hunks
            .iter()
            .flat_map(Hunk::lines)
            .filter(move |line| line.marker == marker)
            .map(|line| line.text)
    }

    pub(crate) fn new(path: impl Into<String>, status: Status) -> File {
        File {
            path: path.into(),
            status,
            ..File::default()
        }
    }
}

/// One changed region of a file, in unified form.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Hunk {
    /// The first line before the change; 0 if there is none, or if the mail leaves the place out.
    pub old_start: u32,
    /// The number of lines before the change, as declared.
    pub old_lines: u32,
    /// The first line after the change, or 0 likewise.
    pub new_start: u32,
    /// The number of lines after the change, as declared.
    pub new_lines: u32,
    /// The text after `@@`, usually the enclosing function.
    pub heading: String,
    /// The lines. Each begins with `+`, `-`, a space or `\` and ends with a newline.
    pub text: String,
    /// The same lines as they were mailed, where decoding them changed their bytes.
    pub original: Option<Vec<u8>>,
}

impl Hunk {
    /// The lines with their numbers. They have none where the hunk's header was not mailed.
    pub fn lines(&self) -> impl Iterator<Item = Line<'_>> {
        let mut old = Counter {
            next: self.old_start,
        };
        let mut new = Counter {
            next: self.new_start,
        };
        let mut start = 0;
        memchr::memchr_iter(b'\n', self.text.as_bytes()).map(move |end| {
            let line = &self.text[start..end];
            start = end + 1;
            let marker = line.bytes().next().map_or(' ', char::from);
            let text = line.get(1..).unwrap_or_default();
            let (old_number, new_number) = match marker {
                ' ' => (old.advance(), new.advance()),
                '-' => (old.advance(), None),
                '+' => (None, new.advance()),
                _ => (None, None),
            };
            Line {
                marker,
                text: text.strip_suffix('\r').unwrap_or(text),
                old_number,
                new_number,
            }
        })
    }

    /// The `@@ -1,2 +1,3 @@` that opens the hunk, without the heading.
    pub fn range(&self) -> String {
        let old = side_of_range(self.old_start, self.old_lines);
        let new = side_of_range(self.new_start, self.new_lines);
        format!("@@ -{old} +{new} @@")
    }

    /// The lines in the encoding of the file that they apply to.
    pub(crate) fn mailed_bytes(&self) -> &[u8] {
        self.original.as_deref().unwrap_or(self.text.as_bytes())
    }
}

fn side_of_range(start: u32, lines: u32) -> String {
    match lines {
        1 => start.to_string(),
        _ => format!("{start},{lines}"),
    }
}

/// Numbers the lines of one side of a hunk.
struct Counter {
    next: u32,
}

impl Counter {
    fn advance(&mut self) -> Option<u32> {
        let number = self.next;
        if number == 0 {
            return None;
        }
        self.next = number.saturating_add(1);
        Some(number)
    }
}

/// One line of a hunk.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Line<'a> {
    /// `+`, `-`, a space, or `\` for the no-newline remark.
    pub marker: char,
    /// Without the marker and without the line end, be it LF or CRLF.
    pub text: &'a str,
    /// The line's number before the change.
    pub old_number: Option<u32>,
    /// The line's number after the change.
    pub new_number: Option<u32>,
}

/// Something that was repaired, or that the mail left open.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Warning {
    /// A hunk has fewer lines than it declares.
    CutHunk,
    /// The mailer says that it left part of the diff out.
    Truncated,
    /// Wrapped lines were joined, or lost markers restored.
    DamagedHunk,
    /// The diff had no line breaks.
    Flattened,
    /// A flattened diff could be split in more than one way.
    AmbiguousSplit,
    /// Lines that look like a diff belong to no hunk.
    StrayDiffLines,
    /// One diff spans several commits.
    SharedDiff,
    /// A date could not be read.
    BadDate,
    /// A part could not be decoded in full.
    BadEncoding,
    /// A web page had replaced white space.
    WebWhitespace,
    /// An archive may have written a word for `@` in the diff: [`File::at_mask`].
    MaskedAt,
    /// The mail looks like a notice, but no dialect knows it.
    UnreadNotice,
    /// A terminal's colour codes were taken out of the diff.
    ColourCodes,
    /// An attachment is too large or too deeply packed, and was left out.
    PartPastLimit,
    /// The text was quoted-printable, though no header said so.
    UndeclaredEncoding,
    /// A saved page ends before its notice does.
    CutPage,
    /// The list's archive took an attached patch out of the mail.
    ScrubbedPatch,
    /// Text within the diff looks like the start of another commit or mail.
    SecondChange,
    /// Apple Mail keeps an attachment apart from its mail, and the file is not there.
    MissingPart,
    /// A web page hid an address, or changed a link, in the diff.
    HiddenAddress,
    /// A shallow or partial clone lacks the objects that the commit's diff is made from.
    MissingObjects,
}

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Warning::CutHunk => "a hunk is cut short",
            Warning::Truncated => "the mailer truncated the diff",
            Warning::DamagedHunk => "wrapped or unmarked diff lines were repaired",
            Warning::Flattened => "the diff was on one line; line breaks are inferred",
            Warning::AmbiguousSplit => {
                "the split into lines is ambiguous; the whole text is in the notes"
            }
            Warning::StrayDiffLines => "diff lines outside any hunk are in the notes",
            Warning::SharedDiff => "the diff spans several commits",
            Warning::SecondChange => "another commit or mail seems to begin inside this one",
            Warning::MissingPart => "an attachment that Apple Mail keeps apart was not found",
            Warning::BadDate => "a date could not be read",
            Warning::BadEncoding => "a part of the mail could not be decoded in full",
            Warning::WebWhitespace => "the web page had changed white space",
            Warning::HiddenAddress => "the web page hid an address or changed a link in the diff",
            Warning::MissingObjects => "the clone lacks the objects that the diff is made from",
            Warning::CutPage => "the page is cut short",
            Warning::ScrubbedPatch => "the list's archive took out an attached patch",
            Warning::MaskedAt => {
                "the archive may have written a word such as \"at\" for @ in the diff"
            }
            Warning::UnreadNotice => "it looks like a commit notice, but no dialect knows it",
            Warning::ColourCodes => "colour codes were taken out of the diff",
            Warning::PartPastLimit => {
                "an attachment is past the limit on size or nesting, and was left out"
            }
            Warning::UndeclaredEncoding => "quoted-printable that no header declared was decoded",
        })
    }
}

/// Where a mail was found.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Source {
    /// It was an HTML page. Sorts first, so that text comes before pages.
    pub web_page: bool,
    /// The file or repository.
    #[serde(with = "hunkmail_platform::path_bytes")]
    pub path: PathBuf,
    /// The name inside a tar file, the blob in an inbox, or `BRANCH:HASH` in a repository.
    pub member: Option<String>,
    /// The mail's first byte, after unpacking.
    pub offset: u64,
    /// The list that this copy came through.
    pub list: Option<String>,
}
