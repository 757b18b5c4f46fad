//! Draws from a pattern the trigrams that any matching line must have.

use hunkmail_query::{Text, words};
use regex_syntax::hir::{Class, Hir, HirKind};

use super::plan::Plan;
use crate::grams::{self, Gram};

/// How many alternative strings to carry along before turning them into grams.
const MAX_STRINGS: usize = 16;
/// More grams of one string than this rule out hardly anything more.
const MAX_GRAMS: usize = 24;

pub fn of_pattern(text: Text, hir: &Hir) -> Plan {
    Plan::or(
        grams::tags(text)
            .iter()
            .map(|tag| Planner(*tag).needs(hir))
            .collect(),
    )
}

pub fn of_literal(text: Text, literal: &str) -> Plan {
    Plan::or(
        grams::tags(text)
            .iter()
            .map(|tag| Planner(*tag).any_of(&[literal.into()]))
            .collect(),
    )
}

/// Plans for the grams of one tag.
struct Planner(u8);

impl Planner {
    fn needs(&self, hir: &Hir) -> Plan {
        match (strings(hir), hir.kind()) {
            (Some(strings), _) => self.any_of(&strings),
            (_, HirKind::Capture(capture)) => self.needs(&capture.sub),
            (_, HirKind::Repetition(repetition)) if repetition.min > 0 => {
                self.needs(&repetition.sub)
            }
            (_, HirKind::Alternation(branches)) => {
                Plan::or(branches.iter().map(|branch| self.needs(branch)).collect())
            }
            (_, HirKind::Concat(parts)) => self.needs_in_turn(parts),
            _ => Plan::All,
        }
    }

    /// Joins neighbouring parts into strings for as long as there are few of them.
    fn needs_in_turn(&self, parts: &[Hir]) -> Plan {
        let mut plans = Vec::new();
        let mut run = vec![String::new()];
        for part in parts {
            let own = strings(part);
            if let Some(longer) = own.as_ref().and_then(|own| product(&run, own)) {
                run = longer;
                continue;
            }
            // `x+` begins and ends with an `x`, which still joins the strings on either side.
            let repeated = match part.kind() {
                HirKind::Repetition(repetition) if repetition.min > 0 => strings(&repetition.sub),
                _ => None,
            };
            plans.push(
                self.any_of(
                    repeated
                        .as_ref()
                        .and_then(|first| product(&run, first))
                        .as_ref()
                        .unwrap_or(&run),
                ),
            );
            run = own.or(repeated).unwrap_or_else(|| {
                plans.push(self.needs(part));
                vec![String::new()]
            });
        }
        plans.push(self.any_of(&run));
        Plan::and(plans)
    }

    fn any_of(&self, strings: &[String]) -> Plan {
        let all_grams = |string: &String| {
            let mut grams = Vec::new();
            grams::for_each(string, |gram| grams.push(gram));
            let step = grams.len().div_ceil(MAX_GRAMS).max(1);
            Plan::and(
                grams
                    .into_iter()
                    .step_by(step)
                    .map(|bytes| Plan::Gram(Gram { tag: self.0, bytes }))
                    .collect(),
            )
        };
        Plan::or(strings.iter().map(all_grams).collect())
    }
}

/// Every string that the pattern can match, case-folded, if there are few.
fn strings(hir: &Hir) -> Option<Vec<String>> {
    let mut found: Vec<String> = match hir.kind() {
        HirKind::Empty | HirKind::Look(_) => vec![String::new()],
        HirKind::Literal(literal) => vec![
            str::from_utf8(&literal.0)
                .ok()?
                .chars()
                .map(words::fold)
                .collect(),
        ],
        HirKind::Class(Class::Unicode(class)) => {
            let chars: Vec<_> = class
                .iter()
                .flat_map(|range| range.start()..=range.end())
                .take(4 * MAX_STRINGS + 1)
                .collect();
            (chars.len() <= 4 * MAX_STRINGS).then(|| {
                chars
                    .into_iter()
                    .map(|c| words::fold(c).to_string())
                    .collect()
            })?
        }
        HirKind::Class(Class::Bytes(class)) => {
            strings(&Hir::class(Class::Unicode(class.to_unicode_class()?)))?
        }
        HirKind::Capture(capture) => strings(&capture.sub)?,
        HirKind::Repetition(repetition) if (repetition.min, repetition.max) == (0, Some(1)) => {
            [strings(&repetition.sub)?, vec![String::new()]].concat()
        }
        HirKind::Repetition(_) => return None,
        HirKind::Alternation(branches) => branches
            .iter()
            .map(strings)
            .collect::<Option<Vec<_>>>()?
            .concat(),
        HirKind::Concat(parts) => parts.iter().try_fold(vec![String::new()], |run, part| {
            product(&run, &strings(part)?)
        })?,
    };
    found.sort_unstable();
    found.dedup();
    (found.len() <= MAX_STRINGS).then_some(found)
}

fn product(starts: &[String], ends: &[String]) -> Option<Vec<String>> {
    (starts.len() * ends.len() <= MAX_STRINGS).then(|| {
        starts
            .iter()
            .flat_map(|start| ends.iter().map(move |end| [start.as_str(), end].concat()))
            .collect()
    })
}
