//! What a mail's headers say: who sent it, when, through which list, in reply to what.

use mailparse::MailHeader;

use super::decode::words::decode_words;
use super::dmarc::SenderHeaders;
use crate::budget::Budget;
use crate::charset;
use crate::field::date::Date;
use crate::field::mask;
use crate::field::person::Person;
use crate::record::{Kind, Record, Revision, Warning};
use crate::subject::{Subject, is_list_name, is_list_word};
use crate::text::TextLine;

/// The headers that matter. A saved page has few of them, or none.
#[derive(Debug, Default)]
pub struct Envelope {
    pub subject: Option<String>,
    pub from: Person,
    /// Where a list that replaced `From` put the writer.
    pub traces: SenderHeaders,
    /// The `Date` header, even if it cannot be read.
    pub date_text: Option<String>,
    pub list: Option<String>,
    pub message_id: Option<String>,
    pub in_reply_to: Option<String>,
    pub references: Vec<String>,
    pub to: String,
    pub cc: String,
    /// The file names of the mail's parts.
    pub attachments: Vec<String>,
    /// The hash in git format-patch's `From ` line.
    pub commit: Option<Revision>,
    /// `X-Git-Repo`, `X-Act-Checkin` or `X-BK-Repository`, which hooks set.
    pub repository: Option<String>,
    /// There were no headers: this is the text of a web page, or a bare diff.
    pub is_page: bool,
    /// `X-Git-Refname`, such as `refs/heads/main`.
    pub git_ref: Option<String>,
    /// `X-Gerrit-Commit`, the hash of the patch set that the mail is about.
    pub gerrit_commit: Option<Revision>,
    /// What the archive that wrote these headers puts for `@` in the text.
    pub at_mask: Option<&'static str>,
}

/// Real subjects and names are far shorter. Each commit of a mail gets a copy of them.
const MAX_VALUE_BYTES: usize = 16 << 10;
/// A treewide patch has hundreds of recipients, and the nearest ancestors come last.
const UNCUT_HEADERS: [&str; 3] = ["To", "Cc", "References"];
const MAX_REFERENCES: usize = 100;
const MAX_ATTACHMENTS: usize = 100;
/// The first of these to give a name wins.
const LIST_HEADERS: [&str; 4] = ["List-Id", "X-Mailing-List", "X-BeenThere", "List-Post"];
/// How far above the end of a mail its footer names the list.
const FOOTER_LINES: usize = 4;

impl Envelope {
    pub fn new(headers: &[MailHeader]) -> Envelope {
        let headers = HeaderLookup(headers);
        let mut envelope = Envelope {
            subject: headers.text("Subject").filter(|text| !text.is_empty()),
            from: Person::from_header(&headers.text("From").unwrap_or_default()),
            traces: headers.traces(),
            date_text: headers.text("Date"),
            list: headers.list(),
            message_id: headers.ids("Message-ID").into_iter().next(),
            in_reply_to: parent_id(&headers.text("In-Reply-To").unwrap_or_default()),
            references: headers.ids("References"),
            to: headers.text("To").unwrap_or_default(),
            cc: headers.text("Cc").unwrap_or_default(),
            repository: headers
                .text("X-Git-Repo")
                .or_else(|| headers.text("X-Act-Checkin"))
                .or_else(|| headers.text("X-BK-Repository")),
            git_ref: headers.text("X-Git-Refname"),
            gerrit_commit: headers
                .text("X-Gerrit-Commit")
                .and_then(|hash| Revision::hash(&hash)),
            at_mask: headers.at_mask(),
            ..Envelope::default()
        };
        envelope.infer_list();
        envelope
    }

    /// Archives strip the list's headers, but leave its name in the sender or the subject:
    ///
    /// ```text
    /// From: Ada Lind via lamp-commits <lamp-commits@example.org>
    /// Subject: [lamp-commits] r42 - Turn more slowly
    /// ```
    pub fn infer_list(&mut self) {
        if self.list.is_some() {
            return;
        }
        if let Some(via) = self.from.via()
            && is_list_name(via.list)
        {
            self.list = Some(via.list.to_lowercase());
            return;
        }
        let first_tag = self.subject().tags().next();
        if let Some(tag) = first_tag
            && is_list_name(tag)
        {
            self.list = Some(tag.to_lowercase());
        }
    }

    /// Mailman's footer has the line `lamp-dev mailing list`. A quoted one does not count.
    pub fn take_list_from_footer(&mut self, lines: &[TextLine]) {
        if self.list.is_some() {
            return;
        }
        for line in &lines[lines.len().saturating_sub(FOOTER_LINES)..] {
            if let Some(name) = line.strip_suffix(" mailing list")
                && !name.contains([' ', '>'])
            {
                self.list = Some(name.to_lowercase());
                return;
            }
        }
    }

    pub fn subject(&self) -> Subject<'_> {
        Subject::parse(self.subject.as_deref().unwrap_or_default())
    }

    pub fn sent(&self) -> Option<Date> {
        Date::parse(self.date_text.as_deref()?)
    }

    /// Who wrote the mail. A list that sends under its own address is not them.
    pub fn writer(&self) -> Person {
        // This is asked for each commit of a mail.
        let cc = &self.cc[..self.cc.floor_char_boundary(MAX_VALUE_BYTES)];
        self.traces.writer(&self.from, cc)
    }

    pub fn add_attachment(&mut self, name: String) {
        if self.attachments.len() < MAX_ATTACHMENTS && name.len() <= MAX_VALUE_BYTES {
            self.attachments.push(name);
        }
    }

    /// What each record's copy of the headers takes.
    fn copied_bytes(&self) -> usize {
        let mut bytes = self.to.len() + self.cc.len();
        for text in self.references.iter().chain(&self.attachments) {
            bytes += size_of::<String>() + text.len();
        }
        let from = &self.from;
        let ids = [&self.message_id, &self.in_reply_to];
        // Each source names the list again.
        let names = [
            &self.subject,
            &self.list,
            &self.list,
            &from.name,
            &from.email,
        ];
        for text in ids.into_iter().chain(names).flatten() {
            bytes += text.len();
        }
        bytes
    }

    /// Makes the record one of this mail's.
    pub fn adopt(&self, record: &mut Record, budget: &Budget) {
        if !budget.charge(size_of::<Record>() + self.copied_bytes()) {
            return;
        }
        if self.subject.is_some() {
            record.subject = self.subject.clone();
        }
        if self.list.is_some() {
            record.list = self.list.clone();
        }
        record.sender = self.from.clone();
        record.sent = self.sent();
        record.message_id = self.message_id.clone();
        record.in_reply_to = self.in_reply_to.clone();
        record.references = self.references.clone();
        record.to = self.to.clone();
        record.cc = self.cc.clone();
        if !self.attachments.is_empty() {
            record.attachments = self.attachments.clone();
        }

        // An attached `[PATCH 2/3]` keeps its place under a mail that says only `[PATCH]`.
        let subject = self.subject();
        if record.kind != Kind::Commit
            && !subject.is_reply
            && let Some(series) = subject.series_of(record.kind)
            && (series.total > 1 || record.series.is_none())
        {
            record.series = Some(series);
        }
        if self.date_text.is_some() && record.sent.is_none() {
            record.warn(Warning::BadDate);
        }
    }
}

/// Looks headers up by name. Of several with one name, the first counts.
struct HeaderLookup<'h, 'a>(&'h [MailHeader<'a>]);

impl HeaderLookup<'_, '_> {
    fn raw(&self, name: &str) -> Option<&[u8]> {
        let is_named = |header: &&MailHeader| {
            header
                .get_key_raw()
                .trim_ascii_end()
                .eq_ignore_ascii_case(name.as_bytes())
        };
        let raw = self.0.iter().find(is_named)?.get_value_raw();
        if UNCUT_HEADERS.contains(&name) {
            return Some(raw);
        }
        Some(&raw[..raw.len().min(MAX_VALUE_BYTES)])
    }

    fn text(&self, name: &str) -> Option<String> {
        // mailparse would take raw 8-bit text that is not UTF-8 for Latin-1.
        Some(decode_words(&charset::decode(self.raw(name)?, None)))
    }

    fn first_text(&self, names: &[&str]) -> Option<String> {
        names.iter().find_map(|name| self.text(name))
    }

    /// Neither archive names itself, but each writes a few headers anew, and drops all others.
    fn at_mask(&self) -> Option<&'static str> {
        const OF_TRANSPORT: [&str; 4] = ["Received", "Return-Path", "List-Id", "X-BeenThere"];
        // One mask is two spaces, which would not survive unfolding.
        let from = charset::decode(self.raw("From")?, None);
        let in_sender = mask::in_sender(&from).or_else(|| mask::in_sender(&decode_words(&from)));
        if OF_TRANSPORT.iter().any(|name| self.raw(name).is_some()) {
            return in_sender;
        }
        // HyperKitty puts even a lone text into parts, with the boundary that Python makes.
        let content_type = self.text("Content-Type").unwrap_or_default();
        if content_type.starts_with("multipart/mixed") && content_type.contains("\"===============")
        {
            return Some(mask::HYPERKITTY);
        }
        let is_as_pipermail_writes = from.trim_end().ends_with(')')
            && !from.contains('<')
            && content_type.is_empty()
            && self.raw("To").is_none();
        match in_sender {
            None if is_as_pipermail_writes => Some(mask::UNMASKED_PIPERMAIL),
            found => found,
        }
    }

    fn traces(&self) -> SenderHeaders {
        SenderHeaders {
            original_from: self.first_text(&["X-Original-From", "Original-From"]),
            original_sender: self.text("X-Original-Sender"),
            mail_from: self.text("X-MailFrom"),
            reply_to: self.text("Reply-To").unwrap_or_default(),
            list_address: self
                .first_text(&["List-Post", "X-BeenThere"])
                .unwrap_or_default(),
        }
    }

    fn ids(&self, name: &str) -> Vec<String> {
        message_ids(&self.text(name).unwrap_or_default())
    }

    fn list(&self) -> Option<String> {
        LIST_HEADERS
            .iter()
            .find_map(|name| list_name(&self.text(name)?))
    }
}

/// The id in `In-Reply-To`, where old mailers name the parent's writer as well:
///
/// ```text
/// Message from Ada <ada@example.org> of "Mon, 03 Jun 2024." <1@example.org>
/// <1@example.org>; from Ada <ada@example.org> on Mon, Jun 03, 2024
/// ```
fn parent_id(header: &str) -> Option<String> {
    let mut ids = message_ids(header);
    let opens_with_id = header.starts_with('<') && !header.contains(">'s ");
    let is_only_writer = ids.len() == 1 && header.contains(" from ") && header.contains("> of ");
    if opens_with_id || header.ends_with(')') {
        ids.into_iter().next()
    } else if is_only_writer {
        None
    } else {
        ids.pop()
    }
}

/// The ids in a header, without their brackets. A header of one bare word is an id too.
///
/// mailparse's `msgidparse` gives up at `<1@example.org> (Ada's message of Monday)`.
pub fn message_ids(text: &str) -> Vec<String> {
    if !text.is_empty() && !text.contains(['<', ' ']) {
        return vec![text.into()];
    }
    let mut ids = Vec::new();
    for opened in text.split('<').skip(1) {
        let Some((id, _)) = opened.split_once('>') else {
            continue;
        };
        // A long id may have been folded in the middle.
        let id = id.replace(' ', "");
        if !id.is_empty() {
            ids.push(id);
        }
    }
    // The root and the nearest ancestors place a mail in its thread.
    if ids.len() > MAX_REFERENCES {
        ids.drain(1..ids.len() - MAX_REFERENCES);
    }
    ids
}

/// `lamp-commits` from `Lamp <lamp-commits.example.org>`, or from `commits@lamp.example.org`.
pub fn list_name(header: &str) -> Option<String> {
    let inside = header.rsplit('<').next()?.split('>').next()?;
    let address = inside.trim_start_matches("mailto:").to_lowercase();
    let labels: Vec<_> = address.split(['.', '@']).collect();
    match labels[..] {
        // These hosts serve many projects, and name none.
        [name, "lists" | "mail" | "vger", _, _] if is_list_word(name) => Some(name.into()),
        [name, project, _, _] | [name, project, "incubator", _, _] if is_list_word(name) => {
            Some(format!("{project}-{name}"))
        }
        [name, _, ..] if !name.is_empty() && !name.contains(' ') => Some(name.into()),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::{list_name, message_ids, parent_id};

    #[test]
    fn a_list_is_named_with_its_project() {
        for (header, expected) in [
            ("Lamp <Lamp-Dev.example.org>", Some("lamp-dev")),
            ("<mailto:lamp@lists.example.org>", Some("lamp")),
            ("commits@lamp.example.org", Some("lamp-commits")),
            ("<dev.lamp.incubator.example.org>", Some("lamp-dev")),
            ("commits@lists.example.org", Some("commits")),
            ("NO (posting is closed.)", None),
            ("lamp", None),
        ] {
            assert_eq!(list_name(header).as_deref(), expected, "{header}");
        }
    }

    #[test]
    fn the_last_of_many_recipients_and_ancestors_are_kept() {
        let many = "<ada@example.org>, ".repeat(2000);
        let mail = format!("Cc: {many}<bo@example.org>\nReferences: {many}<last@example.org>\n\n");
        let (headers, _) = mailparse::parse_headers(mail.as_bytes()).unwrap();
        let envelope = super::Envelope::new(&headers);
        assert!(envelope.cc.ends_with("<bo@example.org>"));
        assert_eq!(envelope.references.last().unwrap(), "last@example.org");
    }

    #[test]
    fn ids_are_found_among_comments() {
        for (header, expected) in [
            ("<1@a> <2@a>", &["1@a", "2@a"][..]),
            ("Ada's message <1@a> (of Monday)", &["1@a"]),
            ("<1 2@a> <> <3@a", &["12@a"]),
            ("1@a", &["1@a"]),
            ("your message", &[]),
            ("", &[]),
        ] {
            assert_eq!(message_ids(header), expected, "{header}");
        }
    }

    #[test]
    fn the_parent_is_not_its_writers_address() {
        for (header, expected) in [
            ("<1@a> <2@a>", Some("1@a")),
            ("Message from Ada <ada@a> of \"Monday.\" <1@a>", Some("1@a")),
            ("Message from <ada@a> \"of Monday\" <1@a>", Some("1@a")),
            ("Ada <ada@a>'s message of Monday <1@a>", Some("1@a")),
            ("<ada@a>'s message of Monday <1@a>", Some("1@a")),
            ("<1@a> (Ada <ada@a>'s message of Monday)", Some("1@a")),
            ("<1@a>; from Ada <ada@a> on Monday", Some("1@a")),
            ("<1@a> (message from Ada <ada@a> of Monday)", Some("1@a")),
            ("Your message <1@a> of Monday", Some("1@a")),
            ("Message from Ada <ada@a> of Monday", None),
        ] {
            assert_eq!(parent_id(header).as_deref(), expected, "{header}");
        }
    }

    #[test]
    fn a_long_chain_keeps_its_root_and_its_nearest_ancestors() {
        let header: String = (0..150).map(|number| format!("<{number}>")).collect();
        let ids = message_ids(&header);
        assert_eq!(ids.len(), 101);
        assert_eq!(ids[..2], ["0", "50"]);
    }
}
