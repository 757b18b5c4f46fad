//! Nobody reads mail in the archive who cannot read it where it came from.

use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};

use crate::support::Sandbox;
use crate::support::mail::numbered;
use crate::support::released::Released;

const GUARDED: [&str; 2] = ["archive/index", "archive/data/.ids"];

fn chmod(sandbox: &Sandbox, name: &str, mode: u32) {
    fs::set_permissions(sandbox.path(name), Permissions::from_mode(mode)).unwrap();
}

fn mode(sandbox: &Sandbox, name: &str) -> u32 {
    sandbox.path(name).metadata().unwrap().permissions().mode() & 0o777
}

/// Whatever the umask is.
fn public_archive() -> Sandbox {
    let sandbox = Sandbox::with_mail(numbered(0..1));
    chmod(&sandbox, "box", 0o644);
    for folder in GUARDED {
        chmod(&sandbox, folder, 0o755);
    }
    sandbox
}

#[test]
fn a_source_closes_the_index_as_far_as_it_is_closed_itself() {
    // The modes of a folder, of the file in it, and then of the index.
    for (folder, file, expected) in [
        (0o755, 0o644, 0o755),
        (0o711, 0o644, 0o755),
        (0o755, 0o640, 0o750),
        (0o755, 0o600, 0o700),
        (0o750, 0o644, 0o750),
        (0o700, 0o644, 0o700),
    ] {
        for source in ["mail/box", "links"] {
            let sandbox = public_archive();
            sandbox.write("mail/box", numbered(1..2));
            fs::create_dir(sandbox.path("links")).unwrap();
            symlink(sandbox.path("mail/box"), sandbox.path("links/box")).unwrap();
            chmod(&sandbox, "mail", folder);
            chmod(&sandbox, "mail/box", file);

            let ran = sandbox.run(&["index", source]).ok();
            assert_eq!(ran.err.contains("closed"), expected != 0o755, "{}", ran.err);
            // What is forgotten may still be in the index's files.
            sandbox.run(&["forget", source]).ok();
            for guarded in GUARDED {
                assert_eq!(mode(&sandbox, guarded), expected, "{folder:o} {file:o}");
            }
        }
    }
}

#[test]
fn a_folder_around_both_the_mail_and_the_archive_does_not_count() {
    let sandbox = public_archive();
    chmod(&sandbox, "", 0o700);
    sandbox.run(&["reindex"]).ok();
    assert_eq!(mode(&sandbox, "archive/index"), 0o755);
}

#[test]
fn delivered_mail_is_closed_even_if_it_cannot_be_indexed_yet() {
    let sandbox = public_archive();
    sandbox.write("archive/data/hunkmail.toml", "mistake = 1");
    sandbox.deliver(&numbered(1..2)).ok();
    assert_eq!(mode(&sandbox, "archive/data/delivered"), 0o700);

    sandbox.write("archive/data/hunkmail.toml", "");
    sandbox.deliver(&numbered(2..3)).ok();
    assert_eq!(mode(&sandbox, "archive/index"), 0o700);
}

#[test]
fn what_a_release_left_open_is_closed_until_it_is_shared() {
    let sandbox = Released::open("2").sandbox;
    let folders = ["archive/index", "archive/data/delivered"];
    for folder in folders {
        chmod(&sandbox, folder, 0o755);
    }
    for (settings, expected) in [
        ("", 0o700),
        ("shared = 'group'", 0o750),
        ("shared = 'everyone'", 0o755),
        ("", 0o700),
    ] {
        sandbox.write("archive/data/hunkmail.toml", settings);
        sandbox.run(&["index"]).ok();
        assert_eq!(folders.map(|name| mode(&sandbox, name)), [expected; 2]);
    }
}

#[test]
fn a_source_that_a_release_read_counts_as_private_if_it_is_away() {
    for is_migrated_first in [false, true] {
        let sandbox = Released::open("1-misread").sandbox;
        chmod(&sandbox, "archive/index", 0o755);
        for source in ["archive/copy.mbox", "archive/listed.mbox"] {
            fs::remove_file(sandbox.path(source)).unwrap();
        }
        if is_migrated_first {
            sandbox.run(&["status"]).ok();
        }
        sandbox.run(&["index"]).fails("copy.mbox").says("closed");
        assert_eq!(mode(&sandbox, "archive/index"), 0o700);
    }
}
