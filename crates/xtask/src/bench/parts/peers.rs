//! Indexing, searching and updating, beside the peers.

use std::fs::{self, File};
use std::io::Write;

use anyhow::{Context, Result, ensure};

use crate::bench::archive::{Archive, Reuse};
use crate::bench::mails;
use crate::bench::measure::{self, Cost, Latency};
use crate::bench::peers::{Indexed, Peer};
use crate::bench::questions::Subjects;
use crate::bench::table::{self, megabytes};
use crate::bench::workspace::Workspace;

const APPENDED_MAILS: usize = 10;

pub fn run(
    workspace: &Workspace,
    archive: &Archive,
    peers: &[Peer],
    subjects: &Subjects,
) -> Result<()> {
    indexing(workspace, archive, peers)?;
    let searched = searching(workspace, archive, peers, subjects);
    for peer in peers {
        peer.stop(workspace)?;
    }
    searched?;
    updating(workspace)
}

fn indexing(workspace: &Workspace, archive: &Archive, peers: &[Peer]) -> Result<()> {
    let title = format!("Indexing {} MB", megabytes(measure::size(&workspace.mbox)?));
    table::heading(
        &title,
        &[&["Tool"], &Cost::COLUMNS[..], &["Index, MB"]].concat(),
    );
    let own = Indexed {
        cost: archive.indexing.context("the indexing was not measured")?,
        bytes: archive.index_bytes()?,
        is_reused: archive.is_reused,
    };
    indexing_row("hunkmail", &own);
    for peer in peers {
        if let Some(indexed) = peer.index(workspace)? {
            indexing_row(peer.name(), &indexed);
        }
    }
    Ok(())
}

fn indexing_row(tool: &str, indexed: &Indexed) {
    let mark = if indexed.is_reused {
        " (from an earlier run)"
    } else {
        ""
    };
    let mut cells = indexed.cost.cells();
    cells.push(megabytes(indexed.bytes));
    table::row(&format!("{tool}{mark}"), &cells);
}

fn searching(
    workspace: &Workspace,
    archive: &Archive,
    peers: &[Peer],
    subjects: &Subjects,
) -> Result<()> {
    let mut columns = vec!["Search", "hunkmail", "with matching lines"];
    columns.extend(peers.iter().map(|peer| peer.name()));
    table::heading("Searching, ms (hits)", &columns);
    for question in subjects.questions() {
        let mut cells = vec![
            time_and_hits(&archive.search(&question, "oneline")?),
            format!("{:.1}", archive.search(&question, "text")?.milliseconds),
        ];
        for peer in peers {
            let mut search = peer.search(workspace, &question);
            let latency = measure::latency(&mut search)?;
            // Some tools exit with an error when they find nothing.
            if let Err(failure) = measure::ensure_success(&search, &latency.output) {
                eprintln!("{failure}");
            }
            cells.push(time_and_hits(&latency));
        }
        table::row(question.name, &cells);
    }
    Ok(())
}

fn time_and_hits(latency: &Latency) -> String {
    format!(
        "{:.1} ({})",
        latency.milliseconds,
        latency.printed().lines().count()
    )
}

/// Indexes a copy of the mbox without its last mails, and then appends them.
fn updating(workspace: &Workspace) -> Result<()> {
    let mails = mails::read_mbox(&workspace.mbox)?;
    ensure!(
        mails.len() > APPENDED_MAILS,
        "the mbox has too few mails to append some"
    );
    let cut = mails[mails.len() - APPENDED_MAILS].place.offset;
    let whole = fs::read(&workspace.mbox)?;
    let (old_part, new_part) = whole
        .split_at_checked(cut as usize)
        .context("the mbox is compressed")?;

    let growing = workspace.path("growing.mbox");
    let mut file = File::create(&growing)?;
    file.write_all(old_part)?;
    let archive = Archive::build(workspace, "updated", &[growing], Reuse::Never)?;
    let full = archive.indexing.context("the indexing was not measured")?;
    let nothing_new = archive.nothing_new()?;
    file.write_all(new_part)?;
    let appended = measure::cost(&archive.command(&["index"]))?;

    table::heading("Updating", &["Work", "Wall, ms", "Share of a full index"]);
    updating_row("Nothing new", nothing_new, &full);
    let name = format!("{APPENDED_MAILS} appended mails");
    updating_row(&name, appended.wall_seconds * 1e3, &full);
    workspace.remove("updated")?;
    workspace.remove("growing.mbox")
}

fn updating_row(work: &str, milliseconds: f64, full: &Cost) {
    let percent = 100.0 * milliseconds / (full.wall_seconds * 1e3);
    table::row(
        work,
        &[format!("{milliseconds:.1}"), format!("{percent:.2}%")],
    );
}
