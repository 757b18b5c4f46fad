//! The mail that a reply answers, where its client quotes it without `>`. A diff in it is not the
//! reply's.
//!
//! ```text
//! -----Messaggio originale-----
//! Da: Ada Lind <ada@example.org>
//! Inviato: lunedì 3 giugno 2024 09:00
//! A: lamp-dev@example.org
//! Oggetto: [PATCH] Turn more slowly
//! ```
//!
//! The labels are in the client's language, so only the shape counts: a block of fields with a
//! sender, a time and the subject, or one line that names a sender and a time. The headers of a
//! patch that someone pastes look much the same, but their date is a machine's, with its zone.

use std::sync::LazyLock;

use regex::Regex;

use super::{fields, scissors};
use crate::field::date::Date;
use crate::field::person::Person;
use crate::field::trailers;
use crate::mail::envelope::Envelope;
use crate::mail::footer;
use crate::subject::Subject;
use crate::text::{self, TextLine};

/// Long lists of recipients are wrapped over many lines.
const MOST_BLOCK_LINES: usize = 60;
const MOST_LABEL_CHARS: usize = 20;

/// A reply's lines, parted by who wrote them.
#[derive(Default)]
pub struct SplitReply<'a> {
    pub own: Vec<TextLine<'a>>,
    pub quoted: Vec<TextLine<'a>>,
}

/// `None` if the mail quotes nothing in this way.
pub fn part<'a>(envelope: &Envelope, lines: &[TextLine<'a>]) -> Option<SplitReply<'a>> {
    let is_reply = envelope.subject().is_reply;
    let subject = envelope.subject.as_deref().unwrap_or_default();
    if !is_reply && (envelope.in_reply_to.is_none() || is_forward(subject)) {
        return None;
    }
    let openings = openings(lines, subject);
    let first = openings.first()?;
    if !is_reply && !goes_back(envelope, &lines[first.start..first.end]) {
        return None;
    }

    let writer = envelope.writer();
    let mut parted = SplitReply::default();
    parted.own.extend(&lines[..first.start]);
    for (number, opening) in openings.iter().enumerate() {
        let end = openings
            .get(number + 1)
            .map_or(lines.len(), |next| next.start);
        let section = &lines[opening.start..end];
        let (quoted, own) = section.split_at(quoted_length(section, opening, &writer));
        parted.quoted.extend(quoted);
        parted.own.extend(own);
    }
    Some(parted)
}

/// A mail that is passed on below the same block as a quotation has.
pub struct Forward {
    /// The first line below the block.
    pub start: usize,
    pub author: Person,
    /// Most languages' dates cannot be read.
    pub date: Option<Date>,
}

/// The forwarded mail that holds the diff, if its block gives an address for the sender.
pub fn forward(envelope: &Envelope, lines: &[TextLine]) -> Option<Forward> {
    let subject = envelope.subject.as_deref()?;
    if !is_forward(subject) {
        return None;
    }
    let (above_diff, _) = text::split_before(lines, |line| line.starts_with("@@ -"));
    let opening = openings(above_diff, subject).pop()?;
    let mut values = lines[opening.start..opening.end]
        .iter()
        .filter_map(field_value);
    // `Ada [mailto:ada@example.org]`. With `On Behalf Of Ada` behind it, the address is a list's.
    let sender = opening.sender.replace("[mailto:", "<").replace(']', ">");
    if !sender.ends_with('>') || sender.matches('<').count() != 1 || has_date_and_time(&sender) {
        return None;
    }
    Some(Forward {
        start: opening.end,
        author: Person::from_header(&sender),
        date: values
            .find(|value| has_date_and_time(value))
            .and_then(Date::parse),
    })
}

/// The lines that a client wrote above a quotation.
struct QuotationHeader<'a> {
    start: usize,
    end: usize,
    /// The text that names who wrote the quotation.
    sender: &'a str,
}

fn openings<'a>(lines: &[TextLine<'a>], subject: &str) -> Vec<QuotationHeader<'a>> {
    let last_marked = lines.iter().rposition(|line| line.starts_with('>'));
    let signer = lines.iter().rev().find_map(signer_name);
    let mut openings = Vec::new();
    let mut at = 0;
    while at < lines.len() {
        let mut opening = block_at(lines, at, subject);
        if opening.is_none() && last_marked.is_none_or(|marked| marked <= at) {
            opening = attribution_at(lines, at, signer);
        }
        let Some(opening) = opening else {
            at += 1;
            continue;
        };
        at = opening.end;
        // Some clients mark the quoted text, but not the block above it.
        let below = text::skip_blank(&lines[at..]);
        if below.first().is_some_and(|line| !line.starts_with('>')) {
            openings.push(opening);
        }
    }
    openings
}

/// A forward has the same block as a reply, so only its subject's prefix can tell it apart.
fn is_forward(subject: &str) -> bool {
    const PREFIXES: &[&str] = &[
        "FW", "FWD", "WG", "TR", "RV", "I", "ENC", "VB", "VL", "PD", "DOORST", "İLT", "转发",
        "轉寄", "転送", "전달",
    ];
    let Some((before, _)) = subject.split_once([':', '：']) else {
        return false;
    };
    let prefix = before.trim_end().rsplit([' ', '[', ']']).next();
    prefix.is_some_and(|prefix| PREFIXES.contains(&prefix.to_uppercase().as_str()))
}

/// Under a prefix that is not known, such as `R:`, a mail is a reply if it keeps the quoted subject
/// and goes to someone whom the quoted mail came from or went to.
fn goes_back(envelope: &Envelope, opening: &[TextLine]) -> bool {
    let subject = envelope.subject.as_deref().unwrap_or_default();
    let mut values = opening.iter().filter_map(field_value);
    if !values.any(|value| repeats(subject, value)) {
        return false;
    }
    match Person::list_from_header(&envelope.to).first() {
        Some(recipient) => opening.iter().any(|line| names(line, recipient)),
        // pipermail drops the recipients, and the `Re:` too.
        None => true,
    }
}

fn names(text: &str, person: &Person) -> bool {
    let text = text.to_lowercase().replace(" at ", "@");
    let mut labels = person.email.iter().chain(&person.name);
    labels.any(|label| text.contains(&label.to_lowercase()))
}

/// How many of the lines from an opening on are quoted. The writer may go on with a patch of their
/// own, which stands below scissors or below the end of git's patch, or which they sign.
fn quoted_length(section: &[TextLine], opening: &QuotationHeader, writer: &Person) -> usize {
    let last_sign_off = section.iter().rposition(|line| signer_name(line).is_some());
    let own_sign_off =
        last_sign_off.filter(|&at| is_new_sign_off(&section[at], section, opening, writer));
    let opening_length = opening.end - opening.start;
    let mut has_diff = false;
    for at in opening_length..own_sign_off.unwrap_or(section.len()) {
        let line = &section[at];
        if scissors::is_scissors(line) && (has_diff || own_sign_off.is_some()) {
            return at;
        }
        if has_diff && section[at - 1].trim_end() == "--" && footer::is_version(line) {
            return at + 1;
        }
        has_diff |= line.starts_with("@@ -");
    }
    match own_sign_off {
        Some(at) if has_diff => at,
        Some(_) => opening_length,
        None => section.len(),
    }
}

/// Writers also quote their own patches, which they or a maintainer sent.
fn is_new_sign_off(
    line: &TextLine,
    section: &[TextLine],
    opening: &QuotationHeader,
    writer: &Person,
) -> bool {
    let quoted_text = text::skip_blank(&section[opening.end - opening.start..]);
    let author = text::field(text::first(quoted_text, 1), "From").unwrap_or(opening.sender);
    let is_quoted_signer = signer_name(line).is_some_and(|name| author.contains(name));
    let is_writers_mail = names(opening.sender, writer) || names(author, writer);
    names(line, writer) && !is_writers_mail && !is_quoted_signer
}

fn signer_name<'a>(line: &TextLine<'a>) -> Option<&'a str> {
    let name = fields::before(line.value("Signed-off-by")?, "<").trim();
    (!name.is_empty()).then_some(name)
}

/// The block of fields that begins at `start`, perhaps with a rule above it.
fn block_at<'a>(
    lines: &[TextLine<'a>],
    start: usize,
    subject: &str,
) -> Option<QuotationHeader<'a>> {
    let is_announced = is_announcement(&lines[start]);
    let mut rest = &lines[start..];
    if is_announced {
        rest = text::skip_blank(&rest[1..]);
    }
    let sender = field_value(rest.first()?)?;
    if trailers::is_trailer(&rest[0]) {
        return None;
    }
    let block = block_lines(text::first(rest, MOST_BLOCK_LINES));
    let values: Vec<&str> = block.iter().filter_map(field_value).collect();
    if values.len() < 2 {
        return None;
    }
    let time = values.iter().position(|value| has_date_and_time(value));
    let has_subject = values.len() > 2 && values.iter().any(|value| repeats(subject, value));
    let is_quotation = match time {
        Some(at) if has_zone(values[at]) => {
            let with_address = values.iter().filter(|value| has_address(value));
            is_announced && with_address.count() > 1
        }
        Some(at) => is_announced || has_subject || (at == 1 && has_address(sender)),
        None => is_announced && has_subject,
    };
    is_quotation.then_some(QuotationHeader {
        start,
        end: lines.len() - rest.len() + block.len(),
        sender,
    })
}

/// `-----Ursprüngliche Nachricht-----`, or the underscores that stand for a rule in HTML.
fn is_announcement(line: &TextLine) -> bool {
    let text = line.trim();
    if !text.starts_with(['-', '_']) {
        return false;
    }
    let has_title = text.starts_with("--") && text.ends_with("--") && !line.is_rule('-', 1);
    (has_title && !scissors::is_scissors(text)) || line.is_rule('_', 20)
}

/// A block ends at a blank line, unless it was made from HTML and has one below every field.
fn block_lines<'l, 'a>(lines: &'l [TextLine<'a>]) -> &'l [TextLine<'a>] {
    let mut end = 0;
    while let [field, gap, ..] = &lines[end..]
        && field_value(field).is_some()
        && gap.is_blank()
    {
        end += 2;
    }
    if end > 0 {
        return &lines[..end];
    }
    text::split_before(lines, TextLine::is_blank).0
}

/// The value of `Envoyé : lundi`. A client that turns HTML into text writes `*Sent:* Monday`,
/// or `| Date | 06/03/2024 09:00 |` for a table.
fn field_value<'a>(line: &TextLine<'a>) -> Option<&'a str> {
    if let Some(row) = line.after("| ") {
        let (_label, value) = row.strip_suffix('|')?.split_once(" | ")?;
        return Some(value.trim());
    }
    let text = line.text.strip_prefix('*').unwrap_or(line.text);
    if !text.starts_with(char::is_alphabetic) {
        return None;
    }
    let (label, value) = text.split_once([':', '：'])?;
    let is_label = label.chars().nth(MOST_LABEL_CHARS).is_none()
        && !label.contains(|c: char| c.is_ascii_digit())
        && !value.starts_with("//");
    is_label.then(|| value.trim_start_matches('*').trim())
}

/// Whether the value is the subject, less its prefixes and tags. A long one may be wrapped.
fn repeats(subject: &str, value: &str) -> bool {
    const SHORTEST_START: usize = 12;
    let title = Subject::parse(value).untagged();
    if title.len() < SHORTEST_START {
        return !title.is_empty() && subject.ends_with(title);
    }
    subject.contains(title)
}

/// A time of day, and at least two more numbers for the day and the year.
fn has_date_and_time(text: &str) -> bool {
    static TIME: LazyLock<Regex> =
        LazyLock::new(|| Regex::new("[0-9][:.h時时][0-5][0-9]").expect("a valid pattern"));
    let numbers = text
        .split(|c: char| !c.is_ascii_digit())
        .filter(|digits| !digits.is_empty());
    numbers.count() >= 4 && TIME.is_match(text)
}

fn has_zone(date: &str) -> bool {
    Date::parse(date).is_some_and(|date| date.offset().is_some())
}

fn has_address(text: &str) -> bool {
    text.contains('@') || (text.contains(" at ") && text.contains(['<', '[']))
}

/// One line, or two if it was wrapped, below an answer and above a whole patch:
///
/// ```text
/// Le 3 juin 2024 à 09:00, Ada Lind <ada@example.org> a écrit :
/// ```
///
/// With only a greeting above it, it may be what is left of a quotation that the writer deleted.
/// Then it must name the one who signs the patch.
fn attribution_at<'a>(
    lines: &[TextLine<'a>],
    start: usize,
    signer: Option<&str>,
) -> Option<QuotationHeader<'a>> {
    let first = &lines[start];
    let is_paragraph = start > 0 && lines[start - 1].is_blank();
    if !is_paragraph || first.starts_with([' ', '+', '-']) || !has_date_and_time(first) {
        return None;
    }
    let last = text::first(&lines[start..], 2)
        .iter()
        .position(|line| line.trim_end().ends_with([':', '：']) || line.ends_with(">>>"))?;
    let (attribution, below) = lines[start..].split_at(last + 1);
    let answer = lines[..start].iter().rfind(|line| !line.is_blank())?;
    let is_greeting = answer.trim_end().ends_with(',');
    // An indent, `|` or `Ada>` marks a quotation too.
    let first_word = text::skip_blank(below).first()?.text.split(' ').next()?;
    let is_marked = !first_word.starts_with(char::is_alphanumeric) || first_word.ends_with('>');
    let is_below_answer = !is_greeting && attribution.iter().any(|line| has_address(line));
    let names_signer = signer.is_some_and(|name| first.contains(name));
    if is_marked || !(is_below_answer || names_signer) {
        return None;
    }
    Some(QuotationHeader {
        start,
        end: start + attribution.len(),
        sender: first.text,
    })
}

#[cfg(test)]
mod tests {
    use crate::{Kind, Record, parse_mail};

    const QUOTED: &str = "Too fast.\n\nSigned-off-by: Ada Lind <ada@example.org>\n---\n\
        --- a/lamp.c\n+++ b/lamp.c\n@@ -1 +1 @@\n-8\n+12\n";
    const OWN: &str = "--- a/horn.c\n+++ b/horn.c\n@@ -1 +1 @@\n-1\n+2\n";
    const SIGN_OFF: &str = "Signed-off-by: Bo Berg <bo@example.org>";
    const ITALIAN: &str = "-----Messaggio originale-----\nDa: Ada Lind <ada@example.org>\n\
        Inviato: lunedì 3 giugno 2024 09:00\nA: dev@example.org\nOggetto: [PATCH] Turn more slowly";

    fn read(prefix: &str, to: &str, body: &str) -> Record {
        let mail = format!(
            "From: Bo Berg <bo@example.org>\nTo: {to}@example.org\nMessage-ID: <2@example.org>\n\
             In-Reply-To: <1@example.org>\nSubject: {prefix} [PATCH] Turn more slowly\n\n{body}"
        );
        parse_mail(mail.as_bytes()).unwrap().remove(0)
    }

    fn paths(record: &Record) -> Vec<&str> {
        record.files.iter().map(|file| file.path.as_str()).collect()
    }

    #[test]
    fn a_quoted_patch_is_no_patch_in_any_language() {
        for opening in [
            ITALIAN,
            "Lähettäjä: Ada Lind\nLähetetty: 3. kesäkuuta 2024 9.00\nAihe: Turn more slowly",
            "差出人: Ada <ada@example.org>\n送信日時: 2024年6月3日 9:00\n件名: Another subject",
            "发件人：Ada\n发送时间：2024-06-03 09:00:00\n主题：[PATCH] Turn more slowly",
            "________________________________\nОт: Ada\nОтправлено: 3 июня 2024 г. 9:00",
            "*De :* Ada\n\n*Envoyé :* lundi 3 juin 2024 09h00\n\n*Objet :* Turn more slowly",
            "From: Ada\nDate: Monday, June 3, 2024 at 9:00 AM\nTo: Bo;\nChen\nSubject: Turn more slowly",
            "-------- Original Message --------\nSubject: Turn more slowly\n\
             Date: Mon, 3 Jun 2024 09:00:00 +0200\nFrom: ada@example.org\nTo: bo@example.org",
            "Le 3 juin 2024 à 09:00, Ada Lind <\nada@example.org> a écrit :",
            "---- Replied Message ----\n| From | Ada<ada@example.org> |\n| Date | 06/03/2024 09:00 |",
            "Hello Bo,\n\nOn 6/3/24 09:00, Ada Lind wrote:",
            ">>> Ada Lind <ada@example.org> 03.06.2024 09:00 >>>",
        ] {
            let record = read("RE:", "dev", &format!("Good.\n\n{opening}\n\n{QUOTED}"));
            assert_eq!(record.kind, Kind::Mail, "{opening}");
            assert!(record.message.ends_with("+12"), "{opening}");
        }
    }

    #[test]
    fn a_patch_of_the_writers_that_a_maintainer_sent_is_only_quoted() {
        let patch = format!("From: Bo Berg <bo@example.org>\n\n{SIGN_OFF}\n---\n{OWN}");
        let record = read("RE:", "dev", &format!("ACK\n\n{ITALIAN}\n\n{patch}"));
        assert_eq!(record.kind, Kind::Mail);
    }

    #[test]
    fn a_forward_keeps_its_patch() {
        for (prefix, to, kind) in [
            ("R:", "dev", Kind::Mail),
            ("YNT:", "ada", Kind::Mail),
            ("FW:", "dev", Kind::Patch),
            ("[dev] WG:", "dev", Kind::Patch),
            ("Továbbítás:", "other-list", Kind::Patch),
        ] {
            let record = read(prefix, to, &format!("Look.\n\n{ITALIAN}\n\n{QUOTED}"));
            assert_eq!(record.kind, kind, "{prefix}");
        }
    }

    #[test]
    fn a_forwarded_patch_keeps_its_author_and_date() {
        let block = "-----Original Message-----\nFrom: Ada Lind [mailto:ada@example.org]\n\
            Sent: Monday, June 3, 2024 9:00 AM\nSubject: [PATCH] Turn more slowly";
        let record = read("FW:", "dev", &format!("Look.\n\n{block}\n\n{QUOTED}"));
        assert_eq!(record.author.to_string(), "Ada Lind <ada@example.org>");
        assert_eq!(record.date.unwrap().to_string(), "2024-06-03T09:00:00");
        assert!(record.message.starts_with("Turn more slowly\n\nToo fast."));
        assert!(record.notes.contains("Look."));
    }

    #[test]
    fn a_reply_keeps_a_patch_of_its_own() {
        let pasted = "From: Chen Wei <chen@example.org>\nDate: Mon, 3 Jun 2024 09:00:00 +0200\n\
            Subject: [PATCH] Turn more slowly";
        let attribution = "On 3 June 2024 09:00, Ada Lind <ada@example.org> wrote:";
        for body in [
            format!("Or:\n\n{OWN}\n{ITALIAN}\n\n{QUOTED}"),
            format!("{ITALIAN}\n\n> Too fast.\n\nOr:\n\n{OWN}"),
            format!("{ITALIAN}\n\nToo fast.\n\nOr:\n\n{SIGN_OFF}\n---\n{OWN}"),
            format!("{ITALIAN}\n\n{QUOTED}\n-- >8 --\nSubject: Horn\n\n{OWN}"),
            format!("{ITALIAN}\n\n{QUOTED}-- \n2.45.2\n\nOr:\n\n{OWN}"),
            format!("{ITALIAN}\n\n{QUOTED}\nOr:\n\n{SIGN_OFF}\n---\n{OWN}"),
            format!("Or:\n\n----- patch -----\n{pasted}\n\n{OWN}"),
            format!("Hello Ada,\n\n{attribution}\n\nOr:\n\n{OWN}"),
            format!("No.\n\n{attribution}\nAda> Too fast.\n\nOr:\n\n{OWN}"),
        ] {
            assert_eq!(paths(&read("RE:", "dev", &body)), ["horn.c"], "{body}");
        }
    }
}
