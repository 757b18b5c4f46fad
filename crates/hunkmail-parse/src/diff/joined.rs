//! Lines that were put together from several mailed ones, and the way back to those.

use std::borrow::Cow;

use crate::text::TextLine;

/// What broke a line in two.
#[derive(Clone, Copy)]
pub enum Seam {
    /// A server did, and may have added a character on either side of the break.
    Fold {
        mark: Option<char>,
        indent: Option<char>,
    },
    /// A carriage return inside the line was taken for a line end.
    CarriageReturn,
}

/// A mailed line that continues the one above.
pub struct Tail {
    pub at: usize,
    pub seam: Seam,
}

pub struct JoinedLines<'a> {
    lines: Vec<JoinedLine<'a>>,
}

struct JoinedLine<'a> {
    /// With any carriage return at its end.
    text: Cow<'a, str>,
    raw: Cow<'a, [u8]>,
    pieces: usize,
}

impl<'a> JoinedLines<'a> {
    /// The tails must be in order.
    pub fn new(mailed: &[TextLine<'a>], tails: &[Tail]) -> Self {
        let mut tails = tails.iter().peekable();
        let mut lines: Vec<JoinedLine> = Vec::new();
        for (at, line) in mailed.iter().enumerate() {
            if let Some(tail) = tails.next_if(|tail| tail.at == at)
                && let Some(above) = lines.last_mut()
            {
                above.append(*line, tail.seam);
            } else {
                lines.push(JoinedLine {
                    text: line.with_return(),
                    raw: line.raw.into(),
                    pieces: 1,
                });
            }
        }
        JoinedLines { lines }
    }

    pub fn lines(&self) -> Vec<TextLine<'_>> {
        self.lines
            .iter()
            .map(|line| TextLine {
                text: line.text.strip_suffix('\r').unwrap_or(&line.text),
                raw: &line.raw,
            })
            .collect()
    }

    /// How many mailed lines went into the first `count`.
    pub fn mailed_lines(&self, count: usize) -> usize {
        self.lines.iter().take(count).map(|line| line.pieces).sum()
    }
}

impl JoinedLine<'_> {
    fn append(&mut self, mut tail: TextLine, seam: Seam) {
        let text = self.text.to_mut();
        let raw = self.raw.to_mut();
        match seam {
            Seam::Fold { mark, indent } => {
                if let Some(mark) = mark {
                    text.truncate(text.rfind(mark).unwrap_or(text.len()));
                    let is_mark = |byte: &u8| char::from(*byte) == mark;
                    raw.truncate(raw.iter().rposition(is_mark).unwrap_or(raw.len()));
                }
                if indent.is_some() {
                    tail = tail.skip(1);
                }
            }
            Seam::CarriageReturn => {
                text.push('\r');
                raw.push(b'\r');
            }
        }
        text.push_str(&tail.with_return());
        raw.extend_from_slice(tail.raw);
        self.pieces += 1;
    }
}
