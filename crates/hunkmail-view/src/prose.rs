//! A mail's text with its long quotations folded, so that what its writer said stands out.
//!
//! An answer mostly stands right below what it is about, so the end of a quotation stays.

use std::ops::Range;

use hunkmail_review::is_quoted;

/// So many lines stay above an answer.
const KEPT_LINES: usize = 6;
/// Folding fewer would save nothing.
const MIN_FOLDED_LINES: usize = 3;

/// Neighbouring lines of one sort.
#[derive(Debug, PartialEq, Eq)]
pub struct ProsePassage<'a> {
    /// How to show them.
    pub voice: Voice,
    /// Whole lines, each with its newline but perhaps the text's last.
    pub text: &'a str,
}

/// Whose words a passage has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Voice {
    /// The writer's.
    Own,
    /// Another's, which the writer answers.
    Quoted,
    /// Another's, far from any answer. A reader needs only to know how many lines they are.
    Folded,
}

/// The message after its first line, if that line is the title, as a commit's is and a mail's is not.
pub fn after_title<'a>(message: &'a str, title: &str) -> Option<&'a str> {
    let (first, rest) = message.split_once('\n').unwrap_or((message, ""));
    (first.trim() == title).then_some(rest)
}

/// What is left to show of a message below a heading with its title.
pub fn below_title<'a>(message: &'a str, title: &str) -> &'a str {
    let body = after_title(message, title).unwrap_or(message);
    body.trim_start_matches('\n')
}

/// The passages make up the whole text, in order. None of the writer's own lines is folded.
pub fn passages(text: &str) -> Vec<ProsePassage<'_>> {
    let mut passages = Vec::new();
    let mut push = |voice, range: Range<usize>| {
        if !range.is_empty() {
            let text = &text[range];
            passages.push(ProsePassage { voice, text });
        }
    };
    let mut done = 0;
    while let Some(quotation) = next_quotation(text, done) {
        let is_answered = !text[quotation.end..].trim().is_empty();
        let kept = if is_answered { KEPT_LINES } else { 0 };
        let fold_end = quotation.start + folded_bytes(&text[quotation.clone()], kept);
        push(Voice::Own, done..quotation.start);
        push(Voice::Folded, quotation.start..fold_end);
        push(Voice::Quoted, fold_end..quotation.end);
        done = quotation.end;
    }
    push(Voice::Own, done..text.len());
    passages
}

/// It goes on over blank lines, which some clients put between quoted paragraphs.
fn next_quotation(text: &str, from: usize) -> Option<Range<usize>> {
    let mut found: Option<Range<usize>> = None;
    let mut end = from;
    for line in text[from..].split_inclusive('\n') {
        let start = end;
        end += line.len();
        if is_quoted(line) {
            found.get_or_insert(start..end).end = end;
        } else if found.is_some() && !line.trim().is_empty() {
            break;
        }
    }
    found
}

fn folded_bytes(quotation: &str, kept_lines: usize) -> usize {
    let folded_lines = quotation.lines().count().saturating_sub(kept_lines);
    if folded_lines < MIN_FOLDED_LINES {
        return 0;
    }
    let folded = quotation.split_inclusive('\n').take(folded_lines);
    folded.map(str::len).sum()
}

#[cfg(test)]
mod tests {
    use super::{Voice, below_title, passages};

    #[test]
    fn only_a_whole_line_repeats_the_title() {
        for (message, expected) in [
            ("Dim it", ""),
            ("Dim it\n\nIt glares.", "It glares."),
            ("Dim it at night", "Dim it at night"),
            ("\nIt glares.", "It glares."),
        ] {
            assert_eq!(below_title(message, "Dim it"), expected);
        }
    }

    /// In `shape`, `>` is a quoted line, `a` an own one, and `_` a blank one.
    #[test]
    fn only_what_is_far_from_an_answer_is_folded() {
        for (shape, expected) in [
            ("", ""),
            ("a_a", "own 3"),
            ("a>>>>>>>>a", "own 1, quoted 8, own 1"),
            (">>>>>>>>>_a", "folded 3, quoted 6, own 2"),
            (">>>>_>>>>>a", "folded 4, quoted 6, own 1"),
            ("a>>>", "own 1, folded 3"),
            ("a>>_", "own 1, quoted 2, own 1"),
            (">a>a", "quoted 1, own 1, quoted 1, own 1"),
        ] {
            let text = shape.replace('a', "é\n").replace('>', "> é\n");
            let text = text.replace('_', "\n");
            let mut described = Vec::new();
            let mut whole = String::new();
            for passage in passages(&text) {
                let voice = match passage.voice {
                    Voice::Own => "own",
                    Voice::Quoted => "quoted",
                    Voice::Folded => "folded",
                };
                described.push(format!("{voice} {}", passage.text.lines().count()));
                whole += passage.text;
            }
            assert_eq!(described.join(", "), expected, "{shape}");
            assert_eq!(whole, text);
        }
    }
}
