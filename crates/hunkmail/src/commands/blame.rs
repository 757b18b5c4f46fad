//! `hunkmail blame`: each line of a file, with the commit that last changed it.

use std::ops::RangeInclusive;

use anyhow::{Result, bail};
use clap::ValueEnum;
use hunkmail_recover::Passage;
use hunkmail_view::blame::PassageJson;
use hunkmail_view::json;

use crate::arguments::files::FileArguments;
use crate::context::Context;
use crate::outcome::Outcome;
use crate::render;
use crate::terminal::output::Output;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  hunkmail blame src/light/lens.c
  hunkmail blame trunk/src/horn.c --at r42 -L 4,+5
  hunkmail blame lib/IR/Verifier.cpp --partial --format jsonl

In place of a commit, ^ marks a line that was there before the file's first mail or a shallow clone's
first commit, and ? one whose history a missing or damaged mail has broken.")]
pub struct BlameArguments {
    #[command(flatten)]
    file: FileArguments,
    /// Only these lines: FIRST,LAST or FIRST,+COUNT; either end may be left out
    #[arg(short = 'L', long, value_name = "A,B", value_parser = parse_lines)]
    lines: Option<RangeInclusive<u64>>,
    /// What to print of each line
    #[arg(long, default_value = "text")]
    format: BlameFormat,
}

#[derive(Clone, Copy, ValueEnum)]
enum BlameFormat {
    Text,
    Jsonl,
}

impl BlameArguments {
    pub fn run(self, context: &Context) -> Result<Outcome> {
        let index = context.index()?;
        let mailmap = index.mailmap()?;
        let Some(mut file) = self.file.recover(&index, true)? else {
            return Ok(Outcome::Failure);
        };
        if let Some(lines) = &self.lines {
            file.passages.retain_mut(|passage| cut_to(passage, lines));
            if file.passages.is_empty() {
                bail!("{} ends above line {}", file.path, lines.start());
            }
        }
        match self.format {
            BlameFormat::Text => {
                let mut out = context.pages();
                render::blame::write(&mut out.printer(), &file, mailmap)?;
                out.finish()?;
            }
            BlameFormat::Jsonl => {
                let mut out = Output::direct();
                for passage in &file.passages {
                    json::write_line(&mut out, &PassageJson::new(&file, passage, mailmap))?;
                }
                out.finish()?;
            }
        }
        self.file.report(&file);
        Ok(Outcome::Success)
    }
}

/// Shortens a gap to the lines, and says whether any of the passage is left.
fn cut_to(passage: &mut Passage, lines: &RangeInclusive<u64>) -> bool {
    match passage {
        Passage::Line(line) => lines.contains(&line.number),
        Passage::Gap { first, count } => {
            let last = count.map_or(u64::MAX, |count| *first + count - 1);
            let last = last.min(*lines.end());
            *first = (*first).max(*lines.start());
            if last < *first {
                return false;
            }
            *count = count.map(|_| last - *first + 1);
            true
        }
    }
}

fn parse_lines(text: &str) -> Result<RangeInclusive<u64>, &'static str> {
    let number = |digits: &str, if_empty: u64| match digits.trim() {
        "" => Ok(if_empty),
        digits => match digits.parse() {
            Ok(0) | Err(_) => Err("give numbers from 1, as in 10,20 or 10,+5"),
            Ok(number) => Ok(number),
        },
    };
    let (first, last) = text.split_once(',').unwrap_or((text, ""));
    let first = number(first, 1)?;
    let last = match last.strip_prefix('+') {
        Some(count) => first.saturating_add(number(count, 1)? - 1),
        None => number(last, u64::MAX)?,
    };
    Ok(first.min(last)..=first.max(last))
}

#[cfg(test)]
mod tests {
    use super::parse_lines;

    #[test]
    fn lines_are_given_as_to_git() {
        for (text, want) in [
            ("3,7", Some(3..=7)),
            ("7,3", Some(3..=7)),
            ("3,+2", Some(3..=4)),
            (",7", Some(1..=7)),
            ("3", Some(3..=u64::MAX)),
            ("0,7", None),
            ("/main/", None),
        ] {
            assert_eq!(parse_lines(text).ok(), want, "{text}");
        }
    }
}
