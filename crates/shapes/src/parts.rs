//! Very many MIME parts, and mails inside mails.

use crate::pieces::{MOST_COMMITS, MOST_ITEMS, commit, filled, mail, notice, numbered, small_diff};

const OPENING: &str = "--b\n\n";

fn multipart(subject: &str, parts: &str) -> String {
    let header = "Content-Type: multipart/mixed; boundary=b\n";
    mail(subject, header, &format!("{parts}--b--"))
}

pub fn tiny(bytes: usize) -> String {
    multipart(
        "a",
        &numbered(bytes, MOST_ITEMS, |_| format!("{OPENING}a\n")),
    )
}

pub fn with_many_headers(bytes: usize) -> String {
    multipart("a", &format!("--b\n{}\na\n", filled("a:\n", bytes)))
}

pub fn diffs_of_notice(bytes: usize) -> String {
    // A diff's `---` line counts as a boundary too.
    let diffs = numbered(bytes, MOST_ITEMS / 2, |number| {
        format!("{OPENING}{}", small_diff(number))
    });
    multipart("a", &format!("{OPENING}{}{diffs}", commit(0, "a")))
}

pub fn patches(bytes: usize) -> String {
    let patches = numbered(bytes, MOST_COMMITS, |number| {
        format!("{OPENING}{}", small_diff(number))
    });
    multipart("[PATCH] a", &format!("{OPENING}a\n{patches}"))
}

pub fn digest(bytes: usize) -> String {
    let rule = "-".repeat(30);
    let mails = numbered(bytes, MOST_COMMITS, |number| {
        format!("{rule}\n\nFrom: bo@example.org\nSubject: {number}\n\na\n\n")
    });
    notice(&format!("Today's Topics:\n\n{mails}"))
}

pub fn nested(bytes: usize) -> String {
    let holds_mail = "Content-Type: message/rfc822\n";
    let mut inner = notice(&filled("a\n", bytes));
    for _ in 0..30 {
        inner = mail("a", holds_mail, &inner);
    }
    inner
}
