//! Applies hunks at exactly the lines that they name. Where the file is known they must agree with
//! it, and where it is not, their context reveals it.

use std::borrow::Cow;

use hunkmail_parse::{Hunk, Record, masked_at_signs};

use super::keywords;
use super::text::{Line, Origin, Piece, Text};

/// What diff gives unless it is told otherwise. More may be a whole function, and tells nothing.
const USUAL_CONTEXT: usize = 3;

/// The hunks do not fit the text.
#[derive(Debug, PartialEq)]
pub struct Misfit {
    /// The latest version that showed the line at which they part, or else the end of the text.
    pub seen: Origin,
}

/// How to read one file's hunks.
#[derive(Clone, Copy)]
pub struct Reading<'a> {
    pub origin: Origin,
    /// The mailer gives at least this many lines of context, so a hunk with fewer ends the file.
    pub context: usize,
    /// What an archive writes for `@`, if it may have changed these hunks.
    pub mask: Option<&'a str>,
    /// What an archive wrote for `@` in any of the repository's mail.
    pub known_masks: &'a [String],
    pub is_cvs: bool,
}

/// One line of a hunk, with the bytes that it has in the file.
struct HunkLine<'a> {
    marker: u8,
    bytes: Cow<'a, [u8]>,
    is_masked: bool,
}

/// The least context that the record's mailer must be set to give.
pub fn context_of(record: &Record) -> usize {
    let mut widest = 0;
    for hunk in record.files.iter().flat_map(|file| &file.hunks) {
        let leading = hunk.text.lines().take_while(|line| line.starts_with(' '));
        widest = widest.max(leading.count()).max(trailing_context(hunk));
        if widest >= USUAL_CONTEXT {
            return USUAL_CONTEXT;
        }
    }
    widest
}

fn trailing_context(hunk: &Hunk) -> usize {
    let lines = hunk.text.lines().rev();
    lines.take_while(|line| line.starts_with(' ')).count()
}

/// Whether the hunk's last line is the file's.
fn ends_file(hunk: &Hunk, reading: &Reading) -> bool {
    let empties_file = hunk.new_start == 0 && hunk.new_lines == 0 && reading.context > 0;
    let lacks_newline = hunk.text.contains("\n\\");
    empties_file || lacks_newline || trailing_context(hunk) < reading.context
}

pub fn apply(base: &Text, hunks: &[Hunk], reading: &Reading) -> Result<Text, Misfit> {
    let mut patcher = Patcher::new(base, reading);
    for hunk in hunks {
        patcher.go_to(hunk)?;
        for line in lines_of(hunk, reading) {
            patcher.take(&line)?;
        }
        let is_whole = patcher.old_lines
            == patcher.lines_before(hunk.old_start, hunk.old_lines)? + u64::from(hunk.old_lines)
            && patcher.new_lines
                == patcher.lines_before(hunk.new_start, hunk.new_lines)?
                    + u64::from(hunk.new_lines);
        if !is_whole {
            return Err(patcher.malformed());
        }
    }
    if hunks.last().is_some_and(|last| ends_file(last, reading)) {
        patcher.end_here()
    } else {
        patcher.copy_rest()
    }
}

fn lines_of<'h>(hunk: &'h Hunk, reading: &Reading) -> impl Iterator<Item = HunkLine<'h>> {
    let mailed = hunk.original.as_deref().unwrap_or(hunk.text.as_bytes());
    let mut lines = mailed.split_inclusive(|byte| *byte == b'\n').peekable();
    std::iter::from_fn(move || {
        let line = lines.next()?;
        let mut bytes = &line[1..];
        if lines.next_if(|next| next.starts_with(b"\\")).is_some() {
            bytes = bytes.strip_suffix(b"\n").unwrap_or(bytes);
        }
        Some(HunkLine {
            marker: line[0],
            is_masked: is_masked(line, reading),
            bytes: match reading.is_cvs {
                true => keywords::collapsed(bytes),
                false => bytes.into(),
            },
        })
    })
}

fn is_masked(line: &[u8], reading: &Reading) -> bool {
    let Some(mask) = reading.mask else {
        return false;
    };
    line.iter().any(may_be_recoded)
        || masked_at_signs(&String::from_utf8_lossy(line), mask)
            .next()
            .is_some()
}

/// pipermail writes all text in the list's charset, with `?` for what that lacks.
fn may_be_recoded(byte: &u8) -> bool {
    !byte.is_ascii() || *byte == b'?'
}

/// What all of an archive's spellings of a line have in common. The same letter may come as `?` in
/// one mail and as `??` in the next.
fn without_spelling(line: &[u8], mask: &str) -> String {
    let unmasked = String::from_utf8_lossy(line).replace(mask, "@");
    unmasked.replace(|c: char| !c.is_ascii() || c == '?', "")
}

/// Reads a text from the top, and writes the next.
struct Patcher<'a> {
    reading: &'a Reading<'a>,
    base: &'a Text,
    /// The next piece of the base, and where its bytes begin.
    piece: usize,
    offset: usize,
    /// The lines that are left of an unseen stretch which was begun.
    unseen: u32,
    old_lines: u64,
    new_lines: u64,
    result: Text,
}

impl<'a> Patcher<'a> {
    fn new(base: &'a Text, reading: &'a Reading) -> Patcher<'a> {
        Patcher {
            reading,
            base,
            piece: 0,
            offset: 0,
            unseen: 0,
            old_lines: 0,
            new_lines: 0,
            result: Text {
                bytes: Vec::with_capacity(base.bytes.len()),
                pieces: Vec::with_capacity(base.pieces.len()),
                is_open_ended: false,
                end_seen: base.end_seen,
            },
        }
    }

    /// The hunks are at odds with themselves.
    fn malformed(&self) -> Misfit {
        Misfit {
            seen: self.reading.origin,
        }
    }

    /// The hunks have the text end elsewhere.
    fn other_end(&self) -> Misfit {
        Misfit {
            seen: self.base.end_seen.unwrap_or_default(),
        }
    }

    /// A side without lines names the line above its place. One with lines has no line 0.
    fn lines_before(&self, start: u32, lines: u32) -> Result<u64, Misfit> {
        match lines {
            0 => Ok(start.into()),
            _ => u64::from(start).checked_sub(1).ok_or(self.malformed()),
        }
    }

    /// Copies the lines above the hunk.
    fn go_to(&mut self, hunk: &Hunk) -> Result<(), Misfit> {
        let above = self.lines_before(hunk.old_start, hunk.old_lines)?;
        let count = above.checked_sub(self.old_lines).ok_or(self.malformed())?;
        self.old_lines += count;
        self.new_lines += count;

        let mut due = count as u32;
        let start = self.offset;
        while due > 0 {
            if self.unseen > 0 {
                let lines = due.min(self.unseen);
                self.result.push_unseen(lines);
                self.unseen -= lines;
                due -= lines;
            } else if let Some(line) = self.next_piece()? {
                self.result.pieces.push(Piece::Line(line));
                due -= 1;
            }
        }
        let copied = &self.base.bytes[start..self.offset];
        self.result.bytes.extend_from_slice(copied);
        Ok(())
    }

    /// Steps over the next piece. `None` means that an unseen stretch has begun.
    fn next_piece(&mut self) -> Result<Option<Line>, Misfit> {
        match self.base.pieces.get(self.piece) {
            Some(Piece::Line(line)) => {
                self.piece += 1;
                self.offset += line.length as usize;
                return Ok(Some(*line));
            }
            Some(Piece::Unseen(lines)) => {
                self.piece += 1;
                self.unseen = *lines;
            }
            None if self.base.is_open_ended => self.unseen = u32::MAX,
            None => return Err(self.other_end()),
        }
        Ok(None)
    }

    fn take(&mut self, line: &HunkLine) -> Result<(), Misfit> {
        if line.marker == b'+' {
            return self.write(&line.bytes, Some(self.reading.origin), line.is_masked);
        }
        self.old_lines += 1;
        let start = self.offset;
        let known = match self.unseen {
            0 => self.next_piece()?,
            _ => None,
        };
        let base = self.base;
        let bytes = &base.bytes[start..self.offset];
        match known {
            None => self.unseen -= 1,
            Some(known) if self.is_same(bytes, &line.bytes, known.is_masked || line.is_masked) => {}
            Some(known) => return Err(Misfit { seen: known.seen }),
        }
        match known {
            _ if line.marker == b'-' => Ok(()),
            None => self.write(&line.bytes, None, line.is_masked),
            // Of two spellings, one that no archive can have changed is the true one.
            Some(known) if line.is_masked => self.write(bytes, known.origin, known.is_masked),
            Some(known) => self.write(&line.bytes, known.origin, false),
        }
    }

    fn is_same(&self, known: &[u8], mailed: &[u8], is_masked: bool) -> bool {
        if known == mailed {
            return true;
        }
        // A CVS hook shows a new file as it is, which hides whether its last line has an end.
        if self.reading.is_cvs && known.strip_suffix(b"\n") == Some(mailed) {
            return true;
        }
        let agree_under =
            |mask: &String| without_spelling(known, mask) == without_spelling(mailed, mask);
        is_masked && self.reading.known_masks.iter().any(agree_under)
    }

    fn write(
        &mut self,
        bytes: &[u8],
        origin: Option<Origin>,
        is_masked: bool,
    ) -> Result<(), Misfit> {
        // Only a file's last line can lack its end.
        if self.result.bytes.last().is_some_and(|last| *last != b'\n') {
            return Err(self.other_end());
        }
        self.new_lines += 1;
        let line = Line {
            length: 0,
            origin,
            seen: self.reading.origin,
            is_masked,
        };
        self.result.push_line(bytes, line);
        Ok(())
    }

    /// The lines that are left of an unseen stretch, unless that is the open end.
    fn unseen_inside(&self) -> u32 {
        let is_past_end = self.base.is_open_ended && self.piece == self.base.pieces.len();
        if is_past_end { 0 } else { self.unseen }
    }

    fn end_here(mut self) -> Result<Text, Misfit> {
        if self.piece < self.base.pieces.len() || self.unseen_inside() > 0 {
            return Err(self.other_end());
        }
        self.result.end_seen = Some(self.reading.origin);
        Ok(self.result)
    }

    fn copy_rest(mut self) -> Result<Text, Misfit> {
        self.result.push_unseen(self.unseen_inside());
        let Text { bytes, pieces, .. } = self.base;
        self.result.pieces.extend_from_slice(&pieces[self.piece..]);
        self.result.bytes.extend_from_slice(&bytes[self.offset..]);
        self.result.is_open_ended = self.base.is_open_ended;
        Ok(self.result)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Applies each diff in turn. An unseen line shows as `?`, and an open end as `…`.
    fn after(mut text: Text, diffs: &[&str]) -> Result<String, Misfit> {
        for diff in diffs {
            let mail = format!("From: a@example.org\nSubject: a\n\n--- a/a\n+++ b/a\n{diff}");
            let record = hunkmail_parse::parse_mail(mail.as_bytes())
                .unwrap()
                .remove(0);
            let reading = Reading {
                origin: 1,
                context: context_of(&record),
                mask: Some(" at "),
                known_masks: &[" at ".into()],
                is_cvs: false,
            };
            text = apply(&text, &record.files[0].hunks, &reading)?;
        }
        let mut shown = String::new();
        for (piece, bytes) in text.passages() {
            match piece {
                Piece::Line(_) => shown += str::from_utf8(bytes).unwrap(),
                Piece::Unseen(lines) => shown += &"?\n".repeat(lines as usize),
            }
        }
        Ok(shown + if text.is_open_ended { "…" } else { "" })
    }

    #[test]
    fn a_hunk_applies_only_at_its_own_lines() {
        for (diff, want) in [
            ("@@ -1,3 +1,3 @@\n a\n-b\n+B\n c\n", Some("a\nB\nc\nd@e\n")),
            ("@@ -2,0 +3 @@\n+x\n", Some("a\nb\nx\nc\nd@e\n")),
            ("@@ -3,2 +3 @@\n c\n-d at e\n", Some("a\nb\nc\n")),
            ("@@ -4 +4 @@\n-d@e\n+d\n\\ No newline\n", Some("a\nb\nc\nd")),
            // One line off, other context, past the end, a hunk lost above, and an early end.
            ("@@ -2,3 +2,3 @@\n a\n-b\n+B\n c\n", None),
            ("@@ -1,3 +1,3 @@\n a \n-b\n+B\n c\n", None),
            ("@@ -9,0 +10 @@\n+x\n", None),
            ("@@ -2 +5 @@\n-b\n+B\n", None),
            ("@@ -1,2 +1,2 @@\n a\n-b\n+B\n", None),
        ] {
            let text = Text::of_bytes(b"a\nb\nc\nd@e\n".into(), 0);
            assert_eq!(after(text, &[diff]).ok().as_deref(), want, "{diff}");
        }
    }

    #[test]
    fn hunks_reveal_a_file_that_was_never_mailed() {
        let diffs = [
            "@@ -3,2 +3,3 @@\n c\n+x\n d\n",
            "@@ -7 +7,2 @@\n f\n+g\n",
            "@@ -1,2 +1,3 @@\n a\n+y\n b\n",
            "@@ -6,3 +6,2 @@\n d\n-e\n f\n",
        ];
        for (count, want) in [
            (1, "?\n?\nc\nx\nd\n…"),
            (2, "?\n?\nc\nx\nd\n?\nf\ng\n"),
            (3, "a\ny\nb\nc\nx\nd\n?\nf\ng\n"),
            (4, "a\ny\nb\nc\nx\nd\nf\ng\n"),
        ] {
            assert_eq!(after(Text::unseen(), &diffs[..count]).unwrap(), want);
        }
    }
}
