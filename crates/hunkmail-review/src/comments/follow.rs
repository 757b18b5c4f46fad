//! What became of a patch's lines in its next version, or in its commit.
//!
//! The two diffs of a file are themselves compared as texts, so line numbers do not matter, and one
//! `+}` is told from another by what surrounds it.

use std::ops::Range;

use hunkmail_parse::Record;
use rustc_hash::{FxHashMap, FxHashSet};
use similar::{Algorithm, DiffOp, DiffTag, capture_diff_slices};

use super::place::{CommentPlace, PlacedLine, file_lines, message_lines};

/// A later form of a line shares at least so many percent of its words.
const LEAST_LIKENESS: usize = 60;

/// Follows lines from one record to another. It compares each file once, when it is first needed.
pub(super) struct Follower<'a> {
    old: &'a Record,
    new: &'a Record,
    /// By the index of the old file. `None` stands for the log message.
    compared: FxHashMap<Option<usize>, ComparedLines<'a>>,
}

struct ComparedLines<'a> {
    old: Vec<PlacedLine<'a>>,
    new: Vec<PlacedLine<'a>>,
    steps: Vec<DiffOp>,
}

impl<'a> Follower<'a> {
    pub fn new(old: &'a Record, new: &'a Record) -> Follower<'a> {
        let compared = FxHashMap::default();
        Follower { old, new, compared }
    }

    /// The new record's file for an old one: it has the same path, or is the only one with its name.
    pub fn later_file(&self, file: usize) -> Option<usize> {
        let path = &self.old.files[file].path;
        let name = path.rsplit('/').next();
        let mut namesakes = Vec::new();
        for (index, later) in self.new.files.iter().enumerate() {
            if later.path == *path {
                return Some(index);
            }
            if later.path.rsplit('/').next() == name {
                namesakes.push(index);
            }
        }
        let was_unique = self.old.files.iter();
        let was_unique = was_unique
            .filter(|it| it.path.rsplit('/').next() == name)
            .count()
            == 1;
        namesakes
            .pop()
            .filter(|_| namesakes.is_empty() && was_unique)
    }

    /// The line as the new record has it: the same, or the one that is clearly most like it.
    pub fn later_line(&mut self, line: &PlacedLine) -> Option<PlacedLine<'a>> {
        let compared = self.compared(line.place);
        let index = compared.index_of(line);
        let step = compared.steps_at(index..index + 1).next()?;
        if step.tag() == DiffTag::Equal {
            return Some(compared.new[step.new_range().start + index - step.old_range().start]);
        }
        // It may have moved, or stand elsewhere in a file that was rewritten.
        let is_same = |other: &&PlacedLine| key(other) == key(line);
        let mut same = compared.new.iter().filter(is_same);
        if let (Some(only), None) = (same.next(), same.next())
            && compared.old.iter().filter(is_same).count() == 1
        {
            return Some(*only);
        }
        let form = likest(line, &compared.new[step.new_range()])?;
        let back = likest(&form, &compared.old[step.old_range()])?;
        (back.place == line.place).then_some(form)
    }

    /// Whether the new record changes these neighbouring lines otherwise than the old one did, or
    /// adds some right below them. Other context alone, as after a rebase, is no change.
    pub fn has_changed(&mut self, lines: &[PlacedLine]) -> bool {
        let (Some(first), Some(last)) = (lines.first(), lines.last()) else {
            return false;
        };
        let compared = self.compared(last.place);
        let about = compared.index_of(first)..compared.index_of(last) + 1;
        for step in compared.steps_at(about.clone()) {
            let (old, new) = (step.old_range(), step.new_range());
            let within = old.start.max(about.start)..old.end.min(about.end);
            let has_changed = if step.tag() == DiffTag::Equal {
                let mut indexes = within;
                indexes.any(|at| {
                    compared.old[at].text != compared.new[new.start + at - old.start].text
                })
            } else {
                // What is new further on, as in another hunk, is not about these lines.
                let mut nearby = compared.new[new].iter().take(within.len() + 1);
                compared.old[within].iter().any(PlacedLine::is_patchs_own)
                    || nearby.any(PlacedLine::is_patchs_own)
            };
            if has_changed {
                return true;
            }
        }
        false
    }

    fn compared(&mut self, place: CommentPlace) -> &ComparedLines<'a> {
        let file = match place {
            CommentPlace::Diff { file, .. } => Some(file),
            _ => None,
        };
        if !self.compared.contains_key(&file) {
            let (old, new) = match file {
                Some(file) => {
                    let later = self.later_file(file).map(|it| file_lines(self.new, it));
                    (file_lines(self.old, file), later.unwrap_or_default())
                }
                None => (message_lines(self.old), message_lines(self.new)),
            };
            let [old_keys, new_keys] = [&old, &new].map(|it| Vec::from_iter(it.iter().map(key)));
            let steps = capture_diff_slices(Algorithm::Myers, &old_keys, &new_keys);
            self.compared
                .insert(file, ComparedLines { old, new, steps });
        }
        &self.compared[&file]
    }
}

impl ComparedLines<'_> {
    fn index_of(&self, line: &PlacedLine) -> usize {
        self.old.partition_point(|own| own.place < line.place)
    }

    /// The steps that take in any of these old lines, or insert behind one of them.
    fn steps_at(&self, old: Range<usize>) -> impl Iterator<Item = &DiffOp> {
        let first = self
            .steps
            .partition_point(|it| it.old_range().end <= old.start);
        self.steps[first..].iter().take_while(move |step| {
            let start = step.old_range().start;
            start < old.end || (start == old.end && step.tag() == DiffTag::Insert)
        })
    }
}

/// A line stays the same line when it is indented anew.
fn key<'a>(line: &PlacedLine<'a>) -> (Option<char>, &'a str) {
    (line.marker(), line.text.trim())
}

/// The one of the others that is most like the line, if that is like enough and has no equal.
fn likest<'a>(line: &PlacedLine, others: &[PlacedLine<'a>]) -> Option<PlacedLine<'a>> {
    let own = words(line.text);
    let mut ranked = Vec::new();
    for other in others.iter().filter(|it| it.marker() == line.marker()) {
        let its = words(other.text);
        let shared = own.intersection(&its).count();
        let likeness = (200 * shared).checked_div(own.len() + its.len());
        ranked.push((likeness.unwrap_or(0), *other));
    }
    ranked.sort_by_key(|(likeness, _)| *likeness);
    let (likeness, best) = ranked.pop()?;
    let has_equal = ranked.last().is_some_and(|next| next.0 == likeness);
    (likeness >= LEAST_LIKENESS && !has_equal).then_some(best)
}

fn words(text: &str) -> FxHashSet<&str> {
    let words = text.split(|letter: char| !letter.is_alphanumeric());
    words.filter(|word| !word.is_empty()).collect()
}

#[cfg(test)]
mod tests {
    use super::{Follower, Record, file_lines};

    fn patch(lines: &str) -> Record {
        let count = |left_out| lines.lines().filter(|it| !it.starts_with(left_out)).count();
        let mail = format!(
            "From: ada@example.org\nSubject: [PATCH] dim\n\n\
             --- a/lamp.c\n+++ b/lamp.c\n@@ -1,{} +1,{} @@\n{lines}\n",
            count('+'),
            count('-')
        );
        hunkmail_parse::parse_mail(mail.as_bytes())
            .unwrap()
            .remove(0)
    }

    #[test]
    fn a_line_is_followed_but_never_guessed() {
        let old = patch(" turn();\n+dim(bulb, 40);\n stop();");
        let line = file_lines(&old, 0)[1];
        for (new, later, has_changed) in [
            (
                " turn();\n+dim(bulb, 40);\n stop();",
                "dim(bulb, 40);",
                false,
            ),
            (
                " wait();\n+dim(bulb, 40);\n halt();",
                "dim(bulb, 40);",
                false,
            ),
            (
                " turn();\n+\tdim(bulb, 40);\n stop();",
                "\tdim(bulb, 40);",
                true,
            ),
            (
                " turn();\n+dim(bulb, 40);\n+log();\n stop();",
                "dim(bulb, 40);",
                true,
            ),
            (
                " turn();\n+dim(bulb, 40);\n stop();\n+log();",
                "dim(bulb, 40);",
                false,
            ),
            (
                " turn();\n+dim(bulb, 60);\n stop();",
                "dim(bulb, 60);",
                true,
            ),
            (
                " turn();\n+dim(bulb, 50);\n+dim(bulb, 60);\n stop();",
                "",
                true,
            ),
            (" turn();\n+sound(horn);\n stop();", "", true),
        ] {
            let new_patch = patch(new);
            let mut follower = Follower::new(&old, &new_patch);
            let text = follower.later_line(&line).map_or("", |line| line.text);
            assert_eq!(text, later, "{new}");
            assert_eq!(follower.has_changed(&[line]), has_changed, "{new}");
        }
    }
}
