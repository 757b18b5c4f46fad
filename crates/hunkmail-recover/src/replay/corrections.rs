//! What the rest of the mail says about a file that is not proven, and the guess that comes of it.
//!
//! A guess changes only what is given out. The replay goes on with the text as it was mailed.

use std::collections::HashSet;

use hunkmail_parse::{likely_at_signs, masked_at_signs};
use rustc_hash::FxHashMap;

use crate::content::text::{FilePiece, FileText, LineVersion};
use crate::timeline::cause::FlawInCommit;
use crate::timeline::commits::TimelineStep;
use crate::versions::history::VersionHistory;
use crate::versions::tree::VersionId;

#[derive(Default)]
pub struct Corrections {
    /// The addresses that the archive has with their `@`, in lower case.
    pub addresses: HashSet<String>,
    /// A line as an archive spells it, and as a clean mail does.
    pub clean_lines: FxHashMap<Vec<u8>, Vec<u8>>,
    /// The versions that first showed a file's last line, and gave it an end that it does not have.
    pub open_ends: HashSet<LineVersion>,
    /// By the line as it was. It changed in several files, and so most likely in all.
    pub missed_edits: FxHashMap<Vec<u8>, MissedEdit>,
}

/// A missing commit that changed a line in many files, such as the year of a copyright. Lists hold
/// back large mail, so these are the very commits that go missing.
pub struct MissedEdit {
    /// The commit after the gap.
    pub since: TimelineStep,
    pub cause: FlawInCommit,
}

impl Corrections {
    /// The text in its likeliest spelling.
    pub fn respell(&self, text: &FileText, history: &VersionHistory) -> FileText {
        let mut guess = FileText {
            is_open_ended: text.is_open_ended,
            end_seen: text.end_seen,
            ..FileText::default()
        };
        for (piece, bytes) in text.passages() {
            let line = match piece {
                FilePiece::Line(line) => line,
                FilePiece::Unseen(lines) => {
                    guess.push_unseen(lines);
                    continue;
                }
            };
            let mut spelled = bytes.to_vec();
            if line.is_masked {
                if let Some(clean) = self.clean_lines.get(bytes) {
                    spelled.clone_from(clean);
                } else if let Some(mask) = &history[line.first_seen as VersionId].file.at_mask {
                    spelled = self.with_at_signs(bytes, mask);
                }
            }
            let is_last = guess.pieces.len() + 1 == text.pieces.len();
            if is_last && self.open_ends.contains(&line.first_seen) {
                spelled.pop_if(|end| *end == b'\n');
            }
            guess.push_line(&spelled, line);
        }
        guess
    }

    fn with_at_signs(&self, bytes: &[u8], mask: &str) -> Vec<u8> {
        // The archive saw the line behind its marker. Offsets must hold in any charset.
        let mut line = String::from("+");
        for chunk in bytes.utf8_chunks() {
            line += chunk.valid();
            line += &"?".repeat(chunk.invalid().len());
        }
        let likely: HashSet<usize> = likely_at_signs(&line, mask).collect();
        let mut spelled = Vec::with_capacity(bytes.len());
        let mut copied = 0;
        for at in masked_at_signs(&line, mask) {
            let address = address_between(&line[1..at], &line[at + mask.len()..]);
            if likely.contains(&at) || self.addresses.contains(&address) {
                spelled.extend(&bytes[copied..at - 1]);
                spelled.push(b'@');
                copied = at - 1 + mask.len();
            }
        }
        spelled.extend(&bytes[copied..]);
        spelled
    }

    /// The earliest missed edit of one of the text's lines since mail last showed it.
    pub fn missed_edit_of(&self, text: &FileText, history: &VersionHistory) -> Option<&MissedEdit> {
        if self.missed_edits.is_empty() {
            return None;
        }
        let mut edits = Vec::new();
        for (piece, bytes) in text.passages() {
            if let FilePiece::Line(line) = piece
                && let Some(edit) = self.missed_edits.get(bytes)
                && history[line.seen as VersionId].step < edit.since
            {
                edits.push(edit);
            }
        }
        edits.into_iter().min_by_key(|edit| edit.since)
    }
}

/// The address that an `@` between the two texts would be part of, in lower case.
pub fn address_between(before: &str, after: &str) -> String {
    const LONGEST_PART: usize = 255;
    let is_in_address = |byte: &u8| byte.is_ascii_alphanumeric() || b"._+-".contains(byte);
    let user = before
        .bytes()
        .rev()
        .take(LONGEST_PART)
        .take_while(is_in_address)
        .count();
    let host = after
        .bytes()
        .take(LONGEST_PART)
        .take_while(is_in_address)
        .count();
    let (user, host) = (&before[before.len() - user..], &after[..host]);
    format!("{user}@{}", host.trim_end_matches('.')).to_ascii_lowercase()
}
