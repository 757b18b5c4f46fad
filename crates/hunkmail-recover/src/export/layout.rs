//! Subversion's custom of `trunk`, `branches/NAME` and `tags/NAME`, at the top or in each project.

use crate::paths::TRUNK_DEPTH;
use crate::system::System;

/// What becomes of Subversion's folders.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Layout {
    /// They stay folders of one branch.
    Folders,
    /// Those that are branches and tags by custom become git's.
    Branches,
}

impl Layout {
    pub(super) fn maps_folders(self, system: System) -> bool {
        self == Layout::Branches && system == System::Subversion
    }
}

/// The folder that is one branch or tag.
#[derive(Debug, PartialEq)]
pub struct Root<'p> {
    pub path: &'p str,
    /// `heads` or `tags`.
    pub kind: &'static str,
    pub name: String,
}

/// The branch or tag that the folder is, or lies in.
pub fn root_of(folder: &str) -> Option<Root<'_>> {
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
        return Some(Root {
            path: &folder[..end],
            kind,
            name: format!("{project}{name}"),
        });
    }
    None
}

#[cfg(test)]
mod tests {
    use super::root_of;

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
            let root =
                root_of(folder).map(|root| format!("{} {} {}", root.path, root.kind, root.name));
            assert_eq!(root.as_deref(), want, "{folder}");
        }
    }
}
