//! One archive's writes: finds the live index, sends what differs, and says so when all is there.

use std::path::PathBuf;
use std::sync::Arc;
use std::thread;
use std::time::{Duration, Instant};

use hunkmail_engine::Relations;
use xxhash_rust::xxh3::xxh3_64;

use super::bulk::{self, Item, Visible};
use super::claimant::{Claimant, check_right};
use super::edit::Editor;
use super::generation::{Generation, Layout};
use super::holdings::{Discrepancy, Holdings};
use super::rebuild::rebuild;
use super::receipt::Receipt;
use super::report::Event;
use super::settle::{count_wrong_facts, settle};
use super::shares::{offer, withdraw};
use super::state;
use crate::error::{Error, Result};
use crate::net::client::Client;
use crate::read::roster::Roster;
use crate::read::view::{Renewal, View};
use crate::stored::card::encode;
use crate::stored::claim::Claim;
use crate::stored::mapping::MAPPING_VERSION;
use crate::stored::notes::{About, Note, WriterState};

/// How often a write begins again because its index was replaced.
const MAX_STARTS: usize = 10;
/// A rebuild that has done nothing for this long has lost its writer.
const ABANDONED_AFTER: Duration = Duration::from_secs(150);
const WAITING_STEP: Duration = Duration::from_secs(1);

/// One archive as a writer.
pub struct Writer {
    /// The way to the cluster.
    pub client: Arc<Client>,
    /// Tells its shares from other writers'.
    pub name: String,
    /// Where it keeps what the cluster has acknowledged.
    pub receipt: PathBuf,
    /// This release's derivation version.
    pub derivation: u32,
    /// What makes records related.
    pub relations: &'static dyn Relations,
    /// Whether it waits for another writer's rebuild, or fails.
    pub waits: bool,
}

/// How much a write does.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Extent {
    /// It sends what has changed.
    Changes,
    /// It builds a new index, and then compares each of its own records with it.
    Rebuild,
}

impl Writer {
    /// Fails unless the cluster answers, and the name is free or the claimant's.
    pub fn probe(&self, claimant: &dyn Claimant) -> Result<()> {
        match Roster::read(&self.client, self.client.name(), None)? {
            Some(roster) => check_right(claimant, roster.writer(&self.name)),
            None => Ok(()),
        }
    }

    /// Makes this writer's share of the cluster equal to `holdings`.
    pub fn publish(
        &self,
        claimant: &mut dyn Claimant,
        holdings: &dyn Holdings,
        extent: Extent,
        listener: &mut dyn FnMut(Event),
    ) -> Result<()> {
        self.edit(extent, listener, |editor, before, listener| {
            check_right(claimant, before)?;
            self.send(editor, before, claimant, holdings, extent, listener)
        })
    }

    /// Withdraws the share that the cluster has under this name, whoever wrote it, and frees the name.
    pub fn retire(&self, listener: &mut dyn FnMut(Event)) -> Result<()> {
        let roster = Roster::read(&self.client, self.client.name(), None)?;
        if roster.is_none_or(|roster| roster.writer(&self.name).is_none()) {
            return Err(Error::NoWriter(self.name.clone()));
        }
        self.edit(Extent::Changes, listener, |editor, before, listener| {
            let live = &editor.generation;
            // Under a claim that no archive has, the name takes no writes until this is done.
            let retiring = WriterState {
                name: self.name.clone(),
                is_running: true,
                run: fastrand::u64(..),
                claim: Some(Claim::fresh()),
                ..WriterState::default()
            };
            state::replace(live, before, Some(&retiring))?;
            let ids = Receipt::in_cluster(&live.fresh_view()?, &self.name)?.ids();
            let mut refusals = withdraw(editor, &ids, listener)?;
            listener(Event::Settling);
            refusals.extend(settle(editor)?);
            editor.fail_on_any(refusals)?;
            state::replace(live, Some(&retiring), None)
        })
    }

    /// Does `work` on the live index, which is first rebuilt if that is due. It is handed this
    /// writer's state, and begins again if that or the index is replaced meanwhile.
    fn edit(
        &self,
        extent: Extent,
        listener: &mut dyn FnMut(Event),
        mut work: impl FnMut(&Editor, Option<&WriterState>, &mut dyn FnMut(Event)) -> Result<()>,
    ) -> Result<()> {
        let mut must_rebuild = extent == Extent::Rebuild;
        let mut attempt = || {
            let (mut live, mut roster) = self.enter(listener)?;
            if must_rebuild || roster.about.derivation < self.derivation {
                self.rebuild(&live, &roster, listener)?;
                must_rebuild = false;
                (live, roster) = self.enter(listener)?;
            }
            let editor = Editor::new(live, &self.name, self.relations);
            work(&editor, roster.writer(&self.name), listener)
        };
        for _ in 1..MAX_STARTS {
            match attempt() {
                Err(Error::Replaced | Error::Changed) => {}
                outcome => return outcome,
            }
        }
        attempt()
    }

    /// How many of the writer's records have another thread, state or reviewers than the cluster's
    /// mail gives them. While any writer is at work that is to be expected, and none is counted.
    pub fn count_wrong_facts(&self) -> Result<usize> {
        let (client, index) = (&self.client, self.client.name());
        let Some(roster) = Roster::read(client, index, None)? else {
            return Ok(0);
        };
        if !roster.is_at_rest() || roster.about.derivation != self.derivation {
            return Ok(0);
        }
        let view = View::open(client, index, Renewal::IfUnchanged(roster.clone()))?;
        if Roster::read(client, index, None)? != Some(roster) {
            return Ok(0);
        }
        let ids = Receipt::in_cluster(&view, &self.name)?.ids();
        count_wrong_facts(view, self.relations, &ids)
    }

    /// Compares `holdings` with what the cluster really has, and changes nothing.
    pub fn compare(
        client: &Arc<Client>,
        name: &str,
        holdings: &dyn Holdings,
    ) -> Result<Discrepancy> {
        let view = View::open(client, client.name(), Renewal::Always)?;
        let difference = Receipt::in_cluster(&view, name)?.compare(holdings)?;
        Ok(Discrepancy {
            missing: difference.to_offer.len(),
            stale: difference.to_withdraw.len(),
        })
    }

    /// The live index, once it exists and takes writes.
    fn enter(&self, listener: &mut dyn FnMut(Event)) -> Result<(Generation, Roster)> {
        let layout = self.open_layout(listener)?;
        let Some(live) = layout.live else {
            return Err(Error::Foreign(self.client.address().to_string()));
        };
        for abandoned in layout.abandoned {
            abandoned.delete()?;
        }
        let mut roster = Roster::read(&self.client, &live.index, None)?;
        if roster.is_none() {
            let about = Note::About(self.about(fastrand::u64(..)));
            let unless_there = Item::swap(&about.key(), None, Some(&about.document()?))?;
            bulk::send_all(&self.client, &live.door(), &[unless_there], Visible::AtOnce)?;
            live.refresh()?;
            roster = Roster::read(&self.client, &live.index, None)?;
        }
        let roster = roster.ok_or(Error::Replaced)?;
        if roster.about.derivation > self.derivation {
            let (its, ours) = (roster.about.derivation, self.derivation);
            return Err(Error::OtherRelease(format!("derivation {its}, not {ours}")));
        }
        Ok((live, roster))
    }

    /// Creates the first index, or waits until a rebuild has ended or is found abandoned.
    fn open_layout(&self, listener: &mut dyn FnMut(Event)) -> Result<Layout> {
        let mut layout = Layout::read(&self.client)?;
        if layout.live.is_none() {
            Generation::create_first(&self.client)?;
            layout = Layout::read(&self.client)?;
        }
        let mut last_activity = None;
        let mut last_change = Instant::now();
        while let (Some(live), Some(next)) = (&layout.live, &layout.next) {
            let is_own = next.index.starts_with(&self.next_generation("").index);
            if is_own || last_change.elapsed() > ABANDONED_AFTER {
                live.thaw(next)?;
            } else if !self.waits {
                return Err(Error::Rebuilding);
            } else {
                if last_activity.is_none() {
                    listener(Event::Waiting);
                }
                let activity = Some(next.activity()?);
                if std::mem::replace(&mut last_activity, activity) != activity {
                    last_change = Instant::now();
                }
                thread::sleep(WAITING_STEP);
            }
            layout = Layout::read(&self.client)?;
        }
        Ok(layout)
    }

    /// Its name shows whose it is, so that a writer knows its own killed rebuild at once.
    fn next_generation(&self, ending: &str) -> Generation {
        let own = xxh3_64(self.name.as_bytes()) as u32;
        Generation::named(&self.client, &format!("{own:08x}{ending}"))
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
        live: &Generation,
        roster: &Roster,
        listener: &mut dyn FnMut(Event),
    ) -> Result<()> {
        let next = self.next_generation(&format!("{:08x}", fastrand::u32(..)));
        let editor = Editor::new(next, &self.name, self.relations);
        rebuild(live, &editor, self.about(roster.about.lineage), listener)
    }

    fn send(
        &self,
        editor: &Editor,
        before: Option<&WriterState>,
        claimant: &mut dyn Claimant,
        holdings: &dyn Holdings,
        extent: Extent,
        listener: &mut dyn FnMut(Event),
    ) -> Result<()> {
        let live = &editor.generation;
        let aliases = holdings.aliases()?;
        let mut state = WriterState {
            name: self.name.clone(),
            commit: holdings.commit(),
            aliases: xxh3_64(&encode(&aliases)?),
            ..WriterState::default()
        };
        let finished = before.filter(|before| !before.is_running && extent == Extent::Changes);
        let has_aliases = finished.is_some_and(|before| before.aliases == state.aliases);
        let has_records =
            finished.is_some_and(|old| old.commit == state.commit && old.refused == 0);
        let has_claim = finished.is_some_and(|before| before.claim.is_some());
        if has_aliases && has_records && has_claim {
            return Ok(());
        }

        let kept = finished.and_then(|before| Receipt::in_file(&self.receipt, before.receipt));
        let mut receipt = match kept {
            Some(receipt) => receipt,
            None => Receipt::in_cluster(&live.fresh_view()?, &self.name)?,
        };
        if extent == Extent::Rebuild {
            receipt.doubt_all();
        }
        let mut difference = receipt.compare(holdings)?;

        state.run = fastrand::u64(..);
        state.is_running = true;
        state.claim = Some(claimant.renew()?);
        let running = state.clone();
        state::replace(live, before, Some(&running))?;
        // No id goes before its alias is safe.
        if !has_aliases {
            let notes: Vec<_> = aliases.into_iter().map(Note::Alias).collect();
            live.put(&notes, Visible::AfterRefresh)?;
        }
        // Offers go first, so a mail that moved is never missing.
        let mut refusals = offer(editor, holdings, &difference.to_offer, listener)?;
        // What the cluster has of a refused record may be text that has since been removed.
        let outdated: Vec<_> = refusals.iter().map(|refusal| refusal.id).collect();
        withdraw(editor, &outdated, &mut |_| {})?;
        refusals.extend(withdraw(editor, &difference.to_withdraw, listener)?);
        for refusal in &refusals {
            difference.next.doubt(refusal.id);
        }
        listener(Event::Settling);
        refusals.extend(settle(editor)?);
        state.refused = refusals.len() as u64;
        for refusal in refusals {
            listener(Event::Refused(refusal));
        }

        difference.next.save(&self.receipt);
        state.receipt = difference.next.checksum();
        state.is_running = false;
        state::replace(live, Some(&running), Some(&state))
    }
}
