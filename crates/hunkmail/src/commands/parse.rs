//! `hunkmail parse`: prints the records in some mail, and touches no archive.

use std::collections::HashSet;
use std::io;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::ValueEnum;
use hunkmail_parse::{Error, Id, Record, read_path};
use hunkmail_platform::standard_input;
use hunkmail_view::json::{self, RecordJson};

use crate::arguments::format;
use crate::context::Context;
use crate::errors::addresses;
use crate::outcome::Outcome;
use crate::render::diff::LayoutOptions;
use crate::render::record::RecordView;
use crate::terminal::messages;
use crate::terminal::output::Output;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  hunkmail parse saved-mail.eml
  hunkmail parse --format jsonl 2009-March.txt.gz | jq -r .title
  git format-patch -1 --stdout | hunkmail parse -")]
pub struct ParseArguments {
    /// Anything that `index` reads; `-` is standard input
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,
    /// How to print each record
    #[arg(long, default_value = "text", value_parser = format::parser::<ParseFormat>())]
    format: ParseFormat,
    #[command(flatten)]
    layout: LayoutOptions,
}

#[derive(Clone, Copy, ValueEnum)]
enum ParseFormat {
    Text,
    Json,
}

impl ParseArguments {
    pub fn run(self, context: &Context) -> Result<Outcome> {
        addresses::refuse_among(&self.paths)?;
        let out = match self.format {
            ParseFormat::Text => context.pages(),
            ParseFormat::Json => Output::direct(),
        };
        let mut printer = RecordPrinter {
            out,
            format: self.format,
            layout: self.layout,
            printed: HashSet::new(),
            outcome: Outcome::Success,
        };
        for path in &self.paths {
            if path == Path::new("-") {
                printer.print_source(standard_input()?.as_ref())?;
            } else {
                printer.print_source(path)?;
            }
        }
        printer.out.finish()?;

        if printer.outcome == Outcome::Failure {
            messages::hint(
                "hunkmail reads mboxes, mails, saved pages and logs, folders of them, \
                 tar and zip files, and public-inboxes",
            );
        }
        Ok(printer.outcome)
    }
}

struct RecordPrinter {
    out: Output,
    format: ParseFormat,
    layout: LayoutOptions,
    printed: HashSet<Id>,
    outcome: Outcome,
}

impl RecordPrinter {
    /// Mail that cannot be read is reported and passed over. Only a failed write ends the reading.
    fn print_source(&mut self, source: &Path) -> io::Result<()> {
        let mut written = Ok(());
        read_path(source, |read| {
            match read {
                Ok(record) => written = self.print_once(&record),
                Err(error) => self.report(&error, source),
            }
            match written {
                Ok(()) => ControlFlow::Continue(()),
                Err(_) => ControlFlow::Break(()),
            }
        });
        written
    }

    fn print_once(&mut self, record: &Record) -> io::Result<()> {
        if !self.printed.insert(record.id) {
            return Ok(());
        }
        match self.format {
            ParseFormat::Json => json::write_line(&mut self.out, &RecordJson::whole(record)),
            ParseFormat::Text => {
                let view = RecordView {
                    diff: Some(self.layout),
                    ..RecordView::default()
                };
                view.write(&mut self.out, record)?;
                self.out.write("\n")
            }
        }
    }

    fn report(&mut self, error: &Error, source: &Path) {
        let is_part = matches!(error, Error::At { place, .. } if !place.is_empty());
        match error.cause() {
            Error::IndexPage => messages::skipped(error),
            // A folder or a zip may hold other files too, but one that the user named should be mail.
            Error::NotMail(_) if is_part || source.is_dir() => messages::skipped(error),
            _ => {
                messages::error(error);
                self.outcome = Outcome::Failure;
            }
        }
    }
}
