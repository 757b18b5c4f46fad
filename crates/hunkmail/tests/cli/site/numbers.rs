//! A number on the site is the count of the search that it leads to.

use super::page::search_for;
use super::server::Site;
use crate::support::mail::{commit, diff, mail, numbered};

/// Names that lie in each other, a renamed file, and a commit that was announced twice.
fn look_alikes() -> String {
    let rename = "diff --git a/src/horn.c b/src2/horn.c\nsimilarity index 100%\n\
        rename from src/horn.c\nrename to src2/horn.c\n";
    let two_files = diff("src/a.c", "+return 1;") + &diff("src/b.c", "+wait();");
    let two_folders = diff("src/a.c", "+wait();") + &diff("Src/a (old).c", "+return 2;");
    let mut mbox = commit(0, 'a', "Wait", &two_files) + &commit(60, 'b', "Wait", &two_files);
    for (second, author, list, change) in [
        (101, "Ada Lindgren <al@example.org>", "lamp", rename),
        (
            102,
            "\"Lind, \\\"Ada\\\"\" <ada@example.org>",
            "lamp-dev",
            &two_files,
        ),
        (103, "Ada <a@example.org>", "c++", &two_folders),
    ] {
        let headers = format!("List-Id: <{list}.example.org>\n");
        let body = format!("After aaaaaaaaaaaa.\n---\n{change}");
        let patch = mail(second, &format!("[PATCH] part {second}"), &headers, &body);
        mbox += &patch.replace("Ada Lind <ada@example.org>", author);
    }
    mbox
}

#[test]
fn each_number_is_the_count_of_the_search_that_it_leads_to() {
    let site = Site::demo();
    site.add_mail("alike", look_alikes());
    let queries = [
        "",
        "added:return",
        "NOT added:return",
        "added:return added:wait",
        "horn OR wait",
        "added:return OR removed:period",
        "added:wait NOT path:b.c kind:patch OR added:period",
        "added:/return|wait/ path:*.c NOT author:chen",
        "status:renamed OR added:wait",
        "\"after aaaaaaaaaaaa\" OR \"fog horn\"",
        "path:horn NOT author:chen",
        "NOT path:Src added:wait",
        "aaaaaaaaaaaa",
    ];
    let mut paths = queries.map(search_for).to_vec();
    paths.push("/person?name=Bo+S%C3%B8ndergaard".into());
    for path in paths {
        let mut links = site.page(&path).links;
        links.retain(|link| link.count.is_some());
        assert!(links.len() >= 4, "{path}");
        for link in links {
            let query = link.query().unwrap();
            let counted = site
                .sandbox
                .run(&["search", "--count", "--", &query])
                .ok()
                .out;
            assert_eq!(counted.trim().parse().ok(), link.count, "{query}");
        }
    }
}

#[test]
fn numbers_that_take_much_reading_follow_the_hits_and_are_then_remembered() {
    let mut mbox = String::new();
    for second in 0..150 {
        let line = ["+sound(horn);", "+Sound(horn);"][second % 2];
        let body = format!("---\n{}", diff("src/horn.c", line));
        mbox += &mail(second, &format!("[PATCH] horn {second}"), "", &body);
    }
    let site = Site::with_mail(mbox);
    let first = site.text("/?q=added:Sound");
    let (hits, numbers) = first.split_once("<aside").unwrap();
    assert!(hits.contains("More than 20 records") && hits.contains("horn 149"));
    assert!(numbers.contains("75 records in all") && numbers.contains("data-count=\"75\""));
    assert!(numbers.trim_end().ends_with("</html>"));

    let again = site.page("/?q=added:Sound");
    assert!(again.text.contains("1 to 20 of 75") && !again.text.contains("Counting"));
}

#[test]
fn the_front_page_says_what_there_is_and_its_examples_have_hits() {
    let site = Site::demo();
    let front = site.page("/");
    assert_eq!(
        front.link("commits").count,
        Some(site.sandbox.search("kind:commit").len())
    );
    for field in ["introduced:", "dir:", "person:", "rev:"] {
        let example = front.link(field).query().unwrap();
        assert!(!site.sandbox.search(&example).is_empty(), "{example}");
    }
    assert!(Site::with_mail("").page("/").text.contains("It is empty."));
}

#[test]
fn a_page_says_where_it_is_and_keeps_its_order_and_size() {
    let site = Site::with_mail(numbered(0..45));
    let second = site.follow(site.page("/?q=change&sort=oldest&limit=30").link("Next"));
    assert!(second.text.contains("31 to 45 of 45") && second.has_link("change 44"));
    assert!(!second.has_link("Next"));
    assert!(
        site.follow(second.link("Previous"))
            .text
            .contains("1 to 30 of 45")
    );
}

#[test]
fn a_persons_reviews_are_found_under_each_spelling_of_the_name_and_under_no_other() {
    let reviewed = |second: usize, reviewer: &str| {
        let change = diff("a.c", &format!("+a{second};"));
        let body = format!("Reviewed-by: {reviewer}\n---\n{change}");
        mail(second, &format!("[PATCH] by {second}"), "", &body).replacen(
            "Ada Lind <ada@",
            "Bo <bo@",
            1,
        )
    };
    let site = Site::with_mail(
        mail(1, "Hello", "", "Hello.")
            + &reviewed(2, "Ada Lind <ada@example.com>")
            + &reviewed(3, "A. Lind <Ada@example.org>")
            + &reviewed(5, "Ada Lind (Lamp Ltd) <ada+lamp@example.net>")
            + &reviewed(4, "Ada Lindgren <kada@example.org>"),
    );
    let person = site.json("/api/person?name=Ada+Lind");
    let titles = crate::support::strings(person["reviews"].as_array().unwrap(), "title");
    assert_eq!(titles, ["by 5", "by 3", "by 2"]);
    assert_eq!(site.json("/api/person?name=ada+lind"), person);
    let other = site.page("/person?name=Ada+Lindgren");
    assert_eq!(other.link("reviewed").count, Some(1));
    assert!(other.link("reviewed").text.contains("each version"));
}

#[test]
fn a_bar_has_the_hits_that_show_its_month() {
    let dated = |second, date| {
        mail(second, "Fog", "", "It is.")
            .replace(&format!("Mon, 3 Jun 2024 00:00:0{second} +0000"), date)
    };
    let site = Site::with_mail(
        dated(1, "1 Mar 2024 00:30:00 +0100") + &dated(2, "31 Mar 2024 20:00:00 -0800"),
    );
    for (month, day) in [("2024-02", "2024-02-29"), ("2024-04", "2024-04-01")] {
        let hits = site.follow(site.page("/?q=fog").link(month));
        assert!(hits.text.contains(day), "{}", hits.text);
    }
}
