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
        let arguments: Vec<&str> = command.split(' ').collect();
        let latency = archive.latency(&arguments)?;
        let time = format!("{:.1}", latency.milliseconds);
        let lines = latency.printed().lines().count();
        table::row(&format!("`{command}`"), &[time, lines.to_string()]);
    }
    Ok(())
}
