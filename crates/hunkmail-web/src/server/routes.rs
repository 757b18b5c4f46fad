//! The table of routes, and the way from a request to the function that answers it.

use std::sync::Arc;

use axum::extract::State;
use axum::http::header::HOST;
use axum::http::{HeaderMap, HeaderValue, Uri};
use axum::response::{IntoResponse, Response};
use axum::routing::{MethodRouter, get};
use axum::{Router, middleware};
use percent_encoding::percent_decode_str;

use super::guard;
use crate::links::frame::Frame;
use crate::links::parameters::Parameters;
use crate::pages::failure::FailurePage;
use crate::request::{HandlerResult, SiteRequest};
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
    answer: fn(&SiteRequest) -> HandlerResult,
}

const fn page(path: &'static str, answer: fn(&SiteRequest) -> HandlerResult) -> Route {
    Route {
        path,
        audience: Audience::Person,
        answer,
    }
}

const fn data(path: &'static str, answer: fn(&SiteRequest) -> HandlerResult) -> Route {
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
        let frame = Frame::new(site.root(), &parameters);
        let reference = self.reference_in(&uri);
        let origin = origin(&site, &headers);

        let (shared, bare_frame, given) = (site.clone(), frame.clone(), parameters.clone());
        let work = move |slot| {
            let cached = shared.latest();
            let archive = TimedArchive::new(&cached.index, slot);
            let is_unfinished = cached.index.is_unfinished();
            let mut response = archive.in_time((self.answer)(&SiteRequest {
                reference: &reference,
                parameters: &given,
                origin: &origin,
                frame: &bare_frame.for_archive(&archive.records, is_unfinished),
                cached: &cached,
                archive: &archive,
                records: &archive.records,
            }))?;
            if is_unfinished {
                let yes = HeaderValue::from_static("true");
                response.headers_mut().insert(UNFINISHED_HEADER, yes);
            }
            Ok(response)
        };
        match (site.scheduler.run(work).await, self.audience) {
            (Ok(response), _) => response,
            (Err(failure), Audience::Program) => failure.into_response(),
            (Err(failure), Audience::Person) => {
                let page = FailurePage {
                    frame: &frame,
                    route: self.start(),
                    reference: &self.reference_in(&uri),
                    parameters: &parameters,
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
