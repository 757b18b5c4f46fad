//! The table of routes, and the way from a request to the function that answers it.

use std::sync::Arc;

use axum::extract::{Query, State};
use axum::http::header::HOST;
use axum::http::{HeaderMap, HeaderValue, Uri};
use axum::response::{IntoResponse, Response};
use axum::routing::{MethodRouter, get};
use axum::{Router, middleware};
use percent_encoding::percent_decode_str;

use crate::failure::Failure;
use crate::frame::Frame;
use crate::parameters::Parameters;
use crate::site::Site;
use crate::turn::Turn;
use crate::visit::{Answer, Visit};
use crate::{api, guard, pages};

/// Tells a program what a page says above its content.
const UNFINISHED_HEADER: &str = "hunkmail-unfinished";

/// Whom a failure is told to.
#[derive(Clone, Copy)]
enum Reader {
    Person,
    Program,
}

#[derive(Clone, Copy)]
struct Route {
    /// One that ends in `/*` goes on with the name of a record.
    path: &'static str,
    reader: Reader,
    answer: fn(&Visit) -> Answer,
}

const fn page(path: &'static str, answer: fn(&Visit) -> Answer) -> Route {
    Route {
        path,
        reader: Reader::Person,
        answer,
    }
}

const fn data(path: &'static str, answer: fn(&Visit) -> Answer) -> Route {
    Route {
        path,
        reader: Reader::Program,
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
    data("/feed", pages::feed::feed),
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
        // Any text is a list of pairs, so this cannot fail.
        let Query(pairs) = Query::try_from_uri(&uri).unwrap_or_default();
        let parameters = Parameters(pairs);
        let frame = Frame::new(site.root(), &parameters);
        let reference = self.reference_in(&uri);
        let origin = origin(&site, &headers);

        let (shared, bare_frame, given) = (site.clone(), frame.clone(), parameters.clone());
        let work = move |slot| {
            let snapshot = shared.latest();
            let turn = Turn::new(&snapshot.index, slot);
            let is_unfinished = snapshot.index.is_unfinished();
            let mut response = turn.in_time((self.answer)(&Visit {
                reference: &reference,
                parameters: &given,
                origin: &origin,
                frame: &bare_frame.for_archive(&turn.records, is_unfinished),
                snapshot: &snapshot,
                turn: &turn,
            }))?;
            if is_unfinished {
                let yes = HeaderValue::from_static("true");
                response.headers_mut().insert(UNFINISHED_HEADER, yes);
            }
            Ok(response)
        };
        match site.lanes.run(work).await {
            Ok(response) => response,
            Err(failure) => self.refuse(&frame, &parameters, failure),
        }
    }

    fn reference_in(self, uri: &Uri) -> String {
        let start = self.path.trim_end_matches('*');
        let encoded = uri.path().strip_prefix(start).unwrap_or_default();
        percent_decode_str(encoded).decode_utf8_lossy().into_owned()
    }

    fn refuse(self, frame: &Frame, parameters: &Parameters, failure: Failure) -> Response {
        match self.reader {
            Reader::Person => pages::failure::page(frame, self.path, parameters, &failure),
            Reader::Program => failure.into_response(),
        }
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
