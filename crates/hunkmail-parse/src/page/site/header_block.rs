//! The heading of a page that shows a mail's headers with their labels, as lore, marc and MHonArc do.
//!
//! ```text
//! [prev in list] [next in list] [prev in thread] [next in thread]
//!
//! List:       lamp-dev
//! Subject:    [PATCH] Turn more slowly
//! From:       Ada Lind <ada () example ! org>
//! Date:       2024-06-03 7:00:00
//! [Download RAW message or body]
//! ```

use crate::mail::envelope::Envelope;
use crate::page::article::Article;
use crate::page::{bounds, menu};
use crate::text::{self, TextLine};

const NAMES: &[&str] = &[
    "From",
    "To",
    "Cc",
    "Subject",
    "Date",
    "Message-ID",
    "In-Reply-To",
    "References",
    "Reply-To",
    "List",
];

const ONLY_ONCE: &[&str] = &["From", "Subject", "Date"];

/// Further headers whose names have no hyphen.
const OTHER_NAMES: &[&str] = &[
    "Autocrypt",
    "Bcc",
    "Importance",
    "Keywords",
    "Newsgroups",
    "Openpgp",
    "Organisation",
    "Organization",
    "Priority",
    "Sender",
];

/// Links that lore puts after a header's value.
const LINKS: &[&str] = &["(raw)", "[thread overview]"];

/// How far down a page its menu and headers may begin.
pub const TOP_LINES: usize = 40;

/// Whether a page has this line above or among its headers, and a mail never does.
pub fn is_sign_of_page(line: &str) -> bool {
    let line = line.trim_end();
    let has_link = text::starts_with_any(line, &["Date: ", "Message-I"])
        && LINKS.iter().any(|link| line.ends_with(link));
    has_link || menu::is_top_menu(line) || is_download_link(line)
}

/// The line below the headers at marc and in FreeBSD's archive.
pub fn is_download_link(line: &str) -> bool {
    line.starts_with("[Download ") && line.contains("RAW")
        || line
            .trim_end()
            .ends_with("raw e-mail | index | archive | help")
            && !line.starts_with('>')
}

pub fn read<'a>(lines: &[TextLine<'a>]) -> Option<Article<'a>> {
    let ShownHeaders { headers, below, .. } = ShownHeaders::find(lines)?;
    let below = text::skip_blank(below);
    let links = usize::from(below.first().is_some_and(|line| is_download_link(line)));
    let (through_headers, body) = lines.split_at(lines.len() - below.len() + links);
    if !has(&headers, "Subject") || !through_headers.iter().any(|line| is_sign_of_page(line)) {
        return None;
    }
    Some(Article::new(envelope(&headers)?, body))
}

/// hypermail has the subject as a title, and below it only `From` and `Date`.
pub fn read_titled<'a>(lines: &[TextLine<'a>]) -> Option<Article<'a>> {
    const MOST_ABOVE: usize = 6;
    let ShownHeaders {
        above,
        mut headers,
        below,
    } = ShownHeaders::find(lines)?;
    let [
        ShownHeader { name: "From", .. },
        ShownHeader { name: "Date", .. },
    ] = headers[..]
    else {
        return None;
    };
    let title = above.iter().rfind(|line| !line.is_blank())?;
    // Below prose, the two lines begin a patch or a forwarded mail.
    let has_paragraph = above
        .windows(2)
        .any(|pair| !pair[0].is_blank() && !pair[1].is_blank());
    if above.len() > MOST_ABOVE || has_paragraph || title.trim_end().ends_with([':', '-']) {
        return None;
    }
    headers.push(ShownHeader {
        name: "Subject",
        value: title.trim().into(),
    });
    Some(Article::new(envelope(&headers)?, menu::below_links(below)))
}

/// The first block of headers on a page.
struct ShownHeaders<'l, 'a> {
    above: &'l [TextLine<'a>],
    headers: Vec<ShownHeader<'a>>,
    below: &'l [TextLine<'a>],
}

impl<'l, 'a> ShownHeaders<'l, 'a> {
    fn find(lines: &'l [TextLine<'a>]) -> Option<Self> {
        let top = bounds::above_change(text::first(lines, TOP_LINES));
        let lacks_colons = top
            .iter()
            .any(|line| line.trim_start().starts_with("[lkml] "));
        let start = top
            .iter()
            .position(|line| known_header(line, lacks_colons).is_some())?;
        let mut headers: Vec<ShownHeader> = Vec::new();
        let mut rest = &lines[start..];
        let mut is_subject_due = true;
        while let [line, below @ ..] = rest {
            if let Some(header) = known_header(line, lacks_colons).or_else(|| other_header(line)) {
                // Without a blank line, a patch's own `From:` stands right below the mail's headers.
                if ONLY_ONCE.contains(&header.name) && has(&headers, header.name) {
                    break;
                }
                is_subject_due &= header.name != "Subject";
                headers.push(header);
            } else if let Some(last) = headers.last_mut()
                && !line.is_blank()
                && last.goes_on_in(line, is_subject_due)
            {
                last.value.push(' ');
                last.value.push_str(line.trim());
            } else {
                break;
            }
            rest = below;
        }
        Some(ShownHeaders {
            above: &lines[..start],
            headers,
            below: rest,
        })
    }
}

fn has(headers: &[ShownHeader], name: &str) -> bool {
    headers.iter().any(|header| header.name == name)
}

struct ShownHeader<'a> {
    name: &'a str,
    value: String,
}

impl ShownHeader<'_> {
    /// Without a blank line, an indented body stands right below the last header too.
    fn goes_on_in(&self, line: &str, is_subject_due: bool) -> bool {
        let is_folded = match self.name {
            "Subject" | "From" => line.starts_with(['\t', ' ']),
            "To" | "Cc" | "References" => line.starts_with('\t') || line.starts_with("    "),
            _ => false,
        };
        // lore wraps a list of people wherever it likes, and the page may have lost the indent.
        let is_between = matches!(self.name, "To" | "Cc") && is_subject_due && !line.contains(": ");
        is_folded || is_between || self.value.ends_with(',')
    }
}

/// lkml.org has its headers in a table, whose cells may run together: `FromAda Lind`.
fn known_header(line: &TextLine, lacks_colons: bool) -> Option<ShownHeader<'static>> {
    let line = TextLine::new(menu::item(line));
    for name in NAMES {
        let value = match line.value(name) {
            None if lacks_colons && ONLY_ONCE.contains(name) => line.after(name),
            value => value,
        };
        let Some(mut value) = value else {
            continue;
        };
        for link in LINKS {
            value = value.trim_end_matches(link).trim();
        }
        return Some(ShownHeader {
            name,
            value: value.into(),
        });
    }
    None
}

/// MHonArc shows every header that it is not told to leave out, in its own spelling: `List-id`.
fn other_header<'a>(line: &TextLine<'a>) -> Option<ShownHeader<'a>> {
    let (name, value) = menu::item(line.text).split_once(':')?;
    let mut letters = name.bytes();
    let is_spelt_so = letters.next()?.is_ascii_uppercase()
        && letters.all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit() || byte == b'-');
    let is_trailer = name.ends_with("-by");
    let is_header =
        is_spelt_so && (name.contains('-') && !is_trailer || OTHER_NAMES.contains(&name));
    is_header.then(|| ShownHeader {
        name,
        value: value.trim().into(),
    })
}

fn envelope(headers: &[ShownHeader]) -> Option<Envelope> {
    let mut block = String::new();
    for ShownHeader { name, value } in headers {
        // marc spells `ada@example.org` as `ada () example ! org`.
        if *name != "Subject" && value.contains(" () ") {
            let value = value.replace(" () ", "@").replace(" ! ", ".");
            block += &format!("{name}: {value}\n");
        } else if *name == "From" {
            // hypermail spells it `ada_at_example.org`.
            block += &format!("{name}: {}\n", value.replace("_at_", "@"));
        } else if !value.is_empty() {
            block += &format!("{name}: {value}\n");
        }
    }
    let (parsed, _) = mailparse::parse_headers(block.as_bytes()).ok()?;
    let mut envelope = Envelope::new(&parsed);
    if let Some(list) = headers.iter().find(|header| header.name == "List") {
        envelope.list = Some(list.value.to_lowercase());
    }
    Some(envelope)
}
