//! The names that a file goes by in its history: before and after a rename, a copy, or a move
//! from Subversion to git.

use hunkmail_parse::{File, Status};

/// How many folders deep `trunk` is looked for: `group/project/trunk/…` is the deepest.
pub(crate) const TRUNK_DEPTH: usize = 3;

/// A folder that was copied into itself would give ever longer origins.
const MAX_ORIGIN_BYTES: usize = 4096;

/// The path without Subversion's `trunk`, as it is named after a move to git.
pub(crate) fn bridged(path: &str) -> String {
    let path = path.trim_start_matches("./").trim_matches('/');
    let mut parts: Vec<&str> = path.split('/').collect();
    if parts.len() > 1
        && let Some(trunk) = parts.iter().position(|part| *part == "trunk")
        && trunk < TRUNK_DEPTH
    {
        parts.remove(trunk);
    }
    parts.join("/")
}

/// The bridged paths that this change touches. A rename touches its old path; a copy does not.
pub(crate) fn touched_names(file: &File) -> Vec<String> {
    let mut names = vec![bridged(&file.path)];
    if file.status == Status::Renamed
        && let Some(old_path) = &file.old_path
    {
        names.push(bridged(old_path));
    }
    names
}

/// What `name` was called before this change, if it renames or copies it or a folder above it.
pub(crate) fn origin(file: &File, name: &str) -> Option<String> {
    let old_path = file.old_path.as_deref()?;
    let below = name.strip_prefix(&bridged(&file.path))?;
    let is_inside = file.directory && below.starts_with('/');
    if !below.is_empty() && !is_inside {
        return None;
    }
    let origin = bridged(&format!("{old_path}{below}"));
    if origin.len() >= MAX_ORIGIN_BYTES {
        return None;
    }
    Some(origin)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn trunk_is_left_out_near_the_root() {
        for (path, want) in [
            ("trunk/src/lamp.c", "src/lamp.c"),
            ("./lamp/trunk/src/", "lamp/src"),
            ("/coast/lamp/trunk/a.c", "coast/lamp/a.c"),
            ("a/b/c/trunk/d.c", "a/b/c/trunk/d.c"),
            ("trunk/trunk/a.c", "trunk/a.c"),
            ("trunks/a.c", "trunks/a.c"),
            ("trunk", "trunk"),
        ] {
            assert_eq!(bridged(path), want, "{path}");
        }
    }

    #[test]
    fn a_moved_folder_takes_its_files_along() {
        let mut folder = File::default();
        folder.path = "trunk/lens".into();
        folder.old_path = Some("trunk/glass".into());
        folder.directory = true;
        for (name, want) in [
            ("lens", Some("glass")),
            ("lens/turn.c", Some("glass/turn.c")),
            ("lenses/turn.c", None),
            ("horn.c", None),
        ] {
            assert_eq!(origin(&folder, name).as_deref(), want, "{name}");
        }
    }
}
