//! Each way in which OpenSearch says yes and means "in part".

use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::thread;

use serde_json::{Value, json};

use super::machines::{SETTINGS, everything, machine, machine_with};
use super::test_cluster::TestCluster;
use crate::support::Sandbox;
use crate::support::mail::numbered;
use crate::support::server::{Request, Server, answer};

fn embedded(mbox: &str) -> String {
    let sandbox = Sandbox::new();
    sandbox.write("archive/data/box", mbox);
    sandbox.run_line("index").ok();
    everything(&sandbox)
}

fn reply_to(request: &Request, node: &str) -> Value {
    let whole = String::from_utf8(request.pass_to(node).unwrap()).unwrap();
    serde_json::from_str(whole.split_once("\r\n\r\n").unwrap().1).unwrap()
}

fn has(request: &Request, text: &str) -> bool {
    String::from_utf8_lossy(&request.body).contains(text)
}

/// Passes on all of a bulk request but its first item, and says that this one failed.
fn fail_first_item(request: &Request, node: &str, status: u16, kind: &str) -> Vec<u8> {
    let mut rest = request.clone();
    let lines: Vec<_> = request
        .body
        .split_inclusive(|byte| *byte == b'\n')
        .collect();
    rest.body = lines[2..].concat();
    rest.header_lines = vec![
        "content-type: application/x-ndjson".into(),
        format!("content-length: {}", rest.body.len()),
    ];
    let mut items = vec![json!({"create": {"status": status, "error": {"type": kind}}})];
    if !rest.body.is_empty() {
        items.extend(reply_to(&rest, node)["items"].as_array().unwrap().clone());
    }
    answer(200, "", json!({"errors": true, "items": items}).to_string())
}

#[test]
fn busy_nodes_failed_items_and_lost_replies_lose_and_double_nothing() {
    let Some(cluster) = TestCluster::new() else {
        return;
    };
    let node = cluster.nodes[0].clone();
    let (requests, bulks) = (AtomicUsize::new(0), AtomicUsize::new(0));
    let flaky = Server::start(move |request| {
        if has(request, r#""type":"record""#) && request.path.contains("_bulk") {
            match bulks.fetch_add(1, SeqCst) {
                0 => return fail_first_item(request, &node, 429, "rejected_execution_exception"),
                1 => return fail_first_item(request, &node, 503, "unavailable_shards_exception"),
                _ => {}
            }
        }
        match requests.fetch_add(1, SeqCst) % 7 {
            2 => answer(429, "", "{}"),
            5 => request.pass_to(&node).unwrap()[..40].into(),
            _ => request.pass_to(&node).unwrap(),
        }
    });
    let mbox = numbered(0..20);
    let writer = machine_with(&flaky.url(&format!("/{}", cluster.name)), &mbox);
    writer.run_line("index").ok().says("20 records in all");
    assert_eq!(everything(&machine(&cluster.address())), embedded(&mbox));
    writer.run_line("reindex").ok().says("20 records in all");
    assert_eq!(everything(&machine(&cluster.address())), embedded(&mbox));
}

#[test]
fn a_refused_record_is_reported_to_readers_too_and_sent_again() {
    let Some(cluster) = TestCluster::new() else {
        return;
    };
    let node = cluster.nodes[0].clone();
    let picky = Server::start(move |request| {
        if has(request, r#""type":"record""#) && request.path.contains("_bulk") {
            return fail_first_item(request, &node, 400, "mapper_parsing_exception");
        }
        request.pass_to(&node).unwrap()
    });
    let mbox = numbered(0..3);
    let writer = machine_with(&picky.url(&format!("/{}", cluster.name)), &mbox);
    writer
        .run_line("index")
        .fails("refused the record")
        .says("2 records in all");
    let reader = machine(&cluster.address());
    reader
        .run_line("search change")
        .ok()
        .says("some mail is not indexed yet");

    writer.write(SETTINGS, format!("cluster = {:?}", cluster.address()));
    writer.run_line("index").ok().says("1 sent");
    assert_eq!(reader.run_line("search change").ok().err, "");
    assert_eq!(everything(&reader), embedded(&mbox));
}

#[test]
fn a_partial_answer_is_an_error_and_never_a_shorter_list() {
    let Some(cluster) = TestCluster::new() else {
        return;
    };
    machine_with(&cluster.address(), &numbered(0..9))
        .run_line("index")
        .ok();
    let cases = [
        (
            "rank_newest",
            "/timed_out",
            json!(true),
            "search change",
            "timed out",
        ),
        (
            "rank_newest",
            "/_shards/failed",
            json!(1),
            "search change",
            "shards answered",
        ),
        (
            "stored_fields\":[\"head",
            "/_shards/successful",
            json!(1),
            "search change",
            "1 of 2",
        ),
        (
            "composite",
            "/_shards/successful",
            json!(1),
            "stats --by author",
            "1 of 2",
        ),
        (
            "hits\":true",
            "/hits/total/relation",
            json!("gte"),
            "search --count",
            "estimate",
        ),
        (
            "point_in_time?",
            "/_shards/successful",
            json!(1),
            "search change",
            "1 of 2",
        ),
    ];
    // Each waits for the cluster to get well, so they wait together.
    thread::scope(|scope| {
        for (sign, pointer, value, line, complaint) in cases {
            let node = cluster.nodes[0].clone();
            let partial = Server::start(move |request| {
                if !has(request, sign) && !request.path.contains(sign) {
                    return request.pass_to(&node).unwrap();
                }
                let mut reply = reply_to(request, &node);
                *reply.pointer_mut(pointer).unwrap() = value.clone();
                answer(200, "", reply.to_string())
            });
            let reader = machine(&partial.url(&format!("/{}", cluster.name)));
            scope.spawn(move || assert_eq!(reader.run_line(line).fails(complaint).out, ""));
        }
    });
}
