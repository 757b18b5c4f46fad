//! `hunkmail log`: the history of one file or folder.

use std::io;

use anyhow::Result;
use clap::ValueEnum;
use hunkmail_engine::Detail;
use hunkmail_parse::Record;
use hunkmail_recover::{LogRequest, file_log};
use hunkmail_view::json::{self, RecordJson};
use hunkmail_view::label;

use crate::arguments::files::{RepositoryArgument, path_in_repository};
use crate::arguments::format;
use crate::arguments::limit::Limit;
use crate::context::Context;
use crate::outcome::Outcome;
use crate::render::diff::LayoutOptions;
use crate::render::hit;
use crate::render::record::RecordView;
use crate::terminal::messages;
use crate::terminal::output::Output;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  hunkmail log kernel/sched/core.c --format oneline
  hunkmail log --follow -p lib/IR/Verifier.cpp
  hunkmail log README project:polly since:2017")]
pub struct LogArguments {
    /// A path, with or without Subversion's trunk/; the end of a path will do if only one file
    /// has it
    #[arg(value_parser = path_in_repository)]
    path: String,
    /// Only the commits that also match this query
    #[arg(value_name = "QUERY")]
    filter: Vec<String>,
    /// Show each commit's diff of the file
    #[arg(short, long)]
    patch: bool,
    /// Go on across renames and copies
    #[arg(long)]
    follow: bool,
    /// Stop after this many commits; 0 for all
    #[arg(short = 'n', long, value_name = "N", default_value = "0")]
    limit: Limit,
    /// What to print of each commit
    #[arg(long, default_value = "text", value_parser = format::parser::<LogFormat>())]
    format: LogFormat,
    #[command(flatten)]
    choice: RepositoryArgument,
    #[command(flatten)]
    layout: LayoutOptions,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum LogFormat {
    Text,
    Oneline,
    Json,
}

impl LogArguments {
    pub fn run(self, context: &Context) -> Result<Outcome> {
        let path = &self.path;
        let request = LogRequest {
            path,
            follow: self.follow,
            filter: &self.filter,
            detail: self.detail(),
            repository: self.choice.repository.as_deref(),
            only_proposals: false,
        };
        let index = context.index()?;
        let log = file_log(&index, &request)?;
        if log.entries.is_empty() {
            messages::note(label::no_history(path, request.repository));
            messages::hint(
                "`hunkmail stats path:NAME --by path` lists the paths that contain a name",
            );
            return Ok(Outcome::NoMatch);
        }
        if log.is_proposals {
            messages::note(format!(
                "no mailed commit changes {path}; these patches propose to"
            ));
        }

        let mut out = match self.format {
            LogFormat::Text | LogFormat::Oneline => context.pages(),
            LogFormat::Json => Output::direct(),
        };
        for record in self.limit.apply(&log.entries) {
            self.write(&mut out, record)?;
        }
        out.finish()?;
        Ok(Outcome::Success)
    }

    fn detail(&self) -> Detail {
        if self.patch || self.format == LogFormat::Text {
            Detail::Whole
        } else {
            Detail::Head
        }
    }

    fn write(&self, out: &mut Output, record: &Record) -> io::Result<()> {
        match self.format {
            LogFormat::Json if self.patch => json::write_line(out, &RecordJson::whole(record)),
            LogFormat::Json => json::write_line(out, &RecordJson::head(record)),
            LogFormat::Oneline if !self.patch => {
                hit::headline(&mut out.printer(), record, None, None)
            }
            LogFormat::Oneline | LogFormat::Text => {
                let view = RecordView {
                    diff: if self.patch { Some(self.layout) } else { None },
                    ..RecordView::default()
                };
                view.write(out, record)?;
                out.write("\n")
            }
        }
    }
}
