//! Operators as other search boxes spell them. Here they are words, since code is full of them.

use super::text::{QueryPiece, QueryText, Rewrite, TermPiece};

/// The query with each such word as the operator that it may have been meant as.
pub fn mistyped_operators(text: &QueryText) -> Option<Rewrite> {
    let typed = &text.pieces;
    let mut pieces = Vec::new();
    let mut words = Vec::new();
    let mut depth = 0;
    for (position, piece) in typed.iter().enumerate() {
        match piece {
            QueryPiece::Open => depth += 1,
            QueryPiece::Close => depth -= 1,
            QueryPiece::Or | QueryPiece::Not | QueryPiece::Term(_) => {}
        }
        let around = Neighbours {
            follows_term: matches!(pieces.last(), Some(QueryPiece::Term(_) | QueryPiece::Close)),
            precedes_term: !matches!(
                typed.get(position + 1),
                None | Some(QueryPiece::Or | QueryPiece::Close)
            ),
            is_alone: typed.len() == 1,
        };
        // In `s:(lamp or horn)`, each word has the group's field.
        if let QueryPiece::Term(term) = piece
            && (term.field.is_none() || (depth > 0 && follows_own_field(term, &typed[..position])))
            && let Some(meant) = as_operator(term, around)
        {
            words.push(format!("`{}`", term.value));
            pieces.extend(meant);
        } else {
            pieces.push(piece.clone());
        }
    }
    words.dedup();
    let reason = match &words[..] {
        [] => return None,
        [word] => format!("{word} is searched for as text"),
        _ => format!("{} are searched for as text", words.join(", ")),
    };
    let mut meant = QueryText { pieces };
    if text.alternatives().len() == 1 {
        meant = with_or_before_and(&meant);
    }
    Some(Rewrite {
        reason,
        text: meant,
    })
}

/// The words that look like a field and are none, such as `label:bug`, each with that name.
pub fn unknown_fields(text: &QueryText) -> impl Iterator<Item = (&str, &str)> {
    let unquoted = text.words().filter(|word| !word.starts_with('"'));
    unquoted.filter_map(|word| Some((word, name_before_colon(word.trim_start_matches('-'))?)))
}

/// The name in a word such as `label:bug`, which has the look of a field. A label in code,
/// `std::vector`, `lamp.c:12` and `file:///tmp` have not.
pub(crate) fn name_before_colon(word: &str) -> Option<&str> {
    let (name, value) = word.split_once(':')?;
    let is_name = name.starts_with(|c: char| c.is_ascii_alphabetic())
        && name.chars().all(|c| c.is_ascii_alphabetic() || c == '-');
    let is_value = !value.is_empty() && !value.starts_with(':') && !value.starts_with("//");
    (is_name && is_value).then_some(name)
}

fn follows_own_field(term: &TermPiece, before: &[QueryPiece]) -> bool {
    matches!(before.last(), Some(QueryPiece::Term(last)) if last.field == term.field)
}

/// In other search boxes, `kind:commit horn or lens` is `kind:commit (horn OR lens)`.
fn with_or_before_and(text: &QueryText) -> QueryText {
    let mut choices: Vec<Vec<QueryText>> = Vec::new();
    for operands in text.alternatives() {
        for (position, operand) in operands.into_iter().enumerate() {
            match choices.last_mut() {
                Some(choice) if position == 0 => choice.push(operand),
                _ => choices.push(vec![operand]),
            }
        }
    }
    if choices.len() == 1 {
        return text.clone();
    }
    let operands: Vec<QueryText> = choices.into_iter().map(QueryText::any_of).collect();
    QueryText::all_of(&operands)
}

/// What stands around a word.
#[derive(Clone, Copy)]
struct Neighbours {
    follows_term: bool,
    precedes_term: bool,
    is_alone: bool,
}

fn as_operator(term: &TermPiece, around: Neighbours) -> Option<Vec<QueryPiece>> {
    let word = &term.value;
    let is_between = around.follows_term && around.precedes_term;
    match word.to_lowercase().as_str() {
        "or" | "|" | "||" if is_between => return Some(vec![QueryPiece::Or]),
        "and" | "&" | "&&" | "+" if is_between => return Some(Vec::new()),
        "not" | "-" | "!" if is_between => return Some(vec![QueryPiece::Not]),
        _ => {}
    }
    let (sign, rest) = word.split_at_checked(1)?;
    // The word may only open a phrase or a group: `-"low battery"`.
    if around.is_alone || !is_prose(rest.trim_start_matches(['"', '('])) {
        return None;
    }
    match sign {
        "-" | "!" => Some(vec![QueryPiece::Not, QueryPiece::term(term.field, rest)]),
        "+" => Some(vec![QueryPiece::term(term.field, rest)]),
        _ => None,
    }
}

/// `-lens` and `-spin_lock` may mean NOT, while `-EINVAL`, `-O2`, `-v` and `--force` hardly do.
fn is_prose(word: &str) -> bool {
    let mut letters = word.chars();
    letters.next().is_some_and(char::is_alphabetic)
        && letters.next().is_some_and(char::is_lowercase)
        && !word.starts_with('W')
}

#[cfg(test)]
mod tests {
    use super::mistyped_operators;
    use crate::node::Query;

    #[test]
    fn operators_of_other_search_boxes_are_rewritten_and_code_is_not() {
        for (query, want) in [
            ("horn or lens", Some("horn OR lens")),
            ("(a b) || path:c | d", Some("(a b) OR path:c OR d")),
            ("horn and not lens", Some("horn NOT lens")),
            ("horn -lens +Lamp", Some("horn NOT lens Lamp")),
            ("horn or or lens", Some("(horn OR or) lens")),
            (
                "kind:commit horn or lens",
                Some("kind:commit (horn OR lens)"),
            ),
            ("a or b or c -lens", Some("(a OR b OR c) NOT lens")),
            ("a b OR c or d", Some("a b OR c OR d")),
            ("s:(horn or lens)", Some("(s:horn OR s:lens)")),
            ("s:(horn -lens)", Some("(s:horn NOT s:lens)")),
            ("horn -(lens OR lamp)", Some("horn NOT (lens OR lamp)")),
            (r#"horn -"low battery""#, Some(r#"horn NOT "low battery""#)),
            (r#"+"low battery""#, Some(r#""low battery""#)),
            ("added:a added:|| added:b", None),
            ("or horn", None),
            ("(horn or) lens", None),
            ("not found", None),
            (r#"horn "or" lens"#, None),
            ("horn added:or lens", None),
            ("-lens", None),
            ("gcc -EINVAL -O2 -v --force -Wall -1", None),
        ] {
            let word = mistyped_operators(&Query::parse(query).unwrap().text);
            let found = word.map(|word| word.text.to_string());
            assert_eq!(found.as_deref(), want, "{query}");
        }
    }
}
