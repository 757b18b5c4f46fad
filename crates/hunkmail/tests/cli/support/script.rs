//! Threads of patches and replies, written as one line for each mail, or made with git.

use super::mail::{POSTMARK, diff};
use super::ran::strings;
use super::sandbox::Sandbox;

/// One mail for each line `ID PARENT SENDER SUBJECT`, with `-` for no parent. An empty line lets a
/// day pass. A subject may be followed by ` @FILE…` for its diff, and then by ` | TEXT`.
pub fn mails(script: &str) -> String {
    let mut mbox = String::new();
    let mut day = 1;
    for (minute, line) in script.lines().map(str::trim).enumerate() {
        let [id, parent, sender, rest] = line.splitn(4, ' ').collect::<Vec<_>>()[..] else {
            day += 1;
            continue;
        };
        let (rest, text) = rest.split_once(" | ").unwrap_or((rest, ""));
        let mut pieces = rest.split(" @");
        let subject = pieces.next().unwrap();
        mbox += &format!("{POSTMARK}From: {sender} <{sender}@example.org>\n");
        mbox += &format!("Date: {day} May 2024 09:{minute:02}:00 +0000\n");
        mbox += &format!("Subject: {subject}\nMessage-ID: <{id}@example.org>\n");
        if parent != "-" {
            mbox += &format!("In-Reply-To: <{parent}@example.org>\n");
        }
        mbox += &format!("\n{text}\n---\n");
        mbox.extend(pieces.map(|path| diff(path, &format!("+{id};"))));
        mbox += "\n";
    }
    mbox
}

/// The hits by the first part of their Message-IDs, sorted.
pub fn found(sandbox: &Sandbox, query: &str) -> String {
    let mut ids = strings(&sandbox.search(query), "message_id");
    ids.sort();
    ids.join(" ").replace("@example.org", "")
}

/// Ada sends two versions, Bo comments on the first and reviews the second, and Di edits that one
/// and gives it another title as she applies it. Di's last commit was never posted.
pub const ROUND_TRIP: &str = r#"
as() {
    export GIT_AUTHOR_NAME=$1 GIT_AUTHOR_EMAIL=$1@example.org GIT_AUTHOR_DATE="2024-06-$2 09:00 +0000"
    export GIT_COMMITTER_NAME=$1 GIT_COMMITTER_EMAIL=$1@example.org GIT_COMMITTER_DATE=$GIT_AUTHOR_DATE
}
send() {
    git checkout -q -B topic main
    printf '%s\n' 'if (battery_is_low(lamp))' "    bulb_dim(lamp->bulb, $2);" '/* Ships know the perod. */' >>lamp.c
    git commit -q -a -m 'lamp: dim the bulb'
    git format-patch -1 -v$1 --stdout --add-header "Message-ID: <v$1@example.org>" >../mail/v$1
}
reply() {
    printf '%s\n' 'From: bo <bo@example.org>' "Date: $2 Jun 2024 12:00:00 +0000" \
        'Subject: Re: [PATCH] lamp: dim the bulb' "Message-ID: <re$1@example.org>" \
        "In-Reply-To: <v$1@example.org>" '' "${@:3}" >../mail/re$1
}
mkdir mail; git init -q -b main work; cd work
as di 01; echo 'turn(lamp);' >lamp.c; git add lamp.c; git commit -q -m 'Light the lamp'
as ada 02; send 1 40
reply 1 2 '> +    bulb_dim(lamp->bulb, 40);' '' 'That does not reach the reef.'
as ada 03; send 2 60
reply 2 3 'Reviewed-by: bo <bo@example.org>'
as di 04; git checkout -q main; git am -q ../mail/v2
sed -i s/perod/period/ lamp.c; git commit -q -a --amend -m 'Save power at night'
as di 05; sed -i '1i #include "lamp.h"' lamp.c; git commit -q -a -m 'Add a header'
"#;

/// A sandbox whose index has the mail and the repository of [`ROUND_TRIP`].
pub fn indexed_round_trip() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.shell(ROUND_TRIP).ok();
    sandbox.run_line("index mail work/.git").ok();
    sandbox
}
