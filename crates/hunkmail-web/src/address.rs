//! The site's own addresses.

use std::str::FromStr;

use axum::http::Uri;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'-')
    .remove(b'_')
    .remove(b'.')
    .remove(b':')
    .remove(b'/');

/// Where a reverse proxy offers the site.
#[derive(Clone, Debug)]
pub struct PublicUrl {
    pub(crate) host: String,
    pub(crate) origin: String,
    /// Without a final slash.
    pub(crate) path: String,
}

impl FromStr for PublicUrl {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<PublicUrl, Self::Err> {
        let read = || {
            let url: Uri = text.parse().ok()?;
            let origin = format!(
                "{}://{}",
                url.scheme_str()
                    .filter(|scheme| matches!(*scheme, "http" | "https"))?,
                url.authority()?
            );
            Some(PublicUrl {
                host: url.host()?.into(),
                origin,
                path: url.path().trim_end_matches('/').into(),
            })
        };
        read().ok_or("write a whole URL, such as https://lists.example.org/history/")
    }
}

/// `path` with the parameters that are not empty.
pub fn with_parameters(path: &str, parameters: &[(&str, &str)]) -> String {
    let given = parameters.iter().filter(|(_, value)| !value.is_empty());
    let pairs: Vec<_> = given
        .map(|(name, value)| format!("{name}={}", utf8_percent_encode(value, ESCAPED)))
        .collect();
    format!(
        "{path}{}{}",
        if pairs.is_empty() { "" } else { "?" },
        pairs.join("&")
    )
}
