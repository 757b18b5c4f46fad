//! Words that may be the name of a record: a hash, a Subversion number, a Message-ID, or the
//! address of a mail in public-inbox.

use hunkmail_facts::MIN_HASH_DIGITS;
use percent_encoding::percent_decode_str;

use super::keys;
use super::lexer::{Form, RawTerm};
use crate::node::{Node, Term};
use crate::quoting::quote;
use crate::terms::keys::Key;
use crate::terms::pattern::{LetterCase, Pattern};
use crate::terms::text::TextField;

/// The term that finds the records of that name.
pub(super) fn named_records(raw: &RawTerm) -> Option<Node> {
    if raw.field.is_some() || raw.form != Form::Bare {
        return None;
    }
    if let Some(revision) = revision(&raw.value) {
        let shown = format!("rev:{revision}");
        return Some(Node::Term(Term::Key(Key::Revision, revision), shown));
    }
    let message_id = message_id(&raw.value)?;
    let pattern = Pattern::whole_line(&message_id, LetterCase::Ignored).ok()?;
    let shown = format!("mid:{}", quote(&message_id));
    Some(Node::Term(Term::Text(TextField::MessageId, pattern), shown))
}

/// A short number or hash is far more often something else.
fn revision(word: &str) -> Option<String> {
    if word.len() < MIN_HASH_DIGITS && !word.starts_with(['r', 'R']) {
        return None;
    }
    keys::value(Key::Revision, word).ok()
}

fn message_id(word: &str) -> Option<String> {
    if let Some(id) = word.strip_prefix('<').and_then(|id| id.strip_suffix('>')) {
        return id.contains('@').then(|| id.into());
    }
    // https://lore.example.org/lamp/1%40example.org/T/#u
    if word.starts_with("https://") || word.starts_with("http://") {
        let mut decoded = word.split(['/', '?', '#']).map(percent_decode_str);
        return decoded.find_map(|part| bare_message_id(&part.decode_utf8().ok()?));
    }
    bare_message_id(word)
}

fn bare_message_id(word: &str) -> Option<String> {
    let (left, right) = word.split_once('@')?;
    (!left.is_empty() && !right.is_empty()).then(|| word.into())
}

#[cfg(test)]
mod tests {
    use crate::node::Query;

    #[test]
    fn only_a_query_that_is_one_name_names_records() {
        let mail = Some(r#"mid:"1@example.org""#);
        for (query, want) in [
            ("6D337eab041d", Some("rev:6d337eab041d")),
            ("r303052", Some("rev:r303052")),
            ("1@example.org", mail),
            ("<1@example.org>", mail),
            ("https://example.org/lamp/1%40example.org/T/#u", mail),
            ("303052", None),
            ("face", None),
            ("rabbit", None),
            ("@Override", None),
            ("<stdio.h>", None),
            (r#""r7""#, None),
            ("added:r7", None),
            ("r7 lamp", None),
        ] {
            let named = Query::parse(query).unwrap().named;
            let shown = named.map(|named| named.to_string());
            assert_eq!(shown.as_deref(), want, "{query}");
        }
    }
}
