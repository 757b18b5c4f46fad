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

use super::article::Article;
use super::menu;
use crate::mail::envelope::Envelope;
use crate::text::{self, Line};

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

fn is_download_link(line: &str) -> bool {
    line.starts_with("[Download ") && line.contains("RAW")
}

pub fn read<'a>(lines: &[Line<'a>]) -> Option<Article<'a>> {
    let top = text::first(lines, TOP_LINES);
    let start = top.iter().position(|line| header(line).is_some())?;
    let mut headers: Vec<Header> = Vec::new();
    let mut rest = &lines[start..];
    while let [line, below @ ..] = rest {
        if let Some(header) = header(line) {
            // Without a blank line, a patch's own `From:` stands right below the mail's headers.
            if headers.iter().any(|known| known.name == header.name) {
                break;
            }
            headers.push(header);
        } else if let Some(last) = headers.last_mut()
            && !line.is_blank()
            && last.goes_on_in(line)
        {
            last.value.push(' ');
            last.value.push_str(line.trim());
        } else {
            break;
        }
        rest = below;
    }
    if rest.first().is_some_and(|line| is_download_link(line)) {
        rest = &rest[1..];
    }
    let through_headers = &lines[..lines.len() - rest.len()];
    let has_subject = headers.iter().any(|header| header.name == "Subject");
    if !has_subject || !through_headers.iter().any(|line| is_sign_of_page(line)) {
        return None;
    }
    Some(Article::new(envelope(&headers)?, rest))
}

struct Header {
    name: &'static str,
    value: String,
}

impl Header {
    /// Without a blank line, an indented body stands right below the last header too.
    fn goes_on_in(&self, line: &str) -> bool {
        let is_folded = match self.name {
            "Subject" | "From" => line.starts_with(['\t', ' ']),
            "To" | "Cc" | "References" => line.starts_with('\t'),
            _ => false,
        };
        is_folded || self.value.ends_with(',')
    }
}

fn header(line: &Line) -> Option<Header> {
    let line = Line::new(menu::item(line));
    let name = *NAMES.iter().find(|name| line.value(name).is_some())?;
    let mut value = line.value(name)?;
    for link in LINKS {
        value = value.trim_end_matches(link).trim_end();
    }
    Some(Header {
        name,
        value: value.into(),
    })
}

fn envelope(headers: &[Header]) -> Option<Envelope> {
    let mut block = String::new();
    for Header { name, value } in headers {
        // marc spells `ada@example.org` as `ada () example ! org`.
        if *name != "Subject" && value.contains(" () ") {
            let value = value.replace(" () ", "@").replace(" ! ", ".");
            block += &format!("{name}: {value}\n");
        } else {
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
