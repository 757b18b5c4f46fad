//! The marks with which a mail client deletes a mail, long before it removes the bytes.

use std::path::Path;

use super::babyl;
use super::emlx::Emlx;
use super::mbox::without_gap;
use super::separator::MMDF_MARK;
use crate::mirror::is_mirror;
use crate::raw_mail::RawMail;
use crate::sniff::{starts_with_ignoring_case, trim_start};

const MOZILLA_EXPUNGED: u32 = 0x0008;
const MOZILLA_IMAP_DELETED: u32 = 0x0020_0000;
const EVOLUTION_DELETED: u32 = 0x0002;
/// Where a colon is not allowed in a name, mbsync writes `;` and others `!`.
const MAILDIR_FLAG_MARKS: [char; 3] = [':', ';', '!'];

/// What the client's headers in a mailbox say of a mail.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum ClientMark {
    Unmarked,
    Live,
    Deleted,
}

impl ClientMark {
    fn marked(is_deleted: bool) -> ClientMark {
        if is_deleted {
            ClientMark::Deleted
        } else {
            ClientMark::Live
        }
    }
}

impl RawMail {
    /// Whether its owner's client marked it as expunged or trashed.
    pub fn is_deleted(&self) -> bool {
        let path = &self.place.path;
        let name = self.place.member.as_ref().map_or(path.as_path(), Path::new);
        if is_trashed_in_maildir(name) {
            return true;
        }
        // In a list's own archive, such a header came from the sender.
        status(&self.bytes) == ClientMark::Deleted && !is_of_a_list(path)
    }
}

/// A public-inbox, or a file that `fetch` downloaded.
fn is_of_a_list(input: &Path) -> bool {
    input.is_dir() || input.parent().is_some_and(is_mirror)
}

/// `cur/1717405200.M1P2.host:2,ST`. Dovecot's keywords follow in lower case.
fn is_trashed_in_maildir(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let Some((_, info)) = name.rsplit_once(MAILDIR_FLAG_MARKS) else {
        return false;
    };
    let Some(flags) = info.strip_prefix("2,") else {
        return false;
    };
    flags.contains('T') && flags.chars().all(|flag| flag.is_ascii_alphabetic())
}

/// A mail in a file of its own has its flags in its name, and any in its headers are outdated.
fn status(raw: &[u8]) -> ClientMark {
    let mail = trim_start(raw);
    if mail.starts_with(babyl::MARK) {
        return ClientMark::marked(babyl::is_deleted(mail));
    }
    if let Some(emlx) = Emlx::parse(mail) {
        return ClientMark::marked(emlx.is_deleted());
    }
    let mut status = ClientMark::Unmarked;
    if !mail.starts_with(b"From ") && !mail.starts_with(MMDF_MARK) {
        return status;
    }
    let mail = without_gap(mail);
    let mut start = 0;
    for end in memchr::memchr_iter(b'\n', &mail) {
        match &mail[start..end] {
            b"" | b"\r" => break,
            line @ [b'X' | b'x', ..] => status = status.max(status_in_header(line)),
            _ => {}
        }
        start = end + 1;
    }
    status
}

/// ```text
/// X-Mozilla-Status: 0009         Thunderbird
/// X-Mozilla-Status2: 00200000    Thunderbird's copy of an IMAP folder
/// X-Status: AD                   mutt, Alpine, Dovecot
/// X-Evolution: 0000002a-0012     Evolution: the mail's number, and its flags
/// ```
fn status_in_header(line: &[u8]) -> ClientMark {
    let is_deleted = if let Some(flags) = value_of("X-Mozilla-Status:", line) {
        has_bit(flags, MOZILLA_EXPUNGED)
    } else if let Some(flags) = value_of("X-Mozilla-Status2:", line) {
        has_bit(flags, MOZILLA_IMAP_DELETED)
    } else if let Some(flags) = value_of("X-Status:", line) {
        flags.contains('D') && flags.chars().all(|flag| "ADFT ".contains(flag))
    } else if let Some(value) = value_of("X-Evolution:", line) {
        let flags = value.split(['-', ';']).nth(1).unwrap_or_default();
        has_bit(flags, EVOLUTION_DELETED)
    } else {
        return ClientMark::Unmarked;
    };
    ClientMark::marked(is_deleted)
}

fn value_of<'a>(name: &str, line: &'a [u8]) -> Option<&'a str> {
    if !starts_with_ignoring_case(line, name) {
        return None;
    }
    str::from_utf8(line[name.len()..].trim_ascii()).ok()
}

fn has_bit(hexadecimal: &str, bit: u32) -> bool {
    u32::from_str_radix(hexadecimal, 16).is_ok_and(|flags| flags & bit != 0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_client_has_its_own_mark() {
        for (headers, expected) in [
            ("X-Mozilla-Status: 0009", ClientMark::Deleted),
            ("x-mozilla-status: 001B\r", ClientMark::Deleted),
            ("X-Mozilla-Status: 8001", ClientMark::Live),
            ("X-Mozilla-Status2: 00200000", ClientMark::Deleted),
            ("X-Mozilla-Status2: 00000008", ClientMark::Live),
            (
                "X-Status: A D \nX-Mozilla-Status: 0001",
                ClientMark::Deleted,
            ),
            ("X-Status: T", ClientMark::Live),
            ("X-Status: DELIVERED", ClientMark::Live),
            (
                "X-Evolution: 0000002a-0012; flags=junk",
                ClientMark::Deleted,
            ),
            ("X-Evolution: 00000002-0010", ClientMark::Live),
            ("Status: RO", ClientMark::Unmarked),
            ("To: bo\n\nX-Status: D", ClientMark::Unmarked),
            ("To: bo\r\n\r\nX-Status: D", ClientMark::Unmarked),
        ] {
            let mail = format!("From ada Mon Jun  3 09:00:00 2024\n{headers}\n\n");
            assert_eq!(status(mail.as_bytes()), expected, "{headers}");
        }
        assert_eq!(status(b"To: bo\nX-Status: D\n\n"), ClientMark::Unmarked);
    }

    #[test]
    fn a_maildir_has_the_mark_in_the_name() {
        for (name, expected) in [
            ("cur/1.host:2,T", true),
            ("cur/1.host,S=10,U=2:2,FSTab", true),
            ("cur/1.host;2,ST", true),
            ("cur/1.host!2,ST", true),
            ("cur/1.host:2,St", false),
            ("cur/1.T:2,S", false),
            ("cur/1.host:1,T", false),
            ("a:2,T/1.host", false),
            ("Notes:2,Tuesday.eml", false),
        ] {
            assert_eq!(is_trashed_in_maildir(name.as_ref()), expected, "{name}");
        }
    }
}
