//! `hunkmail serve`: opens the port, and hands the archive to the site.

use std::net::TcpListener;

use anyhow::{Context as _, Result};
use hunkmail_web::PublicUrl;

use crate::context::Context;
use crate::outcome::Outcome;
use crate::signals;
use crate::terminal::messages;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  hunkmail serve
  hunkmail serve --listen 127.0.0.1:9000 --public-url https://lists.example.org/history/")]
pub struct ServeArguments {
    /// The address and port; anyone who can reach it can read the whole archive
    #[arg(long, value_name = "ADDRESS", default_value = "127.0.0.1:8080")]
    listen: String,
    /// Where a reverse proxy offers the site: its host is accepted, and links begin with its path
    #[arg(long, value_name = "URL")]
    public_url: Option<PublicUrl>,
}

impl ServeArguments {
    pub fn run(self, context: &Context) -> Result<Outcome> {
        let index = context.index()?;
        let listener = TcpListener::bind(&self.listen)
            .with_context(|| format!("cannot listen on {}", self.listen))?;
        let greeting = format!(
            "serving {} at http://{}/",
            index.archive().root().display(),
            listener.local_addr()?
        );
        hunkmail_web::serve(index, listener, self.public_url, || {
            signals::leave_to_site();
            messages::note(greeting);
        })?;
        Ok(Outcome::Success)
    }
}
