//! Context diffs (`diff -c`), as CVS mails them, turned into unified hunks.

use super::hunk::{Builder, Read};
use crate::text::{self, Line};

/// The old or the new half of a hunk. A half without changes is left out of the mail.
struct Half<'l, 'a> {
    start: u32,
    /// A range of one number means one line, or none.
    declared: Option<u32>,
    lines: &'l [Line<'a>],
}

impl<'l, 'a> Half<'l, 'a> {
    fn read(lines: &'l [Line<'a>], opening: &str, closing: &str, own_marker: u8) -> Option<Self> {
        let range = lines
            .first()?
            .after(opening)?
            .trim_end()
            .strip_suffix(closing)?;
        let (start, declared) = match range.split_once(',') {
            Some((start, end)) => {
                let (start, end): (u32, u32) = (start.parse().ok()?, end.parse().ok()?);
                (start, Some(end.saturating_add(1).saturating_sub(start)))
            }
            None => (range.parse().ok()?, None),
        };
        let mut left = declared.unwrap_or(1);
        let belongs = |line: &&Line| {
            let marked = match line.as_bytes() {
                [b'\\', b' ', ..] => return true,
                [] => true,
                [marker] | [marker, b' ' | b'\t', ..] => [b' ', b'!', own_marker].contains(marker),
                _ => false,
            };
            marked && left.checked_sub(1).inspect(|fewer| left = *fewer).is_some()
        };
        let lines = &lines[1..1 + lines[1..].iter().take_while(belongs).count()];
        // Blank lines below a half that was left out are not its lines.
        let has_changes = lines.iter().any(|line| !is_context(line));
        let is_cut = left > 0 && lines.iter().any(|line| !line.is_empty());
        let kept = if is_cut {
            lines
                .iter()
                .rposition(|line| !line.is_empty())
                .map_or(0, |last| last + 1)
        } else {
            lines.len()
        };
        Some(Half {
            start,
            declared,
            lines: if has_changes || is_cut {
                &lines[..kept]
            } else {
                &[]
            },
        })
    }

    fn range(&self, other: &Half) -> (u32, u32) {
        let has_line = !self.lines.is_empty() || other.lines.iter().any(is_context);
        (self.start, self.declared.unwrap_or(has_line.into()))
    }
}

fn is_context(line: &Line) -> bool {
    line.is_empty() || line.starts_with(' ')
}

pub fn read(lines: &[Line]) -> Option<Read> {
    let heading = lines[0].after("***************")?.trim();
    let old = Half::read(&lines[1..], "*** ", " ****", b'-')?;
    let below_old = 2 + old.lines.len();
    let new = Half::read(text::skip(lines, below_old), "--- ", " ----", b'+');
    let used = below_old + new.as_ref().map_or(0, |new| 1 + new.lines.len());
    // With the new half cut off, declare more lines than there are, so that the hunk counts as cut.
    let new = new.unwrap_or(Half {
        start: old.start,
        declared: Some(old.lines.len() as u32 + 1),
        lines: &[],
    });

    let mut hunk = Builder::new(old.range(&new), new.range(&old), heading);
    let (mut old_lines, mut new_lines) = (old.lines.iter().peekable(), new.lines.iter().peekable());
    loop {
        for (marker, lines) in [('-', &mut old_lines), ('+', &mut new_lines)] {
            while let Some(line) = lines.next_if(|line| !is_context(line)) {
                if line.starts_with('\\') {
                    hunk.push('\\', line.skip(1))
                } else {
                    hunk.push(marker, line.skip(2))
                }
            }
        }
        let Some(context) = old_lines.next().or(new_lines.peek().copied()) else {
            break;
        };
        new_lines.next();
        hunk.push(' ', context.skip(2));
        // Both halves repeat the remark about a shared last line.
        if old_lines.peek().is_some_and(|line| line.starts_with('\\')) {
            new_lines.next_if(|line| line.starts_with('\\'));
        }
    }
    Some(Read::clean(hunk, used))
}
