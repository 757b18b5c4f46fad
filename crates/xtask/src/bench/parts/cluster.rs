//! One archive in its embedded index and in OpenSearch. Both must print the same.

use std::thread;
use std::time::Duration;

use anyhow::{Context, Result, ensure};

use crate::bench::archive::Archive;
use crate::bench::measure::{self, Cost};
use crate::bench::questions::{Extent, Subjects};
use crate::bench::table;
use crate::bench::workspace::Workspace;

/// `address` should end in a name that the cluster does not have yet.
pub fn run(
    workspace: &Workspace,
    embedded: &Archive,
    address: &str,
    subjects: &Subjects,
) -> Result<()> {
    let writer = embedded.in_cluster(address);
    let reader = Archive::adopt(workspace, workspace.path("reader"), &[]).in_cluster(address);
    let sending = writer.update()?;
    await_merge(address)?;
    let records = embedded.records()?;
    ensure!(reader.records()? == records, "{address} has other records");

    let columns = [
        &["Step"],
        &Cost::COLUMNS[..],
        &["Records a second", "Index, MB"],
    ]
    .concat();
    table::heading(&format!("Writing {records} records"), &columns);
    let indexing = embedded.indexing.context("the indexing was not measured")?;
    for (step, cost, archive) in [
        ("Reading them into the embedded index", indexing, embedded),
        ("Sending them to the cluster", sending, &reader),
    ] {
        let mut cells = cost.cells();
        cells.push(format!("{:.0}", records as f64 / cost.wall_seconds));
        cells.push(table::megabytes(reported_bytes(archive)?));
        table::row(step, &cells);
    }
    println!(
        "\n`index` with nothing new: {:.1} ms",
        writer.nothing_new()?
    );

    table::heading(
        "The same answers from both engines",
        &[
            "Command",
            "Embedded, ms",
            "Cluster, ms",
            "Client's peak, MB",
            "Lines printed",
        ],
    );
    for Task { name, arguments } in tasks(embedded, subjects)? {
        let arguments: Vec<&str> = arguments.iter().map(String::as_str).collect();
        let local = embedded.latency(&arguments)?;
        let remote = reader.latency(&arguments)?;
        ensure!(local.printed() == remote.printed(), "{name} differs");
        let memory = measure::watch(&reader.command(&arguments))?.cost.peak;
        let cells = [
            format!("{:.1}", local.milliseconds),
            format!("{:.1}", remote.milliseconds),
            table::megabytes(memory.resident),
            local.printed().lines().count().to_string(),
        ];
        table::row(&name, &cells);
    }
    Ok(())
}

/// A large write leaves a merge running, which would slow the searches and swell the size.
fn await_merge(address: &str) -> Result<()> {
    let (nodes, name) = address
        .rsplit_once('/')
        .context("the address has no name")?;
    let node = nodes.split(',').next().unwrap_or(nodes);
    let agent: ureq::Agent = ureq::Agent::config_builder().proxy(None).build().into();
    loop {
        let mut tasks = agent
            .get(format!("{node}/_tasks?actions=*forcemerge*"))
            .call()?;
        if !tasks.body_mut().read_to_string()?.contains("forcemerge") {
            break;
        }
        thread::sleep(Duration::from_secs(1));
    }
    // The merged segments go only when no search can see them.
    agent.post(format!("{node}/{name}/_refresh")).send_empty()?;
    Ok(())
}

fn reported_bytes(archive: &Archive) -> Result<u64> {
    let status = measure::output(&mut archive.command(&["status", "--format=json"]))?;
    let status: serde_json::Value = serde_json::from_str(&status)?;
    status["index_bytes"].as_u64().context("status has no size")
}

struct Task {
    name: String,
    arguments: Vec<String>,
}

fn tasks(archive: &Archive, subjects: &Subjects) -> Result<Vec<Task>> {
    let mut tasks = Vec::new();
    for question in subjects.questions() {
        let limit = match question.extent {
            Extent::Newest20 => "--limit=20",
            Extent::All => "--limit=0",
        };
        let arguments = ["search", "--format=oneline", limit, &question.hunkmail];
        tasks.push(Task {
            name: question.name.into(),
            arguments: arguments.map(String::from).into(),
        });
    }
    let mut lines = vec![
        "search --format oneline".to_string(),
        "search --count list:linux".into(),
        "search --count NOT author:peter".into(),
        "stats --by author".into(),
        format!("log {} --format oneline", subjects.path),
    ];
    if let Some(id) = archive.newest("is:superseded")? {
        for command in ["show", "series", "thread"] {
            lines.push(format!("{command} {id}"));
        }
    }
    for line in lines {
        tasks.push(Task {
            name: format!("`{line}`"),
            arguments: line.split(' ').map(String::from).collect(),
        });
    }
    Ok(tasks)
}
