//! The pages of each archiver and of cgit, in the forms that `damaged_pages` does not draw.

use hunkmail_parse::{Kind, Record, Warning};

use crate::fixture::{Fixture, only_record};

fn records(name: &str) -> Vec<Record> {
    Fixture::named("pages", name).records()
}

#[test]
fn every_page_gives_the_change() {
    for page in Fixture::in_folder("pages") {
        let name = &page.name;
        let record = &page.records()[0];
        let date = record.date.map(|date| date.timestamp());
        assert_eq!(record.title.as_deref(), Some("Turn more slowly"), "{name}");
        assert_eq!(record.author.name.as_deref(), Some("Ada Lind"), "{name}");
        assert_eq!(date, Some(1_717_398_000), "{name}");
        let file = &record.files[0];
        let added: Vec<_> = file.added_lines().collect();
        let removed: Vec<_> = file.removed_lines().collect();
        assert_eq!(file.path, "src/lamp.c", "{name}");
        assert_eq!(added, ["int period = 12;"], "{name}");
        assert_eq!(removed, ["int period = 8;"], "{name}");
        assert!(!file.incomplete, "{name}");
    }
}

#[test]
fn a_page_that_is_cut_short_lists_the_files_that_it_does_not_reach() {
    let record = &records("cgit-glued-and-cut")[0];
    assert_eq!(record.files[1].path, "src/horn.c");
    assert!(record.files[1].incomplete);
    assert_eq!(record.warnings, [Warning::CutPage]);
}

#[test]
fn the_person_in_the_last_row_has_a_date() {
    let committed = records("cgit-table-ends-with-a-person")[0].committed;
    assert_eq!(committed.unwrap().to_string(), "2024-06-04T10:00:00+02:00");
}

#[test]
fn each_mail_of_a_thread_is_a_record_and_a_quoted_diff_is_no_change() {
    for name in [
        "hyperkitty",
        "hyperkitty-as-text",
        "lore-thread",
        "patchwork",
    ] {
        let [_patch, reply] = &records(name)[..] else {
            panic!("{name}");
        };
        assert_eq!(reply.kind, Kind::Mail, "{name}");
        assert_eq!(reply.author.name.as_deref(), Some("Bo Berg"), "{name}");
        assert!(reply.message.ends_with("Why twelve?"), "{name}");
    }
}

#[test]
fn an_address_is_restored_or_left_out() {
    let kitty = &records("hyperkitty")[0];
    assert_eq!(kitty.author.email.as_deref(), Some("ada@example.org"));
    assert_eq!(kitty.message_id.as_deref(), Some("1@example.org"));
    assert_eq!(records("mail-archive")[0].author.email, None);
}

#[test]
fn a_header_whose_first_lines_were_joined_is_one_file() {
    let diff = b"diff --git a/a.c b/a.c index 1111111..2222222 100644\n\
        --- a/a.c\n+++ b/a.c\n@@ -1 +1 @@\n-a\n+b\n";
    let records = hunkmail_parse::parse_mail(diff).unwrap();
    let [file] = &records[0].files[..] else {
        panic!("{records:?}");
    };
    assert_eq!((file.path.as_str(), file.added), ("a.c", 1));
}

const PIPERMAIL_TOP: &str = "[lamp-commits] A change\nada nobody at example.org\n\
    Mon Jun  3 09:00:00 CEST 2024\n\nMessages sorted by: [ date ] [ thread ] [ subject ] [ author ]\n\n";
const PIPERMAIL_HTML_TOP: &str = "<HTML><BODY><H1>[lamp-commits] A change</H1><B>ada</B>\
    <A HREF=\"mailto:lamp%40example.org\">nobody at example.org</A>\
    <I>Mon Jun  3 09:00:00 CEST 2024</I><!--beginarticle--><PRE>";
const SUBVERSION_NOTICE: &str = "Author: ada\nDate: 2024-06-03 09:00:00 +0200 (Mon, 03 Jun 2024)\n\
    New Revision: 156\n\nModified:\n   trunk/lamp.c\nLog:\nTurn more slowly\n";
const CVS_NOTICE: &str = "Update of /cvsroot/lamp/src\nIn directory host:/tmp/cvs-serv1\n\n\
    Added Files:\n\tlamp.c horn.c\nLog Message:\nBegin\n\n\
    --- NEW FILE: lamp.c ---\nint lit;\nint period = 12;\n\n--- NEW FILE: horn.c ---\nint loud;\n";

#[test]
fn a_cut_in_the_middle_of_a_line_gives_no_half_value() {
    for top in [PIPERMAIL_TOP, PIPERMAIL_HTML_TOP] {
        let cut_after = |notice: &str, end: &str| {
            let length = notice.find(end).unwrap() + end.len();
            only_record(&format!("{top}{}", &notice[..length]))
        };
        assert_eq!(cut_after(SUBVERSION_NOTICE, "Revision: 1").revision, None);
        assert_eq!(cut_after(SUBVERSION_NOTICE, "trunk/la").files, []);
        for (end, lines) in [("period = 1", 1), ("NEW FILE: ho", 2)] {
            let record = cut_after(CVS_NOTICE, end);
            assert!(record.warnings.contains(&Warning::CutPage), "{record:?}");
            let lamp = &record.files[0];
            let added: Vec<_> = lamp.added_lines().collect();
            assert_eq!(added, ["int lit;", "int period = 12;"][..lines]);
            assert!(lamp.incomplete);
        }
    }
    let foot = "\nMore information about the lamp-commits mailing list";
    let whole = only_record(&format!("{PIPERMAIL_TOP}{CVS_NOTICE}{foot}"));
    assert_eq!(whole.warnings, []);
}

#[test]
fn the_address_of_a_host_is_no_author_where_the_name_is_lost() {
    for (sender, login) in [
        ("ada nobody", None),
        ("ada at Example nobody", None),
        ("Ada Lind ada", Some("ada")),
        ("ada at example.org ada", Some("ada")),
    ] {
        let page = PIPERMAIL_TOP.replace("ada nobody", sender) + CVS_NOTICE;
        let page = page.replace("Messages", "Next message: Another Messages");
        let record = only_record(&page.split_whitespace().collect::<Vec<_>>().join(" "));
        assert_eq!(record.dialect, "cvs");
        assert_eq!(record.author.login.as_deref(), login, "{sender}");
    }
}

const PATCH_PAGE: &str = "[PATCH] Turn more slowly\nBo Berg bo at example.org\n\
    Mon Jun  3 09:00:00 CEST 2024\n\nFrom: Ada Lind <ada at example.org>\n\n\
    ---\n src/lamp.c | 3 ++-\n src/horn.c | 1 +\n 2 files changed, 3 insertions(+), 1 deletion(-)\n\n\
    diff --git a/src/lamp.c b/src/lamp.c\n--- a/src/lamp.c\n+++ b/src/lamp.c\n\
    @@ -1,2 +1,3 @@\n-int period = 8;\naddress@hidden turns\n+int period = 12;\n int lit;\n";

#[test]
fn a_cut_patch_keeps_the_files_of_its_diffstat() {
    for end in PATCH_PAGE.find("\n\ndiff").unwrap()..PATCH_PAGE.len() {
        let record = only_record(&PATCH_PAGE[..end]);
        let paths: Vec<&str> = record.files.iter().map(|file| &*file.path).collect();
        assert_eq!(paths, ["src/lamp.c", "src/horn.c"], "{end}");
        assert_eq!(record.kind, Kind::Patch, "{end}");
        assert_eq!(record.author.name.as_deref(), Some("Ada Lind"), "{end}");
        assert!(record.files[1].incomplete, "{end}");
        assert!(record.warnings.contains(&Warning::CutPage), "{end}");
    }
}

#[test]
fn a_hidden_address_does_not_end_its_hunk() {
    let lamp = &only_record(PATCH_PAGE).files[0];
    let added: Vec<_> = lamp.added_lines().collect();
    assert_eq!(added, ["address@hidden turns", "int period = 12;"]);
    assert!(lamp.reconstructed && !lamp.incomplete);
}

#[test]
fn a_text_browsers_lines_are_joined_and_its_files_flagged() {
    let record = &records("pipermail-by-lynx")[0];
    assert!(
        record
            .message
            .ends_with("at length: https://example.org/log")
    );
    assert!(record.files[0].reconstructed);
}

#[test]
fn each_search_result_is_a_record() {
    let result = |title: &str, name: &str| {
        format!(
            "[PATCH] {title}\n\n2024-06-03 Thread {name}\n--- a/{title}\n+++ b/{title}\n@@ -1 +1 @@\n-a\n+b\n\n"
        )
    };
    let page = result("lamp", "Ada Lind") + &result("horn", "Bo Berg");
    let records = hunkmail_parse::parse_mail(page.as_bytes()).unwrap();
    let found: Vec<_> = records
        .iter()
        .map(|record| (record.author.label(), &*record.files[0].path))
        .collect();
    assert_eq!(
        found,
        [(Some("Ada Lind"), "lamp"), (Some("Bo Berg"), "horn")]
    );
}

#[test]
fn a_page_that_lost_its_headers_keeps_its_subject() {
    let links = "[Date Prev][Date Next][Thread Prev][Thread Next]";
    for top in [format!("Oil\n\n{links}"), format!("{links}\n\nOil")] {
        let record = only_record(&format!("{top}\n\nThe gear squeaks.\n"));
        assert_eq!(record.title.as_deref(), Some("Oil"));
        assert_eq!((record.author.label(), record.date), (None, None));
    }
}

#[test]
fn a_patch_that_the_page_only_links_to_is_flagged() {
    let hyperkitty = "Oil\nAda Lind\n3 Jun 2024 7 a.m.\nSee the file.\n\nAttachments:\n\nNAME (text/plain — 1.2 KB)\n";
    let mhonarc =
        "Oil\n[Date Prev][Date Next]\nSee the file.\n\nAttachment: NAME\nDescription: Text\n";
    for page in [hyperkitty, mhonarc] {
        for (name, warnings) in [
            ("oil.diff", &[Warning::ScrubbedPatch][..]),
            ("oil.png", &[]),
        ] {
            let record = only_record(&page.replace("NAME", name));
            assert_eq!(record.message, "See the file.");
            assert_eq!(record.attachments, [name]);
            assert_eq!(record.warnings, warnings);
        }
    }
}

#[test]
fn a_cut_shows_even_where_no_foot_is_due() {
    let top =
        "[lamp-commits] A change\nAda Lind ada at example.org\nMon Jun  3 09:00:00 CEST 2024\n\n";
    let stat = "---\n lamp.c | 4 ++--\n 1 file changed, 2 insertions(+), 2 deletions(-)\n\n";
    let diff = "--- a/lamp.c\n+++ b/lamp.c\n@@ -1 +1 @@\n-off\n+on\n";
    for text in [
        format!("{stat}{diff}"),
        format!("{diff}@@ -9,"),
        CVS_NOTICE.into(),
    ] {
        let record = only_record(&format!("{top}{text}"));
        assert!(record.files.last().unwrap().incomplete, "{text}");
        assert!(record.warnings.contains(&Warning::CutPage), "{text}");
    }
    let half_path = &SUBVERSION_NOTICE[..SUBVERSION_NOTICE.find("mp.c").unwrap()];
    assert_eq!(only_record(&format!("{top}{half_path}")).files, []);
}

#[test]
fn pipermails_entities_give_the_mails_own_text() {
    for (written, mailed) in [
        ("&#195;&#184;", "ø"),
        ("&#248;", "ø"),
        ("&lt;&nbsp;", "<&nbsp;"),
    ] {
        let page = format!("{PIPERMAIL_HTML_TOP}{written}</PRE><!--endarticle-->");
        assert_eq!(only_record(&page).message, mailed);
    }
}

#[test]
fn a_diff_in_the_message_on_cgits_page_is_no_change() {
    let page = Fixture::named("pages", "cgit-by-w3m");
    let example = "--- a/horn.c\n+++ b/horn.c\n@@ -1 +1 @@\n-off\n+on\nDiffstat";
    let record = only_record(
        &String::from_utf8(page.bytes)
            .unwrap()
            .replace("Diffstat", example),
    );
    let paths: Vec<&str> = record.files.iter().map(|file| &*file.path).collect();
    assert_eq!(paths, ["src/lamp.c"]);
    assert!(record.message.contains("horn.c"));
}
