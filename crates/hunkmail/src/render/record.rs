//! A whole record, as `show`, `log` and `parse` print it: header, message, diffstat and diff.

use std::io;

use hunkmail_parse::Record;
use hunkmail_query::Query;
use hunkmail_review::{CommentPlace, Comments, Evidence, Link, is_quoted};
use hunkmail_view::{after_title, label, marked_prose};

use crate::render::comments::Commented;
use crate::render::diff::{DiffRenderer, LayoutOptions};
use crate::render::diffstat::diffstat;
use crate::render::header::header;
use crate::terminal::output::Output;
use crate::terminal::printer::Printer;
use crate::terminal::theme::Look;

const INDENT: &str = "    ";

/// What is shown along with a record.
#[derive(Default)]
pub struct RecordView<'a> {
    pub links: &'a [Link],
    pub evidence: &'a [Evidence],
    /// Its matches are marked.
    pub query: Option<&'a Query>,
    /// They stand at their lines.
    pub comments: Option<&'a Comments<'a>>,
    /// `None` leaves the diff out.
    pub diff: Option<LayoutOptions>,
}

impl RecordView<'_> {
    pub fn write(&self, out: &mut Output, record: &Record) -> io::Result<()> {
        if self.diff.is_some() {
            out.theme.detect_background();
        }
        let out = &mut out.printer();
        header(out, record, self.links, self.evidence)?;
        let comments = self.comments;
        let commented = Commented { record, comments };
        self.write_message(out, commented)?;
        commented.write_at(out, CommentPlace::Whole)?;
        diffstat(out, record)?;

        let Some(layout) = self.diff else {
            return commented.write_without_diff(out);
        };
        let mut renderer = DiffRenderer::new(out.theme, layout, commented, self.query);
        for (index, file) in record.files.iter().enumerate() {
            let has_comments = !commented.at(CommentPlace::at_file(index)).is_empty();
            if !file.hunks.is_empty() || file.properties.is_some() || has_comments {
                renderer.whole_file(out, file)?;
            }
        }
        Ok(())
    }

    fn write_message(&self, out: &mut Printer, commented: Commented) -> io::Result<()> {
        let record = commented.record;
        let title = label::title(record);
        out.end_line()?;
        self.push_prose(out, Look::Title, title)?;

        let opens_with_title = after_title(&record.message, title).is_some();
        if !opens_with_title && !record.message.is_empty() {
            out.end_line()?;
        }
        for (index, line) in record.message.lines().enumerate() {
            if index > 0 || !opens_with_title {
                self.push_prose(out, Look::Plain, line)?;
            }
            commented.write_at(out, CommentPlace::Message(index))?;
        }

        if !record.notes.is_empty() {
            out.end_line()?;
            self.push_prose(out, Look::Faint, "---")?;
            for line in record.notes.lines() {
                self.push_prose(out, Look::Faint, line)?;
            }
        }
        Ok(())
    }

    fn push_prose(&self, out: &mut Printer, look: Look, line: &str) -> io::Result<()> {
        if !line.is_empty() {
            let look = if is_quoted(line) { Look::Faint } else { look };
            out.push(Look::Plain, INDENT);
            out.push_spans(look, &marked_prose(line, self.query));
        }
        out.end_line()
    }
}
