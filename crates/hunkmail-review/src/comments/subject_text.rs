//! A text that replies quote, with what each of its lines stands for.

use std::borrow::Cow;

use hunkmail_parse::Record;
use rustc_hash::FxHashMap;

use super::place::{CommentPlace, PlacedLine, file_lines, message_lines};
use super::quotation::{Origin, Original};
use super::reply_text::ReplyLine;

/// What one comments on by writing below a line. Records go by their positions in the thread.
#[derive(Clone, Copy, Debug)]
pub(super) enum Target<'a> {
    Line {
        subject: usize,
        line: PlacedLine<'a>,
    },
    /// A heading, or the remarks below `---`.
    Place {
        subject: usize,
        place: CommentPlace,
    },
    /// The index of a comment.
    Comment(usize),
    /// A reply's greeting or farewell.
    Reply,
    Unknown,
}

pub(super) struct QuotableText<'a> {
    original: Original,
    /// One for each line.
    targets: Vec<Target<'a>>,
}

/// The texts of a thread that have been needed so far, by the positions of their records.
pub(super) struct QuotableTexts<'a> {
    records: &'a [Record],
    texts: FxHashMap<Vec<usize>, QuotableText<'a>>,
}

impl<'a> QuotableTexts<'a> {
    pub fn new(records: &'a [Record]) -> QuotableTexts<'a> {
        let texts = FxHashMap::default();
        QuotableTexts { records, texts }
    }

    /// That of a reply which was added, or else of patches, commits or a cover letter.
    pub fn of(&mut self, positions: Vec<usize>) -> &QuotableText<'a> {
        let entry = self.texts.entry(positions);
        entry.or_insert_with_key(|subjects| QuotableText::of_subjects(self.records, subjects))
    }

    /// There is one target for each line.
    pub fn add_reply(&mut self, position: usize, lines: &[ReplyLine], targets: Vec<Target<'a>>) {
        let original = Original::new(lines.iter().map(|line| line.content));
        let text = QuotableText { original, targets };
        self.texts.insert(vec![position], text);
    }
}

impl<'a> QuotableText<'a> {
    /// The records at these positions, one after the other, about as they were mailed.
    fn of_subjects(records: &'a [Record], subjects: &[usize]) -> QuotableText<'a> {
        let mut lines = Vec::new();
        for &subject in subjects {
            push_subject(&mut lines, &records[subject], subject);
        }
        QuotableText {
            original: Original::new(lines.iter().map(|(text, _)| text.as_ref())),
            targets: lines.into_iter().map(|(_, target)| target).collect(),
        }
    }

    /// For each line of a reply, what it quotes. `None` if it is the writer's own.
    pub fn quoted_in(&self, reply: &[ReplyLine]) -> Vec<Option<Target<'a>>> {
        let mut targets = Vec::new();
        for origin in self.original.origins(reply) {
            targets.push(match origin {
                Origin::Own => None,
                Origin::Line(index) => Some(self.targets[index]),
                Origin::Uncertain => Some(Target::Unknown),
            });
        }
        targets
    }
}

fn push_subject<'a>(
    lines: &mut Vec<(Cow<'a, str>, Target<'a>)>,
    record: &'a Record,
    subject: usize,
) {
    let at = |place| Target::Place { subject, place };
    for line in message_lines(record) {
        lines.push((line.text.into(), Target::Line { subject, line }));
    }
    for text in record.notes.lines() {
        lines.push((text.into(), at(CommentPlace::Whole)));
    }
    for (index, file) in record.files.iter().enumerate() {
        let heading = at(CommentPlace::at_file(index));
        let (new, old) = (&file.path, file.old_path.as_ref().unwrap_or(&file.path));
        lines.push((format!("diff --git a/{old} b/{new}").into(), heading));
        lines.push((format!("--- a/{old}").into(), heading));
        lines.push((format!("+++ b/{new}").into(), heading));
        for line in file_lines(record, index) {
            if let CommentPlace::Diff { line: Some(at), .. } = line.place
                && at.line == 0
            {
                let hunk = &file.hunks[at.hunk];
                lines.push((format!("{} {}", hunk.range(), hunk.heading).into(), heading));
            }
            lines.push((line.with_marker().into(), Target::Line { subject, line }));
        }
    }
}
