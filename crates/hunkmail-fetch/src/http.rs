//! Requests: polite, bounded in time, and kept to the site that the user named.

use std::io::Read;
use std::sync::Arc;
use std::time::Duration;

use chrono::{DateTime, Utc};
use ureq::Body;
use ureq::http::header::{HeaderName, LOCATION, RETRY_AFTER};
use ureq::http::{Method, Request, Response, StatusCode};
use ureq::tls::TlsConfig;
use url::Url;

use crate::error::{Error, Result};
use crate::event::Report;
use crate::page::{Page, is_markup};
use crate::retry::with_retries;

pub const USER_AGENT: &str = concat!("hunkmail/", env!("CARGO_PKG_VERSION"));
const MAX_REDIRECTS: usize = 10;
const MEBIBYTE: u64 = 1 << 20;
const MAX_PAGE_BYTES: u64 = 16 * MEBIBYTE;
/// Enough to tell a web page from mail.
const START_BYTES: u64 = 1024;

/// An HTTP client that takes its proxy from the environment.
pub struct Client {
    agent: ureq::Agent,
    pub(crate) timeout: Duration,
}

/// A header of a request.
pub struct Header {
    pub name: HeaderName,
    pub value: String,
}

/// A response whose body is still to be read.
pub struct Answer {
    /// The URL that gave it, after any redirects.
    pub url: Url,
    response: Response<Body>,
}

/// How much of an answer [`Client::page`] reads.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Extent {
    Whole,
    /// Of anything but a web page only the start is read, since it may be gigabytes of mail.
    WholeIfMarkup,
}

impl Client {
    /// `timeout` bounds each silence of the server, not a whole download.
    pub fn new(timeout: Duration) -> Client {
        // ureq is built without a provider of its own, and panics on HTTPS unless it is given one.
        #[allow(
            deprecated,
            reason = "ring has no post-quantum key exchange, which public mail can do without"
        )]
        let provider = Arc::new(rustls::crypto::ring::default_provider());
        let tls = TlsConfig::builder().unversioned_rustls_crypto_provider(provider);
        let config = ureq::Agent::config_builder()
            .tls_config(tls.build())
            .user_agent(USER_AGENT)
            .accept_encoding("identity")
            .http_status_as_error(false)
            // `send` follows redirects itself, to keep them on one site.
            .max_redirects(0)
            .timeout_resolve(Some(timeout))
            .timeout_connect(Some(timeout))
            .timeout_recv_response(Some(timeout))
            .timeout_per_read(Some(timeout))
            .timeout_per_write(Some(timeout));
        Client {
            agent: config.build().into(),
            timeout,
        }
    }

    /// The answer, if it is a success or "not modified".
    pub(crate) fn send(&self, method: &Method, url: &Url, headers: &[Header]) -> Result<Answer> {
        let mut url = url.clone();
        for _ in 0..MAX_REDIRECTS {
            let answer = self.send_once(method, &url, headers)?;
            let status = answer.status();
            if let StatusCode::OK | StatusCode::PARTIAL_CONTENT | StatusCode::NOT_MODIFIED = status
            {
                return Ok(answer);
            }
            let Some(target) = answer.redirect_target() else {
                return Err(Error::Status {
                    url: Box::new(url),
                    status,
                    wait: answer.asked_wait(),
                });
            };
            if !is_same_site(&url, &target) {
                return Err(Error::Foreign {
                    url: Box::new(url),
                    target: Box::new(target),
                });
            }
            url = target;
        }
        Err(Error::not_mail(&url, "it redirects without end"))
    }

    fn send_once(&self, method: &Method, url: &Url, headers: &[Header]) -> Result<Answer> {
        let mut request = Request::builder().method(method).uri(url.as_str());
        for header in headers {
            request = request.header(&header.name, &header.value);
        }
        let refuse = |error| Error::bad_url(url.as_str(), error);
        let sent = if method == Method::POST {
            self.agent.run(request.body("").map_err(refuse)?)
        } else {
            self.agent.run(request.body(()).map_err(refuse)?)
        };
        Ok(Answer {
            url: url.clone(),
            response: sent.map_err(|error| Error::network(url, error))?,
        })
    }

    /// Reads an answer into memory, trying again after a failure that may pass.
    pub(crate) fn page(&self, url: &Url, extent: Extent, report: &mut Report) -> Result<Page> {
        with_retries(report, |_| {
            self.send(&Method::GET, url, &[])?.into_page(extent)
        })
    }
}

impl Answer {
    pub fn status(&self) -> StatusCode {
        self.response.status()
    }

    pub fn header(&self, name: HeaderName) -> Option<&str> {
        self.response.headers().get(name)?.to_str().ok()
    }

    pub fn into_body(self) -> impl Read {
        self.response.into_body().into_reader()
    }

    fn into_page(self, extent: Extent) -> Result<Page> {
        let url = self.url.clone();
        let broken_off = |error| Error::network(&url, error);
        let mut body = self.into_body();
        let mut bytes = Vec::new();
        let mut start = body.by_ref().take(START_BYTES);
        start.read_to_end(&mut bytes).map_err(broken_off)?;
        if extent == Extent::Whole || is_markup(&bytes) {
            let mut rest = body.take(MAX_PAGE_BYTES);
            rest.read_to_end(&mut bytes).map_err(broken_off)?;
        }
        if bytes.len() as u64 > MAX_PAGE_BYTES {
            let cause = format!("the page is larger than {} MiB", MAX_PAGE_BYTES / MEBIBYTE);
            return Err(Error::not_mail(&url, cause));
        }
        Ok(Page { url, bytes })
    }

    fn redirect_target(&self) -> Option<Url> {
        if !self.status().is_redirection() {
            return None;
        }
        self.url.join(self.header(LOCATION)?).ok()
    }

    fn asked_wait(&self) -> Option<Duration> {
        read_retry_after(self.header(RETRY_AFTER)?, Utc::now())
    }
}

/// The header gives seconds, or a date (RFC 9110, section 10.2.3).
fn read_retry_after(value: &str, now: DateTime<Utc>) -> Option<Duration> {
    if let Ok(seconds) = value.trim().parse() {
        return Some(Duration::from_secs(seconds));
    }
    let date = DateTime::parse_from_rfc2822(value).ok()?.to_utc();
    Some((date - now).to_std().unwrap_or(Duration::ZERO))
}

/// The same origin, or its upgrade to HTTPS.
fn is_same_site(from: &Url, to: &Url) -> bool {
    let is_upgrade = to.scheme() == "https"
        && from.host() == to.host()
        && from.port().is_none()
        && to.port().is_none();
    to.username().is_empty() && (from.origin() == to.origin() || is_upgrade)
}

#[cfg(test)]
mod tests {
    use std::net::TcpListener;

    use super::*;

    #[test]
    fn a_redirect_may_only_stay_on_the_site_or_upgrade_it() {
        for (from, to, expected) in [
            ("http://example.org/a", "http://example.org/b", true),
            ("http://example.org/", "https://example.org/", true),
            ("https://example.org/", "http://example.org/", false),
            ("http://example.org/", "http://www.example.org/", false),
            ("http://example.org/", "http://example.org:81/", false),
            ("http://example.org/", "https://example.org:81/", false),
            ("http://example.org:81/", "https://example.org/", false),
            ("http://example.org/", "http://ada@example.org/", false),
        ] {
            let is_same = is_same_site(&from.parse().unwrap(), &to.parse().unwrap());
            assert_eq!(is_same, expected, "{from} to {to}");
        }
    }

    #[test]
    fn a_wait_is_given_in_seconds_or_as_a_date() {
        let now = "2024-06-03T09:00:00Z".parse().unwrap();
        for (value, seconds) in [
            ("120", Some(120)),
            (" 0 ", Some(0)),
            ("Mon, 03 Jun 2024 09:01:30 GMT", Some(90)),
            ("Mon, 03 Jun 2024 08:00:00 GMT", Some(0)),
            ("-1", None),
            ("soon", None),
        ] {
            let expected = seconds.map(Duration::from_secs);
            assert_eq!(read_retry_after(value, now), expected, "{value}");
        }
    }

    #[test]
    fn https_begins_a_handshake() {
        const HANDSHAKE_RECORD: u8 = 22;
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("https://{}/", listener.local_addr().unwrap());
        let server = std::thread::spawn(move || {
            let mut first = [0];
            listener.accept().unwrap().0.read_exact(&mut first).unwrap();
            first[0]
        });

        let client = Client::new(Duration::from_secs(60));
        let request = client.agent.get(&url).config().proxy(None).build();
        assert!(request.call().is_err());
        assert_eq!(server.join().unwrap(), HANDSHAKE_RECORD);
    }
}
