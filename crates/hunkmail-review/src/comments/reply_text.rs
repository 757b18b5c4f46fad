//! A reply's text as lines that are quoted or not, and its own words without the courtesies.

use std::ops::Range;
use std::sync::LazyLock;

use hunkmail_parse::{Kind, Record, without_footer};
use regex::Regex;

/// What a line shows of whose it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Marking {
    Quoted,
    Unmarked,
    /// It is quoted if the mail that is answered has it: `| turn();`, or any line below
    /// `-----Original Message-----`.
    Doubtful,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct ReplyLine<'a> {
    pub text: &'a str,
    /// Without the marks of quotation.
    pub content: &'a str,
    pub marking: Marking,
}

/// Whether the line opens with `>`. Some clients indent that by a space, and an mbox puts it before
/// any line that begins with `From `.
pub fn is_quoted(line: &str) -> bool {
    line.starts_with(" >") || (line.starts_with('>') && !line.starts_with(">From "))
}

fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("a valid pattern")
}

/// Those of a reply, without its signature. A diff that it suggests is part of its text.
pub(super) fn reply_lines(reply: &Record) -> Vec<ReplyLine<'_>> {
    let mut reader = LineReader::default();
    // A diff in a reply has the subject for the first line of its message.
    let skipped = usize::from(reply.kind != Kind::Mail);
    for text in without_footer(&reply.message).lines().skip(skipped) {
        reader.read(text);
    }
    for file in &reply.files {
        reader.push_unmarked("");
        reader.push_unmarked(&file.path);
        for text in file.hunks.iter().flat_map(|hunk| hunk.text.lines()) {
            reader.push_unmarked(text);
        }
    }
    for text in without_footer(&reply.notes).lines() {
        reader.read(text);
    }
    reader.lines
}

#[derive(Default)]
struct LineReader<'a> {
    lines: Vec<ReplyLine<'a>>,
    is_in_signature: bool,
    /// Outlook's copy of the mail that is answered has begun.
    is_in_original: bool,
}

impl<'a> LineReader<'a> {
    fn read(&mut self, text: &'a str) {
        let is_mark = text == "-- " || (self.is_in_original && text == "--");
        // Who writes above the quotation may sign there too.
        self.is_in_signature = is_mark || (self.is_in_signature && !is_quoted(text));
        if self.is_in_signature {
            return;
        }
        self.is_in_original |= opens_original(text);
        if is_quoted(text) {
            let content = text.trim_start_matches(['>', ' ']);
            if may_be_robots_pointer(content) {
                self.push(text, content, Marking::Doubtful);
            } else {
                self.push(text, content, Marking::Quoted);
            }
        } else if self.is_in_original && is_furniture(text) {
            self.push(text, text, Marking::Quoted);
        } else if let Some(content) = past_other_mark(text) {
            self.push(text, content, Marking::Doubtful);
        } else {
            self.push_unmarked(text);
        }
    }

    fn push_unmarked(&mut self, text: &'a str) {
        if self.is_in_original {
            self.push(text, text, Marking::Doubtful);
        } else {
            self.push(text, text, Marking::Unmarked);
        }
    }

    fn push(&mut self, text: &'a str, content: &'a str, marking: Marking) {
        self.lines.push(ReplyLine {
            text,
            content,
            marking,
        });
    }
}

/// The kernel's test robot points at a warning, and at a line of its listing, with `>`:
///
/// ```text
/// >> src/lamp.c:12:3: warning: unused variable
///  > 12    int period;
/// ```
fn may_be_robots_pointer(content: &str) -> bool {
    let past_number = content.trim_start_matches(|it: char| it.is_ascii_digit());
    let is_listed = past_number.len() < content.len() && past_number.starts_with('\t');
    let kinds = ["warning: ", "error: ", "sparse: ", "WARNING: ", "ERROR: "];
    is_listed || (!content.starts_with(['+', '-']) && kinds.iter().any(|it| content.contains(it)))
}

fn opens_original(line: &str) -> bool {
    let is_sent = line.starts_with("Sent: ") && line.contains(|it: char| it.is_ascii_digit());
    is_sent || (line.starts_with("---") && line.to_lowercase().contains("original message"))
}

/// The headers of the original, and those lines of a patch that its record does not keep.
fn is_furniture(line: &str) -> bool {
    let starts = [
        "---",
        "From: ",
        "Sent: ",
        "To: ",
        "Cc: ",
        "Subject: ",
        "index ",
    ];
    starts.iter().any(|start| line.starts_with(start))
}

/// `| turn();`, `: turn();` or `Ada> turn();`.
fn past_other_mark(line: &str) -> Option<&str> {
    let line = line.trim_start();
    let after_name = line.trim_start_matches(char::is_alphabetic);
    line.strip_prefix(['|', ':'])
        .or(after_name.strip_prefix('>'))
}

/// `[...]`, `<snip>` or `…`, where a quotation was cut.
pub(super) fn is_omission(line: &str) -> bool {
    let inside = line.trim_matches(|it: char| it.is_whitespace() || "[]()<>{}-*".contains(it));
    let word = inside.trim_matches(['.', '…', ' ']);
    let words = ["snip", "snipped", "skip", "skipped", "cut", "trimmed"];
    (word.is_empty() && inside != word) || words.iter().any(|it| word.eq_ignore_ascii_case(it))
}

/// Takes from a stretch of own lines what says nothing: the greeting, "Ada wrote:" above a quotation,
/// marks of omission, and the farewell. The range may come out empty.
pub(super) fn substance(lines: &[ReplyLine], stretch: Range<usize>, writer: &str) -> Range<usize> {
    let is_last = lines[stretch.end..].iter().all(|it| it.content.is_empty());
    let mut own = trimmed(lines, stretch);
    if !is_last {
        own.end -= attribution_length(&lines[own.clone()]);
    }
    let mut own = trimmed(lines, own);
    if lines[own.clone()].first().is_some_and(is_greeting) {
        own.start += 1;
    }
    own.end -= farewell_length(&lines[own.clone()], writer);
    trimmed(lines, own)
}

fn trimmed(lines: &[ReplyLine], mut range: Range<usize>) -> Range<usize> {
    let says_nothing = |at: usize| {
        let text = lines[at].text.trim();
        text.trim_matches(['-', '_', '=']).is_empty() || is_omission(text)
    };
    while !range.is_empty() && says_nothing(range.start) {
        range.start += 1;
    }
    while !range.is_empty() && says_nothing(range.end - 1) {
        range.end -= 1;
    }
    range
}

fn is_greeting(line: &ReplyLine) -> bool {
    static GREETING: LazyLock<Regex> = LazyLock::new(|| {
        pattern(r"(?i-u)^(?:hi|hello|hey|dear|greetings|ciao|hallo)(?:[ ,!.:]|$)")
    });
    let text = line.text.trim();
    let most_words = if text.ends_with(',') { 6 } else { 3 };
    GREETING.is_match(text) && text.split_whitespace().count() <= most_words
}

/// How many of the last lines say who wrote what follows. Clients wrap that:
///
/// ```text
/// On Mon, 3 Jun 2024 at 10:15, Ada Lind
/// <ada@example.org> wrote:
/// ```
fn attribution_length(lines: &[ReplyLine]) -> usize {
    static TIME: LazyLock<Regex> = LazyLock::new(|| pattern(r"[0-9]:[0-9][0-9]|20[0-9][0-9]"));
    let Some((last, above)) = lines.split_last() else {
        return 0;
    };
    let last = last.text.trim();
    let has_verb = ["wrote:", "writes:", "said:", "wrote..."];
    let has_verb = has_verb.iter().any(|verb| last.ends_with(verb));
    let has_time = TIME.is_match(last);
    let names_mail = last.ends_with([':', '：']) && (last.contains('@') || has_time);
    if !has_verb && !names_mail {
        return 0;
    }
    let mut paragraph = above
        .iter()
        .rev()
        .take(2)
        .take_while(|it| !it.text.is_empty());
    match paragraph.position(|line| TIME.is_match(line.text)) {
        Some(distance) if !has_time => distance + 2,
        _ => 1,
    }
}

/// How many of the last lines are `Kind regards,` and the writer's name. A lone "Thanks!" stays.
fn farewell_length(lines: &[ReplyLine], writer: &str) -> usize {
    static FAREWELL: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r"(?i-u)^(?:(?:with|many|thanks?|you|and|&|thx|kind|best|warm|regards?|cheers|br|yours|wishes)[ ,.!]*)+$",
        )
    });
    let mut length = 0;
    let mut has_name = false;
    for line in lines.iter().rev() {
        let text = line.text.trim_matches(['-', '~', '/', '.', ' ', '\t']);
        let is_name = text.len() > 1 && writer.to_lowercase().contains(&text.to_lowercase());
        let is_farewell = FAREWELL.is_match(text) && (has_name || !text.starts_with(['T', 't']));
        if !text.is_empty() && !is_farewell && (has_name || !is_name) {
            break;
        }
        has_name |= is_name;
        length += 1;
    }
    length
}

/// The stretches of lines for which `is_own` holds. Blank lines do not begin one.
pub(super) fn stretches(lines: &[ReplyLine], is_own: impl Fn(usize) -> bool) -> Vec<Range<usize>> {
    let mut stretches: Vec<Range<usize>> = Vec::new();
    let mut is_open = false;
    for (index, line) in lines.iter().enumerate() {
        if line.content.trim().is_empty() {
            continue;
        }
        match stretches.last_mut() {
            _ if !is_own(index) => is_open = false,
            Some(stretch) if is_open => stretch.end = index + 1,
            _ => {
                stretches.push(index..index + 1);
                is_open = true;
            }
        }
    }
    stretches
}

/// The lines as one text. An empty quoted line among them counts as an empty one.
pub(super) fn joined(lines: &[ReplyLine]) -> String {
    let mut texts = Vec::new();
    for line in lines {
        let is_empty = line.marking == Marking::Quoted && line.content.trim().is_empty();
        texts.push(if is_empty { "" } else { line.text.trim_end() });
    }
    texts.join("\n")
}

/// The first thing of substance that a reply's writer says, as far as the reply shows by itself.
pub fn first_words(reply: &Record) -> String {
    let lines = reply_lines(reply);
    let writer = reply.author.name.as_deref().unwrap_or_default();
    for stretch in stretches(&lines, |index| lines[index].marking != Marking::Quoted) {
        let own = substance(&lines, stretch, writer);
        if !own.is_empty() {
            return joined(&lines[own]);
        }
    }
    String::new()
}

#[cfg(test)]
mod tests {
    use super::{Record, first_words};

    #[test]
    fn courtesies_are_no_comment() {
        for (message, want) in [
            ("Hi Ada,\n\n> +dim();\n\nToo\ndark.\n\nBo", "Too\ndark."),
            ("Hi Ada, good catch!", "Hi Ada, good catch!"),
            ("On 3 June 2024, Ada\nwrote:\n> Dim it.\nNo.", "No."),
            ("Fine.\nOn 3 June 2024, Ada wrote:\n> Dim it.", "Fine."),
            (
                "Am 3.6. schrieb <a@example.org>:\n> a\n...\n> b\nJa.",
                "Ja.",
            ),
            ("> a\n[ snip ]\n\nWhy?\n\nKind regards,\nBo Berg", "Why?"),
            ("> a\n\nThanks,\n-Bo", ""),
            ("> a\n\nThanks!", "Thanks!"),
            ("> a\n}", "}"),
            ("> Dim it.\n-- \nBo, of the harbour", ""),
            ("-- \nBo, of the harbour\n> Dim it.\nNo.", "No."),
            ("No.\n____\nlamp mailing list\nlamp@example.org", "No."),
        ] {
            let mut reply = Record::default();
            reply.author.name = Some("Bo Berg".into());
            reply.message = message.into();
            assert_eq!(first_words(&reply), want, "{message}");
        }
    }
}
