//! The one name under which each person is counted.
//!
//! [`Identity::is`] compares two spellings, while counting must put each into exactly one row. So
//! every spelling first goes to the commonest one at its address, and those are then joined by
//! their names. An odd name in one mail thus cannot chain two people together. The result depends
//! neither on the query nor on the order of indexing.

use std::cmp::Reverse;
use std::sync::Arc;

use hunkmail_parse::Person;
use rustc_hash::{FxHashMap, FxHashSet};

use super::identity::Identity;
use super::mailmap::{Mailmap, Mapped};

/// An address under which more strangers write is shared, whatever it looks like.
const MAX_STRANGERS: usize = 2;
/// A spelling is compared with only the commonest of those that share a key, to keep it linear.
const MAX_COMPARED: usize = 16;

/// One way in which a person is written.
pub struct Spelling {
    /// The name, address and login, as the records have them.
    pub person: Person,
    /// How many records have it.
    pub records: u64,
}

/// The people of an archive.
#[derive(Debug, Default)]
pub struct People {
    mailmap: Arc<Mailmap>,
    /// Those who were known before, and keep their names.
    earlier: Option<Arc<People>>,
    /// Those that give the best names come first.
    known: Vec<KnownSpelling>,
    positions: FxHashMap<Identity, usize>,
    /// Each spelling's position under each of its keys, in order.
    by_key: Vec<(u64, usize)>,
}

/// A spelling as the mailmap corrects it.
#[derive(Debug)]
struct KnownSpelling {
    identity: Identity,
    label: String,
    /// In lower case.
    address: Option<String>,
    /// An earlier spelling of the same person, or else its own position.
    counts_as: usize,
    /// No earlier spelling has its address or login.
    owns_account: bool,
    /// Its name leads to the person's other addresses.
    joins_by_name: bool,
    is_named_by_mailmap: bool,
}

impl People {
    /// `namesakes` are pairs of different people who have one name.
    pub fn new(mailmap: Arc<Mailmap>, spellings: &[Spelling], namesakes: &[[Person; 2]]) -> People {
        let mut people = People {
            known: ranked_known(&mailmap, spellings),
            mailmap,
            ..People::default()
        };
        for (position, spelling) in people.known.iter().enumerate() {
            people
                .positions
                .entry(spelling.identity)
                .or_insert(position);
            let keys = spelling.identity.keys();
            people.by_key.extend(keys.map(|key| (key, position)));
        }
        people.by_key.sort_unstable();
        people.join_by_account();
        people.set_apart(namesakes);
        people.join_by_name();
        people
    }

    /// These people, and those of the spellings that are none of them, such as reviewers who never
    /// wrote to the list.
    pub fn with_others(self: &Arc<People>, mut spellings: Vec<Spelling>) -> People {
        spellings.retain(|spelling| self.known_name(&spelling.person).is_none());
        People {
            earlier: Some(self.clone()),
            ..People::new(self.mailmap.clone(), &spellings, &[])
        }
    }

    /// The person's name in statistics; `None` if nothing is known of them.
    pub fn name<'a>(&'a self, person: &'a Person) -> Option<&'a str> {
        self.known_name(person).or(self.mailmap.name(person))
    }

    /// The same, if they are one of these people.
    pub fn known_name<'a>(&'a self, person: &'a Person) -> Option<&'a str> {
        if let Some(earlier) = &self.earlier
            && let Some(name) = earlier.known_name(person)
        {
            return Some(name);
        }
        let person = self.mailmap.apply(person);
        if person.is_named_by_mailmap {
            return person.name;
        }
        let identity = identity_of(person);
        let position = match self.positions.get(&identity) {
            Some(position) => *position,
            None => match self.owner_of_account(&identity) {
                Some(owner) => owner,
                None => self.with_name_of(&identity).min()?,
            },
        };
        Some(&self.known[self.main_spelling(position)].label)
    }

    /// The addresses of all, in lower case. One may occur twice.
    pub fn addresses(&self) -> impl Iterator<Item = &str> {
        let known = self.known.iter();
        known.filter_map(|spelling| spelling.address.as_deref())
    }

    /// The rows in which only a name joins several addresses, with those, the commonest first.
    pub fn addresses_joined_by_name(&self) -> FxHashMap<&str, Vec<&str>> {
        let mut by_name: FxHashMap<&str, Vec<&str>> = FxHashMap::default();
        for (position, spelling) in self.known.iter().enumerate() {
            if let Some(address) = &spelling.address
                && spelling.owns_account
                && spelling.joins_by_name
                && spelling.identity.has_address()
            {
                let name = &self.known[self.main_spelling(position)].label;
                by_name.entry(name).or_default().push(address);
            }
        }
        by_name.retain(|_, addresses| addresses.len() > 1);
        by_name
    }

    fn join_by_account(&mut self) {
        for position in 0..self.known.len() {
            let spelling = &self.known[position];
            if spelling.is_named_by_mailmap {
                continue;
            }
            let Some(owner) = self.owner_of_account(&spelling.identity) else {
                self.known[position].owns_account = true;
                self.known[position].joins_by_name = true;
                continue;
            };
            // `Doug Lind` may have a second address, while `doug` or `root` may be anybody.
            let is_variant =
                (spelling.identity.name).is_variant_of(&self.known[owner].identity.name);
            self.known[position].joins_by_name = is_variant;
            self.known[position].counts_as = owner;
        }
    }

    /// The spelling that owns this address or login, unless many share it.
    fn owner_of_account(&self, identity: &Identity) -> Option<usize> {
        let mut holders = self.with_key(identity.account_keys().next()?);
        if let Some(commonest) = holders.next() {
            let name = |position: usize| &self.known[position].identity.name;
            let strangers = holders.filter(|&other| name(other).contradicts(name(commonest)));
            if strangers.count() > MAX_STRANGERS {
                return None;
            }
        }
        let alike = identity.account_keys().flat_map(|key| self.with_key(key));
        let owners = alike.filter(|&other| {
            let other = &self.known[other];
            other.owns_account && other.identity.has_account_of(identity)
        });
        owners.min()
    }

    /// Namesakes go by their addresses too. Whose a third address is, nothing tells.
    fn set_apart(&mut self, namesakes: &[[Person; 2]]) {
        let mut apart = FxHashSet::default();
        for pair in namesakes {
            let [a, b] = pair.each_ref().map(|person| self.mailmap.apply(person));
            let [a, b] = [a, b].map(identity_of);
            if !a.has_account_of(&b) {
                let owners = [a, b].map(|one| self.owner_of_account(&one));
                apart.extend(
                    owners
                        .into_iter()
                        .flatten()
                        .map(|at| self.main_spelling(at)),
                );
            }
        }
        for position in 0..self.known.len() {
            if !apart.contains(&self.main_spelling(position)) {
                continue;
            }
            let spelling = &mut self.known[position];
            spelling.joins_by_name = false;
            if let Some(address) = &spelling.address
                && !spelling.is_named_by_mailmap
            {
                spelling.label = format!("{} <{address}>", spelling.label);
            }
        }
    }

    fn join_by_name(&mut self) {
        for position in 0..self.known.len() {
            if !self.known[position].joins_by_name {
                continue;
            }
            let identity = self.known[position].identity;
            for other in Vec::from_iter(self.with_name_of(&identity)) {
                let (own, its) = (self.main_spelling(position), self.main_spelling(other));
                self.known[own.max(its)].counts_as = own.min(its);
            }
        }
    }

    fn with_name_of(&self, identity: &Identity) -> impl Iterator<Item = usize> {
        let alike = identity.name.keys().flat_map(|key| self.with_key(key));
        alike.filter(|&other| {
            let other = &self.known[other];
            other.joins_by_name && other.identity.is(identity)
        })
    }

    fn with_key(&self, key: u64) -> impl Iterator<Item = usize> {
        let start = self.by_key.partition_point(|(own, _)| *own < key);
        let holders = self.by_key[start..].iter().take(MAX_COMPARED);
        holders.map_while(move |&(own, position)| (own == key).then_some(position))
    }

    /// The spelling that gives the person their name.
    fn main_spelling(&self, mut position: usize) -> usize {
        while self.known[position].counts_as != position {
            position = self.known[position].counts_as;
        }
        position
    }
}

fn identity_of(person: Mapped) -> Identity {
    Identity::new(person.name, person.email, person.login)
}

/// The mailmap's names first, then other names, then bare addresses; each with the commonest first.
fn ranked_known(mailmap: &Mailmap, spellings: &[Spelling]) -> Vec<KnownSpelling> {
    let mut counts: FxHashMap<Mapped, u64> = FxHashMap::default();
    for spelling in spellings {
        *counts.entry(mailmap.apply(&spelling.person)).or_default() += spelling.records;
    }
    let mut ranked = Vec::from_iter(counts);
    ranked.sort_unstable_by_key(|&(person, records)| {
        let quality = (person.is_named_by_mailmap, person.name.is_some());
        let length = person.label().map(str::len);
        (Reverse((quality, records, length)), person)
    });
    let mut known = Vec::with_capacity(ranked.len());
    for (person, _) in ranked {
        if let Some(label) = person.label() {
            known.push(KnownSpelling {
                identity: identity_of(person),
                label: label.into(),
                address: person.email.map(str::to_lowercase),
                counts_as: known.len(),
                owns_account: person.is_named_by_mailmap,
                joins_by_name: false,
                is_named_by_mailmap: person.is_named_by_mailmap,
            });
        }
    }
    known
}

#[cfg(test)]
mod tests {
    use super::{Mailmap, People, Spelling};
    use crate::samples::written;

    /// Each of `people` is `name/address`, for one record. Gives their names in the same order.
    fn names(mailmap: &str, people: &str, namesakes: &[[&str; 2]]) -> String {
        let mut spellings = Vec::new();
        for person in people.split(';').map(written) {
            spellings.push(Spelling { person, records: 1 });
        }
        let namesakes = Vec::from_iter(namesakes.iter().map(|pair| pair.map(written)));
        let people = People::new(Mailmap::parse(mailmap).into(), &spellings, &namesakes);
        let names = spellings.iter().map(|one| people.name(&one.person));
        names.flatten().collect::<Vec<_>>().join(";")
    }

    #[test]
    fn an_address_is_one_person_unless_it_is_shared() {
        for (people, expected) in [
            ("ada/a@x;ada/a@x;Ada L/A@x;/a@x", "ada;ada;ada;ada"),
            ("ada/a@x;Ada Lind/a@x", "Ada Lind;Ada Lind"),
            ("/a@x;/A@x", "A@x;A@x"),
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
            assert_eq!(names("", people, &[]), expected, "{people}");
        }
    }

    #[test]
    fn a_name_joins_addresses_unless_it_is_an_odd_one() {
        for (people, expected) in [
            (
                "Al Ek/a@x;Al Ek/a@x;Ek, Al/b@x;/b@x",
                "Al Ek;Al Ek;Al Ek;Al Ek",
            ),
            ("Alf Ek/a@x;Al Ek/a@x;Al Ek/b@x", "Alf Ek;Alf Ek;Alf Ek"),
            ("Ada/a@x;Ada/a@x;Bo/a@x;Bo/b@x", "Ada;Ada;Ada;Bo"),
            ("Alf Oka/a@x;Al Ek/a@x;Al Ek/b@x", "Alf Oka;Alf Oka;Al Ek"),
        ] {
            assert_eq!(names("", people, &[]), expected, "{people}");
        }
    }

    #[test]
    fn namesakes_are_two_unless_the_mailmap_joins_them() {
        let people = "Al Ek/a@x;al/a@x;Al Ek/b@x;Al Ek/c@x";
        for (mailmap, expected) in [
            ("", "Al Ek <a@x>;Al Ek <a@x>;Al Ek <b@x>;Al Ek"),
            ("<a@x> <b@x>", "Al Ek;Al Ek;Al Ek;Al Ek"),
            ("Al <a@x>\nAl <b@x>", "Al;Al;Al;Al Ek"),
        ] {
            let namesakes = [["Al Ek/a@x", "Al Ek/b@x"]];
            assert_eq!(names(mailmap, people, &namesakes), expected, "{mailmap}");
        }
    }

    #[test]
    fn the_mailmap_goes_before_the_commonest_name() {
        for (mailmap, people, expected) in [
            ("Ada <a@x> <b@x>", "al/a@x;al/a@x;lind/b@x", "Ada;Ada;Ada"),
            ("<a@x> <b@x>", "al/a@x;al/a@x;lind/b@x", "al;al;al"),
            ("Bo <b@x> bo <a@x>", "al/a@x;bo/a@x", "al;Bo"),
            ("Al Ek (2) <b@x>", "Al Ek/a@x;Al Ek/b@x", "Al Ek;Al Ek (2)"),
        ] {
            assert_eq!(names(mailmap, people, &[]), expected, "{mailmap}");
        }
    }
}
