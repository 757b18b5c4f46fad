//! mail-archive's page of search results, which shows each mail whole:
//!
//! ```text
//! [PATCH] Turn more slowly
//!
//! 2024-06-03 Thread Ada Lind
//! ```

use crate::field::date::Date;
use crate::field::person::Person;
use crate::mail::envelope::Envelope;
use crate::page::article::Article;
use crate::text::TextLine;

struct ResultHeading {
    /// The line of the subject.
    start: usize,
    /// The line below the sender.
    end: usize,
    envelope: Envelope,
}

pub fn read<'a>(lines: &[TextLine<'a>]) -> Vec<Article<'a>> {
    let mut articles = Vec::new();
    let mut headings = (0..lines.len())
        .filter_map(|at| heading_ending_at(lines, at))
        .peekable();
    while let Some(heading) = headings.next() {
        let end = headings.peek().map_or(lines.len(), |next| next.start);
        let body = lines.get(heading.end..end).unwrap_or_default();
        articles.push(Article::new(heading.envelope, body));
    }
    articles
}

fn heading_ending_at(lines: &[TextLine], at: usize) -> Option<ResultHeading> {
    let (day, rest) = lines[at].split_at_checked("2024-06-03".len())?;
    let name = rest.strip_prefix(" Thread ")?;
    Date::parse(day)?;
    let start = lines[..at].iter().rposition(|line| !line.is_blank())?;
    Some(ResultHeading {
        start,
        end: at + 1,
        envelope: Envelope {
            subject: Some(lines[start].trim().into()),
            from: Person::parse(name),
            date_text: Some(day.into()),
            ..Envelope::default()
        },
    })
}
