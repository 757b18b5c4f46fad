//! Which of a writer's records the cluster has acknowledged, and in which state.
//!
//! The writer keeps this in a file, but trusts the file only while the cluster has its checksum.
//! After a kill, a restored backup or a deleted index, the cluster itself is asked.

use std::fs;
use std::path::Path;

use hunkmail_engine::{RecordFingerprint, ReplicationSource};
use hunkmail_parse::Id;
use serde_json::json;
use xxhash_rust::xxh3::Xxh3;

use crate::error::Result;
use crate::read::pages::{LARGEST_PAGE, Pages};
use crate::read::view::IndexView;
use crate::stored::mapping::{RECORD, RELATIONS, WRITERS, all_of, of_type};
use crate::stored::relations::{RelationInfo, decode};

/// The fingerprint of a record that the cluster may have in any state, or not at all.
const UNKNOWN: u64 = 0;

/// In the order of the ids.
pub struct SentRecords(Vec<SentRecord>);

/// An id and a fingerprint, with the most significant byte of each first.
type SentRecord = [[u8; 8]; 2];

fn line(id: Id, fingerprint: u64) -> SentRecord {
    [id.0, fingerprint].map(u64::to_be_bytes)
}

/// What makes the cluster equal to the archive.
pub struct SendPlan {
    pub to_send: Vec<RecordFingerprint>,
    pub to_withdraw: Vec<Id>,
    /// The list once that is done.
    pub next: SentRecords,
}

impl SentRecords {
    pub fn in_file(path: &Path, checksum: u64) -> Option<SentRecords> {
        let bytes = fs::read(path).ok()?;
        let sent = SentRecords(bytes.as_chunks().0.as_chunks().0.into());
        (sent.checksum() == checksum).then_some(sent)
    }

    pub fn in_cluster(view: &IndexView, writer: &str) -> Result<SentRecords> {
        let own = all_of(&[of_type(RECORD), json!({"term": {WRITERS: writer}})]);
        let mut pages = Pages::by_id(view, own, &[RELATIONS], LARGEST_PAGE);
        let mut lines = Vec::new();
        while let Some(hits) = pages.next()? {
            for hit in hits {
                let info: RelationInfo = decode(&hit.fields.bytes(RELATIONS)?)?;
                for (name, fingerprint) in info.fingerprints {
                    if name == writer {
                        lines.push(line(info.description.id, fingerprint));
                    }
                }
            }
        }
        Ok(SentRecords(lines))
    }

    /// Without the file, the next write only takes longer.
    pub fn save(&self, path: &Path) {
        let _ = fs::write(path, self.bytes());
    }

    pub fn checksum(&self) -> u64 {
        let mut hasher = Xxh3::new();
        hasher.update(self.bytes());
        hasher.digest()
    }

    pub fn ids(&self) -> Vec<Id> {
        let lines = self.0.iter();
        lines.map(|[id, _]| Id(u64::from_be_bytes(*id))).collect()
    }

    fn bytes(&self) -> &[u8] {
        self.0.as_flattened().as_flattened()
    }

    fn position(&self, id: Id) -> Result<usize, usize> {
        self.0
            .binary_search_by_key(&id.0.to_be_bytes(), |line| line[0])
    }

    /// Makes the next write send this record again, or withdraw it.
    pub fn mark_unknown(&mut self, id: Id) {
        match self.position(id) {
            Ok(position) => self.0[position] = line(id, UNKNOWN),
            Err(position) => self.0.insert(position, line(id, UNKNOWN)),
        }
    }

    pub fn mark_all_unknown(&mut self) {
        for [_, fingerprint] in &mut self.0 {
            *fingerprint = UNKNOWN.to_be_bytes();
        }
    }

    pub fn compare(self, local: &dyn ReplicationSource) -> Result<SendPlan> {
        let mut to_send = Vec::new();
        let mut next = Vec::with_capacity(self.0.len());
        let mut is_held = vec![false; self.0.len()];
        local.for_each_fingerprint(&mut |listed| {
            let now = line(listed.id, listed.fingerprint);
            next.push(now);
            let position = self.position(listed.id).ok();
            if let Some(position) = position {
                is_held[position] = true;
            }
            if position.is_none_or(|position| self.0[position] != now) {
                to_send.push(listed);
            }
        })?;
        next.sort_unstable();
        let mut to_withdraw = Vec::new();
        for ([id, _], is_held) in self.0.iter().zip(is_held) {
            if !is_held {
                to_withdraw.push(Id(u64::from_be_bytes(*id)));
            }
        }
        Ok(SendPlan {
            to_send,
            to_withdraw,
            next: SentRecords(next),
        })
    }
}

#[cfg(test)]
mod tests {
    use hunkmail_engine::{Alias, Error, Handle, ReplicatedRecord};

    use super::*;

    /// Ids with their fingerprints.
    struct Listed(&'static [(u64, u64)]);

    impl ReplicationSource for Listed {
        fn commit(&self) -> u64 {
            0
        }

        fn for_each_fingerprint(
            &self,
            each: &mut dyn FnMut(RecordFingerprint),
        ) -> Result<(), Error> {
            for &(id, fingerprint) in self.0 {
                each(RecordFingerprint {
                    id: Id(id),
                    fingerprint,
                    handle: Handle(id),
                    bytes: 0,
                });
            }
            Ok(())
        }

        fn records(&self, _: &[RecordFingerprint]) -> Result<Vec<ReplicatedRecord>, Error> {
            panic!("a comparison loads no record")
        }

        fn aliases(&self) -> Result<Vec<Alias>, Error> {
            Ok(Vec::new())
        }
    }

    fn after_sending(local: &Listed) -> SentRecords {
        SentRecords(Vec::new()).compare(local).unwrap().next
    }

    /// The ids to send, and those to withdraw.
    fn plan(sent: SentRecords, local: &Listed) -> [Vec<u64>; 2] {
        let plan = sent.compare(local).unwrap();
        [
            plan.to_send.iter().map(|listed| listed.id.0).collect(),
            plan.to_withdraw.iter().map(|id| id.0).collect(),
        ]
    }

    #[test]
    fn only_what_is_new_changed_or_gone_is_in_the_plan() {
        let before = Listed(&[(256, 1), (1, 1), (2, 1)]);
        assert_eq!(
            plan(after_sending(&before), &before),
            [[], []].map(Vec::<u64>::from)
        );
        let now = Listed(&[(u64::MAX, 1), (2, 9), (256, 1)]);
        assert_eq!(
            plan(after_sending(&before), &now),
            [vec![u64::MAX, 2], vec![1]]
        );
    }

    #[test]
    fn a_record_in_an_unknown_state_is_sent_or_withdrawn_again() {
        let local = Listed(&[(1, 1), (3, 1)]);
        let mut sent = after_sending(&local);
        sent.mark_unknown(Id(2));
        sent.mark_unknown(Id(3));
        assert_eq!(plan(sent, &local), [vec![3], vec![2]]);

        let mut sent = after_sending(&local);
        sent.mark_all_unknown();
        assert_eq!(plan(sent, &local), [vec![1, 3], vec![]]);
    }
}
