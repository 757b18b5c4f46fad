//! `serve`, over HTTP and in a browser.

mod browser;
mod chromium;
mod http;

use std::io::{BufRead, BufReader};

use crate::support::Sandbox;
use crate::support::mail::{diff, mail};
use crate::support::tools::Running;

const MARKUP: &str =
    "<script>document.title='owned'</script><img src=x onerror=alert(1)>\"'&amp;]]>";

struct Site {
    sandbox: Sandbox,
    server: Running,
    origin: String,
}

impl Site {
    /// The demo, and one mail that has markup in every field.
    fn start(options: &[&str]) -> Site {
        let sandbox = Sandbox::demo();
        let body = format!(
            "markup {MARKUP}\x01\n---\n{}",
            diff("<b>x<b>.html", &format!("+markup {MARKUP}"))
        );
        let hostile = mail(1, &format!("[PATCH] markup {MARKUP}"), "", &body)
            .replace("Ada Lind", "\"<i>Ada</i>\"");
        sandbox.write("archive/data/markup", hostile);
        sandbox.run(&["index"]).ok();
        let mut server =
            Running(sandbox.start(&[&["serve", "--listen", "127.0.0.1:0"], options].concat()));
        let greeting = BufReader::new(server.0.stderr.as_mut().unwrap())
            .lines()
            .next()
            .unwrap()
            .unwrap();
        let address = greeting
            .split("http://")
            .nth(1)
            .unwrap()
            .split('/')
            .next()
            .unwrap();
        Site {
            origin: format!("http://{address}"),
            sandbox,
            server,
        }
    }
}
