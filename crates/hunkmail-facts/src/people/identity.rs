//! Are these two the same person? [`Identity::is`] is the one rule. Counting, trailers, versions,
//! landings and `is:unanswered` all ask it.
//!
//! An identity holds only hashes, so that an archive can store it and compare people without
//! loading their mail. A change here therefore needs a new derivation version.

use std::num::NonZeroU64;

use hunkmail_parse::Person;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::name::HashedName;

/// Words in the part before the `@`, as in `lamp-commits@` or `tip-bot2@`.
const ROLE_WORDS: [&str; 24] = [
    "announce",
    "anonymous",
    "bot",
    "bounces",
    "bugs",
    "bugzilla",
    "commit",
    "commits",
    "cvs",
    "daemon",
    "discuss",
    "donotreply",
    "forum",
    "gerrit",
    "gitgitgadget",
    "jenkins",
    "jira",
    "nobody",
    "noreply",
    "notifications",
    "reply",
    "root",
    "svn",
    "unknown",
];

/// One spelling of a person, reduced to what tells people apart.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Identity {
    pub(super) name: HashedName,
    /// Without its `+tag`.
    address: Option<NonZeroU64>,
    /// `bo@example.org` for `bo@mail.example.org`.
    address_above: Option<NonZeroU64>,
    login: Option<NonZeroU64>,
    /// The address of someone else who has this name.
    namesake: Option<NonZeroU64>,
}

impl Identity {
    /// The person, wherever they are named.
    pub fn of(person: &Person) -> Identity {
        let Person {
            name, email, login, ..
        } = person;
        Identity::new(name.as_deref(), email.as_deref(), login.as_deref())
    }

    /// The same person, who is known not to be this one of their name.
    pub(crate) fn apart_from(mut self, namesake: &Identity) -> Identity {
        self.namesake = namesake.address;
        self
    }

    pub(super) fn new(name: Option<&str>, address: Option<&str>, login: Option<&str>) -> Identity {
        let mut identity = Identity {
            name: HashedName::of(name.or(login).unwrap_or_default()),
            ..Identity::default()
        };
        if let Some(login) = login.map(str::to_lowercase)
            && !is_role(&login)
        {
            identity.login = hash(&login);
        }
        let Some(mut address) = address.map(str::to_lowercase) else {
            return identity;
        };
        let mut at = address.rfind('@').unwrap_or(address.len());
        if let Some(tag) = address[..at].find('+') {
            address.replace_range(tag..at, "");
            at = tag;
        }
        let (user, host) = address.split_at(at);
        // Many write from a bot's or a list's address, so there only the name counts.
        if !identity.name.is_empty() && (is_role(user) || host.starts_with("@lists.")) {
            return identity;
        }
        identity.address = hash(&address);
        if let Some((_, above)) = host.split_once('.')
            && above.contains('.')
        {
            identity.address_above = hash(&format!("{user}@{above}"));
        }
        identity
    }

    /// Whether both are one person. People write from a second address and spell their name in
    /// several ways, so either is enough. Nobody is the same as someone unknown.
    pub fn is(&self, other: &Identity) -> bool {
        if agree(self.namesake, other.address) || agree(self.address, other.namesake) {
            return false;
        }
        self.name.agrees_with(&other.name) || self.has_account_of(other)
    }

    /// Whether they have one address or login, and nothing shows that two people share it.
    pub(crate) fn has_account_of(&self, other: &Identity) -> bool {
        let is_one_account = match (self.login, other.login) {
            // A review tool sends for all its users from one address.
            (Some(own), Some(its)) => own == its,
            _ => {
                agree(self.address, other.address)
                    || agree(self.address, other.address_above)
                    || agree(self.address_above, other.address)
            }
        };
        is_one_account && !self.name.contradicts(&other.name)
    }

    /// Whether they have an address that is theirs alone.
    pub(crate) fn has_address(&self) -> bool {
        self.address.is_some()
    }

    /// Whether the mail says anything of who it is.
    pub fn is_known(&self) -> bool {
        self.keys().next().is_some()
    }

    /// Hashes to look a person up by. Two who are the same share at least one, and so may others.
    pub fn keys(&self) -> impl Iterator<Item = u64> + use<> {
        self.account_keys().chain(self.name.keys())
    }

    /// One hash that stands for this spelling, where the same `From` line is all that is needed.
    pub fn main_key(&self) -> u64 {
        self.keys().next().unwrap_or_default()
    }

    pub(super) fn account_keys(&self) -> impl Iterator<Item = u64> + use<> {
        let accounts = [self.login, self.address, self.address_above];
        accounts.into_iter().flatten().map(u64::from)
    }
}

fn is_role(user: &str) -> bool {
    let mut words = user.split(|letter: char| !letter.is_ascii_alphabetic());
    words.any(|word| ROLE_WORDS.contains(&word))
}

fn hash(text: &str) -> Option<NonZeroU64> {
    NonZeroU64::new(xxh3_64(text.as_bytes()))
}

fn agree(a: Option<NonZeroU64>, b: Option<NonZeroU64>) -> bool {
    a.is_some() && a == b
}

#[cfg(test)]
mod tests {
    use super::Identity;
    use crate::samples::written;

    /// Each case is two people, as `name/address/login`.
    #[track_caller]
    fn check(want: bool, cases: &[(&str, &str)]) {
        for (a, b) in cases {
            let [one, other] = [a, b].map(|text| Identity::of(&written(text)));
            assert_eq!((one.is(&other), other.is(&one)), (want, want), "{a}, {b}");
            let shares_key = one.keys().any(|key| other.keys().any(|its| its == key));
            assert!(shares_key || !want, "no key leads from {a} to {b}");
        }
    }

    #[test]
    fn one_address_or_login_is_one_person() {
        check(
            true,
            &[
                ("Bo Berg/bo@x.org", "keeper/BO@x.org"),
                ("Bo Berg/bo@x.org", "/bo+commits@x.org"),
                ("Bo Berg/bo@x.org", "keeper/bo@mail.x.org"),
                ("Bo Berg/bo@x.org", "灯台 守/bo@x.org"),
                ("Bo Berg/abbot@x.org", "keeper@x.org/abbot@x.org"),
                ("Jürgen Groß/j@x.org", "Juergen Gross/j@x.org"),
                (
                    "Bo Berg/1+bo@users.noreply.x.org",
                    "/1+b@users.noreply.x.org",
                ),
                ("Bo Berg//bo", "/bo@x.org/bo"),
                ("/noreply@x.org", "/noreply@x.org"),
            ],
        );
    }

    #[test]
    fn an_address_that_others_may_have_is_no_evidence() {
        check(
            false,
            &[
                ("Bo Berg/bo@x.org", "Ada Lind/bo@x.org"),
                ("Bo Berg/bo@x.org", "keeper/bo@x.com"),
                ("Bo Berg/bo@x.org", "keeper/bob@x.org"),
                ("Bo Berg/bo@north.x.org", "keeper/bo@south.x.org"),
                ("Bo/no-reply@x.org", "Ada/no-reply@x.org"),
                ("Bo/lamp-bot2@x.org", "/lamp-bot2@x.org"),
                ("Bo/dev@lists.x.org", "Ada/dev@lists.x.org"),
                ("/reviews@x.org/bo", "/reviews@x.org/ada"),
                ("Bo//root", "Ada//root"),
                ("", ""),
            ],
        );
    }

    #[test]
    fn a_name_is_the_same_from_a_second_address() {
        check(
            true,
            &[
                ("Bo Søndergaard/a@x", "bo sondergaard/b@x"),
                ("Bo Søndergaard/a@x", "Søndergaard Bo/b@x"),
                ("Bo Berg/a@x", "Berg, Bo S. (Coast)/b@x"),
                ("Bo Berg/a@x", "Bo Berg via lamp-dev/dev@x"),
                ("Bo Berg/a@x", "'Bo Berg' via Lamp/dev@x"),
                ("Bo S. Berg/a@x", "Bo Berg - Coast Guard/b@x"),
                ("Bo S. Berg/a@x", "Bo Berg | Coast/b@x"),
                ("Bo Berg/a@x", "Dr. Bo Sven Berg/b@x"),
                ("Bo Berg/a@x", "Bo Berg Coast Guard Ltd/b@x"),
                ("Bo Berg/a@x", "Bo Berg, PhD/b@x"),
                ("Bo Berg/a@x", "[Coast] Bo Berg/b@x"),
                ("Bo Berg/a@x", "bo.berg/b@x"),
                ("Yi-Xin Chen/a@x", "Yixin Chen/b@x"),
                ("keeper/a@x", "Keeper/b@x"),
                ("keeper/a@x", "//keeper"),
                ("灯台守/a@x", "灯台守/b@x"),
            ],
        );
    }

    #[test]
    fn names_that_are_only_alike_are_two_people() {
        check(
            false,
            &[
                ("Bo Berg/a@x", "Bo/b@x"),
                ("Bo Berg/a@x", "Eva Berg/b@x"),
                ("Bo S. Berg/a@x", "Bo T. Berg/b@x"),
                ("S. Berg/a@x", "Bo S. Berg/b@x"),
                ("Li Yang/a@x", "Yang Li/b@x"),
                ("Chen Yu/a@x", "Chen-Yu Lin/b@x"),
                ("Keeper 1/a@x", "Keeper 2/b@x"),
                ("Bo via lamp dev/a@x", "Ada via lamp dev/b@x"),
                ("???/a@x", "???/b@x"),
            ],
        );
    }
}
