//! Which part of a repository becomes which branch or tag in git, and under what name.
//!
//! Subversion has only folders, and the custom of `trunk`, `branches/NAME` and `tags/NAME`, at the top
//! or in each project.

use std::collections::HashSet;

use crate::paths::{TRUNK_DEPTH, below};
use crate::timeline::commits::LineId;

/// Each part of a name becomes a file's name.
const LONGEST_NAME: usize = 200;

/// What becomes of Subversion's folders.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum SubversionLayout {
    /// They stay folders of one branch.
    Folders,
    /// Those that are branches and tags by custom become git's.
    Branches,
}

/// The part of a line's tree that is one branch in git.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct BranchRoot {
    pub line: LineId,
    /// Empty for the whole tree, or for all of it that is in no branch.
    pub folder: String,
}

impl BranchRoot {
    /// What git calls one of the branch's paths.
    pub fn inner<'p>(&self, path: &'p str) -> &'p str {
        match below(path, &self.folder) {
            Some(rest) if !self.folder.is_empty() => rest.strip_prefix('/').unwrap_or(rest),
            _ => path,
        }
    }
}

/// The folder that is one branch or tag.
#[derive(Debug, PartialEq)]
pub struct CustomaryRoot<'p> {
    pub path: &'p str,
    /// `heads` or `tags`.
    pub kind: &'static str,
    pub name: String,
}

/// The branch or tag that the folder is, or lies in.
pub fn customary_root(folder: &str) -> Option<CustomaryRoot<'_>> {
    let mut start = 0;
    let mut parts = folder.split('/');
    for _ in 0..TRUNK_DEPTH {
        let part = parts.next()?;
        let project = &folder[..start];
        start += part.len() + 1;
        let (kind, name, end) = match part {
            "trunk" => ("heads", "main", start - 1),
            "branches" | "tags" => {
                let name = parts.next()?;
                let kind = if part == "tags" { "tags" } else { "heads" };
                (kind, name, start + name.len())
            }
            _ => continue,
        };
        return Some(CustomaryRoot {
            path: &folder[..end],
            kind,
            name: format!("{project}{name}"),
        });
    }
    None
}

/// Names that git accepts, and that do not get in each other's way.
#[derive(Default)]
pub struct ReferenceNames {
    taken: HashSet<String>,
    /// The folders that the taken names lie in.
    folders: HashSet<String>,
}

impl ReferenceNames {
    /// A new reference under `refs/KIND/`, as close to the name as git-check-ref-format(1) allows.
    pub fn claim(&mut self, kind: &str, name: &str) -> String {
        let name = &name[..name.floor_char_boundary(LONGEST_NAME)];
        let parts: Vec<String> = name.split('/').map(plain_part).collect();
        let mut reference = format!("refs/{kind}/{}", parts.join("/"));
        let flat = format!("refs/{kind}/{}", parts.join("-"));
        let mut count = self.taken.len();
        while !self.is_free(&reference) {
            count += 1;
            reference = format!("{flat}-{count}");
        }
        let folders = reference
            .match_indices('/')
            .map(|(at, _)| reference[..at].to_string());
        self.folders.extend(folders);
        self.taken.insert(reference.clone());
        reference
    }

    fn is_free(&self, reference: &str) -> bool {
        let mut folders = reference.match_indices('/').map(|(at, _)| &reference[..at]);
        !self.taken.contains(reference)
            && !self.folders.contains(reference)
            && !folders.any(|folder| self.taken.contains(folder))
    }
}

fn plain_part(part: &str) -> String {
    let is_odd = |c: char| !c.is_alphanumeric() && !matches!(c, '-' | '_' | '.' | '+');
    let plain = part.replace(is_odd, "_").replace("..", "__");
    let plain = plain.trim_matches('.').replace(".lock", "_lock");
    if plain.is_empty() || plain.starts_with('-') {
        return format!("_{plain}");
    }
    plain
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_customary_name_decides() {
        for (folder, want) in [
            ("trunk", Some("trunk heads main")),
            ("trunk/tags/a", Some("trunk heads main")),
            ("branches/fog/src", Some("branches/fog heads fog")),
            ("lamp/tags/1.0", Some("lamp/tags/1.0 tags lamp/1.0")),
            (
                "coast/lamp/trunk/src",
                Some("coast/lamp/trunk heads coast/lamp/main"),
            ),
            ("branches", None),
            ("www", None),
            ("a/b/c/trunk", None),
        ] {
            let root = customary_root(folder)
                .map(|root| format!("{} {} {}", root.path, root.kind, root.name));
            assert_eq!(root.as_deref(), want, "{folder}");
        }
    }

    #[test]
    fn every_name_gets_a_reference_of_its_own() {
        let mut references = ReferenceNames::default();
        for (name, want) in [
            ("main", "main"),
            ("main", "main-2"),
            ("main/fog", "main-fog-3"),
            ("light/lens", "light/lens"),
            ("light", "light-5"),
            ("../a b\nreset.lock", "__/a_b_reset_lock"),
            (".v1.0.", "v1.0"),
            ("", "_"),
        ] {
            assert_eq!(
                references.claim("heads", name),
                format!("refs/heads/{want}")
            );
        }
    }
}
