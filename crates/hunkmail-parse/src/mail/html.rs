//! HTML to the text that a browser would copy, with the few marks that commit pages need.
//!
//! A tokenizer is enough for this, and unlike a tree builder it takes linear time on any page.

use html5gum::{DefaultEmitter, StartTag, Token, Tokenizer};

pub fn is_html(bytes: &[u8]) -> bool {
    let head = bytes[..bytes.len().min(1024)]
        .trim_ascii_start()
        .to_ascii_lowercase();
    head.starts_with(b"<")
        && ["<html", "<!doctype html"]
            .iter()
            .any(|mark| memchr::memmem::find(&head, mark.as_bytes()).is_some())
}

/// A page's text and landmarks.
#[derive(Default)]
pub struct Page {
    pub text: String,
    /// The first `<h1>`, `<b>`, `mailto:` link and `<i>`: pipermail's subject, name, address and date.
    pub heading: Option<String>,
    pub bold: Option<String>,
    pub mail_link: Option<(String, String)>,
    pub italic: Option<String>,
    /// Where pipermail's `beginarticle` and `endarticle` comments stand in the text.
    pub article: (Option<usize>, Option<usize>),
    /// Spaces were written as `&nbsp;`, as gitweb does after expanding tabs.
    pub lost_tabs: bool,
    pub links: usize,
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
/// cgit's and gitweb's branch labels, which would run into the commit's title.
const HIDDEN_CLASSES: [&str; 2] = ["decoration", "refs"];

#[derive(Default)]
struct Reader {
    page: Page,
    preformatted: bool,
    /// The element being skipped, and how many of its name are open.
    hidden: Option<(String, usize)>,
    /// Where the text of the latest `<h1>`, `<b>`, `<a>` or `<i>` begins.
    mark: usize,
    link: String,
    /// The open link is gitweb's title.
    in_title: bool,
    /// The hash and the text of that link.
    title: Option<(String, String)>,
}

impl Page {
    pub fn parse(html: &str) -> Page {
        let mut reader = Reader::default();
        let mut emitter = DefaultEmitter::default();
        emitter.naively_switch_states(true);
        // A tokenizer folds CRLF into LF, but a patched file's carriage returns must stay.
        let html = html.replace("\r\n", "&#13;\n");
        for token in Tokenizer::new_with_emitter(&html, emitter).flatten() {
            match token {
                Token::StartTag(tag) => reader.open(&tag),
                Token::EndTag(tag) => reader.close(&String::from_utf8_lossy(&tag.name)),
                Token::String(text) => reader.write(&String::from_utf8_lossy(&text)),
                Token::Comment(comment) if comment.as_slice() == b"beginarticle" => {
                    reader.page.article.0 = Some(reader.page.text.len())
                }
                Token::Comment(comment) if comment.as_slice() == b"endarticle" => {
                    reader.page.article.1 = Some(reader.page.text.len())
                }
                _ => {}
            }
        }
        reader.page
    }
}

impl Reader {
    fn open(&mut self, tag: &StartTag<()>) {
        let name = String::from_utf8_lossy(&tag.name);
        let attribute = |key: &str| {
            tag.attributes
                .get(key.as_bytes())
                .map(|value| String::from_utf8_lossy(value))
                .unwrap_or_default()
        };
        if let Some((hidden, depth)) = &mut self.hidden {
            *depth += usize::from(*hidden == name);
            return;
        }
        if HIDDEN.contains(&&*name) || HIDDEN_CLASSES.contains(&&*attribute("class")) {
            self.hidden = Some((name.into(), 1));
            return;
        }
        match &*name {
            "br" => self.page.text.push('\n'),
            "td" | "th" if !self.at_line_start() => self.page.text.push('\t'),
            "a" => (self.link, self.page.links) = (attribute("href").into(), self.page.links + 1),
            block if BLOCKS.contains(&block) => self.end_line(),
            _ => {}
        }
        self.in_title |= name == "a" && attribute("class") == "title";
        if attribute("class") == "page_body" {
            self.complete_gitweb_table();
        }
        self.preformatted |= name == "pre" || attribute("class") == "commit-msg";
        if attribute("class") == "commit-msg" {
            self.page.text.push('\n');
        }
        self.mark = self.page.text.len();
    }

    fn close(&mut self, name: &str) {
        if let Some((hidden, depth)) = &mut self.hidden {
            *depth -= usize::from(hidden == name);
            self.hidden.take_if(|(_, depth)| *depth == 0);
            return;
        }
        let page = &mut self.page;
        let content = || {
            page.text[self.mark..]
                .split_whitespace()
                .collect::<Vec<_>>()
                .join(" ")
        };
        match name {
            "a" if std::mem::take(&mut self.in_title) => {
                let hash = self
                    .link
                    .split(|c: char| !c.is_ascii_hexdigit())
                    .find(|word| word.len() >= 40);
                self.title = hash.map(|hash| (hash.into(), content()));
            }
            "h1" if page.heading.is_none() => page.heading = Some(content()),
            "b" if page.bold.is_none() => page.bold = Some(content()),
            "i" if page.italic.is_none() => page.italic = Some(content()),
            "a" if page.mail_link.is_none() && self.link.starts_with("mailto:") => {
                page.mail_link = Some((self.link.clone(), content()))
            }
            "pre" | "div" => self.preformatted = false,
            _ => {}
        }
        if BLOCKS.contains(&name) {
            self.end_line();
        }
    }

    fn write(&mut self, text: &str) {
        if self.hidden.is_some() {
            return;
        }
        if self.preformatted {
            return self.page.text.push_str(text);
        }
        // Outside <pre>, a line break only lays out the page's source. Spaces stay, since
        // cgit keeps a diff's white space through its style sheet.
        let is_layout = |c: char| c == '\n' || c == '\r';
        if text.contains('\n') && text.trim_ascii().is_empty() {
            return;
        }
        let text = if self.at_line_start() {
            text.trim_start_matches(is_layout)
        } else {
            text
        };
        self.page.lost_tabs |= text.contains("\u{a0}\u{a0}");
        self.page.text.push_str(
            &text
                .trim_end_matches('\n')
                .replace("\r\n", " ")
                .replace(['\n', '\u{a0}'], " "),
        );
    }

    /// gitweb's diff page has the hash only in a link, and the title only above the table.
    fn complete_gitweb_table(&mut self) {
        if let Some((hash, title)) = self
            .title
            .take()
            .filter(|_| !self.page.text.contains("\ncommit\t"))
        {
            self.page.text += &format!("commit\t{hash}\n{title}\n\n");
        }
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
