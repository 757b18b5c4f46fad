//! Trailers: the `Key: value` lines that sign off a message and point at other changes.

const MAX_KEY_BYTES: usize = 40;
const KEYS_WITHOUT_HYPHEN: [&str; 9] = [
    "fixes",
    "cc",
    "link",
    "closes",
    "bug",
    "resolves",
    "reviewers",
    "reviewed by",
    "differential revision",
];

/// Whether a line of a message is a trailer, such as `Reviewed-by: Ada`.
///
/// A key must be hyphenated or well known, so that prose such as `Note: …` is no trailer.
pub fn is_trailer(line: &str) -> bool {
    let Some((key, value)) = line.split_once(':') else {
        return false;
    };
    if key.len() > MAX_KEY_BYTES || value.trim().is_empty() {
        return false;
    }
    is_hyphenated(key) || is_well_known(key)
}

fn is_hyphenated(key: &str) -> bool {
    key.contains('-')
        && !key.starts_with('-')
        && key.chars().all(|c| c.is_ascii_alphabetic() || c == '-')
}

fn is_well_known(key: &str) -> bool {
    KEYS_WITHOUT_HYPHEN
        .iter()
        .any(|known| known.eq_ignore_ascii_case(key))
}

/// The Subversion commit that a git commit mirrors.
#[derive(Debug, PartialEq, Eq)]
pub struct GitSvnId<'a> {
    /// The folder above `trunk`, `branches` or `tags`.
    pub project: Option<&'a str>,
    pub revision: u64,
}

/// Reads the last `git-svn-id: https://svn.example.org/lamp/trunk@123 UUID` of a message.
pub fn git_svn_id(message: &str) -> Option<GitSvnId<'_>> {
    const KEY: &str = "\ngit-svn-id: ";
    // Few messages have it, and searching forwards is several times faster.
    if !message.contains(KEY) {
        return None;
    }
    let (_, value) = message.rsplit_once(KEY)?;
    let (url, revision) = value.split_whitespace().next()?.rsplit_once('@')?;
    Some(GitSvnId {
        project: project_in(url),
        revision: revision.parse().ok()?,
    })
}

fn project_in(url: &str) -> Option<&str> {
    for layout in ["/trunk", "/branches/", "/tags/"] {
        if let Some((root, _)) = url.split_once(layout) {
            return root.rsplit('/').next();
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use super::{GitSvnId, git_svn_id, is_trailer};

    #[test]
    fn a_trailer_has_a_hyphenated_or_known_key_and_a_value() {
        for (line, expected) in [
            ("Signed-off-by: Ada <ada@example.org>", true),
            ("Change-Id:I1f3a", true),
            ("FIXES: 1f3a5c7e9b2d", true),
            ("Differential Revision: https://example.org/D1", true),
            ("Note: lamps are hot", false),
            ("Reviewed-by: ", false),
            ("> Acked-by: Bo", false),
            ("-Acked-by: Bo", false),
            ("x86-64: turn", false),
            ("a-key-that-is-far-too-long-to-be-any-trailer: x", false),
            ("Signed-off-by Ada", false),
        ] {
            assert_eq!(is_trailer(line), expected, "{line}");
        }
    }

    #[test]
    fn git_svn_id_gives_the_project_where_the_layout_is_standard() {
        for (url, project) in [
            ("https://example.org/svn/lamp/trunk", Some("lamp")),
            ("svn+ssh://ada@example.org/lamp/branches/1.x", Some("lamp")),
            ("https://example.org/lamp/tags/1.0", Some("lamp")),
            ("https://example.org/lamp/head", None),
        ] {
            let message = format!("Turn\n\ngit-svn-id: {url}@42 0a-1b");
            let revision = 42;
            assert_eq!(git_svn_id(&message), Some(GitSvnId { project, revision }));
        }
        assert_eq!(git_svn_id("Turn\n\ngit-svn-id: lamp/trunk@HEAD"), None);
    }
}
