//! After any run of appends, rewrites, moves and deletions, an archive equals one that read the
//! same files for the first time.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

use fastrand::Rng;
use hunkmail_archive::{Index, Notices};
use hunkmail_engine::{Search, TotalsRequest};
use hunkmail_query::Query;
use hunkmail_review::{Counting, Grouping, Tally};

use crate::random_mail::{LISTS, another_copy, mail, pick};
use crate::scratch::{Scratch, seeds};

const FILES: [&str; 4] = ["data/a", "data/b", "data/c", "data/d"];

fn some_copies(random: &mut Rng, mails: &[String]) -> String {
    let mut mbox = String::new();
    for _ in 0..random.usize(1..6) {
        let mail = &mails[random.usize(..mails.len())];
        mbox += &another_copy(random, mail);
    }
    mbox
}

fn change_a_file(random: &mut Rng, scratch: &Scratch, mails: &[String]) {
    let name = pick(random, &FILES);
    let old = fs::read_to_string(scratch.path(name)).unwrap_or_default();
    let more = some_copies(random, mails);
    match random.u8(..8) {
        0 => scratch.write(name, &more),
        1 => scratch.write(name, &(more + &old)),
        2 if !old.is_empty() => fs::remove_file(scratch.path(name)).unwrap(),
        3 if !old.is_empty() => {
            fs::rename(scratch.path(name), scratch.path(pick(random, &FILES))).unwrap();
        }
        4 => {
            // The last mail is indexed while it is half written.
            let half = more.floor_char_boundary(more.len() - 40);
            scratch.write(name, &format!("{old}{}", &more[..half]));
            scratch.index(&[]);
            scratch.write(name, &(old + &more));
        }
        _ => scratch.write(name, &(old + &more)),
    }
}

fn notices(index: &Index) -> BTreeMap<PathBuf, Notices> {
    let files = index.source_files().unwrap();
    files
        .iter()
        .map(|file| (file.path.clone(), file.notices().unwrap()))
        .collect()
}

fn assert_equal(worn: &Scratch, fresh: &Scratch) {
    let mut queries = vec![String::new(), "cc:lamp".into(), "recipient:iz@".into()];
    queries.extend(LISTS.map(|list| format!("list:{list}")));
    for query in queries {
        assert_eq!(worn.search(&query), fresh.search(&query), "{query}");
    }
    let [worn, fresh] = [worn, fresh].map(Scratch::open);
    assert_eq!(
        worn.engine().record_counts().unwrap(),
        fresh.engine().record_counts().unwrap()
    );
    assert_eq!(notices(&worn), notices(&fresh));
    let everything = Query::parse("").unwrap();
    let search = Search::all(&everything);
    let [worn, fresh] = [worn, fresh].map(|index| {
        let totals = index.totals(&search, TotalsRequest::default()).unwrap();
        let tally = Tally::of(&index, &search, &[Grouping::List], Counting::Changes);
        (
            totals.unwrap().repeated.len(),
            tally.unwrap().top_rows(Grouping::List, usize::MAX),
        )
    });
    assert_eq!(worn, fresh);
}

#[test]
fn an_archive_that_followed_every_change_equals_a_fresh_one() {
    for seed in seeds() {
        println!("seed {seed}");
        let mut random = Rng::with_seed(seed);
        let mails: Vec<_> = (0..25).map(|_| mail(&mut random)).collect();
        let worn = Scratch::new();
        worn.write("data/hunkmail.toml", "checkpoint_kib = 3");
        for _ in 0..30 {
            for _ in 0..random.usize(1..3) {
                change_a_file(&mut random, &worn, &mails);
            }
            worn.index(&[]);
            let fresh = Scratch::new();
            for name in FILES {
                if worn.path(name).exists() {
                    fs::copy(worn.path(name), fresh.path(name)).unwrap();
                }
            }
            fresh.index(&[]);
            assert_equal(&worn, &fresh);
        }
    }
}

#[test]
fn an_archive_that_lost_most_of_its_mail_shrinks_without_its_sources() {
    let mut random = Rng::with_seed(0);
    let scratch = Scratch::new();
    let kept: Vec<_> = (0..20).map(|_| mail(&mut random)).collect();
    let filler = "lamp ".repeat(100_000);
    let large: String = (0..3)
        .map(|_| mail(&mut random).replacen("\n\n", &format!("\n\n{filler}\n"), 1))
        .collect();
    scratch.write("kept", &(kept.concat() + &some_copies(&mut random, &kept)));
    scratch.index(&["kept"]);
    let expected = scratch.search("");
    let expected_notices = notices(&scratch.open());
    assert!(expected_notices.values().any(|notices| notices.total() > 0));
    scratch.write("data/large", &large);
    scratch.index(&[]);
    let generation = || fs::read(scratch.path("index/CURRENT")).unwrap();
    let before = generation();

    fs::rename(scratch.path("kept"), scratch.path("away")).unwrap();
    fs::remove_file(scratch.path("data/large")).unwrap();
    assert_eq!(scratch.index(&[]).removed, 3);
    assert_ne!(generation(), before);
    assert_eq!(scratch.search(""), expected);
    assert_eq!(notices(&scratch.open()), expected_notices);

    fs::rename(scratch.path("away"), scratch.path("kept")).unwrap();
    assert_eq!(scratch.index(&[]).added, 0);
    assert_eq!(scratch.search(""), expected);
}
