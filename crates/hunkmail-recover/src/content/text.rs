//! What is known of a file's content: lines, and stretches that no mail showed.

/// The version that brought a line.
pub type Origin = u32;

#[derive(Clone, Default)]
pub struct Text {
    /// The known lines, one after another.
    pub bytes: Vec<u8>,
    pub pieces: Vec<Piece>,
    /// More lines may follow the last piece.
    pub is_open_ended: bool,
    /// The latest version whose hunks showed where it ends.
    pub end_seen: Option<Origin>,
}

#[derive(Clone, Copy)]
pub enum Piece {
    Line(Line),
    /// This many lines that no mail showed.
    Unseen(u32),
}

#[derive(Clone, Copy)]
pub struct Line {
    /// Its bytes, with the line end.
    pub length: u32,
    pub added: Added,
    /// The version whose hunks first showed it.
    pub first_seen: Origin,
    /// The latest version whose hunks showed it.
    pub seen: Origin,
    /// An archive may have changed it.
    pub is_masked: bool,
}

/// When a line came into its file.
#[derive(Clone, Copy, PartialEq)]
pub enum Added {
    In(Origin),
    /// It was there before the file's first mail.
    BeforeMail,
    /// A missing or damaged mail has broken its trail, so any commit may have brought it.
    Untraced,
}

impl Text {
    /// A file of which nothing is known.
    pub fn unseen() -> Text {
        Text {
            is_open_ended: true,
            ..Text::default()
        }
    }

    /// A file that one version gives as a whole.
    pub fn of_bytes(bytes: Vec<u8>, origin: Origin) -> Text {
        let mut pieces = Vec::new();
        for line in bytes.split_inclusive(|byte| *byte == b'\n') {
            pieces.push(Piece::Line(Line {
                length: line.len() as u32,
                added: Added::In(origin),
                first_seen: origin,
                seen: origin,
                is_masked: false,
            }));
        }
        Text {
            bytes,
            pieces,
            is_open_ended: false,
            end_seen: Some(origin),
        }
    }

    pub fn is_whole(&self) -> bool {
        let is_line = |piece: &Piece| matches!(piece, Piece::Line(_));
        !self.is_open_ended && self.pieces.iter().all(is_line)
    }

    /// Whether hunks have shown each of its lines, and its end if it has one, since that version.
    pub fn is_seen_since(&self, version: Origin) -> bool {
        let is_old = |piece: &Piece| matches!(piece, Piece::Line(line) if line.seen < version);
        (self.is_open_ended || self.end_seen >= Some(version)) && !self.pieces.iter().any(is_old)
    }

    /// Each piece with its bytes.
    pub fn passages(&self) -> impl Iterator<Item = (Piece, &[u8])> {
        let mut start = 0;
        self.pieces.iter().map(move |&piece| {
            let length = match piece {
                Piece::Line(line) => line.length as usize,
                Piece::Unseen(_) => 0,
            };
            start += length;
            (piece, &self.bytes[start - length..start])
        })
    }

    pub fn lines_mut(&mut self) -> impl Iterator<Item = &mut Line> {
        self.pieces.iter_mut().filter_map(|piece| match piece {
            Piece::Line(line) => Some(line),
            Piece::Unseen(_) => None,
        })
    }

    /// The first line that an archive may have changed.
    pub fn first_masked(&self) -> Option<Line> {
        self.pieces.iter().find_map(|piece| match piece {
            Piece::Line(line) if line.is_masked => Some(*line),
            _ => None,
        })
    }

    /// Adds a line with these bytes, and all else as in `like`.
    pub fn push_line(&mut self, bytes: &[u8], like: Line) {
        self.bytes.extend_from_slice(bytes);
        self.pieces.push(Piece::Line(Line {
            length: bytes.len() as u32,
            ..like
        }));
    }

    pub fn push_unseen(&mut self, lines: u32) {
        match self.pieces.last_mut() {
            _ if lines == 0 => {}
            Some(Piece::Unseen(before)) => *before = before.saturating_add(lines),
            _ => self.pieces.push(Piece::Unseen(lines)),
        }
    }
}
