//! A literal or a regular expression, compiled to be tried on one line at a time.

use std::convert::Infallible;
use std::ops::Range;
use std::sync::OnceLock;

use hunkmail_deadline::Deadline;
use regex::{Regex, RegexBuilder};
use regex_syntax::ast::{self, Ast, ClassSetItem};
use regex_syntax::hir::Hir;

use crate::terms::bad_value::BadValue;
use crate::terms::text::normal_forms;

/// Keeps compiling to a fraction of a second.
const MAX_REGEX_BYTES: usize = 2 << 20;
/// Keeps the walks over a pattern's structure within the stack.
const MAX_REGEX_DEPTH: u32 = 32;
/// One pass of a regex cannot be stopped, so under a deadline a longer text goes line by line.
const MAX_BYTES_AT_ONCE: usize = 16 << 10;

/// What a text term looks for.
#[derive(Debug)]
pub struct Pattern {
    regex: Regex,
    hir: Hir,
    literal: Option<String>,
    deadline: OnceLock<Deadline>,
}

/// Whether `a` and `A` are the same letter.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum LetterCase {
    Ignored,
    Exact,
}

impl LetterCase {
    /// Smart case: whoever types an upper-case letter means it.
    pub fn smart(text: &str) -> LetterCase {
        if text.contains(char::is_uppercase) {
            LetterCase::Exact
        } else {
            LetterCase::Ignored
        }
    }
}

impl Pattern {
    pub(crate) fn literal(text: &str, case: LetterCase) -> Result<Pattern, BadValue> {
        let forms: Vec<_> = normal_forms(text)
            .iter()
            .map(|form| regex::escape(form))
            .collect();
        let Ok(pattern) = Pattern::compile(&forms.join("|"), case) else {
            return Err(BadValue::new("this text is too long"));
        };
        Ok(Pattern {
            literal: Some(text.into()),
            ..pattern
        })
    }

    /// This whole path, and every path below it.
    pub(crate) fn folder(path: &str) -> Result<Pattern, BadValue> {
        let path = regex::escape(path.trim_end_matches('/'));
        Pattern::compile(&format!("^{path}(?:/|$)"), LetterCase::Exact)
            .map_err(|_| BadValue::new("this path is too long"))
    }

    pub(crate) fn whole_line(text: &str, case: LetterCase) -> Result<Pattern, BadValue> {
        Pattern::compile(&format!("^{}$", regex::escape(text)), case)
    }

    /// A regex always has smart case.
    pub(crate) fn regex(source: &str) -> Result<Pattern, BadValue> {
        Pattern::compile(source, LetterCase::smart(&literal_characters(source)))
    }

    pub(crate) fn compile(source: &str, case: LetterCase) -> Result<Pattern, BadValue> {
        let hir = regex_syntax::ParserBuilder::new()
            .case_insensitive(case == LetterCase::Ignored)
            .nest_limit(MAX_REGEX_DEPTH)
            .build()
            .parse(source)
            .map_err(|error| bad_regex(&error))?;
        let regex = RegexBuilder::new(source)
            .case_insensitive(case == LetterCase::Ignored)
            .size_limit(MAX_REGEX_BYTES)
            .build()
            .map_err(|_| BadValue::new("this regex is too large; use smaller repeat counts"))?;
        Ok(Pattern {
            regex,
            hir,
            literal: None,
            deadline: OnceLock::new(),
        })
    }

    /// The pattern's structure, from which a planner can draw what any match must contain.
    pub fn hir(&self) -> &Hir {
        &self.hir
    }

    /// The text, if the pattern is a literal.
    pub fn as_literal(&self) -> Option<&str> {
        self.literal.as_deref()
    }

    pub(crate) fn give_up_at(&self, deadline: &Deadline) {
        self.deadline.get_or_init(|| deadline.clone());
    }

    fn is_in_time(&self) -> bool {
        !self.deadline.get().is_some_and(Deadline::has_passed)
    }

    pub(crate) fn is_match(&self, line: &str) -> bool {
        self.is_in_time() && self.regex.is_match(line)
    }

    /// False only if no line of `lines` matches. One pass over a whole hunk beats one call a line.
    pub(crate) fn may_be_in(&self, lines: &str) -> bool {
        // `^`, `$` and `\b` look at a line's surroundings, which are different inside a hunk.
        let looks_around = !self.hir.properties().look_set().is_empty();
        let may_overrun = self.deadline.get().is_some()
            && self.literal.is_none()
            && lines.len() > MAX_BYTES_AT_ONCE;
        self.is_in_time() && (looks_around || may_overrun || self.regex.is_match(lines))
    }

    pub(crate) fn find_at(&self, text: &str, start: usize) -> Option<Range<usize>> {
        if !self.is_in_time() {
            return None;
        }
        Some(self.regex.find_at(text, start)?.range())
    }

    pub(crate) fn find_all(&self, line: &str) -> impl Iterator<Item = Range<usize>> {
        let mut matches = self.regex.find_iter(line);
        std::iter::from_fn(move || {
            if !self.is_in_time() {
                return None;
            }
            Some(matches.next()?.range())
        })
    }
}

fn bad_regex(error: &regex_syntax::Error) -> BadValue {
    let (cause, span) = match error {
        regex_syntax::Error::Parse(error) => (error.kind().to_string(), error.span()),
        regex_syntax::Error::Translate(error) => (error.kind().to_string(), error.span()),
        other => return BadValue::new(format!("bad regex: {other}")),
    };
    BadValue {
        message: format!("bad regex: {cause}"),
        span_in_regex: Some(span.start.offset..span.end.offset),
    }
}

/// The characters that a regex looks for by name. The letters of `\S` and `\p{Lu}` are syntax.
fn literal_characters(source: &str) -> String {
    let Ok(parsed) = ast::parse::Parser::new().parse(source) else {
        return String::new();
    };
    let Ok(characters) = ast::visit(&parsed, LiteralCollector::default());
    characters
}

#[derive(Default)]
struct LiteralCollector {
    characters: String,
}

impl ast::Visitor for LiteralCollector {
    type Output = String;
    type Err = Infallible;

    fn finish(self) -> Result<String, Infallible> {
        Ok(self.characters)
    }

    fn visit_pre(&mut self, ast: &Ast) -> Result<(), Infallible> {
        if let Ast::Literal(literal) = ast {
            self.characters.push(literal.c);
        }
        Ok(())
    }

    fn visit_class_set_item_pre(&mut self, item: &ClassSetItem) -> Result<(), Infallible> {
        match item {
            ClassSetItem::Literal(literal) => self.characters.push(literal.c),
            ClassSetItem::Range(range) => self.characters.push(range.start.c),
            _ => {}
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_capital_that_is_looked_for_makes_a_regex_exact() {
        for (source, want) in [
            ("lamp", LetterCase::Ignored),
            (r"\S+\p{Lu}(?P<Name>x)", LetterCase::Ignored),
            ("[a-z]", LetterCase::Ignored),
            ("Lamp", LetterCase::Exact),
            ("[A-Z]", LetterCase::Exact),
            ("[xÉ]", LetterCase::Exact),
        ] {
            assert_eq!(
                LetterCase::smart(&literal_characters(source)),
                want,
                "{source}"
            );
        }
    }
}
