//! What signals do to the process. Above all, a cluster gets its points in time back before the
//! process ends, since it has room for only a few hundred. A signal's handler is one for the whole
//! process, and so is the state here.

use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, mpsc};
use std::time::Duration;
use std::{io, thread};

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::low_level::emulate_default_handler;

/// A silent cluster must not keep Ctrl-C waiting.
const RELEASE_TIME: Duration = Duration::from_secs(3);

static IS_WATCHING: AtomicBool = AtomicBool::new(false);
static HAS_PAGER: AtomicBool = AtomicBool::new(false);
static IS_SERVING: AtomicBool = AtomicBool::new(false);

/// Makes a write past `ulimit -f` an error like any other full disk, and not a deadly signal.
pub fn survive_file_size_limit() {
    // It fails only for a signal that cannot be caught.
    #[cfg(unix)]
    let _ = signal_hook::flag::register(signal_hook::consts::SIGXFSZ, Arc::default());
}

/// For a command that uses a cluster.
pub fn watch() -> io::Result<()> {
    if IS_WATCHING.swap(true, SeqCst) {
        return Ok(());
    }
    let signals = deadly_signals()?;
    thread::Builder::new().spawn(move || {
        for signal in signals {
            let is_for_pager = signal == SIGINT && HAS_PAGER.load(SeqCst);
            let is_for_site = matches!(signal, SIGINT | SIGTERM) && IS_SERVING.load(SeqCst);
            if !is_for_pager && !is_for_site {
                release_cluster();
                let _ = emulate_default_handler(signal);
            }
        }
    })?;
    Ok(())
}

/// Ctrl-C is the pager's to handle; when it quits, the closed pipe ends this process.
pub fn leave_to_pager() -> io::Result<()> {
    HAS_PAGER.store(true, SeqCst);
    signal_hook::flag::register(SIGINT, Arc::default())?;
    Ok(())
}

/// The site stops by itself on SIGINT and SIGTERM, once it has answered its visitors.
pub fn leave_to_site() {
    IS_SERVING.store(true, SeqCst);
}

/// The last thing that the process does.
pub fn release_cluster() {
    if !IS_WATCHING.load(SeqCst) {
        return;
    }
    let (done, when_done) = mpsc::channel();
    let _ = thread::Builder::new().spawn(move || {
        hunkmail_cluster::release_all_points();
        done.send(())
    });
    let _ = when_done.recv_timeout(RELEASE_TIME);
}

/// Each signal that would end the process, as it comes. One that is ignored stays so, as SIGHUP
/// under `nohup`. Where the system does not tell which are, that one is left alone.
#[cfg(unix)]
fn deadly_signals() -> io::Result<impl Iterator<Item = i32>> {
    use signal_hook::consts::SIGHUP;

    let mut ignored = 1 << (SIGHUP - 1);
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    for line in status.lines() {
        if let Some(mask) = line.strip_prefix("SigIgn:")
            && let Ok(mask) = u64::from_str_radix(mask.trim(), 16)
        {
            ignored = mask;
        }
    }
    let mut deadly = vec![SIGINT, SIGTERM, SIGHUP];
    deadly.retain(|signal| ignored & (1 << (signal - 1)) == 0);
    let mut signals = signal_hook::iterator::Signals::new(deadly)?;
    Ok(std::iter::from_fn(move || signals.forever().next()))
}

/// Windows has only Ctrl-C, and its handler can only set a flag.
#[cfg(windows)]
fn deadly_signals() -> io::Result<impl Iterator<Item = i32>> {
    let has_come = Arc::new(AtomicBool::new(false));
    signal_hook::flag::register(SIGINT, has_come.clone())?;
    Ok(std::iter::repeat_with(move || {
        while !has_come.swap(false, SeqCst) {
            thread::sleep(Duration::from_millis(50));
        }
        SIGINT
    }))
}
