//! The arguments that name a repository and a file in it, which `cat` and `blame` share.

use std::convert::Infallible;

use hunkmail_answers::file::WantedFile;
use hunkmail_platform::with_slashes;
use hunkmail_recover::Strictness;

/// A shell of Windows completes `src/lamp.c` to `.\src\lamp.c`.
pub fn path_in_repository(typed: &str) -> Result<String, Infallible> {
    Ok(with_slashes(typed.into()).to_string_lossy().into())
}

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
    #[arg(value_parser = path_in_repository)]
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
    pub fn wanted(&self, blames: bool) -> WantedFile<'_> {
        WantedFile {
            path: &self.path,
            at: self.at.as_deref(),
            repository: self.choice.repository.as_deref(),
            strictness: self.strictness.strictness(),
            blames,
            partial: self.partial,
        }
    }
}
