//! The story behind a commit: who reviewed it, and each version with what was said of it.

use std::io;

use hunkmail_review::{DugLine, PostedPatch, Reply, Story};
use hunkmail_view::dig::{landing, opening_words};
use hunkmail_view::label;

use crate::render::comments;
use crate::terminal::printer::Printer;
use crate::terminal::theme::Look;

const INDENT: &str = "    ";

/// `line` is the one that led to the commit.
pub fn story(out: &mut Printer, story: &Story, line: Option<&DugLine>) -> io::Result<()> {
    let commit = &story.commit;
    out.push(Look::Id, format!("{} ", label::nature(commit)));
    out.push(Look::Date, format!("{} ", label::day(commit)));
    out.push(Look::Person, format!("{}: ", label::author(commit)));
    out.push_line(Look::Title, label::title(commit))?;
    for review in &story.reviews {
        for text in review.to_string().lines() {
            out.push_line(Look::Plain, format!("{INDENT}{text}"))?;
        }
    }
    for sequel in &story.sequels {
        let relationship = sequel.relationship.label();
        let reference = label::reference(&sequel.record);
        out.push_line(
            Look::Warning,
            format!("{INDENT}{relationship}: {reference}"),
        )?;
    }
    if let Some(line) = line {
        push_line(out, story, line)?;
    }
    if story.patches.is_empty() {
        let text = "no patch in the archive leads to this commit";
        out.push_line(Look::Faint, format!("{INDENT}{text}"))?;
    }
    for (index, patch) in story.patches.iter().enumerate() {
        out.end_line()?;
        push_patch(out, patch)?;
        for reply in story.replies.iter().filter(|reply| reply.patch == index) {
            push_writer(out, reply);
            if reply.is_to_cover_letter {
                out.push(Look::Faint, ", on the series");
            }
            out.push(Look::Plain, format!(": {}", opening_words(&reply.record)));
            out.trim_final_spaces();
            out.end_line()?;
        }
    }
    Ok(())
}

fn push_line(out: &mut Printer, story: &Story, line: &DugLine) -> io::Result<()> {
    out.end_line()?;
    out.push(Look::Path, format!("{}:{} ", line.path, line.number));
    out.push_line(Look::Added, line.text.unwrap_or_default().trim())?;
    for conversation in &line.conversations {
        comments::conversation(out, conversation, &story.commit)?;
    }
    Ok(())
}

fn push_patch(out: &mut Printer, patch: &PostedPatch) -> io::Result<()> {
    let record = &patch.record;
    out.push(Look::Id, format!("{} ", record.id));
    out.push(Look::Date, format!("{} ", label::day_sent(record)));
    out.push(Look::Person, format!("{}: ", label::author(record)));
    out.push(Look::Plain, label::title(record));
    let version = label::version(patch.version, record);
    out.push_line(Look::Faint, format!(" ({version})"))?;
    if patch.has_landed {
        out.push_line(Look::Added, format!("{INDENT}{}", landing(patch)))?;
        if let Some(id) = &record.message_id {
            out.push_line(Look::Faint, format!("{INDENT}<{id}>"))?;
        }
    }
    Ok(())
}

fn push_writer(out: &mut Printer, reply: &Reply) {
    let mail = &reply.record;
    out.push(Look::Id, format!("{INDENT}{} ", mail.id));
    out.push(Look::Date, format!("{} ", label::day_sent(mail)));
    out.push(Look::Person, label::author(mail));
}
