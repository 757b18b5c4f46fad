//! The comments in the mail of review tools, which says itself what each is about.
//!
//! ```text
//! Gerrit                 Phabricator        LLVM's Phabricator          LLVM's pull requests
//!
//! File src/lamp.c:       INLINE COMMENTS    ================            ================
//!                                           Comment at: src/lamp.c:12   @@ -11,1 +11,2 @@
//! ADDRESS :              > lamp.c:12        +period = 12;               +period = 12;
//! PS2, Line 12: period   > +period = 12;    ----------------            ----------------
//! > What it answers                         bo wrote:                   bo wrote:
//! Why?                   Why?               > What it answers
//!                                           Why?                        Why?
//! ```

use std::ops::{Range, RangeInclusive};
use std::sync::LazyLock;

use regex::Regex;

use super::reply_text::{Marking, ReplyLine};

const UPPER_RULE: &str = "================";
const LOWER_RULE: &str = "----------------";

/// One comment, before its line is looked for.
#[derive(Debug, Default)]
pub(super) struct ToolComment<'a> {
    /// The patch set, where the tool tells it.
    pub version: Option<u32>,
    pub subject: Named<'a>,
    /// The line in which the tool names it.
    pub heading: Option<&'a str>,
    /// What the tool shows of the code.
    pub shown: Vec<&'a str>,
    /// It answers an earlier comment with the same name.
    pub is_answer: bool,
    /// Among the mail's lines.
    pub text: Range<usize>,
}

/// What a tool says that a comment is about.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(super) enum Named<'a> {
    #[default]
    Nothing,
    Message,
    /// The path may lack its folders.
    File(&'a str),
    Lines(&'a str, RangeInclusive<u32>),
    /// The last of the lines that are shown, in a file that is not named.
    EndOfHunk(Vec<&'a str>),
}

/// The first is what stands above all comments on lines, and may be empty.
pub(super) fn tool_comments<'a>(dialect: &str, lines: &[ReplyLine<'a>]) -> Vec<ToolComment<'a>> {
    let start = lines.iter().take_while(|it| is_announcement(it.text));
    let mut comments = vec![ToolComment::default()];
    comments[0].text.start = start.count();
    let mut gerrit_file = None;
    let mut is_in_list = false;
    let mut at = comments[0].text.start;
    while at < lines.len() {
        let opening = match dialect {
            "gerrit" => gerrit_opening(lines, at, &mut gerrit_file),
            _ if lines[at].text == UPPER_RULE => ruled_opening(lines, at),
            _ if is_in_list => quoted_opening(lines, at),
            _ if lines[at].text == "INLINE COMMENTS" => {
                is_in_list = true;
                Some(ToolComment::below(at))
            }
            _ => None,
        };
        match opening {
            Some(mut next) => {
                let last = comments.len() - 1;
                comments[last].text.end = at;
                at = next.text.start;
                next.text.end = at;
                comments.push(next);
            }
            None => at += 1,
        }
    }
    let last = comments.len() - 1;
    comments[last].text.end = lines.len();
    comments
}

impl<'a> ToolComment<'a> {
    fn below(line: usize) -> ToolComment<'a> {
        ToolComment {
            text: line + 1..line + 1,
            ..ToolComment::default()
        }
    }

    /// Passes over the comment that this one answers, which the tool quotes.
    fn skip_answered(&mut self, lines: &[ReplyLine]) {
        let rest = lines[self.text.start..].iter();
        let quoted = rest
            .take_while(|line| line.marking == Marking::Quoted)
            .count();
        self.is_answer |= quoted > 0;
        self.text.start += quoted;
    }
}

/// The tool's own words at the top.
fn is_announcement(line: &str) -> bool {
    let phrases = [
        " added a comment.",
        " added inline comments.",
        " has posted comments on this change",
        "Attention is currently required from",
    ];
    line.trim().is_empty() || phrases.iter().any(|phrase| line.contains(phrase))
}

/// `file` is what the last heading named. A heading opens a comment too, which mostly stays empty.
fn gerrit_opening<'a>(
    lines: &[ReplyLine<'a>],
    at: usize,
    file: &mut Option<Named<'a>>,
) -> Option<ToolComment<'a>> {
    static LINE: LazyLock<Regex> = LazyLock::new(|| {
        let source = r"^(?:PS([0-9]+)(?:, Line ([0-9]+))?|Line ([0-9]+)):(.*)";
        Regex::new(source).expect("a valid pattern")
    });
    let text = lines[at].text.trim_end();
    let mut comment = ToolComment::below(at);
    let path = text
        .strip_prefix("File ")
        .map(|it| it.trim_end_matches(':'));
    if let Some(path) = path.filter(|path| !path.contains(' ')) {
        *file = Some(Named::File(path));
        return Some(comment);
    }
    if matches!(text, "Commit Message:" | "Patchset:") {
        let is_message = text.starts_with('C');
        *file = Some(if is_message {
            Named::Message
        } else {
            Named::Nothing
        });
        return Some(comment);
    }
    let is_count = text.starts_with('(') && text.trim_end_matches([')', 's']).ends_with(" comment");
    let opens = |line: &ReplyLine| LINE.is_match(line.text) || line.text.starts_with("File ");
    if is_count || (text.starts_with("http") && lines.get(at + 1).is_some_and(opens)) {
        return Some(comment);
    }

    let (file, found) = (file.clone()?, LINE.captures(text)?);
    let number = |group| found.get(group)?.as_str().parse::<u32>().ok();
    comment.version = number(1);
    comment.heading = Some(text);
    comment.shown.extend(found.get(4).map(|it| it.as_str()));
    // The further lines of a range stand below, each behind a colon.
    let mut further = 0;
    for line in &lines[at + 1..] {
        if !line.text.starts_with("  ") || !line.text.trim_start().starts_with(':') {
            break;
        }
        further += 1;
        comment.text.start += 1;
    }
    comment.subject = match (file, number(2).or(number(3))) {
        (Named::File(path), Some(first)) => {
            Named::Lines(path, first..=first.saturating_add(further))
        }
        (file, _) => file,
    };
    comment.skip_answered(lines);
    Some(comment)
}

fn ruled_opening<'a>(lines: &[ReplyLine<'a>], at: usize) -> Option<ToolComment<'a>> {
    let is_rule = |line: &ReplyLine| [UPPER_RULE, LOWER_RULE].contains(&line.text);
    let rule = at + 1 + lines[at + 1..].iter().position(is_rule)?;
    let (heading, shown) = lines[at + 1..rule].split_first()?;
    let mut comment = ToolComment::below(rule);
    comment.heading = Some(heading.text);
    comment.shown = shown.iter().map(|line| line.text).collect();
    comment.subject = match heading.text.strip_prefix("Comment at: ") {
        Some(name) => named_lines(name)?,
        // GitHub shows each comment of a conversation below the same hunk.
        None if heading.text.starts_with("@@ ") => {
            comment.is_answer = true;
            Named::EndOfHunk(comment.shown.clone())
        }
        None => return None,
    };
    let below = lines.get(rule + 1).map_or("", |line| line.text.trim_end());
    if below.split_once(' ').is_some_and(|it| it.1 == "wrote:") {
        comment.text.start += 1;
        comment.skip_answered(lines);
    }
    Some(comment)
}

/// `> lamp.c:12-14`, or for an answer `> bo wrote in lamp.c:12-14`.
fn quoted_opening<'a>(lines: &[ReplyLine<'a>], at: usize) -> Option<ToolComment<'a>> {
    let heading = lines[at].text.strip_prefix("> ")?;
    let answered = heading.split_once(" wrote in ").map(|(_, name)| name);
    let mut comment = ToolComment::below(at);
    comment.subject = named_lines(answered.unwrap_or(heading))?;
    comment.heading = Some(heading);
    comment.skip_answered(lines);
    comment.is_answer = answered.is_some();
    if !comment.is_answer {
        let shown = lines[at + 1..comment.text.start].iter();
        comment.shown = shown.map(|line| line.content).collect();
    }
    Some(comment)
}

fn named_lines(name: &str) -> Option<Named<'_>> {
    let (path, numbers) = name.trim_end().rsplit_once(':')?;
    let (first, last) = numbers.split_once('-').unwrap_or((numbers, numbers));
    Some(Named::Lines(path, first.parse().ok()?..=last.parse().ok()?))
}
