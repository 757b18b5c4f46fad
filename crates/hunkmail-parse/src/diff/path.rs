//! File names in diff headers, without the prefixes, dates and quoting that tools add.

use hunkmail_sources::unquote_path;

use crate::charset;
use crate::field::date::Date;
use crate::record::{File, Status};

const NO_FILE: &str = "/dev/null";

/// Undoes git's C-style quoting, as in `"t\303\245rn.c"`.
pub fn unquote(name: &str) -> String {
    charset::decode(&unquote_path(name), None).into()
}

/// The name that ends a header's line. A space at its end is the name's own, unless the line beside
/// it, which the mailer ends without one, shows that the lines were padded on the way.
pub fn as_written<'a>(name: &'a str, line_beside: &str) -> &'a str {
    if line_beside.ends_with(char::is_whitespace) {
        name.trim()
    } else {
        name.trim_start()
    }
}

fn without_root(path: &str) -> &str {
    match path.split_once('/') {
        Some((_root, rest)) => rest,
        None => path,
    }
}

/// The new path in git's `a/old b/new`.
pub fn from_git_names(names: &str) -> String {
    let names = &with_own_end(names);
    let (old, new) = match space_between_git_names(names) {
        Some(at) => (unquote(&names[..at]), unquote(&names[at + 1..])),
        None => (String::new(), unquote(names)),
    };
    // `--no-prefix` gives equal names, and `diff.mnemonicPrefix` roots such as `i/` and `w/`.
    let has_root = old != new
        && (old.starts_with("a/")
            || new.starts_with("b/")
            || without_root(&old) == without_root(&new));
    if has_root {
        without_root(&new).into()
    } else {
        new
    }
}

/// A mail program may strip spaces from the line's end, or add some. The old name still shows how
/// many are the name's own: `a/notes  b/notes`.
fn with_own_end(names: &str) -> String {
    let names = names.trim_end();
    if let Some(gap) = names.rfind("  ") {
        let old = names[..gap].trim_end();
        let new = &names[gap + "  ".len()..];
        if without_root(old) == without_root(new) {
            return [names, &names[old.len()..=gap]].concat();
        }
    }
    names.into()
}

/// git does not quote spaces. That is safe: either the two names are equal, and so meet in the
/// middle, or a rename header follows.
fn space_between_git_names(names: &str) -> Option<usize> {
    if names.ends_with('"')
        && let Some(before_quote) = names.rfind(" \"")
    {
        return Some(before_quote);
    }
    let middle = names.len() / 2;
    if let Some((old, rest)) = names.split_at_checked(middle)
        && let Some(new) = rest.strip_prefix(' ')
        && without_root(old) == without_root(new)
    {
        return Some(middle);
    }
    names.rfind(" b/").or(names.rfind(' '))
}

/// The old and the new file, as the `---` and `+++` lines name them.
pub struct DiffNames {
    old: DiffName,
    new: DiffName,
}

impl DiffNames {
    /// Takes the text after each line's mark.
    pub fn parse(old: &str, new: &str) -> DiffNames {
        DiffNames {
            old: DiffName::parse(old),
            new: DiffName::parse(new),
        }
    }

    pub fn file(&self) -> File {
        File::new(self.path(), self.status())
    }

    pub fn path(&self) -> &str {
        let mut path = self.new.path.as_str();
        if path == NO_FILE {
            path = &self.old.path;
        }
        if self.differ_in_root() {
            path = without_root(path);
        }
        path.trim_start_matches("./")
    }

    pub fn status(&self) -> Status {
        match (self.old.exists, self.new.exists) {
            (false, true) => Status::Added,
            (true, false) => Status::Deleted,
            _ => Status::Modified,
        }
    }

    /// Whether the names begin with two trees' folders, as in `linux.orig/x` and `linux/x`.
    pub fn differ_in_root(&self) -> bool {
        match (self.old.path.as_str(), self.new.path.as_str()) {
            (NO_FILE, only) | (only, NO_FILE) => has_git_root(only),
            (old, new) if has_git_root(old) && has_git_root(new) => true,
            (old, new) => {
                old != new
                    && old.contains('/')
                    && new.contains('/')
                    && without_root(old) == without_root(new)
            }
        }
    }
}

fn has_git_root(path: &str) -> bool {
    path.starts_with("a/") || path.starts_with("b/")
}

struct DiffName {
    path: String,
    exists: bool,
}

impl DiffName {
    /// A name, and perhaps a remark after it: a date, a revision, or `(original)`.
    fn parse(text: &str) -> DiffName {
        // `diff -N` dates a missing file at the start of 1970, in the local zone.
        const MISSING: &[&str] = &[
            "1970-01-01 0",
            "1969-12-31 ",
            "Jan  1 00:00:00 1970",
            "(nonexistent)",
            "(revision 0)",
        ];
        let (name, remark) = text.split_at(remark_start(text).unwrap_or(text.len()));
        // Only a tab shows that a space is the end of the name.
        let name = if remark.starts_with('\t') {
            name.trim_start()
        } else {
            name.trim()
        };
        let path = unquote(without_cvs_revision(name));
        let is_missing = path == NO_FILE || MISSING.iter().any(|mark| remark.contains(mark));
        DiffName {
            path,
            exists: !is_missing,
        }
    }
}

/// A tab ends the name, unless a mail program turned it into spaces.
fn remark_start(text: &str) -> Option<usize> {
    const OPENINGS: &[&str] = &[
        " (original)",
        " (added)",
        " (removed)",
        " (revision ",
        " (working copy)",
    ];
    const MAX_SPACES_TRIED: usize = 32;

    if let Some(at) = tab_before_remark(text) {
        return Some(at);
    }
    if !text.contains(' ') {
        return None;
    }
    for opening in OPENINGS {
        if let Some(at) = text.find(opening) {
            return Some(at);
        }
    }
    // In `fog horn.c 2024-06-03 09:00:00`, the date still shows where the name ends.
    for (at, _) in text.match_indices(' ').take(MAX_SPACES_TRIED) {
        if opens_with_date(&text[at + 1..]) {
            return Some(at);
        }
    }
    text.find("  ")
}

/// diff does not quote a tab in a name, so the name ends at the first tab that a remark follows.
fn tab_before_remark(text: &str) -> Option<usize> {
    const MAX_TABS_TRIED: usize = 8;
    let first = text.find('\t')?;
    if !text[first + 1..].contains('\t') {
        return Some(first);
    }
    for (at, _) in text.match_indices('\t').take(MAX_TABS_TRIED) {
        let rest = text[at + 1..].trim_start_matches(' ');
        if rest.starts_with('(') || opens_with_date(rest) {
            return Some(at);
        }
    }
    Some(first)
}

/// `2024-06-03 09:00`, `3 Jun 2024 07:00` or `Mon Jun 3 09:00`. [`Date::parse`] alone would skip
/// words of the name, such as the `2.c` of `fog horn 2.c 2024-06-03 09:00`.
fn opens_with_date(text: &str) -> bool {
    const WEEKDAYS: &[&str] = &["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"];
    const MONTHS: &[&str] = &[
        "Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec",
    ];
    let has_only_digits_and = |word: &str, marks: &str| {
        word.chars()
            .all(|c| c.is_ascii_digit() || marks.contains(c))
    };
    let mut words = text.split_ascii_whitespace();
    let (Some(first), Some(second)) = (words.next(), words.next()) else {
        return false;
    };
    let has_shape = if MONTHS.contains(&second) {
        WEEKDAYS.contains(&first) || has_only_digits_and(first, "")
    } else if WEEKDAYS.contains(&first) {
        words.next().is_some_and(|third| MONTHS.contains(&third))
    } else {
        has_only_digits_and(first, "-/.") && second.contains(':')
    };
    let date = text.split('\t').next().unwrap_or_default();
    has_shape && Date::parse(date).is_some_and(Date::has_time)
}

/// `cvs rdiff` names a file `lamp.c:1.12`.
fn without_cvs_revision(name: &str) -> &str {
    match name.rsplit_once(':') {
        Some((path, revision)) if is_cvs_revision(revision) => path,
        _ => name,
    }
}

/// The text, if it is a revision and not a word such as `NONE`.
pub fn cvs_revision(text: &str) -> Option<String> {
    is_cvs_revision(text).then(|| text.into())
}

/// `1.12`, or `1.12.2.3` on a branch.
pub fn is_cvs_revision(text: &str) -> bool {
    text.contains('.') && text.split('.').all(|number| number.parse::<u32>().is_ok())
}

/// The path itself, and then the folders above it. The bound keeps a search among them linear.
pub fn with_folders(path: &str) -> impl Iterator<Item = &str> {
    const MAX_DEPTH: usize = 32;
    let folders = path.rmatch_indices('/').map(|(at, _)| &path[..at]);
    [path].into_iter().chain(folders.take(MAX_DEPTH))
}

/// Whether the path is inside the folder, at any depth.
pub fn lies_in(path: &str, folder: &str) -> bool {
    path.strip_prefix(folder)
        .is_some_and(|rest| rest.starts_with('/'))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quoting_is_undone() {
        let cases = [
            ("lamp.c", "lamp.c"),
            (r"not\tquoted", r"not\tquoted"),
            (r#""t\303\245rn.c""#, "tårn.c"),
            (r#""say \"fog\".txt""#, r#"say "fog".txt"#),
            (r#""back\\slash""#, r"back\slash"),
            (r#""\a\b\t\n\v\f\r""#, "\x07\x08\t\n\x0b\x0c\r"),
            (r#""\0601""#, "01"),
            (r#""lamp.c" and more"#, "lamp.c"),
            (r#""never closed"#, "never closed"),
            (r#""cut\"#, r"cut\"),
        ];
        for (name, expected) in cases {
            assert_eq!(unquote(name), expected, "{name}");
        }
    }

    #[test]
    fn git_names_give_the_new_path() {
        let cases = [
            ("a/src/lamp.c b/src/lamp.c", "src/lamp.c"),
            ("a/lamp.c b/lamp.c  ", "lamp.c"),
            ("a/notes  b/notes ", "notes "),
            ("a/my notes   b/my notes", "my notes  "),
            ("notes  notes ", "notes "),
            ("a/fog  horn.c b/fog  horn.c", "fog  horn.c"),
            ("a/fog horn.c b/fog horn.c", "fog horn.c"),
            ("a/plan b/x.c b/plan b/x.c", "plan b/x.c"),
            ("a/old name.c b/a new name.c", "a new name.c"),
            (r#""a/t\303\245rn.c" "b/t\303\245rn.c""#, "tårn.c"),
            (r#"a/tower.c "b/t\303\245rn 1.c""#, "tårn 1.c"),
            ("i/src/lamp.c w/src/lamp.c", "src/lamp.c"),
            ("src/lamp.c src/lamp.c", "src/lamp.c"),
            ("b/lamp.c b/lamp.c", "b/lamp.c"),
            ("src/wick.c src/lens.c", "src/lens.c"),
            ("lamp.c", "lamp.c"),
        ];
        for (names, expected) in cases {
            assert_eq!(from_git_names(names), expected, "{names}");
        }
    }

    #[test]
    fn old_and_new_names_give_the_path() {
        let cases = [
            ("a/src/lamp.c", "b/src/lamp.c", "src/lamp.c"),
            ("a/lamp.c~turn", "a/lamp.c", "lamp.c"),
            ("lamp.orig/src/x.c", "lamp/src/x.c", "src/x.c"),
            ("src/lamp.c.orig", "src/lamp.c", "src/lamp.c"),
            ("src/lamp.c", "src/lamp.c", "src/lamp.c"),
            ("./lamp.c", "./lamp.c", "lamp.c"),
            ("/dev/null", "b/lamp.c", "lamp.c"),
            ("/dev/null", "src/lamp.c", "src/lamp.c"),
            ("a/lamp.c", "/dev/null", "lamp.c"),
            ("src/lamp.c:1.1", "src/lamp.c:1.2.2.1", "src/lamp.c"),
            ("a/notes \t", "b/notes \t(revision 2)", "notes "),
            ("a/notes ", "b/notes ", "notes"),
            ("port:80", "port:80", "port:80"),
            (r#""a/\303\245.c""#, r#""b/\303\245.c""#, "å.c"),
        ];
        for (old, new, expected) in cases {
            assert_eq!(DiffNames::parse(old, new).path(), expected, "{old} {new}");
        }
    }

    #[test]
    fn a_remark_is_no_part_of_the_name() {
        let remarks = [
            "",
            "\t1 Jun 2024 07:00:00 -0000\t1.1",
            "\t(revision 41)",
            " (revision 41)",
            " (original)",
            " (working copy)",
            "    anything",
            " 2024-06-03 09:00:00.000000000 +0200",
            " Tue Jun 11 09:00:00 2024",
        ];
        for remark in remarks {
            let name = DiffName::parse(&format!("fog horn.c{remark}"));
            assert_eq!(name.path, "fog horn.c", "{remark}");
        }
    }

    #[test]
    fn a_name_keeps_its_tabs_and_what_looks_like_the_start_of_a_date() {
        let names = [
            "fog horn 2.c",
            "horn 2",
            "log 2023-01-01",
            "my Sun dial",
            "fog  horn.c",
        ];
        let dates = [
            "2024-06-03 09:00:00 +0200",
            "Mon Jun  3 09:00:00 2024",
            "3 Jun 2024 07:00:00 -0000",
        ];
        for date in dates {
            for name in names {
                assert_eq!(
                    DiffName::parse(&format!("{name} {date}")).path,
                    name,
                    "{date}"
                );
            }
            for name in ["fog\thorn.c", "a\t2\tb"] {
                assert_eq!(
                    DiffName::parse(&format!("{name}\t{date}\t1.1")).path,
                    name,
                    "{date}"
                );
            }
        }
        assert_eq!(
            DiffName::parse("fog\thorn.c\t(revision 41)").path,
            "fog\thorn.c"
        );
    }

    #[test]
    fn a_missing_side_gives_the_status() {
        let missing = [
            "/dev/null",
            "/dev/null\tMon Jun  3 07:00:00 2024",
            "lamp.c\t1970-01-01 01:00:00.000000000 +0100",
            "lamp.c\t1969-12-31 16:00:00.000000000 -0800",
            "lamp.c\tThu Jan  1 00:00:00 1970",
            "lamp.c\t(nonexistent)",
            "lamp.c\t(revision 0)",
        ];
        let present = "lamp.c\t(revision 40)";
        for missing in missing {
            assert_eq!(
                DiffNames::parse(missing, present).status(),
                Status::Added,
                "{missing}"
            );
            assert_eq!(
                DiffNames::parse(present, missing).status(),
                Status::Deleted,
                "{missing}"
            );
        }
        assert_eq!(
            DiffNames::parse(present, present).status(),
            Status::Modified
        );
    }
}
