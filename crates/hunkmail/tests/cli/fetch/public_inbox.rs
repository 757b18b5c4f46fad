//! A real public-inbox and its web server.

use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream};
use std::os::fd::OwnedFd;
use std::sync::{Mutex, mpsc};
use std::time::Duration;

use super::lists::{assert_has, mail_of, mirror_folder, months_ago};
use crate::support::https::Https;
use crate::support::mail::{diff, mail};
use crate::support::server::{Server, answer};
use crate::support::{Running, Sandbox, files_under, inbox, tools};

pub const TOOLS: &[tools::Tool] = &[tools::GIT, tools::PUBLIC_INBOX, tools::PUBLIC_INBOX_HTTPD];
const LONGEST_WAIT: Duration = Duration::from_secs(120);

pub struct InboxSite {
    server: Mutex<Option<Running>>,
    listener: TcpListener,
    host: Sandbox,
    pub origin: String,
}

impl InboxSite {
    /// The inbox `/lamp/` has `mails`.
    pub fn start(options: &str, mails: &[String]) -> InboxSite {
        let host = Sandbox::new();
        inbox::create(&host, options);
        for mail in mails {
            inbox::add(&host, mail);
        }
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let site = InboxSite {
            server: Mutex::new(None),
            origin: format!("http://{}", listener.local_addr().unwrap()),
            listener,
            host,
        };
        site.restart();
        site
    }

    /// Adds `/all/`, the index of all lists. The manifest is then written from that, and lags.
    fn with_all(self) -> InboxSite {
        let script = "public-inbox-index inbox
            git config -f .public-inbox/config publicinbox.wwwlisting all
            git config -f .public-inbox/config publicinbox.grokManifest all
            git config -f .public-inbox/config extindex.all.topdir $PWD/all
            public-inbox-extindex --no-fsync --all all";
        self.host.shell(script).ok();
        self.restart();
        self
    }

    /// A running server would find the mail only half a minute later.
    pub fn post(&self, mail: &str) {
        inbox::add(&self.host, mail);
        self.restart();
    }

    fn restart(&self) {
        let mut server = self.server.lock().unwrap();
        *server = None;
        // Handed an open socket, as by systemd, it needs no fixed port.
        let mut httpd = self.host.bash(
            "LISTEN_PID=$$ LISTEN_FDS=1 exec public-inbox-httpd -W0 3<&0 </dev/null &>/dev/null",
        );
        let socket = OwnedFd::from(self.listener.try_clone().unwrap());
        let child = httpd.stdin(socket).spawn().unwrap();
        *server = Some(Running { child });

        // The first answer comes when the server is up.
        let mut first = TcpStream::connect(self.listener.local_addr().unwrap()).unwrap();
        first.set_read_timeout(Some(LONGEST_WAIT)).unwrap();
        first.write_all(b"GET /lamp/ HTTP/1.0\r\n\r\n").unwrap();
        first.read_to_end(&mut Vec::new()).unwrap();
    }

    fn url(&self, path: &str) -> String {
        format!("{}{path}", self.origin)
    }
}

/// `change NUMBER`, of this month, in reply to `change 0`.
pub fn reply(number: usize) -> String {
    let mail = mail_of(months_ago(0), number);
    mail.replace("Subject:", "In-Reply-To: <0@example.org>\nSubject:")
}

/// A thread of changes 0 and 1, and change 2 by itself.
pub fn three_mails() -> [String; 3] {
    let first = mail_of(months_ago(2), 0);
    [first, reply(1), mail_of(months_ago(0), 2)]
}

fn has_git_mirror(sandbox: &Sandbox) -> bool {
    let files = files_under(&sandbox.path("archive/data"));
    files.iter().any(|file| file.ends_with("HEAD"))
}

#[test]
fn a_list_is_fetched_by_month_or_with_git_which_keeps_what_the_server_removes() {
    if !tools::available(TOOLS) {
        return;
    }
    for version in ["-V1", "-V2"] {
        let site = InboxSite::start(version, &three_mails()).with_all();
        let url = site.url("/lamp/");
        let by_month = Sandbox::new();
        let since = months_ago(1).format("--since=%Y-%m").to_string();
        by_month.run(&["fetch", &url, &since]).ok();
        assert_has(&by_month, 1..3);
        assert!(!has_git_mirror(&by_month));

        let with_git = Sandbox::new();
        with_git.run(&["fetch", &url]).ok().says("3 added");
        assert!(has_git_mirror(&with_git));
        with_git.run(&["fetch"]).ok().says("1 unchanged");
        inbox::add(&site.host, &reply(3));
        let ran = with_git.run(&["fetch"]).ok();
        ran.says("1 added, 0 already known");

        // Change 4 comes and goes between two runs.
        inbox::add(&site.host, &reply(4));
        inbox::remove(&site.host, &reply(4));
        inbox::remove(&site.host, &reply(1));
        with_git.run(&["fetch"]).fails("lacks 1 of");
        with_git.run(&["fetch"]).ok();
        assert_has(&with_git, 0..4);
        with_git.run(&["fetch", "--accept-removals"]).ok();
        assert_has(&with_git, [0, 2, 3]);
    }
}

#[test]
fn a_rewritten_history_and_a_killed_git_lose_nothing() {
    if !tools::available(TOOLS) {
        return;
    }
    let site = InboxSite::start("-V2", &three_mails());
    let sandbox = Sandbox::new();
    sandbox.run(&["fetch", &site.url("/lamp/")]).ok();
    let epoch = mirror_folder(&sandbox).join("inbox/git/0.git");
    for lock in ["refs/incoming.lock", "refs/heads/master.lock"] {
        std::fs::write(epoch.join(lock), "").unwrap();
    }
    // A purge finds a mail by its content, which the delivery has added to.
    let purge = "git -C inbox/git/0.git show master~:m | public-inbox-purge inbox";
    site.host.shell(purge).ok();
    inbox::add(&site.host, &reply(3));
    sandbox.run(&["fetch"]).fails("lacks 1 of");
    assert_has(&sandbox, 0..4);
}

#[test]
fn the_users_git_settings_play_no_part_and_a_busy_git_server_is_asked_again() {
    if !tools::available(TOOLS) {
        return;
    }
    let site = InboxSite::start("-V2", &three_mails());
    let busy = Server::in_front_of(&site.origin, |request| {
        (request.earlier == 0 && request.path.contains(".git/")).then(|| answer(503, "", ""))
    });
    let sandbox = Sandbox::new();
    let settings = "[init]\ndefaultObjectFormat = sha256\n[protocol]\nallow = never\n\
        [http]\nextraHeader = X-Token: mine\n[diff]\norderFile = gone\n";
    sandbox.write(".gitconfig", settings);
    let variables = [
        ("GIT_DEFAULT_HASH", "sha256"),
        ("GIT_OBJECT_DIRECTORY", "other"),
    ];
    let fetch = || sandbox.run_with(&variables, &["fetch", &busy.url("/lamp/")]);
    fetch().ok().says("503").says("3 added");
    assert!(
        busy.requests()
            .iter()
            .all(|a| a.header("x-token").is_none())
    );

    // Under those settings, a release left a repository that nothing could be fetched into.
    let spoil = "cd archive/data/mirrors/*/inbox/git; rm -r 0.git; git init --bare \
        --object-format=sha256 0.git; rm -r ~/archive/index";
    sandbox.shell(spoil).ok();
    fetch().ok();
    assert_has(&sandbox, 0..3);
}

#[test]
fn a_thread_or_a_search_is_fetched_alone() {
    if !tools::available(TOOLS) {
        return;
    }
    let site = InboxSite::start("-V2", &three_mails()).with_all();
    for (path, expected) in [
        ("/lamp/0@example.org/T/#u", vec![0, 1]),
        ("/lamp/1@example.org/", vec![0, 1]),
        ("/lamp/1%40example.org", vec![0, 1]),
        ("/lamp/1@example.org/raw", vec![0, 1]),
        ("/all/2@example.org/t/", vec![2]),
        ("/all/2@example.org/", vec![2]),
        ("/all/?q=period_1+OR+s%3A%22change+2%22&x=t", vec![1, 2]),
        ("/lamp?q=period_1&t=1", vec![0, 1]),
    ] {
        let sandbox = Sandbox::new();
        sandbox.run(&["fetch", &site.url(path)]).ok();
        assert_has(&sandbox, expected);
        assert!(!has_git_mirror(&sandbox), "{path}");
    }
    let recent = Sandbox::new();
    let since = months_ago(1).format("--since=%Y-%m").to_string();
    let search = site.url("/lamp/?q=period_0+OR+period_2");
    recent.run(&["fetch", &search, &since]).ok();
    assert_has(&recent, [2]);
}

#[test]
fn a_thread_or_a_search_is_kept_current() {
    if !tools::available(TOOLS) {
        return;
    }
    let site = InboxSite::start("-V2", &three_mails()[..2]);
    let (thread, search) = (Sandbox::new(), Sandbox::new());
    let ran = search.run(&["fetch", &site.url("/lamp/?q=period_3+OR+period_4")]);
    ran.ok().says("no mail for this yet");
    let url = site.url("/lamp/1@example.org/T/");
    thread.run(&["fetch", &url]).ok();
    site.post(&reply(3));
    thread.run(&["fetch"]).ok().says("1 added");
    search.run(&["fetch"]).ok().says("1 added");
    // A mail that ceases to be a hit is no loss to report.
    inbox::remove(&site.host, &reply(3));
    site.post(&reply(4));
    search.run(&["fetch"]).ok();
    assert_has(&search, 3..5);
}

#[test]
fn an_address_of_no_one_list_says_what_to_give_and_leaves_no_mirror() {
    if !tools::available(TOOLS) {
        return;
    }
    let site = InboxSite::start("-V2", &three_mails()[..1]).with_all();
    let sandbox = Sandbox::new();
    for (path, message) in [
        ("/all/", site.url("/all/MESSAGE-ID/T/")),
        ("/all", site.url("/NAME/")),
        ("/", format!("lists, such as {}", site.url("/lamp/"))),
        ("/all/new.atom", site.url("/NAME/")),
        ("/all/?q=", format!("{}\n", site.url("/all/?q=WORDS"))),
        ("/lamp/?q=", format!("whole list is {}", site.url("/lamp/"))),
        ("/lamp/9@example.org/T/", "404".into()),
    ] {
        sandbox.run(&["fetch", &site.url(path)]).fails(&message);
    }
    sandbox.run(&["fetch"]).fails("mirrors nothing yet");
}

#[test]
fn the_address_of_a_thread_is_enough_to_apply_its_series() {
    if !tools::available(TOOLS) {
        return;
    }
    let change = |lines| format!("---\n{}", diff("lamp.c", lines));
    let first = mail(1, "[PATCH 1/2] dim", "", &change(" a\n-b\n+c\n d"));
    let in_reply = "In-Reply-To: <1@example.org>\n";
    let second = mail(2, "[PATCH 2/2] turn", in_reply, &change(" a\n-c\n+e\n d"));
    let site = InboxSite::start("-V2", &[first, second]).with_all();
    let url = site.url("/all/2@example.org/");
    let script = format!(
        "git init -q work; cd work; printf '%s\\n' 1 2 3 4 5 6 7 8 9 a b d z >lamp.c; git add .
        git config user.name Bo; git config user.email bo@example.org; git commit -qm start
        hunkmail fetch {url}; hunkmail thread {url} --format patch | git am -q
        git log --format=%s"
    );
    let ran = Sandbox::new().shell(&script).ok();
    assert_eq!(ran.out, "turn\ndim\nstart\n");
}

#[test]
fn git_trusts_the_same_authorities_and_is_ended_at_the_limit_of_time() {
    if !tools::available(TOOLS) || !tools::available(&[tools::OPENSSL]) {
        return;
    }
    let site = InboxSite::start("-V2", &three_mails()[..1]);
    let secure = Https::in_front_of(&site.origin);
    let url = format!("https://{}/lamp/", secure.address);
    let ran = Sandbox::new().run_with(&[("SSL_CERT_FILE", &secure.authority)], &["fetch", &url]);
    ran.ok().says("1 added");

    let origin = site.origin.clone();
    let (hang_up, has_hung_up) = mpsc::channel();
    let stalling = Server::serve(move |request, client| {
        if !request.path.contains(".git/") {
            return client.write_all(&request.pass_to(&origin)?);
        }
        let _ = client.read_to_end(&mut Vec::new());
        hang_up.send(()).map_err(std::io::Error::other)
    });
    let url = stalling.url("/lamp/");
    let ran = Sandbox::new().run(&["fetch", &url, "--max-time=5", "--timeout=600"]);
    ran.fails("longer than the limit");
    // git's helper would wait out the timeout if only git itself were ended.
    has_hung_up.recv_timeout(LONGEST_WAIT).unwrap();
}
