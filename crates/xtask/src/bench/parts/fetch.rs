//! What `fetch` costs a server as its archive ages, and what a download costs as it grows.

use std::fs;
use std::process::Command;
use std::sync::atomic::Ordering;

use anyhow::{Context, Result};

use crate::bench::web_archive::{
    HYPERKITTY, MAIL_BYTES, MBOX, PIPERMAIL, PONY_MAIL, PUBLIC_INBOX, WebArchive,
};
use crate::bench::workspace::Workspace;
use crate::bench::{measure, table};

const FOLDER: &str = "fetched";
const AGES_IN_MONTHS: [u32; 2] = [12, 360];
const DOWNLOAD_MEGABYTES: [usize; 3] = [10, 100, 1000];

pub fn run(workspace: &Workspace) -> Result<()> {
    count_requests(workspace)?;
    measure_downloads(workspace)?;
    workspace.remove(FOLDER)
}

fn count_requests(workspace: &Workspace) -> Result<()> {
    let columns = ["Archive", "Months", "First run", "Nothing new"];
    table::heading("Requests of `fetch`", &columns);
    for (name, path) in [
        ("pipermail", PIPERMAIL),
        ("HyperKitty", HYPERKITTY),
        ("Pony Mail", PONY_MAIL),
        ("public-inbox, `--since`", PUBLIC_INBOX),
    ] {
        for months in AGES_IN_MONTHS {
            let WebArchive { origin, site } = WebArchive::start(months)?;
            let mut fetch = fresh_fetch(workspace, &format!("{origin}{path}"))?;
            let first_month = site.months.last().context("the archive is empty")?;
            fetch.arg(format!("--since={first_month}"));
            let mut cells = vec![months.to_string()];
            for _run in ["first", "second"] {
                measure::output(&mut fetch)?;
                cells.push(site.requests.swap(0, Ordering::SeqCst).to_string());
            }
            table::row(name, &cells);
        }
    }
    Ok(())
}

fn measure_downloads(workspace: &Workspace) -> Result<()> {
    let columns = [&["Download"], &measure::Cost::COLUMNS[..]].concat();
    table::heading("One download, checked but not indexed", &columns);
    let WebArchive { origin, site } = WebArchive::start(1)?;
    for megabytes in DOWNLOAD_MEGABYTES {
        let fetch = fresh_fetch(workspace, &format!("{origin}{MBOX}"))?;
        let mails = megabytes * 1_000_000 / MAIL_BYTES;
        site.mbox_mails.store(mails, Ordering::SeqCst);
        table::row(&format!("{megabytes} MB"), &measure::cost(&fetch)?.cells());

        site.mbox_mails.store(mails + 1, Ordering::SeqCst);
        let name = format!("{megabytes} MB again, compared mail by mail");
        table::row(&name, &measure::cost(&fetch)?.cells());
    }
    Ok(())
}

/// A `fetch` into an empty archive that indexes none of its mirrors.
fn fresh_fetch(workspace: &Workspace, url: &str) -> Result<Command> {
    workspace.remove(FOLDER)?;
    let data = workspace.path(FOLDER).join("data");
    fs::create_dir_all(&data)?;
    fs::write(data.join("hunkmail.toml"), "exclude = ['**/mirrors/**']\n")?;
    Ok(workspace.command(&workspace.hunkmail, &["-C", FOLDER, "fetch", url]))
}
