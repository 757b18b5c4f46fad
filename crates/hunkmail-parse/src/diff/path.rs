//! File names in diff headers, without the prefixes, dates and quoting that tools add.

use crate::{File, Status};

/// Undoes git's C-style quoting.
pub fn unquote(name: &str) -> String {
    let Some(quoted) = name.strip_prefix('"') else {
        return name.into();
    };
    let mut bytes = quoted.bytes();
    let mut out = Vec::new();
    while let Some(byte) = bytes.next().filter(|byte| *byte != b'"') {
        out.push(
            match (byte, (byte == b'\\').then(|| bytes.next()).flatten()) {
                (_, Some(first @ b'0'..=b'3')) => bytes
                    .by_ref()
                    .take(2)
                    .fold(first - b'0', |value, digit| value << 3 | digit & 7),
                (_, Some(letter)) => b"abtnvfr"
                    .iter()
                    .position(|known| *known == letter)
                    .map_or(letter, |at| 7 + at as u8),
                (plain, None) => plain,
            },
        );
    }
    crate::text::decode(&out, None).into()
}

fn without_root(path: &str) -> &str {
    path.split_once('/').map_or(path, |(_, rest)| rest)
}

/// The new path in `a/old b/new`. Unquoted spaces are safe: either the two names are equal,
/// or a rename header follows.
pub fn from_git_names(names: &str) -> String {
    let names = names.trim_end();
    let (old, new) = match (
        names.rfind(" \"").filter(|_| names.ends_with('"')),
        names.split_at_checked(names.len() / 2),
    ) {
        (Some(at), _) => (&names[..at], &names[at + 1..]),
        (None, Some((old, new)))
            if new.starts_with(' ') && without_root(old) == without_root(&new[1..]) =>
        {
            (old, &new[1..])
        }
        _ => names
            .rfind(" b/")
            .or(names.rfind(' '))
            .map_or(("", names), |at| (&names[..at], &names[at + 1..])),
    };
    let (old, new) = (unquote(old), unquote(new));
    let has_prefix = old != new
        && (new.starts_with("b/")
            || old.starts_with("a/")
            || without_root(&old) == without_root(&new));
    if has_prefix {
        without_root(&new).into()
    } else {
        new
    }
}

/// The name and the remark after it: a date, a revision, or `(original)`.
fn split_name(text: &str) -> (String, &str) {
    let by_tab = text.split_once('\t');
    let by_remark = || {
        [
            " (original)",
            " (added)",
            " (removed)",
            " (revision ",
            " (working copy)",
            "  ",
        ]
        .iter()
        .find_map(|mark| text.find(mark))
    };
    // Where a mail program turned the tab into a space, the date still shows where the name ends.
    let by_date = || {
        text.match_indices(' ')
            .map(|(at, _)| at)
            .take(8)
            .find(|at| text.len() - at > 16 && starts_date(&text[at + 1..]))
    };
    let (name, remark) =
        by_tab.unwrap_or_else(|| text.split_at(by_remark().or_else(by_date).unwrap_or(text.len())));
    (unquote(without_cvs_revision(name.trim())), remark)
}

/// `cvs rdiff` names a file `path:1.12`.
fn without_cvs_revision(name: &str) -> &str {
    let is_revision = |text: &str| {
        text.contains('.') && text.split('.').all(|number| number.parse::<u32>().is_ok())
    };
    name.rsplit_once(':')
        .filter(|(_, end)| is_revision(end))
        .map_or(name, |(path, _)| path)
}

fn starts_date(text: &str) -> bool {
    let is_weekday = ["Mon ", "Tue ", "Wed ", "Thu ", "Fri ", "Sat ", "Sun "]
        .iter()
        .any(|day| text.starts_with(day));
    (is_weekday || text.starts_with(|c: char| c.is_ascii_digit()))
        && crate::Date::parse(text).is_some_and(|date| date.has_time())
}

/// Whether the names begin with two trees' folders, as in `linux.orig/x` and `linux/x`.
pub fn differ_in_root(old: &str, new: &str) -> bool {
    roots_differ(&split_name(old).0, &split_name(new).0)
}

fn roots_differ(old: &str, new: &str) -> bool {
    let has_git_root = |name: &str| name.starts_with("a/") || name.starts_with("b/");
    match (old, new) {
        ("/dev/null", name) | (name, "/dev/null") => has_git_root(name),
        _ if has_git_root(old) && has_git_root(new) => true,
        _ => {
            old != new
                && old.contains('/')
                && new.contains('/')
                && without_root(old) == without_root(new)
        }
    }
}

/// The file that the `---` and `+++` lines describe.
pub fn file_from_names(old: &str, new: &str) -> File {
    let ((old, old_remark), (new, new_remark)) = (split_name(old), split_name(new));
    let is_absent = |name: &str, remark: &str| {
        let marks = [
            "1970-01-01 0",
            "1969-12-31 ",
            "Jan  1 00:00:00 1970",
            "(nonexistent)",
            "(revision 0)",
        ];
        name == "/dev/null" || marks.iter().any(|mark| remark.contains(mark))
    };
    let status = match (is_absent(&old, old_remark), is_absent(&new, new_remark)) {
        (true, false) => Status::Added,
        (false, true) => Status::Deleted,
        _ => Status::Modified,
    };
    let name = if new == "/dev/null" { &old } else { &new };
    let path = if roots_differ(&old, &new) {
        without_root(name)
    } else {
        name
    };
    File::new(path.trim_start_matches("./"), status)
}

/// The path in `diff -r 1b9645e71bb4 -r f3342a76bd80 path`, given what follows `diff -`.
pub fn from_mercurial_command(arguments: &str) -> Option<&str> {
    let after_revision = |text| {
        let (revision, rest) = str::split_once(text, ' ')?;
        (revision.len() >= 12 && revision.bytes().all(|b| b.is_ascii_hexdigit())).then_some(rest)
    };
    let rest = after_revision(arguments.strip_prefix("r ")?)?;
    Some(
        rest.strip_prefix("-r ")
            .and_then(after_revision)
            .unwrap_or(rest),
    )
}

/// `=== renamed file 'old' => 'new'` and its kin.
pub fn file_from_bazaar_header(line: &str) -> Option<File> {
    let (action, names) = line.strip_prefix("=== ")?.split_once(" '")?;
    let (verb, kind) = action.split_once(' ')?;
    let (names, _) = names.rsplit_once('\'')?;
    let file = match (verb, names.split_once("' => '")) {
        ("renamed", Some((old, new))) => File {
            old_path: Some(old.into()),
            ..File::new(new, Status::Renamed)
        },
        ("added", _) => File::new(names, Status::Added),
        ("removed", _) => File::new(names, Status::Deleted),
        ("modified", _) => File::new(names, Status::Modified),
        _ => return None,
    };
    Some(File {
        directory: kind == "directory",
        ..file
    })
}
