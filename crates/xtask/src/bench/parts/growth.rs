//! How the time of a command grows with what it is about. Each axis has a made-up archive of a size
//! that real projects reach, and one of ten times that, which should take at most ten times as long.

use std::fmt::Write;
use std::fs::{self, File};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use chrono::DateTime;
use fastrand::Rng;

use crate::bench::archive::{Archive, Reuse};
use crate::bench::measure;
use crate::bench::table;
use crate::bench::workspace::Workspace;

const FIRST_SECOND: usize = 1_700_000_000;

struct Axis {
    /// What is counted.
    name: &'static str,
    usual: usize,
    /// Writes so many of them into the folder, and returns the sources.
    write: fn(&Workspace, &Path, usize) -> Result<Vec<PathBuf>>,
    marks_all: bool,
    commands: &'static [&'static str],
}

impl Axis {
    const fn new(
        name: &'static str,
        usual: usize,
        write: fn(&Workspace, &Path, usize) -> Result<Vec<PathBuf>>,
        commands: &'static [&'static str],
    ) -> Axis {
        Axis {
            name,
            usual,
            write,
            marks_all: false,
            commands,
        }
    }
}

const SERIES: &str = "series 1@example.org";
const DIG: &str = "dig 1@example.org";
const WHOLE_QUEUE: &str = "queue --limit 0";

const AXES: &[Axis] = &[
    Axis::new("reviews of one patch", 400, reviews, &[SERIES, "queue"]),
    Axis::new("versions of one patch", 100, versions, &[SERIES, "queue"]),
    Axis::new(
        "alike patches in two versions",
        30,
        alike_patches,
        &["series 1@example.org --diff"],
    ),
    Axis::new("sources", 400, sources, &["status", "index"]),
    Axis::new("open series", 1000, open_series, &["queue", WHOLE_QUEUE]),
    Axis {
        marks_all: true,
        ..Axis::new("marks", 1000, open_series, &[WHOLE_QUEUE, "search is:open"])
    },
    Axis::new(
        "landings",
        1000,
        landings,
        &[DIG, "stats --by reviewer", "stats --by state"],
    ),
    Axis::new(
        "landings with one title",
        200,
        landings_with_one_title,
        &[DIG, "dig main", "stats --by reviewer"],
    ),
    Axis::new(
        "repositories",
        5,
        repositories,
        &["index", "status", DIG, "queue", "cat 1.c"],
    ),
];

pub fn run(workspace: &Workspace) -> Result<()> {
    let columns = ["Axis", "Command", "ms", "At ten times, ms", "Growth"];
    table::heading("Ten times the usual size", &columns);
    for axis in AXES {
        let usual = milliseconds(workspace, axis, axis.usual)?;
        let tenfold = milliseconds(workspace, axis, 10 * axis.usual)?;
        let commands = ["the first `index`".to_string()].into_iter();
        let commands = commands.chain(axis.commands.iter().map(|line| format!("`{line}`")));
        for (command, (usual, tenfold)) in commands.zip(usual.into_iter().zip(tenfold)) {
            let cells = [
                command,
                format!("{usual:.0}"),
                format!("{tenfold:.0}"),
                format!("{:.1}", tenfold / usual),
            ];
            table::row(&format!("{} {}", axis.usual, axis.name), &cells);
        }
    }
    doubling_copies(workspace)?;
    workspace.remove("grown")?;
    workspace.remove("growth")
}

/// Of the indexing, and then of each command.
fn milliseconds(workspace: &Workspace, axis: &Axis, count: usize) -> Result<Vec<f64>> {
    let sources = (axis.write)(workspace, &empty_folder(workspace)?, count)?;
    let archive = Archive::build(workspace, "grown", &sources, Reuse::Never)?;
    let indexing = archive.indexing.context("the indexing was not measured")?;
    if axis.marks_all {
        let hits = measure::output(&mut archive.command(&["search", "-n0", "--format=oneline"]))?;
        let mut marks = String::new();
        for (id, _) in hits.lines().filter_map(|hit| hit.split_once(' ')) {
            writeln!(marks, "{id} open")?;
        }
        fs::write(archive.path("data/marks.txt"), marks)?;
    }
    let mut times = vec![indexing.wall_seconds * 1e3];
    for command in axis.commands {
        let arguments: Vec<&str> = command.split(' ').collect();
        times.push(archive.latency(&arguments)?.milliseconds);
    }
    Ok(times)
}

fn empty_folder(workspace: &Workspace) -> Result<PathBuf> {
    workspace.remove("growth")?;
    let folder = workspace.path("growth");
    fs::create_dir(&folder)?;
    Ok(folder)
}

/// One a minute. Its number is its Message-ID, and 0 is no parent.
fn mail(number: usize, who: &str, subject: &str, parent: usize, body: &str) -> String {
    let date = DateTime::from_timestamp((FIRST_SECOND + 60 * number) as i64, 0).unwrap_or_default();
    let date = date.format("%a, %d %b %Y %H:%M:%S +0000");
    let mut mail = format!(
        "From list@example.org Mon Jun  3 09:00:00 2024\nFrom: {who} <{who}@example.org>\n\
        Date: {date}\nSubject: {subject}\nMessage-ID: <{number}@example.org>\n"
    );
    if parent > 0 {
        mail += &format!("In-Reply-To: <{parent}@example.org>\n");
    }
    format!("{mail}\n{body}\n")
}

fn adding(path: &str, text: &str) -> String {
    let count = text.lines().count();
    let lines = text.trim_end().replace('\n', "\n+");
    format!("Why.\n---\n--- /dev/null\n+++ b/{path}\n@@ -0,0 +1,{count} @@\n+{lines}\n")
}

fn code(number: usize) -> String {
    format!("turn_the_lamp({number});\nsound_the_horn({number});\n")
}

fn own_title(number: usize) -> String {
    format!("Add lamp {number}")
}

/// It adds the file `NUMBER.c`.
fn patch(number: usize, title: &str) -> String {
    let diff = adding(&format!("{number}.c"), &code(number));
    mail(number, "ada", &format!("[PATCH] {title}"), 0, &diff)
}

fn as_mbox(folder: &Path, mails: impl IntoIterator<Item = String>) -> Result<Vec<PathBuf>> {
    let path = folder.join("list.mbox");
    fs::write(&path, String::from_iter(mails))?;
    Ok(vec![path])
}

fn reviews(_: &Workspace, folder: &Path, count: usize) -> Result<Vec<PathBuf>> {
    let mut mails = vec![patch(1, "Turn")];
    for number in 2..2 + count {
        let who = format!("reviewer{number}");
        let review = format!("Reviewed-by: {who} <{who}@example.org>\n");
        mails.push(mail(number, &who, "Re: [PATCH] Turn", 1, &review));
    }
    as_mbox(folder, mails)
}

fn versions(_: &Workspace, folder: &Path, count: usize) -> Result<Vec<PathBuf>> {
    let mut mails = Vec::new();
    for version in 1..=count {
        let diff = adding("lamp.c", &(code(0) + &code(version)));
        let subject = format!("[PATCH v{version}] Turn");
        mails.push(mail(version, "ada", &subject, 0, &diff));
    }
    as_mbox(folder, mails)
}

/// Each adds a table of the same few lines, so every pair looks worth comparing.
fn alike_patches(_: &Workspace, folder: &Path, count: usize) -> Result<Vec<PathBuf>> {
    let mut mails = Vec::new();
    for version in 1..=2 {
        let cover = mails.len() + 1;
        let subject = format!("[PATCH v{version} 0/{count}] Tables");
        mails.push(mail(cover, "ada", &subject, 0, "Why."));
        for part in 1..=count {
            let mut random = Rng::with_seed(part as u64);
            let mut table = format!("/* v{version} */\n");
            for _ in 0..300 {
                writeln!(table, "{:#x},", random.u8(..16))?;
            }
            let subject = format!("[PATCH v{version} {part}/{count}] Add table {part}");
            let diff = adding(&format!("table{part}.h"), &table);
            mails.push(mail(cover + part, "ada", &subject, cover, &diff));
        }
    }
    as_mbox(folder, mails)
}

fn sources(_: &Workspace, folder: &Path, count: usize) -> Result<Vec<PathBuf>> {
    let mut paths = Vec::new();
    for number in 1..=count {
        let path = folder.join(number.to_string());
        fs::write(&path, patch(number, &own_title(number)))?;
        paths.push(path);
    }
    Ok(paths)
}

fn open_series(_: &Workspace, folder: &Path, count: usize) -> Result<Vec<PathBuf>> {
    let patches = (1..=count).map(|number| patch(number, &own_title(number)));
    as_mbox(folder, patches)
}

fn landings(workspace: &Workspace, folder: &Path, count: usize) -> Result<Vec<PathBuf>> {
    landed_patches(workspace, folder, count, count, own_title)
}

fn landings_with_one_title(
    workspace: &Workspace,
    folder: &Path,
    count: usize,
) -> Result<Vec<PathBuf>> {
    landed_patches(workspace, folder, count, count, |_| "Add a lamp".into())
}

fn repositories(workspace: &Workspace, folder: &Path, count: usize) -> Result<Vec<PathBuf>> {
    landed_patches(workspace, folder, 20 * count, 20, own_title)
}

/// A list, and repositories in which each of its patches has landed with one more line.
fn landed_patches(
    workspace: &Workspace,
    folder: &Path,
    count: usize,
    in_each_repository: usize,
    title: fn(usize) -> String,
) -> Result<Vec<PathBuf>> {
    let numbers = Vec::from_iter(1..=count);
    let patches = numbers.iter().map(|&number| patch(number, &title(number)));
    let mut sources = as_mbox(folder, patches)?;
    for numbers in numbers.chunks(in_each_repository) {
        let mut stream = String::new();
        for &number in numbers {
            let seconds = FIRST_SECOND + 60 * number + 3600;
            let (title, code) = (title(number), code(number));
            writeln!(
                stream,
                "commit refs/heads/main\ncommitter ada <ada@example.org> {seconds} +0000\n\
                data <<END\n{title}\n\nReviewed-by: bo <bo@example.org>\nEND\n\
                M 100644 inline {number}.c\ndata <<END\n{code}rest();\nEND"
            )?;
        }
        let repository = folder.join(format!("lamp{}.git", sources.len()));
        let mut init = workspace.command("git", &["init", "--bare", "--initial-branch=main"]);
        measure::output(init.arg(&repository))?;
        let stream_file = folder.join("stream");
        fs::write(&stream_file, stream)?;
        let mut import = workspace.command("git", &["fast-import", "--quiet"]);
        import.env("GIT_DIR", &repository);
        measure::output(import.stdin(File::open(stream_file)?))?;
        sources.push(repository);
    }
    Ok(sources)
}

/// Each commit copies `trunk` into itself, so 40 small mails ask for more paths than any disk holds.
fn doubling_copies(workspace: &Workspace) -> Result<()> {
    let mut mails = Vec::new();
    for revision in 1..=40 {
        let change = match revision - 1 {
            0 => format!(
                "Added: trunk/a.c\n{}\n--- trunk/a.c\n+++ trunk/a.c\n@@ -0,0 +1 @@\n+a\n",
                "=".repeat(67)
            ),
            before => format!("Copied: trunk/c{revision} (from rev {before}, trunk)\n"),
        };
        let notice = format!(
            "Author: ada\nDate: 2024-06-03 09:{revision:02}:00 +0000\nNew Revision: {revision}\n\n\
            Log:\nCopy.\n\n{change}"
        );
        mails.push(mail(revision, "ada", &format!("r{revision}"), 0, &notice));
    }
    let sources = as_mbox(&empty_folder(workspace)?, mails)?;
    let archive = Archive::build(workspace, "grown", &sources, Reuse::Never)?;
    let export = measure::latency(&mut archive.command(&["export"]))?;
    ensure!(export.output.status.code() == Some(2), "it was exported");
    println!(
        "\n`export` refuses 40 copies of `trunk` into itself after {:.0} ms and {} bytes",
        export.milliseconds,
        export.output.stdout.len()
    );
    Ok(())
}
