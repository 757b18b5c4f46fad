//! Reads an author's reply for word that another version is to come.

use std::sync::LazyLock;

use regex::Regex;

use crate::related::applied_reply::own_lines;

static PROMISE: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?xi-u)
        (?:\bi'll|\bi\ will|\bi'm\ going\ to|(?:^|[,.]\ )will)\ (?:also\ |just\ |then\ )?
        (?:send|post|submit|resend|repost|respin|update|fix|change|rework|rewrite|address|do)\b";
    Regex::new(pattern).expect("the pattern is valid")
});

/// "Thanks, I'll fix that in v2."
pub(super) fn promises_more(text: &str) -> bool {
    own_lines(text).any(|line| PROMISE.is_match(line))
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_the_writers_own_intent_is_a_promise() {
        for (text, want) in [
            ("Thanks, I'll update the arrays.", true),
            ("> Typo.\nWill fix.", true),
            ("Right. I will also send a test.", true),
            ("This will fix the horn.", false),
            ("I will not change that.", false),
            ("> I'll send v2.\nAny news?", false),
        ] {
            assert_eq!(super::promises_more(text), want, "{text}");
        }
    }
}
