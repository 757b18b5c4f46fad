//! Copies of folders that a hook mailed as new, empty folders. A recent `svnlook` names no origin:
//!
//! ```text
//! Added:
//!    branches/fog/
//! ```
//!
//! Such a folder gives itself away when a commit changes a file in it that none has added, or by
//! being a tag that never gets a file.

use std::collections::{BTreeSet, HashMap};

use hunkmail_parse::Status;

use super::history::{Base, VersionHistory};
use super::tree::VersionId;
use crate::paths::{folder_of, prefixes};
use crate::timeline::system::System;

/// The changes that add such a folder.
pub fn hidden_copies(history: &VersionHistory) -> BTreeSet<VersionId> {
    // The latest change that added, copied or deleted each folder.
    let mut folders: HashMap<&str, VersionId> = HashMap::new();
    let mut copies = BTreeSet::new();
    let mut empty_tags = BTreeSet::new();
    for (id, version) in history.versions.iter().enumerate() {
        if version.commit.system != System::Subversion {
            continue;
        }
        let file = version.file;
        let above = prefixes(&file.path).filter_map(|own| folders.get(own).copied());
        if let Some(folder) = above.max() {
            let maker = &history[folder];
            let made = maker.file;
            // Otherwise a missing mail may have added the file.
            let is_mail_whole = history
                .timeline
                .gap_between(maker.step, version.step)
                .is_none();
            let was_there = matches!(version.base, Base::Unknown(_)) && file.old_path.is_none();
            if made.status == Status::Added && made.path != file.path {
                empty_tags.remove(&folder);
                if was_there && is_mail_whole {
                    copies.insert(folder);
                }
            }
        }
        if version.base == Base::NoFile && file.status != Status::Modified {
            folders.insert(&file.path, id);
            let is_tag = folder_of(&file.path).rsplit('/').next() == Some("tags");
            if is_tag && file.status == Status::Added {
                empty_tags.insert(id);
            }
        }
    }
    copies.append(&mut empty_tags);
    copies
}
