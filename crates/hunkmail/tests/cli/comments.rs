//! Review comments at their lines: in a patch, between two versions, and in the commit.

use serde_json::{Value, json};

use crate::support::mail::{commit, diff, mail};
use crate::support::{Sandbox, strings};

const FIRST: &str = " start(motor);\n+period = 12;\n wait();\n+dim(bulb, 40);\n stop(motor);";

/// Bo comments on two lines of v1. Ada changes one of them in v2, and answers on neither.
fn review() -> Sandbox {
    let second = diff("lamp.c", &FIRST.replace("40", "60"));
    let comments = "> +period = 12;\nToo slow.\n\n> +dim(bulb, 40);\nToo \u{1b}[31mdark.";
    let reply = mail(2, "Re: turn", "In-Reply-To: <1@example.org>\n", comments);
    Sandbox::with_mail(
        [
            mail(1, "[PATCH] turn", "", &diff("lamp.c", FIRST)),
            reply.replace("Ada Lind <ada@", "Cy Young <cy@"),
            mail(3, "[PATCH v2] turn", "", &second),
            commit(4, 'a', "turn", &second),
        ]
        .concat(),
    )
}

fn places(comments: &Value) -> Vec<String> {
    let each = comments.as_array().unwrap().iter();
    each.map(|it| format!("{}:{}", it["path"].as_str().unwrap(), it["new_line"]))
        .collect()
}

#[test]
fn show_puts_each_comment_below_its_line_in_every_layout() {
    let sandbox = review();
    let record = &sandbox.rows("show 1@example.org --comments --format=json")[0];
    assert_eq!(places(&record["comments"]), ["lamp.c:11", "lamp.c:13"]);
    assert_eq!(record["comments"][0]["message_id"], "2@example.org");
    assert_eq!(record["comments"][0]["author_name"], "Cy Young");
    assert_eq!(record["comments"][0]["old_line"], Value::Null);
    assert_eq!(sandbox.show("1@example.org").get("comments"), None);

    for layout in ["--color=never", "--line-numbers", "--side-by-side"] {
        let shown = sandbox.run(&["show", "1@example.org", "--comments", layout]);
        let shown = shown.ok().out;
        let order = ["period = 12", "Cy Young", "Too slow.", "wait()", "dark."];
        let positions = order.map(|text| shown.find(text).unwrap());
        assert!(
            positions.is_sorted() && !shown.contains('\u{1b}'),
            "{shown}"
        );
    }
    let alone = sandbox
        .run_line("show 1@example.org --comments --stat")
        .ok();
    assert!(!alone.prints("lamp.c:11").out.contains("wait()"));
    let exported = sandbox.run_line("show 1@example.org --comments --format=patch");
    exported.fails("text or json");
}

#[test]
fn a_commit_has_the_comments_on_every_version() {
    let sandbox = review();
    let comments = &sandbox.rows("show aaaaaaa --comments --format=json")[0]["comments"];
    assert_eq!(places(comments), ["lamp.c:11", "lamp.c:13"]);
    assert_eq!(
        strings(comments.as_array().unwrap(), "version"),
        ["v1", "v1"]
    );
    let shown = sandbox.run_line("show aaaaaaa --comments").ok();
    shown.prints("Cy Young, on v1").prints("> +dim(bulb, 40);");
}

#[test]
fn two_versions_show_whether_a_comments_lines_changed() {
    let sandbox = review();
    let compared = &sandbox.rows("series 1@example.org --diff --comments --format=json")[0];
    let comments = &compared["patches"][0]["comments"];
    assert_eq!(comments[0]["later"]["lines"], "unchanged");
    assert_eq!(comments[0]["response"], "none");
    let changed = json!({"lines": "changed", "text": "dim(bulb, 60);", "new_line": 13});
    assert_eq!(comments[1]["later"], changed);
    let shown = sandbox
        .run_line("series 1@example.org --diff --comments")
        .ok();
    shown
        .prints("2 comments: 1 with changed lines")
        .prints("lamp.c:11  lines unchanged; not answered")
        .prints("now +dim(bulb, 60);");
}

#[test]
fn lines_that_go_to_another_patch_have_moved() {
    let lines = "+sound(horn, twice, in_fog);";
    let below = |parent| format!("In-Reply-To: <{parent}@example.org>\n");
    let sandbox = Sandbox::with_mail(
        [
            mail(
                1,
                "[PATCH] turn",
                "",
                &(diff("lamp.c", FIRST) + &diff("horn.c", lines)),
            ),
            mail(
                2,
                "Re: turn",
                &below(1),
                &format!("> {lines}\nSplit this off."),
            ),
            mail(3, "[PATCH v2 1/2] turn", &below(1), &diff("lamp.c", FIRST)),
            mail(4, "[PATCH v2 2/2] sound", &below(3), &diff("horn.c", lines)),
        ]
        .concat(),
    );
    let shown = sandbox.run_line("series 1@example.org --diff --comments");
    shown.ok().prints("horn.c:10  lines moved to another patch");
}
