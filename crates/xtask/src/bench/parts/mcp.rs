//! A search as a tool call, beside the same search in the terminal. A call should cost at most 5 ms
//! more.

use std::collections::BTreeSet;
use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use crate::bench::archive::Archive;
use crate::bench::measure::median_milliseconds;
use crate::bench::questions::Subjects;
use crate::bench::table;

pub fn run(archive: &Archive, name: &str, subjects: &Subjects) -> Result<()> {
    let columns = [
        "Newest 20, as JSON",
        "Terminal, ms",
        "Tool call, ms",
        "First call, ms",
        "Start and first call, ms",
        "Hits",
        "Hits in the answer",
    ];
    table::heading(&format!("Tool calls on {name}"), &columns);
    // Two of the questions differ only in how many hits they ask for.
    let queries = BTreeSet::from_iter(subjects.questions().into_iter().map(|it| it.hunkmail));
    for query in &queries {
        let terminal = archive.latency(&["search", "--format=json", query])?;
        let mut session = Session::start(archive)?;
        let hits = session.search(query)?;
        let later_call = median_milliseconds(|| {
            let start = Instant::now();
            session.search(query)?;
            Ok(start.elapsed())
        })?;
        // It opens the index, as each command does.
        let first_call = median_milliseconds(|| {
            let mut session = Session::start(archive)?;
            let start = Instant::now();
            session.search(query)?;
            Ok(start.elapsed())
        })?;
        let with_start = median_milliseconds(|| {
            let start = Instant::now();
            let mut session = Session::start(archive)?;
            session.search(query)?;
            Ok(start.elapsed())
        })?;
        let times = [terminal.milliseconds, later_call, first_call, with_start];
        let mut cells = Vec::from(times.map(|time| format!("{time:.1}")));
        cells.extend([terminal.printed().lines().count(), hits].map(|count| count.to_string()));
        table::row(&format!("`{query}`"), &cells);
    }
    Ok(())
}

struct Session {
    server: Child,
    responses: BufReader<ChildStdout>,
}

impl Session {
    fn start(archive: &Archive) -> Result<Session> {
        let mut command = archive.command(&["mcp"]);
        let mut server = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()?;
        let responses = BufReader::new(server.stdout.take().context("no pipe")?);
        let mut session = Session { server, responses };
        let client = json!({"name": "bench", "version": "1"});
        let hello =
            json!({"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": client});
        session.request("initialize", hello)?;
        session.send(json!({"jsonrpc": "2.0", "method": "notifications/initialized"}))?;
        Ok(session)
    }

    fn send(&mut self, message: Value) -> Result<()> {
        let input = self.server.stdin.as_mut().context("no pipe")?;
        Ok(input.write_all(format!("{message}\n").as_bytes())?)
    }

    fn request(&mut self, method: &str, params: Value) -> Result<Value> {
        self.send(json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}))?;
        let mut line = String::new();
        self.responses.read_line(&mut line)?;
        let mut response: Value = serde_json::from_str(&line)?;
        let result = response["result"].take();
        ensure!(result.is_object() && result["isError"] != true, "{line}");
        Ok(result)
    }

    /// Returns the number of hits, which have a line each between the answer's first and last.
    fn search(&mut self, query: &str) -> Result<usize> {
        let result = self.request(
            "tools/call",
            json!({"name": "search", "arguments": {"query": query}}),
        )?;
        let text = result["content"][0]["text"].as_str().context("no text")?;
        Ok(text
            .lines()
            .skip(1)
            .filter(|line| line.starts_with('{'))
            .count())
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        // This closes its input first, at which it ends.
        let _ = self.server.wait();
    }
}
