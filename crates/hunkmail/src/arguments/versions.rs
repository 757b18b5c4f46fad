//! Picks a version of a series and exports it, which `series` and `thread` share. Standard error
//! gets an account of what went out, and of what did not.

use anyhow::{Error, Result, anyhow};
use hunkmail_archive::Index;
use hunkmail_review::{Ground, Patch, Series, VersionName, base_commit_line};
use hunkmail_view::label;

use crate::outcome::Outcome;
use crate::render::mail_export::{self, PatchOptions};
use crate::terminal::messages;

#[derive(clap::Args, Clone, Copy)]
pub struct VersionOptions {
    /// Take this version of the series, and not the latest: 2, or 2.1 where several have the number
    #[arg(long, value_name = "N")]
    pub use_version: Option<VersionName>,
    /// Export or compare a version even if the archive lacks some of its parts
    #[arg(long)]
    pub partial: bool,
    #[command(flatten)]
    pub patch: PatchOptions,
}

impl VersionOptions {
    pub fn are_given(self) -> bool {
        self.use_version.is_some() || self.partial
    }

    /// The index of the version that goes out.
    pub fn to_export(self, series: &Series) -> Result<usize> {
        let chosen = series.to_export(self.use_version, self.partial)?;
        if !series.versions()[chosen].can_be_exported(self.partial) {
            return Err(refusal(series, chosen));
        }
        Ok(chosen)
    }

    pub fn export(self, index: &Index, series: &Series) -> Result<Outcome> {
        let chosen = self.to_export(series)?;
        let patches = series.patches(index, chosen)?;
        report_version(series, chosen);
        report_omissions(series, chosen, &patches);
        let records: Vec<_> = patches.into_iter().map(|patch| patch.reviewed).collect();
        // The patches are of use without it.
        let base = index
            .archive()
            .base_of(series, chosen)
            .unwrap_or_else(|error| {
                messages::warning(format!("no base-commit was looked for: {error}"));
                None
            });
        mail_export::patches_on_base(index, &records, &base_commit_line(base), self.patch)
    }
}

fn refusal(series: &Series, index: usize) -> Error {
    let versions = series.versions();
    let complete = versions.iter().rfind(|posting| posting.is_complete());
    let mut message = String::from(match complete {
        Some(_) => "this version of the series is not complete",
        None => "no version of the series is complete",
    });
    message += &format!(
        ": {}; index the missing mail",
        label::posting(&versions[index])
    );
    if versions[index].patches().next().is_some() {
        message += ", or take what there is with --partial";
    }
    if let Some(complete) = complete {
        message += &format!(
            ", or a complete one with --use-version {}",
            complete.name().to_string().trim_start_matches('v')
        );
    }
    anyhow!(message)
}

fn report_version(series: &Series, chosen: usize) {
    let (versions, records) = (series.versions(), &series.thread.records);
    for later in &versions[chosen + 1..] {
        messages::note(format!("passing over {}", label::posting(later)));
    }
    let posting = &versions[chosen];
    messages::note(label::posting(posting));
    if chosen != series.asked {
        let opening = &records[posting.opening()];
        messages::note(format!(
            "it was sent by {} on {}, and goes out in place of {}: {}",
            label::sender(opening),
            label::day_sent(opening),
            versions[series.asked].name(),
            label::reference(opening)
        ));
    }
}

fn report_omissions(series: &Series, chosen: usize, patches: &[Patch]) {
    let posting = &series.versions()[chosen];
    for patch in patches {
        let place = format!("{}/{}", patch.number, posting.total);
        if posting.resent.contains(&patch.number) {
            let mail = &series.thread.records[patch.position];
            messages::note(format!("replaced: {place} is {}", label::reference(mail)));
        }
        for trailer in &patch.refused {
            messages::note(format!(
                "left out of {place}: {trailer}, which someone else sent"
            ));
        }
        if let Some(again) = patch.evidence_of(Ground::SentAgain) {
            let again = label::reference(again);
            messages::note(format!(
                "left out: {again}, a later version of {place} outside the series"
            ));
        }
    }
    for patch in series.dropped_in(chosen) {
        let (patch, version) = (label::reference(patch), posting.name());
        messages::note(format!("left out: {patch}, which is not in {version}"));
    }
    for diff in series.diffs_beside(chosen) {
        let (diff, author) = (label::reference(diff), label::sender(diff));
        messages::note(format!(
            "left out: {diff}, another diff in the thread, by {author}"
        ));
    }
}
