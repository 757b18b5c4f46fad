//! A patch with very many replies. Ten times the replies should take ten times as long.

use std::fs;

use anyhow::Result;

use crate::bench::archive::{Archive, Reuse};
use crate::bench::table;
use crate::bench::workspace::Workspace;

const LINES: usize = 500;
const COMMANDS: [&str; 2] = [
    "show 0@example.org --comments",
    "series 0@example.org --diff --comments",
];

pub fn run(workspace: &Workspace) -> Result<()> {
    let columns = ["Replies", "`show`, ms", "`series --diff`, ms"];
    table::heading("The comments of a long thread", &columns);
    let path = workspace.path("replies.mbox");
    for (is_chain, name) in [(false, "all to the patch"), (true, "each to the last")] {
        for count in [1_000, 10_000] {
            let mut mbox = patch("0", 1) + &patch("next", 2);
            mbox.extend((1..=count).map(|number| reply(number, is_chain)));
            fs::write(&path, mbox)?;
            let sources = std::slice::from_ref(&path);
            let archive = Archive::build(workspace, "replies", sources, Reuse::Never)?;
            let mut cells = Vec::new();
            for command in COMMANDS {
                let latency = archive.latency(&Vec::from_iter(command.split(' ')))?;
                cells.push(format!("{:.0}", latency.milliseconds));
            }
            table::row(&format!("{count}, {name}"), &cells);
        }
    }
    fs::remove_file(path)?;
    workspace.remove("replies")
}

fn head(id: &str, sender: &str, day: usize, subject: &str) -> String {
    format!(
        "From list@example.org Mon Jun  3 09:00:00 2024\nFrom: {sender}@example.org\n\
         Date: {day} Jun 2024 09:00:00 +0000\nSubject: {subject}\nMessage-ID: <{id}@example.org>\n"
    )
}

fn patch(id: &str, version: usize) -> String {
    let mut mail = head(id, "ada", 2 * version, &format!("[PATCH v{version}] turn"));
    mail += &format!("\n--- /dev/null\n+++ b/lamp.c\n@@ -0,0 +1,{LINES} @@\n");
    for line in 0..LINES {
        mail += &format!("+turn(step_{line}, {});\n", line % 7 * version);
    }
    mail + "\n"
}

fn reply(number: usize, is_chain: bool) -> String {
    let parent = if is_chain { number - 1 } else { 0 };
    let line = number % LINES;
    let quoted = match parent {
        0 => format!("+turn(step_{line}, {});", line % 7),
        _ => format!("This is remark {parent}."),
    };
    head(&number.to_string(), "bo", 3, "Re: [PATCH] turn")
        + &format!(
            "In-Reply-To: <{parent}@example.org>\n\n> {quoted}\n\nThis is remark {number}.\n\n"
        )
}
