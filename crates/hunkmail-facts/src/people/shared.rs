//! The signs that an address is not one person's own.

use crate::accents::without_accents;

/// Words in the part before the `@`, as in `lamp-commits@` or `tip-bot2@`.
const ROLE_WORDS: [&str; 24] = [
    "announce",
    "anonymous",
    "bot",
    "bounces",
    "bugs",
    "bugzilla",
    "commit",
    "commits",
    "cvs",
    "daemon",
    "discuss",
    "donotreply",
    "forum",
    "gerrit",
    "gitgitgadget",
    "jenkins",
    "jira",
    "nobody",
    "noreply",
    "notifications",
    "reply",
    "root",
    "svn",
    "unknown",
];

/// Whether an address in lower case is a bot's or a list's by its look. `me+bot@` is still `me@`.
pub(super) fn is_role_address(address: &str) -> bool {
    let Some((user, host)) = address.split_once('@') else {
        return false;
    };
    let user = user.split('+').next().unwrap_or(user);
    let mut words = user.split(|letter: char| !letter.is_ascii_alphabetic());
    host.starts_with("lists.") || words.any(|word| ROLE_WORDS.contains(&word))
}

/// Whether two names cannot be spellings of each other. That shows only if both are full names in
/// Latin letters, and no two of their words begin alike: `Jürgen Groß` is `Juergen Gross`.
pub(super) fn are_strangers(a: &str, b: &str) -> bool {
    if a == b {
        return false;
    }
    let (a, b) = (word_starts(a), word_starts(b));
    a.len() > 1 && b.len() > 1 && !a.iter().any(|start| b.contains(start))
}

fn word_starts(name: &str) -> Vec<[u8; 2]> {
    let name = without_accents(name).to_ascii_lowercase();
    // `ada@example.org` may stand where a name should.
    let name = name.split_once('@').map_or(&*name, |_| "");
    let words = name.split(|letter: char| !letter.is_ascii_alphabetic());
    let starts = words.filter_map(|word| word.as_bytes().first_chunk());
    starts.copied().collect()
}

#[cfg(test)]
mod tests {
    use super::{are_strangers, is_role_address};

    #[test]
    fn a_role_shows_in_a_whole_word_or_the_host() {
        for (address, expected) in [
            ("no-reply@example.org", true),
            ("lamp-bot2@example.org", true),
            ("lamp-dev@lists.example.org", true),
            ("abbot@example.org", false),
            ("ada+commits@example.org", false),
            ("1+ada@users.noreply.example.org", false),
        ] {
            assert_eq!(is_role_address(address), expected, "{address}");
        }
    }

    #[test]
    fn only_full_names_with_nothing_alike_are_strangers() {
        for (other, expected) in [
            ("Ada Lind", true),
            ("Juergen Gross", false),
            ("Groß, J.", false),
            ("keeper", false),
            ("灯台 守", false),
            ("keeper@example.org", false),
        ] {
            assert_eq!(are_strangers("Jürgen Groß", other), expected, "{other}");
        }
    }
}
