//! A faulty server stands between `fetch` and an archive that keeps growing, and `fetch` is killed
//! at random. No record may ever be lost, and one clean run must complete the mirror.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::{Duration, Instant};

use fastrand::Rng;

use super::lists::{List, Pony, RawMbox, mail_of, months_ago, numbers_in};
use super::public_inbox::{self, InboxSite};
use crate::support::mail::gzip;
use crate::support::server::{Request, STALL, Server, answer, open_ended};
use crate::support::{Ran, Sandbox, strings, tools};

const RUNS: usize = 8;
/// A mail of no archive here. A mirror cannot tell, and may gain it.
const STRANGER: usize = 999;
const FIRST_NEW_NUMBER: usize = 500;
/// Finds no stump of a mail that was cut. That gives way to the whole mail, which is no loss.
const WHOLE: &str = r"added:/^period_\d+\(\d+\);$/";

pub struct Target<'a> {
    pub origin: &'a str,
    /// Those of `fetch`, beginning with the URL's path.
    pub arguments: &'a [&'a str],
    /// The mails that it has at first.
    pub numbers: Vec<usize>,
    pub post: &'a (dyn Fn(usize) + Sync),
}

impl Target<'_> {
    pub fn assert_survives(mut self, seed: u64) {
        let mut random = Rng::with_seed(seed);
        let faults = Arc::new(Mutex::new(Some(random.fork())));
        let server = faulty_server(self.origin, faults.clone());
        let url = server.url(self.arguments[0]);
        let fetch = [&["fetch", &url], &self.arguments[1..]].concat();
        let impatient = [&fetch[..], &["--timeout=1"]].concat();

        let sandbox = Sandbox::new();
        let mut whole_records = BTreeSet::new();
        let mut history = format!("seed {seed}\n");
        for run in 0..RUNS {
            if run % 3 == 2 {
                self.numbers.push(FIRST_NEW_NUMBER + run);
                (self.post)(FIRST_NEW_NUMBER + run);
            }
            let lifetime = match random.bool() {
                true => Duration::from_millis(random.u64(..400)),
                false => Duration::from_secs(4),
            };
            let ran = run_for(&sandbox, &impatient, lifetime);
            history += &ran.err;
            assert!(matches!(ran.code, None | Some(0 | 2)), "{history}");

            sandbox.run(&["index"]).ok();
            let now = whole_records_in(&sandbox);
            assert!(now.is_superset(&whole_records), "{history}");
            whole_records = now;
        }

        *faults.lock().unwrap() = None;
        history += &sandbox.run(&fetch).err;
        assert!(whole_records_in(&sandbox).is_superset(&whole_records));
        let mut numbers = numbers_in(&sandbox, WHOLE);
        numbers.retain(|number| *number != STRANGER);
        assert_eq!(numbers, self.numbers, "{history}");
        sandbox.run(&fetch).ok();
        sandbox.run(&["check"]).ok();
    }
}

fn whole_records_in(sandbox: &Sandbox) -> BTreeSet<String> {
    let whole = sandbox.search(WHOLE);
    strings(&whole, "id").into_iter().collect()
}

fn run_for(sandbox: &Sandbox, arguments: &[&str], lifetime: Duration) -> Ran {
    let start = Instant::now();
    let mut child = sandbox.start(arguments);
    while child.try_wait().unwrap().is_none() && start.elapsed() < lifetime {
        thread::sleep(Duration::from_millis(2));
    }
    child.kill().unwrap();
    Ran::of(child)
}

/// It is faithful while `faults` is `None`.
fn faulty_server(origin: &str, faults: Arc<Mutex<Option<Rng>>>) -> Server {
    let origin = origin.to_string();
    Server::start(move |request| {
        let random = faults.lock().unwrap().as_mut().map(Rng::fork);
        let Ok(true_answer) = request.pass_to(&origin) else {
            return answer(502, "", "");
        };
        match random {
            Some(random) => spoil(request, true_answer, random),
            None => true_answer,
        }
    })
}

fn spoil(request: &Request, true_answer: Vec<u8>, mut random: Rng) -> Vec<u8> {
    let head_length = true_answer.windows(4).position(|end| end == b"\r\n\r\n");
    let (head, body) = true_answer.split_at(head_length.unwrap() + 4);
    // A failed page ends a run before it can do harm.
    let is_mail = body.starts_with(b"From ") || request.path.contains(".gz");
    let is_mail = is_mail || request.method == "POST" || request.header("range").is_some();
    if random.u8(..100) >= if is_mail { 45 } else { 8 } {
        return true_answer;
    }
    let head = String::from_utf8_lossy(head);
    let tag = head.lines().find(|line| line.starts_with("ETag"));
    let tag = tag.map_or(String::new(), |line| format!("{line}\r\n"));
    let stump = &body[..random.usize(..=body.len())];
    let is_part = head.contains(" 206 ");
    let stranger = mail_of(months_ago(100), STRANGER);
    match random.u8(..13) {
        0 => [head.as_bytes(), stump].concat(),
        1 | 2 if !is_part => open_ended(&tag, stump),
        3 if !is_part => answer(200, "", stump),
        4 => STALL,
        5 => answer(200, &tag, ""),
        6 => answer(200, &tag, "<!doctype html><title>Log in</title>"),
        7 if is_mail => answer(200, "", gzip(stranger)),
        8 => answer(200, "", "Something went wrong.\n"),
        9 => answer(429, "Retry-After: 0\r\n", ""),
        10 => answer(302, &format!("Location: {}\r\n", request.path), ""),
        11 => answer(404, "", "Not Found\n"),
        _ => answer(500 + random.u16(..5), "", ""),
    }
}

fn seeds() -> std::ops::Range<u64> {
    let count = std::env::var("HUNKMAIL_TEST_SEEDS").map(|count| count.parse().unwrap());
    0..count.unwrap_or(2)
}

fn assert_mock_survives(path: &str, serve: impl Fn(&List) -> Server + Sync) {
    thread::scope(|scope| {
        for seed in seeds() {
            let serve = &serve;
            scope.spawn(move || {
                let list = List::aged(7);
                let target = Target {
                    origin: &serve(&list).origin,
                    arguments: &[path],
                    numbers: (0..14).collect(),
                    post: &|number| list.post(0, number..number + 1),
                };
                target.assert_survives(seed);
            });
        }
    });
}

#[test]
fn pipermail_by_month() {
    assert_mock_survives("/pipermail/lamp/", |list| {
        list.in_pipermail(RawMbox::Unlinked)
    });
}

#[test]
fn pipermail_with_its_raw_mbox() {
    assert_mock_survives("/pipermail/lamp/", |list| {
        list.in_pipermail(RawMbox::Served)
    });
}

#[test]
fn pony_mail() {
    assert_mock_survives("/list?lamp@example.org", |list| {
        list.in_pony_mail(Pony::Foal)
    });
}

#[test]
fn a_real_public_inbox() {
    if !tools::available(public_inbox::TOOLS) {
        return;
    }
    let since = months_ago(3).format("--since=%Y-%m").to_string();
    let cases: [(&[&str], usize); 3] = [
        (&["/lamp/"], 3),
        (&["/lamp/", &since], 3),
        (&["/lamp/0@example.org/T/"], 2),
    ];
    for seed in seeds().step_by(2) {
        for (arguments, mails) in cases {
            let site = InboxSite::start("-V2", &public_inbox::three_mails());
            let target = Target {
                origin: &site.origin,
                arguments,
                numbers: (0..mails).collect(),
                post: &|number| site.post(&public_inbox::reply(number)),
            };
            target.assert_survives(seed);
        }
    }
}
