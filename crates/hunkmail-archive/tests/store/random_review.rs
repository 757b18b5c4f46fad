//! Patch review with so few titles, people and files that series often meet.

use fastrand::Rng;

use crate::random_mail::pick;

const PEOPLE: [&str; 3] = ["ada", "bo", "cy"];
const FILES: [&str; 3] = ["lamp.c", "lens.c", "horn.c"];
const TITLES: u8 = 14;

/// A mail that later ones may answer or commit.
#[derive(Clone)]
struct Sent {
    id: usize,
    from: &'static str,
    tag: String,
    title: u8,
    diff: String,
}

struct Review<'a> {
    random: &'a mut Rng,
    minute: u32,
    sent: Vec<Sent>,
    mails: Vec<String>,
}

/// At least so many mbox entries: series, replies, parts that are sent again, pull requests and
/// commits. Some are lost, and some clocks are wrong.
pub fn review(random: &mut Rng, count: usize) -> Vec<String> {
    let mut review = Review {
        random,
        minute: 0,
        sent: Vec::new(),
        mails: Vec::new(),
    };
    review.series(None);
    while review.mails.len() < count {
        review.minute += pick(review.random, &[0, 1, 50, 300]);
        let earlier = review.sent[review.random.usize(..review.sent.len())].clone();
        match review.random.u8(..12) {
            0..=1 => review.series(None),
            2 => review.series(Some(earlier.id)),
            3..=4 => review.send_again(earlier),
            5 => review.commit(earlier),
            9..=11 => review.pull_request(),
            _ => review.reply(earlier),
        }
    }
    review.mails
}

impl Review<'_> {
    fn series(&mut self, mut parent: Option<usize>) {
        let from = pick(self.random, &PEOPLE);
        let (version, total) = (self.random.u8(1..4), self.random.u8(1..4));
        let word = pick(
            self.random,
            &["PATCH", "PATCH", "RFC", "PATCH", "PATCH AUTOSEL"],
        );
        let first_title = self.random.u8(..TITLES);
        let is_threaded = self.random.u8(..4) > 0;
        for number in self.random.u8(0..=1)..=total {
            let part = Sent {
                id: self.sent.len(),
                from,
                tag: format!("[{word} v{version} {number}/{total}]"),
                title: first_title + number,
                diff: if number == 0 {
                    String::new()
                } else {
                    self.diff()
                },
            };
            let text = match self.random.u8(..8) {
                0 => format!("change-id: {}", self.random.u8(..2)),
                1..=2 => format!(
                    "v1: https://example.org/r/{}@example.org",
                    self.random.usize(..self.sent.len() + 3)
                ),
                _ => String::new(),
            };
            let id = part.id;
            self.send(part, parent, &text);
            if is_threaded && (parent.is_none() || self.random.bool()) {
                parent = Some(id);
            }
        }
    }

    fn send_again(&mut self, earlier: Sent) {
        let parent = Some(earlier.id);
        let again = Sent {
            tag: match self.random.u8(..3) {
                0 => "[PATCH v4]".into(),
                1 => format!("Re: {}", earlier.tag.replace(" v", " v1")),
                _ => earlier.tag.clone(),
            },
            diff: self.diff(),
            ..earlier
        };
        self.send(again, parent, "");
    }

    fn reply(&mut self, earlier: Sent) {
        // Now and then it names a mail that is yet to come.
        let parent = pick(
            self.random,
            &[earlier.id, earlier.id, earlier.id, self.sent.len() + 2],
        );
        let mut reply = Sent {
            from: pick(self.random, &PEOPLE),
            tag: format!("Re: {}", earlier.tag),
            diff: String::new(),
            ..earlier
        };
        let text = pick(
            self.random,
            &[
                "Fine.",
                "Fine.",
                "Applied.",
                "Both merged.",
                "Please ignore this patch.",
                "I withdraw the series.",
            ],
        );
        if text.starts_with(['P', 'I']) {
            reply.from = earlier.from;
        }
        self.send(reply, Some(parent), text);
    }

    fn commit(&mut self, patch: Sent) {
        let (mut title, mut link, mut diff) = (String::from("other"), String::new(), self.diff());
        match self.random.u8(..3) {
            0 => title = format!("title {}", patch.title),
            1 => {
                link = format!(
                    "\n    Link: https://example.org/r/{}@example.org\n",
                    patch.id
                )
            }
            _ => diff = patch.diff.clone(),
        }
        let text = format!(
            "commit {:040x}\nAuthor: {author} <{author}@example.org>\n\
             Date:   Sun Jun 2 00:00:00 2024 +0000\n\n    {title}\n{link}\n{diff}",
            self.random.u128(..),
            author = patch.from,
        );
        let notice = Sent {
            from: "hook",
            tag: "[lamp]".into(),
            diff: String::new(),
            ..patch
        };
        self.send(notice, None, &text);
    }

    /// An upload, a summary, a comment or the commit of one of four pull requests on two sites.
    fn pull_request(&mut self) {
        let from = pick(self.random, &PEOPLE);
        let site = pick(self.random, &["example.org/lamp", "example.org/horn"]);
        let number = self.random.u8(1..3);
        let address = format!("https://{site}/pull/{number}");
        let title = self.random.u8(..TITLES);
        let mut subject = format!("[lamp] title {title} (PR #{number})");
        let hash = format!("{:040x}", self.random.u128(..));
        let diff = self.diff();
        let text = match self.random.u8(..8) {
            0 => {
                subject = format!("[lamp] title {title}");
                let page = pick(self.random, &["/commit/1", "/commit/?id=1"]);
                format!(
                    "Author: {from}\nNew Revision: {hash}\n\nURL: https://{site}{page}\n\n\
                     LOG: merged (#{number})\n\nAdded:\n\nRemoved:\n\n{}\n{diff}",
                    "#".repeat(80)
                )
            }
            1 => format!(
                "llvmbot wrote:\n\nAuthor: {from} ({from})\n<summary>Changes</summary>\n\
                 1 Files Affected:\n``````````diff\n{diff}``````````\n\n{address}"
            ),
            2..=3 => format!("{from} wrote:\n\nFine.\n\n{address}"),
            _ => {
                let mut text = format!("https://example.org/{from} updated {address}\n");
                let total = self.random.u8(1..3);
                for part in 1..=total {
                    text += &format!(
                        "\n>From {hash} Mon Sep 17 00:00:00 2001\nFrom: {from} <{from}@example.org>\n\
                         Subject: [PATCH {part}/{total}] title {}\n\n{}",
                        title + part,
                        self.diff()
                    );
                }
                text
            }
        };
        let mail = Sent {
            id: 0,
            from,
            tag: String::new(),
            title,
            diff: String::new(),
        };
        self.send_as(&subject, mail, None, &text);
    }

    fn diff(&mut self) -> String {
        let (path, line) = (pick(self.random, &FILES), self.random.u8(..30));
        format!(
            "diff --git a/{path} b/{path}\n--- a/{path}\n+++ b/{path}\n@@ -1 +1 @@\n-a\n+{line}\n"
        )
    }

    fn send(&mut self, mail: Sent, parent: Option<usize>, text: &str) {
        let subject = format!("{} title {}", mail.tag, mail.title);
        self.send_as(&subject, mail, parent, text);
    }

    fn send_as(&mut self, subject: &str, mut mail: Sent, parent: Option<usize>, text: &str) {
        mail.id = self.sent.len();
        let Sent { id, from, diff, .. } = &mail;
        let minute = self
            .minute
            .saturating_sub(pick(self.random, &[0, 0, 0, 0, 2, 400]));
        let (day, hour, minute) = (1 + minute / 1440 % 30, minute / 60 % 24, minute % 60);
        let mut entry = format!(
            "From a@example.org Mon Jun  3 09:00:00 2024\nFrom: {from} <{from}@example.org>\n\
             Date: {day} Jun 2024 {hour:02}:{minute:02}:00 +0000\n\
             Subject: {subject}\nMessage-ID: <{id}@example.org>\n"
        );
        if let Some(parent) = parent {
            entry += &format!("In-Reply-To: <{parent}@example.org>\n");
        }
        if self.random.u8(..12) > 0 {
            self.mails.push(format!("{entry}\n{text}\n\n{diff}\n"));
        }
        self.sent.push(mail);
    }
}
