//! Finds comments, strings and keywords. The grammars load on first use, so a search never pays for them.

use std::ops::Range;
use std::sync::LazyLock;

use syntect::parsing::{ParseState, Scope, ScopeStack, SyntaxReference, SyntaxSet};

static GRAMMARS: LazyLock<SyntaxSet> = LazyLock::new(two_face::syntax::extra_no_newlines);

/// A kind of source text that has its own colour.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "the names say it")]
pub enum Token {
    Comment,
    String,
    Constant,
    Keyword,
    Type,
    Function,
}

impl Token {
    /// The name in lower case.
    pub fn name(self) -> &'static str {
        [
            "comment", "string", "constant", "keyword", "type", "function",
        ][self as usize]
    }
}

/// TextMate's scope names. The innermost scope that begins like one of these decides.
static SCOPES: LazyLock<Vec<(Scope, Option<Token>)>> = LazyLock::new(|| {
    let names = [
        ("comment", Some(Token::Comment)),
        ("string", Some(Token::String)),
        ("constant", Some(Token::Constant)),
        ("keyword.operator", None),
        ("keyword", Some(Token::Keyword)),
        ("storage.type", Some(Token::Type)),
        ("storage", Some(Token::Keyword)),
        ("support.type", Some(Token::Type)),
        ("entity.name", Some(Token::Function)),
        ("variable.function", Some(Token::Function)),
        ("support.function", Some(Token::Function)),
    ];
    names
        .into_iter()
        .filter_map(|(name, token)| Some((Scope::new(name).ok()?, token)))
        .collect()
});

/// Grammars backtrack, so their time on a long line has no useful bound.
const MAX_LINE_BYTES: usize = 400;

pub fn grammar(path: &str) -> Option<&'static SyntaxReference> {
    let name = path.rsplit('/').next()?;
    let extension = name
        .rsplit('.')
        .next()
        .filter(|extension| *extension != "txt")
        .map(|extension| if extension == "h" { "cpp" } else { extension });
    GRAMMARS
        .find_syntax_by_extension(name)
        .or_else(|| GRAMMARS.find_syntax_by_extension(extension?))
}

/// Reads one side of one hunk, line by line.
pub struct Reader {
    state: ParseState,
    scopes: ScopeStack,
    is_first: bool,
}

impl Reader {
    pub fn new(grammar: &SyntaxReference) -> Reader {
        Reader {
            state: ParseState::new(grammar),
            scopes: ScopeStack::new(),
            is_first: true,
        }
    }

    pub fn tokens(&mut self, line: &str) -> Vec<(Range<usize>, Token)> {
        // A hunk often begins inside a block comment, whose opening the grammar never saw.
        if std::mem::take(&mut self.is_first)
            && (line.trim_start().starts_with("* ") || matches!(line.trim(), "*" | "*/"))
            && line.starts_with([' ', '\t'])
        {
            self.tokens("/*");
        }
        let steps = (line.len() <= MAX_LINE_BYTES)
            .then(|| self.state.parse_line(line, &GRAMMARS).ok())
            .flatten();
        let mut tokens = Vec::new();
        let mut start = 0;
        for (end, step) in steps
            .iter()
            .flatten()
            .map(|(at, step)| (*at, Some(step)))
            .chain([(line.len(), None)])
        {
            let end = line.floor_char_boundary(end);
            if start < end {
                tokens.extend(self.current().map(|token| (start..end, token)));
                start = end;
            }
            step.map(|step| self.scopes.apply(step));
        }
        tokens
    }

    fn current(&self) -> Option<Token> {
        let known = |scope: &Scope| {
            SCOPES
                .iter()
                .find(|(prefix, _)| prefix.is_prefix_of(*scope))
        };
        self.scopes.as_slice().iter().rev().find_map(known)?.1
    }
}
