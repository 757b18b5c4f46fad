//! Applies hunks at exactly the lines that they name. Where the file is known they must agree with
//! it, and where it is not, their context reveals it.

use std::borrow::Cow;

use hunkmail_parse::{File, Hunk, Record};

use super::keywords;
use super::text::{Added, FilePiece, FileText, KnownLine, LineVersion};

/// What diff gives unless it is told otherwise. More may be a whole function, and tells nothing.
const USUAL_CONTEXT: usize = 3;

/// The hunks do not fit the text.
#[derive(Debug, PartialEq)]
pub struct Misfit {
    /// The latest version that showed the line at which they part, or else the end of the text.
    pub seen: LineVersion,
}

/// What hunks show of the text that they are applied to, besides their change.
pub enum Observation {
    /// One line in an archive's spelling and in the true one.
    Unmasked { masked: Vec<u8>, clean: Vec<u8> },
    /// The last line has no end, though the version that first showed it gave it one.
    OpenEnd { first_seen: LineVersion },
    /// The line at which they do not fit, and the latest version that showed it.
    Differs {
        known: Vec<u8>,
        mailed: Vec<u8>,
        seen: LineVersion,
    },
}

/// How to read one file's hunks.
#[derive(Clone, Copy)]
pub struct HunkSettings<'a> {
    pub origin: LineVersion,
    /// The mailer gives at least this many lines of context, so a hunk with fewer ends the file.
    pub context: usize,
    /// What an archive wrote for `@` in any of the repository's mail.
    pub known_masks: &'a [String],
    pub is_cvs: bool,
    /// When the lines came that the hunks are the first to show, but do not add.
    pub revealed: Added,
}

/// One line of a hunk, with the bytes that it has in the file.
struct ChangeLine<'a> {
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
fn ends_file(hunk: &Hunk, settings: &HunkSettings) -> bool {
    let empties_file = hunk.new_start == 0 && hunk.new_lines == 0 && settings.context > 0;
    let lacks_newline = hunk.text.contains("\n\\");
    empties_file || lacks_newline || trailing_context(hunk) < settings.context
}

pub fn apply(
    base: &FileText,
    file: &File,
    settings: &HunkSettings,
    observations: &mut Vec<Observation>,
) -> Result<FileText, Misfit> {
    let mut patcher = HunkApplier::new(base, settings, observations);
    for hunk in &file.hunks {
        patcher.go_to(hunk)?;
        for line in lines_of(hunk, file, settings.is_cvs) {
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
    if file
        .hunks
        .last()
        .is_some_and(|last| ends_file(last, settings))
    {
        patcher.end_here()
    } else {
        patcher.copy_rest()
    }
}

fn lines_of<'h>(hunk: &'h Hunk, file: &File, is_cvs: bool) -> impl Iterator<Item = ChangeLine<'h>> {
    let mailed = hunk.original.as_deref().unwrap_or(hunk.text.as_bytes());
    let mut lines = mailed.split_inclusive(|byte| *byte == b'\n').peekable();
    std::iter::from_fn(move || {
        let line = lines.next()?;
        let mut bytes = &line[1..];
        if lines.next_if(|next| next.starts_with(b"\\")).is_some() {
            bytes = bytes.strip_suffix(b"\n").unwrap_or(bytes);
        }
        Some(ChangeLine {
            marker: line[0],
            is_masked: file.may_be_altered(line),
            bytes: match is_cvs {
                true => keywords::collapsed(bytes),
                false => bytes.into(),
            },
        })
    })
}

/// What all of an archive's spellings of a line have in common. The same letter may come as `?` in
/// one mail and as `??` in the next.
fn without_spelling(line: &[u8], masks: &[String]) -> String {
    let mut line = String::from_utf8_lossy(line).into_owned();
    for mask in masks {
        line = line.replace(mask, "@");
    }
    line.replace(|c: char| !c.is_ascii() || c == '?', "")
}

/// Reads a text from the top, and writes the next.
struct HunkApplier<'a> {
    settings: &'a HunkSettings<'a>,
    observations: &'a mut Vec<Observation>,
    base: &'a FileText,
    /// The next piece of the base, and where its bytes begin.
    piece: usize,
    offset: usize,
    /// The lines that are left of an unseen stretch which was begun.
    unseen: u32,
    old_lines: u64,
    new_lines: u64,
    result: FileText,
}

impl<'a> HunkApplier<'a> {
    fn new(
        base: &'a FileText,
        settings: &'a HunkSettings,
        observations: &'a mut Vec<Observation>,
    ) -> HunkApplier<'a> {
        HunkApplier {
            observations,
            settings,
            base,
            piece: 0,
            offset: 0,
            unseen: 0,
            old_lines: 0,
            new_lines: 0,
            result: FileText {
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
            seen: self.settings.origin,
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
                self.result.pieces.push(FilePiece::Line(line));
                due -= 1;
            }
        }
        let copied = &self.base.bytes[start..self.offset];
        self.result.bytes.extend_from_slice(copied);
        Ok(())
    }

    /// Steps over the next piece. `None` means that an unseen stretch has begun.
    fn next_piece(&mut self) -> Result<Option<KnownLine>, Misfit> {
        match self.base.pieces.get(self.piece) {
            Some(FilePiece::Line(line)) => {
                self.piece += 1;
                self.offset += line.length as usize;
                return Ok(Some(*line));
            }
            Some(FilePiece::Unseen(lines)) => {
                self.piece += 1;
                self.unseen = *lines;
            }
            None if self.base.is_open_ended => self.unseen = u32::MAX,
            None => return Err(self.other_end()),
        }
        Ok(None)
    }

    fn take(&mut self, line: &ChangeLine) -> Result<(), Misfit> {
        if line.marker == b'+' {
            let (version, number) = (self.settings.origin, (self.new_lines + 1) as u32);
            return self.write_new(line, Added::In { version, number });
        }
        self.old_lines += 1;
        let start = self.offset;
        let known = match self.unseen {
            0 => self.next_piece()?,
            _ => None,
        };
        let Some(mut known) = known else {
            self.unseen -= 1;
            return match line.marker {
                b'-' => Ok(()),
                _ => self.write_new(line, self.settings.revealed),
            };
        };
        let base = self.base;
        let mut bytes = &base.bytes[start..self.offset];
        // A CVS hook shows a new file as it is, which hides whether its last line has an end.
        let is_open_end =
            self.settings.is_cvs && bytes.ends_with(b"\n") && !line.bytes.ends_with(b"\n");
        if is_open_end {
            bytes = &bytes[..bytes.len() - 1];
        }
        self.compare(known, bytes, line)?;
        if is_open_end {
            let first_seen = known.first_seen;
            self.observations.push(Observation::OpenEnd { first_seen });
        }
        if line.marker == b'-' {
            return Ok(());
        }
        // Of two spellings, one that no archive can have changed is the true one.
        if !line.is_masked {
            known.is_masked = false;
            bytes = &line.bytes;
        }
        self.write(bytes, known)
    }

    /// Fails unless the text's line and the hunk's are the same, in whichever spelling.
    fn compare(&mut self, known: KnownLine, bytes: &[u8], line: &ChangeLine) -> Result<(), Misfit> {
        let masks = self.settings.known_masks;
        let may_differ = known.is_masked || line.is_masked;
        let is_same = bytes == &*line.bytes
            || (may_differ
                && without_spelling(bytes, masks) == without_spelling(&line.bytes, masks));
        if !is_same {
            self.observations.push(Observation::Differs {
                known: bytes.into(),
                mailed: line.bytes.to_vec(),
                seen: known.seen,
            });
            return Err(Misfit { seen: known.seen });
        }
        let (masked, clean) = match (known.is_masked, line.is_masked) {
            (true, false) => (bytes.to_vec(), line.bytes.to_vec()),
            (false, true) => (line.bytes.to_vec(), bytes.to_vec()),
            _ => return Ok(()),
        };
        self.observations
            .push(Observation::Unmasked { masked, clean });
        Ok(())
    }

    fn write_new(&mut self, line: &ChangeLine, added: Added) -> Result<(), Misfit> {
        let new = KnownLine {
            length: 0,
            added,
            first_seen: self.settings.origin,
            seen: self.settings.origin,
            is_masked: line.is_masked,
        };
        self.write(&line.bytes, new)
    }

    fn write(&mut self, bytes: &[u8], mut line: KnownLine) -> Result<(), Misfit> {
        // Only a file's last line can lack its end.
        if self.result.bytes.last().is_some_and(|last| *last != b'\n') {
            return Err(self.other_end());
        }
        self.new_lines += 1;
        line.seen = self.settings.origin;
        self.result.push_line(bytes, line);
        Ok(())
    }

    /// The lines that are left of an unseen stretch, unless that is the open end.
    fn unseen_inside(&self) -> u32 {
        let is_past_end = self.base.is_open_ended && self.piece == self.base.pieces.len();
        if is_past_end { 0 } else { self.unseen }
    }

    fn end_here(mut self) -> Result<FileText, Misfit> {
        if self.piece < self.base.pieces.len() || self.unseen_inside() > 0 {
            return Err(self.other_end());
        }
        self.result.end_seen = Some(self.settings.origin);
        Ok(self.result)
    }

    fn copy_rest(mut self) -> Result<FileText, Misfit> {
        self.result.push_unseen(self.unseen_inside());
        let FileText { bytes, pieces, .. } = self.base;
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
    fn after(mut text: FileText, diffs: &[&str]) -> Result<String, Misfit> {
        for diff in diffs {
            let mail = format!("From: a at example.org\nSubject: a\n\n--- a/a\n+++ b/a\n{diff}");
            let record = hunkmail_parse::parse_mail(mail.as_bytes())
                .unwrap()
                .remove(0);
            let settings = HunkSettings {
                origin: 1,
                context: context_of(&record),
                known_masks: &[" at ".into()],
                is_cvs: false,
                revealed: Added::Untraced,
            };
            text = apply(&text, &record.files[0], &settings, &mut Vec::new())?;
        }
        let mut shown = String::new();
        for (piece, bytes) in text.passages() {
            match piece {
                FilePiece::Line(_) => shown += str::from_utf8(bytes).unwrap(),
                FilePiece::Unseen(lines) => shown += &"?\n".repeat(lines as usize),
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
            let text = FileText::of_bytes(b"a\nb\nc\nd@e\n".into(), 0);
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
            assert_eq!(after(FileText::unseen(), &diffs[..count]).unwrap(), want);
        }
    }
}
