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

use crate::diff::path;
use crate::field::date::Date;
use crate::field::mask;
use crate::field::person::Person;
use crate::mail::envelope::Envelope;
use crate::page::article::{Article, PageEnd};
use crate::page::pattern::{self, CTIME_DATE, MAIL_DATE};
use crate::page::{bounds, menu};
use crate::subject::Subject;
use crate::text::{self, TextLine, is_capitalised};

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

pub fn read<'a>(lines: &[TextLine<'a>]) -> Option<Article<'a>> {
    let mut above: Vec<&str> = Vec::new();
    for (at, line) in bounds::above_change(lines).iter().enumerate() {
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

fn pipermail<'a>(above: &[&str], line: &str, below: &[TextLine<'a>]) -> Option<Article<'a>> {
    let date = below.first().filter(|line| is_bare_date(line.trim()));
    let mut subject = *above.last()?;
    // Without a date, a line of prose could pass for a sender.
    let opens_notice = below
        .first()
        .is_some_and(|line| line.starts_with("Author:"));
    let is_vouched_for =
        date.is_some() || opens_notice || menu::below_links(below).len() < below.len();
    let from = if let Some(person) = bracketed_sender(line)
        && (is_vouched_for || above.len() == 1 && is_lists_sender(&person, subject))
    {
        person
    } else if let [.., above_name, name] = above
        && date.is_some()
        && is_bare_address(line)
    {
        subject = above_name;
        Person::parse(&format!("{line} ({name})"))
    } else if let Some(person) = sender(line)
        && is_vouched_for
    {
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
        article.end = PageEnd::FootDue;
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

/// A patch's message may open with `[ Upstream commit 1f3a5c7 ]` or `[Backport]`.
fn is_lists_sender(person: &Person, subject: &str) -> bool {
    let name = person.name.as_deref().unwrap_or_default();
    let is_full_name = name.contains(' ')
        && name
            .split(' ')
            .all(|word| word.starts_with(char::is_uppercase));
    let is_mailed = subject.starts_with('[') || Subject::parse(subject).is_reply;
    person.email.is_some() || person.via().is_some() || is_full_name && is_mailed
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

/// A notice's own `Date: …` is not one, and neither is HyperKitty's `3 Jun 2024 7 a.m.`
fn is_bare_date(line: &str) -> bool {
    line.len() < LONGER_THAN_A_DATE
        && !line.contains(": ")
        && !line.ends_with(".m.")
        && Date::parse(line).is_some_and(Date::has_time)
}

fn mail_archive<'a>(above: &[&str], line: &str, below: &[TextLine<'a>]) -> Option<Article<'a>> {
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
    // A name does not end as `Tested on` does.
    let is_sentence = name == "On"
        || name.rsplit_once(' ').is_some_and(|(before, last)| {
            !before.ends_with(" via") && last.bytes().all(|byte| byte.is_ascii_lowercase())
        });
    if is_row || is_sentence || name.is_empty() || name.len() > LONGER_THAN_A_NAME {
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

/// An extractor may take MHonArc's list of headers for a menu. The subject stands beside the links.
pub fn read_subject_alone<'a>(lines: &[TextLine<'a>]) -> Option<Article<'a>> {
    let top = bounds::above_change(text::first(lines, HEADING_LINES));
    let links = top
        .iter()
        .position(|line| line.starts_with("[Date Prev]"))?;
    let below_links = text::skip_blank(&lines[links + 1..]);
    let (subject, body) = match text::without_trailing_empty(&lines[..links]) {
        [subject] => (subject, below_links),
        _ => below_links.split_first()?,
    };
    let envelope = Envelope {
        subject: Some(one_spaced(subject.trim())),
        ..Envelope::default()
    };
    Some(Article::new(envelope, body))
}

/// If nothing shows where the subject ends and the sender's name begins, both become a note.
fn pipermail_on_one_line<'a>(lines: &[TextLine<'a>]) -> Option<Article<'a>> {
    const FEET: [&str; 3] = [
        " More information about the ",
        " Next message",
        " Previous message",
    ];
    let (first, below) = lines.split_first()?;
    if !first.contains(" at ") || bounds::opens_diff(first) {
        return None;
    }
    let found = ON_ONE_LINE.captures(first.text)?;
    let mut envelope = Envelope {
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
    let body = [&[TextLine::new(rest.trim())], below].concat();
    let mut note = found.name("above")?.as_str();
    if let Some((subject, name)) = split_off_name(note, &found["address"], rest) {
        envelope.subject = Some(subject.into());
        envelope.from = Person::parse(&format!("{} ({name})", &found["address"]));
        note = "";
    }
    Some(Article {
        note,
        ..Article::new(envelope, &body)
    })
}

/// The name is known if it repeats the address, if the mail has it in a field or a trailer, or if the
/// subject has a known end.
fn split_off_name<'a>(above: &'a str, address: &str, mail: &str) -> Option<(&'a str, &'a str)> {
    const MOST_WORDS: usize = 5;
    for (space, _) in above.rmatch_indices(' ').take(MOST_WORDS) {
        let name = &above[space + 1..];
        let own_name = name.split(" via ").next().unwrap_or(name);
        let is_in_field = [" <", " Date: "]
            .iter()
            .any(|after| mail.contains(&format!(": {own_name}{after}")));
        // CVS's subject ends with a file's revisions: `lamp.c,1.2,1.3`.
        let revision = above[..space].rsplit(',').next().unwrap_or_default().trim();
        let is_below_cvs =
            above[..space].contains(',') && (revision == "NONE" || path::is_cvs_revision(revision));
        if name == address || is_in_field || is_below_cvs && !name.contains(',') {
            return Some((&above[..space], name));
        }
    }
    split_off_namesake(above, address)
}

/// `Turn more slowly Ada Lind`, where the address is `alind at example.org`.
fn split_off_namesake<'a>(above: &'a str, address: &str) -> Option<(&'a str, &'a str)> {
    let (space, _) = above.rmatch_indices(' ').nth(1)?;
    let (subject, name) = (&above[..space], &above[space + 1..]);
    let address = address.to_lowercase();
    let is_in_address = name
        .split(' ')
        .any(|word| word.len() > 2 && address.contains(&word.to_lowercase()));
    // A third capital may be the subject's or the name's.
    let may_be_longer = subject.rsplit(' ').next().is_some_and(is_capitalised);
    (is_in_address && name.split(' ').all(is_capitalised) && !may_be_longer)
        .then_some((subject, name))
}

/// A folded subject keeps its tab on the page.
fn one_spaced(text: &str) -> String {
    text.replace('\t', " ")
}
