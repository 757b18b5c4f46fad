//! `hunkmail index`: adds sources and reads what is new in them, or takes delivery of a mail.

use std::io;
use std::path::{Path, PathBuf};

use anyhow::Result;
use hunkmail_archive::{Archive, Error, Incoming, IndexError, IndexEvent};

use crate::arguments::writing::WriteOptions;
use crate::context::Context;
use crate::errors::addresses;
use crate::outcome::Outcome;
use crate::terminal::messages;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  hunkmail index commits.mbox.xz ~/Maildir/.patches pipermail/
  hunkmail index
  git log -p | hunkmail index -")]
pub struct IndexArguments {
    /// An mbox, mail, saved page or log, folder, tar or zip file, or public-inbox; `-` stores standard input
    /// under data/
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    options: WriteOptions,
}

impl IndexArguments {
    pub fn run(mut self, context: &Context) -> Result<Outcome> {
        addresses::refuse_among(&self.paths)?;
        let archive = context.archive()?;
        if !self.paths.iter().any(|path| is_standard_input(path)) {
            return self.index(&archive);
        }

        self.paths.retain(|path| !is_standard_input(path));
        let incoming = Incoming::receive(&archive, &mut io::stdin().lock())?;
        if self.paths.is_empty() {
            return self.deliver(&archive, incoming);
        }
        self.paths.push(incoming.store()?);
        self.index(&archive)
    }

    fn index(&self, archive: &Archive) -> Result<Outcome> {
        self.options
            .run(archive, |writer, report| writer.index(&self.paths, report))
    }

    /// A delivery agent must not hang, and it sends the mail again or bounces it on any failure.
    /// So once the mail is stored, only a fault of that mail itself fails the command.
    fn deliver(mut self, archive: &Archive, incoming: Incoming) -> Result<Outcome> {
        self.options.no_wait = true;
        let writer = match self.options.lock(archive) {
            Ok(writer) => writer,
            Err(error) => {
                incoming.store()?;
                return Ok(self.leave_for_later(&error));
            }
        };
        let mail = incoming.store()?;
        let path = mail.display().to_string();
        let mut outcome = Outcome::Success;
        let indexed = self.options.watch(archive, |listener| {
            writer.index_delivery(&mail, &mut |event| {
                if let IndexEvent::Failed(cause) = &event
                    && cause.to_string().starts_with(&path)
                {
                    outcome = Outcome::Failure;
                }
                listener(event);
            })
        });
        match indexed {
            Ok(_) => Ok(outcome),
            Err(error) => Ok(self.leave_for_later(&error)),
        }
    }

    fn leave_for_later(&self, error: &Error) -> Outcome {
        let text = format!("{error}; the mail is stored, and the next `hunkmail index` reads it");
        match error {
            Error::Index(IndexError::Locked(_)) => self.options.note(text),
            _ => messages::error(text),
        }
        Outcome::Success
    }
}

fn is_standard_input(path: &Path) -> bool {
    path == Path::new("-")
}
