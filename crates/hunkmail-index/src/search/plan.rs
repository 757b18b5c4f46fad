//! From a query to a plan: a condition on index terms that every hit meets.

use std::fmt;
use std::ops::RangeInclusive;

use hunkmail_query::words::{self, Phrase};
use hunkmail_query::{Key, Measure, Node, Term, Text, facts};

use super::grams;
use crate::grams::Gram;
use crate::terms::{KEY_TAGS, STATUS_TAG, key_value};

#[derive(Clone, Debug, PartialEq)]
pub enum Plan {
    All,
    Gram(Gram),
    Key { term: String, is_prefix: bool },
    Word { term: String, is_prefix: bool },
    Range(Measure, RangeInclusive<i64>),
    And(Vec<Plan>),
    Or(Vec<Plan>),
    Not(Box<Plan>),
}

/// A plan, and whether every record that meets it is a hit.
type Planned = (Plan, bool);

impl Plan {
    pub fn of(node: &Node) -> Planned {
        let each = |nodes: &[Node], join: fn(Vec<Plan>) -> Plan| {
            let (plans, exact): (Vec<_>, Vec<bool>) = nodes.iter().map(Plan::of).unzip();
            (join(plans), !exact.contains(&false))
        };
        match node {
            Node::Term(term, _) => of_term(term),
            Node::And(nodes) => each(nodes, Plan::and),
            Node::Or(nodes) => each(nodes, Plan::or),
            // Leaving out mere candidates would leave out hits.
            Node::Not(node) => match Plan::of(node) {
                (plan, true) => (Plan::Not(Box::new(plan)), true),
                _ => (Plan::All, false),
            },
            Node::Within {
                files,
                needs_file,
                body,
            } => {
                let files = if *needs_file {
                    Plan::of(files).0
                } else {
                    Plan::All
                };
                // `NOT status:` speaks of the chosen files only, while the index knows only whole records.
                let body = if body.any_term(&|term| matches!(term, Term::Status(_))) {
                    without_negations(Plan::of(body).0)
                } else {
                    Plan::of(body).0
                };
                (Plan::and(vec![files, body]), false)
            }
        }
    }

    pub fn and(plans: Vec<Plan>) -> Plan {
        let mut parts = Vec::new();
        for plan in plans {
            match plan {
                Plan::All => {}
                Plan::And(inner) => parts.extend(inner),
                other => parts.push(other),
            }
        }
        if parts.len() <= 1 {
            parts.pop().unwrap_or(Plan::All)
        } else {
            Plan::And(parts)
        }
    }

    pub fn or(mut plans: Vec<Plan>) -> Plan {
        match plans.len() {
            _ if plans.contains(&Plan::All) => Plan::All,
            1 => plans.remove(0),
            _ => Plan::Or(plans),
        }
    }
}

fn without_negations(plan: Plan) -> Plan {
    match plan {
        Plan::Not(_) => Plan::All,
        Plan::And(plans) => Plan::and(plans.into_iter().map(without_negations).collect()),
        Plan::Or(plans) => Plan::or(plans.into_iter().map(without_negations).collect()),
        other => other,
    }
}

fn of_term(term: &Term) -> Planned {
    match term {
        Term::Words(phrase) => of_phrase(phrase),
        Term::Text(text, pattern) | Term::Surplus(text, pattern) => {
            (grams::of_pattern(*text, pattern.hir()), false)
        }
        Term::Glob(_, plain) => (grams::of_literal(Text::Path, plain), false),
        Term::Status(status) => (
            Plan::Key {
                term: format!("{STATUS_TAG}{}", status.name()),
                is_prefix: false,
            },
            true,
        ),
        Term::Key(key, value) => of_key(*key, value),
        Term::Range(measure, range) => (Plan::Range(*measure, range.clone()), true),
    }
}

fn of_phrase(phrase: &Phrase) -> Planned {
    let tokens: Vec<_> = words::tokens(&phrase.text).collect();
    let word = |(at, token): (usize, &&str)| {
        let mut term = String::new();
        words::push_folded(&mut term, token);
        Plan::Word {
            term,
            is_prefix: phrase.is_prefix && at + 1 == tokens.len(),
        }
    };
    let is_exact = tokens == [&phrase.text] && phrase.text.chars().count() < words::MAX_WORD_CHARS;
    let mut plans: Vec<_> = tokens.iter().enumerate().map(word).collect();
    // Only grams know that the words stand side by side. Prose may break a phrase at a space, and grams do not span lines.
    if tokens != [&phrase.text] && !phrase.text.contains(char::is_whitespace) {
        let texts = [
            Text::Title,
            Text::Message,
            Text::Author,
            Text::Path,
            Text::Changed,
        ];
        plans.push(Plan::or(
            texts
                .map(|text| grams::of_literal(text, &phrase.text))
                .into(),
        ));
    }
    (Plan::and(plans), is_exact)
}

fn of_key(key: Key, value: &str) -> Planned {
    let is_abbreviated = facts::is_abbreviated(key, value);
    let tags = KEY_TAGS.iter().filter(|(indexed, _)| {
        *indexed == key || (key == Key::Blob && matches!(indexed, Key::OldBlob | Key::NewBlob))
    });
    let mut plans = Vec::new();
    for (_, tag) in tags {
        plans.push(Plan::Key {
            term: format!("{tag}{}", key_value(key, value)),
            is_prefix: is_abbreviated && value.len() < facts::MIN_HASH_DIGITS,
        });
        if is_abbreviated && value.bytes().all(|b| b.is_ascii_digit()) {
            plans.push(Plan::Key {
                term: format!("{tag}r{value}"),
                is_prefix: false,
            });
        }
    }
    (Plan::or(plans), !is_abbreviated)
}

impl fmt::Display for Plan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let joined = |plans: &[Plan], operator| {
            plans
                .iter()
                .map(Plan::to_string)
                .collect::<Vec<_>>()
                .join(operator)
        };
        let star = |is_prefix: &bool| if *is_prefix { "*" } else { "" };
        match self {
            Plan::All => f.write_str("every record"),
            Plan::Gram(Gram { tag, bytes }) => {
                write!(
                    f,
                    "{}\"{}\"",
                    char::from(*tag),
                    bytes.to_be_bytes()[1..].escape_ascii()
                )
            }
            Plan::Key { term, is_prefix } => write!(f, "key({term}{})", star(is_prefix)),
            Plan::Word { term, is_prefix } => write!(f, "word({term}{})", star(is_prefix)),
            Plan::Range(measure, _) => write!(
                f,
                "range({})",
                crate::disk::schema::COLUMNS[*measure as usize]
            ),
            Plan::And(plans) => write!(f, "({})", joined(plans, " AND ")),
            Plan::Or(plans) => write!(f, "({})", joined(plans, " OR ")),
            Plan::Not(plan) => write!(f, "NOT {plan}"),
        }
    }
}
