//! Which patches are open, who must act on them, and the marks that settle the rest.

use crate::support::mail::{commit, diff};
use crate::support::script::{found, mails};
use crate::support::{Sandbox, strings, tools};

const SERIES: &str = "a0 - ada [PATCH 0/2] Turn more slowly
    a1 a0 ada [PATCH 1/2] name the period @src/lamp.c
    a2 a0 ada [PATCH 2/2] double it @src/lens.c\n";
const ACK: &str = "Acked-by: bo <bo@example.org>";
const NACK: &str = "Nacked-by: cy <cy@example.org>";

/// Each row as its first mail, its counts of open and reviewed patches, and who must act.
fn queue(sandbox: &Sandbox, flags: &str) -> String {
    let mut rows = Vec::new();
    for row in sandbox
        .run_line(format!("queue --format=jsonl {flags}").trim())
        .json_lines()
    {
        let open = row["open"].as_array().unwrap().len();
        rows.push(format!(
            "{} {open} {} {}",
            row["message_id"], row["reviewed"], row["waits_for"]
        ));
    }
    rows.join(", ").replace('"', "").replace("@example.org", "")
}

#[test]
fn the_last_word_says_who_must_act() {
    let comment = "r a2 bo Re: double it | Why?\n";
    for (replies, want) in [
        (String::new(), "a0 2 0 reviewers"),
        (comment.into(), "a0 2 0 author"),
        (format!("{comment}s r ada Re: double it | For the fog."), "a0 2 0 reviewers"),
        (format!("{comment}s r ada Re: double it | I'll fix it."), "a0 2 0 author"),
        (format!("r a1 bo Re: name | {ACK}"), "a0 2 1 reviewers"),
        (format!("{comment}s a0 bo Re: Turn | {ACK}"), "a0 2 2 maintainer"),
        (format!("r a0 bo Re: Turn | {ACK}\ns a1 cy Re: name | {NACK}"), "a0 2 2 author"),
        (format!("r a0 cy Re: Turn | {NACK}\ns r ada Re: Turn | Why?"), "a0 2 0 reviewers"),
        ("r a2 bo Re: [PATCH 2/2] double it @src/horn.c | Or so:".into(), "a0 2 0 author"),
        ("r a1 bo Re: name | Applied, thanks.".into(), "a0 1 0 reviewers"),
        ("r a1 bo Re: name | Applied.\ns r bo Re: name | I've dropped it.".into(), "a0 2 0 author"),
        ("r a1 bo Re: name | Applied.\ns r ada Re: name | I've dropped it.".into(), "a0 1 0 reviewers"),
        ("r a1 ada Re: name | Please ignore this patch.".into(), "a0 1 0 reviewers"),
        ("r a1 ada Re: name | Please ignore this series.".into(), ""),
        ("r a1 bo Re: name | Please drop this series.".into(), "a0 2 0 author"),
        (format!("{comment}s r ada Re: x | No.\nt s ada Re: x | Please ignore this."), "a0 2 0 reviewers"),
        ("\nb0 - ada [PATCH v2 0/1] Turn more slowly\nb1 b0 ada [PATCH v2 1/1] name the period @src/lamp.c".into(), "b0 1 0 reviewers"),
    ] {
        let sandbox = Sandbox::with_mail(mails(&format!("{SERIES}{replies}")));
        assert_eq!(queue(&sandbox, ""), want, "{replies}");
    }
}

#[test]
fn the_queue_is_narrowed_sorted_and_cut_by_series() {
    let more = format!("\nb - cy [PATCH] sound it @fs/horn.c\nr b bo Re: sound it | {ACK}");
    let sandbox = Sandbox::with_mail(mails(&format!("{SERIES}{more}")));
    let (lamp, horn) = ("a0 2 0 reviewers", "b 1 1 maintainer");
    assert_eq!(queue(&sandbox, ""), format!("{horn}, {lamp}"));
    assert_eq!(queue(&sandbox, "--oldest -n1"), lamp);
    assert_eq!(queue(&sandbox, "--for=reviewers -n1"), lamp);
    assert_eq!(queue(&sandbox, "path:lens OR path:gear"), lamp);
    sandbox
        .run_line("queue -n1")
        .ok()
        .prints("maintainer  cy: sound it")
        .says("more series are open");
    sandbox
        .run_line("queue --repository=lamp")
        .fails("no git repository is in reach");

    if tools::available(&[tools::SHELL, tools::GIT]) {
        let script = "git init -q lamp && mkdir lamp/src && touch lamp/src/lamp.c && git -C lamp add . &&
            git -C lamp -c user.name=Bo -c user.email=bo@example.org commit -qm Begin && hunkmail index lamp/.git";
        sandbox.shell(script).ok();
        assert_eq!(queue(&sandbox, "--repository=lamp"), lamp);
    }
}

/// What each state finds, whether the index answers or the matcher does, and in `stats`.
#[track_caller]
fn assert_states(sandbox: &Sandbox, states: &[(&str, &str)]) {
    let rows = sandbox.rows("stats kind:patch --by=state --format=jsonl");
    for (state, want) in states {
        assert_eq!(found(sandbox, &format!("is:{state}")), *want, "{state}");
        assert_eq!(found(sandbox, &format!("is:{state} OR added:/^$/")), *want);
        assert_eq!(found(sandbox, &format!("NOT (NOT is:{state})")), *want);
        let count = want.split_whitespace().count() as u64;
        let row = rows.iter().find(|row| row["key"] == *state);
        assert_eq!(row.map_or(0, |row| row["records"].as_u64().unwrap()), count);
    }
}

#[test]
fn a_mark_outranks_the_evidence_and_outlives_the_index() {
    let landed = commit(1, 'a', "name the period", &diff("src/lamp.c", "+a1;"));
    let sandbox = Sandbox::with_mail(mails(SERIES) + &landed);
    assert_states(&sandbox, &[("applied", "a1"), ("open", "a2")]);

    sandbox
        .run_line("mark a0@example.org rejected")
        .ok()
        .says("1 patch: rejected");
    assert_eq!(queue(&sandbox, ""), "");
    assert_eq!(sandbox.show("a2@example.org")["queue_state"], "rejected");
    sandbox
        .run_line("show a2@example.org")
        .ok()
        .prints("marked by hand");
    sandbox.run_line("mark a1@example.org open").ok();
    std::fs::remove_dir_all(sandbox.path("archive/index")).unwrap();
    sandbox.run_line("index").ok().says("0 skipped");
    assert_states(
        &sandbox,
        &[("applied", ""), ("open", "a1"), ("rejected", "a2")],
    );

    sandbox.run_line("mark a2@example.org none --series").ok();
    assert_states(
        &sandbox,
        &[("applied", "a1"), ("open", "a2"), ("rejected", "")],
    );
    sandbox
        .run_line("mark aaaaaaa applied")
        .fails("no patch or cover letter");
}

#[test]
fn marks_may_be_edited_and_follow_an_id_that_has_changed() {
    let sandbox = Sandbox::with_mail(mails(SERIES));
    let id = &strings(&sandbox.search("title:double"), "id")[0];
    sandbox.write(
        "archive/data/id-aliases.txt",
        format!("00000000000000aa {id}\n"),
    );
    sandbox.write(
        "archive/data/marks.txt",
        "\u{feff}# mine\r\n\r\n00000000000000AA  Deferred",
    );
    sandbox.run_line("mark a1@example.org applied").ok();
    assert_states(
        &sandbox,
        &[("applied", "a1"), ("deferred", "a2"), ("unanswered", "a2")],
    );

    sandbox.append("archive/data/marks.txt", format!("{id} postponed\n"));
    sandbox.run_line("queue").fails("marks.txt");
}

#[test]
fn the_oldest_series_is_the_one_that_was_sent_first_whatever_its_authors_date() {
    let old_work = "Date: 1 Jan 2020 09:00:00 +0000";
    let mut script = String::from("a - ada [PATCH] turn @lamp.c\n\n");
    for name in ["b", "c", "d"] {
        script += &format!("{name} - {name} [PATCH] {name} @{name}.c | {old_work}\n");
    }
    let sandbox = Sandbox::with_mail(mails(&script));
    assert_eq!(found(&sandbox, "until:2021"), "b c d");
    assert_eq!(queue(&sandbox, "--oldest -n1"), "a 1 0 reviewers");
}
