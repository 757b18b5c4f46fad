//! Mail that tests write.

use std::io::Write;
use std::ops::Range;

pub const POSTMARK: &str = "From list@example.org Mon Jun  3 09:00:00 2024\n";

/// An mbox entry, sent `second` seconds into a day. Each header ends with a newline.
pub fn mail(second: usize, subject: &str, headers: &str, body: &str) -> String {
    let time = format!(
        "{:02}:{:02}:{:02}",
        second / 3600,
        second / 60 % 60,
        second % 60
    );
    format!(
        "{POSTMARK}From: Ada Lind <ada@example.org>\nDate: Mon, 3 Jun 2024 {time} +0000\nSubject: {subject}\n\
        Message-ID: <{second}@example.org>\n{headers}\n{body}\n\n"
    )
}

/// One file's diff, from lines that carry their markers.
pub fn diff(path: &str, lines: &str) -> String {
    let count = |other: char| {
        lines
            .lines()
            .filter(|line| !line.starts_with(other))
            .count()
    };
    format!(
        "diff --git a/{path} b/{path}\n--- a/{path}\n+++ b/{path}\n@@ -10,{} +10,{} @@\n{lines}\n",
        count('+'),
        count('-')
    )
}

pub fn patch(second: usize, title: &str, diff: &str) -> String {
    mail(
        second,
        &format!("[PATCH] {title}"),
        "",
        &format!("---\n{diff}"),
    )
}

/// A commit mail whose hash repeats `digit`.
pub fn commit(second: usize, digit: char, message: &str, diff: &str) -> String {
    let (hash, indented) = (
        digit.to_string().repeat(40),
        message.replace('\n', "\n    "),
    );
    let date = format!("Sun Jun 2 00:00:{:02} 2024 +0000", second % 60);
    let body = format!(
        "commit {hash}\nAuthor: Bo Berg <bo@example.org>\nDate:   {date}\n\n    {indented}\n\n{diff}"
    );
    mail(second, message.lines().next().unwrap(), "", &body)
}

/// Patches titled `change 0`, `change 1` and so on.
pub fn numbered(numbers: Range<usize>) -> String {
    let change = |n| {
        patch(
            n,
            &format!("change {n}"),
            &diff("lamp.c", &format!("-period({n});\n+period_{n}({n});")),
        )
    };
    numbers.map(change).collect()
}

pub fn numbered_titles(numbers: Range<usize>) -> Vec<String> {
    numbers.map(|n| format!("change {n}")).collect()
}

pub fn gzip(bytes: impl AsRef<[u8]>) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes.as_ref()).unwrap();
    encoder.finish().unwrap()
}
