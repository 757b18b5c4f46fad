//! One trailer, read from a line and cleaned of what mail clients add.

use std::fmt;
use std::sync::LazyLock;

use hunkmail_parse::Person;
use regex::Regex;

/// These are written in their usual case, however they were typed.
const USUAL_KEYS: [&str; 3] = ["Reviewed-by", "Acked-by", "Tested-by"];
const LINK_KEYS: [&str; 4] = ["link", "buglink", "closes", "obsoleted-by"];
const MAX_KEY_BYTES: usize = 60;
const MAX_LINE_BYTES: usize = 1000;
const MIN_HASH_DIGITS: usize = 6;

/// A trailer that names a person, a commit that is fixed, or a web page.
#[derive(Clone, Debug)]
pub struct Trailer {
    /// Such as `Reviewed-by`.
    pub key: String,
    /// Without the remark.
    pub value: String,
    /// Whom it names.
    pub person: Option<Person>,
    /// What limits it, such as ` # for the horn`, with the white space before it.
    pub(super) remark: String,
}

/// What a trailer's person says of the patch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// They reviewed, acked, tested or approved it.
    For,
    /// They nacked it.
    Against,
}

impl Trailer {
    /// `None` for prose, a quotation, a header, or a line of a signature.
    pub fn parse(line: &str) -> Option<Trailer> {
        let (key, rest) = split_at_key(line)?;
        let (value, remark) = split_at_remark(rest.trim());
        let lower_key = key.to_ascii_lowercase();
        let mut trailer = Trailer {
            key: in_usual_case(key).into(),
            value: value.into(),
            person: None,
            remark: remark.into(),
        };
        if names_a_person(&lower_key) {
            trailer.read_person(value)?;
        } else if !is_reference(&lower_key, value) {
            return None;
        }
        Some(trailer)
    }

    /// Spares the reading of any trailer that has no verdict.
    pub(super) fn parse_verdict(line: &str) -> Option<Trailer> {
        let (key, _) = split_at_key(line)?;
        verdict_of(&key.to_ascii_lowercase())?;
        Trailer::parse(line)
    }

    /// `None` for a trailer that judges nothing, such as `Reported-by` or `Link`.
    pub fn verdict(&self) -> Option<Verdict> {
        verdict_of(&self.key.to_ascii_lowercase())
    }

    /// What trailers share that say the same, whatever their case, remarks, and spelling of a name.
    pub fn identity(&self) -> String {
        format!("{}:{}", self.key, self.subject()).to_ascii_lowercase()
    }

    /// The address, the start of the hash, or the Message-ID that an archive's link leads to.
    fn subject(&self) -> &str {
        if let Some(person) = &self.person {
            return person.email.as_deref().unwrap_or_default();
        }
        if self.key.eq_ignore_ascii_case("fixes") {
            return &self.value[..MIN_HASH_DIGITS];
        }
        let message_id = self.value.split('/').find(|part| part.contains('@'));
        message_id.unwrap_or(&self.value)
    }

    fn read_person(&mut self, value: &str) -> Option<()> {
        let value = without_client_links(value);
        let (before, address, after) = split_at_address(&value)?;
        let before = before.strip_suffix("mailto:").unwrap_or(before);
        let name = before.trim_end_matches([' ', '<', '(', '[']);
        let rest = after
            .trim_start()
            .strip_prefix(['>', ')', ']'])
            .unwrap_or(after);
        let name = name.split_whitespace().collect::<Vec<_>>().join(" ");
        self.value = match name.as_str() {
            "" => address.into(),
            name => format!("{name} <{address}>"),
        };
        if rest.trim_start().starts_with(['[', '(']) {
            self.remark.insert_str(0, rest);
        }
        let mut person = Person::default();
        person.email = Some(address.into());
        if !name.is_empty() {
            person.name = Some(name.trim_matches('"').into());
        }
        self.person = Some(person);
        Some(())
    }
}

impl fmt::Display for Trailer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}{}", self.key, self.value, self.remark)
    }
}

/// The key, if the line could be a trailer at all, and the rest.
pub(super) fn split_at_key(line: &str) -> Option<(&str, &str)> {
    let line = line.trim_start();
    let is_in_key = |letter: char| letter.is_ascii_alphanumeric() || matches!(letter, '-' | '_');
    let (key, rest) = line.split_at(line.find(|letter| !is_in_key(letter))?);
    let is_key = key.starts_with(char::is_alphabetic) && key.len() <= MAX_KEY_BYTES;
    if !is_key || line.len() > MAX_LINE_BYTES {
        return None;
    }
    Some((key, rest.strip_prefix(':')?))
}

fn in_usual_case(key: &str) -> &str {
    let usual = USUAL_KEYS.iter().find(|own| own.eq_ignore_ascii_case(key));
    usual.unwrap_or(&key)
}

/// `Bo <bo@example.org> # for the horn`. In `Closes: #12`, the number is no remark.
fn split_at_remark(value: &str) -> (&str, &str) {
    match value.rfind('#') {
        Some(start) if value[..start].ends_with([' ', '\t', '>']) => {
            value.split_at(value[..start].trim_end().len())
        }
        _ => (value, ""),
    }
}

/// The first address, and what stands before and after it. One in brackets goes before one that
/// is part of a name, as in `Bo @ Coast <bo@example.org>`.
pub(super) fn split_at_address(value: &str) -> Option<(&str, &str, &str)> {
    const DELIMITERS: &[char] = &[' ', '\t', '<', '>', '(', ')', '[', ']', '"', ',', ';', ':'];
    let bracket = value.find('<').unwrap_or(0);
    let at = value[bracket..]
        .find('@')
        .map(|at| bracket + at)
        .or(value.find('@'))?;
    let start = value[..at].rfind(DELIMITERS).map_or(0, |before| before + 1);
    let end = value[at..]
        .find(DELIMITERS)
        .map_or(value.len(), |length| at + length);
    let address = value[start..end].trim_end_matches('.');
    if address.starts_with('@') || address.ends_with('@') {
        return None;
    }
    Some((&value[..start], address, &value[end..]))
}

/// Unlike `Cc`, `Email` or `Note`, such a key says what someone did.
fn names_a_person(key: &str) -> bool {
    key.ends_with("by") && !LINK_KEYS.contains(&key)
        || key.contains("-by-")
        || verdict_of(key).is_some()
}

/// Keys are combined and misspelt: `Reported-and-tested-by`, `Acked-for-MFD-by`, `Reviwed-by`.
fn verdict_of(key: &str) -> Option<Verdict> {
    let is_bare_verb = ["reviewed", "acked", "tested", "nacked"].contains(&key);
    if !key.ends_with("by") && !key.contains("-by-") && !is_bare_verb {
        return None;
    }
    let mut verdict = None;
    for word in key.split(['-', '_']) {
        let begins_with_any = |starts: &[&str]| starts.iter().any(|start| word.starts_with(start));
        if word == "not" || begins_with_any(&["nack", "nak", "reject"]) {
            return Some(Verdict::Against);
        }
        if begins_with_any(&["revi", "revei", "ack", "test", "approv"]) {
            verdict = Some(Verdict::For);
        }
    }
    verdict
}

fn is_reference(key: &str, value: &str) -> bool {
    if key == "fixes" {
        return value.bytes().take_while(u8::is_ascii_hexdigit).count() >= MIN_HASH_DIGITS;
    }
    let is_one_word = !value.is_empty() && !value.contains(char::is_whitespace);
    LINK_KEYS.contains(&key) && (value.contains("://") || is_one_word)
}

/// A client that turns HTML back into text writes the target of each link behind it:
///
/// ```text
/// Acked-by: Bo <bo@example.org<mailto:bo@example.org>>
/// Acked-by: Bo &lt;bo@example.org [mailto:bo@example.org]&gt;
/// ```
fn without_client_links(value: &str) -> String {
    static LINK: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(@[^ <>\[\]]+>?) *[<\[](?:mailto:|javascript:|https?://)[^<>\[\]]*[>\]]")
            .expect("a valid pattern")
    });
    if !value.contains([':', '&', '\u{a0}', '\u{200b}']) {
        return value.into();
    }
    let value = value.replace('\u{a0}', " ").replace('\u{200b}', "");
    let value = value.replace("&lt;", "<").replace("&gt;", ">");
    LINK.replace_all(&value, "$1").into_owned()
}

#[cfg(test)]
mod tests {
    use super::{Trailer, Verdict};

    #[test]
    fn what_mail_clients_add_to_an_address_goes() {
        for value in [
            "Bo Berg <bo@example.org>",
            "Bo Berg <bo@example.org<mailto:bo@example.org>>",
            "Bo Berg <bo@example.org <mailto:bo@example.org>>",
            "Bo Berg <bo@example.org> <mailto:bo@example.org>",
            "Bo Berg <bo@example.org <javascript:;>>",
            "Bo Berg <bo@example.org <http://example.org>>",
            "Bo Berg <mailto:bo@example.org>",
            "Bo Berg [mailto:bo@example.org]",
            "Bo Berg &lt;bo@example.org [mailto:bo@example.org]&gt;",
            "Bo\u{a0}Berg\u{a0}<bo@example.org>",
            "Bo  Berg<bo@example.org>, thanks!",
            "Bo Berg < bo@example.org >",
            "Bo Berg <bo@example.org",
            "Bo Berg bo@example.org.",
        ] {
            let trailer = Trailer::parse(&format!("  acked-BY: {value}")).unwrap();
            let expected = "Acked-by: Bo Berg <bo@example.org>";
            assert_eq!(trailer.to_string(), expected, "{value}");
        }
    }

    #[test]
    fn a_clean_trailer_stays_as_it_is() {
        for line in [
            "Approved-By: bo@example.org",
            "Acked-by: \"Berg, Bo\" <bo@example.org>",
            "Acked-by: Bo (Coast) <bo@example.org> # for the horn",
            "Acked-by: Bo <bo@example.org> [horn]",
            "Acked-by: Bo @ Coast <bo@example.org>",
            "Fixes: 1f3a5c7e9b2d (\"horn: close #12\")",
            "Link: https://example.org/r/1@example.org#t",
            "Closes: #12",
        ] {
            assert_eq!(Trailer::parse(line).unwrap().to_string(), line);
        }
    }

    #[test]
    fn other_lines_are_no_trailers() {
        for line in [
            "> Acked-by: Bo <bo@example.org>",
            "Bo> Acked-by: Bo <bo@example.org>",
            "+Acked-by: Bo <bo@example.org>",
            "Please add Acked-by: Bo <bo@example.org>",
            "Acked-by: Bo",
            "Cc: stable@example.org",
            "Email: bo@example.org",
            "Note: ask bo@example.org",
            "Fixes: the horn",
            "Link: tags are welcome",
        ] {
            assert!(Trailer::parse(line).is_none(), "{line}");
        }
    }

    #[test]
    fn a_key_gives_its_verdict() {
        for (key, verdict) in [
            ("Reviewed-by", Some(Verdict::For)),
            ("Reported-and-tested-by", Some(Verdict::For)),
            ("Acked-for-horn-by", Some(Verdict::For)),
            ("Approved-By", Some(Verdict::For)),
            ("Nacked-by", Some(Verdict::Against)),
            ("NAKed-by", Some(Verdict::Against)),
            ("Not-acked-by", Some(Verdict::Against)),
            ("Signed-off-by", None),
            ("Noticed-by", None),
            ("Reported-by", None),
        ] {
            let trailer = Trailer::parse(&format!("{key}: bo@example.org")).unwrap();
            assert_eq!(trailer.verdict(), verdict, "{key}");
        }
    }

    #[test]
    fn trailers_are_the_same_by_address_hash_or_message_id() {
        for (a, b, expected) in [
            ("Acked-by: B <b@x.org>", "ACKED-BY: Bo <B@x.org> # a", true),
            ("Acked-by: Bo <b@x.org>", "Tested-by: Bo <b@x.org>", false),
            ("Acked-by: Bo <b@x.org>", "Acked-by: Bo <c@x.org>", false),
            ("Fixes: 1f3a5c7e (\"a\")", "Fixes: 1f3a5c7e9b2d", true),
            ("Fixes: 1f3a5c7e", "Fixes: 2f3a5c7e", false),
            ("Link: http://a/r/1@x/", "Link: https://b/1@x", true),
            ("Link: http://a/1", "Link: http://a/2", false),
        ] {
            let [a, b] = [a, b].map(|line| Trailer::parse(line).unwrap());
            assert_eq!(a.identity() == b.identity(), expected, "{a}, {b}");
        }
    }
}
