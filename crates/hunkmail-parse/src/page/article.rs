//! One mail or commit on a page, without the page around it.

use crate::mail::envelope::Envelope;
use crate::person::Person;
use crate::record::Record;
use crate::text::{self, Line};

pub struct Article<'a> {
    /// What the page's heading says.
    pub envelope: Envelope,
    pub body: Vec<Line<'a>>,
    /// Text of the heading that fits no field.
    pub note: &'a str,
    pub end: End,
}

/// What is known of the end of an article's page.
#[derive(Clone, Copy, PartialEq)]
pub enum End {
    Unremarkable,
    /// The links above the text come again below it on a whole page.
    FootDue,
    /// There is no foot where one is due, and the last line has no end.
    Cut,
}

impl<'a> Article<'a> {
    pub fn new(mut envelope: Envelope, body: &[Line<'a>]) -> Self {
        envelope.infer_list();
        let body = text::skip_blank(body);
        // A page's leftovers may stand above a notice. But what stands above a commit in a reply
        // or a patch is the writer's own text, and the commit is only cited.
        let subject = envelope.subject();
        let is_written = subject.is_reply || subject.is_patch() || quotes_a_mail(body);
        envelope.is_page = !is_written || envelope.subject.is_none();
        Article {
            envelope,
            body: body.to_vec(),
            note: "",
            end: End::Unremarkable,
        }
    }

    /// Whether the page had a sender or a date above the text.
    pub fn has_heading(&self) -> bool {
        self.envelope.date_text.is_some() || self.envelope.from.label().is_some()
    }

    /// Whether the text is a mail even if it has no change.
    pub fn is_mail(&self) -> bool {
        self.envelope.date_text.is_some() || quotes_a_mail(&self.body)
    }

    /// As text, HyperKitty's quotations have no `>`, only a `...` above them. A diff in such a reply
    /// may be anyone's.
    pub fn has_unmarked_quotation(&self) -> bool {
        self.envelope.subject().is_reply
            && self.body.iter().any(|line| line.trim() == "...")
            && !self.body.iter().any(|line| line.starts_with('>'))
    }

    /// The headers for a notice that begins below these lines. A line by itself is the subject.
    pub fn envelope_below(&self, menus: &[Line]) -> Envelope {
        let title = text::prose(menus);
        let title = (!title.contains('\n')).then_some(title);
        let mut envelope = Envelope {
            subject: self.envelope.subject.clone().or(title),
            from: self.envelope.from.clone(),
            ..Envelope::default()
        };
        envelope.infer_list();
        envelope
    }

    /// Adds the heading's loose text, and undoes what archivers do to addresses.
    pub fn finish(&self, record: &mut Record) {
        record.add_note(self.note);
        let is_named_by_address = record.author.login.as_deref() == self.envelope.from.local_part();
        if record.dialect == "cvs" && is_named_by_address && self.note_may_hide_login() {
            record.author = Person::default();
        }
        // A writer with no name leaves only `via lamp-commits`, and the list's address.
        if record
            .author
            .name
            .as_ref()
            .is_some_and(|name| name.starts_with("via "))
        {
            record.author = Person::default();
        }
        for person in [
            &mut record.author,
            &mut record.committer,
            &mut record.sender,
        ] {
            person.email = person.email.as_deref().and_then(unmasked);
        }
    }

    /// On one line, the sender's name ends the note. In `lamp.c,1.2,1.3 ada nobody at example.org`
    /// that name is the committer, and the address is the host's.
    fn note_may_hide_login(&self) -> bool {
        let words: Vec<&str> = self.note.rsplit(' ').take(3).collect();
        let [last, before, _] = words[..] else {
            return false;
        };
        let is_surname = last.starts_with(char::is_uppercase) && last != "CVS" && before != "at";
        let local_part = self.envelope.from.local_part().unwrap_or_default();
        !is_surname && !words.contains(&local_part)
    }
}

/// `Ada Lind wrote:`, and a quoted line below it.
fn quotes_a_mail(lines: &[Line]) -> bool {
    let (_, from_attribution) = text::split_before(lines, |line| {
        let line = line.trim_end();
        line.ends_with("wrote:") || line.ends_with("writes:")
    });
    from_attribution.iter().any(|line| line.starts_with('>'))
}

/// HyperKitty writes `ada(a)example.org`. Other archives leave part of an address out, as in
/// `a...@example.org`, and what is left is nobody's.
fn unmasked(address: &str) -> Option<String> {
    if address.contains("...") || address.starts_with("[email") || address.contains("@xxx") {
        return None;
    }
    Some(address.replace("(a)", "@").replace('\u{ff20}', "@"))
}
