//! Who is who in statistics and queries, and statistics by two keys.

use crate::support::mail::{commit, diff, mail, patch};
use crate::support::{Sandbox, strings};

/// A patch from each, titled by its position. Those at odd positions are a year later.
fn archive_of(authors: &[&str]) -> Sandbox {
    let mut mbox = String::new();
    for (number, author) in authors.iter().enumerate() {
        let files = diff("lamp.c", "+a;") + &diff("horn.c", "+b;\n+c;");
        let mail = patch(number, &number.to_string(), &files);
        let mail = mail.replace("Ada Lind <ada@example.org>", author);
        mbox += &mail.replace("Mon, 3 Jun 2024", ["3 Jun 2024", "3 Jun 2025"][number % 2]);
    }
    Sandbox::with_mail(mbox)
}

/// Each row as its key and its count, which `person:` must find too.
#[track_caller]
fn authors(sandbox: &Sandbox, query: &str) -> Vec<String> {
    let mut authors = Vec::new();
    for row in sandbox.rows(&format!("stats {query} --format=jsonl")) {
        let term = format!("person:{}", row["key"]);
        assert_eq!(
            row["records"],
            sandbox.search(&format!("{query} {term}")).len(),
            "{term}"
        );
        authors.push(format!(
            "{} {}",
            row["key"].as_str().unwrap(),
            row["records"]
        ));
    }
    authors
}

#[test]
fn an_address_is_one_person_under_one_name_in_every_query() {
    let sandbox = archive_of(&[
        "Ada Lind <ada@example.org>",
        "\"Lind, Ada\" <ADA@example.org>",
        "Ada Lind <ada@example.org>",
        "ada@example.org",
        "Ada Lindqvist <adal@example.org>",
        "Bo <noreply@example.org>",
        "Chen <noreply@example.org>",
    ]);
    let all = ["Ada Lind 4", "Ada Lindqvist 1", "Bo 1", "Chen 1"];
    assert_eq!(authors(&sandbox, "kind:patch"), all);
    assert_eq!(authors(&sandbox, "added:a"), all);
    assert_eq!(authors(&sandbox, "date:2025"), ["Ada Lind 2", "Bo 1"]);
}

#[test]
fn one_name_is_one_person_until_one_reviews_the_other() {
    let (home, work) = ("Ada Lind <al@example.com>", "Ada Lind <ada@example.org>");
    let sandbox = archive_of(&[work, home]);
    assert_eq!(authors(&sandbox, "kind:patch"), ["Ada Lind 2"]);
    let note = "Ada Lind (ada@example.org, al@example.com)";
    sandbox.run_line("stats").ok().says(note);

    let headers = format!("To: {home}\nIn-Reply-To: <1@example.org>\n");
    let ack = mail(2, "Re: [PATCH] 1", &headers, &format!("Acked-by: {work}"));
    sandbox.deliver(&ack).ok();
    let rows = [format!("{work} 1"), format!("{home} 1")];
    assert_eq!(authors(&sandbox, "kind:patch"), rows);
    assert_eq!(sandbox.titles("is:unanswered"), ["0"]);
}

#[test]
fn another_persons_reply_answers_all_the_patches_of_one_mail() {
    let mut parts = String::new();
    for name in ["lamp", "horn"] {
        parts += &format!(
            "--next\nContent-Type: text/x-patch\n\nFrom: Ada Lind <ada@example.org>\n\
             Subject: [PATCH] {name}: on\n\n---\n{}",
            diff(name, "+on();")
        );
    }
    let mime = "Content-Type: multipart/mixed; boundary=next\n";
    let sandbox = Sandbox::with_mail(mail(0, "Two fixes", mime, &(parts + "--next--")));
    assert_eq!(sandbox.titles("is:unanswered").len(), 2);
    let reply = mail(1, "Re: Two fixes", "In-Reply-To: <0@example.org>\n", "Why?");
    sandbox
        .deliver(&reply.replace("Ada Lind <ada", "Bo Berg <bo"))
        .ok();
    assert!(sandbox.titles("is:unanswered").is_empty());
}

#[test]
fn a_reviewer_counts_once_for_all_versions_of_a_change_and_its_commit() {
    let (chen, di) = (
        "Acked-by: Chen <c@example.org>",
        "Acked-by: Di <d@example.org>",
    );
    let first = diff("lamp.c", "+turn(8);");
    let last = diff("lamp.c", "+turn(12);\n+wait();");
    let other = diff("horn.c", "+blast();");
    let sandbox = Sandbox::with_mail(
        mail(
            0,
            "[PATCH] turn",
            "",
            &format!("{chen}\n{di}\n---\n{first}"),
        ) + &mail(1, "[PATCH v2] turn", "", &format!("{chen}\n---\n{last}"))
            + &commit(2, 'a', &format!("turn\n\n{chen}"), &last)
            + &mail(3, "[PATCH] blast", "", &format!("{chen}\n---\n{other}")),
    );
    for (arguments, rows) in [
        ("--by=reviewer", "Chen,2,3,0 Di,1,1,0"),
        ("--by=reviewer kind:patch", "Chen,2,3,0 Di,1,1,0"),
        ("--by=reviewer path:lamp.c", "Chen,1,2,0 Di,1,1,0"),
        ("--by=reviewer NOT s:v2", "Chen,2,3,0 Di,1,1,0"),
        ("--by=reviewer,year", "Chen,2024,2,3,0 Di,2024,1,1,0"),
    ] {
        let table = sandbox.run_line(&format!("stats --format=csv {arguments}"));
        let table = table.ok().out.replace('"', "");
        assert_eq!(
            Vec::from_iter(table.lines().skip(1)).join(" "),
            rows,
            "{arguments}"
        );
    }
}

#[test]
fn each_state_has_the_records_that_its_term_finds() {
    let sandbox = Sandbox::demo();
    let rows = sandbox.rows("stats --by=state --format=jsonl");
    assert!(rows.len() > 2);
    for row in rows {
        if let Some(state) = row["key"].as_str()
            && state != "none"
        {
            assert_eq!(row["records"], sandbox.search(&format!("is:{state}")).len());
        }
    }
}

#[test]
fn a_mailmap_joins_addresses_and_only_adds_to_what_author_finds() {
    let sandbox = archive_of(&["Ada Lind <ada@example.org>", "keeper <old@example.com>"]);
    assert_eq!(sandbox.titles("author:lind"), ["0"]);
    let mailmap =
        "\u{feff}# One person.\r\njunk\r\nAda Lind <ada@example.org> <OLD@example.com>\r\n";
    sandbox.write("archive/.mailmap", mailmap);
    assert_eq!(authors(&sandbox, "kind:patch"), ["Ada Lind 2"]);
    sandbox
        .run_line("stats")
        .ok()
        .says("line 2 has no <address>");
    for query in ["author:lind", "author:/^ada@/", "author:lind added:a"] {
        assert_eq!(sandbox.titles(query), ["0", "1"], "{query}");
    }
    assert_eq!(sandbox.titles("author:keeper"), ["1"]);
    assert!(sandbox.titles("NOT author:lind").is_empty());
}

#[test]
fn a_mailmap_joins_a_login_to_an_address() {
    let sandbox = Sandbox::demo();
    let before = sandbox.titles("author:bo@example.org").len();
    sandbox.write(
        "archive/data/.mailmap",
        "Keeper <keeper@example.org> <bo>\n",
    );
    let logins = strings(&sandbox.search("person:Keeper"), "author_login");
    assert!((1..before).contains(&logins.len()), "{logins:?}");
    assert!(logins.iter().all(|login| login == "bo"));
}

#[test]
fn two_keys_split_each_row() {
    let (ada, bo) = ("Ada <ada@example.org>", "=Bo <bo@example.org>");
    let sandbox = archive_of(&[ada, bo, bo, bo]);
    let csv = |keys| {
        let table = sandbox.run(&["stats", "--format=csv", "--by", keys]).ok();
        table.out.replace('"', "").replace('\n', " ")
    };
    let header = "key,key2,records,added,removed";
    let by_author = "'=Bo,2024,1,3,0 '=Bo,2025,2,6,0 Ada,2024,1,3,0";
    assert_eq!(csv("author,year"), format!("{header} {by_author} "));
    let by_year = "2024,horn.c,2,4,0 2024,lamp.c,2,2,0 2025,horn.c,2,4,0 2025,lamp.c,2,2,0";
    assert_eq!(csv("year,path"), format!("{header} {by_year} "));
    assert!(csv("path,list").ends_with("horn.c,,4,8,0 lamp.c,,4,4,0 "));
    sandbox
        .run_line("stats --by=year,author")
        .ok()
        .prints("2025  =Bo");
    for keys in ["year,year", "year,path,list"] {
        sandbox
            .run(&["stats", "--by", keys])
            .fails("two different ones");
    }
}
