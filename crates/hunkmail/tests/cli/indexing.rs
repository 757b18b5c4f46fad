//! `index`, `reindex`, `forget` and `status`: the index follows its sources.

use std::fs;

use crate::support::mail::{commit, diff, gzip, mail, numbered, numbered_titles};
use crate::support::{BINARY, Ran, Sandbox, inbox, strings, tools};

/// An mbox of 48 MB that is quick to index, since nearly all of it is pictures.
fn photographs() -> String {
    let headers = "Content-Type: multipart/mixed; boundary=part\n";
    let picture = format!("{}\n", "A".repeat(76)).repeat(6300);
    let mut mbox = String::new();
    for n in 0..100 {
        let body = format!(
            "--part\n\nThe reef.\n\
            --part\nContent-Type: image/png\nContent-Transfer-Encoding: base64\n\n{picture}\
            --part--"
        );
        mbox += &mail(1000 + n, &format!("photograph {n}"), headers, &body);
    }
    mbox
}

/// What a command reads from all files, by the kernel's count. A shell's count takes in its children's.
fn bytes_read(sandbox: &Sandbox, command: &str) -> (usize, Ran) {
    let ran = sandbox
        .shell(&format!("hunkmail {command}; cat /proc/$$/io"))
        .ok();
    let first_line = ran.out.lines().next().unwrap();
    let bytes = first_line.strip_prefix("rchar: ").unwrap().parse().unwrap();
    (bytes, ran)
}

#[test]
fn a_second_run_adds_nothing() {
    let sandbox = Sandbox::with_mail(numbered(0..3));
    let before = sandbox.search("");
    sandbox
        .run(&["index"])
        .ok()
        .says("0 added, 0 already known");
    assert_eq!(sandbox.titles(""), numbered_titles(0..3));
    assert_eq!(sandbox.search(""), before);
}

#[test]
fn appended_mail_is_added() {
    let sandbox = Sandbox::with_mail(numbered(0..50));
    sandbox.append("box", numbered(50..52));
    sandbox
        .run(&["index"])
        .ok()
        .says("2 added, 0 already known");
    assert_eq!(sandbox.titles(""), numbered_titles(0..52));
}

#[test]
fn after_an_append_the_old_part_is_only_hashed() {
    if !tools::available(&[tools::IO_COUNTS]) {
        return;
    }
    // Each run that parses this mail counts it.
    let old_part = mail(999, "deleted", "X-Status: D\n", "Gone.") + &photographs();
    let size = old_part.len();
    let sandbox = Sandbox::new();
    sandbox.write("box", old_part);
    // This shows that the count sees the reading: it would miss a file that is mapped into memory.
    let (at_first, ran) = bytes_read(&sandbox, "index box");
    let once = size..size * 5 / 4;
    assert!(once.contains(&at_first), "{at_first} of {size} bytes");
    ran.says("1 marked as deleted");

    let (unchanged, _) = bytes_read(&sandbox, "index");
    assert!(unchanged < size / 20, "{unchanged} of {size} bytes");

    sandbox.append("box", numbered(0..2));
    let (appended, ran) = bytes_read(&sandbox, "index");
    assert!(once.contains(&appended), "{appended} of {size} bytes");
    ran.says("2 added, 0 already known, 0 repaired, 0 skipped");
    assert_eq!(sandbox.titles("kind:patch"), numbered_titles(0..2));
    assert_eq!(sandbox.search("photograph").len(), 100);
}

#[test]
fn an_edit_that_keeps_the_length_is_noticed_though_mail_was_appended() {
    let old_part = photographs();
    let sandbox = Sandbox::with_mail(&old_part);
    let redacted = old_part.replace("photograph 57", "XXXXXXXXXXXXX");
    sandbox.write("box", redacted + &numbered(0..1));
    sandbox.run(&["index"]).ok().says("1 removed");
    assert_eq!(sandbox.search("photograph").len(), 99);
}

#[test]
fn a_mail_that_was_half_written_is_replaced_by_the_whole() {
    let whole = numbered(0..3);
    let last_mail = numbered(0..2).len()..whole.len();
    let expected = Sandbox::with_mail(&whole).show("2@example.org");
    for cut in last_mail.step_by(23) {
        let sandbox = Sandbox::with_mail(&whole[..cut]);
        sandbox.append("box", &whole[cut..]);
        sandbox.run(&["index"]).ok();
        assert_eq!(sandbox.titles(""), numbered_titles(0..3), "cut at {cut}");
        let record = sandbox.show("2@example.org");
        for key in ["id", "files", "warnings"] {
            assert_eq!(record[key], expected[key], "cut at {cut}");
        }
        sandbox.run(&["check"]).ok();
    }
}

#[test]
fn a_rewritten_mbox_is_read_again_even_if_it_grew() {
    let sandbox = Sandbox::with_mail(numbered(0..4));
    sandbox.write("box", numbered(2..9));
    sandbox.run(&["index"]).ok().says("2 removed");
    assert_eq!(sandbox.titles(""), numbered_titles(2..9));
    // This mail stayed, at another offset.
    let raw = sandbox.run_line("show 3@example.org --format=raw");
    raw.ok().prints("+period_3(3);");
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
    assert_only_source(&sandbox, "1@example.org", "mail/box.1.gz");
    let raw = sandbox.run_line("show 1@example.org --format=raw");
    raw.ok().prints("+period_1(1);");
}

#[track_caller]
fn assert_only_source(sandbox: &Sandbox, reference: &str, name: &str) {
    let record = sandbox.show(reference);
    let paths = strings(record["sources"].as_array().unwrap(), "path");
    assert!(paths.len() == 1 && paths[0].ends_with(name), "{paths:?}");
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
    assert_only_source(&sandbox, "1@example.org", "mail/b");
}

#[test]
fn different_mails_that_share_a_message_id_are_all_kept() {
    let without_id = mail(1, "same", "", "gale").replace("Message-ID", "X-Was");
    let mails = [
        mail(1, "same", "", "fog"),
        mail(1, "same", "", "reef"),
        without_id.clone(),
        without_id,
    ];
    let sandbox = Sandbox::with_mail(mails.concat());
    assert_eq!(sandbox.search("").len(), 3);
    for word in ["fog", "reef", "gale"] {
        assert_eq!(sandbox.search(word).len(), 1, "{word}");
    }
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
    sandbox
        .run_line("index nowhere photo.png cut.gz box")
        .fails("nowhere: No such file")
        .says("photo.png: not mail")
        .says("cut.gz: ");
    assert_eq!(sandbox.titles(""), numbered_titles(0..2));
}

#[test]
fn reindex_is_quiet_on_request_and_keeps_every_id() {
    let sandbox = Sandbox::demo();
    let before = sandbox.search("");
    // The newest record, which only a reindex that does its work finds.
    sandbox.write("archive/data/new", numbered(0..1));
    let ran = sandbox.run(&["reindex", "--quiet"]).ok();
    assert_eq!(ran.out + &ran.err, "");

    let mut after = sandbox.search("");
    assert_eq!(after.pop().unwrap()["title"], "change 0");
    assert_eq!(after, before);
}

#[test]
fn a_missing_source_keeps_its_records_until_it_is_forgotten() {
    let sandbox = Sandbox::with_mail(numbered(0..2));
    fs::remove_file(sandbox.path("box")).unwrap();
    sandbox.run(&["index"]).fails("box: No such file");
    sandbox.run(&["reindex"]).fails("the index is unchanged");
    assert_eq!(sandbox.titles(""), numbered_titles(0..2));
    let patch = sandbox.run_line("show 1@example.org --format=patch");
    patch.ok().prints("+period_1(1);");

    sandbox.run(&["forget", "box"]).ok().says("2 removed");
    assert!(sandbox.search("").is_empty());
    // A source that is forgotten is not read when it comes back.
    sandbox.write("box", numbered(0..2));
    sandbox.run(&["index"]).ok();
    assert!(sandbox.search("").is_empty());
}

#[test]
fn a_moved_archive_keeps_working() {
    let sandbox = Sandbox::demo();
    let before = sandbox.search("");
    fs::rename(sandbox.path("archive"), sandbox.path("moved")).unwrap();
    let raw = sandbox.run_line("-C moved show r42 --format=raw");
    raw.ok().prints("New Revision: 42");
    sandbox
        .run_line("-C moved index")
        .ok()
        .says("0 added, 0 already known");
    sandbox.run_line("-C moved check").ok();
    let after = sandbox.rows("-C moved search --format=jsonl --limit=0 --sort=oldest");
    assert_eq!(after, before);
}

#[test]
fn the_archive_is_the_nearest_one_upward_or_else_the_users_own() {
    let sandbox = Sandbox::demo();
    let run_in = |folder: &str, arguments: &[&str]| {
        let mut command = sandbox.program(BINARY);
        command.env_remove("HUNKMAIL_DIR").args(arguments);
        Ran::of(command.current_dir(sandbox.path(folder)).spawn().unwrap())
    };
    run_in("archive/data/demo", &["show", "r42"])
        .ok()
        .prints("Halve");
    fs::remove_file(sandbox.path("archive/data/hunkmail.toml")).unwrap();
    run_in("archive/data/demo", &["show", "r42"]).ok();
    run_in("", &["search", "horn"]).fails("hunkmail has no index yet");

    sandbox.write("elsewhere/box", numbered(0..1));
    run_in("elsewhere", &["index", "box"])
        .ok()
        .says(".local/share/hunkmail");
    run_in("", &["show", "0@example.org"])
        .ok()
        .prints("change 0");
}

#[test]
fn excluded_files_are_left_out_and_a_misspelt_setting_is_named() {
    let sandbox = Sandbox::demo();
    let others = sandbox.search("NOT dialect:cvs");
    let settings = "archive/data/hunkmail.toml";
    sandbox.write(settings, "\u{feff}exclude = [\"*-cvs.mbox\"]\r\n");
    sandbox.run(&["index"]).ok().says("3 removed");
    assert_eq!(sandbox.search(""), others);

    sandbox.write(settings, "exlude = []\n");
    sandbox
        .run(&["index"])
        .fails("hunkmail.toml")
        .says("exlude");

    sandbox.write(settings, "\ncluster = http://ada:sekret@example.org/mail\n");
    let refusal = sandbox.run(&["search"]).fails("line 2");
    assert!(!refusal.err.contains("sekret"), "{}", refusal.err);
}

#[test]
fn status_counts_records_by_dialect() {
    let status = Sandbox::demo().status();
    assert_eq!(status["records"], 19);
    assert_eq!(
        status["dialects"],
        serde_json::json!({"cvs": 3, "git-log": 4, "mail": 4, "patch": 4, "subversion": 4})
    );
}

#[test]
fn a_public_inbox_is_followed_through_additions_and_deletions() {
    if !tools::available(&[tools::GIT, tools::PUBLIC_INBOX]) {
        return;
    }
    for version in ["-V1", "-V2"] {
        let sandbox = Sandbox::new();
        inbox::create(&sandbox, &format!("{version} -L basic"));
        inbox::add(&sandbox, &numbered(0..1));
        inbox::add(&sandbox, &numbered(1..2));
        sandbox.run(&["index", "inbox"]).ok().says("2 added");

        inbox::add(&sandbox, &numbered(2..3));
        inbox::remove(&sandbox, &numbered(0..1));
        let update = sandbox.run(&["index"]).ok();
        update.says("1 added, 0 already known").says("1 removed");
        assert_eq!(sandbox.titles(""), numbered_titles(1..3), "{version}");

        let mut parsed = strings(&sandbox.rows("parse inbox --format=jsonl"), "title");
        parsed.sort();
        assert_eq!(parsed, numbered_titles(1..3), "{version}");
        let raw = sandbox.run_line("show 2@example.org --format=raw");
        raw.ok().prints("+period_2(2);");
    }
}

#[test]
fn status_says_which_notices_were_not_understood() {
    let whole = diff("lamp.c", "+lit");
    let cut = "--- a/horn.c\n+++ b/horn.c\n@@ -0,0 +1,9 @@\n+loud\n";
    let unknown = "Repository: lamp\nCommitted by ada\nRevision: seven";
    let mails = [
        commit(1, 'a', "Light it", &whole),
        commit(2, 'b', "Light it again", &whole),
        commit(3, 'c', "Sound it", cut),
        mail(4, "Seven", "", unknown),
        mail(5, "Fog", "", "It is foggy."),
    ];
    let sandbox = Sandbox::with_mail(mails.concat());
    sandbox.write("talk", numbered(10..12));
    sandbox.run(&["index", "talk"]).ok();

    let status = sandbox.status();
    let notices_of = |name: &str| {
        let mut sources = status["sources"].as_array().unwrap().iter();
        let source = sources.find(|source| source["path"].as_str().unwrap().ends_with(name));
        &source.unwrap()["notices"]
    };
    assert_eq!(notices_of("/talk")["total"], 0);
    assert!(notices_of("/talk")["unread"]["share"].is_null());
    let notices = notices_of("/box");
    assert_eq!(notices["total"], 4);
    for (name, message_start) in [("unread", "Repository"), ("lossy", "Sound it")] {
        assert_eq!(notices[name]["count"], 1);
        assert_eq!(notices[name]["share"], 0.25);
        let hits = sandbox.search(notices[name]["query"].as_str().unwrap());
        assert_eq!(hits.len(), 1);
        let shown = sandbox.show(hits[0]["id"].as_str().unwrap());
        assert!(
            shown["message"]
                .as_str()
                .unwrap()
                .starts_with(message_start)
        );
    }
    sandbox
        .run(&["status"])
        .ok()
        .prints("4 notices")
        .prints("1 (25.0%) read as plain mail: hunkmail search is:unread")
        .prints("1 (25.0%) with lost lines: hunkmail search kind:commit is:lossy");
}
