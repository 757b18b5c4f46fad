//! A file's lines as `git blame` lays them out: `COMMIT [PATH] (AUTHOR DATE NUMBER) TEXT`.

use std::io;

use hunkmail_facts::people::Mailmap;
use hunkmail_recover::{BlameOrigin, BlamedChange, Passage, RecoveredFile};
use hunkmail_view::{blame, escape_controls, label};

use crate::terminal::printer::Printer;
use crate::terminal::theme::Look;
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

pub fn write(out: &mut Printer, file: &RecoveredFile, mailmap: &Mailmap) -> io::Result<()> {
    let labels: Vec<Label> = file
        .changes
        .iter()
        .map(|change| Label::of(change, mailmap))
        .collect();
    // git marks such a boundary with `^` too.
    let older = Label::sign("^");
    let untraced = Label::sign("?");
    let label_of = |passage: &Passage| match passage {
        Passage::Line(line) => match line.origin {
            BlameOrigin::Commit(position) => &labels[position],
            BlameOrigin::OlderThanMail => &older,
            BlameOrigin::Untraced => &untraced,
        },
        Passage::Gap { .. } => &untraced,
    };
    let has_moved = file.changes.iter().any(|change| change.path != file.path);
    let mut widths = Widths::default();
    let mut digits = 1;
    for passage in &file.passages {
        widths.fit(label_of(passage), has_moved);
        if let Passage::Line(line) = passage {
            digits = line.number.to_string().len();
        }
    }

    for passage in &file.passages {
        match passage {
            Passage::Line(line) => {
                label_of(passage).push_to(out, &widths);
                out.push(Look::Plain, format!(" {:digits$}) ", line.number));
                out.push_line(Look::Plain, blame::text(file, line))?;
            }
            Passage::Gap { count, .. } => out.push_line(Look::Faint, blame::gap(*count))?,
        }
    }
    Ok(())
}

impl Label {
    fn of(change: &BlamedChange, mailmap: &Mailmap) -> Label {
        let record = &change.record;
        Label {
            commit: change.commit.clone(),
            path: escape_controls(&change.path).into(),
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

    fn push_to(&self, out: &mut Printer, widths: &Widths) {
        out.push(Look::Id, width::padded(&self.commit, widths.commit + 1));
        if widths.path > 0 {
            out.push(Look::Path, width::padded(&self.path, widths.path + 1));
        }
        out.push(Look::Plain, "(");
        out.push(Look::Person, width::padded(&self.author, widths.author + 1));
        out.push(Look::Date, width::padded(&self.date, widths.date));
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
