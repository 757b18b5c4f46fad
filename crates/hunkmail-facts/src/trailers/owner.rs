//! Whether a trailer names the person who sent it. Nobody can vouch for a patch in another's name.

use hunkmail_parse::Person;

use crate::accents::without_accents;

/// People review from a second address, and spell their name in more than one way, so either the
/// address or the name is enough.
pub(super) fn is_same_person(named: &Person, writer: &Person) -> bool {
    if let (Some(a), Some(b)) = (&named.email, &writer.email)
        && is_same_mailbox(&a.to_lowercase(), &b.to_lowercase())
    {
        return true;
    }
    let (Some(a), Some(b)) = (&named.name, &writer.name) else {
        return false;
    };
    let words = sorted_words(a);
    !words.is_empty() && words == sorted_words(b)
}

/// `bo+lamp@example.org` and `bo@mail.example.org` are both `bo@example.org`.
fn is_same_mailbox(a: &str, b: &str) -> bool {
    let (Some((user_a, host_a)), Some((user_b, host_b))) = (a.split_once('@'), b.split_once('@'))
    else {
        return false;
    };
    let is_below = |inner: &str, outer| inner.split_once('.').map(|(_, rest)| rest) == Some(outer);
    user_a.split('+').next() == user_b.split('+').next()
        && (host_a == host_b || is_below(host_a, host_b) || is_below(host_b, host_a))
}

/// `Berg, Bo S. (Coast) via lamp-dev` gives `berg` and `bo`.
fn sorted_words(name: &str) -> Vec<String> {
    let own = name.split(['(', '[']).next().unwrap_or_default();
    let own = own.split(" via ").next().unwrap_or_default();
    let mut words = Vec::new();
    for word in without_accents(own).split(|letter: char| !letter.is_alphanumeric()) {
        if word.len() > 1 {
            words.push(word.to_lowercase());
        }
    }
    words.sort();
    words
}

#[cfg(test)]
mod tests {
    use super::is_same_person;
    use crate::samples::person;

    #[test]
    fn the_address_or_the_name_must_agree() {
        let named = person("Bo Søndergaard", "bo@example.org");
        for (name, address, expected) in [
            ("Keeper", "BO@example.org", true),
            ("Keeper", "bo+lamp@example.org", true),
            ("Keeper", "bo@mail.example.org", true),
            ("Keeper", "bo@example.com", false),
            ("Keeper", "bob@example.org", false),
            ("bo sondergaard", "keeper@example.com", true),
            ("Søndergaard, Bo S. (Coast)", "keeper@example.com", true),
            ("Bo Søndergaard via lamp-dev", "dev@example.com", true),
            ("Lind, Ada", "ada@example.org", false),
            ("Bo", "keeper@example.com", false),
        ] {
            let writer = person(name, address);
            assert_eq!(is_same_person(&named, &writer), expected, "{writer}");
        }
    }
}
