//! A plan's condition as an OpenSearch filter. Text only ever becomes a JSON value in a `term`,
//! `terms` or `prefix` clause, none of which has a syntax.

use std::time::Instant;

use hunkmail_engine::stored::grams::{GramField, for_each_hash};
use hunkmail_engine::stored::terms::{key_term, status_term};
use hunkmail_query::plan::{Condition, Extent, NameKind, NameTest};
use hunkmail_query::{StandingTest, TextField};
use serde_json::{Value, json};

use super::buckets::CompositeAggregation;
use super::view::IndexView;
use crate::error::Result;
use crate::stored::mapping::{
    ID, KEYS, RECORD, STATES, THREAD, WORDS, all_of, any_of, gram_field, gram_term, id_value,
    measure_field, not, of_type, with_any,
};
use crate::stored::names::{NameField, keyword, person_named};

/// OpenSearch allows a query 1,024 clauses. The rest is for scores and the type.
const MAX_CLAUSES: usize = 900;
/// More trigrams of one string than this rule out hardly anything more.
const MAX_GRAMS: usize = 16;

/// The filter of the records that meet the condition.
pub fn of_condition(
    view: &IndexView,
    condition: &Condition,
    deadline: Option<Instant>,
) -> Result<Value> {
    let mut size = Size::default();
    size.add(condition);
    let spare_clauses = MAX_CLAUSES.saturating_sub(size.fixed_clauses);
    let translation = Translation {
        view,
        deadline,
        grams_a_string: MAX_GRAMS.min(spare_clauses / size.strings.max(1)),
    };
    let mut filters = vec![of_type(RECORD)];
    filters.push(translation.filter(condition, &filters)?);
    Ok(all_of(&filters))
}

#[derive(Default)]
struct Size {
    fixed_clauses: usize,
    /// A string counts once for each field in which it may be.
    strings: usize,
}

impl Size {
    fn add(&mut self, condition: &Condition) {
        match condition {
            Condition::Contains(text, _) => self.strings += GramField::covering(*text).len(),
            Condition::And(parts) | Condition::Or(parts) => {
                for part in parts {
                    self.add(part);
                }
            }
            Condition::Not(inner) => {
                self.fixed_clauses += 1;
                self.add(inner);
            }
            _ => self.fixed_clauses += 1,
        }
    }
}

struct Translation<'a> {
    view: &'a IndexView,
    deadline: Option<Instant>,
    /// Fewer trigrams only let more candidates pass.
    grams_a_string: usize,
}

impl Translation<'_> {
    /// The filter need be right only for the records that pass all of `context`.
    fn filter(&self, condition: &Condition, context: &[Value]) -> Result<Value> {
        Ok(match condition {
            Condition::All => all_of(&[]),
            Condition::Contains(text, string) => self.contains(*text, string),
            Condition::Word(word, extent) => term(WORDS, word, *extent),
            Condition::Key(key, value, extent) => {
                term(KEYS, &keyword(&key_term(*key, value)), *extent)
            }
            Condition::Status(status) => term(KEYS, &status_term(*status), Extent::Whole),
            Condition::Range(measure, range) => {
                let bounds = json!({"gte": range.start(), "lte": range.end()});
                json!({"range": {measure_field(*measure): bounds}})
            }
            Condition::Name(test) => {
                let records = all_of(context);
                let keywords = passing_keywords(self.view, &[*test], &records, self.deadline)?;
                with_any(NameField::Of(test.kind()).name(), &keywords)
            }
            Condition::Standing(StandingTest::State(state)) => {
                term(STATES, state.name(), Extent::Whole)
            }
            Condition::Standing(StandingTest::Thread { id, .. }) => {
                with_any(THREAD, id.get().copied().map(id_value).as_slice())
            }
            Condition::Ids(ids) => with_any(ID, &Vec::from_iter(ids.iter().copied().map(id_value))),
            Condition::And(parts) => self.all(parts, context)?,
            Condition::Or(parts) => {
                let filters = parts.iter().map(|part| self.filter(part, context));
                any_of(&filters.collect::<Result<Vec<_>>>()?)
            }
            Condition::Not(inner) => not(&self.filter(inner, context)?),
        })
    }

    /// The other parts go first, and spare a test of names most of its names.
    fn all(&self, parts: &[Condition], context: &[Value]) -> Result<Value> {
        let mut parts: Vec<_> = parts.iter().collect();
        parts.sort_by_key(|part| tests_names(part));
        let mut filters = context.to_vec();
        for part in parts {
            filters.push(self.filter(part, &filters)?);
        }
        Ok(all_of(&filters[context.len()..]))
    }

    fn contains(&self, text: TextField, string: &str) -> Value {
        let mut slots = Vec::new();
        for_each_hash(string, |slot| slots.push(slot));
        let fields = GramField::covering(text);
        if fields.is_empty() || slots.is_empty() || self.grams_a_string == 0 {
            return all_of(&[]);
        }
        let step = slots.len().div_ceil(self.grams_a_string);
        let mut in_each = Vec::new();
        for &field in fields {
            let mut grams = Vec::new();
            for &slot in slots.iter().step_by(step) {
                let gram = String::from_iter(gram_term(slot));
                grams.push(term(&gram_field(field), &gram, Extent::Whole));
            }
            in_each.push(all_of(&grams));
        }
        any_of(&in_each)
    }
}

fn term(field: &str, text: &str, extent: Extent) -> Value {
    match extent {
        Extent::Whole => json!({"term": {field: text}}),
        Extent::Prefix => json!({"prefix": {field: text}}),
    }
}

fn tests_names(condition: &Condition) -> bool {
    match condition {
        Condition::Name(_) => true,
        Condition::And(parts) | Condition::Or(parts) => parts.iter().any(tests_names),
        Condition::Not(inner) => tests_names(inner),
        _ => false,
    }
}

/// The records' names that pass any of the tests, which must be of one kind. The tests run here,
/// since OpenSearch's regexes and case rules are not the matcher's.
pub fn passing_keywords(
    view: &IndexView,
    tests: &[NameTest],
    records: &Value,
    deadline: Option<Instant>,
) -> Result<Vec<Value>> {
    let mut keywords = Vec::new();
    let Some(kind) = tests.first().map(NameTest::kind) else {
        return Ok(keywords);
    };
    let field = NameField::Of(kind);
    CompositeAggregation::new(records, field.name(), deadline).for_each(view, |bucket| {
        if let Some(name) = bucket.name(view, field)?
            && passes_any(tests, kind, &name)?
        {
            keywords.push(bucket.key);
        }
        Ok(())
    })?;
    Ok(keywords)
}

fn passes_any(tests: &[NameTest], kind: NameKind, name: &str) -> Result<bool> {
    match kind {
        NameKind::Author | NameKind::Reviewer | NameKind::Committer | NameKind::Sender => {
            let person = person_named(name)?;
            Ok(tests.iter().any(|test| test.passes_person(&person)))
        }
        NameKind::List | NameKind::Project | NameKind::Branch | NameKind::Path => {
            Ok(tests.iter().any(|test| test.passes(name)))
        }
    }
}
