//! Other ways to write a term that found nothing. Each is worth naming only if it finds something.

use super::text::{QueryPiece, QueryText, Rewrite, TermPiece};

/// The likeliest first. There are none for a group or a negation.
pub fn variants(operand: &QueryText) -> Vec<Rewrite> {
    let [QueryPiece::Term(TermPiece { field, value })] = &operand.pieces[..] else {
        return Vec::new();
    };
    let mut variants = Vec::new();
    let mut add = |reason: &str, field, value: &str| {
        let pieces = vec![QueryPiece::term(field, value)];
        variants.push(Rewrite {
            reason: reason.into(),
            text: QueryText { pieces },
        });
    };

    let is_regex = value.len() > 2 && value.starts_with('/') && value.ends_with('/');
    let is_quoted = value.starts_with('"');
    let core = value.trim_matches(|c: char| !c.is_alphanumeric() && c != '_');
    if !is_regex && !is_quoted && !core.is_empty() && core != value {
        add("punctuation is searched for too", *field, core);
    }
    match field {
        None if is_regex => add("a regex needs a field", Some("body"), value),
        None => {
            if !is_quoted && core == value {
                add("a word matches only whole", None, &format!("{value}*"));
            }
            let reason = "a word matches only whole, and not in subjects or unchanged lines";
            add(reason, Some("mailtext"), value);
            add(
                "a word is not looked for in addresses",
                Some("address"),
                value,
            );
        }
        Some(name) if let Some((reason, looser)) = looser_field(name) => {
            add(reason, Some(looser), value);
            add(reason, Some(looser), &value.to_lowercase());
        }
        Some(name) => {
            if value.contains(char::is_uppercase) && !is_regex {
                add("a capital makes case count", *field, &value.to_lowercase());
            }
            if !is_quoted && !is_regex && !value.contains(['"', '\\']) {
                if value.contains(['|', '^', '$', '[', '*']) {
                    add(
                        "a regex stands between slashes",
                        *field,
                        &format!("/{value}/"),
                    );
                }
                let reason = format!("`{name}:` is a field");
                add(&reason, None, &format!("\"{name}:{value}\""));
            }
        }
    }
    if let Some(name) = field {
        variants.extend(with_words_apart(name, value));
    }
    variants
}

/// For a field that takes only a whole name: what it demands, and the field that takes a part.
fn looser_field(name: &str) -> Option<(&'static str, &'static str)> {
    match name {
        "person" => Some(("`person:` takes a whole name, as stats gives it", "author")),
        "reviewedby" => Some((
            "`reviewedby:` takes a whole name, as stats gives it",
            "reviewer",
        )),
        "dir" => Some((
            "`dir:` takes a whole path from the root, with its case",
            "path",
        )),
        _ => None,
    }
}

/// A shell's argument `'f:ada lamp'` is one term, and the same text in a search box is two.
fn with_words_apart(field: &'static str, value: &str) -> Option<Rewrite> {
    let phrase = value.strip_prefix('"')?.strip_suffix('"')?;
    let (first, rest) = phrase.split_once(' ')?;
    let mut pieces = vec![QueryPiece::term(Some(field), first)];
    pieces.extend(
        rest.split_whitespace()
            .map(|word| QueryPiece::term(None, word)),
    );
    Some(Rewrite {
        reason: format!("all of {value} is looked for in {field}:"),
        text: QueryText { pieces },
    })
}
