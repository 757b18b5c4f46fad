//! `hunkmail mark`: sets the state of patches by hand.

use anyhow::{Result, bail};
use clap::ValueEnum;
use hunkmail_archive::{Index, NO_MARK, set_marks};
use hunkmail_commits::resolve_in_thread;
use hunkmail_parse::{Id, Record};
use hunkmail_query::State;
use hunkmail_review::{Series, Thread};
use hunkmail_view::label;
use hunkmail_words::count;

use crate::context::Context;
use crate::outcome::Outcome;
use crate::terminal::messages;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  hunkmail mark 8c1f0a2b3c4d5e6f rejected
  hunkmail mark '<20240603.1@example.org>' deferred --series
  hunkmail mark 8c1f0a2b3c4d5e6f none

A mark outranks what the mail and the commits say. Marks are kept in data/marks.txt.")]
pub struct MarkArguments {
    /// The id or Message-ID of a patch, or of a cover letter for all its patches that have not landed
    #[arg(value_name = "REF")]
    reference: String,
    /// The patch's state from now on; `none` takes the mark away
    state: MarkName,
    /// Also mark the other patches of its version that have not landed
    #[arg(long)]
    series: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum MarkName {
    Applied,
    Rejected,
    Deferred,
    Open,
    None,
}

impl MarkName {
    fn state(self) -> Option<State> {
        match self {
            MarkName::Applied => Some(State::Applied),
            MarkName::Rejected => Some(State::Rejected),
            MarkName::Deferred => Some(State::Deferred),
            MarkName::Open => Some(State::Open),
            MarkName::None => None,
        }
    }
}

impl MarkArguments {
    pub fn run(self, context: &Context) -> Result<Outcome> {
        let index = context.index()?;
        let record = resolve_in_thread(&index, &self.reference)?;
        let thread = Thread::around(&index, &record)?;
        let posting = Series::of(&thread).map(|series| &series.versions()[series.asked]);
        let is_record = |position: &usize| thread.records[*position].id == record.id;
        let Some(posting) = posting.filter(|posting| posting.parts.values().any(is_record)) else {
            bail!(
                "{} is no patch or cover letter of a series",
                label::reference(&record)
            );
        };
        let is_for_all = self.series || posting.cover_letter().as_ref().is_some_and(is_record);

        let mut marked = Vec::new();
        let mut left_open = 0;
        for position in posting.patches() {
            let patch = &thread.records[position];
            if patch.id == record.id || (is_for_all && !has_landed(&index, patch)) {
                marked.push(patch.id);
            } else if patch.standing.is_some_and(|standing| standing.is_open) {
                left_open += 1;
            }
        }
        if marked.is_empty() {
            bail!("the archive has no patch of this version that has not landed");
        }
        let state = self.state.state();
        set_marks(index.archive(), &marked, state)?;
        report(&marked, state, left_open);
        Ok(Outcome::Success)
    }
}

fn has_landed(index: &Index, patch: &Record) -> bool {
    patch.standing.is_some_and(|standing| standing.is_applied) && !index.is_marked(patch.id)
}

fn report(marked: &[Id], state: Option<State>, left_open: usize) {
    let name = state.map_or(NO_MARK, State::name);
    messages::note(format!("{}: {name}", count(marked.len(), "patch")));
    if left_open > 0 && state.is_some_and(|state| state != State::Open) {
        let others = count(left_open, "other open patch");
        messages::hint(format!("its version has {others}; --series marks all"));
    }
}
