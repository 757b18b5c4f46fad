//! A whole record, as `show`, `log` and `parse` print it: header, message, diffstat and diff.

use std::io::{self, Write};

use hunkmail_parse::Record;
use hunkmail_query::Query;
use hunkmail_review::{Evidence, Link};
use hunkmail_view::{label, marked_spans};

use crate::render::diff::{DiffRenderer, LayoutOptions};
use crate::render::diffstat::diffstat;
use crate::render::header::header;
use crate::terminal::output::Output;
use crate::terminal::text::Text;
use crate::terminal::theme::{Look, Theme};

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
    /// Writes file by file, so that the start of a huge diff is seen at once.
    pub fn write(&self, out: &mut Output, record: &Record) -> io::Result<()> {
        if self.diff.is_some() {
            out.theme.detect_background();
        }
        let theme = out.theme;
        out.write(header(theme, record, self.links, self.evidence))?;
        self.write_message(out, theme, record)?;
        out.write(diffstat(theme, record))?;

        let Some(layout) = self.diff else {
            return Ok(());
        };
        let mut renderer = DiffRenderer::new(theme, layout, record, self.query);
        for file in &record.files {
            if !file.hunks.is_empty() || file.properties.is_some() {
                renderer.whole_file(out, file)?;
            }
        }
        Ok(())
    }

    fn write_message(&self, sink: &mut dyn Write, theme: Theme, record: &Record) -> io::Result<()> {
        let mut out = Text::new(theme);
        let title = label::title(record);
        out.end_line();
        self.push_prose(&mut out, Look::Title, title);

        // A commit's message opens with its title, and a mail's text does not.
        let mut lines = record.message.lines();
        if let Some(first) = lines.next()
            && first.trim() != title
        {
            out.end_line();
            self.push_prose(&mut out, Look::Plain, first);
        }
        for line in lines {
            self.push_prose(&mut out, Look::Plain, line);
            out.spill(sink)?;
        }

        if !record.notes.is_empty() {
            out.end_line();
            self.push_prose(&mut out, Look::Faint, "---");
            for line in record.notes.lines() {
                self.push_prose(&mut out, Look::Faint, line);
                out.spill(sink)?;
            }
        }
        out.write_to(sink)
    }

    fn push_prose(&self, out: &mut Text, look: Look, line: &str) {
        if !line.is_empty() {
            let is_quoted = line.starts_with('>');
            let look = if is_quoted { Look::Faint } else { look };
            let marks = match self.query {
                Some(query) => query.marks_in_prose(line),
                None => Vec::new(),
            };
            out.push(Look::Plain, INDENT);
            out.push_spans(look, &marked_spans(line, &marks));
        }
        out.end_line();
    }
}
