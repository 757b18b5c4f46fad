//! Requests: polite, bounded in time, and kept to the site that the user named.

use std::io::{self, Read};
use std::time::Duration;

use chrono::{DateTime, Utc};
use hunkmail_http::proxy::{self, ProxyVariable};
use ureq::http::header::{HeaderName, LOCATION, RETRY_AFTER, TRANSFER_ENCODING};
use ureq::http::{Method, Request, Response, StatusCode};
use ureq::{Agent, AsSendBody, Body, Proxy, Timeout};
use url::Url;

use super::page::{WebPage, is_markup};
use crate::error::{Error, Result};
use crate::event::FetchEvent;
use crate::options::DownloadLimits;
use crate::redacted::{Redacted, has_login};

const MAX_TRIES: u32 = 4;
/// Each later wait is twice as long, unless the server names its own.
const FIRST_WAIT: Duration = Duration::from_millis(500);
const LONGEST_WAIT: Duration = Duration::from_secs(300);
const MAX_REDIRECTS: usize = 10;
const MEBIBYTE: u64 = 1 << 20;
const MAX_PAGE_BYTES: u64 = 16 * MEBIBYTE;
/// A page may take as long as this many silences.
const SILENCES_FOR_A_PAGE: u32 = 5;
/// Enough to tell a web page from mail.
const START_BYTES: u64 = 1024;

/// An HTTP client that takes its proxies and authorities from the environment.
pub struct HttpClient<'a> {
    pub limits: DownloadLimits,
    agent: Agent,
    listener: &'a dyn Fn(FetchEvent),
}

/// A response whose body is still to be read.
pub struct HttpResponse {
    /// The URL that gave it, after any redirects.
    pub url: Url,
    response: Response<Body>,
    allowed_time: Duration,
}

/// The body of an answer.
pub struct ResponseBody {
    url: Url,
    reader: ureq::BodyReader<'static>,
    allowed_time: Duration,
}

/// How much of an answer [`HttpClient::page`] reads.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum PageExtent {
    Whole,
    /// Of anything but a web page only the start is read, since it may be gigabytes of mail.
    WholeIfMarkup,
}

/// A request, apart from its URL, which a redirect changes.
struct RequestParts<'a> {
    method: Method,
    headers: &'a [(HeaderName, String)],
    allowed_time: Duration,
}

impl<'a> HttpClient<'a> {
    /// It connects to nothing yet.
    pub fn new(limits: DownloadLimits, listener: &'a dyn Fn(FetchEvent)) -> HttpClient<'a> {
        let silence = Some(limits.silence);
        // Even a plain address may redirect to HTTPS, or have a proxy that speaks it.
        let settings = hunkmail_http::settings(true)
            .accept_encoding("identity")
            .timeout_resolve(silence)
            .timeout_connect(silence)
            .timeout_recv_response(silence)
            .timeout_per_read(silence)
            .timeout_per_write(silence);
        HttpClient {
            limits,
            agent: settings.build().into(),
            listener,
        }
    }

    pub fn report(&self, event: FetchEvent) {
        (self.listener)(event);
    }

    /// Repeats `attempt` while it fails in a way that may pass.
    pub fn with_retries<T>(&self, attempt: impl Fn() -> Result<T>) -> Result<T> {
        let mut usual_wait = FIRST_WAIT;
        for _ in 1..MAX_TRIES {
            let error = match attempt() {
                Err(error) if error.is_transient() => error,
                done => return done,
            };
            let wait = error.asked_wait().unwrap_or(usual_wait);
            if wait > LONGEST_WAIT {
                return Err(error);
            }
            let cause = &error;
            self.report(FetchEvent::Waiting { wait, cause });
            std::thread::sleep(wait);
            usual_wait *= 2;
        }
        attempt()
    }

    /// The answer at the end of any redirects, whatever its status.
    pub fn send(
        &self,
        method: Method,
        url: &Url,
        headers: &[(HeaderName, String)],
    ) -> Result<HttpResponse> {
        let parts = RequestParts {
            method,
            headers,
            allowed_time: self.limits.duration,
        };
        self.follow(url, &parts)
    }

    /// Reads an answer into memory, trying again after a failure that may pass.
    pub fn page(&self, url: &Url, extent: PageExtent) -> Result<WebPage> {
        let usual_time = self.limits.silence * SILENCES_FOR_A_PAGE;
        let parts = RequestParts {
            method: Method::GET,
            headers: &[],
            allowed_time: usual_time.min(self.limits.duration),
        };
        self.with_retries(|| self.follow(url, &parts)?.into_page(extent))
    }

    /// The same for a page that a site need not have.
    pub fn page_if_there(&self, url: &Url, extent: PageExtent) -> Result<Option<WebPage>> {
        match self.page(url, extent) {
            Err(error) if error.is_absence() => Ok(None),
            page => page.map(Some),
        }
    }

    /// ureq would follow a redirect to any host.
    fn follow(&self, url: &Url, parts: &RequestParts) -> Result<HttpResponse> {
        let mut url = url.clone();
        for _ in 0..MAX_REDIRECTS {
            let answer = self.ask(&url, parts)?;
            let Some(target) = answer.redirect_target() else {
                return Ok(answer);
            };
            if !is_same_site(&url, &target) {
                let (from, to) = (Redacted::from(&url), Redacted::from(&target));
                return Err(Error::Foreign(from, to));
            }
            url = target;
        }
        Err(Error::not_mail(&url, "it redirects without end"))
    }

    fn ask(&self, url: &Url, parts: &RequestParts) -> Result<HttpResponse> {
        let (variable, proxy) = match proxy::variable_for(url) {
            Some(ProxyVariable { name, proxy: None }) => {
                return Err(Error::BadProxy { variable: name });
            }
            Some(ProxyVariable { name, proxy }) => (Some(name), proxy),
            None => (None, None),
        };
        let mut request = Request::builder().method(&parts.method).uri(url.as_str());
        for (name, value) in parts.headers {
            request = request.header(name, value);
        }
        let refuse = |error| Error::bad_url(url.as_str(), error);
        let allowed_time = parts.allowed_time;
        // A POST must say that its body is empty, and a GET must have none.
        let sent = match parts.method {
            Method::POST => self.run(request.body("").map_err(refuse)?, proxy, allowed_time),
            _ => self.run(request.body(()).map_err(refuse)?, proxy, allowed_time),
        };
        match sent {
            Ok(response) => Ok(HttpResponse {
                url: url.clone(),
                response,
                allowed_time,
            }),
            Err(error) => {
                let mut error = explain(url, error, allowed_time);
                // The proxy may be what failed.
                if let (Error::Network(_, cause), Some(variable)) = (&mut error, variable) {
                    *cause += &format!(" (through the proxy in ${variable})");
                }
                Err(error)
            }
        }
    }

    fn run(
        &self,
        request: Request<impl AsSendBody>,
        proxy: Option<Proxy>,
        allowed_time: Duration,
    ) -> Result<Response<Body>, ureq::Error> {
        let settings = self.agent.configure_request(request).proxy(proxy);
        let request = settings.timeout_global(Some(allowed_time)).build();
        self.agent.run(request)
    }
}

/// Sets apart the failures that another try would only repeat.
fn explain(url: &Url, error: ureq::Error, allowed_time: Duration) -> Error {
    if let ureq::Error::Timeout(Timeout::Global) = error {
        return Error::TooSlow(url.into(), allowed_time);
    }
    if let ureq::Error::Io(error) = &error
        && let Some(inner) = error.get_ref()
        && let Some(rustls::Error::InvalidCertificate(cause)) = inner.downcast_ref()
    {
        return Error::Certificate(url.into(), cause.to_string());
    }
    Error::Network(url.into(), error.to_string())
}

impl HttpResponse {
    pub fn status(&self) -> StatusCode {
        self.response.status()
    }

    pub fn header(&self, name: HeaderName) -> Option<&str> {
        self.response.headers().get(name)?.to_str().ok()
    }

    /// The length of the body, if the server told it.
    pub fn length(&self) -> Option<u64> {
        self.response.body().content_length()
    }

    /// If not, the body ends where the connection does, and a cut looks like its end.
    pub fn marks_its_end(&self) -> bool {
        self.length().is_some() || self.header(TRANSFER_ENCODING).is_some()
    }

    /// The error to give if the status is not what was wanted.
    pub fn refusal(&self) -> Error {
        let wait = self.header(RETRY_AFTER);
        let wait = wait.and_then(|value| read_retry_after(value, Utc::now()));
        Error::Status(Redacted::from(&self.url), self.status(), wait)
    }

    pub fn into_body(self) -> ResponseBody {
        ResponseBody {
            url: self.url,
            reader: self.response.into_body().into_reader(),
            allowed_time: self.allowed_time,
        }
    }

    fn into_page(self, extent: PageExtent) -> Result<WebPage> {
        if self.status() != StatusCode::OK {
            return Err(self.refusal());
        }
        let url = self.url.clone();
        let length = self.length();
        let mut body = self.into_body();
        let mut bytes = body.next(START_BYTES)?;
        if bytes.is_empty() {
            return Err(Error::empty(&url));
        }
        if extent == PageExtent::Whole || is_markup(&bytes) {
            bytes.extend(body.next(MAX_PAGE_BYTES)?);
        }
        if bytes.len() as u64 > MAX_PAGE_BYTES {
            let cause = format!("the page is larger than {} MiB", MAX_PAGE_BYTES / MEBIBYTE);
            return Err(Error::not_mail(&url, cause));
        }
        Ok(WebPage { url, bytes, length })
    }

    fn redirect_target(&self) -> Option<Url> {
        if !self.status().is_redirection() {
            return None;
        }
        let mut target = self.url.join(self.header(LOCATION)?).ok()?;
        target.set_fragment(None);
        Some(target)
    }
}

impl ResponseBody {
    /// The next `count` bytes, or fewer at the end.
    pub fn next(&mut self, count: u64) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        let read = self.reader.by_ref().take(count).read_to_end(&mut bytes);
        read.map_err(|error| self.broken_off(error))?;
        Ok(bytes)
    }

    /// As [`Read::read`].
    pub fn read(&mut self, buffer: &mut [u8]) -> Result<usize> {
        let read = self.reader.read(buffer);
        read.map_err(|error| self.broken_off(error))
    }

    fn broken_off(&self, error: io::Error) -> Error {
        explain(&self.url, error.into(), self.allowed_time)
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
    !has_login(to) && (from.origin() == to.origin() || is_upgrade)
}

#[cfg(test)]
mod tests {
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
            ("http://example.org/", "http://:pw@example.org/", false),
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
}
