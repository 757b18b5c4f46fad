//! What CVS hooks send in place of a diff, such as `--- NEW FILE: name ---` and `--- name DELETED ---`.

use super::hunk::Builder;
use super::{Splitter, is_truncation_mark};
use crate::mail::footer;
use crate::text::Line;
use crate::{File, Status, Warning};

fn whole_file_header<'a>(line: &Line<'a>) -> Option<(&'a str, Status)> {
    let inside = line.after("--- ")?.trim_end().strip_suffix(" ---")?;
    let added = inside
        .strip_prefix("NEW FILE: ")
        .map(|name| (name, Status::Added));
    added.or(inside
        .strip_suffix(" DELETED")
        .map(|name| (name, Status::Deleted)))
}

pub fn read_whole_file(splitter: &mut Splitter, lines: &[Line]) -> Option<usize> {
    let (name, status) = whole_file_header(&lines[0])?;
    let mut file = File::new(name, status);
    if status == Status::Deleted {
        splitter.open(
            File {
                incomplete: true,
                ..file
            },
            None,
        );
        return Some(1);
    }
    // A new file may itself be a patch, so only a header of this repository ends it.
    let opens_next = |at: &usize| match &lines[*at - 1..] {
        [above, index, _, rcs, ..] if index.starts_with("Index: ") => {
            above.is_empty() && rcs.starts_with("RCS file: ")
        }
        [_, line, ..] => whole_file_header(line).is_some(),
        _ => false,
    };
    let next = (1..lines.len()).find(opens_next);
    let content = match next {
        Some(next) => lines[1..next]
            .split_last()
            .filter(|(last, _)| last.is_empty())
            .map_or(&lines[1..next], |(_, content)| content),
        None => {
            let content = footer::above_list_footer(&lines[1..]);
            &content[..content
                .iter()
                .rposition(|line| !line.is_empty())
                .map_or(0, |last| last + 1)]
        }
    };
    file.binary = content
        .first()
        .is_some_and(|line| line.starts_with("(This appears to be a binary file"));
    let is_gap = |line: &Line| line.starts_with("[...") && is_truncation_mark(line);
    let mut start: u32 = 1;
    for piece in content
        .split_inclusive(is_gap)
        .filter(|_| !file.binary)
        .collect::<Vec<_>>()
    {
        let gap = piece.last().filter(|line| is_gap(line));
        let piece = &piece[..piece.len() - usize::from(gap.is_some())];
        let mut hunk = Builder::new((0, 0), (start, piece.len() as u32), "");
        piece.iter().for_each(|line| hunk.push('+', *line));
        hunk.add_to(&mut file);
        if let Some(gap) = gap {
            let missing = gap
                .split(|c: char| !c.is_ascii_digit())
                .find_map(|digits| digits.parse().ok());
            start = start
                .saturating_add(piece.len() as u32)
                .saturating_add(missing.unwrap_or(0));
            file.incomplete = true;
            splitter.warn(Warning::Truncated);
        }
    }
    splitter.open(file, None);
    Some(next.unwrap_or(lines.len()))
}

/// A new file that is shown as it is. The blank lines at its end are the hook's.
pub fn new_file(path: &str, content: &[Line]) -> File {
    let content = &content[..content
        .iter()
        .rposition(|line| !line.is_empty())
        .map_or(0, |last| last + 1)];
    let mut file = File::new(path, Status::Added);
    if !content.is_empty() {
        let mut hunk = Builder::new((0, 0), (1, content.len() as u32), "");
        content.iter().for_each(|line| hunk.push('+', *line));
        hunk.add_to(&mut file);
    }
    file
}

/// `/cvsroot/lamp/src/Attic/old.c,v` without `Attic/` and `,v`. The dialect takes off the root.
pub fn path_in_repository(rcs_file: &str) -> Option<String> {
    Some(rcs_file.strip_suffix(",v")?.replace("/Attic/", "/"))
}
