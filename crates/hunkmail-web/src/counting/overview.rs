//! What the front page says of the whole archive.

use std::sync::Arc;

use super::examples::{Example, examples};
use super::facets::{Facets, Figure};
use crate::failure::Failure;
use crate::scheduling::timed_archive::TimedArchive;

const KINDS: [(&str, &str); 3] = [
    ("commit", "kind:commit"),
    ("patch", "kind:patch"),
    ("other mail", "kind:mail"),
];

pub struct Overview {
    pub facets: Arc<Facets>,
    /// Those that the archive has.
    pub kinds: Vec<Figure>,
    pub examples: Vec<Example>,
}

impl Overview {
    pub fn count(archive: &TimedArchive) -> Result<Overview, Failure> {
        let facets = Facets::count(archive, "", &archive.query("")?)?;
        let mut kinds = Vec::new();
        for (name, q) in KINDS {
            kinds.push(Figure::count(archive, name, q.into())?);
        }
        kinds.retain(|kind| kind.count > 0);
        Ok(Overview {
            examples: examples(archive, &facets)?,
            facets: Arc::new(facets),
            kinds,
        })
    }
}
