//! Unified hunks: whole, cut short, mangled by a mail program, or combined from a merge.

use super::hunk::{Builder, Range, Read};
use crate::text::Line;

/// `@@ -1,2 +1,3 @@ heading`, with one more `@` and `-` range for each further parent of a merge.
pub struct HunkHeader<'a> {
    pub old: Range,
    pub new: Range,
    parents: usize,
    pub heading: &'a str,
}

impl<'a> HunkHeader<'a> {
    pub fn parse(line: &'a str) -> Option<Self> {
        let parents = line
            .bytes()
            .take_while(|b| *b == b'@')
            .count()
            .checked_sub(1)
            .filter(|parents| (1..=64).contains(parents))?;
        let (fence, rest) = line.split_at(parents + 1);
        let (ranges, heading) = rest.split_once(fence)?;
        let mut ranges = ranges.split_ascii_whitespace();
        let old = range(ranges.next()?.strip_prefix('-')?)?;
        let new = range(ranges.nth(parents - 1)?.strip_prefix('+')?)?;
        Some(HunkHeader {
            old,
            new,
            parents,
            heading: heading.strip_prefix(' ').unwrap_or(heading),
        })
    }
}

fn range(text: &str) -> Option<Range> {
    let (start, lines) = text.split_once(',').unwrap_or((text, "1"));
    Some((start.parse().ok()?, lines.parse().ok()?))
}

/// What to make of a line that has no marker.
#[derive(Clone, Copy, PartialEq)]
enum Unmarked {
    EndsHunk,
    /// A mail program ate the leading space.
    IsContext,
    /// A mail program wrapped a long line.
    ContinuesLine,
}

/// How far a reading of the hunk's lines got.
struct Extent {
    lines: usize,
    fits_counts: bool,
}

pub fn read(lines: &[Line]) -> Option<Read> {
    let header = HunkHeader::parse(lines[0].text)?;
    let body = &lines[1..];
    if header.parents > 1 {
        return Some(read_combined(&header, body));
    }
    let measure = |unmarked| (unmarked, measure(&header, body, unmarked));
    let mut best = measure(Unmarked::EndsHunk);
    if !best.1.fits_counts {
        // A repair counts only if the hunk then ends exactly where the diff goes on.
        let ends_well = |extent: &Extent| {
            extent.fits_counts
                && body
                    .get(extent.lines)
                    .is_none_or(|next| next.is_empty() || ends_hunk(&body[extent.lines..]))
        };
        let repairs = [Unmarked::ContinuesLine, Unmarked::IsContext]
            .into_iter()
            .map(measure);
        let changes = |extent: &Extent| {
            body[..extent.lines]
                .iter()
                .rposition(|line| line.starts_with(['+', '-']) && !ends_hunk(&[*line]))
        };
        best = repairs
            .filter(|(_, extent)| ends_well(extent))
            .find(|(_, extent)| {
                changes(extent) > changes(&best.1)
                    || body.get(extent.lines).is_some_and(|next| !next.is_empty())
            })
            .unwrap_or(best);
    }
    let (unmarked, extent) = best;
    let body = if extent.fits_counts {
        &body[..extent.lines]
    } else {
        without_trailing_prose(&body[..extent.lines])
    };
    let mut hunk = Builder::new(header.old, header.new, header.heading);
    let continues =
        |_: &Line, next: &Line| unmarked == Unmarked::ContinuesLine && marker(next).is_none();
    for pieces in body.chunk_by(continues) {
        match (marker(&pieces[0]), pieces) {
            (Some(marker), [line]) => hunk.push(marker, line.skip(usize::from(!line.is_empty()))),
            (None, [line]) => hunk.push(' ', *line),
            (marker, _) => {
                let joined = pieces
                    .iter()
                    .map(|piece| piece.trim_end())
                    .collect::<Vec<_>>()
                    .join(" ");
                hunk.push(
                    marker.unwrap_or(' '),
                    Line::new(&joined).skip(usize::from(marker.is_some())),
                );
            }
        }
    }
    Some(Read {
        repaired: unmarked != Unmarked::EndsHunk,
        ..Read::clean(hunk, 1 + body.len())
    })
}

/// An empty line is context that lost its space.
fn marker(line: &Line) -> Option<char> {
    match line.bytes().next() {
        None => Some(' '),
        Some(byte @ (b' ' | b'+' | b'-')) => Some(byte.into()),
        Some(b'\\') if line.starts_with("\\ ") => Some('\\'),
        Some(_) => None,
    }
}

fn measure(header: &HunkHeader, body: &[Line], unmarked: Unmarked) -> Extent {
    let (mut old, mut new) = (header.old.1, header.new.1);
    let mut at = 0;
    while let Some(line) = body.get(at) {
        let is_done = old == 0 && new == 0;
        // The last two lines of a hunk may look like the next file's names.
        let next_file_begins = opens_file(&body[at..]) && (old, new) != (1, 1);
        let (takes_old, takes_new) = match (marker(line), unmarked) {
            (Some('\\'), _) if at > 0 => (0, 0),
            (Some('-'), _) if !next_file_begins => (1, 0),
            (Some('+'), _) => (0, 1),
            (Some(' '), _) => (1, 1),
            (None, _) if ends_hunk(&body[at..]) => break,
            (None, Unmarked::IsContext) => (1, 1),
            (None, Unmarked::ContinuesLine)
                if at > 0
                    && may_be_wrapped(&body[at - 1], line)
                    && (!is_done
                        || body.get(at + 1).is_none_or(|next| {
                            marker(next).is_some() || next.starts_with("@@")
                        })) =>
            {
                (0, 0)
            }
            _ => break,
        };
        if takes_old > old || takes_new > new {
            break;
        }
        (old, new, at) = (old - takes_old, new - takes_new, at + 1);
    }
    Extent {
        lines: at,
        fits_counts: old == 0 && new == 0,
    }
}

/// A line is wrapped only when its next word would pass the margin.
fn may_be_wrapped(above: &Line, line: &Line) -> bool {
    let width = above.len() + 7 * above.matches('\t').count();
    !above.is_empty() && width + line.split(' ').next().map_or(0, str::len) > 60
}

fn opens_file(lines: &[Line]) -> bool {
    matches!(lines, [old, new, hunk, ..] if old.starts_with("--- ") && new.starts_with("+++ ") && hunk.starts_with("@@ -"))
}

fn ends_hunk(lines: &[Line]) -> bool {
    let starts = [
        "@@ -",
        "diff -",
        "diff  -",
        "Index: ",
        "Modified: ",
        "Added: ",
        "Deleted: ",
        "Property changes",
        "____",
        "commit ",
    ];
    let line = &lines[0];
    starts.iter().any(|start| line.starts_with(start))
        || line.trim_end() == "--"
        || super::is_truncation_mark(line)
        || opens_file(lines)
}

/// A cut hunk would swallow the blank lines, signature mark or rule below it.
fn without_trailing_prose<'l, 'a>(body: &'l [Line<'a>]) -> &'l [Line<'a>] {
    let is_prose = |line: &Line| {
        line.is_empty()
            || line.trim_end() == "--"
            || line.is_rule('-', 30)
            || line.starts_with("-------------- next part")
    };
    &body[..body
        .iter()
        .rposition(|line| !is_prose(line))
        .map_or(0, |last| last + 1)]
}

/// Reduces a merge's hunk to its first column: the change against the first parent.
fn read_combined(header: &HunkHeader, body: &[Line]) -> Read {
    let mut hunk = Builder::new(header.old, header.new, header.heading);
    let (mut old, mut new) = (header.old.1, header.new.1);
    let mut used = 1;
    for line in body {
        let columns = &line.as_bytes()[..line.len().min(header.parents)];
        let (is_lost, first) = (
            columns.contains(&b'-'),
            columns.first().map_or(' ', |byte| char::from(*byte)),
        );
        let (takes_old, takes_new) = (
            u32::from(if is_lost { first == '-' } else { first == ' ' }),
            u32::from(!is_lost),
        );
        if line.starts_with("\\ ") {
            hunk.push('\\', line.skip(1));
        } else if !columns.iter().all(|byte| b" +-".contains(byte))
            || takes_old > old
            || takes_new > new
        {
            break;
        } else if takes_old + takes_new > 0 {
            hunk.push(first, line.skip(columns.len()));
            (old, new) = (old - takes_old, new - takes_new);
        }
        used += 1;
    }
    Read {
        combined: true,
        ..Read::clean(hunk, used)
    }
}
