//! How each language writes comments, and which language a file is in.

pub struct Language {
    /// Openers of a comment that runs to the end of the line.
    pub line: &'static [&'static str],
    /// The comment that may span lines.
    pub block: Option<BlockComment>,
    /// Openers of text that spans lines, inside which nothing is a comment.
    pub long_strings: &'static [&'static str],
    /// What looks like a comment, but speaks to a tool.
    pub directives: &'static [&'static str],
    /// Fixed-form Fortran: these in the first column make the line a comment.
    pub first_column: &'static [char],
}

#[derive(Clone, Copy)]
pub struct BlockComment {
    pub open: &'static str,
    pub close: &'static str,
}

const NONE: Language = Language {
    line: &[],
    block: None,
    long_strings: &[],
    directives: &[],
    first_column: &[],
};

const C: Language = Language {
    line: &["//"],
    block: Some(BlockComment {
        open: "/*",
        close: "*/",
    }),
    long_strings: &["R\"", "r#\"", "\"\"\""],
    ..NONE
};

const GO: Language = Language {
    long_strings: &["`"],
    directives: &["//go:", "// +build", "//export "],
    ..C
};

const JAVASCRIPT: Language = Language {
    long_strings: &["`"],
    ..C
};

const HASH: Language = Language {
    line: &["#"],
    directives: &["#!"],
    ..NONE
};

const PYTHON: Language = Language {
    long_strings: &["\"\"\"", "'''"],
    ..HASH
};

const SCRIPT: Language = Language {
    long_strings: &["<<"],
    directives: &["#!", "#include", "#define", "#if", "#endif"],
    ..HASH
};

const MAKE: Language = Language {
    long_strings: &["define "],
    ..SCRIPT
};

const CMAKE: Language = Language {
    long_strings: &["[[", "[=["],
    ..HASH
};

const LISP: Language = Language {
    line: &[";"],
    block: Some(BlockComment {
        open: "#|",
        close: "|#",
    }),
    ..NONE
};

const SQL: Language = Language {
    line: &["--"],
    block: Some(BlockComment {
        open: "/*",
        close: "*/",
    }),
    ..NONE
};

const FORTRAN: Language = Language {
    line: &["!"],
    directives: &["!$", "!DIR$", "C$", "c$"],
    ..NONE
};

const FIXED_FORTRAN: Language = Language {
    first_column: &['C', 'c', '*'],
    ..FORTRAN
};

/// In a test, these comments are the test.
const LLVM_IR: Language = Language {
    line: &[";"],
    directives: &["; RUN:", "; CHECK", "; REQUIRES:", "; XFAIL:"],
    ..NONE
};

const ASSEMBLY: Language = Language {
    line: &["//", "# ", "#\t", "##", ";", "@ "],
    directives: &[
        "# define",
        "# include",
        "# if",
        "# else",
        "# elif",
        "# endif",
        "# undef",
        "# error",
    ],
    long_strings: &[],
    ..C
};

const XML: Language = Language {
    block: Some(BlockComment {
        open: "<!--",
        close: "-->",
    }),
    long_strings: &["<![CDATA["],
    ..NONE
};

/// The language of the file at this path. The first line that fits decides.
pub fn of(path: &str) -> Option<&'static Language> {
    let name = path.rsplit('/').next()?;
    let (stem, extension) = name.rsplit_once('.').unwrap_or((name, ""));
    let language = match (stem, extension.to_ascii_lowercase().as_str()) {
        (_, "c" | "h" | "cc" | "cpp" | "cxx" | "hh" | "hpp" | "hxx" | "mm" | "cu") => &C,
        (_, "cs" | "rs" | "java" | "kt" | "scala" | "swift") => &C,
        (_, "td" | "dts" | "dtsi" | "proto") => &C,
        (_, "go") => &GO,
        (_, "js" | "mjs" | "jsx" | "ts" | "tsx") => &JAVASCRIPT,
        (_, "py" | "pyi") | ("SConstruct" | "SConscript", "") => &PYTHON,
        (_, "sh" | "bash" | "zsh" | "pl" | "pm" | "rb" | "awk") => &SCRIPT,
        (_, "cmake") | ("CMakeLists", "txt") => &CMAKE,
        (_, "mk" | "mak") | ("Makefile" | "GNUmakefile" | "makefile" | "Kbuild", _) => &MAKE,
        ("Kconfig", _) | (_, "toml") => &HASH,
        (_, "el" | "lisp" | "lsp" | "scm" | "clj") => &LISP,
        (_, "sql") => &SQL,
        (_, "f90" | "f95" | "f03" | "f08") => &FORTRAN,
        (_, "f" | "for" | "f77") => &FIXED_FORTRAN,
        (_, "ll") => &LLVM_IR,
        (_, "s" | "asm") => &ASSEMBLY,
        (_, "xml" | "xsl" | "xsd" | "html" | "svg") => &XML,
        _ => return None,
    };
    Some(language)
}
