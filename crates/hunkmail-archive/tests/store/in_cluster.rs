//! A real OpenSearch gives the answers of one embedded index, however many archives write to it.

use std::path::{Path, PathBuf};
use std::{fs, thread};

use fastrand::Rng;
use hunkmail_archive::Index;
use hunkmail_engine::{Search, Sort, TotalsRequest};
use hunkmail_parse::Record;
use hunkmail_query::Query;
use hunkmail_review::{Counting, Grouping, Tally};

use crate::equals_scan::assert_gives_what_a_scan_gives;
use crate::parser_fixes::{self, apply_fix, ids, stale, titles};
use crate::random_mail::{another_copy, mail};
use crate::random_review::review;
use crate::scratch::{Scratch, seeds};
use crate::test_cluster::TestCluster;

const GROUPINGS: [Grouping; 5] = [
    Grouping::Author,
    Grouping::Reviewer,
    Grouping::Month,
    Grouping::Path,
    Grouping::List,
];

fn hits(index: &Index, query: &Query, sort: Sort) -> Vec<Record> {
    let search = Search {
        sort,
        with_reviewers: true,
        ..Search::all(query)
    };
    let mut records = index.collect(&search).unwrap();
    for record in &mut records {
        record.reviewers.sort_by_key(|person| format!("{person:?}"));
    }
    records
}

/// Returns the number of hits.
fn assert_same_answers(got: &Index, want: &Index, text: &str) -> usize {
    let query = Query::parse(text).unwrap();
    for sort in [Sort::Newest, Sort::Oldest, Sort::LatestSent] {
        let (got, want) = (hits(got, &query, sort), hits(want, &query, sort));
        assert_eq!(got.len(), want.len(), "{text}");
        for (got, want) in got.iter().zip(&want) {
            assert_eq!(got, want, "{text}");
        }
    }
    let search = Search::all(&query);
    let [got, want] = [got, want].map(|index| {
        let tally = Tally::of(index, &search, &GROUPINGS, Counting::Changes).unwrap();
        let totals = index.totals(&search, TotalsRequest::default()).unwrap();
        let repeated = totals.map(|totals| totals.repeated.len());
        (
            tally.hits,
            repeated,
            GROUPINGS.map(|by| tally.top_rows(by, usize::MAX)),
        )
    });
    assert_eq!(got, want, "{text}");
    got.0
}

fn assert_same_as_one_archive(cluster: &TestCluster, sources: &[PathBuf]) {
    let one = Scratch::new();
    one.writer().index(sources, &mut |_| {}).unwrap();
    let (got, want) = (Scratch::in_cluster(cluster).open(), one.open());
    assert!(assert_same_answers(&got, &want, "") > 0);
    assert_eq!(
        got.engine().record_counts().unwrap(),
        want.engine().record_counts().unwrap()
    );
    assert!(!got.is_unfinished());
}

/// A review and copies of other mail, strewn over some files.
fn strew_mail(random: &mut Rng, files: &[PathBuf]) {
    let mut mails = review(random, 120);
    for _ in 0..40 {
        let original = mail(random);
        for _ in 0..random.usize(..3) {
            mails.push(another_copy(random, &original));
        }
        mails.push(original);
    }
    random.shuffle(&mut mails);
    for (file, own) in files
        .iter()
        .zip(mails.chunks(mails.len().div_ceil(files.len())))
    {
        fs::write(file, own.concat()).unwrap();
    }
}

fn at_once(writers: &[Scratch], work: impl Fn(usize, &Scratch) + Sync) {
    thread::scope(|scope| {
        for (number, writer) in writers.iter().enumerate() {
            let work = &work;
            scope.spawn(move || work(number, writer));
        }
    });
}

fn index_source(writer: &Scratch, source: &Path) {
    let summary = writer.writer().index(&[source.into()], &mut |_| {});
    assert_eq!(summary.unwrap().failed, 0);
}

#[test]
fn the_cluster_gives_what_a_scan_gives() {
    for seed in seeds() {
        let Some(cluster) = TestCluster::new() else {
            return;
        };
        assert_gives_what_a_scan_gives(&Scratch::in_cluster(&cluster), seed, 150);
    }
}

#[test]
fn writers_that_index_forget_and_reindex_at_once_give_what_one_archive_gives() {
    for seed in seeds() {
        let Some(cluster) = TestCluster::new() else {
            return;
        };
        println!("seed {seed}");
        let mut random = Rng::with_seed(seed);
        let folder = tempfile::tempdir().unwrap();
        let files: Vec<_> = (0..9)
            .map(|name| folder.path().join(name.to_string()))
            .collect();
        strew_mail(&mut random, &files);
        let writers = [0; 3].map(|_| Scratch::in_cluster(&cluster));
        at_once(&writers, |number, writer| {
            index_source(writer, &files[number]);
            index_source(writer, &files[3 + number]);
        });
        assert_same_as_one_archive(&cluster, &files[..6]);

        at_once(&writers, |number, writer| {
            if number < 2 {
                writer.writer().reindex(&mut |_| {}).unwrap();
            }
            index_source(writer, &files[6 + number]);
        });
        assert_same_as_one_archive(&cluster, &files);
        let indexes = cluster.call("GET", &format!("_cat/indices/{}.*", cluster.name), "");
        assert_eq!(indexes.lines().count(), 1, "{indexes}");

        at_once(&writers, |number, writer| {
            let own = &files[number..=number];
            writer.writer().forget(own, &mut |_| {}).unwrap();
        });
        assert_same_as_one_archive(&cluster, &files[3..]);

        strew_mail(&mut random, &files);
        at_once(&writers, |_, writer| assert!(writer.index(&[]).sent > 0));
        assert_same_as_one_archive(&cluster, &files[3..]);
        for writer in &writers {
            assert!(writer.open().check().unwrap().is_empty());
            assert_eq!(writer.index(&[]).sent, 0);
        }
    }
}

#[test]
fn a_reader_keeps_its_view_or_fails_but_never_mixes_two() {
    let Some(cluster) = TestCluster::new() else {
        return;
    };
    let writer = Scratch::in_cluster(&cluster);
    writer.write("data/1", &parser_fixes::mail(1));
    writer.index(&[]);
    let everything = Query::parse("").unwrap();
    let read = |index: &Index| index.collect(&Search::all(&everything));
    let reader = Scratch::in_cluster(&cluster).open();
    let before = read(&reader).unwrap();

    writer.write("data/2", &parser_fixes::mail(2));
    fs::remove_file(writer.path("data/1")).unwrap();
    writer.index(&[]);
    assert_eq!(read(&reader).unwrap(), before);
    assert!(!reader.is_current() && writer.open().is_current());

    // This deletes the index that the reader began with.
    writer.writer().reindex(&mut |_| {}).unwrap();
    let error = read(&reader).unwrap_err().to_string();
    assert!(
        error.contains("changed while they were being read"),
        "{error}"
    );
}

#[test]
fn a_parser_fix_on_one_writer_keeps_old_ids_and_the_other_writers_mail() {
    let Some(cluster) = TestCluster::new() else {
        return;
    };
    let [mut first, mut second, mut reader] = [0; 3].map(|_| Scratch::in_cluster(&cluster));
    for (number, writer) in [(1, &first), (2, &second)] {
        writer.write("data/box", &parser_fixes::mail(number));
        writer.index(&[]);
    }
    let old_ids = ids(&reader);

    apply_fix(&mut first, 0);
    first.index(&[]);
    let error = Index::open(&reader.archive, &mut |_| {}).err().unwrap();
    assert!(error.to_string().contains("another release"), "{error}");
    apply_fix(&mut reader, 0);
    assert_eq!(titles(&reader, &old_ids), ["lens 1", "lamp 2"]);
    assert_eq!(stale(&first), 1);
    let error = second.writer().index(&[], &mut |_| {}).unwrap_err();
    assert!(error.to_string().contains("another release"), "{error}");

    apply_fix(&mut second, 0);
    second.index(&[]);
    second.writer().reindex(&mut |_| {}).unwrap();
    assert_eq!(titles(&reader, &old_ids), ["lens 1", "lens 2"]);
    assert_eq!((stale(&first), ids(&reader).len()), (0, 2));
}

#[test]
fn only_a_search_by_one_of_its_writers_migrates_the_cluster() {
    let Some(cluster) = TestCluster::new() else {
        return;
    };
    let (mut writer, mut stranger) = (Scratch::in_cluster(&cluster), Scratch::new());
    for (number, scratch) in [(1, &mut writer), (2, &mut stranger)] {
        scratch.write("data/box", &parser_fixes::mail(number));
        scratch.index(&[]);
        apply_fix(scratch, 0);
    }
    stranger.archive = stranger
        .archive
        .in_cluster(cluster.address().parse().unwrap());
    let error = Index::open(&stranger.archive, &mut |_| {}).err().unwrap();
    assert!(error.to_string().contains("another release"), "{error}");

    assert!(!writer.open().is_unfinished());
    assert_eq!(titles(&stranger, &ids(&stranger)), ["lamp 1"]);
}

#[test]
fn what_the_cluster_has_lost_is_found_and_sent_again() {
    let Some(cluster) = TestCluster::new() else {
        return;
    };
    let writer = Scratch::in_cluster(&cluster);
    writer.write("box", &(parser_fixes::mail(1) + &parser_fixes::mail(2)));
    writer.index(&["box"]);
    let before = writer.search("");

    let (name, id) = (&cluster.name, before[0].id);
    cluster.call("DELETE", &format!("{name}/_doc/{id}?refresh=true"), "");
    let mismatch = writer.open().check().unwrap().cluster;
    assert_eq!((mismatch.missing, mismatch.stale), (1, 0));
    writer.writer().reindex(&mut |_| {}).unwrap();
    assert_eq!(writer.search(""), before);

    fs::remove_file(writer.path("box")).unwrap();
    cluster.call("DELETE", &format!("{name}.*"), "");
    assert_eq!(writer.index(&[]).sent, 2);
    assert_eq!(writer.search(""), before);
}

#[test]
fn opensearchs_limits_on_terms_clauses_buckets_and_nesting_change_no_answer() {
    let Some(cluster) = TestCluster::new() else {
        return;
    };
    let change = |path: &str| format!("--- a/{path}\n+++ b/{path}\n@@ -1 +1 @@\n-old\n+new \"\\\n");
    let with_diff =
        |number, diff: &str| parser_fixes::mail(number).replace("Text", &format!("---\n{diff}\n"));
    let long = "x".repeat(40_000);
    let many: String = (0..21_000)
        .map(|number| change(&format!("lamp/{number}.c")))
        .collect();
    let mbox = [
        with_diff(1, &change(&format!("{long}.h"))),
        with_diff(2, &change("\u{1}horn.h")).replace("Ada", &long[..5000]),
        with_diff(3, &many),
    ];
    let [got, want] = [Scratch::in_cluster(&cluster), Scratch::new()].map(|scratch| {
        scratch.write("data/box", &mbox.concat());
        assert_eq!(scratch.index(&[]).failed, 0);
        scratch.open()
    });
    let phrases = (0..200).map(|number| format!("body:/(first|second) phrase {number}/ OR "));
    let many_clauses = phrases.collect::<String>() + "added:new";
    for (query, count) in [
        ("", 3),
        ("path:*.h", 2),
        ("NOT path:20999", 2),
        ("author:/x{50}/", 1),
        (&many_clauses, 3),
        (r#"added:/new "\\/"#, 3),
    ] {
        assert_eq!(assert_same_answers(&got, &want, query), count, "{query}");
    }
}
