//! One setting moves an archive, and a machine with only that setting gets the same answers.

use std::io::{BufRead, BufReader};

use super::machines::{SETTINGS, everything, machine};
use super::test_cluster::TestCluster;
use crate::support::mail::numbered;
use crate::support::server::{Server, static_file};
use crate::support::{BINARY, Ran, Running, Sandbox};

#[test]
fn a_reader_without_sources_prints_what_the_embedded_index_printed() {
    let Some(cluster) = TestCluster::new() else {
        return;
    };
    let lines = [
        "search changed:period",
        "search --format=jsonl --full --limit=0",
        "search --count NOT author:dara",
        "search --threads lens",
        "search --sort=oldest is:applied OR is:superseded OR reviewer:bo",
        "show r41",
        "show 80cd7e542c4b --format=json",
        "thread 287ef842a2fd04dd --bodies",
        "series 287ef842a2fd04dd",
        "series 287ef842a2fd04dd --format=patch",
        "dig 80cd7e542c4b",
        "stats --by state",
        "log src/light/lens.c",
        "stats --by author",
        "stats --by reviewer",
        "stats --by year,path path:horn",
        "cat src/light/bulb.c",
        "blame src/light/bulb.c",
        "export dialect:git-log",
    ];
    let writer = Sandbox::demo();
    let expected = lines.map(|line| writer.run_line(line).ok().out);
    let raw = writer.run_line("show r41 --format=raw").ok().out;
    let status = writer.status();

    writer.append(SETTINGS, format!("\ncluster = {:?}\n", cluster.address()));
    writer.run_line("search lamp").fails("has no archive at");
    writer
        .run_line("index")
        .ok()
        .says("0 added")
        .says("19 sent to the cluster");
    assert_eq!(writer.run_line("show r41 --format=raw").ok().out, raw);

    let reader = Sandbox::new();
    let run = |line: &str| {
        let mut command = reader.program(BINARY);
        command.env("HUNKMAIL_CLUSTER", cluster.address());
        Ran::of(command.args(line.split(' ')).spawn().unwrap())
    };
    for (line, expected) in lines.iter().zip(expected) {
        assert_eq!(run(line).ok().out, expected, "{line}");
    }
    let remote = run("status --format=json").ok().json_lines().remove(0);
    for field in [
        "records",
        "kinds",
        "dialects",
        "warnings",
        "stale",
        "unfinished",
    ] {
        assert_eq!(remote[field], status[field], "{field}");
    }
    assert_eq!(remote["cluster"]["writers"].as_array().unwrap().len(), 1);
    run("show r41 --format=raw").fails("only on the machine that indexed it");
    assert!(!reader.path("archive").exists());

    // A mark stays with the archive that made it.
    writer.run_line("mark 287ef842a2fd04dd open").ok();
    writer.run_line("queue").ok().prints("1/2");
    assert_eq!(writer.search("is:applied").len(), 1);
    assert_eq!(run("queue").code, Some(1));
}

#[test]
fn fetched_delivered_and_forgotten_mail_shows_on_another_machines_site() {
    let Some(cluster) = TestCluster::new() else {
        return;
    };
    let [writer, reader] = [0; 2].map(|_| machine(&cluster.address()));
    let list = Server::start(|request| static_file(request, numbered(0..2)));
    writer.run(&["fetch", &list.url("/lamp.mbox")]).ok();

    let child = reader.start(&["serve", "--listen", "127.0.0.1:0"]);
    let mut server = Running { child };
    let mut greeting = String::new();
    let messages = server.child.stderr.as_mut().unwrap();
    BufReader::new(messages).read_line(&mut greeting).unwrap();
    let site = greeting[greeting.find("http://").expect(&greeting)..].trim();
    let agent: ureq::Agent = ureq::Agent::config_builder().proxy(None).build().into();
    let shows = |title: &str| {
        let mut page = agent.get(format!("{site}?q=path:lamp.c")).call().unwrap();
        page.body_mut().read_to_string().unwrap().contains(title)
    };
    assert!(shows("change 1") && !shows("change 2"));
    let raw_mail = agent.get(format!("{site}raw/1@example.org")).call();
    assert!(matches!(raw_mail, Err(ureq::Error::StatusCode(404))));

    writer.deliver(&numbered(2..3)).ok().says("1 sent");
    writer.write("box", numbered(2..4));
    writer.run_line("index box").ok().says("4 records in all");
    assert!(shows("change 2") && shows("change 3"));
    assert_eq!(reader.rows("search --unseen=mine --format=jsonl").len(), 4);
    writer.run_line("forget box").ok().says("3 records in all");
    assert!(shows("change 2") && !shows("change 3"));

    let before = everything(&reader);
    writer.run_line("reindex").ok();
    writer.run_line("check").ok();
    assert_eq!(everything(&reader), before);
    assert!(shows("change 2"));
    assert_eq!(reader.run_line("search --unseen=mine").out, "");
}
