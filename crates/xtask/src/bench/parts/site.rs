//! The site under load, while `reindex` runs again and again.

use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use fastrand::Rng;

use crate::bench::archive::Archive;
use crate::bench::questions::Subjects;
use crate::bench::server::{self, Server};
use crate::bench::{measure, table};

const CLIENTS: u64 = 32;
const LENGTH: Duration = Duration::from_secs(60);
const SEARCH_ROUTES: [&str; 3] = ["", "api/search", "feed"];
const RECORD_ROUTES: [&str; 2] = ["r/", "api/record/"];

/// What the clients ask for, and until when.
struct Load {
    url: String,
    queries: Vec<String>,
    ids: Vec<String>,
    end: Instant,
}

struct Request {
    time: Duration,
    has_failed: bool,
}

pub fn run(archive: &Archive, subjects: &Subjects) -> Result<()> {
    let server = Server::start(archive)?;
    let questions = subjects.questions().into_iter();
    let load = Load {
        url: server.url.clone(),
        queries: questions.map(|question| question.hunkmail).collect(),
        ids: all_ids(archive)?,
        end: Instant::now() + LENGTH,
    };

    let mut requests = Vec::new();
    let reindexes = thread::scope(|scope| {
        let load = &load;
        let mut clients = Vec::new();
        for seed in 0..CLIENTS {
            clients.push(scope.spawn(move || load.client(seed)));
        }
        let reindexes = reindex_until(load.end, archive);
        for client in clients {
            requests.extend(client.join().expect("a client does not panic"));
        }
        reindexes
    })?;
    report(reindexes, requests);
    Ok(())
}

fn all_ids(archive: &Archive) -> Result<Vec<String>> {
    let listing =
        measure::output(&mut archive.command(&["search", "--format=oneline", "--limit=0"]))?;
    let first_words = listing.lines().filter_map(|line| line.split(' ').next());
    let ids: Vec<String> = first_words.map(String::from).collect();
    ensure!(!ids.is_empty(), "the archive has no records");
    Ok(ids)
}

impl Load {
    fn client(&self, seed: u64) -> Vec<Request> {
        let client = server::client();
        let mut random = Rng::with_seed(seed);
        let routes = [&SEARCH_ROUTES[..], &RECORD_ROUTES].concat();
        let mut requests = Vec::new();
        while Instant::now() < self.end {
            let route = routes[random.usize(..routes.len())];
            let request = if RECORD_ROUTES.contains(&route) {
                let id = &self.ids[random.usize(..self.ids.len())];
                client.get(format!("{}{route}{id}", self.url))
            } else {
                let query = &self.queries[random.usize(..self.queries.len())];
                client.get(format!("{}{route}", self.url)).query("q", query)
            };
            let start = Instant::now();
            let has_failed = match request.call() {
                Ok(mut answer) => answer.body_mut().read_to_vec().is_err(),
                Err(_) => true,
            };
            requests.push(Request {
                time: start.elapsed(),
                has_failed,
            });
        }
        requests
    }
}

/// Returns how many runs finished in time.
fn reindex_until(end: Instant, archive: &Archive) -> Result<usize> {
    let mut finished = 0;
    loop {
        measure::output(&mut archive.command(&["reindex"]))?;
        if Instant::now() >= end {
            return Ok(finished);
        }
        finished += 1;
    }
}

fn report(reindexes: usize, mut requests: Vec<Request>) {
    requests.sort_by_key(|request| request.time);
    let count = requests.len();
    let errors = requests.iter().filter(|request| request.has_failed).count();
    let columns = [
        "Reindexes finished",
        "Errors",
        "Requests a second",
        "Median, ms",
        "99th percentile, ms",
    ];
    let cells = [
        errors.to_string(),
        (count as u64 / LENGTH.as_secs()).to_string(),
        requests[count / 2].time.as_millis().to_string(),
        requests[count * 99 / 100].time.as_millis().to_string(),
    ];
    table::heading("32 web clients for a minute", &columns);
    table::row(&reindexes.to_string(), &cells);
}
