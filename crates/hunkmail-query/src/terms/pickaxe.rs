//! `introduced:` and `dropped:`: whether a change alters how often a file has a pattern.
//!
//! This counts as `git log -S` does, except that a line that was only moved or re-indented never
//! counts, even where the pattern takes in its indent.

use std::collections::HashMap;

use hunkmail_parse::File;

use crate::terms::masked::MailedLine;
use crate::terms::pattern::Pattern;
use crate::terms::text::TextField;

/// How much more of one line the wanted side has than the other.
#[derive(Default)]
struct Balance {
    copies: i64,
    occurrences: i64,
}

/// Whether the pattern occurs more often in the file's lines on this side than on the other.
pub(crate) fn occurs_more_often(file: &File, side: TextField, pattern: &Pattern) -> bool {
    // A hunk without the pattern matters only if it can hold a match with another indent.
    let ignores_indent = pattern.as_literal().is_some_and(|text| text.trim() == text);
    let mut balances: HashMap<&str, Balance> = HashMap::new();
    for hunk in &file.hunks {
        if ignores_indent && file.at_mask.is_none() && !pattern.may_be_in(&hunk.text) {
            continue;
        }
        for line in hunk.lines() {
            if !matches!(line.marker, '+' | '-') {
                continue;
            }
            let sign = if side.markers().contains(&line.marker) {
                1
            } else {
                -1
            };
            let balance = balances.entry(line.text.trim()).or_default();
            balance.copies += sign;
            let found = MailedLine::in_hunk(file, line).most(|text| pattern.find_all(text).count());
            balance.occurrences += sign * found as i64;
        }
    }
    let surplus: i64 = balances
        .values()
        .filter(|balance| balance.copies != 0)
        .map(|balance| balance.occurrences)
        .sum();
    surplus > 0
}

#[cfg(test)]
mod tests {
    use crate::samples::{commit, file, matches};

    #[test]
    fn occurrences_are_counted_in_each_file() {
        let cases: &[(&str, &[&str], bool)] = &[
            ("introduced:lit", &["+lit();"], true),
            ("introduced:lit", &["-lit();"], false),
            ("dropped:lit", &["-lit();"], true),
            ("introduced:lit", &["-lit(1);\n+lit(2);"], false),
            ("introduced:lit", &["-lit(1);\n+lit(lit(2));"], true),
            ("introduced:lit", &["-lit();", "+\tlit();"], false),
            ("introduced:lit", &[" lit();\n+dark();"], false),
            ("introduced:lit", &[" lit();\n+lit(2);"], true),
            (r#"introduced:"  lit""#, &["+  lit();"], true),
            (r#"introduced:"  lit""#, &["-lit();", "+  lit();"], false),
            (r"introduced:/\tlit/", &["-lit();", "+\tlit();"], false),
        ];
        for (query, hunks, want) in cases {
            let record = commit("", vec![file("lamp.c", hunks)]);
            assert_eq!(matches(query, &record), *want, "{query} in {hunks:?}");
        }
    }

    #[test]
    fn a_line_that_moves_between_files_is_both_dropped_and_introduced() {
        let files = vec![file("lamp.c", &["-lit();"]), file("lens.c", &["+lit();"])];
        assert!(matches("introduced:lit dropped:lit", &commit("", files)));
    }
}
