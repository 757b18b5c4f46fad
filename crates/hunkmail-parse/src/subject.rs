//! What a subject's prefixes say: reply, list, project and place in a series.
//!
//! ```text
//! [lamp-dev] Re: [RFC PATCH v3 02/11] [NFC] tidy
//! ```

use crate::record::Series;

const MAX_TAGS: usize = 16;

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
        subject.text = subject.take_reply_marks(text);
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
        self.tags().flat_map(words).any(|word| is_patch_word(&word))
    }

    /// The last tag that names neither a list nor a patch.
    pub fn project(&self, list: Option<&str>) -> Option<String> {
        match self.tags().rfind(|tag| may_name_project(tag, list))? {
            // Hooks put these on the mail of every project: `[SCM] Lamp branch main updated`.
            "" | "SCM" | "Git" | "SVN" => None,
            project => Some(project.into()),
        }
    }

    pub fn series(&self) -> Option<Series> {
        let mut found = None;
        for tag in self.tags() {
            if !is_patch_tag(tag) {
                continue;
            }
            let series = found.get_or_insert(Series::new(1, 1, 1));
            // Mercurial writes `[PATCH 2 of 11]`.
            for word in words(&tag.replace(" of ", "/")) {
                if let Some(part) = Part::parse(&word) {
                    series.number = part.number.into();
                    series.total = part.total.into();
                } else if let Some(version) = version(&word) {
                    series.version = version;
                }
            }
        }
        found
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
    words(tag).any(|word| {
        is_patch_word(&word)
            || Part::parse(&word).is_some()
            || version(&word).is_some()
            || word == "resend"
    })
}

/// A tag's words, in lower case.
fn words(tag: &str) -> impl Iterator<Item = String> {
    tag.split([' ', ',', '-', '_']).map(str::to_ascii_lowercase)
}

/// `rfc`, `patch`, `patchv2` or `rfc/patch`.
fn is_patch_word(word: &str) -> bool {
    let is_patch = |part: &str| part == "patch" || part.starts_with("patchv");
    word == "rfc" || word.split('/').any(is_patch)
}

/// `02/11`.
struct Part {
    number: u16,
    total: u16,
}

impl Part {
    fn parse(word: &str) -> Option<Part> {
        let (number, total) = word.split_once('/')?;
        let part = Part {
            number: number.parse().ok()?,
            total: total.parse().ok()?,
        };
        (part.total > 0).then_some(part)
    }
}

/// `v3` or `patchv3`.
fn version(word: &str) -> Option<u32> {
    let digits = word.trim_start_matches("patch").strip_prefix('v')?;
    digits.parse().ok()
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
    use super::{Series, Subject, project_of_list};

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
            ("[PATCH 0/4] x", Some(Series::new(1, 0, 4))),
            ("[PATCH] x", Some(Series::new(1, 1, 1))),
            ("[PATCH 2/0] x", Some(Series::new(1, 1, 1))),
            ("[tip: x86/mm] x", None),
        ] {
            assert_eq!(Subject::parse(text).series(), expected, "{text}");
        }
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
