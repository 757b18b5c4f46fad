use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};

use crate::bench::Bench;
use crate::bench::measure::{output, table};

const CLIENTS: u64 = 32;
const LENGTH: Duration = Duration::from_secs(60);

/// The time of each request, and whether it succeeded.
fn client(origin: &str, queries: &[String], ids: &[&str], seed: u64) -> Vec<(Duration, bool)> {
    let agent: ureq::Agent = ureq::Agent::config_builder().proxy(None).build().into();
    let (began, mut random, mut requests) =
        (Instant::now(), fastrand::Rng::with_seed(seed), Vec::new());
    while began.elapsed() < LENGTH {
        let request = match ["", "api/search", "feed", "r/", "api/record/"][random.usize(..5)] {
            route if route.ends_with('/') => {
                agent.get(format!("{origin}{route}{}", ids[random.usize(..ids.len())]))
            }
            route => agent
                .get(format!("{origin}{route}"))
                .query("q", &queries[random.usize(..queries.len())]),
        };
        let start = Instant::now();
        let answer = request
            .call()
            .and_then(|mut answer| answer.body_mut().read_to_vec());
        requests.push((start.elapsed(), answer.is_ok()));
    }
    requests
}

pub fn run(bench: &Bench) -> Result<()> {
    let mut server = bench
        .hunkmail("archive", &["serve", "--listen", "127.0.0.1:0"])
        .stderr(Stdio::piped())
        .spawn()?;
    let outcome = load(bench, &mut server);
    server.kill().and_then(|()| server.wait())?;
    outcome
}

fn load(bench: &Bench, server: &mut Child) -> Result<()> {
    let greeting = BufReader::new(server.stderr.as_mut().context("no pipe")?)
        .lines()
        .next()
        .context("serve has ended")??;
    let origin = greeting
        .split(' ')
        .find(|word| word.starts_with("http://"))
        .context("serve names no address")?;
    let queries: Vec<_> = bench
        .subjects
        .questions()
        .into_iter()
        .map(|question| question.hunkmail)
        .collect();
    let listing =
        output(&mut bench.hunkmail("archive", &["search", "--format=oneline", "--limit=0"]))?;
    let ids: Vec<_> = listing
        .lines()
        .filter_map(|line| line.split(' ').next())
        .collect();

    let (began, mut reindexes) = (Instant::now(), 0);
    let mut requests = std::thread::scope(|scope| -> Result<Vec<_>> {
        let (queries, ids) = (&queries, &ids);
        let clients: Vec<_> = (0..CLIENTS)
            .map(|seed| scope.spawn(move || client(origin, queries, ids, seed)))
            .collect();
        let mut finished_in_time = || -> Result<bool> {
            output(&mut bench.hunkmail("archive", &["reindex"]))?;
            reindexes += usize::from(began.elapsed() < LENGTH);
            Ok(began.elapsed() < LENGTH)
        };
        while finished_in_time()? {}
        Ok(clients
            .into_iter()
            .flat_map(|client| client.join().expect("a client does not panic"))
            .collect())
    })?;
    requests.sort();
    let percentile = |percent: usize| requests[requests.len() * percent / 100].0.as_millis();
    let errors = requests.iter().filter(|(_, is_ok)| !is_ok).count();
    let rate = requests.len() as u64 / LENGTH.as_secs();
    table(
        "32 web clients for a minute",
        "Reindexes finished | Errors | Requests a second | Median, ms | 99th percentile, ms",
    );
    println!(
        "| {reindexes} | {errors} | {rate} | {} | {} |",
        percentile(50),
        percentile(99)
    );
    Ok(())
}
