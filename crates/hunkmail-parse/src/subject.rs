//! What a subject's prefixes say: reply, list, project and place in a series.

use crate::Series;

/// A subject taken apart.
pub struct Subject<'a> {
    pub is_reply: bool,
    /// The leading `[tags]`, each with the text that follows it.
    tags: Vec<(&'a str, &'a str)>,
    /// The subject without its first `Re:` and `Fwd:`.
    text: &'a str,
}

const MAX_TAGS: usize = 16;

impl<'a> Subject<'a> {
    pub fn parse(subject: &'a str) -> Self {
        let mut is_reply = false;
        let text = strip_replies(subject, &mut is_reply);
        let mut tags = Vec::new();
        let mut rest = text;
        while let Some((tag, after)) = rest
            .strip_prefix('[')
            .and_then(|inside| inside.split_once(']'))
        {
            rest = strip_replies(after, &mut is_reply);
            tags.push((tag.trim(), rest));
            if tags.len() == MAX_TAGS {
                break;
            }
        }
        Subject {
            is_reply,
            tags,
            text,
        }
    }

    pub fn tags(&self) -> impl DoubleEndedIterator<Item = &'a str> + '_ {
        self.tags.iter().map(|(tag, _)| *tag)
    }

    /// The text after all tags.
    pub fn untagged(&self) -> &'a str {
        self.tags.last().map_or(self.text, |(_, rest)| rest)
    }

    /// The text after the list's tag and `[PATCH]`. Later tags, such as `[NFC]`, are the author's.
    pub fn title(&self, list: Option<&str>) -> &'a str {
        let is_prefix = |tag: &str| {
            is_patch_tag(tag)
                || is_list_name(tag)
                || list.is_some_and(|list| tag.eq_ignore_ascii_case(list))
        };
        self.tags
            .iter()
            .rfind(|(tag, _)| is_prefix(tag))
            .map_or(self.text, |(_, rest)| {
                rest.strip_prefix(": ").unwrap_or(rest)
            })
    }

    pub fn is_patch(&self) -> bool {
        self.tags()
            .any(|tag| words(tag).any(|word| is_patch_word(&word)))
    }

    /// The last tag that names neither a list nor a patch.
    pub fn project(&self, list: Option<&str>) -> Option<String> {
        let names_project = |tag: &&str| {
            !is_patch_tag(tag)
                && !is_list_name(tag)
                && !tag.contains(' ')
                // SVN::Notify puts the revision in brackets.
                && tag.trim_start_matches('r').parse::<u64>().is_err()
                && !list.is_some_and(|list| tag.eq_ignore_ascii_case(list))
        };
        self.tags()
            .rfind(names_project)
            .filter(|tag| !matches!(*tag, "" | "SCM" | "Git" | "SVN"))
            .map(String::from)
    }

    pub fn series(&self) -> Option<Series> {
        let mut series = Series {
            version: 1,
            number: 1,
            total: 1,
        };
        let mut tagged = false;
        for tag in self.tags().filter(|tag| is_patch_tag(tag)) {
            tagged = true;
            for word in words(&tag.replace(" of ", "/")) {
                if let Some((number, total)) = fraction(&word) {
                    (series.number, series.total) = (number, total);
                } else if let Some(version) = version(&word) {
                    series.version = version;
                }
            }
        }
        tagged.then_some(series)
    }
}

fn strip_replies<'a>(mut text: &'a str, is_reply: &mut bool) -> &'a str {
    loop {
        text = text.trim_start();
        let Some((word, rest)) = text.split_once(':').filter(|(word, _)| word.len() <= 3) else {
            return text;
        };
        match word.to_ascii_lowercase().as_str() {
            "re" | "aw" => *is_reply = true,
            "fwd" | "fw" => {}
            _ => return text,
        }
        text = rest;
    }
}

fn words(tag: &str) -> impl Iterator<Item = String> {
    tag.split([' ', ',', '-', '_']).map(str::to_ascii_lowercase)
}

fn is_patch_word(word: &str) -> bool {
    word == "rfc"
        || word
            .split('/')
            .any(|part| part == "patch" || part.starts_with("patchv"))
}

fn is_patch_tag(tag: &str) -> bool {
    words(tag).any(|word| {
        is_patch_word(&word)
            || fraction(&word).is_some()
            || version(&word).is_some()
            || word == "resend"
    })
}

fn fraction(word: &str) -> Option<(u32, u32)> {
    let (number, total) = word.split_once('/')?;
    Some((
        number.parse::<u16>().ok()?.into(),
        total.parse::<u16>().ok().filter(|total| *total > 0)?.into(),
    ))
}

fn version(word: &str) -> Option<u32> {
    word.trim_start_matches("patch")
        .strip_prefix('v')?
        .parse()
        .ok()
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
pub fn is_list_name(tag: &str) -> bool {
    !tag.contains(' ')
        && tag
            .rsplit_once('-')
            .is_some_and(|(_, end)| is_list_word(end))
}

/// The project that a list is named after: `lamp` for `lamp-commits`, and else the list itself.
pub fn project_of_list(list: &str) -> &str {
    list.rsplit_once('-')
        .filter(|(_, end)| is_list_word(end))
        .map_or(list, |(project, _)| project)
}

pub fn is_list_word(word: &str) -> bool {
    LIST_ENDINGS
        .iter()
        .any(|ending| ending.eq_ignore_ascii_case(word))
}

#[cfg(test)]
mod tests {
    use super::Subject;

    #[test]
    fn the_authors_own_tags_stay_in_the_title() {
        let subject = Subject::parse("[lamp-dev] Re: [RFC PATCH v3 02/11] [NFC] tidy");
        assert!(subject.is_reply);
        assert_eq!(subject.title(None), "[NFC] tidy");
    }

    #[test]
    fn series_are_read_in_every_spelling() {
        for text in [
            "[PATCH v3 2/11] x",
            "[PATCHv3 02/11] x",
            "[V3,2/11] x",
            "[PATCH 2 of 11 V3] x",
            "[PATCH][v3][2/11] x",
        ] {
            let series = Subject::parse(text).series().unwrap();
            assert_eq!(
                (series.version, series.number, series.total),
                (3, 2, 11),
                "{text}"
            );
        }
        assert_eq!(Subject::parse("[tip: x86/mm] x").series(), None);
    }
}
