//! Search results, and the archive's overview where there is no query.

use std::sync::Arc;

use askama::Template;
use hunkmail_engine::Search;
use hunkmail_query::Query;
use hunkmail_query::rewrite::QueryText;
use hunkmail_review::{Hint, Remedy};
use hunkmail_view::{HitOrder, label};

use super::parts::hit::HitView;
use super::parts::markup::html;
use super::parts::pager::{Pager, Window};
use super::parts::{chart, words};
use crate::counting::{Facet, Facets, Overview};
use crate::failure::Failure;
use crate::links::frame::Frame;
use crate::links::parameters::sort_value;
use crate::links::site_url::SiteUrl;
use crate::lookup::hits::{self, MAX_OFFSET, PageOfHits};
use crate::request::{HandlerResult, SiteRequest};

/// Counting reads every candidate. With more than these, the page comes first and offers to count.
const MAX_CANDIDATES_TO_READ: usize = 50_000;

#[derive(Template)]
#[template(path = "search.html")]
struct SearchPage<'a> {
    frame: &'a Frame,
    request: &'a SiteRequest<'a>,
    overview: Option<&'a Overview>,
    chips: Vec<Chip>,
    hints: Vec<Hint>,
    hits: Vec<HitView<'a>>,
    /// `None` if they were not counted.
    total: Option<usize>,
    /// The hits up to the end of this page.
    found: usize,
    facets: Option<Arc<Facets>>,
    pager: Pager,
    /// There are more hits than can be paged through.
    is_at_limit: bool,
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
    let facets = match overview {
        Some(overview) => Some(overview.facets.clone()),
        None => facets(request, &query, &page)?,
    };
    let found = page.offset + hits.len();
    let total = match &facets {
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
    html(&SearchPage {
        frame: request.frame,
        request,
        overview,
        chips: chips(&query),
        hints: hits::advice(request.archive, &query, !hits.is_empty()),
        hits,
        total,
        found,
        facets,
        pager,
        is_at_limit,
    })
}

/// It is counted only once, so that is worth waiting for the longest class of time.
fn overview<'a>(request: &SiteRequest<'a>) -> Result<Option<&'a Overview>, Failure> {
    match request.cached.counts.overview(&request.archive.sparing()) {
        Err(Failure::TimedOut) if request.archive.is_longest() => Ok(None),
        overview => Ok(Some(overview?)),
    }
}

fn facets(
    request: &SiteRequest,
    query: &Query,
    page: &PageOfHits,
) -> Result<Option<Arc<Facets>>, Failure> {
    let (counts, text) = (&request.cached.counts, &request.frame.q);
    let is_asked_for = request.parameters.flag("count")?;
    if let Some(facets) = counts.remembered(text, query) {
        return Ok(Some(facets));
    }
    if page.records.is_empty() || (page.has_more && !is_asked_for && !is_modest(request, query)?) {
        return Ok(None);
    }
    match counts.facets(&request.archive.sparing(), text) {
        Err(Failure::TimedOut) if request.archive.is_longest() || !is_asked_for => Ok(None),
        facets => Ok(Some(facets?)),
    }
}

fn is_modest(request: &SiteRequest, query: &Query) -> Result<bool, Failure> {
    let records = request.records;
    if records.plan(query)?.is_exact {
        return Ok(true);
    }
    Ok(records.count_candidates(&Search::all(query))? <= MAX_CANDIDATES_TO_READ)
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
