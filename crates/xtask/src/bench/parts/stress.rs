use std::fs;

use anyhow::Result;
use fastrand::Rng;

use super::search;
use crate::bench::Bench;
use crate::bench::measure::{Cost, latency, output, table};

fn code(random: &mut Rng) -> String {
    format!(
        "value_{} = step_{}(state, {}); ",
        random.u16(..),
        random.u16(..),
        random.u8(..)
    )
}

fn patch(number: usize, lines: &[String]) -> String {
    let header = format!(
        "From: ada@example.org\nDate: Mon, 3 Jun 2024 09:00:00 +0000\nSubject: [PATCH] change {number}\n"
    );
    format!(
        "{header}\n--- /dev/null\n+++ b/{number}.c\n@@ -0,0 +1,{} @@\n+{}\n",
        lines.len(),
        lines.join("\n+")
    )
}

pub fn run(bench: &Bench) -> Result<()> {
    table(
        "Extreme input",
        &format!("Input | {} | A search, ms", Cost::HEADINGS),
    );
    let mut random = Rng::with_seed(1);
    let mut code_of = |bytes: usize| {
        (0..bytes / 39)
            .map(|_| code(&mut random))
            .collect::<Vec<_>>()
    };
    let row = |name: String, mails: Vec<String>| -> Result<()> {
        fs::create_dir_all(bench.path("extreme/cur"))?;
        mails
            .into_iter()
            .enumerate()
            .try_for_each(|(number, mail)| {
                fs::write(bench.path(&format!("extreme/cur/{number}")), mail)
            })?;
        let cost = bench.index("stressed", "extreme")?;
        let (time, _) = latency(&mut bench.hunkmail("stressed", &["search", "added:step_123"]))?;
        println!("| {name} | {} | {time:.1} |", cost.cells());
        Ok(fs::remove_dir_all(bench.path("extreme"))?)
    };
    for size in [10, 100] {
        row(
            format!("One mail of {size} MB"),
            vec![patch(0, &code_of(size * 1_000_000))],
        )?;
    }
    for size in [1, 10] {
        row(
            format!("One line of {size} MB"),
            vec![patch(0, &[code_of(size * 1_000_000).concat()])],
        )?;
    }
    for files in [20_000, 200_000] {
        row(
            format!("A Maildir of {files} files"),
            (0..files)
                .map(|number| patch(number, &code_of(200)))
                .collect(),
        )?;
    }
    small_updates(bench, || code_of(1000))
}

fn small_updates(bench: &Bench, mut lines: impl FnMut() -> Vec<String>) -> Result<()> {
    table(
        "Updates of one mail each",
        "Updates | The last 100, ms each | Slowest of the newest-20 searches, ms",
    );
    bench.index("stressed", "mbox")?;
    let slowest = || -> Result<f64> {
        let questions = bench.subjects.questions();
        let mut times = questions
            .iter()
            .filter(|question| !question.is_exhaustive)
            .map(|question| search(bench, "stressed", question));
        times.try_fold(0.0, |slowest: f64, time| Ok(slowest.max(time?.0)))
    };
    println!("| 0 | | {:.1} |", slowest()?);
    for hundreds in 1..=10 {
        let start = std::time::Instant::now();
        for number in (hundreds - 1) * 100..hundreds * 100 {
            fs::write(
                bench.path(&format!("stressed/data/{number}")),
                patch(number, &lines()),
            )?;
            output(&mut bench.hunkmail("stressed", &["index"]))?;
        }
        if hundreds == 1 || hundreds == 10 {
            println!(
                "| {hundreds}00 | {:.0} | {:.1} |",
                start.elapsed().as_secs_f64() * 10.0,
                slowest()?
            );
        }
    }
    Ok(())
}
