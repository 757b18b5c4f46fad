//! Search results, and the archive's overview where there is no query.

use std::ptr;
use std::sync::Arc;
use std::time::{Duration, Instant};

use askama::Template;
use axum::extract::{Query as Parameters, State};
use axum::response::Response;
use hunkmail_history::first_announcement;
use hunkmail_index::Index;
use hunkmail_parse::{Id, Record};
use hunkmail_query::{Node, Place, Query, Side};
use hunkmail_view::{Span, excerpt, label, leading_places};

use crate::facets::Facets;
use crate::failure::Failure;
use crate::pages::diff::Column;
use crate::pages::frame::{Frame, render};
use crate::paging::{Order, SearchParameters};
use crate::site::{Site, Turn};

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

/// One button of the switch between orders.
struct OrderChoice {
    name: &'static str,
    link: String,
    is_current: bool,
}

pub async fn page(
    State(site): State<Arc<Site>>,
    Parameters(parameters): Parameters<SearchParameters>,
) -> Response {
    Frame::new(&site, parameters.q.trim())
        .respond_in_turn(&site, move |frame, turn| build(frame, turn, &parameters))
        .await
}

fn build(frame: &Frame, turn: &Turn, parameters: &SearchParameters) -> Result<String, Failure> {
    let index = turn.index();
    let query = Query::parse(&frame.q)?;
    hunkmail_history::resolve_threads(index, &query)?;
    let page = parameters.page(index, &query, turn.deadline)?;
    let facets = if frame.q.is_empty() {
        Some(turn.overview()?)
    } else {
        count_if_quick(index, &query)?
    };
    let mut hits = Vec::new();
    for record in &page.records {
        hits.push(Hit::of(index, &query, record)?);
    }
    render(&SearchPage {
        frame,
        parameters,
        query: &query,
        hits,
        has_more: page.has_more,
        facets,
    })
}

fn count_if_quick(index: &Index, query: &Query) -> Result<Option<Arc<Facets>>, Failure> {
    match Facets::count(index, query, Instant::now() + COUNTING_TIME) {
        Ok(facets) => Ok(Some(Arc::new(facets))),
        Err(Failure::TimedOut) => Ok(None),
        Err(failure) => Err(failure),
    }
}

impl<'a> Hit<'a> {
    fn of(index: &Index, query: &'a Query, record: &'a Record) -> Result<Hit<'a>, Failure> {
        let title = label::title(record);
        let leading = leading_places(query, record, MAX_LINES);
        Ok(Hit {
            record,
            title: excerpt(title, &query.marks_in_prose(title)),
            repeat_of: first_announcement(index, record)?,
            places: leading.places,
            more_lines: leading.others,
        })
    }
}

impl SearchPage<'_> {
    /// The same search with one more term.
    fn narrowed(&self, term: &str) -> String {
        let q = &self.frame.q;
        // Without brackets, the term would narrow only the last alternative.
        let narrowed = match self.query.root {
            Node::Or(_) => format!("( {q} ) {term}"),
            _ => format!("{q} {term}"),
        };
        self.frame.search(narrowed.trim())
    }

    fn orders(&self) -> [OrderChoice; Order::ALL.len()] {
        Order::ALL.map(|order| OrderChoice {
            name: order.name(),
            link: self.page_at(order, 0),
            is_current: order == self.parameters.sort,
        })
    }

    fn earlier_page(&self) -> Option<String> {
        let SearchParameters { sort, offset, .. } = *self.parameters;
        if offset == 0 {
            return None;
        }
        Some(self.page_at(sort, offset.saturating_sub(self.parameters.page_size())))
    }

    fn later_page(&self) -> Option<String> {
        let SearchParameters { sort, offset, .. } = *self.parameters;
        if !self.has_more {
            return None;
        }
        Some(self.page_at(sort, offset + self.hits.len()))
    }

    /// What is the default anyway is left out of the link.
    fn page_at(&self, order: Order, offset: usize) -> String {
        let mut address = self.frame.address("/").with("q", &self.frame.q);
        if order != Order::default() {
            address = address.with("sort", order.name());
        }
        if offset > 0 {
            address = address.with_number("offset", offset);
        }
        address.finish()
    }

    /// The record's page, at the matching line if that is in a file.
    fn line_link(&self, record: &Record, place: &Place) -> String {
        let page = self.frame.record(record);
        let Some(file) = file_position(record, place) else {
            return page;
        };
        let column = match place.side {
            Side::Removed => Column::Old,
            _ => Column::New,
        };
        format!("{page}#f{file}{}{}", column.letter(), place.number)
    }
}

/// A mail may change one path twice, so the path does not tell.
fn file_position(record: &Record, place: &Place) -> Option<usize> {
    let own = place.file?;
    record.files.iter().position(|file| ptr::eq(file, own))
}
