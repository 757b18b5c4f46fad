//! A file's lines as `git blame` lays them out: `COMMIT [PATH] (AUTHOR DATE NUMBER) TEXT`.

use std::io;

use hunkmail_facts::people::Mailmap;
use hunkmail_recover::{Passage, RecoveredFile, Source};
use hunkmail_view::{blame, escape_controls, label};

use crate::terminal::output::Output;
use crate::terminal::text::Text;
use crate::terminal::theme::{Look, Theme};
use crate::terminal::width;

/// What stands before a line.
struct Label {
    commit: String,
    path: String,
    author: String,
    date: String,
}

#[derive(Default)]
struct Widths {
    commit: usize,
    /// Zero if the file never had another path.
    path: usize,
    author: usize,
    date: usize,
}

pub fn write(out: &mut Output, file: &RecoveredFile, mailmap: &Mailmap) -> io::Result<()> {
    let labels: Vec<Label> = file
        .sources
        .iter()
        .map(|source| Label::of(source, mailmap))
        .collect();
    // git marks such a boundary with `^` too.
    let older = Label::sign("^");
    let untraced = Label::sign("?");
    let label_of = |passage: &Passage| match passage {
        Passage::Line(line) if line.is_older_than_mail => &older,
        Passage::Line(line) => line.source.map_or(&untraced, |source| &labels[source]),
        Passage::Gap { .. } => &untraced,
    };
    let has_moved = file.sources.iter().any(|source| source.path != file.path);
    let mut widths = Widths::default();
    let mut digits = 1;
    for passage in &file.passages {
        widths.fit(label_of(passage), has_moved);
        if let Passage::Line(line) = passage {
            digits = line.number.to_string().len();
        }
    }

    for passage in &file.passages {
        let mut row = Text::new(out.theme);
        match passage {
            Passage::Line(line) => {
                row = label_of(passage).text(out.theme, &widths);
                row.push(Look::Plain, format!(" {:digits$}) ", line.number));
                row.push_line(Look::Plain, blame::text(file, line));
            }
            Passage::Gap { count, .. } => row.push_line(Look::Faint, blame::gap(*count)),
        }
        out.write(row)?;
    }
    Ok(())
}

impl Label {
    fn of(source: &Source, mailmap: &Mailmap) -> Label {
        let record = &source.record;
        Label {
            commit: source.commit.clone(),
            path: escape_controls(&source.path).into(),
            author: escape_controls(mailmap.name(&record.author).unwrap_or("(unknown)")).into(),
            date: record.date.map_or("(no date)".into(), label::moment),
        }
    }

    /// For a line whose commit is not known.
    fn sign(sign: &str) -> Label {
        Label {
            commit: sign.into(),
            path: String::new(),
            author: String::new(),
            date: String::new(),
        }
    }

    fn text(&self, theme: Theme, widths: &Widths) -> Text {
        let mut text = Text::new(theme);
        text.push(Look::Id, width::padded(&self.commit, widths.commit + 1));
        if widths.path > 0 {
            text.push(Look::Path, width::padded(&self.path, widths.path + 1));
        }
        text.push(Look::Plain, "(");
        text.push(Look::Person, width::padded(&self.author, widths.author + 1));
        text.push(Look::Date, width::padded(&self.date, widths.date));
        text
    }
}

impl Widths {
    fn fit(&mut self, label: &Label, has_moved: bool) {
        self.commit = self.commit.max(label.commit.len());
        self.author = self.author.max(width::of_text(&label.author));
        self.date = self.date.max(label.date.len());
        if has_moved {
            self.path = self.path.max(width::of_text(&label.path));
        }
    }
}
