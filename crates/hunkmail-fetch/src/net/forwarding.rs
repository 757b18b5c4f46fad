//! Plain HTTP through a proxy. ureq would ask for a tunnel, which a proxy such as Squid allows only
//! to the port of HTTPS. curl names the whole URL in its request instead, and so does this:
//!
//! ```text
//! GET http://example.org/lamp/ HTTP/1.1
//! ```
//!
//! ureq can only ask the proxy for the path `/http://example.org/lamp/`, so the connection drops
//! that first slash.

use data_encoding::BASE64;
use ureq::http::header::{HOST, PROXY_AUTHORIZATION};
use ureq::http::request::Builder;
use ureq::unversioned::transport::{Buffers, ConnectionDetails, Connector, NextTimeout, Transport};
use ureq::{Error, Proxy, ProxyProtocol};
use url::{Position, Url};

/// Addresses a request for `url` to the proxy.
pub fn address(request: Builder, url: &Url, proxy: &Proxy) -> Builder {
    let scheme = match proxy.protocol() {
        ProxyProtocol::Https => "https",
        _ => "http",
    };
    let request = request
        .uri(format!(
            "{scheme}://{}:{}/{url}",
            proxy.host(),
            proxy.port()
        ))
        .header(HOST, &url[Position::BeforeHost..Position::AfterPort]);
    let Some(user) = proxy.username() else {
        return request;
    };
    let login = format!("{user}:{}", proxy.password().unwrap_or_default());
    let credentials = format!("Basic {}", BASE64.encode(login.as_bytes()));
    request.header(PROXY_AUTHORIZATION, credentials)
}

/// The last link in a chain of connectors.
#[derive(Debug)]
pub struct Forwarding;

#[derive(Debug)]
pub struct Connection<T>(T);

impl<T: Transport> Connector<T> for Forwarding {
    type Out = Connection<T>;

    fn connect(&self, _: &ConnectionDetails, open: Option<T>) -> Result<Option<Self::Out>, Error> {
        Ok(open.map(Connection))
    }
}

impl<T: Transport> Transport for Connection<T> {
    fn transmit_output(&mut self, mut amount: usize, timeout: NextTimeout) -> Result<(), Error> {
        let output = &mut self.0.buffers().output()[..amount];
        for opening in ["GET /", "POST /"] {
            if output.starts_with(opening.as_bytes()) {
                output.copy_within(opening.len().., opening.len() - 1);
                amount -= 1;
            }
        }
        self.0.transmit_output(amount, timeout)
    }

    fn buffers(&mut self) -> &mut dyn Buffers {
        self.0.buffers()
    }

    fn await_input(&mut self, timeout: NextTimeout) -> Result<bool, Error> {
        self.0.await_input(timeout)
    }

    fn is_open(&mut self) -> bool {
        self.0.is_open()
    }

    fn is_tls(&self) -> bool {
        self.0.is_tls()
    }
}
