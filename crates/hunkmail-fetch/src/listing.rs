//! What a web archive is made of: files of mail or git repositories, each with a safe local name.

use hunkmail_platform::can_name_file;
use url::Url;

use crate::month::{Month, MonthRange};

const MAX_NAME_BYTES: usize = 120;
/// For a file whose URL has no usable name.
const ANY_NAME: &str = "mail.mbox";

/// What there is to keep up to date.
pub enum Listing {
    Files(Vec<MailFile>),
    Inbox(RemoteInbox),
}

/// One file of mail.
#[derive(Clone)]
pub struct MailFile {
    /// Made in this crate, or passed by [`is_safe_name`].
    pub name: String,
    pub url: Url,
    pub endpoint: Endpoint,
    /// The months that it covers, where they are known.
    pub period: Option<MonthRange>,
    /// How many mails the server says it has.
    pub announced: Option<u64>,
    /// It is asked for in every run, however old it is.
    pub is_watched: bool,
    /// The same URL without `.gz` may have more mail, and is tried first.
    pub prefers_unpacked: bool,
}

/// How a server comes by a file.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Endpoint {
    /// It lies on the server's disk, and has mail.
    File,
    /// It is written for each request, and may have no mail.
    Export,
    /// An export that answers a POST, with "not found" if it has no mail.
    MonthSearch,
    /// The same for the user's own query, which a mail may cease to match: `rt:1.week.ago..`.
    Search,
}

/// The git repositories of a public-inbox.
pub struct RemoteInbox {
    pub url: Url,
    /// The folder inside the mirror that holds them all.
    pub name: &'static str,
    pub repositories: Vec<RemoteRepository>,
}

pub struct RemoteRepository {
    /// Its path inside the mirror.
    pub name: String,
    pub url: Url,
    /// It changes whenever the repository does. Without one, git is asked.
    pub fingerprint: Option<String>,
}

impl MailFile {
    pub fn new(name: &str, url: Url, endpoint: Endpoint) -> MailFile {
        MailFile {
            name: name.into(),
            url,
            endpoint,
            period: None,
            announced: None,
            is_watched: false,
            prefers_unpacked: false,
        }
    }

    pub fn monthly(month: Month, ending: &str, url: Url, endpoint: Endpoint) -> MailFile {
        MailFile {
            period: Some(month.into()),
            ..MailFile::new(&format!("{month}.{ending}"), url, endpoint)
        }
    }

    /// The URL taken as a link to one file of mail.
    pub fn direct(url: &Url) -> MailFile {
        let name = file_name(url).unwrap_or(ANY_NAME);
        MailFile::new(name, url.clone(), Endpoint::File)
    }

    /// The name that the same mail has when it is packed, or unpacked.
    pub fn other_name(&self) -> String {
        match self.name.strip_suffix(".gz") {
            Some(unpacked) => unpacked.into(),
            None => format!("{}.gz", self.name),
        }
    }

    /// The file to try before this one.
    pub fn preferred(&self) -> Option<MailFile> {
        if !self.prefers_unpacked {
            return None;
        }
        let name = self.name.strip_suffix(".gz")?;
        Some(MailFile {
            name: name.into(),
            url: self.url.join(name).ok()?,
            ..self.clone()
        })
    }
}

/// The last part of the URL's path, if that may name a local file.
pub fn file_name(url: &Url) -> Option<&str> {
    let name = url.path().rsplit('/').next()?;
    is_safe_name(name).then_some(name)
}

/// Whether a name from a server can neither leave the mirror nor pass for one of its own files.
pub fn is_safe_name(name: &str) -> bool {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "-_.@".contains(c);
    name.len() <= MAX_NAME_BYTES
        && name.starts_with(|c: char| c.is_ascii_alphanumeric())
        && !name.ends_with(".part")
        && name.chars().all(is_plain)
        && can_name_file(name)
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
