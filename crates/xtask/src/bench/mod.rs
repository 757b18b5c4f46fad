//! The benchmark: hunkmail beside its peers, on one mbox, in one run. It prints Markdown tables.

mod enlarge;
mod measure;
mod parts;
mod questions;
mod tools;

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

use parts::Part;
use questions::Subjects;
use tools::Peer;

/// Measures hunkmail beside its peers
#[derive(clap::Args)]
pub struct Arguments {
    /// An uncompressed mbox
    mbox: PathBuf,
    /// The peers to run; with no value, none
    #[arg(long, value_delimiter = ',', num_args = 0.., default_value = "public-inbox,notmuch,mu,mairix,ripgrep")]
    peers: Vec<Peer>,
    /// The tables to make
    #[arg(
        long,
        value_delimiter = ',',
        default_value = "peers,history,scale,stress,site"
    )]
    parts: Vec<Part>,
    /// The program to measure [default: a release build of this checkout]
    #[arg(long)]
    hunkmail: Option<PathBuf>,
    #[command(flatten)]
    subjects: Subjects,
}

/// What the parts share.
pub struct Bench {
    mbox: PathBuf,
    hunkmail: PathBuf,
    peers: Vec<Peer>,
    subjects: Subjects,
    scratch: tempfile::TempDir,
}

impl Bench {
    fn path(&self, name: &str) -> PathBuf {
        self.scratch.path().join(name)
    }

    /// A command that runs in the scratch folder, and keeps its settings there.
    fn command(&self, program: impl AsRef<Path>, arguments: &[&str]) -> Command {
        let mut command = Command::new(program.as_ref());
        command
            .env_clear()
            .env("PATH", std::env::var_os("PATH").unwrap_or_default())
            .env("LANG", "C.UTF-8");
        command
            .env("HOME", self.scratch.path())
            .env("XDG_RUNTIME_DIR", self.scratch.path());
        command.current_dir(self.scratch.path()).args(arguments);
        command
    }

    fn hunkmail(&self, archive: &str, arguments: &[&str]) -> Command {
        self.command(&self.hunkmail, &[&["-C", archive], arguments].concat())
    }

    /// Indexes `source` into a fresh archive.
    fn index(&self, archive: &str, source: &str) -> Result<measure::Cost> {
        let _ = std::fs::remove_dir_all(self.path(archive));
        measure::cost(&self.hunkmail(archive, &["index", source]))
    }
}

fn build() -> Result<PathBuf> {
    let status = Command::new(env!("CARGO"))
        .args(["build", "--release", "-p", "hunkmail"])
        .status()?;
    ensure!(status.success(), "the build failed");
    Ok(std::env::current_exe()?.with_file_name("../release/hunkmail"))
}

pub fn run(arguments: Arguments) -> Result<()> {
    let Arguments {
        mbox,
        peers,
        parts,
        hunkmail,
        subjects,
    } = arguments;
    let mbox = mbox
        .canonicalize()
        .with_context(|| mbox.display().to_string())?;
    let hunkmail = hunkmail.map_or_else(build, Ok)?.canonicalize()?;
    let bench = Bench {
        mbox,
        hunkmail,
        peers,
        subjects,
        scratch: tempfile::tempdir()?,
    };
    std::fs::copy(&bench.mbox, bench.path("mbox"))?;
    bench.index("archive", "mbox")?;
    parts.iter().try_for_each(|part| part.run(&bench))
}
