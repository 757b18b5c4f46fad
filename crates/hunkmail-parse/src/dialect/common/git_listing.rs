//! The files that `git log` lists below a message with `--raw`, `--name-status` or `--numstat`.
//!
//! ```text
//! :100644 100755 1111111 2222222 R090<tab>wick.c<tab>lens.c
//! M<tab>lamp.c
//! 3<tab>1<tab>src/{wick.c => lens.c}
//! ```

use crate::diff::{path, stat};
use crate::record::{File, Status};

/// The file in one row. `None` for any other line.
pub fn listed_file(line: &str) -> Option<File> {
    let (first, rest) = line.split_once('\t')?;
    if first.starts_with(':') {
        return raw_file(first, rest);
    }
    if let Some((removed, name)) = rest.split_once('\t')
        && is_count(first)
        && is_count(removed)
    {
        return Some(File {
            binary: first == "-",
            ..stat::named_file(name)
        });
    }
    file_with_status(first, rest)
}

fn is_count(text: &str) -> bool {
    text == "-" || text.parse::<u32>().is_ok()
}

/// A merge has a colon, a mode and a blob for each parent.
fn raw_file(fields: &str, names: &str) -> Option<File> {
    let parents = fields.len() - fields.trim_start_matches(':').len();
    let words: Vec<&str> = fields[parents..].split(' ').collect();
    let (status, words) = words.split_last()?;
    if words.len() != 2 * (parents + 1) {
        return None;
    }
    let (modes, blobs) = words.split_at(parents + 1);
    let mode = |text| u32::from_str_radix(text, 8).ok().filter(|mode| *mode != 0);
    Some(File {
        old_mode: mode(modes[0]),
        new_mode: mode(modes[parents]),
        old_blob: Some(blobs[0].into()),
        new_blob: Some(blobs[parents].into()),
        incomplete: blobs[0] != blobs[parents],
        ..file_with_status(status, names)?
    })
}

/// The status is a letter for each parent, and perhaps a similarity: `M`, `MA` or `R090`.
fn file_with_status(status: &str, names: &str) -> Option<File> {
    let letters = status.trim_end_matches(|c: char| c.is_ascii_digit());
    if !letters.chars().all(|letter| "ACDMRT".contains(letter)) {
        return None;
    }
    let status = Status::of_letter(letters.get(..1)?)?;
    Some(match names.split_once('\t') {
        Some((old, new)) => {
            File::listed(&path::unquote(new), status).with_old_path(path::unquote(old))
        }
        None => File::listed(&path::unquote(names), status),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_kind_of_row_names_its_file() {
        for (row, expected) in [
            (
                ":000000 100644 0000 1a1a A\ta b",
                Some((Status::Added, "a b")),
            ),
            (
                "::100644 100644 100644 1a 2b 3c MM\ta",
                Some((Status::Modified, "a")),
            ),
            ("R090\ta\t\"\\303\\245\"", Some((Status::Renamed, "å"))),
            ("D\ta", Some((Status::Deleted, "a"))),
            ("3\t1\tsrc/{a => b}", Some((Status::Renamed, "src/b"))),
            ("-\t-\ta.png", Some((Status::Modified, "a.png"))),
            (":100644 M\ta", None),
            ("\tindented", None),
            ("Note\ta", None),
        ] {
            let file = listed_file(row);
            let found = file.as_ref().map(|file| (file.status, file.path.as_str()));
            assert_eq!(found, expected, "{row}");
        }
    }
}
