//! The heading of a page that shows subject, sender and date without labels.
//!
//! ```text
//! [lamp-dev] Turn more slowly       [lamp-dev] Turn more slowly
//! Ada Lind ada at example.org       Ada Lind Mon, 03 Jun 2024 09:00:00 +0200
//! Mon Jun  3 09:00:00 CEST 2024
//! ```
//!
//! The left is pipermail's, and the right is mail-archive's. The name may have a line of its own.

use std::sync::LazyLock;

use regex::Regex;

use super::article::{Article, End};
use super::menu;
use super::pattern::{self, CTIME_DATE, MAIL_DATE};
use crate::date::Date;
use crate::mail::envelope::Envelope;
use crate::mask;
use crate::person::Person;
use crate::text::{self, Line};

/// How many lines with text may stand above the sender.
const HEADING_LINES: usize = 8;
const LONGER_THAN_A_DATE: usize = 40;
const LONGER_THAN_A_NAME: usize = 80;

static NAME_AND_DATE: LazyLock<Regex> =
    LazyLock::new(|| pattern::compile(&format!(r"^(?<name>[^:>]*?)\s*(?<date>{MAIL_DATE})$")));

static ON_ONE_LINE: LazyLock<Regex> = LazyLock::new(|| {
    let links = r"(?: \S?\s*(?:Previous|Next) message.*?\[ author \])?";
    pattern::compile(&format!(
        r"^(?<above>[^>]*?) (?<address>\S+ at \S+) (?<date>{CTIME_DATE}){links}"
    ))
});

pub fn read<'a>(lines: &[Line<'a>]) -> Option<Article<'a>> {
    let mut above: Vec<&str> = Vec::new();
    for (at, line) in lines.iter().enumerate() {
        if line.is_blank() {
            continue;
        }
        if above.len() > HEADING_LINES {
            break;
        }
        let line = line.text.trim();
        let below = text::skip_blank(&lines[at + 1..]);
        let article = pipermail(&above, line, below).or_else(|| mail_archive(&above, line, below));
        if article.is_some() {
            return article;
        }
        above.push(line);
    }
    pipermail_on_one_line(lines)
}

fn pipermail<'a>(above: &[&str], line: &str, below: &[Line<'a>]) -> Option<Article<'a>> {
    let date = below.first().filter(|line| is_bare_date(line.trim()));
    let mut subject = *above.last()?;
    let from = if let Some(person) = bracketed_sender(line) {
        person
    } else if let [.., above_name, name] = above
        && date.is_some()
        && is_bare_address(line)
    {
        subject = above_name;
        Person::parse(&format!("{line} ({name})"))
    } else if let Some(person) = sender(line) {
        person
    } else if date.is_some() && is_bare_address(line) {
        Person::parse(line)
    } else if date.is_some()
        && let Some((name, _user)) = line.strip_suffix(" at")?.rsplit_once(' ')
    {
        // Some collections of pages take out whatever looks like a link, and so the host.
        Person::parse(name)
    } else {
        return None;
    };
    let envelope = Envelope {
        subject: Some(one_spaced(subject)),
        from,
        at_mask: mask_in_sender(line),
        date_text: date.map(|date| date.trim().into()),
        ..Envelope::default()
    };
    let body = text::skip(below, usize::from(date.is_some()));
    let below_links = menu::below_links(body);
    let mut article = Article::new(envelope, below_links);
    if below_links.len() < text::skip_blank(body).len() {
        article.end = End::FootDue;
    }
    Some(article)
}

/// The address is the line's last three words.
fn mask_in_sender(line: &str) -> Option<&'static str> {
    let line = line.trim_matches(['[', ']']);
    let space_before = line.rmatch_indices(' ').nth(2);
    mask::in_sender(&line[space_before.map_or(0, |(at, _)| at)..])
}

/// `[Name via list]` or `[user at host]`
fn bracketed_sender(line: &str) -> Option<Person> {
    let inside = line.strip_prefix('[')?.strip_suffix(']')?;
    // cgit's `[no description]` is nobody.
    if inside.contains(['[', ']']) || inside == "no description" {
        return None;
    }
    Some(Person::parse(inside))
}

/// `Name user at host`
fn sender(line: &str) -> Option<Person> {
    // A field, a line of a diff and a sentence may have "at" in them too.
    if line.contains([':', '<']) || line.starts_with(['+', '-']) || line.ends_with('.') {
        return None;
    }
    let (before, host) = line.rsplit_once(" at ")?;
    let (name, user) = before.rsplit_once(' ')?;
    let person = Person::parse(&format!("{user} at {host} ({name})"));
    person.email.is_some().then_some(person)
}

fn is_bare_address(line: &str) -> bool {
    !line.contains(['<', '(', ':']) && Person::parse(line).email.is_some()
}

/// A notice's own `Date: …` is not one.
fn is_bare_date(line: &str) -> bool {
    line.len() < LONGER_THAN_A_DATE
        && !line.contains(": ")
        && Date::parse(line).is_some_and(Date::has_time)
}

fn mail_archive<'a>(above: &[&str], line: &str, below: &[Line<'a>]) -> Option<Article<'a>> {
    // The plain search spares a bare diff the building of the regex.
    if above.is_empty() || !line.contains(", ") {
        return None;
    }
    let found = NAME_AND_DATE.captures(line)?;
    let (subject, name) = match (above, &found["name"]) {
        ([.., subject, name], "") => (*subject, *name),
        ([.., subject], name) => (*subject, name),
        ([], _) => return None,
    };
    // gitweb's table has such dates too, and so has the line above a quotation.
    let is_row = name.contains(['<', '|', '\t']) || subject.starts_with("author");
    if is_row || name.is_empty() || name == "On" || name.len() > LONGER_THAN_A_NAME {
        return None;
    }
    let envelope = Envelope {
        subject: Some(one_spaced(subject)),
        from: Person::parse(name),
        date_text: Some(found["date"].into()),
        ..Envelope::default()
    };
    Some(Article::new(envelope, below))
}

/// Nothing shows where the subject ends and the sender's name begins, so both become a note.
fn pipermail_on_one_line<'a>(lines: &[Line<'a>]) -> Option<Article<'a>> {
    const FEET: [&str; 3] = [
        " More information about the ",
        " Next message",
        " Previous message",
    ];
    let (first, below) = lines.split_first()?;
    if !first.contains(" at ") {
        return None;
    }
    let found = ON_ONE_LINE.captures(first.text)?;
    let envelope = Envelope {
        from: Person::parse(&found["address"]),
        at_mask: mask::in_sender(&found["address"]),
        date_text: Some(found["date"].into()),
        ..Envelope::default()
    };
    let mut rest = &first.text[found.get(0)?.end()..];
    if rest.trim_end().ends_with(" mailing list") {
        for foot in FEET {
            rest = rest.rsplit_once(foot).map_or(rest, |(own, _)| own);
        }
    }
    let body = [&[Line::new(rest.trim())], below].concat();
    Some(Article {
        note: found.name("above")?.as_str(),
        ..Article::new(envelope, &body)
    })
}

/// A folded subject keeps its tab on the page.
fn one_spaced(text: &str) -> String {
    text.replace('\t', " ")
}
