//! An archive's folder, with what is needed to choose its engine.

use std::ops::Deref;
use std::path::{Path, PathBuf};

use hunkmail_cluster::Address;
use hunkmail_engine::Deadline;
use hunkmail_index::{ArchiveFolder, Derivation, Error as IndexError};
use hunkmail_review::HistoryRelations;
use serde::Deserialize;

use crate::error::Result;

/// It dereferences to its folder.
#[derive(Clone)]
pub struct Archive {
    folder: ArchiveFolder,
    /// It goes before the settings.
    cluster: Option<Address>,
    /// How its mail is read. Only a test has another than this release's.
    pub derivation: Derivation,
    /// When git is stopped in its repositories.
    pub deadline: Deadline,
}

/// The settings that a reader needs too. A mistake in the others does not stop a search.
#[derive(Default, Deserialize)]
#[serde(default)]
struct ClusterSettings {
    cluster: Option<ClusterNodes>,
    writer: Option<String>,
}

#[derive(Deserialize)]
#[serde(
    untagged,
    expecting = "expected an address in quotes, or a list of them"
)]
enum ClusterNodes {
    Text(String),
    List(Vec<String>),
}

impl Deref for Archive {
    type Target = ArchiveFolder;

    fn deref(&self) -> &ArchiveFolder {
        &self.folder
    }
}

impl Archive {
    /// The archive in this folder, which need not exist yet.
    pub fn at(root: &Path) -> Archive {
        Archive {
            folder: ArchiveFolder::at(root),
            cluster: None,
            derivation: Derivation::current(&HistoryRelations),
            deadline: Deadline::NEVER,
        }
    }

    /// The nearest archive at or above the folder.
    pub fn above(folder: &Path) -> Option<Archive> {
        Some(Archive::at(ArchiveFolder::above(folder)?.root()))
    }

    /// The same archive in this cluster, whatever its settings say.
    pub fn in_cluster(self, address: Address) -> Archive {
        let cluster = Some(address);
        Archive { cluster, ..self }
    }

    /// Where its records are searched, unless that is its own index.
    pub fn cluster(&self) -> Result<Option<Address>> {
        if self.cluster.is_some() {
            return Ok(self.cluster.clone());
        }
        let text = match self.settings::<ClusterSettings>()?.cluster {
            None => return Ok(None),
            Some(ClusterNodes::Text(text)) => text,
            Some(ClusterNodes::List(nodes)) => nodes.join(","),
        };
        let address = text
            .parse::<Address>()
            .map_err(|error| IndexError::Settings {
                path: self.settings_file(),
                cause: error.to_string(),
            })?;
        Ok(Some(address))
    }

    /// The name that its settings give it among a cluster's writers.
    pub(crate) fn chosen_writer_name(&self) -> Result<Option<String>> {
        Ok(self.settings::<ClusterSettings>()?.writer)
    }

    /// The places in which a `.mailmap` counts.
    pub(crate) fn mailmap_files(&self) -> [PathBuf; 2] {
        [self.root().into(), self.data()].map(|folder| folder.join(".mailmap"))
    }
}
