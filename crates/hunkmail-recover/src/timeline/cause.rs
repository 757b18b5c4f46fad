//! Why a file's content is unknown, or is not proven.

use std::fmt;

use hunkmail_parse::{Id, Record, Revision};

/// As many digits of a hash as Linux's commit messages give.
const HASH_DIGITS: usize = 12;

/// A flaw, and the first commit that shows it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FlawInCommit {
    /// What is wrong.
    pub flaw: Flaw,
    /// The commit's record.
    pub record: Id,
    /// What `show` calls the commit: `r42`, the start of its hash, or its id.
    pub commit: String,
}

/// What keeps the mail from giving a file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Flaw {
    /// The commit changes a file whose start was not mailed.
    StartNotMailed,
    /// The commit starts from this CVS revision or blob, which no mail gives.
    BaseNotMailed(String),
    /// The Subversion revisions right before the commit have no mail.
    RevisionsMissing {
        /// The first of them.
        first: u64,
        /// The last of them.
        last: u64,
    },
    /// The commit's parent has no mail.
    ParentMissing(String),
    /// The commit may change files that its mail does not name.
    FilesUnnamed,
    /// The commit adds a folder as if it were empty, though it seems to be a copy.
    CopyHidden,
    /// Different commits were announced under the commit's number.
    NumberReused,
    /// The diff is cut short or left out.
    DiffIncomplete,
    /// The diff is that of several commits, or a merge's.
    DiffShared,
    /// The lines were put together from damaged mail.
    Reconstructed,
    /// The mail leaves binary content out.
    Binary,
    /// The path is another repository.
    Submodule,
    /// The hunks do not fit the file as the mail before them gave it.
    Misfit,
    /// The result does not have the blob id that the mail states.
    WrongBlob,
    /// An archive may have written a word for `@`, or changed characters outside ASCII.
    Masked,
    /// The file was last seen in another version control system.
    Migrated,
    /// The text is that of a Subversion link, but the mail does not show its properties.
    MayBeLink,
    /// Its lines had carriage returns or spaces at their ends, which the mail has lost.
    LineEndsLost,
    /// A later diff shows that its last line has no end, which a CVS hook hides.
    LastLineOpen,
    /// git must not be given the path.
    UnsafePath,
    /// git would refuse the file for what it holds.
    UnsafeContent,
}

impl FlawInCommit {
    pub(crate) fn new(flaw: Flaw, record: &Record) -> FlawInCommit {
        FlawInCommit {
            flaw,
            record: record.id,
            commit: commit_name(record),
        }
    }
}

pub(crate) fn commit_name(record: &Record) -> String {
    match &record.revision {
        Some(Revision::Number(number)) => format!("r{number}"),
        Some(hash) => short_hash(&hash.to_string()),
        None => record.id.to_string(),
    }
}

pub(crate) fn short_hash(hash: &str) -> String {
    hash.chars().take(HASH_DIGITS).collect()
}

impl fmt::Display for FlawInCommit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let commit = &self.commit;
        match &self.flaw {
            Flaw::StartNotMailed => write!(f, "no mail has the file as it was before {commit}"),
            Flaw::BaseNotMailed(base) => {
                write!(f, "{commit} starts from {base}, which no mail gives")
            }
            Flaw::RevisionsMissing { first, last } if first == last => {
                write!(f, "r{first} is missing")
            }
            Flaw::RevisionsMissing { first, last } => write!(f, "r{first} to r{last} are missing"),
            Flaw::ParentMissing(parent) => write!(f, "{parent}, parent of {commit}, is missing"),
            Flaw::FilesUnnamed => write!(f, "{commit} may change more files than it names"),
            Flaw::CopyHidden => write!(
                f,
                "{commit} seems to make the folder as a copy, and its mail does not say of what"
            ),
            Flaw::NumberReused => write!(f, "different commits were announced as {commit}"),
            Flaw::DiffIncomplete => write!(f, "its diff in {commit} is cut or left out"),
            Flaw::DiffShared => write!(f, "its diff in {commit} is not that of one commit"),
            Flaw::Reconstructed => write!(f, "the mail of {commit} is damaged"),
            Flaw::Binary => write!(f, "its binary content in {commit} was not mailed"),
            Flaw::Submodule => write!(f, "it is a submodule in {commit}"),
            Flaw::Misfit => write!(f, "the diff of {commit} does not fit the mail before it"),
            Flaw::WrongBlob => write!(f, "it does not have the blob id that {commit} states"),
            Flaw::Masked => write!(f, "an archive may have changed its text in {commit}"),
            Flaw::Migrated => write!(f, "it changed version control systems before {commit}"),
            Flaw::MayBeLink => write!(f, "the mail of {commit} does not say whether it is a link"),
            Flaw::LineEndsLost => write!(
                f,
                "{commit} shows that the mail has lost the ends of its lines"
            ),
            Flaw::LastLineOpen => write!(f, "{commit} shows that its last line has no end"),
            Flaw::UnsafeContent => write!(f, "git would refuse what it holds in {commit}"),
            Flaw::UnsafePath => write!(f, "its path in {commit} is not safe in a git tree"),
        }
    }
}
