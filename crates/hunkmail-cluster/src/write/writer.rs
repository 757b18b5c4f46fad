//! One archive's writes: finds the live index, sends what differs, and says so when all is there.

use std::path::PathBuf;
use std::sync::Arc;
use std::thread;
use std::time::{Duration, Instant};

use hunkmail_query::engine::Relations;
use xxhash_rust::xxh3::xxh3_64;

use super::bulk::{self, Item, Visible};
use super::edit::{Action, EDITED_AT_ONCE, Edit, Editor};
use super::generation::{Generation, Layout};
use super::holdings::{Discrepancy, Holdings, Stamp};
use super::rebuild::rebuild;
use super::receipt::{Difference, Receipt};
use super::report::{Event, Refusal};
use super::senders;
use super::settle::settle;
use crate::error::{Error, Result};
use crate::net::client::Client;
use crate::read::roster::Roster;
use crate::read::view::{Renewal, View};
use crate::stored::card::encode;
use crate::stored::mapping::MAPPING_VERSION;
use crate::stored::notes::{About, Note, WriterState};
use crate::stored::share::Share;

/// The content of one batch. Its request is about three times as large.
const BATCH_BYTES: u64 = 3 << 19;
const BATCH_RECORDS: usize = 1000;
/// How often a write begins again because its index was replaced.
const MAX_STARTS: usize = 10;
/// A rebuild that has done nothing for this long has lost its writer.
const ABANDONED_AFTER: Duration = Duration::from_secs(150);
const WAITING_STEP: Duration = Duration::from_secs(1);

/// One archive as a writer. Only one process at a time may write under its name.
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
    /// Fails unless the cluster answers.
    pub fn probe(client: &Client) -> Result<()> {
        Roster::read(client, client.name(), None).map(drop)
    }

    /// Makes this writer's share of the cluster equal to `holdings`.
    pub fn publish(
        &self,
        holdings: &dyn Holdings,
        extent: Extent,
        listener: &mut dyn FnMut(Event),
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
            self.send(&editor, &roster, holdings, extent, listener)
        };
        for _ in 1..MAX_STARTS {
            match attempt() {
                Err(Error::Replaced | Error::Changed) => {}
                outcome => return outcome,
            }
        }
        attempt()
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
        roster: &Roster,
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
        let before = roster.writer(&self.name);
        let finished = before.filter(|before| !before.is_running && extent == Extent::Changes);
        let has_aliases = finished.is_some_and(|before| before.aliases == state.aliases);
        let has_records =
            finished.is_some_and(|old| old.commit == state.commit && old.refused == 0);
        if has_aliases && has_records {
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
        live.put(&[Note::Writer(state.clone())], Visible::AtOnce)?;
        // No id goes before its alias is safe.
        if !has_aliases {
            let notes: Vec<_> = aliases.into_iter().map(Note::Alias).collect();
            live.put(&notes, Visible::AfterRefresh)?;
        }
        state.refused = send_difference(editor, holdings, &mut difference, listener)?;
        listener(Event::Settling);
        settle(editor)?;

        difference.next.save(&self.receipt);
        state.receipt = difference.next.checksum();
        state.is_running = false;
        live.put(&[Note::Writer(state)], Visible::AtOnce)
    }
}

/// Returns how many records were refused. Offers go first, so a mail that moved is never missing.
fn send_difference(
    editor: &Editor,
    holdings: &dyn Holdings,
    difference: &mut Difference,
    listener: &mut dyn FnMut(Event),
) -> Result<u64> {
    let mut refused = 0;
    let mut report = |(edited, refusals): (usize, Vec<Refusal>)| {
        listener(Event::Sent((edited - refusals.len()) as u64));
        for refusal in refusals {
            refused += 1;
            difference.next.doubt(refusal.id);
            listener(Event::Refused(refusal));
        }
    };
    let offer = |stamps: &&[Stamp]| {
        let mut edits = Vec::with_capacity(stamps.len());
        for (stamp, offer) in stamps.iter().zip(holdings.offers(stamps)?) {
            let facts = offer.likely_facts();
            let share = Share::new(editor.writer, stamp.fingerprint, offer)?;
            let (id, action) = (stamp.id, Action::Give(vec![share], facts));
            edits.push(Edit { id, action });
        }
        Ok((edits.len(), editor.apply(&edits)?))
    };
    senders::run(&in_batches(&difference.to_offer), offer, &mut report)?;

    let mut withdrawals = Vec::new();
    for &id in &difference.to_withdraw {
        let action = Action::Withdraw;
        withdrawals.push(Edit { id, action });
    }
    let batches: Vec<_> = withdrawals.chunks(EDITED_AT_ONCE).collect();
    senders::run(
        &batches,
        |edits| Ok((edits.len(), editor.apply(edits)?)),
        &mut report,
    )?;
    Ok(refused)
}

fn in_batches(mut stamps: &[Stamp]) -> Vec<&[Stamp]> {
    let mut batches = Vec::new();
    while !stamps.is_empty() {
        let (mut count, mut bytes) = (0, 0);
        while count < stamps.len().min(BATCH_RECORDS) && bytes < BATCH_BYTES {
            bytes += u64::from(stamps[count].bytes);
            count += 1;
        }
        let batch;
        (batch, stamps) = stamps.split_at(count);
        batches.push(batch);
    }
    batches
}
