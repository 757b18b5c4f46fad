//! Search results, and the archive's overview where there is no query.
//!
//! Counting the hits of a search in lines reads every candidate, which takes far longer than
//! finding the first page. So the hits are sent first, and the numbers follow in the same response.

use std::sync::Arc;

use askama::Template;
use axum::response::{Html, IntoResponse};
use hunkmail_engine::Search;
use hunkmail_query::Query;
use hunkmail_query::rewrite::QueryText;
use hunkmail_review::{Hint, Remedy};
use hunkmail_view::{HitOrder, label};

use super::parts::hit::HitView;
use super::parts::markup::{html, render};
use super::parts::pager::{Pager, Window};
use super::parts::{chart, words};
use crate::counting::{Facet, Facets, Overview};
use crate::failure::Failure;
use crate::links::frame::Frame;
use crate::links::parameters::sort_value;
use crate::links::site_url::SiteUrl;
use crate::lookup::hits::{self, MAX_OFFSET, PageOfHits};
use crate::request::{HandlerResult, LatePart, SiteRequest};

/// So many are read before anybody could notice the wait.
const MAX_CANDIDATES_BEFORE_HITS: usize = 100;
/// With more than these, the page only offers to count.
const MAX_CANDIDATES_UNASKED: usize = 50_000;
/// Where the template has room for late numbers. Text from mail cannot look like it.
const LATE_NUMBERS: &str = "<!-- late numbers -->";

#[derive(Template)]
#[template(path = "search.html")]
struct SearchPage<'a> {
    frame: &'a Frame,
    request: &'a SiteRequest<'a>,
    overview: Option<&'a Overview>,
    hints: Vec<Hint>,
    hits: Vec<HitView<'a>>,
    /// `None` if they were not counted.
    total: Option<usize>,
    /// The hits up to the end of this page.
    found: usize,
    numbers: Numbers<'a>,
    pager: Pager,
    /// There are more hits than can be paged through.
    is_at_limit: bool,
}

/// The filters beside the hits.
#[derive(Template)]
#[template(path = "numbers.html")]
struct Numbers<'a> {
    frame: &'a Frame,
    request: &'a SiteRequest<'a>,
    /// The query's terms.
    chips: Vec<Chip>,
    facets: Option<Arc<Facets>>,
    /// They come after the hits, and so bring the total and the chart along.
    is_late: bool,
}

enum CountingTime {
    BeforeHits,
    AfterHits,
    OnRequest,
}

/// One of the terms that must all hold.
struct Chip {
    term: String,
    /// The query without it.
    rest: String,
}

pub fn page(request: &SiteRequest) -> HandlerResult {
    let query = request.archive.query(&request.frame.q)?;
    let page = PageOfHits::find(request, &query)?;
    if page.records.is_empty() && page.offset > 0 {
        let offset = page.offset;
        let message = format!("the address has offset={offset}, but the hits end before that");
        return Err(Failure::NotFound(message));
    }
    let mut hits = Vec::new();
    for record in &page.records {
        hits.push(HitView::of(request, &query, record)?);
    }

    let mut overview = None;
    if request.frame.q.is_empty() {
        overview = self::overview(request)?;
    }
    let mut numbers = Numbers::of(request, &query);
    numbers.facets = match overview {
        Some(overview) => Some(overview.facets.clone()),
        None => request.cached.counts.remembered(&request.frame.q, &query),
    };
    if numbers.facets.is_none() && !hits.is_empty() {
        match counting_time(request, &query, &page)? {
            CountingTime::BeforeHits => numbers.facets = count(request)?,
            CountingTime::AfterHits => numbers.is_late = true,
            CountingTime::OnRequest => {}
        }
    }
    let found = page.offset + hits.len();
    let total = match &numbers.facets {
        Some(facets) => Some(facets.hits),
        None => (!page.has_more).then_some(found),
    };
    let window = Window {
        shown: page.offset..found,
        page_size: page.size,
        total,
    };
    let mut pager = window.pager(address(request, request.frame.order));
    let is_at_limit = found > MAX_OFFSET && pager.later.take().is_some();
    let page = SearchPage {
        frame: request.frame,
        request,
        overview,
        hints: hits::advice(request.archive, &query, !hits.is_empty()),
        hits,
        total,
        found,
        numbers,
        pager,
        is_at_limit,
    };
    let markup = render(&page)?;
    let Some((early, end)) = markup.split_once(LATE_NUMBERS) else {
        return Ok(Html(markup).into_response());
    };
    let mut response = Html(early.to_string()).into_response();
    response.extensions_mut().insert(LatePart {
        answer: late_numbers,
        substitute: render(&page.numbers)?,
        end: end.into(),
    });
    Ok(response)
}

fn late_numbers(request: &SiteRequest) -> HandlerResult {
    let query = request.archive.query(&request.frame.q)?;
    html(&Numbers {
        facets: count(request)?,
        is_late: true,
        ..Numbers::of(request, &query)
    })
}

/// It is counted only once, so that is worth waiting for the longest class of time.
fn overview<'a>(request: &SiteRequest<'a>) -> Result<Option<&'a Overview>, Failure> {
    match request.cached.counts.overview(&request.archive.sparing()) {
        Err(Failure::TimedOut) if request.archive.is_longest() => Ok(None),
        overview => Ok(Some(overview?)),
    }
}

fn counting_time(
    request: &SiteRequest,
    query: &Query,
    page: &PageOfHits,
) -> Result<CountingTime, Failure> {
    let records = request.records;
    let is_wanted = request.parameters.flag("count")? || !page.has_more;
    if records.plan(query)?.is_exact {
        return Ok(CountingTime::BeforeHits);
    }
    let candidates = records.count_candidates(&Search::all(query))?;
    Ok(if candidates <= MAX_CANDIDATES_BEFORE_HITS {
        CountingTime::BeforeHits
    } else if is_wanted || candidates <= MAX_CANDIDATES_UNASKED {
        CountingTime::AfterHits
    } else {
        CountingTime::OnRequest
    })
}

/// Only a count that was asked for is worth waiting for a longer class of time.
fn count(request: &SiteRequest) -> Result<Option<Arc<Facets>>, Failure> {
    let is_asked_for = request.parameters.flag("count")?;
    let archive = request.archive.sparing();
    match request.cached.counts.facets(&archive, &request.frame.q) {
        Err(Failure::TimedOut) if request.archive.is_longest() || !is_asked_for => Ok(None),
        facets => Ok(Some(facets?)),
    }
}

/// The first page of the same search in this order.
fn address(request: &SiteRequest, order: HitOrder) -> SiteUrl {
    (request.frame.address("/"))
        .with("q", &request.frame.q)
        .with("sort", sort_value(order))
        .with("limit", request.parameters.text("limit"))
}

fn chips(query: &Query) -> Vec<Chip> {
    let mut operands = match query.text.alternatives().as_slice() {
        [operands] => operands.clone(),
        _ => vec![query.text.clone()],
    };
    let mut chips = Vec::new();
    for position in 0..operands.len() {
        let operand = operands.remove(position);
        chips.push(Chip {
            term: operand.to_string(),
            rest: QueryText::all_of(&operands).to_string(),
        });
        operands.insert(position, operand);
    }
    chips
}

impl SearchPage<'_> {
    fn in_order(&self, order: &HitOrder) -> String {
        address(self.request, *order).finish()
    }
}

impl<'a> Numbers<'a> {
    /// Not counted yet.
    fn of(request: &'a SiteRequest<'a>, query: &Query) -> Numbers<'a> {
        Numbers {
            frame: request.frame,
            request,
            chips: chips(query),
            facets: None,
            is_late: false,
        }
    }

    fn counted(&self) -> String {
        let address = address(self.request, self.frame.order);
        address.with("count", "1").finish()
    }

    fn was_count_asked_for(&self) -> bool {
        self.request.parameters.flag("count").unwrap_or(false)
    }

    /// A filter that is on already would only be added again.
    fn offered<'s>(&self, shares: &'s [Facet]) -> Vec<&'s Facet> {
        let is_on = |facet: &Facet| self.chips.iter().any(|chip| chip.term == facet.term);
        shares.iter().filter(|facet| !is_on(facet)).collect()
    }
}
