//! git's `.mailmap`, as gitmailmap(5) describes it. A login may stand in place of an address.
//!
//! ```text
//! Proper Name <commit@example.org>
//! <proper@example.org> <commit@example.org>
//! Proper Name <proper@example.org> <commit@example.org>
//! Proper Name <proper@example.org> Commit Name <commit@example.org>
//! ```

use std::collections::HashMap;
use std::io::ErrorKind;
use std::path::PathBuf;

use hunkmail_parse::Person;

use crate::error::Error;

/// The proper names of an archive's authors.
#[derive(Default)]
pub struct Mailmap {
    entries: HashMap<Alias, Proper>,
}

/// How a person appears in a commit, in lower case.
#[derive(PartialEq, Eq, Hash)]
struct Alias {
    address: String,
    /// `None` stands for any name.
    name: Option<String>,
}

impl Alias {
    fn new(address: &str, name: Option<&str>) -> Alias {
        Alias {
            address: address.to_lowercase(),
            name: name.map(str::to_lowercase),
        }
    }
}

/// What replaces an alias.
#[derive(Default)]
struct Proper {
    name: Option<String>,
    address: Option<String>,
}

impl Mailmap {
    /// Reads those of the files that exist.
    pub fn read(files: &[PathBuf]) -> Result<Mailmap, Error> {
        let mut mailmap = Mailmap::default();
        for path in files {
            let text = match std::fs::read_to_string(path) {
                Ok(text) => text,
                Err(error) if error.kind() == ErrorKind::NotFound => continue,
                Err(cause) => return Err(Error::Mailmap(path.clone(), cause.to_string())),
            };
            if let Err(cause) = mailmap.add_lines(&text) {
                return Err(Error::Mailmap(path.clone(), cause));
            }
        }
        Ok(mailmap)
    }

    fn add_lines(&mut self, text: &str) -> Result<(), String> {
        let text = text.trim_start_matches('\u{feff}');
        for (number, line) in (1..).zip(text.lines()) {
            if line.trim().is_empty() || is_comment(line) {
                continue;
            }
            let Some((first, rest)) = Mailbox::split_off(line) else {
                return Err(format!("line {number} has no <address>"));
            };
            match Mailbox::split_off(rest) {
                Some((second, _)) if !is_comment(rest) => {
                    let alias = Alias::new(second.address, second.name);
                    self.add(alias, first.name, Some(first.address));
                }
                _ => self.add(Alias::new(first.address, None), first.name, None),
            }
        }
        Ok(())
    }

    /// A later line for the same alias replaces only what it gives.
    fn add(&mut self, alias: Alias, name: Option<&str>, address: Option<&str>) {
        let proper = self.entries.entry(alias).or_default();
        if let Some(name) = name {
            proper.name = Some(name.into());
        }
        if let Some(address) = address {
            proper.address = Some(address.into());
        }
    }

    /// The name under which the person is counted.
    pub fn name<'a>(&'a self, person: &'a Person) -> Option<&'a str> {
        let Some(proper) = self.entry_of(person) else {
            return person.label();
        };
        if let Some(name) = &proper.name {
            return Some(name);
        }
        // A line that gives only an address may lead to another that gives that address a name.
        if let Some(address) = &proper.address
            && let Some(next) = self.entry(address, person.name.as_deref())
            && let Some(name) = &next.name
        {
            return Some(name);
        }
        person.name.as_deref().or(proper.address.as_deref())
    }

    /// The person's proper address, or else the one that the mail gives, or else their login.
    pub fn address<'a>(&'a self, person: &'a Person) -> Option<&'a str> {
        let proper = self
            .entry_of(person)
            .and_then(|proper| proper.address.as_deref());
        proper
            .or(person.email.as_deref())
            .or(person.login.as_deref())
    }

    fn entry_of(&self, person: &Person) -> Option<&Proper> {
        // Statistics ask once for each record, and most archives have no mailmap.
        if self.entries.is_empty() {
            return None;
        }
        for address in person.email.iter().chain(&person.login) {
            if let Some(proper) = self.entry(address, person.name.as_deref()) {
                return Some(proper);
            }
        }
        None
    }

    /// A line for the address with this name goes before a line for the address alone.
    fn entry(&self, address: &str, name: Option<&str>) -> Option<&Proper> {
        let with_name = self.entries.get(&Alias::new(address, name));
        with_name.or_else(|| self.entries.get(&Alias::new(address, None)))
    }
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
    use super::*;

    #[test]
    fn each_form_of_line_gives_its_name() {
        let mut person = Person::default();
        person.name = Some("ada".into());
        person.email = Some("A@example.org".into());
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
            let mut mailmap = Mailmap::default();
            mailmap.add_lines(text).unwrap();
            assert_eq!(mailmap.name(&person), Some(want), "{text}");
        }
    }

    #[test]
    fn a_line_without_an_address_is_named() {
        let refusal = Mailmap::default().add_lines("\nAda Lind\n");
        assert_eq!(refusal, Err("line 2 has no <address>".into()));
    }
}
