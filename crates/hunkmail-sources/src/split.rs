//! Splits a mailbox into its mails as a stream, holding one mail and one chunk in memory.

use std::io::{self, Read};
use std::ops::ControlFlow;

use memchr::memmem::Finder;

use crate::buffer::make_room;
use crate::error::{Cause, Error};
use crate::limits::{MAX_MAIL_BYTES, MAX_SKIPPED_BYTES};
use crate::mbox;
use crate::place::Place;
use crate::raw_mail::{RawMail, Sink};

const CHUNK_BYTES: usize = 256 << 10;

/// Hands each mail to `sink`. The input begins at `place`.
pub fn split(input: &mut dyn Read, place: Place, sink: &mut Sink) -> io::Result<ControlFlow<()>> {
    let mut splitter = Splitter {
        buffer: Vec::new(),
        start: 0,
        scanned: 0,
        skipped: 0,
        place,
        sink,
    };
    let mut received = splitter.read_chunk(input);
    let finder = Finder::new(mbox::separator_start(&splitter.buffer));
    while let Ok(CHUNK_BYTES) = received {
        // A separator near the end of the buffer can be judged only with the next chunk.
        let settled = splitter.buffer.len() - mbox::SEPARATOR_BYTES;
        if splitter.emit_mails(&finder, settled).is_break() {
            return Ok(ControlFlow::Break(()));
        }
        splitter.release(settled)?;
        received = splitter.read_chunk(input);
    }
    // What arrived before a read error still counts, up to the last whole mail.
    let end = splitter.buffer.len();
    if splitter.emit_mails(&finder, end).is_break() {
        return Ok(ControlFlow::Break(()));
    }
    received?;
    Ok(splitter.emit(end))
}

struct Splitter<'a, 'b> {
    buffer: Vec<u8>,
    /// Where the current mail begins in the buffer.
    start: usize,
    /// Where in the buffer the search for a separator goes on.
    scanned: usize,
    /// Bytes of the current mail that were thrown away because it is too large.
    skipped: u64,
    /// Where the current mail begins in the stream.
    place: Place,
    sink: &'a mut Sink<'b>,
}

impl Splitter<'_, '_> {
    fn read_chunk(&mut self, input: &mut dyn Read) -> io::Result<usize> {
        input.take(CHUNK_BYTES as u64).read_to_end(&mut self.buffer)
    }

    /// Hands over every mail that ends at or before `settled`.
    fn emit_mails(&mut self, finder: &Finder, settled: usize) -> ControlFlow<()> {
        while let Some(distance) = finder.find(&self.buffer[self.scanned..]) {
            let line_start = self.scanned + distance + 1;
            if line_start > settled {
                break;
            }
            self.scanned = line_start;
            if mbox::is_separator(&self.buffer[line_start..]) {
                self.emit(line_start)?;
            }
        }
        ControlFlow::Continue(())
    }

    /// Hands over the current mail, and begins the next at `end`.
    fn emit(&mut self, end: usize) -> ControlFlow<()> {
        let bytes = &self.buffer[self.start..end];
        let length = self.skipped + bytes.len() as u64;
        let place = self.place.clone();
        self.start = end;
        self.skipped = 0;
        self.place.offset += length;

        if length > MAX_MAIL_BYTES as u64 {
            return (self.sink)(Err(Error::at(place, Cause::MAIL_TOO_LARGE)));
        }
        if place.offset == 0 && mbox::is_title(bytes) {
            return ControlFlow::Continue(());
        }
        let bytes = bytes.to_vec();
        (self.sink)(Ok(RawMail { bytes, place }))
    }

    /// Makes room for a chunk: drops the mails that are done, and an oversized one up to `settled`.
    fn release(&mut self, settled: usize) -> io::Result<()> {
        let held = settled - self.start;
        if self.skipped > 0 || held > MAX_MAIL_BYTES {
            self.skipped += held as u64;
            self.start = settled;
        }
        if self.skipped > MAX_SKIPPED_BYTES {
            return Err(io::Error::other(format!(
                "the mail at byte {} is {} and has no end in sight",
                self.place.offset,
                Cause::MAIL_TOO_LARGE
            )));
        }
        self.buffer.drain(..self.start);
        self.scanned = settled - self.start;
        self.start = 0;
        make_room(&mut self.buffer, MAX_MAIL_BYTES + 4 * CHUNK_BYTES)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_separator_is_found_wherever_a_chunk_ends() {
        let top = "From ada Mon Jun  3 09:00:00 2024\nTo: bo\n\n";
        let edges = [CHUNK_BYTES - mbox::SEPARATOR_BYTES, CHUNK_BYTES];
        for second in edges.into_iter().flat_map(|edge| edge - 45..edge + 8) {
            let mailbox = format!("{top}{}\n{top}", "x".repeat(second - top.len() - 1));
            let mut found = Vec::new();
            let flow = split(&mut mailbox.as_bytes(), Place::default(), &mut |mail| {
                let mail = mail.unwrap();
                found.push((mail.place.offset as usize, mail.bytes.len()));
                ControlFlow::Continue(())
            });
            assert!(flow.unwrap().is_continue());
            assert_eq!(found, [(0, second), (second, top.len())]);
        }
    }
}
