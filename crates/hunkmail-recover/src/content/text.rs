//! What is known of a file's content: lines, and stretches that no mail showed.

/// A version, in half the usual space since each line has three.
pub type LineVersion = u32;

#[derive(Clone, Default)]
pub struct FileText {
    /// The known lines, one after another.
    pub bytes: Vec<u8>,
    pub pieces: Vec<FilePiece>,
    /// More lines may follow the last piece.
    pub is_open_ended: bool,
    /// The latest version whose hunks showed where it ends.
    pub end_seen: Option<LineVersion>,
}

#[derive(Clone, Copy)]
pub enum FilePiece {
    Line(KnownLine),
    /// This many lines that no mail showed.
    Unseen(u32),
}

#[derive(Clone, Copy)]
pub struct KnownLine {
    /// Its bytes, with the line end.
    pub length: u32,
    pub added: Added,
    /// The version whose hunks first showed it.
    pub first_seen: LineVersion,
    /// The latest version whose hunks showed it.
    pub seen: LineVersion,
    /// An archive may have changed it.
    pub is_masked: bool,
}

/// When a line came into its file.
#[derive(Clone, Copy, PartialEq)]
pub enum Added {
    In {
        version: LineVersion,
        /// The number that it had there.
        number: u32,
    },
    /// It was there before the file's first mail.
    BeforeMail,
    /// A missing or damaged mail has broken its history, so any commit may have brought it.
    Untraced,
}

impl FileText {
    /// A file of which nothing is known.
    pub fn unseen() -> FileText {
        FileText {
            is_open_ended: true,
            ..FileText::default()
        }
    }

    /// A file that one version gives as a whole.
    pub fn of_bytes(bytes: Vec<u8>, origin: LineVersion) -> FileText {
        let mut pieces = Vec::new();
        for (number, line) in (1..).zip(bytes.split_inclusive(|byte| *byte == b'\n')) {
            pieces.push(FilePiece::Line(KnownLine {
                length: line.len() as u32,
                added: Added::In {
                    version: origin,
                    number,
                },
                first_seen: origin,
                seen: origin,
                is_masked: false,
            }));
        }
        FileText {
            bytes,
            pieces,
            is_open_ended: false,
            end_seen: Some(origin),
        }
    }

    pub fn is_whole(&self) -> bool {
        let is_line = |piece: &FilePiece| matches!(piece, FilePiece::Line(_));
        !self.is_open_ended && self.pieces.iter().all(is_line)
    }

    /// Whether hunks have shown each of its lines, and its end if it has one, since that version.
    pub fn is_seen_since(&self, version: LineVersion) -> bool {
        let is_old =
            |piece: &FilePiece| matches!(piece, FilePiece::Line(line) if line.seen < version);
        (self.is_open_ended || self.end_seen >= Some(version)) && !self.pieces.iter().any(is_old)
    }

    /// Each piece with its bytes.
    pub fn passages(&self) -> impl Iterator<Item = (FilePiece, &[u8])> {
        let mut start = 0;
        self.pieces.iter().map(move |&piece| {
            let length = match piece {
                FilePiece::Line(line) => line.length as usize,
                FilePiece::Unseen(_) => 0,
            };
            start += length;
            (piece, &self.bytes[start - length..start])
        })
    }

    pub fn lines_mut(&mut self) -> impl Iterator<Item = &mut KnownLine> {
        self.pieces.iter_mut().filter_map(|piece| match piece {
            FilePiece::Line(line) => Some(line),
            FilePiece::Unseen(_) => None,
        })
    }

    /// The first line that an archive may have changed.
    pub fn first_masked(&self) -> Option<KnownLine> {
        self.pieces.iter().find_map(|piece| match piece {
            FilePiece::Line(line) if line.is_masked => Some(*line),
            _ => None,
        })
    }

    /// Subversion stores a link as the text `link TARGET`, without a line end.
    pub fn link_target(&self) -> Option<FileText> {
        let target = self.bytes.strip_prefix(b"link ")?;
        let [FilePiece::Line(line)] = self.pieces[..] else {
            return None;
        };
        if target.ends_with(b"\n") {
            return None;
        }
        let mut link = FileText {
            end_seen: self.end_seen,
            ..FileText::default()
        };
        link.push_line(target, line);
        Some(link)
    }

    /// Adds a line with these bytes, and all else as in `like`.
    pub fn push_line(&mut self, bytes: &[u8], like: KnownLine) {
        self.bytes.extend_from_slice(bytes);
        self.pieces.push(FilePiece::Line(KnownLine {
            length: bytes.len() as u32,
            ..like
        }));
    }

    pub fn push_unseen(&mut self, lines: u32) {
        match self.pieces.last_mut() {
            _ if lines == 0 => {}
            Some(FilePiece::Unseen(before)) => *before = before.saturating_add(lines),
            _ => self.pieces.push(FilePiece::Unseen(lines)),
        }
    }
}
