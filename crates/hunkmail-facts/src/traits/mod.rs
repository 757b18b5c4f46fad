//! The traits that `is:` takes. Each says no wherever the mail does not show enough to be sure.

mod comments;
mod language;
mod notice;

use hunkmail_parse::{File, Kind, Line, Record, Warning};

use crate::trailers::namesakes_in;
use crate::{mentions, roles};
use comments::{new_lines, old_lines};
pub use notice::{NoticeState, notice_state};

/// Something that a record is or is not.
pub struct Trait {
    /// What follows `is:`.
    pub name: &'static str,
    /// Whether a record has it.
    pub holds: fn(&Record) -> bool,
}

const fn row(name: &'static str, holds: fn(&Record) -> bool) -> Trait {
    Trait { name, holds }
}

/// Every trait, in the order of the help. An archive stores them, so a change here needs a new
/// derivation version.
pub const TRAITS: &[Trait] = &[
    row("comment-only", is_comment_only),
    row("whitespace-only", is_whitespace_only),
    row("incomplete", is_incomplete),
    row("reconstructed", is_reconstructed),
    row("fix", mentions::is_fix),
    row("revert", mentions::is_revert),
    row("unread", notice::is_unread),
    row("lossy", notice::has_lost_lines),
    row("reply", roles::is_reply),
    row("cover", roles::is_cover),
    row("backport", roles::is_backport),
    row("namesake-review", |record| namesakes_in(record).is_some()),
];

fn is_comment_only(record: &Record) -> bool {
    shows_its_change(record) && record.files.iter().all(comments::changes_only_comments)
}

fn is_whitespace_only(record: &Record) -> bool {
    shows_its_change(record) && record.files.iter().all(changes_only_whitespace)
}

fn is_incomplete(record: &Record) -> bool {
    record.files.iter().any(|file| file.incomplete) || record.warnings.contains(&Warning::Truncated)
}

fn is_reconstructed(record: &Record) -> bool {
    record.files.iter().any(|file| file.reconstructed)
}

/// Whether the record is a change that can be judged by its hunks.
fn shows_its_change(record: &Record) -> bool {
    let has_lost_lines = record.warnings.contains(&Warning::Truncated)
        || record.warnings.contains(&Warning::StrayDiffLines);
    record.kind != Kind::Mail
        && !has_lost_lines
        && !record.files.is_empty()
        && record.files.iter().all(is_plain_edit)
}

fn is_plain_edit(file: &File) -> bool {
    !file.hunks.is_empty() && !file.reconstructed && !file.combined && file.old_path.is_none()
}

/// Each hunk reads the same before and after, once white space is gone.
fn changes_only_whitespace(file: &File) -> bool {
    if file.incomplete {
        return false;
    }
    file.hunks
        .iter()
        .all(|hunk| solid_bytes(old_lines(hunk)).eq(solid_bytes(new_lines(hunk))))
}

fn solid_bytes<'a>(lines: impl Iterator<Item = Line<'a>>) -> impl Iterator<Item = u8> {
    lines
        .flat_map(|line| line.text.bytes())
        .filter(|byte| !byte.is_ascii_whitespace())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::samples::{commit, file};

    #[test]
    fn white_space_may_move_but_nothing_else() {
        for (hunk, want) in [
            ("-a=b;\n+a = b;", true),
            ("-f(a,\n-  b);\n+f(a, b);", true),
            ("-end\n\\ No newline at end of file\n+end", true),
            ("-a = b;\n+a = c;", false),
            ("-a;\n b;\n+a;", false),
        ] {
            let record = commit("", vec![file("lamp.c", &[hunk])]);
            assert_eq!(is_whitespace_only(&record), want, "{hunk}");
        }
    }

    #[test]
    fn a_doubt_about_the_diff_takes_the_verdict_away() {
        type Spoil = fn(&mut Record);
        let cases: [(Spoil, &str); 9] = [
            (|_| {}, "comment-only whitespace-only"),
            (|record| record.kind = Kind::Mail, ""),
            (|record| record.files.clear(), ""),
            (|record| record.files.push(file("lens.c", &[])), ""),
            (|record| record.files[0].old_path = Some("old.c".into()), ""),
            (
                |record| record.files[0].reconstructed = true,
                "reconstructed",
            ),
            (
                |record| record.files[0].incomplete = true,
                "comment-only incomplete lossy",
            ),
            (
                |record| record.warnings.push(Warning::Truncated),
                "incomplete lossy",
            ),
            (
                |record| record.warnings.push(Warning::StrayDiffLines),
                "lossy",
            ),
        ];
        for (number, (spoil, want)) in cases.into_iter().enumerate() {
            let mut record = commit("", vec![file("lamp.c", &["-//lit\n+// lit"])]);
            spoil(&mut record);
            let held = TRAITS.iter().filter(|known| (known.holds)(&record));
            let names: Vec<&str> = held.map(|known| known.name).collect();
            assert_eq!(names.join(" "), want, "case {number}");
        }
    }
}
