//! Saved web pages, as HTML or as copied text: rebuilds the headers that they show.

use percent_encoding::percent_decode_str;

use super::html::Page;
use super::mime::Budget;
use super::{Envelope, envelope};
use crate::reader::from_body;
use crate::text::{self, Line, Text};
use crate::{Date, Error, Kind, Person, Record, Warning};

pub fn from_html(bytes: &[u8], budget: Budget) -> Result<Vec<Record>, Error> {
    let page = Page::parse(&text::decode(bytes, None));
    if let (Some(start), end) = page.article {
        let article = page
            .text
            .get(start..end.unwrap_or(page.text.len()))
            .unwrap_or_default();
        // The page is made from the mbox, escapes and all.
        let article = article.replace("\n>From ", "\nFrom ");
        return from_body(
            &pipermail_envelope(&page),
            &Text::new(article.as_bytes(), None).lines()?,
            &budget,
        );
    }
    let mut records = match from_text(&Text::new(page.text.as_bytes(), None).lines()?, budget) {
        Err(Error::NotMail(_)) if page.links > 1 => Err(Error::IndexPage),
        Err(Error::NotMail(_)) => Err(Error::NotMail(
            "a web page with neither a mail nor a commit",
        )),
        other => other,
    }?;
    for record in records.iter_mut().filter(|_| page.lost_tabs) {
        record.warn(Warning::WebWhitespace);
        record
            .files
            .iter_mut()
            .for_each(|file| file.reconstructed = true);
    }
    Ok(records)
}

fn pipermail_envelope(page: &Page) -> Envelope {
    let (link, address) = page.mail_link.clone().unwrap_or_default();
    let parameter = |name: &str| {
        link.split(['?', '&'])
            .find_map(|pair| pair.strip_prefix(name))
    };
    // The link starts a reply. Old versions of Mailman, which put no "Re:" in it, name the parent there.
    let names_itself = parameter("Subject=").is_some_and(|subject| subject.starts_with("Re%3A"));
    let id = parameter("In-Reply-To=")
        .and_then(|id| envelope::message_ids(&percent_decode_str(id).decode_utf8_lossy()).pop());
    let mut envelope = Envelope {
        subject: page.heading.clone(),
        from: Person::parse(&format!(
            "{address} ({})",
            page.bold.as_deref().unwrap_or_default()
        )),
        date_text: page.italic.clone(),
        message_id: id.clone().filter(|_| names_itself),
        in_reply_to: id.filter(|_| !names_itself),
        ..Envelope::default()
    };
    envelope.infer_list();
    envelope
}

/// How far down a copied page the subject and sender may stand.
const HEADING_LINES: usize = 8;

pub fn from_text(lines: &[Line], budget: Budget) -> Result<Vec<Record>, Error> {
    let mut envelope = Envelope {
        is_page: true,
        ..Envelope::default()
    };
    let mut body = lines;
    let top = text::first(lines, HEADING_LINES);
    let sender = top
        .iter()
        .enumerate()
        .skip(1)
        .find_map(|(at, line)| Some((at, sender_line(line)?)));
    if let Some((at, from)) = sender {
        envelope.subject = top[..at]
            .iter()
            .rfind(|line| !line.is_blank())
            .map(|line| line.trim().into());
        envelope.from = from;
        envelope.infer_list();
        body = text::skip_blank(&lines[at + 1..]);
        if let Some(date) = body
            .first()
            .filter(|line| line.len() < 40 && !line.contains(": ") && Date::parse(line).is_some())
        {
            envelope.date_text = Some(date.trim().into());
            body =
                text::split_before(&body[1..], |line| !line.is_blank() && !is_navigation(line)).1;
        }
    }
    let records = from_body(&envelope, body, &budget)?;
    if envelope.date_text.is_none()
        && records
            .iter()
            .all(|record| record.kind == Kind::Mail && record.files.is_empty())
    {
        return Err(Error::NotMail(
            "it has no mail headers, commit notice or diff",
        ));
    }
    Ok(records)
}

/// `[Name via list]` or `[user at host]`, or pipermail's own `Name user at host`.
fn sender_line(line: &str) -> Option<Person> {
    let line = line.trim();
    if let Some(inside) = line
        .strip_prefix('[')
        .and_then(|rest| rest.strip_suffix(']'))
    {
        return (!inside.contains(['[', ']'])).then(|| Person::parse(inside));
    }
    let (before, host) = line
        .rsplit_once(" at ")
        .filter(|_| !line.contains([':', '<']) && !line.starts_with(['+', '-']))?;
    let (name, user) = before.rsplit_once(' ')?;
    Some(Person::parse(&format!("{user} at {host} ({name})")))
        .filter(|person| person.email.is_some() && !host.ends_with('.'))
}

fn is_navigation(line: &str) -> bool {
    let line = line.trim_start_matches([' ', '\t', '*', '-', '•']);
    ["Previous message", "Next message", "Messages sorted by"]
        .iter()
        .any(|start| line.starts_with(start))
}
