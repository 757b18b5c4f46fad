//! Keeps git working while its reader is busy.
//!
//! A pipe holds 64 KiB, which git fills in a few milliseconds. It would then stand still whenever
//! the reader stores a batch, and git is the slower of the two.

use std::io::{self, BufRead, Cursor, Read};
use std::sync::mpsc::{self, Receiver};
use std::thread::Scope;

const PIECE_BYTES: usize = 64 << 10;
/// About half a second of diffs.
const PIECES_AHEAD: usize = 64;

/// The input's bytes, which another thread reads. That ends, and closes the input, soon after this
/// is dropped.
pub struct ReadAhead {
    piece: Cursor<Vec<u8>>,
    later: Receiver<io::Result<Vec<u8>>>,
}

impl ReadAhead {
    pub fn new<'s>(scope: &'s Scope<'s, '_>, mut input: impl Read + Send + 's) -> ReadAhead {
        let (sender, later) = mpsc::sync_channel(PIECES_AHEAD);
        scope.spawn(move || {
            loop {
                let mut piece = Vec::with_capacity(PIECE_BYTES);
                let read = (&mut input)
                    .take(PIECE_BYTES as u64)
                    .read_to_end(&mut piece);
                let is_last = !matches!(read, Ok(PIECE_BYTES));
                if sender.send(read.map(|_| piece)).is_err() || is_last {
                    break;
                }
            }
        });
        ReadAhead {
            piece: Cursor::default(),
            later,
        }
    }
}

impl BufRead for ReadAhead {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        if self.piece.fill_buf()?.is_empty()
            && let Ok(next) = self.later.recv()
        {
            self.piece = Cursor::new(next?);
        }
        self.piece.fill_buf()
    }

    fn consume(&mut self, bytes: usize) {
        self.piece.consume(bytes);
    }
}

impl Read for ReadAhead {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.fill_buf()?;
        self.piece.read(buffer)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_byte_comes_through_in_order() {
        let beyond_the_queue = PIECE_BYTES * (PIECES_AHEAD + 3) + 7;
        for length in [0, 1, PIECE_BYTES, PIECE_BYTES + 1, beyond_the_queue] {
            let input = Vec::from_iter((0..length).map(|at| (at % 251) as u8));
            let mut output = Vec::new();
            std::thread::scope(|scope| ReadAhead::new(scope, &input[..]).read_to_end(&mut output))
                .unwrap();
            assert!(output == input, "{length}");
        }
    }

    #[test]
    fn an_endless_input_is_let_go_with_its_reader() {
        let mut start = [0; 3];
        std::thread::scope(|scope| ReadAhead::new(scope, io::repeat(7)).read_exact(&mut start))
            .unwrap();
        assert_eq!(start, [7; 3]);
    }
}
