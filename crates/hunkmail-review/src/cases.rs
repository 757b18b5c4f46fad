//! The tables of cases for the two rules: which postings are one series, and which patch is the
//! later version of which.

use hunkmail_parse::parse_mail;

use crate::findings::Findings;
use crate::related::neighbourhood::Neighbourhood;

/// What follows from a script with one mail on each line: `ID PARENT SENDER SUBJECT`, with `-` for
/// no parent. The subject may be followed by ` @FILE:LINES`, where each letter adds four lines, and
/// perhaps by `:BLOB:LINE`, and then by ` | MESSAGE`. A line `+N` lets so many days pass.
struct Case {
    findings: Findings,
    ids: Vec<String>,
}

impl Case {
    fn of(script: &str) -> Case {
        let (mut records, mut ids) = (Vec::new(), Vec::new());
        let mut sent = chrono::DateTime::from_timestamp(1_700_000_000, 0).unwrap();
        for line in script.lines().map(str::trim) {
            let [id, parent, sender, rest] = line.splitn(4, ' ').collect::<Vec<_>>()[..] else {
                sent += chrono::Duration::days(line.parse().unwrap());
                continue;
            };
            sent += chrono::Duration::minutes(1);
            let mut mail = format!("From: {sender} <{sender}@example.org>\n");
            mail += &format!(
                "Date: {}\nMessage-ID: <{id}@example.org>\n",
                sent.to_rfc2822()
            );
            if parent != "-" {
                mail += &format!("In-Reply-To: <{parent}@example.org>\n");
            }
            let (rest, message) = rest.split_once(" | ").unwrap_or((rest, ""));
            let mut pieces = rest.split(" @");
            mail += &format!("Subject: {}\n\n{message}\n---\n", pieces.next().unwrap());
            mail.extend(pieces.map(diff));
            records.push(parse_mail(mail.as_bytes()).unwrap().remove(0));
            ids.push(id.to_string());
        }
        let findings = Findings::new(Neighbourhood::of_records(&records));
        Case { findings, ids }
    }

    /// Each posting as its name and its parts. A bar stands between two series.
    fn series(&self) -> String {
        let postings = &self.findings.postings.list;
        let mut all = Vec::new();
        for first in 0..postings.len() {
            let versions = self.findings.series_of(first);
            if versions[0] != first {
                continue;
            }
            let mut described = Vec::new();
            for posting in versions.iter().map(|index| &postings[*index]) {
                let parts: Vec<&str> = posting.parts.values().map(|at| &*self.ids[*at]).collect();
                described.push(format!("{}={}", posting.name(), parts.join(",")));
            }
            all.push(described.join(" "));
        }
        all.join(" | ")
    }

    /// Each patch that is superseded, with its next version.
    fn successors(&self) -> String {
        let mut pairs = Vec::new();
        for (position, id) in self.ids.iter().enumerate() {
            if let Some(next) = self.findings.lineage.later(position).next() {
                pairs.push(format!("{id}>{}", self.ids[next]));
            }
        }
        pairs.join(" ")
    }
}

fn diff(file: &str) -> String {
    let (path, rest) = file.split_once(':').unwrap();
    let mut fields = rest.split(':');
    let letters = fields.next().unwrap();
    let mut diff = String::new();
    if let Some(blob) = fields.next() {
        diff = format!("diff --git a/{path} b/{path}\nindex {blob:1>7}..fffffff 100644\n");
    }
    let line = fields.next().unwrap_or("1");
    diff += &format!(
        "--- a/{path}\n+++ b/{path}\n@@ -{line} +{line},{} @@\n top\n",
        4 * letters.len() + 1
    );
    for letter in letters.chars() {
        diff.extend((0..4).map(|step| format!("+{letter}({step});\n")));
    }
    diff
}

/// Each case is a script, its series, and its superseded patches.
#[track_caller]
fn check(start: &str, cases: &[(&str, &str, &str)]) {
    for (script, series, successors) in cases {
        let case = Case::of(&format!("{start}{script}"));
        assert_eq!(case.series(), *series, "{script}");
        assert_eq!(case.successors(), *successors, "{script}");
    }
}

const LONE: &str = "a - ada [PATCH] lamp: double the period @lamp.c:ab | Ships asked for time.\n";

#[test]
fn a_lone_patch_is_followed_whatever_its_next_title_is() {
    let follows = |script| (script, "v1=a v2=b", "a>b");
    let is_resent = |script| (script, "v1.1=a v1.2=b", "a>b");
    check(
        LONE,
        &[
            follows("+900\nb - ada [PATCH v2] lamp: double the period @lamp.c:x"),
            follows("+3\nb - ada [PATCH v2] lamp: double the period @lens.c:x"),
            follows("+3\nb - ada [PATCH v2] go slowly @lamp.c:abc | Ships asked for time."),
            follows("+3\nb - ada [PATCH v2] lamp: read the settings @lamp.c:x"),
            follows("+3\nb a ada [PATCH v2] use a timer @timer.c:x"),
            follows("+3\nb - bo [PATCH v2] lamp: double the period @lamp.c:abc"),
            is_resent("+3\nb - ada [PATCH] lamp: double the period @lamp.c:x"),
            is_resent("+3\nb - ada [PATCH] lamp: twice the period @lamp.c:ab"),
            is_resent("+3\nb - ada [PATCH] go slowly @lamp.c:ab | It was too fast."),
            is_resent("+900\nb - ada [RESEND] lamp: double the period @lamp.c:ab"),
            (
                "+3
            b1 - ada [PATCH v2 1/2] lens: add a setting @lens.c:x
            b2 b1 ada [PATCH v2 2/2] lamp: double the period @lamp.c:ab",
                "v1=a v2=b1,b2",
                "a>b2",
            ),
        ],
    );
}

#[test]
fn a_habit_a_stranger_or_a_follow_up_is_no_version() {
    let apart = |script| (script, "v1=a | v1=b", "");
    let raised_apart = |script| (script, "v1=a | v2=b", "");
    check(
        LONE,
        &[
            apart("+900\nb - ada [PATCH] lamp: double the period @lamp.c:x"),
            apart("+3\nb - ada [PATCH] lamp: double the period @horn.c:x"),
            apart("+3\nb - ada [PATCH] lamp: dim the bulb @lamp.c:x"),
            apart("+3\nb - ada [PATCH] horn: double the period @horn.c:ab | Ships asked for time."),
            apart("+3\nb - bo [PATCH] lamp: double the period @lamp.c:ab"),
            apart("+3\nb - ada [PATCH 6.1.y] lamp: double the period @lamp.c:ab"),
            raised_apart("+3\nb - bo [PATCH v2] lamp: double the period @lamp.c:x"),
            raised_apart("+200\nb - ada [PATCH v2] lamp: read the settings @lamp.c:x"),
            (
                "+1
            b - ada [PATCH] lamp: dim the bulb @lamp.c:x
            +1
            c - ada [PATCH v2] lamp: dim the bulb @lamp.c:xy",
                "v1=a | v1=b v2=c",
                "b>c",
            ),
        ],
    );
}

const THREE: &str = "a0 - ada [PATCH 0/3] Turn more slowly
    a1 a0 ada [PATCH 1/3] name the period @lamp.c:a
    a2 a0 ada [PATCH 2/3] double it @lamp.c:b
    a3 a0 ada [PATCH 3/3] polish the lens @lens.c:c
    +3\n";

#[test]
fn only_a_patch_that_lives_on_is_superseded() {
    check(
        THREE,
        &[
            // The first was merged.
            (
                "b1 - ada [PATCH v2 1/2] double it @lamp.c:b
            b2 b1 ada [PATCH v2 2/2] polish the lens @lens.c:x",
                "v1=a0,a1,a2,a3 v2=b1,b2",
                "a2>b1 a3>b2",
            ),
            // It was squashed into the second, and is then split off again.
            (
                "b1 - ada [PATCH v2 1/2] double it @lamp.c:ab
            b2 b1 ada [PATCH v2 2/2] polish the lens @lens.c:c",
                "v1=a0,a1,a2,a3 v2=b1,b2",
                "a1>b1 a2>b1 a3>b2",
            ),
            (
                "b1 - ada [PATCH v2 1/2] double it @lamp.c:ab
            b2 b1 ada [PATCH v2 2/2] polish the lens @lens.c:c
            +3
            c1 - ada [PATCH v3 1/3] name the period @lamp.c:a
            c2 c1 ada [PATCH v3 2/3] double it @lamp.c:b
            c3 c1 ada [PATCH v3 3/3] polish the lens @lens.c:c",
                "v1=a0,a1,a2,a3 v2=b1,b2 v3=c1,c2,c3",
                "a1>c1 a2>b1 a3>b2 b1>c2 b2>c3",
            ),
            // One is reworked under a new title, and one is replaced by something else.
            (
                "b0 - ada [PATCH v2 0/3] Turn more slowly
            b1 b0 ada [PATCH v2 1/3] sound a horn @horn.c:x
            b2 b0 ada [PATCH v2 2/3] double it @lamp.c:b
            b3 b0 ada [PATCH v2 3/3] clean the lens @lens.c:y",
                "v1=a0,a1,a2,a3 v2=b0,b1,b2,b3",
                "a2>b2 a3>b3",
            ),
            (
                "b a2 ada [PATCH v2 2/3] triple it @lamp.c:x",
                "v1=a0,a1,a2,a3 v2=a0,a1,b,a3",
                "a2>b",
            ),
            // That comes late, and so is not the latest.
            (
                "b1 - ada [PATCH v3 1/2] double it @lamp.c:b
            b2 b1 ada [PATCH v3 2/2] polish the lens @lens.c:c
            c a2 ada [PATCH v2 2/3] double it @lamp.c:b",
                "v1=a0,a1,a2,a3 v2=a0,a1,c,a3 v3=b1,b2",
                "a2>c a3>b2 c>b1",
            ),
            // One goes out by itself between two versions.
            (
                "b - ada [PATCH] polish the lens @lens.c:c
            +3
            c1 - ada [PATCH v2 1/2] double it @lamp.c:b
            c2 c1 ada [PATCH v2 2/2] polish the lens @lens.c:c",
                "v1=a0,a1,a2,a3 v2=c1,c2 | v1=b",
                "a2>c1 a3>b b>c2",
            ),
        ],
    );
}

#[test]
fn a_series_is_one_list_however_it_was_split_grown_or_threaded() {
    check(
        "",
        &[
            (
                "a1 - ada [PATCH 1/4] one @a.c:a
            a2 a1 ada [PATCH 2/4] two @b.c:b
            a3 a1 ada [PATCH 3/4] three @c.c:c
            a4 a1 ada [PATCH 4/4] four @d.c:d
            +1
            b1 - ada [PATCH v2 1/2] one @a.c:a
            b2 b1 ada [PATCH v2 2/2] two @b.c:b
            +1
            c1 - ada [PATCH v3 1/2] three @c.c:c
            c2 c1 ada [PATCH v3 2/2] four @d.c:d",
                "v1=a1,a2,a3,a4 v2=b1,b2 | v3=c1,c2",
                "a1>b1 a2>b2 a3>c1 a4>c2",
            ),
            (
                "a0 - ada RFC: use the new motor
            a1 a0 ada [PATCH 1/2] one @a.c:a
            a2 a0 ada [PATCH 2/2] two @b.c:b
            +1
            b0 - ada use the new motor v3
            b1 b0 ada [PATCH 1/2] one @a.c:a
            b2 b0 ada [PATCH 2/2] three @c.c:c",
                "v1=a0,a1,a2 v3=b0,b1,b2",
                "a1>b1",
            ),
            // The titles differ only in their punctuation.
            (
                "a1 - ada [PATCH 1/2] drop __start() @a.c:a
            a2 a1 ada [PATCH 2/2] drop start() @a.c:b
            +1
            b1 - ada [PATCH v2 1/2] drop start() @a.c:b
            b2 b1 ada [PATCH v2 2/2] drop __start() @a.c:a",
                "v1=a1,a2 v2=b1,b2",
                "a1>b2 a2>b1",
            ),
            // The rest was sent by hand, below a mistyped Message-ID.
            (
                "a0 - ada [PATCH 0/3] Turn
            a1 a0 ada [PATCH 1/3] one @a.c:a
            a2 typo ada [PATCH 2/3] two @b.c:b
            a3 typo ada [PATCH 3/3] three @c.c:c",
                "v1=a0,a1,a2,a3",
                "",
            ),
            // The list got one part each of two series.
            (
                "a1 a0 ada [PATCH 1/3] one @a.c:a
            b2 b0 ada [PATCH 2/3] two @b.c:b",
                "v1=a1 | v1=b2",
                "",
            ),
        ],
    );
}

#[test]
fn a_rewrite_of_the_same_lines_supersedes_but_is_a_series_of_its_own() {
    let first = "a - ada [PATCH] lamp: double the period @lamp.c:ab:7:40\n+9\n";
    for (script, successors) in [
        ("b - ada [PATCH] ask the sensor @lamp.c:xy:7:41", "a>b"),
        // Another place, another version of the file, another author, and too late.
        ("b - ada [PATCH] ask the sensor @lamp.c:xy:7:90", ""),
        ("b - ada [PATCH] ask the sensor @lamp.c:xy:8:40", ""),
        ("b - bo [PATCH] ask the sensor @lamp.c:xy:7:40", ""),
        ("+400\nb - ada [PATCH] ask the sensor @lamp.c:xy:7:40", ""),
    ] {
        check(first, &[(script, "v1=a | v1=b", successors)]);
    }
    let numbered = "b - ada [PATCH v3] ask for fog @lamp.c:xy:7:90";
    check(first, &[(numbered, "v1=a | v3=b", "a>b")]);
}
