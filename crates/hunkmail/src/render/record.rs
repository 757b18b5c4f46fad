//! A whole record, as `show`, `log` and `parse` print it: header, message, diffstat and diff.

use std::io;

use hunkmail_parse::Record;
use hunkmail_query::Query;
use hunkmail_review::{Evidence, Link};
use hunkmail_view::{after_title, is_quoted, label, marked_prose};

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
        self.write_message(out, record)?;
        diffstat(out, record)?;

        let Some(layout) = self.diff else {
            return Ok(());
        };
        let mut renderer = DiffRenderer::new(out.theme, layout, record, self.query);
        for file in &record.files {
            if !file.hunks.is_empty() || file.properties.is_some() {
                renderer.whole_file(out, file)?;
            }
        }
        Ok(())
    }

    fn write_message(&self, out: &mut Printer, record: &Record) -> io::Result<()> {
        let title = label::title(record);
        out.end_line()?;
        self.push_prose(out, Look::Title, title)?;

        let rest = after_title(&record.message, title);
        if rest.is_none() && !record.message.is_empty() {
            out.end_line()?;
        }
        for line in rest.unwrap_or(&record.message).lines() {
            self.push_prose(out, Look::Plain, line)?;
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
