//! Draws from a pattern the strings that any matching line must contain.
//!
//! `spin_(un)?lock\(.*irq` needs `spin_lock(` or `spin_unlock(`, and also `irq`.

use regex_syntax::hir::{Class, ClassUnicode, Hir, HirKind};

use super::condition::Condition;
use crate::terms::text::TextField;
use crate::terms::words::fold;

/// How many alternative strings to carry along before settling for them.
const MAX_STRINGS: usize = 16;
/// Up to four letters fold to one, so a class this large may still give few strings.
const MAX_CLASS_CHARS: usize = 4 * MAX_STRINGS;
/// Nearly every record has any shorter string.
const MIN_USEFUL_BYTES: usize = 3;

pub fn of_literal(text: TextField, literal: &str) -> Condition<'static> {
    any_of(text, vec![folded(literal)])
}

pub fn of_pattern(text: TextField, hir: &Hir) -> Condition<'static> {
    if let Some(strings) = strings_of(hir) {
        return any_of(text, strings);
    }
    match hir.kind() {
        HirKind::Capture(capture) => of_pattern(text, &capture.sub),
        HirKind::Repetition(repetition) if repetition.min > 0 => of_pattern(text, &repetition.sub),
        HirKind::Alternation(branches) => {
            let needs = branches.iter().map(|branch| of_pattern(text, branch));
            Condition::or(needs.collect())
        }
        HirKind::Concat(parts) => of_sequence(text, parts),
        _ => Condition::All,
    }
}

/// Joins neighbouring parts into strings for as long as there are few of them.
fn of_sequence(text: TextField, parts: &[Hir]) -> Condition<'static> {
    let mut needs = Vec::new();
    let mut run = only_empty();
    for part in parts {
        if let Some(own) = strings_of(part) {
            match product(&run, &own) {
                Some(longer) => run = longer,
                None => needs.push(any_of(text, std::mem::replace(&mut run, own))),
            }
        } else if let Some(repeated) = repeated_strings(part) {
            // `x+` begins and ends with an `x`, which still joins the strings on either side.
            needs.push(any_of(text, product(&run, &repeated).unwrap_or(run)));
            run = repeated;
        } else {
            needs.push(any_of(text, run));
            needs.push(of_pattern(text, part));
            run = only_empty();
        }
    }
    needs.push(any_of(text, run));
    Condition::and(needs)
}

fn repeated_strings(part: &Hir) -> Option<Vec<String>> {
    match part.kind() {
        HirKind::Repetition(repetition) if repetition.min > 0 => strings_of(&repetition.sub),
        _ => None,
    }
}

fn any_of(text: TextField, strings: Vec<String>) -> Condition<'static> {
    let mut alternatives = Vec::new();
    for string in strings {
        if string.len() < MIN_USEFUL_BYTES {
            return Condition::All;
        }
        alternatives.push(Condition::Contains(text, string));
    }
    Condition::or(alternatives)
}

/// Every string that the pattern can match, case-folded, if there are few.
fn strings_of(hir: &Hir) -> Option<Vec<String>> {
    let mut strings = Vec::new();
    match hir.kind() {
        HirKind::Empty | HirKind::Look(_) => strings = only_empty(),
        HirKind::Literal(literal) => strings.push(folded(str::from_utf8(&literal.0).ok()?)),
        HirKind::Class(Class::Unicode(class)) => strings = letters_of(class)?,
        HirKind::Class(Class::Bytes(class)) => strings = letters_of(&class.to_unicode_class()?)?,
        HirKind::Capture(capture) => strings = strings_of(&capture.sub)?,
        HirKind::Repetition(optional) if optional.min == 0 && optional.max == Some(1) => {
            strings = strings_of(&optional.sub)?;
            strings.push(String::new());
        }
        HirKind::Repetition(_) => return None,
        HirKind::Alternation(branches) => {
            for branch in branches {
                strings.extend(strings_of(branch)?);
            }
        }
        HirKind::Concat(parts) => {
            strings = only_empty();
            for part in parts {
                strings = product(&strings, &strings_of(part)?)?;
            }
        }
    }
    strings.sort_unstable();
    strings.dedup();
    if strings.len() > MAX_STRINGS {
        return None;
    }
    Some(strings)
}

fn letters_of(class: &ClassUnicode) -> Option<Vec<String>> {
    let mut letters = Vec::new();
    for range in class.iter() {
        for letter in range.start()..=range.end() {
            if letters.len() == MAX_CLASS_CHARS {
                return None;
            }
            letters.push(fold(letter).to_string());
        }
    }
    Some(letters)
}

fn product(starts: &[String], ends: &[String]) -> Option<Vec<String>> {
    if starts.len() * ends.len() > MAX_STRINGS {
        return None;
    }
    let mut joined = Vec::new();
    for start in starts {
        for end in ends {
            joined.push([start.as_str(), end].concat());
        }
    }
    Some(joined)
}

fn only_empty() -> Vec<String> {
    vec![String::new()]
}

fn folded(text: &str) -> String {
    text.chars().map(fold).collect()
}
