//! The one name under which each person is counted.
//!
//! An address goes by the name that it has most often in the whole archive, so the name depends
//! neither on the query nor on the order of indexing. Addresses that go by the same name are one
//! person. Nothing else joins them, so one odd mail cannot chain two people together.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::sync::Arc;

use hunkmail_parse::Person;
use rustc_hash::FxHashMap;

use super::mailmap::{Mailmap, Mapped};
use super::shared::{are_strangers, is_role_address};

/// An address under which so many others write is shared, whatever it looks like.
const MAX_STRANGERS: usize = 2;

/// One way in which a person is written.
pub struct Spelling {
    /// The name, address and login, as the records have them.
    pub person: Person,
    /// How many records have it.
    pub records: u64,
}

/// The people of an archive.
#[derive(Clone, Debug, Default)]
pub struct People {
    mailmap: Arc<Mailmap>,
    /// By address in lower case. An address that is shared has no name.
    names: FxHashMap<Box<str>, Option<Box<str>>>,
}

/// One of the spellings at an address.
struct Candidate<'a> {
    address: Cow<'a, str>,
    person: Mapped<'a>,
    records: u64,
}

impl People {
    /// `spellings` are those of all the archive's authors.
    pub fn new(mailmap: Arc<Mailmap>, spellings: &[Spelling]) -> People {
        let mut people = People {
            mailmap,
            names: FxHashMap::default(),
        };
        people.learn(spellings);
        people
    }

    /// Gives a name to each address that has none yet.
    pub fn learn(&mut self, spellings: &[Spelling]) {
        let mut candidates = Vec::with_capacity(spellings.len());
        for spelling in spellings {
            let person = self.mailmap.apply(&spelling.person);
            if let Some(address) = person.email {
                candidates.push(Candidate {
                    address: in_lower_case(address),
                    person,
                    records: spelling.records,
                });
            }
        }
        candidates.sort_unstable_by(|a, b| a.address.cmp(&b.address));
        self.names.reserve(candidates.len());
        for at_address in candidates.chunk_by(|a, b| a.address == b.address) {
            let entry = self.names.entry(at_address[0].address.as_ref().into());
            entry.or_insert_with(|| owners_name(at_address).map(Box::from));
        }
    }

    /// The person's name in statistics; `None` if nothing is known of them.
    pub fn name<'a>(&'a self, person: &'a Person) -> Option<&'a str> {
        let person = self.mailmap.apply(person);
        if !person.is_named_by_mailmap
            && let Some(owner) = person.email.and_then(|address| self.owner(address))
            && !person.name.is_some_and(|own| are_strangers(own, owner))
        {
            return Some(owner);
        }
        person.label()
    }

    /// The addresses of all authors, in lower case.
    pub fn addresses(&self) -> impl Iterator<Item = &str> {
        self.names.keys().map(|address| &**address)
    }

    /// The name of the one person who writes from this address.
    fn owner(&self, address: &str) -> Option<&str> {
        self.names.get(&*in_lower_case(address))?.as_deref()
    }
}

/// `None` if the address is shared.
fn owners_name<'a>(at_address: &[Candidate<'a>]) -> Option<&'a str> {
    if let [only] = at_address {
        return only.person.label();
    }
    if is_role_address(&at_address[0].address) {
        return None;
    }
    let mut records: FxHashMap<&str, u64> = FxHashMap::default();
    for candidate in at_address {
        *records.entry(candidate.person.label()?).or_default() += candidate.records;
    }
    let best = at_address.iter().max_by_key(|candidate| {
        let person = candidate.person;
        let label = person.label().unwrap_or_default();
        let quality = (person.is_named_by_mailmap, person.name.is_some());
        (quality, records[label], label.len(), Reverse(label))
    })?;
    let name = best.person.label()?;
    let strangers = records.keys().filter(|other| are_strangers(name, other));
    if strangers.count() > MAX_STRANGERS {
        return None;
    }
    Some(name)
}

fn in_lower_case(address: &str) -> Cow<'_, str> {
    if address.bytes().any(|byte| byte.is_ascii_uppercase()) {
        return address.to_ascii_lowercase().into();
    }
    address.into()
}

#[cfg(test)]
mod tests {
    use super::{Mailmap, People, Spelling};
    use crate::samples::person;

    /// Each of `written` is `name/address`, for one record. Gives their names in the same order.
    fn names(mailmap: &str, written: &str) -> String {
        let mut spellings = Vec::new();
        for text in written.split(';') {
            let (name, address) = text.split_once('/').unwrap();
            let mut person = person(name, address);
            person.name.take_if(|name| name.is_empty());
            spellings.push(Spelling { person, records: 1 });
        }
        let people = People::new(Mailmap::parse(mailmap).into(), &spellings);
        let names = spellings.iter().map(|one| people.name(&one.person));
        names.flatten().collect::<Vec<_>>().join(";")
    }

    #[test]
    fn an_address_is_one_person_unless_it_is_shared() {
        for (written, expected) in [
            ("ada/a@x;ada/A@x;Ada L/a@x;/a@x", "ada;ada;ada;ada"),
            ("ada/a@x;Ada Lind/a@x", "Ada Lind;Ada Lind"),
            ("/a@x;/A@x", "A@x;A@x"),
            ("Ada/a@x;Ada/a@x;Bo/a@x;Bo/b@x", "Ada;Ada;Ada;Bo"),
            ("Ada/bot@x;Bo/bot@x;/bot@x", "Ada;Bo;bot@x"),
            (
                "Ada Lind/a@x;Bo Berg/a@x;al/a@x",
                "Ada Lind;Bo Berg;Ada Lind",
            ),
            (
                "Ada Lind/a@x;Bo Berg/a@x;Di Oka/a@x;Ed Ek/a@x;Ada Ek/a@x",
                "Ada Lind;Bo Berg;Di Oka;Ed Ek;Ada Ek",
            ),
        ] {
            assert_eq!(names("", written), expected, "{written}");
        }
    }

    #[test]
    fn the_mailmap_goes_before_the_commonest_name() {
        for (mailmap, written, expected) in [
            ("Ada <a@x> <b@x>", "al/a@x;al/a@x;lind/b@x", "Ada;Ada;Ada"),
            ("<a@x> <b@x>", "al/a@x;al/a@x;lind/b@x", "al;al;al"),
            ("Bo <b@x> bo <a@x>", "al/a@x;bo/a@x", "al;Bo"),
        ] {
            assert_eq!(names(mailmap, written), expected, "{mailmap}");
        }
    }
}
