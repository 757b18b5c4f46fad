//! The facts that an archive stores about a record because of other records.
//!
//! They are worked out from the records as they are, never from what was stored before, so they
//! come out the same in any order of arrival.

use hunkmail_engine::{
    Changes, Conclusion, Derived, Description, Detail, Error, Handle, Records, RelationKey,
    Relations, StoredSketch,
};
use hunkmail_parse::{Id, Record};

use crate::findings::Findings;
use crate::landing::lookup::{Fate, Landings};
use crate::related::neighbourhood::{Neighbourhood, decode, fetch_members};
use crate::related::sketch::Sketch;
use hunkmail_commits::keys::{change_keys, commit_keys, is_change_key, review_keys};

/// What history needs an archive to keep.
pub struct HistoryRelations;

impl Relations for HistoryRelations {
    fn describe(&self, record: &Record) -> Description {
        let patch_id = record.patch_id();
        let sketch = Sketch::with_patch_id(record, patch_id.as_deref());
        Description {
            keys: [sketch.keys(), commit_keys(record), review_keys(record)].concat(),
            sketch: sketch.encode(),
            patch_id,
        }
    }

    fn standings(
        &self,
        records: &Records,
        came: &[Handle],
        concluded: &[Handle],
        went: &[StoredSketch],
    ) -> Result<Vec<Conclusion>, Error> {
        let mut changed = went.iter().map(decode).collect::<Result<Vec<_>, _>>()?;
        for member in fetch_members(records, &[came, concluded].concat())? {
            changed.push(member.sketch);
        }
        let mut landings = Landings::new(records);
        let affected = [came, &landings.affected_by(&changed)?].concat();
        changed.truncate(went.len());
        let findings = Findings::new(Neighbourhood::of_change(records, &affected, &changed)?);
        let fates = landings.fates(&findings, 0..findings.members.len())?;

        let mut standings = Vec::with_capacity(findings.members.len());
        for (position, member) in findings.members.iter().enumerate() {
            let mut standing = findings.standing(position);
            if let Some(fate) = fates.get(&position) {
                standing.is_applied = !matches!(fate, Fate::PassedOver);
                standing.is_unanswered = false;
                standing.is_withdrawn = false;
                standing.is_open = false;
            }
            standings.push(Conclusion {
                handle: member.handle,
                standing,
                review: findings.review_role(position),
            });
        }
        Ok(standings)
    }

    fn affects_others(&self, key: RelationKey) -> bool {
        is_change_key(key)
    }

    fn derive(&self, records: &Records, changes: &Changes) -> Result<Vec<(Id, Derived)>, Error> {
        let mut holders = records.holders(&changes.came)?;
        holders.sort_unstable_by_key(|holder| holder.key);
        let mut repeated = Vec::new();
        for sharing in holders.chunk_by(|a, b| a.key == b.key) {
            if sharing.len() > 1 {
                repeated.extend(sharing.iter().map(|holder| holder.handle));
            }
        }
        repeated.sort_unstable();
        repeated.dedup();
        let mut facts = Vec::new();
        for id in records.ids(&repeated)? {
            facts.push((id, Derived { is_repeated: true }));
        }
        for key in &changes.went {
            if records.count_related(*key)? == 1 {
                for record in records.related(*key, Detail::Head)? {
                    let is_repeated = shares_a_change_key(records, &record)?;
                    facts.push((record.id, Derived { is_repeated }));
                }
            }
        }
        Ok(facts)
    }
}

fn shares_a_change_key(records: &Records, record: &Record) -> Result<bool, Error> {
    for key in change_keys(record) {
        if records.count_related(key)? > 1 {
            return Ok(true);
        }
    }
    Ok(false)
}
