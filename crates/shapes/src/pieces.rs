//! What the shapes are made of.

/// Just within the limit on files and on MIME parts.
pub const MOST_ITEMS: usize = 199_000;
/// Just within the limit on commits.
pub const MOST_COMMITS: usize = 9_990;

pub const FILE_HEADER: &str = "--- a/d/a.c\n+++ b/d/a.c\n";

/// Each of `headers` ends with a newline.
pub fn mail(subject: &str, headers: &str, body: &str) -> String {
    format!(
        "From: Ada Lind <ada@example.org>\n\
        Date: Mon, 3 Jun 2024 09:00:00 +0000\n\
        Subject: {subject}\n\
        Message-ID: <1@example.org>\n\
        {headers}\n\
        {body}\n"
    )
}

pub fn patch(body: &str) -> String {
    mail("[PATCH] a", "", body)
}

pub fn notice(body: &str) -> String {
    mail("a", "", body)
}

/// The piece, as often as it fits into `bytes`.
pub fn filled(piece: &str, bytes: usize) -> String {
    piece.repeat(bytes / piece.len())
}

/// Pieces with rising numbers, until they fill `bytes` or are `most`.
pub fn numbered(bytes: usize, most: usize, piece: impl Fn(usize) -> String) -> String {
    let mut text = String::new();
    for number in 0..most {
        if text.len() >= bytes {
            break;
        }
        text += &piece(number);
    }
    text
}

/// A hunk that adds the line so many times.
pub fn adding(line: &str, times: usize) -> String {
    let lines = format!("+{line}\n").repeat(times);
    format!("@@ -0,0 +1,{times} @@\n{lines}")
}

pub fn small_diff(number: usize) -> String {
    format!("--- a/d/{number:x}\n+++ b/d/{number:x}\n{}", adding("a", 1))
}

pub fn rename(number: usize) -> String {
    let next = number + 1;
    format!("diff --git a/d/{next} b/d/{number}\nrename from d/{next}\nrename to d/{number}\n")
}

/// The top of a commit, as `git log` prints it.
pub fn commit(number: usize, title: &str) -> String {
    format!(
        "commit {number:08x}{}\n\
        Author: Bo Berg <bo@example.org>\n\
        Date:   Sun Jun 2 00:00:00 2024 +0000\n\n    {title}\n\n",
        "a".repeat(32)
    )
}

pub fn long_name() -> String {
    "n".repeat(4000)
}
