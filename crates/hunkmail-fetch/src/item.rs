//! What a web archive is made of: files of mail and git repositories, each with a safe local name.

use ureq::http::Method;
use url::Url;

use crate::month::Month;

const MAX_NAME_BYTES: usize = 120;

/// Something to keep up to date.
pub enum Item {
    Volume(Volume),
    Repository(Repository),
}

/// One file of mail.
pub struct Volume {
    /// Made in this crate, or passed by [`is_safe_name`].
    pub name: String,
    pub url: Url,
    pub method: Method,
    /// The last month that it covers, where that is known.
    pub last_month: Option<Month>,
}

/// One git repository of a public-inbox.
pub struct Repository {
    /// Its path inside the mirror.
    pub name: String,
    pub url: Url,
    /// It changes whenever the repository does.
    pub fingerprint: Option<String>,
}

impl Volume {
    pub fn monthly(month: Month, ending: &str, url: Url) -> Volume {
        Volume {
            name: format!("{month}.{ending}"),
            url,
            method: Method::GET,
            last_month: Some(month),
        }
    }

    /// The URL taken as a link to one file of mail.
    pub fn direct(url: &Url) -> Volume {
        let name = match url.path().rsplit('/').next() {
            Some(name) if is_safe_name(name) => name,
            _ => "mail.mbox",
        };
        Volume {
            name: name.into(),
            url: url.clone(),
            method: Method::GET,
            last_month: None,
        }
    }
}

/// Whether a name from a server can neither leave the mirror nor pass for one of its own files.
pub fn is_safe_name(name: &str) -> bool {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "-_.@".contains(c);
    name.len() <= MAX_NAME_BYTES
        && name.starts_with(|c: char| c.is_ascii_alphanumeric())
        && !name.ends_with(".part")
        && name.chars().all(is_plain)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_safe_name_is_plain_and_not_hidden() {
        for (name, expected) in [
            ("2024-June.txt.gz", true),
            ("lamp_dev@example.org.mbox", true),
            ("", false),
            ("..", false),
            (".mirror.json", false),
            ("-rf", false),
            ("a/b.mbox", false),
            ("a%2Fb.mbox", false),
            ("lamp.mbox.part", false),
            (&"a".repeat(MAX_NAME_BYTES), true),
            (&"a".repeat(MAX_NAME_BYTES + 1), false),
        ] {
            assert_eq!(is_safe_name(name), expected, "{name}");
        }
    }
}
