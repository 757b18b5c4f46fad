//! A git repository as a writer's source.

use super::machines::{everything, machine};
use super::test_cluster::TestCluster;
use crate::support::script::ROUND_TRIP;
use crate::support::{Sandbox, strings, tools};

#[test]
fn commits_and_mail_from_two_writers_land_as_in_one_archive() {
    let Some(cluster) = TestCluster::new() else {
        return;
    };
    if !tools::available(&[tools::GIT]) {
        return;
    }
    let [maintainer, list, reader] = [0; 3].map(|_| machine(&cluster.address()));
    let alone = Sandbox::new();
    alone.shell(ROUND_TRIP).ok();
    let [mail, repository] = ["mail", "work/.git"].map(|name| alone.path(name));
    let [mail, repository] = [&mail, &repository].map(|path| path.to_str().unwrap());
    alone.run(&["index", mail, repository]).ok();
    maintainer.run(&["index", repository]).ok();
    list.run(&["index", mail]).ok();

    let landed = alone.shell("git -C work rev-parse main~1").ok().out;
    let dig = format!("dig {} --format=jsonl", landed.trim());
    let patches = reader.rows(&dig).remove(0)["patches"].take();
    let ids = strings(patches.as_array().unwrap(), "message_id");
    assert_eq!(ids, ["v2@example.org", "v1@example.org"]);
    for line in [
        dig.as_str(),
        "dig re1@example.org",
        "search is:applied",
        "series v1@example.org",
        "log lamp.c",
        "stats --by reviewer",
        "stats --by state",
    ] {
        let expected = alone.run_line(line).ok().out;
        assert_eq!(reader.run_line(line).ok().out, expected, "{line}");
    }
    assert_eq!(everything(&reader), everything(&alone));
    assert_eq!(reader.run_line("queue").code, Some(1));

    // A forced push takes the commit away, and with it the other writer's landing.
    alone.shell("git -C work reset -q --hard main~2").ok();
    alone.run_line("index").ok();
    maintainer.run_line("index").ok();
    assert!(reader.search("is:applied").is_empty());
    reader.run_line("queue").ok().prints("dim the bulb");
    assert_eq!(everything(&reader), everything(&alone));
    list.run_line("check").ok();
}
