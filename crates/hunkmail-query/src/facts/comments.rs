//! Whether a change touches only comments, judged from the hunks alone.

use hunkmail_parse::{File, Hunk, Line};

use super::language::{self, Language};

pub fn changes_only_comments(file: &File) -> bool {
    language::of(&file.path).is_some_and(|language| {
        file.hunks
            .iter()
            .all(|hunk| is_comment_hunk(hunk, language))
    })
}

fn is_comment_hunk(hunk: &Hunk, language: &Language) -> bool {
    let side = |other| {
        hunk.lines()
            .filter(|line| line.marker != other && line.marker != '\\')
            .collect::<Vec<_>>()
    };
    let read = || {
        let (new, old) = (side('-'), side('+'));
        // A hunk may be cut short, as long as both sides lack the same: then only context is likely gone.
        let is_balanced =
            hunk.old_lines as usize + new.len() == hunk.new_lines as usize + old.len();
        let after = code_in_context(&new, hunk.new_start, language)?;
        // Adding `/*` and `*/` around a line changes that line, though the diff does not mark it.
        Some(is_balanced && after == code_in_context(&old, hunk.old_start, language)?)
    };
    read().unwrap_or(false)
}

/// Which unchanged lines have code, then whether a comment stays open. `None` if a changed line has code.
fn code_in_context(lines: &[Line], start: u32, language: &Language) -> Option<Vec<bool>> {
    let mut in_block = start > 1 && begins_inside_block(lines, language);
    let mut may_be_in_string = false;
    let mut context = Vec::new();
    for line in lines {
        let has_code = has_code(line.text, language, &mut in_block);
        if line.marker == ' ' {
            context.push(has_code);
            may_be_in_string ^= has_code
                && language
                    .long_strings
                    .iter()
                    .any(|opener| line.text.matches(opener).count() % 2 == 1);
        } else if has_code || may_be_in_string {
            return None;
        }
    }
    context.push(in_block);
    Some(context)
}

/// A hunk begins inside a comment if one closes before any opens, or if every line has a comment's star.
fn begins_inside_block(lines: &[Line], language: &Language) -> bool {
    let Some((open, close)) = language.block else {
        return false;
    };
    match lines
        .iter()
        .map(|line| line.text)
        .find(|text| text.contains(open) || text.contains(close))
    {
        Some(text) => {
            let before_close = text
                .split_once(close)
                .filter(|(_, after)| after.trim().is_empty())
                .map(|(before, _)| before);
            before_close.is_some_and(|before| {
                !before.contains(open)
                    && !language
                        .line
                        .iter()
                        .any(|opener| before.trim_start().starts_with(opener))
            })
        }
        None => {
            let is_starred = |line: &Line| {
                line.text
                    .trim_start()
                    .strip_prefix('*')
                    .is_some_and(|rest| rest.is_empty() || rest.starts_with([' ', '\t']))
            };
            open == "/*" && lines.len() >= 4 && lines.iter().all(is_starred)
        }
    }
}

fn has_code(line: &str, language: &Language, in_block: &mut bool) -> bool {
    let mut rest = line.trim_start();
    if !*in_block
        && language
            .directives
            .iter()
            .any(|directive| rest.starts_with(directive))
    {
        return true;
    }
    if line.starts_with(language.first_column) {
        return false;
    }
    let mut found = false;
    while let Some(c) = rest.chars().next() {
        match language.block {
            Some((_, close)) if *in_block => {
                let Some((_, after)) = rest.split_once(close) else {
                    break;
                };
                (*in_block, rest) = (false, after);
            }
            Some((open, _)) if rest.starts_with(open) => {
                (*in_block, rest) = (true, &rest[open.len()..])
            }
            _ if language
                .line
                .iter()
                .any(|opener| rest.starts_with(opener) || rest == opener.trim_end()) =>
            {
                break;
            }
            _ => {
                found |= !c.is_whitespace();
                rest = if c == '"' {
                    after_string(&rest[1..])
                } else {
                    rest.strip_prefix("'\"'").unwrap_or(&rest[c.len_utf8()..])
                };
            }
        }
    }
    found
}

fn after_string(text: &str) -> &str {
    let mut escaped = false;
    let end = text.find(|c| {
        let closes = c == '"' && !escaped;
        escaped = c == '\\' && !escaped;
        closes
    });
    end.map_or("", |end| &text[end + 1..])
}
