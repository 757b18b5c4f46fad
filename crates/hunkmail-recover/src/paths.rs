//! Paths from mail: their parts, and the name that they keep in a move from Subversion to git.

use hunkmail_parse::{File, Status};

/// How many folders deep `trunk` is looked for: `group/project/trunk/…` is the deepest.
pub const TRUNK_DEPTH: usize = 3;

/// A folder that is copied into itself gives ever longer paths.
pub const MAX_PATH_BYTES: usize = 4096;

/// The path without `./` and slashes around it.
pub fn trimmed(path: &str) -> &str {
    path.trim_start_matches("./").trim_matches('/')
}

/// The path without Subversion's `trunk`, as it is named after a move to git.
pub fn without_trunk(path: &str) -> String {
    let mut parts: Vec<&str> = trimmed(path).split('/').collect();
    if parts.len() > 1
        && let Some(trunk) = parts.iter().position(|part| *part == "trunk")
        && trunk < TRUNK_DEPTH
    {
        parts.remove(trunk);
    }
    parts.join("/")
}

/// What `path` adds to `folder`: nothing, or a slash and more. `None` if it lies elsewhere.
pub fn below<'a>(path: &'a str, folder: &str) -> Option<&'a str> {
    let rest = path.strip_prefix(folder)?;
    (rest.is_empty() || rest.starts_with('/')).then_some(rest)
}

/// Whether `path` is `folder`, or lies in it.
pub fn is_within(path: &str, folder: &str) -> bool {
    below(path, folder).is_some()
}

/// The folders above the path from the top down, and then the path itself.
pub fn prefixes(path: &str) -> impl Iterator<Item = &str> {
    let folders = path.match_indices('/').map(|(at, _)| &path[..at]);
    let near_folders = folders.take_while(|folder| folder.len() < MAX_PATH_BYTES);
    near_folders.chain([path])
}

/// The path of a name in a folder. The top folder's path is empty.
pub fn joined(folder: &str, name: &str) -> String {
    match folder {
        "" => name.into(),
        _ => format!("{folder}/{name}"),
    }
}

/// The folder that the path is in.
pub fn folder_of(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

/// The paths that a change touches. A rename touches its old path, and a copy does not.
pub fn touched_paths(file: &File) -> impl Iterator<Item = &str> {
    let vacated = file.old_path.as_deref();
    let vacated = vacated.filter(|_| file.status == Status::Renamed);
    [file.path.as_str()].into_iter().chain(vacated)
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
            assert_eq!(without_trunk(path), want, "{path}");
        }
    }

    #[test]
    fn a_folder_holds_only_whole_names() {
        for (path, want) in [
            ("lens", Some("")),
            ("lens/turn.c", Some("/turn.c")),
            ("lenses/turn.c", None),
            ("horn.c", None),
        ] {
            assert_eq!(below(path, "lens"), want, "{path}");
        }
    }
}
