//! Queries as people type and paste them: each finds what was meant, or says what to type.

use crate::support::mail::{commit, diff, mail, patch};
use crate::support::{Sandbox, strings};

const WITH_PICTURE: &str = "--cut\n\nSee the horn.\n--cut\n\
    Content-Type: image/png; name=\"=?utf-8?q?D=C3=BCse.png?=\"\n\nAAAA\n--cut--";

fn archive() -> Sandbox {
    let heading = diff("src/jib.c", " idle();\n+slew = -EINVAL;").replace("@@\n", "@@ hoist()\n");
    let multipart = "Content-Type: multipart/mixed; boundary=cut\nList-Id: <lamp.example.org>\n";
    let mails = [
        commit(1, 'a', "Warn of a low battery", &diff("lens.c", "+dim();")),
        commit(2, 'b', "Mend aaaaaaaaaaaa\n\nSee 1@example.org", &heading),
        patch(
            3,
            "Louder horn",
            &diff("horn.c", "+std::vector<int> tones;"),
        ),
        mail(4, "Picture", multipart, WITH_PICTURE),
        mail(
            5,
            "Nozzle",
            "List-Id: <lamp-dev.example.org>\n",
            "Die Du\u{308}se, the café",
        ),
    ];
    Sandbox::with_mail(mails.concat())
}

#[test]
fn a_pasted_name_finds_its_record_before_those_that_mention_it() {
    let sandbox = archive();
    let both = ["Warn of a low battery", "Mend aaaaaaaaaaaa"];
    for name in ["aaaaaaaaaaaa", "1@example.org"] {
        for (limit, want) in [(1, &both[..1]), (2, &both), (0, &both)] {
            let hits = sandbox.rows(&format!("search {name} --format=jsonl -n {limit}"));
            assert_eq!(strings(&hits, "title"), want, "{name}");
        }
        assert_eq!(sandbox.run(&["search", name, "--count"]).out, "2\n");
    }
    assert_eq!(sandbox.titles("<3@example.org>"), ["Louder horn"]);
    assert_eq!(sandbox.titles("bbbbbbb path:jib"), both[1..]);

    let id = strings(&sandbox.search("louder"), "id").remove(0);
    let remedy = format!("try: hunkmail show {id}");
    sandbox.run(&["search", &id]).says(&remedy);
}

#[test]
fn a_name_with_a_label_a_subject_and_one_argument_for_two_terms_get_a_hint() {
    let sandbox = archive();
    let id = strings(&sandbox.search("rev:aaaaaaaaaaaa"), "id").remove(0);
    let show = format!("try: hunkmail show {id}");
    for (query, hint) in [
        ("commit:aaaaaaaaaaaa", show.as_str()),
        ("commit aaaaaaaaaaaa", &show),
        (
            "https://git.example.org/lamp/commit/?id=aaaaaaaaaaaa",
            &show,
        ),
        ("id:1@example.org", &show),
        ("Message-ID: <1@example.org>", &show),
        (
            "[PATCH] Louder horn",
            r#"try: subject:"[PATCH] Louder horn""#,
        ),
        ("f:ada louder", "try: f:ada louder"),
    ] {
        sandbox.run(&["search", query]).says(hint);
    }
}

#[test]
fn quotes_prefixes_and_accents_mean_what_they_mean_elsewhere() {
    let sandbox = archive();
    for (query, want) in [
        ("“low battery”", &["Warn of a low battery"][..]),
        ("'low battery'", &["Warn of a low battery"]),
        ("'battery low'", &[]),
        ("bs:horn", &["Louder horn", "Picture"]),
        ("s:(horn OR nozzle)", &["Louder horn", "Nozzle"]),
        ("s:(horn louder) tcf:ada", &["Louder horn"]),
        ("lid:lamp.example.org", &["Picture"]),
        ("n:düse.png", &["Picture"]),
        ("n:horn", &[]),
        ("b:hoist b:jib.c", &["Mend aaaaaaaaaaaa"]),
        ("Düse message:düse cafe\u{301}", &["Nozzle"]),
        ("std::vector", &["Louder horn"]),
        ("-EINVAL", &["Mend aaaaaaaaaaaa"]),
    ] {
        assert_eq!(sandbox.titles(query), want, "{query}");
    }
}

#[test]
fn an_empty_result_names_its_cause_and_a_query_that_works() {
    let sandbox = archive();
    for (query, cause, remedy) in [
        ("horn or lens", "`or` is searched", Some("horn OR lens")),
        ("horn -lens", "`-lens` is searched", Some("horn NOT lens")),
        ("horn fog kind:patch", "`fog` matches nothing", None),
        (
            "horn kind:commit ada",
            "`kind:commit` matches none of the hits of `horn`",
            None,
        ),
        ("horn fog OR dim gale", "`gale` matches nothing", None),
        ("batt low", "only whole", Some("batt* low")),
        ("'louder'", "punctuation", Some("louder")),
        (
            "'low battery",
            "`'` is never closed",
            Some(r#""low battery""#),
        ),
        (
            "“low battery",
            "`“` is never closed",
            Some(r#""low battery""#),
        ),
        ("person:ada", "a whole name", Some("author:ada")),
        ("dir:jib.c", "from the root", Some("path:jib.c")),
        ("dir:Src", "with its case", Some("path:src")),
        ("idle", "unchanged lines", Some("mailtext:idle")),
        ("/sle+w/", "needs a field", Some("body:/sle+w/")),
        ("added:Slew", "case", Some("added:slew")),
        ("added:slew|dim", "slashes", Some("added:/slew|dim/")),
    ] {
        let ran = sandbox.run(&["search", "--", query]).says(cause);
        assert_eq!(ran.code, Some(1), "{query}");
        let offered = ran.err.lines().find_map(|line| line.split_once("try: "));
        assert_eq!(offered.map(|(_, query)| query), remedy, "{}", ran.err);
        if let Some(remedy) = remedy {
            sandbox.run(&["search", remedy]).ok();
        }
    }
}

#[test]
fn a_typo_is_pointed_out_beside_hits_and_among_flags() {
    let sandbox = Sandbox::with_mail(mail(0, "Either", "", "horn or lens, -EINVAL"));
    sandbox
        .run_line("search horn or lens")
        .ok()
        .says("try: horn OR lens");
    sandbox
        .run_line("stats horn or lens")
        .ok()
        .says("try: horn OR lens");
    sandbox
        .run_line("search horn -lens")
        .fails("write NOT lens");
    assert_eq!(sandbox.run_line("search -- horn -EINVAL").ok().err, "");
}

#[test]
fn show_takes_several_records_beside_the_terms_to_mark() {
    let sandbox = Sandbox::demo();
    let shown = |arguments: &str| {
        let rows = sandbox.rows(&format!("show --format=json {arguments}"));
        crate::support::strings(&rows, "svn_revision")
    };
    assert_eq!(shown("r43 r42 41 night r44"), ["43", "42", "41", "44"]);
    assert_eq!(shown("r42 added:night"), ["42"]);
    let unknown = sandbox.run_line("show r42 r999").says("is named r999");
    assert_eq!((unknown.code, unknown.out.as_str()), (Some(1), ""));
}

#[test]
fn a_word_that_looks_like_a_field_is_not_silently_text() {
    let sandbox = Sandbox::demo();
    sandbox
        .run_line("search NOT pth:horn")
        .fails("did you mean path:");
    let ran = sandbox.run_line("search horn OR label:bug").ok();
    ran.says("there is no field `label:`");
}
