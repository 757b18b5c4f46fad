//! How each peer is set up, indexed and asked.

use std::fs;
use std::io::{BufWriter, Write};
use std::ops::ControlFlow;
use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};

use crate::bench::Bench;
use crate::bench::measure::{self, Cost, output};
use crate::bench::questions::Question;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Peer {
    PublicInbox,
    Notmuch,
    Mu,
    Mairix,
    Ripgrep,
}

/// Hands over each mail with its `From ` line.
pub fn each_mail(mbox: &Path, mut each: impl FnMut(&[u8]) -> Result<()>) -> Result<()> {
    let mut outcome = Ok(());
    hunkmail_sources::read_file(mbox, 0, &mut |mail| {
        outcome = mail.map_err(Into::into).and_then(|mail| each(&mail.bytes));
        if outcome.is_ok() {
            ControlFlow::Continue(())
        } else {
            ControlFlow::Break(())
        }
    })?;
    outcome
}

fn without_postmark(mail: &[u8]) -> &[u8] {
    mail.splitn(2, |byte| *byte == b'\n')
        .nth(1)
        .unwrap_or_default()
}

fn write_maildir(bench: &Bench) -> Result<()> {
    if bench.path("maildir").exists() {
        return Ok(());
    }
    ["cur", "new", "tmp"]
        .iter()
        .try_for_each(|name| fs::create_dir_all(bench.path("maildir").join(name)))?;
    let mut number = 0;
    each_mail(&bench.mbox, |mail| {
        number += 1;
        Ok(fs::write(
            bench.path(&format!("maildir/cur/{number}:2,S")),
            without_postmark(mail),
        )?)
    })
}

/// Stores the mail as a mirror has it before it is indexed.
fn write_inbox(bench: &Bench) -> Result<()> {
    let init = [
        "-V2",
        "-L",
        "full",
        "list",
        "inbox",
        "http://example.invalid/list",
        "list@example.org",
    ];
    output(&mut bench.command("public-inbox-init", &init))?;
    let mut git = bench
        .command(
            "git",
            &["--git-dir=inbox/git/0.git", "fast-import", "--quiet"],
        )
        .stdin(Stdio::piped())
        .spawn()?;
    let mut stream = BufWriter::new(git.stdin.take().context("git has no input")?);
    each_mail(&bench.mbox, |mail| {
        let mail = without_postmark(mail);
        write!(
            stream,
            "commit refs/heads/master\ncommitter a <a@example.org> 1700000000 +0000\ndata 0\n"
        )?;
        write!(stream, "M 100644 inline m\ndata {}\n", mail.len())?;
        Ok(stream.write_all(&[mail, b"\n"].concat())?)
    })?;
    drop(stream.into_inner()?);
    ensure!(git.wait()?.success(), "git fast-import failed");
    Ok(())
}

impl Peer {
    pub fn name(self) -> &'static str {
        ["public-inbox, lei", "notmuch", "mu", "mairix", "ripgrep"][self as usize]
    }

    /// The cost of indexing, and the size of the index without the mail.
    pub fn index(self, bench: &Bench) -> Result<Option<(Cost, u64)>> {
        let maildir = bench.path("maildir").display().to_string();
        let (command, files): (_, &[&str]) = match self {
            Peer::Ripgrep => return Ok(None),
            Peer::PublicInbox => {
                write_inbox(bench)?;
                (
                    bench.command("public-inbox-index", &["-L", "full", "inbox"]),
                    &["inbox/xap15", "inbox/msgmap.sqlite3"],
                )
            }
            Peer::Notmuch => {
                write_maildir(bench)?;
                fs::create_dir(bench.path("notmuch"))?;
                let settings = format!(
                    "[database]\npath={}\nmail_root={maildir}\n",
                    bench.path("notmuch").display()
                );
                fs::write(bench.path(".notmuch-config"), settings)?;
                (bench.command("notmuch", &["new"]), &["notmuch"])
            }
            Peer::Mu => {
                write_maildir(bench)?;
                output(&mut bench.command("mu", &["init", "--maildir", &maildir]))?;
                (
                    bench.command("mu", &["index", "--quiet"]),
                    &[".cache/mu/xapian"],
                )
            }
            Peer::Mairix => {
                write_maildir(bench)?;
                let home = bench.scratch.path().display();
                fs::write(
                    bench.path(".mairixrc"),
                    format!(
                        "base={home}\nmaildir=maildir\nmfolder=found\ndatabase={home}/mairix\n"
                    ),
                )?;
                (bench.command("mairix", &[]), &["mairix"])
            }
        };
        let cost = measure::cost(&command)?;
        Ok(Some((
            cost,
            files
                .iter()
                .map(|name| measure::size(&bench.path(name)))
                .sum::<Result<_>>()?,
        )))
    }

    /// Prints one line for each hit. mairix and ripgrep cannot stop at the newest.
    pub fn search(self, bench: &Bench, question: &Question, mbox: &str) -> Command {
        let query = question.for_peer(self);
        let limit = if question.is_exhaustive {
            "--limit=1000000"
        } else {
            "--limit=20"
        };
        let words: Vec<_> = query.split(' ').collect();
        match self {
            Peer::PublicInbox => {
                let options = [
                    "q",
                    "--no-remote",
                    "--only",
                    "./inbox",
                    "--no-save",
                    "-f",
                    "jsonl",
                    limit,
                ];
                // lei takes an argument with a space in it for a phrase.
                let terms = if query.contains('"') {
                    vec![query.replace('"', "")]
                } else {
                    words.iter().map(|word| word.to_string()).collect()
                };
                let mut command = bench.command("lei", &options);
                command.args(terms);
                command
            }
            Peer::Notmuch if question.is_exhaustive => {
                bench.command("notmuch", &["search", "--output=messages", query])
            }
            Peer::Notmuch => bench.command("notmuch", &["search", limit, query]),
            Peer::Mu => bench.command(
                "mu",
                &[
                    "find",
                    "-s",
                    "date",
                    "-z",
                    &limit.replace("limit", "maxnum"),
                    query,
                ],
            ),
            Peer::Mairix => bench.command("mairix", &[&["--raw-output"], &words[..]].concat()),
            Peer::Ripgrep => bench.command("rg", &["--text", "-e", query, mbox]),
        }
    }

    pub fn stop(self, bench: &Bench) -> Result<()> {
        if self == Peer::PublicInbox {
            output(&mut bench.command("lei", &["daemon-kill"])).map(drop)
        } else {
            Ok(())
        }
    }
}
