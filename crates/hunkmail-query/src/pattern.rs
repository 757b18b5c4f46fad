//! A literal or a regular expression, compiled to be tried on one line at a time.

use std::ops::Range;

use regex::{Regex, RegexBuilder};
use regex_syntax::hir::Hir;

/// Keeps compiling to a fraction of a second.
const MAX_REGEX_BYTES: usize = 2 << 20;

/// What a text term looks for.
#[derive(Debug)]
pub struct Pattern {
    regex: Regex,
    hir: Hir,
    literal: Option<String>,
}

/// Why a pattern was refused, and where in it.
pub(crate) type Refusal = (String, Option<Range<usize>>);

impl Pattern {
    pub(crate) fn literal(text: &str, ignore_case: bool) -> Result<Pattern, Refusal> {
        let pattern = Pattern::compile(&regex::escape(text), ignore_case)
            .map_err(|_| ("this text is too long".to_string(), None))?;
        Ok(Pattern {
            literal: Some(text.into()),
            ..pattern
        })
    }

    /// Smart case: it ignores case unless it has an upper-case letter of its own.
    pub(crate) fn regex(source: &str) -> Result<Pattern, Refusal> {
        Pattern::compile(source, !has_upper_case_literal(source))
    }

    pub(crate) fn compile(source: &str, ignore_case: bool) -> Result<Pattern, Refusal> {
        let parsed = regex_syntax::ParserBuilder::new()
            .case_insensitive(ignore_case)
            .nest_limit(32)
            .build()
            .parse(source);
        let hir = parsed.map_err(|error| {
            let (cause, span) = match &error {
                regex_syntax::Error::Parse(error) => (error.kind().to_string(), Some(error.span())),
                regex_syntax::Error::Translate(error) => {
                    (error.kind().to_string(), Some(error.span()))
                }
                other => (other.to_string(), None),
            };
            (
                format!("bad regex: {cause}"),
                span.map(|span| span.start.offset..span.end.offset),
            )
        })?;
        let built = RegexBuilder::new(source)
            .case_insensitive(ignore_case)
            .size_limit(MAX_REGEX_BYTES)
            .build();
        let regex = built.map_err(|_| {
            (
                "this regex is too large; use smaller repeat counts".to_string(),
                None,
            )
        })?;
        Ok(Pattern {
            regex,
            hir,
            literal: None,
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

    pub(crate) fn is_match(&self, line: &str) -> bool {
        self.regex.is_match(line)
    }

    /// False only if no line of `lines` matches. One pass over a whole hunk beats one call a line.
    pub(crate) fn may_be_in(&self, lines: &str) -> bool {
        !self.hir.properties().look_set().is_empty() || self.regex.is_match(lines)
    }

    pub(crate) fn find_at(&self, text: &str, start: usize) -> Option<Range<usize>> {
        self.regex.find_at(text, start).map(|found| found.range())
    }

    pub(crate) fn find_all<'a>(&'a self, line: &'a str) -> impl Iterator<Item = Range<usize>> + 'a {
        self.regex.find_iter(line).map(|found| found.range())
    }
}

/// The letters of `\S`, `\p{Lu}` and `\x4F` are syntax, not text.
fn has_upper_case_literal(source: &str) -> bool {
    use regex_syntax::ast::{self, Ast, ClassSetItem};
    struct Finder;
    impl ast::Visitor for Finder {
        type Output = ();
        /// Stops the walk at the first upper-case letter.
        type Err = ();

        fn finish(self) -> Result<(), ()> {
            Ok(())
        }

        fn visit_pre(&mut self, ast: &Ast) -> Result<(), ()> {
            match ast {
                Ast::Literal(literal) if literal.c.is_uppercase() => Err(()),
                _ => Ok(()),
            }
        }

        fn visit_class_set_item_pre(&mut self, item: &ClassSetItem) -> Result<(), ()> {
            match item {
                ClassSetItem::Literal(literal) if literal.c.is_uppercase() => Err(()),
                ClassSetItem::Range(range) if range.start.c.is_uppercase() => Err(()),
                _ => Ok(()),
            }
        }
    }
    ast::parse::Parser::new()
        .parse(source)
        .is_ok_and(|parsed| ast::visit(&parsed, Finder).is_err())
}
