//! A file at a commit, as `cat` and `blame` give it, and what must be said of its gaps.

use std::ops::RangeInclusive;

use hunkmail_archive::Index;
use hunkmail_recover::{
    Certainty, FileRequest, Passage, RecoveredFile, Strictness, TimelineCache, recover_file,
};
use hunkmail_words::count;

use crate::error::{Error, Result};

/// Which file is meant. The fields are those of a [`FileRequest`].
#[derive(Clone, Copy)]
#[allow(missing_docs, reason = "the request explains them")]
pub struct WantedFile<'a> {
    pub path: &'a str,
    pub at: Option<&'a str>,
    pub repository: Option<&'a str>,
    pub strictness: Strictness,
    pub blames: bool,
    /// A file with gaps will do.
    pub partial: bool,
}

impl WantedFile<'_> {
    /// From one of the archive's repositories, or else from its mail. No work tree is read.
    pub fn recover(&self, index: &Index, cache: &TimelineCache) -> Result<RecoveredFile> {
        let request = FileRequest {
            path: self.path,
            at: self.at,
            repository: self.repository,
            strictness: self.strictness,
            blames: self.blames,
            git: &index.archive().repositories()?,
            cache,
        };
        let file = recover_file(index, &request)?;
        match file.certainty.shortfall(self.strictness) {
            Some(cause) if !self.partial => Err(Error::UnknownFile {
                cause: cause.to_string(),
                can_be_guessed: !matches!(file.certainty, Certainty::Unknown(_)),
                path: file.path,
                commit: file.commit,
            }),
            _ => Ok(file),
        }
    }

    /// What is wrong with the file, a line for each thing.
    pub fn notes(&self, file: &RecoveredFile) -> Vec<String> {
        let RecoveredFile { path, commit, .. } = file;
        let mut notes = Vec::new();
        if let Some(cause) = file.certainty.shortfall(self.strictness) {
            if file.withheld_lines > 0 {
                let lines = count(file.withheld_lines, "line");
                notes.push(format!(
                    "hint: --guess adds {lines} that the mail does not prove"
                ));
            }
            notes.push(format!("{path} is known only in part at {commit}: {cause}"));
            if file.has_unproven_lines() {
                notes.push("warning: some of these lines are not proven, and may be wrong".into());
            }
        } else if let Certainty::Unproven(cause) = &file.certainty {
            notes.push(format!(
                "warning: {path} at {commit} is not proven, and may be wrong: {cause}"
            ));
        }
        notes
    }
}

/// Drops the other lines. It fails if none is left.
pub fn keep_lines(file: &mut RecoveredFile, lines: &RangeInclusive<u64>) -> Result<()> {
    let last = match file.passages.last() {
        Some(Passage::Line(line)) => line.number,
        Some(Passage::Gap { first, count }) => first + count.unwrap_or(1) - 1,
        None => 0,
    };
    file.passages.retain_mut(|passage| cut_to(passage, lines));
    if file.passages.is_empty() {
        let (path, line) = (file.path.clone(), *lines.start());
        return Err(Error::NoSuchLine { path, line, last });
    }
    Ok(())
}

/// Shortens a gap to the lines, and says whether any of the passage is left.
fn cut_to(passage: &mut Passage, lines: &RangeInclusive<u64>) -> bool {
    match passage {
        Passage::Line(line) => lines.contains(&line.number),
        Passage::Gap { first, count } => {
            let last = count.map_or(u64::MAX, |count| *first + count - 1);
            let last = last.min(*lines.end());
            *first = (*first).max(*lines.start());
            if last < *first {
                return false;
            }
            *count = count.map(|_| last - *first + 1);
            true
        }
    }
}

/// `FIRST,LAST` or `FIRST,+COUNT`, as `git blame -L` takes them. Either end may be left out.
pub fn parse_lines(text: &str) -> Result<RangeInclusive<u64>, &'static str> {
    let number = |digits: &str, if_empty: u64| match digits.trim() {
        "" => Ok(if_empty),
        digits => match digits.parse() {
            Ok(0) | Err(_) => Err("give numbers from 1, as in 10,20 or 10,+5"),
            Ok(number) => Ok(number),
        },
    };
    let (first, last) = text.split_once(',').unwrap_or((text, ""));
    let first = number(first, 1)?;
    let last = match last.strip_prefix('+') {
        Some(count) => first.saturating_add(number(count, 1)? - 1),
        None => number(last, u64::MAX)?,
    };
    Ok(first.min(last)..=first.max(last))
}

#[cfg(test)]
mod tests {
    use super::parse_lines;

    #[test]
    fn lines_are_given_as_to_git() {
        for (text, want) in [
            ("3,7", Some(3..=7)),
            ("7,3", Some(3..=7)),
            ("3,+2", Some(3..=4)),
            (",7", Some(1..=7)),
            ("3", Some(3..=u64::MAX)),
            ("0,7", None),
            ("/main/", None),
        ] {
            assert_eq!(parse_lines(text).ok(), want, "{text}");
        }
    }
}
