//! Queries for the random mail. Terms are drawn from the table of fields, so none can be missed.

use fastrand::Rng;
use hunkmail_parse::Record;
use hunkmail_query::{FIELDS, FieldInfo, Key, Meaning, Measure, State, TextField, quote};

use crate::random_mail::{HASHES, NUMBERS, pick, text, word};

pub fn query(random: &mut Rng, records: &[Record], depth: u8) -> String {
    let choice = random.u8(..if depth == 0 { 8 } else { 13 });
    let field = &FIELDS[random.usize(..FIELDS.len())];
    let inner = |random: &mut Rng| query(random, records, depth - 1);
    match choice {
        0..=5 => term(random, field, records),
        6 => format!("{}{}", word(random), pick(random, &["", "*"])),
        7 => quote(&format!("{}{}", word(random), text(random, 1))),
        8 => format!("NOT ({})", inner(random)),
        9 => format!("({} OR {})", inner(random), inner(random)),
        // Beside a line term, a path picks files.
        10 => format!(
            "({}path:{} {})",
            pick(random, &["", "NOT "]),
            word(random),
            inner(random)
        ),
        _ => format!("({} {})", inner(random), inner(random)),
    }
}

pub fn term(random: &mut Rng, field: &FieldInfo, records: &[Record]) -> String {
    let value = match field.meaning {
        Meaning::Path if random.bool() => pick(random, &["*.py", "la*/", "**/i?.c"]).into(),
        Meaning::Path => pattern(random, TextField::Path, records),
        Meaning::Folder => quote(&folder(random, records)),
        Meaning::Text(text) | Meaning::Pickaxe(text) => pattern(random, text, records),
        Meaning::Key(Key::Is) if random.u8(..3) == 0 => pick(random, &State::ALL).name().into(),
        Meaning::Thread => records[random.usize(..records.len())].id.to_string(),
        Meaning::Key(key) => key_value(random, key, records),
        Meaning::SubjectOrBody => pattern(random, TextField::Subject, records),
        Meaning::ListId => {
            let mut lists = Vec::from_iter(records[random.usize(..records.len())].lists());
            lists.push("lamp.example.org");
            pick(random, &lists).into()
        }
        Meaning::Reviewer => pattern(random, TextField::Author, records),
        Meaning::Person | Meaning::ReviewedBy => {
            let author = &records[random.usize(..records.len())].author;
            quote(author.label().unwrap_or("nobody"))
        }
        Meaning::Status => pick(
            random,
            &["added", "modified", "deleted", "renamed", "copied"],
        )
        .into(),
        Meaning::Count(_) | Meaning::Range(Measure::Lines | Measure::Files) => {
            pick(random, &["1", ">4", "<=1", "2..3"]).into()
        }
        Meaning::Range(_) | Meaning::Since | Meaning::Until => {
            pick(random, &["2020", "2021-06-15", "2019-06"]).into()
        }
    };
    format!("{}:{value}", field.name)
}

fn pattern(random: &mut Rng, in_text: TextField, records: &[Record]) -> String {
    match random.u8(..3) {
        0 => format!("/{}/", regex(random)),
        1 => quote(&text(random, 2)),
        _ => quote(&start_of_a_line(random, in_text, records)),
    }
}

fn folder(random: &mut Rng, records: &[Record]) -> String {
    let Some(file) = records[random.usize(..records.len())].files.first() else {
        return "lamp".into();
    };
    match file.path.rsplit_once('/') {
        Some((folder, _)) if random.bool() => folder.into(),
        _ => file.path.clone(),
    }
}

fn start_of_a_line(random: &mut Rng, text: TextField, records: &[Record]) -> String {
    let mut start = String::from("lamp");
    text.any_line(&records[random.usize(..records.len())], &mut |line| {
        if !line.trim().is_empty() {
            start = line.trim().chars().take(6).collect();
        }
        random.bool()
    });
    start
}

fn regex(random: &mut Rng) -> String {
    let mut regex = String::new();
    for _ in 0..random.usize(1..4) {
        let (a, b) = (word(random), word(random));
        regex += &match random.u8(..8) {
            0 => format!("({a}|{b})"),
            1 => format!("({a})?"),
            2 => format!("(?i:{a})"),
            3 => format!("({a}|){{2}}"),
            4 => format!("({a})+"),
            5 => a.into(),
            _ => pick(random, &[".", ".*", r"\w", r"\b", "[kK]", "[^l]", "^", "$"]).into(),
        };
    }
    regex
}

fn key_value(random: &mut Rng, key: Key, records: &[Record]) -> String {
    let stored = hunkmail_query::keys::values(&records[random.usize(..records.len())], key).pop();
    let hash = pick(random, &HASHES);
    match key {
        Key::Is => hunkmail_facts::TRAITS[random.usize(..hunkmail_facts::TRAITS.len())]
            .name
            .into(),
        Key::Kind | Key::Dialect => stored.unwrap_or_default(),
        Key::PatchId => stored.unwrap_or(hash.into())[..random.usize(7..=40)].into(),
        Key::Revision if random.u8(..3) == 0 => pick(random, &NUMBERS).to_string(),
        Key::Revision if random.u8(..3) == 0 => hash[..5].into(),
        Key::Revision | Key::Fixes | Key::Reverts | Key::Blob | Key::OldBlob | Key::NewBlob => {
            hash[..pick(random, &[7, 8, 12, 40])].into()
        }
    }
}
