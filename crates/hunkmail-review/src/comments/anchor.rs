//! The rule for where a comment stands, given what is quoted above it.

use hunkmail_facts::trailers::Trailer;
use hunkmail_parse::Record;

use super::place::{CommentPlace, PlacedLine, file_lines};
use super::reply_text::ReplyLine;
use super::subject_text::Target;

/// A comment is taken to be about at most so many of the lines that it quotes.
pub(super) const MOST_LINES: usize = 5;
const MOST_SKIPPED_LINES: usize = 3;

/// Where a new conversation stands.
pub(super) struct Anchor<'a> {
    pub subject: usize,
    pub place: CommentPlace,
    pub about: Vec<PlacedLine<'a>>,
    pub quoted: Vec<&'a str>,
}

impl<'a> Anchor<'a> {
    pub fn at(subject: usize, place: CommentPlace, quoted: Vec<&'a str>) -> Anchor<'a> {
        Anchor {
            subject,
            place,
            about: Vec::new(),
            quoted,
        }
    }

    /// `about` must not be empty.
    pub fn below(subject: usize, mut about: Vec<PlacedLine<'a>>) -> Anchor<'a> {
        about.drain(..about.len().saturating_sub(MOST_LINES));
        Anchor {
            subject,
            place: about[about.len() - 1].place,
            about,
            quoted: Vec::new(),
        }
    }
}

/// The quoted lines between one stretch of a reply's own text and the next, less the blank ones.
pub(super) struct Quotation<'a> {
    pub lines: Vec<&'a str>,
    /// One for each line.
    pub targets: Vec<Target<'a>>,
}

/// What a comment turns out to be.
pub(super) enum Placement<'a> {
    Opens(Anchor<'a>),
    /// The index of a comment.
    Answers(usize),
    /// It quotes nothing, or only a greeting or farewell.
    AnswersMail,
}

impl<'a> Quotation<'a> {
    /// `own` is the comment, and `subject` the position of the record that its mail stands below.
    pub fn place(&self, own: &[ReplyLine], subject: usize, records: &[Record]) -> Placement<'a> {
        let whole = |quoted| Anchor::at(subject, CommentPlace::Whole, quoted);
        Placement::Opens(match last_target(&self.targets) {
            Some(Target::Comment(answered)) => return Placement::Answers(answered),
            None | Some(Target::Reply) => return Placement::AnswersMail,
            Some(_) if own.iter().all(is_verdict) => whole(Vec::new()),
            Some(_) if is_whole_diff(&self.targets, records) => whole(Vec::new()),
            Some(Target::Unknown) => whole(self.last_lines()),
            Some(Target::Place { subject, place }) => Anchor::at(subject, place, self.last_lines()),
            Some(Target::Line { line, .. }) if is_sign_off(&line) => whole(vec![line.text]),
            Some(Target::Line { subject, .. }) => Anchor::below(subject, passage(&self.targets)),
        })
    }

    /// Below a signature, a comment is not about the lines that happen to come last.
    fn last_lines(&self) -> Vec<&'a str> {
        let last = &self.lines[self.lines.len().saturating_sub(MOST_LINES)..];
        if last.iter().any(|line| line.trim() == "--") {
            return Vec::new();
        }
        last.to_vec()
    }
}

/// Who quotes all of a diff and writes below it does not mean its last line.
fn is_whole_diff(quotation: &[Target], records: &[Record]) -> bool {
    let Some(&Target::Line { subject, line }) = quotation.last() else {
        return false;
    };
    let record = &records[subject];
    let Some(last_file) = record.files.len().checked_sub(1) else {
        return false;
    };
    let opening = CommentPlace::at_file(0);
    let is_opening = |it: &Target| matches!(it, Target::Place { place, .. } if *place == opening);
    if !quotation.iter().any(is_opening) {
        return false;
    }
    let mut lines = file_lines(record, last_file).into_iter();
    let last = lines.rfind(|line| line.is_patchs_own() || !line.text.trim().is_empty());
    last.is_some_and(|last| last.place == line.place)
}

fn is_verdict(line: &ReplyLine) -> bool {
    let trailer = Trailer::parse(line.text.trim());
    line.text.is_empty() || trailer.is_some_and(|it| it.verdict().is_some())
}

/// What the last line of a quotation stands for. A client may have spoilt the end of a comment, as by
/// turning an address into a link, and a writer may have quoted a comment with the farewell below it.
fn last_target<'a>(quotation: &[Target<'a>]) -> Option<Target<'a>> {
    let last = *quotation.last()?;
    let is_no_line = |target: &&Target| matches!(target, Target::Unknown | Target::Reply);
    let skipped = quotation.iter().rev().take_while(is_no_line).count();
    let (above, _) = quotation.split_at(quotation.len() - skipped);
    let Some(&Target::Comment(comment)) = above.last() else {
        return Some(last);
    };
    // Who quotes several comments and writes below the farewell answers them all.
    let is_other = |it: &Target| matches!(it, Target::Comment(other) if *other != comment);
    let answers_all = matches!(last, Target::Reply) && above.iter().any(is_other);
    if skipped > MOST_SKIPPED_LINES || answers_all {
        return Some(last);
    }
    Some(Target::Comment(comment))
}

/// People keep the log message down to its last line, and then speak of the whole patch.
fn is_sign_off(line: &PlacedLine) -> bool {
    let trailer = Trailer::parse(line.text).filter(|_| line.in_diff.is_none());
    trailer.is_some_and(|trailer| trailer.person.is_some())
}

/// The lines at the end of a quotation that stand close together in one hunk.
pub(super) fn passage<'a>(quotation: &[Target<'a>]) -> Vec<PlacedLine<'a>> {
    let mut passage: Vec<PlacedLine> = Vec::new();
    for target in quotation.iter().rev() {
        let Target::Line { line, .. } = target else {
            break;
        };
        match passage.last() {
            // A client has wrapped it.
            Some(below) if below.place == line.place => {}
            Some(below)
                if passage.len() == MOST_LINES || !line.place.is_just_above(below.place) =>
            {
                break;
            }
            _ => passage.push(*line),
        }
    }
    passage.reverse();
    passage
}
