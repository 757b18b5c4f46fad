//! What a message says about the mails that it belongs with.

use hunkmail_parse::Record;
use percent_encoding::percent_decode_str;

/// The Message-IDs in a commit's trailers, as `b4 am` and `git am --message-id` add them:
///
/// ```text
/// Link: https://lore.example.org/r/20240603.1@example.org
/// Message-ID: <20240603.1@example.org>
/// ```
pub fn linked_message_ids(message: &str) -> Vec<String> {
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

/// Words that set a link apart as one to something that the series builds on.
const FOUNDATION_WORDS: [&str; 7] = [
    "after", "appl", "base", "conflict", "depend", "requir", "top",
];

/// The Message-IDs that a cover letter or a lone patch gives for its earlier versions:
///
/// ```text
/// - Link to v2: https://lore.example.org/r/20240603.1@example.org
/// The previous version is here:
/// https://lore.example.org/r/20240520.1@example.org
/// ```
pub fn earlier_version_ids(text: &str) -> Vec<String> {
    let mut ids = Vec::new();
    let mut line_above = "";
    for line in text.lines().filter(|line| !line.is_empty()) {
        let Some(start) = line.find("://") else {
            line_above = line;
            continue;
        };
        let before = line[..start].trim_end_matches(char::is_alphabetic);
        let has_words = before.contains(char::is_alphabetic);
        let label = if has_words { before } else { line_above };
        if !line.starts_with('>') && names_a_version(label) {
            let url = line[start..].split([' ', '\t', '>', ')']).next();
            ids.extend(url.and_then(message_id_in));
        }
        line_above = "";
    }
    ids
}

fn names_a_version(label: &str) -> bool {
    let label = label.to_ascii_lowercase();
    let mut names_one = label.contains("previous version");
    for word in label.split(|letter: char| !letter.is_ascii_alphanumeric()) {
        if FOUNDATION_WORDS.iter().any(|start| word.starts_with(start)) {
            return false;
        }
        let unprefixed = word.trim_start_matches("rfc").trim_start_matches("patch");
        let digits = unprefixed.strip_prefix('v').unwrap_or_default();
        names_one |= word == "rfc" || digits.parse::<u8>().is_ok();
    }
    names_one
}

/// The Message-ID in the address of a mail's page: `https://lore.example.org/r/ID/T/#u`.
pub fn message_id_in(url: &str) -> Option<String> {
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
pub fn change_id(record: &Record) -> Option<&str> {
    let mut lines = record
        .notes
        .lines()
        .rev()
        .chain(record.message.lines().rev());
    lines.find_map(|line| value_of("change-id:", line))
}

/// The first word after the key.
pub fn value_of<'a>(key: &str, line: &'a str) -> Option<&'a str> {
    let (start, value) = line.split_at_checked(key.len())?;
    if !start.eq_ignore_ascii_case(key) {
        return None;
    }
    value.split_whitespace().next()
}

#[cfg(test)]
mod tests {
    use super::{earlier_version_ids, linked_message_ids};

    #[test]
    fn only_a_link_that_is_labelled_as_a_version_is_one() {
        for (text, want) in [
            ("- Link to v1: URL/", "1@b"),
            ("[RFCv2] <URL>", "1@b"),
            ("Changes since V1 (URL):", "1@b"),
            ("The previous version is here:\n\n[1] URL", "1@b"),
            ("v1: https://example.org/r/0@b\n[2] URL", "0@b"),
            ("Changes in v2:\n- turn as asked in URL", ""),
            ("This depends on the horn's v3: URL", ""),
            ("Based on v6.1 and\nURL", ""),
            ("Link: URL", ""),
            ("> v1: URL", ""),
        ] {
            let text = text.replace("URL", "https://example.org/r/1@b");
            assert_eq!(earlier_version_ids(&text).join(" "), want, "{text}");
        }
    }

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
