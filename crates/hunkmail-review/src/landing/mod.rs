//! Which commit did this patch become?
//!
//! A landing ties a commit to the posted patch that it was made from. `candidates` finds the
//! patches that are worth comparing with a commit, `comparison` measures how alike they are, and
//! `rule` picks the ones that landed. `lookup` asks that rule from either end, for `is:applied`,
//! `show`, `thread`, `series` and `dig` alike, so they cannot disagree. Where no commit is known,
//! `replies` takes a maintainer's word for it.

mod candidates;
mod comparison;
pub(crate) mod lookup;
pub(crate) mod posted;
mod replies;
mod rule;
