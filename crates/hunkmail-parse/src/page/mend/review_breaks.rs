//! Breaks a review tool's mail whose line breaks became spaces.
//!
//! ```text
//! ada updated this revision to Diff 7. Tidied. https://example.org/D123 Files: src/lamp.c
//! ```
//!
//! A tool's marks would be plain words in any other mail, so they count only here, above and below
//! the diff. The diff itself, and each commit of a pull request, is left to [`line_breaks`].

use std::sync::LazyLock;

use regex::Regex;

use super::line_breaks;

/// Two of a tool's lines that stand on one.
const SIGNS: &[&str] = &[
    r"<details> <summary>Changes</summary>",
    r"\A\s*https://\S+ (?:created|updated) https://\S+/pull/[0-9]+(?: \S|\s+>?From \S+ Mon .* From: )",
    r"\A\s*(?:https://\S+ |\S+ wrote:)(?s:.*)\S https://\S+/pull/[0-9]+\s*\z",
    r"/D[0-9]+ (?:Files:|AFFECTED FILES|EMAIL PREFERENCES) ",
    r"(?:Repository:|REVISION DETAIL|CHANGES SINCE LAST ACTION) [^>\n]*https?://\S+/D[0-9]+",
    r"Change subject: .*[^>\n] \.{40}",
];

/// What makes a line of its own, in the order in which it is set apart.
const WHOLE_LINES: &[&str] = &[
    // Pull requests
    r"\A\S+ wrote:|\Ahttps://\S+ (?:commented:|(?:\S+ ){1,3}this pull request\.)",
    r"\Ahttps://\S+ (?:created|updated) https://\S+/pull/[0-9]+",
    r"Author: [^<>\n]* \([^\s()]+\) <details>",
    r"</?details>|<summary>Changes</summary>|`{10}(?:diff)?|[0-9]+ Files Affected:|\[truncated\]",
    r"(?:Full diff|Patch is [^:\n]+, full version): \S+",
    r"- \((?:added|changed|copied|modified|removed|renamed)\) .+? \([-+0-9]*\)",
    // Phabricator
    r"Repository:|REPOSITORY|REVISION (?:SUMMARY|DETAIL)|CHANGES? SINCE LAST [A-Z]+|CHANGE DETAILS",
    r"https?://\S+/D[0-9]+ (?:Files:|AFFECTED FILES|EMAIL PREFERENCES|To:)",
    r"(?:Files:|AFFECTED FILES|EMAIL PREFERENCES|To:)(?m:$)",
    // Gerrit
    r"\.{40,}|Change-Id: I[0-9a-f]{40}|To view, visit \S+",
    r"Change subject: .*",
    r"--- (?:[ACDMRW] \S+ )+[0-9]+ files? changed, \S+ \S+ \S+ \S+",
    r"[0-9]+ files? changed, \S+ \S+ \S+ \S+(?m:$)",
    r"Gerrit-[A-Za-z-]+: (?:[^:<>\n]*<[^<>\n]*>|\S+)",
];

static OPENING: LazyLock<Regex> = LazyLock::new(|| {
    compile(
        r"\A\s*(?:\S+ wrote:|https://\S+ [a-z]|[\w.-]+ [a-z]+ed |This revision |Closed by |Hi )",
    )
});

static SIGN: LazyLock<Regex> = LazyLock::new(|| compile(&SIGNS.join("|")));

static WHOLE_LINE: LazyLock<Vec<Regex>> = LazyLock::new(|| {
    let spaced = |line| compile(&format!(" ?({line}) ?"));
    WHOLE_LINES.iter().map(spaced).collect()
});

/// One of Phabricator's sentences on who did what.
static ACTION: LazyLock<Regex> = LazyLock::new(|| {
    compile(r"\A(?:Closed by commit .*?\)\.|(?:[\w.-]+ [a-z]+ed|This revision) .*?\.) ")
});

static COMMIT: LazyLock<Regex> =
    LazyLock::new(|| compile(r"\s>?(From [0-9a-f]{40} Mon Sep 17 00:00:00 2001)\s*"));

static DIFF: LazyLock<Regex> = LazyLock::new(|| compile(r"\s(?:diff --git |Index: )"));

static BELOW_DIFF: LazyLock<Regex> = LazyLock::new(|| {
    let recipients = r"To: \S+(?:, \S+)*(?: Cc: |\s*\z)";
    compile(&format!(
        r"\s(?:\[truncated\]\s+`{{10}}|`{{10}}\s+</details>|--\s+To view, visit |EMAIL PREFERENCES|{recipients})"
    ))
});

/// The last word of a comment.
static CLOSING_LINK: LazyLock<Regex> =
    LazyLock::new(|| compile(r" (https?://\S+/(?:pull/|D)[0-9]+)\s*\z"));

/// Here a space is only a space, since a line break shows that the mail is whole.
fn compile(pattern: &str) -> Regex {
    Regex::new(pattern).expect("a valid pattern")
}

/// `None` if it is no review tool's mail, or has its line breaks.
pub fn restore(text: &str) -> Option<String> {
    let may_be_tools = ["/pull/", "/D", "<details>", "Change subject: "]
        .iter()
        .any(|word| text.contains(word));
    let sign = may_be_tools.then(|| SIGN.find(text))??;
    // A commit's log may have a tool's words too. Only Gerrit has no fixed opening.
    let is_gerrits = sign.as_str().starts_with("Change subject: ");
    if !(is_gerrits || OPENING.is_match(text)) || DIFF.is_match(&text[..sign.start()]) {
        return None;
    }
    let text = text.trim_start();
    if let Some(commit) = COMMIT.find(text) {
        let (head, commits) = text.split_at(commit.start());
        return Some(break_at_marks(head) + &break_commits(commits));
    }
    let Some(start) = DIFF.find(text) else {
        return Some(break_at_marks(text));
    };
    let (head, rest) = text.split_at(start.start());
    let end = BELOW_DIFF.find(rest).map_or(rest.len(), |end| end.start());
    let (diff, foot) = rest.split_at(end);
    Some(break_at_marks(head) + &break_change(diff) + &break_at_marks(foot))
}

fn break_commits(text: &str) -> String {
    let mut broken = String::new();
    for (separator, commit) in COMMIT.captures_iter(text).zip(COMMIT.split(text).skip(1)) {
        broken.push_str(&separator[1]);
        broken.push('\n');
        broken.push_str(&break_change(commit));
    }
    broken
}

fn break_change(text: &str) -> String {
    let text = format!("{}\n", text.trim());
    line_breaks::restore(&text).unwrap_or(text)
}

fn break_at_marks(text: &str) -> String {
    let mut broken = String::new();
    let mut rest = text.trim_start();
    while let Some(action) = ACTION.find(rest) {
        broken.push_str(action.as_str().trim_end());
        broken.push('\n');
        rest = &rest[action.end()..];
    }
    let mut rest = CLOSING_LINK.replace(rest, "\n$1").into_owned();
    for line in &*WHOLE_LINE {
        rest = line.replace_all(&rest, "\n$1\n").into_owned();
    }
    let mut above = "";
    for line in rest.lines().filter(|line| !line.trim().is_empty()) {
        if matches!(above, "Files:" | "AFFECTED FILES") {
            broken.push_str(&line.trim().replace(' ', "\n"));
        } else if let Some(list) = line.strip_prefix("--- ")
            && list.get(1..2) == Some(" ")
        {
            broken.push_str(&gerrits_list(list));
        } else {
            broken.push_str(line);
        }
        broken.push('\n');
        above = line;
    }
    broken
}

/// `M src/lamp.c A src/lens.c`, with a letter and a path to each line.
fn gerrits_list(list: &str) -> String {
    let words: Vec<&str> = list.split(' ').collect();
    let mut broken = String::from("---");
    for entry in words.chunks(2) {
        broken.push('\n');
        broken.push_str(&entry.join(" "));
    }
    broken
}
