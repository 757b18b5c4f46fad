//! The read-only web site behind `hunkmail serve`.
//!
//! It runs no scripts and loads nothing from other hosts. This crate is internal to hunkmail, and
//! its API may change in any release.

mod address;
mod api;
mod failure;
mod guard;
mod pages;
mod site;

use std::io;
use std::net::TcpListener;
use std::sync::Arc;
use std::time::Duration;

use axum::routing::get;
use axum::{Router, middleware};
use hunkmail_index::Index;
use tokio::signal::unix::{SignalKind, signal};

pub use address::PublicUrl;
use site::Site;

/// How long the requests in progress may go on after a signal.
const GRACE: Duration = Duration::from_secs(3);

/// Serves until SIGINT or SIGTERM. `on_ready` is called once a signal would stop it cleanly.
pub fn serve(
    index: Index,
    listener: TcpListener,
    public_url: Option<PublicUrl>,
    on_ready: impl FnOnce(),
) -> io::Result<()> {
    let site = Arc::new(Site::new(index, listener.local_addr()?, public_url));
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()?;
    listener.set_nonblocking(true)?;
    let served = runtime.block_on(async {
        let (mut interrupt, mut terminate) = (
            signal(SignalKind::interrupt())?,
            signal(SignalKind::terminate())?,
        );
        let (stop, stopped) = tokio::sync::oneshot::channel::<()>();
        let server = axum::serve(tokio::net::TcpListener::from_std(listener)?, routes(site));
        let server = tokio::spawn(
            server
                .with_graceful_shutdown(async { _ = stopped.await })
                .into_future(),
        );
        on_ready();
        tokio::select! { _ = interrupt.recv() => {}, _ = terminate.recv() => {} }
        drop(stop);
        let _ = tokio::time::timeout(GRACE, server).await;
        Ok(())
    });
    runtime.shutdown_background();
    served
}

fn routes(site: Arc<Site>) -> Router {
    Router::new()
        .route("/", get(pages::search::page))
        .route("/r/{*reference}", get(pages::record::page))
        .route("/log", get(pages::log::page))
        .route("/syntax", get(pages::syntax))
        .route("/style.css", get(pages::style_sheet))
        .route("/feed", get(pages::feed::feed))
        .route("/patch/{*reference}", get(api::patch))
        .route("/raw/{*reference}", get(api::raw))
        .route("/api/search", get(api::search))
        .route("/api/record/{*reference}", get(api::record))
        .fallback(pages::not_found)
        .layer(middleware::from_fn_with_state(site.clone(), guard::guard))
        .with_state(site)
}
