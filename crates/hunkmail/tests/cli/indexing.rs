//! `index`, `reindex`, `forget` and `status`: the index follows its sources.

use std::fs;

use crate::support::mail::{POSTMARK, gzip, mail, numbered, numbered_titles};
use crate::support::{BINARY, Ran, Sandbox, strings, tools};

#[test]
fn a_second_run_adds_nothing() {
    let sandbox = Sandbox::with_mail(numbered(0..3));
    sandbox
        .run(&["index"])
        .ok()
        .says("0 added, 0 already known");
    assert_eq!(sandbox.titles(""), numbered_titles(0..3));
}

#[test]
fn after_an_append_only_the_new_part_is_read() {
    let sandbox = Sandbox::with_mail(numbered(0..50));
    sandbox.append("box", numbered(50..52));
    sandbox
        .run(&["index"])
        .ok()
        .says("2 added, 0 already known");
    assert_eq!(sandbox.titles(""), numbered_titles(0..52));
}

#[test]
fn a_mail_that_was_half_written_is_replaced_by_the_whole() {
    let whole = numbered(0..3);
    for cut in (numbered(0..2).len()..whole.len()).step_by(23) {
        let sandbox = Sandbox::with_mail(&whole[..cut]);
        sandbox.append("box", &whole[cut..]);
        sandbox.run(&["index"]).ok();
        assert_eq!(sandbox.titles(""), numbered_titles(0..3), "cut at {cut}");
        sandbox.run(&["check"]).ok();
    }
}

#[test]
fn a_rewritten_mbox_is_read_again_even_if_it_grew() {
    let sandbox = Sandbox::with_mail(numbered(0..4));
    sandbox.write("box", numbered(2..9));
    sandbox.run(&["index"]).ok().says("2 removed");
    assert_eq!(sandbox.titles(""), numbered_titles(2..9));
    sandbox.run(&["check"]).ok();
}

#[test]
fn a_rotated_mbox_keeps_its_records_under_the_new_name() {
    let sandbox = Sandbox::new();
    sandbox.write("mail/box", numbered(0..3));
    sandbox.run(&["index", "mail"]).ok();
    sandbox.write("mail/box.1.gz", gzip(numbered(0..3)));
    sandbox.write("mail/box", numbered(3..5));
    sandbox.run(&["index"]).ok();
    assert_eq!(sandbox.titles(""), numbered_titles(0..5));
    assert!(
        sandbox
            .run(&["show", "1@example.org", "--format=raw"])
            .ok()
            .out
            .contains("+period_1(1);")
    );
}

#[test]
fn a_record_lives_while_one_of_its_sources_does() {
    let sandbox = Sandbox::new();
    sandbox.write("mail/a", numbered(0..2));
    sandbox.write("mail/b", numbered(1..3));
    sandbox
        .run(&["index", "mail"])
        .ok()
        .says("3 added, 1 already known");
    fs::remove_file(sandbox.path("mail/a")).unwrap();
    sandbox.run(&["index"]).ok();
    assert_eq!(sandbox.titles(""), numbered_titles(1..3));
}

#[test]
fn different_mails_that_share_a_message_id_are_all_kept() {
    let without_id = |text| mail(1, "same", "", text).replace("Message-ID", "X-Was");
    let sandbox = Sandbox::with_mail(
        [
            mail(1, "same", "", "A"),
            mail(1, "same", "", "B"),
            without_id("C"),
            without_id("C"),
        ]
        .concat(),
    );
    assert_eq!(sandbox.search("").len(), 3);
    sandbox
        .run(&["show", "1@example.org"])
        .fails("give one of these ids");
}

#[test]
fn bad_input_is_named_and_the_rest_is_indexed() {
    let sandbox = Sandbox::new();
    sandbox.write("box", numbered(0..2));
    sandbox.write("photo.png", b"\x89PNG\r\n\x1a\n\0\0");
    sandbox.write("cut.gz", &gzip(numbered(5..6))[..30]);
    let ran = sandbox.run(&["index", "nowhere", "photo.png", "cut.gz", "box"]);
    ran.fails("nowhere: No such file")
        .says("photo.png: not mail")
        .says("cut.gz: ");
    assert_eq!(sandbox.titles(""), numbered_titles(0..2));
}

#[test]
fn reindex_is_quiet_on_request_and_keeps_every_id() {
    let sandbox = Sandbox::demo();
    let before = sandbox.search("");
    assert_eq!(sandbox.run(&["reindex", "--quiet"]).ok().err, "");
    assert_eq!(sandbox.search(""), before);
}

#[test]
fn a_missing_source_keeps_its_records_until_it_is_forgotten() {
    let sandbox = Sandbox::with_mail(numbered(0..2));
    fs::remove_file(sandbox.path("box")).unwrap();
    sandbox.run(&["index"]).fails("box: No such file");
    sandbox.run(&["reindex"]).fails("the index is unchanged");
    assert!(
        sandbox
            .run(&["show", "1@example.org", "--format=patch"])
            .ok()
            .out
            .contains("+period_1(1);")
    );
    sandbox.run(&["forget", "box"]).ok().says("2 removed");
    assert!(sandbox.search("").is_empty());
}

#[test]
fn a_moved_archive_keeps_working() {
    let sandbox = Sandbox::demo();
    fs::rename(sandbox.path("archive"), sandbox.path("moved")).unwrap();
    assert!(
        sandbox
            .run(&["-C", "moved", "show", "r42", "--format=raw"])
            .ok()
            .out
            .contains("New Revision: 42")
    );
    sandbox.run(&["-C", "moved", "index"]).ok().says(" 0 added");
    sandbox.run(&["-C", "moved", "check"]).ok();
}

#[test]
fn the_archive_is_the_nearest_one_upward_or_else_the_users_own() {
    let sandbox = Sandbox::demo();
    let run_in = |folder, arguments: &[&str]| {
        let mut command = sandbox.program(BINARY);
        Ran::of(
            command
                .env_remove("HUNKMAIL_DIR")
                .current_dir(sandbox.path(folder))
                .args(arguments)
                .spawn()
                .unwrap(),
        )
    };
    run_in("archive/data/demo", &["show", "r42"]).ok();
    run_in("", &["search", "horn"]).fails("hunkmail has no index yet");
}

#[test]
fn excluded_files_are_left_out_and_a_misspelt_setting_is_named() {
    let sandbox = Sandbox::demo();
    sandbox.write(
        "archive/data/hunkmail.toml",
        "\u{feff}exclude = [\"*-cvs.mbox\"]\r\n",
    );
    sandbox.run(&["index"]).ok().says("3 removed");
    sandbox.write("archive/data/hunkmail.toml", "exlude = []\n");
    sandbox
        .run(&["index"])
        .fails("hunkmail.toml")
        .says("exlude");
}

#[test]
fn status_counts_records_by_dialect() {
    let status = Sandbox::demo()
        .run(&["status", "--format=json"])
        .ok()
        .json_lines()
        .remove(0);
    assert_eq!(
        status["dialects"],
        serde_json::json!({"cvs": 3, "git-log": 4, "mail": 4, "patch": 4, "subversion": 4})
    );
}

#[test]
fn a_public_inbox_is_followed_through_additions_and_deletions() {
    if !tools::installed(&["public-inbox-init", "public-inbox-learn"]) {
        return;
    }
    for version in ["-V1", "-V2"] {
        let sandbox = Sandbox::new();
        for n in 0..3 {
            sandbox.write(
                &format!("{n}.eml"),
                numbered(n..n + 1).replace(POSTMARK, "To: lamp@example.org\n"),
            );
        }
        let setup = "git config -f .public-inbox/config publicinboxmda.spamcheck none";
        let init = format!(
            "public-inbox-init {version} -L basic lamp inbox http://example.org/lamp lamp@example.org"
        );
        let deliver = |n| {
            format!("ORIGINAL_RECIPIENT=lamp@example.org public-inbox-mda --no-precheck <{n}.eml")
        };
        sandbox
            .shell(&[init, setup.into(), deliver(0), deliver(1)].join("\n"))
            .ok();
        sandbox.run(&["index", "inbox"]).ok().says("2 added");
        sandbox
            .shell(&format!("{}\npublic-inbox-learn rm <0.eml", deliver(2)))
            .ok();
        sandbox
            .run(&["index"])
            .ok()
            .says("1 added, 0 already known")
            .says("1 removed");
        assert_eq!(sandbox.titles(""), numbered_titles(1..3), "{version}");
        assert_eq!(
            strings(
                &sandbox
                    .run(&["parse", "inbox", "--format=jsonl"])
                    .ok()
                    .json_lines(),
                "title"
            )
            .len(),
            2
        );
        assert!(
            sandbox
                .run(&["show", "2@example.org", "--format=raw"])
                .ok()
                .out
                .contains("+period_2(2);")
        );
    }
}
