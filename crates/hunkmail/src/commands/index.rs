//! `hunkmail index`: adds sources and reads what is new in them, or takes delivery of a mail.

use std::io;
use std::path::{Path, PathBuf};

use anyhow::Result;
use hunkmail_archive::{
    Archive, Error, FirstDay, Incoming, IndexError, IndexEvent, RepositorySettings,
};
use hunkmail_platform::real_path;
use hunkmail_sources::{GitInput, GitRepository};

use crate::arguments::writing::WriteOptions;
use crate::context::Context;
use crate::errors::addresses;
use crate::outcome::Outcome;
use crate::terminal::messages;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  hunkmail index commits.mbox.xz ~/Maildir/.patches pipermail/
  hunkmail index ~/src/ltp/.git
  hunkmail index linux.git --branch master --branch 'stable/*' --since 2023
  hunkmail index
  git log -p | hunkmail index -")]
pub struct IndexArguments {
    /// An mbox, mail, saved page or log, folder, tar or zip file, public-inbox, bare repository or .git
    /// folder; `-` stores standard input under data/
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Read this branch of the repository in place of its main one, in later runs too; it may be a
    /// glob, and may be given several times
    #[arg(long = "branch", value_name = "NAME", requires = "paths")]
    branches: Vec<String>,
    /// Leave out the repository's commits before this year, month or day, in later runs too; `all`
    /// undoes that
    #[arg(long, value_name = "DATE", requires = "paths")]
    since: Option<FirstDay>,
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
        let chosen = RepositorySettings {
            branches: self.branches.clone(),
            since: self.since,
        };
        let outcome = self.options.run(archive, |writer, report| {
            if chosen != RepositorySettings::default() {
                writer.choose_commits(&self.paths, &chosen)?;
            }
            writer.index(&self.paths, report)
        })?;
        self.explain_work_trees(archive)?;
        Ok(outcome)
    }

    /// Whoever names a work tree most likely wants its commits, and gets only its files.
    fn explain_work_trees(&self, archive: &Archive) -> Result<()> {
        for path in &self.paths {
            let git = path.join(".git");
            let is_listed =
                |listed: &GitRepository| real_path(&git).is_ok_and(|git| git == listed.path());
            if let Ok(Some(GitInput::Repository(_))) = GitInput::open(&git)
                && !archive.repositories()?.iter().any(is_listed)
            {
                let (path, git) = (path.display(), git.display());
                self.options.note(format!(
                    "{path} is a git work tree, and only its files were read; \
                     `hunkmail index {git}` adds its commits, and `hunkmail forget {path}` drops the files"
                ));
            }
        }
        Ok(())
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
