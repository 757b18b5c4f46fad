//! Writers and readers that die at the worst moment.

use std::os::unix::process::ExitStatusExt;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use serde_json::Value;

use super::machines::{SETTINGS, everything, machine, machine_with, wait_until};
use super::test_cluster::TestCluster;
use crate::support::mail::{mail, numbered};
use crate::support::server::{STALL, Server};
use crate::support::{Running, Sandbox};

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
        let newest: Value = serde_json::from_str(all.lines().next().unwrap()).unwrap();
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

#[test]
fn a_signal_leaves_no_point_in_time_behind() {
    let Some(cluster) = TestCluster::new() else {
        return;
    };
    let writer = machine_with(&cluster.address(), &numbered(0..500));
    writer.run_line("index").ok();
    let open_points = || {
        let path = format!("{}/_stats/search", cluster.name);
        let stats: Value = serde_json::from_str(&cluster.call("GET", &path, "")).unwrap();
        stats["_all"]["total"]["search"]["point_in_time_current"].clone()
    };
    // The search stalls on its full pipe.
    for line in [
        "search --format=jsonl --limit=0",
        "serve --listen=127.0.0.1:0",
    ] {
        for (name, number) in [("INT", 2), ("TERM", 15)] {
            let child = writer.start(&Vec::from_iter(line.split(' ')));
            let mut running = Running { child };
            wait_until(|| open_points() == 2);
            let kill = format!("kill -{name} {}", running.child.id());
            writer.shell(&kill).ok();
            let status = running.child.wait().unwrap();
            assert!(status.signal() == Some(number) || line.starts_with("serve"));
            assert_eq!(open_points(), 0, "{line}, {name}");
        }
    }
}
