//! Globs on paths. As in .gitignore, `*` stays within a folder and `**` does not, a glob may begin
//! at any folder unless it begins with `/`, and a folder takes in everything below it.

use globset::{GlobBuilder, GlobSet};

use crate::node::Term;
use crate::terms::bad_value::BadValue;
use crate::terms::pattern::LetterCase;

pub(super) fn term(source: &str) -> Result<Term, BadValue> {
    let from_root = match source.strip_prefix('/') {
        Some(anchored) => anchored.to_string(),
        None => format!("**/{source}"),
    };
    let with_contents = from_root.trim_end_matches('/').to_string() + "{,/**}";
    let glob = GlobBuilder::new(&with_contents)
        .literal_separator(true)
        .empty_alternates(true)
        .case_insensitive(LetterCase::smart(source) == LetterCase::Ignored)
        .build()
        .map_err(|error| BadValue::new(format!("bad glob: {}", error.kind())))?;
    // compile_matcher panics on a glob that is too large, while a set reports it.
    if GlobSet::builder().add(glob.clone()).build().is_err() {
        return Err(BadValue::new("this glob is too large"));
    }
    Ok(Term::Glob(
        glob.compile_matcher(),
        longest_plain_run(source).into(),
    ))
}

/// Text that every matching path has, for a plan to narrow by.
fn longest_plain_run(source: &str) -> &str {
    let before_classes = source.split(['[', '{', '\\']).next().unwrap_or_default();
    before_classes
        .split(['*', '?'])
        .map(|run| run.trim_matches('/'))
        .max_by_key(|run| run.len())
        .unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn globs_read_as_in_gitignore() {
        for (source, path, want) in [
            ("*.c", "src/lens/turn.c", true),
            ("*.c", "src/turn.cc", false),
            ("src/*.c", "lamp/src/turn.c", true),
            ("src/*.c", "src/lens/turn.c", false),
            ("src/**/*.c", "src/lens/turn.c", true),
            ("/src/*.c", "lamp/src/turn.c", false),
            ("/src/*.c", "src/turn.c", true),
            ("le?s/", "src/lens/turn.c", true),
            ("ens*", "src/lens/turn.c", false),
            ("*.{c,h}", "turn.h", true),
            ("make*", "Makefile", true),
            ("*.S", "boot.s", false),
        ] {
            let Ok(Term::Glob(glob, _)) = term(source) else {
                panic!("{source} is no glob");
            };
            assert_eq!(glob.is_match(path), want, "{source} on {path}");
        }
    }

    #[test]
    fn the_plain_run_has_nothing_that_a_path_may_lack() {
        for (source, want) in [
            ("src/*/lantern.c", "lantern.c"),
            ("**/lens/**", "lens"),
            ("a*{lantern,horn}", "a"),
            ("*[abcdef]", ""),
        ] {
            assert_eq!(longest_plain_run(source), want, "{source}");
        }
    }
}
