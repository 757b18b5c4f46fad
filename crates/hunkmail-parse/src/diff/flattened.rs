//! Recovers a diff whose line breaks became spaces, as happens when a page is copied.
//!
//! Any ` +` or ` -` may open a changed line or be an operator. Each gets a score from its
//! surroundings, and the best are taken in the numbers that the hunk headers and the diffstat demand.

use std::sync::LazyLock;

use regex::Regex;

use super::hunk::Builder;
use super::unified::HunkHeader;
use super::{Splitter, git, path};
use crate::text::Line;
use crate::{File, Status, Warning};

static HUNK_HEADER: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r" @@ -[0-9]+(,[0-9]+)? \+[0-9]+(,[0-9]+)? @@").expect("a valid pattern")
});
static DETAIL: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r" (index |old mode |new mode |new file mode |deleted file mode |similarity index |(rename|copy) (from|to) |Binary files |--- |\+\+\+ )")
        .expect("a valid pattern")
});

pub fn read(splitter: &mut Splitter, lines: &[Line]) -> Option<usize> {
    let text = lines[0]
        .after("diff --git ")
        .filter(|text| text.contains(" @@ -") && HUNK_HEADER.is_match(text))?;
    // A page's table leaves its border at the end.
    let text = text
        .trim_end()
        .strip_suffix(" |")
        .unwrap_or(text.trim_end());
    let mut files: Vec<_> = text.split(" diff --git ").map(split_file).collect();
    let mut hunks: Vec<_> = files.iter_mut().flat_map(|(_, hunks)| hunks).collect();
    let mut is_certain = splitter
        .stated_removals
        .is_none_or(|stated| fit_total(&mut hunks, stated));
    is_certain &= hunks.iter().all(|hunk| hunk.is_certain());
    for (mut file, hunks) in files {
        for hunk in hunks {
            hunk.build().add_to(&mut file);
        }
        // Context lines cannot be told apart, so their number says nothing about completeness.
        splitter.open(
            File {
                reconstructed: true,
                incomplete: false,
                ..file
            },
            None,
        );
    }
    splitter.warn(Warning::Flattened);
    if !is_certain {
        splitter.warn(Warning::AmbiguousSplit);
        splitter.diff.stray.extend(["\n", lines[0].text]);
    }
    Some(1)
}

fn cut_before<'a>(text: &'a str, marks: &Regex) -> Vec<&'a str> {
    let mut cuts = vec![0];
    cuts.extend(
        marks
            .find_iter(text)
            .map(|found| found.start())
            .chain([text.len()]),
    );
    cuts.windows(2)
        .map(|pair| &text[pair[0]..pair[1]])
        .collect()
}

fn split_file(text: &str) -> (File, Vec<FlatHunk<'_>>) {
    let pieces = cut_before(text, &HUNK_HEADER);
    let details = cut_before(pieces[0], &DETAIL);
    let mut file = File::new(path::from_git_names(details[0]), Status::Modified);
    for detail in &details[1..] {
        file.binary |=
            git::read_detail(&mut file, detail.trim()).is_none() && detail.starts_with(" Binary");
    }
    (
        file,
        pieces[1..]
            .iter()
            .filter_map(|piece| FlatHunk::new(piece.trim_start()))
            .collect(),
    )
}

/// A place where a changed line may begin; above zero, it probably does.
#[derive(Clone, Copy)]
struct Candidate {
    at: usize,
    score: i64,
}

struct FlatHunk<'a> {
    header: HunkHeader<'a>,
    /// Best first.
    minuses: Vec<Candidate>,
    pluses: Vec<Candidate>,
    /// How many of the minuses are taken. The header then fixes the number of pluses.
    removed: usize,
}

impl<'a> FlatHunk<'a> {
    fn new(text: &'a str) -> Option<Self> {
        let header = HunkHeader::parse(text)?;
        let candidates = |marker| {
            let places = header
                .heading
                .match_indices(marker)
                .map(|(at, _)| at)
                .filter(|at| *at == 0 || header.heading[..*at].ends_with(' '));
            let mut found: Vec<_> = places
                .map(|at| Candidate {
                    at,
                    score: score(header.heading, at),
                })
                .collect();
            found.sort_by_key(|candidate| -candidate.score);
            found
        };
        let (minuses, pluses) = (candidates('-'), candidates('+'));
        let removed = (header.old.1.saturating_sub(header.new.1) as usize).min(minuses.len());
        let mut hunk = FlatHunk {
            header,
            minuses,
            pluses,
            removed,
        };
        while hunk
            .gain(hunk.removed)
            .is_some_and(|gain| gain > 0 || hunk.removed + hunk.added() == 0)
        {
            hunk.removed += 1;
        }
        Some(hunk)
    }

    fn added_beside(&self, removed: usize) -> Option<usize> {
        (removed + self.header.new.1 as usize).checked_sub(self.header.old.1 as usize)
    }

    fn added(&self) -> usize {
        self.added_beside(self.removed)
            .unwrap_or(0)
            .min(self.pluses.len())
    }

    /// What taking one more minus and plus scores, beyond `removed` minuses.
    fn gain(&self, removed: usize) -> Option<i64> {
        let minus = self
            .minuses
            .get(removed)
            .filter(|_| removed < self.header.old.1 as usize)?;
        Some(minus.score + self.pluses.get(self.added_beside(removed)?)?.score)
    }

    /// Whether exactly the likely places were taken, and in the numbers that the header demands.
    fn is_certain(&self) -> bool {
        let likely = |candidates: &[Candidate]| {
            candidates
                .iter()
                .filter(|candidate| candidate.score > 0)
                .count()
        };
        let agrees = |candidates: &[Candidate], taken| {
            taken == candidates.len() || taken == likely(candidates)
        };
        self.added_beside(self.removed) == Some(self.added())
            && agrees(&self.minuses, self.removed)
            && agrees(&self.pluses, self.added())
    }

    fn build(&self) -> Builder {
        let text = self.header.heading;
        let mut starts: Vec<_> = self.minuses[..self.removed]
            .iter()
            .chain(&self.pluses[..self.added()])
            .map(|taken| taken.at)
            .collect();
        starts.sort_unstable();
        starts.push(text.len());
        let mut hunk = Builder::new(self.header.old, self.header.new, "");
        let has_context = self.removed < self.header.old.1 as usize;
        let push_context = |hunk: &mut Builder, context: &str| {
            if !context.trim().is_empty() {
                hunk.push(' ', Line::new(context.trim()));
            }
        };
        push_context(&mut hunk, &text[..starts[0]]);
        for pair in starts.windows(2) {
            let (marker, rest) = text[pair[0]..pair[1]].split_at(1);
            let (line, context) = rest.split_at(if has_context {
                line_end(rest)
            } else {
                rest.len()
            });
            hunk.push(
                if marker == "+" { '+' } else { '-' },
                Line::new(line.trim_end()),
            );
            push_context(&mut hunk, context);
        }
        hunk
    }
}

/// Moves the cheapest lines in or out until the diffstat's total holds, and says whether it does.
fn fit_total(hunks: &mut [&mut FlatHunk], stated: usize) -> bool {
    // Each move looks at every hunk, and a diff that needs more moves is past saving.
    const MAX_MOVES: usize = 1000;
    for _ in 0..MAX_MOVES {
        let total: usize = hunks.iter().map(|hunk| hunk.removed).sum();
        let moves = hunks.iter_mut().filter_map(|hunk| match total < stated {
            true => Some((hunk.gain(hunk.removed)?, hunk.removed + 1, hunk)),
            false => Some((
                -hunk.gain(hunk.removed.checked_sub(1)?)?,
                hunk.removed - 1,
                hunk,
            )),
        });
        match moves.max_by_key(|(gain, ..)| *gain) {
            Some((_, removed, hunk)) if total != stated => hunk.removed = removed,
            _ => return total == stated,
        }
    }
    false
}

/// How much the `+` or `-` at this place looks like a marker and not like an operator.
fn score(text: &str, at: usize) -> i64 {
    let (before, after) = (text[..at].trim_end(), &text[at + 1..]);
    let last_word = before.rsplit(' ').next().unwrap_or_default();
    let from_before = match before.chars().last() {
        None | Some(';' | '{' | '}') => 4,
        _ if before.ends_with("*/") || matches!(last_word, "+" | "-") => 3,
        _ if last_word == "return" => -4,
        Some('=' | '(' | '*' | '/' | '<' | '?' | '[') => -4,
        Some(':' | '.' | '>') => 1,
        _ => 0,
    };
    let from_after = match after.as_bytes() {
        [] | [b'\t', ..] | [b' ', b' ' | b'\t', ..] => 5,
        [b'=' | b'>', ..] => -6,
        [b'0'..=b'9', ..] => -2,
        [b' ' | b'+' | b'-', ..] => -1,
        _ => 2,
    };
    from_before + from_after
}

/// Where a changed line ends and context begins: at the gap that a context marker leaves,
/// or else after the first whole statement.
fn line_end(text: &str) -> usize {
    let indent = text.len() - text.trim_start().len();
    let mut depth = 0;
    let statement_end = text.bytes().enumerate().skip(indent).find(|(at, byte)| {
        depth += i64::from(b"({[".contains(byte)) - i64::from(b")}]".contains(byte));
        let head = &text.as_bytes()[..=*at];
        let ends = (depth <= 0 && (b";}".contains(byte) || head.ends_with(b"*/")))
            || (depth == 1 && head.ends_with(b") {"));
        let rest = &text.as_bytes()[at + 1..];
        ends && rest.starts_with(b" ")
            && ![b" /*".as_slice(), b" //", b" else", b" while"]
                .iter()
                .any(|more| rest.starts_with(more))
    });
    text[indent..]
        .find("  ")
        .map(|gap| indent + gap)
        .or(statement_end.map(|(at, _)| at + 1))
        .unwrap_or(text.len())
}
