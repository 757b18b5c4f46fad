//! `hunkmail dig`: from a commit, or a line of the user's checkout, to its review.

use std::path::Path;

use anyhow::{Context as _, Result, bail};
use clap::ValueEnum;
use hunkmail_archive::Index;
use hunkmail_commits::{Error as HistoryError, resolve};
use hunkmail_engine::Records;
use hunkmail_parse::{Kind, Record};
use hunkmail_review::{DugLine, Story, Thread, commits_of_mail};
use hunkmail_sources::{LineOrigin, blame_checkout};
use hunkmail_view::dig::StoryJson;
use hunkmail_view::{json, label};

use crate::arguments::reference::{is_not_found, record_in_thread};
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
    /// A commit, also by a tag or branch of an indexed repository; a line of a file in a git checkout; or a mail, for the commits that it led to
    #[arg(value_name = "REF|PATH:LINE", required = true)]
    references: Vec<String>,
    /// `json` and `jsonl` both give one line for each commit
    #[arg(long, default_value = "text")]
    format: DigFormat,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum DigFormat {
    Text,
    Json,
    Jsonl,
}

/// A commit to tell of, and the line that led to it.
struct DigStart {
    commit: Record,
    origin: Option<LineOrigin>,
}

impl DigArguments {
    pub fn run(self, context: &Context) -> Result<Outcome> {
        let index = context.index()?;
        let mut starts = Vec::new();
        for reference in &self.references {
            starts.extend(starts_at(&index, reference)?);
        }
        let mut out = match self.format {
            DigFormat::Text => context.pages(),
            DigFormat::Json | DigFormat::Jsonl => Output::direct(),
        };
        let mut outcome = Outcome::NoMatch;
        for (position, DigStart { commit, origin }) in starts.into_iter().enumerate() {
            let story = Story::of(&index, commit)?;
            if !story.patches.is_empty() {
                outcome = Outcome::Success;
            }
            let thread;
            let mut line = None;
            if let Some(at) = &origin {
                thread = Thread::around(&index, &story.commit)?;
                line = Some(DugLine::of(&thread, &story.commit, &at.path, at.line));
            }
            if self.format != DigFormat::Text {
                json::write_line(&mut out, &StoryJson::new(&story, line.as_ref()))?;
                continue;
            }
            if position > 0 {
                out.write("\n")?;
            }
            render::dig::story(&mut out.printer(), &story, line.as_ref())?;
        }
        out.finish()?;
        Ok(outcome)
    }
}

fn starts_at(archive: &Index, reference: &str) -> Result<Vec<DigStart>> {
    // `lamp:42` is a Subversion revision, unless there is such a file.
    let place = file_and_line(reference);
    if let Some((file, line)) = place
        && file.is_file()
    {
        return Ok(vec![start_at_line(archive, file, line)?]);
    }
    let record = match (record_in_thread(archive, reference), place) {
        (Err(error), Some((file, _))) if is_not_found(&error) => {
            bail!(
                "{} is no file here, and nothing in the archive is named {reference}",
                file.display()
            )
        }
        (resolved, _) => resolved?,
    };
    if record.kind == Kind::Commit {
        return Ok(vec![DigStart::at(record)]);
    }
    let commits = commits_of_mail(archive, &record)?;
    if commits.is_empty() {
        let mail = label::reference(&record);
        messages::note(format!("{mail} leads to no commit in the archive"));
    }
    Ok(commits.into_iter().map(DigStart::at).collect())
}

fn file_and_line(reference: &str) -> Option<(&Path, u32)> {
    let (file, line) = reference.rsplit_once(':')?;
    Some((Path::new(file), line.parse().ok()?))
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
    Ok(DigStart {
        commit,
        origin: Some(origin),
    })
}

impl DigStart {
    fn at(commit: Record) -> DigStart {
        DigStart {
            commit,
            origin: None,
        }
    }
}
