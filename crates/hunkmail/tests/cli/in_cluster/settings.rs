//! Addresses and credentials.

use std::net::TcpListener;

use super::machines::{SETTINGS, machine, machine_with};
use super::test_cluster::TestCluster;
use crate::support::https::Https;
use crate::support::mail::numbered;
use crate::support::server::{Server, answer};
use crate::support::{Ran, Sandbox, tools};

const SECRET: &str = "s3cret";

fn run_with(sandbox: &Sandbox, variables: &[(&str, &str)], line: &str) -> Ran {
    let ran = sandbox.run_with(variables, &Vec::from_iter(line.split(' ')));
    assert!(
        !ran.out.contains(SECRET) && !ran.err.contains(SECRET),
        "{}",
        ran.err
    );
    ran
}

fn closed_port() -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    format!("http://{}", listener.local_addr().unwrap())
}

#[test]
fn a_cluster_that_is_down_is_named_and_delivered_mail_is_kept() {
    let address = format!("{}/mail", closed_port());
    let sandbox = machine_with(&address, &numbered(0..1));
    for line in ["index", "search lamp", "status", "reindex"] {
        sandbox
            .run_line(line)
            .fails(&format!("cannot reach the cluster {address}"));
    }
    sandbox
        .deliver(&numbered(1..2))
        .ok()
        .says("the mail is stored");
    sandbox.write(SETTINGS, "");
    sandbox.run_line("index").ok().says("2 records in all");
}

#[test]
fn a_secret_is_not_printed_even_if_a_server_repeats_it() {
    let echo = Server::start(|request| answer(400, "", request.header("authorization").unwrap()));
    let sandbox = machine(&echo.url("/mail"));
    let token = ("HUNKMAIL_CLUSTER_TOKEN", SECRET);
    run_with(&sandbox, &[token], "status").fails("Bearer …");
    let in_address = echo.url("/mail").replace("//", &format!("//ada:{SECRET}@"));
    run_with(&machine(&in_address), &[], "status").fails("HUNKMAIL_CLUSTER_PASSWORD");
    let password = ("HUNKMAIL_CLUSTER_PASSWORD", SECRET);
    run_with(&sandbox, &[password], "status").fails("set either");
    assert_eq!(echo.requests().len(), 1);
}

#[test]
fn https_takes_a_password_or_a_token_and_passes_over_a_dead_node() {
    let Some(cluster) = TestCluster::new() else {
        return;
    };
    if !tools::available(&[tools::OPENSSL]) {
        return;
    }
    let node = cluster.nodes[0].clone();
    let guard = Server::start(move |request| match request.header("authorization") {
        Some("Basic YWRhOnMzY3JldA==" | "Bearer s3cret") => request.pass_to(&node).unwrap(),
        _ => answer(401, "", "Unauthorized"),
    });
    let https = Https::in_front_of(&guard.origin);
    let address = format!(
        "{},https://{}/{}",
        closed_port(),
        https.address,
        cluster.name
    );
    let sandbox = machine_with(&address, &numbered(0..2));
    sandbox.write("password", format!("{SECRET}\r\n"));
    let trust = ("SSL_CERT_FILE", https.authority.as_str());
    let user = ("HUNKMAIL_CLUSTER_USER", "ada");
    let password = ("HUNKMAIL_CLUSTER_PASSWORD_FILE", "password");
    let token = ("HUNKMAIL_CLUSTER_TOKEN", SECRET);

    run_with(&sandbox, &[token], "index").fails("certificate");
    assert!(guard.requests().is_empty());
    run_with(&sandbox, &[trust], "index").fails("does not accept these credentials");
    run_with(&sandbox, &[trust, user, password], "index").ok();
    run_with(&sandbox, &[trust, token], "status")
        .ok()
        .prints("2 records");
}

#[test]
fn a_name_that_is_something_elses_is_left_alone() {
    let Some(cluster) = TestCluster::new() else {
        return;
    };
    let name = &cluster.name;
    cluster.call(
        "PUT",
        &format!("{name}-logs"),
        &format!(r#"{{"aliases":{{"{name}":{{}}}}}}"#),
    );
    for address in [cluster.address(), cluster.address() + "-logs"] {
        let sandbox = machine_with(&address, &numbered(0..1));
        sandbox
            .run_line("index")
            .fails("is not an archive of hunkmail's");
    }
    let indexes = cluster.call("GET", &format!("_cat/indices/{name}*?h=docs.count"), "");
    assert_eq!(indexes, "0\n");
}

#[test]
fn a_missing_permission_is_named() {
    let reason = "no permissions for [indices:data/read/search]";
    let body = format!(r#"{{"error":{{"type":"security_exception","reason":"{reason}"}}}}"#);
    let guard = Server::start(move |_| answer(403, "", &body));
    machine(&guard.url("/mail"))
        .run_line("status")
        .fails(reason);
}
