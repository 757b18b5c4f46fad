//! A mail as any reader of the list may see it.
//!
//! A stored mail also tells of its owner: blind copies, the mailbox and servers that it went
//! through, labels, a link that unsubscribes them, a moderator's password. New headers of that kind
//! appear all the time, so the site gives only those that it knows to be the writer's or the list's.

use std::borrow::Cow;

use encoding_rs::Encoding;
use hunkmail_sources::sniff::{is_mail, mail_start, trim_start};

const PUBLIC_HEADERS: [&str; 24] = [
    "from",
    "to",
    "cc",
    "reply-to",
    "mail-followup-to",
    "subject",
    "date",
    "message-id",
    "in-reply-to",
    "references",
    "mime-version",
    "organization",
    "user-agent",
    "x-mailer",
    "x-original-from",
    "archived-at",
    "list-id",
    "list-post",
    "list-archive",
    "x-mailing-list",
    "x-beenthere",
    "dkim-signature",
    "x-act-checkin",
    "x-bk-repository",
];
/// Those of MIME, of signed patches, and of hooks and review tools.
const PUBLIC_OPENINGS: [&str; 8] = [
    "content-",
    "x-developer-",
    "x-git-",
    "x-svn-",
    "x-cvs-",
    "x-hg-",
    "x-gerrit-",
    "x-patchwork-",
];
/// A title or a note that someone typed above a saved mail. It is more than the parser allows, so
/// that a mail which was read as a page does not go out with all its headers.
const MOST_LINES_ABOVE: usize = 10;

/// The mail with only its public headers. A saved page has none, and stays as it is.
pub fn without_private_headers(stored: &[u8]) -> Vec<u8> {
    let text = match Encoding::for_bom(stored) {
        Some((encoding, _)) if !encoding.is_ascii_compatible() => {
            Cow::Owned(encoding.decode(stored).0.into_owned().into_bytes())
        }
        _ => Cow::Borrowed(stored),
    };
    let text = trim_start(&text);
    let Some(start) = mail_start(text, MOST_LINES_ABOVE) else {
        return stored.into();
    };
    let mut rest = &text[start..];
    let mut public = Vec::with_capacity(rest.len());
    while !rest.is_empty() {
        let (headers, body) = rest.split_at(header_length(rest));
        push_public_headers(&mut public, headers);
        let next_mail = start_of_attached_mail(rest).unwrap_or(rest.len());
        public.extend(&body[..next_mail - headers.len()]);
        rest = &rest[next_mail..];
    }
    public
}

fn lines(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    text.split_inclusive(|byte| *byte == b'\n')
}

fn is_empty_line(line: &[u8]) -> bool {
    matches!(line, b"\n" | b"\r\n")
}

fn header_length(mail: &[u8]) -> usize {
    let headers = lines(mail).take_while(|line| !is_empty_line(line));
    headers.map(<[u8]>::len).sum()
}

/// Where the next mail begins that a part of the type `message/rfc822` holds.
fn start_of_attached_mail(text: &[u8]) -> Option<usize> {
    const MARK: &[u8] = b"content-type: message/";
    let mut is_announced = false;
    let mut offset = 0;
    for line in lines(text) {
        offset += line.len();
        if !is_empty_line(line) {
            is_announced |= line
                .get(..MARK.len())
                .is_some_and(|start| start.eq_ignore_ascii_case(MARK));
        } else if std::mem::take(&mut is_announced) && is_mail(&text[offset..]) {
            return Some(offset);
        }
    }
    None
}

fn push_public_headers(public: &mut Vec<u8>, headers: &[u8]) {
    let mut is_kept = true;
    for line in lines(headers) {
        if line.starts_with(b"From ") || line.starts_with(b">From ") {
            // A list names the subscriber in its envelope: `lamp-bounces+ada=example.org@`.
            let sender = line.split(|byte| *byte == b' ').nth(1).unwrap_or_default();
            is_kept = !sender.contains(&b'=') && !sender.contains(&b'+');
        } else if !line.starts_with(b" ") && !line.starts_with(b"\t") {
            is_kept = is_public(line);
        }
        if is_kept {
            public.extend(line);
        }
    }
}

fn is_public(header: &[u8]) -> bool {
    let name = header
        .split(|byte| *byte == b':')
        .next()
        .unwrap_or_default();
    let name = String::from_utf8_lossy(name.trim_ascii()).to_ascii_lowercase();
    // The length would be that of the stored body, which a mailbox may have escaped.
    let has_public_opening = PUBLIC_OPENINGS
        .iter()
        .any(|opening| name.starts_with(opening));
    PUBLIC_HEADERS.contains(&name.as_str()) || (has_public_opening && name != "content-length")
}

#[cfg(test)]
mod tests {
    use super::without_private_headers;

    const PUBLIC: &str = "From: ada@example.org\nTo: lamp@example.org,\n\tbo@example.org\n\
        Subject: Turn\nX-Git-Repo: lamp\n\nBcc: is a header.\n";
    const STORED: &str = "From lamp-bounces+cy=example.org@example.org Mon Jun  3 09:00:00 2024\n\
        Received: by mail.example.org\n for <cy@example.org>\nDelivered-To: cy@example.org\n\
        From: ada@example.org\nTo: lamp@example.org,\n\tbo@example.org\nBCC : di@example.org,\n\
        \ted@example.org\nSubject: Turn\nApproved: secret\nX-Gmail-Labels: boring\n\
        X-Git-Repo: lamp\nList-Unsubscribe: <https://example.org/token>\n\nBcc: is a header.\n";

    #[test]
    fn only_public_headers_go_out_however_the_mail_was_saved() {
        let with_crlf = |text: &str| text.replace('\n', "\r\n");
        let attached = |mail: &str| format!("{PUBLIC}--\nContent-Type: message/rfc822\n\n{mail}");
        let marked = format!("\u{feff}{STORED}");
        let utf_16: Vec<u8> = marked.encode_utf16().flat_map(u16::to_le_bytes).collect();
        for (stored, want) in [
            (STORED.into(), PUBLIC.into()),
            (with_crlf(STORED).into_bytes(), with_crlf(PUBLIC)),
            (format!("My notes\n\n{STORED}").into_bytes(), PUBLIC.into()),
            (marked.into_bytes(), PUBLIC.into()),
            (utf_16, PUBLIC.into()),
            (attached(STORED).into_bytes(), attached(PUBLIC)),
            ("<html>\nA: page".into(), "<html>\nA: page".into()),
        ] {
            assert_eq!(
                String::from_utf8(without_private_headers(&stored)).unwrap(),
                want
            );
        }
    }
}
