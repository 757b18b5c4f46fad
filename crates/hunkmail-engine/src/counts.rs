//! The counts that `status` prints.

use std::collections::BTreeMap;

use hunkmail_parse::Record;
use serde::{Deserialize, Serialize};

/// How many records there are, and of what sort.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct RecordCounts {
    /// All of them.
    pub records: u64,
    /// By the derivation version that read them.
    pub derivations: BTreeMap<u32, u64>,
    /// By the kind's name.
    pub kinds: BTreeMap<String, u64>,
    /// By dialect.
    pub dialects: BTreeMap<String, u64>,
    /// By the warning's text.
    pub warnings: BTreeMap<String, u64>,
}

impl RecordCounts {
    /// Counts a record that this derivation version read.
    pub fn add(&mut self, record: &Record, derivation: u32) {
        self.change(record, derivation, 1);
    }

    /// Undoes [`RecordCounts::add`].
    pub fn remove(&mut self, record: &Record, derivation: u32) {
        self.change(record, derivation, -1);
    }

    fn change(&mut self, record: &Record, derivation: u32, by: i64) {
        self.records = self.records.saturating_add_signed(by);
        change(&mut self.derivations, derivation, by);
        change(&mut self.kinds, record.kind.name().into(), by);
        change(&mut self.dialects, record.dialect.clone(), by);
        for warning in &record.warnings {
            change(&mut self.warnings, warning.to_string(), by);
        }
    }

    /// Adds another census so many times.
    pub fn include(&mut self, other: &RecordCounts, times: u64) {
        self.records += other.records * times;
        include(&mut self.derivations, &other.derivations, times);
        include(&mut self.kinds, &other.kinds, times);
        include(&mut self.dialects, &other.dialects, times);
        include(&mut self.warnings, &other.warnings, times);
    }

    /// The records that a version before this one read.
    pub fn stale(&self, derivation: u32) -> u64 {
        let older = self.derivations.range(..derivation);
        older.map(|(_, count)| count).sum()
    }
}

fn change<K: Ord>(counts: &mut BTreeMap<K, u64>, key: K, by: i64) {
    let count = counts.get(&key).copied().unwrap_or(0);
    match count.saturating_add_signed(by) {
        0 => counts.remove(&key),
        count => counts.insert(key, count),
    };
}

fn include<K: Ord + Clone>(counts: &mut BTreeMap<K, u64>, other: &BTreeMap<K, u64>, times: u64) {
    for (key, count) in other {
        *counts.entry(key.clone()).or_default() += count * times;
    }
}

#[cfg(test)]
mod tests {
    use hunkmail_facts::samples::commit;

    use super::RecordCounts;

    #[test]
    fn a_removed_record_leaves_no_trace() {
        let record = commit("Turn", Vec::new());
        let mut one = RecordCounts::default();
        one.add(&record, 1);
        let mut counts = RecordCounts::default();
        counts.include(&one, 2);
        counts.add(&record, 2);
        assert_eq!((counts.kinds["commit"], counts.stale(2)), (3, 2));
        counts.remove(&record, 2);
        counts.remove(&record, 1);
        assert_eq!(counts, one);
    }
}
