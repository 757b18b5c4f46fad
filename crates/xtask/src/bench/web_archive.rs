//! A list's web archive on loopback, in each archiver's layout. It makes up its mail as it sends it.

use std::io::{self, BufRead, BufReader, BufWriter, Write};
use std::net::{TcpListener, TcpStream};
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::Result;
use chrono::{Datelike, Months, NaiveDate, Utc};
use flate2::write::GzEncoder;

pub const MAIL_BYTES: usize = 10_000;
pub const PIPERMAIL: &str = "/pipermail/lamp/";
pub const HYPERKITTY: &str = "/list/lamp@example.org/";
pub const PONY_MAIL: &str = "/list.html?lamp@example.org";
pub const PUBLIC_INBOX: &str = "/lamp/";
pub const MBOX: &str = "/lamp.mbox";

pub struct WebArchive {
    pub origin: String,
    pub site: Arc<Site>,
}

pub struct Site {
    /// Each has one mail. The latest is first.
    pub months: Vec<NaiveDate>,
    /// How many mails [`MBOX`] has. The latest is first, so a new one moves all others.
    pub mbox_mails: AtomicUsize,
    pub requests: AtomicUsize,
}

impl WebArchive {
    /// It serves until the benchmark ends.
    pub fn start(months: u32) -> Result<WebArchive> {
        let today = Utc::now().date_naive();
        let this_month = today.with_day(1).unwrap_or(today);
        let months = (0..months).map(|age| this_month - Months::new(age));
        let site = Arc::new(Site {
            months: months.collect(),
            mbox_mails: AtomicUsize::new(0),
            requests: AtomicUsize::new(0),
        });
        let listener = TcpListener::bind("127.0.0.1:0")?;
        let origin = format!("http://{}", listener.local_addr()?);
        let serving = site.clone();
        std::thread::spawn(move || {
            for client in listener.incoming().flatten() {
                // A client that wants only the start of a file hangs up early.
                let _ = serving.serve(&client);
            }
        });
        Ok(WebArchive { origin, site })
    }
}

impl Site {
    fn serve(&self, client: &TcpStream) -> io::Result<()> {
        let lines = BufReader::new(client).lines().map_while(Result::ok);
        let head: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
        let path = head.first().and_then(|line| line.split(' ').nth(1));
        let path = path.unwrap_or_default();
        self.requests.fetch_add(1, Ordering::SeqCst);

        let mut out = BufWriter::new(client);
        if path == MBOX {
            let mails = self.mbox_mails.load(Ordering::SeqCst);
            send_mails(&mut out, self.months[0], 0..mails)?;
        } else if let Some(age) = self.months.iter().position(|month| is_of(path, *month)) {
            send_mails(&mut out, self.months[age], age..age + 1)?;
        } else {
            let page = self.page(path)?;
            send_head(&mut out, page.len())?;
            out.write_all(&page)?;
        }
        out.flush()
    }

    fn page(&self, path: &str) -> io::Result<Vec<u8>> {
        let each_month = |form| {
            let items = self.months.iter().map(|day| day.format(form).to_string());
            items.collect::<Vec<_>>().join(",")
        };
        let page = match path {
            PIPERMAIL => each_month("<a href=%Y-%B.txt>"),
            HYPERKITTY => each_month("<a href=%Y/%m/>"),
            PUBLIC_INBOX => "<a href=_/text/help/>".into(),
            "/lamp/manifest.js.gz" => {
                let mut manifest = GzEncoder::new(Vec::new(), flate2::Compression::fast());
                manifest.write_all(br#"{"/lamp/git/0.git": {}}"#)?;
                return manifest.finish();
            }
            _ => {
                let counts = each_month(r#""%Y-%m": 1"#);
                format!(r#"{{"firstYear": 1970, "active_months": {{{counts}}}}}"#)
            }
        };
        Ok(page.into())
    }
}

/// Whether any of the archivers has this path for that month's mail.
fn is_of(path: &str, month: NaiveDate) -> bool {
    let forms = ["/%Y-%B.txt", "start=%Y-%m", "date=%Y-%m", "dt:%Y%m"];
    let mut marks = forms.iter().map(|form| month.format(form).to_string());
    marks.any(|mark| path.contains(&mark))
}

fn send_head(out: &mut impl Write, length: usize) -> io::Result<()> {
    write!(out, "HTTP/1.1 200 OK\r\nConnection: close\r\n")?;
    write!(out, "Content-Length: {length}\r\n\r\n")
}

fn send_mails(out: &mut impl Write, day: NaiveDate, numbers: Range<usize>) -> io::Result<()> {
    send_head(out, numbers.len() * MAIL_BYTES)?;
    let date = day.format("%a, %d %b %Y 09:00:00 +0000");
    let text = "The lamp turns once in twelve seconds.\n".repeat(MAIL_BYTES / 30);
    for number in numbers.rev() {
        let head = format!(
            "From ada@example.org Mon Jun  3 09:00:00 2024\nFrom: ada@example.org\n\
             Date: {date}\nSubject: lamp\nMessage-ID: <{number}@example.org>\n\n"
        );
        let body = &text[..MAIL_BYTES - head.len() - "\n\n".len()];
        write!(out, "{head}{body}\n\n")?;
    }
    Ok(())
}
