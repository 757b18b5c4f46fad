//! A path as it is stored, for `#[serde(with)]`.
//!
//! serde's own form of a path fails on names that are not UTF-8, and its form of an `OsString` can
//! be read only on the system that wrote it. Every system stores the form of Unix, so an archive can
//! move between them, and they can share a cluster.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::system::path_from_bytes;

/// A path that is stored by itself, and not as a field.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct StoredPath(#[serde(with = "self")] pub PathBuf);

#[derive(Serialize, Deserialize)]
#[serde(rename = "OsString")]
enum PathForm<'a> {
    Unix(Cow<'a, [u8]>),
}

/// On Windows the bytes are UTF-8.
pub fn serialize<S: Serializer>(path: &Path, serializer: S) -> Result<S::Ok, S::Error> {
    PathForm::Unix(path.as_os_str().as_encoded_bytes().into()).serialize(serializer)
}

/// Windows has no name for bytes that are not UTF-8, so there they become U+FFFD.
pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<PathBuf, D::Error> {
    let PathForm::Unix(bytes) = PathForm::deserialize(deserializer)?;
    Ok(path_from_bytes(bytes.into_owned()))
}

#[cfg(test)]
mod tests {
    use super::StoredPath;

    #[test]
    fn a_path_is_stored_as_unix_has_always_stored_it() {
        let stored = b"\x00\x0adata/t\xc3\xa5rn";
        let path = StoredPath("data/tårn".into());
        assert_eq!(postcard::to_stdvec(&path).unwrap(), stored);
        let read: StoredPath = postcard::from_bytes(stored).unwrap();
        assert_eq!(read.0, path.0);

        let latin_1: StoredPath = postcard::from_bytes(b"\x00\x04t\xe5rn").unwrap();
        assert_eq!(latin_1.0.to_string_lossy(), "t\u{fffd}rn");
    }
}
