//! `hunkmail index`: adds sources and reads what is new in them, or takes delivery of a mail.

use std::io;
use std::path::{Path, PathBuf};

use anyhow::Result;
use hunkmail_index::{Archive, Error};

use crate::context::Context;
use crate::outcome::Outcome;
use crate::writing::{WriteOptions, survive_file_size_limit};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  hunkmail index commits.mbox.xz ~/Maildir/.patches pipermail/
  hunkmail index
  git log -p | hunkmail index -")]
pub struct Arguments {
    /// An mbox, mail, saved page, folder, tar file or public-inbox; `-` stores standard input
    /// under data/
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    options: WriteOptions,
}

impl Arguments {
    pub fn run(mut self, context: &Context) -> Result<Outcome> {
        let archive = context.archive()?;
        if !self.paths.iter().any(|path| is_standard_input(path)) {
            return self.index(&archive);
        }

        self.paths.retain(|path| !is_standard_input(path));
        let is_delivery = self.paths.is_empty();
        survive_file_size_limit()?;
        self.paths.push(archive.deliver(&mut io::stdin().lock())?);
        if is_delivery {
            self.index_unless_locked(&archive)
        } else {
            self.index(&archive)
        }
    }

    fn index(&self, archive: &Archive) -> Result<Outcome> {
        self.options
            .run(archive, |writer, report| writer.index(&self.paths, report))
    }

    /// A delivery agent must not hang, nor send the mail again, once the mail is safe.
    fn index_unless_locked(mut self, archive: &Archive) -> Result<Outcome> {
        self.options.no_wait = true;
        let indexed = self.index(archive);
        if let Err(error) = &indexed
            && let Some(Error::Locked(_)) = error.downcast_ref()
        {
            self.options.note(format!(
                "{error}; the mail is stored, and the next `hunkmail index` reads it"
            ));
            return Ok(Outcome::Success);
        }
        indexed
    }
}

fn is_standard_input(path: &Path) -> bool {
    path == Path::new("-")
}
