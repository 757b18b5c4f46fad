//! Names and addresses, in the forms that mailers and archives write.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::mask;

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

    /// Whether the login is that of a review tool or one of its bots.
    pub fn is_bot(&self) -> bool {
        self.login.as_deref().is_some_and(is_bot)
    }

    /// The address, else the login.
    pub(crate) fn handle(&self) -> Option<&str> {
        self.email.as_deref().or(self.login.as_deref())
    }

    /// Reads `Name <a@b>`, `a@b (Name)`, a bare address or a bare name.
    ///
    /// mailparse's `addrparse` rejects pipermail's `a at b` and drops names in comments.
    pub(crate) fn parse(text: &str) -> Person {
        let text = text.trim();
        if let Some(unclosed) = text.strip_suffix(')')
            && let Some((before, name)) = unclosed.split_once('(')
            && let Some(email) = address(before)
        {
            return Person::new(name, Some(email));
        }
        if let Some((name, rest)) = text.rsplit_once('<') {
            let inside = rest.split('>').next().unwrap_or(rest).trim();
            if inside.is_empty() {
                return Person::new(name, None);
            }
            // The brackets vouch even for an address without a host: `Ada Lind <ada>`.
            let email = address(inside).unwrap_or_else(|| inside.into());
            return Person::new(name, Some(email));
        }
        match address(text) {
            Some(email) => Person::new("", Some(email)),
            None => Person::new(text, None),
        }
    }

    /// Reads a header as `git am` does: quotes go wherever they stand, and a comment behind the
    /// address is part of the name.
    pub(crate) fn from_header(text: &str) -> Person {
        let text = text.trim();
        let Some((name, rest)) = split_at_address(text) else {
            return Person::parse(text);
        };
        let (address, comment) = rest.split_once('>').unwrap_or((rest, ""));
        let email = Person::parse(&format!("<{address}>")).email;
        let name = without_quoting(name.trim());
        let comment = comment.trim();
        let Some(inside) = comment
            .strip_prefix('(')
            .and_then(|rest| rest.strip_suffix(')'))
        else {
            return Person::new(&name, email);
        };
        if name.is_empty() || name == inside {
            Person::new(inside, email)
        } else {
            Person::new(&format!("{name} {}", without_quoting(comment)), email)
        }
    }

    /// The people in a header such as `Cc`. A comma that comes before an address is part of a name.
    pub(crate) fn list_from_header(text: &str) -> Vec<Person> {
        let mut people = Vec::new();
        let mut entry = String::new();
        for piece in text.split_inclusive(',') {
            entry.push_str(piece);
            if piece.contains('@') {
                people.push(Person::from_header(entry.trim_end_matches(',')));
                entry.clear();
            }
        }
        people
    }

    fn new(name: &str, email: Option<String>) -> Person {
        let name = unquote(name.trim());
        // pipermail fills in a missing name: `ada at example.org (ada at example.org)`.
        let repeats_address = email.is_some() && address(&name) == email;
        let is_name = !name.is_empty() && !repeats_address;
        Person {
            name: is_name.then_some(name),
            email,
            login: None,
        }
    }

    pub(crate) fn via(&self) -> Option<Via<'_>> {
        let whole = self.name.as_deref()?;
        let (name, list) = if let Some((name, list)) = whole.rsplit_once(" (via ") {
            // Sympa writes `Ada Lind (via lamp-dev Mailing List)`.
            (name, list.split([' ', ')']).next()?)
        } else if let Some(name) = whole.strip_suffix(" via") {
            (name, "")
        } else if let Some(list) = whole.strip_prefix("via ") {
            ("", list)
        } else {
            whole.rsplit_once(" via ")?
        };
        // A tool may have passed the mail on first: `Ada Lind via Phabricator via lamp-dev`.
        let name = name.split(" via ").next().unwrap_or(name);
        // Google Groups writes `'Ada Lind' via Lamp`.
        let name = name.trim_matches('\'');
        let is_name = !name.is_empty() && name != "Phabricator";
        Some(Via {
            name: is_name.then_some(name),
            list,
        })
    }

    /// Whether the address is one under which a review tool or a mailer sends for everybody.
    pub(crate) fn has_tool_address(&self) -> bool {
        let local_part = self.local_part().unwrap_or_default();
        TOOL_ACCOUNTS.contains(&local_part.split('+').next().unwrap_or_default())
    }

    pub(crate) fn local_part(&self) -> Option<&str> {
        self.email.as_deref()?.split('@').next()
    }

    /// The owner of a Subversion or CVS account, with what the mail's sender adds if it is them.
    pub(crate) fn from_login(login: &str, sender: &Person) -> Person {
        let login = address(login).unwrap_or_else(|| login.into());
        let email = if login.contains('@') {
            Some(login.clone())
        } else if sender.has_local_part(&login) {
            sender.email.clone()
        } else {
            None
        };
        let is_own_address = email.is_some() && email == sender.email;
        let name = if let Some(via) = sender.via() {
            via.name.map(String::from)
        } else if let Some(name) = &sender.name
            && !names_an_account(name, &login)
            && (is_own_address || resembles(name, &login))
        {
            Some(name.clone())
        } else {
            None
        };
        Person {
            name,
            email,
            login: Some(login),
        }
    }

    fn has_local_part(&self, login: &str) -> bool {
        self.local_part()
            .is_some_and(|local| local.eq_ignore_ascii_case(login))
    }
}

/// `Ada Lind via lamp-commits`, which a list writes when it sends under its own address.
pub(crate) struct Via<'a> {
    /// A writer without a name leaves only `via lamp-commits`.
    pub name: Option<&'a str>,
    pub list: &'a str,
}

/// Whether a display name is no person's: `alind`, `alind at Forge` or `Lamp CVS`.
fn names_an_account(name: &str, login: &str) -> bool {
    let lower_case = name.to_lowercase();
    let is_robot = lower_case
        .split(' ')
        .any(|word| ROBOT_WORDS.contains(&word));
    is_robot || name == login || name.contains(" at ")
}

/// Whether the login holds a word of the name, as `alind` does of `Ada Lind`.
fn resembles(name: &str, login: &str) -> bool {
    let name = name.to_lowercase();
    let login = login.to_lowercase();
    name.split(' ')
        .any(|word| word.len() > 2 && login.contains(word))
}

const TOOL_ACCOUNTS: [&str; 5] = [
    "gerrit",
    "llvmlistbot",
    "phabric-noreply",
    "phabricator",
    "reviews",
];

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
        match self.handle() {
            Some(handle) if handle != label => write!(f, "{label} <{handle}>"),
            _ => f.write_str(label),
        }
    }
}

/// `ada@example.org`, also from pipermail's `ada at example.org`.
fn address(text: &str) -> Option<String> {
    let mut words = text.split_whitespace();
    match (words.next()?, words.next(), words.next(), words.next()) {
        (one, None, ..) if one.contains('@') && !one.contains('<') => Some(one.into()),
        (user, Some("at"), Some(host), None) if host.contains('.') && !user.contains('<') => {
            Some(format!("{user}@{host}"))
        }
        _ => address_in_other_language(text.trim()),
    }
}

/// `ada en example.org`. Names have such words too, so the host must end as a domain does.
fn address_in_other_language(text: &str) -> Option<String> {
    let (_, ending) = text.rsplit_once('.')?;
    if ending.len() < 2 || !ending.bytes().all(|byte| byte.is_ascii_lowercase()) {
        return None;
    }
    let (user, host) = text.split_once(mask::in_sender(text)?)?;
    (host.contains('.') && !host.contains(' ')).then(|| format!("{user}@{host}"))
}

/// What stands before and behind the `<` of the address. One in a later comment does not count:
/// `Ada <ada@example.org> (by way of Bo <bo@example.org>)`.
fn split_at_address(text: &str) -> Option<(&str, &str)> {
    let end = match text.find("> (") {
        Some(at) if text.ends_with(')') => at,
        _ if text.ends_with(')') && !text.contains(">(") => return None,
        _ => text.len(),
    };
    let at = text[..end].rfind('<')?;
    Some((&text[..at], &text[at + 1..]))
}

/// A name without its quotes and backslashes. In a comment, a quote is just a character.
fn without_quoting(name: &str) -> String {
    let mut plain = String::with_capacity(name.len());
    let mut is_quoted = false;
    let mut open_comments = 0;
    let mut characters = name.chars();
    while let Some(character) = characters.next() {
        match character {
            '\\' if is_quoted || open_comments > 0 => {
                plain.extend(characters.next());
                continue;
            }
            '"' if open_comments == 0 => {
                is_quoted = !is_quoted;
                continue;
            }
            '(' if !is_quoted => open_comments += 1,
            ')' if !is_quoted && open_comments > 0 => open_comments -= 1,
            _ => {}
        }
        plain.push(character);
    }
    plain
}

fn unquote(name: &str) -> String {
    if let Some(opened) = name.strip_prefix('"')
        && let Some(inside) = opened.strip_suffix('"')
    {
        let unescaped = inside.replace("\\\"", "\"").replace("\\\\", "\\");
        return unescaped.trim().into();
    }
    name.into()
}

/// The accounts under which the tools themselves, and LLVM's builders, write.
const BOTS: [&str; 9] = [
    "Copilot",
    "Gerrit",
    "Gerrit Code Review",
    "Harbormaster",
    "Herald",
    "Jenkins",
    "Phabricator",
    "llvm-ci",
    "llvmbot",
];

pub(crate) fn is_bot(account: &str) -> bool {
    BOTS.contains(&account)
        || account.ends_with("[bot]")
        || account.starts_with("apps/")
        || account.ends_with(" (Jenkins)")
        || account.starts_with("Jenkins ")
}

#[cfg(test)]
mod tests {
    use super::Person;

    #[test]
    fn every_form_gives_the_name_and_address_that_it_has() {
        let ada = Some("Ada Lind");
        let address = Some("ada@example.org");
        for (text, name, email) in [
            ("Ada Lind <ada@example.org>", ada, address),
            ("\"Ada Lind\" <ada at example.org>", ada, address),
            ("ada@example.org (Ada Lind)", ada, address),
            ("ada at example.org (Ada Lind)", ada, address),
            ("ada en example.org (Ada Lind)", ada, address),
            ("Ada Lind <ada op example.org>", ada, address),
            ("ada на example.org (ada на example.org)", None, address),
            ("Ada la St.Lind", Some("Ada la St.Lind"), None),
            ("Ada Lind <ada@example.org", ada, address),
            ("Ada (QA) <ada@example.org>", Some("Ada (QA)"), address),
            (r#""A \"L\"" <ada@example.org>"#, Some("A \"L\""), address),
            ("ada at example.org (ada at example.org)", None, address),
            (" ada@example.org ", None, address),
            ("Ada Lind <ada>", ada, Some("ada")),
            ("Ada Lind <>", ada, None),
            ("Ada at Home", Some("Ada at Home"), None),
            ("", None, None),
        ] {
            let person = Person::parse(text);
            assert_eq!(person.name.as_deref(), name, "{text}");
            assert_eq!(person.email.as_deref(), email, "{text}");
        }
    }

    #[test]
    fn a_header_gives_the_name_that_git_takes_from_it() {
        for (text, name) in [
            ("<ada@example.org> (Ada Lind)", "Ada Lind"),
            ("ada@example.org (Ada Lind)", "Ada Lind"),
            ("Ada <ada@example.org> (QA)", "Ada (QA)"),
            (
                "Ada <ada@example.org> (by way of <bo@example.org>)",
                "Ada (by way of <bo@example.org>)",
            ),
            (r#""Lind, Ada" (QA) <ada@example.org>"#, "Lind, Ada (QA)"),
            (
                r#""Ada \"Lamp\" Lind" <ada@example.org>"#,
                r#"Ada "Lamp" Lind"#,
            ),
            (
                r#"(a \(b\) "c") "Ada" <ada@example.org>"#,
                r#"(a (b) "c") Ada"#,
            ),
            ("Ada <ada@example.org>, and others", "Ada"),
        ] {
            let person = Person::from_header(text);
            assert_eq!(person.name.as_deref(), Some(name), "{text}");
            assert_eq!(person.email.as_deref(), Some("ada@example.org"), "{text}");
        }
    }

    #[test]
    fn an_account_takes_from_the_sender_only_what_is_its_owners() {
        for (sender, expected) in [
            ("Lamp Server <svn@example.org>", "alind"),
            ("Lind CVS <cvs@example.org>", "alind"),
            ("Lamp Bot <alind@example.org>", "alind <alind@example.org>"),
            (
                "alind at Forge <alind@example.org>",
                "alind <alind@example.org>",
            ),
            (
                "Ada Lind via lamp-dev <dev@example.org>",
                "Ada Lind <alind>",
            ),
            ("via lamp-dev <dev@example.org>", "alind"),
            ("'Ada' via Lamp <lamp@example.org>", "Ada <alind>"),
            ("Ada Lind <noreply@example.org>", "Ada Lind <alind>"),
            (
                "Ada Berg <ALind@example.org>",
                "Ada Berg <ALind@example.org>",
            ),
        ] {
            let author = Person::from_login("alind", &Person::parse(sender));
            assert_eq!(author.to_string(), expected, "{sender}");
        }
    }
}
