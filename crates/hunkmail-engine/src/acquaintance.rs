//! What an archive knows of its people. It is worked out when a query first needs it.

use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use crate::contract::Engine;
use crate::error::Error;
use hunkmail_facts::people::{Mailmap, People};
use hunkmail_query::PersonTerm;
use hunkmail_query::{Query, Term};

pub(crate) struct Acquaintance {
    mailmap_files: Vec<PathBuf>,
    mailmap: OnceLock<Arc<Mailmap>>,
    people: OnceLock<Arc<People>>,
}

impl Acquaintance {
    pub fn with_mailmap(files: &[PathBuf]) -> Acquaintance {
        Acquaintance {
            mailmap_files: files.into(),
            mailmap: OnceLock::new(),
            people: OnceLock::new(),
        }
    }

    pub fn mailmap(&self) -> Result<&Arc<Mailmap>, Error> {
        if let Some(mailmap) = self.mailmap.get() {
            return Ok(mailmap);
        }
        let mailmap = Mailmap::read(&self.mailmap_files)?;
        Ok(self.mailmap.get_or_init(|| mailmap.into()))
    }

    pub fn people(&self, engine: &dyn Engine) -> Result<&Arc<People>, Error> {
        if let Some(people) = self.people.get() {
            return Ok(people);
        }
        let people = People::new(self.mailmap()?.clone(), &engine.authors()?);
        Ok(self.people.get_or_init(|| people.into()))
    }

    /// Tells the query's terms who is who.
    pub fn introduce(&self, query: &Query, engine: &dyn Engine) -> Result<(), Error> {
        for term in query.root.terms() {
            match term {
                Term::Author(PersonTerm::Like(_, known))
                | Term::Reviewer(PersonTerm::Like(_, known)) => {
                    let mailmap = self.mailmap()?;
                    known.get_or_init(|| mailmap.clone());
                }
                Term::Author(PersonTerm::Exactly(_, known)) => {
                    let people = self.people(engine)?;
                    known.get_or_init(|| people.clone());
                }
                _ => {}
            }
        }
        Ok(())
    }
}
