//! For random records and random queries, the index gives exactly what a scan with the matcher gives.

use std::collections::BTreeSet;

use fastrand::Rng;
use hunkmail_archive::Index;
use hunkmail_commits::resolve_threads;
use hunkmail_engine::{Search, Sort};
use hunkmail_parse::{Id, Record};
use hunkmail_query::{FIELDS, Query};
use hunkmail_review::{Counting, Grouping, Tally};

use crate::random_mail::{another_copy, mail, pick};
use crate::random_query::{query, term};
use crate::random_review::review;
use crate::scratch::{Scratch, seeds};

const GROUPINGS: [Grouping; 6] = [
    Grouping::Reviewer,
    Grouping::Author,
    Grouping::Month,
    Grouping::Year,
    Grouping::Path,
    Grouping::List,
];

/// Some rounds replace a file, so that the index has merged segments and removed rows. The large
/// ones take it past its first chunk of rows.
fn fill(scratch: &Scratch, random: &mut Rng) {
    scratch.write("data/review", &review(random, 80).concat());
    let mut mails: Vec<String> = Vec::new();
    for (name, count) in [
        ("a", 900),
        ("b", 30),
        ("c", 30),
        ("a", 70),
        ("d", 30),
        ("e", 30),
        ("c", 30),
    ] {
        let mut mbox = String::new();
        for _ in 0..count {
            mails.push(mail(random));
            mbox += &mails[mails.len() - 1];
            if random.u8(..10) == 0 {
                let earlier = &mails[random.usize(..mails.len())];
                mbox += &another_copy(random, earlier);
            }
        }
        scratch.write(&format!("data/{name}"), &mbox);
        scratch.index(&[]);
    }
}

fn ids(records: &[Record]) -> Vec<Id> {
    records.iter().map(|record| record.id).collect()
}

fn assert_in_order(hits: &[Record], sort: Sort) {
    let mut seconds = Vec::new();
    for hit in hits {
        let date = hit.date.or(hit.committed).or(hit.sent);
        seconds.push(match (sort, date, hit.sent) {
            (Sort::Newest, Some(date), _) | (Sort::LatestSent, _, Some(date)) => -date.timestamp(),
            (Sort::Oldest, Some(date), _) => date.timestamp(),
            _ => i64::MAX,
        });
    }
    assert!(seconds.is_sorted());
}

/// Returns whether the query matched some records and not all.
fn assert_equal_to_scan(index: &Index, records: &[Record], text: &str, sort: Sort) -> bool {
    let query = Query::parse(text).unwrap_or_else(|error| panic!("{text}: {error}"));
    resolve_threads(index, &query).unwrap();
    let search = Search {
        sort,
        ..Search::all(&query)
    };
    let hits = index.collect(&search).unwrap();
    // The search has told the query who is who.
    let matching = records.iter().filter(|record| query.matches(record));
    let scanned: BTreeSet<_> = matching.map(|record| record.id).collect();
    assert_eq!(BTreeSet::from_iter(ids(&hits)), scanned, "{text}");
    assert_eq!(hits.len(), scanned.len(), "{text}");
    assert_eq!(index.count(&search).unwrap().hits, hits.len(), "{text}");
    assert_in_order(&hits, sort);
    let limit = Some(3);
    let first_page = index.collect(&Search { limit, ..search }).unwrap();
    assert_eq!(ids(&first_page), ids(&hits[..hits.len().min(3)]), "{text}");
    if index.plan(&query).unwrap().is_exact {
        assert_columns_sum_as_records_do(index, text);
    }
    !scanned.is_empty() && scanned.len() < records.len()
}

/// A term that no index can answer makes the tally load every record.
fn assert_columns_sum_as_records_do(index: &Index, text: &str) {
    let tally = |text: &str| {
        let query = Query::parse(text).unwrap();
        resolve_threads(index, &query).unwrap();
        Tally::of(index, &Search::all(&query), &GROUPINGS, Counting::Changes).unwrap()
    };
    let (from_columns, from_records) = (tally(text), tally(&format!("({text}) NOT title:nowhere")));
    assert_eq!(from_columns.hits, from_records.hits, "{text}");
    for grouping in GROUPINGS {
        assert_eq!(
            from_columns.top_rows(grouping, usize::MAX),
            from_records.top_rows(grouping, usize::MAX),
            "{text}"
        );
    }
}

#[test]
fn the_index_gives_what_a_scan_gives() {
    for seed in seeds() {
        assert_gives_what_a_scan_gives(&Scratch::new(), seed, 500);
    }
}

/// `scratch` must be empty.
pub fn assert_gives_what_a_scan_gives(scratch: &Scratch, seed: u64, queries: usize) {
    println!("seed {seed}");
    let mut random = Rng::with_seed(seed);
    fill(scratch, &mut random);
    let (index, records) = (scratch.open(), scratch.search(""));
    assert!(index.check().unwrap().is_empty());
    let sorts = [
        Sort::Newest,
        Sort::Oldest,
        Sort::Relevance,
        Sort::LatestSent,
    ];

    for field in FIELDS {
        let mut tries = 0..200;
        while !assert_equal_to_scan(
            &index,
            &records,
            &term(&mut random, field, &records),
            Sort::Newest,
        ) {
            assert!(
                tries.next().is_some(),
                "no {}: term tells records apart",
                field.name
            );
        }
    }
    for name in [
        "unread",
        "lossy",
        "reply",
        "cover",
        "backport",
        "superseded",
        "applied",
        "unanswered",
    ] {
        let text = format!("is:{name}");
        assert!(
            assert_equal_to_scan(&index, &records, &text, Sort::Newest),
            "{text}"
        );
    }
    let mut files = records.iter().flat_map(|record| &record.files);
    assert!(files.any(|file| file.at_mask.is_some()));
    let mut telling = 0;
    for _ in 0..queries {
        let text = query(&mut random, &records, 2);
        let sort = pick(&mut random, &sorts);
        telling += usize::from(assert_equal_to_scan(&index, &records, &text, sort));
    }
    assert!(
        10 * telling > 3 * queries,
        "only {telling} queries matched some records and not all"
    );
}
