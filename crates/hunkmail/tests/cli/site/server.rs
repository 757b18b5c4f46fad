//! A running `serve`, and requests to it.

use std::io::{BufRead, BufReader};

use ureq::http::Response;
use ureq::typestate::WithoutBody;
use ureq::{Agent, RequestBuilder};

use super::page::{Link, Page};
use crate::support::mail::{diff, mail};
use crate::support::script::indexed_round_trip;
use crate::support::{Running, Sandbox};

pub const MARKUP: &str =
    "<script>document.title='owned'</script><img src=x onerror=alert(1)>\"'&amp;]]>";

/// One page of each kind, on the demo.
pub const EACH_KIND_OF_PAGE: [&str; 21] = [
    "/",
    "/?q=period",
    "/?q=markup",
    "/?q=horn+or+lens",
    "/?q=(horn",
    "/r/r42?q=night",
    "/r/r41?view=split",
    "/r/dimv2.2@example.org",
    "/thread/dim.bo@example.org",
    "/series/dimv2.0@example.org",
    "/compare/dimv2.0@example.org",
    "/log?path=horn.c",
    "/file?path=horn.c&at=r42",
    "/blame?path=horn.c&at=r42",
    "/person?name=Bo+S%C3%B8ndergaard",
    "/syntax",
    "/queue",
    "/r/dim.2@example.org",
    "/r/dim.2@example.org?view=split",
    "/r/80cd7e5",
    "/blame?path=lens.c&comments=1",
];

pub struct Site {
    pub server: Running,
    pub sandbox: Sandbox,
    pub origin: String,
}

/// `1@example.org`, which has markup in every field.
fn mail_with_markup() -> String {
    let change = diff("<b>x<b>.html", &format!("+markup {MARKUP}"));
    let body = format!("markup {MARKUP}\x01\n---\n{change}");
    mail(1, &format!("[PATCH] markup {MARKUP}"), "", &body).replace("Ada Lind", "\"<i>Ada</i>\"")
}

impl Site {
    pub fn demo() -> Site {
        Site::start(&[])
    }

    /// Serves the demo and the mail with markup.
    pub fn start(options: &[&str]) -> Site {
        let sandbox = Sandbox::demo();
        sandbox.write("archive/data/markup", mail_with_markup());
        sandbox.run(&["index"]).ok();
        Site::serving(sandbox, options)
    }

    /// Serves only this mail.
    pub fn with_mail(mbox: impl AsRef<[u8]>) -> Site {
        Site::serving(Sandbox::with_mail(mbox), &[])
    }

    pub fn serving(sandbox: Sandbox, options: &[&str]) -> Site {
        let child = sandbox.start(&[&["serve", "--listen", "127.0.0.1:0"], options].concat());
        let mut server = Running { child };

        // "serving ARCHIVE at http://127.0.0.1:PORT/"
        let mut greeting = String::new();
        let messages = server.child.stderr.as_mut().unwrap();
        BufReader::new(messages).read_line(&mut greeting).unwrap();
        let (_, url) = greeting.split_once("http://").expect(&greeting);
        let (address, _) = url.split_once('/').unwrap();
        Site {
            server,
            sandbox,
            origin: format!("http://{address}"),
        }
    }

    /// Serves a repository, and the two versions and reviews of a patch that landed in it.
    pub fn with_repository() -> Site {
        let sandbox = indexed_round_trip();
        Site::serving(sandbox, &[])
    }

    /// Writes a file under `data/`, and indexes it.
    pub fn add_mail(&self, name: &str, mbox: impl AsRef<[u8]>) {
        self.sandbox.write(&format!("archive/data/{name}"), mbox);
        self.sandbox.run(&["index"]).ok();
    }

    pub fn request(&self, path: &str) -> RequestBuilder<WithoutBody> {
        let settings = Agent::config_builder()
            .proxy(None)
            .max_redirects(0)
            .http_status_as_error(false);
        Agent::from(settings.build()).get(format!("{}{path}", self.origin))
    }

    pub fn get(&self, path: &str) -> Response<String> {
        let response = self.request(path).call().unwrap();
        response.map(|mut body| body.read_to_string().unwrap())
    }

    #[track_caller]
    pub fn page(&self, path: &str) -> Page {
        Page::read(&self.text(path))
    }

    #[track_caller]
    pub fn json(&self, path: &str) -> serde_json::Value {
        serde_json::from_str(&self.text(path)).unwrap()
    }

    /// The page that a link leads to, which must have the link's anchor.
    #[track_caller]
    pub fn follow(&self, link: &Link) -> Page {
        let page = self.page(link.path());
        if let Some(anchor) = link.anchor() {
            assert!(page.ids.contains(anchor), "{} has no anchor", link.href);
        }
        page
    }

    /// The body of an answer that must succeed.
    #[track_caller]
    pub fn text(&self, path: &str) -> String {
        let response = self.get(path);
        assert_eq!(response.status(), 200, "{path}: {}", response.body());
        response.into_body()
    }
}
