//! What must hold of series and versions over a whole list: random mail, and the real list or the
//! archive that `HUNKMAIL_TEST_MAIL` names.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use fastrand::Rng;
use hunkmail_archive::{Archive, Index};
use hunkmail_engine::{Deadline, Records, Search};
use hunkmail_parse::{Id, Record};
use hunkmail_query::Query;
use hunkmail_review::range_diff::range_diff;
use hunkmail_review::{Compared, Relationship, Series, Surroundings, Thread};

use crate::random_review::review;
use crate::scratch::{Scratch, seeds};

/// A series as one of its mails gives it: the name and the parts of each version.
type VersionList = Vec<(String, Vec<Id>)>;

/// What `show` names as each record's versions.
#[derive(Default)]
struct Shown {
    later: BTreeMap<Id, BTreeSet<Id>>,
    earlier: BTreeMap<Id, BTreeSet<Id>>,
}

impl Shown {
    fn of(archive: &Records, parts: &[Record]) -> Shown {
        let mut shown = Shown::default();
        for part in parts {
            let later = shown.later.entry(part.id).or_default();
            let earlier = shown.earlier.entry(part.id).or_default();
            for link in Surroundings::of(archive, part, None).links().unwrap() {
                match link.relationship {
                    Relationship::LaterVersion => later.insert(link.record.id),
                    Relationship::EarlierVersion => earlier.insert(link.record.id),
                    _ => continue,
                };
            }
        }
        shown
    }
}

fn version_list(series: &Series) -> VersionList {
    let mut list = Vec::new();
    for (index, posting) in series.versions().iter().enumerate() {
        let name = posting.name().to_string();
        let named = series.to_show(name.parse().ok());
        assert_eq!(named.unwrap(), index, "{name} is another version");
        let ids = posting
            .parts
            .values()
            .map(|at| series.thread.records[*at].id);
        list.push((name, ids.collect()));
    }
    list
}

/// `series --diff` of each version with the next and the last pairs what `show` links.
fn check_comparisons(series: &Series, list: &VersionList, shown: &Shown) {
    for old in 0..list.len() - 1 {
        for new in BTreeSet::from([old + 1, list.len() - 1]) {
            for pair in range_diff(series, Compared { old, new }, &Deadline::NEVER).unwrap() {
                let Some(id) = pair.old.map(|patch| patch.record.id) else {
                    continue;
                };
                let is_version = |other: &&Id| **other == id || shown.later[&id].contains(other);
                let linked = Vec::from_iter(list[new].1.iter().filter(is_version).copied());
                let paired = Vec::from_iter(pair.new.map(|patch| patch.record.id));
                assert_eq!(paired, linked, "{id} in {}", list[new].0);
            }
        }
    }
}

/// Gives the number of series with several versions.
fn check(archive: &Records) -> usize {
    let query = Query::parse("kind:patch OR is:cover").unwrap();
    let parts = archive.collect(&Search::all(&query)).unwrap();
    let shown = Shown::of(archive, &parts);
    let mut lists: BTreeMap<Id, VersionList> = BTreeMap::new();
    let mut with_versions = 0;
    for part in &parts {
        let (id, later) = (part.id, &shown.later[&part.id]);
        for other in later {
            assert!(
                shown.earlier.get(other).is_none_or(|its| its.contains(&id)),
                "{id}"
            );
        }
        let thread = Thread::around(archive, part).unwrap();
        let Some(series) = Series::of(&thread) else {
            continue;
        };
        let list = version_list(&series);
        let first = list[0].1[0];
        if !lists.contains_key(&first) {
            check_comparisons(&series, &list, &shown);
            with_versions += usize::from(list.len() > 1);
        }
        for (_, ids) in &list {
            for other in ids {
                let known = lists.entry(*other).or_insert_with(|| list.clone());
                assert_eq!(*known, list, "{id} and {other} give different versions");
            }
            if ids.contains(&id) {
                assert!(!ids.iter().any(|other| later.contains(other)), "{id}");
            }
        }
        let mut patches = series.versions()[series.asked].patches();
        if patches.any(|at| thread.records[at].id == id) {
            let is_superseded = part.standing.unwrap().is_superseded;
            assert_eq!(is_superseded, !later.is_empty(), "{id}");
        }
    }
    with_versions
}

#[test]
fn series_and_later_versions_agree_in_random_mail() {
    let mut with_versions = 0;
    for seed in 0..seeds().end * 6 {
        println!("seed {seed}");
        let scratch = Scratch::new();
        scratch.write("data/all", &review(&mut Rng::with_seed(seed), 150).concat());
        scratch.index(&[]);
        with_versions += check(&scratch.open());
    }
    assert!(with_versions > 30, "{with_versions}");
}

#[test]
fn series_and_later_versions_agree_in_real_mail() {
    let Some(path) = std::env::var_os("HUNKMAIL_TEST_MAIL").map(PathBuf::from) else {
        return println!("skipped: HUNKMAIL_TEST_MAIL is not set");
    };
    let scratch = Scratch::new();
    let index = if path.join("index/CURRENT").exists() {
        Index::open(&Archive::at(&path), &mut |_| {}).unwrap()
    } else {
        scratch.writer().index(&[path], &mut |_| {}).unwrap();
        scratch.open()
    };
    let with_versions = check(&index);
    println!("{with_versions} series have several versions");
    assert!(with_versions > 0);
}
