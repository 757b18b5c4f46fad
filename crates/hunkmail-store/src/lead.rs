//! Which of a record's copies speaks for all. It must not depend on the order in which they came.

use std::cmp::Reverse;

use hunkmail_parse::{Record, Source};

/// The least of these leads: the latest reading, and of those the copy whose source sorts first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Precedence(Reverse<u32>, Source);

impl Precedence {
    /// That of the copy which this derivation version read there.
    pub fn new(derivation: u32, source: Source) -> Precedence {
        Precedence(Reverse(derivation), source)
    }
}

/// pipermail's text has `J?rg`, while its page keeps `Jörg`.
pub fn has_garbled_author(record: &Record) -> bool {
    record.author.name.as_deref().is_some_and(is_garbled)
}

/// Takes the author's name from a copy that has it whole. Says whether one does.
pub fn mend_author(record: &mut Record, names_in_copies: Vec<String>) -> bool {
    let whole = names_in_copies.into_iter().filter(|name| !is_garbled(name));
    let Some(name) = whole.min() else {
        return false;
    };
    record.author.name = Some(name);
    true
}

fn is_garbled(name: &str) -> bool {
    name.contains('?')
}
