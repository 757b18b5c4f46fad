//! What reviewers said of one line of a commit, in any version of its patch.
//!
//! ```text
//! > +        bulb_dim(lamp->bulb, 40);
//!
//! At 40% the light does not reach the reef.
//! ```
//!
//! A comment belongs to the last line that is quoted above it. A line that its patch has twice gets
//! none, since the quotation does not say which is meant.

use hunkmail_parse::{File, Record};
use rustc_hash::FxHashSet;

use super::commit::{Reply, Story};

/// An earlier form of a line shares at least so many percent of its words.
const LEAST_LIKENESS: usize = 60;

/// A line that a commit added, with the comments on it.
pub struct DugLine<'a> {
    /// In the commit.
    pub path: &'a str,
    /// In the commit.
    pub number: u32,
    /// `None` if the commit's record does not show the line.
    pub text: Option<&'a str>,
    /// By date.
    pub comments: Vec<LineComment<'a>>,
}

/// A stretch of a reply's own text.
pub struct LineComment<'a> {
    /// The mail that has it.
    pub reply: &'a Reply,
    /// The line as it was in the version that the reply is about.
    pub line: &'a str,
    /// Without blank lines around it.
    pub text: String,
}

impl Story {
    /// The line that has this path and number in the commit.
    pub fn line<'a>(&'a self, path: &'a str, number: u32) -> DugLine<'a> {
        let files = self.commit.files.iter().filter(|file| file.path == path);
        let mut lines = files
            .flat_map(|file| &file.hunks)
            .flat_map(|hunk| hunk.lines());
        let found = lines.find(|line| line.new_number == Some(number));
        let mut dug = DugLine {
            path,
            number,
            text: found.map(|line| line.text),
            comments: Vec::new(),
        };
        let Some(text) = dug.text else {
            return dug;
        };
        let patches = self.patches.iter();
        let forms: Vec<_> = patches
            .map(|patch| form_in(&patch.record, path, text))
            .collect();
        for reply in self
            .replies
            .iter()
            .filter(|reply| !reply.is_to_cover_letter)
        {
            if let Some(line) = forms[reply.patch] {
                for text in comments_on(line, &reply.record.message) {
                    dug.comments.push(LineComment { reply, line, text });
                }
            }
        }
        dug
    }
}

/// The line as this version adds it: the same, or the one that is clearly most like it.
fn form_in<'a>(patch: &'a Record, path: &str, line: &str) -> Option<&'a str> {
    let name = path.rsplit('/').next();
    let files = patch
        .files
        .iter()
        .filter(|file| file.path.rsplit('/').next() == name);
    let mut forms = Vec::new();
    for added in files.flat_map(File::added_lines) {
        forms.push((added.trim() == line.trim(), likeness(added, line), added));
    }
    forms.sort_unstable();
    let (is_same, share, form) = forms.pop()?;
    let has_equal = forms
        .last()
        .is_some_and(|next| (next.0, next.1) == (is_same, share));
    let all = patch.files.iter().flat_map(File::added_lines);
    let is_unique = all.filter(|added| added.trim() == form.trim()).count() == 1;
    (is_unique && !has_equal && (is_same || share >= LEAST_LIKENESS)).then_some(form)
}

/// In percent.
fn likeness(a: &str, b: &str) -> usize {
    let [a, b] = [a, b].map(|line| {
        let words = line.split(|letter: char| !letter.is_alphanumeric());
        FxHashSet::from_iter(words.filter(|word| !word.is_empty()))
    });
    let shared = a.intersection(&b).count();
    (200 * shared).checked_div(a.len() + b.len()).unwrap_or(0)
}

fn comments_on(line: &str, reply: &str) -> Vec<String> {
    let mut comments: Vec<String> = Vec::new();
    let mut is_below_line = false;
    for text in reply.lines().take_while(|text| *text != "-- ") {
        if !text.trim_start().starts_with('>') {
            if is_below_line && let Some(comment) = comments.last_mut() {
                *comment += text;
                comment.push('\n');
            }
            continue;
        }
        let quoted = text.trim_start_matches(['>', ' ']);
        if quoted.trim().is_empty() {
            continue;
        }
        // Clients turn tabs into spaces.
        let added = quoted.strip_prefix('+').map(str::split_whitespace);
        is_below_line = added.is_some_and(|words| words.eq(line.split_whitespace()));
        if is_below_line {
            comments.push(String::new());
        }
    }
    comments.retain(|comment| !comment.trim().is_empty());
    let trimmed = comments.iter().map(|comment| comment.trim_matches('\n'));
    trimmed.map(String::from).collect()
}

#[cfg(test)]
mod tests {
    use super::{comments_on, form_in};

    #[test]
    fn a_comment_belongs_to_the_last_line_that_is_quoted_above_it() {
        for (reply, want) in [
            (
                "> +\tdim(40);\n\nToo dark.\n\n> +stop();\nWhy?",
                "Too dark.",
            ),
            ("> > +    dim(40);\n>\nToo\ndark.\n-- \nBo", "Too\ndark."),
            ("> +dim(40);\n> +stop();\n\nWhy?", ""),
            ("> -dim(40);\n\nGood.", ""),
            ("Fine.\n\n> +dim(40);\n", ""),
        ] {
            assert_eq!(comments_on("\tdim(40);", reply).join("|"), want, "{reply}");
        }
    }

    #[test]
    fn an_earlier_form_of_a_line_is_never_guessed() {
        for (added, want) in [
            ("+dim(bulb, 60);\n+dim(bulb, 40);", Some("dim(bulb, 60);")),
            ("+dim(bulb, 40);\n+stop();", Some("dim(bulb, 40);")),
            ("+dim(bulb, 40);\n+dim(bulb, 50);", None),
            ("+dim(bulb, 60);\n+dim(bulb, 60);", None),
            ("+turn(lens);\n+stop();", None),
        ] {
            let mail = format!(
                "From: ada@example.org\nSubject: [PATCH] dim\n\n\
                 --- a/lamp.c\n+++ b/lamp.c\n@@ -0,0 +1,2 @@\n{added}\n"
            );
            let patch = &hunkmail_parse::parse_mail(mail.as_bytes()).unwrap()[0];
            assert_eq!(
                form_in(patch, "src/lamp.c", "dim(bulb, 60);"),
                want,
                "{added}"
            );
        }
    }
}
