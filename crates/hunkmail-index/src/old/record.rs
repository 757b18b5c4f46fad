//! What is left of a record in an old generation, in the terms of any format.

use hunkmail_parse::{Id, Record, Source};

use crate::error::{Error, Result};
use crate::stored::entry::MailDigest;
use crate::stored::pack::PackAddress;

pub type VisitOldRecord<'a> = dyn FnMut(OldRecord) -> Result<()> + 'a;

pub struct OldRecord {
    pub id: Id,
    /// `None` if damage has hit it.
    pub head: Option<Record>,
    pub copies: Vec<OldCopy>,
    /// False if it may have been deleted or forgotten, and damage has taken what would tell. Such a
    /// record must not come back.
    pub is_live: bool,
}

pub struct OldCopy {
    pub source: Source,
    pub digest: Option<MailDigest>,
    pub derivation: u32,
    pub pass: u32,
    pub(super) content: InPack,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum InPack {
    Format1(u64),
    Blocks(PackAddress),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Soundness {
    Sound,
    Damaged,
}

impl Soundness {
    /// `None` for a part that is damaged, in a generation that is known to be.
    pub fn spare<T>(self, part: Result<T>) -> Result<Option<T>> {
        match part {
            Ok(part) => Ok(Some(part)),
            Err(Error::Damaged(_)) if self == Soundness::Damaged => Ok(None),
            Err(error) => Err(error),
        }
    }
}
