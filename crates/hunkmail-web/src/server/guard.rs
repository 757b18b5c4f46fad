//! What holds for every request: whose it may be, and how a browser may treat the answer.

use std::net::IpAddr;
use std::sync::Arc;

use axum::extract::{Request, State};
use axum::http::header::{
    CACHE_CONTROL, CONTENT_SECURITY_POLICY, CONTENT_TYPE, HOST, REFERRER_POLICY, SET_COOKIE,
    X_CONTENT_TYPE_OPTIONS,
};
use axum::http::uri::Authority;
use axum::http::{HeaderMap, HeaderValue, StatusCode};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use xxhash_rust::xxh3::xxh3_64;

use crate::links::site_url::PublicUrl;
use crate::site::Site;

const POLICY: &str = "default-src 'none'; style-src 'self'; img-src data:; form-action 'self'; \
                      base-uri 'none'; frame-ancestors 'none'";
const REFUSAL: &str =
    "This Host is not served. Behind a proxy, start hunkmail serve with --public-url.\n";

pub async fn guard(State(site): State<Arc<Site>>, request: Request, next: Next) -> Response {
    let parameters = request.uri().query().map(|text| xxh3_64(text.as_bytes()));
    let mut response = if is_admitted(&site, &request) {
        next.run(request).await
    } else {
        (StatusCode::FORBIDDEN, REFUSAL).into_response()
    };
    let headers = response.headers_mut();
    headers.insert(CONTENT_SECURITY_POLICY, HeaderValue::from_static(POLICY));
    headers.insert(X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
    headers.insert(REFERRER_POLICY, HeaderValue::from_static("no-referrer"));
    if headers
        .get(CONTENT_TYPE)
        .is_some_and(|own| own.as_bytes().starts_with(b"text/html"))
    {
        reload_on_return(headers, parameters);
    }
    response
}

/// A browser keeps a page as it was left, with the next query typed into its box, and Back shows
/// that. Chromium does so even in spite of `no-store`, unless a cookie has changed meanwhile. This
/// one lasts a second, is the same for every visitor of an address, and is never read.
fn reload_on_return(headers: &mut HeaderMap, hash_of_parameters: Option<u64>) {
    headers.insert(CACHE_CONTROL, HeaderValue::from_static("no-store"));
    if let Some(hash) = hash_of_parameters
        && let Ok(cookie) =
            format!("hunkmail-page={hash:x}; Max-Age=1; Path=/; HttpOnly; SameSite=Strict").parse()
    {
        headers.insert(SET_COOKIE, cookie);
    }
}

/// A site on the loopback address answers only to its own names. Another site's page could
/// otherwise read it, by pointing its own name at that address.
fn is_admitted(site: &Site, request: &Request) -> bool {
    if !site.address.ip().to_canonical().is_loopback() {
        return true;
    }
    match request.headers().get(HOST) {
        Some(host) => is_own_name(host.as_bytes(), site.public_url.as_ref()),
        None => false,
    }
}

fn is_own_name(header: &[u8], public_url: Option<&PublicUrl>) -> bool {
    let Ok(authority) = Authority::try_from(header) else {
        return false;
    };
    if authority.as_str().contains('@') {
        return false;
    }
    let host = authority.host();
    if let Some(url) = public_url
        && url.host.eq_ignore_ascii_case(host)
    {
        return true;
    }
    match host.trim_matches(['[', ']']).parse::<IpAddr>() {
        Ok(address) => address.is_loopback(),
        Err(_) => host.eq_ignore_ascii_case("localhost"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_loopback_and_the_public_host_are_own_names() {
        let public_url = "https://lists.example.org/history/".parse().unwrap();
        for (header, expected) in [
            ("LocalHost:8080", true),
            ("127.0.0.1", true),
            ("[::1]:8080", true),
            ("Lists.Example.org", true),
            ("example.org", false),
            ("localhost.example.org", false),
            ("127.0.0.1.example.org", false),
            ("example.org@localhost", false),
            ("192.0.2.1", false),
            ("", false),
        ] {
            let is_own = is_own_name(header.as_bytes(), Some(&public_url));
            assert_eq!(is_own, expected, "{header}");
        }
    }
}
