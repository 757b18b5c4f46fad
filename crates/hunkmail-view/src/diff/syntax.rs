//! Finds comments, strings and keywords.
//!
//! The grammars load on first use, so a search never pays for them.

use std::ops::Range;
use std::sync::LazyLock;

use syntect::parsing::{ParseState, Scope, ScopeStack, SyntaxReference, SyntaxSet};

static GRAMMARS: LazyLock<SyntaxSet> = LazyLock::new(two_face::syntax::extra_no_newlines);

/// A kind of source text that has its own colour.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "the names say it")]
pub enum SyntaxToken {
    Comment,
    String,
    Constant,
    Keyword,
    Type,
    Function,
}

impl SyntaxToken {
    /// The name in lower case.
    pub fn name(self) -> &'static str {
        match self {
            SyntaxToken::Comment => "comment",
            SyntaxToken::String => "string",
            SyntaxToken::Constant => "constant",
            SyntaxToken::Keyword => "keyword",
            SyntaxToken::Type => "type",
            SyntaxToken::Function => "function",
        }
    }
}

/// The bytes of a line that are one token.
pub(crate) struct TokenRange {
    pub range: Range<usize>,
    pub token: SyntaxToken,
}

/// What the TextMate scopes that begin like `prefix` are shown as.
struct Rule {
    prefix: Scope,
    token: Option<SyntaxToken>,
}

/// The first rule that fits a scope decides.
static RULES: LazyLock<Vec<Rule>> = LazyLock::new(|| {
    vec![
        rule("comment", Some(SyntaxToken::Comment)),
        rule("string", Some(SyntaxToken::String)),
        rule("constant", Some(SyntaxToken::Constant)),
        rule("keyword.operator", None),
        rule("keyword", Some(SyntaxToken::Keyword)),
        rule("storage.type", Some(SyntaxToken::Type)),
        rule("storage", Some(SyntaxToken::Keyword)),
        rule("support.type", Some(SyntaxToken::Type)),
        rule("entity.name", Some(SyntaxToken::Function)),
        rule("variable.function", Some(SyntaxToken::Function)),
        rule("support.function", Some(SyntaxToken::Function)),
    ]
});

fn rule(prefix: &str, token: Option<SyntaxToken>) -> Rule {
    Rule {
        prefix: Scope::new(prefix).expect("a valid scope name"),
        token,
    }
}

/// Grammars backtrack, so their time on a long line has no useful bound.
const MAX_LINE_BYTES: usize = 400;

/// The grammar for a file's whole name, such as `CMakeLists.txt`, or else for its extension.
pub(crate) fn grammar(path: &str) -> Option<&'static SyntaxReference> {
    let name = path.rsplit('/').next()?;
    if let Some(grammar) = GRAMMARS.find_syntax_by_extension(name) {
        return Some(grammar);
    }
    match name.rsplit('.').next()? {
        "txt" => None,
        // Several languages claim `.h`, and C++'s grammar reads C too.
        "h" => GRAMMARS.find_syntax_by_extension("cpp"),
        extension => GRAMMARS.find_syntax_by_extension(extension),
    }
}

/// Does beforehand what the first use of the commonest grammars would, which takes a while.
pub fn load_grammars() {
    for grammar in ["a.c", "a.h"].into_iter().filter_map(grammar) {
        let mut highlighter = Highlighter::new(grammar);
        for line in [
            "#include <a.h>",
            "struct a { int b[1]; };",
            "static int f(char *s) { if (g(s->a, \"%d\")) return 1; /* a */ }",
        ] {
            highlighter.read(line);
        }
    }
}

/// Reads one side of one hunk, line by line.
pub(crate) struct Highlighter {
    state: ParseState,
    scopes: ScopeStack,
    is_at_start: bool,
}

impl Highlighter {
    pub fn new(grammar: &SyntaxReference) -> Highlighter {
        Highlighter {
            state: ParseState::new(grammar),
            scopes: ScopeStack::new(),
            is_at_start: true,
        }
    }

    /// The tokens of the next line.
    pub fn read(&mut self, line: &str) -> Vec<TokenRange> {
        // A hunk often begins inside a block comment, whose opening the grammar never saw.
        if self.is_at_start && continues_block_comment(line) {
            self.tokens("/*");
        }
        self.is_at_start = false;
        self.tokens(line)
    }

    /// A line that is too long, or that the grammar fails on, keeps the look of the one before.
    fn tokens(&mut self, line: &str) -> Vec<TokenRange> {
        let steps = if line.len() <= MAX_LINE_BYTES {
            self.state.parse_line(line, &GRAMMARS).unwrap_or_default()
        } else {
            Vec::new()
        };
        let mut tokens = Vec::new();
        let mut start = 0;
        for (offset, step) in steps {
            let end = line.floor_char_boundary(offset).max(start);
            tokens.extend(self.token_range(start..end));
            start = end;
            // A step that fails costs only colours.
            let _ = self.scopes.apply(&step);
        }
        tokens.extend(self.token_range(start..line.len()));
        tokens
    }

    /// The range with the token of the innermost open scope that has a rule.
    fn token_range(&self, range: Range<usize>) -> Option<TokenRange> {
        if range.is_empty() {
            return None;
        }
        for &scope in self.scopes.as_slice().iter().rev() {
            if let Some(rule) = RULES.iter().find(|rule| rule.prefix.is_prefix_of(scope)) {
                return Some(TokenRange {
                    range,
                    token: rule.token?,
                });
            }
        }
        None
    }
}

/// An indented ` * words`, ` *` or ` */`.
fn continues_block_comment(line: &str) -> bool {
    let is_starred = line.trim_start().starts_with("* ") || matches!(line.trim(), "*" | "*/");
    is_starred && line.starts_with([' ', '\t'])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_hunk_may_begin_inside_a_comment() {
        let mut highlighter = Highlighter::new(grammar("src/lamp.h").unwrap());
        for (line, want) in [
            (" * return slowly", SyntaxToken::Comment),
            (" */", SyntaxToken::Comment),
            ("return", SyntaxToken::Keyword),
        ] {
            let mut tokens: Vec<SyntaxToken> = highlighter
                .read(line)
                .iter()
                .map(|part| part.token)
                .collect();
            tokens.dedup();
            assert_eq!(tokens, [want], "{line}");
        }
    }
}
