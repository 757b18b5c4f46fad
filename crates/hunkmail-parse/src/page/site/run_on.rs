//! Parts headers that a page has run together on one line, as FreeBSD's archive does:
//!
//! ```text
//! Date: Mon, 3 Jun 2024 09:00:00 +0200 From: Ada Lind <ada@example.org> Subject: Turn Message-ID: <1@example.org>
//! ```
//!
//! The line may go on with the mail and the page's foot, so the headers must end with an id.

use std::sync::LazyLock;

use regex::Regex;

use crate::page::{bounds, pattern};
use crate::text::{self, TextLine};

/// A site's name and menu may stand above the line.
const TOP_LINES: usize = 4;

static LABEL: LazyLock<Regex> = LazyLock::new(|| {
    pattern::compile(r"\b(?:From|To|Cc|Subject|Date|Message-ID|In-Reply-To|References): ")
});

static LAST_HEADERS: LazyLock<Regex> = LazyLock::new(|| {
    pattern::compile(
        r"Message-ID: <[^<>]*>(?: \(raw\))?(?: (?:In-Reply-To|References):(?: <[^<>]*>)+)*",
    )
});

static LORE_FOOT: LazyLock<Regex> =
    LazyLock::new(|| pattern::compile(r"(?: (?:next|prev|parent))* reply other threads:\["));

/// `None` if no line has run on.
pub fn split<'a>(lines: &[TextLine<'a>]) -> Option<Vec<TextLine<'a>>> {
    let has_all = |line: &TextLine| {
        ["From: ", " Subject: ", " Message-ID: "]
            .iter()
            .all(|label| line.contains(label))
    };
    let at = bounds::above_change(text::first(lines, TOP_LINES))
        .iter()
        .position(has_all)?;
    let (headers, rest) = lines[at]
        .text
        .split_at(LAST_HEADERS.find(lines[at].text)?.end());

    let mut parted = lines[..at].to_vec();
    let mut start = 0;
    for label in LABEL.find_iter(headers) {
        parted.push(TextLine::new(headers[start..label.start()].trim()));
        start = label.start();
    }
    let (mail, foot) = rest.split_at(LORE_FOOT.find(rest).map_or(rest.len(), |foot| foot.start()));
    for line in [&headers[start..], "", mail, foot] {
        parted.push(TextLine::new(line.trim()));
    }
    parted.extend(&lines[at + 1..]);
    Some(parted)
}
