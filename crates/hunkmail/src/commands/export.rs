//! `hunkmail export`: a repository's history for `git fast-import`.

use std::io::{self, IsTerminal};

use anyhow::{Result, bail};
use hunkmail_recover::{
    DoubtfulPath, Error, ExportReport, ExportRequest, FilesAtTip, Strictness, SubversionLayout,
    export,
};
use hunkmail_words::{count, first_few};

use crate::arguments::files::{RepositoryArgument, StrictnessArguments};
use crate::context::Context;
use crate::outcome::Outcome;
use crate::terminal::messages;
use crate::terminal::output::Output;

/// Of the gaps and the references, the report names this many.
const MAX_NAMED: usize = 5;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  git init -b main lamp && hunkmail export --branches | git -C lamp fast-import
  hunkmail export --repository polly --guess until:2017 >polly.stream

A .mailmap in the archive's folder gives the authors their names and addresses.")]
pub struct ExportArguments {
    /// Only the commits that match this query; the changes of others get a commit of their own
    #[arg(value_name = "QUERY")]
    filter: Vec<String>,
    /// Turn Subversion's trunk, branches/NAME and tags/NAME into git's branches and tags
    #[arg(long)]
    branches: bool,
    #[command(flatten)]
    strictness: StrictnessArguments,
    #[command(flatten)]
    choice: RepositoryArgument,
}

impl ExportArguments {
    pub fn run(self, context: &Context) -> Result<Outcome> {
        if io::stdout().is_terminal() {
            bail!("the stream is for a program; pipe it into `git fast-import`");
        }
        let index = context.index()?;
        let request = ExportRequest {
            filter: &self.filter,
            repository: self.choice.repository.as_deref(),
            layout: if self.branches {
                SubversionLayout::Branches
            } else {
                SubversionLayout::Folders
            },
            strictness: self.strictness.strictness(),
            mailmap: index.mailmap()?,
        };
        let mut out = Output::direct();
        let report = match export(&index, &request, &mut out) {
            Err(Error::Write(error)) => return Err(error.into()),
            report => report?,
        };
        out.finish()?;
        let Some(report) = report else {
            messages::note("there is no such commit to export");
            return Ok(Outcome::NoMatch);
        };
        tell(&report, request.strictness);
        Ok(Outcome::Success)
    }
}

fn tell(report: &ExportReport, strictness: Strictness) {
    for file in &report.unproven {
        messages::note(format!("not proven: {}: {}", file.path, file.cause));
    }
    for file in &report.left_out {
        let extent = match (file.written, file.versions) {
            (0, _) => String::new(),
            (written, all) if written == all => " for some commits".into(),
            (written, all) => format!(" in {} of {all} versions", all - written),
        };
        messages::note(format!("left out{extent}: {}: {}", file.path, file.cause));
    }
    for folder in &report.unknown_folders {
        let DoubtfulPath { path, cause } = folder;
        messages::note(format!("left out: the first files of {path}/: {cause}"));
    }
    if !report.gaps.is_empty() {
        let gaps = count(report.gaps.len(), "gap");
        messages::note(format!(
            "{gaps} in the mail: {}",
            first_few(&report.gaps, MAX_NAMED)
        ));
    }
    let commits = count(report.commits, "commit");
    messages::note(format!(
        "{commits} on {}",
        first_few(&report.references, MAX_NAMED)
    ));
    if report.altered_messages > 0 {
        let commits = count(report.altered_messages, "commit");
        messages::note(format!(
            "an archive may have changed the message of {commits}; see the trailer Mail-Altered"
        ));
    }
    let (recovered, left_out) = (report.recovered, report.left_out.len());
    let changed = count(recovered + left_out, "file");
    messages::note(format!(
        "the commits change {changed}: {recovered} recovered throughout, {left_out} left out of some or all"
    ));
    if let Some(tip) = &report.tip {
        messages::note(files_at(tip, strictness));
    }
    if report.guessable > 0 {
        let files = count(report.guessable, "file");
        messages::hint(format!("--guess writes more of {files}, without proof"));
    }
    if report.is_from_repository {
        messages::hint(
            "the records of a repository lack binary content, what merges took, and all before a \
             first date; `git clone` or `git fast-export` gives it whole",
        );
    }
    if !report.unproven.is_empty() {
        let files = count(report.unproven.len(), "file");
        messages::note(format!(
            "warning: wrote {files} without proof, which may be wrong"
        ));
    }
}

fn files_at(tip: &FilesAtTip, strictness: Strictness) -> String {
    let FilesAtTip {
        reference,
        commit,
        known,
        ..
    } = tip;
    let guessed = known + tip.unproven;
    let files = count(guessed + tip.unknown, "file");
    let named = format!("{files} that the mail names, counting each copy");
    let start = format!("the tip of {reference}, {commit}, has");
    match strictness {
        Strictness::Strict => {
            format!("{start} {known} of the {named}; --guess would give {guessed}")
        }
        Strictness::Guess => {
            format!("{start} {guessed} of the {named}; {known} with proof")
        }
    }
}
