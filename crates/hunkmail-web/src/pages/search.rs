//! Search results, and the archive's overview where there is no query.

use std::sync::Arc;
use std::time::{Duration, Instant};

use askama::Template;
use axum::extract::{Query as Parameters, State};
use axum::response::Response;
use hunkmail_history::first_announcement;
use hunkmail_parse::{Id, Record};
use hunkmail_query::{Node, Place, Query, Side};
use hunkmail_view::{LeadingPlaces, Span, excerpt, label, leading_places};

use super::facets::Facets;
use super::{Frame, render};
use crate::Site;
use crate::api::{Order, SearchParameters};
use crate::failure::Failure;
use crate::site::Snapshot;

const MAX_LINES: usize = 6;
/// Counting needs every hit. Past this, the page comes without its chart and filters.
const COUNTING_TIME: Duration = Duration::from_secs(1);

#[derive(Template)]
#[template(path = "search.html")]
struct SearchPage<'a> {
    frame: &'a Frame,
    parameters: &'a SearchParameters,
    query: &'a Query,
    hits: Vec<Hit<'a>>,
    has_more: bool,
    facets: Option<Arc<Facets>>,
}

struct Hit<'a> {
    record: &'a Record,
    title: Vec<Span<'a>>,
    repeat_of: Option<Id>,
    places: Vec<Place<'a>>,
    more_lines: usize,
}

pub async fn page(
    State(site): State<Arc<Site>>,
    Parameters(parameters): Parameters<SearchParameters>,
) -> Response {
    let frame = Frame::new(&site, parameters.q.trim());
    let own = frame.clone();
    frame.respond(
        site.run(move |snapshot, deadline| build(&own, &parameters, snapshot, deadline))
            .await,
    )
}

fn build(
    frame: &Frame,
    parameters: &SearchParameters,
    snapshot: &Snapshot,
    deadline: Instant,
) -> Result<String, Failure> {
    let (index, query) = (&snapshot.index, Query::parse(&frame.q)?);
    let (records, has_more) = parameters.hits(index, &query, deadline)?;
    let facets = match snapshot.overview.get() {
        Some(overview) if frame.q.is_empty() => Some(overview.clone()),
        _ if frame.q.is_empty() => {
            let overview = Facets::count(index, &query, deadline)?;
            Some(snapshot.overview.get_or_init(|| overview.into()).clone())
        }
        _ => match Facets::count(index, &query, Instant::now() + COUNTING_TIME) {
            Err(Failure::TimedOut) => None,
            counted => Some(counted?.into()),
        },
    };
    let hit = |record| {
        let LeadingPlaces {
            places,
            others: more_lines,
        } = leading_places(&query, record, MAX_LINES);
        let title = excerpt(
            label::title(record),
            &query.marks_in_prose(label::title(record)),
        );
        Ok(Hit {
            record,
            title,
            repeat_of: first_announcement(index, record)?,
            places,
            more_lines,
        })
    };
    let hits = records.iter().map(hit).collect::<Result<_, Failure>>()?;
    render(&SearchPage {
        frame,
        parameters,
        query: &query,
        hits,
        has_more,
        facets,
    })
}

const ORDERS: [(Order, &str); 3] = [
    (Order::Newest, "newest"),
    (Order::Oldest, "oldest"),
    (Order::Relevance, "relevance"),
];

impl SearchPage<'_> {
    /// The same search with one more term.
    fn narrowed(&self, term: &str) -> String {
        let q = &self.frame.q;
        self.frame.search(
            if matches!(self.query.root, Node::Or(_)) {
                format!("( {q} ) {term}")
            } else {
                format!("{q} {term}")
            }
            .trim(),
        )
    }

    fn sorted(&self, sort: &str, offset: usize) -> String {
        let offset = if offset == 0 {
            String::new()
        } else {
            offset.to_string()
        };
        self.frame.link(
            "/",
            &[
                ("q", &self.frame.q),
                ("sort", sort.trim_start_matches("newest")),
                ("offset", &offset),
            ],
        )
    }

    /// Each order's name and link, and whether it is the present one.
    fn orders(&self) -> [(&'static str, String, bool); 3] {
        ORDERS.map(|(order, name)| (name, self.sorted(name, 0), order == self.parameters.sort))
    }

    fn earlier_page(&self) -> Option<String> {
        let SearchParameters { sort, offset, .. } = *self.parameters;
        (offset > 0).then(|| {
            self.sorted(
                ORDERS[sort as usize].1,
                offset.saturating_sub(self.parameters.page_size()),
            )
        })
    }

    fn later_page(&self) -> Option<String> {
        self.has_more.then(|| {
            self.sorted(
                ORDERS[self.parameters.sort as usize].1,
                self.parameters.offset + self.hits.len(),
            )
        })
    }

    /// The record's page, at the matching line.
    fn line_link(&self, record: &Record, place: &Place) -> String {
        let file = record
            .files
            .iter()
            .position(|file| place.file.is_some_and(|own| std::ptr::eq(own, file)));
        let side = if place.side == Side::Removed {
            'o'
        } else {
            'n'
        };
        self.frame.record(record)
            + &file
                .map(|file| format!("#f{file}{side}{}", place.number))
                .unwrap_or_default()
    }
}
