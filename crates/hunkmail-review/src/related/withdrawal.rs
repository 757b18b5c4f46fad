//! Reads a reply for word that its writer takes a patch back.
//!
//! ```text
//! Please ignore this patch, it has a logic error.
//! ```
//!
//! A patch that is wrongly taken for withdrawn drops out of the maintainer's sight. So only a plain
//! request counts, and no offer, question or condition.

use std::sync::LazyLock;

use regex::Regex;
use serde::{Deserialize, Serialize};

use crate::related::applied_reply::own_lines;

/// What a reply takes back, if its writer sent that.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Withdrawal {
    /// "Please ignore this": the mail that it answers, which may be a mere comment.
    Parent,
    /// The patch that it stands below.
    Patch,
    /// All patches of that posting.
    Posting,
    /// "I have dropped it": that patch from a maintainer's tree. An author may mean a line by it.
    FromTree,
}

const VERBS: [&str; 7] = [
    "gnore", "isregard", "rop", "evert", "ithdraw", "etract", "elf",
];

/// A clause that is only the request: "so let's drop this series and", "please disregard.".
static REQUEST: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?x-u)
        (?:^|[,:;-]\ ) (?:(?:so|hence|already|i've|have|and|ok|sorry|please|pls|plz|kindly|just|let's|i|i'm|am|hereby),?\ )*
        (?:
            (?:ignore|disregard|drop|dropping|withdraw|withdrawing|retract|retracting)
            \ (?:this|these|the|my)\ (?:(?:whole|entire)\ )?
            (?: (?<posting>series|patches|patch[\ -]?(?:set|series)|version|v\d+) | (?<patch>patch) )
          | (?:please|pls|plz),?\ (?:just\ )?(?:ignore|disregard)(?:\ (?:it|this|this\ one))?
          | (?<tree>(?:dropped|reverted)(?:\ (?:it|them|this|this\ one|(?:this|the)\ patch))?(?:\ from\ [\ -~]*)?)
          | (?:dropped|reverted)\ (?:this|the)\ (?<whole>series)
          | (?<nak>self[\ -]?nac?k)
        )
        (?: [,;.:!]|\ ?$|\ (?:and|as|since|because|for\ now|please|then|too|i)\b )";
    Regex::new(pattern).expect("the pattern is valid")
});

impl Withdrawal {
    /// `None` if the reply's own text says no such thing.
    pub fn in_text(text: &str) -> Option<Withdrawal> {
        let mut own = String::new();
        for line in own_lines(text) {
            own.push_str(if line.is_empty() { "." } else { line });
            own.push(' ');
        }
        let mut sentences = own.split_inclusive(['.', '!', '?']);
        sentences.find_map(in_sentence)
    }
}

fn in_sentence(sentence: &str) -> Option<Withdrawal> {
    if sentence.ends_with('?') || !VERBS.iter().any(|verb| sentence.contains(verb)) {
        return None;
    }
    let sentence = sentence.trim().to_lowercase();
    let mut words = sentence.split([' ', ',', '(']);
    if words.any(|word| ["if", "otherwise", "unless", "either", "or"].contains(&word)) {
        return None;
    }
    let request = REQUEST.captures(&sentence)?;
    Some(
        if request.name("posting").or(request.name("whole")).is_some() {
            Withdrawal::Posting
        } else if request.name("tree").is_some() {
            Withdrawal::FromTree
        } else if request.name("patch").is_some() || request.name("nak").is_some() {
            Withdrawal::Patch
        } else {
            Withdrawal::Parent
        },
    )
}

#[cfg(test)]
mod tests {
    use super::Withdrawal::{self, FromTree, Parent, Patch, Posting};

    #[test]
    fn only_a_plain_request_withdraws() {
        for (text, want) in [
            ("Please ignore this patch, it is wrong.", Some(Patch)),
            ("Sorry, ignore this\npatch. I meant the horn.", Some(Patch)),
            ("Bo has sent a fix, I withdraw my patch", Some(Patch)),
            ("So let's drop this patch and keep the lamp.", Some(Patch)),
            ("Self-NAK. It leaks.", Some(Patch)),
            ("Hi,\n\nplease disregard the whole series.", Some(Posting)),
            ("I will send v3, please ignore this v2.", Some(Posting)),
            ("Plz ignore this one.", Some(Parent)),
            ("Wrong list, please ignore.", Some(Parent)),
            (
                "It breaks the horn, so I've dropped it for now.",
                Some(FromTree),
            ),
            ("I have reverted this patch from next.", Some(FromTree)),
            ("Dropped this series and took v2.", Some(Posting)),
            ("I dropped the second check.", None),
            ("The lock is dropped.", None),
            ("Please ignore this comment.", None),
            ("Please ignore this part of the patch.", None),
            ("Unrelated, please drop it.", None),
            ("I can drop this patch.", None),
            ("Should I drop this patch?", None),
            ("If Bo's goes in, please drop this patch.", None),
            ("Don't drop this patch.", None),
            ("Please ignore the patch title.", None),
            ("> Please ignore this patch.\nWhy?", None),
        ] {
            assert_eq!(Withdrawal::in_text(text), want, "{text}");
        }
    }
}
