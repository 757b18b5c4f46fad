//! Mail that tests write.

use std::io::Write;
use std::ops::Range;

pub const POSTMARK: &str = "From list@example.org Mon Jun  3 09:00:00 2024\n";

/// An mbox entry, sent `second` seconds into a day. Its Message-ID is `SECOND@example.org`.
/// Each of `headers` ends with a newline.
pub fn mail(second: usize, subject: &str, headers: &str, body: &str) -> String {
    let midnight = chrono::NaiveTime::MIN;
    let time = midnight + chrono::TimeDelta::seconds(second as i64);
    format!(
        "{POSTMARK}\
        From: Ada Lind <ada@example.org>\n\
        Date: Mon, 3 Jun 2024 {time} +0000\n\
        Subject: {subject}\n\
        Message-ID: <{second}@example.org>\n\
        {headers}\n\
        {body}\n\n"
    )
}

/// One file's diff, from lines that carry their markers. Its hunk starts at line 10.
/// If none is context, it gains such a line at its end, so that it can be exported.
pub fn diff(path: &str, lines: &str) -> String {
    let has_context = lines.lines().any(|line| line.starts_with(' '));
    let lines = format!("{lines}{}", if has_context { "" } else { "\n }" });
    let old_length = lines.lines().filter(|line| !line.starts_with('+')).count();
    let new_length = lines.lines().filter(|line| !line.starts_with('-')).count();
    format!(
        "diff --git a/{path} b/{path}\n\
        --- a/{path}\n\
        +++ b/{path}\n\
        @@ -10,{old_length} +10,{new_length} @@\n\
        {lines}\n"
    )
}

pub fn patch(second: usize, title: &str, diff: &str) -> String {
    let subject = format!("[PATCH] {title}");
    mail(second, &subject, "", &format!("---\n{diff}"))
}

/// A notice of a commit whose hash repeats `digit`.
pub fn commit(second: usize, digit: char, message: &str, diff: &str) -> String {
    let hash = digit.to_string().repeat(40);
    let date = format!("Sun Jun 2 00:00:{:02} 2024 +0000", second % 60);
    let indented = message.replace('\n', "\n    ");
    let body = format!(
        "commit {hash}\nAuthor: Bo Berg <bo@example.org>\nDate:   {date}\n\n    {indented}\n\n{diff}"
    );
    mail(second, message.lines().next().unwrap(), "", &body)
}

/// The mail as the list of this name sends it on.
pub fn on_list(list: &str, mail: &str) -> String {
    let header = format!("List-Id: <{list}.example.org>\nSubject:");
    mail.replacen("Subject:", &header, 1)
}

/// Patches titled `change 0`, `change 1` and so on. Patch 7 adds the line `period_7(7);`.
pub fn numbered(numbers: Range<usize>) -> String {
    let mut mbox = String::new();
    for n in numbers {
        let change = diff("lamp.c", &format!("-period({n});\n+period_{n}({n});"));
        mbox += &patch(n, &format!("change {n}"), &change);
    }
    mbox
}

pub fn numbered_titles(numbers: Range<usize>) -> Vec<String> {
    numbers.map(|n| format!("change {n}")).collect()
}

pub fn gzip(bytes: impl AsRef<[u8]>) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes.as_ref()).unwrap();
    encoder.finish().unwrap()
}
