//! Takes the replies of a thread in reading order, and ties each comment to a line or to the comment
//! that it answers.
//!
//! A reply quotes its parent, so it is compared with that. Each of the parent's lines already has its
//! target, which the quotation inherits, however deep it is nested.

use std::ops::Range;

use hunkmail_facts::Role;
use hunkmail_facts::trailers::Trailer;
use hunkmail_parse::Kind;
use rustc_hash::{FxHashMap, FxHashSet};

use super::conversation::{AuthorResponse, Comment, Conversation};
use super::named_lines::{named_file, named_lines};
use super::place::{CommentPlace, PlacedLine, file_lines};
use super::reply_text::{self, Marking, ReplyLine, is_omission, reply_lines};
use super::subject_text::{QuotableText, Target};
use super::tools::{Named, ToolComment, tool_comments};
use crate::findings::is_tools_own;
use crate::thread::Thread;

/// A comment is taken to be about at most so many of the lines that it quotes.
const MOST_LINES: usize = 5;
const MOST_SKIPPED_LINES: usize = 3;

/// A conversation, with the positions of the records that it belongs to.
pub(super) struct ReadConversation<'a> {
    /// The record that has its place.
    pub subject: usize,
    /// The record below which it was written. A reply to a cover letter may quote a patch.
    pub answered: usize,
    pub conversation: Conversation<'a>,
}

/// The conversations on the records at these positions, and perhaps on others, in reading order.
pub(super) fn read<'a>(thread: &'a Thread, asked: &[usize]) -> Vec<ReadConversation<'a>> {
    let mut reading = Reading::new(thread);
    let asked: FxHashSet<usize> = asked.iter().copied().collect();
    let mut wanted = asked.clone();
    for &position in &asked {
        wanted.extend(reading.same_mail(position).first());
        wanted.extend(thread.cover_letter_of(position));
    }
    let mut subject_of: Vec<Option<usize>> = vec![None; thread.records.len()];
    for position in thread.entries.iter().filter_map(|entry| entry.record) {
        let role = thread.sketch(position).role;
        let parent = thread.above(position);
        let subject = parent.and_then(|parent| subject_of[parent]);
        let is_subject = thread.is_part(position) || role == Role::Commit;
        if is_subject || asked.contains(&position) {
            subject_of[position] = Some(position);
            continue;
        }
        subject_of[position] = subject;
        let (Some(parent), Some(subject)) = (parent, subject) else {
            continue;
        };
        if is_tools_own(thread.sketch(position)) {
            continue;
        }
        // A tool's comment may be on an earlier upload than the one that it stands below.
        if thread.records[position].is_from_review_tool() {
            reading.read_tools_mail(position, subject);
        } else if wanted.contains(&subject) {
            reading.read_reply(position, parent, subject);
        }
    }
    reading.into_conversations()
}

struct Reading<'a> {
    thread: &'a Thread,
    /// For each Message-ID, the records that came in that mail.
    by_message_id: FxHashMap<&'a str, Vec<usize>>,
    /// The texts of subjects and of replies, by their positions.
    texts: FxHashMap<Vec<usize>, QuotableText<'a>>,
    comments: Vec<ReadComment>,
    /// For each reply, the indexes of its comments.
    comments_of: FxHashMap<usize, Range<usize>>,
    /// Each with the index of its first comment.
    openings: Vec<(usize, ReadConversation<'a>)>,
    /// For each name that a tool gave, the last comment with it.
    named: FxHashMap<(Option<u32>, Named<'a>), usize>,
}

struct ReadComment {
    mail: usize,
    text: String,
    answers: Vec<usize>,
}

/// Where a new conversation stands.
struct Anchor<'a> {
    subject: usize,
    place: CommentPlace,
    about: Vec<PlacedLine<'a>>,
    quoted: Vec<&'a str>,
}

impl<'a> Anchor<'a> {
    fn at(subject: usize, place: CommentPlace, quoted: Vec<&'a str>) -> Anchor<'a> {
        Anchor {
            subject,
            place,
            about: Vec::new(),
            quoted,
        }
    }

    /// `about` must not be empty.
    fn below(subject: usize, mut about: Vec<PlacedLine<'a>>) -> Anchor<'a> {
        about.drain(..about.len().saturating_sub(MOST_LINES));
        Anchor {
            subject,
            place: about[about.len() - 1].place,
            about,
            quoted: Vec::new(),
        }
    }
}

impl<'a> Reading<'a> {
    fn new(thread: &'a Thread) -> Reading<'a> {
        let mut by_message_id: FxHashMap<&str, Vec<usize>> = FxHashMap::default();
        for (position, record) in thread.records.iter().enumerate() {
            if let Some(id) = &record.message_id {
                by_message_id.entry(id).or_default().push(position);
            }
        }
        Reading {
            thread,
            by_message_id,
            texts: FxHashMap::default(),
            comments: Vec::new(),
            comments_of: FxHashMap::default(),
            openings: Vec::new(),
            named: FxHashMap::default(),
        }
    }

    /// The records that came in one mail with this one. Its replies stand below the first.
    fn same_mail(&self, position: usize) -> Vec<usize> {
        let id = self.thread.records[position].message_id.as_deref();
        let records = id.and_then(|id| self.by_message_id.get(id));
        records.cloned().unwrap_or(vec![position])
    }

    fn text_of(&mut self, subjects: Vec<usize>) -> &QuotableText<'a> {
        let records = &self.thread.records;
        let entry = self.texts.entry(subjects);
        entry.or_insert_with_key(|subjects| QuotableText::of_subjects(records, subjects))
    }

    fn read_reply(&mut self, position: usize, parent: usize, subject: usize) {
        let reply = &self.thread.records[position];
        let lines = reply_lines(reply);
        let quoted = self.find_quotations(&lines, parent, subject);
        let mut targets = Vec::from_iter(quoted.iter().map(|it| it.unwrap_or(Target::Reply)));
        let first_comment = self.comments.len();
        let writer = reply.author.name.as_deref().unwrap_or_default();
        let mut start_of_quotation = 0;
        for stretch in reply_text::stretches(&lines, |index| quoted[index].is_none()) {
            let mut above = Vec::from_iter(start_of_quotation..stretch.start);
            above.retain(|at| is_of_substance(&lines[*at]));
            start_of_quotation = stretch.end;
            let own = reply_text::substance(&lines, stretch, writer);
            if own.is_empty() {
                continue;
            }
            let comment = self.add_comment(position, &lines[own.clone()]);
            let is_only_verdict = lines[own.clone()].iter().all(is_verdict);
            targets[own].fill(Target::Comment(comment));

            let quotation = Vec::from_iter(above.iter().map(|at| targets[*at]));
            let last_lines = above[above.len().saturating_sub(MOST_LINES)..].iter();
            let mut last_lines = Vec::from_iter(last_lines.map(|at| lines[*at].content));
            // Below a signature, a comment is not about the lines that happen to come last.
            if last_lines.iter().any(|line| line.trim() == "--") {
                last_lines.clear();
            }
            let whole = |quoted| Anchor::at(subject, CommentPlace::Whole, quoted);
            let anchor = match last_target(&quotation) {
                Some(Target::Comment(answered)) => {
                    self.comments[answered].answers.push(comment);
                    continue;
                }
                None | Some(Target::Reply) if let Some(only) = self.only_comment_of(parent) => {
                    self.comments[only].answers.push(comment);
                    continue;
                }
                None | Some(Target::Reply) => whole(Vec::new()),
                Some(_) if is_only_verdict || self.is_whole_diff(&quotation) => whole(Vec::new()),
                Some(Target::Unknown) => whole(last_lines),
                Some(Target::Place { subject, place }) => Anchor::at(subject, place, last_lines),
                Some(Target::Line { line, .. }) if is_sign_off(&line) => whole(vec![line.text]),
                Some(Target::Line { subject, .. }) => Anchor::below(subject, passage(&quotation)),
            };
            self.open(comment, subject, anchor);
        }
        self.finish_mail(position, first_comment, &lines, targets);
    }

    /// What the parent does not have may be pasted from the patch, or below a cover letter from any.
    fn find_quotations(
        &mut self,
        lines: &[ReplyLine],
        parent: usize,
        subject: usize,
    ) -> Vec<Option<Target<'a>>> {
        let mut originals = vec![self.same_mail(subject)];
        if self.comments_of.contains_key(&parent) {
            originals.insert(0, vec![parent]);
        }
        if self.thread.sketch(subject).role == Role::Cover {
            originals.push(self.thread.patches_sent_with(subject));
        }
        let mut quoted = self.text_of(originals.remove(0)).quoted_in(lines);
        for subjects in originals {
            let is_unknown = |at: usize| matches!(quoted[at], Some(Target::Unknown));
            let mut unknown = Vec::from_iter((0..lines.len()).filter(|at| is_unknown(*at)));
            unknown.retain(|at| is_of_substance(&lines[*at]));
            if unknown.is_empty() {
                break;
            }
            let elsewhere = self.text_of(subjects).quoted_in(lines);
            for at in unknown {
                quoted[at] = elsewhere[at].or(quoted[at]);
            }
        }
        quoted
    }

    fn only_comment_of(&self, mail: usize) -> Option<usize> {
        let comments = self.comments_of.get(&mail)?;
        (comments.len() == 1).then_some(comments.start)
    }

    /// Who quotes all of a diff and writes below it does not mean its last line.
    fn is_whole_diff(&self, quotation: &[Target]) -> bool {
        let Some(&Target::Line { subject, line }) = quotation.last() else {
            return false;
        };
        let record = &self.thread.records[subject];
        let Some(last_file) = record.files.len().checked_sub(1) else {
            return false;
        };
        let opening = CommentPlace::at_file(0);
        let is_opening =
            |it: &Target| matches!(it, Target::Place { place, .. } if *place == opening);
        if !quotation.iter().any(is_opening) {
            return false;
        }
        let mut lines = file_lines(record, last_file).into_iter();
        let last = lines.rfind(|line| line.is_patchs_own() || !line.text.trim().is_empty());
        last.is_some_and(|last| last.place == line.place)
    }

    fn read_tools_mail(&mut self, position: usize, subject: usize) {
        let mail = &self.thread.records[position];
        if mail.kind != Kind::Mail {
            return;
        }
        let lines = reply_lines(mail);
        let mut targets = vec![Target::Reply; lines.len()];
        let first_comment = self.comments.len();
        for found in tool_comments(&mail.dialect, &lines) {
            let own = reply_text::substance(&lines, found.text.clone(), "");
            if own.is_empty() {
                continue;
            }
            let comment = self.add_comment(position, &lines[own.clone()]);
            targets[own].fill(Target::Comment(comment));
            let name = (found.version, found.subject.clone());
            match self.named.get(&name) {
                Some(&answered) if found.is_answer => self.comments[answered].answers.push(comment),
                _ => {
                    self.named.insert(name, comment);
                    let anchor = self.find_named(&found, subject);
                    self.open(comment, anchor.subject, anchor);
                }
            }
        }
        self.finish_mail(position, first_comment, &lines, targets);
    }

    /// In the upload that the tool names, or else in the latest one by then that has the code shown.
    fn find_named(&mut self, comment: &ToolComment<'a>, latest: usize) -> Anchor<'a> {
        let mut uploads: Vec<Vec<usize>> = Vec::new();
        for posting in &self.thread.versions {
            if comment.version.is_none_or(|it| it == posting.version) {
                uploads.push(posting.patches().collect());
            }
            if comment.version.is_none() && posting.opening() == latest {
                break;
            }
        }
        let records = &self.thread.records;
        let mut file = None;
        for patches in uploads.iter().rev() {
            if let Named::EndOfHunk(shown) = &comment.subject {
                let lines = Vec::from_iter(shown.iter().map(|text| ReplyLine {
                    text,
                    content: text,
                    marking: Marking::Quoted,
                }));
                let quoted = self.text_of(patches.clone()).quoted_in(&lines);
                let quotation = Vec::from_iter(quoted.into_iter().flatten());
                if let Some(&Target::Line { subject, .. }) = quotation.last() {
                    return Anchor::below(subject, passage(&quotation));
                }
            }
            for &patch in patches {
                let about = named_lines(&records[patch], comment);
                if !about.is_empty() {
                    return Anchor::below(patch, about);
                }
                file = file.or(named_file(&records[patch], &comment.subject).zip(Some(patch)));
            }
        }
        let shown = &comment.shown[comment.shown.len().saturating_sub(MOST_LINES)..];
        let quoted = match comment.subject {
            Named::Nothing => Vec::new(),
            // Gerrit's heading has the code too.
            _ if comment.version.is_some() => Vec::from_iter(comment.heading),
            _ => Vec::from_iter(comment.heading.into_iter().chain(shown.iter().copied())),
        };
        match (file, uploads.last().and_then(|patches| patches.first())) {
            (Some((file, patch)), _) => Anchor::at(patch, CommentPlace::at_file(file), quoted),
            (None, upload) => Anchor::at(*upload.unwrap_or(&latest), CommentPlace::Whole, quoted),
        }
    }

    fn add_comment(&mut self, mail: usize, lines: &[ReplyLine]) -> usize {
        self.comments.push(ReadComment {
            mail,
            text: reply_text::joined(lines),
            answers: Vec::new(),
        });
        self.comments.len() - 1
    }

    fn open(&mut self, comment: usize, answered: usize, anchor: Anchor<'a>) {
        let conversation = Conversation {
            place: anchor.place,
            line: anchor.about.last().copied(),
            subject: &self.thread.records[anchor.subject],
            version: self.thread.version_name(anchor.subject),
            about: anchor.about,
            quoted: anchor.quoted,
            comments: Vec::new(),
            response: AuthorResponse::None,
        };
        let read = ReadConversation {
            subject: anchor.subject,
            answered,
            conversation,
        };
        self.openings.push((comment, read));
    }

    fn finish_mail(
        &mut self,
        position: usize,
        first_comment: usize,
        lines: &[ReplyLine],
        targets: Vec<Target<'a>>,
    ) {
        if self.thread.has_replies(position) {
            let comments = first_comment..self.comments.len();
            self.comments_of.insert(position, comments);
            let text = QuotableText::of_reply(lines, targets);
            self.texts.insert(vec![position], text);
        }
    }

    fn into_conversations(mut self) -> Vec<ReadConversation<'a>> {
        let thread = self.thread;
        let is_by_author_of = |mail, subject| {
            let (mail, subject) = (thread.sketch(mail), thread.sketch(subject));
            // A tool sends everyone's mail from one address.
            mail.author.is(&subject.author)
                || (mail.review().is_none() && mail.is_by_same_person(subject))
        };
        let mut replied_by_author = FxHashSet::default();
        let answered_by_mail = self.openings.iter();
        let subjects: FxHashMap<usize, usize> = answered_by_mail
            .map(|(first, read)| (self.comments[*first].mail, read.answered))
            .collect();
        for position in 0..thread.records.len() {
            if let Some(parent) = thread.above(position)
                && let Some(&subject) = subjects.get(&parent)
                && !thread.is_part(position)
                && is_by_author_of(position, subject)
            {
                replied_by_author.insert(parent);
            }
        }

        let mut conversations = Vec::new();
        for (first, mut read) in self.openings {
            let conversation = &mut read.conversation;
            if replied_by_author.contains(&self.comments[first].mail) {
                conversation.response = AuthorResponse::RepliedToMail;
            }
            // A stack of its own, because answers can be deeper than the call stack.
            let mut stack = vec![(first, 0)];
            while let Some((index, depth)) = stack.pop() {
                let comment = &mut self.comments[index];
                stack.extend(comment.answers.iter().rev().map(|it| (*it, depth + 1)));
                if conversation.response != AuthorResponse::OwnComment
                    && is_by_author_of(comment.mail, read.subject)
                {
                    conversation.response = match depth {
                        0 => AuthorResponse::OwnComment,
                        _ => AuthorResponse::Answered,
                    };
                }
                conversation.comments.push(Comment {
                    mail: &thread.records[comment.mail],
                    text: std::mem::take(&mut comment.text),
                    depth,
                });
            }
            conversations.push(read);
        }
        conversations
    }
}

fn is_verdict(line: &ReplyLine) -> bool {
    let trailer = Trailer::parse(line.text.trim());
    line.text.is_empty() || trailer.is_some_and(|it| it.verdict().is_some())
}

/// What the last line of a quotation stands for. A client may have spoilt the end of a comment, as by
/// turning an address into a link, and a writer may have quoted a comment with the farewell below it.
fn last_target<'a>(quotation: &[Target<'a>]) -> Option<Target<'a>> {
    let last = *quotation.last()?;
    let is_no_line = |target: &&Target| matches!(target, Target::Unknown | Target::Reply);
    let skipped = quotation.iter().rev().take_while(is_no_line).count();
    let (above, _) = quotation.split_at(quotation.len() - skipped);
    let Some(&Target::Comment(comment)) = above.last() else {
        return Some(last);
    };
    // Who quotes several comments and writes below the farewell answers them all.
    let is_other = |it: &Target| matches!(it, Target::Comment(other) if *other != comment);
    let answers_all = matches!(last, Target::Reply) && above.iter().any(is_other);
    if skipped > MOST_SKIPPED_LINES || answers_all {
        return Some(last);
    }
    Some(Target::Comment(comment))
}

/// People keep the log message down to its last line, and then speak of the whole patch.
fn is_sign_off(line: &PlacedLine) -> bool {
    let trailer = Trailer::parse(line.text).filter(|_| line.in_diff.is_none());
    trailer.is_some_and(|trailer| trailer.person.is_some())
}

fn is_of_substance(line: &ReplyLine) -> bool {
    !line.content.trim().is_empty() && !is_omission(line.content)
}

/// The lines at the end of a quotation that stand close together in one hunk.
fn passage<'a>(quotation: &[Target<'a>]) -> Vec<PlacedLine<'a>> {
    let mut passage: Vec<PlacedLine> = Vec::new();
    for target in quotation.iter().rev() {
        let Target::Line { line, .. } = target else {
            break;
        };
        match passage.last() {
            // A client has wrapped it.
            Some(below) if below.place == line.place => {}
            Some(below)
                if passage.len() == MOST_LINES || !line.place.is_just_above(below.place) =>
            {
                break;
            }
            _ => passage.push(*line),
        }
    }
    passage.reverse();
    passage
}
