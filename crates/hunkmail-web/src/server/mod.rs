//! The server's life, from the open port to the signal that ends it.

mod guard;
mod routes;

use std::io;
use std::net::TcpListener;
use std::sync::Arc;
use std::thread;
use std::time::Duration;

use hunkmail_archive::Index;
use tokio::sync::oneshot;

use self::routes::router;
use crate::links::site_url::PublicUrl;
use crate::site::Site;

/// How long the requests in progress may go on after a signal.
const GRACE: Duration = Duration::from_secs(3);

/// Serves until SIGINT or SIGTERM. `on_ready` is called once a signal would stop it cleanly.
pub fn serve(
    index: Index,
    listener: TcpListener,
    public_url: Option<PublicUrl>,
    on_ready: impl FnOnce(),
) -> io::Result<()> {
    let site = Site::new(index, listener.local_addr()?, public_url);
    thread::spawn(hunkmail_view::load_grammars);
    site.warm_up();
    // One thread is enough for the connections, since all work on the index has threads of its own.
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()?;
    let served = runtime.block_on(serve_until_signal(site, listener, on_ready));
    // Dropping the runtime would wait for searches whose answers nobody will read.
    runtime.shutdown_background();
    served
}

async fn serve_until_signal(
    site: Site,
    listener: TcpListener,
    on_ready: impl FnOnce(),
) -> io::Result<()> {
    #[cfg(unix)]
    let (mut interrupt, mut terminate) = {
        use tokio::signal::unix::{SignalKind, signal};
        (
            signal(SignalKind::interrupt())?,
            signal(SignalKind::terminate())?,
        )
    };
    #[cfg(windows)]
    let (mut interrupt, mut terminate) = {
        use tokio::signal::windows::{ctrl_break, ctrl_c};
        (ctrl_c()?, ctrl_break()?)
    };
    listener.set_nonblocking(true)?;
    let listener = tokio::net::TcpListener::from_std(listener)?;

    let (stop, on_stop) = oneshot::channel();
    let server = axum::serve(listener, router(Arc::new(site))).with_graceful_shutdown(async {
        let _ = on_stop.await;
    });
    let running = tokio::spawn(server.into_future());
    on_ready();

    tokio::select! {
        _ = interrupt.recv() => {}
        _ = terminate.recv() => {}
    }
    let _ = stop.send(());
    let _ = tokio::time::timeout(GRACE, running).await;
    Ok(())
}
