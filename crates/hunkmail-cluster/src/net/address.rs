//! The setting: one or more nodes, and the archive's name among the cluster's indexes.

use std::fmt;
use std::str::FromStr;

use url::{Host, Url};

use crate::error::{Error, Result};

/// OpenSearch allows 255 bytes, and the indexes' names add to this one.
const MAX_NAME_BYTES: usize = 200;

/// `http://HOST:9200/NAME`, or several such with commas between. One name is enough for all.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Address {
    /// Each without a final slash.
    pub(crate) nodes: Vec<String>,
    pub(crate) name: String,
    /// Nobody on the network can read what is sent to any node.
    pub(crate) is_private: bool,
}

impl FromStr for Address {
    type Err = Error;

    /// No error repeats the text, since it may have a password in it.
    fn from_str(text: &str) -> Result<Address> {
        if text.contains('@') {
            return Err(invalid(
                "has a user or password in it; \
                 set HUNKMAIL_CLUSTER_USER and HUNKMAIL_CLUSTER_PASSWORD in its place",
            ));
        }
        let mut address = Address {
            nodes: Vec::new(),
            name: String::new(),
            is_private: true,
        };
        for part in text.split(',') {
            address.add(part.trim())?;
        }
        let is_plain = |byte: u8| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-' | b'_');
        let name = &address.name;
        if !name.starts_with(char::is_alphanumeric)
            || !name.bytes().all(is_plain)
            || name.len() > MAX_NAME_BYTES
        {
            return Err(invalid(
                "must end in a name of small letters, digits, - and _, as in http://HOST:9200/mail",
            ));
        }
        Ok(address)
    }
}

impl Address {
    fn add(&mut self, text: &str) -> Result<()> {
        let url = match Url::parse(text) {
            Ok(url) if matches!(url.scheme(), "http" | "https") => url,
            _ => return Err(invalid("is not like http://HOST:9200/NAME")),
        };
        if url.query().is_some() || url.fragment().is_some() {
            return Err(invalid("has a ? or # in it"));
        }
        // What comes before the name is the path of a reverse proxy.
        let path = url.path().trim_end_matches('/');
        let (prefix, name) = path.rsplit_once('/').unwrap_or_default();
        if self.name.is_empty() {
            self.name = name.into();
        } else if !name.is_empty() && name != self.name {
            return Err(invalid("gives its nodes different names"));
        }
        self.nodes.push(url.origin().ascii_serialization() + prefix);
        self.is_private &= url.scheme() == "https" || is_loopback(&url);
        Ok(())
    }

    pub(crate) fn has_tls(&self) -> bool {
        self.nodes.iter().any(|node| node.starts_with("https:"))
    }
}

fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Domain(name)) => name == "localhost",
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        None => false,
    }
}

fn invalid(fault: &str) -> Error {
    Error::Setting(format!("the cluster's address {fault}"))
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let urls = self.nodes.iter();
        let urls: Vec<_> = urls.map(|node| format!("{node}/{}", self.name)).collect();
        f.write_str(&urls.join(","))
    }
}

#[cfg(test)]
mod tests {
    use super::Address;

    #[test]
    fn nodes_share_one_name() {
        for (text, shown, is_private) in [
            ("http://localhost:1/m/", "http://localhost:1/m", true),
            ("http://[::1]:1/m", "http://[::1]:1/m", true),
            ("https://a/os/m-2", "https://a/os/m-2", true),
            ("https://a, http://b/m", "https://a/m,http://b/m", false),
            ("http://a/m,http://b", "http://a/m,http://b/m", false),
        ] {
            let address: Address = text.parse().unwrap();
            assert_eq!(address.to_string(), shown);
            assert_eq!(address.is_private, is_private, "{text}");
        }
    }

    #[test]
    fn a_bad_address_is_refused_without_being_repeated() {
        for (text, fault) in [
            ("", "is not like"),
            ("secret:9200/m", "is not like"),
            ("http://a/m,", "is not like"),
            ("http://ada:secret@a/m", "password"),
            ("http://a/m?token=secret", "has a ?"),
            ("http://a/m,http://b/n", "different names"),
            ("http://a", "must end in a name"),
            ("http://a/Mail", "must end in a name"),
            ("http://a/_all", "must end in a name"),
            ("http://a/m*", "must end in a name"),
            ("http://a/m.0", "must end in a name"),
        ] {
            let error = text.parse::<Address>().unwrap_err().to_string();
            assert!(error.contains(fault), "{text}: {error}");
            assert!(!error.contains("secret"), "{error}");
        }
    }
}
