//! The ways from a hit to its line, and through discussions, series and files.

use super::page::Page;
use super::server::Site;
use crate::support::mail::{commit, diff, mail, on_list, patch};
use crate::support::{in_repository, strings};

fn reply(second: usize, parent: usize, body: &str) -> String {
    let headers = format!("In-Reply-To: <{parent}@example.org>\n");
    mail(second, "Re: Fog", &headers, body)
}

#[test]
fn a_hits_link_unfolds_its_line_and_another_layout_keeps_it() {
    let long = "+int a;\n".repeat(7000) + "+int needle_b;\n+int c;";
    let mut change = diff("a.txt", "-int needle_a;") + &diff("b.txt", &long);
    for number in 0..310 {
        change += &diff(&format!("{number}.txt"), "+int d;");
    }
    change += &diff("z.txt", "+int needle_z;");
    let quotation = "> needle_q\n".to_string() + &"> more\n".repeat(20);
    let body = format!("{quotation}\nneedle_m\n---\n{change}");
    let site = Site::with_mail(mail(1, "[PATCH] huge", "", &body));

    let hits = site.page("/?q=needle");
    for needle in ["needle_q", "needle_m", "needle_a", "needle_b", "needle_z"] {
        let page = site.follow(hits.link(needle));
        assert!(page.text.contains(needle), "{needle}");
    }
    let link = hits.link("needle_b");
    let page = site.follow(link);
    assert!(
        site.follow(page.link("lines above"))
            .text
            .contains("int a;")
    );
    let mut switches = page.links.iter().filter(|own| own.text == "side by side");
    let at_hunk = switches.nth(1).unwrap();
    assert_eq!(at_hunk.anchor(), Some("f1h0"));
    assert!(site.follow(at_hunk).ids.contains(link.anchor().unwrap()));
}

#[test]
fn a_discussion_is_whole_however_long_and_each_mail_leads_to_its_neighbours() {
    let mut mbox = mail(0, "Fog", "", "It is thick.");
    for second in 1..1100 {
        mbox += &reply(second, 0, &format!("Answer {second}."));
    }
    let site = Site::with_mail(mbox);
    let first = site.page("/thread/0@example.org");
    assert!(first.text.contains("1 to 1,000 of 1,100"));
    let second = site.follow(first.link("Next →"));
    let both = format!("{}{}", first.text, second.text);
    // Each is in the outline too.
    assert_eq!(both.matches("Answer ").count(), 2 * 1099);
    assert!(
        site.follow(second.link("Answers Ada Lind"))
            .text
            .contains("It is thick.")
    );

    let record = site.page("/r/1050@example.org");
    for (link, text) in [
        ("Parent", "It is thick."),
        ("Previous", "Answer 1049."),
        ("Next", "Answer 1051."),
        ("Read all 1,100", "Answer 1050."),
    ] {
        assert!(site.follow(record.link(link)).text.contains(text), "{link}");
    }
}

#[test]
fn a_long_quotation_is_folded_unless_the_query_matches_in_it() {
    let body = "> thick\n".to_string() + &"> grey\n".repeat(19) + "\nAgreed.";
    let site = Site::with_mail(mail(0, "Fog", "", "It is.") + &reply(1, 0, &body));
    let fold = "<summary>14 quoted lines</summary>";
    assert!(site.text("/thread/0@example.org").contains(fold));
    assert!(!site.text("/thread/0@example.org?q=thick").contains(fold));
}

#[test]
fn addresses_and_the_commits_that_the_archive_has_are_links() {
    let body = "Fixes aaaaaaaaaaaa, not bbbbbbbbbbbb.\nSee https://example.org/a?b=1&c=2.";
    let fixed = commit(1, 'a', "Turn slowly", &diff("a.c", "+a;"));
    let site = Site::with_mail(fixed + &mail(2, "Fog", "", body));
    let page = site.page("/r/2@example.org?q=example");
    assert!(
        site.follow(page.link("aaaaaaaaaaaa"))
            .text
            .contains("Turn slowly")
    );
    assert!(!page.has_link("bbbbbbbbbbbb"));
    assert_eq!(page.link("https:").href, "https://example.org/a?b=1&c=2");

    let notices = std::fs::read_to_string(in_repository("data/demo/2009-subversion.mbox")).unwrap();
    let demo = Site::with_mail(notices.replace("The length of", "Before r42, the length of"));
    let revert = demo.page("/r/r43?q=zebra");
    let named = revert.links.iter().find(|link| link.text == "r42");
    assert!(demo.follow(named.unwrap()).text.contains("Halve the blast"));

    demo.add_mail("crash", mail(2, "Crash", "", "RAX: 0000000000000042"));
    assert!(!demo.page("/r/2@example.org").has_link("0000000000000042"));
}

#[test]
fn the_history_of_a_path_keeps_to_one_project() {
    let in_list = |second, hash, list: &str| {
        let change = diff("Makefile", &format!("+{list}"));
        on_list(
            list,
            &commit(second, hash, &format!("Build the {list}"), &change),
        )
    };
    let nameless = commit(3, 'c', "Build the boat", &diff("Makefile", "+boat"));
    let site = Site::with_mail(in_list(1, 'a', "lamp") + &in_list(2, 'b', "horn") + &nameless);
    let titles = |page: Page| -> Vec<String> {
        let texts = page.links.into_iter().map(|link| link.text);
        texts.filter(|text| text.starts_with("Build")).collect()
    };
    for (second, name, title) in [
        (1, "lamp", "Build the lamp"),
        (2, "horn", "Build the horn"),
        (3, "folder-", "Build the boat"),
    ] {
        let record = site.page(&format!("/r/{second}@example.org"));
        assert_eq!(titles(site.follow(record.link("History"))), [title]);
        let choice = site.get("/log?path=Makefile");
        assert_eq!(choice.status(), 300);
        let home = site.sandbox.path("").display().to_string();
        assert!(!choice.body().contains(home.trim_end_matches('/')));
        assert_eq!(
            titles(site.follow(Page::read(choice.body()).link(name))),
            [title]
        );
    }
}

#[test]
fn a_patch_has_the_history_of_its_own_repository_or_else_of_its_proposals() {
    let change = |part: &str| diff("Makefile", &format!(" all:\n+{part}"));
    let proposal = |second, part| patch(second, &format!("Build the {part}"), &change(part));
    let landed = commit(2, 'a', "Build the lens", &change("lens"));
    let site = Site::with_mail(
        on_list("keepers", &proposal(1, "lens"))
            + &on_list("lamp-commits", &landed)
            + &on_list("keepers", &proposal(3, "wick"))
            + &on_list("sailors", &proposal(4, "boat")),
    );
    let history = |second| {
        site.follow(
            site.page(&format!("/r/{second}@example.org"))
                .link("History"),
        )
    };
    assert!(history(3).text.contains("1 change in lamp"));
    let proposals = history(4);
    assert!(
        proposals.text.contains("These patches propose") && proposals.has_link("Build the boat")
    );
}

#[test]
fn a_page_shows_unproven_lines_only_on_request() {
    let new = "diff --git a/a.c b/a.c\nnew file mode 100644\n--- /dev/null\n+++ b/a.c\n\
        @@ -0,0 +1,2 @@\n+int a;\n+// bo at example.org\n";
    let mail = commit(1, 'a', "Add", new);
    let site =
        Site::with_mail(mail.replacen("Ada Lind <ada@example.org>", "ada at example.org (Ada)", 1));
    let page = site.page("/file?path=a.c");
    assert!(page.text.contains("1 unknown line") && !page.text.contains("// bo"));
    assert!(
        site.follow(page.link("Show a guess"))
            .text
            .contains("// bo@example.org")
    );
    assert_eq!(
        site.text("/api/file?path=a.c&partial=1"),
        "int a;\n[... 1 unknown line ...]\n"
    );
    assert_eq!(
        site.text("/api/file?path=a.c&guess=1"),
        "int a;\n// bo@example.org\n"
    );
}

#[test]
fn the_raw_mail_comes_unchanged_in_its_own_charset() {
    let headers = "Content-Type: text/plain; charset=koi8-r\n";
    let mut mbox = mail(1, "Fog", headers, "").into_bytes();
    mbox.extend(b"\xcd\xc1\xd1\xcb\n");
    let site = Site::with_mail(mbox);
    let mut response = site.request("/raw/1@example.org").call().unwrap();
    assert_eq!(
        response.headers()["content-type"],
        "text/plain; charset=koi8-r"
    );
    let printed = site
        .sandbox
        .run_line("show 1@example.org --format=raw")
        .ok();
    assert_eq!(response.body_mut().read_to_vec().unwrap(), printed.bytes);
}

#[test]
fn a_patch_leads_to_its_series_its_reviews_and_what_changed() {
    let site = Site::demo();
    let first = site.follow(site.page("/r/dim.2@example.org").link("Series"));
    assert!(first.text.contains("superseded") && first.text.contains("There is a later version"));
    let second = site.follow(first.link("v2 of"));
    assert!(second.text.contains("2 of 2 reviewed, 2 applied"));
    assert!(
        site.follow(second.link("Reviewed-by: Bo"))
            .text
            .contains("Latest reviews")
    );
    let difference = site.follow(second.link("Changes since v1"));
    assert!(difference.text.contains("1 changed, 1 unchanged"));
}

#[test]
fn a_file_comes_from_its_own_repository_and_from_the_latest_index() {
    let in_list = |list: &str, second, digit, line: &str| {
        let change = diff("horn.c", &format!(" int a;\n+{line}"));
        on_list(
            &format!("{list}-commits"),
            &commit(second, digit, "Turn", &change),
        )
    };
    let site =
        Site::with_mail(in_list("lamp", 1, 'a', "lamp();") + &in_list("buoy", 2, 'b', "buoy();"));
    let file_at = |hash| site.text(&format!("/api/file?path=horn.c&partial=1&at={hash}"));
    assert!(file_at("aaaaaaa").contains("lamp();"));
    assert!(file_at("bbbbbbb").contains("buoy();"));

    let later = in_list("buoy", 3, 'c', "bell();");
    site.add_mail("later", later);
    assert!(file_at("ccccccc").contains("bell();"));
}

#[test]
fn what_the_mail_lacks_is_said_on_a_page_and_refused_to_a_program() {
    let change = diff("lamp.c", " int a;\n+int b;");
    let part = |second, tag| patch(second, "Dim it", &change).replace("[PATCH]", tag);
    let site = Site::with_mail(
        commit(1, 'a', "Turn", &diff("horn.c", " int a;\n+int c;"))
            + &part(2, "[PATCH 1/2]")
            + &part(9000, "[PATCH v2 1/2]"),
    );
    for (page, warning, data) in [
        (
            "/blame?path=horn.c",
            "Not known:",
            "/api/blame?path=horn.c&",
        ),
        (
            "/file?path=horn.c",
            "9 unknown lines",
            "/api/file?path=horn.c&",
        ),
        (
            "/compare/2@example.org",
            "lacks parts",
            "/api/compare/2@example.org?",
        ),
    ] {
        assert!(site.page(page).text.contains(warning), "{page}");
        assert_eq!(site.get(data).status(), 422, "{data}");
        assert_eq!(
            site.get(&format!("{data}partial=1")).status(),
            200,
            "{data}"
        );
    }
    assert_eq!(site.get("/patches/2@example.org").status(), 422);
    let series = site.page("/series/2@example.org");
    let printed = site
        .sandbox
        .run_line("series 2@example.org --partial --format=patch")
        .ok();
    assert_eq!(
        site.text(&series.link("Download what there is").href),
        printed.out
    );
}

#[test]
fn a_blame_and_a_history_lead_to_the_line_even_where_it_is_folded() {
    let lines = Vec::from_iter((1..=4000).map(|number| format!("+line {number};\n"))).concat();
    let added = format!(
        "diff --git a/b.c b/b.c\nnew file mode 100644\n--- /dev/null\n+++ b/b.c\n@@ -0,0 +1,4000 @@\n{lines}"
    );
    let shifted =
        "diff --git a/b.c b/b.c\n--- a/b.c\n+++ b/b.c\n@@ -1,2 +1 @@\n-line 1;\n line 2;\n";
    let site = Site::with_mail(
        commit(1, 'a', "Add", &(diff("a.c", "+a;") + &added)) + &commit(2, 'b', "Shift", shifted),
    );
    let blame = site.page("/blame?path=b.c");
    let history = site.page("/log?path=b.c");
    for (link, text) in [
        (blame.link("3499"), "line 3500;"),
        (history.link("Add"), "b.c"),
    ] {
        let page = site.text(link.path());
        let (_, from_anchor) = page.split_once(" id=\"at\">").expect(&link.href);
        let (element, _) = from_anchor.split_once("</div>").unwrap();
        assert!(Page::read(element).text.contains(text), "{element}");
    }
}

#[test]
fn a_file_that_a_patch_renames_has_the_history_of_its_old_path() {
    let rename = "diff --git a/a.c b/b.c\nsimilarity index 100%\nrename from a.c\nrename to b.c\n";
    let mails = [
        commit(1, 'a', "Turn", &diff("a.c", "+a;")),
        patch(2, "Move it", rename),
    ];
    let site = Site::with_mail(mails.map(|mail| on_list("lamp", &mail)).concat());
    let history = site.follow(site.page("/r/2@example.org").link("History"));
    assert!(history.has_link("Turn"), "{}", history.text);
    let of_new_path = site.page("/log?path=b.c");
    assert!(
        site.follow(of_new_path.link("the old path"))
            .has_link("Turn")
    );
}

#[test]
fn a_long_line_is_whole_and_its_change_is_marked() {
    let long = "0, ".repeat(3000);
    let change = diff("a.txt", &format!("-{long}8, {long}\n+{long}12, {long}"));
    let site = Site::with_mail(patch(1, "Turn", &change));
    let page = site.text("/r/1@example.org");
    assert!(page.contains(&format!("{long}<span class=\" changed\">12</span>, {long}")));
}

#[test]
fn a_fix_that_was_rebased_is_listed_once() {
    let fix = |second, digit| {
        let message = "Turn slowly\n\nFixes: aaaaaaaaaaaa (\"Turn\")";
        commit(
            second,
            digit,
            message,
            &diff("a.c", "-int period = 8;\n+int period = 12;"),
        )
    };
    let site = Site::with_mail(
        commit(1, 'a', "Turn", &diff("a.c", "+a;")) + &fix(62, 'b') + &fix(122, 'c'),
    );
    let links = site.json("/api/record/aaaaaaa")["links"].clone();
    assert_eq!(
        strings(links.as_array().unwrap(), "revision"),
        ["c".repeat(40)]
    );
}
