//! Recovers a diff whose line breaks became spaces, as happens when a page is copied.
//!
//! ```text
//! diff --git a/lamp.c b/lamp.c index 1111111..2222222 @@ -1 +1 @@ -int t = 8; +int t = 12;
//! ```
//!
//! This module cuts such a line into files and hunks, and makes the hunks agree with the diffstat.
//! Finding the lines inside one hunk is [`FlatHunk`]'s work.

use std::collections::BinaryHeap;
use std::sync::LazyLock;

use regex::Regex;

use super::flat_hunk::{Adjustment, FlatHunk};
use super::git::ExtendedHeader;
use super::splitter::{DiffSplitter, HeaderState};
use super::{path, plain};
use crate::record::{File, Status, Warning};
use crate::text::TextLine;

static HUNK_HEADER: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r" @@ -[0-9]+(,[0-9]+)? \+[0-9]+(,[0-9]+)? @@").expect("a valid pattern")
});

static DETAIL: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = concat!(
        r" (index |old mode |new mode |new file mode |deleted file mode |similarity index ",
        r"|(rename|copy) (from|to) |Binary files |--- |\+\+\+ )",
    );
    Regex::new(pattern).expect("a valid pattern")
});

/// A detail that no file's name would hold.
static SURE_DETAIL: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r" index [0-9a-f]{7,}\.\.| mode 1[0-9]{5}| similarity index [0-9]+%";
    Regex::new(pattern).expect("a valid pattern")
});

/// A diff that needs so many steps is past saving.
const MAX_STEPS: usize = 1000;

struct FlatFile<'a> {
    /// Still without its hunks.
    file: File,
    hunks: Vec<FlatHunk<'a>>,
}

pub fn read(splitter: &mut DiffSplitter, lines: &[TextLine]) -> Option<usize> {
    let text = lines[0].after("diff --git ")?;
    if !has_hunk_inside(text) && !has_detail_inside(text) {
        return None;
    }
    // A page's table leaves its border at the end.
    let text = text.trim_end();
    let text = text.strip_suffix(" |").unwrap_or(text);
    let texts = text.split(" diff --git ");
    if !splitter
        .budget
        .charge(texts.clone().count() * size_of::<FlatFile>() + FlatHunk::bytes_for(text))
    {
        return None;
    }
    let mut files: Vec<FlatFile> = texts.map(split_file).collect();

    let mut hunks: Vec<&mut FlatHunk> = files.iter_mut().flat_map(|file| &mut file.hunks).collect();
    let fits_diffstat = match splitter.stated_deletions {
        Some(stated) => fit_total(&mut hunks, stated),
        None => true,
    };
    let is_certain = fits_diffstat && hunks.iter().all(|hunk| hunk.is_certain());

    for FlatFile { mut file, hunks } in files {
        add_hunks(&mut file, &hunks);
        // A mail program may have joined only the first lines of the header.
        let headers = if hunks.is_empty() {
            HeaderState::AfterPath
        } else {
            HeaderState::Ended
        };
        splitter.open(file, headers);
        if splitter.budget.is_spent() {
            break;
        }
    }
    splitter.warn(Warning::Flattened);
    if !is_certain {
        keep_as_ambiguous(splitter, &lines[0]);
    }
    Some(1)
}

/// One file of any other unified diff: `--- lamp.c (original) +++ lamp.c @@ -1 +1 @@ -a +b`.
pub fn read_unified(splitter: &mut DiffSplitter, lines: &[TextLine]) -> Option<usize> {
    let text = lines[0].text;
    if !text.starts_with("--- ")
        || !has_hunk_inside(text)
        || !splitter.budget.charge(FlatHunk::bytes_for(text))
    {
        return None;
    }
    let (names, hunks) = cut_before_each(text, &HUNK_HEADER);
    let (old, new) = names.split_at(names.find(" +++ ")?);
    let (old, new) = (with_tab(old), with_tab(new.trim_start()));
    let header = [&old, &new, hunks.first()?.trim_start()].map(TextLine::new);
    plain::read_unified_names(splitter, &header)?;

    let hunks = parse_hunks(&hunks);
    add_hunks(splitter.files.last_mut()?, &hunks);
    splitter.warn(Warning::Flattened);
    if !hunks.iter().all(FlatHunk::is_certain) {
        keep_as_ambiguous(splitter, text);
    }
    Some(1)
}

/// The plain search spares an ordinary mail the building of the regex.
fn has_hunk_inside(text: &str) -> bool {
    text.contains(" @@ -") && HUNK_HEADER.is_match(text)
}

/// A binary or renamed file has no hunk. A whole line has two names, and so one space or few.
fn has_detail_inside(text: &str) -> bool {
    text.bytes().filter(|byte| *byte == b' ').count() > 3 && SURE_DETAIL.is_match(text)
}

/// The tab between a name and its date became a space too.
fn with_tab(line: &str) -> String {
    match line.splitn(3, ' ').collect::<Vec<_>>()[..] {
        [sign, name, date] if !name.contains('\t') => format!("{sign} {name}\t{date}"),
        _ => line.into(),
    }
}

fn add_hunks(file: &mut File, hunks: &[FlatHunk]) {
    for hunk in hunks {
        hunk.build().add_to(file);
    }
    file.reconstructed = true;
    // Context lines cannot be told apart, so their number says nothing about completeness.
    file.incomplete = hunks.iter().any(FlatHunk::lacks_changes);
}

fn keep_as_ambiguous(splitter: &mut DiffSplitter, line: &str) {
    splitter.warn(Warning::AmbiguousSplit);
    splitter.keep_guessed(line);
}

fn parse_hunks<'a>(texts: &[&'a str]) -> Vec<FlatHunk<'a>> {
    texts
        .iter()
        .filter_map(|text| FlatHunk::parse(text.trim_start()))
        .collect()
}

/// `text` is what follows one `diff --git`.
fn split_file(text: &str) -> FlatFile<'_> {
    let (headers, hunks) = cut_before_each(text, &HUNK_HEADER);
    let (names, details) = cut_before_each(headers, &DETAIL);
    let mut file = File::new(path::from_git_names(names), Status::Modified);
    for text in details {
        if let Some(detail) = ExtendedHeader::parse(text.trim()) {
            detail.apply_to(&mut file);
        } else if text.starts_with(" Binary") {
            file.binary = true;
        }
    }
    FlatFile {
        file,
        hunks: parse_hunks(&hunks),
    }
}

/// The text before the first mark, and the pieces that each begin with a mark.
fn cut_before_each<'a>(text: &'a str, mark: &Regex) -> (&'a str, Vec<&'a str>) {
    let mut cuts: Vec<usize> = mark.find_iter(text).map(|found| found.start()).collect();
    cuts.push(text.len());
    let pieces = cuts.windows(2).map(|pair| &text[pair[0]..pair[1]]);
    (&text[..cuts[0]], pieces.collect())
}

/// Moves the cheapest lines in or out until the diffstat's total holds, and says whether it does.
fn fit_total(hunks: &mut [&mut FlatHunk], stated_deletions: usize) -> bool {
    let total: usize = hunks.iter().map(|hunk| hunk.removed()).sum();
    let step = if total < stated_deletions {
        Adjustment::OneMore
    } else {
        Adjustment::OneFewer
    };
    let mut offers = BinaryHeap::new();
    for (position, hunk) in hunks.iter().enumerate() {
        if let Some(gain) = hunk.gain(step) {
            offers.push(PossibleStep { gain, position });
        }
    }

    let steps = total.abs_diff(stated_deletions);
    for _ in 0..steps.min(MAX_STEPS) {
        let Some(PossibleStep { position, .. }) = offers.pop() else {
            return false;
        };
        hunks[position].take(step);
        if let Some(gain) = hunks[position].gain(step) {
            offers.push(PossibleStep { gain, position });
        }
    }
    steps < MAX_STEPS
}

/// A hunk that can take a step. The greatest gain goes first, and among equals the last hunk.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct PossibleStep {
    gain: i64,
    position: usize,
}
