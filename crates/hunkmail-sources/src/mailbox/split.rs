//! Splits a mailbox into its mails as a stream, holding one mail and one chunk in memory.

use std::io::{self, Read};
use std::ops::ControlFlow;

use memchr::memmem::Finder;

use super::attached::OpenParts;
use super::content_length::DeclaredLength;
use super::mbox;
use super::separator::{SEPARATOR_BYTES, Separator};
use crate::buffer::make_room;
use crate::error::{Cause, Error};
use crate::limits::{MAX_MAIL_BYTES, MAX_SKIPPED_BYTES};
use crate::place::Place;
use crate::raw_mail::{RawMail, Sink};
use crate::sniff::without_bom;

const CHUNK_BYTES: usize = 256 << 10;

/// Hands each mail to `sink`. The input begins at `place`.
pub fn split(input: &mut dyn Read, place: Place, sink: &mut Sink) -> io::Result<ControlFlow<()>> {
    let mut splitter = MailboxSplitter {
        buffer: Vec::new(),
        start: 0,
        scanned: 0,
        skipped: 0,
        separator: Separator::FromLine,
        attachments: OpenParts::default(),
        declared_length: DeclaredLength::Unchecked,
        place,
        sink,
    };
    let mut received = splitter.read_chunk(input);
    splitter.separator = Separator::of(&splitter.buffer);
    let finder = Finder::new(splitter.separator.needle());
    while let Ok(CHUNK_BYTES) = received {
        // A separator near the end of the buffer can be judged only with the next chunk.
        let settled = splitter.buffer.len() - SEPARATOR_BYTES;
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

struct MailboxSplitter<'a, 'b> {
    buffer: Vec<u8>,
    /// Where the current mail begins in the buffer.
    start: usize,
    /// Where in the buffer the search for a separator goes on.
    scanned: usize,
    /// Bytes of the current mail that were thrown away because it is too large.
    skipped: u64,
    separator: Separator,
    /// Those of the current mail.
    attachments: OpenParts,
    /// That of the current mail.
    declared_length: DeclaredLength,
    /// Where the current mail begins in the stream.
    place: Place,
    sink: &'a mut Sink<'b>,
}

impl MailboxSplitter<'_, '_> {
    fn read_chunk(&mut self, input: &mut dyn Read) -> io::Result<usize> {
        input.take(CHUNK_BYTES as u64).read_to_end(&mut self.buffer)
    }

    /// Hands over every mail that ends at or before `settled`.
    fn emit_mails(&mut self, finder: &Finder, settled: usize) -> ControlFlow<()> {
        while let Some(distance) = finder.find(&self.buffer[self.scanned..]) {
            let found = self.scanned + distance;
            let line_start = self.separator.start(&self.buffer[..found]);
            let Some(line_start) = line_start.filter(|start| *start > self.start) else {
                self.scanned = found + 1;
                continue;
            };
            if line_start > settled {
                break;
            }
            let is_in_body = match self.declared_length(settled) {
                DeclaredLength::Unchecked => {
                    // The line is judged again with the next chunk.
                    self.scanned = found;
                    return ControlFlow::Continue(());
                }
                DeclaredLength::Unusable => false,
                DeclaredLength::Fitting(length) => line_start < self.start + length,
            };
            self.scanned = found + 1;
            if !is_in_body && self.is_next_mail(line_start) {
                self.emit(line_start)?;
            }
        }
        self.scanned = settled;
        ControlFlow::Continue(())
    }

    fn declared_length(&mut self, settled: usize) -> DeclaredLength {
        if self.separator != Separator::FromLine || self.skipped > 0 {
            return DeclaredLength::Unusable;
        }
        if self.declared_length == DeclaredLength::Unchecked {
            let is_whole = settled == self.buffer.len();
            self.declared_length = DeclaredLength::of(&self.buffer[self.start..], is_whole);
        }
        self.declared_length
    }

    fn is_next_mail(&mut self, line_start: usize) -> bool {
        let mail = without_bom(&self.buffer[self.start..line_start]);
        let rest = without_bom(&self.buffer[line_start..]);
        if !self.separator.opens(rest) {
            return false;
        }
        // The top of an oversized mail is gone.
        self.skipped > 0 || (self.separator.may_follow(mail) && !self.attachments.hold(mail, rest))
    }

    /// Hands over the current mail, and begins the next at `end`.
    fn emit(&mut self, end: usize) -> ControlFlow<()> {
        let bytes = &self.buffer[self.start..end];
        let length = self.skipped + bytes.len() as u64;
        let place = self.place.clone();
        self.start = end;
        self.skipped = 0;
        self.attachments = OpenParts::default();
        self.declared_length = DeclaredLength::Unchecked;
        self.place.offset += length;

        if length > MAX_MAIL_BYTES as u64 {
            return (self.sink)(Err(Error::at(place, Cause::MAIL_TOO_LARGE)));
        }
        if place.offset == 0 && mbox::is_title(bytes) {
            return ControlFlow::Continue(());
        }
        let bytes = bytes.to_vec();
        (self.sink)(Ok(RawMail::new(bytes, place)))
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
        self.scanned = self.scanned.saturating_sub(self.start);
        self.start = 0;
        make_room(&mut self.buffer, MAX_MAIL_BYTES + 4 * CHUNK_BYTES)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const POSTMARK: &str = "From ada Mon Jun  3 09:00:00 2024\n";
    const PATCH: &str = "From 3c3c3c3c Mon Sep 17 00:00:00 2001\nFrom: ada\n\n";
    const OPEN_PART: &str = "Content-Type: multipart/mixed;\n Boundary=\"a b\"\n\n\
                             --a b\nContent-Type: text/plain;\n name=a\n\n";

    fn assert_splits_into(mails: &[&str]) {
        let mailbox = mails.concat();
        assert!(mbox::is_mailbox(mailbox.as_bytes()), "{mailbox:?}");
        let mut found = Vec::new();
        let flow = split(&mut mailbox.as_bytes(), Place::default(), &mut |mail| {
            found.push(String::from_utf8(mail.unwrap().bytes).unwrap());
            ControlFlow::Continue(())
        });
        assert!(flow.unwrap().is_continue());
        assert_eq!(found, mails);
    }

    #[test]
    fn every_kind_of_separator_splits_its_mailbox() {
        for separator in [
            "From \r\n",
            "From - Mon Jun 03 09:00:00 2024\n",
            "From ada Mon Jun  3 09:00:00 2024\n>From - Mon Jun 03 2024 09:00:07\n",
            "From ada Mon Jun  3 09:00:00 2024\nFrom - Mon Jun 03 2024 09:00:07\n",
            "From ada Mon Jun  3 09:00:00 2024\n\nCc: cy\n",
            "\x1f\x0c\n0,,\n*** EOOH ***\n",
            "X-Envelope-From: ada\n",
            "2024\n",
        ] {
            let mail = format!("{separator}To: bo\n\nFrom here on\nTo: cy\n\n\n");
            assert_splits_into(&[&mail, &mail, &mail]);
        }
    }

    #[test]
    fn a_mail_that_announces_a_patch_keeps_those_pasted_into_it() {
        let announcement = format!("{POSTMARK}Subject: [PATCH] a\nMessage-ID: <1@a>\n\nHere:\n\n");
        let pasted = format!("{announcement}{PATCH}diff a b\n{PATCH}");
        let complete = format!("{announcement}diff a b\n");
        let sent = PATCH.replace("From:", "Message-Id: <2@a>\nFrom:");
        assert_splits_into(&[&pasted, &complete, PATCH, &announcement, &sent]);
    }

    #[test]
    fn an_attachment_keeps_its_from_lines() {
        let plain = format!("{POSTMARK}To: bo\n\n");
        let patches = format!("{POSTMARK}{OPEN_PART}{PATCH}{PATCH}--a b--\n");
        let forward = format!("{POSTMARK}{OPEN_PART}{plain}--a b--\n");
        let cut_short = format!("{POSTMARK}{OPEN_PART}Half a\n");
        assert_splits_into(&[&patches, PATCH, &forward, &cut_short, &plain, PATCH]);
    }

    #[test]
    fn a_content_length_counts_if_it_fits() {
        let plain = format!("{POSTMARK}To: bo\n\n");
        let declaring = |length: usize| format!("{POSTMARK}Content-Length: {length}\n\nSee:\n");
        for filler in [0, CHUNK_BYTES - 200, 3 * CHUNK_BYTES] {
            let pasted = format!("{PATCH}{}\n{plain}Well?\n", "x".repeat(filler));
            let length = "See:\n".len() + pasted.len();
            let whole = format!("{}{pasted}\n", declaring(length));
            assert_splits_into(&[&whole, &plain, &whole]);
        }
        let whole = format!("{}{PATCH}\n", declaring("See:\n".len() + PATCH.len()));
        let converted = whole.replace('\n', "\r\n");
        assert_splits_into(&[&converted, &converted]);
        for outdated in [0, 20, 10_000, 2 * CHUNK_BYTES, usize::MAX] {
            let long = format!("{plain}{}\n", "x".repeat(CHUNK_BYTES));
            assert_splits_into(&[&declaring(outdated), &plain, &long, &plain]);
        }
    }

    #[test]
    fn a_separator_is_found_wherever_a_chunk_ends() {
        let top = "From ada Mon Jun  3 09:00:00 2024\nTo: bo\n\n";
        let edges = [CHUNK_BYTES - SEPARATOR_BYTES, CHUNK_BYTES];
        let places = edges.into_iter().flat_map(|edge| edge - 45..edge + 8);
        for (second, mark) in places.flat_map(|at| [(at, ""), (at, "\u{feff}")]) {
            let mailbox = format!("{top}{}\n{mark}{top}", "x".repeat(second - top.len() - 1));
            let mut found = Vec::new();
            let flow = split(&mut mailbox.as_bytes(), Place::default(), &mut |mail| {
                let mail = mail.unwrap();
                found.push((mail.place.offset as usize, mail.bytes.len()));
                ControlFlow::Continue(())
            });
            assert!(flow.unwrap().is_continue());
            assert_eq!(found, [(0, second), (second, mark.len() + top.len())]);
        }
    }
}
