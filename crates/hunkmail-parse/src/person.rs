//! Names and addresses, in the forms that mailers and archives write.

use std::borrow::Cow;
use std::fmt;
use std::sync::LazyLock;

use regex::Regex;
use serde::{Deserialize, Serialize};

/// An author, committer or sender. Any part may be unknown.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Person {
    /// The display name.
    pub name: Option<String>,
    /// The mail address.
    pub email: Option<String>,
    /// The Subversion or CVS account.
    pub login: Option<String>,
}

impl Person {
    /// The name, else the login, else the address.
    pub fn label(&self) -> Option<&str> {
        self.name
            .as_deref()
            .or(self.login.as_deref())
            .or(self.email.as_deref())
    }

    /// Reads `Name <a@b>`, `a@b (Name)`, a bare address or a bare name.
    ///
    /// mailparse's `addrparse` rejects pipermail's `a at b` and drops names in comments.
    pub(crate) fn parse(text: &str) -> Person {
        let text = text.trim();
        let in_comment = text.strip_suffix(')').and_then(|rest| rest.split_once('('));
        let (name, email) = if let Some((email, name)) =
            in_comment.and_then(|(a, name)| Some((address(a)?, name)))
        {
            (name, Some(email))
        } else if let Some((name, rest)) = text.rsplit_once('<') {
            let inside = rest.split('>').next().unwrap_or(rest).trim();
            (
                name,
                address(inside).or_else(|| (!inside.is_empty()).then(|| inside.into())),
            )
        } else {
            address(text).map_or((text, None), |email| ("", Some(email)))
        };
        let name = unquote(name.trim());
        let repeats_address = email.is_some() && address(&name) == email;
        Person {
            name: (!name.is_empty() && !repeats_address).then_some(name),
            email,
            login: None,
        }
    }

    /// Splits `Name via list`, which a list writes when it sends under its own address.
    pub(crate) fn via(&self) -> Option<(&str, &str)> {
        let (name, list) = self.name.as_deref()?.rsplit_once(" via ")?;
        Some((name.trim_matches('\''), list))
    }

    pub(crate) fn local_part(&self) -> Option<&str> {
        self.email.as_deref()?.split('@').next()
    }

    /// The owner of a Subversion or CVS account, with what the mail's sender adds if it is them.
    pub(crate) fn from_login(login: &str, sender: &Person) -> Person {
        let login = address(login).unwrap_or_else(|| login.into());
        let same_account = sender
            .local_part()
            .is_some_and(|local| local.eq_ignore_ascii_case(&login));
        let email = if login.contains('@') {
            Some(login.clone())
        } else {
            sender.email.clone().filter(|_| same_account)
        };
        let own_name = |name: &&str| {
            let lower = name.to_lowercase();
            let mut words = lower.split(' ');
            let is_account = name.contains(" at ")
                || words.clone().any(|word| ROBOT_WORDS.contains(&word))
                || **name == login;
            let resembles = words.any(|word| word.len() > 2 && login.to_lowercase().contains(word));
            !is_account && (resembles || (email.is_some() && email == sender.email))
        };
        let name = sender
            .via()
            .map(|(name, _)| name)
            .or(sender.name.as_deref().filter(own_name));
        Person {
            name: name.map(String::from),
            email,
            login: Some(login),
        }
    }
}

const ROBOT_WORDS: [&str; 8] = [
    "cvs",
    "svn",
    "subversion",
    "commits",
    "commit",
    "bot",
    "daemon",
    "repository",
];

impl fmt::Display for Person {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let label = self.label().unwrap_or_default();
        match self.email.as_deref().or(self.login.as_deref()) {
            Some(handle) if handle != label => write!(f, "{label} <{handle}>"),
            _ => f.write_str(label),
        }
    }
}

fn address(text: &str) -> Option<String> {
    let mut words = text.split_whitespace();
    match (words.next()?, words.next(), words.next(), words.next()) {
        (one, None, ..) if one.contains('@') && !one.contains('<') => Some(one.into()),
        (user, Some("at"), Some(host), None) if host.contains('.') && !user.contains('<') => {
            Some(format!("{user}@{host}"))
        }
        _ => None,
    }
}

fn unquote(name: &str) -> String {
    match name
        .strip_prefix('"')
        .and_then(|rest| rest.strip_suffix('"'))
    {
        Some(inside) => inside
            .replace("\\\"", "\"")
            .replace("\\\\", "\\")
            .trim()
            .into(),
        None => name.into(),
    }
}

/// Undoes pipermail's `<user at host>` in prose. Without the brackets, "at" may be just a word.
pub(crate) fn restore_addresses(text: &str) -> Cow<'_, str> {
    static MASKED: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?-u)<([\w.+=%-]+) at ([\w-]+\.[\w.-]+)>").expect("a valid pattern")
    });
    if text.contains(" at ") {
        MASKED.replace_all(text, "<$1@$2>")
    } else {
        text.into()
    }
}

#[cfg(test)]
mod tests {
    use super::Person;

    #[test]
    fn every_form_gives_name_and_address() {
        for text in [
            "Ada Lind <ada@example.org>",
            "\"Ada Lind\" <ada at example.org>",
            "ada@example.org (Ada Lind)",
            "ada at example.org (Ada Lind)",
        ] {
            assert_eq!(
                Person::parse(text).to_string(),
                "Ada Lind <ada@example.org>",
                "{text}"
            );
        }
        assert_eq!(
            Person::parse("ada at example.org (ada at example.org)").name,
            None
        );
        assert_eq!(Person::parse("Ada at Home").email, None);
    }

    #[test]
    fn a_robot_lends_an_account_neither_name_nor_address() {
        let author = |from| Person::from_login("alind", &Person::parse(from)).to_string();
        assert_eq!(author("Lamp Server <svn@example.org>"), "alind");
        assert_eq!(
            author("alind at example.org (alind at Forge)"),
            "alind <alind@example.org>"
        );
        assert_eq!(
            author("Ada Lind via lamp-commits <lamp-commits@example.org>"),
            "Ada Lind <alind>"
        );
        assert_eq!(
            author("Ada Lind <alind@example.org>"),
            "Ada Lind <alind@example.org>"
        );
    }
}
