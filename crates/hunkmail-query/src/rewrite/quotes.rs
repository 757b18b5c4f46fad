//! Quotes that are opened and never closed. An open `"` is an error. The other kinds are text then,
//! since code and prose are full of them.

use super::text::{QueryPiece, QueryText, Rewrite};
use crate::quoting::quote;

const OPENING: [char; 7] = ['\'', '‘', '‚', '“', '”', '„', '«'];
const CLOSING: [char; 7] = ['\'', '’', '‘', '“', '”', '»', '"'];

/// The query with its first open quote closed, behind the words that follow it.
pub fn open_quote(text: &QueryText) -> Option<Rewrite> {
    for (position, piece) in text.pieces.iter().enumerate() {
        let QueryPiece::Term(term) = piece else {
            continue;
        };
        let Some(first_word) = term.value.strip_prefix(OPENING) else {
            continue;
        };
        let later = &text.pieces[position + 1..];
        let is_closed = first_word.ends_with(CLOSING) || later.iter().any(closes_quote);
        if is_closed || !first_word.starts_with(char::is_alphanumeric) {
            continue;
        }
        let mut words = vec![first_word];
        words.extend(later.iter().map_while(bare_word));
        // `added:'static` is code.
        if term.field.is_some() && term.value.starts_with('\'') && words.len() == 1 {
            continue;
        }
        let mut pieces = text.pieces[..position].to_vec();
        pieces.push(QueryPiece::term(term.field, quote(&words.join(" "))));
        pieces.extend_from_slice(&text.pieces[position + words.len()..]);
        let mark = &term.value[..term.value.len() - first_word.len()];
        return Some(Rewrite {
            reason: format!("the quote `{mark}` is never closed, so it is searched for as text"),
            text: QueryText { pieces },
        });
    }
    None
}

fn bare_word(piece: &QueryPiece) -> Option<&str> {
    piece.word().filter(|word| !word.starts_with('"'))
}

fn closes_quote(piece: &QueryPiece) -> bool {
    match piece {
        QueryPiece::Term(term) => !term.value.starts_with('"') && term.value.ends_with(CLOSING),
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::open_quote;
    use crate::node::Query;

    #[test]
    fn an_open_quote_is_closed_behind_its_words() {
        for (query, want) in [
            ("'low battery", Some(r#""low battery""#)),
            ("“it's low kind:patch", Some(r#""it's low" kind:patch"#)),
            ("horn OR (s:„a b)", Some(r#"horn OR (s:"a b")"#)),
            (r#"«a "b c""#, Some(r#""a" "b c""#)),
            ("'low battery'", None),
            ("added:'a' it's", None),
            ("added:'static", None),
            ("added:' added:',", None),
            ("added:'a path:b'", None),
        ] {
            let closed = open_quote(&Query::parse(query).unwrap().text);
            let closed = closed.map(|rewrite| rewrite.text.to_string());
            assert_eq!(closed.as_deref(), want, "{query}");
        }
    }
}
