//! `git blame`: which commit wrote a line, be it of a file at a commit or of the user's checkout.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;
use std::{fs, io};

use hunkmail_platform::{real_path, with_slashes};
use memchr::memmem;

use super::runner::{BorrowedObjects, GitDir, output};
use crate::error::Error;

/// The commit that wrote a line, and the line's place in that commit.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LineOrigin {
    /// The full hash.
    pub commit: String,
    /// The file's path then, from the top of the repository.
    pub path: String,
    /// The line's number then, from 1.
    pub line: u32,
    /// A shallow clone ends at this commit, so the line may be older.
    pub is_boundary: bool,
    /// Enough to name the commit where no record has it.
    pub summary: Arc<CommitSummary>,
}

/// What `git blame` says of a commit.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct CommitSummary {
    /// In UTF-8, whatever the commit's encoding.
    pub author_name: String,
    /// Without angle brackets.
    pub author_email: String,
    /// In seconds since 1970.
    pub author_time: Option<i64>,
    /// In seconds east of UTC.
    pub author_zone: Option<i32>,
    /// The message's first line.
    pub title: String,
}

pub fn at_commit(
    objects: &BorrowedObjects,
    commit: &str,
    path: &str,
) -> io::Result<Vec<LineOrigin>> {
    if !commit.bytes().all(|digit| digit.is_ascii_hexdigit()) {
        return Err(io::Error::other(format!("{commit} is no hash")));
    }
    let printed = objects.run(&["blame", "--incremental", commit, "--", path])?;
    Ok(origins(&printed, &objects.shallow_commits()?))
}

/// The origin of a line of a file in a work tree, as that file is now.
pub fn blame_checkout(file: &Path, line: u32) -> Result<LineOrigin, Error> {
    in_checkout(file, line).map_err(|cause| Error::in_file(file, cause))
}

fn in_checkout(file: &Path, line: u32) -> io::Result<LineOrigin> {
    let not_committed = || io::Error::other(format!("line {line} is not committed yet"));
    let file = real_path(file)?;
    let mut content = fs::read(&file)?;
    let lines = content.split_inclusive(|byte| *byte == b'\n').count();
    if !(1..=lines).contains(&(line as usize)) {
        let cause = format!("it has no line {line}, but ends with line {lines}");
        return Err(io::Error::other(cause));
    }
    let (git, path) = checkout_of(&file)?;
    let head = git.commit_of(&["HEAD"])?.ok_or_else(not_committed)?;
    let objects = BorrowedObjects::of(&git)?;
    if objects.run(&["ls-tree", &head, "--", &path])?.is_empty() {
        return Err(not_committed());
    }
    // `core.autocrlf` checks out CRLF where LF was committed.
    if has_crlf(&content) {
        let committed = objects.command(&["cat-file", "blob", &format!("{head}:{path}")]);
        if !has_crlf(&output(committed, b"")?) {
            content.retain(|byte| *byte != b'\r');
        }
    }

    // Before git 2.41, `--contents` needs a work tree and always starts from `HEAD`.
    fs::write(objects.path().join("HEAD"), &head)?;
    let range = format!("-L{line},{line}");
    let options = ["blame", "--incremental", "--contents=-", &range];
    let mut blame = objects.command(&["--work-tree=."]);
    blame.args(options).args(["--", &path]);
    blame.current_dir(objects.path());
    let printed = output(blame, &content)?;
    let shallow = objects.shallow_commits()?;
    match origins(&String::from_utf8_lossy(&printed), &shallow).pop() {
        Some(origin) if origin.commit.bytes().any(|digit| digit != b'0') => Ok(origin),
        _ => Err(not_committed()),
    }
}

/// The repository of the nearest work tree, and the file's path in it.
fn checkout_of(file: &Path) -> io::Result<(GitDir, String)> {
    for top in file.ancestors().skip(1) {
        if let Some(git) = GitDir::open_linked(&top.join(".git"))
            && let Ok(path) = file.strip_prefix(top)
        {
            return Ok((git, with_slashes(path.into()).to_string_lossy().into()));
        }
    }
    Err(io::Error::other("it is in no git checkout"))
}

fn has_crlf(text: &[u8]) -> bool {
    memmem::find(text, b"\r\n").is_some()
}

/// Reads `git blame --incremental`. It prints stretches of lines in any order, each with its first
/// line then, its first line now and its length:
///
/// ```text
/// 1f3a5c7e9b2d4f6a8c0e1f3a5c7e9b2d4f6a8c0e 7 9 2
/// author Ada Lind
/// filename src/lamp.c
/// ```
fn origins(printed: &str, shallow_commits: &str) -> Vec<LineOrigin> {
    let mut by_line_now = Vec::new();
    let mut summaries = HashMap::new();
    let mut lines = printed.split('\n');
    while let Some((commit, numbers)) = lines.next().and_then(|line| line.split_once(' ')) {
        let numbers: Vec<u32> = numbers.split(' ').flat_map(str::parse).collect();
        let mut summary = CommitSummary::default();
        let mut name = None;
        while name.is_none()
            && let Some(line) = lines.next()
        {
            match line.split_once(' ').unwrap_or_default() {
                ("author", value) => summary.author_name = value.into(),
                ("author-mail", value) => {
                    summary.author_email = value.trim_matches(['<', '>']).into();
                }
                ("author-time", value) => summary.author_time = value.parse().ok(),
                ("author-tz", value) => summary.author_zone = zone_in_seconds(value),
                ("summary", value) => summary.title = value.into(),
                ("filename", value) => name = Some(value),
                _ => {}
            }
        }
        // Only a commit's first stretch describes it.
        let summary = summaries.entry(commit).or_insert(Arc::new(summary));
        let (&[then, now, length], Some(name)) = (&numbers[..], name) else {
            break;
        };
        let path = String::from_utf8_lossy(&unquote_path(name)).into_owned();
        let is_boundary = shallow_commits.contains(commit);
        for offset in 0..length {
            let origin = LineOrigin {
                commit: commit.into(),
                path: path.clone(),
                line: then + offset,
                is_boundary,
                summary: summary.clone(),
            };
            by_line_now.push((now + offset, origin));
        }
    }
    by_line_now.sort_by_key(|(now, _)| *now);
    by_line_now.into_iter().map(|(_, origin)| origin).collect()
}

/// `-0330` is three and a half hours west.
fn zone_in_seconds(zone: &str) -> Option<i32> {
    let digits = i32::from(zone.parse::<i16>().ok()?);
    Some(digits / 100 * 3600 + digits % 100 * 60)
}

/// Undoes git's C-style quoting, as in `"t\303\245rn.c"`. A damaged name gives what it can.
pub fn unquote_path(name: &str) -> Vec<u8> {
    let Some(quoted) = name.strip_prefix('"') else {
        return name.into();
    };
    let mut bytes = quoted.bytes();
    let mut unquoted = Vec::new();
    while let Some(byte) = bytes.next() {
        match byte {
            b'"' => break,
            b'\\' => unquoted.push(read_escape(&mut bytes)),
            _ => unquoted.push(byte),
        }
    }
    unquoted
}

/// The byte that a backslash and the bytes after it stand for.
fn read_escape(bytes: &mut std::str::Bytes) -> u8 {
    match bytes.next() {
        Some(first_digit @ b'0'..=b'3') => {
            let mut value = first_digit - b'0';
            for digit in bytes.take(2) {
                value = value * 8 + digit % 8;
            }
            value
        }
        Some(b'a') => b'\x07',
        Some(b'b') => b'\x08',
        Some(b't') => b'\t',
        Some(b'n') => b'\n',
        Some(b'v') => b'\x0b',
        Some(b'f') => b'\x0c',
        Some(b'r') => b'\r',
        Some(other) => other,
        None => b'\\',
    }
}

#[cfg(test)]
mod tests {
    use super::origins;

    #[test]
    fn stretches_are_put_in_the_order_of_the_file() {
        let printed = "2b 2 3 1\nsummary filename a\nfilename lamp.c\n\
                       1f 7 1 2\nboundary\nfilename \"t\\303\\245rn.c\"\n";
        let mut found = Vec::new();
        for origin in origins(printed, "1f\n") {
            let (commit, path, line) = (origin.commit, origin.path, origin.line);
            found.push(format!("{commit} {path}:{line} {}", origin.is_boundary));
        }
        assert_eq!(
            found,
            ["1f tårn.c:7 true", "1f tårn.c:8 true", "2b lamp.c:2 false"]
        );
    }
}
