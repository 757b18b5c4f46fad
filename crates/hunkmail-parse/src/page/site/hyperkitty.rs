//! HyperKitty's page of a mail or a thread. Each mail opens with its writer, its day in a long and
//! a short form, and its time. The subject stands above the first.
//!
//! ```text
//! [lamp-dev] Turn more slowly
//! Ada Lind
//! Monday, 3 June 2024
//! Mon, 3 Jun '24
//! 7:05 a.m.
//! ```

use chrono::{Month, Weekday};

use crate::field::person::Person;
use crate::mail::envelope::Envelope;
use crate::page::article::{Article, LONGEST_SUBJECT, TextOrigin};
use crate::page::bounds;
use crate::text::TextLine;

/// The page's source may spread the two forms of the day over so many lines.
const MOST_DAY_LINES: usize = 4;

struct PostHeading<'a> {
    /// The line of the writer's name.
    start: usize,
    /// The line below the time.
    end: usize,
    subject: Option<&'a str>,
    date: Option<String>,
}

pub fn read<'a>(lines: &[TextLine<'a>]) -> Vec<Article<'a>> {
    let headings: Vec<PostHeading> = bounds::outside_hunks(lines)
        .into_iter()
        .filter_map(|at| heading_above(lines, at))
        .collect();
    if headings
        .first()
        .is_none_or(|first| first.end > bounds::above_change(lines).len())
    {
        return Vec::new();
    }
    let subject = headings.first().and_then(|first| first.subject);
    let subject = subject.filter(|subject| subject.len() <= LONGEST_SUBJECT);
    let mut articles = Vec::new();
    for (at, heading) in headings.iter().enumerate() {
        let end = headings.get(at + 1).map_or(lines.len(), |next| next.start);
        let envelope = Envelope {
            subject: match subject {
                Some(subject) if at > 0 => Some(format!("Re: {subject}")),
                _ => subject.map(String::from),
            },
            from: Person::parse(&lines[heading.start].replace('\u{ff20}', "@")),
            date_text: heading.date.clone(),
            ..Envelope::default()
        };
        let body = lines.get(heading.end..end).unwrap_or_default();
        let mut article = Article::new(envelope, above_votes(body));
        if let Some(first) = article.body.first()
            && let Some(subject) = first.value("New subject")
        {
            article.envelope.subject = Some(subject.into());
            article = Article::new(article.envelope, &article.body[1..]);
        }
        article.origin = TextOrigin::Paragraphs;
        close_up_paragraphs(&mut article.body);
        articles.push(article);
    }
    articles
}

/// The heading that ends with the time at `at`.
fn heading_above<'a>(lines: &[TextLine<'a>], at: usize) -> Option<PostHeading<'a>> {
    let (beside, time) = split_off_time(lines[at].trim())?;
    let mut above = (0..at).rev().filter(|&at| !lines[at].is_blank());
    let mut day = format!("{beside} ");
    let mut start = above.next()?;
    for _ in 0..MOST_DAY_LINES {
        if !is_part_of_day(&lines[start]) {
            break;
        }
        day = format!("{} {day}", lines[start].trim());
        start = above.next()?;
    }
    if !day.split(' ').any(|word| word.parse::<Month>().is_ok()) {
        return None;
    }
    // A reply's day may have no year, and the time has no zone.
    let is_year = |word: &str| word.len() == 4 && word.parse::<u16>().is_ok();
    Some(PostHeading {
        start,
        end: at + 1,
        subject: above.next().map(|at| lines[at].text.trim()),
        date: day.split(' ').any(is_year).then(|| format!("{day}{time}")),
    })
}

/// A browser copies the day and the time as one line.
fn split_off_time(line: &str) -> Option<(&str, String)> {
    let words = if line.ends_with(".m.") { 2 } else { 1 };
    let start = line
        .rmatch_indices(' ')
        .nth(words - 1)
        .map_or(0, |(at, _)| at);
    let (day, clock) = line.split_at(start);
    let time = time_of_day(clock.trim_start())?;
    is_part_of_day(day).then_some((day, time))
}

/// Django writes `7 a.m.`, `7:05 p.m.`, `noon` and `midnight`.
pub fn time_of_day(line: &str) -> Option<String> {
    let (clock, half) = match line {
        "noon" => ("12", "PM"),
        "midnight" => ("12", "AM"),
        _ => match line.strip_suffix(" a.m.") {
            Some(clock) => (clock, "AM"),
            None => (line.strip_suffix(" p.m.")?, "PM"),
        },
    };
    let (hour, minute) = clock.split_once(':').unwrap_or((clock, "00"));
    let (hour, minute): (u8, u8) = (hour.parse().ok()?, minute.parse().ok()?);
    Some(format!("{hour}:{minute:02} {half}"))
}

fn is_part_of_day(line: &str) -> bool {
    line.split_whitespace().all(|word| {
        let word = word.trim_matches([',', '\'']);
        word.parse::<u16>().is_ok()
            || word.parse::<Month>().is_ok()
            || word.parse::<Weekday>().is_ok()
    })
}

/// A browser copies the one empty line between two paragraphs as two.
fn close_up_paragraphs(lines: &mut Vec<TextLine>) {
    let is_single =
        |three: &[TextLine]| three[1].is_empty() && !three[0].is_blank() && !three[2].is_blank();
    let is_copied = !lines.windows(3).any(is_single);
    if is_copied {
        lines.dedup_by(|line, above| line.is_empty() && above.is_empty());
    }
}

/// Below each mail stand its likes, its dislikes and `Reply`.
fn above_votes<'l, 'a>(lines: &'l [TextLine<'a>]) -> &'l [TextLine<'a>] {
    let Some(reply) = lines
        .iter()
        .rposition(|line| line.trim() == "Reply" || line.ends_with(" 0 Reply"))
    else {
        return lines;
    };
    let last = lines[..reply].iter().rposition(|line| !is_votes(line));
    &lines[..last.map_or(0, |last| last + 1)]
}

pub fn is_votes(line: &str) -> bool {
    line.chars().all(|c| c.is_ascii_digit() || " /".contains(c))
}
