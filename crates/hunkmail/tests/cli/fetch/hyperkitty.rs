//! A real HyperKitty.

use std::io::{BufRead, BufReader};

use super::lists::{assert_has, mail_of, months_ago};
use super::storm;
use crate::support::server::{Server, answer};
use crate::support::{Running, Sandbox, tools};

const LIST: &str = "/list/lamp-dev@example.org/";

/// Those of HyperKitty's own tests, without a search engine or a cache.
const SETTINGS: &str = "from hyperkitty.tests.settings_test import *
ALLOWED_HOSTS = ['*']
DATABASES['default']['NAME'] = 'site.db'
MIGRATION_MODULES = {app.split('.')[-1]: None for app in (*INSTALLED_APPS, 'django_gravatar')}
CACHES = {'default': {'BACKEND': 'django.core.cache.backends.dummy.DummyCache'}}
HAYSTACK_CONNECTIONS = {'default': {'ENGINE': 'haystack.backends.simple_backend.SimpleEngine'}}
HAYSTACK_SIGNAL_PROCESSOR = 'haystack.signals.BaseSignalProcessor'
HYPERKITTY_BATCH_MODE = True
LOGGING = {}
";
const SERVE: &str = "from django.core.wsgi import get_wsgi_application
from django.core.servers.basehttp import ThreadedWSGIServer, WSGIRequestHandler
server = ThreadedWSGIServer(('127.0.0.1', 0), WSGIRequestHandler)
server.set_app(get_wsgi_application())
print(server.server_port, flush=True)
server.serve_forever()";
const POST: &str = "import email, email.policy, mailbox
from hyperkitty.lib.incoming import add_to_list
for mail in mailbox.mbox('new'):
    parsed = email.message_from_bytes(mail.as_bytes(), policy=email.policy.default)
    add_to_list('lamp-dev@example.org', parsed)";
const ADMIN: &str = "PYTHONPATH=. DJANGO_SETTINGS_MODULE=settings exec django-admin";

struct Kitty {
    _server: Running,
    host: Sandbox,
    origin: String,
}

impl Kitty {
    fn start() -> Kitty {
        let host = Sandbox::new();
        let no_mailman = Server::start(|_| answer(404, "", "{}"));
        let mailman = format!("MAILMAN_REST_API_URL = '{}'\n", no_mailman.origin);
        host.write("settings.py", SETTINGS.to_string() + &mailman);
        host.shell(&format!("{ADMIN} migrate --run-syncdb")).ok();

        let mut serve = host.bash(&format!("{ADMIN} shell -c \"{SERVE}\" 2>log"));
        let mut child = serve.spawn().unwrap();
        let mut printed = BufReader::new(child.stdout.as_mut().unwrap()).lines();
        let port = printed.next().unwrap().unwrap();
        Kitty {
            _server: Running { child },
            host,
            origin: format!("http://127.0.0.1:{port}"),
        }
    }

    /// Returns what it prints.
    fn run(&self, python: &str) -> String {
        let ran = self.host.shell(&format!("{ADMIN} shell -c \"{python}\""));
        ran.ok().out.trim().into()
    }

    fn post(&self, mbox: &str) {
        self.host.write("new", mbox);
        self.run(POST);
    }
}

/// One test, since the server takes long to start.
#[test]
fn a_real_hyperkitty_is_mirrored_from_any_page_and_under_its_name() {
    if !tools::available(&[tools::HYPERKITTY]) {
        return;
    }
    let kitty = Kitty::start();
    let mails = [(3, 0), (0, 1), (0, 2)].map(|(age, number)| mail_of(months_ago(age), number));
    kitty.post(&mails.concat());
    let server = Server::in_front_of(&kitty.origin, |_| None);
    let email = "from hyperkitty.models import Email
email = Email.objects.get(message_id='1@example.org')";
    let hash = kitty.run(&format!("{email}; print(email.message_id_hash)"));

    let sandbox = Sandbox::new();
    let fetch = |page: &str| sandbox.run(&["fetch", &server.url(page)]).ok();
    fetch(&format!("{LIST}thread/{hash}/#{hash}")).says("3 added");
    assert_eq!(sandbox.titles("list:lamp-dev").len(), 3);
    sandbox.run(&["check"]).ok();
    for page in [
        format!("{LIST}message/{hash}/"),
        format!("{LIST}latest"),
        "/listinfo/lamp-dev".into(),
    ] {
        // Each export has other MIME boundaries.
        let paths = server.paths_during(|| fetch(&page).says(": 0 downloaded"));
        let old_month = format!("start={}", months_ago(3));
        assert!(!paths.iter().any(|path| path.contains(&old_month)));
    }

    kitty.run(&format!("{email}; email.delete()"));
    kitty.post(&mail_of(months_ago(0), 3));
    sandbox.run(&["fetch"]).fails("lacks 1 of");
    assert_has(&sandbox, 0..4);
    assert_eq!(sandbox.titles("list:lamp-dev").len(), 4);
    sandbox.run(&["fetch", "--accept-removals"]).ok();
    assert_has(&sandbox, [0, 2, 3]);

    let target = storm::Target {
        origin: &kitty.origin,
        arguments: &[LIST],
        numbers: vec![0, 2, 3],
        post: &|number| kitty.post(&mail_of(months_ago(0), number)),
    };
    target.assert_survives(1);
}
