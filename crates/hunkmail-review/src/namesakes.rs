//! Finds a record's namesakes: the other versions of a patch.
//!
//! A title such as "Fix the build" proves nothing alone, so the author and a file must agree too.

use std::cell::LazyCell;
use std::collections::BTreeSet;
use std::path::Path;

use hunkmail_engine::{Detail, Records};
use hunkmail_parse::{Person, Record};

use hunkmail_commits::error::Result;
use hunkmail_commits::keys::title_key;
use hunkmail_facts::Role;
use hunkmail_facts::review_tools::Review;

/// The heads of the records with the same title and author that touch a common file, or are both
/// cover letters. A diff in a reply has only the title of what it answers.
pub(crate) fn namesakes(archive: &Records, record: &Record) -> Result<Vec<Record>> {
    let Some(key) = title_key(record).filter(|_| Role::of(record) != Role::Suggestion) else {
        return Ok(Vec::new());
    };
    let own_paths = LazyCell::new(|| PathEndings::of(record));
    let mut namesakes = archive.related(key, Detail::Head)?;
    namesakes.retain(|other| {
        other.id != record.id
            && Role::of(other) != Role::Suggestion
            && Review::of(record) == Review::of(other)
            && is_same_person(&record.author, &other.author)
            && (are_cover_letters(record, other) || own_paths.shares_a_file_with(other))
    });
    Ok(namesakes)
}

fn are_cover_letters(a: &Record, b: &Record) -> bool {
    a.files.is_empty() && b.files.is_empty()
}

/// A record's paths, compared from their ends: a patch may say `src/lamp.c` where its commit says
/// `trunk/src/lamp.c`.
struct PathEndings {
    /// Each is written from its last part to its first, so that an ending is a prefix.
    backwards: BTreeSet<Vec<u8>>,
}

impl PathEndings {
    fn of(record: &Record) -> PathEndings {
        let paths = record.files.iter().map(|file| backwards(&file.path));
        PathEndings {
            backwards: paths.collect(),
        }
    }

    fn shares_a_file_with(&self, other: &Record) -> bool {
        other.files.iter().any(|file| {
            let path = backwards(&file.path);
            self.has_one_ending_in(&path) || self.has_an_ending_of(&path)
        })
    }

    fn has_one_ending_in(&self, path: &Vec<u8>) -> bool {
        let next = self.backwards.range::<Vec<u8>, _>(path..).next();
        next.is_some_and(|own| own.starts_with(path))
    }

    fn has_an_ending_of(&self, path: &[u8]) -> bool {
        (0..path.len()).any(|end| path[end] == b'/' && self.backwards.contains(&path[..=end]))
    }
}

/// `src//lamp.c` gives `lamp.c/src/`.
fn backwards(path: &str) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(path.len() + 1);
    for part in Path::new(path).components().rev() {
        bytes.extend(part.as_os_str().as_encoded_bytes());
        bytes.push(b'/');
    }
    bytes
}

fn is_same_person(a: &Person, b: &Person) -> bool {
    agree(&a.email, &b.email) || agree(&a.name, &b.name) || agree(&a.login, &b.login)
}

fn agree(a: &Option<String>, b: &Option<String>) -> bool {
    match (a, b) {
        (Some(a), Some(b)) => a.eq_ignore_ascii_case(b),
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use hunkmail_parse::File;

    use super::*;

    fn touching(paths: &str) -> Record {
        let mut record = Record::default();
        for path in paths.split(' ') {
            let mut file = File::default();
            file.path = path.into();
            record.files.push(file);
        }
        record
    }

    #[test]
    fn files_are_shared_if_one_path_ends_in_the_other() {
        for (a, b, expected) in [
            ("horn.c src/lamp.c", "src/lamp.c", true),
            ("doc/lamp.c trunk/src/lamp.c", "bell.c src/lamp.c", true),
            ("src//lamp.c", "trunk/src/lamp.c", true),
            ("src/lamp.c", "doc/lamp.c", false),
            ("src/lamp.c", "oldsrc/lamp.c", false),
            ("lamp.c", "lamp.cpp clamp.c", false),
        ] {
            let (a, b) = (touching(a), touching(b));
            assert_eq!(PathEndings::of(&a).shares_a_file_with(&b), expected);
            assert_eq!(PathEndings::of(&b).shares_a_file_with(&a), expected);
        }
    }
}
