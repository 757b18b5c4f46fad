//! The arguments that name a repository and a file in it, which `cat` and `blame` share.

use anyhow::Result;
use hunkmail_history::repository::{
    Certainty, Choice, FileRequest, RecoveredFile, Standard, recover_file,
};
use hunkmail_query::engine::Records;

use crate::terminal::messages;

#[derive(clap::Args)]
pub struct RepositoryArgument {
    /// Which repository is meant, if there are several; without this flag, they are listed
    #[arg(long, value_name = "NAME")]
    repository: Option<String>,
}

impl RepositoryArgument {
    pub fn choice(&self) -> Choice<'_> {
        Choice {
            repository: self.repository.as_deref(),
            deadline: None,
        }
    }
}

#[derive(clap::Args)]
pub struct StrictArgument {
    /// Count a file as unknown if a missing mail or an archive's mask may have changed it
    #[arg(long)]
    strict: bool,
}

impl StrictArgument {
    pub fn standard(&self) -> Standard {
        if self.strict {
            Standard::Strict
        } else {
            Standard::AsMailed
        }
    }
}

#[derive(clap::Args)]
pub struct FileArguments {
    /// A path, with or without Subversion's trunk/; the end of a path will do if only one file
    /// has it
    path: String,
    /// The commit: an id, r123, project:r123, the start of a hash, or a Message-ID [default: the
    /// latest]
    #[arg(long, value_name = "REF")]
    at: Option<String>,
    /// Of an unknown file, show the lines that hunks reveal, and mark the gaps
    #[arg(long, conflicts_with = "strict")]
    partial: bool,
    #[command(flatten)]
    strict: StrictArgument,
    #[command(flatten)]
    repository: RepositoryArgument,
}

impl FileArguments {
    /// `None` if the flags ask for more than the mail gives. The cause has then been reported.
    pub fn recover(&self, archive: &Records) -> Result<Option<RecoveredFile>> {
        let request = FileRequest {
            path: &self.path,
            at: self.at.as_deref(),
            choice: self.repository.choice(),
        };
        let file = recover_file(archive, &request)?;
        let shortfall = file.certainty.shortfall(self.strict.standard());
        let Some(cause) = shortfall.filter(|_| !self.partial) else {
            return Ok(Some(file));
        };
        let RecoveredFile { path, commit, .. } = &file;
        messages::error(format!("{path} is unknown at {commit}: {cause}"));
        messages::hint(match file.certainty {
            Certainty::Unknown(_) => "--partial shows the lines that the mail reveals",
            _ => "without --strict, it is shown as the mail has it",
        });
        Ok(None)
    }
}

/// Says what is wrong with a file that was shown, if anything is.
pub fn report_certainty(file: &RecoveredFile) {
    let RecoveredFile { path, commit, .. } = file;
    match &file.certainty {
        Certainty::Known => {}
        Certainty::Unproven(cause) => messages::note(format!(
            "warning: {path} at {commit} is as the mail has it, and is not proven: {cause}"
        )),
        Certainty::Unknown(cause) => {
            messages::note(format!("{path} is known only in part at {commit}: {cause}"));
        }
    }
}
