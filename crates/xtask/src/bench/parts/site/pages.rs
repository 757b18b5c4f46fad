//! The time of each kind of page on an idle server.

use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};

use super::requests::Requests;
use crate::bench::archive::Archive;
use crate::bench::server::{self, Server};
use crate::bench::table;

/// A server remembers its counts, so each trial has a new one.
const TRIALS: usize = 5;
/// It loads its grammars meanwhile.
const SETTLING: Duration = Duration::from_secs(1);

#[derive(Clone, Default)]
struct Times {
    /// Until the first answer begins. A search sends its hits then, and costly numbers later.
    begun: Vec<Duration>,
    first: Vec<Duration>,
    again: Vec<Duration>,
    bytes: usize,
}

pub fn run(archive: &Archive, name: &str, requests: &Requests) -> Result<()> {
    let mut times = vec![Times::default(); requests.pages.len()];
    for _ in 0..TRIALS {
        let server = Server::start(archive)?;
        thread::sleep(SETTLING);
        let client = server::client();
        for (page, own) in requests.pages.iter().zip(&mut times) {
            for (is_first, list) in [(true, &mut own.first), (false, &mut own.again)] {
                let start = Instant::now();
                let answer = client.get(format!("{}{}", server.url, page.path)).call();
                let mut answer = answer.with_context(|| format!("/{}", page.path))?;
                if is_first {
                    own.begun.push(start.elapsed());
                }
                own.bytes = answer.body_mut().read_to_vec()?.len();
                list.push(start.elapsed());
            }
        }
    }
    let columns = [
        "Page",
        "First: shown, ms",
        "First: whole, ms",
        "Again, ms",
        "KB",
    ];
    table::heading(&format!("Pages of {name}"), &columns);
    for (page, own) in requests.pages.iter().zip(times) {
        let size = own.bytes.div_ceil(1000).to_string();
        table::row(
            &page.name,
            &[
                median(own.begun),
                median(own.first),
                median(own.again),
                size,
            ],
        );
    }
    Ok(())
}

fn median(mut times: Vec<Duration>) -> String {
    times.sort();
    format!("{:.0}", times[times.len() / 2].as_secs_f64() * 1e3)
}
