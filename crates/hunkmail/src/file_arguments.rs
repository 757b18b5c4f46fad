//! The arguments that name a repository and a file in it, which `cat` and `blame` share.

use anyhow::Result;
use hunkmail_history::repository::{
    Certainty, Choice, FileRequest, Passage, RecoveredFile, Standard, TimelineMemory, recover_file,
};
use hunkmail_query::engine::Records;
use hunkmail_view::label::count;

use crate::outcome::Outcome;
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
pub struct StandardArguments {
    /// Also give what a missing mail or an archive may have changed; it can be wrong
    #[arg(long)]
    guess: bool,
    /// Give nothing unproven, not even from a Subversion list that came through pipermail
    #[arg(long, conflicts_with = "guess")]
    strict: bool,
}

impl StandardArguments {
    pub fn standard(&self) -> Standard {
        if self.strict {
            Standard::Strict
        } else if self.guess {
            Standard::AsMailed
        } else {
            Standard::Usual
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
    #[arg(long)]
    partial: bool,
    #[command(flatten)]
    standard: StandardArguments,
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
            memory: &TimelineMemory::default(),
        };
        let mut file = recover_file(archive, &request)?;
        let standard = self.standard.standard();
        let Some(cause) = file.certainty.shortfall(standard) else {
            return Ok(Some(file));
        };
        if self.partial {
            let hidden = file.keep_lines_that_meet(standard);
            if hidden > 0 {
                let lines = count(hidden, "line");
                messages::hint(format!("--guess adds {lines} that the mail does not prove"));
            }
            return Ok(Some(file));
        }
        let RecoveredFile { path, commit, .. } = &file;
        messages::error(format!("{path} is unknown at {commit}: {cause}"));
        messages::hint(match file.certainty {
            Certainty::Unknown(_) => "--partial shows the lines that the mail reveals",
            _ => "--partial shows the lines that are proven, and --guess all as the mail has them",
        });
        Ok(None)
    }

    /// Says what is wrong with a file that was shown. Unproven text that no flag asked for fails.
    pub fn report(&self, file: &RecoveredFile) -> Outcome {
        let RecoveredFile { path, commit, .. } = file;
        let standard = self.standard.standard();
        if let Some(cause) = file.certainty.shortfall(standard) {
            messages::note(format!("{path} is known only in part at {commit}: {cause}"));
            let is_unproven = |passage: &Passage| matches!(passage, Passage::Line(line) if line.admitted_by > Standard::Strict);
            if file.passages.iter().any(is_unproven) {
                messages::note(
                    "warning: some of these lines are not proven, and may be wrong; --strict leaves them out",
                );
            }
        } else if let Certainty::Unproven(cause) = &file.certainty {
            messages::note(format!(
                "warning: {path} at {commit} is not proven, and may be wrong: {cause}"
            ));
            if standard == Standard::Usual && !self.partial {
                return Outcome::Failure;
            }
        }
        Outcome::Success
    }
}
