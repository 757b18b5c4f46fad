//! The parts of a JSON value, as slices of its text. The text must be our own: valid, and without
//! white space between values.

use std::iter;

use serde::de::IgnoredAny;

/// A field of an object.
pub struct JsonMember<'a> {
    /// Without quotes.
    pub name: &'a str,
    pub value: &'a str,
}

/// The elements of a list; of an object, its names and values in turn.
pub fn elements(text: &str) -> impl Iterator<Item = &str> {
    let mut rest = inside(text);
    iter::from_fn(move || {
        let mut values = serde_json::Deserializer::from_str(rest).into_iter::<IgnoredAny>();
        values.next()?.ok()?;
        let (value, after) = rest.split_at(values.byte_offset());
        rest = after.trim_start_matches([',', ':']);
        Some(value)
    })
}

pub fn members(object: &str) -> Vec<JsonMember<'_>> {
    let mut parts = elements(object);
    let mut members = Vec::new();
    while let (Some(name), Some(value)) = (parts.next(), parts.next()) {
        let name = inside(name);
        members.push(JsonMember { name, value });
    }
    members
}

/// An object's field by its name, or a list's element by its position.
pub fn child<'a>(text: &'a str, step: &str) -> Option<&'a str> {
    match text.chars().next()? {
        '{' => Some(members(text).iter().find(|own| own.name == step)?.value),
        '[' => elements(text).nth(step.parse().ok()?),
        _ => None,
    }
}

/// Without its quotes or brackets.
pub fn inside(text: &str) -> &str {
    let mut characters = text.chars();
    characters.next();
    characters.next_back();
    characters.as_str()
}

/// The start of a string's [`inside`], of about `room` bytes. It ends with a line, unless that wastes
/// half the room, and never within a character or an escape.
pub fn start_of_string(spelt: &str, room: usize) -> &str {
    let (mut end, mut line_end) = (0, 0);
    while let Some(next) = spelt[end..].chars().next() {
        if end >= room {
            return &spelt[..if line_end > room / 2 { line_end } else { end }];
        }
        match spelt.as_bytes()[end..] {
            [b'\\', b'u', ..] => end += r"\u0000".len(),
            [b'\\', b'n', ..] => {
                end += r"\n".len();
                line_end = end;
            }
            [b'\\', ..] => end += r"\t".len(),
            _ => end += next.len_utf8(),
        }
    }
    spelt
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_are_found_by_their_steps() {
        let text = r#"{"a":[1,"],\"",{"b":null},true],"c":-2}"#;
        let list = child(text, "a").unwrap();
        let want = ["1", r#""],\"""#, r#"{"b":null}"#, "true"];
        assert_eq!(Vec::from_iter(elements(list)), want);
        assert_eq!(child(text, "c"), Some("-2"));
        assert_eq!(child(list, "3"), Some("true"));
        assert_eq!(child(list, "4"), None);
        assert_eq!(elements("[]").count(), 0);
    }

    #[test]
    fn a_string_is_cut_between_lines_or_else_between_characters() {
        for (spelt, room, want) in [
            (r"one two\nthree four", 12, r"one two\n"),
            (r"a\nlong line", 8, r"a\nlong "),
            (r"a\u001bb", 2, r"a\u001b"),
            (r"ab\\nc", 3, r"ab\\"),
            ("ééé", 3, "éé"),
            (r"a\nb", 9, r"a\nb"),
        ] {
            assert_eq!(start_of_string(spelt, room), want);
        }
    }
}
