//! What is shown of the story behind a commit, and its JSON.

use hunkmail_parse::Record;
use hunkmail_review::{DugLine, Ground, PostedPatch, Story};
use serde::Serialize;

use crate::json::{LinkJson, link_json};
use crate::prose::{below_title, is_quoted};

const OPENING_LETTERS: usize = 72;
const GREETINGS: [&str; 4] = ["hi", "hello", "hey", "dear"];

/// How a reply begins, past its greeting and the "Ada wrote:" above a quotation.
pub fn opening_words(reply: &Record) -> String {
    let text = below_title(&reply.message, reply.title.as_deref().unwrap_or_default());
    let mut paragraph: Vec<&str> = Vec::new();
    for line in text.lines().take_while(|line| *line != "-- ").chain([""]) {
        if !is_quoted(line) && !line.trim().is_empty() {
            paragraph.extend(line.split_whitespace());
        } else if is_preamble(&paragraph) {
            paragraph.clear();
        } else {
            break;
        }
    }
    let mut opening = String::new();
    for word in paragraph {
        if opening.chars().count() + word.chars().count() > OPENING_LETTERS {
            return opening + "…";
        }
        opening += word;
        opening.push(' ');
    }
    opening.trim_end().into()
}

fn is_preamble(words: &[&str]) -> bool {
    let (Some(first), Some(last)) = (words.first(), words.last()) else {
        return true;
    };
    let first = first.trim_end_matches([',', '!', ':']).to_lowercase();
    let is_greeting = words.len() <= 5 && GREETINGS.contains(&first.as_str());
    let has_address = words.iter().any(|word| word.contains('@'));
    let is_attribution =
        ["wrote:", "writes:"].contains(last) || (has_address && last.ends_with([':', '：']));
    let is_omission = !words
        .iter()
        .any(|word| word.contains(char::is_alphanumeric));
    is_greeting || is_attribution || is_omission
}

/// The story behind a commit.
#[derive(Serialize)]
pub struct StoryJson<'a> {
    id: String,
    revision: Option<String>,
    title: Option<&'a str>,
    author_name: Option<&'a str>,
    author_email: Option<&'a str>,
    patches: Vec<PostedPatchJson<'a>>,
    reviews: Vec<String>,
    replies: Vec<ReplyJson<'a>>,
    links: Vec<LinkJson<'a>>,
    line: Option<DugLineJson<'a>>,
}

#[derive(Serialize)]
struct MailJson<'a> {
    id: String,
    message_id: Option<&'a str>,
    author_name: Option<&'a str>,
    author_email: Option<&'a str>,
    sent: Option<String>,
}

#[derive(Serialize)]
struct PostedPatchJson<'a> {
    #[serde(flatten)]
    mail: MailJson<'a>,
    title: Option<&'a str>,
    version: Option<String>,
    evidence: &'static str,
    landed: bool,
}

#[derive(Serialize)]
struct ReplyJson<'a> {
    #[serde(flatten)]
    mail: MailJson<'a>,
    patch: String,
    opening: String,
}

#[derive(Serialize)]
struct DugLineJson<'a> {
    path: &'a str,
    line: u32,
    text: Option<&'a str>,
    comments: Vec<LineCommentJson<'a>>,
}

#[derive(Serialize)]
struct LineCommentJson<'a> {
    #[serde(flatten)]
    mail: MailJson<'a>,
    patch: String,
    quoted: &'a str,
    text: &'a str,
}

impl<'a> StoryJson<'a> {
    /// `line` is the one that led to the commit.
    pub fn new(story: &'a Story, line: Option<&'a DugLine<'a>>) -> StoryJson<'a> {
        let commit = &story.commit;
        let mut replies = Vec::new();
        for reply in &story.replies {
            replies.push(ReplyJson {
                mail: mail_json(&reply.record),
                patch: story.patches[reply.patch].record.id.to_string(),
                opening: opening_words(&reply.record),
            });
        }
        StoryJson {
            id: commit.id.to_string(),
            revision: commit.revision.as_ref().map(ToString::to_string),
            title: commit.title.as_deref(),
            author_name: commit.author.name.as_deref(),
            author_email: commit.author.email.as_deref(),
            patches: story.patches.iter().map(patch_json).collect(),
            reviews: story.reviews.iter().map(ToString::to_string).collect(),
            replies,
            links: story.sequels.iter().map(link_json).collect(),
            line: line.map(|line| line_json(story, line)),
        }
    }
}

fn mail_json(mail: &Record) -> MailJson<'_> {
    MailJson {
        id: mail.id.to_string(),
        message_id: mail.message_id.as_deref(),
        author_name: mail.author.name.as_deref(),
        author_email: mail.author.email.as_deref(),
        sent: mail.sent.map(|date| date.to_string()),
    }
}

fn patch_json(patch: &PostedPatch) -> PostedPatchJson<'_> {
    PostedPatchJson {
        mail: mail_json(&patch.record),
        title: patch.record.title.as_deref(),
        version: patch.version.map(|name| name.to_string()),
        evidence: match patch.ground {
            Ground::PatchId => "patch-id",
            Ground::Link | Ground::Review => "link",
            Ground::Title => "title",
            _ => "likeness",
        },
        landed: patch.has_landed,
    }
}

fn line_json<'a>(story: &'a Story, line: &'a DugLine<'a>) -> DugLineJson<'a> {
    let mut comments = Vec::new();
    for comment in &line.comments {
        comments.push(LineCommentJson {
            mail: mail_json(&comment.reply.record),
            patch: story.patches[comment.reply.patch].record.id.to_string(),
            quoted: comment.line,
            text: &comment.text,
        });
    }
    DugLineJson {
        path: line.path,
        line: line.number,
        text: line.text,
        comments,
    }
}

#[cfg(test)]
mod tests {
    use super::{Record, opening_words};

    #[test]
    fn a_reply_opens_with_its_first_words_of_substance() {
        let long = "word ".repeat(30);
        for (message, want) in [
            ("Hi Ada,\n\n> +dim();\n\nToo\ndark.\n\nBo", "Too dark."),
            ("On Monday, Ada\nwrote:\n> Dim it.\nNo.", "No."),
            (
                "Am 3.6. schrieb <ada@example.org>:\n> a\n...\n> b\nNein.",
                "Nein.",
            ),
            ("> Dim it.\n-- \nBo", ""),
            (&long, &format!("{}…", "word ".repeat(14))),
        ] {
            let mut reply = Record::default();
            reply.message = message.into();
            assert_eq!(opening_words(&reply), want, "{message}");
        }
    }
}
