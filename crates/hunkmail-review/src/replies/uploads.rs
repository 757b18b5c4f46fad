//! Gives the mails of a review the shape that people give a series by hand.
//!
//! A tool makes every mail a reply to the first, and most tools do not number their uploads. So the
//! uploads are counted here, and each comment is put below the upload that was the latest then:
//!
//! ```text
//! v1 1/1
//! ├─ a comment
//! └─ v2 1/2
//!    ├─ v2 2/2
//!    └─ a comment
//! ```
//!
//! From there on, postings and versions follow as for any other mail.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::related::neighbourhood::Member;
use crate::related::sketch::{Hash, UNNUMBERED};
use hunkmail_facts::Role;

/// Sets the versions and roles, and gives the parent of each mail of a review, by position.
pub(crate) fn arrange(members: &mut [Member]) -> Vec<Option<usize>> {
    place_comments(members);
    let mut reviews: FxHashMap<Hash, Vec<usize>> = FxHashMap::default();
    for (position, member) in members.iter().enumerate() {
        if let Some(review) = member.review() {
            reviews.entry(review).or_default().push(position);
        }
    }
    let mut parents = vec![None; members.len()];
    for mails in reviews.values() {
        promote_lone_summary(members, mails);
        let mut uploads = uploads(members, mails);
        number(members, &mut uploads);
        hang(mails, &uploads, &mut parents);
    }
    parents
}

/// A comment that has only a review's name on its list joins that review, unless two have the name.
fn place_comments(members: &mut [Member]) {
    let mut meant: FxHashMap<Hash, Option<Hash>> = FxHashMap::default();
    for member in &mut *members {
        if let Some(review) = member.review()
            && let [.., name_on_list, _] = member.ancestors[..]
        {
            let only = meant.entry(name_on_list).or_insert(Some(review));
            only.take_if(|other| *other != review);
            // As an ancestor, the name would make one thread of two reviews.
            member.sketch.ancestors.retain(|id| *id != name_on_list);
        }
    }
    for member in members {
        if let Some(name) = member.review()
            && let Some(&Some(review)) = meant.get(&name)
        {
            member.sketch.ancestors.clear();
            member.sketch.set_review(review);
        }
    }
}

/// A summary of a pull request counts if the archive lacks the upload that it repeats.
fn promote_lone_summary(members: &mut [Member], mails: &[usize]) {
    let first = |role| mails.iter().copied().find(|at| members[*at].role == role);
    let Some(summary) = first(Role::Repeat) else {
        return;
    };
    let is_repeat = first(Role::Patch)
        .is_some_and(|patch| patch < summary || members[patch].is_sent_with(&members[summary]));
    if !is_repeat {
        members[summary].sketch.role = Role::Patch;
    }
}

/// The patches that came in one mail.
struct Upload {
    /// By part number.
    parts: Vec<usize>,
    /// The last of their positions. On a page without a date, each part has its author's.
    last: usize,
}

/// What the patches of one mail have in common.
#[derive(PartialEq, Eq, Hash)]
enum Mail {
    Id(Hash),
    UndatedPage(Hash),
    Page { sent: i64 },
}

/// In the order in which they were sent.
fn uploads(members: &[Member], mails: &[usize]) -> Vec<Upload> {
    let mut by_mail: FxHashMap<Mail, Upload> = FxHashMap::default();
    for &position in mails {
        let patch = &members[position];
        if patch.role != Role::Patch {
            continue;
        }
        let mail = match (patch.message_id, patch.folder) {
            (Some(id), _) => Mail::Id(id),
            (None, Some(page)) => Mail::UndatedPage(page),
            (None, None) => Mail::Page { sent: patch.sent },
        };
        let upload = by_mail.entry(mail).or_insert(Upload {
            parts: Vec::new(),
            last: position,
        });
        upload.parts.push(position);
        upload.last = position;
    }
    let mut uploads: Vec<Upload> = by_mail.into_values().collect();
    uploads.sort_unstable_by_key(|upload| upload.last);
    for upload in &mut uploads {
        upload.parts.sort_by_key(|at| members[*at].place.number);
    }
    uploads
}

/// Gerrit numbers its patch sets, and mails one again for each new reviewer. Such a part, and a
/// second copy of one, is taken out of its upload.
fn number(members: &mut [Member], uploads: &mut Vec<Upload>) {
    let mut highest: u32 = 0;
    let mut taken = FxHashSet::default();
    for upload in &mut *uploads {
        let version = match members[upload.parts[0]].place.version {
            UNNUMBERED => highest.saturating_add(1),
            stated => stated,
        };
        highest = highest.max(version);
        for &position in &upload.parts {
            let part = &mut members[position].sketch;
            part.place.version = version;
            if !taken.insert((version, part.place.number)) {
                part.role = Role::Repeat;
            }
        }
        upload.parts.retain(|at| members[*at].role == Role::Patch);
    }
    uploads.retain(|upload| !upload.parts.is_empty());
}

fn hang(mails: &[usize], uploads: &[Upload], parents: &mut [Option<usize>]) {
    let root = uploads.first().map_or(mails[0], |upload| upload.parts[0]);
    for &position in mails {
        let sent_before = uploads.partition_point(|upload| upload.last < position);
        let latest = uploads[..sent_before].last();
        parents[position] = Some(latest.map_or(root, |upload| upload.parts[0]));
    }
    for upload in uploads {
        for &part in &upload.parts {
            parents[part] = Some(upload.parts[0]);
        }
        parents[upload.parts[0]] = Some(root);
    }
    parents[root] = None;
}
