//! The output of `git log`, `hg log` or `svn log`, saved in a file.
//!
//! This stage takes off what was meant for a terminal, and decodes the commits one by one. The
//! dialects then read a plain log. Text that a program printed is whole, so it is spared the
//! repairs that a saved page gets.

mod graph;
mod opening;
mod prefix;

use std::borrow::Cow;

use hunkmail_sources::sniff::is_mail;
use memchr::{memchr, memmem};

use self::opening::{opens_commit, opens_one_line_commit};
use crate::budget::Budget;
use crate::dialect;
use crate::error::Error;
use crate::mail::decode::colour;
use crate::mail::envelope::Envelope;
use crate::mail::headers::{self, MAX_TITLE_LINES};
use crate::page::article::Article;
use crate::page::frame;
use crate::record::{Record, Warning};
use crate::text::{self, DecodedText, TextLine};

const DIALECTS: [&str; 5] = [
    "git-log",
    "git-raw",
    "mercurial",
    "mercurial-export",
    "subversion",
];

/// `None` if the bytes are no log.
pub fn read(bytes: &[u8], budget: &Budget) -> Result<Option<Vec<Record>>, Error> {
    if is_mail(bytes) {
        return Ok(None);
    }
    for log in [without_line_prefix(bytes).as_deref(), Some(bytes)] {
        if let Some(log) = log
            && let Some(start) = start(log)
            && let Some(records) = read_from(log, start, budget)?
        {
            check_for_word_diff(&records)?;
            return Ok(Some(records));
        }
    }
    // The repairs for a page would take the graph for lines that have run together.
    if graph::hides_diff(without_colours(bytes).as_deref().unwrap_or(bytes)) {
        return Err(Error::UnknownLog);
    }
    Ok(None)
}

/// A title above the log has no prefix.
fn without_line_prefix(bytes: &[u8]) -> Option<Vec<u8>> {
    let mut start = 0;
    for _ in 0..=MAX_TITLE_LINES {
        let (title, log) = bytes.split_at(start);
        if let Some(plain) = prefix::without_prefix(log) {
            return Some([title, &plain].concat());
        }
        start += memchr(b'\n', log)? + 1;
    }
    None
}

fn read_from(bytes: &[u8], start: usize, budget: &Budget) -> Result<Option<Vec<Record>>, Error> {
    let (title, log) = bytes.split_at(start);
    let uncoloured = without_colours(log);
    let log = uncoloured.as_deref().unwrap_or(log);
    let ungraphed = graph::without_graph(log);
    let log = ungraphed.as_deref().unwrap_or(log);
    if ungraphed.is_none() && !has_its_layout(log) {
        return Ok(None);
    }

    let whole: Cow<[u8]> = match title {
        [] => log.into(),
        title => [title, log].concat().into(),
    };
    let text = decode_each_commit(DecodedText::new(&whole, None));
    let lines = text.lines(budget)?;
    let title_lines = memchr::memchr_iter(b'\n', title).count();
    let Some(mut records) = read_below_title(&lines, title_lines, budget) else {
        return Ok(None);
    };
    for record in &mut records {
        if uncoloured.is_some() {
            record.warn(Warning::ColourCodes);
        }
        // `hg log --graph` cuts the white space off the end of each line.
        if ungraphed.is_some() && record.dialect == "mercurial" {
            for file in &mut record.files {
                file.reconstructed = true;
            }
        }
    }
    Ok(Some(records))
}

/// A word diff marks no lines, so its hunks would pass for context.
fn check_for_word_diff(records: &[Record]) -> Result<(), Error> {
    let mut changed = 0;
    let mut unchanged = 0;
    for file in records.iter().flat_map(|record| &record.files) {
        if file.added + file.removed > 0 {
            changed += 1;
        } else if !file.hunks.is_empty() && !file.combined {
            unchanged += 1;
        }
    }
    if unchanged > changed {
        return Err(Error::NotMail(
            "its diffs mark no lines; save the log without --word-diff or --color-words",
        ));
    }
    Ok(())
}

/// Decodes the header and each file of each commit by itself, if the text has commits.
///
/// git prints names and messages as UTF-8, and each file in whatever encoding it has.
pub fn decode_each_commit(text: DecodedText<'_>) -> DecodedText<'_> {
    if text.is_utf_8() {
        return text;
    }
    let mut starts = Vec::new();
    let mut has_commit = false;
    let mut at = 0;
    for line in text.bytes().split_inclusive(|byte| *byte == b'\n') {
        let is_commit = opens_commit(line);
        has_commit |= is_commit;
        if is_commit || line.starts_with(b"diff ") || line.starts_with(b"Index: ") {
            starts.push(at);
        }
        at += line.len();
    }
    if !has_commit {
        return text;
    }
    text.decoded_in_pieces(&starts)
}

/// Where the first commit begins, at the top or below a title.
fn start(bytes: &[u8]) -> Option<usize> {
    let mut start = 0;
    let lines = bytes.split_inclusive(|byte| *byte == b'\n');
    for line in lines.take(MAX_TITLE_LINES + 1) {
        let plain = colour::strip(line);
        if opens_commit(&plain) || graph::width_at_commit(&plain).is_some() {
            return is_title(&bytes[..start]).then_some(start);
        }
        start += line.len();
    }
    None
}

/// Below a mail's headers or more than a paragraph, a commit may only be cited.
fn is_title(top: &[u8]) -> bool {
    headers::mail_start(top).is_none() && memmem::find(top.trim_ascii_end(), b"\n\n").is_none()
}

/// git colours the first line even of a log without diffs. `colordiff` colours only the diffs.
fn without_colours(log: &[u8]) -> Option<Vec<u8>> {
    let first_line = &log[..memchr(b'\n', log).unwrap_or(log.len())];
    if colour::strip(first_line) != first_line {
        return Some(colour::strip(log));
    }
    colour::without_codes(log)
}

/// A commit that was copied from a web page may have lost its blank lines or its indentation.
fn has_its_layout(log: &[u8]) -> bool {
    let has = |text: &[u8]| memmem::find(log, text).is_some();
    // `--oneline` and `svn log` may have neither to begin with.
    opens_one_line_commit(log) || log.starts_with(b"-") || (has(b"\n\n") && has(b"\n "))
}

fn read_below_title(
    lines: &[TextLine],
    title_lines: usize,
    budget: &Budget,
) -> Option<Vec<Record>> {
    let title = text::first(lines, title_lines);
    if !title.is_empty() && frame::articles(title).iter().any(Article::has_heading) {
        return None;
    }
    // What stands above the first commit may be a hook's link to it.
    if let Some(records) = read_commits(lines, budget) {
        return Some(records);
    }
    if title.is_empty() {
        return None;
    }
    let mut records = read_commits(text::skip(lines, title_lines), budget)?;
    records[0].add_note(&text::prose(title));
    Some(records)
}

fn read_commits(lines: &[TextLine], budget: &Budget) -> Option<Vec<Record>> {
    let no_headers = Envelope {
        is_page: true,
        ..Envelope::default()
    };
    let records = dialect::read_notice(&no_headers, lines, budget)?;
    DIALECTS
        .contains(&records[0].dialect.as_str())
        .then_some(records)
}
