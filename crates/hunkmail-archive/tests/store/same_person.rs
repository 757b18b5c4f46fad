//! Counting, trailers, versions and `is:unanswered` agree on who is the same person: in random
//! mail, and in the real list or the archive that `HUNKMAIL_TEST_MAIL` names.

use std::collections::HashMap;
use std::path::PathBuf;

use fastrand::Rng;
use hunkmail_archive::{Archive, Index};
use hunkmail_engine::{Records, Search};
use hunkmail_facts::people::{Identity, People};
use hunkmail_facts::trailers::Offer;
use hunkmail_parse::{Kind, Person, Record};
use hunkmail_query::Query;

use crate::random_mail::pick;
use crate::scratch::{Scratch, seeds};

/// Each person's spellings. The last two people are namesakes.
const PEOPLE: [&[&str]; 5] = [
    &[
        "Ada Lind <ada@example.org>",
        "\"Lind, Ada\" <al@example.com>",
        "Ada M. Lind (Lamps) <ada+lamp@example.org>",
    ],
    &[
        "Bo Søndergaard <bo@example.org>",
        "Bo Sondergaard - Coast Guard <bs@example.com>",
        "Sondergaard Bo <bo@mail.example.org>",
    ],
    &["Eva Lind <eva@example.org>", "eva <EVA@example.org>"],
    &["Jan Ek <jan@north.example.org>"],
    &["Jan Ek <jan@south.example.org>"],
];

/// A patch by one person, which another acks or the same one pings, and then sends again.
fn exchange(random: &mut Rng, number: usize, author: usize, other: usize) -> String {
    let mail = |id: &str, from: &str, subject: &str, rest: &str| {
        format!(
            "From a@example.org Mon Jun  3 09:00:00 2024\nFrom: {from}\n\
             Date: {id} Jun 2024 09:00:00 +0000\nSubject: {subject} title {number}\n\
             Message-ID: <{number}.{id}@example.org>\n{rest}\n\n"
        )
    };
    let diff =
        |line| format!("\n---\n--- a/{number}.c\n+++ b/{number}.c\n@@ -1 +1 @@\n-a\n+{line}");
    let [from, named] = [author, other].map(|person| pick(random, PEOPLE[person]));
    let [writer, again] = [other, other].map(|person| pick(random, PEOPLE[person]));
    let text = if author == other {
        "Ping:"
    } else {
        "Acked-by:"
    };
    let ack = format!("To: {from}\nIn-Reply-To: <{number}.1@example.org>\n\n{text} {named}");
    let mut mails = mail("1", from, "[PATCH]", &diff(number)) + &mail("2", writer, "Re:", &ack);
    // Nothing in a patch tells which of two namesakes has sent it.
    if author == other || author.min(other) < 3 {
        mails += &mail("3", again, "[PATCH]", &diff(number + 1));
    }
    mails
}

fn all(archive: &Records) -> Vec<Record> {
    let query = Query::parse("").unwrap();
    archive.collect(&Search::all(&query)).unwrap()
}

/// Compares the rule for two spellings with the rows of `stats`.
struct Agreement<'a> {
    people: &'a People,
    /// The spellings in each row.
    rows: HashMap<&'a str, Vec<Identity>>,
    pairs: usize,
    /// The pairs that only a third spelling shows to be one person.
    indirect: usize,
    faults: Vec<String>,
}

impl Agreement<'_> {
    fn check(&mut self, record: &Record, a: &Person, b: &Person, is_same: bool) {
        let (Some(row), Some(other_row)) = (self.people.known_name(a), self.people.known_name(b))
        else {
            return;
        };
        self.pairs += 1;
        if is_same == (row == other_row) {
            return;
        }
        let [one, other] = [a, b].map(Identity::of);
        let is_between = |third: &Identity| third.is(&one) && third.is(&other);
        if !is_same && !one.is(&other) && self.rows[row].iter().any(is_between) {
            self.indirect += 1;
        } else {
            let id = record.id;
            self.faults
                .push(format!("{id}: {a} is {row}, and {b} is {other_row}"));
        }
    }
}

/// Gives the number of pairs that it compared.
fn check(archive: &Records) -> usize {
    let records = all(archive);
    let people = archive.people().unwrap();
    let mut agreement = Agreement {
        people,
        rows: HashMap::new(),
        pairs: 0,
        indirect: 0,
        faults: Vec::new(),
    };
    let mut by_message_id = HashMap::new();
    for record in &records {
        let row = people.name(&record.author).unwrap_or_default();
        agreement
            .rows
            .entry(row)
            .or_default()
            .push(Identity::of(&record.author));
        by_message_id.insert(&record.message_id, record);
    }
    let mut by_title = HashMap::new();
    for record in &records {
        let author = Identity::author_of(record);
        if record.kind == Kind::Mail {
            let offer = Offer::of(record);
            for (trailers, is_same) in [(offer.valid, true), (offer.in_anothers_name, false)] {
                for named in trailers.iter().flat_map(|trailer| &trailer.person) {
                    agreement.check(record, &record.author, named, is_same);
                }
            }
        }
        let mut met = Vec::new();
        if record.in_reply_to.is_some() {
            met.extend(by_message_id.get(&record.in_reply_to).copied());
        }
        if record.kind == Kind::Patch {
            met.extend(by_title.insert(record.bare_title(), record));
        }
        for other in met {
            let is_same = author.is(&Identity::author_of(other));
            agreement.check(record, &record.author, &other.author, is_same);
        }
        // A reply from another row is an answer, unless it is from the one who sent the patch.
        if let Some(patch) = by_message_id.get(&record.in_reply_to)
            && patch.standing.unwrap().is_unanswered
            && record.kind == Kind::Mail
            && record.in_reply_to.is_some()
            && record.has_reply_subject()
            && patch.sender == patch.author
        {
            agreement.check(record, &record.author, &patch.author, true);
        }
    }
    let Agreement {
        pairs,
        indirect,
        faults,
        ..
    } = agreement;
    println!("{pairs} pairs, of which {indirect} are one only through a third spelling");
    assert!(faults.is_empty(), "{}", faults.join("\n"));
    pairs
}

#[test]
fn random_mail_has_the_people_who_wrote_it() {
    for seed in seeds() {
        let mut random = Rng::with_seed(seed);
        let pairs = Vec::from_iter((0..75).map(|number| (number % 5, number / 5 % 5)));
        let mut mbox = String::new();
        for (number, (author, other)) in pairs.iter().enumerate() {
            mbox += &exchange(&mut random, number, *author, *other);
        }
        let scratch = Scratch::new();
        scratch.write("list.mbox", &mbox);
        scratch.index(&["list.mbox"]);
        assert!(check(&scratch.open()) > 150);

        for patch in scratch.search("mid:.1@") {
            let number = patch.title.unwrap()["title ".len()..].parse::<usize>();
            let (author, other) = pairs[number.unwrap()];
            let standing = patch.standing.unwrap();
            let by = format!("seed {seed}: {author} and {other}");
            assert_eq!(standing.is_unanswered, author == other, "{by}");
            assert_eq!(standing.is_superseded, author == other, "{by}");
            assert_eq!(patch.reviewers.is_empty(), author == other, "{by}");
        }
    }
}

#[test]
fn real_mail_has_one_answer() {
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
    assert!(check(&index) > 0);
}
