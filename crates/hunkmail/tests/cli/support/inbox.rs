//! A real public-inbox, in a sandbox's `inbox/`. It needs `tools::PUBLIC_INBOX`.

use super::mail::POSTMARK;
use super::sandbox::Sandbox;

/// `options` are those of `public-inbox-init`.
pub fn create(sandbox: &Sandbox, options: &str) {
    let script = format!(
        "public-inbox-init {options} lamp inbox http://example.org/lamp lamp@example.org
        git config -f .public-inbox/config publicinboxmda.spamcheck none"
    );
    sandbox.shell(&script).ok();
}

pub fn add(sandbox: &Sandbox, mbox_entry: &str) {
    let deliver = "ORIGINAL_RECIPIENT=lamp@example.org public-inbox-mda --no-precheck";
    hand_over(sandbox, mbox_entry, deliver);
}

pub fn remove(sandbox: &Sandbox, mbox_entry: &str) {
    hand_over(sandbox, mbox_entry, "public-inbox-learn rm");
}

fn hand_over(sandbox: &Sandbox, mbox_entry: &str, command: &str) {
    sandbox.write(
        "mail",
        mbox_entry.replace(POSTMARK, "To: lamp@example.org\n"),
    );
    sandbox.shell(&format!("{command} <mail")).ok();
}
