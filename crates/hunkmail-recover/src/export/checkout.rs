//! What git refuses, in `git fsck --strict` or in a checkout. One such file would spoil the whole
//! repository, so it is left out.

use crate::paths::MAX_PATH_BYTES;
use crate::replay::change::SYMLINK;

/// File systems take no longer name.
const MAX_NAME_BYTES: usize = 255;
/// git's limits for `.gitattributes`.
const MAX_ATTRIBUTE_LINE_BYTES: usize = 2048;
const MAX_ATTRIBUTES_BYTES: usize = 100 << 20;

/// A name that means something to git.
#[derive(Clone, Copy, PartialEq)]
enum ReservedName {
    Repository,
    Modules,
    Attributes,
    /// `.gitignore` and `.mailmap`, which must not be links.
    List,
}

/// Whether a checkout of the path stays inside the tree and out of `.git`, on any file system.
pub fn is_safe(path: &str) -> bool {
    let mut parts = path.rsplit(['/', '\\']);
    let is_plain = |part: &str| !matches!(visible(part).as_str(), "" | "." | "..");
    let is_safe_file = parts
        .next()
        .is_some_and(|name| is_plain(name) && reserved(name) != Some(ReservedName::Repository));
    let is_safe_folder =
        |name| is_plain(name) && matches!(reserved(name), None | Some(ReservedName::List));
    path.len() < MAX_PATH_BYTES
        && !path.contains('\0')
        && path.split('/').all(|name| name.len() <= MAX_NAME_BYTES)
        && is_safe_file
        && parts.all(is_safe_folder)
}

/// Whether git takes these bytes for a file of this name and mode.
pub fn may_hold(path: &str, mode: u32, bytes: &[u8]) -> bool {
    let name = reserved(path.rsplit(['/', '\\']).next().unwrap_or_default());
    if mode == SYMLINK {
        let is_target = (1..MAX_PATH_BYTES).contains(&bytes.len()) && !bytes.contains(&0);
        return is_target && name.is_none();
    }
    let mut lines = bytes.split(|byte| *byte == b'\n');
    match name {
        Some(ReservedName::Modules) => {
            lines.all(|line| str::from_utf8(line).is_ok_and(is_plain_setting))
        }
        Some(ReservedName::Attributes) => {
            bytes.len() <= MAX_ATTRIBUTES_BYTES
                && lines.all(|line| line.len() < MAX_ATTRIBUTE_LINE_BYTES)
        }
        _ => true,
    }
}

/// The name without the characters that macOS ignores, in lower case.
fn visible(name: &str) -> String {
    if name.is_ascii() {
        return name.to_ascii_lowercase();
    }
    let is_ignored = |c: char| matches!(c, '\u{200c}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{206a}'..='\u{206f}' | '\u{feff}');
    name.replace(is_ignored, "").to_ascii_lowercase()
}

fn reserved(name: &str) -> Option<ReservedName> {
    // Windows ignores dots and spaces at the end, and `:stream`. It also has short names: `gitmod~1`.
    let name = visible(name);
    let name = name.split(':').next()?.trim_end_matches(['.', ' ']);
    let stem = match name.split_once('~') {
        Some((stem, number)) if name.len() <= 8 && number.parse::<u32>().is_ok() => stem,
        _ if name.starts_with('.') => name,
        _ => return None,
    };
    match stem {
        ".git" | "git" => Some(ReservedName::Repository),
        ".gitmodules" | "gitmod" => Some(ReservedName::Modules),
        ".gitattributes" | "gitatt" => Some(ReservedName::Attributes),
        ".gitignore" | "gitign" | "gi250a" | ".mailmap" | "mailma" | "maba30" => {
            Some(ReservedName::List)
        }
        // The short names that Windows falls back on, which may be cut anywhere.
        _ if "gi7eba".starts_with(stem) && name.len() == 8 => Some(ReservedName::Modules),
        _ if "gi7d29".starts_with(stem) && name.len() == 8 => Some(ReservedName::Attributes),
        _ => None,
    }
}

/// A line of `.gitmodules` as `git submodule add` writes it. git refuses a name that climbs out of
/// its folder, a value that is an option or a command, and an address without a host.
fn is_plain_setting(line: &str) -> bool {
    let line = line.trim_ascii();
    if line.is_empty() || line.starts_with(['#', ';']) {
        return true;
    }
    let is_plain = |c: char| c.is_alphanumeric() || " -_.+~@:/".contains(c);
    if let Some(rest) = line.strip_prefix("[submodule \"") {
        let name = rest.strip_suffix("\"]").unwrap_or_default();
        return name.chars().all(is_plain) && is_safe(name);
    }
    let Some((key, value)) = line.split_once('=') else {
        return false;
    };
    let value = value.trim_ascii();
    let is_address = match value.split_once("://") {
        Some((scheme, rest)) => is_plain_address(scheme, rest),
        None => !value.contains("::") && !is_climbing_to_host(value),
    };
    key.trim_ascii().chars().all(char::is_alphanumeric)
        && value.chars().all(is_plain)
        && !value.starts_with('-')
        && is_address
}

/// `../../:lamp` would take the place of the host in the parent's address.
fn is_climbing_to_host(value: &str) -> bool {
    let mut rest = value;
    while let Some(below) = rest.strip_prefix("../").or(rest.strip_prefix("./")) {
        rest = below;
    }
    rest != value && rest.starts_with([':', '/'])
}

fn is_plain_address(scheme: &str, rest: &str) -> bool {
    let (authority, path) = rest.split_once('/').unwrap_or((rest, ""));
    let server = authority
        .split_once('@')
        .map_or(authority, |(_, server)| server);
    let (host, port) = server.split_once(':').unwrap_or((server, "1"));
    let is_host = !host.is_empty()
        && host
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || "-._".contains(c));
    let is_port = !port.starts_with('+') && port.parse::<u16>().is_ok_and(|port| port > 0);
    scheme.chars().all(|c| c.is_ascii_alphabetic() || c == '+')
        && (scheme == "file" || (is_host && is_port))
        && path.split('/').all(|part| part != "..")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::replay::change::REGULAR;

    #[test]
    fn a_path_that_could_leave_the_tree_is_not_safe() {
        for path in [
            "a/.gitignore",
            "a b/\"c\"\n",
            "..a",
            "a\\b",
            "git",
            "a/.gitmodules",
            "g~1",
        ] {
            assert!(is_safe(path), "{path}");
        }
        for path in [
            "",
            "/etc/a",
            "a//b",
            "a/../b",
            "a\\..\\b",
            "./a",
            "a\0",
            ".git/config",
            "a/.GIT",
            ".git. /a",
            "GIT~1/a",
            ".git::$INDEX_ALLOCATION/a",
            ".g\u{200c}it/a",
            ".gitmodules/a",
            "GI7EB~12/a",
            ".gitattributes/a",
            &"a".repeat(256),
        ] {
            assert!(!is_safe(path), "{path}");
        }
    }

    #[test]
    fn a_link_needs_a_target_and_an_ordinary_name() {
        for (path, target, want) in [
            ("start", "run", true),
            ("start", "", false),
            ("start", "r\0n", false),
            ("a/.gitmodules", "run", false),
            (".mailmap", "run", false),
        ] {
            assert_eq!(
                may_hold(path, SYMLINK, target.as_bytes()),
                want,
                "{path} {target}"
            );
        }
    }

    #[test]
    fn submodules_must_be_declared_plainly() {
        for (line, want) in [
            ("[submodule \"lib/lens\"]", true),
            ("\turl = https://example.org:8443/lens.git\r", true),
            ("\turl = git@example.org:lens.git", true),
            ("\turl = ../lens", true),
            ("[submodule \"../lens\"]", false),
            ("[submodule \"a\"] url = -x", false),
            ("url = --upload-pack", false),
            ("url = \"-x\"", false),
            ("url = https:///lens", false),
            ("url = https://example.org/%0a", false),
            ("url = ../../:lens", false),
            ("update = !ls", false),
        ] {
            assert_eq!(
                may_hold(".gitmodules", REGULAR, line.as_bytes()),
                want,
                "{line}"
            );
        }
    }
}
