//! Reads the corpora, and writes the mbox in the forms that the peers need.

use std::fs;
use std::io::{BufWriter, Write};
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::process::Stdio;

use anyhow::{Context, Result, ensure};
use hunkmail_sources::RawMail;

use super::workspace::Workspace;

/// Each mail has its `From ` line.
pub fn read_mbox(mbox: &Path) -> Result<Vec<RawMail>> {
    let mut mails = Vec::new();
    hunkmail_sources::read_file(mbox, 0, &mut |mail| {
        mails.push(mail);
        ControlFlow::Continue(())
    })?;
    Ok(mails.into_iter().collect::<Result<_, _>>()?)
}

/// The unpacked bytes of all mails. One that cannot be read, and so is not indexed, is named and left out.
pub fn count_bytes(sources: &[PathBuf]) -> Result<u64> {
    let mut total = 0;
    let mut count = |mail: Result<RawMail, hunkmail_sources::Error>| {
        match mail {
            Ok(mail) => total += mail.bytes.len() as u64,
            Err(error) => eprintln!("not counted: {error}"),
        }
        ControlFlow::Continue(())
    };
    for source in sources {
        for input in hunkmail_sources::inputs(source) {
            if let Err(error) = input?.read(&mut count) {
                eprintln!("not counted: {error}");
            }
        }
    }
    Ok(total)
}

fn without_postmark(mail: &RawMail) -> &[u8] {
    match mail.bytes.iter().position(|byte| *byte == b'\n') {
        Some(line_end) => &mail.bytes[line_end + 1..],
        None => &[],
    }
}

/// Writes `maildir/`, unless it is there.
pub fn write_maildir(workspace: &Workspace) -> Result<()> {
    let maildir = workspace.path("maildir");
    if maildir.exists() {
        return Ok(());
    }
    // It gets its name when it is whole, so that no later run takes a half.
    let partial = workspace.path("maildir.partial");
    for folder in ["cur", "new", "tmp"] {
        fs::create_dir_all(partial.join(folder))?;
    }
    for (number, mail) in (1..).zip(read_mbox(&workspace.mbox)?) {
        fs::write(
            partial.join(format!("cur/{number}:2,S")),
            without_postmark(&mail),
        )?;
    }
    Ok(fs::rename(partial, maildir)?)
}

/// Stores the mail in a public-inbox's git folder, as a mirror has it before it is indexed.
pub fn write_epoch(workspace: &Workspace, git_folder: &str) -> Result<()> {
    let mut import = workspace.command("git", &["--git-dir", git_folder, "fast-import", "--quiet"]);
    let mut git = import
        .stdin(Stdio::piped())
        .spawn()
        .context("cannot run git")?;
    let mut stream = BufWriter::new(git.stdin.take().context("git has no input")?);
    for mail in read_mbox(&workspace.mbox)? {
        let bytes = without_postmark(&mail);
        writeln!(stream, "commit refs/heads/master")?;
        writeln!(stream, "committer a <a@example.org> 1700000000 +0000")?;
        writeln!(stream, "data 0")?;
        writeln!(stream, "M 100644 inline m")?;
        writeln!(stream, "data {}", bytes.len())?;
        stream.write_all(bytes)?;
        writeln!(stream)?;
    }
    drop(stream.into_inner()?);
    ensure!(git.wait()?.success(), "git fast-import failed");
    Ok(())
}
