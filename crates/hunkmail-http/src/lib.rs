//! How hunkmail connects to a server, be it a web archive or a cluster: under which name, trusting
//! which authorities, and through which proxy. ureq does the work, and this is its one set-up.
//!
//! How long to wait and how often to ask again is left to the callers. A stranger's web server must
//! be left alone after a few tries, and one's own cluster is asked until it has recovered.
//!
//! This crate is internal to hunkmail, and its API may change in any release.

pub mod proxy;

use ureq::Agent;
use ureq::config::ConfigBuilder;
use ureq::tls::{Certificate, RootCerts, TlsConfig};
use ureq::typestate::AgentScope;

/// The name under which all requests go out, also those of git.
pub const USER_AGENT: &str = concat!("hunkmail/", env!("CARGO_PKG_VERSION"));

/// Settings under which ureq asks only the server that it is told to, and returns any status: it
/// neither picks a proxy nor follows a redirect.
///
/// Without `needs_tls`, they serve plain HTTP only, and save the time of reading the certificates.
pub fn settings(needs_tls: bool) -> ConfigBuilder<AgentScope> {
    let settings = Agent::config_builder()
        .user_agent(USER_AGENT)
        .proxy(None)
        .max_redirects(0)
        .http_status_as_error(false);
    if needs_tls {
        return settings.tls_config(tls_config());
    }
    settings
}

/// Trusts the system's authorities, or those in `SSL_CERT_FILE` and `SSL_CERT_DIR`.
fn tls_config() -> TlsConfig {
    // ureq is built without a provider of its own. This fails only if it has been done before.
    #[allow(deprecated, reason = "the other provider takes a minute to build")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    let mut authorities = Vec::new();
    for certificate in rustls_native_certs::load_native_certs().certs {
        authorities.push(Certificate::from_der(&certificate).to_owned());
    }
    let roots = RootCerts::from(authorities);
    TlsConfig::builder().root_certs(roots).build()
}

/// Whether the status says that a server, or a gateway before it, is busy or out of reach for now.
pub fn is_unavailable(status: u16) -> bool {
    matches!(status, 408 | 429 | 502..=504)
}
