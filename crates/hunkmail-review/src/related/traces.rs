//! What a commit may keep of the patch that it was made from.
//!
//! A commit and a patch are compared only if they share a trace: the patch id, the title, the
//! author's date, their author with the version of their main file, a name that the commit gives for
//! the patch, or one of a few changed lines. A
//! shared trace proves nothing. It only spares `landing/` from comparing all with all.
//!
//! An archive stores traces, so a change here needs a new derivation version.

use hunkmail_commits::keys::{Relation, title_hash};
use hunkmail_engine::RelationKey;
use hunkmail_facts::Role;
use hunkmail_facts::fingerprint::authored_at;
use hunkmail_facts::links::linked_message_ids;
use hunkmail_facts::people::Identity;
use hunkmail_facts::review_tools::{Mention, Review};
use hunkmail_parse::Record;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use crate::related::footprint::file_hash;

const LINES_OF_A_PATCH: usize = 6;
/// More than a patch has, so that a small patch is still found in the commit that swallowed it.
const LINES_OF_A_COMMIT: usize = 16;
/// A shorter line, such as `break;`, is in too many changes.
const TELLING_BYTES: usize = 10;

/// A short hash. Two that are equal by chance cost one comparison.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Trace(#[serde(with = "postcard::fixint::le")] u32);

impl Trace {
    /// Those of a commit or a patch. Other records have none. `main_base` is the version of the
    /// file that it changes most.
    pub fn all_in(
        record: &Record,
        role: Role,
        patch_id: Option<u64>,
        main_base: Option<u32>,
    ) -> Vec<Trace> {
        let mut hashes = Vec::new();
        let mentions = match role {
            Role::Mail | Role::Cover => return Vec::new(),
            Role::Commit => {
                hashes.extend(sample_of_lines(record, LINES_OF_A_COMMIT));
                hashes.extend(reverted_title(record));
                for id in linked_message_ids(&record.message) {
                    hashes.push(xxh3_64(id.as_bytes()));
                }
                Mention::all_in(record)
            }
            Role::Patch | Role::Suggestion | Role::Repeat => {
                hashes.extend(sample_of_lines(record, LINES_OF_A_PATCH));
                hashes.extend(record.message_id.iter().map(|id| xxh3_64(id.as_bytes())));
                names_of_upload(record)
            }
        };
        for mention in mentions {
            hashes.push(match mention {
                Mention::Whole(review) => xxh3_64(review.to_string().as_bytes()),
                short => xxh3_64(short.reference().as_bytes()),
            });
        }
        // A last version that the archive lacks may have kept no line, and not the title.
        if let Some(base) = main_base {
            let author = Identity::of(&record.author).main_key();
            hashes.push(xxh3_64_with_seed(&base.to_le_bytes(), author));
        }
        hashes.extend(patch_id);
        hashes.extend(own_title(record, role));
        hashes.extend(authored_at(record).map(|seconds| xxh3_64(&seconds.to_le_bytes())));

        let mut traces: Vec<_> = hashes.into_iter().map(|hash| Trace(hash as u32)).collect();
        traces.sort_unstable();
        traces.dedup();
        traces
    }

    /// The key of the commits that have it.
    pub fn in_commits(self) -> RelationKey {
        Relation::CommitTrace.hashed(xxh3_64(&self.0.to_le_bytes()))
    }

    /// The key of the patches that have it.
    pub fn in_patches(self) -> RelationKey {
        Relation::PatchTrace.hashed(xxh3_64(&self.0.to_le_bytes()))
    }
}

/// The names by which a commit may call the review that the patch was uploaded to.
pub(crate) fn names_of_upload(patch: &Record) -> Vec<Mention> {
    let Some(review) = Review::of(patch).filter(|_| patch.is_from_review_tool()) else {
        return Vec::new();
    };
    let mut names = Mention::short_ones_for(&review, patch);
    names.push(Mention::Whole(review));
    names
}

/// A diff in a reply has only the title of what it answers, unless it names a new version.
pub(crate) fn own_title(record: &Record, role: Role) -> Option<u64> {
    let version = record.series_in_subject().map_or(1, |place| place.version);
    if role == Role::Suggestion && version == 1 {
        return None;
    }
    title_hash(record.bare_title()?)
}

/// The title in git's `Revert "Turn more slowly"`.
pub(crate) fn reverted_title(commit: &Record) -> Option<u64> {
    let quoted = commit.title.as_deref()?.strip_prefix("Revert \"")?;
    title_hash(quoted.rsplit_once('"')?.0)
}

/// The changed lines with the lowest hashes, which an edit elsewhere leaves as they are. The files
/// take turns, so that a patch is also found when it was split by file.
fn sample_of_lines(record: &Record, size: usize) -> Vec<u64> {
    let mut ranked = Vec::new();
    let mut lines = Vec::new();
    for file in &record.files {
        let seed = file_hash(file);
        lines.clear();
        for line in file.hunks.iter().flat_map(|hunk| hunk.lines()) {
            let text = line.text.trim_ascii();
            if matches!(line.marker, '+' | '-') && !text.is_empty() {
                let hash = xxh3_64_with_seed(text.as_bytes(), seed ^ u64::from(line.marker));
                lines.push((text.len() < TELLING_BYTES, hash));
            }
        }
        lines.sort_unstable();
        lines.dedup();
        for (turn, &(is_short, hash)) in lines.iter().take(size).enumerate() {
            if !is_short || turn == 0 {
                ranked.push((turn, hash));
            }
        }
    }
    ranked.sort_unstable();
    ranked.iter().take(size).map(|&(_, hash)| hash).collect()
}
