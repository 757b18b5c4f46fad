//! The little that is needed of a record to relate it to others. It is a doc value, which
//! OpenSearch hands out without unpacking the document.

use hunkmail_engine::stored::states::{standing_of, state_bits};
use hunkmail_engine::{RelationKey, StoredSketch};
use hunkmail_parse::{Id, Person, Standing};
use serde::{Deserialize, Serialize};

use super::names::PersonKey;
use crate::error::{Result, damaged};

#[derive(Clone, Serialize, Deserialize)]
pub struct RelationInfo {
    pub description: StoredDescription,
    /// The reviewers that its own message names.
    pub received: Vec<PersonKey>,
    /// Those whose verdict it carries as a reply.
    pub given: Vec<PersonKey>,
    pub facts: DerivedFacts,
    /// Each writer's name, with the fingerprint of its copy.
    pub fingerprints: Vec<(String, u64)>,
}

/// What other records' facts may depend on.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct StoredDescription {
    pub id: Id,
    keys: Vec<(u8, u64)>,
    sketch: Vec<u8>,
}

/// What is stored about a record because of other records.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct DerivedFacts {
    thread: Id,
    states: u8,
    /// A released index has a byte for each of three states, and its rebuild must decode that.
    _unused: [u8; 2],
    pub is_repeated: bool,
    /// In order.
    pub reviewers: Vec<PersonKey>,
}

impl StoredDescription {
    pub fn new(id: Id, keys: &[RelationKey], sketch: Vec<u8>) -> StoredDescription {
        let mut keys: Vec<_> = keys.iter().map(|key| (key.kind, key.hash)).collect();
        keys.sort_unstable();
        keys.dedup();
        StoredDescription { id, keys, sketch }
    }

    pub fn keys(&self) -> impl Iterator<Item = RelationKey> {
        let keys = self.keys.iter();
        keys.map(|&(kind, hash)| RelationKey { kind, hash })
    }

    pub fn sketch(&self) -> StoredSketch {
        StoredSketch {
            id: self.id,
            bytes: self.sketch.clone(),
        }
    }
}

impl DerivedFacts {
    pub fn set_standing(&mut self, standing: Standing) {
        self.thread = standing.thread;
        self.states = state_bits(standing);
    }

    pub fn standing(&self) -> Standing {
        let mut standing = standing_of(self.thread, self.states);
        standing.is_announced_once = !self.is_repeated;
        standing
    }

    pub fn people(&self) -> Vec<Person> {
        self.reviewers.iter().map(PersonKey::person).collect()
    }
}

pub fn encode(value: &impl Serialize) -> Result<Vec<u8>> {
    postcard::to_stdvec(value).map_err(damaged)
}

pub fn decode<'a, T: Deserialize<'a>>(bytes: &'a [u8]) -> Result<T> {
    postcard::from_bytes(bytes).map_err(damaged)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_facts_of_a_released_index_decode_and_todays_keep_every_state() {
        let reviewers = PersonKey::all_of(&[Person::default()]);
        let released = encode(&(Id(7), [true, true, true], true, &reviewers)).unwrap();
        let mut facts: DerivedFacts = decode(&released).unwrap();
        assert!(facts.is_repeated && facts.reviewers == reviewers);

        for bits in 0..64 {
            let standing = standing_of(Id(8), bits);
            facts.set_standing(standing);
            let decoded: DerivedFacts = decode(&encode(&facts).unwrap()).unwrap();
            assert_eq!(decoded.standing(), standing);
        }
    }
}
