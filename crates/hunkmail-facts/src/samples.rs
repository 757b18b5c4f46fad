//! Small records for the tests of this crate and of those above it, built without the parser.

use hunkmail_parse::{File, Hunk, Kind, Person, Record};

pub fn commit(message: &str, files: Vec<File>) -> Record {
    let mut record = Record::default();
    record.kind = Kind::Commit;
    record.title = message.lines().next().map(String::from);
    record.message = message.into();
    record.files = files;
    record
}

/// A modified file. Each hunk is given as its lines with their markers, and begins at line 10.
pub fn file(path: &str, hunks: &[&str]) -> File {
    let mut file = File::default();
    file.path = path.into();
    file.hunks = hunks.iter().map(|lines| hunk(lines)).collect();
    file.added = file.added_lines().count() as u64;
    file.removed = file.removed_lines().count() as u64;
    file
}

fn hunk(lines: &str) -> Hunk {
    let mut hunk = Hunk::default();
    hunk.text = format!("{lines}\n");
    hunk.old_start = 10;
    hunk.new_start = 10;
    hunk.old_lines = hunk.lines().filter_map(|line| line.old_number).count() as u32;
    hunk.new_lines = hunk.lines().filter_map(|line| line.new_number).count() as u32;
    hunk
}

pub fn person(name: &str, email: &str) -> Person {
    let mut person = Person::default();
    person.name = Some(name.into());
    person.email = Some(email.into());
    person
}

/// `name/address/login`, of which any may be empty or left off.
pub fn written(text: &str) -> Person {
    let mut parts = text.split('/');
    let mut next = || {
        parts
            .next()
            .filter(|part| !part.is_empty())
            .map(String::from)
    };
    let mut person = Person::default();
    (person.name, person.email, person.login) = (next(), next(), next());
    person
}
