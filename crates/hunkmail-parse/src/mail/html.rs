//! HTML to the text that a browser would copy, with the few marks that commit pages need.
//!
//! A tokenizer is enough for this, and unlike a tree builder it takes linear time on any page.

use std::borrow::Cow;

use encoding_rs::WINDOWS_1252;
use html5gum::{DefaultEmitter, StartTag, Token, Tokenizer};
use memchr::memmem;

use crate::{charset, text};

const SNIFFED_BYTES: usize = 1024;
const NO_BREAK_SPACE: char = '\u{a0}';
const FULL_HASH_DIGITS: usize = 40;

pub fn is_html(bytes: &[u8]) -> bool {
    let head = bytes[..bytes.len().min(SNIFFED_BYTES)].trim_ascii_start();
    if !head.starts_with(b"<") {
        return false;
    }
    let head = head.to_ascii_lowercase();
    // MHonArc's comments on the mail may be longer than what is looked at.
    head.starts_with(b"<!-- mhonarc ")
        || memmem::find(&head, b"<html").is_some()
        || memmem::find(&head, b"<!doctype html").is_some()
}

/// A page's text and landmarks.
#[derive(Default)]
pub struct HtmlPage {
    pub text: String,
    /// The first `<h1>`: pipermail's subject.
    pub heading: Option<String>,
    /// The first `<b>`: the sender's name.
    pub bold: Option<String>,
    /// The first `mailto:` link: the sender's address.
    pub mail_link: Option<MailtoLink>,
    /// The first `<i>`: the date.
    pub italic: Option<String>,
    /// Where pipermail's `<!--beginarticle-->` stands in the text.
    pub article_start: Option<usize>,
    /// Where the last mail on the page ends, if the archiver marks that.
    pub article_end: Option<usize>,
    /// Spaces were written as `&nbsp;`, as gitweb does after expanding tabs.
    pub lost_tabs: bool,
    /// How many links the page has.
    pub links: usize,
    /// HyperKitty's `mailto:` link below each mail.
    pub reply_links: Vec<String>,
}

#[derive(Clone, Default)]
pub struct MailtoLink {
    pub target: String,
    pub text: String,
}

const BLOCKS: [&str; 12] = [
    "div",
    "p",
    "pre",
    "tr",
    "li",
    "table",
    "hr",
    "h1",
    "h2",
    "h3",
    "ul",
    "blockquote",
];
const HIDDEN: [&str; 4] = ["script", "style", "title", "select"];
/// cgit's and gitweb's branch labels, which would run into the commit's title, gitweb's foot,
/// HyperKitty's buttons, and what Patchwork keeps folded away.
const HIDDEN_CLASSES: [&str; 7] = [
    "decoration",
    "refs",
    "page_footer",
    "email-info",
    "quoted-switch",
    "patch-headers",
    "submission-list",
];
/// Deeper quotations get no further `>`, so that a page cannot multiply its size.
const DEEPEST_QUOTATION: usize = 4;

impl HtmlPage {
    pub fn parse(html: &str) -> HtmlPage {
        let mut reader = TagReader::default();
        let mut emitter = DefaultEmitter::default();
        emitter.naively_switch_states(true);
        // A tokenizer folds CRLF into LF, but a patched file's carriage returns must stay.
        let mut html = html.replace("\r\n", "&#13;\n");
        // MHonArc ends a link in the middle of the entity behind it.
        for entity in ["&quot", "&gt", "&lt"] {
            html = html.replace(&format!("{entity}</a>;"), &format!("</a>{entity};"));
        }
        if let Some(start) = html.find("<!--beginarticle-->") {
            let article = with_mails_own_text(&html[start..]);
            html.replace_range(start.., &article);
        }
        for token in Tokenizer::new_with_emitter(&html, emitter).flatten() {
            match token {
                Token::StartTag(tag) => reader.open(&tag),
                Token::EndTag(tag) => reader.close(&String::from_utf8_lossy(&tag.name)),
                Token::String(text) => reader.write(&String::from_utf8_lossy(&text)),
                Token::Comment(comment) => reader.note_comment(comment.as_slice()),
                _ => {}
            }
        }
        reader.page
    }
}

/// pipermail writes only four entities by name: any other, such as `&nbsp;`, stood so in the mail.
/// In a page that is all ASCII, an entity with a number stands for one of the mail's bytes.
fn with_mails_own_text(html: &str) -> String {
    let is_ascii = html.is_ascii();
    let mut pieces = html.split('&');
    let mut bytes = Vec::from(pieces.next().unwrap_or_default());
    for piece in pieces {
        if is_ascii
            && let Some((number, rest)) = piece
                .strip_prefix('#')
                .and_then(|rest| rest.split_once(';'))
            && let Ok(byte @ 128..) = number.parse::<u8>()
        {
            bytes.push(byte);
            bytes.extend(rest.bytes());
            continue;
        }
        let is_own = text::starts_with_any(piece, &["lt;", "gt;", "amp;", "quot;", "#"]);
        bytes.extend(if is_own { "&" } else { "&amp;" }.bytes());
        bytes.extend(piece.bytes());
    }
    charset::decode(&bytes, Some(WINDOWS_1252)).into()
}

#[derive(Default)]
struct TagReader {
    page: HtmlPage,
    preformatted: bool,
    hidden: Option<Hidden>,
    /// Where the text of the latest element begins.
    element_start: usize,
    /// The `href` of the latest link.
    link_target: String,
    /// The open link is gitweb's `<a class="title" href="…;h=HASH">`.
    in_gitweb_title: bool,
    gitweb_title: Option<GitwebTitle>,
    /// The elements that are open in a mail's text on HyperKitty or mail-archive, from its own on.
    in_mail: Vec<ElementRole>,
    quotations: usize,
}

/// What a `div` or `blockquote` in a mail's text is for.
#[derive(Clone, Copy, PartialEq)]
enum ElementRole {
    /// HyperKitty's body, which its style sheet keeps preformatted.
    PreformattedBody,
    /// MHonArc's body, which is no element but stands between two comments.
    MarkedBody,
    Quotation,
    Other,
}

/// An element that is being skipped.
struct Hidden {
    name: String,
    /// How many elements of that name are open.
    depth: usize,
}

struct GitwebTitle {
    hash: String,
    text: String,
}

fn attribute<'t>(tag: &'t StartTag<()>, name: &str) -> Cow<'t, str> {
    match tag.attributes.get(name.as_bytes()) {
        Some(value) => String::from_utf8_lossy(value),
        None => "".into(),
    }
}

impl TagReader {
    fn open(&mut self, tag: &StartTag<()>) {
        let name = &*String::from_utf8_lossy(&tag.name);
        let class = &*attribute(tag, "class");
        if class == "reply reply-mailto" {
            self.page.reply_links.push(attribute(tag, "href").into());
        }
        if let Some(hidden) = &mut self.hidden {
            if hidden.name == name {
                hidden.depth += 1;
            }
            return;
        }
        if HIDDEN.contains(&name) || HIDDEN_CLASSES.contains(&class) {
            let name = name.into();
            self.hidden = Some(Hidden { name, depth: 1 });
            return;
        }
        if BLOCKS.contains(&name) {
            self.end_line();
        }
        match name {
            "br" => self.page.text.push('\n'),
            "td" | "th" if !self.at_line_start() => self.page.text.push('\t'),
            "pre" => self.preformatted = true,
            "a" => {
                self.link_target = attribute(tag, "href").into();
                self.page.links += 1;
            }
            _ => {}
        }
        match class {
            "title" if name == "a" => self.in_gitweb_title = true,
            "page_body" => self.complete_gitweb_table(),
            // cgit's log message, which its style sheet keeps apart and preformatted.
            "commit-msg" => {
                self.preformatted = true;
                self.page.text.push('\n');
            }
            _ => {}
        }
        if matches!(name, "div" | "blockquote") {
            self.open_in_mail(name, class);
        }
        self.element_start = self.page.text.len();
    }

    fn open_in_mail(&mut self, name: &str, class: &str) {
        let role = match class.split(' ').next().unwrap_or_default() {
            "email-body" => ElementRole::PreformattedBody,
            "msgBody" | "attachments" => ElementRole::Other,
            _ if self.in_mail.is_empty() => return,
            "quoted-text" => ElementRole::Quotation,
            _ if name == "blockquote" => ElementRole::Quotation,
            _ => ElementRole::Other,
        };
        self.quotations += usize::from(role == ElementRole::Quotation);
        self.in_mail.push(role);
    }

    fn close_in_mail(&mut self) {
        let Some(role) = self.in_mail.pop_if(|role| *role != ElementRole::MarkedBody) else {
            return;
        };
        self.quotations -= usize::from(role == ElementRole::Quotation);
        if self.in_mail.is_empty() {
            self.page.article_end = Some(self.page.text.len());
        }
    }

    /// These archivers draw a quotation without its `>`, and a quoted diff must not pass for one's own.
    fn push_text(&mut self, text: &str) {
        if self.quotations == 0 {
            self.page.text.push_str(text);
            return;
        }
        for line in text.split_inclusive('\n') {
            if self.at_line_start() {
                self.page.text += &"> ".repeat(self.quotations.min(DEEPEST_QUOTATION));
            }
            self.page.text.push_str(line);
        }
    }

    fn close(&mut self, name: &str) {
        if let Some(hidden) = &mut self.hidden {
            if hidden.name == name {
                hidden.depth -= 1;
            }
            if hidden.depth == 0 {
                self.hidden = None;
            }
            return;
        }
        match name {
            "a" => self.close_link(),
            "h1" if self.page.heading.is_none() => self.page.heading = Some(self.element_text()),
            "b" if self.page.bold.is_none() => self.page.bold = Some(self.element_text()),
            "i" if self.page.italic.is_none() => self.page.italic = Some(self.element_text()),
            "pre" | "div" => self.preformatted = false,
            _ => {}
        }
        if matches!(name, "div" | "blockquote") {
            self.close_in_mail();
        }
        if BLOCKS.contains(&name) {
            self.end_line();
        }
    }

    fn close_link(&mut self) {
        if self.in_gitweb_title {
            self.in_gitweb_title = false;
            let mut words = self.link_target.split(|c: char| !c.is_ascii_hexdigit());
            let hash = words.find(|word| word.len() >= FULL_HASH_DIGITS);
            self.gitweb_title = hash.map(|hash| GitwebTitle {
                hash: hash.into(),
                text: self.element_text(),
            });
        } else if self.page.mail_link.is_none() && self.link_target.starts_with("mailto:") {
            self.page.mail_link = Some(MailtoLink {
                target: self.link_target.clone(),
                text: self.element_text(),
            });
        }
    }

    fn note_comment(&mut self, comment: &[u8]) {
        match comment {
            b"beginarticle" => self.page.article_start = Some(self.page.text.len()),
            // MHonArc's list of headers ends here, and the body may open with `From:` too.
            b"X-Body-of-Message" => {
                self.end_line();
                self.page.text.push('\n');
                self.in_mail.push(ElementRole::MarkedBody);
            }
            b"endarticle" | b"X-Body-of-Message-End" => {
                self.in_mail.clear();
                self.quotations = 0;
                self.page.article_end = Some(self.page.text.len())
            }
            _ => {}
        }
    }

    fn write(&mut self, mut text: &str) {
        if self.hidden.is_some() {
            return;
        }
        if self.preformatted || self.in_mail.first() == Some(&ElementRole::PreformattedBody) {
            self.push_text(text);
            return;
        }
        // Outside <pre>, a line break only lays out the page's source. Spaces stay, since
        // cgit keeps a diff's white space through its style sheet.
        if text.contains('\n') && text.trim_ascii().is_empty() {
            return;
        }
        if self.at_line_start() {
            text = text.trim_start_matches(['\n', '\r']);
        }
        if text.contains("\u{a0}\u{a0}") {
            self.page.lost_tabs = true;
        }
        let one_line = text
            .trim_end_matches('\n')
            .replace("\r\n", " ")
            .replace(['\n', NO_BREAK_SPACE], " ");
        // cgit has this remark in one element with the line above it.
        if text.contains("\n\\ No newline") {
            self.push_text(&one_line.replace(" \\ No newline", "\n\\ No newline"));
            return;
        }
        self.push_text(&one_line);
    }

    /// gitweb's diff page has the hash only in a link, and the title only above the table.
    fn complete_gitweb_table(&mut self) {
        if let Some(GitwebTitle { hash, text }) = self.gitweb_title.take()
            && !self.page.text.contains("\ncommit\t")
        {
            self.page.text += &format!("commit\t{hash}\n{text}\n\n");
        }
    }

    /// The words since the latest start tag, on one line.
    fn element_text(&self) -> String {
        let text = &self.page.text[self.element_start..];
        text.split_whitespace().collect::<Vec<_>>().join(" ")
    }

    fn at_line_start(&self) -> bool {
        self.page.text.is_empty() || self.page.text.ends_with('\n')
    }

    fn end_line(&mut self) {
        if !self.at_line_start() {
            self.page.text.push('\n');
        }
    }
}
