use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::ValueEnum;
use hunkmail_parse::Error;
use hunkmail_view::json::{self, RecordJson};

use super::show::View;
use crate::Outcome;
use crate::context::Context;
use crate::render::diff::Layout;
use crate::terminal::{Output, complain};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  hunkmail parse saved-mail.eml
  hunkmail parse --format jsonl 2009-March.txt.gz | jq -r .title
  git format-patch -1 --stdout | hunkmail parse -")]
pub struct Arguments {
    /// Anything that `index` reads; `-` is standard input
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,
    /// How to print each record
    #[arg(long, default_value = "text")]
    format: Format,
    #[command(flatten)]
    layout: Layout,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Text,
    Jsonl,
}

impl Arguments {
    pub fn run(self, context: &Context) -> Result<Outcome> {
        let mut out = if matches!(self.format, Format::Text) {
            context.pages()
        } else {
            Output::direct()
        };
        let mut outcome = Outcome::Success;
        let mut written = Ok(());
        let mut seen = std::collections::HashSet::new();
        for path in &self.paths {
            let path = if path == Path::new("-") {
                Path::new("/dev/stdin")
            } else {
                path
            };
            hunkmail_parse::read_path(path, |record| {
                match (record, self.format) {
                    (Ok(record), _) if !seen.insert(record.id) => {}
                    (Ok(record), Format::Jsonl) => {
                        written = out.write(json::line(&RecordJson::whole(&record)))
                    }
                    (Ok(record), Format::Text) => {
                        let view = View {
                            links: &[],
                            query: None,
                            layout: Some(self.layout),
                        };
                        written = view.write(&mut out, &record).and_then(|()| out.write("\n"));
                    }
                    (Err(error), _) if matches!(error.cause(), Error::IndexPage) => {
                        complain("skipped", error)
                    }
                    (Err(error), _)
                        if path.is_dir() && matches!(error.cause(), Error::NotMail(_)) =>
                    {
                        complain("skipped", error)
                    }
                    (Err(error), _) => {
                        complain("error", error);
                        outcome = Outcome::Failure;
                    }
                }
                if written.is_ok() {
                    ControlFlow::Continue(())
                } else {
                    ControlFlow::Break(())
                }
            });
            std::mem::replace(&mut written, Ok(()))?;
        }
        out.finish()?;
        if outcome == Outcome::Failure {
            complain(
                "hint",
                "hunkmail reads mboxes, mails, saved commit pages, folders of them, tar files and public-inboxes",
            );
        }
        Ok(outcome)
    }
}
