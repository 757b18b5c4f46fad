//! People, lists and paths as keywords. They are read back from aggregations, and tested here.

use hunkmail_parse::{Person, Record};
use hunkmail_query::plan::NameKind;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_128;

use crate::error::{Result, damaged};

/// Lucene refuses a whole document for one term of 32 KiB.
const MAX_KEYWORD_BYTES: usize = 4096;
/// Begins a keyword that is only the hash of a name.
const HASHED: char = '\u{1}';

#[derive(Clone, Copy)]
pub enum NameField {
    Of(NameKind),
    /// All of a record's reviewers as one name, for sums.
    ReviewerSet,
}

impl NameField {
    pub const ALL: [NameField; 9] = [
        NameField::Of(NameKind::Author),
        NameField::Of(NameKind::Reviewer),
        NameField::Of(NameKind::Committer),
        NameField::Of(NameKind::Sender),
        NameField::Of(NameKind::List),
        NameField::Of(NameKind::Project),
        NameField::Of(NameKind::Branch),
        NameField::Of(NameKind::Path),
        NameField::ReviewerSet,
    ];

    pub fn name(self) -> &'static str {
        match self {
            NameField::Of(NameKind::Author) => "author",
            NameField::Of(NameKind::Reviewer) => "reviewer",
            NameField::Of(NameKind::Committer) => "committer",
            NameField::Of(NameKind::Sender) => "sender",
            NameField::Of(NameKind::List) => "list",
            NameField::Of(NameKind::Project) => "project",
            NameField::Of(NameKind::Branch) => "branch",
            NameField::Of(NameKind::Path) => "path",
            NameField::ReviewerSet => "reviewer_set",
        }
    }

    /// The record needs its head, its sources and its reviewers. A person is written as JSON.
    pub fn names_in(self, record: &Record) -> Vec<String> {
        let person = |person| as_json(&PersonKey::of(person));
        match self {
            NameField::Of(NameKind::Author) => vec![person(&record.author)],
            NameField::Of(NameKind::Committer) => vec![person(&record.committer)],
            NameField::Of(NameKind::Sender) => vec![person(&record.sender)],
            NameField::Of(NameKind::Reviewer) => record.reviewers.iter().map(person).collect(),
            NameField::Of(NameKind::List) => record.lists().into_iter().map(String::from).collect(),
            NameField::Of(NameKind::Project) => Vec::from_iter(record.project.clone()),
            NameField::Of(NameKind::Branch) => Vec::from_iter(record.branch.clone()),
            NameField::Of(NameKind::Path) => {
                let mut paths = Vec::new();
                for file in &record.files {
                    paths.push(file.path.clone());
                    paths.extend(file.old_path.clone());
                }
                paths
            }
            NameField::ReviewerSet if record.reviewers.is_empty() => Vec::new(),
            NameField::ReviewerSet => vec![as_json(&PersonKey::all_of(&record.reviewers))],
        }
    }
}

pub fn keyword(name: &str) -> String {
    if name.len() > MAX_KEYWORD_BYTES || is_hashed(name) {
        return format!("{HASHED}{:032x}", xxh3_128(name.as_bytes()));
    }
    name.into()
}

/// Whether only a record that has the keyword can tell the name.
pub fn is_hashed(keyword: &str) -> bool {
    keyword.starts_with(HASHED)
}

/// A person's name, address and login.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct PersonKey(Option<String>, Option<String>, Option<String>);

impl PersonKey {
    fn of(person: &Person) -> PersonKey {
        let person = person.clone();
        PersonKey(person.name, person.email, person.login)
    }

    pub fn all_of(people: &[Person]) -> Vec<PersonKey> {
        people.iter().map(PersonKey::of).collect()
    }

    pub fn person(&self) -> Person {
        let mut person = Person::default();
        PersonKey(person.name, person.email, person.login) = self.clone();
        person
    }
}

pub fn person_named(name: &str) -> Result<Person> {
    let key: PersonKey = serde_json::from_str(name).map_err(damaged)?;
    Ok(key.person())
}

pub fn people_named(name: &str) -> Result<Vec<Person>> {
    let all: Vec<PersonKey> = serde_json::from_str(name).map_err(damaged)?;
    Ok(all.iter().map(PersonKey::person).collect())
}

fn as_json(people: &impl Serialize) -> String {
    serde_json::to_string(people).expect("strings can be written as JSON")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_that_is_too_long_or_looks_like_a_hash_is_hashed() {
        let long = "x".repeat(MAX_KEYWORD_BYTES + 1);
        assert_eq!(keyword(&long[1..]), long[1..]);
        let hashed = keyword(&long);
        assert!(is_hashed(&hashed) && hashed.len() < 40);
        assert_ne!(keyword(&hashed), hashed);
    }
}
