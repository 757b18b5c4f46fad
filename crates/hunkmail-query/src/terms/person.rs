//! The terms that find people also under names that their records do not have.
//!
//! Only an archive knows who is who, so it tells a term when the query first runs there.

use std::sync::{Arc, OnceLock};

use hunkmail_facts::people::{Mailmap, People};
use hunkmail_parse::Person;

use crate::terms::pattern::Pattern;
use crate::terms::text::any_name_of;

/// A test of a person.
#[derive(Debug)]
pub enum PersonTerm {
    /// A pattern in any of their names: as written, or as the mailmap corrects them.
    Like(Pattern, OnceLock<Arc<Mailmap>>),
    /// The name of their row in statistics.
    Exactly(String, OnceLock<Arc<People>>),
}

impl PersonTerm {
    /// The pattern, if it is one.
    pub fn pattern(&self) -> Option<&Pattern> {
        match self {
            PersonTerm::Like(pattern, _) => Some(pattern),
            PersonTerm::Exactly(..) => None,
        }
    }

    /// What every hit has in its own text, if anything.
    pub(crate) fn needed_pattern(&self) -> Option<&Pattern> {
        match self {
            PersonTerm::Like(_, mailmap) if mailmap.get().is_some_and(|map| !map.is_empty()) => {
                None
            }
            _ => self.pattern(),
        }
    }

    pub(crate) fn passes(&self, person: &Person) -> bool {
        match self {
            PersonTerm::Like(pattern, mailmap) => {
                let is_like = |person| any_name_of(person, &mut |name| pattern.is_match(name));
                let corrected = mailmap.get().and_then(|map| map.corrected(person));
                is_like(person) || corrected.as_ref().is_some_and(is_like)
            }
            PersonTerm::Exactly(wanted, people) => match people.get() {
                Some(people) => people.name(person) == Some(wanted),
                None => person.label() == Some(wanted),
            },
        }
    }
}
