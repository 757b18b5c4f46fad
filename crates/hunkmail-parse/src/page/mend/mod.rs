//! The stage that undoes what saving a page as text did to it, and flags the records for it.
//!
//! Each step first looks for its damage, so a page that is whole is read as it stands.

mod brackets;
mod labels;
mod layout;
mod line_breaks;
mod markers;
mod review_breaks;
pub mod table;
mod title;

use self::layout::{FIELDS, LayoutLoss};
use super::article::{Article, PageEnd, TextOrigin};
use super::{cut, hidden};
use crate::budget::Budget;
use crate::record::{Record, Warning};
use crate::text;

const NO_BREAK_SPACE: char = '\u{a0}';

/// No notice ends with such a line, so the page was cut in it or just below.
const NEVER_LAST: &[&str] = &[
    "diff --git ",
    "diff  --git ",
    "Index: ",
    "author\t",
    "committer\t",
];

/// How the text came from the page.
#[derive(Clone, Copy, PartialEq)]
pub enum SavedAs {
    Html,
    Text,
    /// By lynx or w3m, which write spaces for a tab.
    Dump,
}

pub struct Mended {
    pub text: String,
    /// The text before its lines were broken, if they were.
    unbroken: String,
    damage: Damage,
}

#[derive(Default, PartialEq)]
struct Damage {
    lost_white_space: bool,
    lost_line_breaks: bool,
    /// The last line, which may be cut anywhere and so must not be read.
    cut_line: Option<String>,
    /// The cut may be anywhere in the last file, and not just between two.
    lacks_foot: bool,
    /// The diffstat names more files than the page shows.
    lacks_files: bool,
    /// The markers of hidden addresses or the brackets of others were put back.
    lost_signs: bool,
}

/// `None` if the article shows no damage.
pub fn mend(article: &Article, saved: SavedAs, budget: &Budget) -> Option<Mended> {
    if article.origin == TextOrigin::Program {
        return None;
    }
    let mut whole = String::new();
    for line in &article.body {
        whole.push_str(line);
        whole.push('\n');
    }
    let table = table::restore(&whole);
    let has_table = table.is_some();
    let mut text = table.unwrap_or(whole);
    let is_copied_table = has_table && saved != SavedAs::Html;
    let mut damage = Damage {
        lost_white_space: saved == SavedAs::Dump || article.origin == TextOrigin::Paragraphs,
        ..Damage::default()
    };
    for restore in [hidden::restore_markers, brackets::restore] {
        if let Some(restored) = restore(&text) {
            text = restored;
            damage.lost_signs = true;
        }
    }

    // gitweb writes each space, and each tab's spaces, as `&nbsp;`.
    let from_hunk = text.split_once("\n@@ -").unwrap_or_default().1;
    if from_hunk.contains("\n\u{a0}") || is_copied_table && text.contains(NO_BREAK_SPACE) {
        text = text.replace(NO_BREAK_SPACE, " ");
        damage.lost_white_space = true;
    }
    if is_copied_table {
        text = table::restore_diff(&text);
    }
    if let Some(spaced) = labels::restore(&text) {
        text = spaced;
        damage.lost_white_space = true;
    }
    let mut loss = LayoutLoss {
        blank_lines: !text.contains("\n\n"),
        indents: !text.lines().any(is_indented),
    };
    if is_copied_table || saved == SavedAs::Text && article.has_heading() {
        damage.lost_white_space |= may_hide_loss(&text, loss);
    }
    let mut unbroken = String::new();
    if let Some(broken) = review_breaks::restore(&text).or_else(|| line_breaks::restore(&text))
        && broken.trim_end() != text.trim_end()
    {
        unbroken = std::mem::replace(&mut text, broken);
        damage.lost_line_breaks = true;
        loss = LayoutLoss {
            blank_lines: true,
            indents: true,
        };
    }
    if has_lost_markers(&text) || article.origin == TextOrigin::Paragraphs {
        damage.lost_white_space |= replace(&mut text, markers::restore);
    }
    if !has_table && (loss.blank_lines || loss.indents) {
        damage.lost_white_space |= replace(&mut text, |text| layout::restore(text, loss));
    }
    if article.end != PageEnd::Foot {
        damage.cut_line = take_cut_line(&mut text);
    }
    if damage.cut_line.is_none() && article.end == PageEnd::Cut {
        damage.cut_line = Some(cut::take_last_line(&mut text));
        damage.lacks_foot = true;
    }
    let may_be_cut =
        saved != SavedAs::Html && article.end != PageEnd::Foot && article.has_heading();
    if may_be_cut && damage.cut_line.is_none() && cut::ends_in_new_file(&text) {
        damage.cut_line = Some(String::new());
        damage.lacks_foot = true;
    }
    damage.lacks_foot |= damage
        .cut_line
        .as_ref()
        .is_some_and(|line| line.starts_with("@@"));
    if article.end != PageEnd::Foot && cut::lacks_files(&text, budget) {
        damage.lacks_files = true;
        let subject = article.envelope.subject();
        if !subject.is_reply && subject.series().is_some_and(|series| series.number > 0) {
            cut::open_diff(&mut text, budget);
        }
    }

    (is_copied_table || damage != Damage::default()).then_some(Mended {
        text,
        unbroken,
        damage,
    })
}

/// No counts show that a changed line's indent became one space, or that a whole file lost lines.
fn may_hide_loss(text: &str, loss: LayoutLoss) -> bool {
    let shows_whole_file = text.contains("\n--- NEW FILE") || text.contains("\n  Index: ");
    let diff = text.split_once("\n@@ -").unwrap_or_default().1;
    let has_one_space = diff.contains("\n+ ") || diff.contains("\n- ");
    let has_more = diff.contains("  ") || diff.contains('\t');
    shows_whole_file && (loss.blank_lines || loss.indents)
        || (has_one_space || loss.blank_lines && !diff.is_empty())
            && !has_more
            && !diff.contains("\n ")
}

fn is_indented(line: &str) -> bool {
    line.starts_with([' ', '\t']) && !line.trim_start().is_empty()
}

/// From the first hunk on, no line is indented.
fn has_lost_markers(text: &str) -> bool {
    match text.find("\n@@ -").or(text.find("\n***************")) {
        Some(start) => !text[start..].lines().any(is_indented),
        None => false,
    }
}

/// Says whether the step changed the text.
fn replace(text: &mut String, step: impl Fn(&str) -> String) -> bool {
    let restored = step(text);
    let is_changed = restored != *text;
    *text = restored;
    is_changed
}

fn take_cut_line(text: &mut String) -> Option<String> {
    let start = text.trim_end().rfind('\n')? + 1;
    let line = text[start..].trim_end();
    let is_half_header = line.starts_with("@@") && !line[2..].contains("@@");
    let is_file_header = text::starts_with_any(line, &["Modified: ", "Added: "])
        && line.contains('/')
        && line.split(' ').count() == 2;
    let is_never_last =
        text::starts_with_any(line, NEVER_LAST) || text::starts_with_any(line, FIELDS);
    if cut::is_flat_diff(line)
        || !(is_half_header || is_file_header || is_never_last || cut::ends_in_list(text))
    {
        return None;
    }
    let line = line.into();
    text.truncate(start);
    Some(line)
}

impl Mended {
    pub fn flag(&self, records: &mut [Record], budget: &Budget) {
        let damage = &self.damage;
        for record in &mut *records {
            if damage.lost_white_space || damage.lost_line_breaks {
                record.warn(Warning::WebWhitespace);
                for file in &mut record.files {
                    file.reconstructed |= !file.hunks.is_empty();
                }
            }
            if damage.lost_signs {
                hidden::flag(record);
            }
            if damage.lost_line_breaks {
                title::end(record, &self.unbroken);
            }
        }
        let Some(last) = records.last_mut() else {
            return;
        };
        if damage.lost_line_breaks {
            // No counts can split a context diff, so it is kept for a search to find.
            for line in self
                .text
                .lines()
                .filter(|line| line.contains(" *************** "))
            {
                last.add_note(line);
            }
        }
        if damage.lacks_files {
            cut::add_listed_files(last, &self.text, budget);
        }
        match &damage.cut_line {
            Some(line) if damage.lacks_foot => cut::flag(last, line),
            Some(line) => {
                last.warn(Warning::CutPage);
                last.add_note(line);
            }
            None => {}
        }
    }
}
