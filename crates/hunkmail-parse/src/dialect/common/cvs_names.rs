//! Tells the names in a CVS hook's list apart. A space stands between two names, and also inside
//! one, so only the subject or the diff can show where a name ends:
//!
//! ```text
//! Subject: lamp/src Copy of horn.c,1.1,NONE lamp.c,1.1,1.2
//!
//! Removed Files:
//!         Copy of horn.c bell.c
//! ```

use std::collections::HashMap;

use super::fields;
use crate::budget::Budget;
use crate::diff::path;
use crate::record::{File, Status};

const MAX_WORDS_IN_NAME: usize = 12;

/// The names that stand whole somewhere in a notice.
pub struct KnownNames {
    revisions: HashMap<String, Revisions>,
}

#[derive(Clone, Default)]
struct Revisions {
    old: Option<String>,
    new: Option<String>,
}

/// The words of one line of a list, of which there may be millions.
pub fn words<'a>(line: &'a str, budget: &Budget) -> Vec<&'a str> {
    let words = line.split_whitespace();
    words
        .take_while(|_| budget.charge(size_of::<&str>()))
        .collect()
}

impl KnownNames {
    pub fn new(subject: &str, shown: &[File]) -> Self {
        let mut names = KnownNames {
            revisions: HashMap::new(),
        };
        for file in shown {
            let name = fields::last_component(&file.path);
            names.revisions.insert(name.into(), Revisions::default());
        }
        names.learn_from_subject(subject);
        names
    }

    /// A list may have folded the subject, and put spaces after its commas.
    fn learn_from_subject(&mut self, subject: &str) {
        let Some((folder_and_name, mut rest)) = subject.split_once(',') else {
            return;
        };
        // The folder may have spaces too, so the first name may begin at any word but the first.
        let mut names: Vec<&str> = folder_and_name
            .rmatch_indices(' ')
            .take(MAX_WORDS_IN_NAME)
            .map(|(at, _)| &folder_and_name[at + 1..])
            .collect();
        while let Some((old, from_new)) = rest.split_once(',') {
            let from_new = from_new.trim_start();
            let (new, from_name) = from_new.split_once(' ').unwrap_or((from_new, ""));
            let revisions = Revisions {
                old: path::cvs_revision(old.trim()),
                new: path::cvs_revision(new),
            };
            for name in names {
                self.revisions.insert(name.trim().into(), revisions.clone());
            }
            let Some((name, following)) = from_name.split_once(',') else {
                return;
            };
            names = vec![name];
            rest = following;
        }
    }

    /// The files that one line of a list names. An unknown word is a name of its own.
    pub fn files(
        &self,
        folder: &str,
        mut words: &[&str],
        status: Status,
        budget: &Budget,
    ) -> Vec<File> {
        let mut files = Vec::new();
        while !words.is_empty() && !budget.is_spent() {
            let is_name = |count: &usize| self.revisions.contains_key(&words[..*count].join(" "));
            let most = words.len().min(MAX_WORDS_IN_NAME);
            let quoted = quoted_words(&words[..most]);
            let count = quoted.or((2..=most).rfind(is_name)).unwrap_or(1);
            let (name, rest) = words.split_at(count);
            let mut name = name.join(" ");
            if quoted.is_some() {
                name = name[1..name.len() - 1].into();
            }
            let revisions = self.revisions.get(&name).cloned().unwrap_or_default();
            budget.list(
                &mut files,
                File {
                    old_revision: revisions.old,
                    new_revision: revisions.new,
                    ..File::listed(&super::cvs::join(folder, &name), status)
                },
            );
            words = rest;
        }
        files
    }
}

/// Savannah's hook puts a name with spaces between a backtick and an apostrophe.
fn quoted_words(words: &[&str]) -> Option<usize> {
    if !words[0].starts_with('`') {
        return None;
    }
    Some(1 + words.iter().position(|word| word.ends_with('\''))?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_subject_or_the_diff_shows_where_a_name_ends() {
        // The subject, a path in the diff, the list, and each name with its revisions.
        let cases = [
            ("src", "", "a b.c", "a  |b.c  "),
            ("src", "", "z `a b.c' d", "z  |a b.c  |d  "),
            ("src", "src/a b.c", "z a b.c d", "z  |a b.c  |d  "),
            ("src a b.c,1.1,NONE", "", "a b.c", "a b.c 1.1 "),
            ("CVS: my src a.c,NONE,1.1", "", "a.c", "a.c  1.1"),
            ("src a.c,1.1,1.2", "", "src a.c", "src  |a.c 1.1 1.2"),
            (
                "src a.c, 1.9, 1.10  b c.h, 1.1, 1.1.2.1 cut,1.",
                "",
                "a.c b c.h cut",
                "a.c 1.9 1.10|b c.h 1.1 1.1.2.1|cut  ",
            ),
        ];
        for (subject, shown, list, expected) in cases {
            let names = KnownNames::new(subject, &[File::new(shown, Status::Modified)]);
            let words: Vec<&str> = list.split(' ').collect();
            let mut described = Vec::new();
            for file in names.files("", &words, Status::Modified, &Budget::new(0).unwrap()) {
                let old = file.old_revision.unwrap_or_default();
                let new = file.new_revision.unwrap_or_default();
                described.push(format!("{} {old} {new}", file.path));
            }
            assert_eq!(described.join("|"), expected, "{subject}");
        }
    }
}
