//! What an engine keeps on behalf of `hunkmail-review`, without knowing why. Review knows what
//! makes records related and an engine knows how to store it, and neither depends on the other.

use hunkmail_parse::{Id, Record, Standing};

use crate::error::Error;
use crate::handle::{Handle, RelationKey, StoredSketch};
use crate::records::Records;

/// The facts about a record that depend on other records.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Derived {
    /// Another record may announce the same commit.
    pub is_repeated: bool,
}

/// The keys that affect others, of the records that a write added and removed.
#[derive(Debug, Default)]
pub struct Changes {
    /// The keys of the added records.
    pub came: Vec<RelationKey>,
    /// The keys of the removed records.
    pub went: Vec<RelationKey>,
}

/// What is stored with a record so that its relatives can be found without reading it.
#[derive(Debug, PartialEq, Eq)]
pub struct Description {
    /// The keys under which it must be found.
    pub keys: Vec<RelationKey>,
    /// Its sketch.
    pub sketch: Vec<u8>,
    /// Its patch id, which is costly, and which its terms need too.
    pub patch_id: Option<String>,
}

/// What the other records say about one.
#[derive(Clone, Copy, Debug)]
pub struct Conclusion {
    /// The record.
    pub handle: Handle,
    /// Its thread and states.
    pub standing: Standing,
    /// Whose verdicts count for it, or for which record its own does.
    pub review: ReviewRole,
}

/// A record's part in a review. All the replies to a record come with its conclusion.
#[derive(Clone, Copy, Debug)]
pub enum ReviewRole {
    /// It has no reviewers, and judges nothing.
    Bystander,
    /// Its reviewers are in its message, in replies to it, and in replies to its cover letter.
    #[allow(missing_docs, reason = "the name says it")]
    Change { cover_letter: Option<Handle> },
    /// It discusses this patch or cover letter.
    ReplyTo(Handle),
}

/// Says what makes records related, and what follows from it.
pub trait Relations: Sync {
    /// What to store with the record.
    fn describe(&self, record: &Record) -> Description;

    /// Whether a record that comes or goes with this key can change another's derived facts.
    fn affects_others(&self, key: RelationKey) -> bool;

    /// The facts that may have changed. A new record that is not among them has the default facts.
    fn derive(&self, records: &Records, changes: &Changes) -> Result<Vec<(Id, Derived)>, Error>;

    /// The standing of each record that came, and of all whose standing may have changed. It
    /// depends only on the records that are there, so a large write may ask in several steps.
    /// The `concluded` records came too, but an earlier step has given their own standings.
    fn standings(
        &self,
        records: &Records,
        came: &[Handle],
        concluded: &[Handle],
        went: &[StoredSketch],
    ) -> Result<Vec<Conclusion>, Error>;
}
