//! Requests: polite, bounded in time, and kept to the site that the user named.

use std::io::Read;
use std::sync::Arc;
use std::time::Duration;

use chrono::{DateTime, Utc};
use ureq::Body;
use ureq::http::{Method, Request, Response};
use ureq::tls::TlsConfig;
use url::Url;

use crate::{Error, Event, Report, Result};

pub(crate) const USER_AGENT: &str = concat!("hunkmail/", env!("CARGO_PKG_VERSION"));
const MAX_REDIRECTS: usize = 10;
const MAX_TRIES: u32 = 4;
const LONGEST_WAIT: Duration = Duration::from_secs(300);
const MAX_PAGE_BYTES: u64 = 16 << 20;

/// An HTTP client that takes its proxy from the environment.
pub struct Client {
    agent: ureq::Agent,
    pub(crate) timeout: Duration,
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

    /// The answer, if it is a success or "not modified", and the URL that gave it.
    pub(crate) fn send(
        &self,
        method: &Method,
        url: &Url,
        headers: &[(&str, String)],
    ) -> Result<(Url, Response<Body>)> {
        let mut url = url.clone();
        for _ in 0..MAX_REDIRECTS {
            let request = headers.iter().fold(
                Request::builder().method(method).uri(url.as_str()),
                |request, (name, value)| request.header(*name, value),
            );
            let answer = match *method {
                Method::POST => request.body("").map(|request| self.agent.run(request)),
                _ => request.body(()).map(|request| self.agent.run(request)),
            };
            let answer = answer
                .map_err(|error| Error::BadUrl(url.to_string(), error.to_string()))?
                .map_err(|error| Error::network(&url, error))?;
            let target = header(&answer, "location")
                .filter(|_| answer.status().is_redirection())
                .and_then(|target| url.join(&target).ok());
            match (answer.status().as_u16(), target) {
                (200 | 206 | 304, _) => return Ok((url, answer)),
                (_, Some(target)) if is_same_site(&url, &target) => url = target,
                (_, Some(target)) => return Err(Error::Foreign(url.into(), target.into())),
                (_, None) => {
                    return Err(Error::Status(
                        url.into(),
                        answer.status(),
                        retry_after(&answer),
                    ));
                }
            }
        }
        Err(Error::NotMail(
            url.into(),
            "it redirects without end".into(),
        ))
    }

    /// A page and its final URL. Of anything that `is_page` turns down by its start, only that start is read.
    pub(crate) fn page(
        &self,
        url: &Url,
        is_page: fn(&[u8]) -> bool,
        report: &mut Report,
    ) -> Result<(Url, Vec<u8>)> {
        with_retries(report, |_| {
            let (url, answer) = self.send(&Method::GET, url, &[])?;
            let (mut body, mut bytes) = (answer.into_body().into_reader(), Vec::new());
            body.by_ref()
                .take(1024)
                .read_to_end(&mut bytes)
                .map_err(|error| Error::network(&url, error))?;
            if is_page(&bytes) {
                body.take(MAX_PAGE_BYTES)
                    .read_to_end(&mut bytes)
                    .map_err(|error| Error::network(&url, error))?;
            }
            if bytes.len() as u64 > MAX_PAGE_BYTES {
                return Err(Error::NotMail(
                    url.into(),
                    format!("the page is larger than {} MiB", MAX_PAGE_BYTES >> 20),
                ));
            }
            Ok((url, bytes))
        })
    }
}

pub(crate) fn header(answer: &Response<Body>, name: &str) -> Option<String> {
    Some(answer.headers().get(name)?.to_str().ok()?.into())
}

/// Seconds, or a date (RFC 9110, section 10.2.3).
fn retry_after(answer: &Response<Body>) -> Option<Duration> {
    let value = header(answer, "retry-after")?;
    let until_date = || {
        Some(
            (DateTime::parse_from_rfc2822(&value).ok()?.to_utc() - Utc::now())
                .to_std()
                .unwrap_or_default(),
        )
    };
    value
        .trim()
        .parse()
        .ok()
        .map(Duration::from_secs)
        .or_else(until_date)
}

/// The same origin, or its upgrade to HTTPS.
fn is_same_site(from: &Url, to: &Url) -> bool {
    let is_upgrade = to.scheme() == "https"
        && from.host() == to.host()
        && from.port().is_none()
        && to.port().is_none();
    to.username().is_empty() && (from.origin() == to.origin() || is_upgrade)
}

pub(crate) fn with_retries<T>(
    report: &mut Report,
    mut attempt: impl FnMut(&mut Report) -> Result<T>,
) -> Result<T> {
    let mut tries = 0;
    loop {
        let error = match attempt(report) {
            Err(error) if error.is_passing() => error,
            done => return done,
        };
        tries += 1;
        let wait = if let Error::Status(_, _, Some(wait)) = error {
            wait
        } else {
            Duration::from_millis(250 << tries)
        };
        if tries == MAX_TRIES || wait > LONGEST_WAIT {
            return Err(error);
        }
        report(Event::Waiting(wait, &error));
        std::thread::sleep(wait);
    }
}

#[cfg(test)]
mod tests {
    use std::net::TcpListener;

    use super::*;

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
