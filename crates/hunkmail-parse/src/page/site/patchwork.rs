//! Patchwork's page, which puts the comments between a patch's message and its diff.
//!
//! ```text
//! [v2,1/3] Turn more slowly
//! Message ID    1@example.org
//! Commit Message
//! Ada Lind June 3, 2024, 7 a.m. UTC
//! Comments
//! Bo Berg June 4, 2024, 8:05 a.m. UTC | #1
//! Patch
//! ```

use std::sync::LazyLock;

use regex::Regex;

use super::hyperkitty;
use crate::field::person::Person;
use crate::mail::envelope::Envelope;
use crate::page::article::{Article, LONGEST_SUBJECT};
use crate::page::bounds;
use crate::page::pattern::{self, CLOCK};
use crate::text::{self, TextLine};

static BYLINE: LazyLock<Regex> = LazyLock::new(|| {
    let day = r"(?<month>[A-Z][a-z]{2})[a-z]*\.? (?<day>[0-9]{1,2}, [0-9]{4})";
    pattern::compile(&format!(
        r"^(?<name>[^>]*?)\s*{day}, (?<clock>{CLOCK}) UTC(?:[\s|]*#[0-9]+|[\s|]*)$"
    ))
});

struct Post {
    /// The line of the writer's name.
    start: usize,
    /// The line below the date.
    end: usize,
    envelope: Envelope,
}

pub fn read<'a>(lines: &[TextLine<'a>]) -> Option<Vec<Article<'a>>> {
    let top = bounds::above_change(lines);
    let heading = top
        .iter()
        .position(|line| line.trim() == "Commit Message")?;
    let patch = lines.iter().rposition(|line| line.trim_end() == "Patch");
    let (above_patch, from_patch) = lines.split_at(patch.unwrap_or(lines.len()));
    let posts: Vec<Post> = (heading + 1..above_patch.len())
        .filter_map(|at| post_dated_at(above_patch, at))
        .collect();
    if !lines
        .get(heading + 1..posts.first()?.start)?
        .iter()
        .all(TextLine::is_blank)
    {
        return None;
    }
    let (above_table, table) =
        text::split_before(&top[..heading], |line| message_id(line).is_some());
    let name = above_table
        .iter()
        .rfind(|line| !is_button(line) && !line.starts_with("Submitted by "));
    let subject = name
        .filter(|name| name.len() <= LONGEST_SUBJECT)
        .map(|name| subject(name.trim()));

    let mut ends: Vec<usize> = posts[1..].iter().map(|post| post.start).collect();
    ends.push(above_patch.len());
    let mut articles = Vec::new();
    for (mut post, end) in posts.into_iter().zip(ends) {
        let mut body = above_patch.get(post.end..end).unwrap_or_default().to_vec();
        body.retain(|line| !matches!(line.trim(), "Comments" | "Addressed" | "Unaddressed"));
        while body.last().is_some_and(is_button) {
            body.pop();
        }
        if articles.is_empty() {
            post.envelope.subject = subject.clone();
            post.envelope.message_id = table.first().and_then(|row| message_id(row));
            let (_, diff) = text::split_before(text::skip(from_patch, 1), |line| !is_button(line));
            body.push(TextLine::new(""));
            body.extend(diff);
        } else {
            post.envelope.subject = subject.as_ref().map(|subject| format!("Re: {subject}"));
        }
        articles.push(Article::new(post.envelope, &body));
    }
    Some(articles)
}

/// The line below the page's title.
pub fn start_of_table(lines: &[TextLine]) -> Option<usize> {
    let menu = lines
        .iter()
        .position(|line| line.ends_with("About this project"))?;
    (menu..lines.len()).find(|&at| message_id(&lines[at]).is_some())
}

/// The name stands before the date, or on the line above it.
fn post_dated_at(lines: &[TextLine], at: usize) -> Option<Post> {
    if !lines[at].contains(" UTC") {
        return None;
    }
    let found = BYLINE.captures(lines[at].trim())?;
    let (start, name) = match &found["name"] {
        "" => {
            let above = lines[..at].iter().rposition(|line| !line.is_blank())?;
            (above, lines[above].text)
        }
        name => (at, name),
    };
    let time = hyperkitty::time_of_day(&found["clock"])?;
    Some(Post {
        start,
        end: at + 1,
        envelope: Envelope {
            from: Person::parse(name),
            date_text: Some(format!("{} {} {time} UTC", &found["month"], &found["day"])),
            ..Envelope::default()
        },
    })
}

/// w3m may wrap the label's `ID` onto the next line.
fn message_id(row: &str) -> Option<String> {
    let cells = row
        .trim_start_matches([' ', '|'])
        .strip_prefix("Message ")?;
    let id = cells
        .split([' ', '\t', '|'])
        .find(|word| word.contains('@'))?;
    Some(id.into())
}

/// The patch's number and the links to download it, or nothing at all.
fn is_button(line: &TextLine) -> bool {
    let is_link = |word: &str| {
        matches!(
            word,
            "diff" | "mbox" | "series" | "patch" | "download" | "|" | "(BUTTON)"
        )
    };
    line.split_whitespace()
        .all(|word| is_link(word) || word.parse::<u32>().is_ok())
}

/// Patchwork drops the word `PATCH`, and puts commas between the other prefixes.
fn subject(name: &str) -> String {
    match name
        .strip_prefix('[')
        .and_then(|rest| rest.split_once("] "))
    {
        Some((prefixes, title)) => format!("[PATCH {}] {title}", prefixes.replace(',', " ")),
        None => format!("[PATCH] {name}"),
    }
}
