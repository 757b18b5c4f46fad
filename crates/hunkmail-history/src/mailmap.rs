//! git's `.mailmap`, as gitmailmap(5) describes it. A login may stand in place of an address.

use std::collections::HashMap;
use std::io::ErrorKind;

use hunkmail_index::{Archive, Error};
use hunkmail_parse::Person;

/// The proper names of an archive's authors.
#[derive(Default)]
pub struct Mailmap {
    /// By the address and perhaps the name in a commit, in lower case.
    entries: HashMap<(String, Option<String>), Proper>,
}

/// A proper name and a proper address.
type Proper = (Option<String>, Option<String>);

impl Mailmap {
    /// Reads `.mailmap` in the archive's folder and in its `data/`.
    pub fn of(archive: &Archive) -> Result<Mailmap, Error> {
        let mut mailmap = Mailmap::default();
        for path in [
            archive.root().join(".mailmap"),
            archive.data().join(".mailmap"),
        ] {
            match std::fs::read_to_string(&path) {
                Ok(text) => mailmap
                    .add(&text)
                    .map_err(|cause| Error::Settings { path, cause })?,
                Err(error) if error.kind() == ErrorKind::NotFound => {}
                Err(cause) => return Err(Error::Io { path, cause }),
            }
        }
        Ok(mailmap)
    }

    fn add(&mut self, text: &str) -> Result<(), String> {
        let lines = (1..).zip(text.trim_start_matches('\u{feff}').lines().map(str::trim));
        for (number, line) in lines.filter(|(_, line)| !line.is_empty() && !line.starts_with('#')) {
            let (proper_name, first, rest) =
                name_and_address(line).ok_or(format!("line {number} has no <address>"))?;
            let (proper_address, name, address) =
                match name_and_address(rest).filter(|_| !rest.trim_start().starts_with('#')) {
                    Some((name, address, _)) => (Some(first), name, address),
                    None => (None, None, first),
                };
            let entry = self
                .entries
                .entry((address.to_lowercase(), name.map(str::to_lowercase)))
                .or_default();
            *entry = (
                proper_name.map(String::from).or(entry.0.take()),
                proper_address.map(String::from).or(entry.1.take()),
            );
        }
        Ok(())
    }

    /// The name under which the person is counted.
    pub fn name<'a>(&'a self, person: &'a Person) -> Option<&'a str> {
        let lookup = |address: &String| {
            let with = |name: Option<&String>| {
                self.entries
                    .get(&(address.to_lowercase(), name.map(|name| name.to_lowercase())))
            };
            with(person.name.as_ref()).or_else(|| with(None))
        };
        let handles = [&person.email, &person.login]
            .into_iter()
            .flatten()
            .filter(|_| !self.entries.is_empty());
        let Some((name, address)) = handles.into_iter().find_map(lookup) else {
            return person.label();
        };
        let by_proper_address = || address.as_ref().and_then(lookup)?.0.as_deref();
        name.as_deref()
            .or_else(by_proper_address)
            .or(person.name.as_deref())
            .or(address.as_deref())
    }
}

fn name_and_address(text: &str) -> Option<(Option<&str>, &str, &str)> {
    let (name, rest) = text.split_once('<')?;
    let (address, rest) = rest.split_once('>')?;
    Some((
        Some(name.trim()).filter(|name| !name.is_empty()),
        address,
        rest,
    ))
}
