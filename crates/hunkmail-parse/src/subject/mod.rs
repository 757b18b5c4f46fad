//! What a subject's prefixes say: reply, list, project and place in a series.
//!
//! ```text
//! [lamp-dev] Re: [RFC PATCH v3 02/11] [NFC] tidy
//! ```

mod numbering;
pub mod review_number;

use self::numbering::{TagWord, marks, split_off_version};
use crate::record::{Kind, Record, Series};

const MAX_TAGS: usize = 16;

impl Record {
    /// Whether the subject has a `Re:`, in any of its spellings.
    pub fn has_reply_subject(&self) -> bool {
        Subject::parse(self.subject.as_deref().unwrap_or_default()).is_reply
    }

    /// What the subject's `[PATCH v2 3/7]` says. Unlike [`Record::series`], a reply has it too.
    pub fn series_in_subject(&self) -> Option<Series> {
        Subject::parse(self.subject.as_deref()?).series()
    }

    /// The title without `Re:` and without a version at its end, such as `(v2)`.
    pub fn bare_title(&self) -> Option<&str> {
        let title = self.title.as_deref()?;
        let (bare, _) = split_off_version(title.strip_prefix("Re: ").unwrap_or(title));
        Some(bare)
    }
}

/// A subject taken apart.
pub struct Subject<'a> {
    pub is_reply: bool,
    tags: Vec<Tag<'a>>,
    /// The subject without its first `Re:` and `Fwd:`.
    text: &'a str,
}

/// One of the leading `[tags]`.
struct Tag<'a> {
    /// What stands in the brackets.
    name: &'a str,
    /// The rest of the subject.
    following: &'a str,
}

impl<'a> Subject<'a> {
    pub fn parse(text: &'a str) -> Self {
        let mut subject = Subject {
            is_reply: false,
            tags: Vec::new(),
            text,
        };
        // Some mailers leave out the colon: `Re tidy`.
        if let Some((word, rest)) = text.split_once(' ')
            && word.eq_ignore_ascii_case("re")
            && !rest.starts_with([':', '：'])
        {
            subject.is_reply = true;
            subject.text = rest;
        }
        subject.text = subject.take_reply_marks(subject.text);
        while subject.tags.len() < MAX_TAGS
            && let Some(inside) = subject.untagged().strip_prefix('[')
            && let Some((name, following)) = inside.split_once(']')
        {
            // A list may put its tag before the `Re:`.
            let following = subject.take_reply_marks(following);
            let name = name.trim();
            subject.tags.push(Tag { name, following });
        }
        subject
    }

    /// The text after any `Re:` and `Fwd:`.
    fn take_reply_marks(&mut self, mut text: &'a str) -> &'a str {
        loop {
            text = text.trim_start();
            let Some((word, rest)) = text.split_once([':', '：']) else {
                return text;
            };
            if is_reply_mark(word) {
                self.is_reply = true;
            } else if !is_one_of(word, &["fwd", "fw"]) {
                return text;
            }
            text = rest;
        }
    }

    pub fn tags(&self) -> impl DoubleEndedIterator<Item = &'a str> + '_ {
        self.tags.iter().map(|tag| tag.name)
    }

    /// The text after all tags.
    pub fn untagged(&self) -> &'a str {
        match self.tags.last() {
            Some(tag) => tag.following,
            None => self.text,
        }
    }

    /// The text after the list's tag and `[PATCH]`. Later tags, such as `[NFC]`, are the author's.
    pub fn title(&self, list: Option<&str>) -> &'a str {
        for tag in self.tags.iter().rev() {
            if is_patch_tag(tag.name) || is_list_tag(tag.name, list) {
                // Some authors write `[PATCH 2/2]: lamp: turn`.
                return tag.following.strip_prefix(": ").unwrap_or(tag.following);
            }
        }
        self.text
    }

    pub fn is_patch(&self) -> bool {
        self.tags()
            .flat_map(marks)
            .any(|mark| mark == TagWord::Patch)
    }

    /// The last tag that names neither a list nor a patch.
    pub fn project(&self, list: Option<&str>) -> Option<String> {
        match self.tags().rfind(|tag| may_name_project(tag, list))? {
            // Hooks put these on the mail of every project: `[SCM] Lamp branch main updated`.
            "" | "SCM" | "Git" | "SVN" => None,
            project => Some(project.into()),
        }
    }

    /// A diff needs no tag to have a version: `tidy (v2)`.
    pub fn series_of(&self, kind: Kind) -> Option<Series> {
        let tagged = self.series();
        if tagged.is_some() || kind != Kind::Patch {
            return tagged;
        }
        let (_, version) = split_off_version(self.untagged());
        Some(Series::new(version?, 1, 1))
    }

    pub fn series(&self) -> Option<Series> {
        let marks: Vec<TagWord> = self.tags().flat_map(marks).collect();
        if marks.is_empty() {
            return None;
        }
        let (_, version_after_title) = split_off_version(self.untagged());
        let mut series = Series::new(version_after_title.unwrap_or(1), 1, 1);
        for mark in marks {
            match mark {
                TagWord::Part { number, total } => {
                    series.number = number.into();
                    series.total = total.into();
                }
                TagWord::Version(version) => series.version = version,
                TagWord::Patch | TagWord::Resend => {}
            }
        }
        Some(series)
    }
}

/// `Re`, also counted as `Re[2]` or `Re^2`, and as mailers translate it. `sv` may name a program.
fn is_reply_mark(word: &str) -> bool {
    let is_count = |c: char| c.is_ascii_digit() || "[]()^".contains(c);
    let uncounted = match word.find(['[', '(', '^']) {
        Some(at) if word[at..].chars().all(is_count) => &word[..at],
        _ => word.trim_end(),
    };
    uncounted == "SV"
        || is_one_of(
            uncounted,
            &["re", "aw", "antw", "odp", "回复", "回覆", "答复"],
        )
}

fn may_name_project(tag: &str, list: Option<&str>) -> bool {
    // SVN::Notify puts the revision in brackets: `[42] Turn more slowly`.
    let is_revision = tag.trim_start_matches('r').parse::<u64>().is_ok();
    !is_revision && !tag.contains(' ') && !is_patch_tag(tag) && !is_list_tag(tag, list)
}

fn is_list_tag(tag: &str, list: Option<&str>) -> bool {
    is_list_name(tag) || list.is_some_and(|list| tag.eq_ignore_ascii_case(list))
}

fn is_patch_tag(tag: &str) -> bool {
    !marks(tag).is_empty()
}

const LIST_ENDINGS: [&str; 16] = [
    "commits",
    "commit",
    "checkins",
    "changes",
    "cvs",
    "cvslog",
    "svn",
    "git",
    "hg",
    "dev",
    "devel",
    "development",
    "users",
    "patches",
    "discuss",
    "list",
];

/// Whether a name ends as mailing lists do, such as `lamp-commits`.
pub fn is_list_name(name: &str) -> bool {
    !name.contains(' ') && project_of_list(name) != name
}

/// The project that a list is named after: `lamp` for `lamp-commits`, and else the list itself.
pub fn project_of_list(list: &str) -> &str {
    match list.rsplit_once('-') {
        Some((project, ending)) if is_list_word(ending) => project,
        _ => list,
    }
}

pub fn is_list_word(word: &str) -> bool {
    is_one_of(word, &LIST_ENDINGS)
}

fn is_one_of(word: &str, known: &[&str]) -> bool {
    known.iter().any(|known| known.eq_ignore_ascii_case(word))
}

#[cfg(test)]
mod tests {
    use super::{Kind, Series, Subject, project_of_list};

    #[test]
    fn a_reply_is_marked_before_or_between_the_tags() {
        for (text, expected) in [
            ("Re: tidy", true),
            ("Fwd: AW: tidy", true),
            ("[lamp-dev] RE: [PATCH] tidy", true),
            ("Fw: [PATCH] tidy", false),
            ("[PATCH] lamp: re: tidy", false),
            ("Rework: tidy", false),
            ("Re[2]: tidy", true),
            ("RE : tidy", true),
            ("回复：[PATCH] tidy", true),
            ("SV: tidy", true),
            ("[PATCH] sv: tidy", false),
            ("re2: tidy", false),
            ("RE [PATCH] tidy", true),
            ("[PATCH] Re enable the lamp", false),
        ] {
            assert_eq!(Subject::parse(text).is_reply, expected, "{text}");
        }
    }

    #[test]
    fn the_title_keeps_only_the_authors_own_tags() {
        for (text, expected) in [
            (
                "[lamp-dev] Re: [RFC PATCH v3 2/11] [NFC] tidy",
                "[NFC] tidy",
            ),
            ("[Lamp] tidy", "tidy"),
            ("[horn] [RESEND] tidy", "tidy"),
            ("[PATCH 2/2]: lamp: tidy", "lamp: tidy"),
            ("Re: [horn] tidy", "[horn] tidy"),
            ("[PATCH tidy", "[PATCH tidy"),
        ] {
            assert_eq!(Subject::parse(text).title(Some("lamp")), expected, "{text}");
        }
    }

    #[test]
    fn only_patch_and_rfc_announce_a_patch() {
        for (text, expected) in [
            ("[patch] x", true),
            ("[PATCHv2] x", true),
            ("[RFC/PATCH] x", true),
            ("[lamp-dev] [RFC] x", true),
            ("[v2 1/3] x", false),
            ("[lamp-patches] x", false),
            ("x [PATCH]", false),
        ] {
            assert_eq!(Subject::parse(text).is_patch(), expected, "{text}");
        }
    }

    #[test]
    fn series_are_read_in_every_spelling() {
        let second_of_eleven = Some(Series::new(3, 2, 11));
        for (text, expected) in [
            ("[PATCH v3 2/11] x", second_of_eleven),
            ("[PATCHv3 02/11] x", second_of_eleven),
            ("[V3,2/11] x", second_of_eleven),
            ("[PATCH 2 of 11 V3] x", second_of_eleven),
            ("[PATCH][v3][2/11] x", second_of_eleven),
            ("[PATCH-v3 2/11] x", second_of_eleven),
            ("[v3PATCH2/11] x", second_of_eleven),
            ("[PATCH2 of 11 (v3)] x", second_of_eleven),
            ("[PATCH 2/11v3] x", second_of_eleven),
            ("[RFCv3: 2/ 11] x", second_of_eleven),
            ("[PATCH/RFC/v3 2/11] x", second_of_eleven),
            ("[PATCHSET version 3 2/11] x", second_of_eleven),
            ("[PATCH 2/11] [take #3] x", second_of_eleven),
            ("[PATCH 2/11] x (V3)", second_of_eleven),
            ("[PATCH v3 2/11] x (v2)", second_of_eleven),
            ("[PATCH v3 v6.1 2/11] x", second_of_eleven),
            ("[v2.3PATCH1/4] x", Some(Series::new(1, 1, 4))),
            ("[PATCH100/123] x", Some(Series::new(1, 100, 123))),
            ("[PATCH] support NFS v4", Some(Series::new(1, 1, 1))),
            ("[x86/64] x", None),
            ("[dispatch] [rev 4711] x (v2)", None),
            ("[PATCH 0/4] x", Some(Series::new(1, 0, 4))),
            ("[PATCH] x", Some(Series::new(1, 1, 1))),
            ("[PATCH 2/0] x", Some(Series::new(1, 1, 1))),
            ("[tip: x86/mm] x", None),
        ] {
            assert_eq!(Subject::parse(text).series(), expected, "{text}");
        }
    }

    #[test]
    fn only_a_patch_has_a_version_without_a_tag() {
        let subject = Subject::parse("tidy (V6)");
        assert_eq!(subject.series_of(Kind::Patch), Some(Series::new(6, 1, 1)));
        assert_eq!(subject.series_of(Kind::Mail), None);
        assert_eq!(Subject::parse("tidy").series_of(Kind::Patch), None);
    }

    #[test]
    fn the_project_is_the_last_tag_that_is_nothing_else() {
        for (text, expected) in [
            ("[lamp-commits] [horn] r42 - tidy", Some("horn")),
            ("[bell] [horn] [PATCH] tidy", Some("horn")),
            ("[horn] [r42] tidy", Some("horn")),
            ("[Lamp] tidy", None),
            ("[horn] [SCM] tidy", None),
            ("[tip: x86/mm] tidy", None),
        ] {
            let project = Subject::parse(text).project(Some("lamp"));
            assert_eq!(project.as_deref(), expected, "{text}");
        }
    }

    #[test]
    fn a_list_loses_only_a_known_ending() {
        assert_eq!(project_of_list("fog-horn-commits"), "fog-horn");
        assert_eq!(project_of_list("fog-horn"), "fog-horn");
    }
}
