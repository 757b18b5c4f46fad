//! `hunkmail queue`: the open series, and who must act on each.

use anyhow::{Result, bail};
use chrono::Utc;
use clap::ValueEnum;
use hunkmail_archive::Index;
use hunkmail_commits::resolve_threads;
use hunkmail_engine::{Search, Sort};
use hunkmail_review::{Actor, ProjectPaths, QueueRequest, queue};
use hunkmail_view::json::{self, QueueRowJson};
use hunkmail_words::first_few;

use crate::arguments::format;
use crate::arguments::limit::Limit;
use crate::arguments::query::QueryArguments;
use crate::context::Context;
use crate::outcome::Outcome;
use crate::render;
use crate::terminal::messages;
use crate::terminal::output::Output;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  hunkmail queue
  hunkmail queue --for maintainer path:src/light/
  hunkmail queue sent:6.months.ago.. --oldest --repository lamp

A series is listed if one of its open patches matches the query. It waits for its author after a
comment, for the maintainer once each patch has a review, and otherwise for reviewers.
Index the project's repository too, so that the queue knows what has landed.")]
pub struct QueueArguments {
    #[command(flatten)]
    query: QueryArguments,
    /// Only the series on which this one must act
    #[arg(long = "for", value_name = "WHO")]
    actor: Option<Who>,
    /// Only the series that change files of this indexed git repository
    #[arg(long, value_name = "NAME")]
    repository: Option<String>,
    /// Begin with the series that has waited longest, and not with the newest
    #[arg(long)]
    oldest: bool,
    /// Stop after this many series; 0 for all
    #[arg(short = 'n', long, value_name = "N", default_value = "50")]
    limit: Limit,
    /// How to print the rows
    #[arg(long, default_value = "text", value_parser = format::parser::<QueueFormat>())]
    format: QueueFormat,
}

#[derive(Clone, Copy, ValueEnum)]
enum Who {
    Maintainer,
    Reviewers,
    Author,
}

#[derive(Clone, Copy, ValueEnum)]
enum QueueFormat {
    Text,
    Json,
}

impl QueueArguments {
    pub fn run(self, context: &Context) -> Result<Outcome> {
        let query = self.query.parse_with(&["is:open"])?;
        let index = context.index()?;
        resolve_threads(&index, &query)?;
        let request = QueueRequest {
            search: Search {
                limit: self.limit.count(),
                sort: if self.oldest {
                    Sort::Oldest
                } else {
                    Sort::LatestSent
                },
                ..Search::all(&query)
            },
            actor: self.actor.map(Who::actor),
            project: match &self.repository {
                Some(name) => Some(paths_of(&index, name)?),
                None => None,
            },
        };
        let queue = queue(&index, &request)?;
        if queue.rows.is_empty() {
            messages::note("no such series is open");
            return Ok(Outcome::NoMatch);
        }
        match self.format {
            QueueFormat::Text => {
                let mut out = context.pages();
                render::queue::table(&mut out.printer(), &queue.rows, Utc::now().timestamp())?;
                out.finish()?;
            }
            QueueFormat::Json => {
                let mut out = Output::direct();
                for row in &queue.rows {
                    json::write_line(&mut out, &QueueRowJson::new(row))?;
                }
                out.finish()?;
            }
        }
        if queue.is_cut {
            messages::note("more series are open; --limit 0 lists all");
        }
        Ok(Outcome::Success)
    }
}

impl Who {
    fn actor(self) -> Actor {
        match self {
            Who::Maintainer => Actor::Maintainer,
            Who::Reviewers => Actor::Reviewers,
            Who::Author => Actor::Author,
        }
    }
}

fn paths_of(index: &Index, name: &str) -> Result<ProjectPaths> {
    if let Some(paths) = index.archive().project_paths(name)? {
        return Ok(paths);
    }
    let repositories = index.archive().repositories()?;
    if repositories.is_empty() {
        bail!("no git repository is in reach; add one with `hunkmail index PATH/.git`");
    }
    let names = repositories.iter().map(|repository| repository.name());
    bail!(
        "no git repository is named {name}; the archive has {}",
        first_few(names, 10)
    )
}
