//! Which of a record's copies speaks for all. It must not depend on the order in which they came.

use std::cmp::Reverse;

use hunkmail_parse::{Record, Source};

/// How near a copy is to what its sender wrote, the nearest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fidelity {
    /// The mail as it was delivered.
    Mailed,
    /// An archive's text of it.
    Masked,
    /// A web page of it.
    Page,
}

impl Fidelity {
    /// That of the copy which says this. The record's head is enough.
    pub fn of(record: &Record, is_web_page: bool) -> Fidelity {
        if is_web_page {
            Fidelity::Page
        } else if record.mask().is_some() {
            Fidelity::Masked
        } else {
            Fidelity::Mailed
        }
    }
}

/// The least of these is the primary copy: the latest reading, then the truest copy, then the source that sorts
/// first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct CopyPrecedence(Reverse<u32>, Fidelity, Source);

impl CopyPrecedence {
    /// That of the copy which this derivation version read there. The record's head is enough.
    pub fn new(derivation: u32, record: &Record, source: Source) -> CopyPrecedence {
        let fidelity = Fidelity::of(record, source.web_page);
        CopyPrecedence(Reverse(derivation), fidelity, source)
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_garbled_name_is_mended_alike_in_any_order_of_copies() {
        for copies in [["J?rg", "Jörg", "Joerg"], ["Joerg", "J?rg", "Jörg"]] {
            let mut record = Record::default();
            record.author.name = Some("J?rg".into());
            assert!(!mend_author(&mut record, vec!["J?rg".into()]));
            assert!(has_garbled_author(&record));
            assert!(mend_author(&mut record, copies.map(String::from).into()));
            assert_eq!(record.author.name.unwrap(), "Joerg");
        }
    }
}
