//! lore's page of a whole thread, where each mail has this shape:
//!
//! ```text
//! * Re: [PATCH] Turn more slowly
//!   2024-06-03  7:00 [PATCH] Turn more slowly Ada Lind
//! @ 2024-06-04  8:00 ` Bo Berg
//! From: Bo Berg @ 2024-06-04  8:00 UTC (permalink / raw)
//!   To: Ada Lind; +Cc: lamp-dev
//!
//! Thanks.
//!
//! ^ permalink raw reply    [flat|nested] 2+ messages in thread
//! ```

use crate::field::person::Person;
use crate::mail::envelope::Envelope;
use crate::page::article::Article;
use crate::text::{self, TextLine};

pub fn read<'a>(lines: &[TextLine<'a>]) -> Vec<Article<'a>> {
    lines
        .split(|line| line.starts_with("^ permalink raw reply"))
        .filter_map(read_mail)
        .collect()
}

fn read_mail<'a>(lines: &[TextLine<'a>]) -> Option<Article<'a>> {
    let (above, from_sender) = text::split_before(lines, |line| {
        line.starts_with("From: ") && line.trim_end().ends_with("(permalink / raw)")
    });
    let (sender, mut body) = from_sender.split_first()?;
    let (name, date) = sender.value("From")?.rsplit_once(" @ ")?;
    let mut envelope = Envelope {
        subject: above
            .iter()
            .find_map(|line| line.after("* "))
            .map(String::from),
        from: Person::parse(name),
        date_text: Some(date.into()),
        ..Envelope::default()
    };
    let mut is_continued = false;
    while let [line, below @ ..] = body
        && (is_continued || line.value("To").or(line.value("Cc")).is_some())
    {
        // The line is `To: Ada Lind; +Cc: lamp-dev`, with names in place of addresses.
        envelope.to.push_str(line.value("To").unwrap_or(line));
        is_continued = line.trim_end().ends_with(',');
        body = below;
    }
    let mut article = Article::new(envelope, body);
    article.envelope.to.clear();
    Some(article)
}
