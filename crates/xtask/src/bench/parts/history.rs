use anyhow::Result;

use crate::bench::Bench;
use crate::bench::measure::{latency, table};
use crate::bench::questions::Subjects;

pub fn run(bench: &Bench) -> Result<()> {
    let Subjects {
        path,
        fixed,
        reverted,
        ..
    } = &bench.subjects;
    let folder = path.rsplit_once('/').map_or("", |(folder, _)| folder);
    table("History", "Command | Wall, ms | Lines printed");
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
        let (time, printed) =
            latency(&mut bench.hunkmail("archive", &command.split(' ').collect::<Vec<_>>()))?;
        println!("| `{command}` | {time:.1} | {} |", printed.lines().count());
    }
    Ok(())
}
