//! A record reduced to what threads, series and states depend on. Texts become hashes.
//!
//! An archive stores sketches, so a change here needs a new derivation version.

use hunkmail_engine::RelationKey;
use hunkmail_facts::people::Identity;
use hunkmail_parse::{Kind, Record, Series};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use hunkmail_commits::keys::{Relation, title_key};
use hunkmail_facts::review_tools::{Review, name_on_list, number_in_comment};
use hunkmail_facts::times::sent_at;
use hunkmail_facts::{Role, ancestor_ids, has_parent, links};

use crate::related::applied_reply::AppliedParts;
use crate::related::footprint::{Footprint, file_hash, largest_files};
use crate::related::signature::{LineSignature, WordSignature};
use crate::related::traces::Trace;
use crate::related::withdrawal::Withdrawal;

/// Parts that do not name each other belong together only if they were sent this close.
const BATCH_SECONDS: i64 = 3600;

/// The part number of a cover letter, as in `[PATCH 0/7]`.
pub(crate) const COVER_LETTER: u32 = 0;

/// The version of an upload whose tool does not count them.
pub(crate) const UNNUMBERED: u32 = 0;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Sketch {
    pub role: Role,
    pub sent: i64,
    pub message_id: Option<Hash>,
    /// Oldest first, so the last is the parent. The mails of a review have the review as theirs,
    /// and above that its name on their list.
    pub ancestors: Vec<Hash>,
    sender: Identity,
    pub author: Identity,
    /// What the subject says, or 1/1 if it says nothing.
    pub place: PartNumbering,
    pub has_reply_subject: bool,
    pub is_backport: bool,
    /// The `6.1` of `[PATCH 6.1]`.
    pub release: Option<Name>,
    pub title: Option<Hash>,
    /// A mail that begins a thread has them too, since it may turn out to be a cover letter.
    pub title_words: Option<WordSignature>,
    pub contents: Option<Box<PatchContents>>,
    pub files: Files,
    pub patch_id: Option<Hash>,
    /// What all versions have: b4's `change-id`, or the review.
    pub change_id: Option<Hash>,
    /// The Message-IDs that a posting gives for its earlier versions.
    pub links: Vec<Hash>,
    /// It is as `git format-patch` wrote it: `From` and `Date` are the author's, and not a sender's.
    pub is_unsent: bool,
    /// Where a patch lies that has no Message-ID either. For an upload, its page if that has no date.
    pub folder: Option<Hash>,
    /// What leads from a patch to its commit, and back.
    pub traces: Vec<Trace>,
    /// The patches that a reply says were applied.
    pub applied_parts: Option<AppliedParts>,
    /// What a reply takes back.
    pub withdrawal: Option<Withdrawal>,
}

/// What tells a patch's next version when the title has changed.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct PatchContents {
    pub lines: LineSignature,
    pub message: WordSignature,
    /// The two with the most changed lines, the larger first.
    main_files: [Option<Name>; 2],
    /// Those of the files with the most changed lines, the largest first.
    footprints: Vec<Option<Footprint>>,
}

impl PatchContents {
    fn of(patch: &Record) -> PatchContents {
        let files = largest_files(patch);
        PatchContents {
            lines: LineSignature::of_changed_lines(patch),
            message: WordSignature::of_message(&patch.message),
            main_files: [0, 1].map(|rank| files.get(rank).map(|file| Name(file_hash(file) as u32))),
            footprints: Footprint::of_largest(&files),
        }
    }

    fn main_footprint(&self) -> Option<&Footprint> {
        self.footprints.first()?.as_ref()
    }

    /// What each does to the file that this one changes most, if both start from one version of it.
    pub fn footprints_with<'a>(&'a self, other: &'a Self) -> Option<[&'a Footprint; 2]> {
        let own = self.main_footprint()?;
        let mut others = other.footprints.iter().flatten();
        Some([own, others.find(|its| its.base == own.base)?])
    }
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct PartNumbering {
    pub version: u32,
    pub number: u32,
    pub total: u32,
}

/// Stands for a text that must be unique in an archive.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Hash(#[serde(with = "postcard::fixint::le")] pub u64);

impl Hash {
    pub fn of(text: impl AsRef<[u8]>) -> Hash {
        Hash(xxh3_64(text.as_ref()))
    }
}

/// Stands for a short text, which is only compared among related mails.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Name(#[serde(with = "postcard::fixint::le")] u32);

impl Name {
    fn of(text: &str) -> Name {
        Name(Hash::of(text).0 as u32)
    }
}

/// Some changed files. Each sets two bits, so a few files are told from a few others.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Files(u64);

impl Files {
    fn of(record: &Record) -> Files {
        let mut bits = 0;
        for file in &record.files {
            let hash = file_hash(file);
            bits |= 1 << (hash % 32) | 1 << (32 + (hash >> 32) % 32);
        }
        Files(bits)
    }

    pub fn with(self, other: Files) -> Files {
        Files(self.0 | other.0)
    }

    /// A mail that shows no files may be about any.
    pub fn may_meet(self, other: Files) -> bool {
        let both = self.0 & other.0;
        self.0 == 0 || other.0 == 0 || (both as u32 != 0 && both >> 32 != 0)
    }
}

impl Sketch {
    pub fn of(record: &Record) -> Sketch {
        Sketch::with_patch_id(record, record.patch_id().as_deref())
    }

    pub fn with_patch_id(record: &Record, patch_id: Option<&str>) -> Sketch {
        let role = Role::of(record);
        let series = match role {
            Role::Cover | Role::Patch | Role::Repeat => record.series,
            Role::Mail | Role::Suggestion => record.series_in_subject(),
            Role::Commit => None,
        };
        let Series {
            version,
            number,
            total,
            ..
        } = series.unwrap_or(Series::new(1, 1, 1));
        let mut sketch = Sketch {
            role,
            sent: sent_at(record),
            message_id: record.message_id.as_ref().map(Hash::of),
            ancestors: ancestor_ids(record).into_iter().map(Hash::of).collect(),
            sender: Identity::sender_of(record),
            author: Identity::author_of(record),
            place: PartNumbering {
                version,
                number,
                total,
            },
            has_reply_subject: record.has_reply_subject(),
            is_backport: false,
            release: None,
            title: None,
            title_words: None,
            contents: None,
            files: Files::of(record),
            patch_id: match role {
                Role::Mail | Role::Cover => None,
                _ => patch_id.map(Hash::of),
            },
            change_id: None,
            links: Vec::new(),
            is_unsent: false,
            folder: None,
            traces: Vec::new(),
            applied_parts: None,
            withdrawal: None,
        };
        match role {
            Role::Mail if series.is_none() => {
                sketch.place.version = last_word_as_version(record);
                if !sketch.has_reply_subject {
                    sketch.title_words = record.bare_title().map(WordSignature::of_title);
                }
            }
            Role::Mail | Role::Commit => {}
            Role::Cover | Role::Patch | Role::Suggestion | Role::Repeat => {
                sketch.describe_proposal(record);
            }
        }
        let main_base = match (&sketch.contents, role) {
            (_, Role::Mail | Role::Cover) => None,
            (Some(contents), _) => contents.main_footprint().map(|main| main.base),
            (None, _) => Footprint::of_main_file(record).map(|main| main.base),
        };
        sketch.traces = Trace::all_in(record, role, sketch.patch_id.map(|id| id.0), main_base);
        if matches!(role, Role::Mail | Role::Suggestion) && has_parent(record) {
            sketch.applied_parts = AppliedParts::of(record);
            sketch.withdrawal = Withdrawal::in_text(&record.message);
        }
        if let Some(review) = Review::of(record) {
            sketch.join_review(&review, record);
        } else if role == Role::Mail
            && !has_parent(record)
            && let Some(number) = number_in_comment(record)
        {
            sketch.set_review(Hash::of(name_on_list(number, record)));
        }
        sketch
    }

    fn join_review(&mut self, review: &Review, record: &Record) {
        let on_list = name_on_list(&review.number, record);
        self.ancestors.push(Hash::of(on_list));
        self.set_review(Hash::of(review.to_string()));
        if self.role == Role::Commit {
            return;
        }
        self.links.clear();
        self.folder = None;
        self.is_backport = false;
        if record.kind == Kind::Mail {
            self.role = Role::Mail;
        } else if record.is_from_review_tool() {
            self.describe_upload(record);
        } else {
            // pipermail takes the `Re:` off a reply's subject.
            self.role = Role::Suggestion;
        }
    }

    fn describe_upload(&mut self, record: &Record) {
        // Gerrit's own mail has the number of the patch set. A hook's has the commit's hash instead.
        if record.dialect != "gerrit" || record.revision.is_some() {
            self.place.version = UNNUMBERED;
        }
        if record.sent.is_none()
            && let Some(source) = record.sources.first()
        {
            let page = format!("{} {:?}", source.path.display(), source.member);
            self.folder = Some(Hash::of(page));
        }
    }

    pub fn set_review(&mut self, name: Hash) {
        self.ancestors.push(name);
        self.change_id = Some(name);
    }

    /// The review that it is a mail of.
    pub fn review(&self) -> Option<Hash> {
        self.change_id
            .filter(|id| self.ancestors.last() == Some(id))
    }

    fn describe_proposal(&mut self, record: &Record) {
        // Only a reply that names a new version can turn out to be one.
        if self.role == Role::Suggestion && self.place.version == 1 {
            return;
        }
        self.title = title_key(record).map(|key| Hash(key.hash));
        self.is_backport = hunkmail_facts::is_backport(record);
        if !self.is_backport {
            self.title_words = record.bare_title().map(WordSignature::of_title);
            if self.role != Role::Cover {
                self.contents = Some(Box::new(PatchContents::of(record)));
            }
        }
        self.release = hunkmail_facts::release_in_tag(record).map(Name::of);
        if self.role == Role::Cover || self.place.total == 1 {
            self.change_id = links::change_id(record).map(Hash::of);
            if self.place.version > 1 {
                for text in [&record.message, &record.notes] {
                    let linked = links::earlier_version_ids(text);
                    self.links.extend(linked.iter().map(Hash::of));
                }
            }
        }
        self.is_unsent = record.message_id.is_none() || record.revision.is_some();
        if record.message_id.is_none()
            && let Some(source) = record.sources.first()
        {
            let folder = source.path.parent().unwrap_or(&source.path);
            self.folder = Some(Hash::of(folder.as_os_str().as_encoded_bytes()));
        }
    }

    pub fn encode(&self) -> Vec<u8> {
        postcard::to_stdvec(self).expect("numbers and lists of them can be encoded")
    }

    pub fn decode(bytes: &[u8]) -> postcard::Result<Sketch> {
        postcard::from_bytes(bytes)
    }

    /// The keys under which the record is found.
    pub fn keys(&self) -> Vec<RelationKey> {
        let mut keys = self.file_keys();
        keys.extend(self.batch_key(0));
        for (relation, hashes) in [
            (Relation::MessageId, self.message_id.as_slice()),
            (Relation::RefersTo, &self.ancestors),
            (Relation::Title, self.title.as_slice()),
            (Relation::ChangeId, self.change_id.as_slice()),
            (Relation::RefersTo, &self.links),
        ] {
            keys.extend(hashes.iter().map(|hash| relation.hashed(hash.0)));
        }
        for trace in &self.traces {
            keys.push(match self.role {
                Role::Commit => trace.in_commits(),
                _ => trace.in_patches(),
            });
        }
        keys
    }

    /// Whether likeness alone may lead to its other versions. A backport has none, and in reviews
    /// people call commit after commit "Address comments".
    pub fn may_have_versions_apart(&self) -> bool {
        !self.is_backport && self.review().is_none()
    }

    /// The keys that it shares with the patches that may be its versions.
    pub fn version_keys(&self) -> Vec<RelationKey> {
        let mut keys = self.file_keys();
        if self.may_have_versions_apart() {
            keys.extend(self.title.map(|title| Relation::Title.hashed(title.0)));
        }
        keys
    }

    fn file_keys(&self) -> Vec<RelationKey> {
        let mut keys = Vec::new();
        if let Some(contents) = &self.contents
            && self.may_have_versions_apart()
        {
            let names = contents.main_files.iter().flatten().map(|name| name.0);
            let footprints = contents.footprints.iter().flatten();
            let author = self.author.main_key();
            for file in names.chain(footprints.map(|footprint| footprint.base)) {
                let hash = xxh3_64_with_seed(&file.to_le_bytes(), author);
                keys.push(Relation::AuthorAndFile.hashed(hash));
            }
        }
        // Two files may have the same folder and name.
        keys.sort_unstable();
        keys.dedup();
        keys
    }

    /// What a part has in common with those that were sent or saved with it.
    pub fn batch(&self) -> Option<Hash> {
        let PartNumbering { version, total, .. } = self.place;
        let is_one_of_several = self.role == Role::Cover || (self.role == Role::Patch && total > 1);
        // An unnumbered cover letter has no title, and no key by which its batch would find it.
        if !is_one_of_several || self.title.is_none() || self.review().is_some() {
            return None;
        }
        let origin = self
            .folder
            .map_or(self.sender.main_key(), |folder| folder.0);
        Some(Hash::of(format!("{origin} {version} {total}")))
    }

    /// The key of the parts of its batch that were sent so many periods of [`BATCH_SECONDS`] later.
    pub fn batch_key(&self, periods: i64) -> Option<RelationKey> {
        let period = match self.folder {
            // git format-patch's output has the authors' dates, which may be years apart.
            Some(_) => 0,
            None => self.sent.div_euclid(BATCH_SECONDS) + periods,
        };
        let hash = Hash::of(format!("{} {period}", self.batch()?.0));
        Some(Relation::Batch.hashed(hash.0))
    }

    pub fn has_title_of(&self, other: &Sketch) -> bool {
        self.title.is_some() && self.title == other.title
    }

    /// The file that one changes most is among the two that the other changes most.
    pub fn shares_main_file_with(&self, other: &Sketch) -> bool {
        let (Some(own), Some(its)) = (&self.contents, &other.contents) else {
            return false;
        };
        let ([own, own_second], [its, its_second]) = (own.main_files, its.main_files);
        own.is_some() && its.is_some() && (own == its || own == its_second || own_second == its)
    }

    pub fn has_sender_of(&self, other: &Sketch) -> bool {
        self.sender == other.sender || self.sender.is(&other.sender)
    }

    /// One person wrote both, or sent both.
    pub fn is_by_same_person(&self, other: &Sketch) -> bool {
        self.has_sender_of(other) || self.author.is(&other.author)
    }

    pub fn is_sent_with(&self, other: &Sketch) -> bool {
        self.sent.abs_diff(other.sent) <= BATCH_SECONDS.unsigned_abs()
    }

    /// Both are records of one mail, or of copies that a list has changed.
    pub fn is_same_mail(&self, other: &Sketch) -> bool {
        self.message_id.is_some() && self.message_id == other.message_id && self.sent == other.sent
    }
}

/// A cover letter without a tag has its version at the end: `turn more slowly v3`.
fn last_word_as_version(record: &Record) -> u32 {
    let title = record.title.as_deref().unwrap_or_default();
    let word = title
        .rsplit(' ')
        .next()
        .unwrap_or_default()
        .trim_matches(['(', ')']);
    let number = word
        .strip_prefix(['v', 'V'])
        .and_then(|digits| digits.parse().ok());
    number.unwrap_or(1)
}
