//! Picks a version of a series and exports it, which `series` and `thread` share. Standard error
//! gets an account of what went out, and of what did not.

use anyhow::{Error, Result, anyhow};
use hunkmail_archive::Index;
use hunkmail_review::{Choice, Ground, Patch, Series, Unfit};
use hunkmail_view::label;

use crate::outcome::Outcome;
use crate::render::mail_export::{self, PatchOptions};
use crate::terminal::messages;

#[derive(clap::Args, Clone, Copy)]
pub struct VersionOptions {
    /// Take this version of the series, and not the latest
    #[arg(long, value_name = "N", value_parser = version_number)]
    use_version: Option<u32>,
    /// Export or compare a version even if the archive lacks some of its parts
    #[arg(long)]
    pub partial: bool,
    #[command(flatten)]
    pub patch: PatchOptions,
}

/// `2` or `v2`.
pub fn version_number(text: &str) -> Result<u32, std::num::ParseIntError> {
    text.trim_start_matches(['v', 'V']).parse()
}

impl VersionOptions {
    pub fn are_given(self) -> bool {
        self.use_version.is_some() || self.partial
    }

    /// The index of the version to look at, which need not be complete.
    pub fn to_show(self, series: &Series) -> Result<usize> {
        let choice = Choice {
            version: self.use_version,
            is_partial: true,
        };
        match series.choose(choice) {
            Ok(index) | Err(Unfit::Incomplete(index)) => Ok(index),
            Err(unfit) => Err(self.refusal(series, unfit)),
        }
    }

    pub fn export(self, index: &Index, series: &Series) -> Result<Outcome> {
        let choice = Choice {
            version: self.use_version,
            is_partial: self.partial,
        };
        let chosen = series
            .choose(choice)
            .map_err(|unfit| self.refusal(series, unfit))?;
        let patches = series.patches(index, chosen)?;
        report_version(series, chosen);
        report_omissions(series, chosen, &patches);
        let records: Vec<_> = patches.into_iter().map(|patch| patch.reviewed).collect();
        mail_export::patches(&records, self.patch)
    }

    fn refusal(self, series: &Series, unfit: Unfit) -> Error {
        let versions = series.versions();
        let index = match unfit {
            Unfit::Incomplete(index) => index,
            Unfit::NoSuchVersion(number) => {
                let known: Vec<_> = versions
                    .iter()
                    .map(|known| format!("v{}", known.version))
                    .collect();
                return anyhow!("the series has no v{number}, only {}", known.join(", "));
            }
        };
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
                complete.version
            );
        }
        anyhow!(message)
    }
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
            "it was sent by {} on {}, and goes out in place of v{}: {}",
            label::sender(opening),
            label::day_sent(opening),
            versions[series.asked].version,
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
                "left out: {again}, a later copy of {place} outside the series"
            ));
        }
    }
    // Whoever took the series over may have gone on with it.
    if chosen + 1 == series.versions().len()
        && let Some(later) = patches
            .iter()
            .find_map(|patch| patch.evidence_of(Ground::LaterVersion))
    {
        let (later, version) = (label::reference(later), posting.version);
        messages::note(format!(
            "v{version} has a later version of its own; ask for {later}"
        ));
    }
    for patch in series.dropped_in(chosen) {
        let (patch, version) = (label::reference(patch), posting.version);
        messages::note(format!(
            "left out: {patch}, whose title is not in v{version}"
        ));
    }
    for diff in series.diffs_beside(chosen) {
        let (diff, author) = (label::reference(diff), label::sender(diff));
        messages::note(format!(
            "left out: {diff}, another diff in the thread, by {author}"
        ));
    }
}
