use anyhow::Result;
use clap::ValueEnum;
use hunkmail_history::{LogRequest, file_log};
use hunkmail_index::Detail;
use hunkmail_view::json::{self, RecordJson};

use super::show::View;
use crate::Outcome;
use crate::context::Context;
use crate::render::diff::Layout;
use crate::render::hit;
use crate::terminal::{Output, complain, note};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  hunkmail log kernel/sched/core.c --format oneline
  hunkmail log --follow -p lib/IR/Verifier.cpp
  hunkmail log README project:polly since:2017")]
pub struct Arguments {
    /// A path, with or without Subversion's trunk/; the end of a path will do if only one file has it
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
    #[arg(short = 'n', long, value_name = "N", default_value_t = 0)]
    limit: usize,
    /// What to print of each commit
    #[arg(long, default_value = "text")]
    format: Format,
    #[command(flatten)]
    layout: Layout,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Format {
    Text,
    Oneline,
    Jsonl,
}

impl Arguments {
    pub fn run(self, context: &Context) -> Result<Outcome> {
        let detail = if self.patch || self.format == Format::Text {
            Detail::Whole
        } else {
            Detail::Head
        };
        let request = LogRequest {
            path: &self.path,
            follow: self.follow,
            filter: &self.filter,
            detail,
            deadline: None,
        };
        let log = file_log(&context.index()?, &request)?;
        if log.entries.is_empty() {
            note(format_args!("no commit changes {}", self.path));
            complain(
                "hint",
                "`hunkmail stats path:NAME --by path` lists the paths that contain a name",
            );
            return Ok(Outcome::NoMatch);
        }
        if log.is_proposals {
            note(format_args!(
                "no commit changes {}; these patches propose to",
                self.path
            ));
        }
        let mut out = if self.format == Format::Jsonl {
            Output::direct()
        } else {
            context.pages()
        };
        for entry in log.entries.iter().take(if self.limit == 0 {
            usize::MAX
        } else {
            self.limit
        }) {
            match (self.format, self.patch) {
                (Format::Jsonl, true) => out.write(json::line(&RecordJson::whole(entry)))?,
                (Format::Jsonl, false) => out.write(json::line(&RecordJson::head(entry)))?,
                (Format::Oneline, false) => {
                    out.write(hit::headline(&out.theme, entry, None, None))?
                }
                _ => {
                    View {
                        links: &[],
                        query: None,
                        layout: self.patch.then_some(self.layout),
                    }
                    .write(&mut out, entry)?;
                    out.write("\n")?
                }
            }
        }
        out.finish()?;
        Ok(Outcome::Success)
    }
}
