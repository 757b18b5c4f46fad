//! What a message says about the mails that it belongs with.

use hunkmail_parse::Record;
use percent_encoding::percent_decode_str;

/// The Message-IDs in a commit's trailers, as `b4 am` and `git am --message-id` add them:
///
/// ```text
/// Link: https://lore.example.org/r/20240603.1@example.org
/// Message-ID: <20240603.1@example.org>
/// ```
pub(crate) fn linked_message_ids(message: &str) -> Vec<String> {
    let mut ids = Vec::new();
    for line in message.lines() {
        if let Some(id) = value_of("message-id:", line) {
            ids.push(id.trim_matches(['<', '>']).into());
        } else if let Some(url) = value_of("link:", line) {
            ids.extend(message_id_in(url));
        }
    }
    ids
}

fn message_id_in(url: &str) -> Option<String> {
    let (_, address) = url.trim_matches(['<', '>']).split_once("://")?;
    let (_host, path) = address.split_once('/')?;
    let without_fragment = path.split('#').next()?;
    for piece in without_fragment.split('/') {
        let piece = percent_decode_str(piece).decode_utf8_lossy();
        if piece.contains('@') {
            return Some(piece.into_owned());
        }
    }
    None
}

/// b4 writes `change-id:` at the foot of a cover letter or a lone patch, and Gerrit's hook writes
/// `Change-Id:` into a message.
pub(crate) fn change_id(record: &Record) -> Option<&str> {
    let mut lines = record
        .notes
        .lines()
        .rev()
        .chain(record.message.lines().rev());
    lines.find_map(|line| value_of("change-id:", line))
}

/// The first word after the key.
fn value_of<'a>(key: &str, line: &'a str) -> Option<&'a str> {
    let (start, value) = line.split_at_checked(key.len())?;
    if !start.eq_ignore_ascii_case(key) {
        return None;
    }
    value.split_whitespace().next()
}

#[cfg(test)]
mod tests {
    use super::linked_message_ids;

    #[test]
    fn a_message_id_is_found_in_each_form_of_link() {
        for (line, want) in [
            ("Link: https://example.org/r/1.a@b.example", "1.a@b.example"),
            ("LINK: http://example.org/all/1%2Fa%40b/T/#u [1]", "1/a@b"),
            ("Link: <https://example.org/1+a@b#t>", "1+a@b"),
            ("Message-Id: <1@b>", "1@b"),
            ("Link: https://ada@example.org/bug/7", ""),
            ("> Link: https://example.org/r/1@b", ""),
        ] {
            assert_eq!(linked_message_ids(line).join(" "), want, "{line}");
        }
    }
}
