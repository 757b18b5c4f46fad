//! The page on which Mailman describes a list, and links its archive: `listinfo/NAME` in version 2,
//! and Postorius's `lists/NAME.HOST/` in version 3.

use url::Url;

use crate::error::{Error, Result};
use crate::net::page::{WebPage, segments};
use crate::redacted::Redacted;

/// The pages for running a list, which end in its name as its archive does.
const SCRIPTS: [&str; 7] = [
    "admin",
    "admindb",
    "edithtml",
    "listinfo",
    "options",
    "roster",
    "subscribe",
];

/// The last two parts of a path: `pipermail` and `lamp`.
struct ListPath<'a> {
    parent: &'a str,
    name: &'a str,
}

impl ListPath<'_> {
    fn of(url: &Url) -> Option<ListPath<'_>> {
        match segments(url)[..] {
            [.., parent, name, "" | "index.html"] | [.., parent, name] => {
                Some(ListPath { parent, name })
            }
            _ => None,
        }
    }

    /// Postorius has `lamp.example.org` where HyperKitty has `lamp@example.org`.
    fn list_id(&self) -> String {
        self.name
            .replace("%40", ".")
            .replace('@', ".")
            .to_lowercase()
    }
}

/// `None` for any other page. Fails if the archive is one that cannot be fetched from here.
pub fn archive_of(page: &WebPage) -> Result<Option<Url>> {
    let Some(list) = ListPath::of(&page.url) else {
        return Ok(None);
    };
    if !matches!(list.parent, "listinfo" | "lists") {
        return Ok(None);
    }
    let Some(mut archive) = archive_link(page, &list) else {
        return Ok(None);
    };
    // A site that moved to HTTPS often still writes `http:` in its links.
    if archive.host() == page.url.host() && page.url.scheme() == "https" {
        let _ = archive.set_scheme("https");
    }

    let shown = Redacted::from(&archive);
    let refuse = |cause| Err(Error::bad_url(page.url.as_str(), cause));
    if ListPath::of(&archive).is_some_and(|archive| archive.parent == "private") {
        return refuse(format!("the list's archive, {shown}, needs a login"));
    }
    if archive.origin() != page.url.origin() {
        return refuse(format!("the list's archive is on another site, {shown}"));
    }
    Ok(Some(archive))
}

fn archive_link(page: &WebPage, list: &ListPath) -> Option<Url> {
    let mut other = None;
    for link in page.links_anywhere() {
        let Some(named) = ListPath::of(&link) else {
            continue;
        };
        if named.list_id() != list.list_id() || named.parent == list.parent {
            continue;
        }
        if matches!(named.parent, "pipermail" | "private" | "list") {
            return Some(link);
        }
        // A site may keep its archives under any name.
        if other.is_none() && list.parent == "listinfo" && !SCRIPTS.contains(&named.parent) {
            other = Some(link);
        }
    }
    other
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_page_of_a_list_leads_to_its_archive_or_says_why_not() {
        for (path, link, expected) in [
            ("listinfo/Dev", "/pipermail/dev/", "org/pipermail/dev/"),
            ("listinfo/dev/", "/archives/dev/", "org/archives/dev/"),
            ("listinfo/dev", "http://example.org/a/dev", "https://"),
            ("lists/dev.b.org/", "/list/dev@b.org/", "/list/dev@b.org/"),
            ("listinfo/dev", "/private/dev/", "needs a login"),
            ("listinfo/dev", "//example.net/a/dev/", "example.net/a/dev/"),
            ("listinfo/dev", "/pipermail/users/", "nothing"),
            ("about/dev", "/pipermail/dev/", "nothing"),
        ] {
            let html = format!("<a href=/mailman/admin/dev>Admin</a><a href={link}>Archives</a>");
            let page = WebPage {
                url: format!("https://example.org/m/{path}").parse().unwrap(),
                bytes: html.into(),
                length: None,
            };
            let outcome = match archive_of(&page) {
                Ok(archive) => archive.map_or("nothing".into(), String::from),
                Err(error) => error.to_string(),
            };
            assert!(outcome.contains(expected), "{path}: {outcome}");
        }
    }
}
