//! Many clients for a minute: while `reindex` runs again and again, or beside costly requests.

use std::io;
use std::thread;
use std::time::{Duration, Instant};

use anyhow::Result;
use fastrand::Rng;

use super::requests::Requests;
use crate::bench::archive::Archive;
use crate::bench::server::{self, Server};
use crate::bench::{measure, table};

const CLIENTS: u64 = 32;
const COSTLY_CLIENTS: u64 = 8;
const LENGTH: Duration = Duration::from_secs(60);
const RECORD_ROUTES: [&str; 3] = ["r/", "thread/", "api/record/"];
const COLUMNS: [&str; 6] = [
    "Clients",
    "Errors",
    "Requests",
    "Median, ms",
    "99th percentile, ms",
    "Longest, ms",
];

struct Load<'a> {
    server: Server,
    requests: &'a Requests,
    end: Instant,
}

struct Request {
    time: Duration,
    has_failed: bool,
}

pub fn during_reindex(archive: &Archive, requests: &Requests) -> Result<()> {
    let load = Load::start(archive, requests)?;
    let (ordinary, reindexes) = thread::scope(|scope| {
        let clients = scope.spawn(|| load.clients(CLIENTS, ordinary_path));
        let reindexes = reindex_until(load.end, archive);
        (clients.join().expect("a client does not panic"), reindexes)
    });
    table::heading("Web clients for a minute, during reindex", &COLUMNS);
    report(
        &format!("{CLIENTS}, while {} runs finished", reindexes?),
        ordinary,
    );
    Ok(())
}

pub fn beside_costly_requests(archive: &Archive, name: &str, requests: &Requests) -> Result<()> {
    let load = Load::start(archive, requests)?;
    let (ordinary, costly) = thread::scope(|scope| {
        let costly = scope.spawn(|| load.clients(COSTLY_CLIENTS, costly_path));
        let ordinary = load.clients(CLIENTS, ordinary_path);
        (ordinary, costly.join().expect("a client does not panic"))
    });
    table::heading(&format!("Web clients for a minute, on {name}"), &COLUMNS);
    report(
        &format!("{CLIENTS} that ask for every kind of page"),
        ordinary,
    );
    report(
        &format!("{COSTLY_CLIENTS} beside them that loop the costliest"),
        costly,
    );
    Ok(())
}

/// Every second request is for any record.
fn ordinary_path(requests: &Requests, random: &mut Rng) -> String {
    if random.bool() {
        return requests.pages[random.usize(..requests.pages.len())]
            .path
            .clone();
    }
    let route = RECORD_ROUTES[random.usize(..RECORD_ROUTES.len())];
    format!(
        "{route}{}",
        requests.ids[random.usize(..requests.ids.len())]
    )
}

fn costly_path(requests: &Requests, random: &mut Rng) -> String {
    requests.costly[random.usize(..requests.costly.len())].clone()
}

impl<'a> Load<'a> {
    fn start(archive: &Archive, requests: &'a Requests) -> Result<Load<'a>> {
        Ok(Load {
            server: Server::start(archive)?,
            requests,
            end: Instant::now() + LENGTH,
        })
    }

    fn clients(&self, count: u64, next_path: fn(&Requests, &mut Rng) -> String) -> Vec<Request> {
        thread::scope(|scope| {
            let mut clients = Vec::new();
            for seed in 0..count {
                clients.push(scope.spawn(move || self.client(seed, next_path)));
            }
            let mut requests = Vec::new();
            for client in clients {
                requests.extend(client.join().expect("a client does not panic"));
            }
            requests
        })
    }

    fn client(&self, seed: u64, next_path: fn(&Requests, &mut Rng) -> String) -> Vec<Request> {
        let client = server::client();
        let mut random = Rng::with_seed(seed);
        let mut requests = Vec::new();
        while Instant::now() < self.end {
            let url = format!(
                "{}{}",
                self.server.url,
                next_path(self.requests, &mut random)
            );
            let start = Instant::now();
            let has_failed = match client.get(url).call() {
                Ok(mut answer) => {
                    io::copy(&mut answer.body_mut().as_reader(), &mut io::sink()).is_err()
                }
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

fn report(clients: &str, mut requests: Vec<Request>) {
    requests.sort_by_key(|request| request.time);
    let count = requests.len();
    let errors = requests.iter().filter(|request| request.has_failed).count();
    let mut cells = vec![errors.to_string(), count.to_string()];
    for position in [count / 2, count * 99 / 100, count - 1] {
        cells.push(requests[position].time.as_millis().to_string());
    }
    table::row(clients, &cells);
}
