//! The Atom feeds.

use super::server::{MARKUP, Site};
use crate::support::mail::{commit, diff, patch};
use crate::support::tools;

#[test]
fn the_feed_is_ordered_by_when_the_mail_was_sent() {
    let site = Site::demo();
    let written_long_ago = "\nDate: Mon, 1 Jan 1996 00:00:00 +0000\n\n---\n";
    let sent_last = patch(2, "old work", &diff("a.c", "+a;")).replace("\n---\n", written_long_ago);
    site.add_mail("old", sent_last);
    // By its author's date it is the oldest record, so the two orders differ.
    assert_eq!(site.sandbox.titles("")[0], "old work");

    let feed = site.text("/feed");
    let first_entry = feed.split("<entry>").nth(1).unwrap();
    assert!(first_entry.contains("old work"), "{first_entry}");
}

#[test]
fn a_commit_is_one_entry_however_often_it_is_announced() {
    let change = diff("lamp.c", "-int period = 8;\n+int period = 12;");
    // They have the same author's date, as after a rebase.
    let announcement = |number: usize, hash| commit(60 * number, hash, "Turn slowly", &change);
    let site = Site::with_mail(announcement(1, 'a'));
    let ids = || -> Vec<String> {
        let feed = site.text("/feed");
        let lines = feed.lines().filter(|line| line.contains("<id>urn:"));
        lines.map(String::from).collect()
    };
    let first = ids();
    assert_eq!(first.len(), 1);

    site.sandbox
        .append("box", announcement(2, 'b') + &announcement(3, 'c'));
    site.sandbox.run(&["index"]).ok();
    assert_eq!(site.sandbox.titles("").len(), 3);
    assert_eq!(ids(), first);
}

#[test]
fn a_feed_reader_understands_the_feeds_and_their_entries_open() {
    const READ: &str = "import feedparser
feed = feedparser.parse('feed.xml')
assert feed.version == 'atom10' and not feed.bozo, feed
for entry in feed.entries:
    assert entry.id and entry.author and entry.updated_parsed, entry
    print(entry.link, entry.title)";
    if !tools::available(&[tools::FEEDPARSER]) {
        return;
    }
    let site = Site::demo();
    for query in ["", "markup", "added:period", "zebra"] {
        site.sandbox
            .write("feed.xml", site.text(&format!("/feed?q={query}")));
        let entries = site
            .sandbox
            .shell(&format!("command -p python3 -c \"{READ}\""))
            .ok()
            .out;
        assert_eq!(
            entries.lines().count(),
            site.sandbox.search(query).len(),
            "{query}"
        );
        assert!(query != "markup" || entries.contains(MARKUP));
        for entry in entries.lines() {
            let (link, title) = entry.split_once(' ').unwrap();
            let page = site.page(link.strip_prefix(&site.origin).unwrap());
            assert!(page.text.contains(title), "{entry}");
        }
    }
}

#[test]
fn every_feed_is_valid_by_the_schema_of_rfc_4287() {
    const VALIDATE: &str = r#"IFS=:; for folder in $PATH; do test -f $folder/atom.rng && break; done
command -p python3 -c 'import sys; from lxml import etree
etree.RelaxNG(file=sys.argv[1]).assertValid(etree.parse("feed.xml"))' $folder/atom.rng"#;
    if !tools::available(&[tools::ATOM_SCHEMA]) {
        return;
    }
    let site = Site::demo();
    for (path, has_entries) in [
        ("/feed", true),
        ("/feed?q=markup", true),
        ("/feed?q=zebra", false),
        ("/queue/feed", true),
        ("/queue/feed?for=author&q=%22%3Cb%3E%22", false),
    ] {
        let feed = site.text(path);
        assert_eq!(feed.contains("<entry>"), has_entries, "{path}");
        site.sandbox.write("feed.xml", feed);
        site.sandbox.shell(VALIDATE).ok();
    }
    let undated = site.text("/feed").replace("updated>", "published>");
    site.sandbox.write("feed.xml", undated);
    site.sandbox.shell(VALIDATE).says("DocumentInvalid");
}
