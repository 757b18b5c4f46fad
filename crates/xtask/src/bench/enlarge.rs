//! Makes a larger corpus of distinct mails, whose vocabulary grows as a real one's does.
//!
//! Each further copy of a mail gets its own Message-IDs, hashes and times, and a third of the
//! identifiers are renamed throughout that copy.

use std::collections::HashSet;
use std::fs::File;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{BufWriter, Write};
use std::path::Path;
use std::sync::LazyLock;

use anyhow::Result;
use regex::bytes::{Captures, Regex};

use crate::bench::tools::each_mail;

static VARIED: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?-u)\d\d:\d\d:\d\d|\b[0-9a-f]{7,40}\b|\b[a-z][a-z0-9]*_\w+|@")
        .expect("a valid regex")
});

fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

fn vary(word: &[u8], copy: u8, names_mails: bool) -> Vec<u8> {
    match word {
        b"@" if names_mails => format!(".{copy}@").into(),
        [time @ .., b':', tens, ones] => [
            time,
            format!(":{:02}", ((tens - b'0') * 10 + (ones - b'0') + copy) % 60).as_bytes(),
        ]
        .concat(),
        // Digit by digit, so that an abbreviation still fits its hash.
        _ if word.iter().all(u8::is_ascii_hexdigit) && word.iter().any(u8::is_ascii_digit) => (0
            ..word.len())
            .map(|at| b"0123456789abcdef"[hash((copy, &word[..=at])) as usize % 16])
            .collect(),
        _ if word.contains(&b'_') && hash((word, copy)).is_multiple_of(3) => word
            .iter()
            .map(|byte| {
                if byte.is_ascii_lowercase() {
                    b'a' + (byte - b'a' + copy) % 26
                } else {
                    *byte
                }
            })
            .collect(),
        _ => word.into(),
    }
}

/// Copy 0 is the mail itself.
pub fn variant(mail: &[u8], copy: u8) -> Vec<u8> {
    if copy == 0 {
        return mail.into();
    }
    let mut varied = Vec::with_capacity(mail.len() + 64);
    for line in mail.split_inclusive(|byte| *byte == b'\n') {
        let is_header = |name: &str| {
            line.get(..name.len())
                .is_some_and(|start| start.eq_ignore_ascii_case(name.as_bytes()))
        };
        let names_mails = ["message-id:", "in-reply-to:", "references:"]
            .into_iter()
            .any(is_header);
        // A MIME boundary must stay as it is, wherever it stands.
        let is_boundary =
            is_header("content-type:") || (line.starts_with(b"--") && !line.starts_with(b"--- "));
        match is_boundary || line.trim_ascii_start().starts_with(b"boundary=") {
            true => varied.extend(line),
            false => varied.extend(
                &*VARIED.replace_all(line, |found: &Captures| vary(&found[0], copy, names_mails)),
            ),
        }
    }
    varied
}

/// Returns the number of distinct words after each copy.
pub fn write(mbox: &Path, copies: u8, target: &Path) -> Result<Vec<usize>> {
    let (mut out, mut words, mut vocabulary) = (
        BufWriter::new(File::create(target)?),
        HashSet::new(),
        Vec::new(),
    );
    for copy in 0..copies {
        each_mail(mbox, |mail| {
            let mail = variant(mail, copy);
            words.extend(
                mail.split(|byte| !byte.is_ascii_alphanumeric() && *byte != b'_')
                    .filter(|word| word.len() > 2)
                    .map(hash),
            );
            Ok(out.write_all(&[mail.trim_ascii_end(), b"\n\n"].concat())?)
        })?;
        vocabulary.push(words.len());
    }
    out.into_inner()?.sync_all()?;
    Ok(vocabulary)
}

#[test]
fn a_copy_keeps_its_shape_and_its_abbreviations() {
    let mail =
        "Message-ID: <1@example.org>\nDate: 09:00:59\n\n1234567abc 1234567 ada@example.org\n";
    let copy = String::from_utf8(variant(mail.as_bytes(), 2)).unwrap();
    let (header, body) = copy.split_once("\n\n").unwrap();
    assert_eq!(header, "Message-ID: <1.2@example.org>\nDate: 09:00:01");
    assert!(
        body[..7] == body[11..18]
            && !body.contains("1234567")
            && body.ends_with(" ada@example.org\n"),
        "{body}"
    );
}
