//! Operators as other search boxes spell them. Here they are words, since code is full of them.

use super::pieces::{Piece, Rewording, Wording};

/// The query with each such word as the operator that it may have been meant as.
pub fn slips(wording: &Wording) -> Option<Rewording> {
    let typed = &wording.pieces;
    let mut pieces = Vec::new();
    let mut slips = Vec::new();
    for (position, piece) in typed.iter().enumerate() {
        let place = Place {
            follows_term: matches!(pieces.last(), Some(Piece::Term(_) | Piece::Close)),
            precedes_term: !matches!(
                typed.get(position + 1),
                None | Some(Piece::Or | Piece::Close)
            ),
            is_alone: typed.len() == 1,
        };
        if let Some(word) = piece.word()
            && let Some(meant) = as_operator(word, place)
        {
            slips.push(format!("`{word}`"));
            pieces.extend(meant);
        } else {
            pieces.push(piece.clone());
        }
    }
    slips.dedup();
    let reason = match &slips[..] {
        [] => return None,
        [slip] => format!("{slip} is searched for as text"),
        _ => format!("{} are searched for as text", slips.join(", ")),
    };
    let wording = Wording { pieces };
    Some(Rewording { reason, wording })
}

/// What stands around a word.
#[derive(Clone, Copy)]
struct Place {
    follows_term: bool,
    precedes_term: bool,
    is_alone: bool,
}

fn as_operator(word: &str, place: Place) -> Option<Vec<Piece>> {
    let is_between = place.follows_term && place.precedes_term;
    match word.to_lowercase().as_str() {
        "or" | "|" | "||" if is_between => return Some(vec![Piece::Or]),
        "and" | "&" | "&&" | "+" if is_between => return Some(Vec::new()),
        "not" | "-" | "!" if is_between => return Some(vec![Piece::Not]),
        _ => {}
    }
    let (sign, rest) = word.split_at_checked(1)?;
    if place.is_alone || !is_prose(rest) {
        return None;
    }
    match sign {
        "-" | "!" => Some(vec![Piece::Not, Piece::term(None, rest)]),
        "+" => Some(vec![Piece::term(None, rest)]),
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
    use super::slips;
    use crate::node::Query;

    #[test]
    fn operators_of_other_search_boxes_are_rewritten_and_code_is_not() {
        for (query, want) in [
            ("horn or lens", Some("horn OR lens")),
            ("(a b) || path:c | d", Some("(a b) OR path:c OR d")),
            ("horn and not lens", Some("horn NOT lens")),
            ("horn -lens +Lamp", Some("horn NOT lens Lamp")),
            ("horn or or lens", Some("horn OR or lens")),
            ("or horn", None),
            ("(horn or) lens", None),
            ("not found", None),
            (r#"horn "or" lens"#, None),
            ("horn added:or lens", None),
            ("-lens", None),
            ("gcc -EINVAL -O2 -v --force -Wall -1", None),
        ] {
            let slip = slips(&Query::parse(query).unwrap().wording);
            let found = slip.map(|slip| slip.wording.to_string());
            assert_eq!(found.as_deref(), want, "{query}");
        }
    }
}
