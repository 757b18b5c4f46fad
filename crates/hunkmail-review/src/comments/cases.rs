//! The table of cases for where a comment stands, and random replies whose right places are known.

use hunkmail_parse::{Record, parse_mail};

use super::on_record::Comments;
use super::place::CommentPlace;
use crate::thread::Thread;

const PATCH: &str = "Ships asked for it.

Signed-off-by: ada <ada@example.org>
---
diff --git a/lamp.c b/lamp.c
--- a/lamp.c
+++ b/lamp.c
@@ -10,3 +10,4 @@ turn
 start(motor);
-period = 8;
+period = 12;
+dim(bulb, 40);
 stop(motor);
";

/// Each is `PARENT SENDER SUBJECT`, a newline and the body. Its index is its Message-ID.
fn records(mails: &[&str]) -> Vec<Record> {
    let mut records = Vec::new();
    for (index, mail) in mails.iter().enumerate() {
        let (head, body) = mail.split_once('\n').unwrap();
        let [parent, sender, subject] = head.splitn(3, ' ').collect::<Vec<_>>()[..] else {
            panic!("{head}");
        };
        let sent = chrono::DateTime::from_timestamp(1_700_000_000 + index as i64, 0).unwrap();
        let mut mail = format!(
            "From: {sender} <{sender}@example.org>\nDate: {}\nSubject: {subject}\n\
             Message-ID: <{index}@example.org>\n",
            sent.to_rfc2822()
        );
        if parent != "-" {
            mail += &format!("In-Reply-To: <{parent}@example.org>\n");
        }
        records.extend(parse_mail(format!("{mail}\n{body}\n").as_bytes()).unwrap());
    }
    records
}

/// Each conversation on the record as its place, its texts, and the author's response.
fn describe(records: &[Record], asked: usize) -> String {
    let thread = Thread::among(records);
    let mut described = Vec::new();
    for conversation in Comments::on(&thread, records[asked].id).conversations {
        let line = conversation.line.and_then(|line| line.in_diff);
        let mut text = match (conversation.place, line) {
            (_, Some(line)) if line.marker == '-' => format!("-{}", line.old_number.unwrap()),
            (_, Some(line)) => line.new_number.unwrap().to_string(),
            (CommentPlace::Message(index), _) => format!("log{index}"),
            (CommentPlace::Diff { .. }, _) => "file".into(),
            (CommentPlace::Whole, _) => "whole".into(),
        };
        for comment in &conversation.comments {
            text += &format!(" {}{}", ">".repeat(comment.depth), comment.text);
        }
        described.push(format!("{text} ({})", conversation.response.name()));
    }
    described.join("; ").replace(" (none)", "")
}

#[test]
fn a_comment_stands_at_the_last_line_that_is_quoted_above_it() {
    let all = format!("> {}\nFine.", PATCH.trim_end().replace('\n', "\n> "));
    let patch = format!("- ada [PATCH] turn\n{PATCH}");
    for (reply, want) in [
        ("> +period = 12;\nA\n> +dim(bulb, 40);\nB", "11 A; 12 B"),
        ("> -period = 8;\n>\n\nA", "-11 A"),
        (">  start(motor);\nA", "10 A"),
        ("Hi Ada,\n\n> Ships asked\n> for it.\nA\n\nbo", "log2 A"),
        ("> +++ b/lamp.c\nA", "file A"),
        (
            "A\n\nOn 3 June 2024, Ada wrote:\n> +period = 12;",
            "whole A",
        ),
        ("A", "whole A"),
        ("> +period = 13;\nA", "whole A"),
        (&all, "whole Fine."),
        (
            "> +period = 12;\nAcked-by: bo <bo@example.org>",
            "whole Acked-by: bo <bo@example.org>",
        ),
        (
            "> +period = 12;\nA\n\n--- a/a.c\n+++ b/a.c\n@@ -1 +1 @@\n-a\n+b",
            "11 A\n\na.c\n-a\n+b",
        ),
        ("> Signed-off-by: ada <ada@example.org>\nA", "whole A"),
        (
            "A\n>> lamp.c:9: warning: B\n > 9\tC",
            "whole A\n>> lamp.c:9: warning: B\n > 9\tC",
        ),
    ] {
        let mails = records(&[&patch, &format!("0 bo Re: [PATCH] turn\n{reply}")]);
        assert_eq!(describe(&mails, 0), want, "{reply}");
    }
}

#[test]
fn an_answer_stands_below_the_comment_that_it_quotes() {
    let patch = format!("- ada [PATCH] turn\n{PATCH}");
    let review = "0 bo Re: turn\n> +period = 12;\nToo slow.\n> +dim(bulb, 40);\nToo dark.\n\nbo";
    for (answers, want) in [
        (
            &["1 ada Re: turn\n> > +period = 12;\n> Too slow.\nNo."][..],
            "11 Too slow. >No. (answered); 12 Too dark. (replied-to-mail)",
        ),
        (
            &[
                "1 cy Re: turn\n> Too\n> dark.\nYes.",
                "2 ada Re: turn\n> Yes.\nOK.",
            ],
            "11 Too slow.; 12 Too dark. >Yes. >>OK. (answered)",
        ),
        (
            &[
                "1 cy Re: turn\n> >  stop(motor);\nWhy?",
                "2 ada Re: turn\nTo rest.",
            ],
            "11 Too slow.; 12 Too dark.; 13 Why? >To rest. (answered)",
        ),
        (
            &["1 ada Re: turn\nI will mend both."],
            "whole I will mend both. (own-comment); 11 Too slow. (replied-to-mail); \
             12 Too dark. (replied-to-mail)",
        ),
        (
            &["1 cy Re: turn\n> Too dark.\n>\n> bo\nYes."],
            "11 Too slow.; 12 Too dark. >Yes.",
        ),
        // The archive lacks the mail in between.
        (
            &["9 cy Re: turn\n> > +period = 12;\nWhy?"],
            "11 Too slow.; 12 Too dark.",
        ),
    ] {
        let mails = records(&[&[&patch, review], answers].concat());
        assert_eq!(describe(&mails, 0), want, "{answers:?}");
    }
}

#[test]
fn a_reply_to_the_cover_letter_may_quote_a_patch() {
    let mails = records(&[
        "- ada [PATCH 0/1] Slow down\nThe lamp is too fast.",
        &format!("0 ada [PATCH 1/1] turn\n{PATCH}"),
        "0 bo Re: Slow down\n> The lamp is too fast.\nA\n> +period = 12;\nB",
    ]);
    assert_eq!(describe(&mails, 0), "whole B; log0 A");
    assert_eq!(describe(&mails, 1), "11 B");
}

#[test]
fn gerrit_names_the_patch_set_and_the_line() {
    let mail = |sender: &str, kind: &str, set: u32, body: &str| {
        format!(
            "- {sender} Change in lamp: turn\n{sender} has posted comments on this change. \
             ( https://example.org/c/lamp/+/7 )\n\nChange subject: turn\n{}\n\n{body}\n-- \n\
             To view, visit https://example.org/c/lamp/+/7\n\nGerrit-MessageType: {kind}\n\
             Gerrit-PatchSet: {set}\nGerrit-Owner: ada <ada@example.org>",
            ".".repeat(70)
        )
    };
    let upload = PATCH.replacen(
        "---\n",
        "---\nM lamp.c\n1 file changed, 2 insertions(+)\n\n",
        1,
    );
    let comments = "Patch Set 2: Code-Review-1\n\n(4 comments)\n\nCommit Message:\n\n\
        https://example.org/1 :\nPS1, Line 9: Ships asked for it.\nA\n\n\
        File lamp.c:\n\nhttps://example.org/2 :\nPS1, Line 11: period = 12;\nB\n\n\
        https://example.org/3 :\nPS1, Line 11: period = 8;\nC\n\n\
        https://example.org/4 :\nPS2, Line 80: far(away);\nD";
    let mails = records(&[
        &mail("ada", "newchange", 1, &upload),
        &mail("ada", "newpatchset", 2, &upload.replace("40", "60")),
        &mail("bo", "comment", 2, comments),
        &mail(
            "ada",
            "comment",
            2,
            "File lamp.c:\n\nPS1, Line 11: period = 8;\n> C\nDone",
        ),
    ]);
    assert_eq!(describe(&mails, 0), "log0 A; -11 C >Done (answered); 11 B");
    assert_eq!(
        describe(&mails, 1),
        "whole Patch Set 2: Code-Review-1; file D"
    );
}

#[test]
fn phabricator_names_the_line_and_shows_it() {
    let address = "https://example.org/D7";
    let diff = PATCH.split_once("---\n").unwrap().1;
    let upload = format!(
        "- ada [PATCH] D7: turn\nada created this revision.\n\n{address}\n\nFiles:\n  lamp.c\n\n{diff}"
    );
    let (upper, lower) = ("=".repeat(16), "-".repeat(16));
    let ruled =
        format!("{upper}\nComment at: lamp.c:11-12\n+period = 12;\n+dim(bulb, 40);\n{lower}");
    for (comment, answer) in [
        (format!("{ruled}\nA"), format!("{ruled}\nbo wrote:\n> A\nB")),
        (
            "INLINE COMMENTS\n\n> lamp.c:12\n> +period = 12;\n> +dim(bulb, 40);\n\nA".into(),
            "INLINE COMMENTS\n\n> bo wrote in lamp.c:12\n> A\n\nB".into(),
        ),
    ] {
        let mail = |sender, text| {
            format!(
                "- {sender} [PATCH] D7: turn\n{sender} added inline comments.\n\n{text}\n\n{address}"
            )
        };
        let mails = records(&[&upload, &mail("bo", &comment), &mail("ada", &answer)]);
        assert_eq!(describe(&mails, 0), "12 A >B (answered)", "{comment}");
    }
}

#[test]
fn a_pull_requests_comment_stands_at_the_end_of_its_hunk() {
    let address = "https://example.org/harbour/lamp/pull/7";
    let upload = format!(
        "- ada [llvm] turn (PR #7)\nhttps://example.org/ada created {address}\n\n\
         From {} Mon Sep 17 00:00:00 2001\nFrom: ada <ada@example.org>\n\
         Subject: [PATCH] turn\n\n{PATCH}",
        "a".repeat(40)
    );
    let (upper, lower) = ("=".repeat(16), "-".repeat(16));
    let mail = |sender, text| {
        format!(
            "- {sender} [llvm] turn (PR #7)\n{upper}\n@@ -10,3 +10,4 @@ turn\n start(motor);\n\
             -period = 8;\n+period = 12;\n{lower}\n{sender} wrote:\n\n{text}\n\n{address}"
        )
    };
    let mails = records(&[&upload, &mail("bo", "A"), &mail("ada", "B")]);
    assert_eq!(describe(&mails, 0), "11 A >B (answered)");
}

/// The patch repeats a few lines many times, and the reply cuts and wraps what it quotes. Each
/// comment's text is the number of its line. `cut_mark` stands where lines are left out.
fn random_comments(seed: u64, cut_mark: &str) -> String {
    let mut random = fastrand::Rng::with_seed(seed);
    let mut lines = Vec::new();
    for number in 0..60 {
        lines.push(match random.u8(..6) {
            0 => "+}".into(),
            1 => "+\treturn error;".into(),
            2 => "+\tunlock(lamp->lock, flags);".into(),
            _ => format!("+\tturn(lamp, step_{number}, period);"),
        });
    }
    let patch = format!(
        "- ada [PATCH] turn\n---\n--- /dev/null\n+++ b/lamp.c\n@@ -0,0 +1,60 @@\n{}",
        lines.join("\n")
    );
    let mut reply = String::from("0 bo Re: turn\n");
    let mut next = random.usize(..8);
    while next < 50 {
        let end = next + random.usize(1..6);
        for line in &lines[next..end] {
            reply += &match random.u8(..4) {
                0 => format!("> {}\n", line.replace('\t', "    ")),
                1 => format!("> {}\n", line.replacen(", ", ",\n> ", 1)),
                _ => format!(">{line}\n"),
            };
        }
        reply += &format!("\n{end}\n\n");
        next = end;
        if random.bool() {
            next += random.usize(1..9);
            reply += cut_mark;
        }
    }
    describe(&records(&[&patch, &reply]), 0)
}

/// After a cut that is not marked, equal lines may read as if there were none.
#[test]
fn a_random_comment_is_at_its_line_or_on_the_whole_patch() {
    for (cut_mark, percent_wrong) in [("[...]\n", 0), ("", 2)] {
        let (mut all, mut right, mut wrong) = (0, 0, Vec::new());
        for seed in 0..100 {
            for conversation in random_comments(seed, cut_mark).split("; ") {
                match conversation.split_once(' ').unwrap() {
                    (place, meant) if place == meant => right += 1,
                    ("whole", _) => {}
                    _ => wrong.push(format!("seed {seed}: {conversation}")),
                }
                all += 1;
            }
        }
        assert!(
            100 * wrong.len() <= percent_wrong * all,
            "{wrong:?} of {all}"
        );
        assert!(10 * right > 9 * all, "{right} of {all}");
    }
}
