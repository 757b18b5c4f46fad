//! The way to one site: directly or through a proxy, and with whose certificates.

use std::env;
use std::sync::Arc;
use std::time::Duration;

use ureq::http::request::Builder;
use ureq::http::{Method, Request};
use ureq::tls::{Certificate, RootCerts, TlsConfig};
use ureq::unversioned::resolver::DefaultResolver;
use ureq::unversioned::transport::{Connector, DefaultConnector};
use ureq::{Agent, Proxy, ProxyProtocol};
use url::Url;

use super::forwarding::{self, Forwarding};
use super::proxy;
use crate::error::Result;

pub const USER_AGENT: &str = concat!("hunkmail/", env!("CARGO_PKG_VERSION"));

#[derive(Clone)]
pub struct Route {
    pub agent: Agent,
    /// The variable that names its proxy.
    pub proxy_variable: Option<&'static str>,
    /// A proxy that takes the requests themselves, and is no tunnel.
    forwarder: Option<Proxy>,
}

impl Route {
    /// `silence` bounds each wait for the server.
    pub fn to(url: &Url, silence: Duration) -> Result<Route> {
        let chosen = proxy::choose(url, &|name| {
            Some(env::var_os(name)?.to_string_lossy().into_owned())
        })?;
        let proxy_variable = chosen.as_ref().map(|chosen| chosen.variable);
        let proxy = chosen.map(|chosen| chosen.proxy);
        let protocol = proxy.as_ref().map(Proxy::protocol);

        let mut config = Agent::config_builder()
            .user_agent(USER_AGENT)
            .accept_encoding("identity")
            .http_status_as_error(false)
            // The client follows redirects itself, to keep them on one site.
            .max_redirects(0)
            .timeout_resolve(Some(silence))
            .timeout_connect(Some(silence))
            .timeout_recv_response(Some(silence))
            .timeout_per_read(Some(silence))
            .timeout_per_write(Some(silence));
        if url.scheme() == "https" || protocol == Some(ProxyProtocol::Https) {
            config = config.tls_config(tls_config());
        }

        let speaks_http = matches!(protocol, Some(ProxyProtocol::Http | ProxyProtocol::Https));
        if url.scheme() == "http" && speaks_http {
            let config = config.proxy(None).build();
            let connector = DefaultConnector::default().chain(Forwarding);
            return Ok(Route {
                agent: Agent::with_parts(config, connector, DefaultResolver::default()),
                proxy_variable,
                forwarder: proxy,
            });
        }
        Ok(Route {
            agent: config.proxy(proxy).build().into(),
            proxy_variable,
            forwarder: None,
        })
    }

    pub fn request(&self, method: &Method, url: &Url) -> Builder {
        let request = Request::builder().method(method);
        match &self.forwarder {
            Some(proxy) => forwarding::address(request, url, proxy),
            None => request.uri(url.as_str()),
        }
    }
}

/// Trusts the system's authorities, or those in `SSL_CERT_FILE` and `SSL_CERT_DIR`.
fn tls_config() -> TlsConfig {
    let mut authorities = Vec::new();
    for certificate in rustls_native_certs::load_native_certs().certs {
        authorities.push(Certificate::from_der(&certificate).to_owned());
    }
    // ureq is built without a provider of its own, and panics on HTTPS unless it is given one.
    #[allow(
        deprecated,
        reason = "ring has no post-quantum key exchange, which public mail can do without"
    )]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    TlsConfig::builder()
        .unversioned_rustls_crypto_provider(provider)
        .root_certs(RootCerts::new_with_certs(&authorities))
        .build()
}
