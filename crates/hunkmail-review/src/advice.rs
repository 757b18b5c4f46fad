//! What to tell someone whose query may not say what they meant, so that a typo never looks like
//! "there is nothing".

use std::ops::ControlFlow;
use std::time::Instant;

use hunkmail_commits::reference::{resolve, resolve_threads};
use hunkmail_engine::{Detail, Records, Search};
use hunkmail_facts::MIN_HASH_DIGITS;
use hunkmail_parse::Id;
use hunkmail_query::rewrite::{
    QueryText, mistyped_operators, open_quote, unknown_fields, variants,
};
use hunkmail_query::{Query, quote};

/// Of a query with more alternatives, only these are explained.
const MOST_ALTERNATIVES: usize = 3;

/// One thing to tell.
#[derive(Debug, PartialEq)]
pub struct Hint {
    /// What the query did. Parts of it stand in backticks.
    pub reason: String,
    /// What to try, if anything is known to help.
    pub remedy: Option<Remedy>,
}

/// What to try in place of a query.
#[derive(Debug, PartialEq)]
pub enum Remedy {
    /// This query, as it is typed into a search box.
    Query(String),
    /// Opening this record.
    Record(Id),
}

/// For a query that has hits: whether they may not be those that were meant.
pub fn advice_on_hits(query: &Query) -> Vec<Hint> {
    let mut hints = Vec::new();
    for rewrite in [open_quote(&query.text), mistyped_operators(&query.text)]
        .into_iter()
        .flatten()
    {
        hints.push(Hint {
            reason: rewrite.reason,
            remedy: Some(Remedy::Query(rewrite.text.to_string())),
        });
    }
    for (word, name) in unknown_fields(&query.text) {
        hints.push(Hint {
            reason: format!("there is no field `{name}:`, so `{word}` is searched for as text"),
            remedy: None,
        });
    }
    hints
}

/// For a query without hits: the term that emptied it, and what would find something.
/// What takes until after the deadline to find out is left unsaid.
pub fn advice_on_no_hits(archive: &Records, query: &Query, deadline: Instant) -> Vec<Hint> {
    let archive = &archive.until(archive.deadline().no_later_than(deadline));
    if let Some(word) = query.text.only_word()
        && let Some(hint) = named_record(archive, word)
    {
        return vec![hint];
    }
    let mut hints = advice_on_hits(query);
    let has_remedy = hints.iter().any(|hint| hint.remedy.is_some());
    let mut names = query.text.words().filter_map(name_at_end);
    hints.extend(names.find_map(|name| named_record(archive, name)));
    let probe = Probe { archive };
    hints.extend(probe.pasted_subject(&query.text));
    if probe.finds(&QueryText::default()) != Some(true) {
        return hints;
    }
    let alternatives = query.text.alternatives();
    for operands in alternatives.iter().take(MOST_ALTERNATIVES) {
        if let Some(culprit) = probe.culprit(operands) {
            // The user knows already that a query of one term found nothing.
            if operands.len() > 1 {
                hints.push(culprit.hint(operands));
            }
            if !has_remedy {
                hints.extend(probe.working_variant(operands, culprit.position));
            }
        }
    }
    hints
}

fn named_record(archive: &Records, name: &str) -> Option<Hint> {
    let record = resolve(archive, name).ok()?;
    Some(Hint {
        reason: format!("`{name}` names a record"),
        remedy: Some(Remedy::Record(record.id)),
    })
}

/// The hash or Message-ID in `commit:6d337ea`, `id:1@example.org` or `https://host/c/6d337ea`.
fn name_at_end(word: &str) -> Option<&str> {
    let end = word.rsplit([':', '/', '=']).find(|end| !end.is_empty())?;
    let is_hash = end.len() >= MIN_HASH_DIGITS && end.bytes().all(|byte| byte.is_ascii_hexdigit());
    (is_hash || end.contains('@')).then_some(end)
}

/// The first operand after which no hit is left.
struct Culprit {
    position: usize,
    has_hits_alone: bool,
}

impl Culprit {
    fn hint(&self, operands: &[QueryText]) -> Hint {
        let own = &operands[self.position];
        let reason = if self.has_hits_alone {
            let before = QueryText::all_of(&operands[..self.position]);
            format!("`{own}` matches none of the hits of `{before}`")
        } else {
            format!("`{own}` matches nothing")
        };
        let remedy = None;
        Hint { reason, remedy }
    }
}

/// Asks whether queries have any hit.
struct Probe<'a> {
    archive: &'a Records,
}

impl Probe<'_> {
    /// `None` if the query cannot be run, or not in time.
    fn finds(&self, text: &QueryText) -> Option<bool> {
        let query = Query::parse(&text.to_string()).ok()?;
        resolve_threads(self.archive, &query).ok()?;
        let search = Search {
            limit: Some(1),
            detail: Detail::Head,
            ..Search::all(&query)
        };
        self.archive.check_deadline().ok()?;
        let counts = self
            .archive
            .search(&search, drop, ControlFlow::Break)
            .ok()?;
        Some(counts.hits > 0)
    }

    /// Words are looked for in titles, which lack the tag of `[PATCH v2] Dim it`.
    fn pasted_subject(&self, text: &QueryText) -> Option<Hint> {
        let subject = text.to_string();
        if !subject.starts_with('[') && !subject.starts_with("Re: ") {
            return None;
        }
        let query = Query::parse(&format!("subject:{}", quote(&subject))).ok()?;
        self.finds(&query.text)?.then(|| Hint {
            reason: "a subject's tags are not among its words".into(),
            remedy: Some(Remedy::Query(query.text.to_string())),
        })
    }

    /// All the operands together are known to find nothing.
    fn culprit(&self, operands: &[QueryText]) -> Option<Culprit> {
        let last = operands.len().checked_sub(1)?;
        for (position, operand) in operands.iter().enumerate() {
            if last == 0 || !self.finds(operand)? {
                return Some(Culprit {
                    position,
                    has_hits_alone: false,
                });
            }
        }
        let mut position = 1;
        while position < last && self.finds(&QueryText::all_of(&operands[..=position]))? {
            position += 1;
        }
        Some(Culprit {
            position,
            has_hits_alone: true,
        })
    }

    fn working_variant(&self, operands: &[QueryText], position: usize) -> Option<Hint> {
        for variant in variants(&operands[position]) {
            let mut changed = operands.to_vec();
            changed[position] = variant.text;
            let whole = QueryText::all_of(&changed);
            if self.finds(&whole) == Some(true) {
                return Some(Hint {
                    reason: variant.reason,
                    remedy: Some(Remedy::Query(whole.to_string())),
                });
            }
        }
        None
    }
}
