//! pipermail's mask for `@`. It is meant for addresses, and hits code as well:
//!
//! ```text
//! From: ada at example.org (Ada Lind)
//!
//! +    uart at 10000000 { };
//! + at Override
//! ```
//!
//! Mailman's archiver replaces the `@` of each `[-+,.\w]+@[-+.\w]+` with " at " in the list's
//! language. Nothing tells that from the word itself, so the text stays as it was mailed.

/// Mailman 2.1's translations of " at ". Those for Estonian and Persian are left out, since they
/// run into the next word, and so is that for Portuguese, which is two spaces.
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
        .filter(move |&at| {
            text[..at].ends_with(is_in_user) && text[at + mask.len()..].starts_with(is_in_host)
        })
}

fn is_in_user(c: char) -> bool {
    c == ',' || is_in_host(c)
}

fn is_in_host(c: char) -> bool {
    c.is_ascii_alphanumeric() || matches!(c, '_' | '-' | '+' | '.')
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
        let is_host = !host.is_empty() && host.chars().all(is_in_host);
        is_host && !user.is_empty() && !user.contains(' ')
    })
}

#[cfg(test)]
mod tests {
    use super::{in_sender, masked_at_signs};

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
            ("Ada Lind at Example", None),
            ("", None),
        ] {
            assert_eq!(in_sender(sender), want, "{sender}");
        }
    }
}
