//! What archives write for `@`. The mask is meant for addresses, and hits code as well:
//!
//! ```text
//! From: ada at example.org (Ada Lind)
//!
//! +    uart at 10000000 { };
//! + at Override
//! ```
//!
//! pipermail replaces the `@` of each `[-+,.\w]+@[-+.\w]+` with " at " in the list's language, and
//! HyperKitty that of each `[\w.+-]+@[\w.+-]+` with `(a)`. Nothing tells either from the same
//! characters in the original, so the text stays as the archive has it.

use std::borrow::Cow;

use super::trailers::is_trailer;

pub const HYPERKITTY: &str = "(a)";
/// pipermail where a site has turned masks off. It still changes the charset.
pub const UNMASKED_PIPERMAIL: &str = "@";

/// Mailman 2.1's translations of " at ". One that is part of another comes after it.
const MASKS: &[&str] = &[
    " at ",
    " a bildua ",
    " a ",
    " em ",
    " en ",
    " la ",
    " na ",
    " op ",
    " w ",
    " tại ",
    " στο ",
    " на ",
    " ב ",
    " عند ",
    " ＠ ",
    "在",
    "於",
    "در",
    "  ",
    " at",
];

/// Where in the text the mask may stand for an `@`, as byte offsets in order.
///
/// A hunk's lines must come with their markers, since the archive takes the `+` of `+@Override`
/// for the start of an address.
///
/// ```
/// let found: Vec<_> = hunkmail_parse::masked_at_signs("uart at 1000 (at last)", " at ").collect();
/// assert_eq!(found, [4]);
/// ```
pub fn masked_at_signs(text: &str, mask: &str) -> impl Iterator<Item = usize> {
    text.match_indices(mask)
        .map(|(at, _)| at)
        .filter(move |&at| is_mask_between(&text[..at], mask, &text[at + mask.len()..]))
}

fn is_mask_between(before: &str, mask: &str, after: &str) -> bool {
    match mask {
        UNMASKED_PIPERMAIL => false,
        // In Python 3, `\w` is a letter of any script.
        HYPERKITTY => {
            let is_in_address = |c: char| c.is_alphanumeric() || is_in_host(c);
            before.ends_with(is_in_address) && after.starts_with(is_in_address)
        }
        _ => before.ends_with(is_in_user) && after.starts_with(is_in_host),
    }
}

fn is_in_user(c: char) -> bool {
    c == ',' || is_in_host(c)
}

pub fn is_in_host(c: char) -> bool {
    c.is_ascii_alphanumeric() || matches!(c, '_' | '-' | '+' | '.')
}

/// Those of [`masked_at_signs`] that a domain follows, as in `ada at example.org`.
pub fn masked_addresses(text: &str, mask: &str) -> impl Iterator<Item = usize> {
    masked_at_signs(text, mask).filter(move |&at| starts_with_domain(&text[at + mask.len()..]))
}

/// `example.org`, but not `lamp.c`, `1.5`, `lamp.turn()` or `example.org/lamp`.
pub fn starts_with_domain(text: &str) -> bool {
    const LONGEST_DOMAIN: usize = 253;
    let characters = text.chars().take(LONGEST_DOMAIN);
    let (name, rest) = text.split_at(characters.take_while(|c| is_in_host(*c)).count());
    let Some((_, ending)) = name.trim_end_matches('.').rsplit_once('.') else {
        return false;
    };
    name.starts_with(char::is_alphanumeric)
        && ending.len() >= 2
        && ending.bytes().all(|byte| byte.is_ascii_alphabetic())
        && !rest.starts_with(['(', '/'])
}

/// The text with `@` for the mask at each of these offsets, which are in order.
pub fn restore_at_signs(text: &str, mask: &str, offsets: impl Iterator<Item = usize>) -> String {
    let mut restored = String::with_capacity(text.len());
    let mut copied = 0;
    for at in offsets {
        restored.push_str(&text[copied..at]);
        restored.push('@');
        copied = at + mask.len();
    }
    restored + &text[copied..]
}

/// Undoes the mask in prose where it can be nothing else: in `<ada at example.org>`, and in a
/// trailer that is only an address. Elsewhere "at" may be just a word.
pub fn restore_addresses<'t>(text: &'t str, mask: &str) -> Cow<'t, str> {
    if !text.contains(mask) {
        return text.into();
    }
    let mut restored = String::with_capacity(text.len());
    for line in text.split_inclusive('\n') {
        let certain = masked_at_signs(line, mask)
            .filter(|&at| is_whole_address(&line[..at], &line[at + mask.len()..]));
        restored += &restore_at_signs(line, mask, certain);
    }
    restored.into()
}

fn is_whole_address(before: &str, after: &str) -> bool {
    let above_user = before.trim_end_matches(|c| is_in_host(c) || "=%$".contains(c));
    let below_host = after.trim_start_matches(is_in_host);
    let host = &after[..after.len() - below_host.len()];
    if above_user.ends_with('<') && below_host.starts_with('>') {
        return host.contains('.');
    }
    // `Cc: stable at example.org # 4.9`, and `Link: https://example.org/r/1 at example.org`.
    let rest = below_host.trim_start();
    if !rest.is_empty() && !rest.starts_with('#') {
        return false;
    }
    let has_one_word = before
        .split_once(": ")
        .is_some_and(|(_, value)| !value.contains(' '));
    has_one_word && is_trailer(before) && starts_with_domain(after)
}

/// The mask in a sender as pipermail writes it: `ada at example.org`, and perhaps `(Ada Lind)`.
pub fn in_sender(sender: &str) -> Option<&'static str> {
    let address = sender.split(" (").next()?.trim();
    if address.contains(['@', '<']) {
        return None;
    }
    MASKS.iter().copied().find(|mask| {
        let Some((user, host)) = address.split_once(mask) else {
            return false;
        };
        // `Ada  Lind` and `Ada atkins` are names.
        if matches!(*mask, "  " | " at") && !starts_with_domain(host) {
            return false;
        }
        let is_host = !host.is_empty() && host.chars().all(is_in_host);
        is_host && !user.is_empty() && !user.contains(' ')
    })
}

/// The words that a text has in every archive's copy: its runs of ASCII letters and digits,
/// without those that a mask has.
pub fn lasting_words(text: &str) -> impl Iterator<Item = &str> {
    const MASK_WORDS: [&str; 11] = [
        "at", "a", "bildua", "em", "en", "la", "na", "op", "w", "t", "i",
    ];
    text.split(|c: char| !c.is_ascii_alphanumeric())
        .filter(|word| !word.is_empty() && !MASK_WORDS.contains(word))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mask_has_part_of_an_address_on_either_side() {
        for (text, mask, want) in [
            ("uart at 1000", " at ", &[4][..]),
            ("+ at Override", " at ", &[1]),
            ("f(a, at b), c at .", " at ", &[4, 13]),
            ("  at Override", " at ", &[]),
            ("f() at end", " at ", &[]),
            ("look at (this)", " at ", &[]),
            ("end at \n+next", " at ", &[]),
            ("é at b", " at ", &[]),
            ("uart at 1000", " en ", &[]),
            ("uart在1000, 灯在塔", "在", &[4]),
            ("len(a)-1, é(a)b", "(a)", &[3, 12]),
            ("f(a) + g(a);,(a)b", "(a)", &[]),
            ("ada@example.org", "@", &[]),
        ] {
            let found: Vec<_> = masked_at_signs(text, mask).collect();
            assert_eq!(found, want, "{text}");
        }
    }

    #[test]
    fn the_sender_shows_the_lists_mask() {
        for (sender, want) in [
            ("ada at example.org (Ada Lind)", Some(" at ")),
            ("ada en example.org (ada at example.org)", Some(" en ")),
            ("ada op localhost", Some(" op ")),
            ("ada a bildua example.org (Ada)", Some(" a bildua ")),
            ("ada在example.org (Ada)", Some("在")),
            ("ada@example.org (Ada at Example)", None),
            ("Ada at Example <ada@example.org>", None),
            ("ada atexample.org (Ada)", Some(" at")),
            ("ada  example.org (Ada)", Some("  ")),
            ("Ada  Lind", None),
            ("Ada Lind at Example", None),
            ("", None),
        ] {
            assert_eq!(in_sender(sender), want, "{sender}");
        }
    }

    #[test]
    fn only_what_can_be_nothing_but_an_address_is_restored() {
        for (text, want) in [
            (
                "Look at lamp.cc <ada at example.org>",
                "Look at lamp.cc <ada@example.org>",
            ),
            (
                "Cc: stable at example.org # 4.9\n",
                "Cc: stable@example.org # 4.9\n",
            ),
            (
                "Link: https://x/r/1 at example.org",
                "Link: https://x/r/1@example.org",
            ),
            ("Fixes: crash at lamp.c", "Fixes: crash at lamp.c"),
            ("Note: hosted at example.org", "Note: hosted at example.org"),
            ("<look at this>", "<look at this>"),
        ] {
            assert_eq!(restore_addresses(text, " at "), want);
            let in_hyperkitty = text.replace(" at ", HYPERKITTY);
            let restored = restore_addresses(&in_hyperkitty, HYPERKITTY);
            assert_eq!(restored, want.replace(" at ", HYPERKITTY));
        }
    }

    #[test]
    fn every_mask_leaves_the_same_words() {
        let clean: Vec<_> = lasting_words("Jörg at lamp@example.org").collect();
        for mask in MASKS
            .iter()
            .filter(|mask| **mask != " at")
            .chain([&HYPERKITTY])
        {
            let masked = format!("J?rg at lamp{mask}example.org");
            assert_eq!(lasting_words(&masked).collect::<Vec<_>>(), clean, "{mask}");
        }
    }
}
