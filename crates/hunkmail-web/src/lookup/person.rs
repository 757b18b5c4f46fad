//! What one person has sent and reviewed.

use hunkmail_engine::{Detail, Search, TotalsRequest};
use hunkmail_parse::{Person, Record};

use crate::counting::{Figure, terms};
use crate::failure::Failure;
use crate::request::SiteRequest;
use crate::scheduling::timed_archive::TimedArchive;

const LATEST: usize = 10;
const MAX_ADDRESSES: usize = 12;

pub struct Profile {
    pub name: String,
    /// Those that are theirs alone, the most used first.
    pub addresses: Vec<String>,
    pub figures: Vec<Figure>,
    pub changes: Latest,
    pub reviews: Latest,
}

/// The heads of a query's newest hits.
pub struct Latest {
    pub q: String,
    pub records: Vec<Record>,
}

impl Profile {
    pub fn find(request: &SiteRequest) -> Result<Profile, Failure> {
        let archive = request.archive;
        let name = &usual_name(archive, request.parameters.required("name")?)?;
        let by = terms::person(name);
        let addresses = own_addresses(archive, name)?;
        let mut figures = Vec::new();
        for (name, term) in [
            ("commits", "kind:commit"),
            ("patches", "kind:patch"),
            ("latest versions", "kind:patch NOT is:superseded"),
            ("other mails", "kind:mail"),
            ("applied", "is:applied"),
            ("unanswered", terms::AWAITS_ANSWER),
        ] {
            figures.push(Figure::count(archive, name, format!("{by} {term}"))?);
        }
        let reviewer = terms::reviewer(name);
        figures.push(Figure::count(archive, "reviewed", reviewer.clone())?);
        if figures.iter().all(|figure| figure.count == 0) {
            let message = format!("nobody in the archive goes by the name {name}");
            return Err(Failure::NotFound(message));
        }
        Ok(Profile {
            name: name.into(),
            addresses,
            figures,
            changes: Latest::find(archive, format!("{by} NOT kind:mail"))?,
            reviews: Latest::find(archive, reviewer)?,
        })
    }
}

impl Latest {
    fn find(archive: &TimedArchive, q: String) -> Result<Latest, Failure> {
        let records = archive.newest(&q, LATEST, Detail::Head)?;
        Ok(Latest { q, records })
    }
}

/// The name that `stats` gives to whoever is written `ada lind` or `Ada Lind (Lamp Ltd)`.
fn usual_name(archive: &TimedArchive, given: &str) -> Result<String, Failure> {
    let any_hit = |q: String| archive.newest(&q, 1, Detail::Head);
    if !any_hit(terms::person(given))?.is_empty() || !any_hit(terms::reviewer(given))?.is_empty() {
        return Ok(given.into());
    }
    let mut person = Person::default();
    match any_hit(terms::author(given))?.pop() {
        Some(record) => person = record.author,
        None => person.name = Some(given.into()),
    }
    let people = archive.records.people_and_reviewers()?;
    Ok(people.name(&person).unwrap_or(given).into())
}

fn own_addresses(archive: &TimedArchive, name: &str) -> Result<Vec<String>, Failure> {
    let query = archive.query(&terms::person(name))?;
    let wanted = TotalsRequest {
        by_author: true,
        ..TotalsRequest::default()
    };
    let totals = archive.records.totals(&Search::all(&query), wanted)?;
    let mut spellings = totals.unwrap_or_default().by_author;
    spellings
        .sort_by(|(a, in_a), (b, in_b)| (in_b.records, &a.email).cmp(&(in_a.records, &b.email)));

    let people = archive.records.people()?;
    let mut addresses = Vec::new();
    for (spelling, _) in spellings {
        let mut nameless = Person::default();
        nameless.email = spelling.email;
        if people.name(&nameless) == Some(name)
            && let Some(address) = nameless.email.map(|address| address.to_lowercase())
            && !addresses.contains(&address)
        {
            addresses.push(address);
        }
    }
    addresses.truncate(MAX_ADDRESSES);
    Ok(addresses)
}
