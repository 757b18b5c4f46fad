//! One archive's writes: finds the live index, sends what differs, and says so when all is there.

use std::path::PathBuf;
use std::sync::Arc;
use std::thread;
use std::time::{Duration, Instant};

use hunkmail_engine::{Relations, ReplicationSource};
use xxhash_rust::xxh3::xxh3_64;

use super::bulk::{self, BulkItem, Visible};
use super::claim_store::{ClaimStore, check_right};
use super::compact;
use super::copies::{self, withdraw};
use super::edit::Editor;
use super::indexes::{ArchiveIndexes, ClusterIndex};
use super::rebuild::rebuild;
use super::recompute::{count_wrong_facts, recompute};
use super::report::ClusterEvent;
use super::sent::SentRecords;
use super::state;
use crate::error::{Error, Result};
use crate::net::client::Client;
use crate::read::engine::ClusterEngine;
use crate::read::metadata::IndexMetadata;
use crate::read::view::{IndexView, Renewal};
use crate::stored::claim::NameClaim;
use crate::stored::mapping::MAPPING_VERSION;
use crate::stored::meta::{About, MetaDocument, WriterState};
use crate::stored::relations::encode;

/// How often a write begins again because its index was replaced.
const MAX_STARTS: usize = 10;
/// A rebuild that has done nothing for this long has lost its writer.
const ABANDONED_AFTER: Duration = Duration::from_secs(150);
const WAITING_STEP: Duration = Duration::from_secs(1);

/// One archive as a writer.
pub struct ClusterWriter {
    /// The way to the cluster.
    pub client: Arc<Client>,
    /// Tells its copies from other writers'.
    pub name: String,
    /// Where it keeps what the cluster has acknowledged.
    pub sent_file: PathBuf,
    /// This release's derivation version.
    pub derivation: u32,
    /// What makes records related.
    pub relations: &'static dyn Relations,
    /// Whether it waits for another writer's rebuild, or fails.
    pub waits: bool,
}

/// How much a write does.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum WriteScope {
    /// It sends what has changed.
    Changes,
    /// It builds a new index, and then compares each of its own records with it.
    Rebuild,
}

/// How the cluster differs from one writer's own archive.
#[derive(Debug, Default, PartialEq)]
pub struct ClusterMismatch {
    /// Records that the cluster lacks, or has in another state.
    pub missing: usize,
    /// Records that only the cluster still has.
    pub stale: usize,
    /// Records with another thread, state or reviewers than the cluster's mail gives them.
    pub wrong_states: usize,
}

impl ClusterWriter {
    /// Whether the cluster has a writer of this name.
    pub fn has_written(&self) -> Result<bool> {
        let metadata = IndexMetadata::read(&self.client, self.client.name(), None)?;
        Ok(metadata.is_some_and(|metadata| metadata.writer(&self.name).is_some()))
    }

    /// The number of records, those of the other writers too.
    pub fn record_count(&self) -> Result<u64> {
        ClusterEngine::open(&self.client, self.derivation)?.record_count()
    }

    /// Fails unless the cluster answers, and the name is free or the claimant's.
    pub fn probe(&self, claims: &dyn ClaimStore) -> Result<()> {
        match IndexMetadata::read(&self.client, self.client.name(), None)? {
            Some(metadata) => check_right(claims, metadata.writer(&self.name)),
            None => Ok(()),
        }
    }

    /// Makes this writer's records in the cluster equal to `local`.
    pub fn publish(
        &self,
        claims: &mut dyn ClaimStore,
        local: &dyn ReplicationSource,
        scope: WriteScope,
        listener: &mut dyn FnMut(ClusterEvent),
    ) -> Result<()> {
        self.edit(scope, listener, |editor, before, listener| {
            check_right(claims, before)?;
            self.send(editor, before, claims, local, scope, listener)
        })
    }

    /// Withdraws the copies that the cluster has under this name, whoever wrote them, and frees the name.
    pub fn retire(&self, listener: &mut dyn FnMut(ClusterEvent)) -> Result<()> {
        if !self.has_written()? {
            return Err(Error::NoWriter(self.name.clone()));
        }
        self.edit(WriteScope::Changes, listener, |editor, before, listener| {
            let live = &editor.target;
            // Under a claim that no archive has, the name takes no writes until this is done.
            let retiring = WriterState {
                name: self.name.clone(),
                is_running: true,
                run: fastrand::u64(..),
                claim: Some(NameClaim::fresh()),
                ..WriterState::default()
            };
            state::replace(live, before, Some(&retiring))?;
            let ids = SentRecords::in_cluster(&live.fresh_view()?, &self.name)?.ids();
            let mut refusals = withdraw(editor, &ids, listener)?;
            listener(ClusterEvent::Recomputing);
            refusals.extend(recompute(editor)?);
            editor.fail_on_any(refusals)?;
            state::replace(live, Some(&retiring), None)
        })
    }

    /// Does `work` on the live index, which is first rebuilt if that is due. It is handed this
    /// writer's state, and begins again if that or the index is replaced meanwhile.
    fn edit(
        &self,
        scope: WriteScope,
        listener: &mut dyn FnMut(ClusterEvent),
        mut work: impl FnMut(&Editor, Option<&WriterState>, &mut dyn FnMut(ClusterEvent)) -> Result<()>,
    ) -> Result<()> {
        let mut must_rebuild = scope == WriteScope::Rebuild;
        let mut attempt = || {
            let (mut live, mut metadata) = self.enter(listener)?;
            if must_rebuild || metadata.about.derivation < self.derivation {
                self.rebuild(&live, &metadata, listener)?;
                must_rebuild = false;
                (live, metadata) = self.enter(listener)?;
            }
            let editor = Editor::new(live, &self.name, self.relations);
            work(&editor, metadata.writer(&self.name), listener)
        };
        for _ in 1..MAX_STARTS {
            match attempt() {
                Err(Error::Replaced | Error::Changed) => {}
                outcome => return outcome,
            }
        }
        attempt()
    }

    /// While any writer is at work, wrong facts are to be expected, and none is counted.
    fn count_wrong_facts(&self) -> Result<usize> {
        let (client, index) = (&self.client, self.client.name());
        let Some(metadata) = IndexMetadata::read(client, index, None)? else {
            return Ok(0);
        };
        if !metadata.is_at_rest() || metadata.about.derivation != self.derivation {
            return Ok(0);
        }
        let view = IndexView::open(client, index, Renewal::IfUnchanged(metadata.clone()))?;
        if IndexMetadata::read(client, index, None)? != Some(metadata) {
            return Ok(0);
        }
        let ids = SentRecords::in_cluster(&view, &self.name)?.ids();
        count_wrong_facts(view, self.relations, &ids)
    }

    /// Compares `local` with what the cluster really has, and changes nothing.
    pub fn compare(&self, local: &dyn ReplicationSource) -> Result<ClusterMismatch> {
        let view = IndexView::open(&self.client, self.client.name(), Renewal::Always)?;
        let plan = SentRecords::in_cluster(&view, &self.name)?.compare(local)?;
        Ok(ClusterMismatch {
            missing: plan.to_send.len(),
            stale: plan.to_withdraw.len(),
            wrong_states: self.count_wrong_facts()?,
        })
    }

    /// The live index, once it exists and takes writes.
    fn enter(
        &self,
        listener: &mut dyn FnMut(ClusterEvent),
    ) -> Result<(ClusterIndex, IndexMetadata)> {
        let layout = self.open_layout(listener)?;
        let Some(live) = layout.live else {
            return Err(Error::Foreign(self.client.address().to_string()));
        };
        for abandoned in layout.abandoned {
            abandoned.delete()?;
        }
        let mut metadata = IndexMetadata::read(&self.client, &live.index, None)?;
        if metadata.is_none() {
            let about = MetaDocument::About(self.about(fastrand::u64(..)));
            let unless_there = BulkItem::swap(&about.key(), None, Some(&about.document()?))?;
            bulk::send_all(
                &self.client,
                &live.write_alias(),
                &[unless_there],
                Visible::AtOnce,
            )?;
            live.refresh()?;
            metadata = IndexMetadata::read(&self.client, &live.index, None)?;
        }
        let metadata = metadata.ok_or(Error::Replaced)?;
        if metadata.about.derivation > self.derivation {
            let (its, ours) = (metadata.about.derivation, self.derivation);
            return Err(Error::OtherRelease(format!("derivation {its}, not {ours}")));
        }
        Ok((live, metadata))
    }

    /// Creates the first index, or waits until a rebuild has ended or is found abandoned.
    fn open_layout(&self, listener: &mut dyn FnMut(ClusterEvent)) -> Result<ArchiveIndexes> {
        let mut layout = ArchiveIndexes::read(&self.client)?;
        if layout.live.is_none() {
            ClusterIndex::create_first(&self.client)?;
            layout = ArchiveIndexes::read(&self.client)?;
        }
        let mut last_activity = None;
        let mut last_change = Instant::now();
        while let (Some(live), Some(next)) = (&layout.live, &layout.next) {
            let is_own = next.index.starts_with(&self.next_index("").index);
            if is_own || last_change.elapsed() > ABANDONED_AFTER {
                live.thaw(next)?;
            } else if !self.waits {
                return Err(Error::Rebuilding);
            } else {
                if last_activity.is_none() {
                    listener(ClusterEvent::Waiting);
                }
                let activity = Some(next.activity()?);
                if std::mem::replace(&mut last_activity, activity) != activity {
                    last_change = Instant::now();
                }
                thread::sleep(WAITING_STEP);
            }
            layout = ArchiveIndexes::read(&self.client)?;
        }
        Ok(layout)
    }

    /// Its name shows whose it is, so that a writer knows its own killed rebuild at once.
    fn next_index(&self, ending: &str) -> ClusterIndex {
        let own = xxh3_64(self.name.as_bytes()) as u32;
        ClusterIndex::named(&self.client, &format!("{own:08x}{ending}"))
    }

    fn about(&self, lineage: u64) -> About {
        About {
            mapping: MAPPING_VERSION,
            derivation: self.derivation,
            lineage,
        }
    }

    fn rebuild(
        &self,
        live: &ClusterIndex,
        metadata: &IndexMetadata,
        listener: &mut dyn FnMut(ClusterEvent),
    ) -> Result<()> {
        let next = self.next_index(&format!("{:08x}", fastrand::u32(..)));
        let editor = Editor::new(next, &self.name, self.relations);
        rebuild(live, &editor, self.about(metadata.about.lineage), listener)
    }

    fn send(
        &self,
        editor: &Editor,
        before: Option<&WriterState>,
        claims: &mut dyn ClaimStore,
        local: &dyn ReplicationSource,
        scope: WriteScope,
        listener: &mut dyn FnMut(ClusterEvent),
    ) -> Result<()> {
        let live = &editor.target;
        let aliases = local.aliases()?;
        let mut state = WriterState {
            name: self.name.clone(),
            commit: local.commit(),
            aliases: xxh3_64(&encode(&aliases)?),
            ..WriterState::default()
        };
        let finished = before.filter(|before| !before.is_running && scope == WriteScope::Changes);
        let has_aliases = finished.is_some_and(|before| before.aliases == state.aliases);
        let has_records =
            finished.is_some_and(|old| old.commit == state.commit && old.refused == 0);
        let has_claim = finished.is_some_and(|before| before.claim.is_some());
        if has_aliases && has_records && has_claim {
            return Ok(());
        }

        let kept = finished.and_then(|before| SentRecords::in_file(&self.sent_file, before.sent));
        let mut sent = match kept {
            Some(sent) => sent,
            None => SentRecords::in_cluster(&live.fresh_view()?, &self.name)?,
        };
        if scope == WriteScope::Rebuild {
            sent.mark_all_unknown();
        }
        let mut plan = sent.compare(local)?;

        state.run = fastrand::u64(..);
        state.is_running = true;
        state.claim = Some(claims.renew()?);
        let running = state.clone();
        state::replace(live, before, Some(&running))?;
        // No id goes before its alias is safe.
        if !has_aliases {
            let meta_documents: Vec<_> = aliases.into_iter().map(MetaDocument::Alias).collect();
            live.put(&meta_documents, Visible::AfterRefresh)?;
        }
        // Additions go first, so a mail that moved is never missing.
        let mut refusals = copies::send(editor, local, &plan.to_send, listener)?;
        // What the cluster has of a refused record may be text that has since been removed.
        let outdated: Vec<_> = refusals.iter().map(|refusal| refusal.id).collect();
        withdraw(editor, &outdated, &mut |_| {})?;
        refusals.extend(withdraw(editor, &plan.to_withdraw, listener)?);
        for refusal in &refusals {
            plan.next.mark_unknown(refusal.id);
        }
        listener(ClusterEvent::Recomputing);
        refusals.extend(recompute(editor)?);
        state.refused = refusals.len() as u64;
        for refusal in refusals {
            listener(ClusterEvent::Refused(refusal));
        }

        plan.next.save(&self.sent_file);
        state.sent = plan.next.checksum();
        state.is_running = false;
        state::replace(live, Some(&running), Some(&state))?;

        if compact::is_due(plan.to_send.len() as u64, || self.record_count()) {
            listener(ClusterEvent::Compacting);
            // The write is whole even if this login may not merge.
            let _ = compact::start(live);
        }
        Ok(())
    }
}
