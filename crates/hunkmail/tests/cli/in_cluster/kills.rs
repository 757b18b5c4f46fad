//! Writers and nodes that die at the worst moment.

use std::io::Read;
use std::process::Command;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use super::machines::{SETTINGS, everything, machine, machine_with, wait_until};
use super::test_cluster::{TestCluster, required};
use crate::fetch::server::{STALL, Server};
use crate::support::mail::{mail, numbered};
use crate::support::{Ran, Running, Sandbox, in_repository};

/// Runs the command, and kills it once the cluster has carried out so many of its writes. Says
/// whether it had that many.
fn kill_after(writes: usize, cluster: &TestCluster, writer: &Sandbox, command: &str) -> bool {
    let done = Arc::new(AtomicUsize::new(0));
    let (count, node) = (done.clone(), cluster.nodes[0].clone());
    let trap = Server::start(move |request| {
        let reply = request.pass_to(&node).unwrap();
        let is_write = ["_bulk", "/_aliases"]
            .iter()
            .any(|path| request.path.contains(path));
        if (is_write || request.method == "PUT") && count.fetch_add(1, SeqCst) + 1 >= writes {
            return STALL;
        }
        reply
    });
    let settings = |address: String| writer.write(SETTINGS, format!("cluster = {address:?}"));
    settings(trap.url(&format!("/{}", cluster.name)));
    let child = writer.start(&[command]);
    let mut running = Running { child };
    wait_until(|| done.load(SeqCst) >= writes || running.child.try_wait().unwrap().is_some());
    drop(running);
    settings(cluster.address());
    done.load(SeqCst) >= writes
}

#[test]
fn a_writer_that_is_killed_after_any_write_and_run_again_loses_and_doubles_nothing() {
    let Some(cluster) = TestCluster::new() else {
        return;
    };
    // Whether the other writer has the reply's parent decides the reply's thread.
    let reply = mail(9, "Re: change", "In-Reply-To: <1@example.org>\n", "Yes.");
    let other = machine_with(&cluster.address(), &reply);
    other.run_line("index").ok();
    let writer = machine(&cluster.address());
    let mut expected = Vec::new();
    for mbox in [numbered(0..3), numbered(2..5)] {
        writer.write("archive/data/box", &mbox);
        writer.run_line("index").ok();
        expected.push((mbox, everything(&other)));
    }
    let thread_of_reply = |all: &str| {
        let newest: serde_json::Value = serde_json::from_str(all.lines().next().unwrap()).unwrap();
        newest["thread"].clone()
    };
    assert_ne!(
        thread_of_reply(&expected[0].1),
        thread_of_reply(&expected[1].1)
    );

    let mut turns = expected.iter().cycle();
    for command in ["index", "reindex"] {
        for writes in 1.. {
            let (mbox, all) = turns.next().unwrap();
            writer.write("archive/data/box", mbox);
            let was_killed = kill_after(writes, &cluster, &writer, command);
            writer.run_line("index").ok();
            assert_eq!(everything(&other), *all, "{command}, {writes} writes");
            if !was_killed {
                assert!(writes > 6, "{command} wrote only {writes} times");
                break;
            }
        }
    }

    assert!(kill_after(3, &cluster, &writer, "reindex"));
    other
        .deliver(&numbered(7..8))
        .ok()
        .says("another machine is rebuilding");
    writer.run_line("index").ok();
    other.run_line("index").ok().says("5 records in all");
    let indexes = cluster.call("GET", &format!("_cat/indices/{}.*", cluster.name), "");
    assert_eq!(indexes.lines().count(), 1, "{indexes}");
}

/// The nodes that `local-cluster` keeps in a folder.
struct Nodes<'a> {
    cluster: &'a TestCluster,
    folder: String,
}

impl Nodes<'_> {
    /// Kills the node that has the archive's first primary shard.
    fn kill_one(&self) {
        let path = format!("_cat/shards/{}?h=prirep,node&s=shard", self.cluster.name);
        let shards = self.cluster.call("GET", &path, "");
        let node = shards
            .lines()
            .find_map(|line| line.strip_prefix("p "))
            .unwrap()
            .trim();
        let pid = std::fs::read_to_string(format!("{}/{node}/pid", self.folder)).unwrap();
        let kill = ["-c", "kill -KILL $0", pid.trim()];
        assert!(Command::new("bash").args(kill).status().unwrap().success());
    }

    fn wait_for_replicas(&self) {
        let health = format!(
            "_cluster/health/{}?wait_for_status=green",
            self.cluster.name
        );
        wait_until(|| self.cluster.try_call("GET", &health, "").is_some());
    }

    fn restart(&self) {
        let (_, port) = self.cluster.nodes[0].rsplit_once(':').unwrap();
        let mut script = Command::new(in_repository("crates/hunkmail-cluster/local-cluster"));
        let started = script.args(["start", &self.folder, "3", port]).output();
        assert!(started.unwrap().status.success());
        self.wait_for_replicas();
    }
}

#[test]
fn one_of_three_nodes_may_die_during_indexing_and_during_a_search() {
    /// More than OpenSearch gives in one page.
    const MAILS: usize = 10_500;
    let Some(folder) = required("HUNKMAIL_TEST_THREE_NODES") else {
        return;
    };
    let Some(cluster) = TestCluster::new() else {
        return;
    };
    let nodes = Nodes {
        cluster: &cluster,
        folder,
    };
    let writer = machine(&cluster.address());
    writer.run_line("index").ok();
    nodes.wait_for_replicas();

    writer.write("archive/data/box", numbered(0..MAILS));
    let mut indexing = writer.start(&["index"]);
    let written = format!("_cat/indices/{}?h=pri.indexing.index_total", cluster.name);
    wait_until(|| {
        cluster
            .call("GET", &written, "")
            .trim()
            .parse()
            .unwrap_or(0)
            > MAILS / 10
    });
    nodes.kill_one();
    assert!(indexing.try_wait().unwrap().is_none());
    Ran::of(indexing)
        .ok()
        .says(&format!("{MAILS} records in all"));
    writer.write(SETTINGS, "");
    let expected = writer
        .run_line("search --format=jsonl --limit=0 change")
        .ok()
        .out;
    assert_eq!(expected.lines().count(), MAILS);
    nodes.restart();

    // Each search stalls on its full pipe, with most of its hits still to be loaded.
    let reader = machine(&cluster.address());
    let searches = ["newest", "relevance"].map(|sort| {
        let mut search = reader.start(&[
            "search",
            "--format=jsonl",
            "--limit=0",
            "--sort",
            sort,
            "change",
        ]);
        let mut first_byte = [0];
        search
            .stdout
            .as_mut()
            .unwrap()
            .read_exact(&mut first_byte)
            .unwrap();
        search
    });
    nodes.kill_one();
    let [by_date, by_score] = searches.map(|search| format!("{{{}", Ran::of(search).ok().out));
    assert!(by_date == expected);
    let sorted = |all: &str| {
        let mut lines: Vec<_> = all.lines().map(String::from).collect();
        lines.sort_unstable();
        lines
    };
    assert!(sorted(&by_score) == sorted(&expected));
    reader
        .run_line("search --count change")
        .ok()
        .prints(&MAILS.to_string());
}
