//! The table of routes, and the way from a request to the function that answers it.

use std::sync::Arc;

use axum::body::Body;
use axum::extract::State;
use axum::http::header::HOST;
use axum::http::{HeaderMap, HeaderValue, Uri};
use axum::response::{IntoResponse, Response};
use axum::routing::{MethodRouter, get};
use axum::{Router, middleware};
use futures_util::{StreamExt, stream};
use percent_encoding::percent_decode_str;

use super::guard;
use crate::links::frame::Frame;
use crate::links::parameters::Parameters;
use crate::pages::failure::FailurePage;
use crate::request::{Handler, HandlerResult, LatePart, SiteRequest};
use crate::scheduling::scheduler::TimeSlot;
use crate::scheduling::timed_archive::TimedArchive;
use crate::site::Site;
use crate::{api, pages};

/// Tells a program what a page says above its content.
const UNFINISHED_HEADER: &str = "hunkmail-unfinished";

/// Whom a failure is told to.
#[derive(Clone, Copy)]
enum Audience {
    Person,
    Program,
}

#[derive(Clone, Copy)]
struct Route {
    /// One that ends in `/*` goes on with the name of a record.
    path: &'static str,
    audience: Audience,
    answer: Handler,
}

/// A request, as all work on it sees it.
struct Visit {
    site: Arc<Site>,
    reference: String,
    parameters: Parameters,
    origin: String,
    frame: Frame,
}

const fn page(path: &'static str, answer: Handler) -> Route {
    Route {
        path,
        audience: Audience::Person,
        answer,
    }
}

const fn data(path: &'static str, answer: Handler) -> Route {
    Route {
        path,
        audience: Audience::Program,
        answer,
    }
}

const ROUTES: &[Route] = &[
    page("/", pages::search::page),
    page("/r/*", pages::record::page),
    page("/thread/*", pages::thread::page),
    page("/series/*", pages::series::page),
    page("/compare/*", pages::compare::page),
    page("/log", pages::log::page),
    page("/file", pages::file::plain),
    page("/blame", pages::file::blame),
    page("/person", pages::person::page),
    page("/queue", pages::queue::page),
    data("/feed", pages::feed::of_search),
    data("/queue/feed", pages::feed::of_queue),
    data("/patch/*", api::downloads::patch),
    data("/patches/*", api::downloads::patches),
    data("/raw/*", api::downloads::mail),
    data("/api/file", api::downloads::file),
    data("/api/search", api::json::search),
    data("/api/advice", api::json::advice),
    data("/api/record/*", api::json::record),
    data("/api/thread/*", api::json::thread),
    data("/api/series/*", api::json::series),
    data("/api/compare/*", api::json::compare),
    data("/api/dig/*", api::json::dig),
    data("/api/queue", api::json::queue),
    data("/api/blame", api::json::blame),
    data("/api/person", api::json::person),
];

pub fn router(site: Arc<Site>) -> Router {
    let mut router = Router::new();
    for route in ROUTES {
        router = router.route(&route.path.replace('*', "{*reference}"), route.handler());
    }
    router
        .route("/syntax", get(pages::fixed::syntax))
        .route("/style.css", get(pages::fixed::style_sheet))
        .fallback(pages::fixed::not_found)
        .layer(middleware::from_fn_with_state(site.clone(), guard::guard))
        .with_state(site)
}

impl Route {
    fn handler(self) -> MethodRouter<Arc<Site>> {
        get(move |State(site), uri, headers| self.respond(site, uri, headers))
    }

    async fn respond(self, site: Arc<Site>, uri: Uri, headers: HeaderMap) -> Response {
        let parameters = Parameters::read(uri.query().unwrap_or_default());
        let visit = Arc::new(Visit {
            reference: self.reference_in(&uri),
            frame: Frame::new(site.root(), &parameters),
            origin: origin(&site, &headers),
            parameters,
            site,
        });
        match (visit.schedule(self.answer).await, self.audience) {
            (Ok(mut response), _) => match response.extensions_mut().remove() {
                Some(late) => response.map(|early| visit.with_late_part(early, late)),
                None => response,
            },
            (Err(failure), Audience::Program) => failure.into_response(),
            (Err(failure), Audience::Person) => {
                let page = FailurePage {
                    frame: &visit.frame,
                    route: self.start(),
                    reference: &visit.reference,
                    parameters: &visit.parameters,
                    failure: &failure,
                };
                page.respond()
            }
        }
    }

    /// Its path, up to the name of a record.
    fn start(self) -> &'static str {
        self.path.trim_end_matches('*')
    }

    fn reference_in(self, uri: &Uri) -> String {
        let encoded = uri.path().strip_prefix(self.start()).unwrap_or_default();
        percent_decode_str(encoded).decode_utf8_lossy().into_owned()
    }
}

impl Visit {
    async fn schedule(self: &Arc<Self>, answer: Handler) -> HandlerResult {
        let visit = self.clone();
        let work = move |slot| visit.answer_in(slot, answer);
        self.site.scheduler.run(work).await
    }

    fn answer_in(&self, slot: TimeSlot, answer: Handler) -> HandlerResult {
        let cached = self.site.latest();
        let archive = TimedArchive::new(&cached.index, slot);
        let is_unfinished = cached.index.is_unfinished();
        let mut response = archive.in_time(answer(&SiteRequest {
            reference: &self.reference,
            parameters: &self.parameters,
            origin: &self.origin,
            frame: &self.frame.for_archive(&archive.records, is_unfinished),
            cached: &cached,
            archive: &archive,
            records: &archive.records,
        }))?;
        if is_unfinished {
            let yes = HeaderValue::from_static("true");
            response.headers_mut().insert(UNFINISHED_HEADER, yes);
        }
        Ok(response)
    }

    /// A visitor who leaves the page drops the body, and with it the work on the late part.
    fn with_late_part(self: Arc<Self>, early: Body, late: LatePart) -> Body {
        let part = async move {
            match self.schedule(late.answer).await {
                Ok(response) => response.into_body(),
                Err(_) => late.substitute.into(),
            }
        };
        let bodies = stream::iter([early])
            .chain(stream::once(part))
            .chain(stream::iter([late.end.into()]));
        Body::from_stream(bodies.flat_map(Body::into_data_stream))
    }
}

fn origin(site: &Site, headers: &HeaderMap) -> String {
    if let Some(url) = &site.public_url {
        return url.origin.clone();
    }
    if let Some(host) = headers.get(HOST)
        && let Ok(host) = host.to_str()
    {
        return format!("http://{host}");
    }
    format!("http://{}", site.address)
}
