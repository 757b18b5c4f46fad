//! Unified hunks: whole, cut short, or mangled by a mail program.
//!
//! A hunk is first measured as it stands. If that does not meet its counts, each repair is
//! measured in turn, and the counts say whether one is right.

use super::fold::{self, FoldSign};
use super::hunk::{HunkBuilder, MarkedLine, Marker};
use super::hunk_header::{HunkHeader, LinesDue};
use super::joined::{JoinedLines, Seam, Tail};
use super::path::DiffNames;
use super::remark;
use super::splitter::{DiffSplitter, HunkOrigin, Style};
use crate::mail::footer;
use crate::record::{Status, Warning};
use crate::text::{self, TextLine};

/// What to make of a line that has no marker.
#[derive(Clone, Copy, PartialEq)]
enum Unmarked {
    EndsHunk,
    /// A mail program wrapped a long line:
    ///
    /// ```text
    /// +int period = seconds_for_one_turn(lamp, gear) +
    /// seconds_of_darkness;
    /// ```
    ContinuesLine,
    /// A mail program ate the leading space:
    ///
    /// ```text
    /// +int period = 12;
    /// int lit;
    /// ```
    IsContext,
}

/// No mail program wraps a line before this column.
pub const NARROWEST_MARGIN: usize = 60;

/// In the order in which they are tried.
const REPAIRS: [Unmarked; 2] = [Unmarked::ContinuesLine, Unmarked::IsContext];

/// How far one way of reading a hunk's lines gets.
struct HunkExtent {
    unmarked: Unmarked,
    lines: usize,
    meets_counts: bool,
}

pub fn read_hunk(splitter: &mut DiffSplitter, lines: &[TextLine]) -> Option<usize> {
    let header = HunkHeader::parse(lines[0].text)?;
    if header.parents > 1 || splitter.files.is_empty() {
        return None;
    }
    let below = &lines[1..];
    let as_mailed = measure(&header, below, Unmarked::EndsHunk);
    if let Some(used) = read_folded(splitter, &header, below, &as_mailed) {
        return Some(1 + used);
    }
    let extent = best_extent(&header, below, as_mailed);
    if let Some(used) = read_below_wrapped_heading(splitter, &header, lines, &extent) {
        return Some(used);
    }
    if let Some(used) = read_split_at_returns(splitter, &header, below, &extent) {
        return Some(1 + used);
    }
    Some(1 + add_hunk(splitter, &header, below, &extent))
}

/// Says how many lines the hunk took.
fn add_hunk(
    splitter: &mut DiffSplitter,
    header: &HunkHeader,
    below: &[TextLine],
    extent: &HunkExtent,
) -> usize {
    let mut body = &below[..extent.lines];
    if !extent.meets_counts {
        body = without_trailing_prose(body);
    }
    let reading = match extent.unmarked {
        Unmarked::EndsHunk => HunkOrigin::AsMailed,
        _ => HunkOrigin::Repaired,
    };
    splitter.add_hunk(build(header, body, extent.unmarked), reading);
    if extent.meets_counts && has_lines_left_over(&below[extent.lines..]) {
        splitter.warn(Warning::StrayDiffLines);
    }
    body.len()
}

/// The end of a wrapped line may begin with a space, and pass for context. The hunk then meets its
/// counts too early, and its last lines stand between it and the next.
fn has_lines_left_over(below: &[TextLine]) -> bool {
    let (left_over, rest) = text::split_before(below, |line| {
        !line.starts_with([' ', '-']) || line.starts_with("--")
    });
    let is_above_hunk = rest.first().is_some_and(|line| line.starts_with("@@ -"));
    is_above_hunk && !left_over.iter().all(TextLine::is_blank)
}

/// Reads a hunk whose heading a mail program wrapped. That alone changes no line of the file.
///
/// ```text
/// @@ -10,7 +10,7 @@ static int turn_lamp(struct lamp *lamp,
/// struct gear *gear)
///  int period;
/// ```
fn read_below_wrapped_heading(
    splitter: &mut DiffSplitter,
    header: &HunkHeader,
    lines: &[TextLine],
    as_first_line: &HunkExtent,
) -> Option<usize> {
    let [opening, tail, below @ ..] = lines else {
        return None;
    };
    let is_word = Marker::of(tail).is_none() && !tail.starts_with(char::is_whitespace);
    if !is_word || ends_hunk(&lines[1..]) || !would_pass_margin(opening, tail) {
        return None;
    }
    let extent = best_extent(header, below, measure(header, below, Unmarked::EndsHunk));
    let body = &below[..extent.lines];
    // The line may also be context that lost its space. diff shows no more context below the
    // changes than above them, so a blank line below the hunk cannot make up for it.
    let context_above = body.iter().position(is_change)?;
    let context_below = body.iter().rev().position(is_change)?;
    let fits = extent.meets_counts
        && extent.unmarked != Unmarked::IsContext
        && context_below <= context_above;
    if as_first_line.meets_counts && !fits {
        return None;
    }
    let heading = format!("{} {}", header.heading.trim_end(), tail.trim_end());
    let whole_header = HunkHeader {
        heading: heading.trim_start(),
        ..*header
    };
    let used = add_hunk(splitter, &whole_header, below, &extent);
    splitter.warn(Warning::DamagedHunk);
    // If it does not end where the diff goes on, other lines may be wrapped as well.
    if let Some(file) = splitter.files.last_mut() {
        file.reconstructed |= extent.meets_counts && !is_whole(&extent, below);
    }
    Some(2 + used)
}

/// Reads the end of a hunk whose header was left out, and says how many lines that took.
pub fn read_rest_of_hunk(splitter: &mut DiffSplitter, lines: &[TextLine]) -> usize {
    let end =
        (0..lines.len()).find(|&at| Marker::of(&lines[at]).is_none() || ends_hunk(&lines[at..]));
    let body = without_trailing_prose(&lines[..end.unwrap_or(lines.len())]);
    if !body.is_empty() {
        let marked: Vec<MarkedLine> = body.iter().copied().map(take_apart).collect();
        splitter.add_hunk(HunkBuilder::at_unknown_place(&marked), HunkOrigin::AsMailed);
    }
    body.len()
}

/// Reads a hunk in which a server folded lines. As mailed, it may even meet its counts: each
/// piece passes for context, and as many lines are left over below.
fn read_folded(
    splitter: &mut DiffSplitter,
    header: &HunkHeader,
    below: &[TextLine],
    as_mailed: &HunkExtent,
) -> Option<usize> {
    if !below[..as_mailed.lines].iter().any(fold::is_long) {
        return None;
    }
    let signs: &[FoldSign] = if is_whole(as_mailed, below) {
        &[FoldSign::Sendmail]
    } else {
        &fold::SIGNS
    };
    let (mailed, _) = text::split_before(below, |line| HunkHeader::parse(line).is_some());
    for &sign in signs {
        let Some(joined) = fold::undo(mailed, sign) else {
            continue;
        };
        let mut lines = joined.lines();
        // The next hunk's header shows that `--- a/horn.c` above it opens a file.
        lines.extend(below.get(mailed.len()));
        let extent = measure(header, &lines, Unmarked::EndsHunk);
        let used = joined.mailed_lines(extent.lines);
        if used > extent.lines && is_whole(&extent, &lines) {
            let hunk = build(header, &lines[..extent.lines], Unmarked::EndsHunk);
            splitter.add_hunk(hunk, HunkOrigin::Repaired);
            return Some(used);
        }
    }
    None
}

/// Whether the counts are met, and no line is left over.
fn is_whole(extent: &HunkExtent, body: &[TextLine]) -> bool {
    let below = &body[extent.lines..];
    extent.meets_counts && (below.first().is_none_or(may_be_prose) || ends_hunk(below))
}

/// Reads a hunk in which a server took each lone carriage return for a line end. To diff, a file
/// from classic Mac OS is one line:
///
/// ```text
/// @@ -0,0 +1 @@
/// +int period;
/// int lit;
/// \ No newline at end of file
/// ```
fn read_split_at_returns(
    splitter: &mut DiffSplitter,
    header: &HunkHeader,
    below: &[TextLine],
    best: &HunkExtent,
) -> Option<usize> {
    // Where people write, a line without a marker is more likely theirs.
    if splitter.style == Style::Plain {
        return None;
    }
    let end = (best.lines..below.len())
        .find(|&at| below[at].starts_with("@@") || ends_hunk(&below[at..]));
    let mailed = match end {
        Some(end) => &below[..end],
        None => footer::above_list_footer(below),
    };
    let mailed = text::without_trailing_empty(mailed);
    if best.meets_counts && mailed.len() <= best.lines {
        return None;
    }
    let mut tails = tails_after_returns(header, mailed)?;
    fold::find_among_returns(mailed, &mut tails);
    let joined = JoinedLines::new(mailed, &tails);
    let hunk = build(header, &joined.lines(), Unmarked::EndsHunk);
    splitter.add_hunk(hunk, HunkOrigin::Repaired);
    Some(mailed.len())
}

/// The lines that continue the one above, if the others then meet the counts.
fn tails_after_returns(header: &HunkHeader, mailed: &[TextLine]) -> Option<Vec<Tail>> {
    // Only this remark shows how far a side's last line reaches.
    let last_remark = mailed.iter().rposition(is_remark).unwrap_or(0);
    let mut due = header.lines_due();
    let mut tails = Vec::new();
    for (at, line) in mailed.iter().enumerate() {
        let own_marker = Marker::of(line).filter(|_| !line.is_empty());
        if let Some(due_below) = own_marker.and_then(|marker| due.after(marker)) {
            due = due_below;
            continue;
        }
        let above = mailed[..at].last()?;
        let is_inside = at < last_remark || (own_marker.is_none() && due != LinesDue::NONE);
        if !is_inside || is_remark(above) || fold::is_long(above) {
            return None;
        }
        tails.push(Tail {
            at,
            seam: Seam::CarriageReturn,
        });
    }
    (due == LinesDue::NONE && !tails.is_empty()).then_some(tails)
}

fn is_remark(line: &TextLine) -> bool {
    Marker::of(line) == Some(Marker::NoNewline)
}

fn best_extent(header: &HunkHeader, body: &[TextLine], as_mailed: HunkExtent) -> HunkExtent {
    if as_mailed.meets_counts {
        return as_mailed;
    }
    for repair in REPAIRS {
        let repaired = measure(header, body, repair);
        if is_convincing(&repaired, &as_mailed, body) {
            return repaired;
        }
    }
    wrapped_and_short_of_context(header, body, &as_mailed).unwrap_or(as_mailed)
}

/// A wrapped hunk that has also lost context, as one does whose last lines are blank. Its counts
/// still confirm the difference between its added and its removed lines.
fn wrapped_and_short_of_context(
    header: &HunkHeader,
    body: &[TextLine],
    as_mailed: &HunkExtent,
) -> Option<HunkExtent> {
    let wrapped = measure(header, body, Unmarked::ContinuesLine);
    let taken = without_trailing_prose(&body[..wrapped.lines]);
    let below = text::skip_blank(&body[taken.len()..]);
    let mut due = header.lines_due();
    for marker in taken.iter().filter_map(|line| Marker::of(line)) {
        due = due.after(marker)?;
    }
    let finds_changes = last_change(taken) > last_change(&body[..as_mailed.lines]);
    let is_at_end = below.is_empty() || ends_hunk(below);
    (due.is_only_context() && finds_changes && is_at_end).then_some(wrapped)
}

/// A repair counts only if the hunk then ends exactly where the diff goes on.
fn is_convincing(repaired: &HunkExtent, as_mailed: &HunkExtent, body: &[TextLine]) -> bool {
    if !repaired.meets_counts {
        return false;
    }
    let (taken, below) = body.split_at(repaired.lines);
    if below.first().is_some_and(|next| !next.is_empty()) {
        return ends_hunk(below);
    }
    // Any paragraph below a cut hunk may happen to fill its counts, so a repair that ends at a
    // blank line must also find a change that was missing.
    last_change(taken) > last_change(&body[..as_mailed.lines])
}

fn last_change(lines: &[TextLine]) -> Option<usize> {
    lines.iter().rposition(is_change)
}

fn is_change(line: &TextLine) -> bool {
    line.starts_with(['+', '-']) && !ends_hunk(&[*line])
}

fn measure(header: &HunkHeader, body: &[TextLine], unmarked: Unmarked) -> HunkExtent {
    let mut due = header.lines_due();
    let mut at = 0;
    while let Some(due_below) = due_after_line(body, at, due, unmarked) {
        due = due_below;
        at += 1;
    }
    HunkExtent {
        unmarked,
        lines: at,
        meets_counts: due == LinesDue::NONE,
    }
}

/// What is due below the line at `at`; `None` if the hunk ends above it.
fn due_after_line(
    body: &[TextLine],
    at: usize,
    due: LinesDue,
    unmarked: Unmarked,
) -> Option<LinesDue> {
    let rest = &body[at..];
    match Marker::of(rest.first()?) {
        Some(Marker::NoNewline) if at == 0 => None,
        // A cut hunk must not swallow the next file's `--- a/horn.c` and `+++ b/horn.c`. But a
        // whole one may end by replacing the line `-- old` with `++ new`.
        Some(Marker::Removed)
            if opens_file(rest) && (due != LinesDue::ONE_OF_EACH || names_one_file(rest)) =>
        {
            None
        }
        // Nor must it swallow a `+++ b/horn.c` that stands alone, unless that is its last line.
        Some(Marker::Added) if is_name_above_hunk(rest) => due
            .after(Marker::Added)
            .filter(|due| *due == LinesDue::NONE),
        Some(marker) => due.after(marker),
        None if ends_hunk(rest) => None,
        None => match unmarked {
            Unmarked::IsContext => due.after(Marker::Context),
            Unmarked::ContinuesLine if is_wrapped_tail(body, at, due) => Some(due),
            Unmarked::ContinuesLine | Unmarked::EndsHunk => None,
        },
    }
}

/// Whether the unmarked line at `at` may be the end of the line above.
fn is_wrapped_tail(body: &[TextLine], at: usize, due: LinesDue) -> bool {
    if at == 0 || !would_pass_margin(&body[at - 1], &body[at]) {
        return false;
    }
    // Below the hunk's last line, two unmarked lines in a row are prose.
    match body.get(at + 1) {
        Some(next) if due == LinesDue::NONE => Marker::of(next).is_some() || next.starts_with("@@"),
        _ => true,
    }
}

/// A line is wrapped only when its next word would pass the margin.
fn would_pass_margin(above: &str, tail: &str) -> bool {
    const TAB_WIDTH: usize = 8;
    let width = above.len() + (TAB_WIDTH - 1) * above.matches('\t').count();
    let next_word = tail.split(' ').next().unwrap_or_default();
    !above.is_empty() && width + next_word.len() > NARROWEST_MARGIN
}

fn opens_file(lines: &[TextLine]) -> bool {
    lines[0].starts_with("--- ") && is_name_above_hunk(&lines[1..])
}

/// Takes lines for which [`opens_file`] holds.
fn names_one_file(lines: &[TextLine]) -> bool {
    let names = DiffNames::parse(
        &lines[0].text["--- ".len()..],
        &lines[1].text["+++ ".len()..],
    );
    names.differ_in_root() || names.status() != Status::Modified
}

fn is_name_above_hunk(lines: &[TextLine]) -> bool {
    let [name, hunk, ..] = lines else {
        return false;
    };
    name.starts_with("+++ ") && hunk.starts_with("@@ -")
}

/// Whether the first line is what follows a hunk: another hunk, file or commit, or the mail's end.
fn ends_hunk(lines: &[TextLine]) -> bool {
    const OPENINGS: &[&str] = &[
        "@@ -",
        "diff -",
        "diff  -",
        "Index: ",
        "Modified: ",
        "Added: ",
        "Deleted: ",
        "Copied: ",
        "Property changes",
        "____",
        "commit ",
    ];
    let line = &lines[0];
    text::starts_with_any(line, OPENINGS)
        || is_signature_mark(line)
        || remark::is_truncation_mark(line)
        || opens_file(lines)
}

fn is_signature_mark(line: &str) -> bool {
    line.trim_end() == "--"
}

/// A cut hunk would swallow the blank lines, signature mark or rule below it.
fn without_trailing_prose<'l, 'a>(mut body: &'l [TextLine<'a>]) -> &'l [TextLine<'a>] {
    while let [above @ .., last] = body
        && may_be_prose(last)
    {
        body = above;
    }
    body
}

fn may_be_prose(line: &TextLine) -> bool {
    line.is_empty()
        || is_signature_mark(line)
        || line.is_rule('-', 30)
        || line.starts_with("-------------- next part")
}

fn build(header: &HunkHeader, body: &[TextLine], unmarked: Unmarked) -> HunkBuilder {
    let mut hunk = HunkBuilder::new(header.old, header.new, header.heading);
    let joins_lines = unmarked == Unmarked::ContinuesLine;
    for pieces in body.chunk_by(|_, next| joins_lines && Marker::of(next).is_none()) {
        if let [line] = pieces {
            push_line(&mut hunk, *line);
        } else {
            let trimmed: Vec<&str> = pieces.iter().map(|piece| piece.trim_end()).collect();
            push_line(&mut hunk, TextLine::new(&trimmed.join(" ")));
        }
    }
    hunk
}

fn push_line(hunk: &mut HunkBuilder, line: TextLine) {
    let MarkedLine { marker, content } = take_apart(line);
    hunk.push(marker, content);
}

fn take_apart(line: TextLine) -> MarkedLine {
    match Marker::of(&line) {
        Some(marker) if !line.is_empty() => MarkedLine {
            marker,
            content: line.skip(1),
        },
        _ => MarkedLine {
            marker: Marker::Context,
            content: line,
        },
    }
}
