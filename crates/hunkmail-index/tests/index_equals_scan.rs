//! For random records and random queries, the index gives exactly what a scan with the matcher gives.

use std::collections::BTreeSet;
use std::fs;
use std::ops::ControlFlow;

use fastrand::Rng;
use hunkmail_index::{Archive, Search, Sort};
use hunkmail_query::{Query, quote};

/// Among them, letters whose case folds to another length or to ASCII: Kelvin, long s, sigma, dotted I.
const PIECES: [&str; 30] = [
    "lamp",
    "Lamp",
    "LAMP",
    "lock",
    "loc\u{212a}",
    "spin_lock",
    "SpinLock",
    "ſpin",
    "straße",
    "STRAẞE",
    "οδός",
    "ΟΔΌΣ",
    "İz",
    "iz",
    "ız",
    "café",
    "cafe\u{301}",
    "Cafe",
    "灯台",
    "の光",
    "->",
    "&",
    "(",
    "/*",
    "//",
    " ",
    " ",
    "_",
    "x",
    "42",
];
const TEXT_FIELDS: [&str; 17] = [
    "added",
    "removed",
    "changed",
    "context",
    "function",
    "introduced",
    "dropped",
    "path",
    "author",
    "title",
    "message",
    "trailer",
    "s",
    "b",
    "nq",
    "q",
    "a",
];

fn text(random: &mut Rng, pieces: usize) -> String {
    (0..random.usize(1..=pieces))
        .map(|_| random.choice(PIECES).unwrap())
        .collect()
}

fn word(random: &mut Rng) -> String {
    random.choice(&PIECES[..20]).unwrap().to_string()
}

fn file(random: &mut Rng) -> String {
    let path = format!(
        "{}/{}.{}",
        word(random),
        word(random),
        random.choice(["c", "py"]).unwrap()
    );
    let markers: Vec<_> = (0..random.usize(..5))
        .map(|_| random.choice(['+', '-', ' ']).unwrap())
        .chain(['+'])
        .collect();
    let count = |other| markers.iter().filter(|marker| **marker != other).count();
    let header = format!(
        "--- a/{path}\n+++ b/{path}\n@@ -1,{} +1,{} @@ {}\n",
        count('+'),
        count('-'),
        text(random, 2)
    );
    header
        + &markers
            .iter()
            .map(|marker| format!("{marker}{}\n", text(random, 6)))
            .collect::<String>()
}

fn mail(random: &mut Rng) -> String {
    let date = format!(
        "Date: {} Jun {} 23:30:00 -0100\n",
        random.u8(1..=30),
        random.u16(2019..2023)
    );
    let header = format!(
        "From: {} <a@example.org>\nTo: {}\nSubject: {}\n",
        word(random),
        word(random),
        text(random, 4)
    );
    let message = format!(
        "{}\n> {}\n\nAcked-by: {}\n---\n{}\n",
        text(random, 6),
        text(random, 3),
        word(random),
        word(random)
    );
    let files: String = (0..random.usize(..3)).map(|_| file(random)).collect();
    format!(
        "From a@example.org Mon Jun  3 09:00:00 2024\n{header}{}\n{message}{files}\n",
        if random.u8(..9) > 0 { &date } else { "" }
    )
}

fn regex(random: &mut Rng) -> String {
    let part = |random: &mut Rng| {
        let (a, b) = (word(random), word(random));
        let forms = [
            format!("({a}|{b})"),
            format!("({a})?"),
            format!("(?i:{a})"),
            format!("({a}|){{2}}"),
            format!("({a})+"),
            a,
        ];
        let classes = [".", ".*", r"\w", r"\b", "[kK]", "[^l]", "^", "$"].map(String::from);
        if random.u8(..4) == 0 {
            random.choice(classes).unwrap()
        } else {
            random.choice(forms).unwrap()
        }
    };
    (0..random.usize(1..4)).map(|_| part(random)).collect()
}

fn query(random: &mut Rng, depth: u8) -> String {
    let field = random.choice(TEXT_FIELDS).unwrap();
    let facts = [
        "date:2020",
        "since:2021-06-15",
        "kind:mail",
        "lines:>4",
        "files:1",
        "is:comment-only",
        "path:*.py",
    ];
    match random.u8(..if depth == 0 { 8 } else { 12 }) {
        0..=2 => format!("{field}:{}", quote(&text(random, 2))),
        3 | 4 => format!("{field}:/{}/", regex(random)),
        5 => word(random) + random.choice(["", "*"]).unwrap(),
        6 => quote(&(word(random) + &text(random, 1))),
        7 => random.choice(facts).unwrap().into(),
        8 => format!("NOT ({})", query(random, depth - 1)),
        9 => format!(
            "({} OR {})",
            query(random, depth - 1),
            query(random, depth - 1)
        ),
        _ => format!(
            "({} {})",
            query(random, depth - 1),
            query(random, depth - 1)
        ),
    }
}

#[test]
fn the_index_gives_what_a_scan_gives() {
    let mut telling = 0;
    for seed in 0..std::env::var("HUNKMAIL_TEST_SEEDS").map_or(1, |count| count.parse().unwrap()) {
        let (mut random, folder) = (Rng::with_seed(seed), tempfile::tempdir().unwrap());
        let archive = Archive::at(folder.path());
        let writer = archive.writer(|_| false).unwrap();
        // Some rounds replace a file, so that the index has merged segments and deleted records.
        for name in ["a", "b", "c", "a", "d", "e", "c"] {
            fs::write(
                archive.data().join(name),
                (0..30).map(|_| mail(&mut random)).collect::<String>(),
            )
            .unwrap();
            writer.index(&[], &mut |_| {}).unwrap();
        }
        let mut records = Vec::new();
        hunkmail_parse::read_path(&archive.data(), |record| {
            records.extend(record.ok());
            ControlFlow::Continue(())
        });
        let index = archive.open().unwrap();
        for _ in 0..500 {
            let text = query(&mut random, 2);
            let query = Query::parse(&text).unwrap_or_else(|error| panic!("{text}: {error}"));
            let scanned: BTreeSet<_> = records
                .iter()
                .filter(|record| query.matches(record))
                .map(|record| record.id)
                .collect();
            let sort = random
                .choice([Sort::Newest, Sort::Oldest, Sort::Relevance])
                .unwrap();
            let ids = |limit| -> Vec<_> {
                index
                    .collect(&Search {
                        sort,
                        limit,
                        ..Search::all(&query)
                    })
                    .unwrap()
                    .iter()
                    .map(|record| record.id)
                    .collect()
            };
            let found = ids(None);
            assert_eq!(
                found.iter().copied().collect::<BTreeSet<_>>(),
                scanned,
                "seed {seed}: {text}"
            );
            assert_eq!(
                (index.count(&Search::all(&query)).unwrap().hits, found.len()),
                (scanned.len(), scanned.len()),
                "{text}"
            );
            assert_eq!(
                ids(Some(3)),
                found[..found.len().min(3)],
                "seed {seed}: {text}"
            );
            telling += usize::from(!scanned.is_empty() && scanned.len() < records.len());
        }
    }
    assert!(
        telling > 150,
        "only {telling} queries matched some records and not all"
    );
}
