//! Comments at their lines, verdicts, landings, and the way from a series into a clone.

use super::page::Page;
use super::server::{MARKUP, Site};
use crate::support::mail::{diff, mail};
use crate::support::script::mails;
use crate::support::tools;

fn reply(second: usize, parent: usize, writer: &str, body: &str) -> String {
    let headers = format!("In-Reply-To: <{parent}@example.org>\n");
    let from = format!("{writer} <{writer}@example.org>");
    mail(second, "Re: [PATCH] Dim it", &headers, body).replace("Ada Lind <ada@example.org>", &from)
}

#[track_caller]
fn assert_in_order(page: &Page, texts: &[&str]) {
    let mut rest = page.text.as_str();
    for text in texts {
        (_, rest) = rest
            .split_once(text)
            .unwrap_or_else(|| panic!("{text}: {rest}"));
    }
}

#[test]
fn each_comment_stands_below_its_line_and_its_answers_below_it() {
    let change = diff(
        "lamp.c",
        " start(lamp);\n-turn(lamp, 8);\n+dim(lamp, 40);\n stop(lamp);",
    );
    let body = format!("The battery is weak.\nShips need the period.\n---\n{change}");
    let comments = format!(
        "> The battery is weak.\n\nHow weak?\n\n> -turn(lamp, 8);\n> +dim(lamp, 40);\n\nToo dark. {MARKUP}"
    );
    let site = Site::with_mail(
        mail(1, "[PATCH] Dim it", "", &body)
            + &reply(2, 1, "bo", &comments)
            + &reply(3, 2, "cy", &format!("> Too dark. {MARKUP}\n\nNot for me."))
            + &reply(4, 1, "di", "Is there a test?"),
    );
    for path in ["/r/1@example.org", "/r/1@example.org?view=split"] {
        let page = site.page(path);
        assert_in_order(
            &page,
            &["is weak.", "How weak?", "Ships need", "3 comments"],
        );
        assert_in_order(
            &page,
            &[
                "dim(lamp, 40);",
                "Too dark.",
                "Not for me.",
                "stop(lamp);",
                "whole patch",
                "Is there a test?",
            ],
        );
        assert!(page.text.contains(MARKUP) && !site.text(path).contains("<script"));
    }
}

#[test]
fn a_comment_on_a_folded_line_is_listed_and_its_link_unfolds_it() {
    let long = "+int a;\n".repeat(4000) + "+int needle;\n+int c;";
    let body = format!("---\n{}", diff("a.txt", &long));
    let site = Site::with_mail(
        mail(1, "[PATCH] Dim it", "", &body) + &reply(2, 1, "bo", "> +int needle;\n\nUnused."),
    );
    let first = site.page("/r/1@example.org");
    assert!(!first.text.contains("needle"));
    assert_in_order(
        &site.follow(first.link("Unused.")),
        &["int needle;", "Unused.", "int c;"],
    );
}

#[test]
fn a_comparison_says_what_became_of_each_comments_lines() {
    let version = |second, subject, share| {
        let change = diff("lamp.c", &format!("+dim(lamp, {share});"))
            + &diff("horn.c", "+blow_the_horn(lamp);");
        mail(second, subject, "", &format!("---\n{change}"))
    };
    let site = Site::with_mail(
        version(1, "[PATCH] Dim it", 40)
            + &reply(
                2,
                1,
                "bo",
                "> +dim(lamp, 40);\n\nToo dark.\n\n> +blow_the_horn(lamp);\n\nToo loud.",
            )
            + &version(9000, "[PATCH v2] Dim it", 60),
    );
    let page = site.page("/compare/1@example.org");
    assert_in_order(
        &page,
        &[
            "2 comments: 1 with changed lines",
            "Same lines, and no answer",
            "Too loud.",
        ],
    );
    assert_in_order(
        &page,
        &[
            "lamp.c:10",
            "lines changed",
            "Too dark.",
            "In v2: +dim(lamp, 60);",
            "horn.c:10",
            "lines unchanged",
            "not answered",
            "Too loud.",
        ],
    );
}

#[test]
fn a_series_shows_all_that_its_download_adds_and_no_nack_counts_as_a_review() {
    let site = Site::with_mail(mails(
        "a0 - ada [PATCH 0/1] Turn more slowly
        a1 a0 ada [PATCH 1/1] name the period @lamp.c
        r a0 bo Re: Turn more slowly | Why so slowly?
        s a1 bo Re: name the period | Reviewed-by: bo <bo@example.org>
        t a1 cy Re: name the period | Nacked-by: cy <cy@example.org>
        u a1 di Re: name the period | Reported-by: di <di@example.org>
        v a1 di Re: name the period | Fixes: aaaaaaaaaaaa (\"Turn\")",
    ));
    let page = site.page("/series/a0@example.org");
    assert!(
        page.text.contains("0 of 1 reviewed, 1 nacked"),
        "{}",
        page.text
    );
    assert_in_order(&page, &["1 answer to the cover letter", "Why so slowly?"]);

    let download = site.text(&page.link("Download").href);
    let printed = site.sandbox.run_line("series a0@example.org").ok().out;
    for key in ["Reviewed-by", "Nacked-by", "Reported-by", "Fixes"] {
        let trailer = download.lines().find(|line| line.starts_with(key)).unwrap();
        assert!(
            page.text.contains(trailer) && printed.contains(trailer),
            "{trailer}"
        );
    }

    site.add_mail(
        "more",
        mails("\nw a1 cy Re: name the period | Acked-by: cy <cy@example.org>"),
    );
    assert!(
        site.page("/series/a0@example.org")
            .text
            .contains("1 of 1 reviewed, 0 applied")
    );
}

#[test]
fn a_line_leads_to_its_review_and_each_version_to_its_commit() {
    if !tools::available(&[tools::GIT]) {
        return;
    }
    let site = Site::with_repository();
    let blame = site.page("/blame?path=lamp.c");
    let said = [
        "bulb_dim(lamp->bulb, 60);",
        "on v1",
        "does not reach the reef",
        "Ships know",
    ];
    assert_in_order(&site.follow(blame.link("what reviewers said")), &said);

    let line = blame.links.iter().find(|link| link.text == "4").unwrap();
    assert!(line.href.ends_with("n=3#at"), "{}", line.href);
    let commit = site.follow(line);
    assert_in_order(&commit, &said);
    assert_in_order(
        &commit,
        &[
            "Landed from",
            "patch v2",
            "with a like diff",
            "Other versions",
            "Reviewed-by: bo",
        ],
    );

    assert_in_order(
        &site.page("/r/v2@example.org"),
        &["Applied", "Save power at night"],
    );
    assert_in_order(
        &site.page("/r/v1@example.org"),
        &["Led to", "Save power at night"],
    );
}

#[test]
fn the_commands_on_a_series_page_apply_it_at_its_base() {
    if !tools::available(&[tools::GIT, tools::CURL]) {
        return;
    }
    let site = Site::with_repository();
    let page = site.page("/series/v2@example.org?base=1");
    let base = site
        .sandbox
        .run_line("series v2@example.org --base")
        .ok()
        .out;
    assert!(
        site.follow(page.link(base.trim()))
            .text
            .contains("Light the lamp")
    );

    let start = page.text.find("git checkout").unwrap();
    let commands = Vec::from_iter(page.text[start..].lines().take(2)).join("\n");
    let script = format!(
        "git clone -q work clone; cd clone; git config user.name Di; git config user.email di@example.org
        {commands}
        git log -1 --format='%P %B'; cat lamp.c"
    );
    let applied = site.sandbox.shell(&script).ok();
    let applied = applied.prints(&format!("{} lamp: dim the bulb", base.trim()));
    applied
        .prints("Reviewed-by: bo")
        .prints("bulb_dim(lamp->bulb, 60);");
}
