//! The queue's page and feed have the rows of `hunkmail queue`.

use super::page::Page;
use super::server::Site;
use crate::support::mail::{diff, patch};
use crate::support::script::mails;
use crate::support::strings;

pub const THREE_SERIES: &str = "a0 - ada [PATCH 0/2] Series on the lamp
    a1 a0 ada [PATCH 1/2] name the period @src/lamp.c
    a2 a0 ada [PATCH 2/2] double it @src/lens.c

    b - cy [PATCH] Series on the horn @fs/horn.c
    r b bo Re: Series on the horn | Acked-by: bo <bo@example.org>

    c - di [PATCH] Series on the bell @fs/bell.c
    s c bo Re: Series on the bell | Nacked-by: bo <bo@example.org>";

fn titles(page: &Page) -> Vec<String> {
    let texts = page.links.iter().map(|link| link.text.clone());
    texts.filter(|text| text.starts_with("Series on")).collect()
}

#[test]
fn each_filter_gives_the_rows_of_its_flag() {
    let site = Site::with_mail(mails(THREE_SERIES));
    for (parameters, flags, rows) in [
        ("", "-n50", 3),
        ("sort=oldest", "--oldest", 3),
        ("for=maintainer", "--for=maintainer", 1),
        ("for=author&q=path:fs/", "--for=author path:fs/", 1),
        ("q=path:lens+OR+path:horn", "path:lens OR path:horn", 2),
        ("limit=2", "-n2", 2),
    ] {
        let printed = site.sandbox.rows(&format!("queue --format=jsonl {flags}"));
        assert_eq!(printed.len(), rows, "{flags}");
        let page = site.page(&format!("/queue?{parameters}"));
        assert_eq!(titles(&page), strings(&printed, "title"), "{parameters}");
        let feed = site.text(&format!("/queue/feed?{parameters}"));
        assert_eq!(feed.matches("<entry>").count(), rows, "{parameters}");
    }
    assert!(site.page("/queue").text.contains("nack: bo"));
    assert!(site.page("/queue?q=zebra").text.contains("No such series"));
}

#[test]
fn a_reply_brings_its_series_entry_up_to_date() {
    let site = Site::with_mail(mails(THREE_SERIES));
    let lines_with = |tag: &str| -> Vec<String> {
        let feed = site.text("/queue/feed?q=path:lamp.c");
        feed.lines()
            .filter(|line| line.contains(tag))
            .map(String::from)
            .collect()
    };
    let (ids, dates) = (lines_with("<id>"), lines_with("<updated>"));
    site.add_mail("more", mails("\n\n\n\nt a1 bo Re: name the period | Why?"));
    assert_eq!(lines_with("<id>"), ids);
    assert!(lines_with("<updated>")[1] > dates[1]);
    assert_eq!(lines_with("Waits for the author").len(), 1);
}

#[test]
fn a_long_queue_goes_on_where_the_page_ended() {
    let series = |n| {
        patch(
            n,
            &format!("Series on {n}"),
            &diff(&format!("{n}.c"), "+a;"),
        )
    };
    let site = Site::with_mail(String::from_iter((0..60).map(series)));
    let first = site.page("/queue");
    assert!(first.text.contains("More than 50 open series"));
    let all = site.follow(first.link("Show more"));
    assert_eq!(titles(&all)[..50], titles(&first));
    assert!(all.text.contains("60 open series") && !all.has_link("Show more"));
}
