//! How each peer is set up, indexed and asked.

use std::fs;
use std::process::Command;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::mails;
use super::measure::{self, Cost};
use super::questions::{Extent, Question};
use super::workspace::Workspace;

/// kernel-lore-mcp has no command that searches. This makes the call that its server's tool makes.
const KERNEL_LORE_SEARCH: &str = "
import sys
from kernel_lore_mcp import _core
for hit in _core.Reader('kernel-lore').router_search(sys.argv[1], int(sys.argv[2]))['hits']:
    print(hit['message_id'])
";

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Peer {
    PublicInbox,
    Notmuch,
    Mu,
    Mairix,
    Ripgrep,
    KernelLoreMcp,
}

#[derive(Deserialize, Serialize)]
pub struct Indexed {
    pub cost: Cost,
    /// The size of the index without the mail.
    pub bytes: u64,
    pub is_reused: bool,
}

impl Peer {
    pub fn name(self) -> &'static str {
        match self {
            Peer::PublicInbox => "public-inbox, lei",
            Peer::Notmuch => "notmuch",
            Peer::Mu => "mu",
            Peer::Mairix => "mairix",
            Peer::Ripgrep => "ripgrep",
            Peer::KernelLoreMcp => "kernel-lore-mcp",
        }
    }

    /// Takes an index that an earlier run finished, or else builds one. ripgrep has none.
    pub fn index(self, workspace: &Workspace) -> Result<Option<Indexed>> {
        let indexed = match self {
            Peer::PublicInbox => reuse_or_build(workspace, "inbox", index_public_inbox)?,
            Peer::Notmuch => reuse_or_build(workspace, "notmuch", index_notmuch)?,
            Peer::Mu => reuse_or_build(workspace, "mu", index_mu)?,
            Peer::Mairix => reuse_or_build(workspace, "mairix", index_mairix)?,
            Peer::Ripgrep => return Ok(None),
            Peer::KernelLoreMcp => reuse_or_build(workspace, "kernel-lore", index_kernel_lore)?,
        };
        Ok(Some(indexed))
    }

    /// It prints one line for each hit. mairix and ripgrep cannot stop at the newest.
    pub fn search(self, workspace: &Workspace, question: &Question) -> Command {
        let limit = match question.extent {
            Extent::Newest20 => "20",
            Extent::All => "1000000",
        };
        match self {
            Peer::PublicInbox => {
                let mut lei = workspace.command("lei", &["q", "--no-remote", "--only", "./inbox"]);
                lei.args(["--no-save", "-f", "jsonl", "--limit", limit])
                    .args(&question.lei);
                lei
            }
            Peer::Notmuch => {
                let option = match question.extent {
                    Extent::Newest20 => "--limit=20",
                    Extent::All => "--output=messages",
                };
                workspace.command("notmuch", &["search", option, &question.notmuch])
            }
            Peer::Mu => {
                let mut mu =
                    workspace.command("mu", &["find", "-s", "date", "-z", "--maxnum", limit]);
                mu.arg("--muhome")
                    .arg(workspace.path("mu"))
                    .arg(&question.mu);
                mu
            }
            Peer::Mairix => {
                let mut mairix = workspace.command("mairix", &["--raw-output"]);
                mairix.args(question.mairix.split(' '));
                mairix
            }
            Peer::Ripgrep => {
                let mut ripgrep = workspace.command("rg", &["--text", "-e", &question.ripgrep]);
                ripgrep.arg(&workspace.mbox);
                ripgrep
            }
            Peer::KernelLoreMcp => {
                let arguments = ["-c", KERNEL_LORE_SEARCH, &question.kernel_lore, limit];
                workspace.command("python3", &arguments)
            }
        }
    }

    /// Ends what its searches left running.
    pub fn stop(self, workspace: &Workspace) -> Result<()> {
        if self == Peer::PublicInbox {
            measure::output(&mut workspace.command("lei", &["daemon-kill"]))?;
        }
        Ok(())
    }
}

/// `name` is the file or folder that `build` makes.
fn reuse_or_build(
    workspace: &Workspace,
    name: &str,
    build: fn(&Workspace) -> Result<Indexed>,
) -> Result<Indexed> {
    if workspace.path(name).exists()
        && let Some(earlier) = workspace.recall(name)?
    {
        return Ok(Indexed {
            is_reused: true,
            ..earlier
        });
    }
    workspace.remove(name)?;
    let indexed = build(workspace)?;
    workspace.note(name, &indexed)?;
    Ok(indexed)
}

fn measure_indexer(
    workspace: &Workspace,
    indexer: &Command,
    index_files: &[&str],
) -> Result<Indexed> {
    let cost = measure::cost(indexer)?;
    let mut bytes = 0;
    for name in index_files {
        bytes += measure::size(&workspace.path(name))?;
    }
    Ok(Indexed {
        cost,
        bytes,
        is_reused: false,
    })
}

fn index_public_inbox(workspace: &Workspace) -> Result<Indexed> {
    workspace.remove(".public-inbox")?;
    let mut init = workspace.command("public-inbox-init", &["-V2", "-L", "full", "list", "inbox"]);
    measure::output(init.args(["http://example.invalid/list", "list@example.org"]))?;
    mails::write_epoch(workspace, "inbox/git/0.git")?;
    let indexer = workspace.command("public-inbox-index", &["-L", "full", "inbox"]);
    measure_indexer(
        workspace,
        &indexer,
        &["inbox/xap15", "inbox/msgmap.sqlite3"],
    )
}

fn index_notmuch(workspace: &Workspace) -> Result<Indexed> {
    mails::write_maildir(workspace)?;
    fs::create_dir(workspace.path("notmuch"))?;
    let home = workspace.folder.display();
    let settings = format!("[database]\npath={home}/notmuch\nmail_root={home}/maildir\n");
    fs::write(workspace.path(".notmuch-config"), settings)?;
    measure_indexer(
        workspace,
        &workspace.command("notmuch", &["new"]),
        &["notmuch"],
    )
}

fn index_mu(workspace: &Workspace) -> Result<Indexed> {
    mails::write_maildir(workspace)?;
    let home = workspace.folder.display();
    let own_folder = format!("--muhome={home}/mu");
    let maildir = format!("--maildir={home}/maildir");
    measure::output(&mut workspace.command("mu", &["init", &own_folder, &maildir]))?;
    let indexer = workspace.command("mu", &["index", &own_folder, "--quiet"]);
    measure_indexer(workspace, &indexer, &["mu/xapian"])
}

fn index_kernel_lore(workspace: &Workspace) -> Result<Indexed> {
    const EPOCH: &str = "lore/list/git/0.git";
    workspace.remove("lore")?;
    let init = ["init", "--bare", "--initial-branch=master", EPOCH];
    measure::output(&mut workspace.command("git", &init))?;
    mails::write_epoch(workspace, EPOCH)?;
    let mut indexer = workspace.command("kernel-lore-ingest", &["--with-bm25"]);
    indexer.args(["--data-dir", "kernel-lore", "--lore-mirror", "lore"]);
    // Like hunkmail's, its folder has a compressed copy of the mail.
    measure_indexer(workspace, &indexer, &["kernel-lore"])
}

fn index_mairix(workspace: &Workspace) -> Result<Indexed> {
    mails::write_maildir(workspace)?;
    let home = workspace.folder.display();
    let settings = format!("base={home}\nmaildir=maildir\nmfolder=found\ndatabase={home}/mairix\n");
    fs::write(workspace.path(".mairixrc"), settings)?;
    measure_indexer(workspace, &workspace.command("mairix", &[]), &["mairix"])
}
