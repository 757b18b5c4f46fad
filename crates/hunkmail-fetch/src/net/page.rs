//! A page that a server sent, and the links on it.

use html5gum::{Token, Tokenizer};
use hunkmail_sources::sniff::without_bom;
use url::Url;

use crate::error::{Error, Result};
use crate::redacted::has_login;

pub struct WebPage {
    /// The URL that gave it, after any redirects.
    pub url: Url,
    pub bytes: Vec<u8>,
    /// What the server said it has, of which `bytes` may be only the start.
    pub length: Option<u64>,
}

impl WebPage {
    /// The links to the page's own site. No other host is ever asked.
    pub fn links(&self) -> Vec<Url> {
        let mut links = self.links_anywhere();
        links.retain(|link| link.origin() == self.url.origin());
        links
    }

    /// With those to other sites, which may only be named to the user.
    pub fn links_anywhere(&self) -> Vec<Url> {
        let mut links = Vec::new();
        for token in Tokenizer::new(self.bytes.as_slice()) {
            let Ok(Token::StartTag(tag)) = token else {
                continue;
            };
            if let Some(target) = tag.attributes.get(b"href".as_slice())
                && let Ok(mut link) = self.url.join(&String::from_utf8_lossy(target))
                && matches!(link.scheme(), "http" | "https")
                && !has_login(&link)
            {
                link.set_fragment(None);
                links.push(link);
            }
        }
        links
    }
}

/// As [`Url::join`], with this crate's error.
pub fn join(base: &Url, link: &str) -> Result<Url> {
    let url = base.join(link);
    url.map_err(|error| Error::bad_url(base.as_str(), error))
}

/// The parts of a URL's path. A final slash gives an empty one.
pub fn segments(url: &Url) -> Vec<&str> {
    url.path().split('/').skip(1).collect()
}

/// The folder that the first `count` parts of the URL's path make up.
pub fn folder_above(url: &Url, count: usize) -> Url {
    let mut path = String::from("/");
    for segment in segments(url).into_iter().take(count) {
        path = format!("{path}{segment}/");
    }
    let mut folder = url.clone();
    folder.set_path(&path);
    folder.set_query(None);
    folder
}

/// Whether the bytes open with a tag, as no mail does.
pub fn is_markup(bytes: &[u8]) -> bool {
    without_bom(bytes).trim_ascii_start().starts_with(b"<")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_links_to_the_same_site_count() {
        let html = r#"<A HREF="a.txt"> <a name=top> <a href="/b?x=1&amp;y=2">
            <a href="//example.net/c"> <a href="//ada@example.org/d"> <a href="mailto:e">"#;
        let page = WebPage {
            url: "https://example.org/lamp/".parse().unwrap(),
            bytes: html.into(),
            length: None,
        };
        let links: Vec<_> = page.links().into_iter().map(String::from).collect();
        let expected = [
            "https://example.org/lamp/a.txt",
            "https://example.org/b?x=1&y=2",
        ];
        assert_eq!(links, expected);
    }

    #[test]
    fn markup_opens_with_a_tag() {
        for (text, expected) in [
            ("<!doctype html>", true),
            ("\u{feff}\r\n <html>", true),
            ("From: <ada@example.org>", false),
            ("", false),
        ] {
            assert_eq!(is_markup(text.as_bytes()), expected, "{text:?}");
        }
    }
}
