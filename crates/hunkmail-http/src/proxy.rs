//! Which proxy the environment names for a URL. The rules are curl's, and so git's too.
//!
//! ureq's own `Proxy::try_from_env` would disagree with the git that `fetch` runs: it takes any of
//! the variables for any scheme, knows no networks in `no_proxy`, and connects directly if it cannot
//! read a value.

use std::net::IpAddr;

use ureq::{Proxy, ProxyProtocol};
use url::{Host, Url};

/// `HTTP_PROXY` does not count, since a request's `Proxy` header sets it in a CGI program.
const FOR_HTTP: &[&str] = &["http_proxy", "all_proxy", "ALL_PROXY"];
const FOR_HTTPS: &[&str] = &["https_proxy", "HTTPS_PROXY", "all_proxy", "ALL_PROXY"];
const FOR_EXCEPTIONS: &[&str] = &["no_proxy", "NO_PROXY"];
const DEFAULT_PORT: u16 = 1080;
const DEFAULT_HTTPS_PORT: u16 = 443;

/// A variable of the environment that names a proxy.
pub struct ProxyVariable {
    /// What a message may show. The value may have a password in it.
    pub name: &'static str,
    /// `None` if the value is no proxy. That is an error, and never a reason to connect directly.
    pub proxy: Option<Proxy>,
}

/// The variable that applies to the URL, or `None` for a direct connection.
pub fn variable_for(url: &Url) -> Option<ProxyVariable> {
    choose(url, |name| {
        Some(std::env::var_os(name)?.to_string_lossy().into_owned())
    })
}

fn choose(url: &Url, environment: impl Fn(&str) -> Option<String>) -> Option<ProxyVariable> {
    let if_set = |name: &&'static str| {
        let value = environment(name).filter(|value| !value.is_empty())?;
        Some((*name, value))
    };
    if let Some((_, exceptions)) = FOR_EXCEPTIONS.iter().find_map(if_set)
        && is_excepted(url, &exceptions)
    {
        return None;
    }
    let names = match url.scheme() {
        "https" => FOR_HTTPS,
        _ => FOR_HTTP,
    };
    let (name, value) = names.iter().find_map(if_set)?;
    let proxy = read_proxy(&value).ok();
    Some(ProxyVariable { name, proxy })
}

fn read_proxy(value: &str) -> Result<Proxy, ureq::Error> {
    let scheme = if value.contains("://") { "" } else { "http://" };
    let given = Proxy::new(&format!("{scheme}{value}"))?;
    if given.uri().port().is_some() {
        return Ok(given);
    }
    // ureq's own default for an HTTP proxy is 80.
    let port = match given.protocol() {
        ProxyProtocol::Https => DEFAULT_HTTPS_PORT,
        _ => DEFAULT_PORT,
    };
    let authority = given.uri().authority().map_or("", |all| all.as_str());
    Proxy::new(&format!("{}://{authority}:{port}", given.protocol()))
}

fn is_excepted(url: &Url, exceptions: &str) -> bool {
    if exceptions == "*" {
        return true;
    }
    let mut entries = exceptions.split([',', ' ', '\t']);
    entries.any(|entry| match url.host() {
        Some(Host::Domain(name)) => is_in_domain(name, entry),
        Some(Host::Ipv4(address)) => is_in_network(address.into(), entry),
        Some(Host::Ipv6(address)) => is_in_network(address.into(), entry),
        None => false,
    })
}

fn is_in_domain(name: &str, domain: &str) -> bool {
    let name = format!(".{}", name.trim_end_matches('.'));
    name.ends_with(&format!(".{}", domain.trim_matches('.').to_lowercase()))
}

/// `entry` is one address, or a network such as `192.0.2.0/24`.
fn is_in_network(address: IpAddr, entry: &str) -> bool {
    let (network, prefix) = match entry.split_once('/') {
        Some((network, prefix)) => (network, prefix.parse().ok()),
        None => (entry, None),
    };
    let (shared_bits, all_bits) = match (address, network.parse()) {
        (IpAddr::V4(a), Ok(IpAddr::V4(b))) => ((a.to_bits() ^ b.to_bits()).leading_zeros(), 32),
        (IpAddr::V6(a), Ok(IpAddr::V6(b))) => ((a.to_bits() ^ b.to_bits()).leading_zeros(), 128),
        _ => return false,
    };
    // curl takes a prefix of 0 for none.
    shared_bits >= prefix.filter(|bits| *bits > 0).unwrap_or(all_bits)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// `variables` are words of the form `NAME=VALUE`.
    fn chosen(url: &str, variables: &str) -> String {
        let environment = |wanted: &str| {
            let mut pairs = variables.split(' ').filter_map(|word| word.split_once('='));
            let (_, value) = pairs.find(|(name, _)| *name == wanted)?;
            Some(value.to_string())
        };
        match choose(&url.parse().unwrap(), environment).map(|variable| variable.proxy) {
            Some(Some(proxy)) => format!("{} {}:{}", proxy.protocol(), proxy.host(), proxy.port()),
            Some(None) => "refused".into(),
            None => "direct".into(),
        }
    }

    #[test]
    fn the_variable_of_the_scheme_comes_first_and_lower_case_before_upper() {
        for (scheme, variables, expected) in [
            ("http", "ALL_PROXY=b:2 http_proxy=a:1", "HTTP a:1"),
            ("http", "HTTP_PROXY=a:1 https_proxy=a:1", "direct"),
            ("https", "http_proxy=a:1", "direct"),
            ("https", "HTTPS_PROXY=b:2 https_proxy=a:1", "HTTP a:1"),
            ("https", "https_proxy= HTTPS_PROXY=b:2", "HTTP b:2"),
            ("https", "all_proxy=socks5h://a", "SOCKS5h a:1080"),
            ("http", "http_proxy=http://ada:secret@a/", "HTTP a:1080"),
            ("http", "http_proxy=a:80/", "HTTP a:80"),
            ("http", "http_proxy=https://a", "HTTPS a:443"),
            ("http", "http_proxy=ftp://a all_proxy=b:2", "refused"),
            ("http", "http_proxy=a:1 no_proxy=b NO_PROXY=*", "HTTP a:1"),
            ("http", "http_proxy=ftp://a NO_PROXY=*", "direct"),
        ] {
            let url = format!("{scheme}://example.org/");
            assert_eq!(chosen(&url, variables), expected, "{scheme}: {variables}");
        }
    }

    #[test]
    fn an_exception_is_a_domain_or_a_network() {
        for (host, exceptions, expected) in [
            ("example.org", "example.org", true),
            ("lists.example.org:81", "localhost, Example.ORG", true),
            ("example.org.", ".example.org", true),
            ("myexample.org", "example.org", false),
            ("lists.example.org", "*.example.org", false),
            ("example.org", "a,*", false),
            ("example.org", ",", false),
            ("192.0.2.7", "192.0.2.7", true),
            ("192.0.2.7", "2.7", false),
            ("192.0.2.7", "192.0.2.0/29", true),
            ("192.0.2.8", "192.0.2.0/29", false),
            ("[2001:db8::1]", "2001:db8::/32", true),
            ("[::1]", "::1", true),
        ] {
            let url = format!("http://{host}/").parse().unwrap();
            assert_eq!(is_excepted(&url, exceptions), expected, "{host}");
        }
    }
}
