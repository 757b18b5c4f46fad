//! Where a title ends, once it has run on into its message:
//!
//! ```text
//! Turn more slowly Ships took it for the next lighthouse.
//! ```
//!
//! The subject often tells. Without it, the title most likely ends where a sentence begins.

use crate::page::article::LONGEST_SUBJECT;
use crate::record::{Kind, Record};
use crate::subject::review_number::squashed_pull_request;
use crate::text::is_capitalised;

/// Few titles are longer.
const LINE_WIDTH: usize = 80;

/// Words that have a capital only at the start of a sentence.
const OPENERS: &str = "A After Also Although An As At Because Before But By Currently Due For However \
    I If In Instead It Now On Otherwise Previously Since So Some That The There These They This To We \
    When While With Without";

/// `page` is the text as it was saved. A title that has a line to itself there is whole.
pub fn end(record: &mut Record, page: &str) {
    let Some(title) = record.title.as_deref() else {
        return;
    };
    if !record.message.starts_with(title) {
        return;
    }
    let subject = record.subject.as_deref().unwrap_or_default();
    let is_from_subject =
        record.kind != Kind::Commit && !subject.is_empty() || subject.ends_with(title);
    let end = match end_by_subject(title, subject) {
        Some(end) => end,
        None if is_from_subject || page.lines().any(|line| line.trim() == title) => return,
        None => likely_end(title),
    };
    if end < title.len() {
        record.title = Some(title[..end].into());
        record.message.replace_range(end..=end, "\n\n");
    }
}

fn end_by_subject(title: &str, subject: &str) -> Option<usize> {
    if subject.len() > LONGEST_SUBJECT {
        return None;
    }
    for (space, _) in subject.match_indices(' ') {
        let tail = &subject[space + 1..];
        let is_title = title
            .strip_prefix(tail)
            .is_some_and(|rest| rest.starts_with(' '));
        if is_title && tail.contains(' ') {
            return Some(tail.len());
        }
    }
    None
}

/// The position of the space behind the title, or else the end of the text.
fn likely_end(text: &str) -> usize {
    let bullet = text.get(..2).filter(|start| matches!(*start, "- " | "* "));
    let mut first_capital = None;
    // No title is one word.
    for (space, _) in text.match_indices(' ').skip(1) {
        if space > LINE_WIDTH {
            break;
        }
        let (before, after) = (&text[..space], &text[space + 1..]);
        // `lamp: Turn` and `[lamp] Turn`
        if before.ends_with([':', ']']) {
            continue;
        }
        let word = after
            .split([' ', ',', '\'', ':'])
            .next()
            .unwrap_or_default();
        let opens_sentence = OPENERS.split(' ').any(|opener| opener == word);
        let opens_item = bullet.is_some_and(|bullet| after.starts_with(bullet));
        if opens_sentence || opens_item || squashed_pull_request(before).is_some() {
            return space;
        }
        // Two capitals in a row are a name.
        let mut neighbours = before
            .rsplit(' ')
            .take(1)
            .chain(after.split(' ').skip(1).take(1));
        if is_capitalised(word) && !neighbours.any(is_capitalised) {
            first_capital.get_or_insert(space);
        }
    }
    // A name has a capital too, so that counts only where the text is too long for a title.
    first_capital
        .filter(|_| text.len() > LINE_WIDTH)
        .unwrap_or(text.len())
}

#[cfg(test)]
mod tests {
    use super::likely_end;

    #[test]
    fn a_title_ends_where_a_sentence_begins() {
        let long = "Ships took it for the next lighthouse, which turns once in eight seconds.";
        for (title, rest) in [
            ("Turn more slowly", "It was too fast."),
            ("[lamp] gear: The turn is slower", long),
            ("Turn more slowly (#123)", "see the log"),
            ("- oil the gear", "- trim the wick"),
            ("Turn as Ada Lind asked", ""),
        ] {
            let text = format!("{title} {rest}");
            let text = text.trim_end();
            assert_eq!(&text[..likely_end(text)], title);
        }
    }
}
