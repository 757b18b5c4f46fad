//! Saved pages of a mail archive, as HTML or as copied text: rebuilds the headers that they show.

use percent_encoding::percent_decode_str;

use crate::date::Date;
use crate::mail::envelope::{self, Envelope};
use crate::mail::html::Page;
use crate::person::Person;
use crate::text::{self, Line};

/// How far down a copied page the subject and sender may stand.
const HEADING_LINES: usize = 8;
const LONGER_THAN_A_DATE: usize = 40;

/// The mail on one of pipermail's HTML pages.
pub struct Article {
    pub envelope: Envelope,
    pub text: String,
}

/// Reads a page of this shape:
///
/// ```text
/// <H1>[lamp-dev] Turn more slowly</H1>
/// <B>Ada Lind</B> <A HREF="mailto:…?Subject=Re%3A…&In-Reply-To=…">ada at example.org</A>
/// <I>Mon Jun  3 09:00:00 CEST 2024</I>
/// <!--beginarticle--> … <!--endarticle-->
/// ```
pub fn pipermail_article(page: &Page) -> Option<Article> {
    let start = page.article_start?;
    let end = page.article_end.unwrap_or(page.text.len());
    let text = page.text.get(start..end).unwrap_or_default();
    Some(Article {
        envelope: pipermail_envelope(page),
        // The page is made from the mbox, escapes and all.
        text: text.replace("\n>From ", "\nFrom "),
    })
}

fn pipermail_envelope(page: &Page) -> Envelope {
    let link = page.mail_link.clone().unwrap_or_default();
    let name = page.bold.as_deref().unwrap_or_default();
    let mut envelope = Envelope {
        subject: page.heading.clone(),
        from: Person::parse(&format!("{} ({name})", link.text)),
        date_text: page.italic.clone(),
        ..Envelope::default()
    };
    // The link starts a reply, so it names this mail. Old versions of Mailman, which put no "Re:"
    // in it, name the parent there.
    let id = percent_decode_str(parameter(&link.target, "In-Reply-To=")).decode_utf8_lossy();
    let id = envelope::message_ids(&id).pop();
    if parameter(&link.target, "Subject=").starts_with("Re%3A") {
        envelope.message_id = id;
    } else {
        envelope.in_reply_to = id;
    }
    envelope.infer_list();
    envelope
}

/// What follows `prefix` in the link's query, still encoded. Empty if it is not there.
fn parameter<'a>(link: &'a str, prefix: &str) -> &'a str {
    link.split(['?', '&'])
        .find_map(|pair| pair.strip_prefix(prefix))
        .unwrap_or_default()
}

/// The text of a page, with its heading read.
pub struct CopiedPage<'l, 'a> {
    pub envelope: Envelope,
    pub body: &'l [Line<'a>],
}

/// Takes off a heading of this shape, if there is one:
///
/// ```text
/// [lamp-dev] Turn more slowly
/// Ada Lind ada at example.org
/// Mon Jun  3 09:00:00 CEST 2024
///
///     * Previous message: …
/// ```
pub fn split_heading<'l, 'a>(lines: &'l [Line<'a>]) -> CopiedPage<'l, 'a> {
    let mut page = CopiedPage {
        envelope: Envelope {
            is_page: true,
            ..Envelope::default()
        },
        body: lines,
    };
    for at in 1..lines.len().min(HEADING_LINES) {
        let Some(sender) = sender(&lines[at]) else {
            continue;
        };
        let subject = lines[..at].iter().rfind(|line| !line.is_blank());
        page.envelope.subject = subject.map(|line| line.trim().into());
        page.envelope.from = sender;
        page.envelope.infer_list();
        page.body = text::skip_blank(&lines[at + 1..]);
        page.take_date_and_navigation();
        break;
    }
    page
}

impl CopiedPage<'_, '_> {
    fn take_date_and_navigation(&mut self) {
        if let [date, below @ ..] = self.body
            && is_bare_date(date)
        {
            self.envelope.date_text = Some(date.trim().into());
            let is_content = |line: &Line| !line.is_blank() && !is_navigation(line);
            (_, self.body) = text::split_before(below, is_content);
        }
    }
}

/// `[Name via list]` or `[user at host]`, or pipermail's own `Name user at host`.
fn sender(line: &str) -> Option<Person> {
    let line = line.trim();
    if let Some(opened) = line.strip_prefix('[')
        && let Some(inside) = opened.strip_suffix(']')
    {
        if inside.contains(['[', ']']) {
            return None;
        }
        return Some(Person::parse(inside));
    }
    // A field, a line of a diff and a sentence may have "at" in them too.
    if line.contains([':', '<']) || line.starts_with(['+', '-']) || line.ends_with('.') {
        return None;
    }
    let (before, host) = line.rsplit_once(" at ")?;
    let (name, user) = before.rsplit_once(' ')?;
    let person = Person::parse(&format!("{user} at {host} ({name})"));
    person.email.is_some().then_some(person)
}

/// A notice's own `Date: …` is not one.
fn is_bare_date(line: &str) -> bool {
    line.len() < LONGER_THAN_A_DATE && !line.contains(": ") && Date::parse(line).is_some()
}

fn is_navigation(line: &str) -> bool {
    let line = line.trim_start_matches([' ', '\t', '*', '-', '•']);
    text::starts_with_any(
        line,
        &["Previous message", "Next message", "Messages sorted by"],
    )
}
