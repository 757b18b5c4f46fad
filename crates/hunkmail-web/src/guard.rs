//! What holds for every request: whose it may be, and how a browser may treat the answer.

use std::net::IpAddr;
use std::sync::Arc;

use axum::extract::{Request, State};
use axum::http::uri::Authority;
use axum::http::{HeaderValue, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};

use crate::Site;

const POLICY: &str = "default-src 'none'; style-src 'self'; img-src data:; form-action 'self'; base-uri 'none'; frame-ancestors 'none'";

pub async fn guard(State(site): State<Arc<Site>>, request: Request, next: Next) -> Response {
    let host = request
        .headers()
        .get(header::HOST)
        .and_then(|host| Authority::try_from(host.as_bytes()).ok());
    // Another site's page could otherwise read this one, by pointing its own name at the loopback address.
    let mut response = if site.address.ip().to_canonical().is_loopback()
        && !host.is_some_and(|host| is_own(&site, &host))
    {
        (
            StatusCode::FORBIDDEN,
            "This Host is not served. Behind a proxy, start hunkmail serve with --public-url.\n",
        )
            .into_response()
    } else {
        next.run(request).await
    };
    for (name, value) in [
        (header::CONTENT_SECURITY_POLICY, POLICY),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::REFERRER_POLICY, "no-referrer"),
    ] {
        response
            .headers_mut()
            .insert(name, HeaderValue::from_static(value));
    }
    response
}

fn is_own(site: &Site, authority: &Authority) -> bool {
    let host = authority.host();
    let is_named = host.eq_ignore_ascii_case("localhost")
        || site
            .public_url
            .as_ref()
            .is_some_and(|url| url.host.eq_ignore_ascii_case(host));
    !authority.as_str().contains('@')
        && (is_named
            || host
                .trim_matches(['[', ']'])
                .parse()
                .is_ok_and(|address: IpAddr| address.is_loopback()))
}
