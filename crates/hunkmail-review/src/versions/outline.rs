//! What is compared of a posting as a whole.

use crate::related::neighbourhood::Member;
use crate::related::resemblance::Similarity;
use crate::related::sketch::{COVER_LETTER, Files, Hash};
use crate::versions::posting::Posting;

/// A cover letter may gain or lose a word, such as a prefix.
const SAME_HEADLINE_PERCENT: u32 = 80;

pub(crate) struct Outline<'a> {
    pub posting: &'a Posting,
    pub opening: &'a Member,
    /// Its cover letter, or the lone patch that it is.
    head: Option<&'a Member>,
    pub change_id: Option<Hash>,
    /// The Message-IDs that it gives for its earlier versions.
    pub links: &'a [Hash],
    pub is_backport: bool,
    /// How many of its patches the archive has.
    pub patch_count: usize,
    pub files: Files,
}

/// How a posting is threaded to an earlier one. A link to a mail counts as a reply to it.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Threading {
    /// The nearest part above it is the earlier one's cover letter.
    BelowCover,
    /// The nearest part above it is one of the earlier one's patches.
    BelowPatch { files: Files },
    /// Other postings stand between them.
    FarBelow,
    #[default]
    Apart,
}

impl Threading {
    pub fn below(part: &Member) -> Threading {
        match part.place.number {
            COVER_LETTER => Threading::BelowCover,
            _ => Threading::BelowPatch { files: part.files },
        }
    }
}

impl<'a> Outline<'a> {
    pub fn of(members: &'a [Member], posting: &'a Posting) -> Outline<'a> {
        let mut files = Files::default();
        for position in posting.patches() {
            files = files.with(members[position].files);
        }
        let opening = &members[posting.opening()];
        let head = match posting.cover_letter() {
            Some(cover) => Some(&members[cover]),
            None if posting.is_lone_patch() => Some(opening),
            None => None,
        };
        let parts = posting.parts.values();
        let backports = parts.filter(|part| members[**part].is_backport).count();
        Outline {
            posting,
            opening,
            head,
            change_id: opening.review().or(head.and_then(|head| head.change_id)),
            links: head.map_or(&[], |head| &head.links),
            is_backport: 2 * backports >= posting.parts.len(),
            patch_count: posting.patches().count(),
            files,
        }
    }

    /// Whether both go by one title: that of the cover letter, or of the lone patch.
    pub fn has_headline_of(&self, other: &Outline) -> bool {
        let (Some(own), Some(its)) = (self.head, other.head) else {
            return false;
        };
        own.has_title_of(its) || Similarity::between(own, its).title >= SAME_HEADLINE_PERCENT
    }
}
