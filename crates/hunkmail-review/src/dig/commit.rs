//! The story of one commit: the patch that landed, its other versions, and what was said of them.

use hunkmail_commits::error::Result;
use hunkmail_engine::{Detail, Records};
use hunkmail_facts::Role;
use hunkmail_facts::times::landed_at;
use hunkmail_facts::trailers::{Offer, Trailer};
use hunkmail_parse::{Kind, Record};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::findings::Findings;
use crate::ground::Ground;
use crate::landing::lookup::Landings;
use crate::landing::posted::{Background, PostedVersion};
use crate::links::{Link, Relationship, claims};
use crate::related::neighbourhood::Neighbourhood;
use crate::thread::Thread;
use crate::versions::name::VersionName;

/// What is behind a commit.
pub struct Story {
    /// The whole record.
    pub commit: Record,
    /// Those that landed come first, and then their other versions from the newest back.
    pub patches: Vec<PostedPatch>,
    /// The replies to them and to their cover letters, by date.
    pub replies: Vec<Reply>,
    /// The verdicts in the commit's message, and those that replies gave to what landed.
    pub reviews: Vec<Trailer>,
    /// What fixed or reverted the commit.
    pub sequels: Vec<Link>,
}

/// A patch that leads to the commit.
pub struct PostedPatch {
    /// The whole record.
    pub record: Record,
    /// What ties it to the commit. One that is tied only through a later version has `Likeness`.
    pub ground: Ground,
    /// The commit was made from this very version.
    pub has_landed: bool,
    /// The share of their changed lines that it and the commit both have, in percent. `None` if it is
    /// tied only through a later version.
    pub same_lines: Option<usize>,
    /// `None` for a diff in a reply.
    pub version: Option<VersionName>,
}

/// A mail of the discussion.
pub struct Reply {
    /// The whole record.
    pub record: Record,
    /// The index of the patch that it is about.
    pub patch: usize,
    /// It answers that patch's cover letter.
    pub is_to_cover_letter: bool,
}

impl Story {
    /// The commit must be whole.
    pub fn of(archive: &Records, commit: Record) -> Result<Story> {
        let Background { findings, posted } = Background::of(archive, &commit)?;
        Story::new(archive, commit, &findings, &posted)
    }

    /// The same where the thread around the commit is at hand.
    pub fn in_thread(archive: &Records, commit: Record, thread: &Thread) -> Result<Story> {
        Story::new(archive, commit, thread.findings(), &thread.posted)
    }

    fn new(
        archive: &Records,
        commit: Record,
        findings: &Findings,
        posted: &[PostedVersion],
    ) -> Result<Story> {
        let mut sequels = claims(archive, &commit)?;
        sequels.retain(|link| {
            let is_sequel = [Relationship::FixedBy, Relationship::RevertedBy];
            link.record.kind == Kind::Commit && is_sequel.contains(&link.relationship)
        });
        sequels.sort_by_key(|link| (landed_at(&link.record), link.record.id));
        let mut story = Story {
            commit,
            patches: Vec::new(),
            replies: Vec::new(),
            reviews: Vec::new(),
            sequels,
        };
        let positions = story.list_patches(archive, findings, posted)?;
        story.list_replies(archive, findings, &positions)?;
        story.list_reviews();
        Ok(story)
    }

    /// Returns the position of each in the findings.
    fn list_patches(
        &mut self,
        archive: &Records,
        findings: &Findings,
        posted: &[PostedVersion],
    ) -> Result<Vec<usize>> {
        let positions = Vec::from_iter(posted.iter().map(|patch| patch.position));
        for (patch, record) in posted.iter().zip(load(archive, findings, &positions)?) {
            self.patches.push(PostedPatch {
                record,
                ground: patch.ground,
                has_landed: patch.has_landed,
                same_lines: patch.same_lines,
                version: findings.version_name(patch.position),
            });
        }
        Ok(positions)
    }

    fn list_replies(
        &mut self,
        archive: &Records,
        findings: &Findings,
        patches: &[usize],
    ) -> Result<()> {
        // For each mail that is answered, the index of the patch that its replies are listed under.
        let mut answered = FxHashMap::default();
        for (index, &position) in patches.iter().enumerate() {
            answered.insert(position, index);
            if let Some(seat) = findings.postings.seats[position]
                && let Some(cover) = findings.postings.list[seat.posting].cover_letter()
            {
                answered.entry(cover).or_insert(index);
            }
        }
        let (mut positions, mut parts) = (Vec::new(), Vec::new());
        for (position, member) in findings.members.iter().enumerate() {
            if let Some(part) = findings.discussion.part_above[position]
                && answered.contains_key(&part)
                && !findings.discussion.is_part[position]
                && matches!(member.role, Role::Mail | Role::Suggestion)
            {
                positions.push(position);
                parts.push(part);
            }
        }
        for (part, record) in parts.iter().zip(load(archive, findings, &positions)?) {
            let patch = answered[part];
            self.replies.push(Reply {
                record,
                patch,
                is_to_cover_letter: patches[patch] != *part,
            });
        }
        Ok(())
    }

    fn list_reviews(&mut self) {
        let own = self.commit.message.lines().filter_map(Trailer::parse);
        let mut reviews: Vec<Trailer> = own.collect();
        for reply in &self.replies {
            if self.patches[reply.patch].has_landed {
                reviews.extend(Offer::of(&reply.record).valid);
            }
        }
        let mut seen = FxHashSet::default();
        reviews.retain(|trailer| trailer.verdict().is_some() && seen.insert(trailer.identity()));
        self.reviews = reviews;
    }
}

fn load(archive: &Records, findings: &Findings, positions: &[usize]) -> Result<Vec<Record>> {
    let handles = positions.iter().map(|at| findings.members[*at].handle);
    Ok(archive.load(&Vec::from_iter(handles), Detail::Whole)?)
}

/// The commits that a mail leads to, whole and oldest first: those of its patch, or else of the
/// first later version that landed; or of all patches if it is or answers a cover letter.
pub fn commits_of_mail(archive: &Records, mail: &Record) -> Result<Vec<Record>> {
    let findings = Findings::new(Neighbourhood::around(archive, mail.id)?);
    commits_among(archive, &findings, mail)
}

/// The same with the findings of the mail's neighbourhood.
pub(crate) fn commits_among(
    archive: &Records,
    findings: &Findings,
    mail: &Record,
) -> Result<Vec<Record>> {
    let Some(own) = findings.position_of(mail.id) else {
        return Ok(Vec::new());
    };
    let mut patches = vec![findings.discussion.part_at(own).unwrap_or(own)];
    if findings.members[patches[0]].role == Role::Cover
        && let Some(seat) = findings.postings.seats[patches[0]]
    {
        patches = findings.postings.list[seat.posting].patches().collect();
    }
    // A diff in a reply may have landed by itself.
    let mut chains = vec![vec![findings.members[own].handle]];
    for patch in patches {
        let versions = std::iter::once(patch).chain(findings.lineage.later(patch));
        chains.push(versions.map(|at| findings.members[at].handle).collect());
    }
    let by_patch = Landings::new(archive).of_patches(&chains.concat())?;
    let mut commits = FxHashSet::default();
    for chain in chains {
        for landings in chain.iter().filter_map(|version| by_patch.get(version)) {
            commits.extend(landings.iter().map(|landing| landing.commit));
            // What follows a patch that landed is the next change under the same title.
            if !landings[0].is_passed_over {
                break;
            }
        }
    }
    let mut commits = archive.load(&Vec::from_iter(commits), Detail::Whole)?;
    commits.sort_by_key(|commit| {
        (
            landed_at(commit),
            commit.date.map(|date| date.timestamp()),
            commit.id,
        )
    });
    let mut revisions = FxHashSet::default();
    commits.retain(|commit| commit.revision.is_none() || revisions.insert(commit.revision.clone()));
    Ok(commits)
}
