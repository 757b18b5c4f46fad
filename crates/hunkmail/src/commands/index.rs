use std::path::{Path, PathBuf};

use anyhow::Result;
use hunkmail_index::Error;

use crate::Outcome;
use crate::context::Context;
use crate::progress::{WriteOptions, survive_file_size_limit};
use crate::terminal::note;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  hunkmail index commits.mbox.xz ~/Maildir/.patches pipermail/
  hunkmail index
  git log -p | hunkmail index -")]
pub struct Arguments {
    /// An mbox, mail, saved page, folder, tar file or public-inbox; `-` stores standard input under data/
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    options: WriteOptions,
}

impl Arguments {
    pub fn run(mut self, context: &Context) -> Result<Outcome> {
        let archive = context.archive()?;
        let from_input = self
            .paths
            .extract_if(.., |path| path == Path::new("-"))
            .count()
            > 0;
        let is_delivery = from_input && self.paths.is_empty();
        if from_input {
            survive_file_size_limit()?;
            self.paths
                .push(archive.deliver(&mut std::io::stdin().lock())?);
        }
        // A delivery agent must not hang, nor send the mail again, once the mail is safe.
        let options = if is_delivery {
            self.options.without_waiting()
        } else {
            self.options
        };
        match options.run(&archive, |writer, report| writer.index(&self.paths, report)) {
            Err(error) if is_delivery && matches!(error.downcast_ref(), Some(Error::Locked(_))) => {
                if !options.quiet {
                    note(format_args!(
                        "{error}; the mail is stored, and the next `hunkmail index` reads it"
                    ));
                }
                Ok(Outcome::Success)
            }
            outcome => outcome,
        }
    }
}
