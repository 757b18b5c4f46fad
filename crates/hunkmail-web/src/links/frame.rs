//! What every page has: the search box, and links to the other pages.

use hunkmail_engine::Records;
use hunkmail_parse::{File, Kind, Person, Record, Status};
use hunkmail_review::Posting;
use hunkmail_view::HitOrder;

use crate::links::parameters::{Parameters, sort_value};
use crate::links::site_url::SiteUrl;

#[derive(Clone)]
pub struct Frame {
    /// What every link begins with.
    pub root: String,
    /// The text in the search box.
    pub q: String,
    /// It goes along with the query, from page to page.
    pub order: HitOrder,
    /// Some mail is not in the index yet.
    pub is_unfinished: bool,
    /// They know who is who.
    records: Option<Records>,
}

impl Frame {
    pub fn new(root: &str, parameters: &Parameters) -> Frame {
        Frame {
            root: root.into(),
            q: parameters.text("q").trim().into(),
            // The page that sorts reports a bad one.
            order: parameters.order().unwrap_or_default(),
            is_unfinished: false,
            records: None,
        }
    }

    pub fn for_archive(&self, records: &Records, is_unfinished: bool) -> Frame {
        Frame {
            is_unfinished,
            records: Some(records.clone()),
            ..self.clone()
        }
    }

    /// For a page on which `q` is no search, and does not go along.
    pub fn without_query(&self) -> Frame {
        Frame {
            q: String::new(),
            order: HitOrder::default(),
            ..self.clone()
        }
    }

    /// For what is read away from the site, so that links must be whole URLs.
    pub fn with_origin(&self, origin: &str) -> Frame {
        Frame {
            root: format!("{origin}{}", self.root),
            ..self.clone()
        }
    }

    pub fn address(&self, path: &str) -> SiteUrl {
        SiteUrl(format!("{}{path}", self.root))
    }

    pub fn search(&self, q: &str) -> String {
        let address = self.address("/").with("q", q);
        address.with("sort", sort_value(self.order)).finish()
    }

    pub fn feed(&self, q: &str) -> String {
        self.address("/feed").with("q", q).finish()
    }

    /// A route that ends in a record's name. The query goes along, to be marked there.
    pub fn about(&self, route: &str, record: &Record) -> SiteUrl {
        self.address(&format!("{route}{}", record.id))
            .with("q", &self.q)
            .with("sort", sort_value(self.order))
    }

    pub fn record(&self, record: &Record) -> String {
        self.about("/r/", record).finish()
    }

    /// The record at its diff of this path, and there at the new line with this number.
    pub fn line(&self, record: &Record, path: &str, number: Option<u32>) -> String {
        let mut address = self.about("/r/", record).with("path", path);
        if let Some(number) = number {
            address = address.with("n", &number.to_string());
        }
        address.finish() + "#at"
    }

    /// The discussion, at this mail.
    pub fn thread(&self, record: &Record) -> String {
        format!("{}#m{}", self.about("/thread/", record).finish(), record.id)
    }

    /// One version of the record's series.
    pub fn series(&self, record: &Record, version: &Posting) -> String {
        let name = version.name().to_string();
        self.about("/series/", record)
            .with("version", &name)
            .finish()
    }

    /// What changed in one version of the record's series.
    pub fn comparison(&self, record: &Record, version: &Posting) -> String {
        let name = version.name().to_string();
        self.about("/compare/", record).with("new", &name).finish()
    }

    /// A path's history in the repository of a commit, or in the one that a patch is meant for.
    fn log(&self, path: &str, record: &Record) -> String {
        let address = self.address("/log").with("path", path);
        address.with("of", &record.id.to_string()).finish()
    }

    /// The same for one of a record's files. Until a rename is committed, the history is under the
    /// old path. A new file in a plain mail has none.
    pub fn log_of_file(&self, file: &File, record: &Record) -> Option<String> {
        match (record.kind, &file.old_path) {
            (Kind::Mail, _) if file.status == Status::Added => None,
            (Kind::Commit, _) | (_, None) => Some(self.log(&file.path, record)),
            (_, Some(old_path)) => Some(self.log(old_path, record)),
        }
    }

    /// `route` is that of a file or of its blame.
    pub fn file_at(&self, route: &str, path: &str, commit: &Record) -> String {
        let address = self.address(route).with("path", path);
        address.with("at", &commit.id.to_string()).finish()
    }

    /// The same for one of a record's files, unless it has no content there.
    pub fn changed_file(&self, route: &str, file: &File, record: &Record) -> Option<String> {
        if record.kind != Kind::Commit || file.directory || file.status == Status::Deleted {
            return None;
        }
        Some(self.file_at(route, &file.path, record))
    }

    /// `None` for someone of whom nothing is known.
    pub fn person(&self, person: &Person) -> Option<String> {
        self.page_of(self.records.as_ref()?.people().ok()?.name(person)?)
    }

    /// The same for someone whom a trailer names.
    pub fn reviewer(&self, person: &Person) -> Option<String> {
        let people = self.records.as_ref()?.people_and_reviewers().ok()?;
        self.page_of(people.name(person)?)
    }

    fn page_of(&self, name: &str) -> Option<String> {
        Some(self.address("/person").with("name", name).finish())
    }
}
