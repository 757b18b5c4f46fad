//! What to do next, for each error of the libraries. They say what failed; only the binary knows
//! the commands and flags that help.

use std::io::{self, ErrorKind};

use hunkmail_answers::Error as AnswerError;
use hunkmail_archive::{Error as ArchiveError, IndexError};
use hunkmail_cluster::Error as ClusterError;
use hunkmail_commits::Error as HistoryError;
use hunkmail_engine::Error as EngineError;
use hunkmail_fetch::Error as FetchError;
use hunkmail_recover::Error as RecoveryError;

pub const FOR_QUERY: &str = "`hunkmail search --help` lists the fields";

pub fn for_error(error: &anyhow::Error) -> Option<&'static str> {
    if let Some(error) = error.downcast_ref() {
        return for_answer(error);
    }
    if let Some(error) = error.downcast_ref() {
        return Some(for_history(error));
    }
    if let Some(error) = error.downcast_ref() {
        return Some(for_recovery(error));
    }
    if let Some(error) = error.downcast_ref() {
        return Some(for_engine(error));
    }
    if let Some(error) = error.downcast_ref() {
        return Some(for_index(error));
    }
    if let Some(error) = error.downcast_ref() {
        return Some(for_archive(error));
    }
    if let Some(error) = error.downcast_ref() {
        return Some(for_fetch(error));
    }
    if let Some(error) = error.downcast_ref() {
        return Some(for_cluster(error));
    }
    error.downcast_ref().map(for_io)
}

fn for_answer(error: &AnswerError) -> Option<&'static str> {
    Some(match error {
        AnswerError::Recovery(error) => for_recovery(error),
        AnswerError::Sources(error) => for_index(error),
        AnswerError::InSeveralRepositories(_) => "give the hash that `git rev-parse` prints",
        AnswerError::NoPatch(_) => "`hunkmail show` lists what it is linked to",
        AnswerError::IncompleteVersion(_) => {
            "index the missing mail, or compare what there is with --partial"
        }
        AnswerError::UnknownFile {
            can_be_guessed: false,
            ..
        } => "--partial shows the lines that the mail reveals",
        AnswerError::UnknownFile { .. } => {
            "--partial shows the lines that are proven, and --guess gives the likeliest text"
        }
        AnswerError::UntracedLine(_) => {
            "`hunkmail blame PATH --partial` shows what is known of each line"
        }
        AnswerError::LostThread(_) => "run `hunkmail reindex`",
        AnswerError::NeverPosted(_) | AnswerError::NoSuchLine { .. } | AnswerError::StatsKeys => {
            return None;
        }
    })
}

fn for_history(error: &HistoryError) -> &'static str {
    match error {
        HistoryError::Engine(error) => for_engine(error),
        HistoryError::Query(_) => FOR_QUERY,
        HistoryError::NotFound(_) => {
            "give an id, r123, project:r123, a hash, a Message-ID, D123 or '#123'; \
             `hunkmail search` finds them"
        }
        HistoryError::Ambiguous(..) => {
            "give one of these ids, more digits, project:r123 or project#123"
        }
    }
}

fn for_recovery(error: &RecoveryError) -> &'static str {
    match error {
        RecoveryError::Lookup(error) => for_history(error),
        RecoveryError::Repository(_) => "`git fsck` checks the repository",
        RecoveryError::AmbiguousPath(..) => "give more of the path",
        RecoveryError::SeveralRepositories(_) => "name one with --repository",
        RecoveryError::NoCommit(_) => "`hunkmail log PATH` lists a file's commits",
        RecoveryError::NoFile { .. } | RecoveryError::FileNotMailed { .. } => {
            "`hunkmail log PATH` lists a file's commits, and --at shows it at one of them"
        }
        RecoveryError::Folder(_) => "`hunkmail stats path:FOLDER --by path` lists its files",
        RecoveryError::TooManyPaths(..) => {
            "end the export before it, with a query such as until:2017"
        }
        RecoveryError::Write(error) => for_io(error),
    }
}

fn for_engine(error: &EngineError) -> &'static str {
    match error {
        EngineError::TimedOut => for_index(&IndexError::TimedOut),
        EngineError::UnresolvedThread => "leave that term out",
        EngineError::Mailmap(_) => "correct or remove that file",
        EngineError::Store(cause) => match cause.downcast_ref() {
            Some(error) => for_cluster(error),
            None => cause.downcast_ref().map_or("run this again", for_index),
        },
    }
}

fn for_index(error: &IndexError) -> &'static str {
    match error {
        IndexError::Io { cause, .. } if cause.kind() == ErrorKind::PermissionDenied => {
            "check the permissions, or name another archive with -C; \
             its owner opens it to other users with `shared` in data/hunkmail.toml"
        }
        IndexError::Io { cause, .. } => for_io(cause),
        IndexError::NoIndex(_) => {
            "add mail with `hunkmail index PATH` or `hunkmail fetch URL`, \
             or name an archive with -C"
        }
        IndexError::Damaged(_) => "`hunkmail reindex` rebuilds it from the sources",
        IndexError::Outdated => "run `hunkmail index` once",
        IndexError::Newer(_) => {
            "upgrade hunkmail, or rebuild the index for this release with `hunkmail reindex`"
        }
        IndexError::Full => "keep one archive for each group of lists",
        IndexError::Unlisted { .. } => {
            "restore that file, list the sources again with `hunkmail index PATH…`, \
             or drop their records with `hunkmail forget PATH…`"
        }
        IndexError::Locked(_) => "try again later, or leave out --no-wait",
        IndexError::Settings { .. } => "correct that file, or empty it",
        IndexError::BadLine { .. } => "correct or delete that line",
        IndexError::NoData(_) => {
            "bring that folder back, or create an empty data/hunkmail.toml to go on without its mail"
        }
        IndexError::SourceUnavailable(_) => {
            "the index is unchanged; bring the source back, or drop it with `hunkmail forget PATH`"
        }
        IndexError::SourceChanged(_) => "run `hunkmail index`",
        IndexError::NotListed(_) => {
            "`hunkmail status` lists the sources; \
             to drop mail under data/, delete it and run `hunkmail index`"
        }
        IndexError::NoRepository => "name it, as in `hunkmail index ~/src/lamp/.git --branch next`",
        IndexError::Repository(_) => {
            "`hunkmail index PATH --branch NAME` chooses a repository's branches"
        }
        IndexError::TimedOut => "narrow the query",
        IndexError::Elsewhere(_) => "run this there, or ask for text, JSON or a patch",
    }
}

fn for_archive(error: &ArchiveError) -> &'static str {
    match error {
        ArchiveError::Index(error) => for_index(error),
        ArchiveError::Cluster(error) => for_cluster(error),
        ArchiveError::Engine(error) => for_engine(error),
        ArchiveError::Renamed { .. } => {
            "in data/hunkmail.toml, set `writer` to the old name if the archive has moved, \
             and to a new one if it is a copy"
        }
    }
}

fn for_cluster(error: &ClusterError) -> &'static str {
    match error {
        ClusterError::Setting(_) => "check $HUNKMAIL_CLUSTER and the variables that begin like it",
        ClusterError::Unreachable { .. } => {
            "check that it runs, and its address in $HUNKMAIL_CLUSTER or data/hunkmail.toml; \
             SSL_CERT_FILE names a private certificate authority"
        }
        ClusterError::Denied { .. } => {
            "set HUNKMAIL_CLUSTER_USER and HUNKMAIL_CLUSTER_PASSWORD, or HUNKMAIL_CLUSTER_TOKEN"
        }
        ClusterError::Forbidden { .. } => {
            "lift that block, or give the user in HUNKMAIL_CLUSTER_USER that permission"
        }
        ClusterError::TooLarge { .. } => {
            "raise its http.max_content_length, or the limit of the proxy in front of it"
        }
        ClusterError::NameTaken(_) => {
            "in data/hunkmail.toml, set `writer` to a name of this archive's own; \
             or, if this archive replaces the other, run `hunkmail retire WRITER` first"
        }
        ClusterError::NoWriter(_) => "`hunkmail status` lists the writers",
        ClusterError::Missing(_) => "check the name, or send mail there with `hunkmail index`",
        ClusterError::Foreign(_) => "end the cluster's address in another name",
        ClusterError::Unwell { .. } => "run this again once its /_cluster/health is not red",
        ClusterError::Refused { .. } => "its log may say more; for a search, try fewer words",
        ClusterError::Rebuilding => "try again later, or leave out --no-wait",
        ClusterError::OtherRelease(_) => {
            "use the same release of hunkmail on every machine, and run `hunkmail index` on each writer"
        }
        ClusterError::Damaged(_) => {
            "restore a snapshot, or delete the index there and run `hunkmail index` on each writer"
        }
        ClusterError::TimedOut => "narrow the query",
        ClusterError::Local(cause) => cause.downcast_ref().map_or("run this again", for_index),
        ClusterError::Changed | ClusterError::Replaced => "run this again",
    }
}

pub fn for_fetch(error: &FetchError) -> &'static str {
    match error {
        FetchError::Incomplete(..) => "nothing was replaced by it; run this again later",
        _ if error.is_transient() => {
            "check the connection and any proxy, then run this again; it goes on where it stopped"
        }
        FetchError::Lacking(..) => {
            "if the mail was removed on purpose, \
             fetching the mirror's address with --accept-removals drops it here too"
        }
        FetchError::Withheld { .. } => {
            "if that is still so in a day, the mail counts as hidden, and this is no error any more"
        }
        FetchError::Certificate(..) => {
            "to trust a private certificate authority, add it to the system's store, \
             or set SSL_CERT_FILE to its PEM file"
        }
        FetchError::BadProxy { .. } => {
            "write it as http://HOST:PORT or socks5h://HOST:PORT, or name the site in $no_proxy"
        }
        FetchError::TooLarge(..) => "if it really is that large, raise --max-size",
        FetchError::TooSlow(..) => "run this again, or raise --max-time and --timeout",
        FetchError::Busy(..) => "try again later, or leave out --no-wait",
        FetchError::Io { cause, .. } if cause.kind() == ErrorKind::InvalidData => {
            "delete that file and fetch the mirror's URL again; its mail stays"
        }
        FetchError::Io { cause, .. } => for_io(cause),
        FetchError::Foreign(..) => "if you trust that site, fetch its URL",
        FetchError::Git(..) => "run this again, or fetch by month with --since, which needs no git",
        FetchError::BadUrl(..) | FetchError::NoArchive(..) => {
            "give one list's archive page or a link to an mbox; \
             for mail on disk, use `hunkmail index PATH`"
        }
        _ => {
            "check the URL in a browser; \
             if it needs a login, save the mail from there and use `hunkmail index PATH`"
        }
    }
}

fn for_io(error: &io::Error) -> &'static str {
    const TOO_MANY_OPEN_FILES: i32 = 24;
    if error.raw_os_error() == Some(TOO_MANY_OPEN_FILES) {
        return "raise the limit with `ulimit -n`, then run this again";
    }
    match error.kind() {
        ErrorKind::StorageFull | ErrorKind::QuotaExceeded | ErrorKind::FileTooLarge => {
            "make room on that disk, then run this again"
        }
        ErrorKind::PermissionDenied | ErrorKind::ReadOnlyFilesystem => {
            "check the permissions, or name another archive with -C"
        }
        ErrorKind::AddrInUse | ErrorKind::AddrNotAvailable => {
            "choose another address with --listen"
        }
        _ => "check the path, then run this again",
    }
}
