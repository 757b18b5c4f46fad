//! What is shown of the story behind a commit, and its JSON.

use hunkmail_parse::Record;
use hunkmail_review::{DugLine, Ground, PostedPatch, Story, first_words};
use serde::Serialize;

use crate::json::{CommentJson, LinkJson, MailJson, comments_json, link_json};
use crate::label;

const OPENING_LETTERS: usize = 72;
/// In percent.
const FEW_LINES: usize = 30;

/// How a reply begins, past its greeting and the "Ada wrote:" above a quotation.
pub fn opening_words(reply: &Record) -> String {
    opening_of(&first_words(reply))
}

/// The start of a text's first paragraph, on one line.
pub fn opening_of(text: &str) -> String {
    let paragraph = text.split("\n\n").next().unwrap_or_default();
    let mut opening = String::new();
    for word in paragraph.split_whitespace() {
        if opening.chars().count() + word.chars().count() > OPENING_LETTERS {
            return opening + "…";
        }
        opening += word;
        opening.push(' ');
    }
    opening.trim_end().into()
}

/// `landed with the same title; 80% of the changed lines are the same`.
pub fn landing(patch: &PostedPatch) -> String {
    let evidence = label::ground(&patch.ground);
    match patch.same_lines {
        Some(share) if patch.ground != Ground::PatchId && share < FEW_LINES => format!(
            "nearest to what landed, {evidence}; only {share}% of the changed lines are the same, \
             so it was reworked, squashed or split, or the archive lacks the last version"
        ),
        Some(share) if patch.ground != Ground::PatchId => {
            format!("landed {evidence}; {share}% of the changed lines are the same")
        }
        _ => format!("landed {evidence}"),
    }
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
struct PostedPatchJson<'a> {
    #[serde(flatten)]
    mail: MailJson<'a>,
    title: Option<&'a str>,
    version: Option<String>,
    evidence: &'static str,
    landed: bool,
    same_lines: Option<usize>,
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
    comments: Vec<CommentJson<'a>>,
}

impl<'a> StoryJson<'a> {
    /// `line` is the one that led to the commit.
    pub fn new(story: &'a Story, line: Option<&'a DugLine<'a>>) -> StoryJson<'a> {
        let commit = &story.commit;
        let mut replies = Vec::new();
        for reply in &story.replies {
            replies.push(ReplyJson {
                mail: MailJson::of(&reply.record),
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
            line: line.map(|line| line_json(commit, line)),
        }
    }
}

fn patch_json(patch: &PostedPatch) -> PostedPatchJson<'_> {
    PostedPatchJson {
        mail: MailJson::of(&patch.record),
        title: patch.record.title.as_deref(),
        version: patch.version.map(|name| name.to_string()),
        evidence: match patch.ground {
            Ground::PatchId => "patch-id",
            Ground::Link | Ground::Review => "link",
            Ground::Title => "title",
            _ => "likeness",
        },
        landed: patch.has_landed,
        same_lines: patch.same_lines,
    }
}

fn line_json<'a>(commit: &'a Record, line: &'a DugLine<'a>) -> DugLineJson<'a> {
    DugLineJson {
        path: line.path,
        line: line.number,
        text: line.text,
        comments: comments_json(commit, &line.conversations),
    }
}

#[cfg(test)]
mod tests {
    use super::{Record, opening_words};

    #[test]
    fn a_reply_opens_with_its_first_words_of_substance() {
        let long = "word ".repeat(30);
        for (message, want) in [
            ("> +dim();\n\nToo\ndark.\n\nAnd cold.", "Too dark."),
            (&long, &format!("{}…", "word ".repeat(14))),
        ] {
            let mut reply = Record::default();
            reply.message = message.into();
            assert_eq!(opening_words(&reply), want, "{message}");
        }
    }
}
