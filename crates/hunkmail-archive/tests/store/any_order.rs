//! Threads, series and states depend on the mail that is there, and not on how it came or went.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use fastrand::Rng;
use hunkmail_parse::{Id, Kind, Standing};
use hunkmail_query::State;
use hunkmail_review::{Story, Surroundings, Thread};

use crate::random_review::review;
use crate::scratch::{Scratch, seeds};

const ROUNDS: u64 = 6;
const FILES: usize = 12;

#[derive(Debug, PartialEq)]
struct Conclusions {
    standing: Standing,
    evidence: Vec<Id>,
    /// The parts of each version.
    versions: Vec<Vec<Id>>,
}

fn conclusions(scratch: &Scratch) -> BTreeMap<Id, Conclusions> {
    let index = scratch.open();
    let mut all = BTreeMap::new();
    let (mut from_commits, mut from_patches) = (BTreeSet::new(), BTreeSet::new());
    for record in scratch.search("") {
        let standing = record.standing.unwrap();
        let evidence = Surroundings::of(&index, &record, None).evidence().unwrap();
        // What was stored in a write is what a question about this record alone finds.
        for state in [State::Superseded, State::Applied] {
            let is_shown = evidence.iter().any(|piece| piece.ground.state() == state);
            assert_eq!(
                state.holds(standing),
                is_shown && record.kind != Kind::Commit,
                "{state:?} {:?}",
                record.subject
            );
        }
        if record.kind == Kind::Commit {
            let story = Story::of(&index, record.clone()).unwrap();
            let landed = story.patches.iter().filter(|patch| patch.has_landed);
            from_commits.extend(landed.map(|patch| (record.id, patch.record.id)));
        }
        for piece in &evidence {
            if piece.record.kind == Kind::Commit {
                from_patches.insert((piece.record.id, record.id));
            }
        }
        let thread = Thread::around(&index, &record).unwrap();
        assert!(thread.records.iter().any(|mail| mail.id == standing.thread));
        let mut versions = Vec::new();
        for posting in &thread.versions {
            versions.push(
                posting
                    .parts
                    .values()
                    .map(|part| thread.records[*part].id)
                    .collect(),
            );
        }
        let evidence = evidence.iter().map(|piece| piece.record.id).collect();
        all.insert(
            record.id,
            Conclusions {
                standing,
                evidence,
                versions,
            },
        );
    }
    // `dig` of a commit names the patch, and the other way round.
    assert_eq!(from_commits, from_patches);
    all
}

fn assert_equal_to_one_write(worn: &Scratch, mails: &[String]) -> BTreeMap<Id, Conclusions> {
    let fresh = Scratch::new();
    fresh.write("data/all", &mails.concat());
    fresh.index(&[]);
    let (got, want) = (conclusions(worn), conclusions(&fresh));
    assert_eq!(got.len(), want.len());
    for (id, expected) in &want {
        assert_eq!(got[id], *expected, "{id}");
    }
    want
}

#[test]
fn threads_series_and_states_are_the_same_in_any_order_and_after_forgetting() {
    let mut seen = Vec::new();
    for seed in 0..seeds().end * ROUNDS {
        println!("seed {seed}");
        let mut random = Rng::with_seed(seed);
        let mut mails = review(&mut random, 96);
        random.shuffle(&mut mails);
        let mut files: Vec<_> = mails
            .chunks(mails.len().div_ceil(FILES))
            .enumerate()
            .collect();
        let worn = Scratch::new();
        for (name, mails) in &files {
            worn.write(&format!("data/{name}"), &mails.concat());
            worn.index(&[]);
        }
        seen.extend(assert_equal_to_one_write(&worn, &mails).into_values());

        random.shuffle(&mut files);
        for (name, _) in files.split_off(files.len() - 3) {
            fs::remove_file(worn.path(&format!("data/{name}"))).unwrap();
            worn.index(&[]);
        }
        let left: Vec<String> = files.iter().flat_map(|(_, mails)| mails.to_vec()).collect();
        assert_equal_to_one_write(&worn, &left);
    }
    for state in State::ALL {
        let least = match state {
            // Only a mark gives these.
            State::Rejected | State::Deferred => continue,
            State::Withdrawn => 2,
            _ => 20,
        };
        let holding = seen.iter().filter(|record| state.holds(record.standing));
        assert!(holding.count() > least, "{state:?}");
    }
    assert!(
        seen.iter()
            .filter(|record| record.versions.len() > 2)
            .count()
            > 20
    );
}
