//! git's `.mailmap`, as gitmailmap(5) describes it. A login may stand in place of an address.
//!
//! ```text
//! Proper Name <commit@example.org>
//! <proper@example.org> <commit@example.org>
//! Proper Name <proper@example.org> <commit@example.org>
//! Proper Name <proper@example.org> Commit Name <commit@example.org>
//! ```

use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use hunkmail_parse::Person;
use rustc_hash::FxHashMap;

/// The proper names and addresses of an archive's people.
#[derive(Debug, Default)]
pub struct Mailmap {
    /// By the address or login that mail has, in lower case.
    entries: FxHashMap<String, MailmapEntry>,
    skipped: Vec<String>,
}

/// A `.mailmap` exists, but cannot be read.
#[derive(Debug, thiserror::Error)]
#[error("{}: {cause}", path.display())]
pub struct MailmapError {
    /// The file.
    pub path: PathBuf,
    /// The system's reason.
    pub cause: io::Error,
}

#[derive(Debug, Default)]
struct MailmapEntry {
    with_any_name: Option<Proper>,
    /// By the name that mail has, in lower case.
    with_name: FxHashMap<String, Proper>,
}

#[derive(Debug, Default)]
struct Proper {
    name: Option<String>,
    address: Option<String>,
}

/// A person as the mailmap has them.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Mapped<'a> {
    pub name: Option<&'a str>,
    pub email: Option<&'a str>,
    pub login: Option<&'a str>,
    pub is_named_by_mailmap: bool,
}

impl<'a> Mapped<'a> {
    /// As [`Person::label`].
    pub fn label(self) -> Option<&'a str> {
        self.name.or(self.login).or(self.email)
    }
}

impl Mailmap {
    /// Reads those of the files that exist.
    pub fn read(files: &[PathBuf]) -> Result<Mailmap, MailmapError> {
        let mut mailmap = Mailmap::default();
        for path in files {
            let bytes = match read_regular_file(path) {
                Ok(bytes) => bytes,
                Err(cause) if cause.kind() == ErrorKind::NotFound => continue,
                Err(cause) => {
                    let path = path.clone();
                    return Err(MailmapError { path, cause });
                }
            };
            let (text, ..) = encoding_rs::UTF_8.decode(&bytes);
            mailmap.add_lines(&text, path);
        }
        Ok(mailmap)
    }

    #[cfg(test)]
    pub(crate) fn parse(text: &str) -> Mailmap {
        let mut mailmap = Mailmap::default();
        mailmap.add_lines(text, Path::new(".mailmap"));
        mailmap
    }

    /// For each line that was left out, where it is and why.
    pub fn skipped(&self) -> &[String] {
        &self.skipped
    }

    /// The person's proper name, or else whatever the mail calls them.
    pub fn name<'a>(&'a self, person: &'a Person) -> Option<&'a str> {
        self.apply(person).label()
    }

    /// The person's proper address, or else the one that the mail gives, or else their login.
    pub fn address<'a>(&'a self, person: &'a Person) -> Option<&'a str> {
        let mapped = self.apply(person);
        mapped.email.or(mapped.login)
    }

    /// Whether it maps nobody.
    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    fn add_lines(&mut self, text: &str, path: &Path) {
        for (number, line) in (1..).zip(text.lines()) {
            if let Err(cause) = self.add_line(line) {
                let path = path.display();
                self.skipped.push(format!("{path}: line {number} {cause}"));
            }
        }
    }

    fn add_line(&mut self, line: &str) -> Result<(), &'static str> {
        if line.trim().is_empty() || is_comment(line) {
            return Ok(());
        }
        if line.contains(char::REPLACEMENT_CHARACTER) {
            return Err("is not UTF-8");
        }
        let first = Mailbox::split_off(line).filter(|(first, _)| !first.address.is_empty());
        let (first, rest) = first.ok_or("has no <address>")?;
        // A later line for the same alias replaces only what it gives.
        let proper = match Mailbox::split_off(rest) {
            Some((alias, _)) if !is_comment(rest) => {
                let proper = self.proper_mut(alias.address, alias.name);
                proper.address = Some(first.address.into());
                proper
            }
            _ => self.proper_mut(first.address, None),
        };
        if let Some(name) = first.name {
            proper.name = Some(name.into());
        }
        Ok(())
    }

    fn proper_mut(&mut self, address: &str, name: Option<&str>) -> &mut Proper {
        let entry = self.entries.entry(address.to_lowercase()).or_default();
        match name {
            Some(name) => entry.with_name.entry(name.to_lowercase()).or_default(),
            None => entry.with_any_name.get_or_insert_default(),
        }
    }

    /// The name and address that the map gives the person.
    pub(super) fn apply<'a>(&'a self, person: &'a Person) -> Mapped<'a> {
        let mut mapped = Mapped {
            name: person.name.as_deref(),
            email: person.email.as_deref(),
            login: person.login.as_deref(),
            is_named_by_mailmap: false,
        };
        let mut aliases = mapped.email.into_iter().chain(mapped.login);
        let Some(proper) = aliases.find_map(|alias| self.proper(alias, mapped.name)) else {
            return mapped;
        };
        let mut name = proper.name.as_deref();
        if let Some(address) = &proper.address {
            mapped.email = Some(address);
            mapped.login = None;
            // A line that gives only an address may lead to another that gives that address a name.
            if name.is_none()
                && let Some(next) = self.proper(address, mapped.name)
            {
                name = next.name.as_deref();
            }
        }
        mapped.is_named_by_mailmap = name.is_some();
        mapped.name = name.or(mapped.name);
        mapped
    }

    /// The person with their proper name and address, if those differ from what they have.
    pub fn corrected(&self, person: &Person) -> Option<Person> {
        let mapped = self.apply(person);
        if mapped.name == person.name.as_deref() && mapped.email == person.email.as_deref() {
            return None;
        }
        let mut corrected = Person::default();
        corrected.name = mapped.name.map(String::from);
        corrected.email = mapped.email.map(String::from);
        Some(corrected)
    }

    /// A line for the address with this name goes before a line for the address alone.
    fn proper(&self, address: &str, name: Option<&str>) -> Option<&Proper> {
        if self.is_empty() {
            return None;
        }
        let entry = self.entries.get(&address.to_lowercase())?;
        let with_name = name.and_then(|name| entry.with_name.get(&name.to_lowercase()));
        with_name.or(entry.with_any_name.as_ref())
    }
}

/// Opening a named pipe would wait for ever.
fn read_regular_file(path: &Path) -> io::Result<Vec<u8>> {
    if !fs::metadata(path)?.is_file() {
        return Err(io::Error::other("not a regular file"));
    }
    fs::read(path)
}

fn is_comment(text: &str) -> bool {
    text.trim_start().starts_with('#')
}

/// `Name <address>` or `<address>`.
struct Mailbox<'a> {
    name: Option<&'a str>,
    address: &'a str,
}

impl<'a> Mailbox<'a> {
    /// The mailbox that the text begins with, and the rest of the text.
    fn split_off(text: &'a str) -> Option<(Mailbox<'a>, &'a str)> {
        let (name, rest) = text.split_once('<')?;
        let (address, rest) = rest.split_once('>')?;
        let name = match name.trim() {
            "" => None,
            name => Some(name),
        };
        Some((Mailbox { name, address }, rest))
    }
}

#[cfg(test)]
mod tests {
    use super::Mailmap;
    use crate::samples::person;

    #[test]
    fn each_form_of_line_gives_its_name() {
        let mut person = person("ada", "A@example.org");
        person.login = Some("alind".into());
        for (text, want) in [
            ("# Ada <a@example.org>", "ada"),
            ("Ada <a@example.org>", "Ada"),
            ("Ada <alind>", "Ada"),
            ("Ada <a@example.org> # once <b@example.org>", "Ada"),
            ("Ada <new@example.org> <a@example.org>", "Ada"),
            ("Ada <new@example.org> ADA <a@example.org>", "Ada"),
            ("Bo <new@example.org> bo <a@example.org>", "ada"),
            ("<new@example.org> <a@example.org>", "ada"),
            ("<new@example.org> <alind>\nAda <new@example.org>", "Ada"),
            ("Ada <alind>\n<new@example.org> <alind>", "Ada"),
        ] {
            let mailmap = Mailmap::parse(text);
            assert_eq!(mailmap.apply(&person).label(), Some(want), "{text}");
            assert!(mailmap.skipped().is_empty(), "{text}");
        }
    }

    #[test]
    fn junk_is_skipped_and_named() {
        let mailmap = Mailmap::parse("Ada Lind\nBo <>\nB\u{fffd} <b@x>\n<<<<<<<\nAda <a@x>");
        assert_eq!(mailmap.apply(&person("al", "a@x")).label(), Some("Ada"));
        assert_eq!(mailmap.skipped().len(), 4);
        assert_eq!(mailmap.skipped()[0], ".mailmap: line 1 has no <address>");
    }
}
