//! Takes the replies of a thread in reading order, and ties each comment to a line or to the comment
//! that it answers.
//!
//! A reply quotes its parent, so it is compared with that. Each of the parent's lines already has its
//! target, which the quotation inherits, however deep it is nested.

use std::ops::Range;

use hunkmail_facts::Role;
use hunkmail_parse::Kind;
use rustc_hash::{FxHashMap, FxHashSet};

use super::anchor::{Anchor, Placement, Quotation};
use super::named_lines::find_named;
use super::place::CommentPlace;
use super::reply_text::{self, ReplyLine, is_omission, reply_lines};
use super::subject_text::{QuotableTexts, Target};
use super::tools::{Named, tool_comments};
use super::tree::{CommentTree, ReadConversation};
use crate::findings::is_tools_own;
use crate::thread::Thread;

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
    reading.tree.into_conversations(thread)
}

struct Reading<'a> {
    thread: &'a Thread,
    /// For each Message-ID, the records that came in that mail.
    by_message_id: FxHashMap<&'a str, Vec<usize>>,
    texts: QuotableTexts<'a>,
    tree: CommentTree<'a>,
    /// For each reply that has replies, the indexes of its comments.
    comments_of: FxHashMap<usize, Range<usize>>,
    /// For each patch set and name that a tool gave, the last comment with it.
    named: FxHashMap<(Option<u32>, Named<'a>), usize>,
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
            texts: QuotableTexts::new(&thread.records),
            tree: CommentTree::default(),
            comments_of: FxHashMap::default(),
            named: FxHashMap::default(),
        }
    }

    /// The records that came in one mail with this one. Its replies stand below the first.
    fn same_mail(&self, position: usize) -> Vec<usize> {
        let id = self.thread.records[position].message_id.as_deref();
        let records = id.and_then(|id| self.by_message_id.get(id));
        records.cloned().unwrap_or(vec![position])
    }

    fn read_reply(&mut self, position: usize, parent: usize, subject: usize) {
        let records = &self.thread.records;
        let lines = reply_lines(&records[position]);
        let quoted = self.find_quotations(&lines, parent, subject);
        let mut targets = Vec::from_iter(quoted.iter().map(|it| it.unwrap_or(Target::Reply)));
        let first_comment = self.tree.next_index();
        let writer = records[position].author.name.as_deref().unwrap_or_default();
        let mut start_of_quotation = 0;
        for stretch in reply_text::stretches(&lines, |index| quoted[index].is_none()) {
            let mut above = Vec::from_iter(start_of_quotation..stretch.start);
            above.retain(|at| is_of_substance(&lines[*at]));
            start_of_quotation = stretch.end;
            let own = reply_text::substance(&lines, stretch, writer);
            if own.is_empty() {
                continue;
            }
            let quotation = Quotation {
                lines: above.iter().map(|at| lines[*at].content).collect(),
                targets: above.iter().map(|at| targets[*at]).collect(),
            };
            let comment = self
                .tree
                .add(position, reply_text::joined(&lines[own.clone()]));
            match quotation.place(&lines[own.clone()], subject, records) {
                Placement::Opens(anchor) => self.tree.open(comment, subject, anchor),
                Placement::Answers(answered) => self.tree.answer(comment, answered),
                Placement::AnswersMail => match self.comments_of.get(&parent) {
                    Some(only) if only.len() == 1 => self.tree.answer(comment, only.start),
                    _ => {
                        let whole = Anchor::at(subject, CommentPlace::Whole, Vec::new());
                        self.tree.open(comment, subject, whole);
                    }
                },
            }
            targets[own].fill(Target::Comment(comment));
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
        let mut quoted = self.texts.of(originals.remove(0)).quoted_in(lines);
        for subjects in originals {
            let is_unknown = |at: usize| matches!(quoted[at], Some(Target::Unknown));
            let mut unknown = Vec::from_iter((0..lines.len()).filter(|at| is_unknown(*at)));
            unknown.retain(|at| is_of_substance(&lines[*at]));
            if unknown.is_empty() {
                break;
            }
            let elsewhere = self.texts.of(subjects).quoted_in(lines);
            for at in unknown {
                quoted[at] = elsewhere[at].or(quoted[at]);
            }
        }
        quoted
    }

    fn read_tools_mail(&mut self, position: usize, subject: usize) {
        let mail = &self.thread.records[position];
        if mail.kind != Kind::Mail {
            return;
        }
        let lines = reply_lines(mail);
        let mut targets = vec![Target::Reply; lines.len()];
        let first_comment = self.tree.next_index();
        for found in tool_comments(&mail.dialect, &lines) {
            let own = reply_text::substance(&lines, found.text.clone(), "");
            if own.is_empty() {
                continue;
            }
            let comment = self
                .tree
                .add(position, reply_text::joined(&lines[own.clone()]));
            targets[own].fill(Target::Comment(comment));
            let name = (found.version, found.subject.clone());
            match self.named.get(&name) {
                Some(&answered) if found.is_answer => self.tree.answer(comment, answered),
                _ => {
                    self.named.insert(name, comment);
                    let anchor = find_named(&found, self.thread, &mut self.texts, subject);
                    self.tree.open(comment, anchor.subject, anchor);
                }
            }
        }
        self.finish_mail(position, first_comment, &lines, targets);
    }

    /// Keeps what the replies to this mail need.
    fn finish_mail(
        &mut self,
        position: usize,
        first_comment: usize,
        lines: &[ReplyLine],
        targets: Vec<Target<'a>>,
    ) {
        if !self.thread.next_below(position).is_empty() {
            let comments = first_comment..self.tree.next_index();
            self.comments_of.insert(position, comments);
            self.texts.add_reply(position, lines, targets);
        }
    }
}

fn is_of_substance(line: &ReplyLine) -> bool {
    !line.content.trim().is_empty() && !is_omission(line.content)
}
