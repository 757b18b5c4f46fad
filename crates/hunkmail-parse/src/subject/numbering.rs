//! How people number a patch: `v3` and `02/11` in a subject's tag, or `(v3)` after its title.

use std::sync::LazyLock;

use regex::Regex;

/// What one word of a tag says.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TagWord {
    /// `PATCH` or `RFC`.
    Patch,
    Resend,
    Version(u32),
    Part {
        number: u16,
        total: u16,
    },
}

/// Each may be followed by a version's number, with or without a space.
const VERSION_WORDS: [&str; 6] = ["version", "ver", "v", "rev", "take", "try"];

/// The marks in what stands between a tag's brackets.
pub fn marks(tag: &str) -> Vec<TagWord> {
    // Mercurial writes `[PATCH 2 of 11]`.
    let mut tag = tag.to_ascii_lowercase();
    for spelling in [" of ", " / ", "/ "] {
        if tag.contains(spelling) {
            tag = tag.replace(spelling, "/");
        }
    }
    let mut marks = Vec::new();
    let mut follows_version_word = false;
    for word in tag.split([' ', ',', '-', '_', ':', ';', '(', ')', '#']) {
        if word.is_empty() {
            continue;
        }
        if follows_version_word && let Some(version) = small_number(word) {
            marks.push(TagWord::Version(version));
        } else if let Some(in_word) = marks_in_word(word) {
            marks.extend(in_word);
        } else if word.starts_with("patchv") || word.split('/').any(|piece| piece == "patch") {
            marks.push(TagWord::Patch);
        }
        follows_version_word = VERSION_WORDS.contains(&word);
    }
    marks
}

/// Marks may be glued together, as in `v2PATCH1/4`. `None` unless the word has nothing else.
fn marks_in_word(mut word: &str) -> Option<Vec<TagWord>> {
    let mut marks = Vec::new();
    while !word.is_empty() {
        word = take_mark(word, &mut marks)?.trim_start_matches('/');
    }
    Some(marks)
}

/// Returns the text after the mark.
fn take_mark<'a>(text: &'a str, marks: &mut Vec<TagWord>) -> Option<&'a str> {
    for (word, mark) in [
        ("patchset", TagWord::Patch),
        ("patch", TagWord::Patch),
        ("rfc", TagWord::Patch),
        ("resend", TagWord::Resend),
    ] {
        if let Some(rest) = text.strip_prefix(word) {
            marks.push(mark);
            return Some(rest);
        }
    }
    for word in VERSION_WORDS {
        if let Some(rest) = text.strip_prefix(word) {
            return take_version(rest.trim_start_matches('.'), word, marks);
        }
    }
    let (number, rest) = split_digits(text);
    let (total, rest) = split_digits(rest.strip_prefix('/')?);
    let (number, total) = (number.parse().ok()?, total.parse().ok()?);
    if total > 0 {
        marks.push(TagWord::Part { number, total });
    }
    Some(rest)
}

fn take_version<'a>(text: &'a str, word: &str, marks: &mut Vec<TagWord>) -> Option<&'a str> {
    let (digits, rest) = split_digits(text);
    // `v6.1` is the release that the patch is meant for.
    if let Some(minor) = rest.strip_prefix('.') {
        return Some(split_digits(minor).1);
    }
    let version = match word {
        "v" => digits.parse().ok()?,
        _ => small_number(digits)?,
    };
    marks.push(TagWord::Version(version));
    Some(rest)
}

/// `[rev 4711]` names a commit.
fn small_number(digits: &str) -> Option<u32> {
    digits.parse().ok().filter(|number| *number < 30)
}

fn split_digits(text: &str) -> (&str, &str) {
    text.split_at(text.bytes().take_while(u8::is_ascii_digit).count())
}

/// `(v2)`, `[take 2]`, `, v2` or ` - v2`. With only a space before it, as in `support NFS v4`, it
/// is part of the title.
static AFTER_TITLE: LazyLock<Regex> = LazyLock::new(|| {
    let version = r"(?:v|ver|version|rev|take|try)[ .#]{0,2}([0-9]{1,2})";
    let source = format!(r"(?i-u) *(?:[(\[]{version}[)\]]|(?:,| -+) {version})$");
    Regex::new(&source).expect("a valid pattern")
});

/// The title without a version at its end, and that version.
pub fn split_off_version(title: &str) -> (&str, Option<u32>) {
    let ends_in_digit = title
        .trim_end_matches([')', ']'])
        .ends_with(|c: char| c.is_ascii_digit());
    if ends_in_digit
        && let Some(found) = AFTER_TITLE.captures(title)
        && let Some(digits) = found.get(1).or(found.get(2))
    {
        let bare = &title[..found.get_match().start()];
        return (bare, digits.as_str().parse().ok());
    }
    (title, None)
}

#[cfg(test)]
mod tests {
    use super::split_off_version;

    #[test]
    fn a_version_after_the_title_is_set_apart_from_it() {
        for (title, bare, version) in [
            ("tidy (v2)", "tidy", Some(2)),
            ("tidy [V12]", "tidy", Some(12)),
            ("tidy (take #3)", "tidy", Some(3)),
            ("tidy, v4", "tidy", Some(4)),
            ("tidy - version 5", "tidy", Some(5)),
            ("support NFS v4", "support NFS v4", None),
            ("lamp-v2", "lamp-v2", None),
            ("tidy (v2.6)", "tidy (v2.6)", None),
        ] {
            assert_eq!(split_off_version(title), (bare, version), "{title}");
        }
    }
}
