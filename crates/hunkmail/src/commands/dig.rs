//! `hunkmail dig`: from a commit, or a line of the user's checkout, to its review.

use std::path::Path;

use anyhow::{Context as _, Result, bail};
use clap::ValueEnum;
use hunkmail_answers::Error as AnswerError;
use hunkmail_answers::coverage::outside_the_mail;
use hunkmail_answers::dig::{Dig, DigStart, DigStarts, FileChoice, LineInCommit, path_and_line};
use hunkmail_archive::Index;
use hunkmail_commits::{Error as HistoryError, resolve};
use hunkmail_engine::Records;
use hunkmail_recover::{Error as RecoveryError, TimelineCache};
use hunkmail_sources::blame_checkout;
use hunkmail_view::dig::StoryJson;
use hunkmail_view::json;

use crate::arguments::files::{RepositoryArgument, path_in_repository};
use crate::arguments::format;
use crate::context::Context;
use crate::outcome::Outcome;
use crate::render;
use crate::terminal::messages;
use crate::terminal::output::Output;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  hunkmail dig 80cd7e5
  hunkmail dig src/light/lens.c:12
  hunkmail dig $(git rev-list v1.0..v1.1) --format jsonl

The exit status is 1 if no patch leads to any of the commits.")]
pub struct DigArguments {
    /// A commit, also by a tag or branch of an indexed repository; a line of a file in a git checkout, or else in the archive; or a mail, for the commits that it led to
    #[arg(value_name = "REF|PATH:LINE", required = true, value_parser = path_in_repository)]
    references: Vec<String>,
    /// Count PATH:LINE in the archive's file at this commit, and not in a checkout
    #[arg(long, value_name = "REF")]
    at: Option<String>,
    #[command(flatten)]
    choice: RepositoryArgument,
    /// JSON has one line for each commit
    #[arg(long, default_value = "text", value_parser = format::parser::<DigFormat>())]
    format: DigFormat,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum DigFormat {
    Text,
    Json,
}

impl DigArguments {
    pub fn run(self, context: &Context) -> Result<Outcome> {
        let index = context.index()?;
        let cache = TimelineCache::default();
        let mut starts = Vec::new();
        for reference in &self.references {
            starts.extend(self.starts_at(&index, reference, &cache)?);
        }
        let mut out = match self.format {
            DigFormat::Text => context.pages(),
            DigFormat::Json => Output::direct(),
        };
        let mut outcome = Outcome::NoMatch;
        let mut notes = Vec::new();
        for (position, start) in starts.into_iter().enumerate() {
            let dig = Dig::of(&index, start)?;
            let (story, line) = (&dig.story, dig.line());
            if !story.patches.is_empty() {
                outcome = Outcome::Success;
            } else if self.format == DigFormat::Text {
                notes.extend(outside_the_mail(&index, &story.commit)?);
            }
            if self.format != DigFormat::Text {
                json::write_line(&mut out, &StoryJson::new(story, line.as_ref()))?;
                continue;
            }
            if position > 0 {
                out.write("\n")?;
            }
            render::dig::story(&mut out.printer(), story, line.as_ref())?;
        }
        out.finish()?;
        messages::notes(notes);
        Ok(outcome)
    }

    fn starts_at(
        &self,
        index: &Index,
        reference: &str,
        cache: &TimelineCache,
    ) -> Result<Vec<DigStart>> {
        let choice = FileChoice {
            at: self.at.as_deref(),
            repository: self.choice.repository.as_deref(),
        };
        let may_be_checkout = choice.at.is_none() && choice.repository.is_none();
        let in_checkout = path_and_line(reference).filter(|_| may_be_checkout);
        if let Some((path, line)) = in_checkout
            && Path::new(path).is_file()
        {
            return Ok(vec![start_at_line(index, Path::new(path), line)?]);
        }
        match (
            DigStarts::named(index, reference, choice, cache),
            in_checkout,
        ) {
            (
                Err(AnswerError::Recovery(
                    RecoveryError::NoFile { .. } | RecoveryError::FileNotMailed { .. },
                )),
                Some((path, _)),
            ) => {
                bail!("{path} is no file here, and nothing in the archive is named {reference}")
            }
            (named, _) => {
                let DigStarts { starts, note } = named?;
                messages::notes(note);
                Ok(starts)
            }
        }
    }
}

fn start_at_line(archive: &Records, file: &Path, line: u32) -> Result<DigStart> {
    let origin = blame_checkout(file, line)?;
    let place = format!("{}:{line}", file.display());
    if origin.is_boundary {
        bail!(
            "{place} is at least as old as this shallow clone; `git fetch --unshallow` gets the rest"
        );
    }
    let commit = match resolve(archive, &origin.commit) {
        Err(HistoryError::NotFound(hash)) => bail!(
            "{place} is from commit {hash}, which is not in the archive; \
             `hunkmail index CHECKOUT/.git` adds the commits of its main branch"
        ),
        resolved => resolved.context(place)?,
    };
    let line = Some(LineInCommit {
        path: origin.path,
        number: origin.line,
    });
    Ok(DigStart { commit, line })
}
