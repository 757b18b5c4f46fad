//! A commit that is announced again after a rebase counts once, and two commits never merge.

use crate::support::Sandbox;
use crate::support::mail::{commit, diff};

const SLOW: &str = "-period = 8;\n+period = 12;\n+turn();\n+wait();";

/// Commits whose seconds differ by 60 have the same date.
fn announce(second: usize, digit: char, title: &str, lines: &str) -> String {
    commit(second, digit, title, &diff("a.c", lines))
}

/// With these blob ids before and after.
fn with_blobs(mail: String, old: char, new: char) -> String {
    let [old, new] = [old, new].map(|digit| digit.to_string().repeat(7));
    mail.replace("--- a/", &format!("index {old}..{new} 100644\n--- a/"))
}

/// `stats` from columns and from records, `log` and `repeat_of` must agree on the number.
#[track_caller]
fn count_commits(mails: &[String]) -> usize {
    let sandbox = Sandbox::with_mail(mails.concat());
    let hits = sandbox.search("kind:commit");
    assert_eq!(hits.len(), mails.len());
    let count = hits.iter().filter(|hit| hit["repeat_of"].is_null()).count();
    assert_eq!(sandbox.rows("log a.c --format=jsonl").len(), count);
    for query in ["kind:commit", "changed:/./"] {
        let rows = sandbox.rows(&format!("stats {query} --by=path --format=jsonl"));
        assert_eq!(rows[0]["records"], count, "{query}");
    }
    count
}

#[test]
fn a_rebase_may_change_the_date_the_title_or_a_line() {
    let first = || announce(1, 'a', "Turn slowly", SLOW);
    let amended = SLOW.replace("wait", "rest");
    for second in [
        announce(61, 'b', "Turn slowly", SLOW),
        announce(62, 'b', "Turn slowly", SLOW),
        announce(61, 'b', "lamp: slow down", SLOW),
        announce(62, 'b', "Turn slowly", &format!(" int other;\n{amended}")),
        announce(61, 'b', "lamp: slow down", &amended),
    ] {
        assert_eq!(count_commits(&[first(), second.clone()]), 1, "{second}");
    }
    let all_new = announce(62, 'b', "lamp: slow down", SLOW);
    let mails = [first(), all_new].map(|mail| with_blobs(mail, '1', '2'));
    assert_eq!(count_commits(&mails), 1);
}

#[test]
fn commits_that_are_only_alike_stay_apart() {
    let first = || announce(1, 'a', "Turn slowly", SLOW);
    let slower = "-period = 12;\n+period = 16;";
    let next_year = announce(2, 'b', "Turn slowly", SLOW).replace("2024", "2025");
    for second in [
        announce(2, 'b', "Turn slowly", slower),
        announce(61, 'b', "Turn slowly", slower),
        announce(61, 'b', "Turn more slowly", slower),
        announce(2, 'b', "Turn slowly", SLOW).replace("bo@", "chen@"),
        next_year,
    ] {
        assert_eq!(count_commits(&[first(), second.clone()]), 2, "{second}");
    }
}

#[test]
fn the_same_small_change_in_another_place_is_another_commit() {
    let mails = [
        announce(1, 'a', "Drop a guard", " turn();\n-#endif"),
        announce(2, 'b', "Drop a guard", " blast();\n-#endif"),
    ];
    assert_eq!(count_commits(&mails), 2);
}

#[test]
fn a_commit_that_is_rewritten_on_the_same_files_stays_one() {
    let mails = [
        with_blobs(announce(1, 'a', "Name it", "+name(lamp);"), '1', '2'),
        with_blobs(announce(61, 'b', "Name it", "+name(\"lamp\");"), '1', '3'),
    ];
    assert_eq!(count_commits(&mails), 1);
}

#[test]
fn a_change_that_lands_again_after_its_revert_is_another_commit() {
    let undone = "-period = 12;\n-turn();\n-wait();\n+period = 8;";
    for second in [61, 62] {
        let mut mails = [
            announce(1, 'a', "Turn slowly", SLOW),
            announce(2, 'b', "Turn fast again", undone),
            announce(second, 'c', "Turn slowly", SLOW),
        ];
        assert_eq!(count_commits(&mails), 3);
        for (mail, [old, new]) in mails.iter_mut().zip([['1', '2'], ['2', '1'], ['1', '2']]) {
            *mail = with_blobs(mail.clone(), old, new);
        }
        assert_eq!(count_commits(&mails), 3);
    }
}
