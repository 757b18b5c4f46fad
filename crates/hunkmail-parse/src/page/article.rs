//! One mail or commit on a page, without the page around it.

use super::{bounds, cut, hidden};
use crate::field::person::Person;
use crate::mail::envelope::Envelope;
use crate::record::{Record, Warning};
use crate::text::{self, TextLine};

/// A longer line is something else. Each mail of a thread gets a copy of the subject.
pub const LONGEST_SUBJECT: usize = 1000;

pub struct Article<'a> {
    /// What the page's heading says.
    pub envelope: Envelope,
    pub body: Vec<TextLine<'a>>,
    /// Text of the heading that fits no field.
    pub note: &'a str,
    pub end: PageEnd,
    pub origin: TextOrigin,
    /// The page only links to a patch that the mail had.
    pub lacks_attached_patch: bool,
}

/// What stood between the text as it was written and these lines.
#[derive(Clone, Copy, PartialEq)]
pub enum TextOrigin {
    /// Nothing: it is a diff or log as its program wrote it.
    Program,
    Page,
    /// HyperKitty, which takes the text for paragraphs and eats the backslash of `\"`.
    Paragraphs,
}

/// What is known of the end of an article's page.
#[derive(Clone, Copy, PartialEq)]
pub enum PageEnd {
    Unremarkable,
    /// The foot is there, so nothing is missing.
    Foot,
    /// The links above the text come again below it on a whole page.
    FootDue,
    /// There is no foot where one is due, and the last line has no end.
    Cut,
}

impl<'a> Article<'a> {
    pub fn new(mut envelope: Envelope, body: &[TextLine<'a>]) -> Self {
        envelope.infer_list();
        let body = text::skip_blank(body);
        if envelope.list.is_none() {
            envelope.list = list_in_tag(&envelope, body);
        }
        // A page's leftovers may stand above a notice. But what stands above a commit in a reply
        // or a patch is the writer's own text, and the commit is only cited.
        let subject = envelope.subject();
        envelope.is_page = match envelope.subject {
            Some(_) => !subject.is_reply && !subject.is_patch() && !quotes_a_mail(body),
            None => !cites_a_commit(body),
        };
        Article {
            envelope,
            body: body.to_vec(),
            note: "",
            end: PageEnd::Unremarkable,
            origin: TextOrigin::Page,
            lacks_attached_patch: false,
        }
    }

    /// Whether the page had a sender or a date above the text.
    pub fn has_heading(&self) -> bool {
        self.envelope.date_text.is_some() || self.envelope.from.label().is_some()
    }

    /// Whether the text is a mail even if it has no change.
    pub fn is_mail(&self) -> bool {
        let is_from_archive =
            self.envelope.subject.is_some() && self.envelope.from.label().is_none();
        self.envelope.date_text.is_some() || is_from_archive || quotes_a_mail(&self.body)
    }

    /// A page may draw a quotation as a bar, so that as text it has no `>`. HyperKitty puts `...`
    /// above it. A diff in such a reply may be anyone's.
    pub fn has_unmarked_quotation(&self) -> bool {
        let is_reply = self.envelope.subject().is_reply;
        let has_dots = self.body.iter().any(|line| line.trim() == "...");
        let has_attribution = self.body.iter().any(is_attribution);
        let has_quotation = has_dots
            && (is_reply || has_attribution && self.origin == TextOrigin::Paragraphs)
            || is_reply && has_attribution;
        has_quotation && !self.body.iter().any(|line| line.starts_with('>'))
    }

    /// The headers for a notice that begins below these lines. A line by itself is the subject.
    pub fn envelope_below(&self, menus: &[TextLine]) -> Envelope {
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
        if self.origin == TextOrigin::Program {
            return;
        }
        record.add_note(self.note);
        if self.end != PageEnd::Foot && self.is_mail() {
            cut::check_totals(record, &self.body);
        }
        if self.lacks_attached_patch {
            record.warn(Warning::ScrubbedPatch);
        }
        // Without a heading, only the message shows that the text is from such an archive.
        if self.is_mail() || hidden::is_in(&record.message) {
            hidden::flag(record);
        }
        if self.envelope.at_mask.is_some() {
            flag_markup(record);
        }
        let is_named_by_address = record.author.login.as_deref() == self.envelope.from.local_part();
        if record.dialect == "cvs" && is_named_by_address && self.note_may_hide_login() {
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

/// A page has no `List-Id`. A first tag such as `[Lamp]` is the list if the mail went to `lamp`, or
/// if Mailman's footer links to it.
fn list_in_tag(envelope: &Envelope, body: &[TextLine]) -> Option<String> {
    let tag = envelope.subject().tags().next()?.to_lowercase();
    let recipients = format!("{} {}", envelope.to, envelope.cc).to_lowercase();
    let mut users = recipients
        .split([' ', ',', ';', '<'])
        .map(|word| word.split('@').next());
    let link = format!("/listinfo/{tag}");
    let is_list =
        users.any(|user| user == Some(&tag)) || body.iter().any(|line| line.contains(&link));
    (is_list && !tag.is_empty()).then_some(tag)
}

/// A message that shows an entry of git's log, and goes on below it.
fn cites_a_commit(lines: &[TextLine]) -> bool {
    let (above_diff, _) = text::split_before(lines, |line| bounds::opens_diff(line));
    let (above, entry) = text::split_before(above_diff, |line| bounds::is_log_entry(line));
    let (_, message) = text::split_before(entry, |line| line.starts_with("    "));
    let below = message
        .iter()
        .find(|line| !line.is_blank() && !line.starts_with([' ', '\t']));
    let Some(below) = below.filter(|_| !above.is_empty()) else {
        return false;
    };
    let is_hooks = bounds::is_log_entry(below) || below.starts_with("Summary of changes:");
    below.starts_with(char::is_alphabetic) && below.contains(' ') && !is_hooks
}

fn is_attribution(line: &TextLine) -> bool {
    let line = line.trim_end();
    line.ends_with("wrote:") || line.ends_with("writes:")
}

/// `Ada Lind wrote:`, and a quoted line below it.
fn quotes_a_mail(lines: &[TextLine]) -> bool {
    let (_, from_attribution) = text::split_before(lines, is_attribution);
    from_attribution.iter().any(|line| line.starts_with('>'))
}

/// HyperKitty writes `ada(a)example.org`. Other archives leave part of an address out, as in
/// `a...@example.org`, and what is left is nobody's.
fn unmasked(address: &str) -> Option<String> {
    if hidden::is_in(address) || address.contains("...") || address.starts_with("[email") {
        return None;
    }
    Some(address.replace("(a)", "@").replace('\u{ff20}', "@"))
}

/// Mailman does not escape an entity in a mail, so on its page `&lt;` and `<` look the same. Only
/// markup is likely to have both.
pub fn flag_markup(record: &mut Record) {
    const ENDINGS: &[&str] = &[
        "html", "htm", "xhtml", "xml", "xsl", "xslt", "sgml", "svg", "php", "jsp",
    ];
    for file in &mut record.files {
        let ending = file.path.rsplit('.').next().unwrap_or_default();
        let has_sign = file
            .hunks
            .iter()
            .any(|hunk| hunk.text.contains(['<', '>', '&', '"']));
        file.reconstructed |= ENDINGS.contains(&ending) && has_sign;
    }
}
