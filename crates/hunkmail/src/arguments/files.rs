//! The arguments that name a repository and a file in it, which `cat` and `blame` share.

use anyhow::Result;
use hunkmail_archive::Index;
use hunkmail_recover::{
    Certainty, FileRequest, RecoveredFile, Strictness, TimelineCache, recover_file,
};
use hunkmail_words::count;

use crate::terminal::messages;

#[derive(clap::Args)]
pub struct RepositoryArgument {
    /// Which repository is meant, if there are several; without this flag, they are listed
    #[arg(long, value_name = "NAME")]
    pub repository: Option<String>,
}

#[derive(clap::Args)]
pub struct StrictnessArguments {
    /// Also give what a missing mail or an archive may have changed, in its likeliest spelling; it
    /// can be wrong
    #[arg(long)]
    guess: bool,
    /// Give only what is proven, which is the default
    #[arg(long, conflicts_with = "guess")]
    strict: bool,
}

impl StrictnessArguments {
    pub fn strictness(&self) -> Strictness {
        if self.guess {
            Strictness::Guess
        } else {
            Strictness::Strict
        }
    }
}

#[derive(clap::Args)]
pub struct FileArguments {
    /// A path, with or without Subversion's trunk/; the end of a path will do if only one file
    /// has it
    path: String,
    /// The commit: an id, r123, project:r123, the start of a hash, a Message-ID, or a tag in an
    /// indexed repository [default: the latest]
    #[arg(long, value_name = "REF")]
    at: Option<String>,
    /// Of an unknown file, show the lines that hunks reveal, and mark the gaps
    #[arg(long)]
    partial: bool,
    #[command(flatten)]
    strictness: StrictnessArguments,
    #[command(flatten)]
    choice: RepositoryArgument,
}

impl FileArguments {
    /// `None` if the flags ask for more than the mail gives. The cause has then been reported.
    pub fn recover(&self, index: &Index, blames: bool) -> Result<Option<RecoveredFile>> {
        let request = FileRequest {
            path: &self.path,
            at: self.at.as_deref(),
            repository: self.choice.repository.as_deref(),
            strictness: self.strictness.strictness(),
            blames,
            git: &index.archive().repositories()?,
            cache: &TimelineCache::default(),
        };
        let file = recover_file(index, &request)?;
        let strictness = self.strictness.strictness();
        let Some(cause) = file.certainty.shortfall(strictness) else {
            return Ok(Some(file));
        };
        if self.partial {
            if file.withheld_lines > 0 {
                let lines = count(file.withheld_lines, "line");
                messages::hint(format!("--guess adds {lines} that the mail does not prove"));
            }
            return Ok(Some(file));
        }
        let RecoveredFile { path, commit, .. } = &file;
        messages::error(format!("{path} is unknown at {commit}: {cause}"));
        messages::hint(match file.certainty {
            Certainty::Unknown(_) => "--partial shows the lines that the mail reveals",
            _ => "--partial shows the lines that are proven, and --guess gives the likeliest text",
        });
        Ok(None)
    }

    /// Says what is wrong with a file that was shown.
    pub fn report(&self, file: &RecoveredFile) {
        let RecoveredFile { path, commit, .. } = file;
        if let Some(cause) = file.certainty.shortfall(self.strictness.strictness()) {
            messages::note(format!("{path} is known only in part at {commit}: {cause}"));
            if file.has_unproven_lines() {
                messages::note("warning: some of these lines are not proven, and may be wrong");
            }
        } else if let Certainty::Unproven(cause) = &file.certainty {
            messages::note(format!(
                "warning: {path} at {commit} is not proven, and may be wrong: {cause}"
            ));
        }
    }
}
