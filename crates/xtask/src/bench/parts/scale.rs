//! The same work in a small archive and in a large one, with the ratio of each figure.

use std::time::{Duration, Instant};

use anyhow::Result;

use crate::bench::archive::Archive;
use crate::bench::measure::{self, median_milliseconds};
use crate::bench::questions::Subjects;
use crate::bench::server::{self, Server};
use crate::bench::table;

/// One archive's figure for one row.
struct Figure {
    name: String,
    /// `None` if it needs the cost of an indexing that was not measured.
    value: Option<f64>,
    decimals: usize,
    /// What the command found, which shows that it had work to do.
    found: Option<String>,
}

impl Figure {
    fn new(name: &str, value: impl Into<Option<f64>>, decimals: usize) -> Figure {
        Figure {
            name: name.into(),
            value: value.into(),
            decimals,
            found: None,
        }
    }

    fn cell(&self) -> String {
        let Some(value) = self.value else {
            return "not measured".into();
        };
        let number = format!("{value:.*}", self.decimals);
        match &self.found {
            Some(found) => format!("{number} ({found})"),
            None => number,
        }
    }
}

pub fn run(small: &Archive, large: &Archive, subjects: &Subjects) -> Result<()> {
    let small_figures = figures(small, small.mail_bytes("small-mail")?, subjects)?;
    let large_figures = figures(large, large.mail_bytes("large-mail")?, subjects)?;

    table::heading(
        "A small archive and a large one",
        &["Figure", "Small", "Large", "Ratio"],
    );
    for (small, large) in small_figures.iter().zip(&large_figures) {
        let ratio = match (small.value, large.value) {
            (Some(small), Some(large)) if small > 0.0 => format!("{:.2}×", large / small),
            _ => String::new(),
        };
        table::row(&small.name, &[small.cell(), large.cell(), ratio]);
    }
    if small.is_reused {
        println!("\nThe small archive was built before this run.");
    }
    if large.is_reused {
        println!("\nThe large archive was built before this run.");
    }
    Ok(())
}

fn figures(archive: &Archive, mail_bytes: u64, subjects: &Subjects) -> Result<Vec<Figure>> {
    let mut figures = vec![
        Figure::new("Records", archive.records()? as f64, 0),
        Figure::new("Mail, MB", megabytes(mail_bytes), 0),
    ];
    figures.extend(searches(archive, subjects)?);
    figures.extend(summaries(archive)?);
    figures.extend(front_page(archive)?);
    figures.extend(indexing(archive, mail_bytes)?);
    Ok(figures)
}

fn searches(archive: &Archive, subjects: &Subjects) -> Result<Vec<Figure>> {
    let Subjects {
        word,
        literal,
        author,
        path,
        ..
    } = subjects;
    Ok(vec![
        newest_20(archive, "word", word)?,
        newest_20(archive, "literal", &format!("added:\"{literal}\""))?,
        newest_20(archive, "author", &format!("author:{author}"))?,
        newest_20(archive, "path", &format!("path:{path}"))?,
        newest_20(archive, "empty query", "")?,
        count(archive, "list:linux")?,
        count(archive, "NOT author:peter")?,
    ])
}

fn newest_20(archive: &Archive, name: &str, query: &str) -> Result<Figure> {
    let latency = archive.latency(&["search", "--format=oneline", "-n", "20", query])?;
    Ok(Figure {
        found: Some(latency.printed().lines().count().to_string()),
        ..Figure::new(
            &format!("Newest 20: {name}, ms (hits)"),
            latency.milliseconds,
            1,
        )
    })
}

fn count(archive: &Archive, query: &str) -> Result<Figure> {
    let latency = archive.latency(&["search", "--count", query])?;
    Ok(Figure {
        found: Some(latency.printed().trim().into()),
        ..Figure::new(
            &format!("`--count {query}`, ms (hits)"),
            latency.milliseconds,
            1,
        )
    })
}

fn summaries(archive: &Archive) -> Result<Vec<Figure>> {
    let stats = ["stats", "--by", "author"];
    let stats_time = archive.latency(&stats)?.milliseconds;
    let stats_memory = measure::cost(&archive.command(&stats))?.peak.resident;
    let status_time = archive.latency(&["status"])?.milliseconds;
    Ok(vec![
        Figure::new("`stats --by author`, ms", stats_time, 1),
        Figure::new("`stats --by author`, peak MB", megabytes(stats_memory), 0),
        Figure::new("`status`, ms", status_time, 1),
    ])
}

/// The server keeps the page's numbers, so only the first request shows what they cost. Its start is
/// timed with it, so that no work can hide there.
fn front_page(archive: &Archive) -> Result<Vec<Figure>> {
    let first = median_milliseconds(|| {
        let start = Instant::now();
        let server = Server::start(archive)?;
        load_front_page(&server)?;
        Ok(start.elapsed())
    })?;
    let server = Server::start(archive)?;
    load_front_page(&server)?;
    let again = median_milliseconds(|| load_front_page(&server))?;
    Ok(vec![
        Figure::new("The front page, from the start of `serve`, ms", first, 1),
        Figure::new("The front page again, ms", again, 1),
    ])
}

fn load_front_page(server: &Server) -> Result<Duration> {
    let client = server::client();
    let start = Instant::now();
    client.get(&server.url).call()?.body_mut().read_to_vec()?;
    Ok(start.elapsed())
}

fn indexing(archive: &Archive, mail_bytes: u64) -> Result<Vec<Figure>> {
    let index_bytes = archive.index_bytes()?;
    let size_share = 100.0 * index_bytes as f64 / mail_bytes as f64;
    let nothing_new = archive.nothing_new()?;

    let full = archive.indexing;
    let wall = full.map(|cost| cost.wall_seconds);
    let cpu = full.map(|cost| cost.cpu_seconds);
    let resident = full.map(|cost| megabytes(cost.peak.resident));
    let anonymous = full.map(|cost| megabytes(cost.peak.anonymous));
    let time_share = wall.map(|seconds| 100.0 * nothing_new / (seconds * 1e3));
    Ok(vec![
        Figure::new("`index`, wall s", wall, 2),
        Figure::new("`index`, CPU s", cpu, 2),
        Figure::new("`index`, peak MB with its git children", resident, 0),
        Figure::new("The same without mapped files, MB", anonymous, 0),
        Figure::new("`index` with nothing new, ms", nothing_new, 1),
        Figure::new("The same as a share of a full index, %", time_share, 2),
        Figure::new("Index size, MB", megabytes(index_bytes), 0),
        Figure::new("The same as a share of the mail, %", size_share, 1),
    ])
}

fn megabytes(bytes: u64) -> f64 {
    bytes as f64 / 1e6
}
