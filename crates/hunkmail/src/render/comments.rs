//! Review comments, set off by a bar from the lines that they stand among.

use std::io;

use hunkmail_parse::Record;
use hunkmail_review::{Comment, CommentPlace, Comments, Conversation, FollowedConversation};
use hunkmail_view::{comments as words, label};

use crate::terminal::printer::Printer;
use crate::terminal::theme::Look;

const BAR: &str = "    ┃ ";
/// Deeper answers are not indented further.
const MOST_INDENTS: usize = 8;

/// A record with the comments on it.
#[derive(Clone, Copy)]
pub struct Commented<'a> {
    pub record: &'a Record,
    pub comments: Option<&'a Comments<'a>>,
}

impl<'a> Commented<'a> {
    pub fn without_comments(record: &'a Record) -> Commented<'a> {
        let comments = None;
        Commented { record, comments }
    }

    pub fn at(&self, place: CommentPlace) -> &'a [Conversation<'a>] {
        self.comments.map_or(&[], |comments| comments.at(place))
    }

    /// Those in the diff, for where that is left out. Each stands below its place and its lines.
    pub fn write_without_diff(&self, out: &mut Printer) -> io::Result<()> {
        let all = self.comments.iter().flat_map(|it| &it.conversations);
        for one in all.filter(|it| it.place.file_in(self.record).is_some()) {
            out.end_line()?;
            let place = words::place_in(one, self.record);
            out.push_line(Look::Path, format!("    {place}"))?;
            push_lines(out, one)?;
            push_comments(out, &one.comments, words::written_on(one, self.record))?;
        }
        Ok(())
    }

    pub fn write_at(&self, out: &mut Printer, place: CommentPlace) -> io::Result<()> {
        for (index, one) in self.at(place).iter().enumerate() {
            if index > 0 || place == CommentPlace::Whole {
                out.end_line()?;
            }
            conversation(out, one, self.record)?;
        }
        Ok(())
    }
}

/// `shown` is the record in which it has its place.
pub fn conversation(out: &mut Printer, one: &Conversation, shown: &Record) -> io::Result<()> {
    for line in one.lines_to_quote() {
        push_line(out, 0, Look::Faint, &format!("> {line}"))?;
    }
    push_comments(out, &one.comments, words::written_on(one, shown))
}

/// Each below its lines, and a heading that says what became of them.
pub fn followed(out: &mut Printer, all: &[FollowedConversation]) -> io::Result<()> {
    for one in all {
        let conversation = &one.conversation;
        out.end_line()?;
        out.push(Look::Path, format!("    {}", words::place(conversation)));
        let facts = [words::change(one), Some(words::response(conversation))];
        let facts = Vec::from_iter(facts.into_iter().flatten()).join("; ");
        let look = if words::is_untouched(one) {
            Look::Warning
        } else {
            Look::Faint
        };
        out.push_line(look, format!("  {facts}"))?;
        push_lines(out, conversation)?;
        push_comments(out, &conversation.comments, None)?;
        if let (Some(then), Some(now)) = (conversation.line, one.later_line)
            && then.text != now.text
        {
            out.push_line(Look::Added, format!("    now {}", now.with_marker()))?;
        }
    }
    if !all.is_empty() {
        out.end_line()?;
    }
    Ok(())
}

/// The lines that it is about, as they were.
fn push_lines(out: &mut Printer, conversation: &Conversation) -> io::Result<()> {
    for line in &conversation.about {
        let look = line
            .in_diff
            .map_or(Look::Plain, |it| Look::of_marker(it.marker));
        push_line(out, 0, look, &format!("> {}", line.with_marker()))?;
    }
    for line in &conversation.quoted {
        push_line(out, 0, Look::Faint, &format!("> {line}"))?;
    }
    Ok(())
}

/// `remark` goes behind the first writer's name.
fn push_comments(
    out: &mut Printer,
    comments: &[Comment],
    mut remark: Option<String>,
) -> io::Result<()> {
    for comment in comments {
        push_margin(out, comment.depth);
        out.push(Look::Id, format!("{} ", comment.mail.id));
        out.push(Look::Date, format!("{} ", label::day_sent(comment.mail)));
        out.push(Look::Person, label::author(comment.mail));
        if let Some(remark) = remark.take() {
            out.push(Look::Faint, format!(", {remark}"));
        }
        out.end_line()?;
        for line in comment.text.lines() {
            push_line(out, comment.depth, Look::Plain, line)?;
        }
    }
    Ok(())
}

fn push_line(out: &mut Printer, depth: usize, look: Look, text: &str) -> io::Result<()> {
    push_margin(out, depth);
    out.push(look, text);
    out.trim_final_spaces();
    out.end_line()
}

fn push_margin(out: &mut Printer, depth: usize) {
    out.push(Look::Date, BAR);
    out.push(Look::Plain, "  ".repeat(depth.min(MOST_INDENTS)));
}
