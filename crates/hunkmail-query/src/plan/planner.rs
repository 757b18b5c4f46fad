//! Turns each node of a query into a condition, and keeps track of whether that is exact.

use std::fmt;

use super::condition::{Condition, Extent};
use super::names::NameTest;
use super::substrings;
use crate::node::{Node, Query, Term};
use crate::terms::keys::Key;
use crate::terms::text::{TextField, normal_forms};
use crate::terms::words::{self, Phrase};

/// The texts in which a word without a field is looked for.
const WORD_TEXTS: [TextField; 5] = [
    TextField::Title,
    TextField::Message,
    TextField::Author,
    TextField::Path,
    TextField::Changed,
];

/// A condition that every hit meets.
#[derive(Debug)]
pub struct Plan<'q> {
    /// What the engine looks up.
    pub condition: Condition<'q>,
    /// Every record that meets the condition is a hit, so the matcher can be spared.
    pub is_exact: bool,
}

impl<'q> Plan<'q> {
    /// The plan for a query.
    pub fn new(query: &'q Query) -> Plan<'q> {
        of_node(&query.root)
    }

    /// Drops the tests of names that a substring narrows anyway.
    pub fn leave_narrowed_names_to_matcher(&mut self) {
        self.is_exact &= !self.condition.drop_narrowed_names();
    }

    fn exact(condition: Condition<'q>) -> Plan<'q> {
        Plan {
            condition,
            is_exact: true,
        }
    }

    fn narrowing(condition: Condition<'q>) -> Plan<'q> {
        Plan {
            condition,
            is_exact: false,
        }
    }
}

impl fmt::Display for Plan<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.is_exact {
            write!(f, "{}, which is exact", self.condition)
        } else {
            write!(f, "{}, then the matcher", self.condition)
        }
    }
}

fn of_node(node: &Node) -> Plan<'_> {
    match node {
        Node::Term(term, _) => of_term(term),
        Node::And(nodes) => joined(nodes.iter().map(of_node), Condition::and),
        Node::Or(nodes) => joined(nodes.iter().map(of_node), Condition::or),
        Node::Not(inner) => {
            let inner = of_node(inner);
            if inner.is_exact {
                Plan::exact(Condition::Not(Box::new(inner.condition)))
            } else {
                // Leaving out mere candidates would leave out hits.
                Plan::narrowing(Condition::All)
            }
        }
        Node::Within {
            files,
            needs_file,
            body,
        } => {
            // Here `NOT path:` and `NOT status:` speak of single files, while an index knows only
            // whole records.
            let mut needs = Vec::new();
            if *needs_file {
                needs.push(of_node(files).condition.without_negations());
            }
            let in_body = of_node(body).condition;
            if body.any_term(&|term| matches!(term, Term::Status(_)) || term.is_path()) {
                needs.push(in_body.without_negations());
            } else {
                needs.push(in_body);
            }
            Plan::narrowing(Condition::and(needs))
        }
    }
}

fn joined<'q>(
    plans: impl Iterator<Item = Plan<'q>>,
    join: fn(Vec<Condition<'q>>) -> Condition<'q>,
) -> Plan<'q> {
    let mut conditions = Vec::new();
    let mut is_exact = true;
    for plan in plans {
        conditions.push(plan.condition);
        is_exact &= plan.is_exact;
    }
    Plan {
        condition: join(conditions),
        is_exact,
    }
}

fn of_term(term: &Term) -> Plan<'_> {
    let substrings = match term {
        Term::Words(phrase) => return of_phrase(phrase),
        Term::Key(key, value) => return of_key(*key, value),
        Term::Status(status) => return Plan::exact(Condition::Status(*status)),
        Term::Standing(test) => return Plan::exact(Condition::Standing(test)),
        Term::Range(measure, range) => {
            return Plan::exact(Condition::Range(*measure, range.clone()));
        }
        Term::Text(text, pattern) | Term::Pickaxe(text, pattern) => {
            substrings::of_pattern(*text, pattern.hir())
        }
        Term::Author(test) => match test.needed_pattern() {
            Some(pattern) => substrings::of_pattern(TextField::Author, pattern.hir()),
            None => Condition::All,
        },
        Term::Reviewer(_) | Term::Count(..) => Condition::All,
        Term::Glob(_, plain_run) => substrings::of_literal(TextField::Path, plain_run),
    };
    match NameTest::of(term) {
        // The substrings spare the engine most of the names.
        Some(test) => Plan::exact(Condition::and(vec![substrings, Condition::Name(test)])),
        None => Plan::narrowing(substrings),
    }
}

fn of_phrase(phrase: &Phrase) -> Plan<'static> {
    let forms = normal_forms(&phrase.text);
    let plans = forms.iter().map(|form| of_words(form, phrase.is_prefix));
    joined(plans, Condition::or)
}

fn of_words(text: &str, is_prefix: bool) -> Plan<'static> {
    let tokens: Vec<_> = words::tokens(text).collect();
    let mut needs = Vec::new();
    for (position, token) in tokens.iter().enumerate() {
        let mut word = String::new();
        words::push_folded(&mut word, token);
        let extent = if is_prefix && position + 1 == tokens.len() {
            Extent::Prefix
        } else {
            Extent::Whole
        };
        needs.push(Condition::Word(word, extent));
    }
    let is_one_word = tokens == [text];
    // Only a substring knows that the words stand side by side. Prose may break a phrase at a
    // space, though, and a substring does not span lines.
    if !is_one_word && !text.contains(char::is_whitespace) {
        let in_each = WORD_TEXTS.map(|place| substrings::of_literal(place, text));
        needs.push(Condition::or(in_each.into()));
    }
    Plan {
        condition: Condition::and(needs),
        is_exact: is_one_word && text.chars().count() < words::MAX_WORD_CHARS,
    }
}

fn of_key(key: Key, value: &str) -> Plan<'static> {
    let keys = match key {
        Key::Blob => vec![Key::OldBlob, Key::NewBlob],
        other => vec![other],
    };
    let is_hash = crate::terms::keys::is_abbreviated(key, value);
    let extent = if is_hash && value.len() < hunkmail_facts::MIN_HASH_DIGITS {
        Extent::Prefix
    } else {
        Extent::Whole
    };
    let mut alternatives = Vec::new();
    for key in keys {
        let indexed = crate::terms::keys::indexed_value(key, value);
        alternatives.push(Condition::Key(key, indexed.into(), extent));
        // Seven digits may as well be a Subversion number.
        if is_hash && value.bytes().all(|byte| byte.is_ascii_digit()) {
            alternatives.push(Condition::Key(key, format!("r{value}"), Extent::Whole));
        }
    }
    Plan {
        condition: Condition::or(alternatives),
        is_exact: !is_hash,
    }
}

#[cfg(test)]
mod tests {
    use super::Plan;
    use crate::node::Query;

    fn planned(query: &str) -> String {
        Plan::new(&Query::parse(query).unwrap()).to_string()
    }

    #[test]
    fn exact_plans() {
        for (query, condition) in [
            ("", "every record"),
            ("Lamp", "word(lamp)"),
            ("lam* OR kind:mail", "(word(lam*) OR key(kind, mail))"),
            ("NOT status:added", "NOT status(added)"),
            ("rev:r42 lines:3", "(key(revision, r42) AND range(lines))"),
            ("NOT from:al", "NOT names(sender)"),
            ("path:*.rst", r#"(contains(path, ".rst") AND names(path))"#),
        ] {
            let expected = format!("{condition}, which is exact");
            assert_eq!(planned(query), expected, "{query}");
        }
    }

    #[test]
    fn plans_that_only_narrow() {
        for (query, condition) in [
            ("added:Lamp", r#"contains(added, "lamp")"#),
            ("added:ab", "every record"),
            ("NOT added:lamp", "every record"),
            ("added:/(lamp)*/", "every record"),
            ("added:/lamp|./", "every record"),
            (r#""low battery""#, "(word(low) AND word(battery))"),
            ("rev:6d337eab041d", "key(revision, 6d337ea)"),
            ("rev:6d33", "key(revision, 6d33*)"),
            (
                "blob:abcdef12",
                "(key(oldblob, abcdef1) OR key(newblob, abcdef1))",
            ),
            (
                "fixes:1234567",
                "(key(fixes, 1234567) OR key(fixes, r1234567))",
            ),
            (
                "added:/la(mp)?s.*horn/",
                r#"((contains(added, "las") OR contains(added, "lamps")) AND contains(added, "horn"))"#,
            ),
            (
                "added:/abc+de/",
                r#"(contains(added, "abc") AND contains(added, "cde"))"#,
            ),
            ("path:a NOT path:b NOT status:added", "names(path)"),
            ("NOT path:b status:added", "status(added)"),
        ] {
            let expected = format!("{condition}, then the matcher");
            assert_eq!(planned(query), expected, "{query}");
        }
    }
}
