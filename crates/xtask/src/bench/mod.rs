//! The benchmark: hunkmail beside its peers, and on a small and a large archive, in one run.
//! It prints Markdown tables.

mod archive;
mod mails;
mod measure;
mod memory;
mod parts;
mod peers;
mod questions;
mod server;
mod table;
mod web_archive;
mod workspace;

use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result, ensure};

use archive::{Archive, Reuse};
use parts::repository::Project;
use peers::Peer;
use questions::Subjects;
use workspace::Workspace;

#[derive(clap::Args)]
pub struct Arguments {
    /// An uncompressed mbox
    mbox: PathBuf,
    /// The tables to make
    #[arg(
        long,
        value_delimiter = ',',
        default_value = "peers,history,comments,recovery,stress,growth,site,mcp,fetch"
    )]
    parts: Vec<Part>,
    /// The peers to run; with no value, none. kernel-lore-mcp must be installed for `python3`
    #[arg(long, value_delimiter = ',', num_args = 0.., default_value = "public-inbox,notmuch,mu,mairix,ripgrep")]
    peers: Vec<Peer>,
    /// The git folders of public-inboxes that make the large archive of `scale` and `cluster`
    #[arg(long, num_args = 1.., value_name = "DIR")]
    inboxes: Vec<PathBuf>,
    /// An archive of those inboxes that is already built. `scale` runs `index` in it, and `site` and `mcp` only read it
    #[arg(long, value_name = "DIR")]
    large_archive: Option<PathBuf>,
    /// Where `cluster` puts the large archive: http://HOST:9200/NAME, with a name that is not in use
    #[arg(long, value_name = "ADDRESS")]
    cluster: Option<String>,
    /// The git folder of a project, for `repository`
    #[arg(long, value_name = "DIR", requires = "list")]
    repository: Option<PathBuf>,
    /// That project's patch list, as anything that `index` reads
    #[arg(long, value_name = "PATH", requires = "repository")]
    list: Option<PathBuf>,
    /// Keep all indexes in this folder. A later run reuses each that a peer finished
    #[arg(long, value_name = "DIR")]
    work: Option<PathBuf>,
    /// Reuse hunkmail's finished archives in that folder too
    #[arg(long, requires = "work")]
    reuse_archives: bool,
    /// The program to measure [default: a release build of this checkout]
    #[arg(long)]
    hunkmail: Option<PathBuf>,
    #[command(flatten)]
    subjects: Subjects,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Part {
    /// Indexing, updating and searching, beside the peers
    Peers,
    /// Links, threads, logs and statistics
    History,
    /// The comments of threads with 1,000 and 10,000 replies
    Comments,
    /// Export, cat and blame, on made-up Subversion lists
    Recovery,
    /// The project of --repository and --list, beside git; with `scale`, in the large archive too
    Repository,
    /// The mbox beside the much larger archive of --inboxes
    Scale,
    /// Huge mails, many files, many updates, and the table of `shapes`
    Stress,
    /// Each command on one mail of each extreme shape
    Shapes,
    /// Commands at ten times the usual number of reviews, versions, sources, landings, marks and more
    Growth,
    /// Each kind of page, and 32 web clients: during a reindex, and beside costly requests
    Site,
    /// A search as a tool call of `hunkmail mcp`, beside the same one in the terminal
    Mcp,
    /// Requests and memory of `fetch`, against a made-up archive
    Fetch,
    /// The archive of --inboxes in OpenSearch, beside its embedded index
    Cluster,
}

pub fn run(arguments: Arguments) -> Result<()> {
    let Arguments {
        parts,
        peers,
        subjects,
        ..
    } = &arguments;
    let mbox = absolute(&arguments.mbox)?;
    let inboxes: Vec<PathBuf> = arguments
        .inboxes
        .iter()
        .map(absolute)
        .collect::<Result<_>>()?;
    let needs_inboxes = parts.contains(&Part::Scale) || parts.contains(&Part::Cluster);
    ensure!(
        needs_inboxes != inboxes.is_empty(),
        "--inboxes goes with --parts scale or cluster"
    );
    ensure!(
        parts.contains(&Part::Cluster) == arguments.cluster.is_some(),
        "--parts cluster and --cluster go together"
    );
    let project = match (&arguments.repository, &arguments.list) {
        (Some(repository), Some(list)) => Some(Project {
            repository: absolute(repository)?,
            list: absolute(list)?,
        }),
        _ => None,
    };
    let hunkmail = match &arguments.hunkmail {
        Some(program) => absolute(program)?,
        None => build()?,
    };
    let reuse = if arguments.reuse_archives {
        Reuse::IfFinished
    } else {
        Reuse::Never
    };

    let workspace = Workspace::open(arguments.work.as_deref(), hunkmail, mbox.clone())?;
    let small = Archive::build(&workspace, "small", &[mbox], reuse)?;
    for part in parts {
        match part {
            Part::Peers => parts::peers::run(&workspace, &small, peers, subjects)?,
            Part::History => {
                parts::history::run(&small, subjects)?;
                parts::review::run(&small, "Patch review")?;
            }
            Part::Comments => parts::comments::run(&workspace)?,
            Part::Recovery => parts::recovery::run(&workspace)?,
            Part::Repository => {
                let project = project
                    .as_ref()
                    .context("--parts repository needs --repository")?;
                parts::repository::run(&workspace, project, subjects)?;
            }
            Part::Stress => {
                parts::stress::run(&workspace, subjects)?;
                parts::review::knots(&workspace)?;
                parts::shapes::run(&workspace)?;
            }
            Part::Shapes => parts::shapes::run(&workspace)?,
            Part::Growth => parts::growth::run(&workspace)?,
            Part::Site => {
                parts::site::during_reindex(&small, subjects)?;
                match &arguments.large_archive {
                    Some(folder) => {
                        let large = Archive::adopt(&workspace, absolute(folder)?, &inboxes);
                        parts::site::run(&large, "the large archive", subjects)?;
                    }
                    None => parts::site::run(&small, "the mbox", subjects)?,
                }
            }
            Part::Mcp => {
                parts::mcp::run(&small, "the mbox", subjects)?;
                if let Some(folder) = &arguments.large_archive {
                    let large = Archive::adopt(&workspace, absolute(folder)?, &inboxes);
                    parts::mcp::run(&large, "the large archive", subjects)?;
                }
            }
            Part::Fetch => parts::fetch::run(&workspace)?,
            Part::Cluster => {
                let address = arguments.cluster.as_deref().unwrap_or_default();
                let large = Archive::build(&workspace, "large", &inboxes, reuse)?;
                parts::cluster::run(&workspace, &large, address, subjects)?;
            }
            Part::Scale => {
                let large = match &arguments.large_archive {
                    Some(folder) => Archive::adopt(&workspace, absolute(folder)?, &inboxes),
                    None => Archive::build(&workspace, "large", &inboxes, reuse)?,
                };
                parts::scale::run(&small, &large, subjects)?;
                parts::review::run(&large, "Patch review in the large archive")?;
                if parts.contains(&Part::Site) && arguments.large_archive.is_none() {
                    parts::site::run(&large, "the large archive", subjects)?;
                }
                if let Some(project) = &project {
                    parts::repository::run_in_large(&large, project)?;
                }
                if parts.contains(&Part::Recovery) {
                    parts::recovery::run_in_large(&workspace, &large)?;
                }
            }
        }
    }
    Ok(())
}

/// Commands run in the workspace, where a relative path would mean something else.
fn absolute(path: impl Into<PathBuf>) -> Result<PathBuf> {
    let path = path.into();
    path.canonicalize()
        .with_context(|| format!("cannot find {}", path.display()))
}

fn build() -> Result<PathBuf> {
    let mut cargo = Command::new(env!("CARGO"));
    let status = cargo
        .args(["build", "--release", "-p", "hunkmail"])
        .status()?;
    ensure!(status.success(), "the build failed");
    absolute(std::env::current_exe()?.with_file_name("../release/hunkmail"))
}
