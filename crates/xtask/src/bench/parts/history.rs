//! Links, threads, logs and statistics, which no peer has.

use anyhow::Result;

use crate::bench::archive::Archive;
use crate::bench::questions::Subjects;
use crate::bench::table;

pub fn run(archive: &Archive, subjects: &Subjects) -> Result<()> {
    let Subjects {
        path,
        fixed,
        reverted,
        ..
    } = subjects;
    let (folder, _file) = path.rsplit_once('/').unwrap_or_default();
    table::heading("History", &["Command", "Wall, ms", "Lines printed"]);
    for command in [
        format!("search kind:commit fixes:{fixed} --format oneline"),
        format!("search kind:commit reverts:{reverted} --format oneline"),
        format!("stats kind:commit path:{folder}/ --by author"),
        format!("show {fixed}"),
        format!("show {fixed} --color always"),
        format!("show {fixed} --format patch"),
        format!("thread {fixed}"),
        format!("log {path} --follow --format oneline"),
    ] {
        archive.time(&command)?;
    }
    Ok(())
}
