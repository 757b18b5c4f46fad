//! Threads of patches and replies, written as one line for each mail.

use super::mail::{POSTMARK, diff};
use super::ran::strings;
use super::sandbox::Sandbox;

/// One mail for each line `ID PARENT SENDER SUBJECT`, with `-` for no parent. An empty line lets a
/// day pass. A subject may be followed by ` @FILE…` for its diff, and then by ` | TEXT`.
pub fn mails(script: &str) -> String {
    let mut mbox = String::new();
    let mut day = 1;
    for (minute, line) in script.lines().map(str::trim).enumerate() {
        let [id, parent, sender, rest] = line.splitn(4, ' ').collect::<Vec<_>>()[..] else {
            day += 1;
            continue;
        };
        let (rest, text) = rest.split_once(" | ").unwrap_or((rest, ""));
        let mut pieces = rest.split(" @");
        let subject = pieces.next().unwrap();
        mbox += &format!("{POSTMARK}From: {sender} <{sender}@example.org>\n");
        mbox += &format!("Date: {day} May 2024 09:{minute:02}:00 +0000\n");
        mbox += &format!("Subject: {subject}\nMessage-ID: <{id}@example.org>\n");
        if parent != "-" {
            mbox += &format!("In-Reply-To: <{parent}@example.org>\n");
        }
        mbox += &format!("\n{text}\n---\n");
        mbox.extend(pieces.map(|path| diff(path, &format!("+{id};"))));
        mbox += "\n";
    }
    mbox
}

/// The hits by the first part of their Message-IDs, sorted.
pub fn found(sandbox: &Sandbox, query: &str) -> String {
    let mut ids = strings(&sandbox.search(query), "message_id");
    ids.sort();
    ids.join(" ").replace("@example.org", "")
}
