//! Finds a record's namesakes: the other versions of a patch, and the commit that it became.
//!
//! A title such as "Fix the build" proves nothing alone, so the author and a file must agree too.

use std::path::Path;

use hunkmail_index::{Detail, Index, Relation, title_key};
use hunkmail_parse::{Person, Record};

use crate::error::Result;

/// Records with the same title and author that touch a common file, or are both cover letters.
pub(crate) fn namesakes(index: &Index, record: &Record) -> Result<Vec<Record>> {
    let Some(key) = title_key(record) else {
        return Ok(Vec::new());
    };
    let mut found = index.related(Relation::Title(key), Detail::Head)?;
    found.retain(|other| {
        other.id != record.id
            && is_same_person(&record.author, &other.author)
            && (are_cover_letters(record, other) || share_a_file(record, other))
    });
    Ok(found)
}

fn are_cover_letters(a: &Record, b: &Record) -> bool {
    a.files.is_empty() && b.files.is_empty()
}

/// A patch may say `src/lamp.c` where its commit says `trunk/src/lamp.c`.
fn share_a_file(a: &Record, b: &Record) -> bool {
    for one in &a.files {
        for other in &b.files {
            if Path::new(&one.path).ends_with(&other.path)
                || Path::new(&other.path).ends_with(&one.path)
            {
                return true;
            }
        }
    }
    false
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
