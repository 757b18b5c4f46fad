//! Reads a maintainer's or bot's reply for word that patches were applied, and which.
//!
//! ```text
//! Applied 1-3, thanks.
//! ```
//!
//! The same verbs fill ordinary review ("can this be merged?", "with this applied, it crashes"), so
//! only a clause that is made of little else counts. A sentence that is in doubt says nothing.
//!
//! An archive stores what is read here, so a change needs a new derivation version.

use hunkmail_commits::keys::title_hash;
use hunkmail_parse::Record;
use serde::{Deserialize, Serialize};

const VERBS: &str = "applied merged pushed queued";
/// May stand before the verb in its clause, as in "I have now applied".
const SUBJECTS: &str = "i i've we we've have has been was were is are now just also hand finally \
    fyi ok okay anyway anyways thus then thanks thank you it this that these them the your one \
    ones patch patches fix change";
/// May follow the verb and what it applies to, as in "applied this to next".
const SEQUELS: &str = "to for with without as after into onto under in up now thanks thank thx \
    manually";
const WHOLE_SERIES: &str = "all both series patchset patch-set set whole";
/// Before the verb, these make the sentence a wish, a condition or a denial.
const DOUBTS: &str = "if when once until unless before after whether not never no will would \
    should can cannot could may might must be get gets please let let's hope assume assuming";
/// Anywhere in the sentence, these speak of a trial, or of parts or versions that it does not number.
const OTHER_MATTERS: &str = "tested testing tried trying ran works worked fails failed locally \
    fork top except excluding rest remaining other others last original instead previous dropped \
    reverted replaced duplicated upstream mainline kernel";
const NUMBER_WORDS: [&str; 6] = ["one", "two", "three", "four", "five", "six"];
const HIGHEST_PART: u32 = 200;

/// The patches that a reply says were applied.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum AppliedParts {
    /// The patch that it answers, or all if it answers their cover letter.
    Answered,
    All,
    Numbers(Vec<u32>),
    /// b4 and Patchwork's bot list them. b4's numbers are not always the posting's.
    Titles(Vec<u64>),
}

impl AppliedParts {
    /// `None` if the reply says no such thing.
    pub fn of(reply: &Record) -> Option<AppliedParts> {
        let mut texts = [&reply.message, &reply.notes].into_iter();
        texts.find_map(|text| AppliedParts::in_text(text))
    }

    fn in_text(text: &str) -> Option<AppliedParts> {
        let mut paragraph = String::new();
        for line in own_lines(text).chain([""]) {
            if !line.is_empty() {
                paragraph.push_str(line);
                paragraph.push(' ');
                continue;
            }
            if let Some(parts) = in_paragraph(&paragraph) {
                let titles = listed_titles(text);
                return Some(if titles.is_empty() {
                    parts
                } else {
                    AppliedParts::Titles(titles)
                });
            }
            paragraph.clear();
        }
        None
    }
}

/// The lines above the signature. A quoted one is empty.
pub(crate) fn own_lines(text: &str) -> impl Iterator<Item = &str> {
    let lines = text.lines().take_while(|line| *line != "-- ");
    lines.map(|line| match line.trim() {
        own if own.starts_with('>') || own.starts_with("Re: ") => "",
        own => own,
    })
}

/// ```text
/// [1/2] lamp: name the period
///       commit: 1f3a5c7e9b2d
///   - [v2,2/2] lamp: double it
///     https://example.org/lamp/c/2b4d6f8a
/// ```
fn listed_titles(text: &str) -> Vec<u64> {
    let mut titles = Vec::new();
    let mut above = "";
    for line in own_lines(text) {
        let is_by_b4 = line.starts_with("commit: ") || line == "(no commit info)";
        let is_by_bot = above.starts_with("- ") && line.starts_with("https://");
        if is_by_b4 || is_by_bot {
            let entry = above.trim_start_matches("- ");
            let tagged = entry
                .strip_prefix('[')
                .and_then(|rest| rest.split_once(']'));
            titles.extend(title_hash(tagged.map_or(entry, |(_tag, title)| title)));
        }
        above = line;
    }
    titles
}

fn in_paragraph(paragraph: &str) -> Option<AppliedParts> {
    // Without its first letter, a verb is found before the text is put in lower case.
    let mut verbs = VERBS.split(' ');
    if !verbs.any(|verb| paragraph.contains(&verb[1..])) {
        return None;
    }
    let text = paragraph.to_lowercase().replace('’', "'");
    let text = text.replace("! ", ". ").replace("? ", "?. ");
    text.split(". ").find_map(in_sentence)
}

fn in_sentence(sentence: &str) -> Option<AppliedParts> {
    if sentence.ends_with('?') {
        return None;
    }
    let mut spaced = sentence.replace(" - ", " , ");
    for mark in [",", ";", ":", "(", ")"] {
        spaced = spaced.replace(mark, " , ");
    }
    let words: Vec<&str> = spaced.split_whitespace().collect();
    let verb = words.iter().position(|word| is_in(VERBS, word))?;
    let (before, after) = (&words[..verb], &words[verb + 1..]);
    let is_doubt =
        |word: &&str| is_in(DOUBTS, word) || word.ends_with("n't") || word.ends_with("'ll");
    let is_other_matter = |word: &&str| is_in(OTHER_MATTERS, word) || is_version(word);
    if before.iter().any(is_doubt) || words.iter().any(is_other_matter) {
        return None;
    }

    // What was applied stands on either side of the verb: "patches 1 and 2 applied", "applied both".
    let start = before.len() - before.iter().rev().take_while(names_patches).count();
    let end = after.iter().take_while(names_patches).count();
    let opens_clause = start == 0 || before[start..].iter().any(|word| is_in(", and so", word));
    let is_broken_off = after[..end]
        .iter()
        .any(|word| is_in(", and thanks thank", word));
    let ends_well = is_broken_off || after.get(end).is_none_or(|word| is_in(SEQUELS, word));
    // "It has been merged" is mostly said of something else, such as a fix that a test needs.
    let is_passive = before.last().is_some_and(|word| is_in("is was been", word));
    let is_vague = is_passive
        && before[start..]
            .iter()
            .any(|word| is_in("it that fix", word));
    if !opens_clause || !ends_well || is_vague {
        return None;
    }
    if let ["up", "to", rest @ ..] = &after[end..] {
        let last = rest
            .iter()
            .take(2)
            .find_map(|word| part_numbers(word)?.pop());
        return last.map(|last| AppliedParts::Numbers((1..=last).collect()));
    }
    named_parts(&[&before[start..], &after[..end]].concat())
}

fn names_patches(word: &&&str) -> bool {
    [SUBJECTS, WHOLE_SERIES, ", and so first only"]
        .iter()
        .any(|list| is_in(list, word))
        || NUMBER_WORDS.contains(word)
        || part_numbers(word).is_some()
}

fn named_parts(words: &[&str]) -> Option<AppliedParts> {
    if let Some(first) = words.iter().position(|word| *word == "first") {
        let last = words.get(first + 1).and_then(|word| amount(word));
        return Some(AppliedParts::Numbers((1..=last.unwrap_or(1)).collect()));
    }
    let mut numbers = Vec::new();
    for (index, word) in words.iter().enumerate() {
        let follows_all = index > 0 && words[index - 1] == "all";
        // "3 patches applied" does not say which.
        if !follows_all && amount(word).is_some() && words.get(index + 1) == Some(&"patches") {
            return None;
        }
        if !follows_all {
            numbers.extend(part_numbers(word).unwrap_or_default());
        }
    }
    numbers.sort_unstable();
    numbers.dedup();
    Some(if !numbers.is_empty() {
        AppliedParts::Numbers(numbers)
    } else if words.iter().any(|word| is_in(WHOLE_SERIES, word)) {
        AppliedParts::All
    } else {
        AppliedParts::Answered
    })
}

/// `2`, `#2`, `2/5`, `1-3` or `1..3`.
fn part_numbers(word: &str) -> Option<Vec<u32>> {
    let range = word.trim_start_matches('#').split('/').next()?;
    let ends = range.split_once('-').or(range.split_once(".."));
    let (first, last) = ends.unwrap_or((range, range));
    let (first, last): (u32, u32) = (first.parse().ok()?, last.parse().ok()?);
    (last <= HIGHEST_PART).then(|| (first..=last).collect())
}

fn amount(word: &str) -> Option<u32> {
    match NUMBER_WORDS.iter().position(|number| *number == word) {
        Some(index) => Some(index as u32 + 1),
        None => word.parse().ok().filter(|amount| *amount <= HIGHEST_PART),
    }
}

/// `v2`, but not the release `v6.1`.
fn is_version(word: &str) -> bool {
    let digits = word.strip_prefix('v').unwrap_or_default();
    digits.parse::<u8>().is_ok()
}

fn is_in(list: &str, word: &str) -> bool {
    list.split(' ').any(|listed| listed == word)
}

#[cfg(test)]
mod tests {
    use super::{AppliedParts, title_hash};

    fn read(text: &str) -> String {
        match AppliedParts::in_text(text) {
            None => String::new(),
            Some(AppliedParts::Numbers(numbers)) => format!("{numbers:?}"),
            Some(parts) => format!("{parts:?}"),
        }
    }

    #[test]
    fn a_reply_says_which_patches_were_applied() {
        for (text, want) in [
            ("Applied, thanks!", "Answered"),
            ("> +turn();\n\nGood catch, merged.\n\nBo", "Answered"),
            ("I've fixed the typo and\npushed, thanks.", "Answered"),
            ("Thanks - queued up for 6.2", "Answered"),
            ("Applied to lamp/next (v6.1-rc2).", "Answered"),
            ("Pushed with two minor changes, thanks.", "Answered"),
            ("This series was applied to lamp.git (main)", "All"),
            ("Thanks, all 3 applied to next.", "All"),
            ("Both pushed.", "All"),
            ("Applied 1-3, as they look good.", "[1, 2, 3]"),
            ("Applied 1..2, 4/4, thanks", "[1, 2, 4]"),
            ("Patches 1 and #3 applied.", "[1, 3]"),
            ("I have merged the first two patches.", "[1, 2]"),
            ("Merged the first patch.", "[1]"),
            ("Applied up to patch 2 now.", "[1, 2]"),
        ] {
            assert_eq!(read(text), want, "{text}");
        }
    }

    #[test]
    fn other_uses_of_the_verbs_say_nothing() {
        for text in [
            "Not applied.",
            "This doesn't apply.",
            "It hasn't been merged.",
            "Has this been applied?",
            "Once the horn is in, this is merged.",
            "I'll get it applied, thanks",
            "With this applied, it crashes.",
            "I applied this on top of next and it looks good.",
            "I applied it and tested the lamp.",
            "The request is queued for later.",
            "Bo merged something like it.",
            "It has been merged into the horn's tree.",
            "Applied v3, thanks.",
            "Applied except 2/3.",
            "Applied the rest.",
            "3 patches applied.",
            "> Applied, thanks!\n\nGreat.",
            "Fine.\n-- \nApplied, thanks",
        ] {
            assert_eq!(read(text), "", "{text}");
        }
    }

    #[test]
    fn a_bots_list_goes_by_titles() {
        let want = AppliedParts::Titles(Vec::from_iter(title_hash("lamp: double it")));
        for list in [
            "[1/1] lamp: double it\n      commit: 1f3a5c7e",
            "  - [net,2/3] lamp: double it\n    https://example.org/c/1f3a5c7e",
        ] {
            let parts = AppliedParts::in_text(&format!("Applied, thanks!\n\n{list}"));
            assert_eq!(parts.as_ref(), Some(&want), "{list}");
        }
    }
}
