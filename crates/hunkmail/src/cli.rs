//! The list of commands. Their flags and examples are in `commands/`.

use anyhow::Result;
use clap::{CommandFactory, Parser, Subcommand};

use crate::commands::{
    blame, cat, check, completions, dig, export, fetch, forget, index, log, man, mark, mcp, parse,
    queue, reindex, retire, search, series, serve, show, stats, status, thread,
};
use crate::context::Context;
use crate::outcome::Outcome;

/// Turns mailing-list archives into searchable code history
#[derive(Parser)]
#[command(
    name = "hunkmail",
    version,
    max_term_width = 110,
    after_help = "\
Examples:
  hunkmail index ~/mail/commits.mbox
  hunkmail search introduced:spin_lock path:drivers/
  hunkmail show r303052

Exit status: 0 for success, 1 for no match, 2 for an error."
)]
pub struct Cli {
    #[command(flatten)]
    pub context: Context,
    #[command(subcommand)]
    pub command: Command,
}

// Only the flags of the command that runs are built.
#[derive(Subcommand)]
#[command(defer = true)]
pub enum Command {
    /// Find commits, patches and mails, newest first, with the lines that match
    Search(search::SearchArguments),
    /// Show one commit, patch or mail, with its links and its diff
    Show(show::ShowArguments),
    /// Find the patch and the review behind a commit, or behind a line of a checkout
    Dig(dig::DigArguments),
    /// List the commits that changed a file or folder, newest first
    Log(log::LogArguments),
    /// Print a file as it was at a commit, put together from the mail
    Cat(cat::CatArguments),
    /// Show each line of a file with the commit that last changed it
    Blame(blame::BlameArguments),
    /// Write a repository's history for `git fast-import`
    Export(export::ExportArguments),
    /// Show a record's discussion as a tree, with the versions of its series
    Thread(thread::ThreadArguments),
    /// Show the versions of a series, and each patch's state and reviews; or export it
    Series(series::SeriesArguments),
    /// List the series that are still open, and who must act on each
    Queue(queue::QueueArguments),
    /// Set a patch's state by hand: applied, rejected, deferred or open
    Mark(mark::MarkArguments),
    /// Count records and changed lines; a commit that was announced twice counts once
    Stats(stats::StatsArguments),
    /// Browse and search the archive in a read-only web site
    Serve(serve::ServeArguments),
    /// Offer the archive to a coding assistant, as read-only tools over the Model Context Protocol
    Mcp(mcp::McpArguments),
    /// Add sources, and index what is new in all sources
    Index(index::IndexArguments),
    /// Mirror a list's web archive under data/ and index it; with no URL, update every mirror
    Fetch(fetch::FetchArguments),
    /// Build a fresh index from all sources, then switch to it; searches go on meanwhile
    Reindex(reindex::ReindexArguments),
    /// Take sources off the list and drop their records; the files stay as they are
    Forget(forget::ForgetArguments),
    /// Take a writer out of the cluster, with the records that only it has sent
    Retire(retire::RetireArguments),
    /// Report the sources, the records of each dialect, and the warnings by kind
    Status(status::StatusArguments),
    /// Verify the index's checksums, and compare it with the sources
    Check(check::CheckArguments),
    /// Print the records in some mail, each once, without an index
    Parse(parse::ParseArguments),
    /// Print a shell's completion script
    Completions(completions::CompletionsArguments),
    /// Write the manual pages
    Man(man::ManArguments),
}

impl Command {
    pub fn run(self, context: &Context) -> Result<Outcome> {
        match self {
            Command::Search(arguments) => arguments.run(context),
            Command::Show(arguments) => arguments.run(context),
            Command::Dig(arguments) => arguments.run(context),
            Command::Log(arguments) => arguments.run(context),
            Command::Cat(arguments) => arguments.run(context),
            Command::Blame(arguments) => arguments.run(context),
            Command::Export(arguments) => arguments.run(context),
            Command::Thread(arguments) => arguments.run(context),
            Command::Series(arguments) => arguments.run(context),
            Command::Queue(arguments) => arguments.run(context),
            Command::Mark(arguments) => arguments.run(context),
            Command::Stats(arguments) => arguments.run(context),
            Command::Serve(arguments) => arguments.run(context),
            Command::Mcp(arguments) => arguments.run(context),
            Command::Index(arguments) => arguments.run(context),
            Command::Fetch(arguments) => arguments.run(context),
            Command::Reindex(arguments) => arguments.run(context),
            Command::Forget(arguments) => arguments.run(context),
            Command::Retire(arguments) => arguments.run(context),
            Command::Status(arguments) => arguments.run(context),
            Command::Check(arguments) => arguments.run(context),
            Command::Parse(arguments) => arguments.run(context),
            Command::Completions(arguments) => arguments.run(Cli::command()),
            Command::Man(arguments) => arguments.run(Cli::command()),
        }
    }
}
