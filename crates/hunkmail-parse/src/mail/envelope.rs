//! What a mail's headers say: who sent it, when, through which list, in reply to what.

use mailparse::MailHeader;

use crate::subject::{self, Subject};
use crate::text::{self, Line};
use crate::{Date, Person, Record, Revision, Warning};

/// The headers that matter. A saved page has few of them, or none.
#[derive(Debug, Default)]
pub struct Envelope {
    pub subject: Option<String>,
    pub from: Person,
    pub reply_to: Person,
    /// The `Date` header, even if it cannot be read.
    pub date_text: Option<String>,
    pub list: Option<String>,
    pub message_id: Option<String>,
    pub in_reply_to: Option<String>,
    pub references: Vec<String>,
    pub to: String,
    pub cc: String,
    /// The hash in git format-patch's `From ` line.
    pub commit: Option<Revision>,
    /// `X-Git-Repo`, which git's hooks set.
    pub repository: Option<String>,
    /// There were no headers: this is the text of a web page, or a bare diff.
    pub is_page: bool,
}

/// Real subjects and names are far shorter. Each commit of a mail gets a copy of them.
const MAX_VALUE_BYTES: usize = 16 << 10;
const MAX_REFERENCES: usize = 100;

impl Envelope {
    pub fn new(headers: &[MailHeader]) -> Envelope {
        let get = |name: &str| {
            headers
                .iter()
                .find(|header| header.get_key_raw().eq_ignore_ascii_case(name.as_bytes()))
                .map(value)
        };
        let person = |name| {
            get(name)
                .map(|text| Person::parse(&text))
                .unwrap_or_default()
        };
        let ids = |name| get(name).map(|text| message_ids(&text)).unwrap_or_default();
        let list = ["List-Id", "X-Mailing-List", "X-BeenThere", "List-Post"]
            .into_iter()
            .find_map(|name| list_name(&get(name)?));
        let mut envelope = Envelope {
            subject: get("Subject").filter(|subject| !subject.is_empty()),
            from: person("From"),
            reply_to: if get("X-Original-From").is_some() {
                person("X-Original-From")
            } else {
                person("Reply-To")
            },
            date_text: get("Date"),
            list,
            message_id: ids("Message-ID").into_iter().next(),
            in_reply_to: ids("In-Reply-To").into_iter().next(),
            references: ids("References"),
            to: get("To").unwrap_or_default(),
            cc: get("Cc").unwrap_or_default(),
            repository: get("X-Git-Repo"),
            ..Envelope::default()
        };
        envelope.infer_list();
        envelope
    }

    /// Archives strip the list's headers, but leave its name in the sender or the subject.
    pub fn infer_list(&mut self) {
        let via = self
            .from
            .via()
            .map(|(_, list)| list)
            .filter(|list| subject::is_list_name(list));
        let tagged = self
            .subject()
            .tags()
            .next()
            .filter(|tag| subject::is_list_name(tag));
        self.list = self.list.clone().or(via.or(tagged).map(str::to_lowercase));
    }

    pub fn take_list_from_footer(&mut self, lines: &[Line]) {
        let footer = &lines[lines.len().saturating_sub(4)..];
        let named = || {
            footer.iter().find_map(|line| {
                line.text
                    .strip_suffix(" mailing list")
                    .filter(|name| !name.contains([' ', '>']))
            })
        };
        self.list = self.list.take().or_else(|| named().map(str::to_lowercase));
    }

    pub fn subject(&self) -> Subject<'_> {
        Subject::parse(self.subject.as_deref().unwrap_or_default())
    }

    pub fn sent(&self) -> Option<Date> {
        Date::parse(self.date_text.as_deref()?)
    }

    /// Who wrote the mail. A list that sends under its own address is not them.
    pub fn writer(&self) -> Person {
        let Some((name, _)) = self.from.via() else {
            return self.from.clone();
        };
        let is_theirs =
            self.reply_to.name.as_deref() == Some(name) && self.reply_to.email != self.from.email;
        Person {
            name: Some(name.into()),
            email: self.reply_to.email.clone().filter(|_| is_theirs),
            login: None,
        }
    }

    /// Makes the record one of this mail's.
    pub fn adopt(&self, record: &mut Record) {
        record.subject = self.subject.clone().or(record.subject.take());
        record.sender = self.from.clone();
        record.sent = self.sent();
        record.list = self.list.clone().or(record.list.take());
        record.message_id = self.message_id.clone();
        record.in_reply_to = self.in_reply_to.clone();
        record.references = self.references.clone();
        record.to = self.to.clone();
        record.cc = self.cc.clone();
        let subject = self.subject();
        if record.kind != crate::Kind::Commit && !subject.is_reply {
            record.series = subject
                .series()
                .filter(|own| own.total > 1 || record.series.is_none())
                .or(record.series);
        }
        if self.date_text.is_some() && record.sent.is_none() {
            record.warn(Warning::BadDate);
        }
    }
}

/// A header's text on one line, with RFC 2047 words decoded.
pub fn value(header: &MailHeader) -> String {
    let raw = header.get_value_raw();
    decode_words(&text::decode(&raw[..raw.len().min(MAX_VALUE_BYTES)], None))
}

pub fn decode_words(text: &str) -> String {
    let one_line = |text: &str| {
        text.split(['\n', '\r', '\t'])
            .map(str::trim)
            .filter(|part| !part.is_empty())
            .collect::<Vec<_>>()
            .join(" ")
    };
    let text = one_line(text);
    if !text.contains("=?") {
        return text;
    }
    mailparse::parse_header(format!("X: {text}").as_bytes())
        .map(|(header, _)| one_line(&header.get_value()))
        .unwrap_or(text)
}

pub fn message_ids(text: &str) -> Vec<String> {
    let bracketed = text
        .split('<')
        .skip(1)
        .filter_map(|rest| rest.split_once('>'))
        .map(|(id, _)| id);
    let bare = (!text.contains(['<', ' '])).then_some(text);
    let mut ids: Vec<_> = bracketed
        .chain(bare)
        .map(|id| id.replace(' ', ""))
        .filter(|id| !id.is_empty())
        .collect();
    // The root and the nearest ancestors place a mail in its thread.
    ids.drain(
        ids.len().min(1)
            ..ids
                .len()
                .saturating_sub(MAX_REFERENCES)
                .max(ids.len().min(1)),
    );
    ids
}

/// `lamp-commits` from `Lamp <lamp-commits.example.org>`, or from `commits@lamp.example.org`.
fn list_name(header: &str) -> Option<String> {
    let address = header
        .rsplit('<')
        .next()?
        .split('>')
        .next()?
        .trim_start_matches("mailto:")
        .to_lowercase();
    let labels: Vec<_> = address.split(['.', '@']).collect();
    match labels[..] {
        [name, project, _, _]
            if subject::is_list_word(name) && !matches!(project, "lists" | "mail" | "vger") =>
        {
            Some(format!("{project}-{name}"))
        }
        [name, project, "incubator", _, _] if subject::is_list_word(name) => {
            Some(format!("{project}-{name}"))
        }
        [name, _, ..] if !name.is_empty() && !name.contains(' ') => Some(name.into()),
        _ => None,
    }
}
