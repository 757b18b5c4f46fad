//! The site's own addresses: where a proxy offers it, and how its links are written.

use std::str::FromStr;

use axum::http::Uri;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

/// Colons and slashes stay, so that `path:kernel/sched/` can be read in the address bar.
/// `form_urlencoded` would escape them.
pub const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'-')
    .remove(b'_')
    .remove(b'.')
    .remove(b':')
    .remove(b'/');

/// Where a reverse proxy offers the site.
#[derive(Clone, Debug)]
pub struct PublicUrl {
    pub(crate) host: String,
    /// The scheme, the host and any port.
    pub(crate) origin: String,
    /// Without a final slash.
    pub(crate) path: String,
}

impl PublicUrl {
    fn read(text: &str) -> Option<PublicUrl> {
        let url: Uri = text.parse().ok()?;
        let scheme = url.scheme_str()?;
        if !matches!(scheme, "http" | "https") {
            return None;
        }
        let authority = url.authority()?;
        Some(PublicUrl {
            host: authority.host().into(),
            origin: format!("{scheme}://{authority}"),
            path: url.path().trim_end_matches('/').into(),
        })
    }
}

impl FromStr for PublicUrl {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<PublicUrl, Self::Err> {
        PublicUrl::read(text).ok_or("write a whole URL, such as https://lists.example.org/history/")
    }
}

/// A link to one of the site's pages, built parameter by parameter.
#[derive(Clone)]
pub struct SiteUrl(pub String);

impl SiteUrl {
    /// An empty value is left out.
    pub fn with(mut self, name: &str, value: &str) -> SiteUrl {
        if value.is_empty() {
            return self;
        }
        let separator = if self.0.contains('?') { '&' } else { '?' };
        let [name, value] = [name, value].map(|text| utf8_percent_encode(text, ESCAPED));
        self.0 += &format!("{separator}{name}={value}");
        self
    }

    pub fn with_number(self, name: &str, value: usize) -> SiteUrl {
        self.with(name, &value.to_string())
    }

    pub fn finish(self) -> String {
        self.0
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_public_url_is_split_into_host_origin_and_path() {
        for (text, expected) in [
            ("http://example.org", "example.org http://example.org "),
            (
                "https://example.org/a/",
                "example.org https://example.org /a",
            ),
            ("http://[::1]:81/a/b", "[::1] http://[::1]:81 /a/b"),
        ] {
            let PublicUrl { host, origin, path } = text.parse().unwrap();
            assert_eq!(format!("{host} {origin} {path}"), expected);
        }
        for text in ["", "/history", "example.org", "ftp://example.org/"] {
            assert!(text.parse::<PublicUrl>().is_err(), "{text}");
        }
    }

    #[test]
    fn a_value_cannot_leave_its_parameter() {
        for (value, expected) in [
            ("", "/?file=2"),
            ("path:a/b_c-d.h", "/?q=path:a/b_c-d.h&file=2"),
            ("a b+c", "/?q=a%20b%2Bc&file=2"),
            ("&a=#\"<%", "/?q=%26a%3D%23%22%3C%25&file=2"),
            ("é", "/?q=%C3%A9&file=2"),
        ] {
            let address = SiteUrl("/".into()).with("q", value);
            assert_eq!(address.with_number("file", 2).finish(), expected);
        }
    }
}
