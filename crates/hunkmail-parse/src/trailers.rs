//! Trailers: the `Key: value` lines that sign off a message and point at other changes.

const PLAIN_KEYS: [&str; 9] = [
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
    let Some((key, value)) = line.split_once(':').filter(|(key, _)| key.len() <= 40) else {
        return false;
    };
    let hyphenated = key.contains('-')
        && key.starts_with(|c: char| c.is_ascii_alphabetic())
        && key.bytes().all(|b| b.is_ascii_alphabetic() || b == b'-');
    !value.trim().is_empty()
        && (hyphenated
            || PLAIN_KEYS
                .iter()
                .any(|known| known.eq_ignore_ascii_case(key)))
}

/// The project and number in `git-svn-id: URL/project/trunk@123 UUID`.
pub fn git_svn_id(message: &str) -> Option<(Option<&str>, u64)> {
    let (_, value) = message.rsplit_once("\ngit-svn-id: ")?;
    let (url, number) = value.split_whitespace().next()?.rsplit_once('@')?;
    let root = ["/trunk", "/branches/", "/tags/"]
        .iter()
        .find_map(|layout| url.split_once(layout));
    Some((
        root.and_then(|(root, _)| root.rsplit('/').next()),
        number.parse().ok()?,
    ))
}
